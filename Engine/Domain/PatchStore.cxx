#include "Domain/PatchStore.h"

#include "Domain/Blanking.h"
#include "Domain/Listed/ListedMesh.h"
#include "Domain/Samples.h"
#include "Grid/Threads.h"

#include <algorithm>
#include <list>
#include <utility>

namespace eddyline {
namespace {

/// The axes from fastest to slowest in memory. An axis with one sample or stride 0 keeps its place,
/// and that of a stack comes last.
Index3 memoryOrder(const PatchGeometry& patch) {
  const auto stride = [&](int axis) {
    return patch.size[axis] > 1 ? std::abs(patch.arrays[0].stride[axis]) : 0;
  };
  Index3 order{{0, 1, 2}};
  for (const auto& [a, b] : {std::pair(0, 1), {0, 2}, {1, 2}})
    if (stride(order[b]) != 0 && stride(order[b]) < stride(order[a]))
      std::swap(order[a], order[b]);
  std::stable_partition(order.at, order.at + 3, [&](int axis) { return axis != patch.stackAxis; });
  return order;
}

/// Prepares a mesh's row of tuples for a listing. Returns the States that the row then refers to.
Bytes prepareForListing(Patch& row, int threads) {
  Bytes states(row.hasStates() ? row.extent.count() : 0);
  constexpr int chunk = 1 << 16;
  std::atomic<int> all = 0;
  parallelFor(threads, ceilDiv<std::int64_t>(states.size(), chunk), [&](std::int64_t i) {
    const auto first = static_cast<int>(i * chunk),
               count = std::min(chunk, row.extent.hi[0] - first);
    auto* const out = reinterpret_cast<std::uint8_t*>(&states[first]);
    readStates(row, {{first, 0, 0}}, count, out);
    all |= std::accumulate(out, out + count, std::uint8_t{0}, std::bit_or<>{});
  });
  Patch listed{};
  listed.leaf = row.leaf;
  listed.values = std::move(row.values);
  for (ArrayRef& array : listed.values) {
    array.stride.fill(array.stride[0]);
    array.identity = 0; // The GPU recognises arrays only as boxes.
  }
  if (all != 0)
    listed.flags = ArrayRef{states.data(), ScalarType::uint8}.packed(Index3::filled(1));
  listed.duplicateFlag = all & duplicateState;
  row = std::move(listed);
  return states;
}

} // namespace

PatchStore::PatchStore(Communicator& ranks, const std::vector<Leaf>& leaves, int threads,
                       const std::vector<std::vector<ArrayRef>>& positions, bool mayBeLongitude)
    : ranks_(ranks), threads_(threads) {
  std::vector<std::pair<int, const Leaf*>> withSamples; // Patches, and where they lie.
  for (const Leaf& leaf : leaves) {
    Patch patch = leaf.arrays;
    patch.extent = Extent3::ofSize(leaf.samples().size());
    patch.index = FlatIndex<3>::over(patch.extent);
    patch.leaf = static_cast<int>(leaves_.size());
    if (!positions.empty())
      patch.values.insert(patch.values.end(), positions[patch.leaf].begin(),
                          positions[patch.leaf].end());
    if (!patch.extent.empty() && !leaf.mesh)
      withSamples.emplace_back(patch.leaf, &leaf);
    leaves_.push_back(std::move(patch));
  }
  std::list<Leaf> levels;
  for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
    if (!leaves[leaf].mesh)
      continue;
    states_.push_back(prepareForListing(leaves_[leaf], threads));
    for (const ListedMesh::Level& level : leaves[leaf].mesh->levels) {
      Leaf& place = levels.emplace_back(level.place);
      place.path = leaves[leaf].path;
      place.isOnGlobe = leaves[leaf].isOnGlobe;
      withSamples.emplace_back(leaves_.size(), &place);
      Patch& patch = leaves_.emplace_back(Patch(leaves_[leaf]));
      patch.extent = Extent3::ofSize(place.samples().size());
      patch.listing = level.listing;
    }
  }
  blanked_.resize(leaves_.size());
  std::vector<PatchGeometry> mine(withSamples.size());
  const bool many = static_cast<int>(mine.size()) >= threads;
  parallelFor(many ? threads : 1, static_cast<std::int64_t>(mine.size()), [&](std::int64_t i) {
    const auto [patch, leaf] = withSamples[i];
    blanked_[patch] = blank(*leaf, leaves_[patch], many ? 1 : threads);
    mine[i] =
        describe(*leaf, leaves_[patch], patch, ranks.rank(), many ? 1 : threads, mayBeLongitude);
  });
  geometry_ = gatherGeometry(ranks, std::move(mine));
  if (!geometry_.empty())
    order_ = memoryOrder(geometry_[0]);
  for (Patch& patch : leaves_) {
    std::int64_t tuples = 1;
    for (int i = 0; i < 3 && !patch.listing; ++i)
      patch.index.stride[order_[i]] = std::exchange(tuples, tuples * patch.extent.size(order_[i]));
  }
}

void PatchStore::cutAlongX(double x, double distance) {
  for (int number = 0; number < static_cast<int>(geometry_.size()); ++number) {
    if (!geometry_[number].rectilinear)
      continue;
    PatchGeometry whole = geometry_[number];
    std::vector<double>& points = whole.points[0];
    const double sign = whole.spacing[0];
    const auto cut =
        static_cast<int>(std::lower_bound(points.begin(), points.end(), x * sign) - points.begin());
    for (double& point : points)
      point += point * sign > x ? distance * sign : 0;
    geometry_[number] = whole;
    if (cut == 0 || cut == static_cast<int>(points.size()))
      continue;
    if (whole.listing)
      fail(
          "The longitudes of a mesh have a gap, and meet across the end of their range. Shift them "
          "so that they run without a gap, or set Coordinates to Cartesian.");

    const auto partOf = [&](const Extent3& box) {
      PatchGeometry part = whole;
      part.size = box.size();
      part.start[0] += box.lo[0];
      part.core = whole.core.intersect(box).shift(-box.lo);
      part.unflagged = std::min(whole.unflagged, part.core.count());
      part.points[0].assign(points.begin() + box.lo[0], points.begin() + box.hi[0]);
      if (isLocal(number)) {
        Patch samples = IndexTransform{-box.lo}(leaves_[whole.leaf]);
        samples.extent = Extent3::ofSize(part.size);
        part.leaf = static_cast<int>(leaves_.size());
        leaves_.push_back(std::move(samples));
      }
      return part;
    };
    const Extent3::Halves halves = Extent3::ofSize(whole.size).split(0, cut);
    geometry_[number] = partOf(halves.lower);
    const PatchGeometry upper = partOf(halves.upper);
    geometry_.insert(geometry_.begin() + ++number, upper);
  }
  settleThinAxes(geometry_, 0);
}

/// The part as it lies in `message` at `offset`. Moves `offset` past it, even if `message` is null.
Patch PatchStore::layOut(const PatchPart& part, const std::byte* message,
                         std::size_t& offset) const {
  Patch patch;
  std::int64_t tuples = part.box.count();
  if (const std::shared_ptr<const Listing>& whole = geometry_[part.patch].listing) {
    Listing listing{whole->samples.within(part.box)};
    tuples = listing.tuples = listing.samples.number();
    patch.listing = std::make_shared<Listing>(std::move(listing));
  }
  const auto place = [&](ArrayRef array) {
    array.data = message != nullptr ? message + offset : nullptr;
    array.identity = array.version = array.part = 0;
    offset += roundUp(tuples * array.tupleBytes(), std::int64_t{8});
    return array.packed(patch.listing ? Index3::filled(1) : part.box.size());
  };
  patch.extent = part.box;
  patch.index = FlatIndex<3>::over(part.box);
  patch.origin = patch.listing ? Index3{} : part.box.lo;
  for (const ArrayRef& array : geometry_[part.patch].arrays)
    patch.values.push_back(place(array));
  if (geometry_[part.patch].hasStates)
    patch.flags = place({nullptr, ScalarType::uint8});
  return patch;
}

Bytes PatchStore::pack(const std::vector<PatchPart>& parts) const {
  std::vector<std::size_t> offsets;
  std::size_t size = 0;
  for (const PatchPart& part : parts) {
    offsets.push_back(size);
    layOut(part, nullptr, size);
  }
  Bytes message(size);
  const auto writable = [&](const ArrayRef& array) {
    return message.data() + (array.data - message.data());
  };
  parallelFor(threads_, static_cast<std::int64_t>(parts.size()), [&](std::int64_t i) {
    const Patch& source = local(parts[i].patch);
    const Patch packed = layOut(parts[i], message.data(), offsets[i]);
    for (std::size_t array = 0; array < source.values.size(); ++array)
      packValues(source, source.values[array], packed.extent, writable(packed.values[array]));
    if (source.hasStates())
      packStates(source, packed.extent, reinterpret_cast<std::uint8_t*>(writable(packed.flags)));
  });
  return message;
}

std::vector<Patch> PatchStore::fetch(const std::vector<PatchPart>& parts) {
  std::vector<PatchPart> remote;
  for (const PatchPart& part : parts)
    if (!isLocal(part.patch))
      remote.push_back(part);
  const std::vector<std::vector<PatchPart>> wanted = requests(remote);

  std::map<int, Communicator::Swap> swaps;
  for (int peer = 0; peer < ranks_.size(); ++peer)
    if (!wanted[peer].empty())
      swaps[peer].out = pack(wanted[peer]);
  std::map<int, std::size_t> offsets;
  for (const PatchPart& part : remote)
    layOut(part, nullptr, offsets[geometry_[part.patch].rank]);
  for (auto& [peer, offset] : offsets)
    swaps[peer].in.resize(std::exchange(offset, 0));
  ranks_.exchange(swaps);

  std::vector<Patch> patches;
  for (const PatchPart& part : parts) {
    if (isLocal(part.patch)) {
      patches.push_back(local(part.patch));
      patches.back().extent = part.box;
      patches.back().leaf = -1;
    } else {
      const int peer = geometry_[part.patch].rank;
      patches.push_back(layOut(part, swaps[peer].in.data(), offsets[peer]));
    }
  }
  for (auto& [peer, swap] : swaps)
    received_.push_back(std::move(swap.in));
  return patches;
}

std::int64_t PatchStore::receivedBytes() const {
  std::size_t sum = 0;
  for (const Bytes& message : received_)
    sum += message.size();
  return static_cast<std::int64_t>(sum);
}

} // namespace eddyline
