// The benchmarks' flow as VTK data. Its arrays are in ordinary, pageable memory.
#pragma once

#include "Measure.h"

#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkSmartPointer.h>

namespace eddyline::benchmark {

inline vtkSmartPointer<vtkImageData> makeImage(const RandomFlow& flow, const Extent3& box) {
  vtkNew<vtkFloatArray> velocity;
  velocity->SetName("u");
  velocity->SetNumberOfComponents(3);
  velocity->SetNumberOfTuples(box.count());
  flow.fill(box, velocity->GetPointer(0));
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetExtent(box.lo[0], box.hi[0] - 1, box.lo[1], box.hi[1] - 1, box.lo[2], box.hi[2] - 1);
  image->GetPointData()->SetVectors(velocity);
  return image;
}

inline vtkSmartPointer<vtkImageData> makeImage(const RandomFlow& flow) {
  return makeImage(flow, Extent3::ofSize(Index3::filled(flow.size)));
}

/// Component `c` of vorticity and Q.
inline double resultAt(vtkImageData* image, Index3 at, int c) {
  return image->GetPointData()
      ->GetArray(c < 3 ? "Vorticity" : "Q Criterion")
      ->GetComponent(image->ComputePointId(at.at), c % 3);
}

} // namespace eddyline::benchmark
