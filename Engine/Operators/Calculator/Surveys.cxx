// The parts of a formula that take in all samples. Each round parses it anew, and does the surveys
// whose operands need no other that is still to be done.
#include "Operators/Calculator/Calculator.h"
#include "Run/Reduce/Reduce.h"
#include "Solve/Laplace.h"

namespace eddyline {
namespace {

using formula::Survey;

double resultOf(Survey::Kind kind, const Summary& summary, Run& run) {
  const Moments& moments = summary.moments;
  if (kind == Survey::integral)
    return moments.mean * moments.weight * run.grids()[0].mapping.volumeUnit /
           run.domain().timesRevolved();
  return !(summary.low <= summary.high) ? NAN
         : kind == Survey::mean         ? moments.mean
         : kind == Survey::deviation    ? moments.deviation()
         : kind == Survey::lowest       ? summary.low
                                        : summary.high;
}

/// One value with the operands of all surveys that `pick(survey)` takes.
template <class F>
formula::Results operandsOf(const formula::Graph& graph, F pick) {
  formula::Value all;
  for (const Survey& survey : graph.surveys)
    if (pick(survey))
      all.insert(all.end(), survey.operands.begin(), survey.operands.end());
  return {{"", all}};
}

} // namespace

void Calculator::survey(Run& run) {
  findings.clear();
  potentials.clear();
  const SinkNeeds needs{1, 1};
  for (;;) {
    // This program has all that any other will have, so the grids stay the same from here on.
    std::vector<Survey> due;
    run.write(needs, [&](Program& program) {
      return write(program, Use::sink, [&](const formula::Graph& graph, formula::Results results) {
        due.clear();
        std::copy_if(graph.surveys.begin(), graph.surveys.end(), std::back_inserter(due),
                     [&](const Survey& survey) {
                       return graph[survey.results[0]].isPending &&
                              std::none_of(
                                  survey.operands.begin(), survey.operands.end(),
                                  [&](formula::Term term) { return graph[term].isPending; });
                     });
        results.push_back(operandsOf(graph, [](const Survey&) { return true; })[0]);
        return results;
      });
    });
    if (due.empty())
      return;

    const auto programsOf = [&](const std::set<int>& numbers) {
      return run.write(needs, [&](Program& program) {
        return write(program, Use::stages,
                     [&](const formula::Graph& graph, const formula::Results&) {
                       return operandsOf(graph, [&](const Survey& survey) {
                         return numbers.count(survey.number) > 0;
                       });
                     });
      });
    };
    std::set<int> sums;
    std::vector<int> components;
    for (const Survey& survey : due)
      for (std::size_t c = 0; c < survey.operands.size() && survey.kind != Survey::potential; ++c) {
        sums.insert(survey.number);
        components.push_back(static_cast<int>(components.size()));
      }
    if (sums.empty()) {
      potentials[due[0].number] = laplace::fitPotential(run, programsOf({due[0].number}));
      findings[due[0].number] = {};
      continue;
    }
    Programs programs = programsOf(sums);
    const std::vector<Summary> summaries = summariesOf(run, programs, components);
    auto next = summaries.begin();
    for (const Survey& survey : due)
      for (std::size_t c = 0; c < survey.operands.size() && survey.kind != Survey::potential; ++c)
        findings[survey.number].push_back(resultOf(survey.kind, *next++, run));
  }
}

} // namespace eddyline
