#include "Operators/Derivatives/DegenerateSweep.h"
#include "Operators/Derivatives/FromGradient.h"
#include "Operators/Derivatives/GammaSweep.h"
#include "Operators/Derivatives/OnGlobe.h"
#include "Operators/Derivatives/OnMesh.h"
#include "Operators/Derivatives/ToCentres.h"
#include "Operators/Derivatives/Velocity.h"
#include "Operators/Derivatives/WallSweep.h"
#include "Run/ThisContext.h"

namespace eddyline {

/// Runs a QuotientStencil on one sample. A density that is no finite number above 0 gives NaN.
template <class Shape, class Real>
struct QuotientSweep {
  FieldRef momentum, density, velocity;
  MaskView<Shape> valid;
  int firstBlock;

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const Slot slot = slotAt<Shape>(item, firstBlock);
    const auto divisor = static_cast<Real>(valid[slot] ? valueAt<Shape>(density, slot) : 0);
    const bool isDensity =
        divisor > 0 && isFinite(divisor) &&
        (missing::isOrdinary(divisor) || !missing::marksAnything(static_cast<double>(divisor)));
    for (int c = 0; c < momentum.components; ++c)
      velocity.as<Shape, Real>()(slot, c) =
          isDensity ? momentum.as<Shape, Real>()(slot, c) / divisor : static_cast<Real>(NAN);
  }
};

template <class Context>
void sweep(const Context& context, const QuotientStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    context.forEach(std::int64_t{args.blocks} * Shape::size,
                    QuotientSweep<Shape, decltype(real)>{args.input,
                                                         args.fields[stencil.divisor],
                                                         args.outputs[0],
                                                         {args.valid},
                                                         args.firstBlock});
  });
}

template <class Context>
void sweep(const Context& context, const WallStencil& stencil, const StageArgs& args) {
  const FieldRef distance =
      stencil.walls.distance < 0 ? FieldRef{} : args.fields[stencil.walls.distance];
  const auto withShape = [&](auto shape) {
    using Sweep = WallSweep<decltype(shape)>;
    context.template forEachTeam<typename Sweep::List>(args.blocks, Sweep{stencil, args, distance});
  };
  args.planar ? withShape(PlaneBlock{}) : withShape(VolumeBlock{});
}

template <class Context, class Body>
struct SampleSweep {
  /// The samples of an item. On the CPU, several share one search for their lattice.
  static constexpr int samples = std::is_same_v<Context, HostContext> ? 64 : 1;
  static_assert(PlaneBlock::size % samples == 0 && VolumeBlock::size % samples == 0);

  Body body;
  StageArgs args;
  OtherFields others;

  __attribute__((flatten)) EDDYLINE_HD void operator()(std::int64_t item) const {
    const Slot first = args.planar ? slotAt<PlaneBlock>(item * samples, args.firstBlock)
                                   : slotAt<VolumeBlock>(item * samples, args.firstBlock);
    const MappedLattice& lattice = args.mapping.latticeOf(args.topology.keys[first.block]);
    for (int i = 0; i < samples; ++i) {
      const Sample sample{args, lattice, {first.block, first.offset + i}};
      if (!body(sample, others))
        sample.fillAllOutputs();
    }
  }
};

#ifdef __CUDACC__
/// Gathering from neighbours takes many threads to hide its latency. Without a cap, the rare fit
/// beside invalid samples would take the registers that those need.
template <class Body>
constexpr bool isGather =
    std::is_same_v<Body, MeshFlow> || std::is_same_v<Body, MeshGradient<float>> ||
    std::is_same_v<Body, MeshGradient<double>>;
constexpr int gatherThreads = 256;

template <class F>
__global__ void __launch_bounds__(gatherThreads, 4) gatherKernel(const __grid_constant__ F work) {
  work(std::int64_t{blockIdx.x} * gatherThreads + threadIdx.x);
}
#endif

template <class Context, class Body>
void sweep(const Context& context, const SampleStencil<Body>& stencil, const StageArgs& args) {
  using Sweep = SampleSweep<Context, Body>;
  const auto other = [&](int i) {
    return stencil.others[i] < 0 ? FieldRef{} : args.fields[stencil.others[i]];
  };
  const std::int64_t items = std::int64_t{args.blocks} *
                             (args.planar ? +PlaneBlock::size : +VolumeBlock::size) /
                             Sweep::samples;
  const Sweep work{stencil.body, args, {{other(0), other(1)}}};
#ifdef __CUDACC__
  if constexpr (isGather<Body>) {
    gatherKernel<<<items / gatherThreads, gatherThreads, 0, context.stream()>>>(work);
    return checkLaunch();
  } else
#endif
    context.forEach(items, work);
}

template void sweep(const ThisContext&, const SampleStencil<FromGradient>&, const StageArgs&);
template void sweep(const ThisContext&, const SampleStencil<MeshGradient<float>>&,
                    const StageArgs&);
template void sweep(const ThisContext&, const SampleStencil<MeshGradient<double>>&,
                    const StageArgs&);
template void sweep(const ThisContext&, const SampleStencil<MeshFlow>&, const StageArgs&);
template void sweep(const ThisContext&, const SampleStencil<MeshLaplacian>&, const StageArgs&);
template void sweep(const ThisContext&, const SampleStencil<Tangents>&, const StageArgs&);
template void sweep(const ThisContext&, const SampleStencil<ToCartesian>&, const StageArgs&);
template void sweep(const ThisContext&, const SampleStencil<ToCentres>&, const StageArgs&);
template void sweep(const ThisContext&, const SampleStencil<ToCompass>&, const StageArgs&);
template void sweep(const ThisContext&, const GammaStencil&, const StageArgs&);
template void sweep(const ThisContext&, const MaskStencil&, const StageArgs&);
template void sweep(const ThisContext&, const QuotientStencil&, const StageArgs&);
template void sweep(const ThisContext&, const ThinStencil&, const StageArgs&);
template void sweep(const ThisContext&, const WallStencil&, const StageArgs&);

} // namespace eddyline
