#include "Domain/Join.h"

#include "Domain/Boxes.h"
#include "Grid/HostAlgorithms.h"

#include <algorithm>
#include <map>
#include <set>

namespace eddyline {
namespace {

using Path = std::vector<std::int64_t>;
using Axes = std::array<MergedAxis, 3>;

std::ptrdiff_t sharedDepth(const Path& a, const Path& b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

void checkLength(double samples, int axis) {
  if (samples > maxAxisSamples)
    fail("The patches span ", static_cast<std::int64_t>(samples), " samples along ", "xyz"[axis],
         ", and the limit is ", maxAxisSamples,
         " (2^24). Extract a part, or for patches far apart turn JoinPatches off.");
}

/// Patches that are joined so far.
struct Cluster {
  std::vector<int> members;
  Axes axes;              ///< The merged coordinates, if the patches are rectilinear.
  std::set<int> branches; ///< The branches above the members that are in a conflict.
};

/// `positions` are the members' first samples, in samples from any common point.
Lattice makeLattice(const std::vector<PatchGeometry>& patches, Cluster cluster,
                    std::vector<Vector<double>>& positions) {
  std::sort(cluster.members.begin(), cluster.members.end());
  const PatchGeometry& first = patches[cluster.members[0]];
  Lattice lattice;
  lattice.basis = first.basis();
  lattice.stretched = first.rectilinear;
  Vector<double> least{};
  for (int axis = 0; axis < 3; ++axis) {
    if (lattice.stretched)
      lattice.coordinates[axis] = cluster.axes[axis].coordinates();
    double most = -(least[axis] = std::numeric_limits<double>::max());
    for (const int number : cluster.members) {
      const PatchGeometry& patch = patches[number];
      if (const std::vector<double>& x = patch.points[axis]; lattice.stretched)
        positions[number][axis] =
            nearestIndex(lattice.coordinates[axis], (x[0] + x[patch.thick[axis]]) / 2);
      least[axis] = std::min(least[axis], positions[number][axis]);
      most = std::max(most, positions[number][axis] + patch.size[axis]);
    }
    checkLength(most - least[axis], axis);
  }

  for (const int number : cluster.members) {
    const Vector<double> at = positions[number] - least;
    const Index3 offset = Index3::generate([&](int axis) { return static_cast<int>(at[axis]); });
    lattice.members.push_back({number, Extent3::ofSize(patches[number].size).shift(offset)});
    lattice.extent = lattice.extent.enclose(lattice.members.back().extent);
    lattice.core = lattice.core.enclose(patches[number].core.shift(offset));
  }
  if (lattice.core.empty())
    lattice.core = lattice.extent;
  const Index3 toZero = -lattice.core.lo;
  lattice.extent = lattice.extent.shift(toZero);
  lattice.core = lattice.core.shift(toZero);
  for (Lattice::Member& member : lattice.members)
    member.extent = member.extent.shift(toZero);

  lattice.origin = first.origin;
  lattice.anchor = first.anchor;
  lattice.stackAxis = first.stackAxis;
  for (int axis = 0; axis < 3; ++axis) {
    const int last = axis == lattice.stackAxis ? 0 : lattice.core.hi[axis] - 1;
    lattice.fromAnchor[axis] =
        lattice.stretched ? 0 : first.fromAnchor[axis] - lattice.members[0].extent.lo[axis];
    lattice.low[axis] = -0.5 * first.thick[axis];
    lattice.high[axis] = last + 0.5 * first.thick[axis];
    if (!lattice.stretched)
      lattice.origin =
          lattice.origin - lattice.basis[axis] * double(lattice.members[0].extent.lo[axis]);
    // Backwards, so that the first patch has the last word.
    for (auto m = lattice.members.rbegin(); lattice.stretched && m != lattice.members.rend(); ++m) {
      const PatchGeometry& patch = patches[m->patch];
      const int offset = m->extent.lo[axis];
      if (offset <= 0 && offset + patch.size[axis] > 0)
        lattice.low[axis] = patch.points[axis][-offset];
      if (offset <= last && offset + patch.size[axis] > last)
        lattice.high[axis] = patch.points[axis][last - offset + patch.thick[axis]];
    }
  }
  return lattice;
}

class Joiner {
public:
  Joiner(const std::vector<PatchGeometry>& patches, std::vector<Axes> axes)
      : patches_(patches), clusters_(patches.size()), clusterOf_(patches.size()),
        positions_(patches.size()) {
    for (std::size_t number = 0; number < patches.size(); ++number) {
      clusterOf_[number] = static_cast<int>(number);
      clusters_[number] = {{clusterOf_[number]}, std::move(axes[number]), {}};
    }
  }

  void keepApart(const std::vector<Contact>& conflicts) {
    // Each node of the tree gets a number, and each patch the list of the nodes above it.
    std::map<std::pair<int, std::int64_t>, int> nodes;
    std::vector<std::vector<int>> above(patches_.size());
    for (std::size_t number = 0; number < patches_.size(); ++number)
      for (const std::int64_t child : patches_[number].path) {
        const int parent = above[number].empty() ? -1 : above[number].back();
        above[number].push_back(nodes.try_emplace({parent, child}, nodes.size()).first->second);
      }
    rivals_.resize(nodes.size());
    for (const Contact& conflict : conflicts) {
      const std::size_t depth = sharedDepth(patches_[conflict.a].path, patches_[conflict.b].path);
      const auto branchOf = [&](int patch) {
        return above[patch][std::min(depth, above[patch].size() - 1)];
      };
      rivals_[branchOf(conflict.a)].push_back(branchOf(conflict.b));
      rivals_[branchOf(conflict.b)].push_back(branchOf(conflict.a));
    }
    for (std::vector<int>& rivals : rivals_) {
      std::sort(rivals.begin(), rivals.end());
      rivals.erase(std::unique(rivals.begin(), rivals.end()), rivals.end());
    }
    for (std::size_t number = 0; number < patches_.size(); ++number)
      for (const int branch : above[number])
        if (!rivals_[branch].empty())
          clusters_[number].branches.insert(branch);
  }

  /// Joins the clusters of two patches, if nothing forbids it. For images, the first sample of `b`
  /// lies at `offset` from that of `a`.
  bool join(int a, int b, Vector<double> offset) {
    if (clusterOf_[a] == clusterOf_[b])
      return true;
    if (clusters_[clusterOf_[a]].members.size() < clusters_[clusterOf_[b]].members.size())
      return join(b, a, offset * -1.0);
    Cluster& kept = clusters_[clusterOf_[a]];
    Cluster& added = clusters_[clusterOf_[b]];
    if (areRivals(kept, added) || (patches_[a].rectilinear && !mergeAxes(kept.axes, added.axes)))
      return false;
    const Vector<double> move = positions_[a] + offset - positions_[b];
    for (const int member : added.members) {
      positions_[member] = positions_[member] + move;
      clusterOf_[member] = clusterOf_[a];
      kept.members.push_back(member);
    }
    kept.branches.merge(added.branches);
    added = {};
    return true;
  }

  /// Joins clusters that line up without touching: a wide stencil or a periodic face can still
  /// reach from one to the other.
  void joinDistant(const std::vector<int>& family) {
    std::map<int, std::vector<std::pair<int, Tensor<double>>>> headsOf;
    std::map<int, Index3> thickAxesOf;
    for (std::size_t number = 0; number < patches_.size(); ++number)
      for (int axis = 0; axis < 3; ++axis)
        if (patches_[number].size[axis] > 1 || positions_[number][axis] != 0)
          thickAxesOf[family[number]][axis] = 1;

    for (Cluster& cluster : clusters_)
      for (MergedAxis& axis : cluster.axes)
        axis.linkAdjacent();
    for (const int b : firstMembers()) {
      auto& heads = headsOf[family[b]];
      const Index3 thick = thickAxesOf[family[b]];
      const bool joined = std::any_of(heads.begin(), heads.end(), [&](const auto& head) {
        if (patches_[b].rectilinear)
          return join(head.first, b, {});
        const Alignment fit(patches_[head.first], head.second, patches_[b]);
        // Parallel planes that do not touch stay flat grids of their own.
        for (int axis = 0; axis < 3; ++axis)
          if (thick[axis] == 0 && fit.offset[axis] != 0)
            return false;
        return fit.holds() && join(head.first, b, fit.offset);
      });
      if (!joined)
        heads.emplace_back(b, dualOf(patches_[b].basis()));
    }
  }

  std::vector<int> clusterOfEach() const { return clusterOf_; }

  std::vector<Lattice> finish() {
    std::vector<Lattice> lattices;
    for (const int first : firstMembers())
      lattices.push_back(
          makeLattice(patches_, std::move(clusters_[clusterOf_[first]]), positions_));
    return lattices;
  }

private:
  std::vector<int> firstMembers() const {
    std::vector<int> firsts;
    for (const Cluster& cluster : clusters_)
      if (!cluster.members.empty())
        firsts.push_back(*std::min_element(cluster.members.begin(), cluster.members.end()));
    std::sort(firsts.begin(), firsts.end());
    return firsts;
  }

  bool areRivals(const Cluster& large, const Cluster& small) const {
    return std::any_of(small.branches.begin(), small.branches.end(), [&](int branch) {
      const std::vector<int>& rivals = rivals_[branch];
      if (rivals.size() < large.branches.size())
        return std::any_of(rivals.begin(), rivals.end(),
                           [&](int rival) { return large.branches.count(rival) > 0; });
      return std::any_of(large.branches.begin(), large.branches.end(), [&](int theirs) {
        return std::binary_search(rivals.begin(), rivals.end(), theirs);
      });
    });
  }

  static bool mergeAxes(Axes& kept, const Axes& added) {
    Axes merged;
    for (int axis = 0; axis < 3; ++axis) {
      std::optional<MergedAxis> both = kept[axis].merge(added[axis]);
      if (!both)
        return false;
      merged[axis] = std::move(*both);
    }
    kept = std::move(merged);
    return true;
  }

  const std::vector<PatchGeometry>& patches_;
  std::vector<Cluster> clusters_;
  std::vector<int> clusterOf_;
  std::vector<Vector<double>> positions_; ///< Each image's place in its cluster, in samples.
  std::vector<std::vector<int>> rivals_;  ///< For each branch, the branches it is never joined to.
};

Joiner joinContacts(const std::vector<PatchGeometry>& patches, Contacts& contacts) {
  std::vector<Contact>& pairs = contacts.pairs;
  const auto firstConflict = std::stable_partition(pairs.begin(), pairs.end(),
                                                   [](const Contact& c) { return !c.conflict; });
  const std::vector<Contact> conflicts(firstConflict, pairs.end());
  pairs.erase(firstConflict, pairs.end());

  // Where one join can rule out another, the surest come first: near relatives, then wide contacts.
  const auto doubt = [&](const Contact& c) {
    const auto depth = conflicts.empty() ? 0 : sharedDepth(patches[c.a].path, patches[c.b].path);
    return std::tuple(-depth, c.thinAxes, c.b - c.a, c.a);
  };
  if (!conflicts.empty() ||
      std::any_of(patches.begin(), patches.end(), [](const auto& p) { return p.rectilinear; }))
    std::sort(pairs.begin(), pairs.end(),
              [&](const Contact& a, const Contact& b) { return doubt(a) < doubt(b); });

  contacts.axes.resize(patches.size());
  Joiner joiner(patches, std::move(contacts.axes));
  if (!conflicts.empty())
    joiner.keepApart(conflicts);
  for (int patch = 0; patch < static_cast<int>(contacts.twins.size()); ++patch)
    joiner.join(contacts.twins[patch], patch, {});
  for (const Contact& c : pairs)
    joiner.join(c.a, c.b, {{double(c.offset[0]), double(c.offset[1]), double(c.offset[2])}});
  return joiner;
}

} // namespace

std::vector<Lattice> joinPatches(const std::vector<PatchGeometry>& patches, Contacts& contacts) {
  Joiner joiner = joinContacts(patches, contacts);
  joiner.joinDistant(contacts.family);
  return joiner.finish();
}

std::vector<int> groupPatches(const std::vector<PatchGeometry>& patches, Contacts& contacts) {
  return joinContacts(patches, contacts).clusterOfEach();
}

std::vector<Lattice> separatePatches(const std::vector<PatchGeometry>& patches) {
  std::vector<Axes> axes(patches.size());
  for (std::size_t number = 0; number < patches.size(); ++number)
    for (int axis = 0; axis < 3 && patches[number].rectilinear; ++axis)
      axes[number][axis] = MergedAxis(patches[number], static_cast<int>(number), axis);
  return Joiner(patches, std::move(axes)).finish();
}

std::int64_t countDistinctSamples(const std::vector<Lattice>& lattices, const Contacts& contacts,
                                  const std::vector<PatchGeometry>& patches, int threads) {
  struct Place {
    const Lattice* lattice;
    Extent3 extent;
    std::vector<Extent3> taken; ///< The extents of earlier patches that overlap this one.
  };
  std::vector<Place> places(patches.size());
  std::int64_t listed = 0;
  for (const Lattice& lattice : lattices) {
    const auto isListed = [&](const auto& member) { return patches[member.patch].listing; };
    if (std::none_of(lattice.members.begin(), lattice.members.end(), isListed))
      for (const Lattice::Member& member : lattice.members)
        places[member.patch] = {&lattice, member.extent, {}};
    else
      listed += lattice.members.size() > 1
                    ? lattice.samples(patches).count()
                    : patches[lattice.members[0].patch].listing->samples.size();
  }
  for (const Contact& c : contacts.pairs)
    if (places[c.a].lattice == places[c.b].lattice &&
        !places[c.a].extent.intersect(places[c.b].extent).empty())
      places[c.b].taken.push_back(places[c.a].extent);
  return listed +
         reduce(HostContext(threads), places.size(), std::int64_t{0}, std::plus<>{},
                [&](std::int64_t patch) {
                  const bool isTwin = !contacts.twins.empty() && contacts.twins[patch] != patch;
                  return isTwin ? 0 : countOf(without(places[patch].extent, places[patch].taken));
                });
}

} // namespace eddyline
