#include "Plan/Schedule.h"

namespace eddyline {
namespace {

/// The strips after `done` that the next step takes: whole rows where it can, as those copy best.
template <class F>
StripRange advance(const Pass& pass, int done, int stepBlocks, F isReady) {
  StripRange range{done, done};
  int whole = done; // Where its last row ends.
  while (range.last < pass.stripCount() && isReady(pass.strip(range.last))) {
    const int blocks = pass.blocks(range);
    if (blocks >= stepBlocks + stepBlocks / 4 ||
        (blocks > stepBlocks - stepBlocks / 8 && whole == range.last))
      break;
    if (++range.last == pass.stripCount() ||
        pass.strip(range.last).key[0] <= pass.strip(range.last - 1).key[0])
      whole = range.last;
  }
  return whole > done ? StripRange{done, whole} : range;
}

} // namespace

std::vector<Step> schedule(const Program& program, const Pass& pass, bool loaded, int stepBlocks) {
  const int end = pass.stripCount();
  if (loaded &&
      program.sampleBytes(true) == 0) // Nothing crosses the bus, so there is nothing to overlap.
    return {{{end, end}, std::vector(program.stages.size(), StripRange{0, end})}};
  std::vector<Step> steps;
  Step step{loaded ? StripRange{end, end} : StripRange{},
            std::vector<StripRange>(program.stages.size())};
  while (step.finished().last < end) {
    // All threads start staging at once, so the first steps are short, to have the bus start early.
    const int blocks =
        std::max(stepBlocks * std::min(static_cast<int>(steps.size()) + 2, 16) / 16, 1);
    step.load = advance(pass, step.load.last, blocks, [](const Strip&) { return true; });
    int before = step.load.last;
    for (std::size_t i = 0; i < step.stages.size(); ++i) {
      // Keys are sorted, so all that a strip reads is done once the furthest key it could read is.
      const Index3 reach = program.grid.inBlocks(program.stages[i].reach) - Index3::along(0, 1);
      step.stages[i] = advance(pass, step.stages[i].last, blocks, [&](const Strip& strip) {
        return before == end || strip.end() + reach < pass.strip(before).key;
      });
      before = step.stages[i].last;
    }
    steps.push_back(step);
  }
  return steps;
}

} // namespace eddyline
