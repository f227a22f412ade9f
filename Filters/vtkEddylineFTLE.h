#ifndef vtkEddylineFTLE_h
#define vtkEddylineFTLE_h

#include "vtkEddylineFlowFilter.h"

/**
 * @class vtkEddylineFTLE
 * @brief The finite-time Lyapunov exponent of a velocity.
 *
 * The output is a grid of the particles' starting points, on rank 0.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineFTLE : public vtkEddylineFlowFilter {
public:
  static vtkEddylineFTLE* New();
  vtkTypeMacro(vtkEddylineFTLE, vtkEddylineFlowFilter);

  /// From the time that is asked for. A negative one runs backward.
  vtkSetMacro(IntegrationTime, double);
  vtkGetMacro(IntegrationTime, double);

  /// Keeps the present step's velocity.
  vtkSetMacro(Frozen, bool);
  vtkGetMacro(Frozen, bool);
  vtkBooleanMacro(Frozen, bool);

  /// 0 is half a sample at the highest speed.
  vtkSetMacro(StepSize, double);
  vtkGetMacro(StepSize, double);

  /// Particles for each interval of the grid.
  vtkSetMacro(Refinement, int);
  vtkGetMacro(Refinement, int);

protected:
  vtkEddylineFTLE() = default;

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

private:
  double IntegrationTime = 1;
  bool Frozen = false;
  double StepSize = 0;
  int Refinement = 1;
};

#endif
