#include "Domain/Samples.h"

#include "Comm/Bytes.h"
#include "Platform/Hashes.h"
#include "Platform/Real.h"
#include "Platform/StreamCopy.h"
#include "Platform/Vectorised.h"

#include <algorithm>

namespace eddyline {
namespace {

/// Copies tuples that lie `stride` bytes apart.
void gather(std::byte* to, const std::byte* from, std::int64_t stride, std::int64_t bytes,
            int count) {
  const auto copy = [&](auto size) {
    for (int i = 0; i < count; ++i)
      std::memcpy(to + i * size, from + i * stride, size);
  };
  // A size that is known when compiling needs no call.
  bytes == 4   ? copy(std::integral_constant<std::int64_t, 4>{})
  : bytes == 8 ? copy(std::integral_constant<std::int64_t, 8>{})
               : copy(bytes);
}

/// Calls `visit(i, listed)` for each of `count` samples along axis 0 that a listed patch has.
template <class F>
void forEachListed(const Patch& patch, Index3 first, int count, F visit) {
  const ListingView listing = patch.listed();
  TupleFinder find(listing);
  for (int i = 0; i < count; ++i)
    if (const Listed listed = find(first + Index3::along(0, i)); listed.tuple >= 0)
      visit(i, listed);
}

/// Calls `visit(listed)` for the samples in `box` of a listed patch that is in its own indices.
template <class F>
void forEachListed(const Patch& patch, const Extent3& box, F visit) {
  const ListingView listing = patch.listed();
  for (const SampleTile& tile : patch.listing->samples.tiles())
    if (!box.intersect(TileShape::extentOf(tile.key)).empty())
      tile.forEach([&](Index3 at, int number) {
        if (box.contains(at))
          visit(listing.entry(number));
      });
}

std::uint8_t stateOf(const Patch& patch, Listed listed) {
  return listed.state(reinterpret_cast<const std::uint8_t*>(patch.flags.data));
}

/// Calls `visit(bytes)` with `count` tuples that lie side by side.
template <class F>
void withBytes(const Patch& patch, const ArrayRef& array, Index3 first, int count, F visit) {
  const std::byte* data = patch.listing ? nullptr : array.data + patch.offsetsIn(array)(first);
  std::vector<std::byte> gathered;
  if (patch.listing) {
    gathered.resize(count * array.tupleBytes());
    forEachListed(patch, first, count, [&](int i, Listed listed) {
      std::memcpy(&gathered[i * array.tupleBytes()], array.data + listed.tuple * array.stride[0],
                  array.tupleBytes());
    });
    data = gathered.data();
  } else if (array.stride[0] != array.tupleBytes()) {
    gathered.resize(count * array.tupleBytes());
    gather(gathered.data(), data, array.stride[0], array.tupleBytes(), count);
    data = gathered.data();
  }
  visit(data);
}

/// Like withBytes(), but `visit` gets a pointer of the array's type.
template <class F>
void withTuples(const Patch& patch, const ArrayRef& array, Index3 first, int count, F visit) {
  withBytes(patch, array, first, count, [&](const std::byte* data) {
    withScalar(array.type,
               [&](auto zero) { visit(reinterpret_cast<const decltype(zero)*>(data)); });
  });
}

template <class T>
void mark(const Selector& selector, const T* values, int count, std::uint8_t* states) {
  vectorised([&] {
    // A byte store may alias anything but these locals. A branch would mispredict in a porous mask.
    const double low = selector.low, high = selector.high;
    const std::uint8_t outside = selector.marks.outside, change = outside ^ selector.marks.within;
    const T* const from = values;
    std::uint8_t* const to = states;
    const int end = count;
#pragma omp simd
    for (int i = 0; i < end; ++i) {
      const auto value = static_cast<double>(from[i]);
      to[i] |= outside ^ ((value >= low ? change : 0) & (value <= high ? change : 0));
    }
  });
}

void apply(const Patch& patch, const Selector& selector, Index3 first, int count,
           std::uint8_t* states) {
  if (selector.arrays.size() == 1 && selector.arrays[0].components == 1)
    return withTuples(patch, selector.arrays[0], first, count,
                      [&](const auto* values) { mark(selector, values, count, states); });
  std::vector<double> sizes(count);
  for (const ArrayRef& array : selector.arrays)
    withTuples(patch, array, first, count, [&](const auto* values) {
      for (double& size : sizes)
        for (int c = 0; c < array.components; ++c, ++values)
          size += static_cast<double>(*values) * static_cast<double>(*values);
    });
  for (double& size : sizes)
    size = std::sqrt(size);
  mark(selector, sizes.data(), count, states);
}

/// Marks non-finite tuples as invalid. Returns whether any finite value may be a fill value.
template <class T>
bool markNonFinite(const T* values, int components, int count, std::uint8_t* states) {
  using Real = std::conditional_t<std::is_same_v<T, float> || sizeof(T) <= 2, float, double>;
  // In most lines all values are finite or none is, which one vectorised count tells.
  const std::int64_t total = std::int64_t{count} * components;
  std::int64_t finite = 0, ordinary = 0;
  vectorised([&] {
    std::int64_t finiteSum = 0, ordinarySum = 0;
#pragma omp simd reduction(+ : finiteSum, ordinarySum)
    for (std::int64_t i = 0; i < total; ++i) {
      finiteSum += isFinite(static_cast<Real>(values[i])) ? 1 : 0;
      ordinarySum += missing::isOrdinary(static_cast<Real>(values[i])) ? 1 : 0;
    }
    finite = finiteSum;
    ordinary = ordinarySum;
  });
  if (finite == 0)
    std::for_each(states, states + count, [](std::uint8_t& state) { state |= invalidState; });
  else if (finite < total)
    for (int i = 0; i < count; ++i, values += components)
      states[i] |= std::all_of(values, values + components, isFinite<T>) ? 0 : invalidState;
  return ordinary < finite;
}

void markFillValues(const Patch& patch, Index3 first, int count, std::uint8_t* states) {
  std::vector<int> groups;
  for (const ArrayRef& array : patch.values)
    groups.insert(groups.end(), array.input == 0 ? array.components : 0, array.group);
  std::vector<double> values(groups.size() * count);
  readValues(patch, first, count, values.data());
  for (int i = 0; i < count; ++i)
    if (missing::isMarked(
            patch.components(), [&](int c) { return values[i * groups.size() + c]; },
            [&](int c) { return groups[c]; }))
      states[i] |= invalidState;
}

bool rowsFollow(const ArrayRef& array, const Extent3& box) {
  return array.stride[1] == box.size(0) * array.stride[0];
}

/// Calls `visit(first, count)` for each row of `box`; or for each plane, if its rows follow each
/// other in memory.
template <class F>
void forEachStretch(const Extent3& box, bool wholePlanes, F visit) {
  Extent3 starts = box.lineStarts();
  std::int64_t count = box.size(0);
  if (wholePlanes && count * box.size(1) <= std::numeric_limits<int>::max()) {
    count *= box.size(1);
    starts.hi[1] = starts.lo[1] + 1;
  }
  starts.forEach([&](Index3 start) { visit(start, static_cast<int>(count)); });
}

} // namespace

void readStates(const Patch& patch, Index3 first, int count, std::uint8_t* states) {
  if (patch.listing) {
    std::fill_n(states, count, absentState);
    forEachListed(patch, first, count,
                  [&](int i, Listed listed) { states[i] = stateOf(patch, listed); });
  } else if (patch.flags.data == nullptr) {
    std::fill_n(states, count, 0);
  } else {
    const std::uint8_t gap = patch.invalidFlag;
    const std::uint8_t hidden = patch.hiddenFlag;
    const std::uint8_t duplicate = patch.duplicateFlag;
    const std::uint8_t hiddenCell = patch.hiddenCellFlag;
    withBytes(patch, patch.flags, first, count, [&](const std::byte* bytes) {
      const auto* const flags = reinterpret_cast<const std::uint8_t*>(bytes);
#pragma omp simd
      for (int i = 0; i < count; ++i)
        states[i] = ((flags[i] & duplicate) != 0 ? duplicateState : 0) |
                    ((flags[i] & hiddenCell) != 0 ? hiddenCellState : 0) |
                    ((flags[i] & hidden) != 0 ? wallState : 0) |
                    ((flags[i] & (hidden | gap)) != 0 ? invalidState : 0);
    });
  }
  for (const Selector& selector : patch.selectors)
    apply(patch, selector, first, count, states);
}

void readValidity(const Patch& patch, Index3 first, int count, std::uint8_t* states) {
  readStates(patch, first, count, states);
  // Values behind a mask are not even read: for sparse data that is most of the time saved.
  std::uint8_t common = invalidState;
  for (int i = 0; i < count; ++i)
    common &= states[i];
  if (common != 0)
    return;
  bool mayBeMarked = false;
  for (const ArrayRef& array : patch.values)
    if (array.input == 0)
      withTuples(patch, array, first, count, [&](const auto* values) {
        if constexpr (std::is_signed_v<std::decay_t<decltype(*values)>> && sizeof *values > 1)
          mayBeMarked |= markNonFinite(values, array.components, count, states);
      });
  if (mayBeMarked)
    markFillValues(patch, first, count, states);
}

void readValues(const Patch& patch, Index3 first, int count, double* values) {
  const std::int64_t stride = patch.components();
  for (const ArrayRef& array : patch.values) {
    if (array.input > 0)
      return;
    withTuples(patch, array, first, count, [&](const auto* source) {
      for (int i = 0; i < count; ++i)
        for (int c = 0; c < array.components; ++c)
          values[i * stride + c] = static_cast<double>(*source++);
    });
    values += array.components;
  }
}

Boxes boxesIn(const Patch& patch, const Extent3& box) {
  if (!patch.listing)
    return {box};
  const ListingView listing = patch.listed();
  Boxes boxes;
  for (const SampleTile& tile : patch.listing->samples.tiles())
    if (const Extent3 part = listing.fromOwn(tile.bounds()).intersect(box); !part.empty())
      boxes.push_back(part);
  return boxes;
}

Patch asRow(Patch patch) {
  patch.extent =
      Extent3::ofSize({{static_cast<int>(std::exchange(patch.listing, {})->tuples), 1, 1}});
  patch.origin = {};
  patch.index = FlatIndex<3>::over(patch.extent);
  return patch;
}

void packValues(const Patch& patch, const ArrayRef& array, const Extent3& box, std::byte* out) {
  const std::int64_t tuple = array.tupleBytes();
  if (patch.listing)
    return forEachListed(patch, box, [&](Listed listed) {
      out = std::copy_n(array.data + listed.tuple * array.stride[0], tuple, out);
    });
  const FlatIndex<3> offsets = patch.offsetsIn(array);
  const StreamCopier copy;
  forEachStretch(box, rowsFollow(array, box), [&](Index3 first, int count) {
    const std::byte* const from = array.data + offsets(first);
    array.stride[0] == tuple ? copy(out, from, count * tuple)
                             : gather(out, from, array.stride[0], tuple, count);
    out += count * tuple;
  });
}

void packStates(const Patch& patch, const Extent3& box, std::uint8_t* out) {
  if (patch.listing)
    return forEachListed(patch, box, [&](Listed listed) { *out++ = stateOf(patch, listed); });
  bool wholePlanes = true;
  Patch::forEachArray(patch, [&](const ArrayRef& array) { wholePlanes &= rowsFollow(array, box); });
  forEachStretch(box, wholePlanes, [&](Index3 first, int count) {
    readStates(patch, first, count, out);
    out += count;
  });
}

std::uint64_t hashOfValues(const Patch& patch, const ArrayRef& array, const Extent3& box) {
  const std::size_t bytes = box.count() * array.tupleBytes();
  const std::byte* data = array.data + patch.offsetsIn(array)(box.lo);
  Bytes copy;
  for (int axis = 0; axis < 3 && copy.empty(); ++axis)
    if (box.size(axis) > 1 && array.stride[axis] != array.packed(box.size()).stride[axis]) {
      copy.resize(bytes);
      packValues(patch, array, box, copy.data());
      data = copy.data();
    }
  return hashOf(array.type, array.components, checksumOf(data, bytes));
}

} // namespace eddyline
