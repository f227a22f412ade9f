// The results of a mesh's tuples that are no samples of their own.
#pragma once

#include "Plan/Job.h"

namespace eddyline {

class MeshResults {
public:
  MeshResults(const std::vector<Leaf>& leaves, double fill, int threads);

  /// What jobs write at invalid samples. In trees that is NaN, so that parents' means skip them.
  double fillOfJobs() const { return fillsLater_ ? NAN : fill_; }

  /// Collective, after all jobs and before complete(). Gives the tuples of a graph's parts that are
  /// no samples their results, and widens `extremes` by them, unless that is null.
  void copy(Communicator& ranks, const MeshPatches& meshes, FieldType type,
            const ResultTarget& target, std::vector<Extremes>* extremes) const;

  /// After all jobs. Gives twins the results of their first, a tree's parents the mean of their
  /// valid children's, and orphans the fill value. Then completes the meshes' `extremes`, unless
  /// that is null.
  void complete(FieldType type, const ResultTarget& target, std::vector<Extremes>* extremes) const;

private:
  const std::vector<Leaf>& leaves_;
  double fill_;
  int threads_;
  bool fillsLater_;
};

} // namespace eddyline
