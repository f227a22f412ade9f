// The engine's results as VTK's objects, which share the ownership of their memory.
#pragma once

#include "Front/Product.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

class vtkDataSet;

namespace eddyline {

vtkSmartPointer<vtkDataArray> WrapResult(const ResultArray& result, bool holdsIds = false);

void WrapProducts(const std::vector<Product>& products, vtkDataSet* output);

} // namespace eddyline
