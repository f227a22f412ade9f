// What a filter asks of the pipeline upstream, and which part of its output goes downstream.
//
// Stencils read beyond what is asked for downstream. Passing that request on unchanged would make
// the faces of an extent, a piece or a set of blocks pass for the edges of the domain.
#pragma once

#include <array>

class vtkDataObject;
class vtkInformation;

namespace eddyline {

/// Samples along each axis.
using Reach = std::array<int, 3>;

/// Whether more pieces are asked for than there are ranks. They then come one after another, so
/// each has to be computed alone.
bool IsStreamed(vtkInformation* output, int ranks);

/// Widens the request in `input` to all that the one in `output` depends on.
void AskUpstream(vtkInformation* input, vtkInformation* output, int ranks, const Reach& reach);

/// Leaves only the piece that is asked for. Of polygons, piece 0 gets all.
void CutToPiece(vtkDataObject* data, vtkInformation* output);

} // namespace eddyline
