// Times the filters' Update(). The argument names one case, so that each has a process of its own.
#include "Bus.h"
#include "Images.h"
#include "Timed.h"
#include "vtkEddylineVortex.h"

#include <vtkMultiBlockDataSet.h>
#include <vtkUnsignedCharArray.h>

#include <functional>
#include <map>

using namespace eddyline;
using namespace eddyline::benchmark;

namespace {

struct Vortex : Timed<vtkEddylineVortex> {
  using Timed::Timed;

  /// The median time for an input that is made anew for each run. Results are checked.
  double timeOnNew(int runs, RandomFlow flow, int firstComponent = 0) const {
    return median(runs, [&] {
      ++flow.seed;
      const double elapsed = updateWith(makeImage(flow));
      check(flow, firstComponent);
      return elapsed;
    });
  }

  /// The same for patches of `edge` cubed, of which there are `counts` along the axes.
  double timeOnPatches(Index3 counts, int edge, int sharedPlanes) const {
    RandomFlow flow{edge * std::min({counts[0], counts[1], counts[2]})};
    const Extent3 tiles = Extent3::ofSize(counts);
    const Index3 edges = Index3::filled(edge);
    return median(5, [&] {
      ++flow.seed;
      vtkNew<vtkMultiBlockDataSet> tree;
      tiles.forEach([&](Index3 tile) {
        const Extent3 box{tile * edges, tile * edges + Index3::filled(edge + sharedPlanes)};
        tree->SetBlock(tree->GetNumberOfBlocks(),
                       makeImage(flow, box.intersect(tiles.refine(edges))));
      });
      const double elapsed = updateWith(tree);
      flow.check(2, nullptr, 0, [&](Index3 at, int c) {
        const Index3 tile = Extent3::at(at).coarsen(edges).lo;
        auto* output = vtkMultiBlockDataSet::SafeDownCast(filter->GetOutput());
        return resultAt(vtkImageData::SafeDownCast(output->GetBlock(
                            tile[0] + counts[0] * (tile[1] + counts[1] * tile[2]))),
                        at, c);
      });
      return elapsed;
    });
  }

  void check(const RandomFlow& flow, int firstComponent = 0,
             RandomFlow::Mask mask = nullptr) const {
    flow.check(2, mask, firstComponent,
               [&](Index3 at, int c) { return resultAt(filter->GetImageDataOutput(), at, c); });
  }
};

void firstRun() {
  const Vortex vortex;
  vortex.filter->SetInputDataObject(makeImage({512}));
  record("first_ms", vortex.update());
  vortex.check({512});
  const Vortex second;
  record("second_first_ms", second.updateWith(makeImage({512, 2})));
  second.check({512, 2});
  record("second_warm_ms", second.timeOnNew(3, {512, 2}));
}

void hostMemory() {
  const Vortex vortex;
  vortex.filter->SetInputDataObject(makeImage({512}));
  usedDeviceBytes();
  const double before = processMemory("VmRSS");
  vortex.update();
  record("host_extra_mib", processMemory("VmHWM") - before - 16 * samples / mebibyte);
}

void image() {
  record("floor_ms", busFloor(12 * samples, 16 * samples));
  record("download_ms", busFloor(0, 16 * samples));
  const Vortex vortex;
  record("update_ms", vortex.timeOnNew(7, {512}));
  record("change_ms", median(7, [&] {
           vortex.filter->SetEdgeOrder(3 - vortex.filter->GetEdgeOrder());
           return vortex.update();
         }));
  record("change_uploaded_bytes", vortex.reported("uploaded_bytes"));
  record("small_gpu_ms", vortex.timeOnNew(51, {64}));
  record("small_cpu_ms", Vortex(vtkEddylineFilter::CPU).timeOnNew(51, {64}));
}

void patches() {
  const Vortex vortex;
  record("patches_512_ms", vortex.timeOnPatches(Index3::filled(8), 64, 1));
  record("patches_3000_ms", vortex.timeOnPatches({{15, 20, 10}}, 16, 0));
  record("patches_30000_ms", vortex.timeOnPatches({{30, 40, 25}}, 16, 0));
}

double timeMasked(const Vortex& vortex, RandomFlow::Mask isValid) {
  const RandomFlow flow{512};
  const vtkSmartPointer<vtkImageData> input = makeImage(flow);
  vtkNew<vtkUnsignedCharArray> mask;
  mask->SetName("mask");
  Extent3::ofSize(Index3::filled(512)).forEach([&](Index3 at) {
    mask->InsertNextValue((flow.*isValid)(at));
  });
  input->GetPointData()->AddArray(mask);
  vortex.filter->SetInputDataObject(input);
  vortex.filter->SetMaskArray("mask");
  const double elapsed = median(5, [&] {
    input->Modified();
    return vortex.update();
  });
  vortex.check(flow, 0, isValid);
  return elapsed;
}

void porous() {
  record("porous_floor_ms", busFloor(13 * samples, 16 * samples));
  record("porous_ms", timeMasked(Vortex(), &RandomFlow::inPores));
}

void shell() {
  const Vortex vortex;
  record("shell_ms", timeMasked(vortex, &RandomFlow::inShell));
  const double inBlocks = 512 * vortex.reported("blocks");
  record("shell_upload_ratio", vortex.reported("uploaded_bytes") / (12 * inBlocks));
  record("shell_memory_ratio", vortex.reported("peak_device_bytes") / (28 * inBlocks));
}

void limited() {
  record("limited_floor_ms", busFloor(8 * 12 * samples, 8 * 16 * samples));
  const Vortex vortex;
  vortex.filter->SetMemoryLimit(2048);
  record("limited_ms", vortex.timeOnNew(3, {1024}));
  record("limited_mib", vortex.reported("peak_device_bytes") / mebibyte);
}

void huge() {
  const Vortex vortex;
  vortex.filter->ClearQuantities();
  vortex.filter->AddQuantity("Q Criterion");
  record("q_512_ns", vortex.timeOnNew(5, {512}, 3) * 1e6 / samples);
  record("q_1300_ns", vortex.timeOnNew(1, {1300}, 3) * 1e6 / std::pow(1300.0, 3));
}

void manyRuns() {
  const Vortex vortex;
  vortex.timeOnNew(50, {128});
  const double host = processMemory("VmRSS");
  const auto device = static_cast<double>(usedDeviceBytes());
  vortex.timeOnNew(1000, {128});
  record("growth_host_mib", processMemory("VmRSS") - host);
  record("growth_device_mib", (static_cast<double>(usedDeviceBytes()) - device) / mebibyte);
}

void cpu(int size) {
  record(text("copy_", size, "_ms"), threadedCopy(std::int64_t{12 + 16} * size * size * size));
  record(text("cpu_", size, "_ms"), Vortex(vtkEddylineFilter::CPU).timeOnNew(5, {size}));
}

} // namespace

int main(int count, char** arguments) {
  const std::map<std::string, std::function<void()>> cases{{"first", firstRun},
                                                           {"memory", hostMemory},
                                                           {"image", image},
                                                           {"patches", patches},
                                                           {"shell", shell},
                                                           {"limited", limited},
                                                           {"huge", huge},
                                                           {"many", manyRuns},
                                                           {"surface", surface},
                                                           {"gaussian", gaussian},
                                                           {"gaps", gaps},
                                                           {"porous", porous},
                                                           {"fractions", fractions},
                                                           {"chain", chain},
                                                           {"medians", medians},
                                                           {"curved", curved},
                                                           {"curvedcpu", curvedOnCpu},
                                                           {"blocks", curvedBlocks},
                                                           {"sphere", sphere},
                                                           {"contour", contour},
                                                           {"octree", octree},
                                                           {"octreecpu", octreeOnCpu},
                                                           {"trees", hyperTrees},
                                                           {"hexahedra", hexahedra},
                                                           {"hexahedracpu", hexahedraOnCpu},
                                                           {"cells", otherCells},
                                                           {"formulas", formulas},
                                                           {"averages", averages},
                                                           {"tables", tables},
                                                           {"particles", particles},
                                                           {"planes", planes},
                                                           {"files", files},
                                                           {"extremes", extremes},
                                                           {"cpu256", [] { cpu(256); }},
                                                           {"cpu512", [] { cpu(512); }}};
  cases.at(count > 1 ? arguments[1] : "image")();
}
