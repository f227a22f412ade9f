#include "MeshCells.h"

#include "VtkVersions.h"

#include <vtkCellArray.h>
#include <vtkIdTypeArray.h>
#include <vtkPolyData.h>
#include <vtkUnsignedCharArray.h>

namespace eddyline {
namespace {

using NextList = std::optional<Dataset::Array>*;

NextList AddLists(NextList list, vtkDataArray* array) {
  *list = {ListName, true, 1, 0, array->GetNumberOfValues(), array};
  return list + 1;
}

NextList AddLists(NextList list, vtkCellArray* cells) {
  list[0] = {OffsetsName, true, 1, 0, cells->GetNumberOfCells() + 1, cells};
  list[1] = {CornersName, true, 1, 0, cells->GetNumberOfConnectivityIds(), cells};
  return list + 2;
}

void Describe(vtkUnstructuredGrid* mesh, NextList lists) {
  bool isCloud = true;
  for (vtkIdType cell = 0; cell < mesh->GetNumberOfCells() && isCloud; ++cell)
    isCloud = mesh->GetCellType(cell) == VTK_VERTEX || mesh->GetCellType(cell) == VTK_POLY_VERTEX;
  if (isCloud)
    return;
  lists = AddLists(AddLists(lists, mesh->GetCells()), CellTypesOf(mesh));
  if (const auto [starts, faces] = FacesOf(mesh); starts && faces)
    AddLists(AddLists(lists, starts), faces);
}

/// Polydata has a list for each kind of cell. If it uses several, they are joined in a copy.
void Describe(vtkPolyData* mesh, NextList lists, Made& made) {
  const vtkIdType count = mesh->GetNumberOfCells();
  if (mesh->GetNumberOfVerts() == count)
    return;
  auto all = vtkSmartPointer<vtkCellArray>::New();
  const auto types = vtkSmartPointer<vtkUnsignedCharArray>::New();
  for (const auto& [cells, type] : {std::pair(mesh->GetVerts(), VTK_POLY_VERTEX),
                                    {mesh->GetLines(), VTK_POLY_LINE},
                                    {mesh->GetPolys(), VTK_POLYGON},
                                    {mesh->GetStrips(), VTK_TRIANGLE_STRIP}}) {
    const vtkIdType own = cells->GetNumberOfCells();
    for (vtkIdType i = 0; i < (own == count ? 1 : own); ++i)
      types->InsertNextValue(type);
    if (own == count)
      all = cells;
    else if (own > 0)
      all->Append(cells);
  }
  made.insert(made.end(), {all.Get(), types.Get()});
  AddLists(AddLists(lists, all.Get()), types.Get());
}

} // namespace

bool DescribeCells(vtkPointSet* mesh, Dataset::Mesh& described, Made& made) {
  const NextList lists = &described.lists[cellOffsets];
  if (auto* const volume = vtkUnstructuredGrid::SafeDownCast(mesh))
    Describe(volume, lists);
  else if (auto* const sheet = vtkPolyData::SafeDownCast(mesh))
    Describe(sheet, lists, made);
  else
    return described.cells == 0;
  return true;
}

} // namespace eddyline
