#include "Gpu/ListedArrays.cuh"
#include "Plan/Borders/Interpolation.h"
#include "Plan/StoreTask.h"

namespace eddyline {
namespace {

/// Copies one result of a pass to the tuples of a listed patch. An item is a sample of a block.
template <class Shape>
struct Scatter {
  TopologyView<3> topology;
  Extent3 keys; ///< The pass's own blocks within the patch's box.
  const ListingView* listing;
  FieldRef field;
  std::byte* tuples;

  __device__ void operator()(std::int64_t item) const {
    const Slot slot = slotAt<Shape>(item);
    if (const Index3 key = topology.keys[slot.block]; keys.contains(key))
      storeTuple<Shape>(field, slot, tuples,
                        TupleFinder(*listing)(Shape::sampleAt(key, slot.offset)));
  }
};

/// Only listed patches are on the device as a whole, so a pool that has boxes is filled on the
/// host.
bool isForDevice(const Borders& borders) {
  return std::all_of(borders.sources.begin(), borders.sources.end(),
                     [](const Patch& patch) { return patch.listing != nullptr; });
}

template <class F>
void forEachListingOf(const BorderPlan& plan, F visit) {
  for (const BorderPlan::Level& level : plan.levels)
    for (const Listing* const listing :
         {&level.pool, &level.restricted, &level.parents, &level.prolonged})
      visit(*listing);
}

} // namespace

ListedArrays::ListedArrays(const Job& job, ListedUploads& uploads,
                           const std::function<void(std::size_t)>& makeRoom)
    : job_(job), uploads_(uploads), context_(uploads.context()) {
  uploads.forgetExpired();
  for (const std::shared_ptr<Borders>& borders : job.grid().borders) {
    if (!isForDevice(*borders)) {
      fillOnHost(*borders, job.threads);
      continue;
    }
    addMirror(borders->values.data(), borders->plan->samples * borders->tuple.sampleBytes(),
              Mirror::pool);
    addMirror(borders->states.data(), borders->plan->samples, Mirror::pool);
    for (const Patch& source : borders->sources)
      addMirrors(source);
    forEachListingOf(*borders->plan,
                     [&](const Listing& listing) { bytes_ += uploads.bytesOf(listing); });
  }
  std::vector<const Patch*> patches;
  for (const Patch& patch : job.grid().patches) {
    if (!patch.listing)
      continue;
    patches.push_back(&patch);
    addMirrors(patch);
    bytes_ += uploads.bytesOf(*patch.listing);
    for (const ResultTarget& target : job.results)
      if (patch.leaf >= 0)
        addMirror(target.tuples(patch.leaf),
                  target.sizes[patch.leaf] * target.leaves[patch.leaf].tupleBytes(),
                  Mirror::result);
  }
  if (patches.empty())
    return;
  for (const auto& [first, mirror] : mirrors_)
    bytes_ += mirror.end - first;
  makeRoom(bytes_);

  // A mesh may have levels in other grids, whose results must not be overwritten.
  const bool keepsResults = job.grid().lattices.size() < job.program.domain.lattices().size();
  for (auto& [first, mirror] : mirrors_) {
    mirror.onDevice = context_.allocate<std::byte>(mirror.end - first);
    if (mirror.kind == Mirror::input || (mirror.kind == Mirror::result && keepsResults)) {
      uploads.copy(mirror.onDevice.data(), first, mirror.onDevice.size(), job.threads);
      traffic_.uploadedBytes += mirror.end - first;
    }
  }
  for (const std::shared_ptr<Borders>& borders : job.grid().borders)
    if (isForDevice(*borders))
      fill(*borders);
  const std::vector<Segment> segments = describe(patches);
  for (std::size_t i = 0; i < patches.size(); ++i)
    segments_[patches[i]] = segments[i];
}

void ListedArrays::addMirrors(const Patch& patch) {
  Patch::forEachArray(patch, [&](const ArrayRef& array) {
    const std::int64_t last = (patch.listing->tuples - 1) * array.stride[0];
    addMirror(array.data + std::min<std::int64_t>(last, 0), std::abs(last) + array.tupleBytes(),
              Mirror::input);
  });
}

void ListedArrays::addMirror(const std::byte* first, std::size_t bytes, Mirror::Kind kind) {
  const std::byte* end = first + bytes;
  // The components of one array, and the arrays in one pool, share a mirror.
  for (auto other = mirrors_.lower_bound(end);
       other != mirrors_.begin() && std::prev(other)->second.end > first;
       other = mirrors_.erase(std::prev(other))) {
    first = std::min(first, std::prev(other)->first);
    end = std::max(end, std::prev(other)->second.end);
    kind = std::prev(other)->second.kind;
  }
  mirrors_.emplace(first, Mirror{end, kind});
}

std::byte* ListedArrays::onDevice(const std::byte* onHost) const {
  const auto& [first, mirror] = *std::prev(mirrors_.upper_bound(onHost));
  return mirror.onDevice.data() + (onHost - first);
}

ListingView ListedArrays::viewOf(const std::shared_ptr<const Listing>& listing) {
  return listings_.emplace_back(uploads_.find(listing, job_.threads, traffic_.uploadedBytes))->view;
}

std::vector<Segment> ListedArrays::describe(const std::vector<const Patch*>& patches) {
  std::vector<Segment> segments(patches.size());
  const auto pack = [&](Staging staging) {
    staging.inPlace = true;
    for (std::size_t i = 0; i < patches.size(); ++i) {
      Patch patch = *patches[i];
      Patch::forEachArray(patch, [&](ArrayRef& array) { array.data = onDevice(array.data); });
      segments[i] = packListed(patch, viewOf(patch.listing), staging);
    }
    return staging.used();
  };
  Bytes staged(pack({}));
  std::byte* const description =
      descriptions_.emplace_back(context_.allocate<std::byte>(staged.size())).data();
  pack({staged.data(), description});
  uploads_.copy(description, staged.data(), staged.size(), job_.threads);
  return segments;
}

void ListedArrays::fill(const Borders& borders) {
  std::vector<const Patch*> sources;
  for (const Patch& source : borders.sources)
    sources.push_back(&source);
  const Buffer<Segment> segments = context_.upload(describe(sources));
  interpolate(context_, borders,
              {[&](const Listing& listing) {
                 return viewOf({borders.plan, &listing});
               },
               segments.data(), onDevice(borders.values.data()),
               reinterpret_cast<std::uint8_t*>(onDevice(borders.states.data()))});
}

void ListedArrays::store(const PassFields& pass) const {
  for (const auto& [patch, segment] : segments_)
    for (std::size_t field = 0; field < pass.fields.size() && patch->leaf >= 0; ++field)
      if (const int result = job_.program.fields[field].result; result >= 0)
        withTypes(
            pass.planar, false, [&, patch = patch, listing = segment.listing](auto shape, auto) {
              using Shape = decltype(shape);
              context_.forEach(
                  std::int64_t{pass.topology.blocks} * Shape::size,
                  Scatter<Shape>{pass.topology,
                                 patch->extent.coarsen(Shape::edges()).intersect(pass.ownKeys),
                                 listing, pass.fields[field],
                                 onDevice(job_.results[result].tuples(patch->leaf))});
            });
}

JobReport ListedArrays::download() {
  for (const auto& [first, mirror] : mirrors_)
    if (mirror.kind == Mirror::result) {
      context_.copy(const_cast<std::byte*>(first), mirror.onDevice.data(), mirror.onDevice.size());
      traffic_.downloadedBytes += mirror.end - first;
    }
  if (!mirrors_.empty())
    context_.synchronise();
  return traffic_;
}

} // namespace eddyline
