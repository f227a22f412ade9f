// Derivatives on a mesh, as least-squares fits to the valid neighbours of a sample.
#pragma once

#include "Domain/Unstructured/GraphView.h"
#include "Platform/LeastSquares.h"
#include "Platform/Tensor.h"

namespace eddyline {

/// A sample, and the ways from it to the valid samples around it.
struct Vicinity {
  static constexpr int mostRings = 4;

  const GraphView& graph;
  const std::uint32_t* valid; ///< Null if all samples are.
  int sample;
  Vector<double> here;
  /// Unit vectors at right angles, of which the first `graph.span` lie within the mesh.
  Tensor<double> frame{{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};

  EDDYLINE_HD Vicinity(const GraphView& ofGraph, const std::uint32_t* mask, int ofSample)
      : graph(ofGraph), valid(mask), sample(ofSample), here(graph.position(sample)) {
    if (graph.span == 3)
      return;
    const Vector<double> given = normalised(graph.directions[sample]);
    const Vector<double> across =
        normalised(cross(given, std::abs(given[0]) < 0.6 ? frame[0] : frame[1]));
    frame =
        graph.span == 1 ? Tensor<double>{{given}} : Tensor<double>{{across, cross(given, across)}};
  }

  /// Calls `visit(other, way)` for the end of each path of up to `rings` steps over valid samples
  /// that does not turn straight back. The way is along the frame.
  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD void forEach(int rings, F visit) const {
    const auto visitIfValid = [&](int other) {
      if (other == sample || (valid != nullptr && !hasBit(valid, other)))
        return false;
      if (const Vector<double> way = wayTo(other); dot(way, way) > 0)
        visit(other, way);
      return true;
    };
    if (rings == 1) {
      for (const int other : graph.neighbours[sample])
        visitIfValid(other);
      return;
    }
    int path[mostRings + 1] = {sample};
    Row<const int> left[mostRings] = {graph.neighbours[sample]};
    for (int step = 0; step >= 0;) {
      if (left[step].size() == 0) {
        --step;
        continue;
      }
      const int other = path[step + 1] = *left[step].first++;
      if ((step == 0 || other != path[step - 1]) && visitIfValid(other) && step + 1 < rings)
        left[++step] = graph.neighbours[other];
    }
  }

  EDDYLINE_HD Vector<double> wayTo(int other) const {
    const Vector<double> way = graph.position(other) - here;
    return graph.span == 3 ? way : frame * way;
  }

  EDDYLINE_HD Vector<double> toWorld(const Vector<double>& v) const {
    return graph.span == 3 ? v : frame[0] * v[0] + frame[1] * v[1] + frame[2] * v[2];
  }
};

/// A plane through a sample's value, with weights of one over the distance cubed.
class LinearFit {
public:
  int rings;
  bool isUsable;
  /// Whether the sample is a point with neighbours mostly on one side, as on the boundary. A plane
  /// is then only of first order even on a regular mesh.
  bool isOneSided = false;

  /// Takes the first ring, or also the second if the first does not span the space well.
  EDDYLINE_HD_OUTLINE static LinearFit around(const Vicinity& near) {
    LinearFit fit(near, 1, 0);
    const bool isOneSided = !near.graph.ofCells && fit.lopsidedness_ > 0.12;
    if (fit.roundness_ < 0.05)
      fit = {near, 2, 0};
    // Clip leaves edges so short that a difference along them is mostly a float's rounding. If the
    // next ring does much better without them, they are no wall layer, and count for less.
    const double place = largestMagnitude(near.here, fit.longest_);
    double longest = fit.longest_;
    if (!near.graph.ofCells && longest < 1e-2 * place) // All of a point's own edges may be such.
      near.forEach(
          2, [&](int, const Vector<double>& way) { longest = largestMagnitude(way, longest); });
    const double blur = 16 * std::sqrt(0x1p-24 * place * longest);
    if (fit.shortest_ < smaller(blur / 4, longest / 16))
      if (const LinearFit wider(near, 2, blur);
          wider.isUsable && (!fit.isUsable || 16 * wider.noise(near) < fit.noise(near)))
        return wider;
    fit.isOneSided = isOneSided && fit.shortest_ > blur / 4;
    return fit;
  }

  /// What a difference along `way` adds to the gradient, in the frame.
  EDDYLINE_HD Vector<double> weightOf(const Vector<double>& way) const {
    return equations_.solve(way * weight(std::sqrt(dot(way, way))));
  }

private:
  /// Distances under `blur` are weighted as that.
  EDDYLINE_HD LinearFit(const Vicinity& near, int ofRings, double blur)
      : rings(ofRings), equations_(near.graph.span), blur_(blur) {
    const int span = near.graph.span;
    LeastSquares<3> directions(span);
    Vector<double> lean{};
    near.forEach(rings, [&](int, const Vector<double>& way) {
      const double length = std::sqrt(dot(way, way));
      equations_.add(way, weight(length));
      directions.add(way, 1 / (length * length));
      lean = lean + way * (1 / length);
      shortest_ = smaller(shortest_, length);
      longest_ = larger(longest_, length);
      ++count_;
    });
    roundness_ = directions.factor(directions.meanSquare());
    lean = directions.whiten(lean);
    lopsidedness_ = roundness_ > 0 ? dot(lean, lean) / count_ : 1;
    isUsable =
        equations_.factor(equations_.meanSquare()) > 0 && (roundness_ > 0.05 || isAsThick(near));
  }

  /// Neighbours that lie nearly in a plane still tell a slope across it if the sample is that thin.
  EDDYLINE_HD bool isAsThick(const Vicinity& near) const {
    const int span = near.graph.span;
    LeastSquares<3> ways(span);
    near.forEach(rings, [&](int, const Vector<double>& way) { ways.add(way, 1); });
    const double size =
        span == 2 ? norm(near.graph.directions[near.sample]) : near.graph.volume(near.sample);
    return ways.factor(count_ * std::pow(size, 2.0 / span)) > 1e-4;
  }

  EDDYLINE_HD double weight(double length) const {
    length = larger(length, blur_);
    return 1 / (length * length * length);
  }

  /// The variance of the gradient, for differences of variance 1.
  EDDYLINE_HD double noise(const Vicinity& near) const {
    double sum = 0;
    near.forEach(rings, [&](int, const Vector<double>& way) {
      const Vector<double> each = weightOf(way);
      sum += dot(each, each);
    });
    return sum;
  }

  LeastSquares<3> equations_;
  double blur_, shortest_ = HUGE_VAL, longest_ = 0;
  double roundness_;    ///< 1 if the neighbours lie evenly around, and 0 if they lack a direction.
  double lopsidedness_; ///< 0 if their directions cancel, and 1 if they all lean one way alike.
  int count_ = 0;
};

/// A paraboloid through a sample's value.
class QuadraticFit {
public:
  bool isUsable = false;

  /// Takes as few rings as determine the paraboloid well, but at most `most`.
  EDDYLINE_HD QuadraticFit(const Vicinity& near, int most) : near_(near) {
    const int span = near.graph.span;
    while (!isUsable && rings_ < most) {
      shape_ = LeastSquares<3>(span);
      equations_ = LeastSquares<9>(span * (span + 3) / 2);
      near.forEach(++rings_, [&](int, const Vector<double>& way) { shape_.add(way, 1); });
      if (!(shape_.factor(shape_.meanSquare()) > 0))
        continue;
      forEach([&](int, const Terms& terms, double weight) { equations_.add(terms, weight); });
      const double least = rings_ < Vicinity::mostRings ? 0.05 : 1e-3;
      isUsable = equations_.factor(equations_.meanSquare(), least) > 0;
    }
  }

  /// What a difference to a sample adds to the derivatives.
  struct Weights {
    Vector<double> gradient; ///< In the frame.
    double laplacian;
  };

  /// Calls `visit(other, weights)` for each path.
  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD void forEachWeight(F visit) const {
    const int span = near_.graph.span;
    Terms derivatives[4] = {}; // Each as a sum of the fit's factors, and then of its sums.
    for (int axis = 0; axis < span; ++axis) { // They follow from the parabola along each axis.
      Vector<double> unit{};
      unit[axis] = 1;
      const Terms terms = termsOf(shape_.whiten(unit));
      for (int i = 0; i < 9; ++i)
        derivatives[i < span ? axis : 3][i] += (i < span ? 1 : 2) * terms[i];
    }
    for (Terms& derivative : derivatives)
      derivative = equations_.solve(derivative);
    forEach([&](int other, const Terms& terms, double weight) {
      double sums[4] = {};
      for (int k = 0; k < 4 * 9; ++k)
        sums[k / 9] += derivatives[k / 9][k % 9] * terms[k % 9] * weight;
      visit(other, Weights{{{sums[0], sums[1], sums[2]}}, sums[3]});
    });
  }

private:
  using Terms = LeastSquares<9>::Terms;

  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD void forEach(F visit) const {
    near_.forEach(rings_, [&](int other, const Vector<double>& way) {
      const Vector<double> x = shape_.whiten(way);
      visit(other, termsOf(x), 1 / (dot(x, x) * std::sqrt(dot(x, x))));
    });
  }

  /// The linear terms come first, and those that the span lacks are 0 at the end.
  EDDYLINE_HD Terms termsOf(const Vector<double>& at) const {
    const double x = at[0], y = at[1], z = at[2];
    return near_.graph.span == 3   ? Terms{{x, y, z, x * x, x * y, y * y, x * z, y * z, z * z}}
           : near_.graph.span == 2 ? Terms{{x, y, x * x, x * y, y * y}}
                                   : Terms{{x, x * x}};
  }

  const Vicinity& near_;
  int rings_ = 1;
  LeastSquares<3> shape_; ///< Whitening by it makes a thin vicinity round.
  LeastSquares<9> equations_;
};

/// Calls `visit(other, weight)` with what a difference to each sample adds to the gradient, perhaps
/// in several parts. If there is no gradient, it is not called.
EDDYLINE_EITHER_SIDE
template <class F>
EDDYLINE_HD void forEachWeight(const Vicinity& near, const LinearFit& fit, F visit) {
  if (!fit.isUsable)
    return;
  if (fit.isOneSided)
    if (const QuadraticFit curved(near, 2); curved.isUsable)
      return curved.forEachWeight([&](int other, const QuadraticFit::Weights& weights) {
        visit(other, near.toWorld(weights.gradient));
      });
  near.forEach(fit.rings, [&](int other, const Vector<double>& way) {
    visit(other, near.toWorld(fit.weightOf(way)));
  });
}

} // namespace eddyline
