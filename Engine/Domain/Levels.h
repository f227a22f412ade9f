// Where finer lattices take the place of coarser ones.
#pragma once

#include "Domain/Boxes.h"
#include "Domain/Domain.h"

namespace eddyline {

/// How the AMR levels of a grid meet, in its indices. A cube of samples goes by its lowest corner.
///
/// Two lattices are nested if their samples are cells, and each coarse one is a box of fine ones.
/// The cubes of nested lattices stop short of each other, and leave room for stitches.
struct Levels {
  /// Takes a cell of one lattice to the cell of the same or a coarser one in which it lies.
  struct Nesting {
    Index3 before{}, ratio{{1, 1, 1}}, after{};

    bool isSame() const { return ratio == Index3::filled(1); }
    Index3 operator()(Index3 at) const { return (*this)(Extent3::at(at)).lo; }
    Extent3 operator()(const Extent3& box) const {
      return box.shift(before).coarsen(ratio).shift(after);
    }
  };
  /// Places in and beside a nested lattice that its own cells fill, or those of a coarser one.
  struct Region {
    Extent3 box;
    Nesting toCells;
  };

  Boxes coveredSamples, coveredCubes; ///< Samples and cubes that sums and surfaces leave out.
  std::vector<Region> regions;        ///< Of two regions that overlap, the later is the finer.
  /// Cubes whose middles touch a finer nested lattice, and which are left to its stitches.
  Boxes finerCubes;
  Boxes borders; ///< Cells that touch a finer nested lattice, and ghosts that no patch owns.
};

/// Unless `levels` says that the lattices are AMR levels, a finer patch takes the place of a
/// coarser lattice only where the two overlap in nothing but ghosts.
Levels findLevels(const Domain& domain, const GridInput& grid, bool levels);

} // namespace eddyline
