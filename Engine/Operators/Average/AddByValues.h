// Sums the samples of a pass into bins of their values.
#pragma once

#include "Operators/Average/Sums.h"
#include "Run/Reduce/Counted.h"
#include "Run/Reduce/Tally.h"

namespace eddyline::average {

struct BinnedSample {
  int bin; ///< -1 if the sample does not count.
  double weight;
};

/// An item is a block's row. With `kept`, it leaves its samples' bins and weights there.
template <class Shape, bool Irregular>
struct WeighSamples {
  PassView pass;
  FieldRef values;
  MaskView<Shape> counted;
  ValueBins bins;
  Weighing weighing;
  BinnedSample* kept;

  __attribute__((flatten)) EDDYLINE_HD void operator()(std::int64_t item,
                                                       TallyAdder<2>& add) const {
    constexpr int width = Shape::edge(0);
    const Slot first = slotAt<Shape>(item * width);
    const std::uint32_t bits = counted.bits(first, width);
    if (bits == 0 && kept == nullptr)
      return;
    const Index3 key = pass.topology.keys[first.block];
    const MappedLattice& lattice = pass.mapping.latticeOf(key);
    const Values<int, width> numbers = bins.binsOf<Shape, width>(pass, values, first, bits);
    const RowVolume volumes(pass.mapping, lattice, Shape::sampleAt(key, first.offset));
    EDDYLINE_UNROLL
    for (int x = 0; x < width; ++x) {
      const Slot slot{first.block, first.offset + x};
      BinnedSample sample{numbers[x], 0};
      if (sample.bin >= 0)
        sample.weight =
            weighing.at<Shape>(values, slot) *
            (Irregular ? irregularVolume<Shape>(pass, lattice, slot, true) : volumes(x));
      if (sample.weight > 0)
        add(sample.bin, {{sample.weight, 1}});
      if (kept != nullptr)
        kept[item * width + x] = sample;
    }
  }
};

/// Sums one component, or the product of two components' distances from their bins' means. Going
/// about those is what makes a large offset in the data harmless.
template <class Shape>
struct SumSamples {
  FieldRef values;
  const BinnedSample* samples;
  const double* records;
  int size, a, b; ///< A record's size, and the components. `b` is -1 for the first kind of sum.

  EDDYLINE_HD void operator()(std::int64_t item, TallyAdder<1>& add) const {
    const BinnedSample sample = samples[item];
    if (sample.bin < 0)
      return;
    const double* const means = records + std::int64_t{sample.bin} * size + Record::firstMean;
    const auto apart = [&](int c) {
      return valueAt<Shape>(values, slotAt<Shape>(item), c) - means[c];
    };
    add(sample.bin, {{sample.weight * apart(a) * (b >= 0 ? apart(b) : 1)}});
  }
};

template <class Shape, class Context>
Buffer<double> sumByValues(const Context& context, const SinkPass& pass, const Boxes& covered,
                           const ValueBins& bins, Record record, Weighing weighing) {
  const std::int64_t count = std::int64_t{pass.topology.blocks} * Shape::size;
  const int size = record.size();
  const Buffer<std::uint32_t> counted = countedMask<Shape>(context, pass, false, covered);
  const auto kept = context.template allocate<BinnedSample>(record.components > 0 ? count : 0);
  Buffer<double> buffer = context.template allocate<double>(std::size_t{1} * bins.count() * size);
  double* const records = buffer.data();
  context.clear(records, buffer.size());
  const auto weigh = [&](auto irregular) {
    return tally<2>(context, count / Shape::edge(0), bins.count(),
                    WeighSamples<Shape, decltype(irregular)::value>{
                        pass,
                        pass.written[0],
                        {counted.data()},
                        bins,
                        weighing,
                        record.components > 0 ? kept.data() : nullptr});
  };
  const Buffer<double> weights =
      hasIrregularVolumes(pass) ? weigh(std::true_type{}) : weigh(std::false_type{});
  const double* const pairs = weights.data();
  context.forEach(bins.count(), [=] EDDYLINE_LAMBDA(std::int64_t bin) {
    records[bin * size + Record::weight] = records[bin * size + Record::volume] = pairs[2 * bin];
    records[bin * size + Record::count] = pairs[2 * bin + 1];
  });

  // Each mean is found twice. The second time adds what the first has rounded away.
  std::vector<std::pair<int, int>> entries;
  for (int c = 0; c < 2 * record.components; ++c)
    entries.emplace_back(c / 2, -1);
  for (int b = 0; b < record.components && record.withPairs; ++b)
    for (int a = 0; a <= b; ++a)
      entries.emplace_back(a, b);
  for (const std::pair<int, int>& of : entries) {
    const bool isMean = of.second < 0;
    const int entry = isMean ? Record::firstMean + of.first : record.pair(of.first, of.second);
    const Buffer<double> table = tally<1>(
        context, count, bins.count(),
        SumSamples<Shape>{pass.written[0], kept.data(), records, size, of.first, of.second});
    const double* const sums = table.data();
    context.forEach(bins.count(), [=] EDDYLINE_LAMBDA(std::int64_t bin) {
      double* const own = records + bin * size;
      if (own[Record::weight] > 0)
        own[entry] += sums[bin] / (isMean ? own[Record::weight] : 1);
    });
  }
  return buffer;
}

template <class Context>
std::vector<double> recordsByValues(Run& run, const Context& context, const SinkPass& pass,
                                    ValueBins bins, Record record, Weighing weighing) {
  Buffer<double> edges[2];
  for (int i = 0; i < bins.variables; ++i) {
    edges[i] = upload(run, context, bins.axes[i].edges, bins.axes[i].count + 1);
    bins.axes[i].edges = edges[i].data();
  }
  const Boxes& covered = run.levelsOf(pass.grid).coveredSamples;
  std::vector<double> records;
  append(run, context, records,
         pass.planar ? sumByValues<PlaneBlock>(context, pass, covered, bins, record, weighing)
                     : sumByValues<VolumeBlock>(context, pass, covered, bins, record, weighing));
  return records;
}

} // namespace eddyline::average
