#include "Operators/Average/AddByValues.h"
#include "Run/ThisContext.h"

namespace eddyline::average {

/// The blocks of a pass, sorted by their bins. They are cut into groups where the bin changes, and
/// at each multiple of `groupSize`. A bin's first group adds to it, and the others to `parts`.
struct Groups {
  const std::uint64_t* blocks; ///< The bin in the high half, and the block in the low.
  std::int64_t count, groupSize;
  const std::int64_t* starts;
  double *bins, *parts;
  BinPlaces places;

  EDDYLINE_HD std::int64_t binOf(std::int64_t i) const {
    return static_cast<std::int64_t>(blocks[i] >> 32);
  }
  EDDYLINE_HD bool startsBin(std::int64_t i) const { return i == 0 || binOf(i - 1) != binOf(i); }
  EDDYLINE_HD bool startsGroup(std::int64_t i) const { return i % groupSize == 0 || startsBin(i); }
};

/// An item is one sample of the blocks of one group. With a number of `Components` that is not 0,
/// it keeps its record in registers.
template <class Shape, int Components>
struct AddSamples {
  PassView pass;
  FieldRef values;
  MaskView<Shape> counted;
  Groups groups;
  Record record;
  Weighing weighing;
  bool byVolume;

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const std::int64_t first = groups.starts[item / Shape::size];
    const auto offset = static_cast<int>(item % Shape::size);
    const int place = groups.places.numberOf(Shape::local(offset)), stride = groups.places.count();
    if (place < 0)
      return;
    const std::int64_t each = std::int64_t{record.size()} * stride;
    double* const bin =
        place + (groups.startsBin(first) ? groups.bins + groups.binOf(first) * each
                                         : groups.parts + first / groups.groupSize * each);
    if constexpr (Components == 0) {
      addGroup(first, offset, record, bin, stride);
    } else {
      constexpr Record whole{Components, true};
      constexpr int size = whole.size();
      double sums[size];
      EDDYLINE_UNROLL
      for (int i = 0; i < size; ++i)
        sums[i] = i < record.size() ? bin[i * stride] : 0;
      addGroup(first, offset, whole, sums, 1);
      EDDYLINE_UNROLL
      for (int i = 0; i < size; ++i)
        if (i < record.size())
          bin[i * stride] = sums[i];
    }
  }

  EDDYLINE_HD void addGroup(std::int64_t first, int offset, Record kept, double* sums,
                            int stride) const {
    const std::int64_t end =
        smaller(first - first % groups.groupSize + groups.groupSize, groups.count);
    for (std::int64_t i = first; i < end && groups.binOf(i) == groups.binOf(first); ++i) {
      const Slot slot{static_cast<int>(groups.blocks[i] & ~0U), offset};
      Values<double, larger(Components, 1)> loaded;
      for (int c = 0; c < Components; ++c)
        loaded[c] = valueAt<Shape>(values, slot, c);
      if (!counted[slot])
        continue;
      const double weight = weighing.at<Shape>(values, slot);
      const double volume =
          weight *
          volumeAt<Shape>(pass, pass.mapping.latticeOf(pass.topology.keys[slot.block]), slot);
      kept.add(sums, stride, [&](int entry) {
        const int c = entry - Record::firstMean;
        return entry == Record::count ? 1
               : c < 0                ? (byVolume || entry == Record::volume ? volume : weight)
               : c >= kept.components ? 0
               : Components > 0       ? loaded[smaller(c, Components - 1)]
                                      : valueAt<Shape>(values, slot, c);
      });
    }
  }
};

template <class Context>
BlockGrid<3> makeSums(const Context& context, const GridBinning& binning, Record record) {
  BlockGrid<3> sums(context, context.upload(binning.keys), binning.places.count(), 0);
  const std::size_t bins = binning.keys.size() * binning.places.count();
  sums.addField(context, {record.size(), ScalarType::float64}, bins);
  context.clear(entriesOf(sums), bins * record.size());
  return sums;
}

template <class Shape, class Context>
void addPassOf(const Context& context, const PassView& pass, const FieldRef& values,
               const GridBinning& binning, Record record, Weighing weighing,
               const BlockGrid<3>& sums) {
  const Buffer<Binning> uploaded = context.upload(binning.lattices);
  const Binning* const lattices = uploaded.data();
  const auto maskMemory = context.template allocate<std::uint32_t>(std::size_t{Shape::maskWords} *
                                                                   pass.topology.blocks);
  const MaskView<Shape> counted{maskMemory.data()};
  const bool countsCopies = binning.countsCopies;
  context.forEach(maskMemory.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Index3 key = pass.topology.keys[i / Shape::maskWords];
    const Extent3 box = lattices[&pass.mapping.latticeOf(key) - pass.mapping.lattices].counted;
    counted.words[i] = pass.valid[i] & (countsCopies ? ~0U : pass.owned[i]) &
                       bitsIn<Shape>(box, key, static_cast<int>(i % Shape::maskWords) * 32);
  });
  uncover(context, pass, counted, binning.covered);

  const TopologyView<3> bins = sums.topology();
  const Index3 averaged = binning.averaged;
  const auto binOf = [=] EDDYLINE_LAMBDA(std::int64_t block) -> int {
    const Index3 key = pass.topology.keys[block];
    const Index3 first = lattices[&pass.mapping.latticeOf(key) - pass.mapping.lattices].firstKey;
    return pass.ownKeys.contains(key) ? bins.find(binKeyOf(key, averaged, first)) : noBlock;
  };
  const Buffer<std::uint64_t> blocks = select<std::uint64_t>(
      context, pass.topology.blocks,
      [=] EDDYLINE_LAMBDA(std::int64_t block) { return binOf(block) != noBlock; },
      [=] EDDYLINE_LAMBDA(std::int64_t block) {
        return static_cast<std::uint64_t>(binOf(block)) << 32 | block;
      });
  const auto count = static_cast<std::int64_t>(blocks.size());
  const bool isAveraged = averaged != Index3{};
  if (isAveraged)
    sort(context, blocks.data(), count);

  const auto groupSize = larger<std::int64_t>(32, static_cast<std::int64_t>(std::sqrt(count) / 2));
  const int stride = binning.places.count();
  const std::int64_t each = std::int64_t{record.size()} * stride;
  const auto parts =
      context.template allocate<double>(isAveraged ? ceilDiv(count, groupSize) * each : 0);
  context.clear(parts.data(), parts.size());
  Groups groups{blocks.data(),   count,        groupSize,     nullptr,
                entriesOf(sums), parts.data(), binning.places};
  const Buffer<std::int64_t> starts = select<std::int64_t>(
      context, count, [=] EDDYLINE_LAMBDA(std::int64_t i) { return groups.startsGroup(i); },
      [] EDDYLINE_LAMBDA(std::int64_t i) { return i; });
  groups.starts = starts.data();

  const auto items = static_cast<std::int64_t>(starts.size()) * Shape::size;
  if (record.components == 1)
    context.forEach(
        items, AddSamples<Shape, 1>{pass, values, counted, groups, record, weighing, isAveraged});
  else if (record.components == 3)
    context.forEach(
        items, AddSamples<Shape, 3>{pass, values, counted, groups, record, weighing, isAveraged});
  else
    context.forEach(
        items, AddSamples<Shape, 0>{pass, values, counted, groups, record, weighing, isAveraged});

  context.forEach(isAveraged ? starts.size() * stride : 0, [=] EDDYLINE_LAMBDA(std::int64_t item) {
    const std::int64_t first = groups.starts[item / stride], bin = groups.binOf(first);
    const std::int64_t place = item % stride;
    for (std::int64_t part = first / groupSize + 1;
         groups.startsBin(first) && part * groupSize < count &&
         groups.binOf(part * groupSize) == bin;
         ++part)
      record.add(groups.bins + bin * each + place, stride,
                 [&](int entry) { return groups.parts[part * each + entry * stride + place]; });
  });
  context.synchronise();
}

template <class Context>
void addPass(const Context& context, const SinkPass& pass, const GridBinning& binning,
             Record record, Weighing weighing, const BlockGrid<3>& sums) {
  (pass.planar ? addPassOf<PlaneBlock, Context>
               : addPassOf<VolumeBlock, Context>)(context, pass, pass.written[0], binning, record,
                                                  weighing, sums);
}

template <class Context>
std::vector<double> collapse(Run& run, const Context& context, const GridInput& grid,
                             const GridBinning& binning, Record record, const BlockGrid<3>& sums) {
  const Index3 edge = grid.edge(),
               merged = Index3::filled(1) + (edge - Index3::filled(1)) * binning.averaged;
  const Extent3 kept = Extent3::ofSize(edge).coarsen(merged), along = Extent3::ofSize(merged);
  const BinPlaces places = binning.places;
  const std::int64_t bins = kept.count() * sums.topology().blocks, size = places.count();
  const auto memory = context.template allocate<double>(bins * record.size());
  double* const out = memory.data();
  const double* const entries = entriesOf(sums);
  context.clear(out, memory.size());
  context.forEach(bins, [=] EDDYLINE_LAMBDA(std::int64_t bin) {
    const double* const first = entries + bin / kept.count() * record.size() * size;
    const Index3 corner = kept.point(bin % kept.count());
    for (std::int64_t i = 0; i < along.count(); ++i)
      if (const int place = places.numberOf(corner + along.point(i)); place >= 0)
        record.add(out + bin * record.size(), 1,
                   [&](int entry) { return first[entry * size + place]; });
  });
  std::vector<double> records;
  append(run, context, records, memory);
  return records;
}

/// An item is a sample.
template <class Shape>
struct Spread {
  SpreadStencil stencil;
  StageArgs args;

  EDDYLINE_HD const double* recordOf(Slot slot) const {
    const Index3 key = args.topology.keys[slot.block];
    const int offset = slot.offset;
    const std::int64_t size = stencil.record.size();
    if (ValueBins bins = stencil.byValues; bins.variables > 0) {
      for (int i = 0; i < 2; ++i)
        bins.axes[i].edges = args.table<double>(stencil.edges[i]);
      const int bin = bins.binsOf<Shape, 1>(args, args.input, slot, 1)[0];
      return bin < 0 ? nullptr : args.table<double>(stencil.records) + bin * size;
    }
    if (stencil.inBlocks != nullptr) {
      const int block = stencil.blocks.find(key),
                place = stencil.places.numberOf(Shape::local(offset));
      return block == noBlock || place < 0
                 ? nullptr
                 : stencil.inBlocks + block * size * stencil.places.count() + place;
    }
    const Binning& bins =
        args.table<Binning>(stencil.lattices)[&args.mapping.latticeOf(key) - args.mapping.lattices];
    const IndexTransform& toBins = bins.toBins;
    const Index3 at = Shape::sampleAt(key, offset);
    const Index3 bin = Index3::generate([&](int axis) {
      const int index = at[toBins.axes[axis]] + toBins.shift[axis], last = bins.size[axis] - 1;
      const bool wraps = bins.period[axis] > 0 && (index < 0 || index > last);
      return smaller(larger(wraps ? floorMod(index, bins.period[axis]) : index, 0), last);
    });
    return args.table<double>(stencil.records) +
           (bins.firstRecord + FlatIndex<3>::over(Extent3::ofSize(bins.size))(bin)) * size;
  }

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const Slot slot = slotAt<Shape>(item, args.firstBlock);
    const double* const sums =
        stencil.atInvalid || MaskView<Shape>{args.valid}[slot] ? recordOf(slot) : nullptr;
    for (int c = 0; c < args.outputs[0].components; ++c)
      args.outputs[0].plane<Shape, double>(slot.block, c)[slot.offset] =
          sums == nullptr ? args.fill
                          : stencil.record.result(
                                sums, stencil.inBlocks != nullptr ? stencil.places.count() : 1,
                                args.table<int>(stencil.entries)[c], stencil.volumeUnit, args.fill);
  }
};

template <class Context>
void sweep(const Context& context, const SpreadStencil& stencil, const StageArgs& args) {
  if (args.planar)
    context.forEach(std::int64_t{args.blocks} * PlaneBlock::size,
                    Spread<PlaneBlock>{stencil, args});
  else
    context.forEach(std::int64_t{args.blocks} * VolumeBlock::size,
                    Spread<VolumeBlock>{stencil, args});
}

template BlockGrid<3> makeSums(const ThisContext&, const GridBinning&, Record);
template void addPass(const ThisContext&, const SinkPass&, const GridBinning&, Record, Weighing,
                      const BlockGrid<3>&);
template std::vector<double> collapse(Run&, const ThisContext&, const GridInput&,
                                      const GridBinning&, Record, const BlockGrid<3>&);
template std::vector<double> recordsByValues(Run&, const ThisContext&, const SinkPass&, ValueBins,
                                             Record, Weighing);
template void sweep(const ThisContext&, const SpreadStencil&, const StageArgs&);

} // namespace eddyline::average
