// Updates of the pipeline upstream that a filter makes itself.
#pragma once

#include "Front/Filter.h"

class vtkAlgorithm;

namespace eddyline {

/// The time of the data that the algorithm's input holds.
double TimeOfInput(vtkAlgorithm* algorithm);

/// The time steps of the algorithm's input. Fetching one replaces the data that the input holds.
Series SeriesOfInput(vtkAlgorithm* algorithm, const Filter& filter, int threads);

/// Brings this rank's piece of the input up to date ahead of the pipeline's requests, or throws.
void UpdateInputEarly(vtkAlgorithm* algorithm, const Filter& filter, const Communicator& ranks);

} // namespace eddyline
