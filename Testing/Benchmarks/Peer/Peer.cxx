// Times VTK's own filter on the benchmarks' flow. Arguments: samples along an axis, and threads.
#include "Images.h"

#include <vtkGradientFilter.h>
#include <vtkSMPTools.h>
#include <vtkVersion.h>

using namespace eddyline;
using namespace eddyline::benchmark;

int main(int count, char** arguments) {
  const RandomFlow flow{count > 1 ? std::stoi(arguments[1]) : 512};
  if (!vtkSMPTools::SetBackend("TBB"))
    fail("This VTK has no TBB, and so would not be a fair peer.");
  vtkSMPTools::Initialize(count > 2 ? std::stoi(arguments[2]) : 0);
  std::cout << "note peer VTK " << vtkVersion::GetVTKVersion() << " with "
            << vtkSMPTools::GetBackend() << '\n';

  vtkNew<vtkGradientFilter> gradient;
  gradient->SetInputDataObject(makeImage(flow));
  gradient->SetInputScalars(vtkDataObject::FIELD_ASSOCIATION_POINTS, "u");
  gradient->ComputeGradientOff();
  gradient->ComputeVorticityOn();
  gradient->ComputeQCriterionOn();
  gradient->SetQCriterionArrayName("Q Criterion");
  record(text("vtk_", flow.size, "_ms"), median(3, [&] {
           gradient->Modified();
           return milliseconds([&] { gradient->Update(); });
         }));
  flow.check(2, false, 0,
             [&](Index3 at, int c) { return resultAt(gradient->GetImageDataOutput(), at, c); });
}
