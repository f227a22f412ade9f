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
  std::string Failure; ///< Why the last RequestInformation() failed, if it did.
};

#endif
