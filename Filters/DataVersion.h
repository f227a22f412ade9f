// Tells whether data has changed since the GPU last saw it.
#pragma once

#include <vtkType.h>

class vtkAlgorithm;
class vtkDataArray;
class vtkDataObject;

namespace eddyline {

/// When a change to the values in `data` was last announced, on an array, a dataset or `producer`.
/// Filters that only pass arrays on do not count. `producer` may be null.
vtkMTimeType LastChange(vtkDataObject* data, vtkAlgorithm* producer);

/// When a program last announced a change on a whole dataset that it gave to the pipeline, or on
/// that dataset's producer; else 0. Only then may a mesh have changed unknown to its own arrays.
vtkMTimeType LastChangeByHand(vtkDataObject* data, vtkAlgorithm* producer);

/// Notes that, until it is modified, `output` has the arrays of data that changed at `lastChange`.
void MarkPassedOn(vtkDataObject* output, vtkMTimeType lastChange);

/// Makes the GPU drop its copy of the array's values when the array is deleted.
void WatchDeletion(vtkDataArray* array);

} // namespace eddyline
