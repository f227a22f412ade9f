// Means and covariances along axes and over time. Each step adds its samples to bins that stay in
// the memory of the back end, and the bins become the output at the end.
#include "Settings/Average.h"

#include "Front/Filter.h"
#include "Operators/Average/Bins.h"
#include "Run/Reduce/Reduce.h"

namespace eddyline {
namespace average {
namespace {

/// The arrays that make up input 0, with their numbers of components.
using Arrays = std::vector<std::pair<std::string, int>>;

constexpr int maxPairedComponents = 64;

/// A result, and the entry of a record that each of its components comes from.
struct Column {
  FieldSpec spec;
  std::vector<int> entries;
};

std::vector<Column> columnsOf(const Arrays& arrays, Record record) {
  std::vector<Column> columns;
  std::vector<int> firsts{0};
  for (const auto& [name, components] : arrays) {
    columns.push_back({namedField(name + " Mean", components, ScalarType::float64),
                       std::vector<int>(components)});
    std::iota(columns.back().entries.begin(), columns.back().entries.end(),
              Record::firstMean + firsts.back());
    firsts.push_back(firsts.back() + components);
  }
  for (std::size_t i = 0; i < arrays.size() && record.withPairs; ++i)
    for (std::size_t j = i; j < arrays.size(); ++j) {
      const auto label = [&](std::size_t array, int c) {
        const std::vector<std::string>& names = columns[array].spec.componentNames;
        return names.empty() ? "" : names[c - firsts[array]];
      };
      Column pair{
          {{0, ScalarType::float64}, text(arrays[i].first, " ", arrays[j].first, " Covariance")},
          {}};
      for (int a = firsts[i]; a < firsts[i + 1]; ++a)
        for (int b = firsts[j]; b < firsts[j + 1]; ++b, ++pair.spec.components) {
          pair.entries.push_back(record.pair(std::min(a, b), std::max(a, b)));
          if (const std::string name = label(i, a) + label(j, b); !name.empty())
            pair.spec.componentNames.push_back(name);
        }
      columns.push_back(std::move(pair));
    }
  columns.push_back({{{1, ScalarType::float64}, "Weight"}, {Record::volume}});
  return columns;
}

/// Whether a time lies in a range, or is one of its ends that a file has rounded to a float.
bool isWithin(double time, const std::array<double, 2>& range) {
  const auto isAt = [&](double end) {
    return std::abs(time - end) <= 1e-12 * std::abs(time) ||
           (std::abs(end) < 1e38 && time == static_cast<float>(end));
  };
  return (time >= range[0] || isAt(range[0])) && (time <= range[1] || isAt(range[1]));
}

bool hasOwnGrid(const AverageSettings& settings) {
  return settings.axes != Index3{} && !settings.keepGrid;
}

class Averager : public Fold {
public:
  ResultGrid output; ///< After finish(), if the output has a grid of its own.

  Averager(const AverageSettings& settings, const Arrays& arrays, Run& run, const Steps& steps)
      : settings_(settings), run_(run), steps_(steps),
        bins_(run.domain(), settings.axes), record_{run.domain().inputs()[0].components,
                                                    settings.computeCovariances},
        needs_{marginForVolumes(run.domain()), 4} {
    if (record_.withPairs && record_.components > maxPairedComponents)
      fail("The arrays have ", record_.components, " components, and covariances take at most ",
           maxPairedComponents, ". Choose fewer, or turn ComputeCovariances off.");
    columns_ = columnsOf(arrays, record_);
    for (const Column& column : columns_)
      specs_.push_back(column.spec);
    checkNames(specs_);
  }

private:
  void begin() override {
    sums_.clear();
    binnings_.clear();
    heldBytes_ = 0;
    const auto grids = static_cast<int>(run_.grids({Index3::filled(needs_.margin)}).size());
    for (int grid = 0; grid < grids; ++grid) {
      const GridBinning& binning = binnings_.emplace_back(bins_.binningOf(run_, grid));
      heldBytes_ +=
          binning.keys.size() *
          (Topology<3>::bytesPerBlock + binning.places.count() * record_.size() * sizeof(double));
    }
    context_ = run_.reserve(heldBytes_, "Averaging", resultBytes());
    for (const GridBinning& binning : binnings_)
      sums_.push_back(std::visit(
          [&](auto* context) { return makeSums(*context, binning, record_); }, context_));
  }

  std::optional<Next> nextStep() override {
    const auto counts = [&](int step) { return isWithin(steps_.time(step), settings_.timeRange); };
    const bool isFirst = step_++ < 0;
    for (; isFirst && !counts(step_); ++step_)
      if (!(steps_.time(step_) < settings_.timeRange[0]))
        fail("TimeRange runs from ", settings_.timeRange[0], " to ", settings_.timeRange[1],
             ", and no time step lies in it. Widen it.");
    if (!counts(step_))
      return {};
    if (settings_.weighByInterval) { // Only then, since looking ahead makes Python copy this step.
      const double before = steps_.time(isFirst ? step_ : step_ - 1);
      const double span = steps_.time(counts(step_ + 1) ? step_ + 1 : step_) - before;
      weight_ = span > 0 ? span / 2 : 1;
    }
    return Next{step_, std::max(steps_.count - step_, 0)};
  }

  void add(Run& step) override {
    const auto write = [&](Program& program) {
      program.heldBytes = heldBytes_;
      return FieldNumbers{0};
    };
    step.forEachPass(
        step.write(needs_, write), 0.7, [&](const auto& context, const SinkPass& pass) {
          addPass(context, pass, binnings_[pass.grid], record_, weight_, sums_[pass.grid]);
        });
  }

  void finish() override {
    const std::vector<double> records = bins_.keepsAllAxes() ? std::vector<double>{} : gather();
    if (!hasOwnGrid(settings_))
      return spread(records);
    output = bins_.shape();
    if (output.kind == ResultGrid::curvilinear)
      output.points = bins_.points(run_);
    const double unit = volumeUnit();
    const auto writePoint = [&](const std::vector<ResultArray>& arrays, std::int64_t point) {
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        double* out = reinterpret_cast<double*>(arrays[i].data) + point * specs_[i].components;
        for (const int entry : columns_[i].entries)
          *out++ = record_.result(&records[point * record_.size()], 1, entry, unit, run_.fill());
      }
    };
    output.arrays = writeRows(run_, specs_, output.place.points.count(), writePoint);
  }

  double volumeUnit() const { return run_.grids()[0].mapping.volumeUnit; }

  std::size_t resultBytes() const {
    std::size_t sampleBytes = 0;
    for (const FieldSpec& spec : specs_)
      sampleBytes += spec.sampleBytes();
    return sampleBytes *
           (hasOwnGrid(settings_) ? Extent3::ofSize(bins_.size).count() : run_.samplesHere());
  }

  /// The records over all ranks, those of the output's points first.
  std::vector<double> gather() {
    const std::size_t size = record_.size();
    std::vector<double> mine; // Each record follows its number.
    for (std::size_t i = 0; i < binnings_.size(); ++i) {
      const GridInput& grid = run_.grids()[i];
      const GridBinning& binning = binnings_[i];
      const std::vector<double> merged = std::visit(
          [&](auto* context) { return collapse(run_, *context, grid, binning, record_, sums_[i]); },
          context_);
      const double* next = merged.data();
      for (const Index3 key : binning.keys) {
        const Binning* const lattice =
            lastReached(binning.lattices.data(), binning.lattices.size(),
                        [&](const Binning& other) { return other.firstKey[2] <= key[2]; });
        Extent3 kept = Extent3::at(key).refine(grid.edge());
        kept.hi = binKeyOf(kept.hi, binning.averaged, kept.lo + binning.averaged);
        kept.forEach([&](Index3 at) {
          if (next[Record::weight] > 0) {
            const Extent3 points = Extent3::ofSize(lattice->size);
            mine.push_back(
                static_cast<double>(lattice->firstRecord +
                                    FlatIndex<3>::over(points)(points.wrap(lattice->toBins(at)))));
            mine.insert(mine.end(), next, next + size);
          }
          next += size;
        });
      }
    }
    const std::vector<double> all = run_.concatenate(std::move(mine));
    std::vector<double> records(bins_.records() * size);
    for (const double* next = all.data(); next != all.data() + all.size(); next += size + 1)
      record_.add(&records[static_cast<std::size_t>(*next) * size], 1,
                  [&](int entry) { return next[1 + entry]; });
    bins_.mergeLevels(record_, records);
    return records;
  }

  /// Gives each sample of the input the results of its bin.
  void spread(const std::vector<double>& records) {
    run_.store([&, unit = volumeUnit()](Program& program) {
      program.heldBytes = heldBytes_;
      program.unusable = settings_.overTime ? unsetState : invalidState;
      SpreadStencil stencil{record_, unit, settings_.overTime,
                            program.addTable(records.data(), records.size())};
      if (const GridBinning* const binning = run_.entryFor(program, binnings_)) {
        const BlockGrid<3>& sums = *run_.entryFor(program, sums_);
        stencil.lattices = program.addTable(binning->lattices.data(), binning->lattices.size());
        stencil.blocks = sums.topology();
        stencil.inBlocks = bins_.keepsAllAxes() ? entriesOf(sums) : nullptr;
        stencil.places = binning->places;
      }
      for (const Column& column : columns_) {
        stencil.entries = program.addTable(column.entries.data(), column.entries.size());
        program.addSweep(stencil, {}, 0, {program.addResult(column.spec)});
      }
    });
  }

  const AverageSettings& settings_;
  Run& run_;
  const Steps& steps_;
  Bins bins_;
  Record record_;
  SinkNeeds needs_;
  std::vector<Column> columns_;
  std::vector<FieldSpec> specs_; ///< The field of each column.
  AnyContext context_;
  std::vector<GridBinning> binnings_; ///< One for each grid, as in `sums_`.
  std::vector<BlockGrid<3>> sums_;
  std::size_t heldBytes_ = 0; ///< What all sums take.
  int step_ = -1;             ///< The step that is being added, and its weight.
  double weight_ = 1;
};

class Average : public Filter {
public:
  explicit Average(const AverageSettings& settings)
      : Filter(settings.needs, ArrayChoice{"Arrays"}), settings_(settings) {}

  Output output() const override { return hasOwnGrid(settings_) ? grid : input; }
  Timing timing() const override {
    return !settings_.overTime ? oneStep : settings_.keepGrid ? severalSteps : timeless;
  }
  double firstTime() const override {
    return settings_.overTime ? settings_.timeRange[0] : -HUGE_VAL;
  }

private:
  std::string whyLattice() const override { return ""; }
  bool readsNeighbours() const override { return false; }

  ArraySelection select(const ArrayCatalog& catalog) const override {
    return settings_.arrays.empty()
               ? Filter::select(catalog)
               : catalog.selectAll("Arrays", settings_.arrays, common_.maskArray);
  }

  ResultGrid shape(const Domain& domain) const override {
    return Bins(domain, settings_.axes).shape();
  }

  void compute(Work& work) const override {
    if (work.run.domain().lattices().empty())
      return;
    Averager averager(settings_, work.catalog.describe(work.selection), work.run, work.steps);
    if (settings_.overTime && !std::isnan(work.steps.time(0)))
      averager.overSteps(work.run, work.steps);
    else
      averager.overPresentStep(work.run);
    work.grid = std::move(averager.output);
  }

  AverageSettings settings_;
};

} // namespace
} // namespace average

std::unique_ptr<Filter> makeFilter(const AverageSettings& settings) {
  return std::make_unique<average::Average>(settings);
}

} // namespace eddyline
