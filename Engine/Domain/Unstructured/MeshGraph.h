// What is kept of the meshes of a run that are no lattices: their samples, and who neighbours whom.
#pragma once

#include "Domain/BoxTree.h"
#include "Domain/Listed/Listing.h"
#include "Domain/Unstructured/CellMesh.h"
#include "Domain/Unstructured/GraphOptions.h"
#include "Domain/Unstructured/Weights.h"

#include <optional>

namespace eddyline {

/// One rank's share. Its parts are that rank's meshes.
struct MeshGraph {
  /// A tuple that gets the results of another: of its twin, or for a face of the cell behind it.
  struct Copy {
    TupleRef to, from;
  };

  struct Part {
    std::shared_ptr<Listing> listing; ///< Its samples, in the indices of the grid.
    int firstSample;
    bool isBoundary; ///< Whether those are faces, which give values and get no results.
    bool getsResults;
    std::vector<int> orphans; ///< The tuples that are neither a sample nor a copy.
  };

  /// What this rank and another one send each other.
  struct Peer {
    std::vector<TupleRef> halo;   ///< The tuples in the other's halo.
    std::vector<TupleRef> shared; ///< The tuples whose results the other copies.
    std::vector<TupleRef> copies; ///< The tuples that copy the other's results.
  };

  /// A face of one of this rank's boundary patches.
  struct Face {
    int part;
    int sample, behind; ///< If the samples are cells: its own, and that of the cell behind it.
    Vector<double> centroid;
    Vector<double> area; ///< Its normal toward that cell, times its area.
    int firstCorner, endCorner;
  };
  /// Seen from the cell, a face's corners run anticlockwise.
  struct FaceCorner {
    int point;  ///< Twins have the same number.
    int sample; ///< If the samples are points.
    Vector<double> position;
  };

  GraphOptions options;
  std::uint64_t print = 0; ///< A hash of the meshes of all ranks.
  std::vector<Part> parts;
  std::shared_ptr<Listing> halo; ///< Its tuples come from one rank after another.
  std::vector<Peer> peers;       ///< One for each rank.
  std::vector<Copy> copies;      ///< Within this rank.
  /// The copies that are, or belong to, cells that another one repeats, without a ghost's flag.
  std::vector<Copy> repeats;
  std::vector<int> pieces; ///< Some samples with shapes that cutting cells up would leave.

  std::vector<Face> faces;
  std::vector<FaceCorner> faceCorners;

  // These five are of all ranks.
  bool hasBoundary;
  std::int64_t samplesInAll;
  CellFaults faults;
  Box bounds;
  int normal; ///< As Lattice::Curved::normal.

  // The rest is as in GraphView.
  int span;
  Lists neighbours, corners, around;
  HostArray<double> places;
  HostArray<Vector<double>> directions, points;
  HostArray<SurfaceCells::Head> heads;

  /// Collective.
  MeshGraph(Communicator& ranks, const std::vector<MeshArrays>& meshes, GraphOptions ofOptions,
            int threads);

  int samples() const { return neighbours.size(); }
  /// The box of the grid's indices that holds the samples.
  Extent3 extent() const {
    return Extent3::ofSize({{ceilDiv(std::max(samples(), 1), +TileShape::size), 1, 1}})
        .refine(TileShape::edges());
  }
  /// The sample that a tuple is, or -1.
  int sampleAt(TupleRef tuple) const;
  /// The tuple of a sample; or of a halo's, one of part -1.
  TupleRef tupleOf(int sample) const;

  /// A view without weights, which reads each array at the address that `copy(array)` returns.
  template <class F>
  GraphView view(F copy) const {
    return {samples(),
            options.cells,
            options.dimension,
            span,
            neighbours.view(copy),
            copy(places),
            copy(directions),
            {},
            {static_cast<int>(heads.size()), options.cells ? around.size() : samples(), copy(heads),
             corners.view(copy), copy(points), around.view(copy)}};
  }
  GraphView view() const {
    return view([](const auto& array) { return array.data(); });
  }

  /// An address within the graph, by which a cache can know its weights.
  const void* weightsKey(bool isDouble) const { return &weights_[isDouble ? 1 : 0]; }
  /// A view with weights, which stay on the host from then on. Only one thread may call it.
  GraphView onHost(bool isDouble, int threads) const;

private:
  mutable std::optional<GradientWeights> weights_[2];
};

} // namespace eddyline
