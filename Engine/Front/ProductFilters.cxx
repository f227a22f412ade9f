// The filters that make a surface, a table or a grid: their own properties, and the operators that
// those go to.
#include "Front/Kinds.h"
#include "Operators/Average/Average.h"
#include "Operators/Ftle/Ftle.h"
#include "Operators/Surface/Contour.h"
#include "Operators/Table/VortexTable.h"

namespace eddyline {
namespace {

std::vector<Product> productsOf(const Surface& surface) {
  std::vector products{isovaluesOf(surface.isovalues)};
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
  template <class Operator, class Work>
  void extract(const Operator& op, const std::string& name, Work& work) const {
    SurfaceOptions all = options;
    all.inputs = {name};
    all.inputs.insert(all.inputs.end(), passed.begin(), passed.end());
    all.detectsFillValues = !work.selection.groups.empty();
    all.levels = work.hasLevels();
    all.cubes = work.host.cubes != nullptr ? work.host.cubes : all.cubes;
    work.products = productsOf(op.extract(work.run, all));
  }
};

class VortexSurfaceFilter : public VelocityFilter {
public:
  explicit VortexSurfaceFilter(Properties& properties)
      : VelocityFilter(properties),
        surface_(readCriterion(properties, VortexSurface::Mode::volumeFraction)),
        shared_(properties, readQuantities(properties)) {
    carried_ = shared_.passed;
  }

  Output output() const override { return surface; }

private:
  /// Returns the names of the surface's own arrays.
  Names readQuantities(Properties& properties) {
    Names names = surface_.quantities =
        readNames(properties, "Quantities", {"Vorticity Magnitude"});
    names.emplace_back("Velocity");
    return names;
  }

  void compute(Work& work) const override { shared_.extract(surface_, "Velocity", work); }

  VortexSurface surface_;
  SurfaceProperties shared_;
};

class ContourFilter : public Filter {
public:
  explicit ContourFilter(Properties& properties)
      : Filter(properties, {"ContourBy"}), shared_(properties, {}),
        choice_(properties.readArray("ContourBy")) {
    needs_ = Needs::positions;
    properties.read("Isosurfaces", contour_.isovalues);
    carried_ = shared_.passed;
  }

  Output output() const override { return surface; }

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
      if (name != ghostArrayName && name != probedArrayName && name != mask_.array.name)
        if (ArraySelection other = catalog.select({{"ContourBy", name}}, fallback_);
            isScalar(other))
          return other;
    return usual;
  }

  void compute(Work& work) const override {
    shared_.extract(contour_, work.leaves.firstArray(), work);
  }

  SurfaceProperties shared_;
  ArrayChoice choice_;
  Contour contour_;
};

class VortexTableFilter : public VelocityFilter {
public:
  explicit VortexTableFilter(Properties& properties)
      : VelocityFilter(properties), table_{readCriterion(properties,
                                                         VortexSurface::Mode::standardDeviations)} {
    properties.read("MinimumSamples", table_.minimumSamples);
    properties.read("ComputeLabels", table_.withLabels);
  }

  Output output() const override { return table; }

private:
  void compute(Work& work) const override {
    VortexTable settings = table_;
    settings.levels = work.hasLevels();
    const VortexTable::Table found = settings.measure(work.run);
    work.products = {isovaluesOf({found.isovalue})};
    for (const ResultArray& column : found.columns)
      work.products.push_back({Product::column, column});
  }

  VortexTable table_;
};

class AverageFilter : public Filter {
public:
  explicit AverageFilter(Properties& properties)
      : Filter(properties, {}), arrays_(readNames(properties, "Arrays")) {
    properties.read("Axes", average_.axes.at, 3);
    for (const int flag : average_.axes.at)
      if (flag != 0 && flag != 1)
        fail("Axes holds ", flag, ". Give 1 or 0 for each of x, y and z.");
    properties.read("OverTime", average_.overTime);
    properties.read("TimeRange", average_.timeRange, 2);
    properties.read("WeighByInterval", average_.weighsByInterval);
    properties.read("ComputeCovariances", average_.withCovariances);
    properties.read("KeepGrid", average_.keepsGrid);
  }

  Output output() const override { return average_.hasOwnGrid() ? grid : input; }
  Timing timing() const override {
    return !average_.overTime ? oneStep : average_.keepsGrid ? severalSteps : timeless;
  }
  double firstTime() const override {
    return average_.overTime ? average_.timeRange[0] : -HUGE_VAL;
  }

private:
  ArraySelection select(const ArrayCatalog& catalog) const override {
    return arrays_.empty() ? catalog.select({{"Arrays"}}, activeScalars)
                           : catalog.selectAll("Arrays", arrays_, mask_.array);
  }

  void compute(Work& work) const override {
    Average average = average_;
    average.arrays = work.catalog.describe(work.selection);
    average.levels = work.hasLevels();
    ResultGrid made = work.host.wantsShapeOnly ? average.shape(work.run.domain())
                                               : average.apply(work.run, work.steps);
    if (average.hasOwnGrid())
      work.grid = std::move(made);
  }

  Names arrays_;
  Average average_;
};

class FtleFilter : public VelocityFilter {
public:
  explicit FtleFilter(Properties& properties) : VelocityFilter(properties) {
    readRule(properties, ftle_.rule);
    properties.read("IntegrationTime", ftle_.integrationTime);
    properties.read("Frozen", ftle_.frozen);
    properties.read("StepSize", ftle_.stepSize);
    properties.read("Refinement", ftle_.refinement);
  }

  Output output() const override { return grid; }
  Timing timing() const override { return ftle_.frozen ? oneStep : severalSteps; }
  double firstTime() const override {
    return ftle_.integrationTime < 0 && !ftle_.frozen ? HUGE_VAL : -HUGE_VAL;
  }

private:
  void compute(Work& work) const override {
    work.grid = work.host.wantsShapeOnly ? ftle_.shape(work.run.domain())
                                         : ftle_.apply(work.run, work.steps);
  }

  Ftle ftle_;
};

} // namespace

Kinds productFilters() {
  return {{"EddylineAverage", makeAs<AverageFilter>},
          {"EddylineContour", makeAs<ContourFilter>},
          {"EddylineFTLE", makeAs<FtleFilter>},
          {"EddylineVortexSurface", makeAs<VortexSurfaceFilter>},
          {"EddylineVortexTable", makeAs<VortexTableFilter>}};
}

} // namespace eddyline
