#include "Settings/Wall.h"

#include "Front/Filter.h"
#include "Grid/HostAlgorithms.h"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Wall/Faces.h"

namespace eddyline {
namespace wall {
namespace {

class Wall : public Filter {
public:
  explicit Wall(const WallSettings& settings)
      : Filter(settings.needs, settings), settings_(settings), velocity_(settings, settings),
        gradient_(settings), hasPressure_(!settings.pressure.name.empty()) {
    walls_ = settings;
    gradient_.addGradient("");
    if (hasPressure_)
      carried_.push_back(settings.pressure);
    carry(settings.passArrays, {"Wall Shear Stress", "Normals", "Area", settings.pressure.name});
  }

  Output output() const override { return surface; }

private:
  std::string whyLattice() const override { return gradient_.whyLattice(velocity_); }

  void compute(Work& work) const override {
    Run& run = work.run;
    run.attempt([&] {
      check(run.domain());
      const Faces found = search(run);
      if (run.combine(found.crossesLevels, std::logical_or<>{}))
        fail("The zero contour of WallDistance runs from one level into another, where it would "
             "have gaps. Refine all of the wall alike, or take one level with Extract Block.");
      if (run.combine(found.faces.size(), std::plus<>{}) == 0)
        run.warn(run.domain().walls().distance >= 0
                     ? "There are no walls, since WallDistance nowhere falls to 0 beside the fluid."
                     : "There are no walls. Choose MaskArray, WallDistance or WallFaces. Or load a "
                       "boundary patch on which the velocity is 0, and leave Periodic off.");
      else if (run.combine(found.hasGaps, std::logical_or<>{}))
        run.warn("The velocity has gaps, and the surface and the forces lack any wall beside them. "
                 "Mask the samples that are solid, or apply Eddyline Fill Gaps.");
      work.products = productsOf(surfaceOf(run, found, work.selection.carried));
      addForces(run, found, work.products);
    });
  }

  void check(const Domain& domain) const {
    if (const int components = domain.vectorComponents(); components != 2 && components != 3)
      fail("A velocity has 2 or 3 components, and the array has ", components,
           ". Choose a vector, or give the other components as VelocityY and VelocityZ.");
    if (domain.vectorComponents() == 2)
      checkTwoComponents(domain);
    if (hasPressure_ && domain.inputs()[1].components != 1)
      fail("Pressure has ", domain.inputs()[1].components, " components. Choose a scalar.");
    if (domain.coordinates().isWrapped)
      fail("Walls on a globe need an image or a rectilinear grid. Apply Resample To Image first.");
  }

  Faces search(Run& run) const {
    const DerivativeRule rule{settings_.order, settings_.edgeOrder};
    const auto carried = static_cast<int>(carried_.size());
    const int margin = rule.reach(1) + 2; // A cube's far corner has lines, which have neighbours.
    std::map<const GridInput*, Search> searches;
    Programs programs = run.write({margin, 1, {}, margin}, [&](Program& program) {
      const Differentiable flow = velocity_.write(program);
      if (program.grid.graph) {
        FieldNumbers written{flow.field, gradient_.write(program, flow, Use::stages)[0]};
        for (int input = 1; input <= carried; ++input)
          written.push_back(input);
        return written;
      }
      const CaseTable& cases = program.grid.planar ? squareCases() : cubeCases();
      searches.emplace(&program.grid,
                       Search{addWalls(program), rule, program.addTable(&cases, 1), flow, carried,
                              hasPressure_, !program.domain.towers().empty()});
      return FieldNumbers{flow.field};
    });
    Faces found{PooledList<Face>(run), PooledList<PolygonCorner>(run), PooledList<double>(run)};
    run.forEachPass(std::move(programs), 0.7, [&](const auto& context, const SinkPass& pass) {
      const GridInput& grid = run.grids()[pass.grid];
      const auto read = [&](const std::vector<int>& samples) {
        return readSamples(run, context, pass, samples);
      };
      grid.graph ? findPatches(*grid.graph, pass.written[0].components, read, found)
                 : findFaces(run, context, pass, searches.at(&grid), found);
    });
    return found;
  }

  Vector<double> shearOn(const Face& face) const {
    return (face.rate - face.normal * dot(face.rate, face.normal)) * settings_.viscosity;
  }

  static std::int64_t carriedSize(const Faces& found) {
    return found.carried.size() / std::max<std::int64_t>(found.faces.size(), 1);
  }

  Surface surfaceOf(Run& run, const Faces& found, const std::vector<std::string>& carried) const {
    const std::vector<Domain::Input>& inputs = run.domain().inputs();
    const ScalarType type = inputs[0].resultType;
    std::vector arrays{namedField("Wall Shear Stress", 3, type), namedField("Normals", 3, type),
                       namedField("Area", 1, type)};
    for (std::size_t i = 0; i < carried.size(); ++i)
      arrays.push_back(namedField(carried[i], inputs[i + 1].components, inputs[i + 1].resultType));
    checkNames(arrays);
    const auto valuesOf = [&, size = carriedSize(found)](std::int64_t i, double* values) {
      const Face& face = found.faces[i];
      values = std::copy_n(face.normal.at, 3, std::copy_n(shearOn(face).at, 3, values));
      *values = face.area;
      std::copy_n(found.carried.data() + i * size, size, values + 1);
    };
    return joinPolygons(run,
                        {found.faces.size(), [&](std::int64_t i) { return found.faces[i].corners; },
                         found.corners.data(), arrays, valuesOf});
  }

  /// Every rank gets the forces on the walls of all.
  void addForces(Run& run, const Faces& found, std::vector<Product>& products) const {
    const Coordinates system = run.domain().coordinates().kind;
    const auto add = [&](const char* name, auto stressOn) {
      const auto forceOn = [&](std::int64_t i) { return stressOn(i) * found.faces[i].area; };
      Vector<double> sum = run.combine(reduce(HostContext(run.threads()), found.faces.size(),
                                              Vector<double>{}, std::plus<>{}, forceOn),
                                       std::plus<>{});
      if (system == Coordinates::aboutX || system == Coordinates::aboutY) // Only this part is left.
        sum = system == Coordinates::aboutX ? Vector<double>{{sum[0], 0, 0}}
                                            : Vector<double>{{0, sum[1], 0}};
      sum = sum * (1.0 / run.domain().timesRevolved());
      products.push_back(productOf(Product::fieldData, namedField(name, 3, ScalarType::float64),
                                   {sum[0], sum[1], sum[2]}));
    };
    add("Viscous Force", [&](std::int64_t i) { return shearOn(found.faces[i]); });
    add("Pressure Force", [&, size = carriedSize(found)](std::int64_t i) {
      return found.faces[i].normal * (hasPressure_ ? -found.carried[i * size] : 0);
    });
  }

  WallSettings settings_;
  Velocity velocity_;
  Differentiate gradient_;
  bool hasPressure_;
};

} // namespace
} // namespace wall

std::unique_ptr<Filter> makeFilter(const WallSettings& settings) {
  return std::make_unique<wall::Wall>(settings);
}

} // namespace eddyline
