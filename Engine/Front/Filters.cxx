// Each filter: its own properties, and the operator that they go to.
#include "Front/Filter.h"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/FillGaps/FillGaps.h"
#include "Operators/Smooth/Smooth.h"
#include "Operators/Surface/Contour.h"
#include "Operators/Surface/VortexSurface.h"

namespace eddyline {
namespace {

using Names = std::vector<std::string>;

class DerivativeFilter : public Filter {
protected:
  DerivativeFilter(Properties& properties, const Names& arrays) : Filter(properties, arrays) {
    properties.read("Order", derivatives_.rule.order);
    properties.read("EdgeOrder", derivatives_.rule.edgeOrder);
  }

  Index3 reach() const override {
    // Orders that are out of range are refused once there is data.
    const DerivativeRule rule = derivatives_.rule;
    return Index3::filled(DerivativeRule{std::clamp(rule.order, 2, 8), rule.edgeOrder}.reach(2));
  }

  std::vector<Product> compute(Run& run, const Leaves&, const Host&) const override {
    run.apply(derivatives_);
    return {};
  }

  Differentiate derivatives_;
};

class GradientFilter : public DerivativeFilter {
public:
  explicit GradientFilter(Properties& properties) : DerivativeFilter(properties, {"ScalarArray"}) {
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
};

class VelocityFilter : public DerivativeFilter {
protected:
  VelocityFilter(Properties& properties, const Names& byDefault)
      : DerivativeFilter(properties, {"Velocity", "VelocityY", "VelocityZ"}) {
    fallback_ = activeVectors;
    for (const std::string& name : properties.get("Quantities", byDefault))
      if (std::find(quantities_.begin(), quantities_.end(), name) == quantities_.end())
        quantities_.push_back(name);
  }

  Names quantities_;
};

class VortexFilter : public VelocityFilter {
public:
  explicit VortexFilter(Properties& properties)
      : VelocityFilter(properties, {"Vorticity", "Q Criterion"}) {
    for (const std::string& quantity : quantities_)
      derivatives_.addQuantity(quantity, quantity);
  }
};

std::vector<Product> productsOf(const Surface& surface) {
  const auto isovalues = std::make_shared<std::vector<double>>(surface.isovalues);
  const auto count = static_cast<std::int64_t>(isovalues->size());
  isovalues->reserve(1); // A result is known by its address, also if it is empty.
  auto* const bytes = reinterpret_cast<std::byte*>(isovalues->data());
  std::vector<Product> products{
      {Product::fieldData,
       {{{1, ScalarType::float64}, "Isovalue"}, count, bytes, {isovalues, bytes}}}};
  if (surface.pointArrays.empty())
    return products;
  products.insert(products.end(), {{Product::points, surface.pointArrays[0]},
                                   {Product::triangles, surface.triangles.corners},
                                   {Product::triangleOffsets, surface.triangles.offsets},
                                   {Product::lines, surface.lines.corners},
                                   {Product::lineOffsets, surface.lines.offsets}});
  bool hasScalars = false;
  for (auto array = surface.pointArrays.begin() + 1; array != surface.pointArrays.end(); ++array) {
    const FieldSpec& spec = array->spec;
    const Attribute active = spec.name == "Normals"                            ? activeNormals
                             : spec.name == "Velocity" && spec.components == 3 ? activeVectors
                             : spec.components == 1 && !std::exchange(hasScalars, true)
                                 ? activeScalars
                                 : noAttribute;
    products.push_back({Product::pointData, *array, Product::bitOf(active)});
  }
  return products;
}

/// What the filters that make surfaces share.
struct SurfaceProperties {
  SurfaceOptions options;
  Names passed;

  /// The surface's `own` arrays replace those of the same name, as results do in the other filters.
  SurfaceProperties(Properties& properties, const Names& own) {
    properties.read("ComputeNormals", options.normals);
    std::set<std::string> taken(own.begin(), own.end());
    taken.insert({"", "None", options.normals ? "Normals" : ""});
    for (const std::string& name : properties.get("PassArrays", Names{}))
      if (taken.insert(name).second)
        passed.push_back(name);
  }

  /// Collective. Input 0 goes by `name`.
  template <class Operator>
  std::vector<Product> extract(const Operator& op, const std::string& name, Run& run,
                               const Leaves& leaves, const Host& host) const {
    SurfaceOptions all = options;
    all.inputs = {name};
    all.inputs.insert(all.inputs.end(), passed.begin(), passed.end());
    all.levels = run.combine(leaves.hasLevels(), std::logical_or<>{});
    all.cubes = host.cubes != nullptr ? host.cubes : all.cubes;
    return productsOf(op.extract(run, all));
  }
};

class VortexSurfaceFilter : public VelocityFilter {
public:
  explicit VortexSurfaceFilter(Properties& properties)
      : VelocityFilter(properties, {"Vorticity Magnitude"}), shared_(properties, ownArrays()) {
    properties.read("Criterion", surface_.criterion);
    properties.choose("IsovalueMode", surface_.mode,
                      {"Volume Fraction", "Value", "Standard Deviations"});
    properties.read("VolumeFraction", surface_.volumeFraction);
    properties.read("Isovalue", surface_.isovalue);
    properties.read("StandardDeviations", surface_.standardDeviations);
    surface_.rule = derivatives_.rule;
    surface_.quantities = quantities_;
    carried_ = shared_.passed;
  }

  bool passesInputOn() const override { return false; }

private:
  Names ownArrays() const {
    Names names = quantities_;
    names.emplace_back("Velocity");
    return names;
  }

  std::vector<Product> compute(Run& run, const Leaves& leaves, const Host& host) const override {
    return shared_.extract(surface_, "Velocity", run, leaves, host);
  }

  SurfaceProperties shared_;
  VortexSurface surface_;
};

class ContourFilter : public Filter {
public:
  explicit ContourFilter(Properties& properties)
      : Filter(properties, {"ContourBy"}), shared_(properties, {}) {
    needs_ = Needs::positions;
    properties.read("Isosurfaces", contour_.isovalues);
    carried_ = shared_.passed;
  }

  bool passesInputOn() const override { return false; }

private:
  std::vector<Product> compute(Run& run, const Leaves& leaves, const Host& host) const override {
    return shared_.extract(contour_, leaves.firstArray(), run, leaves, host);
  }

  SurfaceProperties shared_;
  Contour contour_;
};

class SmoothFilter : public Filter {
public:
  explicit SmoothFilter(Properties& properties) : Filter(properties, {"Array"}) {
    needs_ = Needs::indices;
    properties.choose("Kernel", smooth_.kernel, {"Gaussian", "Box", "Median", "Custom"});
    properties.read("Sigma", smooth_.sigma.at, 3);
    properties.read("Radius", smooth_.radius.at, 3);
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

  std::vector<Product> compute(Run& run, const Leaves&, const Host&) const override {
    run.apply(smooth_);
    return {};
  }

  Smooth smooth_;
};

class FillGapsFilter : public Filter {
public:
  explicit FillGapsFilter(Properties& properties) : Filter(properties, {"Array"}) {
    gaps_ = {properties, "Gap"};
    properties.read("MaximumDistance", fill_.maximumDistance);
    properties.read("Tolerance", fill_.tolerance);
    properties.read("ResultArrayName", fill_.name);
  }

private:
  std::vector<Product> compute(Run& run, const Leaves&, const Host&) const override {
    fill_.apply(run);
    return {};
  }

  FillGaps fill_;
};

template <class Kind>
std::unique_ptr<Filter> makeAs(Properties& properties) {
  return std::make_unique<Kind>(properties);
}

} // namespace

std::unique_ptr<Filter> Filter::make(Properties properties) {
  const std::pair<const char*, std::unique_ptr<Filter> (*)(Properties&)> kinds[] = {
      {"EddylineContour", makeAs<ContourFilter>},
      {"EddylineFillGaps", makeAs<FillGapsFilter>},
      {"EddylineGradient", makeAs<GradientFilter>},
      {"EddylineSmooth", makeAs<SmoothFilter>},
      {"EddylineVortex", makeAs<VortexFilter>},
      {"EddylineVortexSurface", makeAs<VortexSurfaceFilter>}};
  Names names;
  for (const auto& [name, makeKind] : kinds)
    if (names.emplace_back(name) == properties.filter) {
      std::unique_ptr<Filter> filter = makeKind(properties);
      properties.refuseUnknown();
      return filter;
    }
  fail("There is no filter '", properties.filter, "'. Choose from ", quotedList(names), ".");
}

} // namespace eddyline
