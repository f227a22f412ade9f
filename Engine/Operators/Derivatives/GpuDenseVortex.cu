#include "Operators/Derivatives/Frame.h"
#include "Operators/Derivatives/GpuDense.cuh"
#include "Operators/Derivatives/GpuQuantities.cuh"

namespace eddyline {
namespace {

using namespace device;

/// The Body for the `Offered` quantities.
template <class Real, class Offered>
struct DenseQuantities {
  static constexpr int highestDegree = 1;
  static constexpr int tupleBytes =
      (Offered::template has<quantity::Gradient> ? 9 : 3) * sizeof(Real);

  VortexStencil stencil;

  EDDYLINE_HD const DerivativeStencil& derivatives() const { return stencil; }
  static int scratchBytes() { return 0; }

  template <class Samples>
  __device__ __forceinline__ void operator()(const DenseArgs& args, const Samples& samples) const {
#pragma unroll
    for (int row = 0; row < Samples::rows; ++row) {
      const Flow<Real> flow = flowAt(args, samples, row);
      Offered::forEach([&](auto quantity, int) {
        constexpr int output = Quantities::numberOf<decltype(quantity)>();
        if (Offered::count == 1 || args.outputs[output].data != nullptr)
          samples.write(row, output, decltype(quantity)::of(flow));
      });
    }
  }

  template <class Samples>
  __device__ __forceinline__ Flow<Real> flowAt(const DenseArgs& args, const Samples& samples,
                                               int row) const {
    const auto values = atLeastThree(samples.values(row));
    const auto slopes = atLeastThree(samples.slopes(row, 1));
    Flow<Real> flow{
        {{values[0], values[1], values[2]}}, {}, args.lattice.normal, stencil.omegaFloor};
    if constexpr (Samples::count == 6) { // The positions follow the velocity.
      const Frame<Real> frame = frameOf<3, Real>({{slopes[3], slopes[4], slopes[5]}},
                                                 {{values[3], values[4], values[5]}});
      if (frame.irregular != 0 && samples.isWanted(row))
        args.counts->needsBlocks = 1;
      flow.j = {{frame.toWorld * slopes[0], frame.toWorld * slopes[1], frame.toWorld * slopes[2]}};
    } else {
      flow.j = inWorld<Samples>(stencil, args, slopes);
      if (!Samples::isPlain && args.input.components == 2) {
        flow.u = aroundNormal(flow.u, flow.normal);
        flow.j = aroundNormal(flow.j, flow.normal);
      }
    }
    return flow;
  }

  template <class T, int Count>
  __device__ __forceinline__ static auto atLeastThree(const Values<T, Count>& v) {
    if constexpr (Count == 2)
      return Values<T, 3>{{v[0], v[1], {}}};
    else
      return v;
  }

  /// Gives the first two entries to the axes other than the `normal`, which gets 0.
  template <class T>
  __device__ __forceinline__ static Values<T, 3> aroundNormal(Values<T, 3> v, int normal) {
    if (normal == 0)
      return {{{}, v[0], v[1]}};
    if (normal == 1)
      return {{v[0], {}, v[1]}};
    return {{v[0], v[1], {}}};
  }
};

/// Tries the kernels for some quantities, grids and radius.
struct Candidates {
  const DeviceContext& context;
  const VortexStencil& stencil;
  const ThinStencil& thin;
  const DenseArgs& args;

  /// Launches those kernels if they suit the stencil, and returns whether they do.
  template <class Real, class Offered, int Radius, Grids Kind, class Tiling, int Components = 3>
  bool launch() const {
    const int radius = stencil.rule.radius();
    const bool isVolumeFlow = args.input.components == 3 && !args.planar;
    return args.isDouble == (sizeof(Real) == 8) && suffices<Offered>(args) &&
           args.input.components <= Components &&
           (Kind == Grids::curved) == (args.positions.components > 0) &&
           (Kind == Grids::flat ? radius <= Radius : radius == Radius && isVolumeFlow) &&
           (Kind != Grids::plain || isPlain(stencil, args)) &&
           differentiateDense<Walk<Real, Components, Radius, Kind, Tiling>>(
               context, DenseQuantities<Real, Offered>{stencil}, thin, args);
  }
};

using OnlyQ = FieldList<quantity::QCriterion>;
using OnlyOmega = FieldList<quantity::Omega>;
using OnlyNormal = FieldList<quantity::NormalVorticity>;
using Swirls = FieldList<quantity::SwirlingStrength, quantity::Liutex>;

} // namespace

// On a curved grid, these are the cases in which the sweep over blocks has central differences too.
bool sweep(const DeviceContext& context, const VortexStencil& stencil, const ThinStencil& thin,
           const DenseArgs& args) {
  constexpr Grids plain = Grids::plain, flat = Grids::flat, curved = Grids::curved;
  const Candidates all{context, stencil, thin, args};
  return all.launch<float, OnlyQ, 1, plain, Tile<4, 2, 2, 4>>() ||
         all.launch<float, OnlyQ, 2, plain, Tile<3, 2, 4, 2>>() ||
         all.launch<float, OnlyQ, 4, plain, Tile<3, 1, 4, 3>>() ||
         all.launch<float, Defaults, 1, plain, Tile<4, 2, 2, 4>>() ||
         all.launch<float, Defaults, 2, plain, Tile<2, 1, 8, 2>>() ||
         all.launch<float, Defaults, 3, plain, Tile<2, 1, 8, 2>>() ||
         all.launch<float, Defaults, 4, plain, Tile<2, 1, 8, 2>>() ||
         all.launch<float, Lambda2, 1, plain, Tile<2, 2, 4, 3>>() ||
         all.launch<float, OnlyOmega, 1, plain, Tile<2, 2, 4, 3>>() ||
         all.launch<float, Swirls, 1, plain, Tile<2, 1, 4, 5>>() ||
         all.launch<float, OnlyNormal, 1, flat, Tile<4, 2, 2, 6>, 2>() ||
         all.launch<float, Defaults, 1, flat, Tile<4, 1, 4, 4>>() ||
         all.launch<float, Quantities, 1, flat, Tile<1, 1, 8, 2>>() ||
         all.launch<float, Quantities, 4, flat, Tile<1, 1, 8, 2>>() ||
         all.launch<double, Defaults, 1, flat, Tile<1, 1, 8, 2>>() ||
         all.launch<double, Quantities, 4, flat, Tile<1, 1, 8, 1>>() ||
         all.launch<float, BothDefaults, 1, curved, Tile<2, 1, 8, 2>>() ||
         all.launch<float, Lambda2, 1, curved, Tile<2, 1, 8, 2>>();
}

} // namespace eddyline
