// The benchmarks' flow as VTK data. Its arrays are in ordinary, pageable memory.
#pragma once

#include "Index/FlatIndex.h"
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

/// The samples of `value(at, c)` in a box.
template <class F>
vtkSmartPointer<vtkFloatArray> makeArray(const char* name, int components, const Extent3& box,
                                         F value) {
  auto array = vtkSmartPointer<vtkFloatArray>::New();
  array->SetName(name);
  array->SetNumberOfComponents(components);
  array->SetNumberOfTuples(box.count());
  parallelFor(omp_get_max_threads(), box.size(2), [&](int plane) {
    const Index3 first = box.lo + Index3::along(2, plane);
    float* next = array->GetPointer(components * FlatIndex<3>::over(box)(first));
    box.split(2, first[2]).upper.split(2, first[2] + 1).lower.forEach([&](Index3 at) {
      for (int c = 0; c < components; ++c)
        *next++ = value(at, c);
    });
  });
  return array;
}

template <class F>
vtkSmartPointer<vtkImageData> makeCube(const char* name, int components, F value, int size = 512) {
  const Extent3 box = Extent3::ofSize(Index3::filled(size));
  const vtkSmartPointer<vtkFloatArray> array = makeArray(name, components, box, value);
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetDimensions(box.size().at);
  components == 1 ? image->GetPointData()->SetScalars(array)
                  : image->GetPointData()->SetVectors(array);
  return image;
}

template <class F>
vtkSmartPointer<vtkImageData> makeScalars(F value) {
  return makeCube("f", 1, [&](Index3 at, int) { return value(at); });
}

/// Oblique waves, in which the Q surface around 5% of the volume has about 5 million triangles.
inline vtkSmartPointer<vtkImageData> makeWaves(int size = 512) {
  std::vector<float> sine(1024);
  for (std::size_t i = 0; i < sine.size(); ++i)
    sine[i] = static_cast<float>(std::sin(static_cast<double>(i) * M_PI / 512));
  return makeCube(
      "u", 3,
      [&](Index3 at, int c) {
        const int a = at[c], b = at[(c + 1) % 3], d = at[(c + 2) % 3];
        return sine[(2 * a + 11 * b - 5 * d + 300 * c) & 1023] +
               sine[(-4 * a + 6 * b + 14 * d + 170 * c) & 1023];
      },
      size);
}

/// Of Q, for the vortices of those waves.
inline constexpr double wavesIsovalue = 0.003;

/// One of those that write_files.py has written.
inline std::string fileOf(const std::string& kind) {
  const char* const extension = kind == "pieces" ? ".pvti" : kind == "legacy" ? ".vtk" : ".vti";
  return text(std::getenv("EDDYLINE_FILES"), "/", kind, extension);
}

inline void checkSame(vtkDataSet* read, vtkImageData* written) {
  const auto valuesOf = [](vtkDataSet* data) {
    return vtkFloatArray::SafeDownCast(data->GetPointData()->GetVectors());
  };
  vtkFloatArray* const values = valuesOf(written);
  if (valuesOf(read) == nullptr ||
      valuesOf(read)->GetNumberOfValues() != values->GetNumberOfValues())
    fail("The file was not read whole.");
  parallelFor(omp_get_max_threads(), 512,
              [&, each = values->GetNumberOfValues() / 512](std::int64_t z) {
                if (!std::equal(values->GetPointer(z * each), values->GetPointer(z * each) + each,
                                valuesOf(read)->GetPointer(z * each)))
                  fail("The file was read wrongly.");
              });
}

inline double valueAt(vtkImageData* image, const char* name, Index3 at, int c = 0) {
  return image->GetPointData()->GetArray(name)->GetComponent(image->ComputePointId(at.at), c);
}

/// Component `c` of vorticity and Q.
inline double resultAt(vtkImageData* image, Index3 at, int c) {
  return valueAt(image, c < 3 ? "Vorticity" : "Q Criterion", at, c % 3);
}

} // namespace eddyline::benchmark
