#include "Profiles.h"

#include "Charts.h"
#include "Results.h"
#include "Shape.h"

#include <pqApplicationCore.h>
#include <pqObjectBuilder.h>
#include <pqOutputPort.h>
#include <pqPipelineSource.h>
#include <pqProxyModifiedStateUndoElement.h>
#include <pqUndoStack.h>
#include <vtkNew.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMTrace.h>

#include <algorithm>
#include <cmath>

namespace eddyline {
namespace {

int ShortestAxis(vtkPVDataInformation* data) {
  const double* bounds = data->GetBounds();
  const int* extent = data->GetExtent();
  const auto length = [&](int axis) { // One layer of cells is no direction to plot along.
    const bool isFlat =
        bounds[2 * axis + 1] == bounds[2 * axis] || extent[2 * axis + 1] - extent[2 * axis] == 1;
    return isFlat ? HUGE_VAL : bounds[2 * axis + 1] - bounds[2 * axis];
  };
  const int axes[] = {1, 2, 0};
  return *std::min_element(axes, axes + 3, [&](int a, int b) { return length(a) < length(b); });
}

struct Profiles {
  std::vector<Curve> means, stresses;
};

/// The curves of what Eddyline Average makes of a velocity in `data`.
Profiles ProfilesOf(const VelocityArrays& velocity, vtkPVDataInformation* data) {
  const bool isVector = velocity.names.size() == 1;
  vtkPVArrayInformation* first =
      data->GetArrayInformation(velocity.names[0].c_str(), AssociationOf(velocity));
  const int count =
      isVector && first ? first->GetNumberOfComponents() : static_cast<int>(velocity.names.size());
  QString letters = "uvw";
  if (count == 2) // Two components lie in the plane.
    letters.remove(FlatAxisOf(data, AssociationOf(velocity)).value_or(2), 1);

  const auto array = [&](int c) {
    return QString::fromStdString(velocity.names[isVector ? 0 : c]);
  };
  const auto suffix = [&](const QString& axes) { return isVector ? '_' + axes : QString(); };
  const QString axes = "XYZ";
  Profiles profiles;
  for (int a = 0; a < std::min(count, 3); ++a) {
    profiles.means.push_back({array(a) + " Mean" + suffix(axes[a]), letters.mid(a, 1)});
    for (int b = 0; b <= a; ++b) // The normal stresses come first, to share the means' colours.
      profiles.stresses.insert(
          b == a ? profiles.stresses.begin() + a : profiles.stresses.end(),
          {array(b) + ' ' + array(a) + " Covariance" + suffix(axes.mid(b, 1) + axes[a]),
           letters.mid(b, 1) + '\'' + letters.mid(a, 1) + '\''});
  }
  return profiles;
}

} // namespace

void MarkApplied(pqPipelineSource* filter) {
  filter->setModifiedState(pqProxy::UNMODIFIED);
  const vtkNew<pqProxyModifiedStateUndoElement> applied;
  applied->SetSession(filter->getProxy()->GetSession());
  applied->MadeUnmodified(filter);
  ADD_UNDO_ELEM(applied);
}

void PlotProfiles(pqOutputPort* port) {
  pqObjectBuilder* builder = pqApplicationCore::instance()->getObjectBuilder();
  const int across = ShortestAxis(port->getDataInformation());
  const VelocityArrays velocity = VelocityAt(port);
  const Profiles profiles = ProfilesOf(velocity, port->getDataInformation());
  BEGIN_UNDO_SET("Plot Profiles");
  pqPipelineSource* average =
      builder->createFilter("filters", "EddylineAverage", port->getSource(), port->getPortNumber());
  vtkSMProxy* proxy = average->getProxy();
  {
    SM_SCOPED_TRACE(PropertiesModified).arg("proxy", proxy);
    SetArrays(proxy, velocity.names);
    for (int axis = 0; axis < 3; ++axis)
      vtkSMPropertyHelper(proxy, "Axes").Set(axis, axis != across ? 1 : 0);
    vtkSMPropertyHelper(proxy, "OverTime").Set(1);
    vtkSMPropertyHelper(proxy, "KeepGrid").Set(0);
    proxy->UpdateVTKObjects();
  }
  MarkApplied(average);
  AddChart(average, QChar('X' + across), QChar('x' + across), "Mean velocity", profiles.means);
  AddChart(average, QChar('X' + across), QChar('x' + across), "Reynolds stresses",
           profiles.stresses);
  END_UNDO_SET();
}

} // namespace eddyline
