#include "Comm/Bytes.h"
#include "Cpu/Kernels.h"
#include "Domain/Listed/ListedBlock.h"
#include "Platform/StreamCopy.h"
#include "Platform/Vectorised.h"

namespace eddyline::host {
namespace {

/// `Components` is the field's number of components, or 0 if that is known only at run time.
/// Unless they are null, `extremes` are widened by the lines while those are in the cache.
template <class Shape, class T, int Components>
void storeLines(const StoreTask& task, Extremes* extremes) {
  constexpr int width = Shape::edge(0);
  const int components = Components > 0 ? Components : task.field.components;
  const int skipped = floorMod(task.box.lo[0], width);
  const int end = skipped + task.box.size(0);
  const std::size_t length = task.box.size(0) * components;
  std::int64_t left = task.box.lineStarts().count(), held = 0;
  const auto mostHeld = std::min<std::int64_t>(
      extremes != nullptr ? ceilDiv(std::size_t{24} << 10, length * sizeof(T)) : 1, left);
  Bytes lines(length * sizeof(T) * mostHeld);
  const StreamCopier copy;
  task.box.lineStarts().forEach([&](Index3 start) {
    std::byte* const line = lines.data() + held++ * length * sizeof(T);
    T* out = reinterpret_cast<T*>(line);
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
    copy(task.address(start), line, length * sizeof(T));
    if (--left > 0 && held < mostHeld)
      return;
    if (extremes != nullptr)
      addExtremes({components, task.field.type}, lines.data(), held * task.box.size(0),
                  extremes + task.extremes);
    held = 0;
  });
}

template <class Shape>
void scatterBlock(const Job& job, const Patch& patch, int block, Index3 key,
                  const std::vector<FieldRef>& fields) {
  ListedBlock<Shape> listed;
  listed.find(patch.listed(), Shape::extentOf(key).intersect(patch.extent));
  for (std::size_t field = 0; field < fields.size(); ++field)
    if (const int result = job.program.fields[field].result; result >= 0) {
      std::byte* const tuples = job.results[result].tuples(patch.leaf);
      listed.forEach(tuples, job.program.fields[field].sampleBytes(),
                     [&](int offset, Listed sample) {
                       storeTuple<Shape>(fields[field], {block, offset}, tuples, sample);
                     });
    }
}

} // namespace

void scatter(const Job& job, const Patch& patch, const Strip& strip,
             const std::vector<FieldRef>& fields) {
  for (int i = 0; i < strip.length; ++i)
    vectorised([&, key = strip.key + Index3::along(0, i)] {
      job.grid().planar ? scatterBlock<PlaneBlock>(job, patch, strip.firstBlock + i, key, fields)
                        : scatterBlock<VolumeBlock>(job, patch, strip.firstBlock + i, key, fields);
    });
}

void store(const StoreTask& task, bool planar, Extremes* extremes) {
  task.withWord([&](auto word) {
    using T = decltype(word);
    const auto storeAs = [&](auto shape) {
      using Shape = decltype(shape);
      if (task.field.components == 1)
        vectorised([&] { storeLines<Shape, T, 1>(task, extremes); });
      else if constexpr (sizeof(T) == 1)
        storeLines<Shape, T, 0>(task, extremes);
      else if (task.field.components == 3)
        vectorised([&] { storeLines<Shape, T, 3>(task, extremes); });
      else
        storeLines<Shape, T, 0>(task, extremes);
    };
    planar ? storeAs(PlaneBlock{}) : storeAs(VolumeBlock{});
  });
}

} // namespace eddyline::host
