#ifndef vtkEddylineAlgorithm_h
#define vtkEddylineAlgorithm_h

#include "vtkEddylineFiltersModule.h"

#include <vtkPassInputTypeAlgorithm.h>
#include <vtkSmartPointer.h>

#include <memory>
#include <set>
#include <string>
#include <utility>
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
struct TreeNodes;
} // namespace eddyline

/**
 * @class vtkEddylineAlgorithm
 * @brief An Eddyline filter in VTK's pipeline. The classes with the properties are generated.
 *
 * The input is a grid, a mesh or a hyper tree grid, or any tree of them, or a table, on any number
 * of ranks. Input array 0 is the one to work on, and input array 1 the mask.
 */
class VTKEDDYLINEFILTERS_EXPORT vtkEddylineAlgorithm : public vtkPassInputTypeAlgorithm {
public:
  vtkAbstractTypeMacro(vtkEddylineAlgorithm, vtkPassInputTypeAlgorithm);
  void PrintSelf(ostream& os, vtkIndent indent) override;

  vtkEddylineAlgorithm(const vtkEddylineAlgorithm&) = delete;
  void operator=(const vtkEddylineAlgorithm&) = delete;

  /// JSON on the last run, over all ranks. It is an empty object if that run failed.
  const char* GetReport() const { return this->Report.c_str(); }

  /// The ranks that hold the input; the global controller by default, and null for this rank alone.
  void SetController(vtkMultiProcessController* controller);
  vtkMultiProcessController* GetController() const;

  using Superclass::SetInputDataObject;
  void SetInputDataObject(int port, vtkDataObject* data) override;
  int ModifyRequest(vtkInformation* request, int when) override;

protected:
  vtkEddylineAlgorithm();
  ~vtkEddylineAlgorithm() override;

  /// Names the engine's filter, whose kind of output decides the ports.
  void BecomeFilter(const char* name);
  /// Chooses an input array by name, among point and then cell arrays. An empty name chooses none.
  void ChooseArray(int index, const char* name);

  int FillOutputPortInformation(int port, vtkInformation* info) override;
  int RequestDataObject(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestInformation(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestUpdateExtent(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;
  int RequestData(vtkInformation*, vtkInformationVector**, vtkInformationVector*) override;

#ifndef __VTK_WRAP__
  /// Gives `properties` the value of each property.
  virtual void Describe(eddyline::Properties& properties) = 0;
  /// Gives `properties` the input array of that index, as the property `name`.
  void DescribeArray(eddyline::Properties& properties, const std::string& name, int index);
  /// Adds a name to a list or takes it out.
  void SetStatus(std::vector<std::string>& names, const char* name, int wanted);
#endif

private:
  eddyline::Properties GetProperties();
  /// `copy`, unless it is null, gets the input and its results.
  eddyline::Outcome Run(const eddyline::Filter& filter, eddyline::Communicator& ranks,
                        vtkDataObject* copy, bool shapeOnly);
  void Execute(eddyline::Communicator& ranks, vtkInformationVector* outputs);

  std::string FilterName;
  const char* FirstOutputType = nullptr; ///< Null if the type depends on the input.
  std::string Report = "{}";

  vtkSmartPointer<vtkMultiProcessController> Controller;
  std::shared_ptr<eddyline::Engine> Engine;
  /// The output's own grid, if it has one, as RequestDataObject() found it.
  std::unique_ptr<eddyline::ResultGrid> Shape;
  std::vector<std::shared_ptr<const eddyline::TreeNodes>> Nodes; ///< Kept for the next run.
  bool IsCartesian = false; ///< Whether the last request's plan sets Coordinates to Cartesian.
  /// When SetInputData() made its producer, which does not announce a change to the data.
  vtkMTimeType OwnProducerTime = 0;
  vtkInformationRequestKey* HeldRequest = nullptr;    ///< What ModifyRequest() has taken out.
  std::set<vtkInformationRequestKey*> FailedUpstream; ///< The requests that last failed upstream.
};

#endif
