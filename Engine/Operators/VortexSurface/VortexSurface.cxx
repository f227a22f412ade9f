#include "Settings/VortexSurface.h"

#include "Operators/Contour/SurfaceFilter.h"
#include "Operators/Criterion/Criterion.h"

namespace eddyline {
namespace {

std::set<std::string> ownArrays(const VortexSurfaceSettings& settings) {
  std::set<std::string> names(settings.quantities.begin(), settings.quantities.end());
  names.insert("Velocity");
  return names;
}

class VortexSurface : public SurfaceFilter {
public:
  explicit VortexSurface(const VortexSurfaceSettings& settings)
      : SurfaceFilter(settings, settings, ownArrays(settings)),
        criterion_(settings, Velocity(settings, settings), Differentiate(settings, settings),
                   settings.quantities) {
    walls_ = settings;
  }

private:
  std::string whyLattice() const override { return criterion_.whyLattice(); }

  void compute(Work& work) const override {
    work.isovalues = std::vector{criterion_.givenIsovalue()};
    work.run.attempt([&] {
      Programs programs = criterion_.write(work.run, needsOn(work.run));
      work.isovalues = std::vector{criterion_.isovalue(work.run, programs)};
      contour(work, programs, *work.isovalues, criterion_.insideIsBelow(), "Velocity");
    });
  }

  Criterion criterion_;
};

} // namespace

std::unique_ptr<Filter> makeFilter(const VortexSurfaceSettings& settings) {
  return std::make_unique<VortexSurface>(settings);
}

} // namespace eddyline
