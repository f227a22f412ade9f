// Results on their way out of blocks.
#pragma once

#include "Plan/Pass.h"

namespace eddyline {

/// Copies one result, for the part of one patch in one strip, into an array of tuples.
struct StoreTask {
  Extent3 box;
  int firstBlock; ///< The block that holds box.lo. The box's other blocks follow it.
  FieldRef field;
  std::byte* tuples;
  FlatIndex<3> index;       ///< Takes a sample to the number of its tuple.
  std::size_t extremes = 0; ///< The array's first entry in Job::extremes.

  /// Calls `visit(Word{})` with a type of the values' size, which is 1, 4 or 8 bytes.
  EDDYLINE_EITHER_SIDE
  template <class F>
  EDDYLINE_HD void withWord(F visit) const {
    wordBytes() == 8 ? visit(double{}) : wordBytes() == 4 ? visit(float{}) : visit(std::uint8_t{});
  }

  EDDYLINE_HD int wordBytes() const { return bytesOf(field.type); }
  EDDYLINE_HD std::byte* address(Index3 sample) const {
    return tuples + index(sample) * field.components * wordBytes();
  }
};

/// Copies the results of one sample of a listed patch from their blocks to its tuple.
template <class Shape>
EDDYLINE_HD void storeTuple(const FieldRef& field, Slot slot, std::byte* tuples, Listed sample) {
  if (!sample.getsResults())
    return;
  StoreTask{{}, 0, field, tuples, {}}.withWord([&](auto zero) {
    using Word = decltype(zero);
    for (int c = 0; c < field.components; ++c)
      reinterpret_cast<Word*>(tuples)[std::int64_t{sample.tuple} * field.components + c] =
          field.plane<Shape, Word>(slot.block, c)[slot.offset];
  });
}

/// Calls `visit(task, target)` for each StoreTask of one strip, given the program's `fields`.
/// Listed patches have none.
template <class F>
void forEachStoreTask(const Job& job, const Pass& pass, int number,
                      const std::vector<FieldRef>& fields, F visit) {
  const Strip& strip = pass.strip(number);
  if (!strip.own)
    return;
  pass.forEachSegment(number, [&](const Patch& patch, const Extent3& box) {
    const int firstBlock =
        strip.firstBlock + floorDiv(box.lo[0], job.grid().edge()[0]) - strip.key[0];
    for (std::size_t field = 0; field < fields.size() && patch.leaf >= 0 && !patch.listing; ++field)
      if (const int result = job.program.fields[field].result; result >= 0) {
        const ResultTarget& target = job.results[result];
        visit(StoreTask{box, firstBlock, fields[field], target.tuples(patch.leaf), patch.index,
                        target.extremesOf(patch.leaf)},
              target);
      }
  });
}

} // namespace eddyline
