// Where finer lattices take the place of coarser ones.
#pragma once

#include "Domain/Boxes.h"
#include "Domain/Domain.h"

namespace eddyline {

/// How the AMR levels of a grid meet, in its indices. A cube of samples goes by its lowest corner.
///
/// Two lattices are nested if each coarse cell is a box of fine ones. Where the samples are cells,
/// the cubes of nested lattices stop short of each other. Where they are points, the cubes are the
/// cells, and meet at faces that they divide differently. Stitches close both kinds of gap.
struct Levels {
  /// Places in and beside a nested lattice that its own cells fill, or those of a coarser one.
  struct Region {
    Extent3 box;
    Nesting toCells;
    bool isSparse; ///< Whether a cell without valid samples leaves its place to a coarser one.
  };

  bool ofCells = true;
  bool areTowers = true; ///< Whether any two lattices that meet are levels of one tower.
  Boxes coveredSamples, coveredCubes; ///< Samples and cubes that sums and surfaces leave out.
  std::vector<Region> regions;        ///< Of two regions that overlap, the later is the finer.
  /// Cubes whose middles touch a finer nested lattice, and which are left to it and its stitches.
  Boxes finerCubes;
  Boxes borders; ///< Samples that touch a finer nested lattice, and ghosts that no patch owns.
};

/// Unless the domain has levels, a finer patch takes the place of a coarser lattice only where the
/// two overlap in nothing but ghosts.
Levels findLevels(const Domain& domain, const GridInput& grid);

} // namespace eddyline
