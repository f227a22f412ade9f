#ifndef vtkEddylineVortex_h
#define vtkEddylineVortex_h

#include "vtkEddylineVelocityFilter.h"

/**
 * @class vtkEddylineVortex
 * @brief Vorticity and vortex criteria of a velocity field, all from one pass over the data.
 *
 * The quantities are at first "Vorticity" and "Q Criterion".
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineVortex : public vtkEddylineVelocityFilter {
public:
  static vtkEddylineVortex* New();
  vtkTypeMacro(vtkEddylineVortex, vtkEddylineVelocityFilter);

protected:
  vtkEddylineVortex() { this->Quantities = {"Vorticity", "Q Criterion"}; }

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif
};

#endif
