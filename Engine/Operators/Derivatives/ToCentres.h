// From a velocity whose components lie on the faces of cells, or point along a curved grid's lines,
// to one at the samples.
//
//      face -2     face -1     face +1     face +2
//         |     o     |     o     |     o     |        o: the samples
//              -1           0          +1
#pragma once

#include "Domain/Globe.h"
#include "Operators/Derivatives/DerivativeRule.h"
#include "Operators/Derivatives/Walls.h"

namespace eddyline {

/// Writes the derivatives of a curved grid's positions along its three axes, of second order.
struct Tangents {
  static constexpr int reach = 2;

  EDDYLINE_HD bool operator()(const Sample& sample, const OtherFields& /*others*/) const {
    if (!sample.isValidOrGap())
      return false;
    const FieldRef& positions = sample.args.positions;
    for (int axis = 0; axis < 3; ++axis) {
      const auto has = [&](int steps) {
        return (axis < 2 || !sample.args.planar) && sample.beside(axis, steps).isValidOrGap();
      };
      const auto to = [&](int steps) {
        return sample.beside(axis, steps).readVector(positions) - sample.readVector(positions);
      };
      const int side = has(1) ? 1 : -1;
      sample.write(0, 3 * axis,
                   !has(side)      ? Vector<double>{}
                   : has(-side)    ? (to(1) - to(-1)) * 0.5
                   : has(2 * side) ? (to(side) * 2.0 - to(2 * side) * 0.5) * double(side)
                                   : to(side) * double(side));
    }
    return true;
  }
};

/// Output 0 is the velocity at the sample. Output 1 has its strains: the gradient's diagonal, whose
/// sum is the divergence in flux form. On a curved grid, whose Tangents are the first other field,
/// it has the unit normal of the directions that count, or 0 if all do, and then that divergence.
/// The second other field is the walls' distance.
struct ToCentres {
  struct Component {
    int world;      ///< The axis along which it points.
    int axis;       ///< That axis among the grid's.
    int sources[2]; ///< The input's components that give the faces below and above a sample.
    int shifts[2];  ///< 1 if the nearest face on that side is the neighbour's, and else 0.
  };

  int count;
  Component components[3];
  bool isStaggered, isWrapped;
  double handedness; ///< -1 if the grid's axes are the lattice's in a mirrored order, and else 1.
  DerivativeRule rule;
  std::size_t cells; ///< Where the program's tables have the CellFaces of each coordinate.
  bool hasWalls = false;
  WallLayout walls = {};

  /// The most faces on one side that a window has.
  EDDYLINE_HD int mostFaces() const {
    return larger(rule.radius(), smaller(rule.edgeOrder, rule.order) - 1);
  }

  EDDYLINE_HD bool operator()(const Sample& sample, const OtherFields& others) const {
    return sample.isValid() && (others[0].data != nullptr ? onCurved(sample, others[0], others[1])
                                                          : onLattice(sample, others[1]));
  }

private:
  /// The polynomial through some faces, at the sample. `flux` is the slope of value times area.
  struct Fit {
    double value, slope, flux;
  };
  struct Face {
    double at, area;
  };

  /// A gap's value may be good, since the gap may come of another component.
  EDDYLINE_HD static bool hasFace(const Sample& holder, int source) {
    if (holder.isValid())
      return true;
    const double value = holder.isValidOrGap() ? holder.read(holder.args.input, source) : NAN;
    return isFinite(value) && !missing::marksVectors(value) && !missing::marksAnything(value);
  }

  /// The value on the face that has `k` others before it on one `side`, or NaN if it has none.
  EDDYLINE_HD double valueOn(const Sample& sample, const FieldRef& distance, const Component& c,
                             int side, int k) const {
    const int way = 2 * side - 1;
    const Sample holder = sample.beside(c.axis, way * (k + c.shifts[side]));
    if (hasFace(holder, c.sources[side]))
      return holder.read(holder.args.input, c.sources[side]);
    return hasWalls && c.shifts[side] == 1
               ? valueAtWall(sample.beside(c.axis, way * k), distance, c, way)
               : NAN;
  }

  /// The value on a cell's face that is stored with a solid. It is interpolated between the cell's
  /// other face and the wall.
  EDDYLINE_HD_OUTLINE double valueAtWall(const Sample& last, const FieldRef& distance,
                                         const Component& c, int way) const {
    using Wall = WallFinder::Wall;
    const Wall wall =
        last.isValid() ? WallFinder{walls, distance}.wallBeside(last, c.axis, way) : Wall{};
    return wall.kind == Wall::none ? NAN
           : wall.kind == Wall::ofBorder
               ? 0
               : last.read(last.args.input, c.sources[0]) * (wall.share - 0.5) / (wall.share + 0.5);
  }

  /// `faceAt(way, k)` describes the face that has `k` others before it, below if `way` is -1.
  template <class F>
  EDDYLINE_HD Fit fit(const Sample& sample, const FieldRef& distance, const Component& c,
                      F faceAt) const {
    if (mostFaces() > 1)
      return fitWindow(sample, distance, c, faceAt);
    const double first = valueOn(sample, distance, c, 0, 0),
                 last = valueOn(sample, distance, c, 1, 0);
    if (std::isnan(first) || std::isnan(last))
      return {NAN, NAN, NAN};
    const Face lower = faceAt(-1, 0), upper = faceAt(1, 0);
    const double weight = 1 / (upper.at - lower.at), slope = weight * (last - first);
    return {first - lower.at * slope, slope, weight * (upper.area * last - lower.area * first)};
  }

  template <class F>
  EDDYLINE_HD Fit fitWindow(const Sample& sample, const FieldRef& distance, const Component& c,
                            F faceAt) const {
    constexpr int most = 2 * DerivativeRule::maxRadius;
    int found[2] = {};
    for (int side = 0; side < 2; ++side)
      for (int& k = found[side];
           k < mostFaces() && !std::isnan(valueOn(sample, distance, c, side, k)) &&
           (k == 0 || hasFace(sample.beside(c.axis, (2 * side - 1) * (k - 1 + c.shifts[side])),
                              c.sources[side]));) // A window ends at a wall.
        ++k;
    const int shorter = smaller(smaller(found[0], found[1]), rule.radius());
    if (shorter == 0)
      return {NAN, NAN, NAN};

    Face faces[most];
    double values[most];
    int used = 0;
    for (int side = 0, way = -1; side < 2; ++side, way = 1) {
      const int longer = larger(shorter, smaller(rule.edgeOrder, rule.order) - shorter);
      for (int k = 0; k < smaller(found[side], longer); ++k, ++used) {
        faces[used] = faceAt(way, k);
        values[used] = valueOn(sample, distance, c, side, k);
      }
    }
    Fit sum{values[0], 0, 0};
    for (int k = 1; k < used; ++k) { // Lagrange's weights, on differences from the first face.
      double product = 1, derivative = 0, divisor = 1;
      for (int other = 0; other < used; ++other)
        if (other != k) {
          derivative = product - derivative * faces[other].at;
          product *= -faces[other].at;
          divisor *= faces[k].at - faces[other].at;
        }
      const double weight = derivative / divisor;
      sum.value += product / divisor * (values[k] - values[0]);
      sum.slope += weight * (values[k] - values[0]);
      sum.flux += weight * (faces[k].area * values[k] - faces[0].area * values[0]);
    }
    return sum;
  }

  EDDYLINE_HD bool onLattice(const Sample& sample, const FieldRef& distance) const {
    const MappedLattice& lattice = sample.lattice;
    const MappingView& mapping = sample.args.mapping;
    const Index3 at = sample.index();
    const bool isSphere = mapping.system == Coordinates::longitudeLatitude;
    const MetricRow row =
        mapping.hasMetric()
            ? mapping.metrics[lattice.table[lattice.metricAxis] + at[lattice.metricAxis]]
            : MetricRow{1, 0, 0, 0};
    Vector<double> strains{};
    double& spreading = strains[isSphere ? 0 : 2]; // What the metric adds goes to this direction.
    for (int number = 0; number < count; ++number) {
      const Component& c = components[number];
      const bool alongMetric = mapping.hasMetric() && c.axis == lattice.metricAxis;
      if (lattice.size[c.axis] == 1) {
        const double value = acrossFlatAxis(sample, c);
        sample.write(0, number, value);
        spreading += alongMetric ? (isSphere ? -1 : 1) * row.curvature * value : 0;
        continue;
      }
      const std::int64_t entry = lattice.table[c.axis] + at[c.axis];
      const CellFaces* const cell = sample.args.table<CellFaces>(cells) + entry;
      const double* const x = mapping.coordinates + entry;
      const Fit found = fit(sample, distance, c, [&](int way, int k) {
        const int side = way > 0 ? 1 : 0, holder = way * (k + c.shifts[side]);
        const int face = side ^ c.shifts[side];
        return lattice.uneven ? Face{x[holder] - x[0] + cell[holder].offsets[face],
                                     cell[holder].breadths[face]}
                              : Face{way * (k + 0.5), 1};
      });
      const double scale =
          lattice.inDouble.toWorld[c.world][c.axis] * (c.world == 0   ? row.east
                                                       : c.world == 1 ? mapping.north
                                                                      : 1);
      const double excess = alongMetric ? (found.flux / cell->breadth - found.slope) * scale : 0;
      sample.write(0, number, isFinite(excess) ? found.value : NAN);
      strains[c.world] += found.slope * scale;
      spreading += excess;
    }
    sample.write(1, 0, strains);
    return true;
  }

  EDDYLINE_HD static double acrossFlatAxis(const Sample& sample, const Component& c) {
    const FieldRef& input = sample.args.input;
    return sample.read(input, c.sources[0]) / 2 + sample.read(input, c.sources[1]) / 2;
  }

  EDDYLINE_HD bool onCurved(const Sample& sample, const FieldRef& tangents,
                            const FieldRef& distance) const {
    const bool planar = sample.args.planar, isVolume = count == 3 && !planar;
    const int a = planar ? 0 : components[0].axis, b = planar ? 1 : components[1].axis;
    const auto tangent = [&](const Sample& of, int axis) {
      return of.readVector(tangents, 3 * axis);
    };
    const auto volumeOf = [&](const Sample& of) {
      const Vector<double> across = cross(tangent(of, a), tangent(of, b));
      return isVolume ? std::abs(dot(across, tangent(of, 3 - a - b))) : norm(across);
    };
    const Vector<double> position = sample.readVector(sample.args.positions);
    const Vector<double> normal = normalised(cross(tangent(sample, a), tangent(sample, b)));
    Vector<double> velocity{};
    double outflow = 0;
    for (int number = 0; number < count; ++number) {
      const Component& c = components[number];
      const bool isFlat = planar && c.axis == 2;
      Vector<double> direction = isFlat ? normal * handedness : normalised(tangent(sample, c.axis));
      const double sign = isWrapped && number == 2 && dot(direction, position) < 0 ? -1 : 1;
      const auto areaAt = [&](int steps) -> double {
        const Sample of = sample.beside(c.axis, steps);
        return of.isValidOrGap() ? volumeOf(of) / norm(tangent(of, c.axis)) : NAN;
      };
      const auto faceAt = [&](int way, int k) {
        const double inner = areaAt(way * k), outer = areaAt(way * (k + 1));
        return Face{way * (k + 0.5), isFinite(outer) ? (inner + outer) / 2
                                                     : 1.5 * inner - areaAt(way * (k - 1)) / 2};
      };
      const Fit found = isFlat || !isStaggered ? Fit{acrossFlatAxis(sample, c), 0, 0}
                                               : fit(sample, distance, c, faceAt);
      velocity = velocity + direction * (sign * found.value);
      outflow += sign * found.flux;
    }
    const double divergence = outflow / volumeOf(sample);
    const Tensor<double> frame =
        isWrapped ? compassAt(position) : Tensor<double>{{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
    sample.write(0, 0, frame * velocity);
    sample.write(1, 0, isVolume ? Vector<double>{} : frame * normal);
    sample.write(1, 3, divergence);
    return isFinite(divergence);
  }
};

} // namespace eddyline
