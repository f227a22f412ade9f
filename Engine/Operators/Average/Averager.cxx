#include "Operators/Average/Averager.h"

#include "Run/Reduce/OfPass.h"

namespace eddyline::average {

int componentNamed(const Arrays& arrays, const std::string& name) {
  for (const bool isWhole : {true, false}) {
    int component = 0;
    for (const auto& [array, components] : arrays)
      for (int c = 0; c < components; ++c, ++component)
        if (isWhole ? components == 1 && name == array
                    : name == text(array, '_', c) ||
                          (components <= 3 && name == text(array, '_', "XYZ"[c])))
          return component;
  }
  return -1;
}

Averager::Averager(const Task& task, Run& run, const Steps& steps)
    : settings_(task.settings), run_(run), record_{0, settings_.computeCovariances},
      weighing_{1, componentNamed(task.arrays, settings_.weightArray.name)},
      steps_(steps, settings_.timeRange) {
  if (!settings_.weightArray.name.empty() && weighing_.component < 0)
    fail("WeightArray is '", settings_.weightArray.name,
         "', which has several components. Choose a scalar.");
  const Arrays averaged(task.arrays.begin(), task.arrays.begin() + static_cast<int>(task.averaged));
  for (const auto& array : averaged)
    record_.components += array.second;
  constexpr int maxPairedComponents = 64;
  if (record_.withPairs && record_.components > maxPairedComponents)
    fail("The arrays have ", record_.components, " components, and covariances take at most ",
         maxPairedComponents, ". Choose fewer, or turn ComputeCovariances off.");
  addColumns(averaged);
  for (const Column& column : columns_)
    specs_.push_back(column.spec);
  checkNames(specs_);
}

void Averager::addColumns(const Arrays& arrays) {
  std::vector<int> firsts{0};
  for (const auto& [name, components] : arrays) {
    columns_.push_back({namedField(name + " Mean", components, ScalarType::float64),
                        std::vector<int>(components)});
    std::iota(columns_.back().entries.begin(), columns_.back().entries.end(),
              Record::firstMean + firsts.back());
    firsts.push_back(firsts.back() + components);
  }
  for (std::size_t i = 0; i < arrays.size() && record_.withPairs; ++i)
    for (std::size_t j = i; j < arrays.size(); ++j) {
      const auto label = [&](std::size_t array, int c) {
        const std::vector<std::string>& names = columns_[array].spec.componentNames;
        return names.empty() ? "" : names[c - firsts[array]];
      };
      Column pair{
          {{0, ScalarType::float64}, text(arrays[i].first, " ", arrays[j].first, " Covariance")},
          {}};
      for (int a = firsts[i]; a < firsts[i + 1]; ++a)
        for (int b = firsts[j]; b < firsts[j + 1]; ++b, ++pair.spec.components) {
          pair.entries.push_back(record_.pair(std::min(a, b), std::max(a, b)));
          if (const std::string name = label(i, a) + label(j, b); !name.empty())
            pair.spec.componentNames.push_back(name);
        }
      columns_.push_back(std::move(pair));
    }
  columns_.push_back({{{1, ScalarType::float64}, "Weight"}, {Record::volume}});
  columns_.push_back({{{1, ScalarType::float64}, "Count"}, {Record::count}});
}

std::optional<NextStep> Averager::nextStep() {
  const std::optional<NextStep> next = steps_.next();
  if (next && settings_.weighByInterval)
    weighing_.ofStep = steps_.interval();
  return next;
}

void Averager::checkWeights(Run& step, const SinkPass& pass) const {
  if (weighing_.component < 0)
    return;
  const auto least = [&](auto* context) {
    return OfPass{*context, pass}
        .summary(step.levelsOf(pass.grid).coveredSamples, weighing_.component, true)
        .low;
  };
  if (const double weight = std::visit(least, pass.context); weight < 0)
    fail("WeightArray '", settings_.weightArray.name, "' holds ", weight,
         ". Choose an array that is nowhere negative, or mask those samples.");
}

std::size_t Averager::resultBytes(std::int64_t points) const {
  std::size_t sampleBytes = 0;
  for (const FieldSpec& spec : specs_)
    sampleBytes += spec.sampleBytes();
  return sampleBytes * (hasOwnGrid(settings_) ? points : run_.samplesHere());
}

std::vector<double> Averager::merged(std::vector<double> mine, std::int64_t count) const {
  const std::size_t size = record_.size();
  const std::vector<double> all = run_.concatenate(std::move(mine));
  std::vector<double> records(count * size);
  for (const double* next = all.data(); next != all.data() + all.size(); next += size + 1)
    record_.add(&records[static_cast<std::size_t>(*next) * size], 1,
                [&](int entry) { return next[1 + entry]; });
  return records;
}

void Averager::writeOutput(const std::vector<double>& records, Index3 remains,
                           const std::function<double(std::int64_t)>& density) {
  std::vector<FieldSpec> specs = specs_;
  if (density)
    specs.push_back({{1, ScalarType::float64}, output.activeScalars = "PDF"});
  for (int axis = 0; axis < 3; ++axis)
    if (remains[axis] != 0)
      specs.push_back({{1, ScalarType::float64}, text("XYZ"[axis]), {}, -1, true});
  const double unit = volumeUnit();
  const auto writePoint = [&](const std::vector<ResultArray>& arrays, std::int64_t point) {
    auto array = arrays.begin();
    const auto nextTuple = [&] {
      const int components = array->spec.components;
      return reinterpret_cast<double*>(array++->data) + point * components;
    };
    for (const Column& column : columns_) {
      double* out = nextTuple();
      for (const int entry : column.entries)
        *out++ = record_.result(&records[point * record_.size()], 1, entry, unit, run_.fill());
    }
    if (density)
      *nextTuple() = density(point);
    for (int axis = 0; axis < 3; ++axis)
      if (remains[axis] != 0)
        *nextTuple() = output.position(point)[axis];
  };
  output.arrays = writeRows(run_, specs, output.place.points.count(), writePoint);
}

void Averager::addResults(Program& program, SpreadStencil stencil) const {
  for (const Column& column : columns_) {
    stencil.entries = program.addTable(column.entries.data(), column.entries.size());
    program.addSweep(stencil, {}, 0, {program.addResult(column.spec)});
  }
}

} // namespace eddyline::average
