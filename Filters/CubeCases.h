#pragma once

#include "Run/Mesh/CaseTable.h"

namespace eddyline {

/// VTK's marching cubes cases, with which a surface has the very triangles of VTK's contours.
const CaseTable& CubeCasesOfVtk();

} // namespace eddyline
