#include "Settings/Vortex.h"

#include "Front/Filter.h"
#include "Operators/Derivatives/Differentiate.h"

namespace eddyline {
namespace {

class Vortex : public Filter {
public:
  explicit Vortex(const VortexSettings& settings)
      : Filter(settings.needs, settings), velocity_(settings, settings),
        derivatives_(settings, settings) {
    walls_ = settings;
    for (const std::string& quantity : settings.quantities)
      derivatives_.addQuantity(quantity, quantity);
  }

private:
  Index3 reach() const override {
    const std::optional<int> reach = derivatives_.reach();
    return Index3::filled(reach ? *reach + velocity_.reach() : wholeAxis);
  }

  std::string whyLattice() const override { return derivatives_.whyLattice(velocity_); }

  void compute(Work& work) const override {
    work.run.attempt([&] {
      const Differentiate derivatives = derivatives_.surveyed(work.run, velocity_);
      work.run.store([&](Program& program) {
        derivatives.write(program, velocity_.write(program), Use::results);
      });
    });
  }

  Velocity velocity_;
  Differentiate derivatives_;
};

} // namespace

std::unique_ptr<Filter> makeFilter(const VortexSettings& settings) {
  return std::make_unique<Vortex>(settings);
}

} // namespace eddyline
