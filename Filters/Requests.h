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

/// Asks for a level of ghosts if the input is a tree on several ranks. ParaView wants those from a
/// filter's second port, after it has run the filter without any for the first.
void AskForGhostsOfTrees(vtkInformation* input);

/// Marks the data of a port that was not asked for as up to date. A request there would else run
/// the filter again, and perhaps only on the ranks that do not hold the whole extent.
void MarkComplete(vtkInformation* output, vtkInformation* input);

/// Leaves only the piece that is asked for. Of polygons, piece 0 gets all.
void CutToPiece(vtkDataObject* data, vtkInformation* output);

} // namespace eddyline
