#include "Plan/Schedule.h"

namespace eddyline {
namespace {

/// The strips after `done` that the next round takes: whole rows where it can, as those copy best.
template <class F>
StripRange advance(const Pass& pass, int done, int roundBlocks, F isReady) {
  StripRange range{done, done};
  int whole = done; // Where the range's last complete row ends.
  while (range.last < pass.stripCount() && isReady(pass.strip(range.last))) {
    const int blocks = pass.blocks(range);
    if (blocks >= roundBlocks + roundBlocks / 4 ||
        (blocks > roundBlocks - roundBlocks / 8 && whole == range.last))
      break;
    if (++range.last == pass.stripCount() ||
        pass.strip(range.last).key[0] <= pass.strip(range.last - 1).key[0])
      whole = range.last;
  }
  return whole > done ? StripRange{done, whole} : range;
}

} // namespace

std::vector<Round> schedule(const Program& program, const Pass& pass, bool loaded,
                            int roundBlocks) {
  const int end = pass.stripCount();
  if (loaded &&
      program.sampleBytes(true) == 0) // Nothing crosses the bus, so there is nothing to overlap.
    return {{{end, end}, std::vector(program.stages.size(), StripRange{0, end})}};
  std::vector<Round> rounds;
  Round round{loaded ? StripRange{end, end} : StripRange{},
              std::vector<StripRange>(program.stages.size())};
  while (round.finished().last < end) {
    // All threads start staging at once, so the first rounds are short, to start the bus early.
    const int blocks =
        std::max(roundBlocks * std::min(static_cast<int>(rounds.size()) + 2, 16) / 16, 1);
    round.load = advance(pass, round.load.last, blocks, [](const Strip&) { return true; });
    int before = round.load.last;
    for (std::size_t i = 0; i < round.stages.size(); ++i) {
      // Keys are sorted, so all that a strip reads is done once the furthest key it could read is.
      const Index3 reach = program.grid.inBlocks(program.stages[i].reach) - Index3::along(0, 1);
      round.stages[i] = advance(pass, round.stages[i].last, blocks, [&](const Strip& strip) {
        return before == end || strip.end() + reach < pass.strip(before).key;
      });
      before = round.stages[i].last;
    }
    rounds.push_back(round);
  }
  return rounds;
}

} // namespace eddyline
