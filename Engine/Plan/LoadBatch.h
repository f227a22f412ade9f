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
  FlatIndex<3> offsets; ///< Byte offsets. In a resident grid, stride 0 goes from block to block.
  ScalarType type;
  int adjacent; ///< The number of components, from this one on, that lie side by side.
  int group;    ///< The array's ArrayRef::group, which says how fill values are told.
  /// If this earlier grid has keys, `data` is one of its planes, with the segment moved by `shift`.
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
  const ComponentSource* components; ///< The components of all inputs.
  /// The State of each sample of `box`, axis 0 fastest, or of each tuple of a listed patch; null if
  /// neither flags nor a mask apply.
  const std::uint8_t* states;
  const SelectorSource* selectors; ///< The masks of arrays on the GPU, in place of `states`.
  int selectorCount;
  bool counted;               ///< Whether this rank counts the samples, in a pass's own blocks.
  Vector<double> translation; ///< Added to the positions, if the patch is a periodic image.
  const ListingView* listing = nullptr; ///< If set, the components' offsets go by tuple, as axis 0.

  /// Returns the State of a sample of `box` without its selectors, and turns `sample` into the
  /// index that the components' offsets take.
  EDDYLINE_HD int locate(Index3& sample) const {
    if (listing == nullptr)
      return states != nullptr ? states[FlatIndex<3>::over(box)(sample)] : 0;
    const Listed listed = TupleFinder(*listing)(sample);
    sample = {{listed.tuple, 0, 0}};
    return listed.state(states);
  }
};

struct LoadBatch {
  int firstBlock;
  int blocks;
  const int* firstSource; ///< For each block, its first entry in `sources`; then the end.
  const int* sources;     ///< Numbers of the segments that touch each block, earlier patches first.
  const Segment* segments;
  int segmentCount; ///< Without `firstSource` and `sources`, any segment may touch any block.
  const FieldRef* carried; ///< The inputs from 1 on, with the winning copy's values, or NaN.
  int carriedCount;
  int firstPosition;     ///< Where a segment's components of the positions start, if it has any.
  bool isListed = false; ///< Whether all segments are listed, and there are at most 32.
};

/// The blocks that a batch is loaded into.
struct LoadTarget : PassView {
  FieldRef field; ///< The field of input 0.
  State unusable;

  LoadTarget(const PassView& pass, const FieldRef& input, State ofProgram)
      : PassView(pass), field(input), unusable(ofProgram) {
    if (graph.samples > 0) // A graph's positions are there already.
      positions = {};
  }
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
  /// A Staging without addresses only measures how large the buffer has to be.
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

  bool inPlace = false;        ///< Whether the loader can read the caller's arrays without a copy.
  bool onGpu = false;          ///< Whether the arrays are on the GPU, so the loader finds states.
  std::size_t sampleBytes = 0; ///< The bytes of values and states, in the buffer and in `copies`.

  /// A segment for each listed patch that the loader cannot read in place. It serves for any box.
  const std::map<const Patch*, Segment>* listed = nullptr;

  /// Long rows of the `pinned` arrays skip this buffer: `copies` take them straight to `onDevice`.
  const std::set<const std::byte*>* pinned = nullptr;
  Staging* onDevice = nullptr;
  std::vector<RowsCopy> copies;

private:
  std::byte* filled_ = nullptr;
  const std::byte* read_ = nullptr;
  std::size_t used_ = 0;
};

/// Looks for one array of one segment on the device. If the values are there, it fills in the
/// source of the array's first component and returns true.
using FindResident =
    std::function<bool(const Patch&, const ArrayRef&, const Extent3& box, ComponentSource&)>;

Segment packSegment(const Patch& patch, const Extent3& box, int blockSize, Staging& staging,
                    const FindResident& findResident);

/// Describes a listed patch whose arrays, and `listing` of it, are where the loader reads them.
Segment packListed(const Patch& patch, const ListingView& listing, Staging& staging);

/// Packs the segments of `strips` into `staging`. `fields` says where the program's fields are.
LoadBatch packLoad(const Program& program, const Pass& pass, StripRange strips,
                   const std::vector<FieldRef>& fields, Staging& staging,
                   const FindResident& findResident = {});

/// A batch in which any of the segments may touch any block.
LoadBatch packSegments(const Program& program, const std::vector<Segment>& segments, int firstBlock,
                       int blocks, const std::vector<FieldRef>& fields, Staging& staging);

/// Describes the `samples` of patches whose arrays are all on the GPU, for a pass of `blocks`
/// blocks.
LoadBatch packPatches(const Program& program, const std::vector<Patch>& patches,
                      const Extent3& samples, int blocks, const std::vector<FieldRef>& fields,
                      Staging& staging);

} // namespace eddyline
