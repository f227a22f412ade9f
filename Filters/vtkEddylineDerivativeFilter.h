#ifndef vtkEddylineDerivativeFilter_h
#define vtkEddylineDerivativeFilter_h

#include "vtkEddylineFilter.h"

/**
 * @class vtkEddylineDerivativeFilter
 * @brief Base of the Eddyline filters that differentiate.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineDerivativeFilter : public vtkEddylineFilter {
public:
  vtkAbstractTypeMacro(vtkEddylineDerivativeFilter, vtkEddylineFilter);

  /// Order of accuracy where the central window is complete: 2, 4, 6 or 8.
  vtkSetMacro(Order, int);
  vtkGetMacro(Order, int);

  /// Order of accuracy beside edges and invalid samples: 1, 2, 4, 6 or 8, and at most Order.
  vtkSetMacro(EdgeOrder, int);
  vtkGetMacro(EdgeOrder, int);

protected:
  vtkEddylineDerivativeFilter() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

  int Order = 2;
  int EdgeOrder = 2;
};

#endif
