#include "DataVersion.h"

#include "Run/Engine.h"

#include <vtkAlgorithm.h>
#include <vtkCallbackCommand.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataArray.h>
#include <vtkInformation.h>
#include <vtkInformationIdTypeKey.h>
#include <vtkSmartPointer.h>

namespace eddyline {
namespace {

// VTK deletes its keys when the process ends.
vtkInformationIdTypeKey* FinishedKey() {
  static auto* const key = new vtkInformationIdTypeKey("FINISHED", "Eddyline");
  return key;
}

vtkInformationIdTypeKey* LastChangeKey() {
  static auto* const key = new vtkInformationIdTypeKey("LAST_CHANGE", "Eddyline");
  return key;
}

vtkMTimeType TreeMTime(vtkDataObject* data) {
  vtkMTimeType latest = data->GetMTime();
  for (vtkDataObject* leaf : vtkCompositeDataSet::GetDataSets<vtkDataObject>(data))
    latest = std::max(latest, leaf->GetMTime());
  return latest;
}

} // namespace

vtkMTimeType LastChange(vtkDataObject* data, vtkAlgorithm* producer) {
  const vtkMTimeType modified = TreeMTime(data);
  // ParaView puts a post filter behind every source, and reruns it when another array is chosen.
  if (producer && producer->IsA("vtkPVPostFilter") && modified <= data->GetUpdateTime())
    if (vtkDataObject* upstream = producer->GetInputDataObject(0, 0))
      return LastChange(upstream, producer->GetInputAlgorithm());

  // Any other producer that is modified makes its output anew.
  const vtkMTimeType announced =
      producer && producer->IsA("vtkTrivialProducer") ? producer->vtkObject::GetMTime() : 0;
  vtkInformation* info = data->GetInformation();
  const bool passedOn =
      info->Has(FinishedKey()) && static_cast<vtkMTimeType>(info->Get(FinishedKey())) == modified;
  return std::max(announced,
                  passedOn ? static_cast<vtkMTimeType>(info->Get(LastChangeKey())) : modified);
}

vtkMTimeType LastChangeByHand(vtkDataObject* data, vtkAlgorithm* producer) {
  if (producer && producer->GetNumberOfInputPorts() > 0 &&
      producer->GetNumberOfInputConnections(0) > 0)
    return LastChangeByHand(producer->GetInputDataObject(0, 0), producer->GetInputAlgorithm());
  if (!data || (producer && !producer->IsA("vtkTrivialProducer")))
    return 0;
  vtkMTimeType latest =
      std::max(data->vtkObject::GetMTime(), producer ? producer->vtkObject::GetMTime() : 0);
  for (vtkDataObject* leaf : vtkCompositeDataSet::GetDataSets<vtkDataObject>(data))
    latest = std::max(latest, leaf->vtkObject::GetMTime());
  return latest;
}

void MarkPassedOn(vtkDataObject* output, vtkMTimeType lastChange) {
  output->GetInformation()->Set(FinishedKey(), static_cast<vtkIdType>(TreeMTime(output)));
  output->GetInformation()->Set(LastChangeKey(), static_cast<vtkIdType>(lastChange));
}

void WatchDeletion(vtkDataArray* array) {
  static const vtkSmartPointer<vtkCallbackCommand> forget = [] {
    auto command = vtkSmartPointer<vtkCallbackCommand>::New();
    command->SetCallback([](vtkObject* deleted, unsigned long, void*, void*) {
      Engine::forgetArray(reinterpret_cast<std::uintptr_t>(deleted));
    });
    return command;
  }();
  if (!array->HasObserver(vtkCommand::DeleteEvent, forget))
    array->AddObserver(vtkCommand::DeleteEvent, forget);
}

} // namespace eddyline
