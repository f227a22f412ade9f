#include "Operators/FillGaps/FillGaps.h"

#include "Grid/Threads.h"
#include "Operators/FillGaps/Gaps.h"

namespace eddyline {
namespace {

using namespace gaps;

/// MaximumDistance along each axis, but no more than any lattice is long. It is 0 along all axes if
/// every gap is within it anyway.
Index3 limitedDistance(const Domain& domain, int maximum) {
  Index3 longest{};
  for (const Lattice& lattice : domain.lattices())
    longest = Index3::generate(
        [&](int axis) { return std::max(longest[axis], lattice.size()[axis] - 1); });
  const Index3 distance =
      Index3::generate([&](int axis) { return std::min(maximum, longest[axis]); });
  return distance == longest ? Index3{} : distance;
}

/// Numbers the samples of a Problem's blocks.
struct Slots {
  const Problem& problem;

  TopologyView<3> blocks() const {
    return {problem.keys.data(), nullptr, static_cast<int>(problem.keys.size())};
  }

  Index3 keyOf(Index3 at) const { return Extent3::at(at).coarsen(problem.grid.edge()).lo; }

  std::int64_t of(int block, Index3 at) const {
    return std::int64_t{block} * problem.grid.blockSize() +
           (problem.grid.planar ? PlaneBlock::offsetOf(at) : VolumeBlock::offsetOf(at));
  }

  std::vector<std::int64_t> of(const std::vector<Index3>& samples) const {
    std::vector<std::int64_t> slots;
    for (const Index3 at : samples)
      slots.push_back(of(blocks().find(keyOf(at)), at));
    return slots;
  }

  std::vector<Index3> existingIn(const Extent3& box) const {
    std::vector<Index3> samples;
    const Extent3 keys = box.coarsen(problem.grid.edge());
    keys.lineStarts().forEach([&](Index3 first) {
      const int end = blocks().lowerBound(first + Index3::along(0, keys.size(0)));
      for (int block = blocks().lowerBound(first); block < end; ++block)
        box.intersect(Extent3::at(problem.keys[block]).refine(problem.grid.edge()))
            .forEach([&](Index3 at) {
              if ((problem.existing[of(block, at) / 32] >> of(block, at) % 32 & 1) != 0)
                samples.push_back(at);
            });
    });
    return samples;
  }
};

/// Gives the problem its blocks, masks and rim. A block may be listed several times, since passes
/// and ghosts overlap, but only one entry has any bits.
void setBlocks(Findings& findings, Problem& problem) {
  std::sort(findings.blocks.begin(), findings.blocks.end(),
            [](const GapBlock& a, const GapBlock& b) { return a.key < b.key; });
  const int words = problem.grid.blockSize() / 32;
  problem.keys = {};
  problem.existing = problem.padded = {};
  problem.rims = {};
  for (const GapBlock& block : findings.blocks) {
    if (problem.keys.empty() || problem.keys.back() != block.key)
      problem.keys.push_back(block.key);
    problem.existing.resize(problem.keys.size() * words);
    problem.padded.resize(problem.existing.size());
    const std::size_t first = problem.existing.size() - words;
    for (int word = 0; word < words; ++word) {
      problem.existing[first + word] |= block.unknown[word] | block.rim[word];
      problem.padded[first + word] |= block.rim[word];
    }
    Rim& rim = problem.rims.emplace_back(
        Rim{static_cast<std::int64_t>(problem.keys.size()) - 1, block.firstValue, {}});
    std::copy_n(block.rim, words, rim.words);
  }
  if (problem.slots() >= std::numeric_limits<int>::max())
    fail("The blocks with gaps hold ", problem.slots(),
         " samples on one rank, and the limit is 2^31. Set MaximumDistance, or use more ranks.");
}

/// Backwards, so that the first copy of a sample has the last word, as it has in a pass.
std::vector<Vector<double>> positionsOf(const Slots& slots, int threads) {
  const std::vector<Patch>& patches = slots.problem.grid.patches;
  std::vector<Vector<double>> positions(slots.problem.slots());
  for (auto patch = patches.rbegin(); patch != patches.rend(); ++patch) {
    const std::vector<Index3> samples = slots.existingIn(patch->extent);
    parallelFor(threads, static_cast<std::int64_t>(samples.size()), [&](std::int64_t i) {
      positions[slots.of(slots.blocks().find(slots.keyOf(samples[i])), samples[i])] =
          pointAt(*patch, samples[i]);
    });
  }
  return positions;
}

BlockGrid<3> solveOnGrid(Run& run, Findings findings, Problem problem, Convergence& worst) {
  if (run.combine(findings.seamBalance, std::plus<>{}) != 0)
    run.warn("PeriodicEndsCoincide says that the last samples repeat the first, but they have "
             "other gaps or walls. The first stand for both in filling. Check that property.");
  problem.rimValues = std::move(findings.rimValues);
  setBlocks(findings, problem);
  const Slots slots{problem};
  const GhostExchange exchange =
      run.ghostsOf(problem.grid, [&](const Extent3& box) { return slots.existingIn(box); });
  for (const Index3 at : exchange.ghosts())
    if (const Index3 key = slots.keyOf(at);
        findings.blocks.empty() || findings.blocks.back().key != key)
      findings.blocks.push_back({{key, {}}, {}, {}, 0});
  if (!exchange.ghosts().empty())
    setBlocks(findings, problem);
  problem.sent = slots.of(exchange.sent());
  problem.ghosts = slots.of(exchange.ghosts());
  for (const std::int64_t slot : problem.ghosts) {
    problem.existing[slot / 32] |= 1U << slot % 32;
    problem.padded[slot / 32] |= 1U << slot % 32;
  }
  if (problem.grid.curved)
    problem.positions = positionsOf(slots, run.threads());

  const AnyContext any = run.reserve(problem.solverBytes(), "Filling these gaps");
  const std::size_t traffic = problem.slots() / 4 + 8 * problem.rimValues.onHost.size();
  run.countTraffic(traffic + sizeof(Vector<double>) * problem.positions.size(), traffic);
  const Link link{[&](double value) { return run.combine(value, std::plus<>{}); },
                  [&](double value) { return run.combine(value, Larger{}); },
                  [&](const std::vector<double>& values) {
                    run.countTraffic(8 * problem.ghosts.size(), 8 * values.size());
                    return exchange(values);
                  },
                  [&] { run.advance(0.02); }};
  return std::visit([&](auto* context) { return solve(*context, problem, link, worst); }, any);
}

void fill(const FillGaps& settings, Run& run) {
  const Domain::Input input = run.domain().inputs()[0];
  std::vector<FieldSpec> results{namedField(settings.name, input.components, input.resultType),
                                 {{1, ScalarType::uint8}, "Was Filled"}};
  if (settings.detectsOutliers)
    results.push_back({{1, ScalarType::uint8}, "Outlier"});
  checkNames(results);
  // Returns the field that marks them, or -1.
  const auto testForOutliers = [&](Program& program) {
    if (!settings.detectsOutliers)
      return -1;
    const int field = program.addField({{1, ScalarType::uint8}});
    program.addSweep(OutlierStencil{settings.outlierThreshold, settings.outlierNoise},
                     program.grid.toGrid(Index3::filled(OutlierStencil::reach)), 0, {field});
    return field;
  };
  const Index3 distance = limitedDistance(run.domain(), settings.maximumDistance);

  Programs search = run.write([&](Program& program) {
    program.unusable = wallState;
    testForOutliers(program);
    // At worst, all values are on the rim.
    program.consumer = {program.grid.toGrid(Index3::filled(1)),
                        2 + sizeof(double) * input.components, program.grid.toGrid(distance)};
  });
  std::vector<Findings> findings(search.all.size(),
                                 {{}, {}, {}, std::vector<ValueRange>(input.components)});
  const auto isLimited = [&](std::size_t grid) {
    return search.all[grid].consumer.moreHalo != Index3{};
  };
  run.compute(search, 0.2, [&](PassFields pass, int grid) {
    const auto find = [&](auto* context) {
      Buffer<std::uint32_t> masks;
      if (settings.detectsOutliers)
        masks = makeGapsOf(*context, pass.fields.back(), pass);
      findGaps(*context, pass, isLimited(grid), findings[grid]);
    };
    std::visit(find, pass.context);
  });
  search.onlyPass.reset();
  for (std::size_t grid = 0; grid < findings.size(); ++grid)
    if (isLimited(grid))
      dropFarGaps(findings[grid], search.all[grid].grid.planar, search.all[grid].consumer.moreHalo,
                  run.threads());

  std::vector<ValueRange> ranges(input.components);
  for (std::size_t c = 0; c < ranges.size(); ++c) {
    for (const Findings& found : findings)
      ranges[c] = ranges[c] + found.ranges[c];
    ranges[c] = run.combine(ranges[c], std::plus<>{});
  }
  Convergence worst;
  std::map<const GridInput*, BlockGrid<3>> solutions;
  for (const Program& program : search.all)
    solutions.emplace(&program.grid,
                      solveOnGrid(run, std::move(findings[solutions.size()]),
                                  {program.grid, input.resultType, settings.tolerance, ranges},
                                  worst));

  Programs merge = run.write([&](Program& program) {
    program.unusable = wallState;
    MergeStencil stencil{{}, nullptr, {}, testForOutliers(program)};
    for (const auto& [grid, solution] : solutions) {
      program.heldBytes += solution.bytes();
      if (grid == &program.grid)
        stencil = {solution.topology(), solution.mask(0), solution.fieldViews()[0],
                   stencil.outliers};
    }
    std::vector<int> outputs;
    for (const FieldSpec& result : results)
      outputs.push_back(program.addResult(result));
    program.addSweep(stencil, {}, 0, outputs).alsoReads = {std::max(stencil.outliers, 0)};
  });
  run.compute(merge, 1);
  if (!(worst.errorBound <= settings.tolerance))
    run.warn(text("Filling did not converge: after ", worst.iterations,
                  " iterations the residual is ", worst.residual,
                  " of the range, so the error is only known to be below ", worst.errorBound,
                  " of it, and Tolerance is ", settings.tolerance,
                  ". Raise Tolerance, or set MaximumDistance."));
}

} // namespace

void FillGaps::apply(Run& run) const {
  if (maximumDistance < 0)
    fail("MaximumDistance is ", maximumDistance, ". Give it in samples, or 0 to fill everywhere.");
  if (!(tolerance > 0))
    fail("Tolerance is ", tolerance, ". Give a share of the data's range above 0, such as 1e-5.");
  if (detectsOutliers && !(outlierThreshold > 0))
    fail("OutlierThreshold is ", outlierThreshold, ". Give a number above 0, such as 2.");
  if (detectsOutliers && !(outlierNoise >= 0 || outlierNoise == -1))
    fail("OutlierNoise is ", outlierNoise,
         ". Give the noise in the array's unit, such as 0.1 for pixels, or -1 to find it from the "
         "data.");
  if (run.domain().isSheared())
    fail("Laplace's equation on an image needs axes at right angles, and its direction matrix is "
         "sheared. Make it curvilinear with Image Data To Point Set.");
  run.attempt([&] { fill(*this, run); });
}

} // namespace eddyline
