// A filter as all front ends run it: from properties and a dataset to results and a report.
#pragma once

#include "Front/Leaves.h"
#include "Front/Product.h"
#include "Run/Fold.h"
#include "Settings/Common.h"
#include "Settings/Flow.h"
#include "Settings/Walls.h"

namespace eddyline {

struct Outcome {
  std::string report; ///< JSON.
  std::vector<std::string> warnings;
  std::vector<Product> products;
  std::optional<ResultGrid> grid; ///< If the output has a grid of its own, its kind and place.
};

/// What a front end brings to a run, besides the data.
struct Host {
  Engine& engine;
  Communicator& ranks;
  const NodeShare& node;
  std::function<void(double)> progress;
  std::optional<ArraysOnGpu> onGpu = {};
  const CaseTable* cubes = &cubeCases();
  Series series = {};
  bool wantsShapeOnly = false; ///< Whether to find only the coordinates and the output's grid.
  bool wantsRanges = false;    ///< Whether arrays on the host get their ResultArray::extremes.
};

/// Each operator derives a class from this, which its makeFilter() makes from its settings.
class Filter {
public:
  static constexpr int wholeAxis = 1 << 30;

  /// Throws unless the filter has all of the properties, and their values fit.
  static std::unique_ptr<Filter> make(Properties properties);
  virtual ~Filter() = default;

  /// The input with more arrays, or something else. Besides a table, the input may get arrays too.
  enum Output { input, surface, table, grid };
  virtual Output output() const { return input; }

  /// Whether the filter may fetch other time steps, and whether its output is then the same at all
  /// times.
  enum Timing { oneStep, severalSteps, timeless };
  virtual Timing timing() const { return oneStep; }
  /// If no time is asked for, or the filter is timeless, its input is the first step from this time
  /// on, or else the last.
  virtual double firstTime() const { return -HUGE_VAL; }

  /// How many samples away the input matters along each axis; wholeAxis if all of it does.
  /// `isNoGlobe` says that Automatic coordinates are known to be Cartesian.
  Index3 inputReach(bool isNoGlobe = false) const;
  /// Whether the results lie on the input, and each depends only on the samples near it.
  virtual bool isLocal() const { return output() == input && reach()[0] != wholeAxis; }
  bool guessesCoordinates() const {
    return common_.coordinates == CommonSettings::Coordinates::automatic;
  }

  const CommonSettings& common() const { return common_; }
  /// The arrays that are chosen by name as the one to work on, or as its components.
  std::vector<std::string> chosenNames() const {
    std::vector<std::string> names;
    for (const ArrayChoice& choice : values_) {
      if (!choice.name.empty())
        names.push_back(choice.name);
      names.insert(names.end(), choice.others.begin(), choice.others.end());
    }
    return names;
  }

  /// Collective, within Communicator::together(). Front ends call it through Tables/Tables.h.
  Outcome execute(const Host& host, const Dataset& data) const;

protected:
  /// For a filter that works on one array, or on a velocity.
  Filter(Needs needs, const ArrayChoice& array) : needs_(needs), values_{array} {}
  Filter(Needs needs, const FlowSettings& flow)
      : needs_(needs), values_{flow.velocity, flow.velocityY, flow.velocityZ},
        fallback_(activeVectors),
        isStaggered_(flow.staggering != FlowSettings::Staggering::none), faces_{flow.xFaces,
                                                                                flow.yFaces,
                                                                                flow.zFaces} {}

  /// How many samples away the operator reads.
  virtual Index3 reach() const { return Index3::filled(wholeAxis); }
  /// Why the filter, as it is set, takes no mesh that is no lattice; empty if it takes any.
  virtual std::string whyLattice() const {
    return needsLattice("This filter", "Extract the cells that are boxes. Gradient, the vortex "
                                       "filters, Contour, Calculator and Average take any mesh.");
  }
  /// Whether the operator reads a sample's neighbours. Only then do cut cells and boundary patches
  /// matter.
  virtual bool readsNeighbours() const { return true; }

  /// The arrays that make up input 0.
  virtual ArraySelection select(const ArrayCatalog& catalog) const {
    return catalog.select(values_, fallback_);
  }
  /// If the output has a grid of its own, that grid without values, for a domain that has samples.
  virtual ResultGrid shape(const Domain& /*domain*/) const { return {}; }

  /// What compute() has to work with, and what it makes besides results on the leaves.
  struct Work {
    Run& run;
    const Host& host;
    const ArrayCatalog& catalog;
    const ArraySelection& selection;
    Steps steps;
    double time; ///< The time of the data.

    std::optional<std::vector<double>> isovalues = {};
    std::vector<Product> products = {};    ///< The arrays of a surface.
    std::vector<ResultArray> columns = {}; ///< The columns of a table, on the host.
    ResultGrid grid = {};                  ///< A new grid, with its arrays on the host.

    /// Collective. Runs one program and stores its results, which is all that simple filters do.
    void store(const Run::WriteResults& write) const {
      run.attempt([&] { run.store(write); });
    }
  };

  /// Adds the PassArrays to `carried_`, but for those that the filter's `own` results replace.
  void carry(const std::vector<std::string>& passArrays, const std::set<std::string>& own) {
    for (const std::string& name : passArrays)
      if (!name.empty() && name != "None" && own.count(name) == 0)
        carried_.push_back({"PassArrays", name});
  }

  /// Collective.
  virtual void compute(Work& work) const = 0;

  CommonSettings common_;
  Needs needs_;
  std::vector<ArrayChoice> carried_; ///< Arrays that are loaded, but make no sample invalid.
  WallsSettings walls_;

private:
  RunOptions runOptions() const;
  /// Collective.
  Leaves leavesOf(const Host& host, const Dataset& data, const ArraySelection& selection) const;
  ArraySelection selectAllArrays(const ArrayCatalog& catalog) const;
  /// Collective, after `run` has loaded the leaves.
  void checkFillValues(const Host& host, Run& run, const Leaves& leaves,
                       const ArrayCatalog& catalog, const ArraySelection& selection) const;
  Steps stepsOf(const Host& host, Run& run, const ArrayCatalog& catalog,
                const ArraySelection& selection) const;

  std::vector<ArrayChoice> values_;    ///< One array, or the components of a vector.
  Attribute fallback_ = activeScalars; ///< The attribute that stands in when no array is chosen.
  bool isStaggered_ = false;
  std::array<std::vector<double>, 3> faces_; ///< As DomainOptions::faces.
};

/// Generated. Reads the settings of the filter that the properties name, and makes that filter.
std::unique_ptr<Filter> makeFilter(Properties& properties);

} // namespace eddyline
