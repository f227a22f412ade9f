#include "Plan/StoreBatch.h"

#include <map>

namespace eddyline {
namespace {

constexpr std::size_t smallestDownload = std::size_t{256} << 10;

std::size_t tupleBytes(const StoreTask& task) {
  return static_cast<std::size_t>(task.field.components) * task.wordBytes();
}

/// The tasks for one array in one layer of blocks.
struct Layer {
  std::vector<StoreTask> tasks;
  Extent3 box{};
  std::int64_t samples = 0;
  bool pinned = false;

  /// Whether each plane of the layer is one contiguous span of the array.
  bool isSlab() const { return samples == box.count() && tasks[0].index.stride[1] == box.size(0); }
};

/// Adds the copies of `box`, from a dense buffer on the device to where `task` would write it.
void addCopies(const StoreTask& task, const Extent3& box, const std::byte* from,
               std::vector<RowsCopy>& copies) {
  const std::size_t row = box.size(0) * tupleBytes(task);
  const std::size_t plane = row * box.size(1);
  const std::size_t rowPitch = task.index.stride[1] * tupleBytes(task);
  const std::size_t planePitch = task.index.stride[2] * tupleBytes(task);
  if (row == rowPitch && plane <= planePitch && planePitch <= RowsCopy::largestPitch)
    return copies.push_back(
        {task.address(box.lo), planePitch, from, plane, std::size_t(box.size(2))});
  for (Index3 corner = box.lo; corner[2] < box.hi[2]; ++corner[2], from += plane)
    if (row == rowPitch)
      copies.push_back({task.address(corner), plane, from, plane, 1});
    else
      copies.push_back({task.address(corner), rowPitch, from, row, std::size_t(box.size(1))});
}

} // namespace

StoreBatch packStore(const Job& job, const Pass& pass, StripRange strips,
                     const std::vector<FieldRef>& fields, Staging& upload, Staging& download) {
  StoreBatch batch{};
  std::map<std::pair<const std::byte*, int>, Layer> layers;
  for (int strip = strips.first; strip < strips.last; ++strip)
    forEachStoreTask(job, pass, strip, fields,
                     [&](const StoreTask& task, const ResultTarget& target) {
                       Layer& layer = layers[{task.tuples, task.box.lo[2]}];
                       layer.tasks.push_back(task);
                       layer.box = layer.box.enclose(task.box);
                       layer.samples += task.box.count();
                       layer.pinned = target.pinned;
                       batch.sampleBytes += task.box.count() * tupleBytes(task);
                     });

  std::vector<StoreTask> gathered;
  std::vector<StoreTask> direct;
  const auto gather = [&](const StoreTask* tasks, std::size_t count, const Extent3& box) {
    const auto buffer = download.take<std::byte>(box.count() * tupleBytes(*tasks));
    if (!download.measuring())
      addCopies(*tasks, box, buffer.read, batch.copies);
    for (const StoreTask* task = tasks; task != tasks + count; ++task)
      gathered.push_back({task->box, task->firstBlock, task->field, buffer.filled,
                          FlatIndex<3>::over(box), task->extremes});
  };
  for (const auto& [key, layer] : layers) {
    // A kernel takes as long to write a byte over the bus as a float.
    const std::size_t weight = layer.tasks[0].wordBytes() == 1 ? 4 : 1;
    const bool large = layer.samples * tupleBytes(layer.tasks[0]) * weight >= smallestDownload;
    if (layer.isSlab() && (large || !layer.pinned))
      gather(layer.tasks.data(), layer.tasks.size(), layer.box);
    else if (layer.pinned)
      direct.insert(direct.end(), layer.tasks.begin(), layer.tasks.end());
    else
      for (const StoreTask& task : layer.tasks)
        gather(&task, 1, task.box);
  }
  const auto staged = upload.take<StoreTask>(gathered.size() + direct.size());
  if (!upload.measuring())
    std::copy(direct.begin(), direct.end(),
              std::copy(gathered.begin(), gathered.end(), staged.filled));
  batch.tasks = staged.read;
  batch.gathered = static_cast<int>(gathered.size());
  batch.direct = static_cast<int>(direct.size());
  return batch;
}

} // namespace eddyline
