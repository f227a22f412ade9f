#include "Upstream.h"

#include "DatasetAdapter.h"
#include "Requests.h"
#include "Trees.h"
#include "VtkVersions.h"

#include <vtkAlgorithm.h>
#include <vtkAlgorithmOutput.h>
#include <vtkDataObject.h>
#include <vtkInformation.h>

namespace eddyline {
namespace {

/// Updates the algorithm's input and returns it, or null if the update fails.
vtkDataObject* UpdatedInput(vtkAlgorithm* algorithm) {
  const int port = algorithm->GetInputConnection(0, 0)->GetIndex();
  return algorithm->GetInputExecutive()->Update(port) ? algorithm->GetInputDataObject(0, 0)
                                                      : nullptr;
}

} // namespace

double TimeOfInput(vtkAlgorithm* algorithm) {
  vtkInformation* input = algorithm->GetInputInformation();
  vtkInformation* data = vtkDataObject::GetData(input)->GetInformation();
  return data->Has(vtkDataObject::DATA_TIME_STEP()) ? data->Get(vtkDataObject::DATA_TIME_STEP())
                                                    : PlanOf(nullptr, input).time;
}

Series SeriesOfInput(vtkAlgorithm* algorithm, const Filter& filter, int threads) {
  vtkInformation* input = algorithm->GetInputInformation();
  const eddyline_plan plan = PlanOf(&filter, input);
  const double* const steps = input->Get(Pipeline::TIME_STEPS());
  const std::vector<double> times(steps, steps + std::max(plan.step_count, 0));
  return {plan.now, plan.step_count,
          [times](int step) { return step < static_cast<int>(times.size()) ? times[step] : NAN; },
          [=, adapter = std::shared_ptr<DatasetAdapter>()](int step) mutable -> const Dataset& {
            input->Set(Pipeline::UPDATE_TIME_STEP(), times[step]);
            vtkDataObject* data = UpdatedInput(algorithm);
            input->Set(Pipeline::UPDATE_TIME_STEP(), plan.time);
            if (!data)
              fail("A filter or reader upstream failed at step ", step, ", time ", times[step],
                   ", and says why in its own message.");
            CheckDepth(data);
            return *(adapter = std::make_shared<DatasetAdapter>(
                         data, data, algorithm->GetInputAlgorithm(), threads));
          }};
}

void UpdateInputEarly(vtkAlgorithm* algorithm, const Filter& filter, const Communicator& ranks) {
  vtkInformation* input = algorithm->GetInputInformation();
  algorithm->GetInputAlgorithm()->UpdateInformation();
  if (const eddyline_plan plan = PlanOf(&filter, input); plan.asks_for_time)
    input->Set(Pipeline::UPDATE_TIME_STEP(), plan.time);
  input->Set(Pipeline::UPDATE_PIECE_NUMBER(), ranks.rank());
  input->Set(Pipeline::UPDATE_NUMBER_OF_PIECES(), ranks.size());
  if (input->Has(Pipeline::WHOLE_EXTENT()))
    input->Set(Pipeline::UPDATE_EXTENT(), input->Get(Pipeline::WHOLE_EXTENT()), 6);
  if (!UpdatedInput(algorithm))
    fail("A filter or reader upstream failed.");
}

} // namespace eddyline
