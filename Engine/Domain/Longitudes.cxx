#include "Domain/Longitudes.h"

#include "Domain/CoordinateSystem.h"

namespace eddyline {
namespace {

/// A spacing in x is a hole if it is over `hole` times as wide as any other. The spacing across the
/// meridian may be up to `ordinary` times as wide as the others.
constexpr double hole = 3, ordinary = 1.5;

bool spans(const PatchGeometry& patch, double x) {
  const double at = x * patch.spacing[0];
  return patch.rectilinear && patch.points[0].front() < at && at < patch.points[0].back();
}

/// A longitude within the hole of the rectilinear patches, if they go on across their stored ends.
std::optional<double> findHole(const std::vector<PatchGeometry>& patches) {
  std::vector<double> x;
  for (const PatchGeometry& patch : patches)
    for (const double point : patch.points[0])
      x.push_back(point * patch.spacing[0]);
  std::sort(x.begin(), x.end());
  x.erase(std::unique(x.begin(), x.end(), [](double a, double b) { return b - a < 1e-4; }),
          x.end());
  if (x.size() < 3)
    return {};

  std::vector<double> spacings(x.size() - 1);
  std::transform(x.begin() + 1, x.end(), x.begin(), spacings.begin(), std::minus<>{});
  const auto widest = std::max_element(spacings.begin(), spacings.end());
  const double width = std::exchange(*widest, 0), inside = x[widest - spacings.begin()] + width / 2;
  const double nextWidest = *std::max_element(spacings.begin(), spacings.end());
  const double acrossEnds = 360 - (x.back() - x.front());
  const bool isCell = std::any_of(patches.begin(), patches.end(), [&](const PatchGeometry& patch) {
    return patch.thick[0] != 0 && spans(patch, inside);
  });
  const double endSpacing = std::max(spacings.front(), spacings.back());
  if (isCell || width <= hole * nextWidest || acrossEnds > ordinary * endSpacing ||
      acrossEnds < -positionTolerance * endSpacing)
    return {};
  return inside;
}

} // namespace

bool unwrapLongitudes(std::array<std::vector<double>, 3>& coordinates) {
  std::vector<double> x = coordinates[0];
  const auto jump = std::adjacent_find(x.begin(), x.end(),
                                       [](double a, double b) { return std::abs(b - a) > 180; });
  if (x.size() < 3 || jump == x.end() ||
      !std::all_of(coordinates[1].begin(), coordinates[1].end(), isLatitude))
    return false;
  const bool rises = jump[1] < jump[0];
  const auto spacing = [&](auto from) { return rises ? from[1] - from[0] : from[0] - from[1]; };
  std::for_each(rises ? x.begin() : jump + 1, rises ? jump + 1 : x.end(),
                [](double& longitude) { longitude -= 360; });
  double longestOther = 0;
  for (auto from = x.begin(); from + 1 != x.end(); ++from) {
    if (!(spacing(from) > 0))
      return false;
    longestOther = std::max(longestOther, from == jump ? 0 : spacing(from));
  }
  if (spacing(jump) > ordinary * longestOther)
    return false;
  coordinates[0] = std::move(x);
  return true;
}

bool hasLongitudes(const std::vector<PatchGeometry>& patches) {
  const std::optional<double> inside = findHole(patches);
  // A hole between two patches is no evidence of longitudes: x may as well be a length there.
  return std::any_of(patches.begin(), patches.end(), [&](const PatchGeometry& patch) {
    const std::vector<double>& y = patch.points[1];
    return patch.isOnGlobe ||
           (inside && spans(patch, *inside) && std::all_of(y.begin(), y.end(), isLatitude));
  });
}

bool closeLongitudes(PatchStore& store) {
  const std::optional<double> inside = findHole(store.geometry());
  if (!inside)
    return false;
  store.cutAlongX(*inside, -360);
  return true;
}

} // namespace eddyline
