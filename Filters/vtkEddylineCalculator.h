#ifndef vtkEddylineCalculator_h
#define vtkEddylineCalculator_h

#include "vtkEddylineDerivativeFilter.h"

/**
 * @class vtkEddylineCalculator
 * @brief Formulas of the input's arrays, with derivatives that are right at seams and walls.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineCalculator : public vtkEddylineDerivativeFilter {
public:
  static vtkEddylineCalculator* New();
  vtkTypeMacro(vtkEddylineCalculator, vtkEddylineDerivativeFilter);

  /// Lines of `name = formula`, as Documentation/Calculator.md describes them.
  vtkSetStdStringFromCharMacro(Expression);
  vtkGetCharFromStdStringMacro(Expression);

protected:
  vtkEddylineCalculator() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

private:
  std::string Expression;
};

#endif
