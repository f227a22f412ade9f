#include "vtkEddylineFilter.h"

#include "ControllerRanks.h"
#include "CubeCases.h"
#include "DataVersion.h"
#include "DatasetAdapter.h"
#include "Front/Filter.h"
#include "Requests.h"
#include "Trees.h"
#include "WrapResult.h"

#include <vtkDataSet.h>
#include <vtkInformation.h>
#include <vtkInformationExecutivePortKey.h>
#include <vtkInformationIntegerKey.h>
#include <vtkInformationRequestKey.h>
#include <vtkInformationVector.h>
#include <vtkMultiProcessController.h>
#include <vtkStreamingDemandDrivenPipeline.h>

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

void vtkEddylineFilter::DescribeArray(eddyline::Properties& properties, const std::string& name,
                                      int index) {
  vtkInformation* info = this->GetInputArrayInformation(index);
  const char* array = info->Get(vtkDataObject::FIELD_NAME());
  eddyline::Property& choice = properties.given[name];
  choice.texts = {array ? array : ""};
  choice.numbers.push_back(info->Get(vtkDataObject::FIELD_ASSOCIATION()));
  if (info->Has(vtkDataObject::FIELD_ATTRIBUTE_TYPE()))
    choice.numbers.push_back(info->Get(vtkDataObject::FIELD_ATTRIBUTE_TYPE()));
}

void vtkEddylineFilter::Describe(eddyline::Properties& properties) {
  this->DescribeArray(properties, "MaskArray", 1);
  properties.set("MaskRange", this->MaskRange);
  properties.set("InvertMask", this->InvertMask);
  properties.set("UseFillValue", this->UseFillValue);
  properties.set("FillValue", this->FillValue);
  properties.set("Periodic", this->Periodic);
  properties.set("PeriodicEndsCoincide", this->PeriodicEndsCoincide);
  properties.set("JoinPatches", this->JoinPatches);
  properties.set("Coordinates", this->Coordinates);
  properties.set("SphereRadius", this->SphereRadius);
  properties.set("Device", this->Device);
  properties.set("MemoryLimit", this->MemoryLimit);
}

std::unique_ptr<eddyline::Filter> vtkEddylineFilter::MakeFilter() {
  eddyline::Properties properties;
  this->Describe(properties);
  return eddyline::Filter::make(std::move(properties));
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
  const std::unique_ptr<eddyline::Filter> filter = this->MakeFilter();
  const eddyline::NodeShare node(ranks);
  if (filter->passesInputOn())
    eddyline::CopyTree(input, output, node.threads);
  const eddyline::DatasetAdapter data(filter->passesInputOn() ? output : input, lastChange);

  const auto progress = [this](double share) {
    this->UpdateProgress(share);
    if (this->CheckAbort())
      eddyline::fail(eddyline::abortedMessage);
  };
  const eddyline::Outcome outcome = filter->execute(
      {*this->Engine, ranks, node, progress, {}, &eddyline::CubeCasesOfVtk()}, data);
  eddyline::WrapProducts(outcome.products, vtkDataSet::SafeDownCast(output));
  this->Report = outcome.report;
  eddyline::MarkPassedOn(output, lastChange);
  for (const std::string& warning : outcome.warnings)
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

int vtkEddylineFilter::RequestUpdateExtent(vtkInformation*, vtkInformationVector** inputs,
                                           vtkInformationVector* outputs) {
  eddyline::Reach reach{};
  try {
    std::copy_n(this->MakeFilter()->inputReach().at, 3, reach.begin());
  } catch (const eddyline::Error&) { // RequestData() reports it, on all ranks.
  }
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
    if (error.what() == eddyline::abortedMessage)
      this->SetAbortOutput(true); // On all ranks, or only some would run again.
    else if (ranks.rank() == 0)
      vtkErrorMacro(<< error.what());
  }
  return 1; // With 0 the executive would add a second error, which names no cause.
}
