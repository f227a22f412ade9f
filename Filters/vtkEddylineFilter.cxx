#include "vtkEddylineFilter.h"

#include "ControllerRanks.h"
#include "DataVersion.h"
#include "DatasetAdapter.h"
#include "ReportJson.h"
#include "Requests.h"
#include "Trees.h"

#include <vtkDataObject.h>
#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkInformationExecutivePortKey.h>
#include <vtkInformationIntegerKey.h>
#include <vtkInformationRequestKey.h>
#include <vtkInformationVector.h>
#include <vtkMultiProcessController.h>
#include <vtkStreamingDemandDrivenPipeline.h>

namespace {

/// Thrown as an error, which is how it reaches the other ranks, but never shown as one.
const std::string Aborted = "The run was aborted.";

eddyline::RunOptions OptionsOf(vtkEddylineFilter* filter) {
  if (filter->GetDevice() < vtkEddylineFilter::AUTOMATIC ||
      filter->GetDevice() > vtkEddylineFilter::CPU)
    eddyline::fail("Device is ", filter->GetDevice(),
                   ". Choose 0 (Automatic), 1 (GPU) or 2 (CPU).");
  if (filter->GetMemoryLimit() < 0)
    eddyline::fail("MemoryLimit is negative. Give it in MiB, or 0 for most of what is free.");

  eddyline::RunOptions options;
  filter->GetPeriodic(options.periodic.at);
  options.periodicEndsCoincide = filter->GetPeriodicEndsCoincide();
  options.joinPatches = filter->GetJoinPatches();
  options.device = static_cast<eddyline::DeviceChoice>(filter->GetDevice());
  options.memoryLimit = static_cast<std::size_t>(filter->GetMemoryLimit()) << 20;
  if (filter->GetUseFillValue())
    options.fill = filter->GetFillValue();
  options.progress = [filter](double share) {
    filter->UpdateProgress(share);
    if (filter->CheckAbort())
      eddyline::fail(Aborted);
  };
  return options;
}

} // namespace

vtkEddylineFilter::vtkEddylineFilter()
    : MaskRange{1, std::numeric_limits<double>::max()},
      Controller(vtkMultiProcessController::GetGlobalController()),
      Engine(eddyline::Engine::shared()) {}

vtkEddylineFilter::~vtkEddylineFilter() = default;

void vtkEddylineFilter::PrintSelf(ostream& os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Device: " << this->Device << "\n"
     << indent << "Report: " << this->Report << "\n";
}

void vtkEddylineFilter::SetController(vtkMultiProcessController* controller) {
  if (this->Controller != controller) {
    this->Controller = controller;
    this->FailedUpstream.clear();
    this->Modified();
  }
}

vtkMultiProcessController* vtkEddylineFilter::GetController() const {
  return this->Controller;
}

void vtkEddylineFilter::ChooseArray(int index, const char* name) {
  this->SetInputArrayToProcess(index, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS_THEN_CELLS,
                               name ? name : "");
}

int vtkEddylineFilter::GetDefaultAttribute() const {
  return vtkDataSetAttributes::SCALARS;
}

void vtkEddylineFilter::SetInputDataObject(int port, vtkDataObject* data) {
  const vtkMTimeType before = this->GetMTime();
  this->Superclass::SetInputDataObject(port, data);
  if (data && this->GetMTime() != before)
    this->OwnProducerTime = this->GetInputAlgorithm()->vtkObject::GetMTime();
}

void vtkEddylineFilter::Execute(eddyline::Communicator& ranks, vtkDataObject* input,
                                vtkDataObject* output) {
  vtkAlgorithm* producer = this->GetInputAlgorithm();
  eddyline::CheckDepth(input);
  const vtkMTimeType lastChange = eddyline::LastChange(
      input, producer->vtkObject::GetMTime() == this->OwnProducerTime ? nullptr : producer);
  const eddyline::NodeShare node(ranks);
  eddyline::DatasetAdapter data(input, output, this->PassesInputOn(), lastChange, node.threads);

  const eddyline::ArrayCatalog catalog(ranks, data.Datasets());
  eddyline::RunOptions options = OptionsOf(this);
  options.receive = [&](int leaf, const auto& result) { return data.Receive(leaf, result); };
  std::vector<eddyline::ArrayChoice> values;
  for (const std::string& property : this->GetArrayProperties())
    values.emplace_back(property, this->GetInputArrayInformation(
                                      values.empty() ? 0 : static_cast<int>(values.size()) + 1));
  eddyline::ArraySelection selection = catalog.Select(values, this->GetDefaultAttribute());
  for (const Selector& selector : this->GetSelectors()) {
    if (!(selector.Range[0] <= selector.Range[1]))
      eddyline::fail(selector.Name, "Range runs from ", selector.Range[0], " to ",
                     selector.Range[1], ". Give the lower end first.");
    const eddyline::ArrayChoice choice(selector.Name + "Array",
                                       this->GetInputArrayInformation(selector.Index));
    selection.Selectors.push_back(
        {catalog.SelectBeside(selection, choice), selector.Range[0], selector.Range[1]});
  }
  std::vector<std::string> carried;
  for (const std::string& name : this->GetCarriedArrays()) {
    const vtkNew<vtkInformation> byName;
    byName->Set(vtkDataObject::FIELD_NAME(), name.c_str());
    byName->Set(vtkDataObject::FIELD_ASSOCIATION(),
                vtkDataObject::FIELD_ASSOCIATION_POINTS_THEN_CELLS);
    carried.push_back(catalog.SelectBeside(selection, {"PassArrays", byName}));
  }
  std::vector<eddyline::Leaf> leaves = data.MakeLeaves(selection, carried);
  for (eddyline::Leaf& leaf : leaves)
    leaf.arrays.mask.inverted = this->InvertMask;
  const std::string leftOut = data.CheckLeftOut(ranks);

  eddyline::Run run(*this->Engine, ranks, node, leaves, options);
  this->Compute(run, data);
  eddyline::Report report = run.finish();
  if (!leftOut.empty())
    report.warnings.push_back(leftOut);
  this->Report = eddyline::ToJson(report, selection.Values);
  eddyline::MarkPassedOn(output, lastChange);
  for (const std::string& warning : report.warnings)
    if (ranks.rank() == 0)
      vtkWarningMacro(<< warning);
}

int vtkEddylineFilter::ModifyRequest(vtkInformation* request, int when) {
  // Where a request fails upstream, the executive skips this filter, and the other ranks would wait
  // for it. So the request is forwarded from here, and the executive then forwards an empty one,
  // which cannot fail. RequestData() ends the run on all ranks.
  if (when == vtkExecutive::AfterForward && this->HeldRequest) {
    request->Set(std::exchange(this->HeldRequest, nullptr));
    request->Set(vtkExecutive::ALGORITHM_AFTER_FORWARD(), 1);
  }
  // Without a data object from upstream, the executive would not run the filter anyway.
  vtkInformationRequestKey* key = request->GetRequest();
  if (when != vtkExecutive::BeforeForward || eddyline::CountRanks(this->Controller) == 1 || !key ||
      !request->Has(vtkExecutive::ALGORITHM_AFTER_FORWARD()) ||
      key == vtkDemandDrivenPipeline::REQUEST_DATA_OBJECT() ||
      this->GetNumberOfInputConnections(0) == 0)
    return 1;
  vtkInformation* input = this->GetInputInformation();
  vtkExecutive* producer = vtkExecutive::PRODUCER()->GetExecutive(input);
  const int port = request->Get(vtkExecutive::FROM_OUTPUT_PORT());
  request->Set(vtkExecutive::FROM_OUTPUT_PORT(), vtkExecutive::PRODUCER()->GetPort(input));
  if (producer->ProcessRequest(request, producer->GetInputInformation(),
                               producer->GetOutputInformation()))
    this->FailedUpstream.erase(key);
  else
    this->FailedUpstream.insert(key);
  request->Set(vtkExecutive::FROM_OUTPUT_PORT(), port);
  request->Remove(this->HeldRequest = key);
  request->Remove(vtkExecutive::ALGORITHM_AFTER_FORWARD());
  return 1;
}

std::array<int, 3> vtkEddylineFilter::GetReach() const {
  return {eddyline::WholeAxis, eddyline::WholeAxis, eddyline::WholeAxis};
}

int vtkEddylineFilter::RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                                           vtkInformationVector* outputs) {
  eddyline::Reach reach = this->GetReach();
  for (int axis = 0; axis < 3; ++axis)
    reach[axis] = this->Periodic[axis] ? eddyline::WholeAxis : reach[axis];
  eddyline::AskUpstream(inputs[0]->GetInformationObject(0), outputs->GetInformationObject(0),
                        eddyline::CountRanks(this->Controller), reach);
  return 1;
}

int vtkEddylineFilter::RequestData(vtkInformation*, vtkInformationVector** inputs,
                                   vtkInformationVector* outputs) {
  vtkDataObject* output = vtkDataObject::GetData(outputs);
  vtkInformation* request = outputs->GetInformationObject(0);
  const bool streamed = eddyline::IsStreamed(request, eddyline::CountRanks(this->Controller));
  eddyline::ControllerRanks ranks(streamed ? nullptr : this->Controller.Get());
  try {
    ranks.together([&] {
      if (!this->FailedUpstream.empty())
        eddyline::fail("A filter or reader upstream failed on rank ",
                       this->Controller->GetLocalProcessId(),
                       ", and says why in its own message. Some filters fail on a rank that has no "
                       "data, as all but the first are behind a serial reader.");
      this->Execute(ranks, vtkDataObject::GetData(inputs[0]), output);
      if (streamed)
        eddyline::CutToPiece(output, request);
    });
  } catch (const std::exception& error) {
    this->Report = "{}";
    output->Initialize();
    if (error.what() == Aborted)
      this->SetAbortOutput(true); // On all ranks, or only some would run again.
    else if (ranks.rank() == 0)
      vtkErrorMacro(<< error.what());
  }
  return 1; // With 0 the executive would add a second error, which names no cause.
}
