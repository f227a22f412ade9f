#include "Domain/MergedAxis.h"

#include <algorithm>

namespace eddyline {

MergedAxis::MergedAxis(const PatchGeometry& patch, int number, int axis) {
  const std::vector<double>& x = patch.points[axis];
  const int count = patch.size[axis];
  for (int i = 0; i < count; ++i) {
    Sample sample{x[i], 0, 0, 0, patch.start[axis] + i, number, i + 1 < count};
    if (patch.thick[axis] != 0) {
      sample.x = (x[i] + x[i + 1]) / 2;
      sample.spacing = sample.width = x[i + 1] - x[i];
      widest_ = std::max(widest_, sample.width);
    } else if (count > 1) {
      const double below = i > 0 ? x[i] - x[i - 1] : x[1] - x[0];
      sample.spacing = i + 1 < count ? std::min(below, x[i + 1] - x[i]) : below;
      for (int k = std::max(i - 3, 0); k < std::min(i + 3, count - 1); ++k)
        sample.widestNear = std::max(sample.widestNear, x[k + 1] - x[k]);
      widest_ = std::max(widest_, below);
    }
    samples_.push_back(sample);
  }
}

double MergedAxis::spacingNear(const Sample& a, const Sample& b) {
  return a.spacing > 0 && b.spacing > 0 ? std::min(a.spacing, b.spacing)
                                        : std::max(a.spacing, b.spacing);
}

bool MergedAxis::coincide(const Sample& a, const Sample& b) {
  // With no spacing to go by, only the rounding of a text file is forgiven.
  const double spacing = spacingNear(a, b);
  const double tolerance =
      spacing > 0 ? positionTolerance * spacing : spacingTolerance * std::abs(a.x);
  return std::abs(a.x - b.x) <= tolerance && std::abs(a.width - b.width) <= 2 * tolerance;
}

std::optional<MergedAxis> MergedAxis::merge(const MergedAxis& other) const {
  MergedAxis both;
  both.widest_ = std::max(widest_, other.widest_);
  both.samples_.reserve(samples_.size() + other.samples_.size());
  auto a = samples_.begin();
  auto b = other.samples_.begin();
  // Whether the sample last taken from each side must be followed by that side's next.
  bool aOpen = false;
  bool bOpen = false;
  while (a != samples_.end() || b != other.samples_.end()) {
    const bool same = a != samples_.end() && b != other.samples_.end() && coincide(*a, *b);
    const bool takeA = same || b == other.samples_.end() || (a != samples_.end() && a->x < b->x);
    const bool takeB = same || !takeA;
    if ((aOpen && !takeA) || (bOpen && !takeB))
      return std::nullopt;
    Sample next = takeA && (!takeB || a->patch < b->patch) ? *a : *b;
    if (same) {
      next.spacing = spacingNear(*a, *b);
      next.widestNear = std::max(a->widestNear, b->widestNear);
    }
    aOpen = takeA && (a++)->linked;
    bOpen = takeB && (b++)->linked;
    next.linked = aOpen || bOpen;
    if (!both.samples_.empty()) {
      const Sample& before = both.samples_.back();
      const double overlap = (before.width + next.width) / 2 - (next.x - before.x);
      if (!before.linked && overlap > positionTolerance * spacingNear(before, next))
        return std::nullopt;
    }
    both.samples_.push_back(next);
  }
  return both;
}

bool MergedAxis::adjacent(const Sample& a, const Sample& b) const {
  const double gap = b.x - a.x;
  if (a.linked)
    return true;
  if (a.width > 0 || b.width > 0)
    return gap - (a.width + b.width) / 2 <= positionTolerance * spacingNear(a, b);
  // Points do not say whether a patch is missing between them. Their extents may; if not, the gap
  // must be too small for another sample, and too large for a rounding error.
  const double near = std::max(a.widestNear, b.widestNear);
  const double widest = near > 0 ? near : widest_;
  return b.index == a.index + 1 || widest == 0 ||
         (gap < (2 - positionTolerance) * widest && gap > 0.1 * spacingNear(a, b));
}

void MergedAxis::linkAdjacent() {
  for (std::size_t i = 1; i < samples_.size(); ++i)
    samples_[i - 1].linked = adjacent(samples_[i - 1], samples_[i]);
}

std::vector<double> MergedAxis::coordinates() const {
  constexpr double widestHole = 64; // No stencil reaches further.
  std::vector<double> x{first()};
  for (std::size_t i = 1; i < samples_.size(); ++i) {
    const Sample& a = samples_[i - 1];
    const Sample& b = samples_[i];
    const double spacing = spacingNear(a, b) > 0 ? spacingNear(a, b) : widest_;
    const int intervals =
        adjacent(a, b)
            ? 1
            : static_cast<int>(std::clamp(std::round((b.x - a.x) / spacing), 2.0, widestHole));
    for (int k = 1; k < intervals; ++k)
      x.push_back(a.x + (b.x - a.x) * k / intervals);
    x.push_back(b.x);
  }
  return x;
}

std::vector<double> MergedAxis::sampleCoordinates() const {
  std::vector<double> x;
  for (const Sample& sample : samples_)
    x.push_back(sample.x);
  return x;
}

int nearestIndex(const std::vector<double>& rising, double x) {
  auto above = std::lower_bound(rising.begin(), rising.end() - 1, x);
  if (above != rising.begin() && x - above[-1] < *above - x)
    --above;
  return static_cast<int>(above - rising.begin());
}

} // namespace eddyline
