// The meshes of one run that are no lattices, as one lattice in a grid of its own. Each part is a
// listed patch there, and so is the halo.
#pragma once

#include "Domain/GridInput.h"
#include "Domain/Options.h"
#include "Domain/PatchStore.h"

#include <list>

namespace eddyline {

class MeshPatches {
public:
  /// Collective.
  MeshPatches(Communicator& ranks, const std::vector<Leaf>& leaves, const PatchStore& store,
              FindGraph find, int threads);

  const MeshGraph& graph() const { return *graph_; }
  /// The number of a part's leaf; -1 if the part gets no results.
  int leafOf(int part) const { return leaves_[part]; }
  /// The arrays of each part of any rank, without their values.
  const std::vector<std::vector<ArrayRef>>& arrays() const { return arrays_; }
  std::int64_t receivedBytes() const;

  /// What stands for the meshes among lattices. It is the same on all ranks.
  Lattice lattice() const;
  /// Collective. A grid without its mapping, with a halo of at least that many rings.
  GridInput makeGrid(const Lattice& lattice, int rings);

private:
  Patch fetchHalo(const MeshGraph& graph);

  Communicator& ranks_;
  const PatchStore& store_;
  FindGraph find_;
  int threads_;
  std::shared_ptr<const MeshGraph> graph_;
  std::vector<int> leaves_;
  std::vector<std::vector<ArrayRef>> arrays_;
  std::list<std::vector<double>> received_;
  std::list<Bytes> states_;
};

} // namespace eddyline
