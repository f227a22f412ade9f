// The sink that makes isosurfaces of a scalar field.
#pragma once

#include "Run/Mesh/CaseTable.h"
#include "Run/Run.h"

namespace eddyline {

/// This rank's part of the isosurfaces. Where it has no points, it still has each array.
struct Surface {
  /// The cells' corners, and on the host where each cell starts among them, as 64-bit integers.
  struct Cells {
    ResultArray corners, offsets;
  };

  /// Positions, normals if wanted, input 0, the carried fields and the further inputs.
  std::vector<ResultArray> pointArrays;
  Cells triangles, lines; ///< The triangles of joinPolygons() may have more corners.
  std::vector<ResultArray> cellArrays = {};
};

struct SurfaceOptions {
  std::vector<double> isovalues;
  bool insideIsBelow;
  bool normals;
  std::vector<std::string> inputs; ///< A name for each input of the run but a density.
  bool detectsFillValues;          ///< Whether further inputs are NaN beside a fill value.
  const CaseTable& cubes;
};

/// A cube needs its far corners, and the neighbours of those for the normals. The levels of a mesh
/// are often one cell thick, so there the neighbours may be borrowed.
inline SinkNeeds surfaceNeeds(const Domain& domain, bool normals) {
  return {
      2, domain.unstructured() != nullptr ? 56U : 6U, {}, normals && domain.hasMeshes() ? 1 : 0};
}

/// Collective. The operator has written the scalar to contour, then the field that stands for input
/// 0 on the surface, and then any fields that the surface carries.
Surface extractSurface(Run& run, Programs& programs, const SurfaceOptions& options);

} // namespace eddyline
