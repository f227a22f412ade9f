#include "Operators/Average/Average.h"

#include "Operators/Average/Bins.h"

namespace eddyline {
namespace {

using namespace average;

constexpr int maxPairedComponents = 64;

/// A result, and the entry of a record that each of its components comes from.
struct Column {
  FieldSpec spec;
  std::vector<int> entries;
};

std::vector<Column> columnsOf(const Average& settings, Record record) {
  std::vector<Column> columns;
  std::vector<int> firsts{0};
  for (const auto& [name, components] : settings.arrays) {
    columns.push_back({namedField(name + " Mean", components, ScalarType::float64),
                       std::vector<int>(components)});
    std::iota(columns.back().entries.begin(), columns.back().entries.end(),
              Record::firstMean + firsts.back());
    firsts.push_back(firsts.back() + components);
  }
  for (std::size_t i = 0; i < settings.arrays.size() && record.withPairs; ++i)
    for (std::size_t j = i; j < settings.arrays.size(); ++j) {
      const auto label = [&](std::size_t array, int c) {
        const std::vector<std::string>& names = columns[array].spec.componentNames;
        return names.empty() ? "" : names[c - firsts[array]];
      };
      Column pair{{{0, ScalarType::float64},
                   text(settings.arrays[i].first, " ", settings.arrays[j].first, " Covariance")},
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

/// Also if it is an end that a file has rounded to a float.
bool isWithin(double time, const double (&range)[2]) {
  const auto isAt = [&](double end) {
    return std::abs(time - end) <= 1e-12 * std::abs(time) ||
           (std::abs(end) < 1e38 && time == static_cast<float>(end));
  };
  return (time >= range[0] || isAt(range[0])) && (time <= range[1] || isAt(range[1]));
}

class Averager {
public:
  Averager(const Average& settings, Run& run)
      : settings_(settings), run_(run), bins_(run.domain(), settings.axes, settings.levels),
        record_{run.domain().inputs()[0].components, settings.withCovariances} {
    if (record_.withPairs && record_.components > maxPairedComponents)
      fail("The arrays have ", record_.components, " components, and covariances take at most ",
           maxPairedComponents, ". Choose fewer, or turn ComputeCovariances off.");
    columns_ = columnsOf(settings, record_);
    std::vector<FieldSpec> specs;
    for (const Column& column : columns_)
      specs.push_back(column.spec);
    checkNames(specs);
  }

  /// Makes the bins, all empty.
  void begin() {
    sums_.clear();
    binnings_.clear();
    heldBytes_ = 0;
    programs_ = write(run_);
    for (const Program& program : programs_.all) {
      const GridBinning& binning = binnings_.emplace_back(bins_.binningOf(program.grid));
      heldBytes_ += binning.keys.size() * binning.places.count() * record_.size() * sizeof(double);
    }
    context_ = run_.reserve(heldBytes_, "Averaging", resultBytes());
    for (const GridBinning& binning : binnings_)
      sums_.push_back(std::visit(
          [&](auto* context) { return makeSums(*context, binning, record_); }, context_));
  }

  /// `step` is the run itself, or one over the same grid.
  void add(Run& step, double weight) {
    Programs programs = write(step);
    step.compute(programs, 0.7, [&](const PassFields& pass, int grid) {
      std::visit(
          [&](auto* context) {
            addPass(*context, pass, binnings_[grid], record_, weight, sums_[grid]);
          },
          pass.context);
    });
  }

  void addSteps(const Steps& steps) {
    const auto counts = [&](int step) { return isWithin(steps.time(step), settings_.timeRange); };
    int step = 0;
    for (; !counts(step); ++step)
      if (!(steps.time(step) < settings_.timeRange[0]))
        fail("TimeRange runs from ", settings_.timeRange[0], " to ", settings_.timeRange[1],
             ", and no time step lies in it. Widen it.");
    for (double before = steps.time(step); counts(step); before = steps.time(step++)) {
      // Looking ahead makes a generator's caller copy this step.
      const double span =
          settings_.weighsByInterval ? steps.time(counts(step + 1) ? step + 1 : step) - before : 0;
      steps.visit(step,
                  [&](Run& part) { part.attempt([&] { add(part, span > 0 ? span / 2 : 1); }); });
      run_.advance(steps.count > 0 ? 1.0 / (steps.count - step + 1) : 0.02);
    }
  }

  ResultGrid finish() {
    const std::vector<double> records = bins_.keepsAllAxes() ? std::vector<double>{} : gather();
    if (!settings_.hasOwnGrid()) {
      spread(records);
      return {};
    }
    ResultGrid grid = bins_.shape();
    if (grid.kind == ResultGrid::curvilinear)
      grid.points = bins_.points(run_, programs_);
    if (run_.rank() > 0)
      return grid;
    for (const Column& column : columns_)
      grid.arrays.push_back({column.spec, grid.place.points.count()});
    run_.allocate(grid.arrays, false);
    parallelFor(run_.threads(), grid.place.points.count(), [&](std::int64_t point) {
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        double* out =
            reinterpret_cast<double*>(grid.arrays[i].data) + point * columns_[i].spec.components;
        for (const int entry : columns_[i].entries)
          *out++ =
              record_.result(&records[point * record_.size()], 1, entry, volumeUnit(), run_.fill());
      }
    });
    run_.deliver(grid.arrays);
    return grid;
  }

private:
  double volumeUnit() const { return programs_.all[0].grid.mapping.volumeUnit; }

  std::size_t resultBytes() const {
    std::size_t sampleBytes = 0;
    for (const Column& column : columns_)
      sampleBytes += column.spec.sampleBytes();
    return sampleBytes *
           (settings_.hasOwnGrid() ? Extent3::ofSize(bins_.size).count() : run_.samplesHere());
  }

  Programs write(Run& run) const {
    return run.write([&](Program& program) {
      // The volume of a curvilinear point depends on its neighbours.
      program.consumer = {
          program.grid.toGrid(Index3::filled(run.domain().positionComponents() == 3 ? 1 : 0)), 4};
      program.heldBytes = heldBytes_;
    });
  }

  /// The record of each of the output's points, over all ranks.
  std::vector<double> gather() {
    const std::size_t size = record_.size();
    const Extent3 points = Extent3::ofSize(bins_.size);
    std::vector<double> mine; // Each record follows the number of its point.
    for (std::size_t i = 0; i < binnings_.size(); ++i) {
      const GridInput& grid = programs_.all[i].grid;
      const GridBinning& binning = binnings_[i];
      const std::vector<double> merged = std::visit(
          [&](auto* context) { return collapse(*context, grid, binning, record_, sums_[i]); },
          context_);
      run_.countTraffic(0, merged.size() * sizeof(double));
      const double* next = merged.data();
      for (const Index3 key : binning.keys) {
        const Binning* const lattice =
            lastReached(binning.lattices.data(), binning.lattices.size(),
                        [&](const Binning& other) { return other.firstKey[2] <= key[2]; });
        Extent3 kept = Extent3::at(key).refine(grid.edge());
        kept.hi = binKeyOf(kept.hi, binning.averaged, kept.lo + binning.averaged);
        kept.forEach([&](Index3 at) {
          if (next[Record::weight] > 0) {
            mine.push_back(
                static_cast<double>(FlatIndex<3>::over(points)(points.wrap(lattice->toBins(at)))));
            mine.insert(mine.end(), next, next + size);
          }
          next += size;
        });
      }
    }
    const std::vector<double> all = run_.concatenate(mine);
    std::vector<double> records(points.count() * size);
    for (const double* next = all.data(); next != all.data() + all.size(); next += size + 1)
      record_.add(&records[static_cast<std::size_t>(*next) * size], 1,
                  [&](int entry) { return next[1 + entry]; });
    return records;
  }

  void spread(const std::vector<double>& records) {
    Programs programs = run_.write([&](Program& program) {
      program.heldBytes = heldBytes_;
      program.unusable = settings_.overTime ? unsetState : invalidState;
      SpreadStencil stencil{
          record_, 0,          volumeUnit(), settings_.overTime,
          {},      nullptr,    {},           program.addTable(records.data(), records.size()),
          0,       bins_.size, bins_.period};
      for (std::size_t i = 0; i < sums_.size(); ++i)
        if (&programs_.all[i].grid == &program.grid) {
          stencil.blocks = {sums_[i].keys.data(), nullptr, static_cast<int>(sums_[i].keys.size())};
          stencil.inBlocks = bins_.keepsAllAxes() ? sums_[i].entries.data() : nullptr;
          stencil.places = binnings_[i].places;
          stencil.lattices =
              program.addTable(binnings_[i].lattices.data(), binnings_[i].lattices.size());
        }
      for (const Column& column : columns_) {
        stencil.entries = program.addTable(column.entries.data(), column.entries.size());
        program.addSweep(stencil, {}, 0, {program.addResult(column.spec)});
      }
    });
    run_.compute(programs, 1);
  }

  const Average& settings_;
  Run& run_;
  Bins bins_;
  Record record_;
  std::vector<Column> columns_;
  Programs programs_;
  AnyContext context_;
  std::vector<GridBinning> binnings_; ///< These two are for each grid.
  std::vector<GridSums> sums_;
  std::size_t heldBytes_ = 0;
};

} // namespace

ResultGrid Average::shape(const Domain& domain) const {
  return domain.lattices().empty() ? ResultGrid{} : Bins(domain, axes, levels).shape();
}

ResultGrid Average::apply(Run& run, const Steps& steps) const {
  if (overTime && !(timeRange[0] <= timeRange[1]))
    fail("TimeRange runs from ", timeRange[0], " to ", timeRange[1],
         ". Give the earlier end first.");
  ResultGrid grid;
  if (run.domain().lattices().empty())
    return grid;
  Averager averager(*this, run);
  if (!overTime || std::isnan(steps.time(0))) {
    run.attempt([&] {
      averager.begin();
      averager.add(run, 1);
      grid = averager.finish();
    });
    return grid;
  }
  run.attempt([&] { averager.begin(); });
  run.keepDevice();
  averager.addSteps(steps);
  run.attempt([&] { grid = averager.finish(); });
  return grid;
}

} // namespace eddyline
