// The engine's results as VTK's objects, which share the ownership of their memory.
#pragma once

#include "Front/Product.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

class vtkDataObject;
class vtkInformation;

namespace eddyline {

vtkSmartPointer<vtkDataArray> WrapResult(const ResultArray& result, bool holdsIds = false);

/// Adds the products to `output`: columns if it is a table, and else the others. Returns a warning
/// for each information key that was left out.
std::vector<std::string> WrapProducts(const std::vector<Product>& products, vtkDataObject* output);

/// Gives an output a grid of that kind, unless it has one, and returns the output's grid.
vtkDataObject* MakeGrid(ResultGrid::Kind kind, vtkInformation* output);

/// Tells the pipeline the extent of an output's grid, and if it is an image, its geometry.
void AnnouncePlace(const Leaf& place, vtkInformation* output);

/// Gives a grid the extent of `place`, and if the grid is an image, its geometry too.
void SetPlace(const Leaf& place, vtkDataObject* grid);

} // namespace eddyline
