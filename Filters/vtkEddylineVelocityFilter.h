#ifndef vtkEddylineVelocityFilter_h
#define vtkEddylineVelocityFilter_h

#include "vtkEddylineFlowFilter.h"

/**
 * @class vtkEddylineVelocityFilter
 * @brief Base of the Eddyline filters that compute quantities of a velocity field.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineVelocityFilter : public vtkEddylineFlowFilter {
public:
  vtkAbstractTypeMacro(vtkEddylineVelocityFilter, vtkEddylineFlowFilter);

  /// The arrays to add.
  void AddQuantity(const char* name) { this->SetQuantityStatus(name, 1); }
  void SetQuantityStatus(const char* name, int wanted);
  void ClearQuantities();
  int GetNumberOfQuantities() const { return static_cast<int>(this->Quantities.size()); }
  /// Null past the last.
  const char* GetQuantity(int number) const;

  /// For Omega: the share of the largest b - a that is added to the divisor.
  vtkSetMacro(OmegaEpsilon, double);
  vtkGetMacro(OmegaEpsilon, double);

  /// For Gamma1 and Gamma2, in samples.
  vtkSetMacro(GammaRadius, int);
  vtkGetMacro(GammaRadius, int);

protected:
  vtkEddylineVelocityFilter() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

  std::vector<std::string> Quantities;
  double OmegaEpsilon = 0.001;
  int GammaRadius = 3;
};

#endif
