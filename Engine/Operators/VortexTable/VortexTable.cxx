// Measures each connected set of samples that are inside a vortex. Each pass sums the parts that it
// holds. The host links the parts that touch across passes, ranks, seams and levels, and adds them
// up.
#include "Settings/VortexTable.h"

#include "Front/Filter.h"
#include "Operators/Criterion/Criterion.h"
#include "Operators/VortexTable/Links.h"
#include "Platform/DisjointSets.h"
#include "Run/Reduce/Reduce.h"

namespace eddyline {
namespace table {
namespace {

/// For each lattice of the grid.
std::vector<Periods> periodsOf(const Domain& domain, const GridInput& grid) {
  if (grid.graph)
    return {Periods{}};
  std::map<int, Tensor<double>> ofFamilies;
  for (std::size_t patch = 0; grid.curved && patch < domain.curved().charts().size(); ++patch)
    for (const Seam& seam : domain.curved().charts()[patch].seams)
      for (int axis = 0; axis < 3; ++axis)
        if (seam.turns == Index3::along(axis, 1))
          ofFamilies[domain.curved().atlas().members[patch].first][axis] = seam.translation;

  std::vector<Periods> all;
  for (const GridInput::Placement& placed : grid.lattices) {
    // The parts of a vortex on several levels are added up, so all levels measure from one place.
    const Tower* const tower = domain.towerOf(*placed.lattice);
    const Lattice lattice = tower == nullptr
                                ? *placed.lattice
                                : tower->hull(domain.lattices(), 0)
                                      .value_or(domain.lattices()[tower->levels[0].lattice]);
    Periods& periods =
        all.emplace_back(Periods{grid.curved ? Vector<double>{} : lattice.origin, {}, {}});
    if (grid.curved) {
      periods.translations =
          ofFamilies[domain.curved().atlas().members[lattice.members[0].patch].first];
      periods.dual = spanOf(periods.translations).dual;
    }
    for (int axis = 0; axis < 3 && !grid.curved; ++axis)
      if (lattice.period[axis] > 0) {
        const int first = lattice.cycle.lo[axis];
        const double start = lattice.coordinate(axis, first),
                     length = lattice.coordinate(axis, first + lattice.period[axis]) - start;
        periods.origin = periods.origin +
                         lattice.basis[axis] * (lattice.low[axis] + first - lattice.core.lo[axis]);
        periods.translations[axis] = lattice.basis[axis] * length;
        periods.dual[axis] = dualOf(lattice.basis)[axis] * (1 / length);
      }
  }
  return all;
}

/// A vortex that goes evenly all round has no circular mean, and keeps its plain one.
Vector<double> centroidOf(const Vortex& vortex, const Periods& periods, bool curved) {
  if (!(vortex.volume > 0))
    return vortex.peakAt;
  Vector<double> way = vortex.moment * (1 / vortex.volume);
  for (int axis = 0; axis < 3; ++axis) {
    if (largestMagnitude(periods.translations[axis]) == 0 ||
        std::hypot(vortex.cosines[axis], vortex.sines[axis]) < 1e-9 * vortex.volume)
      continue;
    // Takes the centroid's image in the domain; on a curved grid, the image nearest the peak.
    const double phase = std::atan2(vortex.sines[axis], vortex.cosines[axis]) / (2 * M_PI);
    const double middle = curved ? dot(periods.dual[axis], vortex.peakAt) : 0.5 - 1e-9;
    way = way + periods.translations[axis] *
                    (phase + std::round(middle - phase) - dot(periods.dual[axis], way));
  }
  return periods.origin + way;
}

enum Column { id, samples, volume, centroid, peak, peakPosition, vorticity, enstrophy };

std::vector<FieldSpec> columnSpecs() {
  const auto real = [](const char* name, int size) {
    return namedField(name, size, ScalarType::float64);
  };
  const auto position = [&](const char* name) {
    FieldSpec spec = real(name, 3);
    spec.holdsPositions = true;
    return spec;
  };
  return {{{1, ScalarType::int64}, "Id"},
          {{1, ScalarType::int64}, "Samples"},
          real("Volume", 1),
          position("Centroid"),
          real("Peak", 1),
          position("Peak Position"),
          real("Vorticity Integral", 3),
          real("Enstrophy Integral", 1)};
}

/// The vortices of the whole input, in the order of the table. Every rank has all of them.
class Census {
public:
  /// Collective. `programs` are those of a Criterion with the vorticity.
  Census(const VortexTableSettings& settings, Run& run, Programs programs, double sign,
         double isovalue)
      : run_(run), grids_(run.grids()), streaks_(grids_.size()), parts_(run) {
    for (int grid = 0; grid < static_cast<int>(grids_.size()); ++grid)
      searches_.push_back({sign, isovalue, grids_[0].mapping.lattices[0].volume,
                           periodsOf(run.domain(), grids_[grid]), run.levelsOf(grid).coveredSamples,
                           settings.computeLabels || !run.domain().towers().empty()});
    run.forEachPass(std::move(programs), 0.6, [&](const auto& context, const SinkPass& pass) {
      findVortices(run, context, pass, searches_[pass.grid], parts_, streaks_[pass.grid]);
    });
    joinParts();
    sortRows(settings.minimumSamples);
  }

  std::vector<ResultArray> columns() const {
    const double unit = searches_[0].unit * grids_[0].mapping.volumeUnit;
    const auto writeRow = [&](const std::vector<ResultArray>& columns, std::int64_t row) {
      const Vortex& vortex = parts_[rows_[row]];
      const Search& search = searches_[vortex.grid];
      const auto set = [&](Column column, auto value) {
        std::memcpy(columns[column].data + row * sizeof value, &value, sizeof value);
      };
      set(id, row);
      set(samples, vortex.samples);
      set(volume, vortex.volume * unit);
      set(centroid, centroidOf(vortex, search.periods[vortex.lattice], grids_[vortex.grid].curved));
      set(peak, search.sign * vortex.peak);
      set(peakPosition, vortex.peakAt);
      set(vorticity, vortex.vorticity * unit);
      set(enstrophy, vortex.enstrophy * unit);
    };
    return writeRows(run_, columnSpecs(), static_cast<std::int64_t>(rows_.size()), writeRow);
  }

  /// Collective. Gives the input the array "Vortex Id". It can be called once.
  void storeLabels() {
    std::vector<int> ids(parts_.size(), -1);
    for (std::size_t row = 0; row < rows_.size(); ++row)
      ids[rows_[row]] = static_cast<int>(row);
    run_.store([&](Program& program) {
      LabelStencil stencil{};
      if (Streaks* const streaks = run_.entryFor(program, streaks_)) {
        std::vector<Ghost>& ghosts = *run_.entryFor(program, ghosts_);
        for (int& vortex : streaks->vortices)
          vortex = ids[roots_[vortex]];
        for (Ghost& ghost : ghosts)
          ghost.vortex = ids[roots_[ghost.vortex]];
        stencil = {program.addTable(streaks->blocks.data(), streaks->blocks.size()),
                   program.addTable(streaks->vortices.data(), streaks->vortices.size()),
                   program.addTable(ghosts.data(), ghosts.size()),
                   static_cast<int>(streaks->blocks.size()), static_cast<int>(ghosts.size())};
      }
      program.addSweep(stencil, {}, 0, {program.addResult({{1, ScalarType::int32}, "Vortex Id"})});
    });
  }

private:
  /// Gathers the parts of all ranks, and adds each to the first part of its vortex.
  void joinParts() {
    if (run_.combine(parts_.size(), std::plus<>{}) >= std::numeric_limits<int>::max())
      fail("The vortices have more than 2^31 parts. Smooth the velocity.");
    const auto firstOwn = static_cast<int>(parts_.concatenate());

    std::vector<Link> links;
    for (std::size_t grid = 0; grid < grids_.size(); ++grid) {
      for (int& vortex : streaks_[grid].vortices)
        vortex += firstOwn;
      ghosts_.push_back(findLinks(run_, grids_[grid], streaks_[grid], links));
    }
    for (const Tower& tower : run_.domain().towers())
      linkLevels(run_, tower, streaks_, links);
    roots_.resize(parts_.size());
    std::iota(roots_.begin(), roots_.end(), 0);
    for (const auto& [a, b] : run_.concatenate(std::move(links)))
      DisjointSets{roots_.data()}.unite(a, b);
    for (int part = 0; part < static_cast<int>(roots_.size()); ++part)
      if ((roots_[part] = roots_[roots_[part]]) != part)
        parts_[roots_[part]] += parts_[part];
  }

  void sortRows(int minimumSamples) {
    PooledList<Standing> standings(run_);
    standings.resize(parts_.size());
    parallelFor(run_.threads(), standings.size(), [&](std::int64_t part) {
      const Vortex& vortex = parts_[part];
      const bool isRow = roots_[part] == part && vortex.samples >= minimumSamples;
      const auto rounded =
          bitCast<double>((bitCast<std::uint64_t>(vortex.volume) + 0x8000) >> 16 << 16);
      standings[part] = {isRow ? rounded : -1, vortex.peakAt, static_cast<int>(part)};
    });
    rows_ =
        std::visit([&](auto* context) { return inOrder(run_, *context, standings); },
                   run_.reserve(3 * standings.size() * sizeof(Standing), "Sorting the vortices"));
    rows_.erase(std::partition_point(rows_.begin(), rows_.end(),
                                     [&](int part) { return standings[part].volume >= 0; }),
                rows_.end());
  }

  Run& run_;
  const std::vector<GridInput>& grids_;
  std::vector<Search> searches_; ///< One for each grid, as in the next two lists.
  std::vector<Streaks> streaks_;
  std::vector<std::vector<Ghost>> ghosts_;
  PooledList<Vortex> parts_;
  std::vector<int> roots_; ///< For each part, the part that has the sums of its whole vortex.
  std::vector<int> rows_;  ///< The root of each row of the table.
};

class VortexTable : public Filter {
public:
  explicit VortexTable(const VortexTableSettings& settings)
      : Filter(settings.needs, settings), settings_(settings),
        criterion_(settings, Velocity(settings, settings), Differentiate(settings, settings),
                   {"Vorticity"}) {
    walls_ = settings;
  }

  Output output() const override { return table; }

private:
  std::string whyLattice() const override { return criterion_.whyLattice(); }

  void compute(Work& work) const override {
    Run& run = work.run;
    work.isovalues = std::vector{criterion_.givenIsovalue()};
    run.attempt([&] {
      const std::size_t scratchBytes = run.domain().unstructured() != nullptr ? 56 : 6;
      Programs programs = criterion_.write(run, {marginForVolumes(run.domain()), scratchBytes});
      for (int grid = 0; grid < static_cast<int>(programs.all.size()); ++grid)
        if (!run.levelsOf(grid).areTowers)
          fail("The input has levels whose cells do not each divide those of the one before, so "
               "vortices cannot be followed from one to the next. Take one level with Extract "
               "Block, "
               "or apply Resample To Image.");
      const double isovalue = criterion_.isovalue(run, programs);
      Census census(settings_, run, std::move(programs), criterion_.insideIsBelow() ? -1 : 1,
                    isovalue);
      if (settings_.computeLabels)
        census.storeLabels();
      work.isovalues = std::vector{isovalue};
      work.columns = census.columns();
    });
    if (work.columns.empty()) // An input without samples gives the columns too.
      work.columns = writeRows(run, columnSpecs(), 0, [](auto&...) {});
  }

  VortexTableSettings settings_;
  Criterion criterion_;
};

} // namespace
} // namespace table

std::unique_ptr<Filter> makeFilter(const VortexTableSettings& settings) {
  return std::make_unique<table::VortexTable>(settings);
}

} // namespace eddyline
