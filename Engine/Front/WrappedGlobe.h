// Curvilinear grids whose points are longitudes, latitudes and heights. A run takes them wrapped
// around the globe, where neither the date line nor a pole between the points is special.
#pragma once

#include "Domain/BoxTree.h"
#include "Front/Filter.h"

namespace eddyline {

class WrappedGlobe {
public:
  /// Collective. If `system` is Longitude Latitude and curvilinear leaves say that they are in
  /// degrees, changes both. The leaves' new points live as long as this object.
  WrappedGlobe(const Host& host, std::vector<Leaf>& leaves, CoordinateSystem& system);

  /// Throws unless takeBack() can do its work. `isOnGpu` says that the positions will be there.
  void checkWayBack(bool isOnGpu) const;
  /// Turns the positions in a surface, a table or a new grid into degrees again.
  void takeBack(std::vector<Product>& surface, std::vector<ResultArray>& columns,
                ResultGrid& grid) const;

private:
  /// Replaces the leaf's points, and returns the box around those that it had.
  Box wrap(Leaf& leaf, int threads);
  Vector<double> inDegrees(const Vector<double>& position) const;

  CoordinateSystem system_;
  Box bounds_ = Box::none(); ///< Around the points of all ranks, in degrees.
  std::vector<std::vector<Vector<double>>> points_;
};

} // namespace eddyline
