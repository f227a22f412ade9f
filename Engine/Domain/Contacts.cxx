#include "Domain/Contacts.h"

#include "Domain/BoxTree.h"
#include "Grid/Threads.h"

#include <map>

namespace eddyline {
namespace {

/// A miss up to this share of a spacing, or this relative difference in spacing, earns a warning.
constexpr double suspiciousMiss = 0.2;
constexpr double suspiciousSpacing = 1e-3;

double spacingDifference(const PatchGeometry& a, const PatchGeometry& b) {
  if (a.rectilinear != b.rectilinear)
    return 1;
  const Tensor<double> basisOfA = a.basis();
  const Tensor<double> basisOfB = b.basis();
  double most = 0;
  for (int axis = 0; axis < 3; ++axis)
    most = std::max(most, norm(basisOfA[axis] - basisOfB[axis]) / norm(basisOfA[axis]));
  return most;
}

/// The patches of each family. `nearest` gets the least spacing difference between two families.
std::vector<std::vector<int>> findFamilies(const std::vector<PatchGeometry>& patches,
                                           double& nearest) {
  std::vector<std::vector<int>> families;
  std::multimap<double, std::size_t> bySpacing;
  for (int number = 0; number < static_cast<int>(patches.size()); ++number) {
    if (patches[number].curved)
      continue;
    const double spacing = norm(patches[number].basis()[0]);
    std::size_t found = families.size();
    double best = 1;
    const auto end = bySpacing.upper_bound(spacing * (1 + suspiciousSpacing));
    for (auto entry = bySpacing.lower_bound(spacing * (1 - suspiciousSpacing)); entry != end;
         ++entry) {
      const double difference =
          spacingDifference(patches[families[entry->second][0]], patches[number]);
      best = std::min(best, difference);
      if (difference <= spacingTolerance * (1 + 1e-6))
        found = std::min(found, entry->second);
    }
    if (found == families.size()) {
      nearest = std::min(nearest, best);
      bySpacing.emplace(spacing, found);
      families.emplace_back();
    }
    families[found].push_back(number);
  }
  return families;
}

/// An image's box in the indices of `first`, grown to meet the box of any patch that may touch it.
Box imageBox(const PatchGeometry& patch, const PatchGeometry& first, const Tensor<double>& dual) {
  Box box{};
  box.lo = dual * (patch.origin - first.origin);
  for (int axis = 0; axis < 3; ++axis) {
    const double slack = 0.5 + suspiciousMiss + 2 * spacingTolerance * patch.size[axis];
    box.hi[axis] = box.lo[axis] + patch.size[axis] - 1 + slack;
    box.lo[axis] -= slack;
  }
  return box;
}

Box rectilinearBox(const std::array<MergedAxis, 3>& axes) {
  Box box{};
  for (int axis = 0; axis < 3; ++axis) {
    box.lo[axis] = axes[axis].first() - axes[axis].widest();
    box.hi[axis] = axes[axis].last() + axes[axis].widest();
  }
  return box;
}

void alignRectilinear(const std::array<MergedAxis, 3>& a, const std::array<MergedAxis, 3>& b,
                      Contact& contact) {
  contact.aligned = true;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> xOfA = a[axis].sampleCoordinates();
    const std::vector<double> xOfB = b[axis].sampleCoordinates();
    const std::optional<MergedAxis> both = a[axis].merge(b[axis]);
    const auto shared =
        both ? xOfA.size() + xOfB.size() - both->sampleCoordinates().size() : std::size_t{0};
    contact.offset[axis] = nearestIndex(xOfA, xOfB[0]) - nearestIndex(xOfB, xOfA[0]);
    contact.aligned = contact.aligned && shared > 0;
    contact.thinAxes += shared <= 1 ? 1 : 0;
  }
}

} // namespace

Alignment::Alignment(const PatchGeometry& a, const Tensor<double>& dualOfA, const PatchGeometry& b)
    : offset(dualOfA * (b.origin - a.origin)), miss(0) {
  for (int axis = 0; axis < 3; ++axis) {
    // The samples between the two origins are those of the lower patch, so its spacing counts.
    if (offset[axis] < 0)
      offset[axis] /= dot(dualOfA[axis], b.axes[axis]) * b.spacing[axis];
    const double whole = std::round(offset[axis]);
    miss = std::max(miss, std::abs(offset[axis] - whole));
    offset[axis] = whole;
  }
}

Contacts::Contacts(const std::vector<PatchGeometry>& patches, std::vector<int> twinOf, int threads)
    : family(patches.size()), twins(std::move(twinOf)), axes(patches.size()) {
  std::iota(family.begin(), family.end(), 0);
  double nearestSpacing = 1;
  double nearestMiss = 1;
  for (const std::vector<int>& all : findFamilies(patches, nearestSpacing)) {
    const PatchGeometry& first = patches[all[0]];
    const Tensor<double> dual = dualOf(first.basis());
    std::vector<int> members;
    for (const int number : all) {
      family[number] = all[0];
      for (int axis = 0; axis < 3 && first.rectilinear; ++axis)
        axes[number][axis] = MergedAxis(patches[number], number, axis);
      if (twins[number] == number)
        members.push_back(number);
    }

    const auto boxOf = [&](int number) {
      return first.rectilinear ? rectilinearBox(axes[number])
                               : imageBox(patches[number], first, dual);
    };
    const BoxTree tree(members, boxOf);
    std::vector<std::vector<Contact>> found(members.size());
    std::vector<double> misses(members.size(), 1);
    parallelFor(threads, static_cast<std::int64_t>(members.size()), [&](std::int64_t i) {
      const PatchGeometry& a = patches[members[i]];
      const Tensor<double> dualOfA = dualOf(a.basis());
      tree.forEachMeeting(boxOf(members[i]), [&](int j) {
        if (j <= i)
          return;
        Contact contact{members[i], members[j], {}, true, 0, false};
        if (a.rectilinear) {
          alignRectilinear(axes[contact.a], axes[contact.b], contact);
        } else if (const Alignment fit(a, dualOfA, patches[contact.b]); fit.holds()) {
          contact.offset = Index3::generate([&](int k) { return static_cast<int>(fit.offset[k]); });
        } else {
          misses[i] = std::min(misses[i], fit.miss);
          return;
        }
        found[i].push_back(contact);
      });
    });
    for (const std::vector<Contact>& some : found)
      pairs.insert(pairs.end(), some.begin(), some.end());
    nearestMiss = std::min(nearestMiss, *std::min_element(misses.begin(), misses.end()));
  }

  if (nearestMiss <= suspiciousMiss)
    warning = text("Some patches touch, but their samples miss each other by ", 100 * nearestMiss,
                   "% of a spacing, where 1% is allowed, so no stencil reads from one into the "
                   "other. Save their origins with more digits.");
  else if (nearestSpacing <= suspiciousSpacing)
    warning = text("The spacings of some patches differ by ", nearestSpacing,
                   " of their size, where 1e-5 is allowed, so no stencil reads from one into the "
                   "other. Save their spacings with more digits.");
}

} // namespace eddyline
