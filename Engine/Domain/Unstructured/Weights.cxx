#include "Domain/Unstructured/Weights.h"

#include "Domain/Unstructured/Fit.h"

#include <map>

namespace eddyline {
namespace {

/// The weights of a sample that reads more than its neighbours, by the other samples.
std::map<int, Vector<double>> wideWeights(const GraphView& graph, std::int64_t sample) {
  std::map<int, Vector<double>> weights;
  const Vicinity near(graph, nullptr, static_cast<int>(sample));
  forEachWeight(near, LinearFit::around(near), [&](int other, const Vector<double>& more) {
    weights[other] = weights[other] + more;
  });
  return weights;
}

template <class Real>
void findWeights(const GraphView& graph, int threads, GradientWeights& found) {
  const auto factorsFor = [&](std::int64_t count) {
    found.factors = HostArray<std::byte>(count * sizeof(Vector<Real>));
    return reinterpret_cast<Vector<Real>*>(found.factors.data());
  };
  const auto rounded = [](const Vector<double>& weight) {
    return Vector<Real>{{Real(weight[0]), Real(weight[1]), Real(weight[2])}};
  };
  const int* const starts = graph.neighbours.starts;
  Vector<Real>* const ofNeighbours = factorsFor(starts[graph.samples]);
  const HostArray<bool> isWide(
      graph.samples, threads, [&](std::int64_t sample) __attribute__((flatten)) {
        const Vicinity near(graph, nullptr, static_cast<int>(sample));
        const LinearFit fit = LinearFit::around(near);
        for (int i = starts[sample]; i < starts[sample + 1]; ++i)
          if (const Vector<double> way = near.wayTo(graph.neighbours.items[i]); dot(way, way) > 0)
            ofNeighbours[i] = rounded(near.toWorld(fit.weightOf(way)));
        return starts[sample + 1] > starts[sample] &&
               (!fit.isUsable || fit.rings > 1 || fit.isOneSided);
      });
  if (findFirst(threads, graph.samples, [&](std::int64_t sample) { return isWide[sample]; }) < 0)
    return;

  const Lists& stencils = found.stencils.emplace(
      graph.samples, threads, [&](std::int64_t sample, std::vector<int>& others) {
        if (!isWide[sample])
          return others.assign(graph.neighbours[sample].begin(), graph.neighbours[sample].end());
        for (const auto& [other, weight] : wideWeights(graph, sample))
          others.push_back(other);
      });
  const HostArray<std::byte> keepsNeighbours = found.factors;
  Vector<Real>* const all = factorsFor(stencils.items.size());
  parallelFor(threads, graph.samples, [&](std::int64_t sample) {
    Vector<Real>* next = all + stencils.starts[sample];
    if (!isWide[sample])
      std::copy(ofNeighbours + starts[sample], ofNeighbours + starts[sample + 1], next);
    else
      for (const auto& [other, weight] : wideWeights(graph, sample))
        *next++ = rounded(weight);
  });
}

} // namespace

GradientWeights::GradientWeights(const GraphView& graph, bool inDouble, int threads)
    : areDouble(inDouble) {
  inDouble ? findWeights<double>(graph, threads, *this) : findWeights<float>(graph, threads, *this);
}

} // namespace eddyline
