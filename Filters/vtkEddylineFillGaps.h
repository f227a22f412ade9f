#ifndef vtkEddylineFillGaps_h
#define vtkEddylineFillGaps_h

#include "vtkEddylineFilter.h"

/**
 * @class vtkEddylineFillGaps
 * @brief Replaces NaN and marked samples by the solution of Laplace's equation.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineFillGaps : public vtkEddylineFilter {
public:
  static vtkEddylineFillGaps* New();
  vtkTypeMacro(vtkEddylineFillGaps, vtkEddylineFilter);

  /// These choose an array by name, among point and then cell arrays. An empty name chooses none.
  void SetArray(const char* name) { this->ChooseArray(0, name); }
  void SetGapArray(const char* name) { this->ChooseArray(GapArrayIndex, name); }

  /// The values of the gap array that mark a gap, both ends included.
  vtkSetVector2Macro(GapRange, double);
  vtkGetVector2Macro(GapRange, double);

  /// In samples from valid data; 0 means everywhere.
  vtkSetMacro(MaximumDistance, int);
  vtkGetMacro(MaximumDistance, int);

  /// The error allowed, relative to the range of the valid data.
  vtkSetMacro(Tolerance, double);
  vtkGetMacro(Tolerance, double);

  vtkSetStdStringFromCharMacro(ResultArrayName);
  vtkGetCharFromStdStringMacro(ResultArrayName);

  /// Makes gaps of the samples that fail the normalised median test.
  vtkSetMacro(DetectOutliers, bool);
  vtkGetMacro(DetectOutliers, bool);
  vtkBooleanMacro(DetectOutliers, bool);

  vtkSetMacro(OutlierThreshold, double);
  vtkGetMacro(OutlierThreshold, double);

  vtkSetMacro(OutlierNoise, double);
  vtkGetMacro(OutlierNoise, double);

protected:
  vtkEddylineFillGaps() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

private:
  static constexpr int GapArrayIndex = 2;

  double GapRange[2] = {1, std::numeric_limits<double>::max()};
  int MaximumDistance = 0;
  double Tolerance = 1e-5;
  std::string ResultArrayName = "Filled";
  bool DetectOutliers = false;
  double OutlierThreshold = 2;
  double OutlierNoise = -1;
};

#endif
