#include "Operators/FillGaps/FillGaps.h"

#include "Domain/Placement.h"
#include "Operators/Smooth/Smooth.h"
#include "Operators/FillGaps/GhostExchange.h"

namespace eddyline {
namespace {

class Filling {
public:
  Filling(const FillGaps& settings, Run& run)
      : settings_(settings), run_(run), domain_(run.domain()), ranks_(run.ranks()) {}

  void apply(const ReceiveResult& receive) {
    check();
    const Index3 distance = limitedDistance();
    const std::vector<GridInput> grids = domain_.makeGrids(distance + Index3::filled(1));
    run_.attempt([&] {
      if (targets_.empty())
        targets_ = run_.allocate(specs_, receive);
      worst_ = {};
      JobReport report;
      std::vector<GapRegion> regions;
      regions.reserve(grids.size());
      for (const GridInput& grid : grids)
        report +=
            copy(grid, distance,
                 regions.emplace_back(grid, describeGeometry(domain_, grid), grid.toGrid(distance),
                                      domain_.components(), run_.threads()));
      std::vector<ValueRange> ranges(domain_.components());
      for (std::size_t c = 0; c < ranges.size(); ++c) {
        for (const GapRegion& region : regions)
          ranges[c] = ranges[c].enclose(region.ranges()[c]);
        ranges[c] = ranks_.combine(ranges[c], std::mem_fn(&ValueRange::enclose));
      }
      for (std::size_t i = 0; i < grids.size(); ++i)
        report += solve(grids[i], regions[i], ranges);
      return report;
    });
    if (!(worst_.errorBound <= settings_.tolerance))
      run_.warn(text("Filling did not converge: after ", worst_.iterations,
                     " iterations the residual is ", worst_.residual,
                     " of the range, so the error is only known to be below ", worst_.errorBound,
                     " of it, and Tolerance is ", settings_.tolerance,
                     ". Raise Tolerance, or set MaximumDistance."));
  }

private:
  void check() {
    if (settings_.maximumDistance < 0)
      fail("MaximumDistance is ", settings_.maximumDistance,
           ". Give it in samples, or 0 to fill everywhere.");
    if (!(settings_.tolerance > 0))
      fail("Tolerance is ", settings_.tolerance,
           ". Give a share of the data's range above 0, such as 1e-5.");
    if (domain_.isSheared())
      fail("Laplace's equation needs axes at right angles, and the image's direction matrix is "
           "sheared. Apply Resample To Image first.");
    specs_ = {{settings_.name, domain_.components(), domain_.resultType(),
               namesOfComponents(domain_.components())},
              {"Was Filled", 1, ScalarType::uint8}};
    checkNames(specs_);
  }

  /// No more than any lattice is long, and 0 if that leaves no limit.
  Index3 limitedDistance() const {
    Index3 longest{};
    for (const Lattice& lattice : domain_.lattices())
      longest = Index3::generate(
          [&](int axis) { return std::max(longest[axis], lattice.extent.size(axis) - 1); });
    const Index3 distance = Index3::generate(
        [&](int axis) { return std::min(settings_.maximumDistance, longest[axis]); });
    return distance == longest ? Index3{} : distance;
  }

  /// Gives the results all but the filled values.
  JobReport copy(const GridInput& grid, Index3 distance, GapRegion& region) {
    Smooth identity;
    identity.kernel = Smooth::Kernel::custom;
    identity.radius = {};
    identity.weights = {1};
    const Program program =
        identity.program(domain_, grid, {specs_[0]}, distance + Index3::filled(1));
    Job job = run_.makeJob(grid, program, targets_, 0, 0.3);
    job.unusable = wallState;
    job.inspect = [&](const PassFields& pass) { region.add(pass); };
    for (const Patch& patch : grid.patches)
      if (patch.leaf >= 0)
        memset(targets_[1].tuples(patch.leaf), 0, patch.extent.count());
    return run_.engine().cpu().run(job);
  }

  JobReport solve(const GridInput& grid, GapRegion& region, const std::vector<ValueRange>& ranges) {
    if (ranks_.combine(region.seamBalance(), std::plus<>{}) != 0)
      run_.warn("PeriodicEndsCoincide says that the last samples repeat the first, but they have "
                "other gaps or walls. "
                "The first stand for both in filling. Check that property.");
    const GhostExchange exchange(ranks_, domain_, grid, region);
    GapProblem problem = region.pose(exchange.sent(), exchange.ghosts());
    problem.memoryLimit = run_.options().memoryLimit;
    Backend& backend = grid.patches.empty() ? run_.engine().cpu() : run_.backend();
    const std::unique_ptr<GapSolver> solver = backend.gapSolver(problem);

    int exchanges = 0;
    const GapLink link{
        [&](double value) { return ranks_.combine(value, std::plus<>{}); },
        [&](double value) { return ranks_.combine(value, gaps::Larger{}); },
        [&](const std::vector<double>& values) { return ++exchanges, exchange(values); },
        [&] { run_.options().progress(1 - 0.7 * 50 / (50 + exchanges)); }};
    const std::vector<std::uint32_t> solved = solver->prepare(link);
    for (int c = 0; c < domain_.components() && ranges[c].low <= ranges[c].high; ++c) {
      // In halves, which cannot overflow. The solver's range is 2, so half the tolerance is to
      // spare.
      const double middle = ranges[c].low / 2 + ranges[c].high / 2;
      const double half = ranges[c].high / 2 - ranges[c].low / 2;
      std::vector<double> rim = region.rimValues(c);
      for (double& value : rim)
        value = half > 0 ? (value - middle) / half : 0;
      const GapSolver::Solution solution = solver->solve(rim, settings_.tolerance, link);
      if (!(solution.errorBound / 2 <= worst_.errorBound))
        worst_ = {{}, solution.residual / 2, solution.errorBound / 2, solution.iterations};
      region.forEachFilled(solved, [&](const Patch& patch, std::int64_t tuple, std::int64_t slot) {
        write(patch.leaf, tuple, c,
              std::clamp(middle + half * solution.values[slot], ranges[c].low, ranges[c].high));
      });
    }
    return backend.isGpu() ? problem.cost(domain_.components(), exchanges) : JobReport{};
  }

  void write(int leaf, std::int64_t tuple, int component, double value) const {
    const std::int64_t at = tuple * domain_.components() + component;
    if (specs_[0].type == ScalarType::float64)
      reinterpret_cast<double*>(targets_[0].tuples(leaf))[at] = value;
    else
      reinterpret_cast<float*>(targets_[0].tuples(leaf))[at] = static_cast<float>(value);
    targets_[1].tuples(leaf)[tuple] = std::byte{1};
  }

  const FillGaps& settings_;
  Run& run_;
  Domain& domain_;
  Communicator& ranks_;
  std::vector<ResultSpec> specs_;
  std::vector<ResultTarget> targets_;
  GapSolver::Solution worst_{};
};

} // namespace

void FillGaps::apply(Run& run, const ReceiveResult& receive) const {
  if (!run.domain().lattices().empty())
    Filling(*this, run).apply(receive);
}

} // namespace eddyline
