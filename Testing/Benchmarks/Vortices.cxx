// Times Update() of Vortex Table, FTLE, and the tools for planes.
#include "Bus.h"
#include "Images.h"
#include "Timed.h"
#include "vtkEddylineFTLE.h"
#include "vtkEddylineFillGaps.h"
#include "vtkEddylineVortex.h"
#include "vtkEddylineVortexTable.h"

#include <vtkTable.h>

namespace eddyline::benchmark {
namespace {

/// A tube that winds 30 times about the cube's axis, and ends inside it.
float spiral(Index3 at, int c) {
  const double x = at[0] - 255.5, y = at[1] - 255.5, r = std::hypot(x, y), out = r - 200;
  if (std::abs(out) > 16)
    return 0;
  const double turns = std::atan2(y, x) / (2 * M_PI),
               nearest = std::round(at[2] / 16.0 - turns) + turns;
  const double up = at[2] - 16 * nearest,
               rate = nearest < 1 || nearest > 31 ? 0 : std::exp(-(out * out + up * up) / 18);
  return static_cast<float>(rate * (c == 2 ? out : -up * (c == 0 ? x : y) / r));
}

/// 102^3 cells that each turn about z.
float cells(Index3 at, int c) {
  const auto wave = [&](int axis, double phase) {
    return at[axis] > 510 ? 0 : std::sin(M_PI * (at[axis] / 5.0 + phase));
  };
  return static_cast<float>(wave(2, 0) * (c == 0   ? wave(0, 0) * wave(1, 0.5)
                                          : c == 1 ? -wave(0, 0.5) * wave(1, 0)
                                                   : 0));
}

} // namespace

void tables() {
  const Timed<vtkEddylineVortexTable> timed;
  const auto rows = [&] {
    return static_cast<double>(
        vtkTable::SafeDownCast(timed.filter->GetOutputDataObject(0))->GetNumberOfRows());
  };
  record("upload_ms", busFloor(12 * samples, 0));
  record("table_ms", timed.medianOn(makeWaves()));

  timed.filter->SetIsovalueMode(vtkEddylineVortexTable::VALUE);
  timed.filter->SetIsovalue(wavesIsovalue);
  record("table_256_ms", timed.medianOn(makeWaves(256)));
  record("table_256_rows", rows());

  timed.filter->SetIsovalue(0.1);
  record("table_spiral_ms", timed.medianOn(makeCube("u", 3, spiral)));
  if (rows() != 1)
    fail("The spiral is ", rows(), " vortices.");
  record("table_million_ms", timed.medianOn(makeCube("u", 3, cells)));
  if (rows() != 102 * 102 * 102)
    fail("The cells are ", rows(), " vortices.");
}

/// The ABC flow, as cpu_peers.py has it.
void particles() {
  constexpr int size = 256;
  constexpr double spacing = 2 * M_PI / size;
  const vtkSmartPointer<vtkImageData> input = makeCube(
      "u", 3,
      [](Index3 at, int c) {
        const double sizes[] = {std::sqrt(2.0), 1, std::sqrt(3.0)};
        return sizes[(c + 2) % 3] * std::sin(at[(c + 2) % 3] * spacing) +
               sizes[(c + 1) % 3] * std::cos(at[(c + 1) % 3] * spacing);
      },
      size);
  input->SetSpacing(spacing, spacing, spacing);
  for (const int device : {vtkEddylineFilter::GPU, vtkEddylineFilter::CPU}) {
    const Timed<vtkEddylineFTLE> timed(device);
    timed.filter->SetPeriodic(1, 1, 1);
    timed.filter->SetStepSize(0.01);
    const std::string name = device == vtkEddylineFilter::GPU ? "ftle" : "ftle_cpu";
    record(name + "_ms", timed.medianOn(input, device == vtkEddylineFilter::GPU ? 3 : 1));
    double sum = 0;
    for (int i = 0; i < size; ++i)
      sum += valueAt(vtkImageData::SafeDownCast(timed.filter->GetOutputDataObject(0)), "FTLE",
                     {{i, 3 * i % size, 7 * i % size}});
    record(name + "_check", sum);
  }
}

void planes() {
  constexpr int size = 4096;
  constexpr std::size_t count = std::size_t{size} * size;
  const auto isSpurious = [](Index3 at) {
    return at[0] % 2 == 1 && at[1] % 2 == 1 && RandomFlow{size}(at, 0) < 0.04F;
  };
  const auto planeOf = [&](float error) {
    auto image = vtkSmartPointer<vtkImageData>::New();
    image->SetDimensions(size, size, 1);
    image->GetPointData()->AddArray(
        makeArray("u", 2, Extent3::ofSize({{size, size, 1}}), [&](Index3 at, int c) {
          return (c == 0 ? -at[1] : at[0]) / 256.0F + (isSpurious(at) ? error : 0);
        }));
    return image;
  };

  const Timed<vtkEddylineVortex> gamma;
  gamma.filter->SetVelocity("u");
  gamma.filter->ClearQuantities();
  gamma.filter->AddQuantity("Gamma2");
  record("gamma_floor_ms", busFloor(8 * count, 4 * count));
  record("gamma_ms", gamma.medianOn(planeOf(0)));

  const Timed<vtkEddylineFillGaps> outliers; // A hundredth of the vectors, which it also replaces.
  outliers.filter->SetArray("u");
  outliers.filter->DetectOutliersOn();
  record("outliers_floor_ms", busFloor(8 * count, 10 * count));
  record("outliers_filled_ms", outliers.medianOn(planeOf(5)));
  for (Index3 at{{3, 1001, 0}}; at[0] < size - 3; ++at[0])
    if (!(std::abs(valueAt(gamma.filter->GetImageDataOutput(), "Gamma2", at) - 1) < 1e-5) ||
        (valueAt(outliers.filter->GetImageDataOutput(), "Outlier", at) == 1) != isSpurious(at))
      fail("Wrong Gamma2 or outlier at ", at[0], ".");
  record("outliers_ms", outliers.medianOn(planeOf(0)));
}

} // namespace eddyline::benchmark
