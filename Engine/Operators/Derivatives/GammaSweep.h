#pragma once

#include "Grid/Team.h"
#include "Operators/Derivatives/Gamma.h"

namespace eddyline {

/// Runs a GammaStencil on two rows of a block per item. Up to `tiledRadius`, windows read a tile.
template <class Real>
struct GammaSweep {
  using Shape = PlaneBlock;
  using Pair = Values<Real, 2>;
  static constexpr int rows = 2, samples = rows * Shape::edge(0), tiledRadius = 8;
  struct alignas(sizeof(Pair)) Tile {
    Pair at[rows + 2 * tiledRadius][Shape::edge(0) + 2 * tiledRadius];
  };

  GammaStencil stencil;
  StageArgs args;

  EDDYLINE_HD void operator()(std::int64_t item, Tile& tile) const {
    const Slot first = slotAt<Shape>(item * samples, args.firstBlock);
    const MappedLattice& lattice = args.mapping.latticeOf(args.topology.keys[first.block]);
    const GammaStencil::Plane& plane =
        args.table<GammaStencil::Plane>(stencil.planes)[&lattice - args.mapping.lattices];

    // velocityAt() gives a quarter of the velocity, so no difference overflows; NaN if invalid.
    const Tensor<Real> parts =
        converted<Real>(Tensor<double>{{plane.inField[0] * 0.25, plane.inField[1] * 0.25, {}}});
    const auto velocityAt = [&](int x, int y) {
      const Slot slot = moved<Shape>(args.topology, first, {{x, y, 0}});
      if (!MaskView<Shape>{args.valid}[slot])
        return Pair{{NAN, NAN}};
      const Real* const values = &args.input.as<Shape, Real>()(slot);
      const Vector<Real> u{{values[0], values[Shape::size],
                            args.input.components > 2 ? values[2 * Shape::size] : 0}};
      return Pair{{dot(parts[0], u), dot(parts[1], u)}};
    };
    const int radius = stencil.radius, width = Shape::edge(0) + 2 * radius;
    const bool isTiled = radius <= tiledRadius;
    Team::forEachInTurn(isTiled ? width * (rows + 2 * radius) : 0, [&](int i) {
      tile.at[i / width][i % width] = velocityAt(i % width - radius, i / width - radius);
    });
    Team::wait();

    Team::forEachInTurn(samples, [&](int i) {
      const Slot centre{first.block, first.offset + i};
      const int x = i % Shape::edge(0), y = i / Shape::edge(0);
      const auto inTile = [&](int a, int b) { return tile.at[y + b + radius][x + a + radius]; };
      const auto inBlocks = [&](int a, int b) { return velocityAt(x + a, y + b); };
      const bool isValid = MaskView<Shape>{args.valid}[centre];
      for (int output = 0; output < 2; ++output) {
        const FieldRef &signedOut = args.outputs[output],
                       &magnitudeOut = args.outputs[GammaStencil::magnitude1 + output];
        if (signedOut.data == nullptr && magnitudeOut.data == nullptr)
          continue;
        const bool aboutMean = output == GammaStencil::gamma2;
        const Real gamma = !isValid ? static_cast<Real>(NAN)
                           : radius == 3 && isEven(lattice)
                               ? gammaAt<3>(centre, lattice, plane, aboutMean, inTile)
                           : isTiled ? gammaAt<0>(centre, lattice, plane, aboutMean, inTile)
                                     : gammaAt<0>(centre, lattice, plane, aboutMean, inBlocks);
        const auto write = [&](const FieldRef& out, Real value) {
          if (out.data != nullptr)
            out.write<Shape, double>(centre.block, 0, [&](auto* values) {
              values[centre.offset] = std::isnan(value) ? args.fill : value;
            });
        };
        write(signedOut, gamma);
        // A uniform flow has a Gamma1 of up to 0.9 in a window that lies to one side.
        const auto inPairs = [&](int a, int b) {
          const Pair opposite = isTiled ? inTile(-a, -b) : inBlocks(-a, -b);
          return std::isnan(opposite[0]) ? opposite : isTiled ? inTile(a, b) : inBlocks(a, b);
        };
        Real magnitude = std::abs(gamma);
        if (!aboutMean && magnitudeOut.data != nullptr && magnitude > 0) {
          const Real paired = std::abs(gammaAt<0>(centre, lattice, plane, false, inPairs));
          magnitude = paired >= 0 ? smaller(magnitude, paired) : 0;
        }
        write(magnitudeOut, magnitude);
        if (isValid && std::isnan(gamma))
          args.markDegenerate<Shape>(centre, bitOf(centre));
      }
    });
  }

  EDDYLINE_HD bool isEven(const MappedLattice& lattice) const {
    return args.positions.data == nullptr && !lattice.stretched;
  }

  EDDYLINE_HD static Pair nearOne(Pair v) {
    const Real inverse = Scale<Real>(largerMagnitude(std::abs(v[0]), v[1])).inverse;
    return {{v[0] * inverse, v[1] * inverse}};
  }

  /// Gamma1, or Gamma2 if `aboutMean`; NaN if the window has no other valid sample. `near(x, y)` is
  /// the velocity at that offset. A `Radius` above 0 is the stencil's radius, on an even grid.
  template <int Radius, class F>
  EDDYLINE_HD Real gammaAt(Slot centre, const MappedLattice& lattice,
                           const GammaStencil::Plane& plane, bool aboutMean, F near) const {
    const int radius = Radius > 0 ? Radius : stencil.radius;
    const MappingView& mapping = args.mapping;
    const Index3 at = Shape::sampleAt(args.topology.keys[centre.block], centre.offset);
    const auto forEachValid = [&](auto visit) {
      for (int y = -radius; y <= radius; ++y)
        for (int x = -radius; x <= radius; ++x)
          if (const Pair u = near(x, y); !std::isnan(u[0]))
            visit(Index3{{x, y, 0}}, u);
    };

    // The mean is taken of the differences from the centre, so a uniform flow leaves exactly 0.
    const Pair own = aboutMean ? near(0, 0) : Pair{};
    Pair mean{};
    if (aboutMean) {
      Real count = 0;
      forEachValid([&](Index3, Pair u) {
        mean = {{multiplyAdd(u[0] - own[0], Real{0x1p-13}, mean[0]),
                 multiplyAdd(u[1] - own[1], Real{0x1p-13}, mean[1])}};
        count += Real{0x1p-13};
      });
      mean = {{mean[0] / count, mean[1] / count}};
    }
    const auto meanSine = [&](auto wayTo) {
      Real sum = 0, others = -1;
      forEachValid([&](Index3 by, Pair whole) {
        const Pair way = wayTo(by);
        const Pair u = nearOne({{whole[0] - own[0] - mean[0], whole[1] - own[1] - mean[1]}});
        const Real squares =
            multiplyAdd(way[0], way[0], way[1] * way[1]) * multiplyAdd(u[0], u[0], u[1] * u[1]);
        const Real sine = (way[0] * u[1] - way[1] * u[0]) * inverseRoot(squares);
        sum += squares > 0 ? sine : 0;
        others += 1;
      });
      return others > 0 ? smaller(larger(sum / others, Real{-1}), Real{1}) : static_cast<Real>(NAN);
    };

    Vector<double> basis[2] = {lattice.basis[0], lattice.basis[1]};
    for (int axis = 0; axis < 2 && mapping.system == Coordinates::longitudeLatitude; ++axis) {
      const int row = lattice.metricAxis == 0 ? at[0] : lattice.metricAxis == 1 ? at[1] : at[2];
      basis[axis][0] /= mapping.metrics[lattice.table[lattice.metricAxis] + row].east;
      basis[axis][1] /= mapping.north;
    }
    const auto inPlane = [&](const Vector<double>& way, double unit) {
      return Pair{{static_cast<Real>(dot(plane.inWorld[0], way) * unit),
                   static_cast<Real>(dot(plane.inWorld[1], way) * unit)}};
    };
    const double unit =
        Scale<double>(largestMagnitude(basis[0], largestMagnitude(basis[1]))).inverse;
    const Pair along[2] = {inPlane(basis[0], unit), inPlane(basis[1], unit)};
    const auto wayOf = [&](Real a, Real b) {
      return Pair{{multiplyAdd(a, along[0][0], b * along[1][0]),
                   multiplyAdd(a, along[0][1], b * along[1][1])}};
    };
    if (Radius > 0 || isEven(lattice))
      return meanSine(
          [&](Index3 by) { return wayOf(static_cast<Real>(by[0]), static_cast<Real>(by[1])); });
    return meanSine([&](Index3 by) {
      const auto apart = [&](int axis) {
        return static_cast<Real>(mapping.coordinate(lattice, axis, at[axis] + by[axis]) -
                                 mapping.coordinate(lattice, axis, at[axis]));
      };
      return nearOne(
          args.positions.data == nullptr
              ? wayOf(apart(0), apart(1))
              : inPlane(positionAt<Shape>(args, moved<Shape>(args.topology, centre, by)) -
                            positionAt<Shape>(args, centre),
                        1));
    });
  }

  EDDYLINE_HD static Real inverseRoot(Real value) {
#ifdef __CUDA_ARCH__
    return rsqrt(value);
#else
    return 1 / std::sqrt(value);
#endif
  }
};

template <class Context>
void sweep(const Context& context, const GammaStencil& stencil, const StageArgs& args) {
  const auto run = [&](auto work) {
    using Work = decltype(work);
    context.template forEachTeam<typename Work::Tile>(
        std::int64_t{args.blocks} * (PlaneBlock::size / Work::samples), work);
  };
  args.input.isDouble() ? run(GammaSweep<double>{stencil, args})
                        : run(GammaSweep<float>{stencil, args});
}

} // namespace eddyline
