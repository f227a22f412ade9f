// The nodes of a derivative along one axis, among which a wall is one with the value 0.
//
//     wall |  o     o     O     o  | wall         o: samples; O: the one whose line this is
//    node -3 -2    -1     0     1  2
#pragma once

#include "Operators/Derivatives/DerivativeRule.h"
#include "Operators/Derivatives/Walls.h"

namespace eddyline {

/// What one node adds to the polynomial through some nodes, and to its derivatives, at one place.
struct NodeWeights {
  double value = 1, slope = 0, curvature = 0;

  /// `placeOf(k)` is where node k lies, as seen from that place.
  template <class F>
  EDDYLINE_HD static NodeWeights of(int node, int first, int last, F placeOf) {
    NodeWeights w;
    for (int other = first; other <= last; ++other)
      if (other != node) {
        const double rate = 1 / (placeOf(node) - placeOf(other)), start = -placeOf(other) * rate;
        w = {w.value * start, w.slope * start + w.value * rate,
             w.curvature * start + 2 * w.slope * rate};
      }
    return w;
  }
};

/// The nodes along one axis through a sample. Their places are lengths from that sample.
class WallLine {
public:
  /// Looks up to `reach` samples away.
  EDDYLINE_HD_OUTLINE WallLine(const WallFinder& finder, const Sample& centre, int axis, int reach)
      : centre_(centre), axis_(axis) {
    for (int upper = 0; upper < 2; ++upper)
      scan(finder, upper, reach);
    // A wall very near a sample would amplify that one's noise, so it takes its place. If the line
    // is too short for that, the wall is moved away a little, unless the sample is all it has.
    for (int upper = 0; upper < 2; ++upper) {
      End& end = ends_[upper];
      if (end.wall.kind == WallFinder::Wall::none || end.wall.share >= 0.25)
        continue;
      if (const int others = ends_[0].nodes + ends_[1].nodes;
          others > 2 || (others == 1 && end.wall.share < 0.01))
        --end.nodes;
      else if (end.wall.share < 0.01)
        end.place = placeOfSample(end.samples * (2 * upper - 1)) + 0.01 * end.spacing;
    }
  }

  EDDYLINE_HD bool hasWalls() const { return hasWall(0) || hasWall(1); }
  EDDYLINE_HD int nodes() const { return ends_[0].nodes + ends_[1].nodes + 1; }

  /// The first and second derivative of a function of the nodes, and the tangent that goes with it.
  struct Derivatives {
    Vector<double> first, second, tangent;
  };

  /// The derivatives at the sample. `read(sample)` gives three components.
  template <class F>
  EDDYLINE_HD Derivatives atSample(const DerivativeRule& rule, int degree, F read) const {
    const Window window = rule.window({ends_[0].nodes, ends_[1].nodes}, degree);
    return differentiate(-window.below, window.above, 0, read);
  }

  /// The derivatives at the wall on one side of the sample.
  template <class F>
  EDDYLINE_HD Derivatives atWall(const DerivativeRule& rule, int side, F read) const {
    const int wall = side * ends_[side > 0].nodes;
    const int other = wall - side * rule.window({nodes() - 1, 0}, 1).below;
    return differentiate(smaller(wall, other), larger(wall, other), placeOf(wall), read);
  }

  /// What up to three samples of a scalar say of its value at that wall.
  EDDYLINE_HD double extrapolate(const FieldRef& field, int side) const {
    const int count = smaller(ends_[side < 0].samples, 2);
    const auto place = [&](int k) { return placeOfSample(-side * k) - ends_[side > 0].place; };
    double sum = 0;
    for (int k = 0; k <= count; ++k)
      sum += NodeWeights::of(k, 0, count, place).value *
             centre_.beside(axis_, -side * k).read(field, 0);
    return sum;
  }

private:
  static constexpr int most = DerivativeRule::maxReach;

  struct End {
    int samples, nodes; ///< On this side, without the line's own sample.
    WallFinder::Wall wall;
    double place, spacing; ///< Of the wall; and the step of the samples there, with its sign.
  };

  EDDYLINE_HD void scan(const WallFinder& finder, int upper, int reach) {
    const int side = 2 * upper - 1;
    End& end = ends_[upper];
    for (; end.nodes < reach; ++end.samples) {
      const Sample last = centre_.beside(axis_, side * end.samples);
      const bool goesOn = last.beside(axis_, side).isValid();
      if (!goesOn &&
          (end.wall = finder.wallBeside(last, axis_, side)).kind == WallFinder::Wall::none)
        return;
      ++end.nodes;
      end.spacing = side * norm(finder.wayToNext(last, axis_, side));
      end.place = placeOfSample(side * end.samples) + end.spacing * (goesOn ? 1 : end.wall.share);
      if (!goesOn)
        return;
      places_[most + side * end.nodes] = end.place;
    }
  }

  EDDYLINE_HD bool hasWall(int upper) const {
    return ends_[upper].wall.kind != WallFinder::Wall::none;
  }
  EDDYLINE_HD double placeOfSample(int steps) const { return places_[most + steps]; }
  /// The end whose wall a node is, or null.
  EDDYLINE_HD const End* wallOf(int node) const {
    return hasWall(0) && node == -ends_[0].nodes  ? &ends_[0]
           : hasWall(1) && node == ends_[1].nodes ? &ends_[1]
                                                  : nullptr;
  }
  EDDYLINE_HD double placeOf(int node) const {
    return wallOf(node) != nullptr ? wallOf(node)->place : placeOfSample(node);
  }

  template <class F>
  EDDYLINE_HD Derivatives differentiate(int first, int last, double at, F read) const {
    const bool isCurved = centre_.args.positions.data != nullptr;
    Derivatives sums{
        {}, {}, isCurved ? Vector<double>{} : normalised(centre_.lattice.basis[axis_])};
    for (int node = first; node <= last; ++node) {
      const NodeWeights weights =
          NodeWeights::of(node, first, last, [&](int k) { return placeOf(k) - at; });
      const End* const end = wallOf(node);
      const Sample sample = centre_.beside(axis_, end == nullptr ? node
                                                  : end == ends_ ? -end->samples
                                                                 : end->samples);
      const Vector<double> values = end == nullptr ? read(sample) : Vector<double>{};
      sums.first = sums.first + values * weights.slope;
      sums.second = sums.second + values * weights.curvature;
      if (isCurved)
        sums.tangent = sums.tangent + (sample.position() - centre_.position() +
                                       (end != nullptr ? end->wall.way : Vector<double>{})) *
                                          weights.slope;
    }
    return sums;
  }

  Sample centre_;
  int axis_;
  End ends_[2] = {};
  double places_[2 * most + 1] = {};
};

} // namespace eddyline
