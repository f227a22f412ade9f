#include "Reader/Load.h"

#include "Grid/Threads.h"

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

Load::Load(Engine& engine, Brick brick, const Extent3& points, bool findsRanges, int threads)
    : brick_(std::move(brick)), threads_(threads), contents_(outlineOf(brick_)) {
  contents_.grid.points = points;
  struct Task {
    Stored stored;
    Extent3 wanted, box;
    std::size_t array;
  };
  std::vector<Task> tasks;
  std::vector<PoolRequest> requests;
  for (const Brick::Array& array : brick_.arrays) {
    Extent3 box = boxOf(array.form, points, brick_.grid.points);
    const bool holdsTexts = array.form.kind == Product::texts;
    std::vector<Extent3> missing(box.empty() ? 0 : 1, box);
    std::vector<Stored> texts;
    // Later parts win, so they come first here, and each reads only what is still missing.
    for (auto part = array.parts.rbegin(); part != array.parts.rend() && !missing.empty(); ++part)
      if (const std::optional<Stored> stored = (*part)(box)) {
        const Extent3 offered = stored->box.intersect(stored->used.value_or(box));
        for (const Extent3& open : missing)
          if (const Extent3 wanted = open.intersect(offered); !wanted.empty() && !holdsTexts)
            tasks.push_back({*stored, wanted, box, contents_.arrays.size()});
        if (holdsTexts)
          texts.insert(texts.begin(), *stored);
        subtract(missing, offered);
      }
    if (!missing.empty())
      brick_.files[0]->damaged("its pieces leave out a part of the array '",
                               array.form.array.spec.name, "'");
    if (!texts.empty()) {
      const Stored all = gatherTexts(*brick_.files[0], array.form.array.spec, texts, box);
      box = all.box;
      tasks.push_back({all, box, box, contents_.arrays.size()});
    }
    ResultArray& result = contents_.arrays.emplace_back(array.form).array;
    result.tuples = box.count();
    if (findsRanges && array.form.hasRanges())
      result.setExtremes(std::vector<Extremes>(result.spec.components + 1));
    const std::size_t bytes = result.tuples * result.spec.sampleBytes();
    requests.push_back({bytes, bytes, bytes + bytes / 8});
  }
  auto array = contents_.arrays.begin();
  for (const std::shared_ptr<HostMemory>& memory : engine.takeForFiles(requests, threads)) {
    array->array.data = memory->data();
    array++->array.memory = {memory, memory->data()};
  }
  for (Task& task : tasks) {
    const ResultArray& result = contents_.arrays[task.array].array;
    tasks_.emplace_back(std::move(task.stored), result.spec, task.wanted, task.box, result.data,
                        result.extremes.get());
  }
}

bool Load::isUnchanged() const {
  return std::all_of(brick_.files.begin(), brick_.files.end(),
                     [](const auto& file) { return file->isUnchanged(); });
}

Contents Load::run(const std::function<void(double)>& progress) const {
  std::vector<std::int64_t> firsts{0};
  for (const Tiles& task : tasks_)
    firsts.push_back(firsts.back() + task.count());
  std::vector<Bytes> buffers(threads_);
  // Threads that are far apart do not wait for each other's page faults.
  parallelForSeats(threads_, firsts.back(), [&](std::int64_t tile, int seat) {
    if (seat == 0)
      progress(static_cast<double>(tile) / static_cast<double>(firsts.back()));
    const auto task = std::upper_bound(firsts.begin(), firsts.end(), tile) - firsts.begin() - 1;
    tasks_[task].read(tile - firsts[task], buffers[seat]);
  });
  for (const auto& file : brick_.files)
    if (!file->isUnchanged())
      file->fail("changed while it was being read. Read it again once it is complete.");
  return contents_;
}

} // namespace eddyline
