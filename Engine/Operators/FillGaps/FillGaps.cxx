// Replaces gaps by the solution of Laplace's equation. One program finds the gaps and the valid
// samples around them, and only those blocks are solved on. A second program merges the solution
// with the valid samples.
#include "Settings/FillGaps.h"

#include "Front/Filter.h"
#include "Operators/FillGaps/Gaps.h"

namespace eddyline {
namespace gaps {
namespace {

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

class FillGaps : public Filter {
public:
  explicit FillGaps(const FillGapsSettings& settings)
      : Filter(settings.needs, settings.array), settings_(settings) {
    if (settings.detectOutliers && !(settings.outlierNoise >= 0 || settings.outlierNoise == -1))
      fail(
          "OutlierNoise is ", settings.outlierNoise,
          ". Give the noise in the array's unit, such as 0.1 for pixels, or -1 to find it from the "
          "data.");
  }

private:
  ArraySelection select(const ArrayCatalog& catalog) const override {
    ArraySelection selection = Filter::select(catalog);
    selection.gaps = {catalog.selectBeside(selection, settings_.gapArray),
                      {{}, settings_.gapRange[0], settings_.gapRange[1], Selector::gapsWithin}};
    return selection;
  }

  void compute(Work& work) const override {
    Run& run = work.run;
    if (run.domain().isSheared())
      fail("Laplace's equation on an image needs axes at right angles, and its direction matrix is "
           "sheared. Make it curvilinear with Image Data To Point Set.");
    run.attempt([&] {
      const Domain::Input input = run.domain().inputs()[0];
      std::vector<FieldSpec> results{
          namedField(settings_.resultArrayName, input.components, input.resultType),
          {{1, ScalarType::uint8}, "Was Filled"}};
      if (settings_.detectOutliers)
        results.push_back({{1, ScalarType::uint8}, "Outlier"});
      checkNames(results);
      merge(run, solve(run, search(run)), results);
    });
  }

  /// Returns the field that marks outliers, or -1 if they are not looked for.
  int writeOutliers(Program& program) const {
    if (!settings_.detectOutliers)
      return -1;
    const int field = program.addField({{1, ScalarType::uint8}});
    program.addSweep(OutlierStencil{settings_.outlierThreshold, settings_.outlierNoise},
                     program.grid.toGrid(Index3::filled(OutlierStencil::reach)), 0, {field});
    return field;
  }

  /// Finds the gaps of each grid that are to be filled, and the values around them.
  std::vector<Findings> search(Run& run) const {
    const int components = run.domain().inputs()[0].components;
    const Index3 distance = limitedDistance(run.domain(), settings_.maximumDistance);
    // Scratch as if all samples were rim, and a halo that shows valid samples `distance` away.
    // Values from other levels are no rim while outliers may have gone into them.
    Programs programs = run.write(
        {1, 2 + sizeof(double) * components, distance,
         settings_.detectOutliers ? 0 : *std::max_element(distance.at, distance.at + 3) + 1},
        [&](Program& program) {
          program.unusable = wallState;
          return FieldNumbers{0, std::max(writeOutliers(program), 0)};
        });
    const std::vector<GridInput>& grids = run.grids();
    const auto isLimited = [&](std::size_t grid) {
      return grids[grid].toGrid(distance) != Index3{};
    };
    std::vector<Findings> findings(grids.size());
    for (Findings& found : findings)
      found.ranges.resize(components);
    run.forEachPass(std::move(programs), 0.2, [&](const auto& context, SinkPass pass) {
      Buffer<std::uint32_t> masks;
      if (settings_.detectOutliers)
        masks = makeGapsOf(context, pass.written[1], pass);
      else
        pass.valid = pass.validOrBorrowed;
      findGaps(run, context, pass, isLimited(pass.grid), findings[pass.grid]);
    });
    for (std::size_t grid = 0; grid < grids.size(); ++grid) {
      if (isLimited(grid))
        dropFarGaps(findings[grid], grids[grid].planar, grids[grid].toGrid(distance),
                    run.threads());
      if (run.combine(findings[grid].endsBalance, std::plus<>{}) != 0)
        run.warn("PeriodicEndsCoincide says that the last samples repeat the first, but they have "
                 "other gaps or walls. The first stand for both in filling. Check that property.");
    }
    return findings;
  }

  /// Returns the solution on each grid.
  std::vector<BlockGrid<3>> solve(Run& run, std::vector<Findings> findings) const {
    const Domain::Input input = run.domain().inputs()[0];
    std::vector<ValueRange> ranges(input.components);
    for (std::size_t c = 0; c < ranges.size(); ++c) {
      for (const Findings& found : findings)
        ranges[c] = ranges[c] + found.ranges[c];
      ranges[c] = run.combine(ranges[c], std::plus<>{});
    }
    laplace::Convergence worst;
    std::vector<BlockGrid<3>> solutions;
    for (const GridInput& grid : run.grids()) {
      Findings found = std::move(findings[solutions.size()]);
      solutions.push_back(laplace::solve(run,
                                         {grid,
                                          {found.blocks.begin(), found.blocks.end()},
                                          std::move(found.rimValues),
                                          ranges,
                                          settings_.tolerance,
                                          input.resultType},
                                         worst));
    }
    if (!(worst.errorBound <= settings_.tolerance))
      run.warn(text("Filling did not converge: after ", worst.iterations,
                    " iterations the residual is ", worst.residual,
                    " of the range, so the error is only known to be below ", worst.errorBound,
                    " of it, and Tolerance is ", settings_.tolerance,
                    ". Raise Tolerance, or set MaximumDistance."));
    return solutions;
  }

  void merge(Run& run, const std::vector<BlockGrid<3>>& solutions,
             const std::vector<FieldSpec>& results) const {
    run.store([&](Program& program) {
      program.unusable = wallState;
      for (const BlockGrid<3>& solution : solutions)
        program.heldBytes += solution.bytes();
      MergeStencil stencil{{}, nullptr, {}, writeOutliers(program)};
      if (const BlockGrid<3>* const solution = run.entryFor(program, solutions))
        stencil = {solution->topology(), solution->mask(0), solution->fieldViews()[0],
                   stencil.outliers};
      FieldNumbers outputs;
      for (const FieldSpec& result : results)
        outputs.push_back(program.addResult(result));
      program.addSweep(stencil, {}, 0, outputs).alsoReads = {std::max(stencil.outliers, 0)};
    });
  }

  FillGapsSettings settings_;
};

} // namespace
} // namespace gaps

std::unique_ptr<Filter> makeFilter(const FillGapsSettings& settings) {
  return std::make_unique<gaps::FillGaps>(settings);
}

} // namespace eddyline
