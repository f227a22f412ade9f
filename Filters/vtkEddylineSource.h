#ifndef vtkEddylineSource_h
#define vtkEddylineSource_h

#include "vtkEddylineFiltersModule.h"

#include <vtkDataArraySelection.h>
#include <vtkDataSetAlgorithm.h>
#include <vtkNew.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace eddyline {
class Properties;
class Reader;
struct Contents;
} // namespace eddyline

/**
 * @class vtkEddylineSource
 * @brief Eddyline's reader in VTK's pipeline. The generated subclass adds the properties.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineSource : public vtkDataSetAlgorithm {
public:
  vtkAbstractTypeMacro(vtkEddylineSource, vtkDataSetAlgorithm);

  vtkEddylineSource(const vtkEddylineSource&) = delete;
  void operator=(const vtkEddylineSource&) = delete;

  /// These list the first step's arrays after UpdateInformation().
  vtkDataArraySelection* GetPointDataArraySelection() { return this->PointArrays; }
  vtkDataArraySelection* GetCellDataArraySelection() { return this->CellArrays; }

  /// Whether File, Open offers this reader: a .vtk or .pvd file may hold other data than a grid.
  static int CanReadFile(const char* path);

  vtkMTimeType GetMTime() override;

protected:
  vtkEddylineSource();
  ~vtkEddylineSource() override;

  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;

#ifndef __VTK_WRAP__
  /// Gives `properties` the value of each property but the choice of arrays.
  virtual void Describe(eddyline::Properties& properties) = 0;
#endif

private:
  eddyline::Properties GetProperties();
  eddyline::Properties ChooseArrays();

  vtkNew<vtkDataArraySelection> PointArrays, CellArrays;
  std::unique_ptr<eddyline::Reader> Reader;
  std::unique_ptr<eddyline::Contents> Described; ///< The files, as RequestDataObject() found them.
  std::string Failure; ///< Why the files could not be described, if they could not.
};

#endif
