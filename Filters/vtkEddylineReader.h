#ifndef vtkEddylineReader_h
#define vtkEddylineReader_h

#include "vtkEddylineFiltersModule.h"

#include <vtkDataArraySelection.h>
#include <vtkDataSetAlgorithm.h>
#include <vtkNew.h>

#include <memory>
#include <string>
#include <vector>

namespace eddyline {
class Properties;
class Reader;
} // namespace eddyline

/**
 * @class vtkEddylineReader
 * @brief Reads .vti, .vtr, .npy and raw files with every core.
 *
 * Documentation/Reader.md describes each property.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineReader : public vtkDataSetAlgorithm {
public:
  static vtkEddylineReader* New();
  vtkTypeMacro(vtkEddylineReader, vtkDataSetAlgorithm);

  vtkEddylineReader(const vtkEddylineReader&) = delete;
  void operator=(const vtkEddylineReader&) = delete;

  /// A time series.
  void SetFileNames(const std::vector<std::string>& names);
  std::vector<std::string> GetFileNames() const { return this->FileNames; }
  void AddFileName(const char* name);
  void ClearFileNames() { this->SetFileNames({}); }

  /// They list the first step's arrays after UpdateInformation().
  vtkDataArraySelection* GetPointDataArraySelection() { return this->PointArrays; }
  vtkDataArraySelection* GetCellDataArraySelection() { return this->CellArrays; }

  /// How many files in turn are the components of one array.
  vtkSetMacro(Stack, int);
  vtkGetMacro(Stack, int);

  /// Whether the next step is read while this one is worked on.
  vtkSetMacro(Prefetch, bool);
  vtkGetMacro(Prefetch, bool);
  vtkBooleanMacro(Prefetch, bool);

  /// For .npy files: a letter for each dimension.
  vtkSetStdStringFromCharMacro(Axes);
  vtkGetCharFromStdStringMacro(Axes);

  /// For raw files.
  vtkSetVector3Macro(Dimensions, int);
  vtkGetVector3Macro(Dimensions, int);
  vtkSetStdStringFromCharMacro(DataType);
  vtkGetCharFromStdStringMacro(DataType);
  vtkSetMacro(Components, int);
  vtkGetMacro(Components, int);
  vtkSetMacro(BigEndian, bool);
  vtkGetMacro(BigEndian, bool);
  vtkBooleanMacro(BigEndian, bool);
  vtkSetMacro(HeaderBytes, int);
  vtkGetMacro(HeaderBytes, int);

  /// For both.
  vtkSetStdStringFromCharMacro(ArrayName);
  vtkGetCharFromStdStringMacro(ArrayName);
  vtkSetVector3Macro(Origin, double);
  vtkGetVector3Macro(Origin, double);
  vtkSetVector3Macro(Spacing, double);
  vtkGetVector3Macro(Spacing, double);

  vtkMTimeType GetMTime() override;

protected:
  vtkEddylineReader();
  ~vtkEddylineReader() override;

  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;

private:
  eddyline::Properties Describe();
  eddyline::Properties ChooseArrays();

  std::vector<std::string> FileNames;
  vtkNew<vtkDataArraySelection> PointArrays, CellArrays;
  int Stack = 0;
  bool Prefetch = true;
  std::string Axes;
  int Dimensions[3] = {0, 0, 0};
  std::string DataType = "float64";
  int Components = 1;
  bool BigEndian = false;
  int HeaderBytes = 0;
  std::string ArrayName;
  double Origin[3] = {0, 0, 0};
  double Spacing[3] = {1, 1, 1};

  std::unique_ptr<eddyline::Reader> Reader;
  std::string Failure; ///< Of the last RequestInformation().
};

#endif
