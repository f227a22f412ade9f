#include "Operators/Derivatives/Differentiate.h"

#include "Operators/Derivatives/Quantities.h"
#include "Operators/Derivatives/Weights.h"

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

void checkRule(DerivativeRule rule) {
  const auto isEven = [](int order) { return order >= 2 && order <= 8 && order % 2 == 0; };
  if (!isEven(rule.order))
    fail("Order is ", rule.order, ". Choose 2, 4, 6 or 8.");
  if (!isEven(rule.edgeOrder) && rule.edgeOrder != 1)
    fail("EdgeOrder is ", rule.edgeOrder, ". Choose 1, 2, 4, 6 or 8.");
}

void checkComponents(const Domain& domain) {
  for (const Lattice& lattice : domain.lattices())
    if (domain.inputs()[0].components == 2 && lattice.curved && lattice.curved->normal < 0)
      fail("Two components do not say where a flow points on a curved or tilted sheet. Give three, "
           "along x, y and z. "
           "For a globe from the NetCDF reader, untick its Spherical Coordinates, and set "
           "Coordinates to Longitude Latitude.");
}

} // namespace

void Differentiate::addGradient(const std::string& name) {
  wishes_.push_back({false, GradientStencil::gradient, name});
}

void Differentiate::addMagnitude(const std::string& name) {
  wishes_.push_back({false, GradientStencil::magnitude, name});
}

void Differentiate::addLaplacian(const std::string& name) {
  wishes_.push_back({false, GradientStencil::laplacian, name});
}

void Differentiate::addQuantity(const std::string& quantity, const std::string& name) {
  std::vector<std::string> names;
  Quantities::forEach([&](auto known, int) { names.emplace_back(decltype(known)::name); });
  const auto found = std::find(names.begin(), names.end(), quantity);
  if (found == names.end())
    fail("There is no quantity '", quantity, "'. Choose from ", quotedList(names), ".");
  wishes_.push_back({true, static_cast<int>(found - names.begin()), name});
}

FieldSpec Differentiate::fieldFor(const Wish& wish, const Domain::Input& input) {
  bool isGradient = wish.output == GradientStencil::gradient;
  FieldType type{isGradient                                  ? 3 * input.components
                 : wish.output == GradientStencil::laplacian ? input.components
                                                             : 1,
                 input.resultType};
  Quantities::forEach([&](auto quantity, int number) {
    using Result = QuantityResult<decltype(quantity), float>;
    if (!wish.ofVelocity || number != wish.output)
      return;
    if (input.components != 2 && input.components != 3)
      fail(decltype(quantity)::name, " needs a vector of 2 or 3 components, and the array has ",
           input.components,
           ". Choose a vector, or in the vortex filters give the other components as "
           "VelocityY and VelocityZ.");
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
  static_assert(Quantities::count <= StageArgs::maxOutputs);
  checkRule(rule);
  std::vector<int> ofComponents(StageArgs::maxOutputs, -1);
  std::vector<int> ofVelocity = ofComponents;
  const std::vector<int> none = ofComponents;
  for (const Wish& wish : wishes_) {
    const FieldSpec field = fieldFor(wish, program.domain.inputs()[0]);
    (wish.ofVelocity ? ofVelocity : ofComponents)[wish.output] =
        asResults ? program.addResult(field) : program.addField(field);
  }
  const bool laplacian = ofComponents[GradientStencil::laplacian] >= 0;
  if (laplacian && program.domain.isSheared())
    fail("The Laplacian of an image needs axes at right angles, and its direction matrix is "
         "sheared. "
         "Turn ComputeLaplacian off, or make it curvilinear with Image Data To Point Set.");
  if (ofVelocity != none)
    checkComponents(program.domain);

  const DerivativeStencil common = addWeights(rule, program);
  const auto addSweep = [&](auto stencil, int degree, int input, const std::vector<int>& outputs) {
    stencil.countsDegenerate = program.stages.empty();
    stencil.ownOnly = program.grid.curved &&
                      program.fields[*std::max_element(outputs.begin(), outputs.end())].result >= 0;
    program.addSweep(stencil, program.grid.toGrid(Index3::filled(rule.reach(degree))), input,
                     outputs);
  };
  // Halos are planned for a program without a grid, so that has to be the one that reaches
  // furthest.
  if (laplacian && (program.grid.curved ||
                    (program.grid.lattices.empty() && program.domain.positionComponents() > 0))) {
    std::vector<int> first = none, second = none;
    first[GradientStencil::gradient] =
        program.addField({{3 * program.fields[0].components, program.fields[0].type}});
    std::swap(second[GradientStencil::laplacian], ofComponents[GradientStencil::laplacian]);
    addSweep(GradientStencil{common}, 1, 0, first);
    addSweep(GradientStencil{common}, 1, first[GradientStencil::gradient], second);
  }
  if (ofComponents != none)
    addSweep(GradientStencil{common}, ofComponents[GradientStencil::laplacian] >= 0 ? 2 : 1, 0,
             ofComponents);
  if (ofVelocity == none)
    return;
  addSweep(VortexStencil{common}, 1, 0, ofVelocity);
#ifdef EDDYLINE_HAS_CUDA
  if (program.domain.coordinates().isCartesian() && !program.grid.curved)
    program.stages.back().inPlace = [common](const InPlaceArgs& args) {
      return sweepInPlace({common}, args);
    };
#endif
}

} // namespace eddyline
