#include "Domain/Join.h"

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
  Axes axes;              ///< If rectilinear.
  std::set<int> branches; ///< Those of its members' branches that are in a conflict.
};

/// `positions` are the members' first samples, in samples from any common point.
Lattice makeLattice(const std::vector<PatchGeometry>& patches, Cluster cluster,
                    std::vector<Vector<double>>& positions) {
  std::sort(cluster.members.begin(), cluster.members.end());
  const PatchGeometry& first = patches[cluster.members[0]];
  Lattice lattice;
  lattice.steps = first.steps();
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
  for (int axis = 0; axis < 3; ++axis) {
    const int last = lattice.core.hi[axis] - 1;
    lattice.low[axis] = -0.5 * first.thick[axis];
    lattice.high[axis] = last + 0.5 * first.thick[axis];
    if (!lattice.stretched)
      lattice.origin =
          lattice.origin - lattice.steps[axis] * double(lattice.members[0].extent.lo[axis]);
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
    std::map<Path, int> branches;
    for (const Contact& conflict : conflicts) {
      const std::ptrdiff_t depth = sharedDepth(path(conflict.a), path(conflict.b));
      const auto branchOf = [&](const Path& full) {
        const Path branch(full.begin(), std::min(full.begin() + depth + 1, full.end()));
        return branches.try_emplace(branch, static_cast<int>(branches.size())).first->second;
      };
      const int a = branchOf(path(conflict.a));
      const int b = branchOf(path(conflict.b));
      rivals_.insert({{a, b}, {b, a}});
    }
    for (std::size_t number = 0; number < patches_.size() && !branches.empty(); ++number)
      for (Path branch = patches_[number].path; !branch.empty(); branch.pop_back())
        if (const auto found = branches.find(branch); found != branches.end())
          clusters_[number].branches.insert(found->second);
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
        heads.emplace_back(b, dualOf(patches_[b].steps()));
    }
  }

  std::vector<Lattice> finish() {
    std::vector<Lattice> lattices;
    for (const int first : firstMembers())
      lattices.push_back(
          makeLattice(patches_, std::move(clusters_[clusterOf_[first]]), positions_));
    return lattices;
  }

private:
  const Path& path(int patch) const { return patches_[patch].path; }

  std::vector<int> firstMembers() const {
    std::vector<int> firsts;
    for (const Cluster& cluster : clusters_)
      if (!cluster.members.empty())
        firsts.push_back(*std::min_element(cluster.members.begin(), cluster.members.end()));
    std::sort(firsts.begin(), firsts.end());
    return firsts;
  }

  bool areRivals(const Cluster& large, const Cluster& small) const {
    for (const int branch : small.branches)
      for (auto rival = rivals_.lower_bound({branch, 0});
           rival != rivals_.end() && rival->first == branch; ++rival)
        if (large.branches.count(rival->second) > 0)
          return true;
    return false;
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
  std::vector<Vector<double>> positions_; ///< Of each image in its cluster, in samples.
  std::set<std::pair<int, int>> rivals_;  ///< Branches that are never joined.
};

} // namespace

std::vector<Lattice> joinPatches(const std::vector<PatchGeometry>& patches, Contacts contacts,
                                 const std::vector<Contact>& conflicts) {
  // Where one join can rule out another, the surest come first: near relatives, then wide contacts.
  const auto doubt = [&](const Contact& c) {
    const auto depth = conflicts.empty() ? 0 : sharedDepth(patches[c.a].path, patches[c.b].path);
    return std::tuple(-depth, c.thinAxes, c.b - c.a, c.a);
  };
  if (!conflicts.empty() ||
      std::any_of(patches.begin(), patches.end(), [](const auto& p) { return p.rectilinear; }))
    std::sort(contacts.pairs.begin(), contacts.pairs.end(),
              [&](const Contact& a, const Contact& b) { return doubt(a) < doubt(b); });

  Joiner joiner(patches, std::move(contacts.axes));
  joiner.keepApart(conflicts);
  for (const Contact& c : contacts.pairs)
    joiner.join(c.a, c.b, {{double(c.offset[0]), double(c.offset[1]), double(c.offset[2])}});
  joiner.joinDistant(contacts.family);
  return joiner.finish();
}

std::vector<Lattice> separatePatches(const std::vector<PatchGeometry>& patches) {
  std::vector<Axes> axes(patches.size());
  for (std::size_t number = 0; number < patches.size(); ++number)
    for (int axis = 0; axis < 3 && patches[number].rectilinear; ++axis)
      axes[number][axis] = MergedAxis(patches[number], static_cast<int>(number), axis);
  return Joiner(patches, std::move(axes)).finish();
}

} // namespace eddyline
