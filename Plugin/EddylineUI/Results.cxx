#include "Results.h"

#include "vtkSMEddylineVelocityDomain.h"

#include <pqOutputPort.h>
#include <pqPipelineFilter.h>
#include <vtkDataObject.h>
#include <vtkNew.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVXMLElement.h>
#include <vtkSMOrderedPropertyIterator.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>

#include <QRegularExpression>

namespace eddyline {
namespace {

constexpr const char* VelocityProperties[] = {"Velocity", "VelocityY", "VelocityZ"};

/// Whether a result is on. An optional result's name has a hint that names its checkbox.
bool IsSwitchedOn(vtkSMProxy* filter, vtkSMProperty* resultName) {
  vtkPVXMLElement* hints = resultName->GetHints();
  vtkPVXMLElement* hint =
      hints ? hints->FindNestedElementByName("PropertyWidgetDecorator") : nullptr;
  return !hint || vtkSMPropertyHelper(filter, hint->GetAttribute("property")).GetAsInt() != 0;
}

/// The names that a Calculator's expression gives to arrays, the last one first.
QStringList NamesIn(QString expression) {
  const QString spaces = R"([\s\p{Zs}\x{200b}\x{2060}\x{feff}]*+)";
  const QRegularExpression assignment("(?:^|;)" + spaces + R"(["']?([^"'=;\n<>!]+?)["']?)" +
                                          spaces + "=(?!=)",
                                      QRegularExpression::MultilineOption);
  QStringList names;
  for (auto found = assignment.globalMatch(expression.remove(QRegularExpression("#.*")));
       found.hasNext();)
    if (const QString name = found.next().captured(1); !name.startsWith('_'))
      names.prepend(name);
  return names.empty() ? QStringList("Result") : names;
}

/// The names of the velocity's means if `average` computes them all, and else no names.
VelocityArrays MeanVelocityOf(pqPipelineFilter* average) {
  vtkSMProxy* proxy = average->getProxy();
  VelocityArrays mean = VelocityAt(average->getAnyInput());
  mean.cells = AssociationOf(proxy) == vtkDataObject::CELL;
  for (std::string& name : mean.names)
    if (!ResultsOf(proxy).contains(QString::fromStdString(name += " Mean")))
      return {};
  return mean;
}

} // namespace

bool IsEddylineFilter(vtkSMProxy* proxy) {
  return QString(proxy->GetXMLName()).startsWith("Eddyline") && proxy->GetProperty("Input");
}

bool IsAverage(vtkSMProxy* proxy) {
  return qstrcmp(proxy->GetXMLName(), "EddylineAverage") == 0;
}

bool IsFtle(vtkSMProxy* proxy) {
  return qstrcmp(proxy->GetXMLName(), "EddylineFTLE") == 0;
}

bool IsWall(vtkSMProxy* proxy) {
  return qstrcmp(proxy->GetXMLName(), "EddylineWall") == 0;
}

const char* ArrayPropertyOf(vtkSMProxy* filter) {
  if (IsEddylineFilter(filter))
    for (const char* name : {"Velocity", "ScalarArray", "Array", "ContourBy"})
      if (filter->GetProperty(name))
        return name;
  return nullptr;
}

std::string ArrayIn(vtkSMProxy* filter, const char* property) {
  const char* name = vtkSMPropertyHelper(filter, property).GetInputArrayNameToProcess();
  return name && qstrcmp(name, "None") != 0 ? name : "";
}

bool WorksOnCells(vtkSMProxy* filter) {
  if (const char* array = ArrayPropertyOf(filter))
    return vtkSMPropertyHelper(filter, array).GetInputArrayAssociation() == vtkDataObject::CELL;
  if (!IsAverage(filter) || vtkSMPropertyHelper(filter, "Arrays").GetNumberOfElements() == 0)
    return AssociationOf(filter) == vtkDataObject::CELL;
  const vtkSMPropertyHelper input(filter, "Input");
  return vtkSMSourceProxy::SafeDownCast(input.GetAsProxy())
             ->GetDataInformation(input.GetOutputPort())
             ->GetArrayInformation(vtkSMPropertyHelper(filter, "Arrays").GetAsString(),
                                   vtkDataObject::CELL) != nullptr;
}

int AssociationOf(const VelocityArrays& velocity) {
  return velocity.cells ? vtkDataObject::CELL : vtkDataObject::POINT;
}

int AssociationOf(vtkSMProxy* filter) {
  if (IsFtle(filter) || IsWall(filter))
    return IsWall(filter) ? vtkDataObject::CELL : vtkDataObject::POINT;
  if (!ArrayPropertyOf(filter) || ArrayIn(filter, ArrayPropertyOf(filter)).empty())
    return vtkSMSourceProxy::SafeDownCast(filter)->GetDataInformation()->GetArrayInformation(
               ResultsOf(filter).value(0).toUtf8().data(), vtkDataObject::CELL)
               ? vtkDataObject::CELL
               : vtkDataObject::POINT;
  return WorksOnCells(filter) ? vtkDataObject::CELL : vtkDataObject::POINT; // Rows become points.
}

QStringList ResultsOf(vtkSMProxy* filter) {
  QStringList results;
  if (qstrcmp(filter->GetXMLName(), SurfaceFilter) == 0)
    results << "Velocity";
  if (IsFtle(filter))
    results << "FTLE";
  if (IsWall(filter))
    results << "Wall Shear Stress";
  if (filter->GetProperty("ComputeLabels") &&
      vtkSMPropertyHelper(filter, "ComputeLabels").GetAsInt())
    results << "Vortex Id";
  if (filter->GetProperty("Expression"))
    results << NamesIn(vtkSMPropertyHelper(filter, "Expression").GetAsString());
  if (filter->GetProperty("ContourBy"))
    results << ArrayIn(filter, "ContourBy").c_str();
  const vtkNew<vtkSMOrderedPropertyIterator> properties;
  properties->SetProxy(filter);
  for (properties->Begin(); !properties->IsAtEnd(); properties->Next()) {
    const QString key = properties->GetKey();
    const vtkSMPropertyHelper values(properties->GetProperty());
    if (key == "Quantities") { // Each name is followed by 1 if it is ticked.
      for (unsigned i = 0; i + 1 < values.GetNumberOfElements(); i += 2)
        if (values.GetAsInt(i + 1))
          results << values.GetAsString(i);
    } else if (key == "Arrays") {
      for (unsigned i = 0; i < values.GetNumberOfElements(); ++i)
        results << values.GetAsString(i) + QString(" Mean");
    } else if (key == "PassArrays" ||
               (key.endsWith("ArrayName") && IsSwitchedOn(filter, properties->GetProperty()))) {
      for (unsigned i = 0; i < values.GetNumberOfElements(); ++i)
        results << values.GetAsString(i);
    }
  }
  return results;
}

VelocityArrays VelocityAt(pqOutputPort* port) {
  auto* source = qobject_cast<pqPipelineFilter*>(port->getSource());
  vtkSMProxy* filter = port->getSource()->getProxy();
  if (source && IsAverage(filter))
    if (VelocityArrays mean = MeanVelocityOf(source); !mean.names.empty())
      return mean;
  if (!source || !ArrayPropertyOf(filter) || IsFtle(filter) || IsWall(filter))
    return vtkSMEddylineVelocityDomain::Guess(port->getDataInformation(), Trust::Names);

  const bool cells = AssociationOf(filter) == vtkDataObject::CELL;
  if (filter->GetProperty("Velocity")) {
    VelocityArrays chosen{cells, {}};
    for (const char* property : VelocityProperties)
      if (const std::string name = ArrayIn(filter, property); !name.empty())
        chosen.names.push_back(name);
    if (!chosen.names.empty())
      return chosen;
  }

  VelocityArrays upstream = VelocityAt(source->getAnyInput());
  if (!filter->GetProperty("Array")) // Only Smooth and Fill Gaps give an array of the same kind.
    return upstream;
  const std::string array = ArrayIn(filter, "Array");
  const std::string result = ResultsOf(filter).value(0).toStdString();
  vtkPVArrayInformation* info =
      port->getDataInformation()->GetArrayInformation(result.c_str(), AssociationOf(filter));
  const int components = info ? info->GetNumberOfComponents() : 0;
  if ((components == 2 || components == 3) &&
      (upstream.names == std::vector{array} || velocityLikeness(array) > 0))
    return {cells, {result}};
  return upstream;
}

void SetVelocity(vtkSMProxy* filter, pqOutputPort* input, const VelocityArrays& velocity) {
  const int association =
      vtkSMEddylineVelocityDomain::AssociationIn(input->getDataInformation(), velocity);
  for (std::size_t i = 0; i < std::size(VelocityProperties); ++i) {
    vtkSMPropertyHelper property(filter, VelocityProperties[i]);
    if (i < velocity.names.size() && !velocity.isOnBoth)
      property.SetInputArrayToProcess(association, velocity.names[i].c_str());
    else if (i > 0 || velocity.isOnBoth)
      filter->GetProperty(VelocityProperties[i])->ResetToXMLDefaults();
  }
}

void SetArrays(vtkSMProxy* average, const std::vector<std::string>& names) {
  vtkSMPropertyHelper arrays(average, "Arrays");
  arrays.SetNumberOfElements(names.size());
  for (unsigned i = 0; i < names.size(); ++i)
    arrays.Set(i, names[i].c_str());
}

} // namespace eddyline
