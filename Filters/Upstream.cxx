#include "Upstream.h"

#include "DataVersion.h"
#include "DatasetAdapter.h"
#include "Trees.h"
#include "VtkVersions.h"

#include <vtkAlgorithm.h>
#include <vtkAlgorithmOutput.h>
#include <vtkDataObject.h>
#include <vtkInformation.h>

namespace eddyline {
namespace {

bool UpdateInput(vtkAlgorithm* filter) {
  return filter->GetInputExecutive()->Update(filter->GetInputConnection(0, 0)->GetIndex()) != 0;
}

std::vector<double> ListOf(vtkInformation* input, vtkInformationDoubleVectorKey* key) {
  return {input->Get(key), input->Get(key) + input->Length(key)};
}

/// The steps, or without any the ends of the range.
std::vector<double> TimesOf(vtkInformation* input) {
  const std::vector<double> steps = ListOf(input, Pipeline::TIME_STEPS());
  return steps.empty() ? ListOf(input, Pipeline::TIME_RANGE()) : steps;
}

} // namespace

double TimeOfInput(vtkAlgorithm* filter) {
  vtkInformation* input = filter->GetInputInformation();
  if (vtkInformation* data = vtkDataObject::GetData(input)->GetInformation();
      data->Has(vtkDataObject::DATA_TIME_STEP()))
    return data->Get(vtkDataObject::DATA_TIME_STEP());
  const std::vector<double> times = TimesOf(input);
  return times.empty()                              ? 0
         : input->Has(Pipeline::UPDATE_TIME_STEP()) ? input->Get(Pipeline::UPDATE_TIME_STEP())
                                                    : times[0];
}

Series SeriesOfInput(vtkAlgorithm* filter) {
  vtkInformation* input = filter->GetInputInformation();
  const std::vector<double> times = ListOf(input, Pipeline::TIME_STEPS()), ends = TimesOf(input);
  const double asked = input->Get(Pipeline::UPDATE_TIME_STEP());
  if (times.empty() && !ends.empty() && ends[0] < ends.back())
    return {asked, Series::continuous};
  return {times.empty() ? asked : std::max(times.front(), std::min(asked, times.back())),
          static_cast<int>(times.size()),
          [times](int step) { return step < static_cast<int>(times.size()) ? times[step] : NAN; },
          [=, adapter = std::shared_ptr<DatasetAdapter>()](int step) mutable -> const Dataset& {
            input->Set(Pipeline::UPDATE_TIME_STEP(), times[step]);
            const bool isUpdated = UpdateInput(filter);
            input->Set(Pipeline::UPDATE_TIME_STEP(), asked);
            vtkDataObject* data = vtkDataObject::GetData(input);
            if (!isUpdated || !data)
              fail("A filter or reader upstream failed at step ", step, ", time ", times[step],
                   ", and says why in its own message.");
            CheckDepth(data);
            return *(adapter = std::make_shared<DatasetAdapter>(
                         data, LastChange(data, filter->GetInputAlgorithm())));
          }};
}

void AskForATime(vtkAlgorithm* filter, const Filter& work) {
  vtkInformation* input = filter->GetInputInformation();
  if (const std::vector<double> times = TimesOf(input);
      !times.empty() &&
      (work.timing() == Filter::timeless || !input->Has(Pipeline::UPDATE_TIME_STEP())))
    input->Set(Pipeline::UPDATE_TIME_STEP(),
               *std::lower_bound(times.begin(), times.end() - 1, work.firstTime()));
}

void UpdateInputEarly(vtkAlgorithm* filter, const Filter& work, const Communicator& ranks) {
  vtkInformation* input = filter->GetInputInformation();
  filter->GetInputAlgorithm()->UpdateInformation();
  AskForATime(filter, work);
  input->Set(Pipeline::UPDATE_PIECE_NUMBER(), ranks.rank());
  input->Set(Pipeline::UPDATE_NUMBER_OF_PIECES(), ranks.size());
  if (input->Has(Pipeline::WHOLE_EXTENT()))
    input->Set(Pipeline::UPDATE_EXTENT(), input->Get(Pipeline::WHOLE_EXTENT()), 6);
  if (!UpdateInput(filter) || !vtkDataObject::GetData(input))
    fail("A filter or reader upstream failed.");
}

} // namespace eddyline
