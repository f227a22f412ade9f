#include "vtkEddylineSource.h"

#include "Front/Dataset.h"
#include "Reader/Reader.h"
#include "VtkVersions.h"
#include "WrapResult.h"

#include <vtkDataSet.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>

namespace {

using eddyline::Pipeline;

eddyline::Property StatusOf(vtkDataArraySelection* selection) {
  eddyline::Property status;
  for (int i = 0; i < selection->GetNumberOfArrays(); ++i) {
    status.texts.emplace_back(selection->GetArrayName(i));
    status.numbers.push_back(selection->GetArraySetting(i));
  }
  return status;
}

} // namespace

vtkEddylineSource::vtkEddylineSource()
    : Reader(std::make_unique<eddyline::Reader>()),
      Described(std::make_unique<eddyline::Contents>()) {
  this->SetNumberOfInputPorts(0);
  this->Reader->findsRanges = true;
}

vtkEddylineSource::~vtkEddylineSource() = default;

int vtkEddylineSource::CanReadFile(const char* path) {
  return path && eddyline::holdsOneGrid(path);
}

vtkMTimeType vtkEddylineSource::GetMTime() {
  return std::max(
      {this->Superclass::GetMTime(), this->PointArrays->GetMTime(), this->CellArrays->GetMTime()});
}

eddyline::Properties vtkEddylineSource::GetProperties() {
  eddyline::Properties properties("EddylineReader");
  this->Describe(properties);
  return properties;
}

eddyline::Properties vtkEddylineSource::ChooseArrays() {
  eddyline::Properties properties;
  for (const auto& [name, selection] : {std::pair("PointArrayStatus", this->PointArrays.Get()),
                                        {"CellArrayStatus", this->CellArrays.Get()}})
    if (selection->GetNumberOfArrays() > 0)
      properties.given[name] = StatusOf(selection);
  return properties;
}

int vtkEddylineSource::RequestDataObject(vtkInformation*, vtkInformationVector**,
                                         vtkInformationVector* outputs) {
  *this->Described = {};
  this->Failure.clear();
  try {
    *this->Described = this->Reader->describe(this->GetProperties());
  } catch (const std::exception& error) { // In the GUI, properties are still to be filled in.
    this->Failure = error.what();
  }
  eddyline::MakeGrid(this->Described->kind, outputs->GetInformationObject(0));
  return 1;
}

int vtkEddylineSource::RequestInformation(vtkInformation*, vtkInformationVector**,
                                          vtkInformationVector* outputs) {
  const eddyline::Contents& contents = *this->Described;
  for (const std::string& warning : contents.warnings)
    vtkWarningMacro(<< warning);
  for (const eddyline::Product& array : contents.arrays)
    if (array.role <= eddyline::Product::cellData)
      (array.role == eddyline::Product::cellData ? this->CellArrays : this->PointArrays)
          ->AddArray(array.array.spec.name.c_str());

  vtkInformation* info = outputs->GetInformationObject(0);
  eddyline::AnnouncePlace(contents.grid, info);
  info->Set(CAN_PRODUCE_SUB_EXTENT(), 1);
  info->Remove(Pipeline::TIME_STEPS());
  info->Remove(Pipeline::TIME_RANGE());
  if (const std::vector<double>& times = contents.times; !times.empty()) {
    info->Set(Pipeline::TIME_STEPS(), times.data(), static_cast<int>(times.size()));
    info->Set(Pipeline::TIME_RANGE(), std::array{times.front(), times.back()}.data(), 2);
  }
  return 1;
}

int vtkEddylineSource::RequestData(vtkInformation*, vtkInformationVector**,
                                   vtkInformationVector* outputs) {
  vtkInformation* info = outputs->GetInformationObject(0);
  vtkDataSet* output = vtkDataSet::GetData(info);
  const auto progress = [this](double share) {
    this->UpdateProgress(share);
    if (this->CheckAbort())
      eddyline::fail(eddyline::abortedMessage);
  };
  try {
    if (!this->Failure.empty())
      eddyline::fail(this->Failure);
    eddyline::Dataset::Block piece;
    info->Get(Pipeline::UPDATE_EXTENT(), piece.extent.data());
    const eddyline::Contents contents = this->Reader->read(
        this->ChooseArrays(),
        info->Has(Pipeline::UPDATE_TIME_STEP()) ? info->Get(Pipeline::UPDATE_TIME_STEP())
                                                : -INFINITY,
        piece.points(), progress);
    eddyline::Leaf place = contents.grid;
    place.points = piece.points();
    eddyline::SetPlace(place, output);
    for (const std::string& warning : eddyline::WrapProducts(contents.arrays, output))
      vtkWarningMacro(<< warning);
    for (const double time : contents.times)
      output->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(), time);
    for (const std::string& warning : contents.warnings)
      vtkWarningMacro(<< warning);
  } catch (const std::exception& error) {
    output->Initialize();
    if (error.what() == eddyline::abortedMessage)
      return 1;
    vtkErrorMacro(<< error.what());
    return 0; // An empty piece would pass for the edge of the domain.
  }
  return 1;
}
