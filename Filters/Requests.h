// Takes VTK's requests to the engine, and its plans back to the pipeline.
//
// Stencils read beyond what is asked for downstream. Passing that request on unchanged would make
// the faces of an extent, a piece or a set of blocks pass for the edges of the domain.
#pragma once

#include "Interface/Request.h"

class vtkDataObject;
class vtkInformation;

namespace eddyline {

/// The plan for the time asked of `input`, and for the piece asked of `output` unless that is null.
eddyline_plan PlanOf(const Filter* filter, vtkInformation* input, vtkInformation* output = nullptr,
                     int ranks = 1);

/// Widens the request in `input` to all that the plan needs.
void AskUpstream(vtkInformation* input, int ranks, const eddyline_plan& plan);

/// Asks for a level of ghosts if the input is a tree on several ranks. ParaView wants those from a
/// filter's second port, after it has run the filter without any for the first.
void AskForGhostsOfTrees(vtkInformation* input);

/// Marks the data of a port that was not asked for as up to date. A request there would else run
/// the filter again, and perhaps only on the ranks that do not hold the whole extent.
void MarkComplete(vtkInformation* output, vtkInformation* input);

/// Leaves only the piece that is asked for. Of a mesh, piece 0 gets all.
void CutToPiece(vtkDataObject* data, vtkInformation* output, const eddyline_plan& plan);

} // namespace eddyline
