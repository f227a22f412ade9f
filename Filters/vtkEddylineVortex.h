#ifndef vtkEddylineVortex_h
#define vtkEddylineVortex_h

#include "vtkEddylineDerivativeFilter.h"

/**
 * @class vtkEddylineVortex
 * @brief Vorticity and vortex criteria of a velocity field, all from one pass over the data.
 *
 * The velocity is a vector of 2 or 3 components, or scalars in input arrays 0, 2 and 3.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineVortex : public vtkEddylineDerivativeFilter {
public:
  static vtkEddylineVortex* New();
  vtkTypeMacro(vtkEddylineVortex, vtkEddylineDerivativeFilter);

  /// These choose an array by name, among point and then cell arrays. An empty name chooses none.
  void SetVelocity(const char* name) { this->ChooseArray(0, name); }
  void SetVelocityY(const char* name) { this->ChooseArray(2, name); }
  void SetVelocityZ(const char* name) { this->ChooseArray(3, name); }

  /// The arrays to add; at first "Vorticity" and "Q Criterion".
  void AddQuantity(const char* name) { this->SetQuantityStatus(name, 1); }
  void SetQuantityStatus(const char* name, int wanted);
  void ClearQuantities();
  int GetNumberOfQuantities() const { return static_cast<int>(this->Quantities.size()); }
  /// Null past the last.
  const char* GetQuantity(int number) const;

protected:
  vtkEddylineVortex() = default;

#ifndef __VTK_WRAP__
  std::vector<std::string> GetArrayProperties() const override;
  int GetDefaultAttribute() const override;
  void AddResults(eddyline::Differentiate& operation) const override;
#endif

private:
  std::vector<std::string> Quantities{"Vorticity", "Q Criterion"};
};

#endif
