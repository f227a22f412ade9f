// Sorting, scanning, reducing and counting on a DeviceContext, with CUB.
#pragma once

#include "Grid/DeviceContext.cuh"

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

#include <algorithm>
#include <numeric>

namespace eddyline {

namespace detail {
/// Calls `algorithm(scratch, bytes)` as CUB wants it: once for the size, and once to run.
template <class F>
void withScratch(const DeviceContext& context, F algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), "planning a sort or scan");
  const Buffer<std::byte> scratch = context.allocate<std::byte>(bytes);
  check(algorithm(scratch.data(), bytes), "sorting or scanning");
}

inline constexpr int reduceThreads = 256;

template <class T, class Combine, class F>
__global__ void __launch_bounds__(reduceThreads)
    reduceKernel(std::int64_t count, T sum, Combine combine, const __grid_constant__ F value,
                 T* parts) {
  for (std::int64_t i = blockIdx.x * reduceThreads + threadIdx.x; i < count;
       i += gridDim.x * reduceThreads)
    sum = combine(sum, value(i));
  __shared__ typename cub::BlockReduce<T, reduceThreads>::TempStorage storage;
  sum = cub::BlockReduce<T, reduceThreads>(storage).Reduce(sum, combine);
  if (threadIdx.x == 0)
    parts[blockIdx.x] = sum;
}

/// Each thread sums consecutive weights for the same bin before it adds them. Shared memory has
/// quick atomics for 32 bits only, so each bin is kept there as two halves.
template <int Bins, class F>
__global__ void __launch_bounds__(reduceThreads)
    histogramKernel(std::int64_t count, const __grid_constant__ F visit, unsigned long long* bins) {
  __shared__ unsigned low[Bins], high[Bins];
  for (int bin = threadIdx.x; bin < Bins; bin += reduceThreads)
    low[bin] = high[bin] = 0;
  __syncthreads();
  int current = 0;
  std::uint64_t sum = 0;
  const auto flush = [&] {
    const auto part = static_cast<unsigned>(sum);
    const bool carry = atomicAdd(low + current, part) > ~part;
    atomicAdd(high + current, static_cast<unsigned>(sum >> 32) + (carry ? 1 : 0));
    sum = 0;
  };
  const auto add = [&](int bin, std::uint64_t weight) {
    if (bin != current)
      flush();
    current = bin;
    sum += weight;
  };
  for (std::int64_t i = blockIdx.x * reduceThreads + threadIdx.x; i < count;
       i += gridDim.x * reduceThreads)
    visit(i, add);
  flush();
  __syncthreads();
  for (int bin = threadIdx.x; bin < Bins; bin += reduceThreads)
    if ((low[bin] | high[bin]) != 0)
      atomicAdd(bins + bin, static_cast<unsigned long long>(high[bin]) << 32 | low[bin]);
}

inline int threadBlocksFor(std::int64_t count) {
  return static_cast<int>(
      std::clamp<std::int64_t>(ceilDiv<std::int64_t>(count, reduceThreads), 1, 2048));
}
} // namespace detail

template <class T>
void sort(const DeviceContext& context, T* items, std::int64_t count) {
  detail::withScratch(context, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceMergeSort::SortKeys(scratch, bytes, items, count, cuda::std::less<>{},
                                          context.stream());
  });
}

template <class T>
void exclusiveSum(const DeviceContext& context, T* items, std::int64_t count) {
  detail::withScratch(context, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, items, count, context.stream());
  });
}

/// Combines `value(i)` for each i below `count`, in an order that depends on `count` alone.
template <class T, class Combine, class F>
T reduce(const DeviceContext& context, std::int64_t count, T neutral, Combine combine, F value) {
  const Buffer<T> parts = context.allocate<T>(detail::threadBlocksFor(count));
  detail::reduceKernel<<<parts.size(), detail::reduceThreads, 0, context.stream()>>>(
      count, neutral, combine, value, parts.data());
  checkLaunch();
  const auto sums = std::make_unique<T[]>(parts.size());
  context.copy(sums.get(), parts.data(), parts.size());
  context.synchronise();
  return std::accumulate(sums.get(), sums.get() + parts.size(), neutral, combine);
}

/// Calls `visit(i, add)` for each i below `count`, where `add(bin, weight)` adds to `bins` on the
/// host.
template <int Bins, class F>
void histogram(const DeviceContext& context, std::int64_t count, F visit, std::uint64_t* bins) {
  const Buffer<unsigned long long> sums = context.allocate<unsigned long long>(Bins);
  context.clear(sums.data(), Bins);
  detail::histogramKernel<Bins>
      <<<detail::threadBlocksFor(count), detail::reduceThreads, 0, context.stream()>>>(count, visit,
                                                                                       sums.data());
  checkLaunch();
  for (const std::uint64_t sum : context.download(sums.data(), Bins))
    *bins++ += sum;
}

} // namespace eddyline
