#include "Operators/Derivatives/Differentiate.h"

#include "Operators/Derivatives/Gamma.h"
#include "Operators/Derivatives/Quantities.h"
#include "Operators/Derivatives/Weights.h"
#include "Operators/Sums/Largest.h"

namespace eddyline {
namespace {

std::vector<std::string> namesOfGradient(int components) {
  if (components == 1)
    return {"X", "Y", "Z"};
  std::vector<std::string> names;
  for (int i = 0; i < 3 * components; ++i)
    names.push_back(
        text('d', components <= 3 ? text("uvw"[i / 3]) : text('u', i / 3), "/d", "xyz"[i % 3]));
  return names;
}

} // namespace

void checkRule(DerivativeRule rule) {
  const auto isEven = [](int order) { return order >= 2 && order <= 8 && order % 2 == 0; };
  if (!isEven(rule.order))
    fail("Order is ", rule.order, ". Choose 2, 4, 6 or 8.");
  if (!isEven(rule.edgeOrder) && rule.edgeOrder != 1)
    fail("EdgeOrder is ", rule.edgeOrder, ". Choose 1, 2, 4, 6 or 8.");
}

void checkTwoComponents(const Domain& domain) {
  for (const Lattice& lattice : domain.lattices())
    if (lattice.curved && lattice.curved->normal < 0)
      fail("Two components do not say where a flow points on a curved or tilted sheet. Give three, "
           "along x, y and z. "
           "For a globe from the NetCDF reader, untick its Spherical Coordinates, and set "
           "Coordinates to Longitude Latitude.");
}

void Differentiate::addGradient(const std::string& name) {
  wishes_.push_back({Wish::ofComponents, GradientStencil::gradient, name});
}

void Differentiate::addMagnitude(const std::string& name) {
  wishes_.push_back({Wish::ofComponents, GradientStencil::magnitude, name});
}

void Differentiate::addLaplacian(const std::string& name) {
  wishes_.push_back({Wish::ofComponents, GradientStencil::laplacian, name});
}

void Differentiate::addQuantity(const std::string& quantity, const std::string& name) {
  std::vector<std::string> names;
  Quantities::forEach([&](auto known, int) { names.emplace_back(decltype(known)::name); });
  names.insert(names.end(), {"Gamma1", "Gamma2"});
  const auto found = std::find(names.begin(), names.end(), quantity);
  if (found == names.end())
    fail("There is no quantity '", quantity, "'. Choose from ", quotedList(names), ".");
  const auto number = static_cast<int>(found - names.begin());
  wishes_.push_back({number < Quantities::count ? Wish::ofVelocity : Wish::ofWindow,
                     number % Quantities::count, name});
}

bool Differentiate::wantsOmega() const {
  return std::any_of(wishes_.begin(), wishes_.end(), [](const Wish& wish) {
    return wish.kind == Wish::ofVelocity && wish.output == Quantities::numberOf<quantity::Omega>();
  });
}

int Differentiate::reach() const {
  int samples = DerivativeRule{std::clamp(rule.order, 2, 8), rule.edgeOrder}.reach(2);
  for (const Wish& wish : wishes_)
    if (wish.kind == Wish::ofWindow)
      samples = std::clamp(gammaRadius, samples, int{GammaStencil::maxRadius});
  return wantsOmega() ? -1 : samples;
}

void Differentiate::survey(Run& run) {
  if (!wantsOmega())
    return;
  if (!(omegaEpsilon >= 0 && isFinite(omegaEpsilon)))
    fail("OmegaEpsilon is ", omegaEpsilon,
         ". Give a small share that is not negative, such as 0.001.");
  Differentiate ofQ;
  ofQ.rule = rule;
  ofQ.addQuantity(quantity::QCriterion::name, "");
  Programs programs = run.write([&](Program& program) {
    Program later = program;
    write(later, false);
    ofQ.write(program, false);
    // The run's halos are fetched now, also those of a surface.
    program.consumer.moreHalo = later.reach() + program.grid.toGrid(Index3::filled(2));
  });
  double largest = 0;
  run.compute(programs, 0.3, [&](const PassFields& pass, int) {
    std::visit(
        [&](auto* context) {
          largest = larger(largest, largestOf(*context, pass, pass.fields.back()));
        },
        pass.context);
  });
  // b - a is twice Q.
  omegaFloor_ = omegaEpsilon > 0 ? 2 * omegaEpsilon * run.combine(largest, larger<double>) : 0;
}

FieldSpec Differentiate::fieldFor(const Wish& wish, const Domain::Input& input) {
  const auto is = [&](int output) {
    return wish.kind == Wish::ofComponents && wish.output == output;
  };
  bool isGradient = is(GradientStencil::gradient);
  FieldType type{isGradient                       ? 3 * input.components
                 : is(GradientStencil::laplacian) ? input.components
                                                  : 1,
                 input.resultType};
  const auto checkVector = [&](const std::string& quantity) {
    if (input.components != 2 && input.components != 3)
      fail(quantity, " needs a vector of 2 or 3 components, and the array has ", input.components,
           ". Choose a vector, or in the vortex filters give the other components as VelocityY and "
           "VelocityZ.");
  };
  if (wish.kind == Wish::ofWindow)
    checkVector(text("Gamma", wish.output + 1));
  Quantities::forEach([&](auto quantity, int number) {
    using Result = QuantityResult<decltype(quantity), float>;
    if (wish.kind != Wish::ofVelocity || number != wish.output)
      return;
    checkVector(decltype(quantity)::name);
    type.components = Result::components;
    if (std::is_same_v<typename Result::Value, double>)
      type.type = ScalarType::float64;
    isGradient = std::is_same_v<decltype(quantity), quantity::Gradient>;
  });
  FieldSpec field = namedField(wish.name, type.components, type.type);
  if (isGradient)
    field.componentNames = namesOfGradient(type.components / 3);
  return field;
}

void Differentiate::write(Program& program, bool asResults) const {
  addStages(program, 0, program.domain.inputs()[0], asResults);
}

void Differentiate::apply(Run& run) const {
  Differentiate surveyed = *this;
  run.attempt([&] {
    surveyed.survey(run);
    Programs programs = run.write([&](Program& program) { surveyed.write(program); });
    run.compute(programs, 1);
  });
}

int Differentiate::writeOf(Program& program, int source) const {
  const auto first = static_cast<int>(program.fields.size());
  const FieldSpec& field = program.fields[source];
  addStages(program, source, {field.components, field.type, field.type}, false);
  return first;
}

void Differentiate::addStages(Program& program, int source, const Domain::Input& input,
                              bool asResults) const {
  static_assert(Quantities::count <= StageArgs::maxOutputs);
  checkRule(rule);
  const std::vector<int> none(StageArgs::maxOutputs, -1);
  std::array byKind{none, none, none};
  for (const Wish& wish : wishes_) {
    const FieldSpec field = fieldFor(wish, input);
    byKind[wish.kind][wish.output] = asResults ? program.addResult(field) : program.addField(field);
  }
  std::vector<int>& ofComponents = byKind[Wish::ofComponents];
  const std::vector<int>& ofVelocity = byKind[Wish::ofVelocity];
  const bool laplacian = ofComponents[GradientStencil::laplacian] >= 0;
  if (laplacian && program.domain.isSheared())
    fail("The Laplacian of an image needs axes at right angles, and its direction matrix is "
         "sheared. "
         "Turn ComputeLaplacian off, or make it curvilinear with Image Data To Point Set.");
  if (ofVelocity != none && input.components == 2)
    checkTwoComponents(program.domain);
  if (byKind[Wish::ofWindow] != none)
    addGammas(program, gammaRadius, byKind[Wish::ofWindow]);

  const DerivativeStencil common = addWeights(rule, program);
  const auto addSweep = [&](auto stencil, int degree, int field, const std::vector<int>& outputs) {
    stencil.countsDegenerate = !std::exchange(program.countsDegenerate, true);
    stencil.ownOnly = program.grid.curved &&
                      program.fields[*std::max_element(outputs.begin(), outputs.end())].result >= 0;
    program.addSweep(stencil, program.grid.toGrid(Index3::filled(rule.reach(degree))), field,
                     outputs);
  };
  // Halos are planned for a program without a grid, so that has to be the one that reaches
  // furthest.
  if (laplacian && (program.grid.curved ||
                    (program.grid.lattices.empty() && program.domain.positionComponents() > 0))) {
    std::vector<int> first = none, second = none;
    first[GradientStencil::gradient] =
        program.addField({{3 * input.components, program.fields[0].type}});
    std::swap(second[GradientStencil::laplacian], ofComponents[GradientStencil::laplacian]);
    addSweep(GradientStencil{common}, 1, source, first);
    addSweep(GradientStencil{common}, 1, first[GradientStencil::gradient], second);
  }
  if (ofComponents != none)
    addSweep(GradientStencil{common}, ofComponents[GradientStencil::laplacian] >= 0 ? 2 : 1, source,
             ofComponents);
  if (ofVelocity == none)
    return;
  addSweep(VortexStencil{common, omegaFloor_}, 1, source, ofVelocity);
#ifdef EDDYLINE_HAS_CUDA
  if (program.domain.coordinates().isCartesian() && !program.grid.curved && !wantsOmega())
    program.stages.back().inPlace = [common](const InPlaceArgs& args) {
      return sweepInPlace({common}, args);
    };
#endif
}

} // namespace eddyline
