#pragma once

#include <cstdint>

namespace eddyline {

/// The marching cubes or squares cases. Corner x + 2y + 4z of a cube is that bit of its case, set
/// if its value is above the isovalue. An edge is its lower corner plus 8 times its axis. Seen from
/// the side below the isovalue, triangles run anticlockwise.
struct CaseTable {
  std::uint8_t cells[256];
  std::uint8_t edges[256][15];
};

/// On a face that could be cut either way, these keep the corners that are above apart.
const CaseTable& squareCases();
const CaseTable& cubeCases();

} // namespace eddyline
