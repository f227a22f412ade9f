#include "Domain/Listed/Ruling.h"

#include "Domain/Listed/Rows.h"
#include "Domain/PatchGeometry.h"

#include <unordered_map>

namespace eddyline {
namespace {

/// Sizes that differ by less than this share are one level's, and rounding moves no point further.
constexpr double widestMiss = 0.2;
constexpr std::size_t mostLevels = 31;

/// The cells of one size.
struct SizeClass {
  Vector<double> size;   ///< The size of one of the cells.
  Vector<double> corner; ///< The lowest corner of that cell.
  Vector<double> sum;    ///< The sum of the sizes.
  double count;

  double volume() const { return size[0] * size[1] * size[2]; }
};

/// Stops adding classes once there are too many for levels.
void addToClasses(std::vector<SizeClass>& classes, const SizeClass& more) {
  for (SizeClass& known : classes) {
    const auto matches = [&](int axis) {
      return std::abs(known.size[axis] - more.size[axis]) <= widestMiss * known.size[axis];
    };
    if (matches(0) && matches(1) && matches(2)) {
      known.sum = known.sum + more.sum;
      known.count += more.count;
      return;
    }
  }
  if (classes.size() <= mostLevels)
    classes.push_back(more);
}

/// Calls `visit(box, part)` for all boxes, side by side for `parts` parts that do not depend on the
/// number of threads.
template <class F>
void forEachBox(const std::vector<BoxedMesh>& meshes, int parts, int threads, F visit) {
  for (const BoxedMesh& mesh : meshes)
    parallelFor(threads, parts, [&, cells = mesh.boxes->size()](std::int64_t part) {
      for (std::int64_t cell = cells * part / parts; cell < cells * (part + 1) / parts; ++cell)
        if (mesh.boxes->has(cell))
          visit((*mesh.boxes)[cell], part);
    });
}

class RulingFinder {
public:
  RulingFinder(Communicator& ranks, const std::vector<BoxedMesh>& meshes, Index3 flat,
               const Box& bounds, int threads)
      : ranks_(ranks), meshes_(meshes), bounds_(bounds),
        threads_(threads), blank_{flat, bounds.lo} {
    double rounding = 0;
    int depth = -1;
    for (const BoxedMesh& mesh : meshes) {
      rounding = std::max(rounding, mesh.arrays->rounding());
      depth = std::max(depth, mesh.boxes->depth);
    }
    rounding = ranks.combine(rounding, larger<double>);
    treeDepth_ = ranks.combine(depth, larger<int>);
    for (int axis = 0; axis < 3; ++axis)
      blank_.rounding[axis] =
          2 * rounding * std::max(std::abs(bounds.lo[axis]), std::abs(bounds.hi[axis]));
  }

  /// Even planes for cells of one size, or of sizes that each divide the one before.
  std::optional<Ruling> even() const {
    const std::vector<SizeClass> classes = findClasses();
    Ruling ruling = blank_;
    // Cells of nearly one size, and the roots of trees, may be stretched on purpose.
    ruling.tolerance = classes.size() > 1 && treeDepth_ < 0 ? positionTolerance : 0;
    ruling.spans.assign(classes.size(), Index3::filled(1));
    for (int axis = 0; axis < 3; ++axis) {
      if (ruling.flat[axis] != 0)
        continue;
      const auto mean = [&](std::size_t level) {
        return classes[level].sum[axis] / classes[level].count;
      };
      double span = 1;
      for (std::size_t level = classes.size(); level-- > 1;) {
        const double ratio = std::round(mean(level - 1) / mean(level));
        if (ratio < 1 || (span *= ratio) > maxAxisSamples)
          return {};
        ruling.spans[level - 1][axis] = static_cast<int>(span);
      }
      const double length = bounds_.hi[axis] - bounds_.lo[axis];
      const double units = std::round(length / mean(0) * span);
      if (units + span > maxAxisSamples)
        return {};
      ruling.unit[axis] = length / units;
      const double below =
          std::round((classes[0].corner[axis] - bounds_.lo[axis]) / ruling.unit[axis]);
      ruling.origin[axis] += (below - std::ceil(below / span) * span) * ruling.unit[axis];
    }
    return ruling;
  }

  /// The planes of trees' roots, divided as often as the deepest leaf is; or else those of all
  /// cells.
  std::optional<Ruling> uneven() const {
    Ruling ruling = blank_;
    ruling.tolerance = positionTolerance;
    int factor = 1;
    for (const BoxedMesh& mesh : meshes_)
      factor = mesh.arrays->isTree() ? mesh.arrays->branchFactor : factor;
    factor = ranks_.combine(factor, larger<int>);
    const double divisions = std::pow(factor, std::max(treeDepth_, 0));
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double>& planes = ruling.planes[axis] = {bounds_.lo[axis]};
      if (ruling.flat[axis] != 0)
        continue;
      const std::vector<double> whole = findPlanes(axis);
      if (divisions * static_cast<double>(whole.size()) > maxAxisSamples)
        return {};
      planes = {whole[0]};
      for (std::size_t i = 1; i < whole.size(); ++i)
        for (int part = static_cast<int>(divisions) - 1; part >= 0; --part)
          planes.push_back(whole[i] - (whole[i] - whole[i - 1]) * (part / divisions));
    }
    for (int depth = 0; depth < treeDepth_; ++depth)
      ruling.spans.insert(ruling.spans.begin(), ruling.spans[0] * Index3::generate([&](int axis) {
                                                  return ruling.flat[axis] != 0 ? 1 : factor;
                                                }));
    return ruling;
  }

  /// How many boxes of all ranks are no cells of a ruling.
  std::int64_t misfits(const std::optional<Ruling>& ruling) const {
    std::int64_t count = 0;
    for (const BoxedMesh& mesh : meshes_)
      count +=
          reduce(HostContext(threads_), mesh.boxes->size(), std::int64_t{0}, std::plus<>{},
                 [&](std::int64_t cell) { return isMisfit(ruling, *mesh.boxes, cell) ? 1 : 0; });
    return ranks_.combine(count, std::plus<>{});
  }

  /// Names the first of them.
  std::string refusalOf(const std::optional<Ruling>& ruling) const {
    std::string refusal;
    for (const BoxedMesh& mesh : meshes_) {
      const CellBoxes& boxes = *mesh.boxes;
      const std::int64_t odd = findFirst(
          threads_, boxes.size(), [&](std::int64_t cell) { return isMisfit(ruling, boxes, cell); });
      if (odd >= 0 && refusal.empty())
        refusal = text("Cell ", odd, ", whose lowest corner is at (", boxes[odd].lo[0], ", ",
                       boxes[odd].lo[1], ", ", boxes[odd].lo[2],
                       "), does not line up with the others in one rectilinear lattice, or in "
                       "nested uniform ones of up to 2^24 cells along an axis");
    }
    return ranks_.firstText(refusal);
  }

private:
  static bool isMisfit(const std::optional<Ruling>& ruling, const CellBoxes& boxes,
                       std::int64_t cell) {
    return boxes.has(cell) && !(ruling && ruling->cellAt(boxes[cell]));
  }

  /// The sizes of all ranks' cells, the largest first.
  std::vector<SizeClass> findClasses() const {
    std::vector<std::vector<SizeClass>> parts(256);
    forEachBox(meshes_, static_cast<int>(parts.size()), threads_, [&](const Box& box, int part) {
      Vector<double> size = box.hi - box.lo;
      for (int axis = 0; axis < 3; ++axis)
        size[axis] = blank_.flat[axis] != 0 ? 1 : size[axis];
      addToClasses(parts[part], {size, box.lo, size, 1});
    });
    std::vector<SizeClass> mine, all;
    for (const std::vector<SizeClass>& part : parts)
      for (const SizeClass& found : part)
        addToClasses(mine, found);
    for (const SizeClass& found : ranks_.concatenate(mine))
      addToClasses(all, found);
    std::stable_sort(all.begin(), all.end(), [](const SizeClass& a, const SizeClass& b) {
      return a.volume() > b.volume();
    });
    return all;
  }

  /// Where the cells of all ranks, or the roots of their trees, end along an axis.
  std::vector<double> findPlanes(int axis) const {
    struct End {
      double at, width;
      bool opens; ///< Whether a cell lies above it.
    };
    std::vector<End> ends;
    std::vector<std::unordered_map<double, double>> intervals(threads_);
    if (treeDepth_ < 0)
      forEachBox(meshes_, threads_, threads_, [&](const Box& box, int part) {
        double& high = intervals[part].try_emplace(box.lo[axis], box.hi[axis]).first->second;
        high = std::min(high, box.hi[axis]);
      });
    for (const BoxedMesh& mesh : meshes_)
      for (std::size_t i = 1; i < mesh.arrays->rootPlanes[axis].size(); ++i)
        intervals[0].insert(
            std::minmax(mesh.arrays->rootPlanes[axis][i - 1], mesh.arrays->rootPlanes[axis][i]));
    for (const auto& part : intervals)
      for (const auto& [low, high] : part)
        ends.insert(ends.end(), {{low, high - low, true}, {high, high - low, false}});
    ends = ranks_.concatenate(ends);
    std::sort(ends.begin(), ends.end(), [](const End& a, const End& b) { return a.at < b.at; });

    std::vector<double> planes;
    bool isOpen = true;
    double width = 0;
    for (const End& end : ends) {
      if (planes.empty() || end.at - planes.back() > 2 * positionTolerance * end.width) {
        // A gap gets about the intervals that the cells beside it would have had there.
        const double gap = isOpen ? 0 : end.at - planes.back();
        const int intervals =
            static_cast<int>(std::min(std::round(2 * gap / (width + end.width)), 1024.0));
        for (int left = intervals - 1; left > 0; --left)
          planes.push_back(end.at - gap * left / intervals);
        planes.push_back(end.at);
        isOpen = false;
      }
      isOpen = isOpen || end.opens;
      width = end.width;
    }
    return planes;
  }

  Communicator& ranks_;
  const std::vector<BoxedMesh>& meshes_;
  Box bounds_;
  int threads_;
  Ruling blank_;
  int treeDepth_; ///< -1 if there are no trees.
};

/// Whether each level is finer than the one before along two axes or more. Such levels cannot also
/// be a stretched lattice.
bool refinesSeveralAxes(const Ruling& ruling) {
  return std::adjacent_find(ruling.spans.begin(), ruling.spans.end(), [](Index3 a, Index3 b) {
           return (a[0] != b[0]) + (a[1] != b[1]) + (a[2] != b[2]) < 2;
         }) == ruling.spans.end();
}

} // namespace

Index3 Ruling::nearestPlanes(const Vector<double>& point) const {
  return Index3::generate([&](int axis) {
    if (flat[axis] != 0)
      return 0;
    if (isEven())
      return static_cast<int>(std::floor((point[axis] - origin[axis]) / unit[axis] + 0.5));
    return nearestCoordinate(planes[axis], point[axis]);
  });
}

bool Ruling::hasPlanesAt(const Vector<double>& point) const {
  const Index3 nearest = nearestPlanes(point);
  for (int axis = 0; axis < 3; ++axis) {
    if (flat[axis] != 0)
      continue;
    const double miss = point[axis] - plane(axis, nearest[axis]);
    const int last = isEven() ? maxAxisSamples : static_cast<int>(planes[axis].size()) - 1;
    const int lower = std::clamp(nearest[axis] - (miss < 0 ? 1 : 0), 0, last - 1);
    if (std::abs(miss) > widestMiss * (plane(axis, lower + 1) - plane(axis, lower)))
      return false;
  }
  return true;
}

std::optional<LevelIndex> Ruling::cellAt(const Box& box) const {
  const Index3 low = nearestPlanes(box.lo), high = nearestPlanes(box.hi), span = high - low + flat;
  const auto level = std::find(spans.begin(), spans.end(), span);
  if (level == spans.end())
    return {};
  LevelIndex cell{static_cast<int>(level - spans.begin()), {}};
  for (int axis = 0; axis < 3; ++axis) {
    const double width = box.hi[axis] - box.lo[axis];
    const double miss = std::max(std::abs(plane(axis, low[axis]) - box.lo[axis]),
                                 std::abs(plane(axis, high[axis]) - box.hi[axis]));
    const double allowed =
        flat[axis] != 0 ? rounding[axis] + positionTolerance * largestMagnitude(box.hi - box.lo)
                        : std::clamp(rounding[axis], tolerance * width, widestMiss * width);
    cell.at[axis] = span[axis] > 1 ? low[axis] / span[axis] : low[axis];
    if (cell.at[axis] * span[axis] != low[axis] || miss > allowed)
      return {};
  }
  return cell;
}

std::optional<Ruling> findRuling(Communicator& ranks, const std::vector<BoxedMesh>& meshes,
                                 Index3 flat, const Box& bounds, int threads,
                                 std::string& refusal) {
  const RulingFinder finder(ranks, meshes, flat, bounds, threads);
  std::optional<Ruling> even = finder.even();
  const std::int64_t notEven = finder.misfits(even);
  if (notEven == 0 && refinesSeveralAxes(*even))
    return even;
  const std::optional<Ruling> uneven = finder.uneven();
  const std::int64_t notUneven = finder.misfits(uneven);
  if (notEven == 0 || notUneven == 0)
    return notUneven == 0 ? uneven : even;
  refusal = finder.refusalOf(notEven <= notUneven ? even : uneven);
  return {};
}

} // namespace eddyline
