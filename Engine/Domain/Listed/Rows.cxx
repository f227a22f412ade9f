#include "Domain/Listed/Rows.h"

#include "Grid/Error.h"
#include "Grid/Threads.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace eddyline {
namespace {

/// Rows lie within 1% of a spacing on either side of their line. So this is how far apart those of
/// one line can be, as a share of the gap to the next line's.
constexpr double widestLine = 0.0205;
/// That share for lines that were fitted to such rows, and so are a little off themselves.
constexpr double widestFit = 0.03;

using PositionOfRow = std::function<Vector<double>(std::int64_t)>;

/// `item(n)` for each n below `count`, sorted.
template <class F>
auto sortedItems(std::int64_t count, int threads, F item) {
  constexpr std::int64_t chunk = 1 << 14;
  std::vector<decltype(item(0))> items(count);
  const auto at = [&](std::int64_t n) { return items.begin() + std::min(n, count); };
  parallelFor(threads, count, [&](std::int64_t n) { items[n] = item(n); });
  parallelFor(threads, ceilDiv(count, chunk),
              [&](std::int64_t n) { std::sort(at(n * chunk), at((n + 1) * chunk)); });
  for (std::int64_t half = chunk; half < count; half *= 2)
    parallelFor(threads, (count + half - 1) / (2 * half), [&](std::int64_t n) {
      std::inplace_merge(at(2 * n * half), at((2 * n + 1) * half), at((2 * n + 2) * half));
    });
  return items;
}

/// The rows' coordinates along one axis, cut into lines.
struct RowAxis {
  std::vector<double> values;       ///< The distinct coordinates, rising.
  std::vector<std::int64_t> before; ///< The number of rows below each value, and then of all rows.
  std::vector<std::size_t> starts;  ///< Each line's first value, and then the number of values.

  explicit RowAxis(const std::vector<double>& sorted) {
    for (std::size_t n = 0; n < sorted.size(); ++n)
      if (n == 0 || sorted[n] != sorted[n - 1]) {
        values.push_back(sorted[n]);
        before.push_back(static_cast<std::int64_t>(n));
      }
    before.push_back(static_cast<std::int64_t>(sorted.size()));
    starts = {0, values.size()};
    cut({0});
  }

  int lines() const { return static_cast<int>(starts.size()) - 1; }
  double low(int line) const { return values[starts[line]]; }
  double high(int line) const { return values[starts[line + 1] - 1]; }
  std::int64_t rows(int line) const { return before[starts[line + 1]] - before[starts[line]]; }
  double median(int line) const {
    const std::int64_t middle = before[starts[line]] + rows(line) / 2;
    return values[std::upper_bound(before.begin(), before.end(), middle) - before.begin() - 1];
  }
  int lineOf(double value) const {
    const auto isBelow = [&](double x, std::size_t start) { return x < values[start]; };
    return static_cast<int>(std::upper_bound(starts.begin(), starts.end() - 1, value, isBelow) -
                            starts.begin() - 1);
  }
  /// 0 if there is one line.
  double smallestGap() const {
    double gap = HUGE_VAL;
    for (int line = 1; line < lines(); ++line)
      gap = std::min(gap, low(line) - high(line - 1));
    return lines() > 1 ? gap : 0;
  }

  /// Cuts each of these lines into the longest runs that are narrow beside the gaps around them.
  void cut(const std::vector<int>& wide) {
    for (const int line : wide)
      cutValues(starts[line], starts[line + 1]);
    std::sort(starts.begin(), starts.end());
  }

private:
  void cutValues(std::size_t first, std::size_t end) {
    const auto gapBefore = [&](std::size_t n) {
      return n == first || n == end ? HUGE_VAL : values[n] - values[n - 1];
    };
    const std::size_t known = starts.size();
    // The gaps before the `open` values fall. A wider gap closes the runs that start at them.
    std::vector<std::size_t> open{first};
    for (std::size_t next = first + 1; next <= end; open.push_back(next++)) {
      while (open.size() > 1 && gapBefore(open.back()) <= gapBefore(next)) {
        open.pop_back();
        const double around = std::min(gapBefore(open.back()), gapBefore(next));
        if (std::isfinite(around) && values[next - 1] - values[open.back()] <= widestLine * around)
          while (starts.size() > known && starts.back() > open.back())
            starts.pop_back();
      }
      if (next < end)
        starts.push_back(next);
    }
  }
};

struct PlacedRow {
  Index3 at;
  std::int64_t row;

  bool operator<(const PlacedRow& other) const {
    return at == other.at ? row < other.row : at < other.at;
  }
};

/// Lines that are very close pass for one, until their rows turn out to take each other's places.
/// Cuts such lines along one axis, and returns whether there were any.
bool partCrowdedLines(std::vector<RowAxis>& axes, const std::vector<PlacedRow>& placed,
                      const PositionOfRow& positionOf) {
  std::array<std::vector<std::int64_t>, 3> displaced;
  for (int axis = 0; axis < 3; ++axis)
    displaced[axis].resize(axes[axis].lines());
  for (std::size_t n = 1; n < placed.size(); ++n)
    if (placed[n].at == placed[n - 1].at) {
      const Vector<double> one = positionOf(placed[n - 1].row), other = positionOf(placed[n].row);
      for (int axis = 0; axis < 3; ++axis)
        displaced[axis][placed[n].at[axis]] += one[axis] != other[axis] ? 1 : 0;
    }
  // Rows that jitter differ along the other axes too, but there a cut makes many more lines.
  std::optional<RowAxis> best;
  int bestAxis = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<int> crowded;
    for (int line = 0; line < axes[axis].lines(); ++line)
      if (4 * displaced[axis][line] >= axes[axis].rows(line))
        crowded.push_back(line);
    if (crowded.empty())
      continue;
    RowAxis parted = axes[axis];
    parted.cut(crowded);
    if (!best || parted.lines() - axes[axis].lines() < best->lines() - axes[bestAxis].lines()) {
      best = std::move(parted);
      bestAxis = axis;
    }
  }
  if (best)
    axes[bestAxis] = *best;
  return best.has_value();
}

/// `placed` has one row for each place. Returns a row without a neighbour, if most have none.
std::optional<std::int64_t> findScattered(const std::vector<PlacedRow>& placed, int axis) {
  std::vector<bool> hasNeighbour(placed.size());
  for (std::size_t n = 0, next = 0; n < placed.size(); ++n) {
    const Index3 wanted = placed[n].at + Index3::along(axis, 1);
    while (next + 1 < placed.size() && placed[next].at < wanted)
      ++next;
    if (placed[next].at == wanted)
      hasNeighbour[n] = hasNeighbour[next] = true;
  }
  const std::size_t alone = std::count(hasNeighbour.begin(), hasNeighbour.end(), false);
  if (2 * alone <= placed.size())
    return {};
  return placed[std::find(hasNeighbour.begin(), hasNeighbour.end(), false) - hasNeighbour.begin()]
      .row;
}

/// Evenly spaced coordinates that have these lines among them; or none.
std::vector<double> evenCoordinates(const RowAxis& axis, const std::vector<int>& lines) {
  constexpr double mostSteps = 1 << 24;
  const std::size_t count = lines.size();
  std::vector<double> x, gaps(count), steps(count);
  for (const int line : lines)
    x.push_back(axis.median(line));
  if (count < 3)
    return x;
  std::adjacent_difference(x.begin(), x.end(), gaps.begin());
  const double smallest = *std::min_element(gaps.begin() + 1, gaps.end());
  double sum = 0, singles = 0;
  std::size_t isolated = 0;
  const auto isSingle = [&](std::size_t n) {
    return n > 0 && n < count && gaps[n] < 1.5 * smallest;
  };
  for (std::size_t n = 0; n < count; ++n) {
    sum += isSingle(n) ? gaps[n] : 0;
    singles += isSingle(n) ? 1 : 0;
    isolated += isSingle(n) || isSingle(n + 1) ? 0 : 1;
  }
  for (std::size_t n = 1; n < count; ++n)
    steps[n] = steps[n - 1] + std::round(gaps[n] * singles / sum);
  // Depths such as 0, 10, 20, 50, 100 are stretched, and do not lack the lines between them.
  if (8 * isolated > count || !(steps.back() < std::max<double>(mostSteps, count)))
    return {};

  // Least squares correct the line through the ends, so coordinates that are even stay exact.
  double first = x[0], spacing = (x.back() - first) / steps.back();
  const auto offset = [&](double at, std::size_t n) { return at - (first + steps[n] * spacing); };
  const double middle = std::accumulate(steps.begin(), steps.end(), 0.0) / count;
  double mean = 0, moment = 0, square = 0;
  for (std::size_t n = 0; n < count; ++n) {
    mean += offset(x[n], n) / count;
    moment += offset(x[n], n) * (steps[n] - middle);
    square += (steps[n] - middle) * (steps[n] - middle);
  }
  first += mean - middle * moment / square;
  spacing += moment / square;
  double lowest = 0, highest = 0;
  for (std::size_t n = 0; n < count; ++n) {
    lowest = std::min(lowest, offset(axis.low(lines[n]), n));
    highest = std::max(highest, offset(axis.high(lines[n]), n));
  }
  if (highest - lowest > widestFit * spacing)
    return {};
  x.resize(static_cast<std::size_t>(steps.back()) + 1);
  for (std::size_t n = 0; n < x.size(); ++n)
    x[n] = first + n * spacing;
  return x;
}

/// The lines but for those that have few rows, and lie between much fuller ones.
std::vector<int> fullLines(const RowAxis& axis) {
  std::vector<std::int64_t> fullestAbove(axis.lines());
  for (int line = axis.lines() - 1; line > 0; --line)
    fullestAbove[line - 1] = std::max(fullestAbove[line], axis.rows(line));
  std::vector<int> full;
  std::int64_t fullestBelow = 0;
  for (int line = 0; line < axis.lines(); ++line) {
    if (4 * axis.rows(line) >= std::min(fullestBelow, fullestAbove[line]))
      full.push_back(line);
    fullestBelow = std::max(fullestBelow, axis.rows(line));
  }
  return full;
}

/// The distance from a coordinate to the nearest other; infinite if there is none.
double spacingAround(const std::vector<double>& x, std::size_t n) {
  return std::min(n > 0 ? x[n] - x[n - 1] : HUGE_VAL,
                  n + 1 < x.size() ? x[n + 1] - x[n] : HUGE_VAL);
}

bool isNearCoordinate(const std::vector<double>& x, double value) {
  const int nearest = nearestCoordinate(x, value);
  return std::abs(value - x[nearest]) <= widestLine * spacingAround(x, nearest);
}

} // namespace

int nearestCoordinate(const std::vector<double>& x, double value) {
  const auto above = std::lower_bound(x.begin(), x.end() - 1, value);
  const bool isBelow = above != x.begin() && value - above[-1] < *above - value;
  return static_cast<int>(above - x.begin()) - (isBelow ? 1 : 0);
}

Index3 RowLattice::indexOf(const Vector<double>& position) const {
  return Index3::generate(
      [&](int axis) { return nearestCoordinate(coordinates[axis], position[axis]); });
}

bool RowLattice::holds(const Vector<double>& position) const {
  const Index3 at = indexOf(position);
  Vector<double> spacing{};
  double widest = 0;
  for (int axis = 0; axis < 3; ++axis)
    if (coordinates[axis].size() > 1)
      widest = std::max(widest, spacing[axis] = spacingAround(coordinates[axis], at[axis]));
  for (int axis = 0; axis < 3; ++axis)
    if (!(std::abs(position[axis] - coordinates[axis][at[axis]]) <=
          widestFit * (spacing[axis] > 0 ? spacing[axis] : widest)))
      return false;
  return true;
}

std::string nameRow(const char* noun, std::int64_t row, const Vector<double>& position) {
  return text(noun, " ", row, ", at (", position[0], ", ", position[1], ", ", position[2], ")");
}

RowLattice findRowLattice(std::int64_t rows, const PositionOfRow& positionOf, const char* noun,
                          int threads) {
  if (rows == 0)
    return {{{{0}, {0}, {0}}}};
  if (rows > std::numeric_limits<int>::max())
    fail("There are ", rows, " ", noun, "s, which are too many for one list. Give them as a grid.");
  const auto named = [&](std::int64_t row) { return nameRow(noun, row, positionOf(row)); };
  std::vector<RowAxis> axes;
  double widestSpacing = 0;
  for (int axis = 0; axis < 3; ++axis) {
    axes.emplace_back(sortedItems(rows, threads, [&](std::int64_t row) {
      const double x = positionOf(row)[axis];
      if (!std::isfinite(x))
        fail("The position of ", named(row), ", is not finite. Correct it, or leave it out.");
      return x;
    }));
    widestSpacing = std::max(widestSpacing, axes[axis].smallestGap());
  }
  for (RowAxis& axis : axes) // A plane's own coordinate may jitter too.
    if (axis.values.back() - axis.values[0] <= widestLine * widestSpacing)
      axis.starts = {0, axis.values.size()};

  std::vector<PlacedRow> placed;
  do {
    placed = sortedItems(rows, threads, [&](std::int64_t row) {
      const Vector<double> x = positionOf(row);
      return PlacedRow{Index3::generate([&](int axis) { return axes[axis].lineOf(x[axis]); }), row};
    });
  } while (partCrowdedLines(axes, placed, positionOf));
  placed.erase(std::unique(placed.begin(), placed.end(),
                           [](const PlacedRow& a, const PlacedRow& b) { return a.at == b.at; }),
               placed.end());

  RowLattice lattice;
  for (int axis = 0; axis < 3; ++axis) {
    const RowAxis& along = axes[axis];
    if (const auto row = along.lines() > 1 ? findScattered(placed, axis) : std::nullopt)
      fail("The ", noun, "s are scattered: most have no neighbour along ", "xyz"[axis],
           ", such as ", named(*row),
           ". They have to lie on one lattice along the axes, to 1% of a spacing. ",
           "Round their positions, or interpolate to a grid, as Point Volume Interpolator does.");
    std::vector<int> all(along.lines());
    std::iota(all.begin(), all.end(), 0);
    std::vector<double>& x = lattice.coordinates[axis] = evenCoordinates(along, all);
    if (!x.empty())
      continue;
    // A stray row would put a line of gaps through an even lattice.
    if (const std::vector<double> even = evenCoordinates(along, fullLines(along)); even.size() > 3)
      for (const PlacedRow& entry : placed)
        if (!isNearCoordinate(even, positionOf(entry.row)[axis]))
          fail("The ", noun, "s are ", even[1] - even[0], " apart along ", "xyz"[axis], ", but ",
               named(entry.row), ", lies between them. Correct its position, or leave it out.");
    for (const int line : all)
      x.push_back(along.median(line));
  }
  return lattice;
}

} // namespace eddyline
