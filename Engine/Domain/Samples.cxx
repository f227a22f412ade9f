#include "Domain/Samples.h"

#include "Platform/Real.h"
#include "Platform/StreamCopy.h"
#include "Platform/Vectorised.h"

#include <algorithm>

namespace eddyline {
namespace {

/// Calls `visit(values)` with a typed pointer to tuple `first`.
template <class F>
void withTuples(const ArrayRef& array, std::int64_t first, F visit) {
  withScalar(array.type, [&](auto zero) {
    visit(reinterpret_cast<const decltype(zero)*>(array.data) + first * array.components);
  });
}

/// The states that a selector adds to the samples that it picks, and to the others.
struct Marks {
  std::uint8_t picked, other;
};

template <class T>
void mark(const Selector& selector, Marks marks, const T* values, int count, std::uint8_t* states) {
  vectorised([=, low = selector.low, high = selector.high] {
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      const auto value = static_cast<double>(values[i]);
      states[i] |= value >= low && value <= high ? marks.picked : marks.other;
    }
  });
}

void apply(const Selector& selector, Marks marks, std::int64_t first, int count,
           std::uint8_t* states) {
  if (selector.arrays.empty())
    return;
  if (selector.inverted)
    std::swap(marks.picked, marks.other);
  if (selector.arrays.size() == 1 && selector.arrays[0].components == 1)
    return withTuples(selector.arrays[0], first,
                      [&](const auto* values) { mark(selector, marks, values, count, states); });
  std::vector<double> sizes(count);
  for (const ArrayRef& array : selector.arrays)
    withTuples(array, first, [&](const auto* values) {
      for (double& size : sizes)
        for (int c = 0; c < array.components; ++c, ++values)
          size += static_cast<double>(*values) * static_cast<double>(*values);
    });
  for (double& size : sizes)
    size = std::sqrt(size);
  mark(selector, marks, sizes.data(), count, states);
}

template <class T>
void markNonFinite(const T* values, int components, int count, std::uint8_t* states) {
  // Most lines are all finite or not at all, which one vectorised count tells.
  const std::int64_t total = std::int64_t{count} * components;
  std::int64_t finite = 0;
  vectorised([&] {
    std::int64_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t i = 0; i < total; ++i)
      sum += isFinite(values[i]) ? 1 : 0;
    finite = sum;
  });
  if (finite == 0)
    std::for_each(states, states + count, [](std::uint8_t& state) { state |= invalidState; });
  else if (finite < total)
    for (int i = 0; i < count; ++i, values += components)
      states[i] |= std::all_of(values, values + components, isFinite<T>) ? 0 : invalidState;
}

/// Calls `visit(first, count)` for each stretch of `box` that is contiguous in the patch's arrays.
template <class F>
void forEachStretch(const Patch& patch, const Extent3& box, F visit) {
  Extent3 starts = box.lineStarts();
  std::int64_t count = box.size(0);
  if (patch.index.stride[1] == count && count * box.size(1) <= std::numeric_limits<int>::max()) {
    count *= box.size(1);
    starts.hi[1] = starts.lo[1] + 1;
  }
  starts.forEach([&](Index3 start) { visit(patch.index(start), static_cast<int>(count)); });
}

} // namespace

void readStates(const Patch& patch, std::int64_t first, int count, std::uint8_t* states) {
  if (patch.flags.data == nullptr) {
    std::fill_n(states, count, 0);
  } else {
    const auto* flags = reinterpret_cast<const std::uint8_t*>(patch.flags.data) + first;
    const std::uint8_t gap = patch.invalidFlag;
    const std::uint8_t hidden = patch.hiddenFlag;
    const std::uint8_t duplicate = patch.duplicateFlag;
    const std::uint8_t hiddenCell = patch.hiddenCellFlag;
#pragma omp simd
    for (int i = 0; i < count; ++i)
      states[i] = ((flags[i] & duplicate) != 0 ? duplicateState : 0) |
                  ((flags[i] & hiddenCell) != 0 ? hiddenCellState : 0) |
                  ((flags[i] & hidden) != 0 ? wallState : 0) |
                  ((flags[i] & (hidden | gap)) != 0 ? invalidState : 0);
  }
  apply(patch.mask, {0, invalidState | wallState}, first, count, states);
  apply(patch.gaps, {invalidState, 0}, first, count, states);
}

void readValidity(const Patch& patch, std::int64_t first, int count, std::uint8_t* states) {
  readStates(patch, first, count, states);
  // Values behind a mask are not even read: for sparse data that is most of the time saved.
  std::uint8_t common = invalidState;
  for (int i = 0; i < count; ++i)
    common &= states[i];
  if (common != 0)
    return;
  for (const ArrayRef& array : patch.values)
    withTuples(array, first, [&](const auto* values) {
      if (std::is_floating_point_v<std::decay_t<decltype(*values)>> && array.input == 0)
        markNonFinite(values, array.components, count, states);
    });
}

void readValues(const Patch& patch, std::int64_t first, int count, double* values) {
  const std::int64_t stride = patch.components();
  for (const ArrayRef& array : patch.values) {
    if (array.input > 0)
      return;
    withTuples(array, first, [&](const auto* source) {
      for (int i = 0; i < count; ++i)
        for (int c = 0; c < array.components; ++c)
          values[i * stride + c] = static_cast<double>(*source++);
    });
    values += array.components;
  }
}

void packValues(const Patch& patch, const ArrayRef& array, const Extent3& box, std::byte* out) {
  const std::int64_t tuple = array.tupleBytes();
  const StreamCopier copy;
  forEachStretch(patch, box, [&](std::int64_t first, int count) {
    copy(out, array.data + first * tuple, count * tuple);
    out += count * tuple;
  });
}

void packStates(const Patch& patch, const Extent3& box, std::uint8_t* out) {
  forEachStretch(patch, box, [&](std::int64_t first, int count) {
    readStates(patch, first, count, out);
    out += count;
  });
}

} // namespace eddyline
