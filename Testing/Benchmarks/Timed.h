// A filter under the clock.
#pragma once

#include "Measure.h"
#include "vtkEddylineFilter.h"

#include <vtkDataObject.h>
#include <vtkNew.h>
#include <vtk_jsoncpp.h>

#include <malloc.h>

#include <fstream>

namespace eddyline::benchmark {

inline constexpr double mebibyte = 1 << 20;
inline constexpr std::size_t samples = std::size_t{512} * 512 * 512;

/// A line of /proc/self/status, in MiB.
inline double processMemory(const std::string& key) {
  malloc_trim(0); // Or freed inputs, which the allocator keeps, would count.
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;)
    if (word == key + ":")
      status >> kibibytes;
  return kibibytes / 1024;
}

/// The time in which all threads read and write that many `bytes` together.
inline double threadedCopy(std::int64_t bytes) {
  constexpr std::int64_t parts = 512;
  const std::int64_t each = bytes / 2 / parts;
  std::vector<char> from(each * parts, 1), to(from.size());
  return median(5, [&] {
    return milliseconds([&] {
      parallelFor(omp_get_max_threads(), parts, [&](std::int64_t part) {
        std::copy_n(&from[part * each], each, &to[part * each]);
      });
    });
  });
}

template <class Filter>
struct Timed {
  vtkNew<Filter> filter;

  explicit Timed(int device = vtkEddylineFilter::GPU) { filter->SetDevice(device); }

  double update() const {
    return milliseconds([&] { filter->Update(); });
  }

  /// The previous input is freed afterwards. Else Update() would drop the last reference to its
  /// arrays, and be charged for the system's unmapping them.
  double updateWith(vtkDataObject* input) const {
    const vtkSmartPointer<vtkDataObject> previous =
        filter->GetNumberOfInputConnections(0) > 0 ? filter->GetInput() : nullptr;
    filter->SetInputDataObject(input);
    return update();
  }

  /// For an input that is announced as new before each run.
  double medianOn(vtkDataObject* input, int runs = 5) const {
    filter->SetInputDataObject(input);
    return median(runs, [&] {
      input->Modified();
      return update();
    });
  }

  double reported(const char* key) const {
    Json::Value report;
    std::istringstream(filter->GetReport()) >> report;
    return report[key].asDouble();
  }
};

// The cases of Filters.cxx.
void surface();
void gaussian();
void gaps();
void fractions();
void chain();
void medians();
// Those of Meshes.cxx.
void curved();
void curvedOnCpu();
void curvedBlocks();
void sphere();
void contour();
// Those of Octrees.cxx.
void octree();
void octreeOnCpu();
void hyperTrees();
// Those of Unstructured.cxx.
void hexahedra();
void hexahedraOnCpu();
void otherCells();
// Those of Statistics.cxx.
void formulas();
void averages();
// Those of Vortices.cxx.
void tables();
void particles();
void planes();
// That of Files.cxx.
void files();
// That of Extremes.cxx.
void extremes();

} // namespace eddyline::benchmark
