#include "Operators/Derivatives/GpuDense.cuh"

namespace eddyline {
namespace {

using namespace device;

/// The Body for an input of at most `Count` components.
template <class Real, int Count>
struct DenseGradients {
  static constexpr int highestDegree = 2, tupleBytes = 3 * Count * sizeof(Real);

  GradientStencil stencil;

  EDDYLINE_HD const DerivativeStencil& derivatives() const { return stencil; }
  static int scratchBytes() { return 0; }

  template <class Samples>
  __device__ __forceinline__ void operator()(const DenseArgs& args, const Samples& samples) const {
    const int used = Count == 1 ? 1 : args.input.components;
    const auto has = [&](int output) { return args.outputs[output].data != nullptr; };
    if (has(GradientStencil::gradient) || has(GradientStencil::magnitude))
#pragma unroll
      for (int row = 0; row < Samples::rows; ++row) {
        const auto gradients = inWorld<Samples>(stencil, args, samples.slopes(row, 1));
        if (has(GradientStencil::gradient))
          samples.write(row, GradientStencil::gradient, bitCast<Values<Real, 3 * Count>>(gradients),
                        3 * used);
        if (!has(GradientStencil::magnitude))
          continue;
        double squares = 0;
#pragma unroll
        for (int c = 0; c < Count; ++c)
          squares = c < used ? addSquares(squares, gradients[c]) : squares;
        samples.write(row, GradientStencil::magnitude,
                      Values<Real, 1>{{static_cast<Real>(sqrt(squares))}});
      }
    if (has(GradientStencil::laplacian))
#pragma unroll
      for (int row = 0; row < Samples::rows; ++row) {
        const auto seconds = samples.slopes(row, 2);
        Values<Real, Count> laplacians;
#pragma unroll
        for (int c = 0; c < Count; ++c)
          laplacians[c] = dot(args.lattice.chainRule<Real>().toLaplacian, seconds[c]);
        samples.write(row, GradientStencil::laplacian, laplacians, used);
      }
  }
};

template <class Real, int Count, int Radius, Grids Kind, class Tiling>
bool launch(const DeviceContext& context, const GradientStencil& stencil, const ThinStencil& thin,
            const DenseArgs& args) {
  return differentiateDense<Walk<Real, Count, Radius, Kind, Tiling>>(
      context, DenseGradients<Real, Count>{stencil}, thin, args);
}

auto launcherFor(const GradientStencil& stencil, const DenseArgs& args) {
  const bool isScalar = args.input.components == 1, isNarrow = stencil.rule.radius() == 1;
  if (args.isDouble)
    return !isScalar  ? launch<double, 3, 4, Grids::flat, Tile<1, 1, 8, 1>>
           : isNarrow ? launch<double, 1, 1, Grids::flat, Tile<2, 1, 8, 2>>
                      : launch<double, 1, 4, Grids::flat, Tile<1, 1, 8, 2>>;
  if (!isScalar)
    return isNarrow ? launch<float, 3, 1, Grids::flat, Tile<2, 1, 8, 2>>
                    : launch<float, 3, 4, Grids::flat, Tile<1, 1, 8, 2>>;
  return !isNarrow                ? launch<float, 1, 4, Grids::flat, Tile<2, 1, 8, 2>>
         : isPlain(stencil, args) ? launch<float, 1, 1, Grids::plain, Tile<8, 2, 2, 4>>
                                  : launch<float, 1, 1, Grids::flat, Tile<4, 1, 8, 2>>;
}

} // namespace

bool sweep(const DeviceContext& context, const GradientStencil& stencil, const ThinStencil& thin,
           const DenseArgs& args) {
  return args.positions.components == 0 && launcherFor(stencil, args)(context, stencil, thin, args);
}

} // namespace eddyline
