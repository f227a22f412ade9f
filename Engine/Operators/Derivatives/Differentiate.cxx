#include "Operators/Derivatives/Differentiate.h"

#include "Operators/Derivatives/Metrics.h"
#include "Operators/Derivatives/Quantities.h"

namespace eddyline {
namespace {

std::vector<std::string> namesOfGradient(int components) {
  if (components == 1)
    return namesOfComponents(3);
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
  wishes_.push_back({true, quantityNumber(quantity), name});
}

std::vector<std::string> Differentiate::quantityNames() {
  std::vector<std::string> names;
  Quantities::forEach([&](auto quantity, int) { names.emplace_back(decltype(quantity)::name); });
  return names;
}

int Differentiate::quantityNumber(const std::string& quantity) {
  const std::vector<std::string> names = quantityNames();
  const auto found = std::find(names.begin(), names.end(), quantity);
  if (found == names.end())
    fail("There is no quantity '", quantity, "'. Choose from ", quotedList(names), ".");
  return static_cast<int>(found - names.begin());
}

bool Differentiate::wantsLaplacian() const {
  return std::any_of(wishes_.begin(), wishes_.end(), [](const Wish& wish) {
    return !wish.ofVelocity && wish.output == GradientStencil::laplacian;
  });
}

std::vector<ResultSpec> Differentiate::results(const Domain& domain) const {
  if (wantsLaplacian() && domain.isSheared())
    fail("The Laplacian needs axes at right angles, and the image's direction matrix is sheared. "
         "Turn ComputeLaplacian off, or apply Resample To Image first.");

  const int components = domain.components();
  std::vector<ResultSpec> specs;
  for (const Wish& wish : wishes_) {
    ResultSpec& spec = specs.emplace_back(ResultSpec{wish.name, 1, domain.resultType()});
    bool isGradient = wish.output == GradientStencil::gradient;
    if (!wish.ofVelocity) {
      spec.components = isGradient                                  ? 3 * components
                        : wish.output == GradientStencil::laplacian ? components
                                                                    : 1;
    }
    Quantities::forEach([&](auto quantity, int number) {
      using Result = QuantityResult<decltype(quantity), float>;
      if (!wish.ofVelocity || number != wish.output)
        return;
      if (components != 2 && components != 3)
        fail(decltype(quantity)::name, " needs a vector of 2 or 3 components, and the array has ",
             components,
             ". Choose a vector, or in the vortex filters give the other components as "
             "VelocityY and VelocityZ.");
      spec.components = Result::components;
      if (std::is_same_v<typename Result::Value, double>)
        spec.type = ScalarType::float64;
      isGradient = std::is_same_v<decltype(quantity), quantity::Gradient>;
    });
    spec.componentNames =
        isGradient ? namesOfGradient(spec.components / 3) : namesOfComponents(spec.components);
  }
  return specs;
}

Index3 Differentiate::reach(const Domain&) const {
  checkRule(rule);
  return Index3::filled(rule.reach(wantsLaplacian() ? 2 : 1));
}

void Differentiate::addStages(const Domain&, const GridInput& grid, Program& program) const {
  const DerivativeStencil common = addMetrics(grid, rule, program);
  for (const bool ofVelocity : {false, true}) {
    Stage stage{GradientStencil{common}, program.reach, 0,
                std::vector<int>(StageArgs::maxOutputs, -1)};
    if (ofVelocity)
      stage.stencil = VortexStencil{common};
    for (std::size_t i = 0; i < wishes_.size(); ++i)
      if (wishes_[i].ofVelocity == ofVelocity)
        stage.outputs[wishes_[i].output] = static_cast<int>(i) + 1;
    if (program.isFinal(stage))
      program.stages.push_back(stage);
  }
}

} // namespace eddyline
