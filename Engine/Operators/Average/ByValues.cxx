// Averages within bins of values, and gives their distribution. Each pass has records of its own,
// which the host merges.
#include "Operators/Average/Averager.h"
#include "Run/Reduce/Reduce.h"

namespace eddyline::average {
namespace {

/// A variable's entry in a list that has one for all variables, or one for each.
double entryFor(const std::vector<double>& list, std::size_t variable, double usual) {
  return list.empty() ? usual : list[variable % list.size()];
}

Programs programsFor(Run& step, Record record) {
  return step.write({marginForVolumes(step.domain()), record.components > 0 ? 17U : 1U},
                    [](Program&) { return FieldNumbers{0}; });
}

/// Finds the ranges of the variables over the steps.
struct RangesOverTime : Fold {
  StepsInRange steps;
  std::vector<int> components;
  std::vector<Summary> found = {};

  RangesOverTime(StepsInRange ofSteps, std::vector<int> ofComponents)
      : steps(ofSteps), components(std::move(ofComponents)) {}

  void begin() override { found.assign(components.size(), {}); }
  std::optional<NextStep> nextStep() override { return steps.next(); }
  void add(Run& step) override {
    Programs programs = programsFor(step, {});
    const std::vector<Summary> more = summariesOf(step, programs, components);
    std::transform(found.begin(), found.end(), more.begin(), found.begin(), std::plus<>{});
  }
  void finish() override {}
};

class ByValues : public Averager {
public:
  ByValues(const Task& task, Run& run, const Steps& steps)
      : Averager(task, run, steps), counts_(binCounts(settings_)) {
    for (const std::string& name : settings_.binBy) {
      const int component = componentNamed(task.arrays, name);
      const std::size_t axis = name.size() == 1 ? std::string("xyzXYZ").find(name) : name.npos;
      const bool isArray = std::any_of(task.arrays.begin(), task.arrays.end(),
                                       [&](const auto& array) { return array.first == name; });
      if (component < 0 && (isArray || axis == name.npos))
        fail("BinBy holds '", name, "', which is no scalar. Give a component, such as '",
             name.substr(0, name.rfind('_')), "_0', or compute one with Eddyline Calculator.");
      if (component < 0 && run.domain().coordinates().isWrapped)
        fail("On a curvilinear grid in degrees, BinBy takes no position. Make it an array with "
             "Eddyline Calculator.");
      components_.push_back(component >= 0 ? component : ~static_cast<int>(axis % 3));
    }
    if (settings_.binRange.empty() && settings_.overTime && !std::isnan(steps.time(0))) {
      RangesOverTime ranges({steps, settings_.timeRange}, components_);
      ranges.overSteps(run, steps, 0.45);
      ranges_ = ranges.found;
    }
    for (std::size_t i = 0; i < components_.size() && !settings_.binRange.empty(); ++i) {
      const double low = entryFor(settings_.binRange, 2 * i, 0);
      ranges_.push_back({{}, low, entryFor(settings_.binRange, 2 * i + 1, 0), low});
    }
  }

private:
  void begin() override {
    const std::int64_t count = Extent3::ofSize(counts_).count();
    const std::size_t bytes = (record_.size() + 4) * sizeof(double) * count;
    run_.reserve(bytes, "Averaging", resultBytes(count) + 3 * bytes);
    records_.assign(count * record_.size(), 0);
  }

  void add(Run& step) override {
    Programs programs = programsFor(step, record_);
    if (ranges_.empty())
      ranges_ = summariesOf(step, programs, components_);
    for (std::size_t i = 0; i < components_.size() && edges_[i].empty(); ++i) {
      borders_[i] = edges_[i] = edgesOf(i);
      if (components_[i] >= 0 && step.domain().inputs()[0].computeType == ScalarType::float32)
        for (double& border : borders_[i])
          border = static_cast<float>(border);
    }
    const std::size_t size = record_.size();
    step.forEachPass(std::move(programs), 0.7, [&](const auto& context, const SinkPass& pass) {
      checkWeights(step, pass);
      const std::vector<double> more =
          recordsByValues(step, context, pass, valueBins(), record_, weighing_);
      parallelFor(step.threads(), static_cast<std::int64_t>(more.size() / size),
                  [&](std::int64_t bin) {
                    record_.add(&records_[bin * size], 1,
                                [&](int entry) { return more[bin * size + entry]; });
                  });
    });
  }

  void finish() override {
    const std::size_t size = record_.size();
    const Extent3 bins = Extent3::ofSize(counts_);
    std::vector<double> mine;
    for (std::int64_t bin = 0; bin < bins.count(); ++bin)
      if (const double* const record = &records_[bin * size]; record[Record::weight] > 0) {
        mine.push_back(static_cast<double>(bin));
        mine.insert(mine.end(), record, record + size);
      }
    const std::vector<double> records = merged(std::move(mine), bins.count());
    if (!hasOwnGrid(settings_))
      return spread(records);

    output.place.points = bins;
    output.place.coordinates = {{{}, {0}, {0}}};
    for (std::size_t i = 0; i < components_.size(); ++i) {
      output.axisNames[i] = settings_.binBy[i];
      output.place.coordinates[i].clear();
      for (const double* edge = edges_[i].data(); edge != &edges_[i].back(); ++edge)
        output.place.coordinates[i].push_back(isLog(i) ? std::sqrt(edge[0]) * std::sqrt(edge[1])
                                                       : edge[0] / 2 + edge[1] / 2);
    }
    double total = 0;
    for (std::int64_t bin = 0; bin < bins.count(); ++bin)
      total += records[bin * size + Record::weight];
    writeOutput(records, {{1, components_.size() > 1 ? 1 : 0, 0}}, [&](std::int64_t bin) {
      double density = total > 0 ? records[bin * size + Record::weight] / total : run_.fill();
      for (std::size_t i = 0; i < components_.size() && total > 0; ++i) {
        const double* const edge = &edges_[i][bins.point(bin)[static_cast<int>(i)]];
        density /= edge[1] - edge[0];
      }
      return density;
    });
  }

  /// Gives each sample of the input the results of its bin.
  void spread(const std::vector<double>& records) {
    run_.store([&, unit = volumeUnit()](Program& program) {
      SpreadStencil stencil{record_, unit, false, program.addTable(records.data(), records.size())};
      stencil.byValues = valueBins();
      for (int i = 0; i < 2; ++i)
        stencil.edges[i] = program.addTable(borders_[i].data(), borders_[i].size());
      addResults(program, stencil);
    });
  }

  bool isLog(std::size_t variable) const { return entryFor(settings_.logBins, variable, 0) != 0; }

  std::vector<double> edgesOf(std::size_t variable) const {
    const Summary& range = ranges_[variable];
    const bool logs = isLog(variable);
    if (logs && range.low <= range.high &&
        !(range.leastPositive > 0 && range.leastPositive <= range.high))
      fail("LogBins needs values above 0, and ",
           settings_.binRange.empty() ? "'" : "BinRange for '", settings_.binBy[variable],
           "' runs from ", range.low, " to ", range.high,
           ". Turn LogBins off, or bin a magnitude.");
    double low = logs ? range.leastPositive : range.low, high = range.high;
    if (!(low < high)) { // The data has one value, or none.
      const double middle = low == high ? low : 1, half = larger(0.5, 1e-6 * std::abs(middle));
      low = logs ? middle / 2 : middle - half;
      high = logs ? middle * 2 : middle + half;
    }
    const int count = counts_[static_cast<int>(variable)];
    const double first = logs ? std::log10(low) : low,
                 step = ((logs ? std::log10(high) : high) - first) / count;
    std::vector<double> edges{low};
    for (int i = 1; i <= count; ++i) {
      edges.push_back(i == count ? high : logs ? std::pow(10, first + i * step) : first + i * step);
      if (!(edges[i] > edges[i - 1] && isFinite(edges[i] - low)))
        fail("'", settings_.binBy[variable], "' runs from ", low, " to ", high, ", which ", count,
             " bins cannot divide. Give other Bins or another BinRange.");
    }
    return edges;
  }

  /// The bins, with their edges on the host.
  ValueBins valueBins() const {
    ValueBins bins{static_cast<int>(components_.size())};
    for (int i = 0; i < bins.variables; ++i) {
      const auto placeOf = [&](double edge) { return isLog(i) ? std::log(edge) : edge; };
      const double start = placeOf(edges_[i].front());
      bins.axes[i] = {components_[i],
                      counts_[i],
                      isLog(i),
                      start,
                      counts_[i] / (placeOf(edges_[i].back()) - start),
                      borders_[i].data()};
    }
    return bins;
  }

  Index3 counts_;
  std::vector<int> components_; ///< For each variable, as BinAxis::component.
  std::vector<Summary> ranges_;
  std::vector<double> edges_[2];
  std::vector<double>
      borders_[2];              ///< The edges in the values' type, in which 0.1 is an edge at 0.1.
  std::vector<double> records_; ///< This rank's.
};

} // namespace

Index3 binCounts(const AverageSettings& settings) {
  const std::size_t variables = settings.binBy.size();
  if (variables > 2)
    fail("BinBy has ", variables, " entries. Give one or two.");
  for (const auto& [name, list] :
       {std::pair("Bins", &settings.bins), {"LogBins", &settings.logBins}})
    if (list->size() > variables ||
        std::any_of(list->begin(), list->end(), [](double n) { return n != std::floor(n); }))
      fail(name, " takes whole numbers: one for all of BinBy, or one for each.");
  const std::vector<double>& range = settings.binRange;
  if (range.size() % 2 != 0 || range.size() > 2 * variables)
    fail("BinRange has ", range.size(),
         " numbers. Give the lowest and the highest edge, for all of BinBy or for each.");
  for (std::size_t i = 0; i < range.size(); i += 2)
    if (!(range[i] < range[i + 1]))
      fail("BinRange runs from ", range[i], " to ", range[i + 1],
           ". Give a lower end, and then a higher one.");
  const Index3 counts = Index3::generate([&](int axis) {
    return axis < static_cast<int>(variables) ? static_cast<int>(entryFor(settings.bins, axis, 100))
                                              : 1;
  });
  if (Extent3::ofSize(counts).count() > 1 << 24)
    fail("Bins makes ", Extent3::ofSize(counts).count(),
         " bins in all, and the limit is 2^24. Give fewer.");
  return counts;
}

std::unique_ptr<Averager> byValues(const Task& task, Run& run, const Steps& steps) {
  return std::make_unique<ByValues>(task, run, steps);
}

} // namespace eddyline::average
