// The cells of an unstructured grid or of polydata, as the engine takes them.
#pragma once

#include "Front/Dataset.h"

#include <vtkSmartPointer.h>

class vtkObject;
class vtkPointSet;

namespace eddyline {

/// The names of a mesh's lists say what their handles are: the offsets or the connectivity of a
/// vtkCellArray, or a vtkDataArray. A user's array may be named alike, but not at the same address.
inline constexpr std::string_view OffsetsName = "Offsets", CornersName = "Corners",
                                  ListName = "List";

using Made = std::vector<vtkSmartPointer<vtkObject>>;

/// Sets the lists of `described`, and adds to `made` what it had to make for them. Returns false if
/// the class of the mesh is another one.
bool DescribeCells(vtkPointSet* mesh, Dataset::Mesh& described, Made& made);

} // namespace eddyline
