#include "Settings/Vortex.h"

#include "Front/Filter.h"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Derivatives/Velocity.h"

namespace eddyline {
namespace {

class Vortex : public Filter {
public:
  explicit Vortex(const VortexSettings& settings)
      : Filter(settings.needs, settings), derivatives_(settings, settings) {
    for (const std::string& quantity : settings.quantities)
      derivatives_.addQuantity(quantity, quantity);
  }

private:
  Index3 reach() const override { return Index3::filled(derivatives_.reach().value_or(wholeAxis)); }

  void compute(Work& work) const override {
    work.run.attempt([&] {
      const Differentiate derivatives = derivatives_.surveyed(work.run);
      work.run.store([&](Program& program) {
        derivatives.write(program, addVelocity(program), Use::results);
      });
    });
  }

  Differentiate derivatives_;
};

} // namespace

std::unique_ptr<Filter> makeFilter(const VortexSettings& settings) {
  return std::make_unique<Vortex>(settings);
}

} // namespace eddyline
