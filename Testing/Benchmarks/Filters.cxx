// Times Update() of Vortex Surface, Smooth and Fill Gaps.
#include "Bus.h"
#include "Images.h"
#include "Timed.h"
#include "vtkEddylineFillGaps.h"
#include "vtkEddylineSmooth.h"
#include "vtkEddylineVortexSurface.h"

#include <vtkPolyData.h>

namespace eddyline::benchmark {

void surface() {
  const Timed<vtkEddylineVortexSurface> timed;
  const vtkSmartPointer<vtkImageData> input = makeWaves();
  usedDeviceBytes();
  const double before = processMemory("VmRSS");
  timed.updateWith(input);
  vtkPolyData* const mesh = timed.filter->GetPolyDataOutput();
  record("surface_host_mib",
         processMemory("VmHWM") - before - mesh->GetActualMemorySize() / 1024.0);
  record("upload_ms", busFloor(12 * samples, 0));
  record("surface_triangles", static_cast<double>(mesh->GetNumberOfPolys()));
  record("surface_ms", median(5, [&] { return timed.updateWith(makeWaves()); }));

  // Steps as a user takes them. The worst is one for which the surface outgrows its memory.
  const std::vector<double> fractions{0.02, 0.1, 0.01, 0.05, 0.15, 0.03, 0.08, 0.02, 0.05};
  std::vector<double> times, isovalues, triangles;
  double uploaded = 0;
  const auto recordTimes = [&](const std::string& name) {
    std::sort(times.begin(), times.end());
    record(name + "_ms", times[times.size() / 2]);
    record(name + "_worst_ms", times.back());
    times.clear();
  };
  for (const double fraction : fractions) {
    timed.filter->SetVolumeFraction(fraction);
    times.push_back(timed.update());
    uploaded += timed.reported("uploaded_bytes");
    isovalues.push_back(mesh->GetFieldData()->GetArray("Isovalue")->GetComponent(0, 0));
    triangles.push_back(static_cast<double>(mesh->GetNumberOfPolys()));
  }
  recordTimes("surface_fraction");
  timed.filter->SetIsovalueMode(vtkEddylineVortexSurface::VALUE);
  for (std::size_t i = 0; i < isovalues.size(); ++i) {
    timed.filter->SetIsovalue(isovalues[i]);
    times.push_back(timed.update());
    uploaded += timed.reported("uploaded_bytes");
    if (static_cast<double>(mesh->GetNumberOfPolys()) != triangles[i])
      fail("The isovalue of a volume fraction gives another surface.");
  }
  recordTimes("surface_value");
  record("surface_uploaded_bytes", uploaded);
}

void fractions() {
  const auto timeStep = [](int size, double from, double to) {
    const Timed<vtkEddylineVortexSurface> timed;
    timed.updateWith(makeWaves(size));
    vtkIdType triangles = 0;
    const auto step = [&] {
      timed.filter->SetVolumeFraction(from);
      timed.update();
      timed.filter->SetVolumeFraction(to);
      const double elapsed = timed.update();
      const vtkIdType count = timed.filter->GetPolyDataOutput()->GetNumberOfPolys();
      if (count == 0 || (triangles != 0 && triangles != count))
        fail("The same fraction gives another surface.");
      triangles = count;
      return elapsed;
    };
    record(text("fraction_first_", size, "_ms"), step());
    record(text("fraction_", size, "_ms"), median(5, step));
    record(text("fraction_", size, "_triangles"), static_cast<double>(triangles));
  };
  timeStep(512, 0.02, 0.3);
  timeStep(1024, 0.05, 0.02);
}

/// The waves keep their shape under a narrow Gaussian, so both surfaces are of like size.
void chain() {
  const Timed<vtkEddylineSmooth> smooth;
  const Timed<vtkEddylineVortexSurface> surface;
  const vtkSmartPointer<vtkImageData> input = makeWaves();
  const auto again = [&] {
    input->Modified();
    return surface.update();
  };
  const auto triangles = [&] {
    return static_cast<double>(surface.filter->GetPolyDataOutput()->GetNumberOfPolys());
  };
  surface.filter->SetInputDataObject(input);
  record("unsmoothed_ms", median(5, again));
  const double before = triangles();
  smooth.filter->SetInputDataObject(input);
  smooth.filter->SetArray("u");
  surface.filter->SetInputConnection(smooth.filter->GetOutputPort());
  surface.filter->SetVelocity("Smoothed");
  record("smoothed_ms", median(5, again));
  if (!(std::abs(triangles() / before - 1) < 0.05))
    fail("Smoothing changes the surface too much.");
}

void medians() {
  const RandomFlow flow{256};
  const auto input = makeCube("f", 1, flow, flow.size);
  const Timed<vtkEddylineSmooth> timed(vtkEddylineFilter::CPU);
  timed.filter->SetKernel(vtkEddylineSmooth::MEDIAN);
  for (const int radius : {1, 2}) {
    timed.filter->SetRadius(radius, radius, radius);
    record(text("cpu_median_", radius, "_ms"), median(3, [&] {
             input->Modified();
             return timed.updateWith(input);
           }));
    flow.checkMedian(radius, [&](Index3 at) {
      return valueAt(timed.filter->GetImageDataOutput(), "Smoothed", at);
    });
  }
}

void gaussian() {
  record("gaussian_floor_ms", busFloor(4 * samples, 4 * samples));
  const Timed<vtkEddylineSmooth> timed;
  timed.filter->SetSigma(2, 2, 2);
  RandomFlow flow{512};
  record("gaussian_ms", median(7, [&] {
           ++flow.seed;
           return timed.updateWith(makeScalars([&](Index3 at) { return flow(at, 0); }));
         }));
  flow.checkGaussian(
      [&](Index3 at) { return valueAt(timed.filter->GetImageDataOutput(), "Smoothed", at); });
}

void gaps() {
  const Timed<vtkEddylineFillGaps> timed;
  const auto harmonic = [](Index3 at) {
    return static_cast<float>(at[0] * at[0] - at[1] * at[1] + at[2]);
  };
  for (const int radius : {0, 50, 100}) {
    const auto withHole = [&](Index3 at) {
      const Index3 square = (at - Index3::filled(256)) * (at - Index3::filled(256));
      return square[0] + square[1] + square[2] < radius * radius ? NAN : harmonic(at);
    };
    record(text("gaps_", radius, "_ms"),
           median(3, [&] { return timed.updateWith(makeScalars(withHole)); }));
    Extent3::at(Index3::filled(256)).grow(40).forEach([&](Index3 at) {
      if (!(std::abs(valueAt(timed.filter->GetImageDataOutput(), "Filled", at) - harmonic(at)) <
            1e-5 * 2 * 511 * 511))
        fail("A gap is filled wrongly at ", at[0], ",", at[1], ",", at[2], ".");
    });
  }
  record("gaps_floor_ms", busFloor(4 * samples, 5 * samples));

  const RandomFlow random{256};
  const auto ramp = [](Index3 at, int c) {
    return static_cast<float>(at[c] + 2 * at[(c + 1) % 3]);
  };
  const auto input = makeCube(
      "u", 3, [&](Index3 at, int c) { return random(at, 0) < 0.05F ? NAN : ramp(at, c); }, 256);
  record("scattered_floor_ms", busFloor(12 * samples / 8, 13 * samples / 8));
  record("scattered_gaps_ms", median(3, [&] {
           input->Modified();
           return timed.updateWith(input);
         }));
  Extent3::at(Index3::filled(128)).grow(40).forEach([&](Index3 at) {
    if (!(std::abs(valueAt(timed.filter->GetImageDataOutput(), "Filled", at, 1) - ramp(at, 1)) <
          1e-5 * 765))
      fail("A scattered gap is filled wrongly at ", at[0], ",", at[1], ",", at[2], ".");
  });
}

} // namespace eddyline::benchmark
