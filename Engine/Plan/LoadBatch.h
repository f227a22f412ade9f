// Patch data on its way into blocks.
//
// The host copies the segments of a few strips into one buffer, unconverted, together with their
// description: a batch. One copy then takes it to the device, and one launch loads it.
//
//     | components, values, states of segment 0, 1, ... | segments | firstSource | sources |
#pragma once

#include "Plan/Pass.h"

#include <set>

namespace eddyline {

/// One component of a segment.
struct ComponentSource {
  const std::byte* data;
  FlatIndex<3> offsets; ///< In bytes. In a resident grid, stride 0 goes from block to block.
  ScalarType type;
  int adjacent; ///< How many components, from this one on, lie side by side.
  int group;    ///< As its ArrayRef's.
  /// With keys, `data` is a plane of this earlier grid, in which the segment lies moved by `shift`.
  TopologyView<3> resident = {};
  Index3 shift = {};
};

/// A Selector whose arrays are on the GPU.
struct SelectorSource {
  const ComponentSource* components;
  int count;
  double low, high;
  Selector::Marks marks;
};

/// The part of one patch in one strip, or in several that follow each other.
struct Segment {
  Extent3 box;
  const ComponentSource* components; ///< Of all inputs.
  /// For `box`, axis 0 fastest; null if neither flags nor a mask apply.
  const std::uint8_t* states;
  const SelectorSource* selectors; ///< For arrays on the GPU, in place of `states`.
  int selectorCount;
  bool counted;               ///< Whether this rank and pass count its samples.
  Vector<double> translation; ///< As a Patch's.
};

struct LoadBatch {
  int firstBlock;
  int blocks;
  const int* firstSource; ///< For each block, its first entry in `sources`; then the end.
  const int* sources;     ///< Numbers of the segments that touch each block, earlier patches first.
  const Segment* segments;
  const FieldRef* carried; ///< The inputs from 1 on, which take the values of the winning copy.
  int carriedCount;
  int firstPosition; ///< Among a segment's components, if the grid has positions.
};

/// Where a batch goes.
struct LoadTarget : PassView {
  FieldRef field; ///< Input 0.
  State unusable;
};

/// Rows that lie together on the device, and `pitch` apart on the host.
struct RowsCopy {
  static constexpr int largestPitch = 1 << 30;

  std::byte* to;
  std::size_t pitch;
  const std::byte* from;
  std::size_t rowBytes;
  std::size_t rows;
};

/// Hands out the parts of a buffer that is filled at one address and read at another.
class Staging {
public:
  /// Without addresses it only measures.
  Staging() = default;
  Staging(std::byte* filled, const std::byte* read) : filled_(filled), read_(read) {}

  template <class T>
  struct Part {
    T* filled;
    const T* read;
  };

  template <class T>
  Part<T> take(std::size_t count) {
    const std::size_t offset = used_;
    used_ += roundUp(count * sizeof(T), std::size_t{16});
    if (measuring())
      return {};
    return {reinterpret_cast<T*>(filled_ + offset), reinterpret_cast<const T*>(read_ + offset)};
  }

  bool measuring() const { return filled_ == nullptr; }
  std::size_t used() const { return used_; }

  bool inPlace = false;        ///< Whether the reader can reach the values, and so needs no copy.
  bool onGpu = false;          ///< Whether only the reader can, and so has to find the states too.
  std::size_t sampleBytes = 0; ///< Of values and states, in it and in `copies`.

  /// Long rows of these arrays go from where they are to `onDevice`, by `copies`.
  const std::set<const std::byte*>* pinned = nullptr;
  Staging* onDevice = nullptr;
  std::vector<RowsCopy> copies;

private:
  std::byte* filled_ = nullptr;
  const std::byte* read_ = nullptr;
  std::size_t used_ = 0;
};

/// Asked for each array of each segment. If the device has those values, it fills in the source of
/// the array's first component and returns true.
using FindResident =
    std::function<bool(const Patch&, const ArrayRef&, const Extent3& box, ComponentSource&)>;

/// `fields` are the program's.
LoadBatch packLoad(const Program& program, const Pass& pass, StripRange strips,
                   const std::vector<FieldRef>& fields, Staging& staging,
                   const FindResident& findResident = {});

} // namespace eddyline
