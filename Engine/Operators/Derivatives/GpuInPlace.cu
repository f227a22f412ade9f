// The quantities of a velocity at order 2, from the caller's own arrays on the GPU to its results.
//
// A thread walks along the slowest axis, and keeps the tuples behind and ahead of it in registers.
// An invalid sample is NaN or infinite, and so is every difference that reads it. So threads take
// all samples for valid, and look closer only where a derivative is not finite.
#include "Grid/DeviceContext.cuh"
#include "Operators/Derivatives/Derivatives.h"
#include "Operators/Derivatives/GpuQuantities.cuh"

namespace eddyline {
namespace {

using namespace device;

constexpr int warp = 32;
constexpr int rowsTogether = 8;
constexpr int planesInTurn = 32;
constexpr int lead = 3; ///< The number of planes by which the L2 cache fetches ahead.

/// The offsets and weights of the two neighbours that a derivative reads if all samples are valid.
template <class Real>
struct Taps {
  int offset[2];
  Real weight[2];
};

template <class Real>
struct Sweep {
  const Real* components[3];
  std::int64_t stride[3]; ///< Counted in values, and the same for all components.
  Index3 size, period, world;
  DerivativeRule rule;
  Real weights[3][3][3]; ///< [below][above][below + offset]
  Taps<Real> taps[3][3]; ///< For each axis: the taps of the first, an inner and the last sample.
  PlainGrid<Real> plain;
  double fill;
  InPlaceCounts* counts;
  FieldRef outputs[Quantities::count];

  __device__ Vector<Real> tuple(std::int64_t offset) const {
    return {{__ldg(components[0] + offset), __ldg(components[1] + offset),
             __ldg(components[2] + offset)}};
  }

  __device__ const Taps<Real>& tapsAt(int axis, int index) const {
    return taps[axis][index == 0 ? 0 : index + 1 < size[axis] ? 1 : 2];
  }

  __device__ bool isOnFace(int axis, int index) const {
    return period[axis] == 0 && (index == 0 || index + 1 == size[axis]);
  }

  /// The tuple `offset` samples from `at` along an axis; NaN beyond a face that is not periodic.
  __device__ Vector<Real> beside(Index3 at, int axis, int offset) const {
    at[axis] += offset;
    at[axis] += at[axis] < 0 ? period[axis] : at[axis] >= size[axis] ? -period[axis] : 0;
    if (at[axis] < 0 || at[axis] >= size[axis])
      return {{NAN, NAN, NAN}};
    return tuple(at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2]);
  }
};

template <class Real>
__device__ __forceinline__ bool allFinite(const Vector<Real>& v) {
  return isFinite(v[0]) && isFinite(v[1]) && isFinite(v[2]);
}

/// Differentiates one sample by the whole DerivativeRule, with the arithmetic of the sweep over
/// blocks. Row a of the result is the derivative of the tuple along axis a.
template <class Real>
__device__ __noinline__ Tensor<Real> differentiateWithCare(const Sweep<Real>& sweep, Index3 at) {
  const Vector<Real> centre = sweep.beside(at, 0, 0);
  Tensor<Real> central{}, atEdge{};
  bool interior = true;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const auto validSpan = [&](int way) {
      return !allFinite(sweep.beside(at, axis, way))       ? 0
             : !allFinite(sweep.beside(at, axis, 2 * way)) ? 1
                                                           : 2;
    };
    const Window window = sweep.rule.window({validSpan(-1), validSpan(1)}, 1);
    if (window.below + window.above == 0)
      sweep.counts->gaveUp = 1;
    interior = interior && window.below == 1 && window.above == 1;
    for (int offset = -window.below; offset <= window.above; ++offset) {
      const Vector<Real> other = sweep.beside(at, axis, offset);
      const Real weight = sweep.weights[window.below][window.above][window.below + offset];
#pragma unroll
      for (int c = 0; c < 3; ++c) {
        atEdge[axis][c] = fma(weight, other[c] - centre[c], atEdge[axis][c]);
        central[axis][c] += offset * other[c];
      }
    }
  }
  const Real half = sweep.plain.weights[0];
  return interior ? Tensor<Real>{{central[0] * half, central[1] * half, central[2] * half}}
                  : atEdge;
}

/// The warp passes its tuples through shared memory, so that each store writes whole lines.
template <class T, int Components, class Result>
__device__ __forceinline__ void storeTuples(T* row, int count, const Result& result, bool valid,
                                            double fill, double* shared) {
  const auto value = [&](int c) {
    return valid ? static_cast<T>(result[c]) : static_cast<T>(fill);
  };
  const int lane = threadIdx.x;
  if constexpr (Components == 1) {
    if (lane < count)
      __stcs(row + lane, value(0));
  } else {
    T* const tuples = reinterpret_cast<T*>(shared);
    __syncwarp();
#pragma unroll
    for (int c = 0; c < Components; ++c)
      tuples[lane * Components + c] = value(c);
    __syncwarp();
#pragma unroll
    for (int i = lane; i < lane + warp * Components; i += warp)
      if (i < count * Components)
        __stcs(row + i, tuples[i]);
  }
}

template <class Real, class Offered>
__global__ void __launch_bounds__(warp* rowsTogether,
                                  std::is_same_v<Offered, Defaults> && sizeof(Real) == 4 ? 3 : 2)
    inPlaceKernel(const __grid_constant__ Sweep<Real> sweep, Index3 tiles) {
  __shared__ double shared[rowsTogether]
                          [warp * (Offered::template has<quantity::Gradient> ? 9 : 3)];
  const int firstX = blockIdx.x % tiles[0] * warp;
  const int count = smaller(sweep.size[0] - firstX, +warp);
  const int x = firstX + smaller<int>(threadIdx.x, count - 1); // Spare lanes redo the last x.
  const int y = blockIdx.x / tiles[0] % tiles[1] * rowsTogether + threadIdx.y;
  const int firstZ = blockIdx.x / tiles[0] / tiles[1] * planesInTurn;
  if (y >= sweep.size[1])
    return;
  const Taps<Real>* const sideways[2] = {&sweep.tapsAt(0, x), &sweep.tapsAt(1, y)};
  int away[2][2];
#pragma unroll
  for (int i = 0; i < 4; ++i)
    away[i / 2][i % 2] = sideways[i / 2]->offset[i % 2] * static_cast<int>(sweep.stride[i / 2]);
  const bool onSide = sweep.isOnFace(0, x) || sweep.isOnFace(1, y);

  const std::int64_t offset = x * sweep.stride[0] + y * sweep.stride[1] + firstZ * sweep.stride[2];
  const Real* own[3] = {sweep.components[0] + offset, sweep.components[1] + offset,
                        sweep.components[2] + offset};
  const auto near = [&](auto values) {
    return Vector<Real>{{__ldg(own[0] + values), __ldg(own[1] + values), __ldg(own[2] + values)}};
  };
  std::int64_t row = firstX + sweep.size[0] * (y + std::int64_t{sweep.size[1]} * firstZ);
  Vector<Real> centre = near(0);
  Vector<Real> behind = firstZ > 0 ? near(-sweep.stride[2]) : centre;
  int invalid = 0;
  for (int z = firstZ; z < smaller(firstZ + planesInTurn, sweep.size[2]); ++z) {
    if (z + lead <= smaller(firstZ + planesInTurn, sweep.size[2] - 1))
#pragma unroll
      for (int c = 0; c < 3; ++c)
        asm volatile("prefetch.global.L2 [%0];" : : "l"(own[c] + lead * sweep.stride[2]));
    const Taps<Real>& along = sweep.tapsAt(2, z);
    const Vector<Real> ahead = z + 1 < sweep.size[2] ? near(sweep.stride[2]) : centre;
    Vector<Real> taps[3][2] = {{}, {}, {behind, ahead}};
#pragma unroll
    for (int i = 0; i < 4; ++i)
      taps[i / 2][i % 2] = near(away[i / 2][i % 2]);
    if (z == 0 || z + 1 == sweep.size[2]) {
      taps[2][0] = near(along.offset[0] * sweep.stride[2]);
      taps[2][1] = near(along.offset[1] * sweep.stride[2]);
    }

    Tensor<Real> rows;
    if (onSide || sweep.isOnFace(2, z)) {
#pragma unroll
      for (int i = 0; i < 9; ++i) {
        const int axis = i / 3, c = i % 3;
        const Real* const weight = axis == 2 ? along.weight : sideways[axis]->weight;
        rows[axis][c] = fma(weight[1], taps[axis][1][c] - centre[c],
                            weight[0] * (taps[axis][0][c] - centre[c]));
      }
    } else {
#pragma unroll
      for (int i = 0; i < 9; ++i)
        rows[i / 3][i % 3] =
            sweep.plain.weights[0] * (taps[i / 3][1][i % 3] - taps[i / 3][0][i % 3]);
    }
    const bool valid = allFinite(centre);
    const Vector<Real> sums = rows[0] + rows[1] + rows[2];
    if (valid && !isFinite(sums[0] + sums[1] + sums[2]))
      rows = differentiateWithCare(sweep, {{x, y, z}});
    invalid += valid ? 0 : 1;
    if (valid && largestMagnitude(centre) >= missing::smallestMark &&
        !(missing::isOrdinary(centre[0]) && missing::isOrdinary(centre[1]) &&
          missing::isOrdinary(centre[2])))
      sweep.counts->gaveUp = 1;

    Flow<Real> flow{centre, {}, 2};
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      Vector<Real> scaled; // The added zero settles the sign of a zero, as in toWorld().
#pragma unroll
      for (int axis = 0; axis < 3; ++axis)
        scaled[axis] = fma(sweep.plain.inverseSpacing[axis], rows[axis][c], Real{0});
#pragma unroll
      for (int d = 0; d < 3; ++d)
        flow.j[c][d] = sweep.world[0] == d   ? scaled[0]
                       : sweep.world[1] == d ? scaled[1]
                                             : scaled[2];
    }
    Offered::forEach([&](auto quantity, int) {
      using Quantity = decltype(quantity);
      using Result = QuantityResult<Quantity, Real>;
      using Value = typename Result::Value;
      if (void* const out = sweep.outputs[Quantities::numberOf<Quantity>()].data)
        storeTuples<Value, Result::components>(static_cast<Value*>(out) + row * Result::components,
                                               count, Quantity::of(flow), valid, sweep.fill,
                                               shared[threadIdx.y]);
    });
    behind = centre;
    centre = ahead;
#pragma unroll
    for (int c = 0; c < 3; ++c)
      own[c] += sweep.stride[2];
    row += std::int64_t{sweep.size[0]} * sweep.size[1];
  }

  if (invalid > 0 && threadIdx.x < count)
    atomicAdd(&sweep.counts->invalid, static_cast<unsigned long long>(invalid));
}

/// The taps of a window. If it has one neighbour, the second tap is the centre, which adds nothing.
template <class Real>
Taps<Real> tapsOf(const Sweep<Real>& sweep, Window valid) {
  const Window window = sweep.rule.window(valid, 1);
  Taps<Real> taps{};
  for (int offset = -window.below, next = 0; offset <= window.above; ++offset)
    if (offset != 0) {
      taps.offset[next] = offset;
      taps.weight[next++] = sweep.weights[window.below][window.above][window.below + offset];
    }
  return taps;
}

template <class Real>
void launch(const VortexStencil& stencil, const InPlaceArgs& args) {
  Sweep<Real> sweep{};
  const Real** next = sweep.components;
  for (const ArrayRef& array : args.patch.values)
    for (int c = 0; c < array.components; ++c)
      *next++ = reinterpret_cast<const Real*>(array.data) + c;
  sweep.size = args.patch.extent.size();
  sweep.period = args.period;
  sweep.world = stencil.world;
  sweep.rule = stencil.rule;
  sweep.plain = stencil.plainIn<Real>();
  sweep.fill = args.fill;
  sweep.counts = args.counts;
  std::copy_n(args.outputs, Quantities::count, sweep.outputs);
  const auto& windows =
      *reinterpret_cast<const WindowWeights<Real>*>(args.tables + stencil.windows);
  for (int i = 0; i < 27; ++i)
    sweep.weights[i / 9][i / 3 % 3][i % 3] = windows.of[0][i / 9][i / 3 % 3][i % 3];
  for (int axis = 0; axis < 3; ++axis) {
    sweep.stride[axis] = args.patch.values[0].stride[axis] / static_cast<int>(sizeof(Real));
    const int beyond = sweep.period[axis] > 0 ? 2 : 0;
    Taps<Real>* const taps = sweep.taps[axis];
    taps[0] = tapsOf(sweep, {beyond, 2});
    taps[1] = tapsOf(sweep, {1, 1});
    taps[2] = tapsOf(sweep, {2, beyond});
    taps[0].offset[0] += sweep.period[axis];
    taps[2].offset[1] -= sweep.period[axis];
  }
  const Index3 tiles =
      Extent3::ofSize(sweep.size).coarsen({{warp, rowsTogether, planesInTurn}}).size();
  const auto kernel =
      suffices<Defaults>(args) ? inPlaceKernel<Real, Defaults> : inPlaceKernel<Real, Quantities>;
  kernel<<<tiles[0] * tiles[1] * tiles[2], dim3(warp, rowsTogether), 0, args.context.stream()>>>(
      sweep, tiles);
  checkLaunch();
}

} // namespace

bool sweepInPlace(const VortexStencil& stencil, const InPlaceArgs& args) {
  const std::vector<ArrayRef>& arrays = args.patch.values;
  const Index3 size = args.patch.extent.size();
  const auto isLikeTheFirst = [&](const ArrayRef& array) {
    return array.type == arrays[0].type && array.stride == arrays[0].stride && array.input == 0;
  };
  const auto fitsInt = [&](int axis) { // The kernel keeps offsets within a plane in an int.
    return std::abs(arrays[0].stride[axis]) * (args.period[axis] + 2.0) < 0x1p32;
  };
  if (!fitsInt(0) || !fitsInt(1) || !stencil.plain || stencil.rule.radius() != 1 ||
      args.patch.components() != 3 || std::min({size[0], size[1], size[2]}) < 3 ||
      arrays[0].type < ScalarType::float32 ||
      !std::all_of(arrays.begin(), arrays.end(), isLikeTheFirst))
    return false;
  arrays[0].type == ScalarType::float32 ? launch<float>(stencil, args)
                                        : launch<double>(stencil, args);
  return true;
}

} // namespace eddyline
