#include "Cpu/Kernels.h"
#include "Platform/StreamCopy.h"
#include "Platform/Vectorised.h"

namespace eddyline::host {
namespace {

/// `Components` is the field's number of components, or 0 if that is known only at run time.
template <class Shape, class T, int Components>
void storeLines(const StoreTask& task) {
  constexpr int width = Shape::edge(0);
  const int components = Components > 0 ? Components : task.field.components;
  const int skipped = floorMod(task.box.lo[0], width);
  const int end = skipped + task.box.size(0);
  std::vector<T> line(task.box.size(0) * components);
  const StreamCopier copy;
  task.box.lineStarts().forEach([&](Index3 start) {
    T* out = line.data();
    const T* row =
        task.field.plane<Shape, T>(task.firstBlock, 0) + Shape::offsetOf(start) - skipped;
    for (int from = 0; from < end; from += width, row += components * Shape::size) {
      const int first = larger(skipped - from, 0);
      const int last = smaller(end - from, width);
      if (last - first == width) {
#pragma omp simd simdlen(4) // Wider shuffles cross lanes, which some CPUs do slowly.
        for (int x = 0; x < width; ++x) {
#pragma GCC unroll 3
          for (int c = 0; c < components; ++c)
            out[x * components + c] = row[c * Shape::size + x];
        }
        out += width * components;
        continue;
      }
      for (int x = first; x < last; ++x)
        for (int c = 0; c < components; ++c)
          *out++ = row[c * Shape::size + x];
    }
    copy(task.address(start), reinterpret_cast<std::byte*>(line.data()), line.size() * sizeof(T));
  });
}

} // namespace

void store(const StoreTask& task, bool planar) {
  task.withWord([&](auto word) {
    using T = decltype(word);
    const auto storeAs = [&](auto shape) {
      using Shape = decltype(shape);
      if (task.field.components == 1)
        vectorised([&] { storeLines<Shape, T, 1>(task); });
      else if constexpr (sizeof(T) == 1)
        storeLines<Shape, T, 0>(task);
      else if (task.field.components == 3)
        vectorised([&] { storeLines<Shape, T, 3>(task); });
      else
        storeLines<Shape, T, 0>(task);
    };
    planar ? storeAs(PlaneBlock{}) : storeAs(VolumeBlock{});
  });
}

} // namespace eddyline::host
