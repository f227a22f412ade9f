#include "CubeCases.h"

#include "VtkVersions.h"

namespace eddyline {
namespace {

/// Renumbers VTK's cases, whose corners go around each face, to the engine's corners and edges.
CaseTable Renumber() {
  constexpr int corner[8] = {0, 1, 3, 2, 4, 5, 7, 6};
  constexpr int alongX = 0, alongY = 8, alongZ = 16;
  constexpr int edge[12] = {0 + alongX, 1 + alongY, 2 + alongX, 0 + alongY, 4 + alongX, 5 + alongY,
                            6 + alongX, 4 + alongY, 0 + alongZ, 1 + alongZ, 2 + alongZ, 3 + alongZ};
  CaseTable table{};
  for (int theirs = 0; theirs < 256; ++theirs) {
    int ours = 0;
    for (int i = 0; i < 8; ++i)
      ours |= (theirs >> i & 1) << corner[i];
    int count = 0;
    for (const int* next = CubeCase(theirs); *next >= 0; ++next)
      table.edges[ours][count++] = edge[*next];
    table.cells[ours] = count / 3;
  }
  return table;
}

} // namespace

const CaseTable& CubeCasesOfVtk() {
  static const CaseTable table = Renumber();
  return table;
}

} // namespace eddyline
