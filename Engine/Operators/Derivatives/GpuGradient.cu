#include "Operators/Derivatives/GpuSweep.cuh"

namespace eddyline {
namespace {

using namespace device;

/// Writes the outputs of `N` samples, given `derivatives(component, degree)` along the grid's axes.
template <int N, class Shape, class Real, class F>
__device__ __forceinline__ void writeGradients(const BlockDerivatives<Shape, Real>& block,
                                               int offset, std::uint32_t valid, F derivatives) {
  const StageArgs& args = block.args;
  const auto wanted = [&](int output) { return args.outputs[output].data != nullptr; };
  const auto write = [&](int output, int component, auto value) {
    storeLanes<Shape, N>(args.outputs[output], {block.star.centre, offset}, component, valid,
                         args.fill, value);
  };
  double squares[N] = {};
  for (int c = 0; c < args.input.components; ++c) {
    if (wanted(GradientStencil::gradient) || wanted(GradientStencil::magnitude)) {
      Values<Vector<Real>, N> first = derivatives(c, 1);
#pragma unroll
      for (int lane = 0; lane < N; ++lane) {
        first[lane] = toWorld<anyRadius>(block, first[lane]);
        if (wanted(GradientStencil::magnitude))
          squares[lane] = addSquares(squares[lane], first[lane]);
      }
#pragma unroll
      for (int d = 0; d < 3; ++d)
        if (wanted(GradientStencil::gradient))
          write(GradientStencil::gradient, 3 * c + d, [&](int lane) { return first[lane][d]; });
    }
    if (wanted(GradientStencil::laplacian)) {
      const Values<Vector<Real>, N> second = derivatives(c, 2);
      write(GradientStencil::laplacian, c,
            [&](int lane) { return dot(block.chainRule().toLaplacian, second[lane]); });
    }
  }
  if (wanted(GradientStencil::magnitude))
    write(GradientStencil::magnitude, 0,
          [&](int lane) { return static_cast<Real>(sqrt(squares[lane])); });
}

template <class Shape, class Real>
__global__ void __launch_bounds__(threadsOf<Shape, Real>)
    gradientKernel(const __grid_constant__ GradientStencil stencil,
                   const __grid_constant__ StageArgs args) {
  using Block = BlockDerivatives<Shape, Real>;
  differentiate<Shape, Real, anyRadius>(
      stencil, args,
      [](const Block& block, int offset, std::uint32_t valid) {
        writeGradients<lanesOf<Real>>(block, offset, valid, [&](int c, int degree) {
          return central<anyRadius>(block, offset, c, degree);
        });
      },
      [](const Block& block, int offset, const StarValidity<Shape>& validity) {
        writeGradients<1>(block, offset, 1, [&](int c, int degree) {
          return block.atEdge(validity, offset, Values<int, 1>{{c}}, degree);
        });
      });
}

} // namespace

void sweep(const DeviceContext& context, const GradientStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    gradientKernel<Shape, Real>
        <<<args.blocks, threadsOf<Shape, Real>, 0, context.stream()>>>(stencil, args);
  });
  checkLaunch();
}

} // namespace eddyline
