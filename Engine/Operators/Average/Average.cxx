#include "Front/Filter.h"
#include "Operators/Average/Averager.h"
#include "Operators/Average/Bins.h"

namespace eddyline {
namespace average {
namespace {

class Average : public Filter {
public:
  explicit Average(const AverageSettings& settings)
      : Filter(settings.needs, ArrayChoice{"Arrays"}), settings_(settings) {
    if (!settings.binBy.empty())
      binCounts(settings);
  }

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

  /// The arrays that get results.
  std::vector<std::string> averagedIn(const ArrayCatalog& catalog) const {
    return settings_.arrays.empty() && settings_.binBy.empty() ? Filter::select(catalog).values
                                                               : settings_.arrays;
  }

  ArraySelection select(const ArrayCatalog& catalog) const override {
    std::vector<std::string> names = averagedIn(catalog);
    const std::vector<std::string> known = catalog.names();
    const auto has = [](const std::vector<std::string>& list, const std::string& name) {
      return std::find(list.begin(), list.end(), name) != list.end();
    };
    const auto add = [&](const char* property, const std::string& name) {
      catalog.selectAll(property, {name}, {});
      if (!has(names, name))
        names.push_back(name);
    };
    for (const std::string& name : settings_.binBy)
      if (const std::string whole = name.substr(0, name.rfind('_'));
          !has(known, name) && has(known, whole))
        add("BinBy", whole);
      else if (has(known, name) || !has({"x", "y", "z", "X", "Y", "Z"}, name))
        add("BinBy", name);
    if (!settings_.weightArray.name.empty())
      add("WeightArray", settings_.weightArray.name);
    return settings_.arrays.empty() && settings_.binBy.empty() && names.size() <= 1
               ? Filter::select(catalog)
               : catalog.selectAll("Arrays", names, common_.maskArray);
  }

  ResultGrid shape(const Domain& domain) const override {
    if (settings_.binBy.empty())
      return Bins(domain, settings_.axes).shape();
    ResultGrid grid;
    grid.place.points = Extent3::ofSize(binCounts(settings_));
    return grid;
  }

  void compute(Work& work) const override {
    if (work.run.domain().lattices().empty())
      return;
    const Task task{settings_, work.catalog.describe(work.selection),
                    averagedIn(work.catalog).size()};
    const std::unique_ptr<Averager> averager =
        (settings_.binBy.empty() ? alongAxes : byValues)(task, work.run, work.steps);
    averager->overStepsIf(settings_.overTime, work.run, work.steps);
    work.grid = std::move(averager->output);
  }

  AverageSettings settings_;
};

} // namespace
} // namespace average

std::unique_ptr<Filter> makeFilter(const AverageSettings& settings) {
  return std::make_unique<average::Average>(settings);
}

} // namespace eddyline
