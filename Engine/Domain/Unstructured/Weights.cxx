#include "Domain/Unstructured/Weights.h"

#include "Domain/Unstructured/Fit.h"

namespace eddyline {

template <class Real>
WeightTerms<Real>::WeightTerms(const GraphView& graph, Row<const int> samples) {
  std::vector<Vector<double>> weights;
  std::vector<std::pair<int, int>> paths; // The sample at the end, and the number of the weight.
  for (const int sample : samples) {
    weights.clear();
    paths.clear();
    const Vicinity near(graph, nullptr, sample);
    forEachWeight(near, LinearFit::around(near), [&](int other, const Vector<double>& weight) {
      paths.emplace_back(other, static_cast<int>(weights.size()));
      weights.push_back(weight);
    });
    std::sort(paths.begin(), paths.end());
    counts.push_back(0);
    for (auto path = paths.begin(); path != paths.end(); ++counts.back()) {
      const int other = path->first;
      Vector<double> sum{};
      for (; path != paths.end() && path->first == other; ++path)
        sum = sum + weights[path->second];
      terms.push_back({other, roundedTo<Real>(sum)});
    }
  }
}

template struct WeightTerms<float>;
template struct WeightTerms<double>;

} // namespace eddyline
