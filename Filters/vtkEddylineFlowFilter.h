#ifndef vtkEddylineFlowFilter_h
#define vtkEddylineFlowFilter_h

#include "vtkEddylineDerivativeFilter.h"

/**
 * @class vtkEddylineFlowFilter
 * @brief Base of the Eddyline filters that take a velocity.
 *
 * That is a vector of 2 or 3 components, or scalars in input arrays 0, 2 and 3.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineFlowFilter : public vtkEddylineDerivativeFilter {
public:
  vtkAbstractTypeMacro(vtkEddylineFlowFilter, vtkEddylineDerivativeFilter);

  /// These choose an array by name, among point and then cell arrays. An empty name chooses none.
  void SetVelocity(const char* name) { this->ChooseArray(0, name); }
  void SetVelocityY(const char* name) { this->ChooseArray(2, name); }
  void SetVelocityZ(const char* name) { this->ChooseArray(3, name); }

protected:
  vtkEddylineFlowFilter() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif
};

#endif
