#include "Settings/Contour.h"

#include "Operators/Contour/SurfaceFilter.h"

namespace eddyline {
namespace {

class Contour : public SurfaceFilter {
public:
  explicit Contour(const ContourSettings& settings)
      : SurfaceFilter(settings, settings.contourBy, {}), choice_(settings.contourBy) {
    for (const double value : settings.isosurfaces)
      if (std::find(isovalues_.begin(), isovalues_.end(), value) == isovalues_.end())
        isovalues_.push_back(value);
  }

private:
  /// Where no array is chosen and the usual stand-in has several components, the first scalar that
  /// is no mask takes its place.
  ArraySelection select(const ArrayCatalog& catalog) const override {
    const auto isScalar = [&](const ArraySelection& selection) {
      return selection.values.empty() || catalog.describe(selection)[0].second == 1;
    };
    ArraySelection usual = Filter::select(catalog);
    if (!choice_.name.empty() || choice_.attribute != noAttribute || isScalar(usual))
      return usual;
    for (const std::string& name : catalog.names())
      if (name != ghostArrayName && name != probedArrayName && name != common_.maskArray.name)
        if (ArraySelection other = catalog.select({{"ContourBy", name}}, activeScalars);
            isScalar(other))
          return other;
    return usual;
  }

  std::string whyLattice() const override { return ""; }

  void compute(Work& work) const override {
    Run& run = work.run;
    work.isovalues = isovalues_;
    run.attempt([&] {
      const std::string& name = work.selection.values[0];
      if (const int components = run.domain().inputs()[0].components; components != 1)
        fail("ContourBy is '", name, "', which has ", components,
             " components. Choose a scalar, or compute one with the Calculator.");
      if (isovalues_.empty())
        run.warn("Isosurfaces is empty, and so is the surface. Give it at least one value.");
      Programs programs = run.write(needsOn(run), [](Program&) { return FieldNumbers{0, 0}; });
      contour(work, programs, isovalues_, false, name);
    });
  }

  ArrayChoice choice_;
  std::vector<double> isovalues_; ///< Without repeated values.
};

} // namespace

std::unique_ptr<Filter> makeFilter(const ContourSettings& settings) {
  return std::make_unique<Contour>(settings);
}

} // namespace eddyline
