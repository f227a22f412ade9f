// Updates of the pipeline upstream that a filter makes itself.
#pragma once

#include "Front/Filter.h"

class vtkAlgorithm;

namespace eddyline {

/// Of the data that the filter's input holds.
double TimeOfInput(vtkAlgorithm* filter);

/// The time steps of the filter's input. Fetching one replaces the data that the input holds.
Series SeriesOfInput(vtkAlgorithm* filter);

/// Asks for the step of Filter::firstTime(). Otherwise it would be the last one fetched.
void AskForATime(vtkAlgorithm* filter, const Filter& work);

/// Brings this rank's piece of the input up to date ahead of the pipeline's requests, or throws.
void UpdateInputEarly(vtkAlgorithm* filter, const Filter& work, const Communicator& ranks);

} // namespace eddyline
