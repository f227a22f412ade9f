// VTK's arrays, but with ranges that are known beforehand, or found on all cores.
#pragma once

#include "Run/Run.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

namespace eddyline {

/// An empty array for values of that type. To all of VTK it is of VTK's own class.
vtkSmartPointer<vtkDataArray> NewRangedArray(ScalarType type, bool holdsIds);

/// Gives an array from NewRangedArray() its extremes, which hold until the array is modified.
void SetExtremes(vtkDataArray* array, std::shared_ptr<const Extremes> extremes);

} // namespace eddyline
