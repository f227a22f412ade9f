#include "Operators/Calculator/Calculator.h"
#include "Domain/VelocityGuess.h"
#include "Operators/Derivatives/Differentiate.h"

#include "Domain/Globe.h"
#include "Front/Filter.h"
#include "Operators/Calculator/Stages.h"
#include "Settings/Calculator.h"
#include "Solve/Laplace.h"

namespace eddyline {
namespace {

using namespace formula;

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

/// The position as the caller gave it, which on a wrapped globe is in degrees.
Value positionIn(const CoordinateSystem& system, Graph& graph) {
  const Term x = graph.position(0), y = graph.position(1), z = graph.position(2);
  if (!system.isWrapped)
    return {x, y, z};
  const double cosine = std::cos(system.middleLongitude * radiansPerDegree),
               sine = std::sin(system.middleLongitude * radiansPerDegree);
  const Term east = apply(Op::atan2, y * cosine - x * sine, x * cosine + y * sine);
  const Term north = apply(Op::atan2, z, apply(Op::sqrt, x * x + y * y));
  return {east * (1 / radiansPerDegree) + system.middleLongitude, north * (1 / radiansPerDegree),
          apply(Op::sqrt, x * x + y * y + z * z) + -system.sphereRadius};
}

/// The names that need no array. The longer ones are those of ParaView's Calculator.
std::map<std::string, Variable> builtInNames(Graph& graph, const Value& position, double time) {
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

class CalculatorFilter : public Filter {
public:
  explicit CalculatorFilter(const CalculatorSettings& settings)
      : Filter(settings.needs, ArrayChoice{}), tokens_(tokensOf(settings.expression)),
        calls_(callsIn(tokens_)), accuracy_(settings) {
    if (calls_.count({"no_slip", 1}) > 0 || !settings.wallDistance.name.empty())
      walls_ = settings;
    if (!namesRead(tokens_, {"x", "y", "z", "coords", "coordsX", "coordsY", "coordsZ"}).empty())
      needs_ = Needs::coordinates;
  }

  bool isLocal() const override { return !hasSurveys(); }

private:
  ArraySelection select(const ArrayCatalog& catalog) const override {
    const std::vector<std::string> names = catalog.names();
    const std::set<std::string> read = namesRead(tokens_, {names.begin(), names.end()});
    return catalog.selectAll("Expression", {read.begin(), read.end()}, common_.maskArray);
  }

  bool hasSurveys() const {
    return std::any_of(calls_.begin(), calls_.end(), [](const auto& call) {
      const auto& [name, arguments] = call;
      return name == "mean" || name == "std" || name == "integral" || name == "potential" ||
             ((name == "min" || name == "max") && arguments == 1);
    });
  }

  std::string whyLattice() const override {
    for (const auto& [name, arguments] : calls_)
      if (name == "smooth" || name == "shift" || name == "potential")
        return needsLattice(text("The function ", name), "Leave it out.");
    return Differentiate(accuracy_).whyLattice();
  }

  void compute(Work& work) const override {
    Calculator calculator{tokens_,
                          work.catalog.describe(work.selection),
                          work.catalog.names(),
                          accuracy_,
                          work.time,
                          work.run.fill()};
    work.run.attempt([&] {
      if (hasSurveys())
        calculator.survey(work.run);
      work.run.store([&](Program& program) { calculator.write(program, Use::results); });
      calculator.potentials.clear();
    });
  }

  std::vector<Token> tokens_;
  std::set<std::pair<std::string, int>> calls_;
  AccuracySettings accuracy_;
};

} // namespace

FieldNumbers Calculator::write(Program& program, Use use) const {
  return write(program, use, [](const Graph&, Results results) { return results; });
}

FieldNumbers Calculator::write(Program& program, Use use, const Choice& choose) const {
  Graph graph = graphFor(program);
  graph.findings = findings;
  std::map<std::string, Variable> names =
      builtInNames(graph, positionIn(program.domain.coordinates(), graph), time);
  int first = 0;
  for (const auto& [name, components] : arrays)
    names[name] = variableOf(graph, std::exchange(first, first + components), components, program);
  for (const auto& [number, potential] : potentials)
    program.heldBytes += potential.bytes();
  // A survey that is not done is only in programs that never run.
  const auto surveyField = [&](int number) {
    const int field = program.addField({{1, program.fields[0].type}});
    if (const auto found = potentials.find(number); found != potentials.end())
      program.addSweep(
          laplace::PotentialStencil{found->second.topology(),
                                    static_cast<const double*>(found->second.fieldViews()[0].data)},
          {}, 0, {field});
    return field;
  };
  const Results results = parse(tokens, std::move(names), otherNames, graph, program);
  return writeValues(program, graph, choose(graph, results), accuracy,
                     use == Use::stages ? NAN : fill, use, surveyField);
}

std::unique_ptr<Filter> makeFilter(const CalculatorSettings& settings) {
  return std::make_unique<CalculatorFilter>(settings);
}

} // namespace eddyline
