// Times Update() on curvilinear grids, on the sphere, and of Contour.
#include "Meshes.h"

#include "Bus.h"
#include "Timed.h"
#include "vtkEddylineContour.h"
#include "vtkEddylineVortex.h"

#include <vtkMultiBlockDataSet.h>
#include <vtkPolyData.h>

namespace eddyline::benchmark {
namespace {

constexpr std::size_t warpedSamples = std::size_t{400} * 400 * 400;

double timeWarped(const Timed<vtkEddylineVortex>& timed, RandomFlow& flow) {
  ++flow.seed;
  const double elapsed =
      timed.updateWith(makeWarped(flow, Extent3::ofSize(Index3::filled(flow.size))));
  checkWarped(flow, [&](Index3 at, int c) {
    return resultAt(timed.filter->GetStructuredGridOutput(), at, c);
  });
  return elapsed;
}

} // namespace

void curved() {
  record("curved_floor_ms", busFloor(12 * warpedSamples, 16 * warpedSamples));
  const Timed<vtkEddylineVortex> timed;
  RandomFlow flow{400};
  record("curved_first_ms", timeWarped(timed, flow));
  record("curved_ms", median(5, [&] { return timeWarped(timed, flow); }));
  record("curved_uploaded_share", timed.reported("uploaded_bytes") / (12 * warpedSamples));
}

void curvedOnCpu() {
  const Timed<vtkEddylineVortex> timed(vtkEddylineFilter::CPU);
  RandomFlow flow{400};
  record("curved_copy_ms", threadedCopy((12 + 12 + 16) * warpedSamples));
  record("curved_cpu_ms", median(3, [&] { return timeWarped(timed, flow); }));
}

void curvedBlocks() {
  for (const Index3 counts : {Index3{{5, 5, 4}}, Index3::filled(10)}) {
    const Timed<vtkEddylineVortex> timed;
    const Index3 edges = Index3::filled(40);
    RandomFlow flow{40 * counts[2]};
    const auto time = [&] {
      ++flow.seed;
      const vtkNew<vtkMultiBlockDataSet> tree;
      Extent3::ofSize(counts).forEach([&](Index3 tile) {
        tree->SetBlock(tree->GetNumberOfBlocks(),
                       makeWarped(flow, Extent3::at(tile).refine(edges).points()));
      });
      const double elapsed = timed.updateWith(tree);
      checkWarped(flow, [&](Index3 at, int c) {
        const Index3 tile = Extent3::at(at).coarsen(edges).lo;
        vtkDataObject* block = vtkMultiBlockDataSet::SafeDownCast(timed.filter->GetOutput())
                                   ->GetBlock(FlatIndex<3>::over(Extent3::ofSize(counts))(tile));
        return resultAt(vtkStructuredGrid::SafeDownCast(block), at - tile * edges, c);
      });
      return elapsed;
    };
    const std::int64_t blocks = Extent3::ofSize(counts).count();
    usedDeviceBytes();
    record(text("blocks_", blocks, "_first_ms"), time());
    record(text("blocks_", blocks, "_ms"), median(3, time));
  }
}

/// On the equator, with a degree as the unit of length, the two agree.
void sphere() {
  const Timed<vtkEddylineVortex> timed;
  timed.filter->SetSphereRadius(180 / M_PI);
  RandomFlow flow{400};
  std::vector<double> times[2];
  for (int run = 0; run < 12; ++run, ++flow.seed) {
    const vtkSmartPointer<vtkImageData> image = makeImage(flow);
    image->SetOrigin(0, -50, 0);
    image->SetSpacing(0.25, 0.25, 0.25);
    timed.filter->SetCoordinates(run % 2);
    times[run % 2].push_back(timed.updateWith(image));
    for (Index3 at{{1, 200, 1}}; at[0] < 399; at[2] = ++at[0])
      if (!(std::abs(resultAt(timed.filter->GetImageDataOutput(), at, 2) -
                     4 * flow.vorticityAndQ(at, 2)[2]) < 1e-4))
        fail("Wrong vorticity on the equator.");
  }
  for (const int sphere : {0, 1}) {
    std::sort(times[sphere].begin() + 1, times[sphere].end());
    record(sphere == 1 ? "sphere_ms" : "flat_ms", times[sphere][3]);
  }
}

void contour() {
  const auto time = [](const std::string& name, auto make) {
    const Timed<vtkEddylineContour> timed;
    timed.filter->SetIsosurfaces({0});
    record(name + "_ms", median(3, [&] { return timed.updateWith(make()); }));
    record(name + "_triangles",
           static_cast<double>(timed.filter->GetPolyDataOutput()->GetNumberOfPolys()));
    record(name + "_value_ms", median(3, [&] {
             timed.filter->SetIsosurfaces({timed.filter->GetIsosurfaces()[0] + 0.01});
             return timed.update();
           }));
  };
  time("contour", [] { return makeGyroid(); });
  time("levels", [] { return makeLevels(true, 64); });
}

} // namespace eddyline::benchmark
