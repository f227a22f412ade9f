// The shape of a grid, as far as ParaView's information on it tells.
#pragma once

#include <optional>

class vtkPVDataInformation;

namespace eddyline {

/// The number of points or cells along an axis. `association` is a vtkDataObject::AttributeTypes.
int SamplesAlong(vtkPVDataInformation* data, int association, int axis);

/// The axis along which the grid has a single sample, so that the samples lie in a plane.
std::optional<int> FlatAxisOf(vtkPVDataInformation* data, int association);

} // namespace eddyline
