#pragma once

class pqOutputPort;
class pqPipelineSource;

namespace eddyline {

/// Counts a new filter as applied, also after Redo.
void MarkApplied(pqPipelineSource* filter);

/// Averages the velocity over time and along all axes but the shortest, which in a channel is the
/// one between the walls. Then charts its mean and its Reynolds stresses along that axis.
void PlotProfiles(pqOutputPort* port);

} // namespace eddyline
