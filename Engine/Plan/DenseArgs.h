// What a kernel sees of a box of samples whose arrays and results are all on a GPU. Loading and
// storing its blocks would move three times the bytes that a stencil needs.
#pragma once

#include "Plan/StageArgs.h"

namespace eddyline {

/// What a dense sweep finds. Device code adds to it atomically.
struct DenseCounts {
  unsigned long long invalid, degenerate;
  unsigned long long hugest; ///< As LoadCounts::hugest.
  unsigned needsBlocks;      ///< Not 0 if the sweep met a sample that only the blocks can handle.
};

/// Up to three components in the type that the program computes in, which share their strides.
struct DenseField {
  static constexpr int maxComponents = 3;

  int components;
  const void* data[maxComponents]; ///< Entries beyond `components` repeat the first.
  int groups[maxComponents];       ///< As ArrayRef::group.
  Index3 stride;                   ///< Counted in values. Offsets within a plane fit an int too.

  EDDYLINE_HD std::int64_t offsetOf(Index3 at) const {
    return std::int64_t{at[2]} * stride[2] + (at[0] * stride[0] + at[1] * stride[1]);
  }
};

struct DenseArgs {
  Index3 size;   ///< The samples are those from index 0 up to this.
  Index3 period; ///< 0 along the axes that do not wrap.
  bool planar, isDouble;
  DenseField input, positions;

  /// A bit for each sample, in words of 32 along axis 0. A sweep adds the samples that it finds
  /// invalid to those of the masks, if the input `isMasked`.
  std::uint32_t* invalid;
  bool isMasked;

  MappedLattice lattice;
  MappingView mapping;
  const std::byte* tables;
  /// Any field but the inputs has tuples that follow each other, in a result or in scratch memory.
  const FieldRef* fields;                  ///< Those of the program, on the host.
  FieldRef operand;                        ///< The stage's input, unless that is `input`.
  FieldRef outputs[StageArgs::maxOutputs]; ///< An unwanted output has no data.
  double fill;
  float fillInFloat;
  DenseCounts* counts;

  template <class T>
  EDDYLINE_HD const T* table(std::size_t offset) const {
    return reinterpret_cast<const T*>(tables + offset);
  }

  template <class T>
  EDDYLINE_HD T fillIn() const {
    if constexpr (sizeof(T) == sizeof(float))
      return fillInFloat;
    else
      return fill;
  }

  /// Takes an index at most a period beyond a periodic face back into the box.
  EDDYLINE_HD int wrapped(int axis, int index) const {
    return index + (index < 0 ? period[axis] : index >= size[axis] ? -period[axis] : 0);
  }

  /// The difference in index to the sample that is `steps` from `index`.
  EDDYLINE_HD int distanceTo(int axis, int index, int steps) const {
    return period[axis] > 0 ? wrapped(axis, index + steps) - index : steps;
  }

  EDDYLINE_HD std::int64_t tupleOf(Index3 at) const {
    return at[0] + size[0] * (at[1] + std::int64_t{size[1]} * at[2]);
  }

  /// Words go along axis 1 first, so that those of each face of the box lie together.
  EDDYLINE_HD int wordOf(Index3 at) const {
    return at[1] + size[1] * ((at[0] >> 5) + ((size[0] + 31) >> 5) * at[2]);
  }
  EDDYLINE_HD std::int64_t words() const {
    return std::int64_t{(size[0] + 31) >> 5} * size[1] * size[2];
  }
  /// The first sample of a word.
  EDDYLINE_HD Index3 sampleOf(std::uint32_t word) const {
    const std::uint32_t line = word / size[1], across = (size[0] + 31) >> 5;
    return {{static_cast<int>(line % across * 32), static_cast<int>(word % size[1]),
             static_cast<int>(line / across)}};
  }
};

} // namespace eddyline
