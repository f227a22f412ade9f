// The filters that add arrays to their input: their own properties, and the operators that those go
// to.
#include "Front/Kinds.h"
#include "Operators/Calculator/Calculator.h"
#include "Operators/FillGaps/FillGaps.h"
#include "Operators/Smooth/Smooth.h"

namespace eddyline {
namespace {

class GradientFilter : public Filter {
public:
  explicit GradientFilter(Properties& properties) : Filter(properties, {"ScalarArray"}) {
    readRule(properties, derivatives_.rule);
    std::string name;
    const auto wanted = [&](const std::string& result, const std::string& byDefault) {
      name = properties.get((result == "Gradient" ? "Result" : result) + "ArrayName", byDefault);
      return properties.get("Compute" + result, result == "Gradient");
    };
    if (wanted("Gradient", "Gradient"))
      derivatives_.addGradient(name);
    for (const auto& [result, quantity] : {std::pair("Divergence", "Divergence"),
                                           {"Vorticity", "Vorticity"},
                                           {"QCriterion", "Q Criterion"}})
      if (wanted(result, quantity))
        derivatives_.addQuantity(quantity, name);
    if (wanted("Magnitude", "Gradient Magnitude"))
      derivatives_.addMagnitude(name);
    if (wanted("Laplacian", "Laplacian"))
      derivatives_.addLaplacian(name);
  }

private:
  Index3 reach() const override { return Index3::filled(derivatives_.reach()); }
  void compute(Work& work) const override { derivatives_.apply(work.run); }

  Differentiate derivatives_;
};

class VortexFilter : public VelocityFilter {
public:
  explicit VortexFilter(Properties& properties)
      : VelocityFilter(properties), derivatives_(readDerivatives(properties)) {
    for (const std::string& quantity :
         readNames(properties, "Quantities", {"Vorticity", "Q Criterion"}))
      derivatives_.addQuantity(quantity, quantity);
  }

private:
  Index3 reach() const override {
    return Index3::filled(derivatives_.reach() < 0 ? wholeAxis : derivatives_.reach());
  }
  void compute(Work& work) const override { derivatives_.apply(work.run); }

  Differentiate derivatives_;
};

class CalculatorFilter : public Filter {
public:
  explicit CalculatorFilter(Properties& properties)
      : Filter(properties, {}), calculator_(properties.get("Expression", std::string())) {
    readRule(properties, calculator_.rule);
    if (calculator_.readsPositions())
      needs_ = Needs::coordinates;
  }

private:
  ArraySelection select(const ArrayCatalog& catalog) const override {
    return catalog.selectAll("Expression", calculator_.arraysAmong(catalog.names()), mask_.array);
  }

  void compute(Work& work) const override {
    Calculator calculator = calculator_;
    calculator.time = work.time;
    calculator.fill = work.run.fill();
    calculator.arrays = work.catalog.describe(work.selection);
    calculator.otherNames = work.catalog.names();
    work.run.apply(calculator);
  }

  Calculator calculator_;
};

class SmoothFilter : public Filter {
public:
  explicit SmoothFilter(Properties& properties) : Filter(properties, {"Array"}) {
    needs_ = Needs::indices;
    properties.choose("Kernel", smooth_.kernel, {"Gaussian", "Box", "Median", "Custom"});
    properties.read("Sigma", smooth_.sigma.at, 3);
    properties.read("Radius", smooth_.radius.at, 3);
    properties.read("PreserveSlopes", smooth_.preservesSlopes);
    properties.read("Weights", smooth_.weights);
    properties.read("ResultArrayName", smooth_.name);
    const std::string residual = properties.get("ResidualArrayName", std::string("Residual"));
    if (properties.get("ComputeResidual", false))
      smooth_.residualName = residual;
  }

private:
  Index3 reach() const override {
    return Index3::generate([&](int axis) { return smooth_.radiusAlong(axis); });
  }

  void compute(Work& work) const override { work.run.apply(smooth_); }

  Smooth smooth_;
};

class FillGapsFilter : public Filter {
public:
  explicit FillGapsFilter(Properties& properties) : Filter(properties, {"Array"}) {
    gaps_ = {properties, "Gap", Selector::gapsWithin};
    properties.read("MaximumDistance", fill_.maximumDistance);
    properties.read("DetectOutliers", fill_.detectsOutliers);
    properties.read("OutlierThreshold", fill_.outlierThreshold);
    properties.read("OutlierNoise", fill_.outlierNoise);
    properties.read("Tolerance", fill_.tolerance);
    properties.read("ResultArrayName", fill_.name);
  }

private:
  void compute(Work& work) const override { fill_.apply(work.run); }

  FillGaps fill_;
};

} // namespace

Kinds arrayFilters() {
  return {{"EddylineCalculator", makeAs<CalculatorFilter>},
          {"EddylineFillGaps", makeAs<FillGapsFilter>},
          {"EddylineGradient", makeAs<GradientFilter>},
          {"EddylineSmooth", makeAs<SmoothFilter>},
          {"EddylineVortex", makeAs<VortexFilter>}};
}

} // namespace eddyline
