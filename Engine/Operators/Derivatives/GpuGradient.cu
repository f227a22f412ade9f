#include "Operators/Derivatives/GpuCurved.cuh"

namespace eddyline {
namespace {

using namespace device;

/// Writes the outputs of `N` samples, given `derivatives(component, degree)` along the grid's axes.
template <int N, class Form, class Shape, class Real, class F>
__device__ __forceinline__ void writeGradients(const BlockDerivatives<Shape, Real>& block,
                                               int offset, std::uint32_t valid, F derivatives) {
  const StageArgs& args = block.args;
  const auto wanted = [&](int output) {
    return (Form::isGeneral || output == GradientStencil::gradient) &&
           args.outputs[output].data != nullptr;
  };
  const auto write = [&](int output, int component, auto value) {
    storeLanes<Shape, N>(args.outputs[output], {block.star.centre, offset}, component, valid,
                         args.fill, value);
  };
  double squares[N] = {};
  Real divergence[N] = {};
  for (int c = 0; c < args.input.components; ++c) {
    const auto gradientsOf = [&](int component) {
      Values<Vector<Real>, N> gradients = derivatives(component, 1);
#pragma unroll
      for (int lane = 0; lane < N; ++lane)
        gradients[lane] = toWorld<Form>(block, gradients[lane]);
      return gradients;
    };
    const auto valueOf = [&](int component, int lane) {
      return component < 0 ? 0 : block.at({block.star.centre, offset}, component)[lane];
    };
    Values<Vector<Real>, N> first{}, theirs{};
    if (wanted(GradientStencil::gradient) || wanted(GradientStencil::magnitude) ||
        Form::withMetric || Form::curved)
      first = gradientsOf(c);
    const int partner = Form::withMetric ? block.partnerOf(c) : -1;
    if (partner >= 0)
      theirs = gradientsOf(partner);
    if constexpr (Form::curved) {
#pragma unroll
      for (int lane = 0; lane < N; ++lane)
        divergence[lane] = c % 3 == 0
                               ? first[lane][0]
                               : (c % 3 == 1 ? first[lane][1] : first[lane][2]) + divergence[lane];
      if (wanted(GradientStencil::laplacian) && c % 3 == 2)
        write(GradientStencil::laplacian, c / 3, [&](int lane) { return divergence[lane]; });
    } else if (wanted(GradientStencil::laplacian)) {
      const Values<Vector<Real>, N> second = derivatives(c, 2);
      write(GradientStencil::laplacian, c, [&](int lane) {
        return Form::withMetric
                   ? block.metricAt(offset + lane)
                         .laplacian(block.worldAxisOf(c), {valueOf(c, lane), first[lane]},
                                    block.secondInWorld(second[lane]),
                                    {valueOf(partner, lane), theirs[lane]})
                   : dot(block.chainRule().toLaplacian, second[lane]);
      });
    }
#pragma unroll
    for (int lane = 0; lane < N; ++lane) {
      if (Form::withMetric)
        first[lane] = block.metricAt(offset + lane)
                          .gradient(block.worldAxisOf(c), first[lane],
                                    {valueOf(partner, lane), theirs[lane]});
      if (wanted(GradientStencil::magnitude))
        squares[lane] = addSquares(squares[lane], first[lane]);
    }
#pragma unroll
    for (int d = 0; d < 3; ++d)
      if (wanted(GradientStencil::gradient))
        write(GradientStencil::gradient, 3 * c + d, [&](int lane) { return first[lane][d]; });
  }
  if (wanted(GradientStencil::magnitude))
    write(GradientStencil::magnitude, 0,
          [&](int lane) { return static_cast<Real>(sqrt(squares[lane])); });
}

template <class Shape, class Real, class Form>
__global__ void __launch_bounds__(threadsOf<Shape, Real>,
                                  Form::isGeneral ? 1 : 1280 / threadsOf<Shape, Real>)
    gradientKernel(const __grid_constant__ GradientStencil stencil,
                   const __grid_constant__ StageArgs args) {
  using Block = BlockDerivatives<Shape, Real>;
  differentiate<Shape, Real, Form>(
      stencil, args,
      [](const Block& block, int offset, std::uint32_t valid) {
        writeGradients<lanesOf<Real>, Form>(block, offset, valid, [&](int c, int degree) {
          return central<Form>(block, offset, c, degree);
        });
      },
      [](const Block& block, int offset, const StarValidity<Shape>& validity) {
        writeGradients<1, Form>(block, offset, 1, [&](int c, int degree) {
          return block.template atEdge<2 * Form::radius>(validity, offset, Values<int, 1>{{c}},
                                                         degree);
        });
      });
}

template <class Shape, class Real>
__global__ void __launch_bounds__(threadsOf<Shape, Real>, 512 / threadsOf<Shape, Real>)
    curvedKernel(const __grid_constant__ GradientStencil stencil,
                 const __grid_constant__ StageArgs args) {
  differentiateCurved<Shape, Real, CurvedForm<0>>(
      stencil, args,
      [](auto lanes, const auto& block, int offset, std::uint32_t valid, auto gradientsOf) {
        writeGradients<decltype(lanes)::value, CurvedForm<0>>(
            block, offset, valid, [&](int c, int) { return gradientsOf(c); });
      });
}

} // namespace

void sweep(const DeviceContext& context, const GradientStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    auto kernel = gradientKernel<Shape, Real, General>;
    if constexpr (std::is_same_v<Real, float>)
      if (stencil.upright && stencil.rule.radius() == 1 &&
          args.outputs[GradientStencil::magnitude].data == nullptr &&
          args.outputs[GradientStencil::laplacian].data == nullptr)
        kernel = stencil.stretched ? gradientKernel<Shape, Real, Form<1, true>>
                                   : gradientKernel<Shape, Real, Form<1>>;
    if (args.mapping.hasMetric())
      kernel = gradientKernel<Shape, Real, GeneralWithMetric>;
    if (args.positions.data != nullptr)
      kernel = curvedKernel<Shape, Real>;
    kernel<<<args.blocks, threadsOf<Shape, Real>, 0, context.stream()>>>(stencil, args);
  });
  checkLaunch();
}

} // namespace eddyline
