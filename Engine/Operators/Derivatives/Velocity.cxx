#include "Operators/Derivatives/Velocity.h"

#include "Operators/Derivatives/ToCentres.h"

namespace eddyline {
namespace {

using Staggering = FlowSettings::Staggering;

/// Throws unless a component means the same direction in a patch and in those beside it.
void checkDirections(const Domain& domain) {
  const std::vector<Lattice>& lattices = domain.lattices();
  for (const Lattice& lattice : lattices) {
    for (int axis = 0; axis < 3 && !lattice.curved; ++axis)
      if (lattice.axisAlong(axis) != axis)
        fail("Components along the grid's lines need an upright image, and its direction matrix "
             "turns it. Make it curvilinear with Image Data To Point Set.");
    if (!lattice.curved)
      continue;
    bool isTurned = false;
    for (int axis = 0; axis < 3; ++axis)
      isTurned = isTurned || lattice.flat(axis) != lattices[0].flat(axis);
    for (const Seam& seam : domain.curved().charts()[lattice.members[0].patch].seams)
      isTurned = isTurned || !(seam.toA == IndexTransform{seam.toA.shift});
    if (isTurned)
      fail("The components are along the grid's lines, but those lines turn or flip from one patch "
           "to the next. Turn JoinPatches off, or give components along x, y and z.");
  }
}

} // namespace

int Velocity::reach() const {
  if (flow_.staggering == Staggering::none)
    return flow_.alongGridLines ? Tangents::reach : 0;
  return ToCentres{0, {}, true, false, 1, rule_, 0}.mostFaces() + Tangents::reach;
}

Differentiable Velocity::write(Program& program) const {
  Differentiable velocity = atSamples(program);
  velocity.isZeroAtWalls = program.domain.walls().any();
  return velocity;
}

Differentiable Velocity::atSamples(Program& program) const {
  const Domain& domain = program.domain;
  const bool isStaggered = flow_.staggering != Staggering::none ||
                           domain.vectorComponents() != program.fields[0].components;
  if (isStaggered || flow_.alongGridLines) {
    if (domain.hasDensity())
      fail(
          "Velocity is a momentum, which is divided by the density only if it is neither staggered "
          "nor along the grid's lines. Give the velocity.");
    checkDirections(domain);
    if (isStaggered || program.mayBeCurved())
      return toCentres(program, isStaggered);
  }
  if (!domain.hasDensity())
    return 0;
  const int density = static_cast<int>(domain.inputs().size()) - 1;
  const int velocity = program.addField(program.fields[0]);
  program.addSweep(QuotientStencil{density}, {}, 0, {velocity}).alsoReads = {density};
  return masked(program, velocity, {true, false, true});
}

Differentiable Velocity::toCentres(Program& program, bool isStaggered) const {
  const Domain& domain = program.domain;
  const GridInput& grid = program.grid;
  const int count = domain.vectorComponents();
  if (count != 2 && count != 3)
    fail("A velocity has 2 or 3 components, and the array has ", count,
         ". Choose a vector, or give the other components as VelocityY and VelocityZ.");
  const GridInput::Placement none{domain.lattices().data(), {}, {}};
  const GridInput::Placement& first = grid.lattices.empty() ? none : grid.lattices[0];
  ToCentres body{count,
                 {},
                 isStaggered,
                 domain.coordinates().isWrapped,
                 first.toGrid.mirrors() ? -1.0 : 1.0,
                 rule_,
                 addCellFaces(program)};
  for (int c = 0, upper = count; c < count; ++c) {
    const int world = axisOfComponent(c, count, first.lattice->size());
    const bool hasBoth = domain.hasBothFaces(c);
    if (isStaggered && !hasBoth && flow_.staggering == Staggering::none &&
        !first.lattice->flat(world))
      fail("Only some components have one more entry along their own axis. Set Staggering, to say "
           "where the ",
           "xyz"[world], " component lies.");
    const int isUpper = flow_.staggering == Staggering::upperFaces ? 1 : 0;
    body.components[c] = {world,
                          first.toGrid.inverse().axes[world],
                          {c, hasBoth ? upper++ : c},
                          {hasBoth ? 0 : isUpper, hasBoth ? 0 : 1 - isUpper}};
  }

  program.unusable = wallState; // A gap in one component may hold a good face of another.
  if ((body.hasWalls = isStaggered && domain.walls().any()))
    body.walls = addWalls(program);
  const ScalarType type = program.fields[0].type;
  int tangents = -1;
  if (program.mayBeCurved()) {
    tangents = program.addField({{9, type}});
    addSampleSweep(program, Tangents{}, Tangents::reach, 0, {-1, -1}, {tangents});
  }
  const bool isCartesianOnCurved = tangents >= 0 && !body.isWrapped;
  const int velocity = program.addField({{isCartesianOnCurved ? 3 : count, type}});
  const int strains = isStaggered ? program.addField({{tangents >= 0 ? 4 : 3, type}}) : -1;
  addSampleSweep(program, body, isStaggered ? body.mostFaces() : 0, 0,
                 {tangents, body.hasWalls ? body.walls.distance : -1}, {velocity, strains});
  return {masked(program, velocity, {true, false, true}), strains};
}

} // namespace eddyline
