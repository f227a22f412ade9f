// Times Update() of Calculator and Average.
#include "Bus.h"
#include "Formulas.h"
#include "Steps.h"
#include "Timed.h"
#include "vtkEddylineAverage.h"
#include "vtkEddylineCalculator.h"
#include "vtkEddylineVortex.h"

#include <vtkRectilinearGrid.h>

namespace eddyline::benchmark {

void formulas() {
  const RandomFlow flow{512};
  const vtkSmartPointer<vtkImageData> input = makeImage(flow);
  const Timed<vtkEddylineCalculator> timed;
  const auto result = [&](Index3 at) {
    return valueAt(timed.filter->GetImageDataOutput(), "Result", at);
  };
  timed.filter->SetExpression(dissipationFormula);
  record("dissipation_ms", timed.medianOn(input));
  checkDissipation(flow, result);

  timed.filter->SetExpression(qFormula);
  record("formula_edit_ms", timed.update());
  record("formula_edit_bytes", timed.reported("uploaded_bytes"));
  record("formula_q_ms", timed.medianOn(input));
  flow.check(2, nullptr, 3, [&](Index3 at, int) { return result(at); });
  const Timed<vtkEddylineVortex> builtIn;
  builtIn.filter->SetQuantityStatus("Vorticity", 0);
  record("built_in_q_ms", builtIn.medianOn(input));

  timed.filter->SetDevice(vtkEddylineFilter::CPU);
  timed.filter->SetExpression(dissipationFormula);
  record("dissipation_cpu_ms", timed.medianOn(input));
  checkDissipation(flow, result);

  for (int c = 0; c < 3; ++c)
    input->GetPointData()->AddArray(makeArray(text("abc"[c]).c_str(), 1,
                                              Extent3::ofSize(Index3::filled(512)),
                                              [&](Index3 at, int) { return flow(at, c); }));
  timed.filter->SetExpression(pointwiseFormula);
  record("pointwise_cpu_ms", timed.medianOn(input));
  checkPointwise(flow, result);
}

void averages() {
  const Timed<vtkEddylineAverage> timed;
  timed.filter->AddArray("u");
  timed.filter->SetAxes(1, 0, 1);
  record("upload_ms", busFloor(12 * samples, 0));
  record("profile_ms", timed.medianOn(makeImage({512})));
  vtkDataArray* stresses = vtkRectilinearGrid::SafeDownCast(timed.filter->GetOutputDataObject(0))
                               ->GetPointData()
                               ->GetArray("u u Covariance");
  for (int i = 0; i < 9 * 512; ++i) // Those of independent, evenly spread values.
    if (!(std::abs(stresses->GetComponent(i / 9, i % 9) - (i % 9 % 4 == 0 ? 1.0 / 12 : 0)) < 1e-3))
      fail("Wrong covariance in row ", i / 9, ".");

  const vtkNew<Steps> steps;
  timed.filter->SetInputConnection(steps->GetOutputPort());
  timed.filter->SetAxes(0, 0, 0);
  timed.filter->OverTimeOn();
  record("steps_ms", median(3, [&] {
           steps->Modified();
           return timed.update();
         }));
  Steps::check([output = timed.filter->GetImageDataOutput()](Index3 at) {
    return std::pair(valueAt(output, "u Mean", at), valueAt(output, "u u Covariance", at));
  });
}

} // namespace eddyline::benchmark
