// Results on their way out of blocks.
#pragma once

#include "Plan/Pass.h"

namespace eddyline {

/// Copies one result, for the part of one patch in one run, into an array of tuples.
struct StoreTask {
  Extent3 box;
  int firstBlock; ///< The block that holds box.lo. The others follow it.
  FieldRef field;
  std::byte* tuples;
  FlatIndex<3> index; ///< Numbers the tuples.

  EDDYLINE_HD int wordBytes() const { return field.isDouble ? 8 : 4; }
  EDDYLINE_HD std::byte* address(Index3 sample) const {
    return tuples + index(sample) * field.components * wordBytes();
  }
};

/// Calls `visit(task, target)` for all that one run stores. `fields` are the program's.
template <class F>
void forEachStoreTask(const Job& job, const Pass& pass, int number,
                      const std::vector<FieldRef>& fields, F visit) {
  const BlockRun& run = pass.run(number);
  if (!run.own)
    return;
  pass.forEachPiece(job.input, number, [&](const Patch& patch, const Extent3& box) {
    const int firstBlock = run.firstBlock + floorDiv(box.lo[0], job.input.edge()[0]) - run.key[0];
    for (std::size_t field = 0; field < fields.size() && patch.leaf >= 0; ++field)
      if (const int result = job.program.fields[field].result; result >= 0) {
        const ResultTarget& target = job.results[result];
        visit(StoreTask{box, firstBlock, fields[field], target.tuples(patch.leaf), patch.index},
              target);
      }
  });
}

} // namespace eddyline
