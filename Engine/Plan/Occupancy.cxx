#include "Plan/Occupancy.h"

#include "Domain/Samples.h"
#include "Grid/Threads.h"

#include <algorithm>

namespace eddyline {
namespace {

/// Calls `visit(patch, row, seat)` in parallel for each row of blocks that a patch touches, unless
/// that is listed.
template <class F>
void forEachBlockRow(const GridInput& input, int threads, F visit) {
  std::vector<std::int64_t> rowsBefore{0};
  for (const Patch& patch : input.patches)
    rowsBefore.push_back(
        rowsBefore.back() +
        (patch.listing ? 0 : patch.extent.coarsen(input.edge()).lineStarts().count()));
  parallelForSeats(threads, rowsBefore.back(), [&](std::int64_t row, int seat) {
    const auto number =
        std::upper_bound(rowsBefore.begin(), rowsBefore.end(), row) - rowsBefore.begin() - 1;
    const Patch& patch = input.patches[number];
    const Extent3 keys = patch.extent.coarsen(input.edge());
    visit(patch, BlockSpan{keys.lineStarts().point(row - rowsBefore[number]), keys.size(0)}, seat);
  });
}

/// Looks for used blocks. Each thread has a scanner of its own, which keeps its buffers.
class alignas(64) RowScanner {
public:
  std::vector<BlockSpan> found;
  State unusable = invalidState;

  void scan(const Patch& patch, BlockSpan row, Index3 edge) {
    undecided_.assign(1, row);
    const Extent3 lines = row.keys().refine(edge).intersect(patch.extent).lineStarts();
    for (std::int64_t line = 0; line < lines.count() && !undecided_.empty(); ++line) {
      remaining_.clear();
      for (const BlockSpan& span : undecided_)
        scanLine(patch, span, edge, lines.point(line));
      undecided_.swap(remaining_);
    }
  }

private:
  static void append(std::vector<BlockSpan>& spans, Index3 key) {
    if (!spans.empty() && spans.back().end() == key)
      ++spans.back().length;
    else
      spans.push_back({key, 1});
  }

  void scanLine(const Patch& patch, BlockSpan span, Index3 edge, Index3 start) {
    const Extent3 box = span.keys().refine(edge).intersect(patch.extent);
    start[0] = box.lo[0];
    states_.resize(box.size(0));
    readValidity(patch, start, box.size(0), states_.data());
    const auto allUnusable = [&](int from, int to) {
      std::uint8_t common = unusable;
      for (int x = std::max(from, box.lo[0]); x < std::min(to, box.hi[0]); ++x)
        common &= states_[x - box.lo[0]];
      return common != 0;
    };
    if (allUnusable(box.lo[0], box.hi[0]))
      return remaining_.push_back(span);
    for (Index3 key = span.key; key != span.end(); ++key[0])
      append(allUnusable(key[0] * edge[0], (key[0] + 1) * edge[0]) ? remaining_ : found, key);
  }

  std::vector<BlockSpan> undecided_;
  std::vector<BlockSpan> remaining_;
  std::vector<std::uint8_t> states_;
};

/// All blocks of a listed patch count as used, since its values lie too scattered for a quick look.
BlockSet blocksOfListed(const Patch& patch, Index3 edge) {
  std::vector<BlockSpan> spans;
  for (const Extent3& box : boxesIn(patch, patch.extent)) {
    const Extent3 keys = box.coarsen(edge);
    keys.lineStarts().forEach([&](Index3 key) { spans.push_back({key, keys.size(0)}); });
  }
  return BlockSet(std::move(spans));
}

void fillResults(const Job& job, const Patch& patch, std::int64_t first, std::int64_t count) {
  for (const FieldSpec& field : job.program.fields)
    if (field.result >= 0)
      fillTuples(field, job.results[field.result].tuples(patch.leaf) + first * field.sampleBytes(),
                 count, job.fill);
}

/// Widens the results' extremes by their tuple with that number.
void addExtremesAt(const Job& job, const Patch& patch, std::int64_t tuple) {
  for (const FieldSpec& field : job.program.fields)
    if (field.result >= 0 && job.extremes != nullptr) {
      const ResultTarget& target = job.results[field.result];
      addExtremes(field, target.tuples(patch.leaf) + tuple * field.sampleBytes(), 1,
                  &(*job.extremes)[target.extremesOf(patch.leaf)]);
    }
}

void fillUnusedBlocks(const Job& job, const BlockSet& used) {
  forEachBlockRow(job.grid(), job.threads, [&](const Patch& patch, BlockSpan row, int) {
    if (patch.leaf < 0)
      return;
    used.partition(row, [&](BlockSpan span, bool isUsed) {
      const Extent3 box = span.keys().refine(job.grid().edge()).intersect(patch.extent);
      if (isUsed)
        return;
      box.lineStarts().forEach(
          [&](Index3 start) { fillResults(job, patch, patch.index(start), box.size(0)); });
      addExtremesAt(job, patch, patch.index(box.lo));
    });
  });
}

void fillShadowedSamples(const Job& job) {
  const auto fillIn = [&](const Patch& patch, const Extent3& box) {
    std::vector<std::uint8_t> states(box.size(0));
    box.lineStarts().forEach([&](Index3 start) {
      readValidity(patch, start, box.size(0), states.data());
      for (int x = 0; x < box.size(0); ++x)
        if (isUnflaggedAnd(job.program.unusable, states[x]))
          fillResults(job, patch, patch.index(start) + x, 1);
    });
  };
  forEachBlockRow(job.grid(), job.threads, [&](const Patch& patch, BlockSpan row, int) {
    if (patch.leaf >= 0)
      fillIn(patch, row.keys().refine(job.grid().edge()).intersect(patch.extent));
  });
  for (const Patch& patch : job.grid().patches)
    if (patch.listing && patch.leaf >= 0)
      fillIn(asRow(patch), asRow(patch).extent);
  // The results that were overwritten may have been the extreme ones.
  for (const Patch& patch : job.grid().patches)
    for (const FieldSpec& field : job.program.fields)
      if (field.result >= 0 && patch.leaf >= 0 && job.extremes != nullptr) {
        const ResultTarget& target = job.results[field.result];
        const std::vector<Extremes> found = // A mesh's array is not complete yet.
            findExtremes(field, target.tuples(patch.leaf),
                         patch.listing ? 0 : target.sizes[patch.leaf], job.threads);
        std::copy(found.begin(), found.end(), &(*job.extremes)[target.extremesOf(patch.leaf)]);
      }
}

} // namespace

Occupancy::Occupancy(BlockSet usedBlocks, const Program& program)
    : used(std::move(usedBlocks)), all(used) {
  // An empty block matters if a stage spreads values to it, and later stages can take those values
  // on to a used block.
  const Extent3 bounds = used.bounds();
  BlockSet reached = used;
  for (const Stage& stage : program.stages) {
    if (!stage.spreads ||
        used.count(bounds) == 1.0 * bounds.size(0) * bounds.size(1) * bounds.size(2))
      continue;
    reached = reached.dilate(program.grid.inBlocks(stage.reach), bounds)
                  .intersect(used.dilate(program.blocksReadAfter(stage), bounds));
    all = all.unite(reached);
  }
}

BlockSet findUsedBlocks(const Program& program, int threads) {
  std::vector<RowScanner> scanners(threads);
  for (RowScanner& scanner : scanners)
    scanner.unusable = program.unusable;
  forEachBlockRow(program.grid, threads, [&](const Patch& patch, BlockSpan row, int seat) {
    scanners[seat].scan(patch, row, program.grid.edge());
  });
  std::vector<const Patch*> listed;
  for (const Patch& patch : program.grid.patches)
    if (patch.listing)
      listed.push_back(&patch);
  const auto count = static_cast<std::int64_t>(threads + listed.size());
  std::vector<BlockSet> sets(count);
  parallelFor(threads, count, [&](std::int64_t i) {
    sets[i] = i < threads ? BlockSet(std::move(scanners[i].found))
                          : blocksOfListed(*listed[i - threads], program.grid.edge());
  });
  for (std::int64_t apart = 1; apart < count; apart *= 2)
    parallelFor(threads, ceilDiv(count - apart, 2 * apart), [&](std::int64_t i) {
      sets[2 * apart * i] = sets[2 * apart * i].unite(sets[2 * apart * i + apart]);
    });
  return sets[0];
}

void fillTuples(FieldType type, std::byte* tuples, std::int64_t count, double fill) {
  withScalar(type.type, [&](auto zero) {
    using T = decltype(zero);
    std::fill_n(reinterpret_cast<T*>(tuples), count * type.components,
                std::is_floating_point_v<T> ? static_cast<T>(fill)
                                            : static_cast<T>(std::is_signed_v<T> ? -1 : 0));
  });
}

void fillInvalidSamples(const Job& job, const BlockSet& used, LoadCounts loaded) {
  if (job.results.empty())
    return;
  fillUnusedBlocks(job, used);
  if (loaded.shadowed != 0)
    fillShadowedSamples(job);
}

} // namespace eddyline
