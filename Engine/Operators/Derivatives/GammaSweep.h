#pragma once

#include "Operators/Derivatives/Gamma.h"

namespace eddyline {

/// An item is a sample.
template <class Real>
struct GammaSweep {
  using Shape = PlaneBlock;
  using Pair = Values<Real, 2>;

  GammaStencil stencil;
  StageArgs args;

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const Slot centre{args.firstBlock + static_cast<int>(item / Shape::size),
                      static_cast<int>(item % Shape::size)};
    const bool isValid = MaskView<Shape>{args.valid}[centre];
    for (int output = 0; output < 2; ++output)
      if (args.outputs[output].data != nullptr) {
        const double gamma = isValid ? gammaAt(centre, output == GammaStencil::gamma2) : args.fill;
        args.outputs[output].write<Shape, double>(
            centre.block, 0, [&](auto* plane) { plane[centre.offset] = gamma; });
      }
  }

  EDDYLINE_HD static Pair nearOne(Pair v) {
    const Real inverse = Scale<Real>(largerMagnitude(std::abs(v[0]), v[1])).inverse;
    return {{v[0] * inverse, v[1] * inverse}};
  }

  EDDYLINE_HD Real gammaAt(Slot centre, bool aboutMean) const {
    const MappingView& mapping = args.mapping;
    const Index3 key = args.topology.keys[centre.block], at = Shape::sampleAt(key, centre.offset);
    const MappedLattice& lattice = mapping.latticeOf(key);
    const GammaStencil::Plane& plane =
        args.table<GammaStencil::Plane>(stencil.planes)[&lattice - mapping.lattices];
    const Index3 radius{{stencil.radius, stencil.radius, 0}};

    // A quarter of the velocity, so that no difference overflows.
    const Tensor<Real> parts =
        converted<Real>(Tensor<double>{{plane.inField[0] * 0.25, plane.inField[1] * 0.25, {}}});
    const auto velocityAt = [&](Slot slot) {
      const Real* const first = &args.input.as<Shape, Real>()(slot);
      const Vector<Real> u{
          {first[0], first[Shape::size], args.input.components > 2 ? first[2 * Shape::size] : 0}};
      return Pair{{dot(parts[0], u), dot(parts[1], u)}};
    };
    // The mean is taken of the differences from the centre, so a uniform flow leaves exactly 0.
    const Pair own = aboutMean ? velocityAt(centre) : Pair{};
    Pair mean{};
    if (aboutMean) {
      Real count = 0;
      forEachValidNear<Shape>(args, centre, radius, [&](Index3, Slot slot) {
        const Pair u = velocityAt(slot);
        mean = {{multiplyAdd(u[0] - own[0], Real{0x1p-13}, mean[0]),
                 multiplyAdd(u[1] - own[1], Real{0x1p-13}, mean[1])}};
        count += Real{0x1p-13};
      });
      mean = {{mean[0] / count, mean[1] / count}};
    }

    Vector<double> steps[2] = {lattice.steps[0], lattice.steps[1]};
    for (int axis = 0; axis < 2 && mapping.system == Coordinates::longitudeLatitude; ++axis) {
      const int row = lattice.metricAxis == 0 ? at[0] : lattice.metricAxis == 1 ? at[1] : at[2];
      steps[axis][0] /= mapping.metrics[lattice.table[lattice.metricAxis] + row].east;
      steps[axis][1] /= mapping.north;
    }
    const auto inPlane = [&](const Vector<double>& way, double unit) {
      return Pair{{static_cast<Real>(dot(plane.inWorld[0], way) * unit),
                   static_cast<Real>(dot(plane.inWorld[1], way) * unit)}};
    };
    const double unit =
        Scale<double>(largestMagnitude(steps[0], largestMagnitude(steps[1]))).inverse;
    const Pair along[2] = {inPlane(steps[0], unit), inPlane(steps[1], unit)};
    const auto wayTo = [&](Index3 by, Slot slot) {
      if (args.positions.data != nullptr)
        return nearOne(inPlane(positionAt<Shape>(args, slot) - positionAt<Shape>(args, centre), 1));
      const auto apart = [&](int axis) {
        return lattice.stretched
                   ? static_cast<Real>(mapping.coordinate(lattice, axis, at[axis] + by[axis]) -
                                       mapping.coordinate(lattice, axis, at[axis]))
                   : static_cast<Real>(by[axis]);
      };
      const Real a = apart(0), b = apart(1);
      const Pair way{{multiplyAdd(a, along[0][0], b * along[1][0]),
                      multiplyAdd(a, along[0][1], b * along[1][1])}};
      return lattice.stretched ? nearOne(way) : way;
    };

    Real sum = 0, others = -1;
    forEachValidNear<Shape>(args, centre, radius, [&](Index3 by, Slot slot) {
      const Pair whole = velocityAt(slot), way = wayTo(by, slot);
      const Pair u = nearOne({{whole[0] - own[0] - mean[0], whole[1] - own[1] - mean[1]}});
      const Real squares =
          multiplyAdd(way[0], way[0], way[1] * way[1]) * multiplyAdd(u[0], u[0], u[1] * u[1]);
      if (squares > 0)
        sum += (way[0] * u[1] - way[1] * u[0]) * inverseRoot(squares);
      others += 1;
    });
    return others > 0 ? smaller(larger(sum / others, Real{-1}), Real{1}) : 0;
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
  const std::int64_t samples = std::int64_t{args.blocks} * PlaneBlock::size;
  args.input.isDouble() ? context.forEach(samples, GammaSweep<double>{stencil, args})
                        : context.forEach(samples, GammaSweep<float>{stencil, args});
}

} // namespace eddyline
