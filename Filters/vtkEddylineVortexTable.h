#ifndef vtkEddylineVortexTable_h
#define vtkEddylineVortexTable_h

#include "vtkEddylineCriterionFilter.h"

/**
 * @class vtkEddylineVortexTable
 * @brief A row of measures for each vortex.
 *
 * Output 0 is a vtkTable, whose rows are on rank 0. Output 1 is the input, with the labels if they
 * are wanted. The list of quantities has no effect.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineVortexTable : public vtkEddylineCriterionFilter {
public:
  static vtkEddylineVortexTable* New();
  vtkTypeMacro(vtkEddylineVortexTable, vtkEddylineCriterionFilter);

  /// Smaller vortices are dropped.
  vtkSetMacro(MinimumSamples, int);
  vtkGetMacro(MinimumSamples, int);

  /// Adds "Vortex Id" to output 1.
  vtkSetMacro(ComputeLabels, bool);
  vtkGetMacro(ComputeLabels, bool);
  vtkBooleanMacro(ComputeLabels, bool);

protected:
  vtkEddylineVortexTable();

  int FillOutputPortInformation(int port, vtkInformation* info) override;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

private:
  int MinimumSamples = 1;
  bool ComputeLabels = false;
};

#endif
