// The engine's results as VTK's objects, which share the ownership of their memory.
#pragma once

#include "Front/Filter.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

class vtkPolyData;

namespace eddyline {

vtkSmartPointer<vtkDataArray> WrapResult(const ResultArray& result);

void WrapProducts(const std::vector<Product>& products, vtkPolyData* output);

} // namespace eddyline
