#ifndef vtkEddylineContour_h
#define vtkEddylineContour_h

#include "vtkEddylineFilter.h"

/**
 * @class vtkEddylineContour
 * @brief Isosurfaces of a scalar, as vtkPolyData, closed across patches and AMR levels.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineContour : public vtkEddylineFilter {
public:
  static vtkEddylineContour* New();
  vtkTypeMacro(vtkEddylineContour, vtkEddylineFilter);

  /// Chooses the scalar by name, among point and then cell arrays.
  void SetContourBy(const char* name) { this->ChooseArray(0, name); }

  /// The scalar's value on each surface.
  void SetIsosurfaces(const std::vector<double>& values) {
    this->SetList(this->Isosurfaces, values);
  }
  std::vector<double> GetIsosurfaces() const { return this->Isosurfaces; }
  void AddIsosurface(double value) { this->AddToList(this->Isosurfaces, value); }
  void ClearIsosurfaces() { this->SetIsosurfaces({}); }

  /// Input arrays, of the scalar's association, to interpolate onto the surfaces.
  void SetPassArrays(const std::vector<std::string>& names) {
    this->SetList(this->PassArrays, names);
  }
  std::vector<std::string> GetPassArrays() const { return this->PassArrays; }
  void AddPassArray(const char* name) { this->AddToList(this->PassArrays, name ? name : ""); }
  void ClearPassArrays() { this->SetPassArrays({}); }

  vtkSetMacro(ComputeNormals, bool);
  vtkGetMacro(ComputeNormals, bool);
  vtkBooleanMacro(ComputeNormals, bool);

protected:
  vtkEddylineContour() = default;

  int FillOutputPortInformation(int port, vtkInformation* info) override;
  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override {
    return 1;
  }

#ifndef __VTK_WRAP__
  void Describe(eddyline::Properties& properties) override;
#endif

private:
  std::vector<double> Isosurfaces;
  std::vector<std::string> PassArrays;
  bool ComputeNormals = true;
};

#endif
