#include "Shape.h"

#include <vtkDataObject.h>
#include <vtkPVDataInformation.h>

#include <algorithm>

namespace eddyline {

int SamplesAlong(vtkPVDataInformation* data, int association, int axis) {
  const int first = data->GetExtent()[2 * axis], last = data->GetExtent()[2 * axis + 1];
  if (last < first) // The data has no grid.
    return 0;
  return association == vtkDataObject::CELL ? std::max(last - first, 1) : last - first + 1;
}

std::optional<int> FlatAxisOf(vtkPVDataInformation* data, int association) {
  const double* bounds = data->GetBounds();
  for (const int axis : {2, 1, 0}) // The bounds are also right where the grid's axes are turned.
    if (bounds[2 * axis] == bounds[2 * axis + 1])
      return axis;
  for (const int axis : {2, 1, 0})
    if (SamplesAlong(data, association, axis) == 1)
      return axis;
  return std::nullopt;
}

} // namespace eddyline
