// What all ways of averaging have in common: the steps, the weights and the results.
#pragma once

#include "Operators/Average/Sums.h"
#include "Run/Fold.h"
#include "Run/ResultGrid.h"
#include "Settings/Average.h"

namespace eddyline::average {

/// The arrays that make up input 0, with their numbers of components.
using Arrays = std::vector<std::pair<std::string, int>>;

struct Task {
  const AverageSettings& settings;
  Arrays arrays;
  std::size_t averaged; ///< How many of them get results. The others only weigh or sort samples.
};

/// The component of input 0 that a scalar is, or that a name such as u_X picks; else -1.
int componentNamed(const Arrays& arrays, const std::string& name);

inline bool hasOwnGrid(const AverageSettings& settings) {
  return (settings.axes != Index3{} || !settings.binBy.empty()) && !settings.keepGrid;
}

class Averager : public Fold {
public:
  ResultGrid output; ///< After finish(), if the output has a grid of its own.

protected:
  Averager(const Task& task, Run& run, const Steps& steps);

  std::optional<NextStep> nextStep() override;

  /// Throws if a pass has a negative weight.
  void checkWeights(Run& step, const SinkPass& pass) const;
  double volumeUnit() const { return run_.grids()[0].mapping.volumeUnit; }
  std::size_t resultBytes(std::int64_t points) const;

  /// Collective. So many records over all ranks, from this rank's, each of which follows its
  /// number.
  std::vector<double> merged(std::vector<double> mine, std::int64_t count) const;
  /// Gives the output the results of its points' records, the `density` unless that is empty, and
  /// the positions along the axes that remain.
  void writeOutput(const std::vector<double>& records, Index3 remains,
                   const std::function<double(std::int64_t point)>& density = {});
  /// Has the stencil write each result on the input.
  void addResults(Program& program, SpreadStencil stencil) const;

  const AverageSettings& settings_;
  Run& run_;
  Record record_;
  Weighing weighing_;

private:
  /// A result, and the entry of a record that each of its components comes from.
  struct Column {
    FieldSpec spec;
    std::vector<int> entries;
  };

  void addColumns(const Arrays& arrays);

  StepsInRange steps_;
  std::vector<Column> columns_;
  std::vector<FieldSpec> specs_; ///< The field of each column.
};

std::unique_ptr<Averager> alongAxes(const Task& task, Run& run, const Steps& steps);
/// Collective. If the bins span the data, it first goes through the steps to find their range.
std::unique_ptr<Averager> byValues(const Task& task, Run& run, const Steps& steps);
/// The number of bins along x and y. Throws unless the properties of the bins fit each other.
Index3 binCounts(const AverageSettings& settings);

} // namespace eddyline::average
