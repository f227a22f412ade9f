// A filter as all front ends run it: from properties and a dataset to results and a report.
#pragma once

#include "Front/Leaves.h"
#include "Front/Product.h"
#include "Operators/Surface/CaseTable.h"

namespace eddyline {

struct Outcome {
  std::string report; ///< JSON.
  std::vector<std::string> warnings;
  std::vector<Product> products;
  std::optional<ResultGrid> grid; ///< Its kind and place, if the output has one of its own.
};

/// What a front end brings to a run, besides the data.
struct Host {
  Engine& engine;
  Communicator& ranks;
  const NodeShare& node;
  std::function<void(double)> progress;
  std::optional<ArraysOnGpu> onGpu = {};
  const CaseTable* cubes = nullptr; ///< In place of the engine's own.
  Series series = {};
  bool wantsShapeOnly = false; ///< The output's grid, without values.
};

class Filter {
public:
  static constexpr int wholeAxis = 1 << 30;

  /// Throws unless the filter has all of the properties.
  static std::unique_ptr<Filter> make(Properties properties);
  virtual ~Filter() = default;

  /// The input with more arrays, or something else. Besides a table, the input may get arrays too.
  enum Output { input, surface, table, grid };
  virtual Output output() const { return input; }

  /// Whether it may fetch other time steps, and whether its output is then the same at all times.
  enum Timing { oneStep, severalSteps, timeless };
  virtual Timing timing() const { return oneStep; }
  /// If no time is asked for, or it is timeless, its input is the first step from this time on, or
  /// else the last.
  virtual double firstTime() const { return -HUGE_VAL; }

  /// How many samples away the input matters along each axis; wholeAxis if all of it does.
  Index3 inputReach() const;

  /// Collective, within Communicator::together().
  Outcome execute(const Host& host, const Dataset& data) const;

protected:
  /// An array property, and the range that goes with it: XArray and XRange.
  struct Picker {
    ArrayChoice array;
    Selector range = {};

    Picker() = default;
    Picker(Properties& properties, const std::string& name, Selector::Marks marks);
  };

  /// Reads the shared properties, and the array properties that together hold the components.
  Filter(Properties& properties, const std::vector<std::string>& arrayProperties);

  virtual Index3 reach() const { return Index3::filled(wholeAxis); }
  virtual ArraySelection select(const ArrayCatalog& catalog) const {
    return catalog.select(values_, fallback_);
  }

  /// What one execution has to work with, and what it makes.
  struct Work {
    Run& run;
    const Host& host;
    const ArrayCatalog& catalog;
    const ArraySelection& selection;
    const Leaves& leaves;
    Steps steps;
    double time; ///< Of the data.
    std::vector<Product> products = {};
    std::optional<ResultGrid> grid = {};

    /// Collective.
    bool hasLevels() const { return run.combine(leaves.hasLevels(), std::logical_or<>{}); }
  };

  /// Collective. Results for the leaves go through the run.
  virtual void compute(Work& work) const = 0;

  Attribute fallback_ = activeScalars; ///< It stands in when no array is chosen.
  Needs needs_ = Needs::lengths;
  Picker gaps_;
  std::vector<std::string> carried_; ///< They go along without deciding which samples are valid.
  Picker mask_;

private:
  /// Collective, after `run` has loaded the leaves.
  void checkFillValues(const Host& host, Run& run, const Leaves& leaves,
                       const ArrayCatalog& catalog, const ArraySelection& selection) const;
  Steps stepsOf(const Host& host, Run& run, const ArrayCatalog& catalog,
                const ArraySelection& selection) const;

  bool detectsFillValues_ = true;
  std::vector<ArrayChoice> values_;
  RunOptions options_;
};

} // namespace eddyline
