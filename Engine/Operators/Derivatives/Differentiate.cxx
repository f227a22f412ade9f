#include "Operators/Derivatives/Differentiate.h"

#include "Domain/Unstructured/MeshGraph.h"
#include "Operators/Derivatives/AtWalls.h"
#include "Operators/Derivatives/FromGradient.h"
#include "Operators/Derivatives/Gamma.h"
#include "Operators/Derivatives/OnGlobe.h"
#include "Operators/Derivatives/OnMesh.h"
#include "Operators/Derivatives/Weights.h"
#include "Run/Reduce/Reduce.h"

namespace eddyline {
namespace {

std::vector<std::string> namesOfGradient(int components) {
  if (components == 1)
    return {"X", "Y", "Z"};
  std::vector<std::string> names;
  for (int i = 0; i < 3 * components; ++i)
    names.push_back(
        text('d', components <= 3 ? text("uvw"[i / 3]) : text('u', i / 3), "/d", "xyz"[i % 3]));
  return names;
}

/// Where the chain rule or the metric mixes the axes, each component needs all of them.
bool keepsAxesApart(const Program& program) {
  const CoordinateSystem& system = program.domain.coordinates();
  return !program.grid.curved && (system.isCartesian() || system.isSphere());
}

ThinStencil needsOfGradients(const Program& program, bool withLaplacian) {
  ThinStencil thin{{}, withLaplacian ? 2 : 1};
  thin.needs[GradientStencil::laplacian] = ThinStencil::allOfSecond;
  if (keepsAxesApart(program))
    thin.needs[GradientStencil::gradient] = ThinStencil::asGradient;
  return thin;
}

ThinStencil needsOfQuantities(const Program& program) {
  ThinStencil thin;
  if (keepsAxesApart(program)) {
    thin.needs[Quantities::numberOf<quantity::Gradient>()] = ThinStencil::asGradient;
    thin.needs[Quantities::numberOf<quantity::Vorticity>()] = ThinStencil::asCurl;
  }
  return thin;
}

/// An output of a stencil for each of its numbers, with none wanted.
std::vector<int> noOutputs() {
  return std::vector<int>(StageArgs::maxOutputs, -1);
}

/// Adds the stages that differentiate.
struct Sweeps {
  Program& program;
  DerivativeStencil common;
  double omegaFloor;

  int addField(int components) const {
    return program.addField({{components, program.fields[0].type}});
  }

  template <class Stencil>
  void add(Stencil stencil, const ThinStencil& thin, Operand input,
           const std::vector<int>& outputs) const {
    stencil.ownOnly = program.grid.curved &&
                      program.fields[*std::max_element(outputs.begin(), outputs.end())].result >= 0;
    // The trial program has no grid, and stands for a graph too.
    const bool mayBeMesh =
        program.grid.lattices.empty() && program.domain.unstructured() != nullptr;
    const Index3 reach = program.grid.toGrid(Index3::filled(
        std::max(common.rule.reach(thin.degree), mayBeMesh ? ringsFor(thin.degree) : 0)));
    Stage& stage = program.addSweep(stencil, reach, input, outputs);
    if (input.isZeroAtWalls)
      return stage.append(WallStencil{addWalls(program), common.rule,
                                      std::is_same_v<Stencil, VortexStencil>, omegaFloor});
    stage.append(thin);
    if (input.field == 0 && program.domain.coordinates().isCartesian())
      program.addDenseSweep(stencil, thin);
  }

  /// The outputs are those of a GradientStencil.
  void addComponents(Operand input, const std::vector<int>& outputs) const {
    if (program.grid.graph)
      return addOnMesh(input, outputs);
    if (!program.domain.coordinates().isWrapped)
      return addAsStored(input, outputs);
    int components = program.fields[input.field].components;
    Operand cartesian = input;
    if (isVector(components)) {
      cartesian.field = addField(++components);
      addSampleSweep(program, ToCartesian{}, 0, input, {-1, -1}, {cartesian.field});
    }
    std::vector<int> inner = noOutputs();
    if (outputs[GradientStencil::gradient] >= 0 || outputs[GradientStencil::magnitude] >= 0)
      inner[GradientStencil::gradient] = addField(3 * components);
    if (outputs[GradientStencil::laplacian] >= 0)
      inner[GradientStencil::laplacian] = addField(components);
    addAsStored(cartesian, inner);
    addSampleSweep(program, ToCompass{}, 0, input,
                   {inner[GradientStencil::gradient], inner[GradientStencil::laplacian]}, outputs);
  }

  void addOnMesh(Operand input, std::vector<int> outputs) const {
    if (outputs[GradientStencil::laplacian] >= 0) {
      std::vector<int> second = noOutputs();
      std::swap(second[GradientStencil::laplacian], outputs[GradientStencil::laplacian]);
      addSampleSweep(program, MeshLaplacian{}, ringsFor(2), input, {-1, -1}, second);
    }
    if (outputs != noOutputs())
      withTypes(false, program.computesInDouble(), [&](auto, auto real) {
        addSampleSweep(program, MeshGradient<decltype(real)>{}, ringsFor(1), input, {-1, -1},
                       outputs);
      });
  }

  /// Like addComponents(), but without regard to a wrapped globe.
  void addAsStored(Operand input, std::vector<int> outputs) const {
    if (outputs[GradientStencil::laplacian] >= 0 && program.mayBeCurved()) {
      std::vector<int> first = noOutputs(), second = noOutputs();
      first[GradientStencil::gradient] = addField(3 * program.fields[input.field].components);
      std::swap(second[GradientStencil::laplacian], outputs[GradientStencil::laplacian]);
      add(GradientStencil{common}, needsOfGradients(program, false), input, first);
      add(GradientStencil{common}, needsOfGradients(program, true),
          whereFinite(program, first[GradientStencil::gradient]), second);
    }
    if (outputs != noOutputs())
      add(GradientStencil{common},
          needsOfGradients(program, outputs[GradientStencil::laplacian] >= 0), input, outputs);
  }
};

/// Throws unless each plane of the grid lies across x, y or z.
void checkNormals(const Program& program) {
  const GridInput& grid = program.grid;
  for (std::size_t i = 0; i < grid.lattices.size() && (grid.planar || grid.graph); ++i) {
    const MappedLattice& mapped = grid.mapping.lattices[i];
    if (grid.curved ? grid.lattices[i].lattice->curved->normal < 0 &&
                          !program.domain.coordinates().isWrapped
                    : std::abs(normalised(mapped.dual[2])[mapped.normal]) < 1 - 1e-9)
      fail("'Normal Vorticity' needs a plane that lies across x, y or z, and this one is curved or "
           "tilted. Choose 'Vorticity'.");
  }
}

} // namespace

void checkTwoComponents(const Domain& domain) {
  for (const Lattice& lattice : domain.lattices())
    if (lattice.curved && lattice.curved->normal < 0 && !domain.coordinates().isWrapped)
      fail("Two components do not say where a flow points on a curved or tilted sheet. Give three, "
           "along x, y and z. "
           "For a globe from the NetCDF reader, untick its Spherical Coordinates, and set "
           "Coordinates to Longitude Latitude.");
}

void Differentiate::addGradient(const std::string& name) {
  wishes_.push_back({Wish::ofComponents, GradientStencil::gradient, name});
}

void Differentiate::addMagnitude(const std::string& name) {
  wishes_.push_back({Wish::ofComponents, GradientStencil::magnitude, name});
}

void Differentiate::addLaplacian(const std::string& name) {
  wishes_.push_back({Wish::ofComponents, GradientStencil::laplacian, name});
}

void Differentiate::addQuantity(const std::string& quantity, const std::string& name) {
  std::vector<std::string> names;
  Quantities::forEach([&](auto known, int) { names.emplace_back(decltype(known)::name); });
  names.insert(names.end(), {"Gamma1", "Gamma2"});
  const auto found = std::find(names.begin(), names.end(), quantity);
  if (found == names.end())
    fail("There is no quantity '", quantity, "'. Choose from ", quotedList(names), ".");
  const auto number = static_cast<int>(found - names.begin());
  wishes_.push_back({number < Quantities::count ? Wish::ofVelocity : Wish::ofWindow,
                     number % Quantities::count, name});
}

void Differentiate::addGammaMagnitude(const std::string& quantity, const std::string& name) {
  addQuantity(quantity, name);
  wishes_.back().output += GammaStencil::magnitude1;
}

bool Differentiate::wantsOmega() const {
  return std::any_of(wishes_.begin(), wishes_.end(), [](const Wish& wish) {
    return wish.kind == Wish::ofVelocity && wish.output == Quantities::numberOf<quantity::Omega>();
  });
}

std::optional<int> Differentiate::reach() const {
  int samples = rule_.reach(2);
  for (const Wish& wish : wishes_)
    if (wish.kind == Wish::ofWindow)
      samples = std::max(samples, options_.gammaRadius);
  return wantsOmega() ? std::nullopt : std::optional(samples);
}

std::string Differentiate::whyLattice() const {
  for (const Wish& wish : wishes_)
    if (wish.kind == Wish::ofWindow)
      return needsLattice(text("Gamma", wish.output % 2 + 1),
                          "Choose 'Q Criterion' or 'Okubo-Weiss'.");
  return rule_.order == 2 ? "" : needsLattice(text("An Order of ", rule_.order), "Set Order to 2.");
}

std::string Differentiate::whyLattice(const Velocity& velocity) const {
  return velocity.followsGrid()
             ? needsLattice("A velocity on faces or along grid lines",
                            "Set Staggering to None, and turn AlongGridLines off.")
             : whyLattice();
}

Differentiate Differentiate::surveyed(Run& run, const Velocity& velocity) const {
  Differentiate copy = *this, ofQ({rule_.order, rule_.edgeOrder});
  if (!wantsOmega() || options_.omegaEpsilon == 0)
    return copy;
  ofQ.addQuantity(quantity::QCriterion::name, "");
  const auto writeQ = [&](Program& program) {
    return ofQ.write(program, velocity.write(program), Use::sink);
  };
  copy.omegaFloor_ =
      2 * options_.omegaEpsilon * largestOf(run, run.write({}, writeQ)); // b - a is 2 Q.
  return copy;
}

FieldSpec Differentiate::fieldFor(const Wish& wish, FieldType input) {
  const auto is = [&](int output) {
    return wish.kind == Wish::ofComponents && wish.output == output;
  };
  bool isGradient = is(GradientStencil::gradient);
  FieldType type{isGradient                       ? 3 * input.components
                 : is(GradientStencil::laplacian) ? input.components
                                                  : 1,
                 input.type};
  const auto checkVector = [&](const std::string& quantity) {
    if (input.components != 2 && input.components != 3)
      fail(quantity, " needs a vector of 2 or 3 components, and the array has ", input.components,
           ". Choose a vector, or in the vortex filters give the other components as VelocityY and "
           "VelocityZ.");
  };
  if (wish.kind == Wish::ofWindow)
    checkVector(text("Gamma", wish.output % 2 + 1));
  Quantities::forEach([&](auto quantity, int number) {
    using Result = QuantityResult<decltype(quantity), float>;
    if (wish.kind != Wish::ofVelocity || number != wish.output)
      return;
    checkVector(decltype(quantity)::name);
    type.components = Result::components;
    if (std::is_same_v<typename Result::Value, double>)
      type.type = ScalarType::float64;
    isGradient = std::is_same_v<decltype(quantity), quantity::Gradient>;
  });
  FieldSpec field = namedField(wish.name, type.components, type.type);
  if (isGradient)
    field.componentNames = namesOfGradient(type.components / 3);
  return field;
}

FieldNumbers Differentiate::write(Program& program, Differentiable operand, Use use) const {
  static_assert(Quantities::count <= StageArgs::maxOutputs);
  const FieldType input{program.fields[operand.field].components,
                        outputType(program, operand, use)};
  const std::vector<int> none = noOutputs();
  std::array byKind{none, none, none};
  FieldNumbers written;
  for (const Wish& wish : wishes_)
    byKind[wish.kind][wish.output] =
        written.emplace_back(addOutput(program, fieldFor(wish, input), use));
  const std::vector<int>& ofComponents = byKind[Wish::ofComponents];
  const std::vector<int>& ofVelocity = byKind[Wish::ofVelocity];
  const bool laplacian = ofComponents[GradientStencil::laplacian] >= 0;
  if (!wishes_.empty() && !program.domain.whyNoSlopes().empty())
    fail(program.domain.whyNoSlopes());
  if (const MeshPatches* const mesh = program.domain.unstructured();
      mesh != nullptr && operand.isZeroAtWalls && !mesh->graph().hasBoundary)
    fail("On a mesh, the walls are its boundary patches, and none are loaded. Select them in the "
         "reader, as with Mesh Regions in OpenFOAM's.");
  if (laplacian && program.domain.isSheared())
    fail("The Laplacian of an image needs axes at right angles, and its direction matrix is "
         "sheared. "
         "Turn ComputeLaplacian off, or make it curvilinear with Image Data To Point Set.");
  if (ofVelocity != none && input.components == 2)
    checkTwoComponents(program.domain);
  if (ofVelocity[Quantities::numberOf<quantity::NormalVorticity>()] >= 0)
    checkNormals(program);
  operand = {withoutPoles(program, operand), operand.strains};
  if (byKind[Wish::ofWindow] != none)
    addGammas(program, operand, options_.gammaRadius, byKind[Wish::ofWindow]);

  const Sweeps sweeps{program, addWeights(rule_, program), omegaFloor_};
  if (ofComponents != none)
    sweeps.addComponents(operand, ofComponents);
  if (ofVelocity == none)
    return written;
  if (operand.strains < 0 && !program.grid.graph && !program.domain.coordinates().isWrapped) {
    sweeps.add(VortexStencil{sweeps.common, omegaFloor_}, needsOfQuantities(program), operand,
               ofVelocity);
    return written;
  }
  std::vector<int> unusual = ofVelocity;
  MeshFlow::Offered::forEach(
      [&](auto quantity, int) { unusual[Quantities::numberOf<decltype(quantity)>()] = -1; });
  if (program.grid.graph && unusual == none && input.components == 3 &&
      !program.computesInDouble()) {
    addSampleSweep(program, MeshFlow{}, ringsFor(1), operand, {-1, -1}, ofVelocity);
    return written;
  }
  std::vector<int> inner = none;
  const int gradient = inner[GradientStencil::gradient] = sweeps.addField(3 * input.components);
  sweeps.addComponents(operand, inner);
  addSampleSweep(program, FromGradient{omegaFloor_}, 0, operand, {gradient, operand.strains},
                 ofVelocity);
  return written;
}

} // namespace eddyline
