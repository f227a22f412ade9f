// Finds the weights of a graph where they will be used. The few samples that read more than their
// neighbours have theirs summed up on the host.
#include "Domain/Unstructured/Fit.h"
#include "Domain/Unstructured/Weights.h"
#include "Grid/Error.h"
#include "Grid/Select.h"
#include "Run/ThisContext.h"

#include <limits>

namespace eddyline {

/// Writes the weights of a sample's neighbours. Returns true instead if it needs further samples.
template <class Real>
struct WeighNeighbours {
  GraphView graph;
  Vector<Real>* factors;

  __attribute__((flatten)) EDDYLINE_HD bool operator()(std::int64_t sample) const {
    const int first = graph.neighbours.starts[sample], end = graph.neighbours.starts[sample + 1];
    const Vicinity near(graph, nullptr, static_cast<int>(sample));
    const LinearFit fit = LinearFit::around(near);
    if (!fit.isUsable || fit.rings > 1 || fit.isOneSided)
      return end > first;
    for (int i = first; i < end; ++i) {
      const Vector<double> way = near.wayTo(graph.neighbours.items[i]);
      factors[i] =
          dot(way, way) > 0 ? roundedTo<Real>(near.toWorld(fit.weightOf(way))) : Vector<Real>{};
    }
    return false;
  }
};

/// The terms of the samples that read more than their neighbours, in a context.
template <class Real>
struct WideTerms {
  Buffer<std::int64_t> starts;
  Buffer<WeightTerm<Real>> terms;

  template <class Context>
  WideTerms(const Context& context, const WeightsRequest& request,
            const std::vector<int>& samples) {
    constexpr std::size_t each = 1024;
    std::vector<WeightTerms<Real>> parts(ceilDiv(samples.size(), each));
    parallelFor(request.threads, parts.size(), [&](std::size_t i) {
      parts[i] = {request.onHost,
                  {&samples[i * each], samples.data() + std::min(samples.size(), (i + 1) * each)}};
    });
    std::vector<std::int64_t> firsts{0};
    for (const WeightTerms<Real>& part : parts)
      for (const int count : part.counts)
        firsts.push_back(firsts.back() + count);
    request.makeRoom(firsts.size() * sizeof firsts[0] + firsts.back() * sizeof(WeightTerm<Real>));
    starts = context.upload(firsts);
    terms = context.template allocate<WeightTerm<Real>>(firsts.back());
    parallelFor(request.threads, parts.size(), [&](std::size_t i) {
      context.copy(terms.data() + firsts[i * each], parts[i].terms.data(), parts[i].terms.size());
    });
    context.synchronise();
  }
};

template <class Real, class Context>
GradientWeights findWeightsAs(const Context& context, const WeightsRequest& request) {
  const ListsView neighbours = request.graph.neighbours;
  const int samples = request.graph.samples;
  const std::size_t bytes = request.onHost.neighbours.starts[samples] * sizeof(Vector<Real>);
  request.makeRoom(bytes + 12 * std::size_t{1} * samples);
  GradientWeights narrow{{}, {}, context.template allocate<std::byte>(bytes), request.inDouble};
  auto* const ofNeighbours = reinterpret_cast<Vector<Real>*>(narrow.factors.data());
  const Buffer<int> listed =
      select<int>(context, samples, WeighNeighbours<Real>{request.graph, ofNeighbours},
                  [] EDDYLINE_LAMBDA(std::int64_t sample) { return static_cast<int>(sample); });
  if (listed.size() == 0)
    return narrow;

  const WideTerms<Real> wide(context, request, context.download(listed.data(), listed.size()));
  const auto count = static_cast<std::int64_t>(listed.size());
  const int* const wideSamples = listed.data();
  const std::int64_t* const wideStarts = wide.starts.data();
  const auto placeAmongWide = [=] EDDYLINE_LAMBDA(std::int64_t sample) {
    const std::int64_t place = rangeOf(wideSamples, count, sample);
    return wideSamples[place] == sample ? place : -1;
  };
  const Ranges ranges = makeRanges(context, samples, [=] EDDYLINE_LAMBDA(std::int64_t sample) {
    const std::int64_t place = placeAmongWide(sample);
    return place >= 0 ? wideStarts[place + 1] - wideStarts[place] : neighbours[sample].size();
  });
  if (ranges.total > std::numeric_limits<int>::max())
    fail("The gradients of a mesh read over 2^31 neighbours on one rank. Use more ranks.");
  request.makeRoom((samples + 1 + ranges.total) * sizeof(int) +
                   ranges.total * sizeof(Vector<Real>));
  GradientWeights all{
      context.template allocate<int>(samples + 1), context.template allocate<int>(ranges.total),
      context.template allocate<std::byte>(ranges.total * sizeof(Vector<Real>)), request.inDouble};
  const std::int64_t* const firsts = ranges.starts.data();
  const WeightTerm<Real>* const terms = wide.terms.data();
  int *const starts = all.starts.data(), *const others = all.others.data();
  auto* const factors = reinterpret_cast<Vector<Real>*>(all.factors.data());
  context.forEach(samples + 1, [=] EDDYLINE_LAMBDA(std::int64_t sample) {
    starts[sample] = static_cast<int>(firsts[sample]);
    const std::int64_t place = placeAmongWide(sample);
    std::int64_t from = place >= 0 ? wideStarts[place] : neighbours.starts[sample];
    for (std::int64_t i = firsts[sample]; sample < samples && i < firsts[sample + 1]; ++i, ++from) {
      others[i] = place >= 0 ? terms[from].other : neighbours.items[from];
      factors[i] = place >= 0 ? terms[from].weight : ofNeighbours[from];
    }
  });
  return all;
}

template <class Context>
GradientWeights findWeights(const Context& context, const WeightsRequest& request) {
  return request.inDouble ? findWeightsAs<double>(context, request)
                          : findWeightsAs<float>(context, request);
}

template GradientWeights findWeights(const ThisContext&, const WeightsRequest&);

} // namespace eddyline
