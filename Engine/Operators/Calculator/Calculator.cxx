#include "Operators/Calculator/Calculator.h"

#include "Operators/Calculator/Assembler.h"
#include "Operators/Calculator/Functions.h"
#include "Operators/Calculator/Parser.h"
#include "Operators/Derivatives/Degenerate.h"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Derivatives/Weights.h"
#include "Operators/Smooth/Smooth.h"

namespace eddyline {
namespace {

using namespace formula;

static_assert(2 + 2 * Graph::maxStencils <= PointwiseStencil::maxFields);

/// Two components are a vector as they are a velocity, and six a symmetric tensor in VTK's order.
Variable variableOf(Graph& graph, int first, int components, const Program& program) {
  Terms stored;
  for (int c = 0; c < components; ++c)
    stored.push_back(graph.input(first + c));
  Variable array(stored);
  if (components == 2)
    array.value = vectorOf({stored}, program);
  if (components == 6)
    array.value = {stored[0], stored[3], stored[5], stored[3], stored[1],
                   stored[4], stored[5], stored[4], stored[2]};
  return array;
}

/// The names that need no array. The longer ones are those of ParaView's Calculator.
std::map<std::string, Variable> builtInNames(Graph& graph, double time) {
  const Value position{graph.position(0), graph.position(1), graph.position(2)};
  std::map<std::string, Variable> names{{"coords", position},
                                        {"time", Value{graph.constant(time)}},
                                        {"pi", Value{graph.constant(M_PI)}}};
  for (int axis = 0; axis < 3; ++axis) {
    names[text("xyz"[axis])] = names[text("coords", "XYZ"[axis])] = Value{position[axis]};
    Value unit(3, graph.constant(0));
    unit[axis] = graph.constant(1);
    names[text("ijk"[axis], "Hat")] = unit;
  }
  return names;
}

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

/// The field that the operands are in, which is input 0 if they are just that. Else it is a new
/// one, and they are added to the stores.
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

/// Returns the field of its results.
int addStages(const Stencil& stencil, int field, DerivativeRule rule, Program& program) {
  if (stencil.kind == Stencil::copy)
    return field;
  const Operand operands = field == 0 ? field : whereFinite(program, field);
  if (stencil.kind == Stencil::smooth) {
    Smooth smooth;
    std::copy_n(stencil.sigma.begin(), 3, smooth.sigma.at);
    return smooth.writeOf(program, operands);
  }
  Differentiate derivatives;
  derivatives.rule = rule;
  stencil.kind == Stencil::gradient ? derivatives.addGradient("") : derivatives.addLaplacian("");
  return derivatives.writeOf(program, operands);
}

} // namespace

std::vector<std::string> Calculator::arraysAmong(const std::vector<std::string>& names) const {
  const std::set<std::string> read = namesRead(tokens_, {names.begin(), names.end()});
  return {read.begin(), read.end()};
}

bool Calculator::readsPositions() const {
  return !namesRead(tokens_, {"x", "y", "z", "coords", "coordsX", "coordsY", "coordsZ"}).empty();
}

void Calculator::write(Program& program) const {
  checkRule(rule);
  Graph graph(program.grid.curved ? 0 : registersFor(bytesOf(program.fields[0].type)) / 4);
  std::map<std::string, Variable> names = builtInNames(graph, time);
  int first = 0;
  for (const auto& [name, components] : arrays)
    names[name] = variableOf(graph, std::exchange(first, first + components), components, program);
  Results results = parse(tokens_, std::move(names), otherNames, graph, program);
  for (auto& [name, value] : results)
    for (Term& term : value)
      term = graph.withUnknownAs(term, fill);

  const DerivativeStencil derivatives = addWeights(rule, program);
  const std::vector<bool> needed = findNeeded(graph, results);
  std::vector<int> fieldOf(needed.size());
  std::vector<Store> stores;
  const auto flush = [&] {
    if (!stores.empty())
      addPointwise(program, graph, std::exchange(stores, {}), fieldOf, derivatives);
  };
  for (int depth = 1; depth <= Graph::maxDepth; ++depth) {
    std::vector<std::size_t> due;
    for (std::size_t i = 0; i < needed.size(); ++i)
      if (needed[i] && graph.stencils[i].depth == depth)
        fieldOf[due.emplace_back(i)] = fieldFor(graph.stencils[i].operands, graph, program, stores);
    flush();
    for (const std::size_t i : due)
      fieldOf[i] = addStages(graph.stencils[i], fieldOf[i], rule, program);
  }

  int written = 0;
  for (const auto& [name, value] : results) {
    FieldSpec spec =
        namedField(name, static_cast<int>(value.size()), program.domain.inputs()[0].resultType);
    if (value.size() == 9)
      spec.componentNames = {"XX", "XY", "XZ", "YX", "YY", "YZ", "ZX", "ZY", "ZZ"};
    const int field = program.addResult(spec);
    for (int c = 0; c < spec.components; ++c)
      stores.push_back({value[c].number, field, c});
    if (++written % Graph::maxStencils == 0)
      flush();
  }
  flush();
}

} // namespace eddyline
