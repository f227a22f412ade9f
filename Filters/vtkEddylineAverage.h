#ifndef vtkEddylineAverage_h
#define vtkEddylineAverage_h

#include "vtkEddylineFilter.h"

/**
 * @class vtkEddylineAverage
 * @brief Means and covariances along axes and over time.
 *
 * Along axes the output is a grid of its own on rank 0, unless KeepGrid is on.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineAverage : public vtkEddylineFilter {
public:
  static vtkEddylineAverage* New();
  vtkTypeMacro(vtkEddylineAverage, vtkEddylineFilter);

  /// Of one association. A sample counts if it is valid in all.
  void SetArrays(const std::vector<std::string>& names) { this->SetList(this->Arrays, names); }
  std::vector<std::string> GetArrays() const { return this->Arrays; }
  void AddArray(const char* name) { this->AddToList(this->Arrays, name ? name : ""); }
  void ClearArrays() { this->SetArrays({}); }

  /// 1 for each of the grid's axes to average along.
  vtkSetVector3Macro(Axes, int);
  vtkGetVector3Macro(Axes, int);

  vtkSetMacro(OverTime, bool);
  vtkGetMacro(OverTime, bool);
  vtkBooleanMacro(OverTime, bool);

  /// The steps that count, both ends included.
  vtkSetVector2Macro(TimeRange, double);
  vtkGetVector2Macro(TimeRange, double);

  /// Weighs the steps by the trapezoidal rule, and not equally.
  vtkSetMacro(WeighByInterval, bool);
  vtkGetMacro(WeighByInterval, bool);
  vtkBooleanMacro(WeighByInterval, bool);

  vtkSetMacro(ComputeCovariances, bool);
  vtkGetMacro(ComputeCovariances, bool);
  vtkBooleanMacro(ComputeCovariances, bool);

  /// Puts the results on the input's grid.
  vtkSetMacro(KeepGrid, bool);
  vtkGetMacro(KeepGrid, bool);
  vtkBooleanMacro(KeepGrid, bool);

protected:
  vtkEddylineAverage() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

private:
  std::vector<std::string> Arrays;
  int Axes[3] = {0, 0, 0};
  bool OverTime = false;
  double TimeRange[2] = {std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max()};
  bool WeighByInterval = false;
  bool ComputeCovariances = true;
  bool KeepGrid = false;
};

#endif
