// What the rest of the engine says to a MeshGraph, and hears of it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace eddyline {

struct MeshGraph;

struct GraphOptions {
  bool cells;      ///< Whether the samples are cells.
  bool joins;      ///< Whether the parts share points and faces with each other.
  bool forSurface; ///< Whether to keep the cells.
  int dimension;   ///< The most that any cell has. Cells of fewer are no samples.
  int rings;       ///< How many neighbours away the halo reaches.
};

/// Cells that a sound mesh has none of.
struct CellFaults {
  std::int64_t inverted, flat, duplicate;

  CellFaults operator+(const CellFaults& other) const {
    return {inverted + other.inverted, flat + other.flat, duplicate + other.duplicate};
  }
};

/// Gives the graph with a halo of at least so many rings. The call is collective.
using FindGraph = std::function<std::shared_ptr<const MeshGraph>(int rings)>;

} // namespace eddyline
