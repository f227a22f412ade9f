#include "Operators/Calculator/Stages.h"

#include "Operators/Calculator/Assembler.h"
#include "Operators/Derivatives/Degenerate.h"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Derivatives/Weights.h"
#include "Operators/Smooth/Smooth.h"

namespace eddyline::formula {
namespace {

static_assert(2 + 2 * Graph::maxStencils <= PointwiseStencil::maxFields);

/// Whether the results depend on each stencil.
std::vector<bool> findNeeded(const Graph& graph, const Results& results) {
  std::vector<bool> nodes(graph.nodes.size()), stencils(graph.stencils.size());
  for (const auto& [name, value] : results)
    for (const Term term : value)
      nodes[term.number] = true;
  for (std::size_t number = nodes.size(); number-- > 0;) {
    const Node& node = graph.nodes[number];
    for (const int operand : node.operands)
      if (nodes[number] && operand >= 0)
        nodes[operand] = true;
    if (nodes[number] && node.source >= 0) {
      stencils[node.source] = true;
      for (const int operand : graph.stencils[node.source].operands)
        nodes[operand] = true;
    }
  }
  return stencils;
}

/// The field that holds the operands: input 0 if they are its components, or else a new field, for
/// which they are added to the stores.
int fieldFor(const std::vector<int>& operands, const Graph& graph, Program& program,
             std::vector<Store>& stores) {
  const auto count = static_cast<int>(operands.size());
  bool isInput = count == program.fields[0].components;
  for (int c = 0; c < count; ++c) {
    const Node& node = graph.nodes[operands[c]];
    isInput = isInput && node.op == Op::load && node.source == Node::input && node.component == c;
  }
  const int field = isInput ? 0 : program.addField({{count, program.fields[0].type}});
  for (int c = 0; c < count && !isInput; ++c)
    stores.push_back({operands[c], field, c});
  return field;
}

/// Applies a stencil to the field with its operands, and returns the field of its results.
int addStages(const Stencil& stencil, int field, const AccuracySettings& accuracy,
              Program& program) {
  if (stencil.kind == Stencil::copy)
    return field;
  Operand operands = field == 0 ? field : whereFinite(program, field);
  operands.isZeroAtWalls = stencil.isZeroAtWalls && program.domain.walls().any();
  if (stencil.kind == Stencil::smooth) {
    Smooth smooth;
    std::copy_n(stencil.sigma.begin(), 3, smooth.sigma.at);
    return smooth.write(program, operands, Use::stages)[0];
  }
  Differentiate derivatives(accuracy);
  stencil.kind == Stencil::gradient ? derivatives.addGradient("") : derivatives.addLaplacian("");
  return derivatives.write(program, operands, Use::stages)[0];
}

} // namespace

Graph graphFor(const Program& program) {
  return Graph(program.grid.curved ? 0 : registersFor(bytesOf(program.fields[0].type)) / 4);
}

FieldNumbers writeValues(Program& program, Graph& graph, Results values,
                         const AccuracySettings& accuracy, double fill, Use use,
                         const SurveyField& surveyField) {
  for (auto& named : values)
    for (Term& term : named.second)
      term = graph.withUnknownAs(term, fill);

  const DerivativeStencil derivatives = addWeights({accuracy.order, accuracy.edgeOrder}, program);
  const std::vector<bool> needed = findNeeded(graph, values);
  std::vector<int> fieldOf(needed.size());
  std::vector<Store> stores;
  const auto flush = [&] {
    if (!stores.empty())
      addPointwise(program, graph, std::exchange(stores, {}), fieldOf, derivatives);
  };
  for (std::size_t i = 0; i < needed.size(); ++i)
    if (needed[i] && graph.stencils[i].kind == Stencil::survey)
      fieldOf[i] = surveyField(graph.stencils[i].number);
  for (int depth = 1; depth <= Graph::maxDepth; ++depth) {
    std::vector<std::size_t> due;
    for (std::size_t i = 0; i < needed.size(); ++i)
      if (needed[i] && graph.stencils[i].depth == depth)
        fieldOf[due.emplace_back(i)] = fieldFor(graph.stencils[i].operands, graph, program, stores);
    flush();
    for (const std::size_t i : due)
      fieldOf[i] = addStages(graph.stencils[i], fieldOf[i], accuracy, program);
  }

  FieldNumbers written;
  for (const auto& [name, value] : values) {
    FieldSpec spec = namedField(name, static_cast<int>(value.size()), outputType(program, 0, use));
    if (value.size() == 9)
      spec.componentNames = {"XX", "XY", "XZ", "YX", "YY", "YZ", "ZX", "ZY", "ZZ"};
    const int field = written.emplace_back(addOutput(program, spec, use));
    for (int c = 0; c < spec.components; ++c)
      stores.push_back({value[c].number, field, c});
    if (written.size() % Graph::maxStencils == 0)
      flush();
  }
  flush();
  return written;
}

} // namespace eddyline::formula
