#include "Plan/Schedule.h"

namespace eddyline {
namespace {

/// The runs after `done` that the next step takes: whole rows where it can, as those copy best.
template <class F>
RunRange advance(const Pass& pass, int done, int stepBlocks, F isReady) {
  RunRange range{done, done};
  const auto rowEnds = [&] {
    return pass.run(range.last).key[0] <= pass.run(range.last - 1).key[0];
  };
  while (range.last < pass.runCount() && isReady(pass.run(range.last))) {
    const int blocks = pass.blocks(range);
    if (blocks >= stepBlocks + stepBlocks / 4 ||
        (blocks > stepBlocks - stepBlocks / 8 && rowEnds()))
      break;
    ++range.last;
  }
  return range;
}

} // namespace

std::vector<Step> schedule(const Job& job, const Pass& pass, bool loaded, int stepBlocks) {
  const int end = pass.runCount();
  if (loaded && job.results.empty()) // Nothing crosses the bus, so there is nothing to overlap.
    return {{{end, end}, std::vector(job.program.stages.size(), RunRange{0, end})}};
  std::vector<Step> steps;
  Step step{loaded ? RunRange{end, end} : RunRange{},
            std::vector<RunRange>(job.program.stages.size())};
  while (step.stages.back().last < end) {
    // All threads start staging at once, so the first steps are short, to have the bus start early.
    const int blocks =
        std::max(stepBlocks * std::min(static_cast<int>(steps.size()) + 2, 16) / 16, 1);
    step.load = advance(pass, step.load.last, blocks, [](const BlockRun&) { return true; });
    int before = step.load.last;
    for (std::size_t i = 0; i < step.stages.size(); ++i) {
      // Keys are sorted, so all that a run reads is done once the furthest key it could read is.
      const Index3 reach = job.input.inBlocks(job.program.stages[i].reach) - Index3::along(0, 1);
      step.stages[i] = advance(pass, step.stages[i].last, blocks, [&](const BlockRun& run) {
        return before == end || run.end() + reach < pass.run(before).key;
      });
      before = step.stages[i].last;
    }
    steps.push_back(step);
  }
  return steps;
}

} // namespace eddyline
