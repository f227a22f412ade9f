#ifndef vtkEddylineCriterionFilter_h
#define vtkEddylineCriterionFilter_h

#include "vtkEddylineVelocityFilter.h"

/**
 * @class vtkEddylineCriterionFilter
 * @brief Base of the Eddyline filters that find vortices by a criterion and an isovalue.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineCriterionFilter : public vtkEddylineVelocityFilter {
public:
  vtkAbstractTypeMacro(vtkEddylineCriterionFilter, vtkEddylineVelocityFilter);

  enum IsovalueModes { VOLUME_FRACTION = 0, VALUE = 1, STANDARD_DEVIATIONS = 2 };

  /// Any scalar quantity.
  vtkSetStdStringFromCharMacro(Criterion);
  vtkGetCharFromStdStringMacro(Criterion);

  /// One of IsovalueModes. The value used is in the output's field array "Isovalue".
  vtkSetMacro(IsovalueMode, int);
  vtkGetMacro(IsovalueMode, int);

  vtkSetMacro(VolumeFraction, double);
  vtkGetMacro(VolumeFraction, double);

  vtkSetMacro(Isovalue, double);
  vtkGetMacro(Isovalue, double);

  vtkSetMacro(StandardDeviations, double);
  vtkGetMacro(StandardDeviations, double);

protected:
  vtkEddylineCriterionFilter() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

  std::string Criterion = "Q Criterion";
  int IsovalueMode = VOLUME_FRACTION;
  double VolumeFraction = 0.05;
  double Isovalue = 0;
  double StandardDeviations = 1;
};

#endif
