// What every rank knows of every patch.
#pragma once

#include "Comm/Communicator.h"
#include "Domain/Leaf.h"

namespace eddyline {

/// The most samples that a lattice may have along one axis.
inline constexpr int maxAxisSamples = 1 << 24;

/// Two samples count as the same if they lie within this share of a spacing of each other.
inline constexpr double positionTolerance = 0.01;
/// Two spacings count as equal if they differ by no more than this share of either.
inline constexpr double spacingTolerance = 1e-5;

struct PatchFrame {
  Index3 size;  ///< In samples. A patch's own coordinates go from 0 up to this size.
  Index3 start; ///< The caller's index of the first sample.
  Index3 thick; ///< 1 on axes along which the samples are cells with a width.
  Extent3 core; ///< The box around the samples that are not duplicates.
  std::int64_t unflagged;
  bool ofCells, rectilinear, curved;
  Vector<double> origin; ///< An image's first sample.
  /// Where an image has the sample with the caller's index 0, and how many samples lie from there
  /// to its first. Positions are counted from there, so that a part has the bits of the whole.
  Vector<double> anchor, fromAnchor;
  int stackAxis; ///< As Leaf::stackAxis.
  Tensor<double> axes;
  Vector<double> spacing; ///< For a rectilinear grid, 1 or -1 as its coordinates rise or fall.
  int rank;
  int leaf; ///< The patch's number on its rank: that of its leaf, unless a leaf has several.
  bool hasStates;
  bool isOnGlobe; ///< Whether the leaf says it is, or its x started over as only longitudes do.

  /// Row a goes from one sample to the next along axis a.
  Tensor<double> basis() const {
    return {{axes[0] * spacing[0], axes[1] * spacing[1], axes[2] * spacing[2]}};
  }
};

struct PatchGeometry : PatchFrame {
  /// A rectilinear grid's points, times `spacing`, so that they rise.
  std::array<std::vector<double>, 3> points;
  /// Leaf::path, with each entry in the high 32 bits. The last entry also has the rank.
  std::vector<std::int64_t> path;
  std::vector<ArrayRef> arrays;           ///< Types and component counts of the values.
  std::shared_ptr<const Listing> listing; ///< As Patch::listing. Other ranks' have no entries.
};

/// Checks a leaf, and describes it. `patch` holds its samples in the patch's own coordinates, and
/// has that `number` on its rank. If x `mayBeLongitude`, coordinates that start over at a meridian
/// are unwrapped.
PatchGeometry describe(const Leaf& leaf, const Patch& patch, int number, int rank, int threads,
                       bool mayBeLongitude);

/// The patches of all ranks, in the order of the tree.
std::vector<PatchGeometry> gatherGeometry(Communicator& ranks, std::vector<PatchGeometry> mine);

/// A patch that is one sample thick says little about its spacing there, so it takes the others'.
void settleThinAxes(std::vector<PatchGeometry>& patches, int axis);

/// The dual basis: its row a takes a world vector to that vector's coefficient of `basis[a]`.
Tensor<double> dualOf(const Tensor<double>& basis);

} // namespace eddyline
