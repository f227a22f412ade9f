#ifndef vtkEddylineVelocityFilter_h
#define vtkEddylineVelocityFilter_h

#include "vtkEddylineDerivativeFilter.h"

/**
 * @class vtkEddylineVelocityFilter
 * @brief Base of the Eddyline filters that compute quantities of a velocity field.
 *
 * The velocity is a vector of 2 or 3 components, or scalars in input arrays 0, 2 and 3.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineVelocityFilter : public vtkEddylineDerivativeFilter {
public:
  vtkAbstractTypeMacro(vtkEddylineVelocityFilter, vtkEddylineDerivativeFilter);

  /// These choose an array by name, among point and then cell arrays. An empty name chooses none.
  void SetVelocity(const char* name) { this->ChooseArray(0, name); }
  void SetVelocityY(const char* name) { this->ChooseArray(2, name); }
  void SetVelocityZ(const char* name) { this->ChooseArray(3, name); }

  /// The arrays to add.
  void AddQuantity(const char* name) { this->SetQuantityStatus(name, 1); }
  void SetQuantityStatus(const char* name, int wanted);
  void ClearQuantities();
  int GetNumberOfQuantities() const { return static_cast<int>(this->Quantities.size()); }
  /// Null past the last.
  const char* GetQuantity(int number) const;

protected:
  vtkEddylineVelocityFilter() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

  std::vector<std::string> Quantities;
};

#endif
