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

/// False for an image that is not about 360 long on any axis. Its pieces are Cartesian, while
/// others need the whole input to tell.
bool MayGoRound(vtkInformation* input);

/// Widens the request in `input` to all that the one in `output` depends on.
void AskUpstream(vtkInformation* input, vtkInformation* output, int ranks, const Reach& reach);

/// For a filter that passes its input on through a second port. Of a tree on several ranks,
/// ParaView asks for a level of ghosts there, after it has asked for none at the first.
void AskForGhostsOfTrees(vtkInformation* input);

/// For another port than the one that was asked. Without this, a request there would run the filter
/// again, and perhaps only on the ranks that do not hold its whole extent.
void MarkComplete(vtkInformation* output, vtkInformation* input);

/// Leaves only the piece that is asked for. Of polygons, piece 0 gets all.
void CutToPiece(vtkDataObject* data, vtkInformation* output);

} // namespace eddyline
