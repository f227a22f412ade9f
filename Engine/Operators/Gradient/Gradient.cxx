#include "Settings/Gradient.h"

#include "Front/Filter.h"
#include "Operators/Derivatives/Differentiate.h"

namespace eddyline {
namespace {

class Gradient : public Filter {
public:
  explicit Gradient(const GradientSettings& settings)
      : Filter(settings.needs, settings.scalarArray), derivatives_(settings) {
    walls_ = settings;
    if (settings.computeGradient)
      derivatives_.addGradient(settings.resultArrayName);
    if (settings.computeDivergence)
      derivatives_.addQuantity("Divergence", settings.divergenceArrayName);
    if (settings.computeVorticity)
      derivatives_.addQuantity("Vorticity", settings.vorticityArrayName);
    if (settings.computeQCriterion)
      derivatives_.addQuantity("Q Criterion", settings.qCriterionArrayName);
    if (settings.computeMagnitude)
      derivatives_.addMagnitude(settings.magnitudeArrayName);
    if (settings.computeLaplacian)
      derivatives_.addLaplacian(settings.laplacianArrayName);
  }

private:
  Index3 reach() const override { return Index3::filled(derivatives_.reach().value_or(wholeAxis)); }

  std::string whyLattice() const override { return derivatives_.whyLattice(); }

  void compute(Work& work) const override {
    work.store([&](Program& program) {
      derivatives_.write(program, Operand{0, -1, program.domain.walls().any()}, Use::results);
    });
  }

  Differentiate derivatives_;
};

} // namespace

std::unique_ptr<Filter> makeFilter(const GradientSettings& settings) {
  return std::make_unique<Gradient>(settings);
}

} // namespace eddyline
