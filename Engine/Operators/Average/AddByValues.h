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

/// An item is a sample. With `kept`, it leaves its bin and weight there.
template <class Shape>
struct WeighSamples {
  PassView pass;
  FieldRef values;
  MaskView<Shape> counted;
  ValueBins bins;
  Weighing weighing;
  BinnedSample* kept;

  EDDYLINE_HD void operator()(std::int64_t item, TallyAdder<2>& add) const {
    const Slot slot = slotAt<Shape>(item);
    BinnedSample sample{counted[slot] ? bins.binOf<Shape>(pass, values, slot) : -1, 0};
    if (sample.bin >= 0)
      sample.weight =
          weighing.at<Shape>(values, slot) *
          volumeAt<Shape>(pass, pass.mapping.latticeOf(pass.topology.keys[slot.block]), slot);
    if (sample.weight > 0)
      add(sample.bin, {{sample.weight, 1}});
    if (kept != nullptr)
      kept[item] = sample;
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
  const Buffer<double> weights =
      tally<2>(context, count, bins.count(),
               WeighSamples<Shape>{pass,
                                   pass.written[0],
                                   {counted.data()},
                                   bins,
                                   weighing,
                                   record.components > 0 ? kept.data() : nullptr});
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
