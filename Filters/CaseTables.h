// VTK's marching cubes and marching squares cases, as the library numbers them.
#pragma once

#include "Operators/Surface/Contourer.h"

namespace eddyline {

CaseTable CubeCases();
CaseTable SquareCases();

} // namespace eddyline
