#ifndef vtkEddylineFilter_h
#define vtkEddylineFilter_h

#include "vtkEddylineFiltersModule.h"

#include <vtkPassInputTypeAlgorithm.h>
#include <vtkSmartPointer.h>

#include <limits>
#include <memory>
#include <set>
#include <string>
#include <vector>

class vtkInformationRequestKey;
class vtkMultiProcessController;

namespace eddyline {
class Communicator;
class Engine;
class Filter;
class Properties;
struct Outcome;
struct ResultGrid;
} // namespace eddyline

/**
 * @class vtkEddylineFilter
 * @brief What all Eddyline filters share: masks, periodic axes, the device and the report.
 *
 * The input is an image, a rectilinear or curvilinear grid, or any tree of them, on any number of
 * ranks. Input array 0 is the one to work on, and input array 1 the mask. Documentation/Filters.md
 * describes each property.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineFilter : public vtkPassInputTypeAlgorithm {
public:
  vtkAbstractTypeMacro(vtkEddylineFilter, vtkPassInputTypeAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  vtkEddylineFilter(const vtkEddylineFilter&) = delete;
  void operator=(const vtkEddylineFilter&) = delete;

  enum Devices { AUTOMATIC = 0, GPU = 1, CPU = 2 };
  enum CoordinateSystems {
    CARTESIAN = 0,
    LONGITUDE_LATITUDE = 1,
    AXISYMMETRIC_ABOUT_X = 2,
    AXISYMMETRIC_ABOUT_Y = 3,
    AUTOMATIC_COORDINATES = 4
  };

  /// Chooses the mask by name, among point and then cell arrays. An empty name chooses none.
  void SetMaskArray(const char* name) { this->ChooseArray(1, name); }

  vtkSetVector2Macro(MaskRange, double);
  vtkGetVector2Macro(MaskRange, double);
  /// Makes the samples in MaskRange the invalid ones.
  vtkSetMacro(InvertMask, bool);
  vtkGetMacro(InvertMask, bool);
  vtkBooleanMacro(InvertMask, bool);

  /// Takes the numbers with which files mark missing data as invalid samples.
  vtkSetMacro(DetectFillValues, bool);
  vtkGetMacro(DetectFillValues, bool);
  vtkBooleanMacro(DetectFillValues, bool);

  vtkSetMacro(UseFillValue, bool);
  vtkGetMacro(UseFillValue, bool);
  vtkBooleanMacro(UseFillValue, bool);
  vtkSetMacro(FillValue, double);
  vtkGetMacro(FillValue, double);

  vtkSetVector3Macro(Periodic, int);
  vtkGetVector3Macro(Periodic, int);
  vtkSetMacro(PeriodicEndsCoincide, bool);
  vtkGetMacro(PeriodicEndsCoincide, bool);
  vtkBooleanMacro(PeriodicEndsCoincide, bool);

  vtkSetMacro(JoinPatches, bool);
  vtkGetMacro(JoinPatches, bool);
  vtkBooleanMacro(JoinPatches, bool);

  /// One of CoordinateSystems.
  vtkSetMacro(Coordinates, int);
  vtkGetMacro(Coordinates, int);
  vtkSetMacro(SphereRadius, double);
  vtkGetMacro(SphereRadius, double);

  /// One of Devices.
  vtkSetMacro(Device, int);
  vtkGetMacro(Device, int);

  /// MiB of GPU memory; 0 means most of what is free.
  vtkSetMacro(MemoryLimit, int);
  vtkGetMacro(MemoryLimit, int);

  /// JSON on the last run, over all ranks. It is an empty object if that run failed.
  const char* GetReport() const { return this->Report.c_str(); }

  /// The ranks that hold the input; the global controller by default, and null for this rank alone.
  void SetController(vtkMultiProcessController* controller);
  vtkMultiProcessController* GetController() const;

  using Superclass::SetInputDataObject;
  void SetInputDataObject(int port, vtkDataObject* data) override;
  int ModifyRequest(vtkInformation* request, int when) override;

protected:
  vtkEddylineFilter();
  ~vtkEddylineFilter() override;

  void ChooseArray(int index, const char* name);

  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;

#ifndef __VTK_WRAP__
  /// Names the engine's filter, and gives it the value of each property.
  virtual void Describe(eddyline::Properties& properties);
  /// The same for a property that is the input array of that index.
  void DescribeArray(eddyline::Properties& properties, const std::string& name, int index);

  template <class T>
  void SetList(std::vector<T>& list, const std::vector<T>& items) {
    if (list != items) {
      list = items;
      this->Modified();
    }
  }
  template <class T, class Item>
  void AddToList(std::vector<T>& list, Item item) {
    list.emplace_back(item);
    this->Modified();
  }
#endif

private:
  std::unique_ptr<eddyline::Filter> MakeFilter();
  /// Null if a property is wrong. RequestData() reports that, on all ranks.
  std::unique_ptr<eddyline::Filter> TryToMakeFilter();
  /// `copy`, unless it is null, gets the input and its results.
  eddyline::Outcome Run(const eddyline::Filter& filter, eddyline::Communicator& ranks,
                        vtkDataObject* copy, bool shapeOnly);
  void Execute(eddyline::Communicator& ranks, vtkInformationVector* outputs);

  double MaskRange[2];
  bool InvertMask = false;
  bool DetectFillValues = true;
  bool UseFillValue = false;
  double FillValue = 0;
  int Periodic[3] = {0, 0, 0};
  bool PeriodicEndsCoincide = false;
  bool JoinPatches = true;
  int Coordinates = AUTOMATIC_COORDINATES;
  double SphereRadius = 6371008.8;
  int Device = AUTOMATIC;
  int MemoryLimit = 0;
  std::string Report = "{}";

  vtkSmartPointer<vtkMultiProcessController> Controller;
  std::shared_ptr<eddyline::Engine> Engine;
  /// If the output has a grid of its own, as RequestDataObject() found it.
  std::unique_ptr<eddyline::ResultGrid> Shape;
  /// Whether the input comes in pieces, of an image that cannot be a globe.
  bool StreamsFlatImage = false;
  /// Of the producer that SetInputData() made. Being made announces no change to the data.
  vtkMTimeType OwnProducerTime = 0;
  vtkInformationRequestKey* HeldRequest = nullptr;    ///< What ModifyRequest() has taken out.
  std::set<vtkInformationRequestKey*> FailedUpstream; ///< The kinds whose last request did.
};

#endif
