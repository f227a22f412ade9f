// Weighted means along one axis of the caller's arrays on the GPU, with SmoothedLine's arithmetic.
//
// All samples have to be valid. The weights of earlier axes then follow from a sample's index, so
// between axes a field holds only the means, one whole component after another.
#include "Grid/DeviceContext.cuh"
#include "Operators/Smooth/Smoothing.h"

#include <array>

namespace eddyline {
namespace {

constexpr int threads = 128, length = 8;

/// A thread's `length` samples of one component, which follow each other along the `Axis`.
template <class Real, int Axis>
class DenseLine {
public:
  using Line = Values<Real, length>;

  __device__ DenseLine(const LineChain& chain, const DenseArgs& args, Index3 first, int component)
      : chain_(chain), stencil_(chain.stencils[chain.count - 1]), args_(args), first_(first),
        component_(component) {}

  __device__ __forceinline__ void smooth() const {
    Real weight = 1; // What the earlier axes give each sample of the line.
    for (int earlier = 0; earlier < smaller(chain_.count - 1, Axis); ++earlier)
      weight = sumOfWeights(chain_.stencils[earlier], weight);
    const int start = first_[Axis], radius = stencil_.radius;
    const bool isInside = start >= radius && start + length + radius <= args_.size[Axis];
    write(__all_sync(__activemask(), isInside) ? means<true>(weight) : means<false>(weight));
  }

private:
  __device__ __forceinline__ Real sumOfWeights(const LineStencil& earlier, Real each) const {
    const int own = earlier.axis == 0 ? first_[0] : first_[1], radius = earlier.radius;
    const bool wraps = args_.period[earlier.axis] > 0;
    const int last = wraps ? radius : smaller(radius, args_.size[earlier.axis] - 1 - own);
    Real sum = 0;
#pragma unroll 4
    for (int distance = wraps ? -radius : -smaller(radius, own); distance <= last; ++distance)
      sum += __ldg(args_.table<Real>(earlier.weights) + distance) * each;
    return sum;
  }

  __device__ __forceinline__ const Real* inInput() const {
    return static_cast<const Real*>(args_.input.data[component_]) + args_.input.offsetOf(first_);
  }
  __device__ __forceinline__ Real* between(const FieldRef& field) const {
    return static_cast<Real*>(field.data) +
           args_.tupleOf(first_ + Index3::along(2, component_ * args_.size[2]));
  }
  /// The distance between the tuples of the line.
  __device__ __forceinline__ int step() const {
    return static_cast<int>(args_.tupleOf(Index3::along(Axis, 1)));
  }

  /// With `Inside`, no window leaves the box, and all have the same weights.
  template <bool Inside>
  __device__ __forceinline__ Line means(Real ofEach) const {
    const int start = first_[Axis], radius = stencil_.radius;
    const Real* const line = stencil_.first ? inInput() : between(args_.operand);
    const int stride = stencil_.first ? args_.input.stride[Axis] : step();
    Line centre, halves, theirs, sums{}, weights{};
    const auto load = [&](int place, Real& half, Real& weight) {
      const int index = Inside ? start + place : args_.wrapped(Axis, start + place);
      const bool isThere =
          Inside || static_cast<unsigned>(index) < static_cast<unsigned>(args_.size[Axis]);
      half = __ldg(line + std::int64_t{isThere ? index - start : 0} * stride) / 2;
      weight = isThere ? ofEach : 0;
    };
#pragma unroll
    for (int i = 0; i < length; ++i) {
      load(i, centre[i], theirs[i]);
      if (i > 0)
        load(i - 1 - radius, halves[i], theirs[i]);
    }
    if (stencil_.first && !areOrdinary(centre))
      args_.counts->needsBlocks = 1;
#pragma unroll length
    for (int distance = -radius; distance <= radius; ++distance) {
      const Real factor = __ldg(args_.table<Real>(stencil_.weights) + distance);
#pragma unroll
      for (int i = 0; i < length; ++i) {
        if (i + 1 < length) {
          halves[i] = halves[i + 1];
          theirs[i] = theirs[i + 1];
        } else {
          load(distance + i, halves[i], theirs[i]);
        }
        const Real weight = factor * (Inside ? ofEach : theirs[i]);
        weights[i] += weight;
        sums[i] = fma(weight, halves[i] - centre[i], sums[i]);
      }
    }
#pragma unroll
    for (int i = 0; i < length; ++i)
      sums[i] = 2 * (centre[i] + sums[i] / weights[Inside ? 0 : i]);
    return sums;
  }

  __device__ __forceinline__ static bool areOrdinary(const Line& halves) {
    bool all = true;
#pragma unroll
    for (int i = 0; i < length; ++i)
      all &= missing::isOrdinary(2 * halves[i]);
    return all;
  }

  __device__ __forceinline__ void write(Line means) const {
    const int count = args_.size[Axis] - first_[Axis];
    const auto store = [&](Real* out, std::int64_t apart) {
      if (Axis == 0 && apart == 1 && count >= length &&
          reinterpret_cast<std::uintptr_t>(out) % 16 == 0) {
        using Aligned = Values<uint4, sizeof(Line) / sizeof(uint4)>;
        *reinterpret_cast<Aligned*>(out) = bitCast<Aligned>(means);
        return;
      }
#pragma unroll
      for (int i = 0; i < length; ++i, out += apart)
        if (i < count)
          *out = means[i];
    };
    const FieldRef& smoothed = args_.outputs[LineStencil::smoothed];
    const FieldRef& residual = args_.outputs[LineStencil::residual];
    if (!stencil_.last)
      return store(between(smoothed), step());
    const std::int64_t components = args_.input.components;
    const std::int64_t place = args_.tupleOf(first_) * components + component_;
#pragma unroll
    for (int i = 0; i < length; ++i)
      means[i] += Real{0}; // As writeSmoothed() does.
    store(static_cast<Real*>(smoothed.data) + place, step() * components);
    if (residual.data == nullptr)
      return;
#pragma unroll
    for (int i = 0; i < length; ++i)
      means[i] = inInput()[std::int64_t{i < count ? i : 0} * args_.input.stride[Axis]] - means[i];
    store(static_cast<Real*>(residual.data) + place, step() * components);
  }

  const LineChain& chain_;
  const LineStencil& stencil_;
  const DenseArgs& args_;
  Index3 first_;
  int component_;
};

/// The components of a line go to thread blocks that follow each other, and so share a cache.
template <class Real, int Axis>
__global__ void __launch_bounds__(threads, sizeof(Real) == 4 ? 8 : 4)
    denseLineKernel(const __grid_constant__ LineChain chain, const __grid_constant__ DenseArgs args,
                    Index3 lines) {
  const unsigned components = args.input.components;
  const unsigned line = blockIdx.x / components * threads + threadIdx.x;
  Index3 key;
  if constexpr (Axis == 0) { // Lanes go across the rows too, so that few warps meet an end.
    constexpr unsigned beside = 4;
    const unsigned across = ceilDiv<unsigned>(lines[0], beside), patch = line / 32;
    const unsigned row = patch / across * (32 / beside) + line % 32 / beside;
    key = {{static_cast<int>(patch % across * beside + line % beside),
            static_cast<int>(row % lines[1]), static_cast<int>(row / lines[1])}};
  } else {
    const unsigned row = line / lines[0];
    key = {{static_cast<int>(line % lines[0]), static_cast<int>(row % lines[1]),
            static_cast<int>(row / lines[1])}};
  }
  if (key[0] >= lines[0] || key[2] >= lines[2])
    return;
  key[Axis] *= length;
  DenseLine<Real, Axis>(chain, args, key, blockIdx.x % components).smooth();
}

} // namespace

bool sweep(const DeviceContext& context, const LineChain& chain, const DenseArgs& args) {
  const int axis = chain.stencils[chain.count - 1].axis;
  Index3 lines = args.size;
  lines[axis] = ceilDiv(lines[axis], length);
  const std::int64_t rows = std::int64_t{lines[1]} * lines[2];
  const std::int64_t count = roundUp(lines[0], axis == 0 ? 4 : 1) * roundUp(rows, std::int64_t{8});
  if (args.isMasked || args.positions.components > 0 ||
      std::max(count, args.tupleOf({{0, 0, 1}})) > std::numeric_limits<int>::max())
    return false;
  const std::array ofFloat{denseLineKernel<float, 0>, denseLineKernel<float, 1>,
                           denseLineKernel<float, 2>};
  const std::array ofDouble{denseLineKernel<double, 0>, denseLineKernel<double, 1>,
                            denseLineKernel<double, 2>};
  (args.isDouble ? ofDouble
                 : ofFloat)[axis]<<<ceilDiv<std::int64_t>(count, threads) * args.input.components,
                                    threads, 0, context.stream()>>>(chain, args, lines);
  checkLaunch();
  return true;
}

} // namespace eddyline
