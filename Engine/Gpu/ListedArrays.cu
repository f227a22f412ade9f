#include "Domain/Unstructured/MeshGraph.h"
#include "Gpu/Kernels.h"
#include "Gpu/ListedArrays.cuh"
#include "Grid/DeviceAlgorithms.cuh"
#include "Plan/Borders/Interpolation.h"
#include "Plan/StoreTask.h"

namespace eddyline {
namespace {

/// Copies one result of a pass to the tuples of a listed patch. An item is a sample's number.
template <class Shape>
struct Scatter {
  TopologyView<3> topology;
  Extent3 ownKeys;
  ListingView listing;
  FieldRef field;
  std::byte* tuples;

  __device__ void operator()(int number) const {
    const Index3 at = listing.fromOwn(listing.samples.tileOf(number)->sampleOf(number));
    if (ownKeys.contains(Shape::keyOf(at)))
      storeTuple<Shape>(field, {topology.find(Shape::keyOf(at)), Shape::offsetOf(at)}, tuples,
                        listing.entry(number));
  }
};

/// Like Scatter, for a part of a graph, whose samples fill the slots from `first` on.
struct ScatterPart {
  int first;
  ListingView listing;
  FieldRef field;
  std::byte* tuples;

  __device__ void operator()(int number) const {
    storeTuple<VolumeBlock>(field, slotAt<VolumeBlock>(first + number), tuples,
                            listing.entry(number));
  }
};

/// The extremes of one tuple's component, or past the last of its squared magnitude.
template <class Real>
struct ExtremesOfTuple {
  const Real* values;
  int components, component;

  __device__ Extremes operator()(std::int64_t tuple) const {
    const Real* const first = values + tuple * components;
    double value = component < components ? first[component] : 0;
    for (int c = 0; c < components && component == components; ++c)
      value += double{first[c]} * first[c];
    Extremes found;
    found.add(value);
    return found;
  }
};

struct Widened {
  EDDYLINE_HD Extremes operator()(Extremes a, const Extremes& b) const {
    a.add(b);
    return a;
  }
};

/// Only listed patches are on the device whole, so the host fills a pool that reads any other.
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
  const std::size_t ofGraph = job.grid().graph ? uploadGraph(makeRoom) : 0;
  makeRoom(bytes_);
  bytes_ += ofGraph;

  for (auto& [first, mirror] : mirrors_) {
    mirror.onDevice = context_.allocate<std::byte>(mirror.end - first);
    if (mirror.kind == Mirror::input || (mirror.kind == Mirror::result && keepsResults())) {
      uploads.copy(mirror.onDevice.data(), first, mirror.onDevice.size(), job.threads);
      traffic_.uploadedBytes += mirror.end - first;
    } else if (mirror.kind == Mirror::result) { // NaN, which is no extreme.
      check(
          cudaMemsetAsync(mirror.onDevice.data(), 0xFF, mirror.onDevice.size(), context_.stream()),
          "clearing memory");
    }
  }
  const std::vector<Segment> segments = describe(patches);
  for (std::size_t i = 0; i < patches.size(); ++i)
    segments_[patches[i]] = segments[i];
  // Last, so that the host goes on planning while these kernels run.
  for (const std::shared_ptr<Borders>& borders : job.grid().borders)
    if (isForDevice(*borders))
      fill(*borders);
}

void ListedArrays::addMirrors(const Patch& patch) {
  if (patch.listing->tuples == 0) // The box of a halo need not hold any sample.
    return;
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
  const auto found =
      uploads_.find<ListingView>(listing, job_.threads, traffic_.uploadedBytes, [&](auto upload) {
        ListingView view = listing->view();
        view.samples.tiles = upload(listing->samples.tiles());
        view.samples.table = upload(listing->samples.table());
        view.entries = listing->entries.empty() ? nullptr : upload(listing->entries);
        return view;
      });
  kept_.push_back(found);
  return found->view;
}

std::size_t ListedArrays::uploadGraph(const std::function<void(std::size_t)>& makeRoom) {
  const std::shared_ptr<const MeshGraph>& graph = job_.grid().graph;
  const auto addRoom = [&](std::size_t bytes) { makeRoom(bytes_ + bytes); };
  const auto arrays =
      uploads_.find<GraphView>(graph, job_.threads, traffic_.uploadedBytes, [&](auto upload) {
        return graph->view([&](const auto& array) {
          addRoom(array.bytes());
          return upload(array);
        });
      });
  const bool isDouble = job_.program.computesInDouble();
  const auto weights = uploads_.keep({graph, graph->weightsKey(isDouble)}, [&] {
    return findWeights(context_, {arrays->view, graph->view(), isDouble, job_.threads, addRoom});
  });
  kept_.insert(kept_.end(), {arrays, weights});
  graph_ = arrays->view.with(weights->view());
  return arrays->bytes + weights->bytes();
}

void ListedArrays::upload(const std::function<void(Staging&)>& pack) {
  Staging measure;
  pack(measure);
  Bytes staged(measure.used());
  std::byte* const there =
      descriptions_.emplace_back(context_.allocate<std::byte>(staged.size())).data();
  Staging staging(staged.data(), there);
  pack(staging);
  uploads_.copy(there, staged.data(), staged.size(), job_.threads);
}

std::vector<Segment> ListedArrays::describe(const std::vector<const Patch*>& patches) {
  std::vector<Segment> segments(patches.size());
  upload([&](Staging& staging) {
    staging.inPlace = true;
    for (std::size_t i = 0; i < patches.size(); ++i) {
      Patch patch = *patches[i];
      Patch::forEachArray(patch, [&](ArrayRef& array) {
        array.data = patch.listing->tuples > 0 ? onDevice(array.data) : nullptr;
      });
      segments[i] = packListed(patch, viewOf(patch.listing), staging);
    }
  });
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

bool ListedArrays::loadsAtOnce() const {
  constexpr std::size_t mostSegments = 32; // Each sample asks each of them.
  return segments_.size() == job_.grid().patches.size() && segments_.size() <= mostSegments;
}

void ListedArrays::loadAndSweep(const PassFields& pass, LoadCounts* counts) {
  std::vector<Segment> segments;
  for (const auto& [patch, segment] : segments_)
    segments.emplace_back(segment).counted = patch->leaf >= 0;
  LoadBatch batch{};
  upload([&](Staging& staging) {
    batch = packSegments(job_.program, segments, 0, pass.topology.blocks, pass.fields, staging);
  });
  batch.isListed = true;
  device::load({pass, pass.fields[0], job_.program.unusable}, batch, counts, context_.stream());
  for (const Stage& stage : job_.program.stages)
    job_.sweep(stage, &context_, pass, pass.fields, 0, pass.topology.blocks);
}

void ListedArrays::store(const PassFields& pass) {
  for (const auto& [patch, segment] : segments_)
    for (std::size_t field = 0; field < pass.fields.size() && patch->leaf >= 0; ++field)
      if (const int result = job_.program.fields[field].result; result >= 0) {
        const ListingView listing = patch->listed(viewOf(patch->listing));
        std::byte* const tuples = onDevice(job_.results[result].tuples(patch->leaf));
        const int samples = patch->listing->samples.size();
        if (job_.grid().graph) {
          const SampleTile& tile = patch->listing->samples.tiles()[0];
          const int first =
              tile.key[0] * VolumeBlock::size + VolumeBlock::offsetOf(tile.sampleOf(0));
          context_.forEach(samples, ScatterPart{first, listing, pass.fields[field], tuples});
          continue;
        }
        withTypes(pass.planar, false, [&](auto shape, auto) {
          context_.forEach(samples, Scatter<decltype(shape)>{pass.topology, pass.ownKeys, listing,
                                                             pass.fields[field], tuples});
        });
      }
}

void ListedArrays::findExtremes(const ResultTarget& target, int leaf) const {
  const ArrayRef& array = target.leaves[leaf];
  // Only real numbers have a value, NaN, that stands for the tuples that are no samples.
  for (int c = 0;
       c < array.components + (array.components > 1 ? 1 : 0) && array.type >= ScalarType::float32;
       ++c)
    withTypes(false, array.type == ScalarType::float64, [&](auto, auto real) {
      using Real = decltype(real);
      (*job_.extremes)[target.extremesOf(leaf) + c] =
          reduce(context_, target.sizes[leaf], Extremes{}, Widened{},
                 ExtremesOfTuple<Real>{reinterpret_cast<const Real*>(onDevice(target.tuples(leaf))),
                                       array.components, c});
    });
}

JobReport ListedArrays::download() {
  std::set<int> leaves; // For a small array, the host takes less time than the launches would.
  for (const auto& [patch, segment] : segments_)
    if (patch->leaf >= 0 && job_.extremes != nullptr && !keepsResults() &&
        patch->listing->tuples > 1 << 12)
      leaves.insert(patch->leaf);
  for (const int leaf : leaves)
    for (const ResultTarget& target : job_.results)
      findExtremes(target, leaf);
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
