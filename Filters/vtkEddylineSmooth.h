#ifndef vtkEddylineSmooth_h
#define vtkEddylineSmooth_h

#include "vtkEddylineFilter.h"

/**
 * @class vtkEddylineSmooth
 * @brief Gaussian, box, median and custom filters that use valid samples only.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineSmooth : public vtkEddylineFilter {
public:
  static vtkEddylineSmooth* New();
  vtkTypeMacro(vtkEddylineSmooth, vtkEddylineFilter);

  enum Kernels { GAUSSIAN = 0, BOX = 1, MEDIAN = 2, CUSTOM = 3 };

  /// Chooses the array by name, among point and then cell arrays.
  void SetArray(const char* name) { this->ChooseArray(0, name); }

  /// One of Kernels.
  vtkSetMacro(Kernel, int);
  vtkGetMacro(Kernel, int);

  /// In samples: of the Gaussian, and of the other kernels.
  vtkSetVector3Macro(Sigma, double);
  vtkGetVector3Macro(Sigma, double);
  vtkSetVector3Macro(Radius, int);
  vtkGetVector3Macro(Radius, int);

  /// Of the custom kernel: one for each sample of the window, x fastest.
  void SetWeights(const std::vector<double>& weights) { this->SetList(this->Weights, weights); }
  std::vector<double> GetWeights() const { return this->Weights; }
  void AddWeight(double weight) { this->AddToList(this->Weights, weight); }
  void ClearWeights() { this->SetWeights({}); }

  vtkSetStdStringFromCharMacro(ResultArrayName);
  vtkGetCharFromStdStringMacro(ResultArrayName);

  /// The input minus the result.
  vtkSetMacro(ComputeResidual, bool);
  vtkGetMacro(ComputeResidual, bool);
  vtkBooleanMacro(ComputeResidual, bool);
  vtkSetStdStringFromCharMacro(ResidualArrayName);
  vtkGetCharFromStdStringMacro(ResidualArrayName);

  /// Gaussian and Box: fits a linear function, so that slopes last up to the walls.
  vtkSetMacro(PreserveSlopes, bool);
  vtkGetMacro(PreserveSlopes, bool);
  vtkBooleanMacro(PreserveSlopes, bool);

protected:
  vtkEddylineSmooth() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

private:
  int Kernel = GAUSSIAN;
  double Sigma[3] = {1, 1, 1};
  int Radius[3] = {1, 1, 1};
  std::vector<double> Weights;
  std::string ResultArrayName = "Smoothed";
  bool ComputeResidual = false;
  std::string ResidualArrayName = "Residual";
  bool PreserveSlopes = false;
};

#endif
