// Where the faces between the samples of a stretched lattice lie.
#pragma once

#include "Plan/Program.h"

namespace eddyline {

/// The cell around one of the mapping's coordinates. Entry 0 is for its lower face.
struct CellFaces {
  double offsets[2];  ///< From the sample, in coordinates.
  double breadths[2]; ///< The metric's factor on the face's area: cos(latitude), the radius, or 1.
  double breadth;     ///< The same at the sample.
};

/// Adds the CellFaces of the mapping's coordinates to the tables, and returns their offset. Faces
/// are those of the cells, or those that the user gave, or else halfway between the samples.
std::size_t addCellFaces(Program& program);

} // namespace eddyline
