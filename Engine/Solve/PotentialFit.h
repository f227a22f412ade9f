// The scalar whose differences along the edges between samples best fit a vector. Its equation has
// no rim, so each connected part is free up to a constant, which conjugate gradients leave alone.
#pragma once

#include "Grid/Team.h"
#include "Run/Reduce/Counted.h"
#include "Solve/ConjugateGradients.h"
#include "Solve/Parts.h"

namespace eddyline::laplace {

template <class Shape, class Context>
Buffer<Block> finiteSamples(const Context& context, const SinkPass& whole) {
  PassView pass = whole;
  pass.valid = whole.validOrBorrowed;
  const FieldRef vector = whole.written[0];
  const Buffer<std::uint32_t> buffer = countedMask<Shape>(context, pass, false, {});
  const MaskView<Shape> mask{buffer.data()};
  context.forEach(buffer.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    for (int c = 0; c < 3 && mask.words[i] != 0; ++c)
      mask.words[i] &= bitsAbove<Shape>(vector, i, -HUGE_VAL, false, 1, c) &
                       bitsAbove<Shape>(vector, i, -HUGE_VAL, false, -1, c);
  });
  return select<Block>(
      context, pass.topology.blocks,
      [=] EDDYLINE_LAMBDA(std::int64_t block) { return mask.count(static_cast<int>(block)) > 0; },
      [=] EDDYLINE_LAMBDA(std::int64_t block) {
        Block found{pass.topology.keys[block], {}, {}, 0};
        for (int word = 0; word < Shape::maskWords; ++word)
          found.unknown[word] = mask.of(static_cast<int>(block))[word];
        return found;
      });
}

/// What the solutions are to fit along each edge. Problem 0 is the vector's, and the others are
/// those of the ramps.
template <class View>
struct Edges {
  using Shape = typename View::Shape;

  View view;
  MappingView mapping;
  const Vector<double>* positions;
  double *vector[3], *volumes, *solutions[4];
  int ramps, rampAxes[3];

  EDDYLINE_HD double coordinate(Slot slot, int axis, int steps = 0) const {
    return mapping.coordinate(mapping.lattices[0], axis, view.sample(slot)[axis] + steps);
  }

  /// From a sample to the next one along an axis.
  EDDYLINE_HD double rise(int problem, Slot from, Slot to, int axis) const {
    const std::int64_t a = view.numberOf(from), b = view.numberOf(to);
    const double step =
        positions != nullptr ? 0 : coordinate(from, axis, 1) - coordinate(from, axis);
    if (problem > 0)
      return axis == rampAxes[problem - 1] ? step : 0;
    Vector<double> way =
        positions != nullptr ? positions[b] - positions[a] : mapping.lattices[0].basis[axis] * step;
    if (mapping.hasMetric())
      way = mapping.inLengths(way, mapping.position(mapping.lattices[0], view.sample(from)));
    return dot(way, {{vector[0][a] + vector[0][b], vector[1][a] + vector[1][b],
                      vector[2][a] + vector[2][b]}}) /
           2;
  }

  /// Sets a sample's residual for a solution of 0. Returns the energy of its upper edges' rises.
  EDDYLINE_HD double start(int problem, Slot slot) const {
    double source = 0, energy = 0;
    for (int face = 0; face < 2 * activeAxes<Shape>; ++face) {
      const int axis = face / 2, side = face % 2 * 2 - 1;
      const Slot next = beside(view, slot, axis, side), lower = side < 0 ? next : slot;
      if (!view.exists(next))
        continue;
      const double coupling = view[lower][Coupling{}][axis],
                   change = rise(problem, lower, side < 0 ? slot : next, axis);
      source -= side * coupling * change;
      energy += side > 0 ? coupling * change * change : 0;
    }
    view[slot][Source{}] = source;
    return energy;
  }

  EDDYLINE_HD void addSums(Slot slot, PartSums& sums) const {
    const std::int64_t own = view.numberOf(slot);
    sums.volume += volumes[own];
    sums.values[0] += volumes[own] * solutions[0][own];
    for (int ramp = 0; ramp < ramps; ++ramp)
      sums.values[ramp + 1] +=
          volumes[own] * (coordinate(slot, rampAxes[ramp]) - solutions[ramp + 1][own]);
    for (int axis = 0; axis < activeAxes<Shape> && ramps > 0; ++axis) {
      const Slot next = beside(view, slot, axis, 1);
      if (!view.exists(next))
        continue;
      const double coupling = view[slot][Coupling{}][axis];
      double misfits[4] = {};
      for (int problem = 0; problem <= ramps; ++problem) {
        const double change = rise(problem, slot, next, axis);
        misfits[problem] =
            change - (solutions[problem][view.numberOf(next)] - solutions[problem][own]);
        if (problem > 0)
          sums.lengths[problem - 1] += coupling * change * change;
      }
      for (int i = 0; i < 4 * ramps; ++i)
        sums.products[i / 4][i % 4] += coupling * misfits[i / 4 + 1] * misfits[i % 4];
    }
  }

  /// Calls `visit(sums)` for each run of a block's samples that are in one set, and counts those.
  /// Ghosts add nothing, but a set that has only ghosts has to be known too.
  template <class F>
  EDDYLINE_HD int forEachRun(int block, DisjointSets sets, std::int64_t firstSet, bool sums,
                             F visit) const {
    PartSums run{-1, 0, {}, {}, {}};
    int runs = 0;
    view.forEachIn(block, [&](Slot slot) {
      const std::int64_t set = firstSet + sets.find(static_cast<int>(view.numberOf(slot)) + 1);
      if (set != run.set && runs++ > 0)
        visit(run);
      if (set != run.set)
        run = {set, 0, {}, {}, {}};
      if (sums && !view.isPadding(slot))
        addSums(slot, run);
    });
    if (runs > 0)
      visit(run);
    return runs;
  }
};

/// All is public only because nvcc allows lambdas in no other methods.
template <class Context, class Shape>
struct PotentialFit : ConjugateGradients<Context, Shape> {
  using Solver = ConjugateGradients<Context, Shape>;
  using View = typename Solver::View;
  using Solver::context, Solver::run, Solver::grid, Solver::updateGhosts;

  const System& system;
  std::vector<std::shared_ptr<void>> tables = {};
  std::vector<Buffer<double>> vectors = {};
  Buffer<Vector<double>> positions;
  BlockGrid<3> result;
  Edges<View> edges = {};

  PotentialFit(const Context& ofContext, Run& ofRun, const System& ofSystem, const Ghosts& ghosts)
      : Solver(ofContext, ofRun, ofSystem, ghosts), system(ofSystem),
        positions(context.upload(system.positions)), result(grid.blockGrid()) {
    const auto add = [&] { return vectors.emplace_back(this->newVector(system)).data(); };
    result.addField(context, {1, ScalarType::float64}, system.slots());
    edges = {grid.view(),
             this->upload(system.grid.mapping, tables),
             system.grid.curved ? positions.data() : nullptr,
             {add(), add(), add()},
             add(),
             {static_cast<double*>(result.fieldViews()[0].data)},
             0,
             {}};
    context.clear(edges.solutions[0], system.slots());
    const Lattice& lattice = *system.grid.lattices[0].lattice;
    for (int axis = 0; axis < activeAxes<Shape>; ++axis) // Going round a globe leads nowhere new.
      if (const int own = system.grid.axes[axis];
          lattice.period[own] > 0 &&
          !(run.domain().coordinates().isSphere() && lattice.axisAlong(0) == own)) {
        edges.rampAxes[edges.ramps++] = axis;
        edges.solutions[edges.ramps] = add();
      }
  }

  BlockGrid<3> fit(Programs& programs, const Ghosts& far) {
    run.forEachPass(std::move(programs), 0.1,
                    [&](const auto&, const SinkPass& pass) { read(pass); });
    // Ghosts take their owners' values, so that both ends of an edge agree on it.
    for (double* const vector : {edges.vector[0], edges.vector[1], edges.vector[2], edges.volumes})
      updateGhosts(vector);
    discretise(grid, edges.mapping, edges.positions, edges.volumes);
    this->prepare();
    for (int problem = 0; problem <= edges.ramps; ++problem)
      solve(problem);
    assemble(GhostUpdate<Context>(context, run, far));
    context.synchronise();
    return result;
  }

  void read(const SinkPass& whole) const {
    PassView pass = whole;
    pass.valid = whole.validOrBorrowed;
    const FieldRef field = whole.written[0];
    const Edges<View> to = edges;
    const bool isWrapped = run.domain().coordinates().isWrapped;
    context.template forEachTeam<char>(
        pass.topology.blocks, [=] EDDYLINE_LAMBDA(std::int64_t number, char&) {
          const Index3 key = pass.topology.keys[number];
          const int block = pass.ownKeys.contains(key) ? to.view.topology.find(key) : noBlock;
          Team::forEachInTurn(block != noBlock ? Shape::size : 0, [&](int offset) {
            const Slot from{static_cast<int>(number), offset}, slot{block, offset};
            if (!to.view.isWritable(slot))
              return;
            Vector<double> v{{valueAt<Shape>(field, from, 0), valueAt<Shape>(field, from, 1),
                              valueAt<Shape>(field, from, 2)}};
            if (isWrapped) {
              const Tensor<double> compass = compassAt(positionAt<Shape>(pass, from));
              v = compass[0] * v[0] + compass[1] * v[1] + compass[2] * v[2];
            }
            for (int c = 0; c < 3; ++c)
              to.vector[c][to.view.numberOf(slot)] = v[c];
            to.volumes[to.view.numberOf(slot)] =
                volumeAt<Shape>(pass, pass.mapping.latticeOf(key), from);
          });
        });
    context.synchronise();
  }

  void solve(int problem) {
    const Edges<View> all = edges;
    const double energy = this->overUnknowns(
        Plus{}, [=] EDDYLINE_LAMBDA(Slot slot) { return all.start(problem, slot); });
    if (!isFinite(energy))
      fail("The vector of a potential overflows. Mask the samples with huge values.");
    const double tolerance =
        run.domain().inputs()[0].resultType == ScalarType::float64 ? 1e-12 : 1e-6;
    if (this->descend(edges.solutions[problem], {-1, tolerance * tolerance * energy},
                      Solver::maxIterations) == Solver::maxIterations)
      fail("The potential has not converged after ", +Solver::maxIterations,
           " iterations. Take a smaller part of the input.");
    updateGhosts(edges.solutions[problem]);
  }

  std::vector<PartFit> fitSets(DisjointSets sets, std::int64_t firstSet) const {
    const Edges<View> all = edges;
    const Ranges runs = makeRanges(context, grid.blocks(), [=] EDDYLINE_LAMBDA(std::int64_t block) {
      return all.forEachRun(static_cast<int>(block), sets, firstSet, false, [](const PartSums&) {});
    });
    const auto buffer = context.template allocate<PartSums>(runs.total);
    PartSums* const sums = buffer.data();
    const std::int64_t* const starts = runs.starts.data();
    context.forEach(grid.blocks(), [=] EDDYLINE_LAMBDA(std::int64_t block) {
      PartSums* next = sums + starts[block];
      all.forEachRun(static_cast<int>(block), sets, firstSet, true,
                     [&](const PartSums& found) { *next++ = found; });
    });

    double* const names = this->direction.data();
    context.forEach(system.slots(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      names[i] = static_cast<double>(firstSet + sets.find(static_cast<int>(i) + 1));
    });
    updateGhosts(names);
    const std::int64_t* const ghosts = updateGhosts.received.data();
    const Buffer<Link> links =
        distinct(context, select<Link>(
                              context, updateGhosts.received.size(),
                              [] EDDYLINE_LAMBDA(std::int64_t) { return true; },
                              [=] EDDYLINE_LAMBDA(std::int64_t i) {
                                return Link{firstSet + sets.find(static_cast<int>(ghosts[i]) + 1),
                                            static_cast<std::int64_t>(names[ghosts[i]])};
                              }));
    return fitParts(run, context.download(sums, buffer.size()),
                    context.download(links.data(), links.size()), edges.ramps);
  }

  /// Makes solution 0 the potential. Across a periodic face it goes on with its ramp.
  void assemble(const GhostUpdate<Context>& updateHalo) const {
    const Buffer<int> parents = this->uniteNeighbours();
    const DisjointSets sets{parents.data()};
    const std::int64_t firstSet = std::int64_t{run.ranks().rank()} << 32;
    const Buffer<PartFit> buffer = context.upload(fitSets(sets, firstSet));
    const PartFit* const fits = buffer.data();
    const auto count = static_cast<std::int64_t>(buffer.size());
    const Edges<View> all = edges;
    // The periodic part, and in place of each ramp's solution its slope.
    context.forEach(system.slots(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      if (!all.view.isWritable(View::slotAt(i)))
        return void(all.solutions[0][i] = NAN);
      const std::int64_t set = firstSet + sets.find(static_cast<int>(i) + 1);
      const PartFit& fit =
          *lastReached(fits, count, [&](const PartFit& other) { return other.set <= set; });
      all.solutions[0][i] -= fit.mean;
      for (int ramp = 0; ramp < all.ramps; ++ramp) {
        all.solutions[0][i] -= fit.slopes[ramp] * all.solutions[ramp + 1][i];
        all.solutions[ramp + 1][i] = fit.slopes[ramp];
      }
    });
    for (int problem = 0; problem <= edges.ramps; ++problem)
      updateHalo(edges.solutions[problem]);
    context.forEach(edges.ramps > 0 ? system.slots() : 0, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      for (int ramp = 0; ramp < all.ramps; ++ramp)
        all.solutions[0][i] +=
            all.solutions[ramp + 1][i] * all.coordinate(View::slotAt(i), all.rampAxes[ramp]);
    });
    context.synchronise();
  }
};

} // namespace eddyline::laplace
