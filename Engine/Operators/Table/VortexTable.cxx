#include "Operators/Table/VortexTable.h"

#include "Operators/Table/Links.h"
#include "Platform/DisjointSets.h"

namespace eddyline {
namespace {

using namespace table;

/// For each lattice of the grid.
std::vector<Periods> periodsOf(const Domain& domain, const GridInput& grid) {
  std::map<int, Tensor<double>> ofFamilies;
  for (std::size_t patch = 0; grid.curved && patch < domain.curved().charts().size(); ++patch)
    for (const Seam& seam : domain.curved().charts()[patch].seams)
      for (int axis = 0; axis < 3; ++axis)
        if (seam.turns == Index3::along(axis, 1))
          ofFamilies[domain.curved().atlas().members[patch].first][axis] = seam.translation;

  std::vector<Periods> all;
  for (const GridInput::Placement& placed : grid.lattices) {
    const Lattice& lattice = *placed.lattice;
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
                         lattice.steps[axis] * (lattice.low[axis] + first - lattice.core.lo[axis]);
        periods.translations[axis] = lattice.steps[axis] * length;
        periods.dual[axis] = dualOf(lattice.steps)[axis] * (1 / length);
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
    // Of its images, it is the one in the domain; on a curved grid, the one nearest to the peak.
    const double phase = std::atan2(vortex.sines[axis], vortex.cosines[axis]) / (2 * M_PI);
    const double middle = curved ? dot(periods.dual[axis], vortex.peakAt) : 0.5 - 1e-9;
    way = way + periods.translations[axis] *
                    (phase + std::round(middle - phase) - dot(periods.dual[axis], way));
  }
  return periods.origin + way;
}

enum Column { id, samples, volume, centroid, peak, peakPosition, vorticity, enstrophy };

std::vector<ResultArray> makeColumns(Run& run, std::int64_t rows) {
  std::vector<ResultArray> columns;
  for (const auto& [name, components] : {std::pair("Id", 1),
                                         {"Samples", 1},
                                         {"Volume", 1},
                                         {"Centroid", 3},
                                         {"Peak", 1},
                                         {"Peak Position", 3},
                                         {"Vorticity Integral", 3},
                                         {"Enstrophy Integral", 1}})
    columns.push_back(
        {namedField(name, components,
                    columns.size() < volume ? ScalarType::int64 : ScalarType::float64),
         rows});
  run.allocate(columns, false);
  return columns;
}

class Census {
public:
  Census(const VortexTable& settings, Run& run, Extraction& extraction, double isovalue)
      : settings_(settings), run_(run), programs_(extraction.programs()),
        runs_(programs_.all.size()), vortices_(run) {
    Programs& programs = extraction.programs();
    const std::vector<Lattice>& lattices = run.domain().lattices();
    const bool hasGhosts =
        run.rankCount() > 1 ||
        std::any_of(lattices.begin(), lattices.end(), [](const Lattice& lattice) {
          return lattice.curved || lattice.period != Index3{};
        });
    for (int grid = 0; grid < static_cast<int>(programs.all.size()); ++grid)
      searches_.push_back(
          {grid, extraction.fieldsOf(grid).criterion, extraction.fieldsOf(grid).carried[0],
           settings.inside.insideIsBelow() ? -1.0 : 1.0, isovalue,
           programs.all[0].grid.mapping.lattices[0].volume,
           periodsOf(run.domain(), programs.all[grid].grid), hasGhosts || settings.withLabels});
    run.compute(programs, 0.6, [&](const PassFields& pass, int grid) {
      searches_[grid].keepsRuns = searches_[grid].keepsRuns || !pass.isOnlyPass;
      std::visit(
          [&](auto* context) {
            findVortices(*context, pass, searches_[grid], vortices_, runs_[grid]);
          },
          pass.context);
    });
    programs.onlyPass.reset();
    for (const Runs& runs : runs_)
      run.countTraffic(0,
                       runs.blocks.size() * sizeof(RunBlock) + runs.vortices.size() * sizeof(int));
    run.countTraffic(0, vortices_.size() * sizeof(Vortex));
    join();
    order();
  }

  std::vector<ResultArray> columns() const {
    const auto rows = static_cast<std::int64_t>(run_.rank() == 0 ? order_.size() : 0);
    std::vector<ResultArray> columns = makeColumns(run_, rows);
    const double unit = searches_[0].unit * programs_.all[0].grid.mapping.volumeUnit;
    parallelFor(run_.threads(), rows, [&](std::int64_t row) {
      const Vortex& vortex = vortices_[order_[row]];
      const Search& search = searches_[vortex.grid];
      const auto set = [&](Column column, auto value) {
        std::memcpy(columns[column].data + row * sizeof value, &value, sizeof value);
      };
      set(id, row);
      set(samples, vortex.samples);
      set(volume, vortex.volume * unit);
      set(centroid, centroidOf(vortex, search.periods[vortex.lattice],
                               programs_.all[vortex.grid].grid.curved));
      set(peak, search.sign * vortex.peak);
      set(peakPosition, vortex.peakAt);
      set(vorticity, vortex.vorticity * unit);
      set(enstrophy, vortex.enstrophy * unit);
    });
    run_.deliver(columns);
    return columns;
  }

  void label() {
    std::vector<int> ids(vortices_.size(), -1);
    for (std::size_t row = 0; row < order_.size(); ++row)
      ids[order_[row]] = static_cast<int>(row);
    Programs programs = run_.write([&](Program& program) {
      LabelStencil stencil{};
      for (std::size_t grid = 0; grid < runs_.size(); ++grid) {
        if (&programs_.all[grid].grid != &program.grid)
          continue;
        Runs& runs = runs_[grid];
        std::vector<Ghost>& ghosts = ghosts_[grid];
        for (int& vortex : runs.vortices)
          vortex = ids[parents_[vortex]];
        for (Ghost& ghost : ghosts)
          ghost.vortex = ids[parents_[ghost.vortex]];
        stencil = {program.addTable(runs.blocks.data(), runs.blocks.size()),
                   program.addTable(runs.vortices.data(), runs.vortices.size()),
                   program.addTable(ghosts.data(), ghosts.size()),
                   static_cast<int>(runs.blocks.size()), static_cast<int>(ghosts.size())};
      }
      program.addSweep(stencil, {}, 0, {program.addResult({{1, ScalarType::int32}, "Vortex Id"})});
    });
    run_.compute(programs, 1);
  }

private:
  /// Gathers the parts of all ranks, and adds each to the first of its vortex.
  void join() {
    const std::vector<std::int64_t> counts = run_.concatenate(std::vector{vortices_.size()});
    if (std::accumulate(counts.begin(), counts.end(), 0.0) >= std::numeric_limits<int>::max())
      fail("The vortices have more than 2^31 parts. Smooth the velocity.");
    const auto before = static_cast<int>(
        std::accumulate(counts.begin(), counts.begin() + run_.rank(), std::int64_t{0}));
    vortices_.concatenate();

    std::vector<Link> links;
    for (std::size_t grid = 0; grid < runs_.size(); ++grid) {
      for (int& vortex : runs_[grid].vortices)
        vortex += before;
      ghosts_.push_back(findLinks(run_, programs_.all[grid].grid, runs_[grid], links));
    }
    parents_.resize(vortices_.size());
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const auto& [a, b] : run_.concatenate(links))
      DisjointSets{parents_.data()}.unite(a, b);
    for (int part = 0; part < static_cast<int>(parents_.size()); ++part)
      if ((parents_[part] = parents_[parents_[part]]) != part)
        vortices_[parents_[part]] += vortices_[part];
  }

  void order() {
    PooledList<Standing> standings(run_);
    standings.grow(vortices_.size());
    parallelFor(run_.threads(), standings.size(), [&](std::int64_t part) {
      const Vortex& vortex = vortices_[part];
      const bool isRow = parents_[part] == part && vortex.samples >= settings_.minimumSamples;
      standings[part] = {
          isRow ? bitCast<double>((bitCast<std::uint64_t>(vortex.volume) + 0x8000) >> 16 << 16)
                : -1,
          vortex.peakAt, static_cast<int>(part)};
    });
    const std::size_t bytes = standings.size() * sizeof(Standing);
    order_ = std::visit([&](auto* context) { return inOrder(*context, standings); },
                        run_.reserve(3 * bytes, "Sorting the vortices"));
    run_.countTraffic(bytes, order_.size() * sizeof(int));
    order_.erase(std::partition_point(order_.begin(), order_.end(),
                                      [&](int part) { return standings[part].volume >= 0; }),
                 order_.end());
  }

  const VortexTable& settings_;
  Run& run_;
  const Programs& programs_;
  std::vector<Search> searches_; ///< These three are for each grid.
  std::vector<Runs> runs_;
  std::vector<std::vector<Ghost>> ghosts_;
  PooledList<Vortex> vortices_;
  std::vector<int> parents_; ///< For each of those, the one that has the sums of the whole.
  std::vector<int> order_;   ///< That one for each row.
};

} // namespace

VortexTable::Table VortexTable::measure(Run& run) const {
  if (minimumSamples < 1)
    fail("MinimumSamples is ", minimumSamples, ". Give 1 or more.");
  VortexSurface fields = inside;
  fields.quantities = {"Vorticity"};
  SurfaceOptions options{{"Velocity"}};
  options.contours = false;
  Table table{inside.givenValue(), {}};
  fields.withIsovalue(run, options, [&](Extraction& extraction, double isovalue) {
    for (const Program& program : extraction.programs().all)
      if (const Levels found = findLevels(run.domain(), program.grid, levels);
          !found.coveredSamples.empty())
        fail("The input has several AMR levels, and vortices are not followed from one to the "
             "next. Take one level with Extract Block, or apply Resample To Image.");
    Census census(*this, run, extraction, isovalue);
    if (withLabels)
      census.label();
    table = {isovalue, census.columns()};
  });
  if (table.columns.empty())
    table.columns = makeColumns(run, 0);
  return table;
}

} // namespace eddyline
