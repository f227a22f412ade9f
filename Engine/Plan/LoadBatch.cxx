#include "Plan/LoadBatch.h"

#include "Domain/Samples.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace eddyline {
namespace {

constexpr std::int64_t smallestCopy = 32 << 10;

int componentsOf(const std::vector<ArrayRef>& arrays) {
  return std::accumulate(arrays.begin(), arrays.end(), 0,
                         [](int sum, const ArrayRef& array) { return sum + array.components; });
}

const ComponentSource* packArrays(const Patch& patch, const std::vector<ArrayRef>& arrays,
                                  const Extent3& box, int blockSize, Staging& staging,
                                  const FindResident& findResident) {
  const auto components = staging.take<ComponentSource>(componentsOf(arrays));
  ComponentSource* next = components.filled;
  for (const ArrayRef& array : arrays) {
    ComponentSource source{
        array.data, patch.listing ? FlatIndex<3>{{array.stride[0]}, 0} : patch.offsetsIn(array),
        array.type, array.components, array.group};
    const bool resident = findResident && findResident(patch, array, box, source);
    if (!resident && !staging.inPlace) {
      const std::size_t bytes = box.count() * array.tupleBytes();
      const auto stride = array.packed(box.size()).stride;
      const bool isDirect = staging.pinned != nullptr && staging.pinned->count(array.data) > 0 &&
                            array.stride[0] == stride[0] && array.stride[1] == stride[1] &&
                            stride[2] >= smallestCopy &&
                            (box.size(2) == 1 || (array.stride[2] >= stride[2] &&
                                                  array.stride[2] <= RowsCopy::largestPitch));
      const auto values = (isDirect ? *staging.onDevice : staging).take<std::byte>(bytes);
      staging.sampleBytes += bytes;
      if (isDirect)
        staging.copies.push_back(
            {values.filled, static_cast<std::size_t>(box.size(2) > 1 ? array.stride[2] : stride[2]),
             array.data + source.offsets(box.lo), static_cast<std::size_t>(stride[2]),
             static_cast<std::size_t>(box.size(2))});
      source.data = values.read;
      source.offsets = FlatIndex<3>{{stride[0], stride[1], stride[2]}, 0}.shift(box.lo);
      if (!staging.measuring() && !isDirect)
        packValues(patch, array, box, values.filled);
    }
    for (int c = 0; c < array.components && !staging.measuring(); ++c, --source.adjacent) {
      *next++ = source;
      source.data += std::ptrdiff_t{bytesOf(source.type)} * (resident ? blockSize : 1);
    }
  }
  return components.read;
}

const SelectorSource* packSelectors(const Patch& patch, const Extent3& box, Staging& staging) {
  std::vector<SelectorSource> sources;
  for (const Selector& selector : patch.selectors)
    sources.push_back({packArrays(patch, selector.arrays, box, 0, staging, {}),
                       componentsOf(selector.arrays), selector.low, selector.high, selector.marks});
  const auto staged = staging.take<SelectorSource>(sources.size());
  if (!staging.measuring())
    std::copy(sources.begin(), sources.end(), staged.filled);
  return staged.read;
}

} // namespace

LoadBatch packSegments(const Program& program, const std::vector<Segment>& segments, int firstBlock,
                       int blocks, const std::vector<FieldRef>& fields, Staging& staging) {
  const std::vector<Domain::Input>& inputs = program.domain.inputs();
  const int carriedCount = static_cast<int>(inputs.size()) - 1;
  const auto staged = staging.take<Segment>(segments.size());
  const auto carried = staging.take<FieldRef>(carriedCount);
  if (!staging.measuring()) {
    std::copy_n(fields.begin() + 1, carriedCount, carried.filled);
    std::copy(segments.begin(), segments.end(), staged.filled);
  }
  return {firstBlock,
          blocks,
          nullptr,
          nullptr,
          staged.read,
          static_cast<int>(segments.size()),
          carried.read,
          carriedCount,
          std::accumulate(inputs.begin(), inputs.end(), 0,
                          [](int sum, const auto& input) { return sum + input.components; })};
}

Segment packSegment(const Patch& patch, const Extent3& box, int blockSize, Staging& staging,
                    const FindResident& findResident) {
  if (patch.listing) {
    Segment segment = staging.inPlace ? packListed(patch, patch.listing->view(), staging)
                                      : staging.listed->at(&patch);
    segment.box = box;
    return segment;
  }
  Segment segment{box,
                  packArrays(patch, patch.values, box, blockSize, staging, findResident),
                  nullptr,
                  nullptr,
                  0,
                  false,
                  patch.translation};
  if (patch.hasStates() && staging.onGpu) {
    segment.selectors = packSelectors(patch, box, staging);
    segment.selectorCount = static_cast<int>(patch.selectors.size());
  } else if (patch.hasStates()) {
    const auto states = staging.take<std::uint8_t>(box.count());
    staging.sampleBytes += box.count();
    segment.states = states.read;
    if (!staging.measuring())
      packStates(patch, box, states.filled);
  }
  return segment;
}

Segment packListed(const Patch& patch, const ListingView& listing, Staging& staging) {
  const auto view = staging.take<ListingView>(1);
  if (!staging.measuring())
    *view.filled = patch.listed(listing);
  return {patch.extent,
          packArrays(patch, patch.values, patch.extent, 0, staging, {}),
          reinterpret_cast<const std::uint8_t*>(patch.flags.data),
          nullptr,
          0,
          false,
          {},
          view.read};
}

LoadBatch packPatches(const Program& program, const std::vector<Patch>& patches,
                      const Extent3& samples, int blocks, const std::vector<FieldRef>& fields,
                      Staging& staging) {
  staging.inPlace = staging.onGpu = true;
  std::vector<Segment> segments;
  for (const Patch& patch : patches)
    if (const Extent3 box = patch.extent.intersect(samples); !box.empty())
      segments.emplace_back(packSegment(patch, box, 0, staging, {})).counted = patch.leaf >= 0;
  return packSegments(program, segments, 0, blocks, fields, staging);
}

LoadBatch packLoad(const Program& program, const Pass& pass, StripRange strips,
                   const std::vector<FieldRef>& fields, Staging& staging,
                   const FindResident& findResident) {
  const int firstBlock = pass.strip(strips.first).firstBlock;
  const int blocks = pass.blocks(strips);
  struct Touched {
    int segment;
    int firstBlock;
    int blocks;
  };
  struct Part {
    const Patch* patch;
    Extent3 box;
    bool counted;
  };
  std::vector<Touched> touched;
  std::vector<Part> parts;
  std::unordered_map<const Patch*, int> lastPart;
  std::size_t sourceCount = 0;
  for (int number = strips.first; number < strips.last; ++number) {
    const Strip& strip = pass.strip(number);
    pass.forEachSegment(number, [&](const Patch& patch, const Extent3& box) {
      // A patch's parts in strips that follow along axis 1 are joined, to copy in long spans.
      const Part part{&patch, box, strip.own && patch.leaf >= 0};
      auto at = static_cast<int>(parts.size());
      if (strips.last > strips.first + 1) {
        int& last = lastPart.try_emplace(&patch, at).first->second;
        const bool follows =
            last < at && parts[last].counted == part.counted &&
            parts[last].box.hi[1] == box.lo[1] &&
            parts[last].box.enclose(box).count() == parts[last].box.count() + box.count();
        at = last = follows ? last : at;
      }
      if (at == static_cast<int>(parts.size()))
        parts.push_back(part);
      parts[at].box = parts[at].box.enclose(box);
      const Extent3 keys = box.coarsen(program.grid.edge());
      touched.push_back(
          {at, strip.firstBlock - firstBlock + keys.lo[0] - strip.key[0], keys.size(0)});
      sourceCount += keys.size(0);
    });
  }
  std::vector<Segment> segments;
  for (const Part& part : parts)
    segments
        .emplace_back(
            packSegment(*part.patch, part.box, program.grid.blockSize(), staging, findResident))
        .counted = part.counted;

  LoadBatch batch = packSegments(program, segments, firstBlock, blocks, fields, staging);
  const auto firstSource = staging.take<int>(blocks + 1);
  const auto sources = staging.take<int>(sourceCount);
  batch.firstSource = firstSource.read;
  batch.sources = sources.read;
  if (!staging.measuring()) {
    // A counting sort by block. Filling each range from its end leaves firstSource at its start.
    int* const ends = firstSource.filled;
    std::fill_n(ends, blocks + 1, 0);
    for (const Touched& span : touched)
      std::for_each_n(ends + span.firstBlock, span.blocks, [](int& count) { ++count; });
    std::partial_sum(ends, ends + blocks + 1, ends);
    for (auto span = touched.rbegin(); span != touched.rend(); ++span)
      std::for_each_n(ends + span->firstBlock, span->blocks,
                      [&](int& end) { sources.filled[--end] = span->segment; });
  }
  return batch;
}

} // namespace eddyline
