#ifndef vtkEddylineGradient_h
#define vtkEddylineGradient_h

#include "vtkEddylineDerivativeFilter.h"

/**
 * @class vtkEddylineGradient
 * @brief Gradient, divergence, vorticity, Q, gradient magnitude and Laplacian of an array.
 *
 * It replaces vtkGradientFilter on structured grids, under the same names, and is right
 * at patch seams, solids, periodic faces and the rims of AMR levels.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineGradient : public vtkEddylineDerivativeFilter {
public:
  static vtkEddylineGradient* New();
  vtkTypeMacro(vtkEddylineGradient, vtkEddylineDerivativeFilter);

  /// Chooses input array 0 by name, among point and then cell arrays.
  void SetScalarArray(const char* name) { this->ChooseArray(0, name); }

  vtkSetMacro(ComputeGradient, bool);
  vtkGetMacro(ComputeGradient, bool);
  vtkBooleanMacro(ComputeGradient, bool);
  vtkSetStdStringFromCharMacro(ResultArrayName);
  vtkGetCharFromStdStringMacro(ResultArrayName);

  vtkSetMacro(ComputeDivergence, bool);
  vtkGetMacro(ComputeDivergence, bool);
  vtkBooleanMacro(ComputeDivergence, bool);
  vtkSetStdStringFromCharMacro(DivergenceArrayName);
  vtkGetCharFromStdStringMacro(DivergenceArrayName);

  vtkSetMacro(ComputeVorticity, bool);
  vtkGetMacro(ComputeVorticity, bool);
  vtkBooleanMacro(ComputeVorticity, bool);
  vtkSetStdStringFromCharMacro(VorticityArrayName);
  vtkGetCharFromStdStringMacro(VorticityArrayName);

  vtkSetMacro(ComputeQCriterion, bool);
  vtkGetMacro(ComputeQCriterion, bool);
  vtkBooleanMacro(ComputeQCriterion, bool);
  vtkSetStdStringFromCharMacro(QCriterionArrayName);
  vtkGetCharFromStdStringMacro(QCriterionArrayName);

  vtkSetMacro(ComputeMagnitude, bool);
  vtkGetMacro(ComputeMagnitude, bool);
  vtkBooleanMacro(ComputeMagnitude, bool);
  vtkSetStdStringFromCharMacro(MagnitudeArrayName);
  vtkGetCharFromStdStringMacro(MagnitudeArrayName);

  vtkSetMacro(ComputeLaplacian, bool);
  vtkGetMacro(ComputeLaplacian, bool);
  vtkBooleanMacro(ComputeLaplacian, bool);
  vtkSetStdStringFromCharMacro(LaplacianArrayName);
  vtkGetCharFromStdStringMacro(LaplacianArrayName);

protected:
  vtkEddylineGradient() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

private:
  bool ComputeGradient = true;
  std::string ResultArrayName = "Gradient";
  bool ComputeDivergence = false;
  std::string DivergenceArrayName = "Divergence";
  bool ComputeVorticity = false;
  std::string VorticityArrayName = "Vorticity";
  bool ComputeQCriterion = false;
  std::string QCriterionArrayName = "Q Criterion";
  bool ComputeMagnitude = false;
  std::string MagnitudeArrayName = "Gradient Magnitude";
  bool ComputeLaplacian = false;
  std::string LaplacianArrayName = "Laplacian";
};

#endif
