#include "Reader/Load.h"

namespace eddyline {
namespace {

Extent3 boxOf(const Product& array, const Extent3& points, const Extent3& whole) {
  if (array.role == Product::fieldData)
    return Extent3::ofSize({{static_cast<int>(array.array.tuples), 1, 1}});
  if (array.role >= Product::xCoordinates)
    return lineOf(points, array.role - Product::xCoordinates);
  if (array.role == Product::pointData || points.empty())
    return points;
  // A slice gets the cells above it, or at the top those below.
  const Extent3 cells = points.cells();
  return cells.shift(Index3::generate(
      [&](int axis) { return std::min(whole.cells().hi[axis] - cells.hi[axis], 0); }));
}

/// Takes `part` out of some boxes.
void subtract(std::vector<Extent3>& boxes, const Extent3& part) {
  std::vector<Extent3> left;
  for (Extent3 box : boxes) {
    if (box.intersect(part).empty()) {
      left.push_back(box);
      continue;
    }
    for (int axis = 0; axis < 3; ++axis) {
      const Extent3::Halves low = box.split(axis, part.lo[axis]);
      const Extent3::Halves high = low.upper.split(axis, part.hi[axis]);
      for (const Extent3& beside : {low.lower, high.upper})
        if (!beside.empty())
          left.push_back(beside);
      box = high.lower;
    }
  }
  boxes.swap(left);
}

} // namespace

Load::Load(Engine& engine, Brick brick, const Extent3& points, int threads)
    : brick_(std::move(brick)), threads_(threads), contents_{brick_.grid, {}, brick_.warnings} {
  contents_.grid.points = points;
  std::vector<PoolRequest> requests;
  for (const Brick::Array& array : brick_.arrays) {
    Extent3 box = boxOf(array.form, points, brick_.grid.points);
    std::vector<Extent3> missing(box.empty() ? 0 : 1, box);
    std::vector<Stored> parts;
    for (const auto& part : array.parts)
      if (std::optional<Stored> stored = box.empty() ? std::nullopt : part(box))
        subtract(missing, parts.emplace_back(std::move(*stored)).box);
    if (!missing.empty())
      brick_.files[0]->damaged("its pieces leave out a part of the array '",
                               array.form.array.spec.name, "'");
    if (array.form.kind == Product::texts && !parts.empty()) {
      parts = {gatherTexts(*brick_.files[0], array.form.array.spec, parts, box)};
      box = parts[0].box;
    }
    for (Stored& part : parts)
      tasks_.push_back({std::move(part), box, contents_.arrays.size()});
    ResultArray& result = contents_.arrays.emplace_back(array.form).array;
    result.tuples = box.count();
    const std::size_t bytes = result.tuples * result.spec.sampleBytes();
    requests.push_back({bytes, bytes, bytes + bytes / 8});
  }
  auto array = contents_.arrays.begin();
  for (const std::shared_ptr<HostMemory>& memory : engine.takeForFiles(requests, threads)) {
    array->array.data = memory->data();
    array++->array.memory = {memory, memory->data()};
  }
}

bool Load::isUnchanged() const {
  return std::all_of(brick_.files.begin(), brick_.files.end(),
                     [](const auto& file) { return file->isUnchanged(); });
}

Contents Load::run(const std::function<void(double)>& progress) const {
  const auto workOf = [&](const Task& task) {
    return static_cast<double>(task.stored.box.intersect(task.box).count() *
                               contents_.arrays[task.array].array.spec.sampleBytes());
  };
  double total = 0, done = 0;
  for (const Task& task : tasks_)
    total += workOf(task);
  for (const Task& task : tasks_) {
    const ResultArray& array = contents_.arrays[task.array].array;
    gather(task.stored, array.spec, task.box, array.data, threads_,
           [&](double share) { progress((done + share * workOf(task)) / total); });
    done += workOf(task);
  }
  for (const auto& file : brick_.files)
    if (!file->isUnchanged())
      file->fail("changed while it was being read. Read it again once it is complete.");
  return contents_;
}

} // namespace eddyline
