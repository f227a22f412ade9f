#include "Cpu/Kernels.h"
#include "Domain/Listed/ListedBlock.h"
#include "Platform/Real.h"
#include "Platform/Vectorised.h"

#include <algorithm>

namespace eddyline::host {
namespace {

template <class Shape, class Real>
class BlockLoader {
public:
  explicit BlockLoader(const LoadTarget& target)
      : target_(target), components_(target.field.components), rival_(components_ * size) {}

  LoadCounts counts;

  void load(const LoadBatch& batch, int number) {
    const int block = batch.firstBlock + number;
    const Extent3 extent = Shape::extentOf(target_.topology.keys[block]);
    Real* const planes = target_.field.plane<Shape, Real>(block, 0);
    const int* source = batch.sources + batch.firstSource[number];
    const int* const end = batch.sources + batch.firstSource[number + 1];
    const bool isPlaced =
        target_.positions.data == nullptr || loadPositions(batch, source, end, block);

    if (source == end || !batch.segments[*source].box.contains(extent)) {
      std::fill_n(planes, components_ * size, Real{0});
    } else if (const Segment& only = batch.segments[*source];
               source + 1 == end && isPlaced && only.states == nullptr && only.listing == nullptr &&
               batch.carriedCount == 0) {
      readValues(only.components, components_, extent, planes);
      if (allOrdinary(planes)) {
        std::fill_n(wordsOf(target_.valid, block), Shape::maskWords, ~0U);
        std::fill_n(wordsOf(target_.sound, block), Shape::maskWords, ~0U);
        std::fill_n(wordsOf(target_.owned, block), Shape::maskWords, only.counted ? ~0U : 0);
        std::fill_n(wordsOf(target_.gaps, block), Shape::maskWords, 0);
        std::fill_n(wordsOf(target_.hiddenCells, block), Shape::maskWords, 0);
        counts.validSamples += only.counted ? size : 0;
        return;
      }
    }
    for (const FieldRef* field = batch.carried; field != batch.carried + batch.carriedCount;
         ++field)
      field->write<Shape, double>(
          block, 0, [&](auto* first) { std::fill_n(first, field->components * size, NAN); });
    std::fill_n(best_, size, absentState);
    std::fill_n(counted_, size, 0);
    std::fill_n(unusableCopy_, size, 0);
    std::fill_n(hiddenCell_, size, 0);
    anyHuge_ = 0;
    for (Real* into = planes; source != end; ++source, into = rival_.data()) {
      const Segment& segment = batch.segments[*source];
      read(segment, segment.box.intersect(extent), into);
      if (into != planes)
        takeBetter(planes);
      if (batch.carriedCount > 0)
        carry(batch, segment, segment.box.intersect(extent), block);
      const std::uint8_t counted = segment.counted ? 1 : 0;
      const State unusable = target_.unusable;
#pragma omp simd
      for (int s = 0; s < size; ++s) {
        counted_[s] = states_[s] < best_[s] ? counted : counted_[s];
        best_[s] = smaller(best_[s], states_[s]);
        unusableCopy_[s] |= isUnflaggedAnd(unusable, states_[s]) ? 1 : 0;
      }
    }
    for (int i = 0; i < target_.positions.components * size && !isPlaced; ++i)
      best_[i % size] |= isFinite(target_.positions.plane<Shape, Real>(block, 0)[i])
                             ? 0
                             : invalidState | wallState;
    finish(block, planes);
  }

private:
  static constexpr int size = Shape::size;
  static constexpr int width = Shape::edge(0);
  /// Prefetch distance in samples. A block's lines are more streams than the hardware follows.
  static constexpr int ahead = 4 * width;
  static constexpr auto hugeValue = static_cast<Real>(missing::hugeValue);

  static std::uint32_t* wordsOf(std::uint32_t* mask, int block) {
    return MaskView<Shape>{mask}.of(block);
  }

  /// Calls `visit(index(start), offset)` for the start of each line of `part`.
  template <class F>
  static void forEachLine(const FlatIndex<3>& index, const Extent3& part, F visit) {
    const std::int64_t first = index(part.lo);
    const int corner = Shape::offsetOf(part.lo);
    const Index3 lines = part.size();
    for (int z = 0; z < lines[2]; ++z)
      for (int y = 0; y < lines[1]; ++y)
        visit(first + y * index.stride[1] + z * index.stride[2],
              corner + y * width + z * Shape::stride(2));
  }

  /// Converts a component of any type and layout to `plane`, at samples for which `takes(offset)`.
  template <class To, class F>
  __attribute__((noinline)) static void convert(const Extent3& part, const ComponentSource& source,
                                                To* plane, F takes) {
    withScalar(source.type, [&](auto zero) {
      const std::int64_t stride = source.offsets.stride[0] / static_cast<int>(sizeof zero);
      const int count = part.size(0);
      forEachLine(source.offsets, part, [&](std::int64_t bytes, int offset) {
        const auto* const values = reinterpret_cast<const decltype(zero)*>(source.data + bytes);
#pragma omp simd safelen(1)
        for (int x = 0; x < count; ++x)
          if (takes(offset + x))
            plane[offset + x] = static_cast<To>(values[x * stride]);
      });
    });
  }

  /// Like convert(), for the samples in listed_.
  template <class To, class F>
  __attribute__((noinline)) void gather(const ComponentSource& source, To* plane, F takes) const {
    withScalar(source.type, [&](auto zero) {
      const std::int64_t stride = source.offsets.stride[0];
      listed_.forEach(source.data, stride, [&](int offset, Listed listed) {
        if (takes(offset))
          plane[offset] = static_cast<To>(
              *reinterpret_cast<const decltype(zero)*>(source.data + listed.tuple * stride));
      });
    });
  }

  /// Loads the segment's inputs from 1 on, at the samples of which it has the best copy so far.
  __attribute__((noinline)) void carry(const LoadBatch& batch, const Segment& segment,
                                       const Extent3& part, int block) const {
    const ComponentSource* source = segment.components + components_;
    for (const FieldRef* field = batch.carried; field != batch.carried + batch.carriedCount;
         ++field)
      for (int c = 0; c < field->components; ++c, ++source)
        field->write<Shape, double>(block, c, [&](auto* plane) {
          const auto isBetter = [&](int s) { return states_[s] < best_[s]; };
          segment.listing != nullptr ? gather(*source, plane, isBetter)
                                     : convert(part, *source, plane, isBetter);
        });
  }

  /// Loads the positions backwards, so that the first segment wins. Returns whether all are finite.
  bool loadPositions(const LoadBatch& batch, const int* first, const int* last, int block) const {
    const Extent3 extent = Shape::extentOf(target_.topology.keys[block]);
    const int components = target_.positions.components;
    Real* const planes = target_.positions.plane<Shape, Real>(block, 0);
    if (first == last || !batch.segments[*first].box.contains(extent))
      std::fill_n(planes, components * size, Real{0});
    while (last != first) {
      const Segment& segment = batch.segments[*--last];
      const Extent3 part = segment.box.intersect(extent);
      readValues(segment.components + batch.firstPosition, components, part, planes);
      for (int c = 0; c < 3; ++c)
        if (segment.translation[c] != 0)
          part.forEach([&](Index3 at) {
            Real& position = planes[c * size + Shape::offsetOf(at)];
            position = static_cast<Real>(position + segment.translation[c]);
          });
    }
    int others = 0;
    for (int s = 0; s < components * size; ++s)
      others |= isFinite(planes[s]) ? 0 : 1;
    return others == 0;
  }

  static void readValues(const ComponentSource* sources, int count, const Extent3& part,
                         Real* planes) {
    constexpr ScalarType own = sizeof(Real) == 4 ? ScalarType::float32 : ScalarType::float64;
    for (int c = 0; c < count; ++c) {
      const ComponentSource& source = sources[c];
      const bool wholeRows = source.type == own && part.size(0) == width;
      const std::int64_t stride = source.offsets.stride[0];
      Real* const plane = planes + c * size;
      if (wholeRows && source.adjacent == 3 && stride == 3 * sizeof(Real)) {
        // Reads all three components at once, by shuffles.
        forEachLine(source.offsets, part, [&](std::int64_t bytes, int offset) {
          const auto* const from = reinterpret_cast<const Real*>(source.data + bytes);
          Real* const to = plane + offset;
          prefetch(from + 3 * ahead, 3 * width);
#pragma omp simd simdlen(4) // Wider shuffles cross lanes, which some CPUs do slowly.
          for (int x = 0; x < width; ++x) {
            to[x] = from[3 * x];
            to[size + x] = from[3 * x + 1];
            to[2 * size + x] = from[3 * x + 2];
          }
        });
        c += 2;
      } else if (wholeRows && stride == sizeof(Real)) {
        forEachLine(source.offsets, part, [&](std::int64_t bytes, int offset) {
          const auto* const from = reinterpret_cast<const Real*>(source.data + bytes);
          prefetch(from + ahead, width);
          memcpy(plane + offset, from, width * sizeof(Real));
        });
      } else {
        convert(part, source, plane, [](int) { return true; });
      }
    }
  }

  __attribute__((noinline)) void readStates(const Segment& segment, const Extent3& part) {
    static constexpr std::uint8_t none[width] = {};
    const int count = part.size(0);
    forEachLine(FlatIndex<3>::over(segment.box), part, [&](std::int64_t tuple, int offset) {
      const std::uint8_t* const states = segment.states != nullptr ? segment.states + tuple : none;
      count == width ? memcpy(states_ + offset, states, width)
                     : memcpy(states_ + offset, states, count);
    });
  }

  /// Writes the segment's values to `planes`, and sets states_ for the whole block.
  void read(const Segment& segment, const Extent3& part, Real* planes) {
    const bool plain =
        segment.states == nullptr && segment.listing == nullptr && part.count() == size;
    std::fill_n(states_, size, plain ? 0 : absentState);
    if (segment.listing != nullptr) {
      listed_.find(*segment.listing, part);
      std::fill_n(planes, components_ * size, Real{0});
      for (int c = 0; c < components_; ++c)
        gather(segment.components[c], planes + c * size, [](int) { return true; });
      for (int i = 0; i < listed_.count; ++i)
        states_[listed_.offsets[i]] = listed_.listed[i].state(segment.states);
    } else {
      readValues(segment.components, components_, part, planes);
      if (!plain)
        readStates(segment, part);
    }
#pragma omp simd
    for (int s = 0; s < size; ++s) {
      hiddenCell_[s] |= states_[s] / hiddenCellState;
      states_[s] &= absentState;
    }
    if (allOrdinary(planes))
      return;
    alignas(64) std::uint8_t doubtful[size] = {};
    for (int c = 0; c < components_; ++c) {
#pragma omp simd
      for (int s = 0; s < size; ++s) {
        states_[s] |= isFinite(planes[c * size + s]) ? 0 : invalidState;
        doubtful[s] |= missing::isOrdinary(planes[c * size + s]) ? 0 : 1;
      }
    }
    int anyDoubtful = 0;
    for (int s = 0; s < size; ++s)
      anyDoubtful |= doubtful[s] &= ~states_[s] & invalidState;
    if (anyDoubtful != 0)
      markFillValues(segment, planes, doubtful);
    int huge = 0;
    for (int s = 0; s < components_ * size; ++s)
      huge |= std::abs(planes[s]) >= hugeValue ? 1 : 0;
    anyHuge_ |= huge;
  }

  __attribute__((noinline)) void markFillValues(const Segment& segment, const Real* planes,
                                                const std::uint8_t* doubtful) {
    for (int s = 0; s < size; ++s)
      if (doubtful[s] != 0 &&
          missing::isMarked(
              components_, [&](int c) -> double { return planes[c * size + s]; },
              [&](int c) { return segment.components[c].group; }))
        states_[s] |= invalidState;
  }

  bool allOrdinary(const Real* planes) const {
    const auto all = [&](auto test) {
      int others = 0;
      for (int s = 0; s < components_ * size; ++s)
        others |= test(planes[s]) ? 0 : 1;
      return others == 0;
    };
    return all([](Real value) { return std::abs(value) < missing::smallestMark; }) ||
           all([](Real value) { return missing::isOrdinary(value); });
  }

  void takeBetter(Real* planes) const {
    const Real* const rival = rival_.data();
    for (int c = 0; c < components_; ++c) {
#pragma omp simd
      for (int s = 0; s < size; ++s) {
        const Real theirs = rival[c * size + s];
        const Real ours = planes[c * size + s];
        planes[c * size + s] = states_[s] < best_[s] ? theirs : ours;
      }
    }
  }

  void finish(int block, const Real* planes) {
    const State unusable = target_.unusable;
    unsigned valid = 0;
    std::uint8_t shadowed = 0, sound[size];
    for (int s = 0; s < size; ++s) {
      shadowed |= (best_[s] & unusable) == 0 ? unusableCopy_[s] : 0;
      states_[s] = (best_[s] & (invalidState | wallState)) == invalidState ? 1 : 0;
      sound[s] = best_[s] < borrowedState ? ~best_[s] & invalidState : 0;
      best_[s] = ~best_[s] & invalidState;
      valid += best_[s] & counted_[s];
    }
    double hugest = 0;
    for (int i = 0; i < components_ * size && anyHuge_ != 0; ++i)
      if (best_[i % size] != 0 && std::abs(planes[i]) >= hugeValue)
        hugest = larger<double>(hugest, std::abs(planes[i]));
    counts += {valid, bitCast<unsigned long long>(hugest), shadowed, 0};
    gatherBits(hiddenCell_, wordsOf(target_.hiddenCells, block));
    gatherBits(best_, wordsOf(target_.valid, block));
    gatherBits(sound, wordsOf(target_.sound, block));
    gatherBits(counted_, wordsOf(target_.owned, block));
    gatherBits(states_, wordsOf(target_.gaps, block));
  }

  /// Packs bytes of 0 or 1 into bits. The product gathers eight bytes' low bits in its top byte.
  static void gatherBits(const std::uint8_t* flags, std::uint32_t* words) {
    auto* const bytes = reinterpret_cast<std::uint8_t*>(words);
    for (int row = 0; row < size / 8; ++row) {
      std::uint64_t eight = 0;
      memcpy(&eight, flags + 8 * row, sizeof eight);
      bytes[row] = static_cast<std::uint8_t>(eight * 0x0102040810204080 >> 56);
    }
  }

  const LoadTarget& target_;
  int components_;
  std::vector<Real> rival_;   ///< The values of a later segment.
  ListedBlock<Shape> listed_; ///< The samples of the listed segment that was read last.
  alignas(64) std::uint8_t states_[size]{};
  std::uint8_t best_[size]{};
  std::uint8_t counted_[size]{};
  std::uint8_t unusableCopy_[size]{};
  std::uint8_t hiddenCell_[size]{};
  int anyHuge_ = 0;
};

} // namespace

LoadCounts load(const LoadTarget& target, const LoadBatch& batch) {
  LoadCounts counts;
  withTypes(target.planar, target.field.isDouble(), [&](auto shape, auto real) {
    BlockLoader<decltype(shape), decltype(real)> loader(target);
    for (int number = 0; number < batch.blocks; ++number)
      vectorised([&] { loader.load(batch, number); });
    counts = loader.counts;
  });
  return counts;
}

} // namespace eddyline::host
