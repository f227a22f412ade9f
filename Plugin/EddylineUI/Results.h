// What an Eddyline filter works on and what it adds, as its proxy's properties tell.
#pragma once

#include "Domain/VelocityGuess.h"

#include <QStringList>

class pqOutputPort;
class vtkSMProxy;

namespace eddyline {

inline constexpr const char* SurfaceFilter = "EddylineVortexSurface";

/// The property that names the filter's input array; null if it is no Eddyline filter with one.
const char* ArrayPropertyOf(vtkSMProxy* filter);

/// Whether it is an Eddyline filter whose results are to be seen in a render view.
bool HasResultsToShow(vtkSMProxy* filter);

/// The association of those results, as one of vtkDataObject::AttributeTypes.
int AssociationOf(vtkSMProxy* filter);

/// The names of the arrays that the filter adds, with the main one first.
QStringList ResultsOf(vtkSMProxy* filter);

/// The velocity to go on with from `port`: a smoothed or filled one if Eddyline made it upstream.
VelocityArrays VelocityAt(pqOutputPort* port);

void SetVelocity(vtkSMProxy* filter, const VelocityArrays& velocity);

} // namespace eddyline
