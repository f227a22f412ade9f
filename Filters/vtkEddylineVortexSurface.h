#ifndef vtkEddylineVortexSurface_h
#define vtkEddylineVortexSurface_h

#include "vtkEddylineCriterionFilter.h"

/**
 * @class vtkEddylineVortexSurface
 * @brief The isosurface of a vortex criterion, as vtkPolyData, straight from the velocity.
 *
 * The quantities are interpolated onto the surface; at first "Vorticity Magnitude".
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineVortexSurface : public vtkEddylineCriterionFilter {
public:
  static vtkEddylineVortexSurface* New();
  vtkTypeMacro(vtkEddylineVortexSurface, vtkEddylineCriterionFilter);

  /// Input arrays, of the velocity's association, to interpolate onto the surface.
  void AddPassArray(const char* name) { this->AddToList(this->PassArrays, name ? name : ""); }
  void ClearPassArrays() { this->SetPassArrays({}); }
  void SetPassArrays(const std::vector<std::string>& names) {
    this->SetList(this->PassArrays, names);
  }
  std::vector<std::string> GetPassArrays() const { return this->PassArrays; }

  vtkSetMacro(ComputeNormals, bool);
  vtkGetMacro(ComputeNormals, bool);
  vtkBooleanMacro(ComputeNormals, bool);

protected:
  vtkEddylineVortexSurface() { this->Quantities = {"Vorticity Magnitude"}; }

  int FillOutputPortInformation(int port, vtkInformation* info) override;
  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override {
    return 1;
  }

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

private:
  std::vector<std::string> PassArrays;
  bool ComputeNormals = true;
};

#endif
