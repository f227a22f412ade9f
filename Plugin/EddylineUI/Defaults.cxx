#include "Defaults.h"

#include "Results.h"
#include "Shape.h"

#include <pqOutputPort.h>
#include <pqPipelineFilter.h>
#include <vtkDataObject.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>
#include <vtkSMTrace.h>

#include <array>

namespace eddyline {
namespace {

/// The first of the input's `results` that the input does hold; empty for none.
std::string FirstResult(pqOutputPort* input, const QStringList& results, bool needsScalar) {
  for (const QString& name : results)
    if (vtkPVArrayInformation* array = input->getDataInformation()->GetArrayInformation(
            name.toUtf8().data(), AssociationOf(input->getSource()->getProxy()));
        array && (!needsScalar || array->GetNumberOfComponents() == 1))
      return name.toStdString();
  return {};
}

/// Whether an FTLE is upstream. It looks ahead in time, and so has no result at the last steps.
bool ComesFromFtle(pqOutputPort* port) {
  auto* filter = qobject_cast<pqPipelineFilter*>(port->getSource());
  return filter && (IsFtle(filter->getProxy()) || ComesFromFtle(filter->getAnyInput()));
}

/// A series is averaged over time, and a single volume along z. A plane is averaged along its
/// longer axis and keeps its grid, since a render view would show a profile as a mere line. A mesh
/// need not have axes, and is averaged over everything.
void ChooseWhatToAverageOver(vtkSMProxy* average, pqOutputPort* input, int association) {
  vtkPVDataInformation* data = input->getDataInformation();
  if (data->GetNumberOfTimeSteps() > 1 && !ComesFromFtle(input)) {
    vtkSMPropertyHelper(average, "OverTime").Set(1);
  } else if (data->HasDataSetType("vtkUnstructuredGrid") || data->HasDataSetType("vtkPolyData")) {
    vtkSMPropertyHelper(average, "Axes").Set(std::array{1, 1, 1}.data(), 3);
  } else if (data->GetNumberOfDataSets() == 1 || !data->IsCompositeDataSet()) {
    // The samples of several blocks need not line up along any axis.
    const int samples[] = {SamplesAlong(data, association, 0), SamplesAlong(data, association, 1),
                           SamplesAlong(data, association, 2)};
    const bool isVolume = *std::min_element(samples, samples + 3) > 1;
    const unsigned longest = std::max_element(samples, samples + 3) - samples;
    vtkSMPropertyHelper(average, "Axes").Set(isVolume ? 2 : longest, 1);
    vtkSMPropertyHelper(average, "KeepGrid").Set(isVolume ? 0 : 1);
  }
}

/// Chooses the filter's input arrays, and returns their association.
int ChooseArrays(vtkSMProxy* filter, pqOutputPort* input, const QStringList& inputResults) {
  if (filter->GetProperty("Velocity")) {
    const VelocityArrays velocity = VelocityAt(input);
    SetVelocity(filter, input, velocity);
    return AssociationOf(velocity);
  }
  const bool isContour = filter->GetProperty("ContourBy") != nullptr;
  const std::string result = FirstResult(input, inputResults, isContour);
  int association = IsEddylineFilter(input->getSource()->getProxy())
                        ? AssociationOf(input->getSource()->getProxy())
                        : vtkDataObject::POINT;
  if (IsAverage(filter)) {
    const VelocityArrays velocity = VelocityAt(input);
    SetArrays(filter, result.empty() ? velocity.names : std::vector{result});
    if (result.empty() && !velocity.names.empty())
      association = AssociationOf(velocity);
    ChooseWhatToAverageOver(filter, input, association);
  } else if (ArrayPropertyOf(filter)) {
    vtkSMPropertyHelper array(filter, ArrayPropertyOf(filter));
    if (!result.empty() && (!filter->GetProperty("AverageAxes") || VelocityAt(input).names.empty()))
      array.SetInputArrayToProcess(association, result.c_str());
    if (isContour) // The isovalue has to be in the range of the new array.
      filter->GetProperty("Isosurfaces")->ResetToDomainDefaults();
    association = array.GetInputArrayAssociation();
  }
  return association;
}

/// Copies the previous filter's properties that say which samples are valid, and where they lie.
void Inherit(vtkSMProxy* filter, pqOutputPort* input, int association) {
  vtkSMProxy* before = input->getSource()->getProxy();
  const auto copy = [&](std::initializer_list<const char*> names) {
    for (const char* name : names)
      if (filter->GetProperty(name) && before->GetProperty(name))
        filter->GetProperty(name)->Copy(before->GetProperty(name));
  };
  copy({"DetectFillValues", "Coordinates", "SphereRadius", "Periodic", "JoinPatches"});
  // FTLE and Average make points of cells, whose ends never coincide. But FTLE closes each periodic
  // axis of a rectilinear grid.
  const std::vector<int> periodic = vtkSMPropertyHelper(before, "Periodic").GetIntArray();
  if (IsFtle(before) && input->getDataInformation()->DataSetTypeIsA("vtkRectilinearGrid"))
    vtkSMPropertyHelper(filter, "PeriodicEndsCoincide").Set(periodic != std::vector{0, 0, 0});
  else if (association == vtkDataObject::CELL || !WorksOnCells(before))
    copy({"PeriodicEndsCoincide"});
  // An output with a grid of its own has no mask, and is NaN where it is invalid.
  const auto has = [&](const char* property) {
    return before->GetProperty(property) && input->getDataInformation()->GetArrayInformation(
                                                ArrayIn(before, property).c_str(), association);
  };
  if (has("MaskArray"))
    copy({"MaskArray", "MaskRange", "InvertMask"});
  // Gradient may be given an array that does not vanish on walls.
  if (filter->GetProperty("ScalarArray"))
    return;
  copy({"WallFaces"});
  if (has("WallDistance"))
    copy({"WallDistance"});
  if (before->GetProperty("Velocity") && filter->GetProperty("Velocity") && !IsWall(filter))
    copy({"Walls"});
}

} // namespace

void SetDefaults(pqPipelineFilter* filter, const QStringList& inputResults) {
  vtkSMProxy* proxy = filter->getProxy();
  pqOutputPort* input = filter->getAnyInput();
  SM_SCOPED_TRACE(PropertiesModified).arg("proxy", proxy);
  const int association = ChooseArrays(proxy, input, inputResults);
  if (IsEddylineFilter(input->getSource()->getProxy()))
    Inherit(proxy, input, association);
  proxy->UpdateVTKObjects();
}

} // namespace eddyline
