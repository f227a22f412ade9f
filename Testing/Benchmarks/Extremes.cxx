// Times small inputs of awkward shapes on the CPU. None may cost out of proportion to its size.
#include "Images.h"
#include "Timed.h"
#include "vtkEddylineFillGaps.h"
#include "vtkEddylineGradient.h"
#include "vtkEddylineSmooth.h"

#include <vtkDataArrayRange.h>
#include <vtkMultiBlockDataSet.h>

namespace eddyline::benchmark {
namespace {

/// `count` cubes of one value each, with the corners and values that the functions give.
template <class Corner, class Value>
vtkNew<vtkMultiBlockDataSet> makeCubes(int count, int edge, Corner corner, Value value) {
  vtkNew<vtkMultiBlockDataSet> tree;
  for (int n = 0; n < count; ++n) {
    const auto cube = makeImage({}, Extent3::ofSize(Index3::filled(edge)).shift(corner(n)));
    cube->GetPointData()->GetVectors()->Fill(value(n));
    tree->SetBlock(n, cube);
  }
  return tree;
}

/// The result has to be `expected` everywhere.
template <class Filter>
void time(const std::string& name, const Timed<Filter>& timed, vtkMultiBlockDataSet* input,
          const char* result, double expected) {
  const double elapsed = median(3, [&] {
    input->Modified();
    return timed.updateWith(input);
  });
  const auto cubes = vtkCompositeDataSet::GetDataSets(timed.filter->GetOutput());
  const auto isRight = [&](vtkDataSet* cube) {
    const auto values = vtk::DataArrayValueRange(cube->GetPointData()->GetArray(result));
    return std::all_of(values.begin(), values.end(),
                       [&](double value) { return value == expected; });
  };
  if (cubes.size() != input->GetNumberOfBlocks() ||
      !std::all_of(cubes.begin(), cubes.end(), isRight))
    fail("Wrong results for ", name, ".");
  record(name + "_ms", elapsed);
}

} // namespace

void extremes() {
  const auto seven = [](int) { return 7; };
  const auto apart = makeCubes(
      2, 5, [](int n) { return Index3::filled(2000 * n); }, seven);
  for (vtkDataSet* cube : vtkCompositeDataSet::GetDataSets(apart))
    cube->GetPointData()->GetVectors()->SetComponent(62, 0, NAN);
  const Timed<vtkEddylineFillGaps> gaps(vtkEddylineFilter::CPU);
  gaps.filter->SetMaximumDistance(1000);
  time("far_gaps", gaps, apart, "Filled", 7);

  const Timed<vtkEddylineGradient> gradient(vtkEddylineFilter::CPU);
  const auto together = [](int) { return Index3{}; };
  time("pile_different", gradient, makeCubes(1000, 4, together, [](int n) { return n; }),
       "Gradient", 0);
  time("pile_equal", gradient, makeCubes(1000, 4, together, seven), "Gradient", 0);

  const Timed<vtkEddylineSmooth> smooth(vtkEddylineFilter::CPU);
  smooth.filter->SetSigma(8, 8, 8);
  for (const int room : {200, 400, 4000}) {
    const auto scattered = [&](int n) {
      return Index3::generate([&](int axis) { return int(scramble(3 * n + axis + 1) % room); });
    };
    time(text("scattered_", room), smooth, makeCubes(1000, 4, scattered, seven), "Smoothed", 7);
  }
}

} // namespace eddyline::benchmark
