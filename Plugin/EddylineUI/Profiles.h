#pragma once

class pqOutputPort;
class pqPipelineSource;

namespace eddyline {

/// Marks a new filter as applied, in a way that Redo repeats.
void MarkApplied(pqPipelineSource* filter);

/// Averages the velocity over time and along all axes but the shortest, which in a channel is the
/// one between the walls. Then charts the mean velocity and the Reynolds stresses along that axis.
void PlotProfiles(pqOutputPort* port);

} // namespace eddyline
