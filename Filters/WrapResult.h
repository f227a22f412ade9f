#pragma once

#include "Run/Run.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

namespace eddyline {

/// An array that shares the ownership of the result's memory.
vtkSmartPointer<vtkDataArray> WrapResult(const ResultArray& result);

} // namespace eddyline
