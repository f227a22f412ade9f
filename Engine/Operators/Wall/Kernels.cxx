#include "Operators/Wall/Facets.h"
#include "Run/Reduce/Counted.h"
#include "Run/ThisContext.h"

namespace eddyline::wall {

/// The counted samples that have an invalid neighbour.
template <class Shape, class Context>
Buffer<Slot> findEdgeSamples(const Context& context, const PassView& pass, const Boxes& covered) {
  const Buffer<std::uint32_t> mask = countedMask<Shape>(context, pass, false, covered);
  std::uint32_t* const words = mask.data();
  const Ranges ranges = makeRanges(context, mask.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Slot first = slotAt<Shape>(32 * i);
    const StarValidity<Shape> validity{{pass.valid},
                                       BlockStar<Shape>::around(pass.topology, first.block)};
    return countBits(words[i] &= validity.edgesOfWord(first.offset, 1));
  });
  Buffer<Slot> found = context.template allocate<Slot>(ranges.total);
  Slot* const slots = found.data();
  const std::int64_t* const starts = ranges.starts.data();
  context.forEach(mask.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    Slot* next = slots + starts[i];
    for (std::uint32_t bits = words[i]; bits != 0; bits &= bits - 1)
      *next++ = slotAt<Shape>(32 * i + lowestBit(bits));
  });
  return found;
}

template <class Context>
bool hasGaps(const Context& context, const PassView& pass) {
  const std::int64_t words = std::int64_t{pass.topology.blocks} *
                             (pass.planar ? +PlaneBlock::maskWords : +VolumeBlock::maskWords);
  const std::uint32_t* const gaps = pass.gaps;
  return reduce(context, words, std::int64_t{0}, Plus{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
           return std::int64_t{countBits(gaps[i])};
         }) > 0;
}

/// An item is one of the `slots`. Without `faces` it counts the sample's faces into `starts`.
struct FaceWriter {
  StageArgs args;
  WallFinder finder;
  Search search;
  const Slot* slots;
  const FieldRef* inputs; ///< Those that are carried.
  int components;         ///< Of all of those.
  std::int64_t* starts;
  int* crossesLevels;
  Face* faces = nullptr;
  PolygonCorner* corners = nullptr;
  double* carried = nullptr;

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const Sample sample{args, args.mapping.latticeOf(args.topology.keys[slots[item].block]),
                        slots[item]};
    Facets facets(finder, search, sample);
    std::int64_t next = faces != nullptr ? starts[item] : 0;
    facets.forEach([&](const Facet& facet) {
      if (faces != nullptr)
        write(facets, facet, sample, next);
      ++next;
    });
    if (faces == nullptr)
      starts[item] = next;
    if (facets.crossesLevels)
      atomic::store(crossesLevels, 1);
  }

  EDDYLINE_HD_OUTLINE void write(const Facets& facets, Facet facet, Sample nearest,
                                 std::int64_t number) const {
    double pressure = 0;
    faces[number] =
        facets.measure(facet, search.hasPressure ? inputs[0] : FieldRef{}, pressure, nearest.slot);
    for (int i = 0; i < facet.corners; ++i)
      corners[number * facet.corners + i] = facet.at[i];
    double* values = carried + number * components;
    for (int input = 0; input < search.carried; ++input)
      for (int c = 0; c < inputs[input].components; ++c)
        *values++ = input == 0 && search.hasPressure ? pressure : nearest.read(inputs[input], c);
  }
};

template <class Context>
void findFaces(Run& run, const Context& context, const SinkPass& pass, const Search& search,
               Faces& found) {
  const auto fieldOf = [&](int number) { return number < 0 ? FieldRef{} : pass.fields[number]; };
  StageArgs args{
      pass, fieldOf(search.velocity.field), {}, {}, NAN, 0, 0, nullptr, pass.validOrBorrowed};
  args.valid = search.velocity.valid < 0
                   ? pass.validOrBorrowed
                   : static_cast<std::uint32_t*>(fieldOf(search.velocity.valid).data);
  const Buffer<Slot> slots =
      (pass.planar ? findEdgeSamples<PlaneBlock, Context>
                   : findEdgeSamples<VolumeBlock, Context>)(context, args,
                                                            run.levelsOf(pass.grid).coveredSamples);
  const auto count = static_cast<std::int64_t>(slots.size());
  found.hasGaps = found.hasGaps || hasGaps(context, pass);

  const std::vector<FieldRef> inputs(pass.fields.begin() + 1,
                                     pass.fields.begin() + 1 + search.carried);
  int components = 0;
  for (const FieldRef& input : inputs)
    components += input.components;
  const Buffer<FieldRef> listed = context.upload(inputs);
  const Buffer<int> crosses = context.upload(std::vector{0});
  const auto starts = context.template allocate<std::int64_t>(count + 1);
  context.clear(starts.data() + count, 1);
  FaceWriter writer{args,          {search.walls, fieldOf(search.walls.distance)},
                    search,        slots.data(),
                    listed.data(), components,
                    starts.data(), crosses.data()};
  context.forEach(count, writer);
  exclusiveSum(context, starts.data(), count + 1);
  const std::int64_t total = context.read(starts.data() + count);
  found.crossesLevels = found.crossesLevels || context.read(crosses.data()) != 0;
  if (total == 0)
    return;

  const auto faces = context.template allocate<Face>(total);
  const auto corners =
      context.template allocate<PolygonCorner>(total * (pass.planar                  ? 2
                                                        : search.walls.distance >= 0 ? 3
                                                                                     : 4));
  const auto carried = context.template allocate<double>(total * components);
  writer.faces = faces.data();
  writer.corners = corners.data();
  writer.carried = carried.data();
  context.forEach(count, writer);
  append(run, context, found.faces, faces);
  append(run, context, found.corners, corners);
  append(run, context, found.carried, carried);
}

template <class Context>
std::vector<double> readSamples(Run& run, const Context& context, const SinkPass& pass,
                                const std::vector<int>& samples) {
  int size = 0, first = 0;
  for (const FieldRef& field : pass.written)
    size += field.components;
  const Buffer<int> wanted = upload(run, context, samples.data(), samples.size());
  const auto buffer = context.template allocate<double>(samples.size() * size);
  const int* const numbers = wanted.data();
  const std::uint32_t* const valid = pass.validOrBorrowed;
  for (const FieldRef field : pass.written) {
    double* const out = buffer.data() + std::exchange(first, first + field.components);
    context.forEach(samples.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      for (int c = 0; c < field.components; ++c)
        out[i * size + c] = hasBit(valid, numbers[i])
                                ? valueAt<VolumeBlock>(field, slotAt<VolumeBlock>(numbers[i]), c)
                                : NAN;
    });
  }
  std::vector<double> values;
  append(run, context, values, buffer);
  return values;
}

template void findFaces(Run&, const ThisContext&, const SinkPass&, const Search&, Faces&);
template std::vector<double> readSamples(Run&, const ThisContext&, const SinkPass&,
                                         const std::vector<int>&);

} // namespace eddyline::wall
