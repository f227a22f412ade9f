// What an Eddyline filter works on and what it adds, as its proxy's properties tell.
#pragma once

#include "Domain/VelocityGuess.h"

#include <QStringList>

class pqOutputPort;
class vtkSMProxy;

namespace eddyline {

inline constexpr const char* SurfaceFilter = "EddylineVortexSurface";

/// Whether the proxy is one of Eddyline's filters. The reader is not.
bool IsEddylineFilter(vtkSMProxy* proxy);
bool IsAverage(vtkSMProxy* proxy);
bool IsFtle(vtkSMProxy* proxy);
bool IsWall(vtkSMProxy* proxy);

/// The property that names the filter's input array; null unless an Eddyline filter has one.
const char* ArrayPropertyOf(vtkSMProxy* filter);
/// The name of the array that a property selects; empty for none.
std::string ArrayIn(vtkSMProxy* filter, const char* property);

/// Whether the filter's input arrays are cell data. Its results may still be on points.
bool WorksOnCells(vtkSMProxy* filter);

/// The association of a filter's results, as one of vtkDataObject::AttributeTypes.
int AssociationOf(vtkSMProxy* filter);
int AssociationOf(const VelocityArrays& velocity);

/// The names of the arrays that the filter adds, with the main one first.
QStringList ResultsOf(vtkSMProxy* filter);

/// The velocity for a filter after `port`: a smoothed, filled or mean one if Eddyline made one.
VelocityArrays VelocityAt(pqOutputPort* port);

void SetVelocity(vtkSMProxy* filter, pqOutputPort* input, const VelocityArrays& velocity);

/// Chooses the arrays of an Eddyline Average.
void SetArrays(vtkSMProxy* average, const std::vector<std::string>& names);

} // namespace eddyline
