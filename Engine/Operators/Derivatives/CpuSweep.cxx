// From a block's derivatives by index to its results, on the CPU.
#include "Operators/Derivatives/CpuDifferentiator.h"
#include "Operators/Derivatives/Frame.h"

#include <algorithm>

namespace eddyline {
namespace {

using namespace host;

template <class Real, int Size>
Vector<Real> vectorAt(const Real (&planes)[3][Size], int s) {
  return {{planes[0][s], planes[1][s], planes[2][s]}};
}

template <class Real, int Size>
void setVector(Real (&planes)[3][Size], int s, const Vector<Real>& v) {
  planes[0][s] = v[0];
  planes[1][s] = v[1];
  planes[2][s] = v[2];
}

/// Calls `visit(offset, metric)` for each sample of a block, in a loop that vectorises.
template <class Shape, class Real, class F>
void forEachMetric(const BlockDerivatives<Shape, Real>& block, F visit) {
  alignas(64) Real east[Shape::size], curvature[Shape::size];
  const int axis = block.lattice->metricAxis;
  const int span = Shape::stride(axis), period = span * Shape::edge(axis);
  Metric<Real> metric{};
  for (int first = 0; first < period; first += span) {
    metric = block.metricAt(first);
    std::fill_n(east + first, span, metric.east);
    std::fill_n(curvature + first, span, metric.curvature);
  }
  for (int done = period; done < Shape::size; done *= 2) {
    std::copy_n(east, done, east + done);
    std::copy_n(curvature, done, curvature + done);
  }
  const auto loop = [&](Coordinates known) {
    const Real north = metric.north;
#pragma GCC ivdep
    for (int s = 0; s < Shape::size; ++s)
      visit(s, Metric<Real>{known, east[s], north, curvature[s]});
  };
  vectorised([&] {
    metric.isSphere()                           ? loop(Coordinates::longitudeLatitude)
    : metric.coordinates == Coordinates::aboutX ? loop(Coordinates::aboutX)
                                                : loop(Coordinates::aboutY);
  });
}

template <class Shape, class Real>
inline constexpr Real zeros[Shape::size] = {};

/// Takes the gradient of component `c` from flat space to the metric's. If `second` is not null, it
/// holds the second derivatives, and its first plane gets the Laplacian.
template <class Shape, class Real>
void applyMetric(const BlockDerivatives<Shape, Real>& block,
                 const Differentiator<Shape, Real>& differentiator, int c,
                 Real (&first)[3][Shape::size], Real (*second)[3][Shape::size]) {
  const int partner = block.partnerOf(c), world = block.worldAxisOf(c);
  alignas(64) Real theirs[3][Shape::size] = {};
  if (partner >= 0)
    differentiator.differentiate(Values<int, 1>{{partner}}, 1, &theirs);
  const Real* const own = block.at({block.star.centre, 0}, c);
  const Real* const other =
      partner < 0 ? zeros<Shape, Real> : block.at({block.star.centre, 0}, partner);
  for (int s = 0; s < Shape::size && second != nullptr; ++s)
    (*second)[0][s] = block.metricAt(s).laplacian(world, {own[s], vectorAt(first, s)},
                                                  block.secondInWorld(vectorAt(*second, s)),
                                                  {other[s], vectorAt(theirs, s)});
  forEachMetric(block, [&](int s, const Metric<Real>& metric) {
    setVector(first, s,
              metric.gradient(world, vectorAt(first, s), {other[s], vectorAt(theirs, s)}));
  });
}

/// The chain rule of a curved block.
template <class Shape, class Real>
class Frames {
public:
  explicit Frames(const BlockDerivatives<Shape, Real>& block) {
    const BlockDerivatives<Shape, Real> positions = block.ofPositions();
    Differentiator<Shape, Real>(positions).differentiate(Values<int, 3>{{0, 1, 2}}, 1, toWorld_);
    alignas(64) int irregular[Shape::size];
    int any = 0;
    vectorised([&] {
      const Real* const x = positions.at({block.star.centre, 0}, 0);
      int sum = 0;
#pragma GCC ivdep
      for (int s = 0; s < Shape::size; ++s) {
        const Frame<Real> frame = frameOf<activeAxes<Shape>>(
            tensorAt(s), {{x[s], x[Shape::size + s], x[2 * Shape::size + s]}});
        setVector(toWorld_[0], s, frame.toWorld[0]);
        setVector(toWorld_[1], s, frame.toWorld[1]);
        setVector(toWorld_[2], s, frame.toWorld[2]);
        sum |= irregular[s] = frame.irregular;
      }
      any = sum;
    });
    const Index3 key = block.args.topology.keys[block.star.centre];
    for (int s = 0; s < Shape::size && any != 0; ++s)
      if (irregular[s] != 0 && block.valid()[{block.star.centre, s}] &&
          (!block.stencil.ownOnly || block.lattice->samples.contains(Shape::sampleAt(key, s))))
        mended_.emplace_back(block.args, block.stencil, Slot{block.star.centre, s});
  }

  /// Takes the derivatives of a component by index to its gradient.
  void toWorld(Real (&planes)[3][Shape::size], int component) const {
    vectorised([&] {
#pragma GCC ivdep
      for (int s = 0; s < Shape::size; ++s)
        setVector(planes, s, tensorAt(s) * vectorAt(planes, s));
    });
    for (const MendedFrame<Shape, Real>& frame : mended_)
      setVector(planes, frame.slot().offset, frame.gradient(component));
  }

  void finish() const {
    for (const MendedFrame<Shape, Real>& frame : mended_)
      frame.finish();
  }

private:
  Tensor<Real> tensorAt(int s) const {
    return {{vectorAt(toWorld_[0], s), vectorAt(toWorld_[1], s), vectorAt(toWorld_[2], s)}};
  }

  alignas(64) Real toWorld_[3][3][Shape::size];
  std::vector<MendedFrame<Shape, Real>> mended_;
};

template <class Shape, class Real>
void gradientOfBlock(const BlockDerivatives<Shape, Real>& block,
                     const Frames<Shape, Real>* frames) {
  const StageArgs& args = block.args;
  const auto wanted = [&](int output) { return args.outputs[output].data != nullptr; };
  const auto write = [&](int output, int component, const Real* values) {
    writePlane<Shape>(args, args.outputs[output], block.star.centre, component, values);
  };
  const Differentiator<Shape, Real> differentiator(block);
  alignas(64) Real first[3][Shape::size], second[3][Shape::size];
  double squares[Shape::size] = {};
  const bool laplacian = wanted(GradientStencil::laplacian), hasMetric = args.mapping.hasMetric();

  for (int c = 0; c < args.input.components; ++c) {
    if (wanted(GradientStencil::gradient) || wanted(GradientStencil::magnitude) || hasMetric ||
        frames != nullptr)
      differentiator.differentiate(Values<int, 1>{{c}}, 1, &first);
    if (laplacian && frames == nullptr)
      differentiator.differentiate(Values<int, 1>{{c}}, 2, &second);
    if (frames != nullptr) {
      frames->toWorld(first, c);
      for (int s = 0; s < Shape::size && laplacian; ++s)
        second[0][s] = first[c % 3][s] + (c % 3 > 0 ? second[0][s] : 0);
    } else if (hasMetric) {
      applyMetric(block, differentiator, c, first, laplacian ? &second : nullptr);
    } else if (laplacian) {
      const Vector<Real> factors = block.chainRule().toLaplacian;
      for (int s = 0; s < Shape::size; ++s)
        second[0][s] = dot(factors, vectorAt(second, s));
    }
    for (int d = 0; d < 3 && wanted(GradientStencil::gradient); ++d)
      write(GradientStencil::gradient, 3 * c + d, first[d]);
    if (wanted(GradientStencil::magnitude))
      for (int s = 0; s < Shape::size; ++s)
        squares[s] = addSquares(squares[s], vectorAt(first, s));
    if (laplacian && (frames == nullptr || c % 3 == 2))
      write(GradientStencil::laplacian, frames == nullptr ? c : c / 3, second[0]);
  }
  if (wanted(GradientStencil::magnitude)) {
    for (int s = 0; s < Shape::size; ++s)
      first[0][s] = static_cast<Real>(std::sqrt(squares[s]));
    write(GradientStencil::magnitude, 0, first[0]);
  }
}

template <class Shape, class Real>
void vortexOfBlock(const BlockDerivatives<Shape, Real>& block, const Frames<Shape, Real>* frames) {
  const Values<int, 3> components = block.velocityComponents();
  const Differentiator<Shape, Real> differentiator(block);
  alignas(64) Real planes[3][3][Shape::size];
  differentiator.differentiate(components, 1, planes);

  FlowPlanes<Real> flow{{},
                        {},
                        block.lattice->normal,
                        Shape::size,
                        static_cast<const VortexStencil&>(block.stencil).omegaFloor};
  for (int c = 0; c < 3; ++c) {
    flow.u[c] =
        block.isMissing(c) ? zeros<Shape, Real> : block.at({block.star.centre, 0}, components[c]);
    if (block.isMissing(c))
      memset(planes[c], 0, sizeof planes[c]);
    else if (frames != nullptr)
      frames->toWorld(planes[c], components[c]);
    std::copy_n(planes[c], 3, flow.j[c]);
  }
  if (block.args.mapping.hasMetric())
    forEachMetric(block, [&planes, flow](int s, const Metric<Real>& metric) {
      const Tensor<Real> j = metric.gradient(
          {{flow.u[0][s], flow.u[1][s], flow.u[2][s]}},
          {{vectorAt(planes[0], s), vectorAt(planes[1], s), vectorAt(planes[2], s)}});
      setVector(planes[0], s, j[0]);
      setVector(planes[1], s, j[1]);
      setVector(planes[2], s, j[2]);
    });
  writeQuantities(block.args, block.star.centre, flow);
}

template <class F>
void forEachBlock(const DerivativeStencil& stencil, const StageArgs& args, F visit) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    for (int number = args.firstBlock; number < args.firstBlock + args.blocks; ++number) {
      const BlockDerivatives<decltype(shape), decltype(real)> block(args, stencil, number);
      using Curved = Frames<decltype(shape), decltype(real)>;
      if (args.positions.data == nullptr) {
        visit(block, static_cast<const Curved*>(nullptr));
      } else {
        const Curved frames(block);
        visit(block, &frames);
        frames.finish();
      }
    }
  });
}

} // namespace

void gradientOnHost(const DerivativeStencil& stencil, const StageArgs& args, int block,
                    int component, void* planes) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Planes = decltype(real)[3][decltype(shape)::size];
    const BlockDerivatives<decltype(shape), decltype(real)> derivatives(args, stencil, block);
    const Differentiator differentiator(derivatives);
    differentiator.differentiate(Values<int, 1>{{component}}, 1, static_cast<Planes*>(planes));
    differentiator.markUnknown(*static_cast<Planes*>(planes));
  });
}

void sweep(const HostContext&, const GradientStencil& stencil, const StageArgs& args) {
  forEachBlock(stencil, args,
               [](const auto& block, auto* frames) { gradientOfBlock(block, frames); });
}

void sweep(const HostContext&, const VortexStencil& stencil, const StageArgs& args) {
  forEachBlock(stencil, args,
               [](const auto& block, auto* frames) { vortexOfBlock(block, frames); });
}

} // namespace eddyline
