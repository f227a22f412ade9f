// Reads the positions of a curvilinear patch on the host, and compares them.
#pragma once

#include "Domain/BoxTree.h"
#include "Domain/Patch.h"
#include "Platform/Span.h"

namespace eddyline {

/// Writes `count` positions along axis 0.
void readPoints(const Patch& patch, Index3 first, int count, Vector<double>* points);

inline Vector<double> pointAt(const Patch& patch, Index3 at) {
  Vector<double> point;
  readPoints(patch, at, 1, &point);
  return point;
}

/// Writes the positions of the points in `box`, axis 0 fastest.
void readPoints(const Patch& patch, const Extent3& box, std::vector<Vector<double>>& points);

/// The bounding box of the points. Coordinates that are NaN are ignored.
Box boundsOf(const std::vector<Vector<double>>& points);

/// How far from a point another may lie to be the same: 1% of a cell's edge along each of the
/// grid's axes, however unequal the edges are.
class Tolerance {
public:
  /// `edges` lead to the point's neighbours, and are zero along flat axes.
  explicit Tolerance(const Tensor<double>& edges);
  /// The tolerance at a point of a patch, from the shorter of its two edges along each axis.
  Tolerance(const Patch& patch, Index3 at);

  bool allows(const Vector<double>& miss) const;
  /// An upper bound on the length of any miss that allows() accepts.
  double reach() const { return reach_; }
  /// The part of a vector that is at right angles to the edges.
  Vector<double> across(const Vector<double>& v) const;
  /// The number of edges that have not collapsed, if they are independent, and else 0.
  int dimension() const { return dimension_; }

private:
  Tensor<double> edges_, dual_{};
  double shortest_ = 0, reach_ = 0;
  int dimension_ = 0;
};

} // namespace eddyline
