#include "vtkEddylineAlgorithm.h"

#include "ControllerRanks.h"
#include "CubeCases.h"
#include "DataVersion.h"
#include "DatasetAdapter.h"
#include "Front/Tables/Tables.h"
#include "Requests.h"
#include "Trees.h"
#include "Upstream.h"
#include "WrapResult.h"

#include <vtkDataSet.h>
#include <vtkFieldData.h>
#include <vtkInformation.h>
#include <vtkInformationExecutivePortKey.h>
#include <vtkInformationIntegerKey.h>
#include <vtkInformationRequestKey.h>
#include <vtkInformationVector.h>
#include <vtkMultiProcessController.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkStreamingDemandDrivenPipeline.h>

namespace {

vtkInformation* AskedOutput(vtkInformation* pass, vtkInformationVector* outputs) {
  return outputs->GetInformationObject(std::max(pass->Get(vtkExecutive::FROM_OUTPUT_PORT()), 0));
}

/// Whether the last output is a grid that the input is not, unless it is a surface.
bool MakesGrid(const eddyline::Filter& filter, vtkDataObject* input) {
  return filter.output() == eddyline::Filter::grid || input->IsA("vtkTable");
}

/// Initialize() leaves a rectilinear grid without coordinates, on which ParaView's Fetch crashes.
void MakeEmpty(vtkDataObject* output) {
  output->Initialize();
  if (vtkRectilinearGrid::SafeDownCast(output))
    output->ShallowCopy(vtkNew<vtkRectilinearGrid>());
}

} // namespace

vtkEddylineAlgorithm::vtkEddylineAlgorithm()
    : Controller(vtkMultiProcessController::GetGlobalController()),
      Engine(eddyline::Engine::shared()) {}

vtkEddylineAlgorithm::~vtkEddylineAlgorithm() = default;

void vtkEddylineAlgorithm::PrintSelf(ostream& os, vtkIndent indent) {
  this->Superclass::PrintSelf(os, indent);
  os << indent << "Report: " << this->Report << "\n";
}

void vtkEddylineAlgorithm::SetController(vtkMultiProcessController* controller) {
  if (this->Controller != controller) {
    this->Controller = controller;
    this->FailedUpstream.clear();
    this->Modified();
  }
}

vtkMultiProcessController* vtkEddylineAlgorithm::GetController() const {
  return this->Controller;
}

void vtkEddylineAlgorithm::BecomeFilter(const char* name) {
  this->FilterName = name;
  const eddyline::Filter::Output output = eddyline::Filter::make({name})->output();
  this->SetNumberOfOutputPorts(output == eddyline::Filter::table ? 2 : 1);
  this->FirstOutputType = output == eddyline::Filter::table     ? "vtkTable"
                          : output == eddyline::Filter::surface ? "vtkPolyData"
                                                                : nullptr;
}

int vtkEddylineAlgorithm::FillOutputPortInformation(int port, vtkInformation* info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(),
            port == 0 && this->FirstOutputType ? this->FirstOutputType : "vtkDataObject");
  return 1;
}

void vtkEddylineAlgorithm::SetStatus(std::vector<std::string>& names, const char* name,
                                     int wanted) {
  const auto found = std::find(names.begin(), names.end(), name ? name : "");
  if (!name || (found != names.end()) == (wanted != 0))
    return;
  wanted ? names.insert(found, name) : names.erase(found);
  this->Modified();
}

void vtkEddylineAlgorithm::ChooseArray(int index, const char* name) {
  this->SetInputArrayToProcess(index, 0, 0, vtkDataObject::FIELD_ASSOCIATION_POINTS_THEN_CELLS,
                               name ? name : "");
}

void vtkEddylineAlgorithm::DescribeArray(eddyline::Properties& properties, const std::string& name,
                                         int index) {
  vtkInformation* info = this->GetInputArrayInformation(index);
  const char* array = info->Get(vtkDataObject::FIELD_NAME());
  eddyline::Property& choice = properties.given[name];
  choice.texts = {array ? array : ""};
  choice.numbers.push_back(info->Get(vtkDataObject::FIELD_ASSOCIATION()));
  if (info->Has(vtkDataObject::FIELD_ATTRIBUTE_TYPE()))
    choice.numbers.push_back(info->Get(vtkDataObject::FIELD_ATTRIBUTE_TYPE()));
}

eddyline::Properties vtkEddylineAlgorithm::GetProperties() {
  eddyline::Properties properties(this->FilterName);
  this->Describe(properties);
  if (this->IsCartesian)
    properties.set("Coordinates", std::string("Cartesian"));
  return properties;
}

void vtkEddylineAlgorithm::SetInputDataObject(int port, vtkDataObject* data) {
  const vtkMTimeType before = this->GetMTime();
  this->Superclass::SetInputDataObject(port, data);
  if (data && this->GetMTime() != before)
    this->OwnProducerTime = this->GetInputAlgorithm()->vtkObject::GetMTime();
}

eddyline::Outcome vtkEddylineAlgorithm::Run(const eddyline::Filter& filter,
                                            eddyline::Communicator& ranks, vtkDataObject* copy,
                                            bool shapeOnly) {
  vtkDataObject* input = this->GetInputDataObject(0, 0);
  vtkAlgorithm* producer = this->GetInputAlgorithm();
  eddyline::CheckDepth(input);
  if (producer->vtkObject::GetMTime() == this->OwnProducerTime)
    producer = nullptr;
  const eddyline::NodeShare node(ranks);
  vtkSmartPointer<vtkDataObject> kept = copy;
  if (!copy &&
      filter.timing() != eddyline::Filter::oneStep) // Other steps will take the input's place.
    kept.TakeReference(input->NewInstance());
  if (kept)
    eddyline::CopyTree(input, kept, node.threads);
  eddyline::DatasetAdapter data(kept ? kept.Get() : input, input, producer, node.threads);
  data.time = eddyline::TimeOfInput(this);
  const auto progress = [this](double share) {
    this->UpdateProgress(share);
    if (this->CheckAbort())
      eddyline::fail(eddyline::abortedMessage);
  };
  eddyline::Outcome outcome =
      eddyline::executeOnAnyInput(filter,
                                  {*this->Engine,
                                   ranks,
                                   node,
                                   progress,
                                   {},
                                   &eddyline::CubeCasesOfVtk(),
                                   eddyline::SeriesOfInput(this, filter, node.threads),
                                   shapeOnly,
                                   true},
                                  data);
  if (copy)
    eddyline::MarkPassedOn(copy, data.LastChange);
  this->Nodes = std::move(data.Nodes);
  return outcome;
}

void vtkEddylineAlgorithm::Execute(eddyline::Communicator& ranks, vtkInformationVector* outputs) {
  const std::unique_ptr<eddyline::Filter> filter = eddyline::Filter::make(this->GetProperties());
  vtkInformation* last = outputs->GetInformationObject(this->GetNumberOfOutputPorts() - 1);
  vtkDataObject* input = this->GetInputDataObject(0, 0);
  const bool isSurface = filter->output() == eddyline::Filter::surface;
  const bool makesGrid = !isSurface && MakesGrid(*filter, input);
  const eddyline::Outcome outcome = this->Run(
      *filter, ranks, isSurface || makesGrid ? nullptr : vtkDataObject::GetData(last), false);
  if (makesGrid) {
    const eddyline::ResultGrid made = outcome.grid.value_or(eddyline::ResultGrid{});
    if (this->Shape && !(this->Shape->place.points == made.place.points))
      this->Modified(); // It was announced for another time, so the next update does that again.
    vtkDataObject* grid = eddyline::MakeGrid(made.kind, last);
    if (std::none_of(outcome.products.begin(), outcome.products.end(), [](const auto& product) {
          return product.role == eddyline::Product::pointData;
        }))
      MakeEmpty(grid);
    else
      eddyline::SetPlace(made.place, grid);
    if (filter->output() != eddyline::Filter::grid)
      grid->GetFieldData()->PassData(input->GetFieldData());
    eddyline::WrapProducts(outcome.products, grid);
    // Without this, the ranks that have none of it would run again alone.
    grid->GetInformation()->Set(vtkDataObject::ALL_PIECES_EXTENT(),
                                eddyline::endsOf(made.place.points).data(), 6);
  }
  if (this->FirstOutputType)
    eddyline::WrapProducts(outcome.products, vtkDataObject::GetData(outputs));
  this->Report = outcome.report;
  for (const std::string& warning : outcome.warnings)
    if (ranks.rank() == 0)
      vtkWarningMacro(<< warning);
}

int vtkEddylineAlgorithm::RequestDataObject(vtkInformation*, vtkInformationVector** inputs,
                                            vtkInformationVector* outputs) {
  vtkDataObject* input = vtkDataObject::GetData(inputs[0]);
  if (this->FirstOutputType && this->GetNumberOfOutputPorts() == 1)
    return 1;
  this->IsCartesian = false;
  const auto filter = eddyline::tryToMakeFilter(this->GetProperties());
  vtkInformation* last = outputs->GetInformationObject(this->GetNumberOfOutputPorts() - 1);
  this->Shape.reset();
  if (!input)
    return 0;
  if (!filter || !MakesGrid(*filter, input)) {
    if (vtkDataObject* old = vtkDataObject::GetData(last); !old || !old->IsA(input->GetClassName()))
      last->Set(vtkDataObject::DATA_OBJECT(), vtk::TakeSmartPointer(input->NewInstance()));
    return 1;
  }

  // The pipeline has to know the grid's kind and extent beforehand, and only the data tells them.
  this->Shape = std::make_unique<eddyline::ResultGrid>();
  eddyline::ControllerRanks ranks(this->Controller);
  try {
    ranks.together([&] {
      eddyline::UpdateInputEarly(this, *filter, ranks);
      *this->Shape = this->Run(*filter, ranks, nullptr, true).grid.value_or(eddyline::ResultGrid{});
    });
  } catch (const eddyline::SharedError&) { // RequestData() meets it again, and reports it.
  }
  eddyline::MakeGrid(this->Shape->kind, last);
  return 1;
}

int vtkEddylineAlgorithm::RequestInformation(vtkInformation*, vtkInformationVector**,
                                             vtkInformationVector* outputs) {
  vtkInformation* info = outputs->GetInformationObject(0);
  if (this->Shape)
    eddyline::AnnouncePlace(this->Shape->place,
                            outputs->GetInformationObject(this->GetNumberOfOutputPorts() - 1));
  if (const auto filter = eddyline::tryToMakeFilter(this->GetProperties());
      filter && filter->timing() == eddyline::Filter::timeless) {
    info->Remove(vtkStreamingDemandDrivenPipeline::TIME_STEPS());
    info->Remove(vtkStreamingDemandDrivenPipeline::TIME_RANGE());
  }
  return 1;
}

int vtkEddylineAlgorithm::ModifyRequest(vtkInformation* request, int when) {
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

int vtkEddylineAlgorithm::RequestUpdateExtent(vtkInformation* pass, vtkInformationVector** inputs,
                                              vtkInformationVector* outputs) {
  vtkInformation* input = inputs[0]->GetInformationObject(0);
  const int ranks = eddyline::CountRanks(this->Controller);
  this->IsCartesian = false;
  const eddyline_plan plan =
      eddyline::PlanOf(eddyline::tryToMakeFilter(this->GetProperties()).get(), input,
                       AskedOutput(pass, outputs), ranks);
  this->IsCartesian = plan.is_cartesian;
  eddyline::AskUpstream(input, ranks, plan);
  if (this->GetNumberOfOutputPorts() > 1)
    eddyline::AskForGhostsOfTrees(input);
  return 1;
}

int vtkEddylineAlgorithm::RequestData(vtkInformation* pass, vtkInformationVector**,
                                      vtkInformationVector* outputs) {
  vtkInformation* request = AskedOutput(pass, outputs);
  const eddyline_plan plan = eddyline::PlanOf(nullptr, this->GetInputInformation(), request,
                                              eddyline::CountRanks(this->Controller));
  const bool streamed = plan.is_streamed;
  eddyline::ControllerRanks ranks(streamed ? nullptr : this->Controller.Get());
  try {
    ranks.together([&] {
      if (!this->FailedUpstream.empty())
        eddyline::fail("A filter or reader upstream failed on rank ",
                       this->Controller->GetLocalProcessId(),
                       ", and says why in its own message. Some filters fail on a rank that has no "
                       "data, as all but the first are behind a serial reader.");
      this->Execute(ranks, outputs);
      for (int port = 0; port < this->GetNumberOfOutputPorts() && streamed; ++port)
        eddyline::CutToPiece(vtkDataObject::GetData(outputs, port), request, plan);
    });
  } catch (const std::exception& error) {
    this->Report = "{}";
    for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port)
      MakeEmpty(vtkDataObject::GetData(outputs, port));
    if (error.what() == eddyline::abortedMessage)
      this->SetAbortOutput(true); // On all ranks, or only some would run again.
    else if (ranks.rank() == 0)
      vtkErrorMacro(<< error.what());
  }
  for (int port = 0; port < this->GetNumberOfOutputPorts() && !streamed; ++port)
    if (vtkInformation* other = outputs->GetInformationObject(port); other != request)
      eddyline::MarkComplete(other, this->GetInputInformation());
  return 1; // With 0 the executive would add a second error, which names no cause.
}
