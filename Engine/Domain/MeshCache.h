#pragma once

#include "Domain/Listed/ListedMesh.h"
#include "Domain/Unstructured/GraphOptions.h"
#include "Platform/Recent.h"

namespace eddyline {

struct MeshOptions : ListingOptions {
  bool forSurface;
  std::string whyLattice; ///< Unless it is empty, why the run takes no mesh that is no lattice.
  bool wantsPatches;      ///< Whether lattices with boundary patches are taken as a graph.
};

/// What a rank's meshes are: all lattices, or else all parts of a graph. Trees and clouds never are
/// such parts.
struct FoundMeshes {
  ListedMeshes listed;
  FindGraph graph = {}; ///< Set on all ranks, or on none. It reads the arrays of the meshes.
};

/// Recognises meshes by their values, since each time step may bring them in new arrays.
class MeshCache {
public:
  /// Collective, and thread-safe. It looks at the cells only if some rank does not know them.
  FoundMeshes find(Communicator& ranks, const std::vector<MeshArrays>& meshes,
                   const MeshOptions& options, int threads);

private:
  std::uint64_t hashOfMeshes(const std::vector<MeshArrays>& meshes, int threads);
  FindGraph graphOf(Communicator& ranks, const std::vector<MeshArrays>& parts, std::uint64_t key,
                    GraphOptions options, int threads);

  Recent<std::uint64_t> checksums_{8}; ///< By a hash of the arrays' identities and versions.
  /// These two are by a hash of all ranks' checksums, and of the options.
  Recent<ListedMeshes> listed_{2};
  Recent<MeshGraph> graphs_{2};
};

} // namespace eddyline
