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
};

/// What a front end brings to a run, besides the data.
struct Host {
  Engine& engine;
  Communicator& ranks;
  const NodeShare& node;
  std::function<void(double)> progress;
  std::optional<ArraysOnGpu> onGpu = {};
  const CaseTable* cubes = nullptr; ///< In place of the engine's own.
};

class Filter {
public:
  static constexpr int wholeAxis = 1 << 30;

  /// Throws unless the filter has all of the properties.
  static std::unique_ptr<Filter> make(Properties properties);
  virtual ~Filter() = default;

  /// Whether the output is the input with more arrays.
  virtual bool passesInputOn() const { return true; }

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
    Picker(Properties& properties, const std::string& name);
  };

  /// Reads the shared properties, and the array properties that together hold the components.
  Filter(Properties& properties, const std::vector<std::string>& arrayProperties);

  virtual Index3 reach() const { return Index3::filled(wholeAxis); }
  /// Collective. Results for the leaves go through the run.
  virtual std::vector<Product> compute(Run& run, const Leaves& leaves, const Host& host) const = 0;

  Attribute fallback_ = activeScalars; ///< It stands in when no array is chosen.
  Needs needs_ = Needs::lengths;
  Picker gaps_;
  std::vector<std::string> carried_; ///< They go along without deciding which samples are valid.

private:
  std::vector<ArrayChoice> values_;
  Picker mask_;
  RunOptions options_;
};

} // namespace eddyline
