// A box of samples, or some of them, in the caller's own arrays.
#pragma once

#include "Domain/FillValues.h"
#include "Domain/Listed/Listing.h"
#include "Grid/ScalarType.h"
#include "Index/FlatIndex.h"
#include "Platform/Real.h"

#include <array>
#include <cstddef>
#include <limits>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace eddyline {

/// An array of tuples whose components lie side by side.
struct ArrayRef {
  /// The `input` of a curvilinear grid's positions, which come after all others.
  static constexpr int positions = 1 << 30;

  const std::byte* data = nullptr;
  ScalarType type = ScalarType::float32;
  int components = 1;
  /// The address of the object that owns the array; 0 if its values must not be cached.
  std::uintptr_t identity = 0;
  /// Changes whenever the values may have, and differs from that of any earlier array.
  std::uint64_t version = 0;
  int part = 0; ///< Tells apart components of one array that lie in separate memory.
  /// The input of the run that the array belongs to. Only input 0 decides which samples are valid.
  int input = 0;
  /// Bytes from one tuple to the next along each axis. They may be negative, or 0.
  std::array<std::int64_t, 3> stride{};
  int group = missing::alwaysData; ///< In input 0: the missing::Group of the array's components.

  std::int64_t tupleBytes() const { return std::int64_t{bytesOf(type)} * components; }

  /// The same array, with the strides of a box of `size` without gaps, axis 0 fastest.
  ArrayRef packed(Index3 size) const {
    ArrayRef array = *this;
    array.stride = {tupleBytes(), tupleBytes() * size[0], tupleBytes() * size[0] * size[1]};
    return array;
  }
  bool isPacked(Index3 size) const {
    for (int axis = 0; axis < 3; ++axis)
      if (size[axis] > 1 && stride[axis] != packed(size).stride[axis])
        return false;
    return true;
  }
};

/// Gives samples a state by whether their value is in a range. Several components count by their
/// magnitude.
struct Selector {
  /// The states that a selector adds to the samples in its range, and to the others.
  struct Marks {
    std::uint8_t within, outside;
  };
  static constexpr Marks keepsWithin{0, invalidState | wallState};
  static constexpr Marks wallsWithin{invalidState | wallState, 0};
  static constexpr Marks gapsWithin{invalidState, 0};

  std::vector<ArrayRef> arrays; ///< The value has the components of all these arrays, in order.
  double low = 1;
  double high = std::numeric_limits<double>::max();
  Marks marks = keepsWithin;
};

struct Patch {
  Extent3 extent;         ///< The samples that the patch contributes.
  FlatIndex<3> index{};   ///< A sample's tuple number in the results. In a grid, stride 0 is 1.
  Index3 origin{};        ///< Where the first tuple of each array lies, in or outside the extent.
  Index3 axes{{0, 1, 2}}; ///< The caller's axis for each axis of the patch.

  std::vector<ArrayRef> values;    ///< Sorted by input. An input has all its arrays' components.
  std::vector<Selector> selectors; ///< Masks, and arrays that mark gaps.
  /// A byte per sample, by default a State. The four bits below count. A leaf's flags are packed.
  ArrayRef flags;
  std::uint8_t invalidFlag = invalidState;
  std::uint8_t hiddenFlag = wallState;
  std::uint8_t duplicateFlag = duplicateState;
  std::uint8_t hiddenCellFlag = hiddenCellState;

  /// If set, the patch has only these samples of its box, and `index` is not used. All three
  /// strides of an array then go from one tuple to the next, `flags` are States, and there are no
  /// selectors.
  std::shared_ptr<const Listing> listing;

  /// The number of the caller's leaf; -1 for a halo or a periodic image, which get no results.
  int leaf = -1;
  Vector<double> translation{}; ///< Added to the positions of a periodic image.

  bool hasStates() const { return flags.data != nullptr || !selectors.empty() || listing; }

  /// The patch's listing in its indices, given a view of it in the memory of any context.
  ListingView listed(const ListingView& own) const {
    return {own.samples, own.entries, origin, axes};
  }
  ListingView listed() const { return listed(listing->view()); }

  /// The index that takes a sample to its offset in `array`, in bytes.
  FlatIndex<3> offsetsIn(const ArrayRef& array) const {
    return FlatIndex<3>{{array.stride[0], array.stride[1], array.stride[2]}, 0}.shift(origin);
  }

  /// Calls `visit(array)` for each array of `patch`, which may be const.
  template <class Self, class F>
  static void forEachArray(Self& patch, F visit) {
    for (auto& array : patch.values)
      visit(array);
    for (auto& selector : patch.selectors)
      for (auto& array : selector.arrays)
        visit(array);
    if (patch.flags.data != nullptr)
      visit(patch.flags);
  }

  /// The number of components of input 0.
  int components() const {
    int sum = 0;
    for (const ArrayRef& array : values)
      sum += array.input == 0 ? array.components : 0;
    return sum;
  }
};

/// Reorders the axes of indices, flips some, and then shifts them.
struct IndexTransform {
  Index3 shift{};
  Index3 axes{{0, 1, 2}};  ///< The old axis for each new one.
  Index3 signs{{1, 1, 1}}; ///< -1 for each new axis that points against the old one.

  Index3 reorder(Index3 sizes) const { return {{sizes[axes[0]], sizes[axes[1]], sizes[axes[2]]}}; }
  Index3 operator()(Index3 at) const { return reorder(at) * signs + shift; }
  Extent3 operator()(const Extent3& box) const {
    Extent3 moved{(*this)(box.lo), (*this)(box.hi)};
    for (int axis = 0; axis < 3; ++axis)
      if (signs[axis] < 0)
        moved.hi[axis] = std::exchange(moved.lo[axis], moved.hi[axis] + 1) + 1;
    return moved;
  }
  /// The patch in the new indices. A flipped patch cannot get results.
  Patch operator()(Patch patch) const {
    patch.extent = (*this)(patch.extent);
    patch.index = patch.index.permute(axes).shift(shift);
    patch.origin = (*this)(patch.origin);
    patch.axes = reorder(patch.axes);
    Patch::forEachArray(patch, [&](ArrayRef& array) {
      const auto old = array.stride;
      for (int axis = 0; axis < 3; ++axis)
        array.stride[axis] = signs[axis] * old[axes[axis]];
    });
    if (signs != Index3::filled(1))
      patch.hiddenCellFlag = 0; // Its points are no longer the lowest corners of their cells.
    return patch;
  }

  /// The transform that applies `first`, and then this one.
  IndexTransform after(const IndexTransform& first) const {
    return {(*this)(first.shift), reorder(first.axes), reorder(first.signs) * signs};
  }

  IndexTransform inverse() const {
    IndexTransform back;
    for (int axis = 0; axis < 3; ++axis) {
      back.axes[axes[axis]] = axis;
      back.signs[axes[axis]] = signs[axis];
    }
    back.shift = -back(shift);
    return back;
  }

  bool mirrors() const {
    return (signs[0] * signs[1] * signs[2] < 0) == (axes[1] == (axes[0] + 1) % 3);
  }

  auto tied() const { return std::tie(shift, axes, signs); }
  bool operator==(const IndexTransform& other) const { return tied() == other.tied(); }
  bool operator<(const IndexTransform& other) const { return tied() < other.tied(); }
};

} // namespace eddyline
