// What stitching needs to know of a pass: masks first, and then the few samples they single out.
#pragma once

#include "Run/Mesh/PointWriter.h"
#include "Run/Reduce/Counted.h"

namespace eddyline {

/// Leaves out a block if it and all around it are full of own cubes that start at no `borders`.
template <class Shape, class Context>
std::vector<RimBlock> findRimBlocks(const Context& context, const PassView& pass,
                                    const std::uint32_t* above, const Boxes& borders) {
  const Buffer<std::uint32_t> buffer = countedMask<Shape>(context, pass, true, borders);
  const MaskView<Shape> inner{buffer.data()};
  const Buffer<RimBlock> rims = select<RimBlock>(
      context, pass.topology.blocks,
      [=] EDDYLINE_LAMBDA(std::int64_t number) {
        const auto block = static_cast<int>(number);
        constexpr int around = fullNeighbours<activeAxes<Shape>>;
        bool isInner = true;
        for (int way = 0; way < around && isInner; ++way) {
          const int next = pass.topology.moved(
              block, fullNeighbourWay<3>(way + (fullNeighbours<3> - around) / 2));
          isInner = next != noBlock && inner.count(next) == Shape::size;
        }
        return !isInner && MaskView<Shape>{pass.owned}.count(block) > 0;
      },
      [=] EDDYLINE_LAMBDA(std::int64_t block) {
        RimBlock rim{pass.topology.keys[block], 0, {}, {}, {}};
        for (int word = 0; word < Shape::maskWords; ++word) {
          const std::int64_t i = block * Shape::maskWords + word;
          rim.there[word] = pass.valid[i] & pass.owned[i];
          rim.above[word] = rim.there[word] & above[i];
          rim.hidden[word] = pass.hiddenCells[i] & pass.owned[i];
          rim.sides |= (rim.above[word] != 0 ? sideAbove : 0) |
                       (rim.above[word] != rim.there[word] ? sideBelow : 0);
        }
        return rim;
      });
  return context.download(rims.data(), rims.size());
}

/// As Contourer::describe().
template <class Shape, class Context>
std::vector<double> describeSamples(const Context& context, const EndReader<Shape>& ends,
                                    const std::vector<PointArray>& arrays, int recordSize,
                                    const std::vector<Index3>& samples) {
  const Buffer<Index3> sought = context.upload(samples);
  const Buffer<PointArray> uploaded = context.upload(arrays);
  const Buffer<Slot> found = context.template allocate<Slot>(samples.size());
  const Index3* const at = sought.data();
  Slot* const slots = found.data();
  const Ranges starts = makeRanges(context, samples.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    slots[i] = {ends.pass.topology.find(Shape::keyOf(at[i])), Shape::offsetOf(at[i])};
    return MaskView<Shape>{ends.pass.owned}[slots[i]] ? recordSize : 0;
  });
  const Buffer<double> records = context.template allocate<double>(starts.total);
  const PointArrays all{uploaded.data(), static_cast<int>(arrays.size()), false};
  const std::int64_t* const first = starts.starts.data();
  double* const out = records.data();
  context.forEach(samples.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    if (first[i + 1] == first[i])
      return;
    double* next = out + first[i];
    *next++ = static_cast<double>(i);
    const End end = ends([&](Index3 by) { return moved<Shape>(ends.pass.topology, slots[i], by); });
    memcpy(next, &end, sizeof end);
    next += sizeof end / sizeof(double);
    for (const PointArray* array = all.arrays; array != all.arrays + all.count; ++array)
      for (int c = 0; c < array->tuples.components && array->kind == PointArray::interpolated; ++c)
        *next++ = valueAt<Shape>(array->source, slots[i], c);
  });
  return context.download(records.data(), records.size());
}

} // namespace eddyline
