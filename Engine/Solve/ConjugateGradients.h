// Conjugate gradients, preconditioned by multigrid, on the samples of a System.
#pragma once

#include "Platform/DisjointSets.h"
#include "Solve/Multigrid.h"
#include "Solve/System.h"

#include <optional>

namespace eddyline::laplace {

/// Keeps a NaN, so that a broken iteration cannot pass for a converged one.
struct Larger {
  EDDYLINE_HD double operator()(double a, double b) const {
    return a < b || !(b == b) ? b : a; // NOLINT(misc-redundant-expression)
  }
};

/// A GhostExchange for vectors in the memory of a context, which have an entry for each slot.
template <class Context>
class GhostUpdate {
public:
  const Buffer<std::int64_t> sent, received;

  GhostUpdate(const Context& context, Run& run, const Ghosts& ghosts)
      : sent(context.upload(ghosts.sent)), received(context.upload(ghosts.received)),
        context_(context), run_(run), exchange_(ghosts.exchange) {}

  /// Collective. Packs what other ranks and periodic faces need into one buffer, and unpacks
  /// theirs.
  void operator()(double* vector) const {
    const Buffer<double> packed = context_.template allocate<double>(sent.size());
    const std::int64_t *const from = sent.data(), *const to = received.data();
    double* const out = packed.data();
    context_.forEach(sent.size(),
                     [=] EDDYLINE_LAMBDA(std::int64_t i) { out[i] = vector[from[i]]; });
    run_.countTraffic(sizeof(double) * received.size(), packed.bytes());
    const Buffer<double> arrived =
        context_.upload(exchange_(context_.download(out, packed.size())));
    const double* const in = arrived.data();
    context_.forEach(received.size(),
                     [=] EDDYLINE_LAMBDA(std::int64_t i) { vector[to[i]] = in[i]; });
  }

private:
  Context context_;
  Run& run_;
  const GhostExchange& exchange_;
};

/// When to stop: once no residual over its diagonal exceeds `residual`, or once the error's energy
/// seems to be below `energy`.
struct Goal {
  double residual, energy;
};

/// The residual is the finest level's Source, and the preconditioned one its Guess. All is public
/// only because nvcc allows lambdas in no other methods.
template <class Context, class Shape>
struct ConjugateGradients {
  using Grid = Level<Context, Shape>;
  using View = typename Grid::View;
  using Planes = FieldView<Shape, double>;

  static constexpr int maxIterations = 2000, width = runWidth<Context, Shape>;

  Context context;
  Run& run;
  Grid grid;
  GhostUpdate<Context> updateGhosts;
  Buffer<double> direction;
  std::optional<Multigrid<Context, Shape>> multigrid = {};
  /// The first slots of the runs to solve for. Scattered unknowns are few in their blocks.
  Buffer<int> runs = {};

  ConjugateGradients(const Context& ofContext, Run& ofRun, const System& system,
                     const Ghosts& ghosts)
      : context(ofContext), run(ofRun), grid(context), updateGhosts(context, run, ghosts),
        direction(newVector(system)) {
    grid.setBlocks(context.upload(system.keys));
    context.copy(grid.view().existing.words, system.existing.data(), system.existing.size());
    context.copy(grid.view().padded.words, system.padded.data(), system.padded.size());
  }

  /// Makes the multigrid and lists the runs. It comes after discretise(), and before descend().
  void prepare() {
    const View view = grid.view();
    multigrid.emplace(grid);
    runs = select<int>(
        context, view.slots() / width,
        [=] EDDYLINE_LAMBDA(std::int64_t i) {
          return unknownsOfRun<width>(view, View::slotAt(i * width)) != 0;
        },
        [] EDDYLINE_LAMBDA(std::int64_t i) { return static_cast<int>(i * width); });
  }

  /// Calls `visit(slot)` for each sample to solve for.
  template <class F>
  void forEachUnknown(F visit) const {
    const View view = grid.view();
    const int* const firsts = runs.data();
    context.forEach(runs.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      forEachInRun<width>(view, View::slotAt(firsts[i]), visit);
    });
  }

  /// Collective. Combines `value(slot)` for all samples to solve for, starting from 0.
  template <class Combine, class F>
  double overUnknowns(Combine combine, F value) const {
    const View view = grid.view();
    return overRuns(combine, [=] EDDYLINE_LAMBDA(Slot first) {
      double all = 0;
      forEachInRun<width>(view, first, [&](Slot slot) { all = combine(all, value(slot)); });
      return all;
    });
  }

  /// Collective. Combines `value(slot)` for the first slot of each run, starting from 0.
  template <class Combine, class F>
  double overRuns(Combine combine, F value) const {
    const int* const firsts = runs.data();
    return run.combine(
        reduce(context, runs.size(), 0.0, combine,
               [=] EDDYLINE_LAMBDA(std::int64_t i) { return value(View::slotAt(firsts[i])); }),
        combine);
  }

  Buffer<double> newVector(const System& system) const {
    Buffer<double> vector = context.template allocate<double>(system.slots());
    context.clear(vector.data(), vector.size());
    return vector;
  }

  double largestOfRanks(double mine) const { return run.combine(mine, Larger{}); }

  /// A view of the mapping in the context, which holds for as long as the `tables` are kept.
  MappingView upload(const Mapping& mapping, std::vector<std::shared_ptr<void>>& tables) const {
    return mapping.view([&](const auto& table) {
      const auto copy = std::make_shared<decltype(context.upload(table))>(context.upload(table));
      tables.push_back(copy);
      return copy->data();
    });
  }

  /// The sets of neighbours on this rank. Slot n is member n + 1, and member 0 is left for the rim.
  Buffer<int> uniteNeighbours() const {
    Buffer<int> parents = context.template allocate<int>(direction.size() + 1);
    const DisjointSets sets{parents.data()};
    constexpr int edge = Shape::edge(0);
    const View view = grid.view();
    // Neighbours in a block's row start as one set, so two rows need uniting only where they meet.
    context.clear(parents.data(), 1);
    context.forEach(view.slots() / edge, [=] EDDYLINE_LAMBDA(std::int64_t row) {
      const std::uint32_t own = view.existing.bits(View::slotAt(row * edge), edge);
      const int first = static_cast<int>(row * edge) + 1;
      for (int x = 0, start = 0; x < edge; ++x) {
        start = ((own & own << 1) >> x & 1) != 0 ? start : x;
        sets.parents[first + x] = first + start;
      }
    });
    context.forEach(view.slots() / edge, [=] EDDYLINE_LAMBDA(std::int64_t row) {
      for (int axis = 0; axis < activeAxes<Shape>; ++axis) {
        const Slot slot = View::slotAt(row * edge + (axis == 0 ? edge - 1 : 0)),
                   next = beside(view, slot, axis, 1);
        const int count = axis == 0 ? 1 : edge;
        const std::uint32_t both =
            view.existing.bits(slot, count) & view.existing.bits(next, count);
        for (std::uint32_t starts = both & ~(both << 1); starts != 0; starts &= starts - 1)
          sets.unite(static_cast<int>(view.numberOf(slot)) + lowestBit(starts) + 1,
                     static_cast<int>(view.numberOf(next)) + lowestBit(starts) + 1);
      }
    });
    return parents;
  }

  /// In place of a cycle, whose blocks would be nearly empty: Gauss-Seidel on the red samples, the
  /// black and the red.
  void relaxScattered() const {
    const View view = grid.view();
    for (int half = 0; half < 3; ++half)
      forEachUnknown([=] EDDYLINE_LAMBDA(Slot slot) {
        const Index3 at = Shape::local(slot.offset);
        const Planes z = planesOf(view, Guess{});
        if (((at[0] + at[1] + at[2] + half) & 1) == 0)
          z(slot) = (view[slot][Source{}] + (half > 0 ? pulls<1>(view, slot, z)[0] : 0)) /
                    view[slot][Diagonal{}];
      });
  }

  /// Runs conjugate gradients from the true residual, and returns the number of iterations.
  int descend(double* solution, Goal goal, int limit) {
    const View view = grid.view();
    const Planes x{solution, Shape::size};
    const Planes p{direction.data(), Shape::size};
    const Planes z = planesOf(view, Guess{}); // Once it is in the direction, it takes the product.
    const Planes r = planesOf(view, Source{});
    const Planes diagonal = planesOf(view, Diagonal{});
    double previous = 0;
    for (int iteration = 1;; ++iteration) {
      run.advance(0.02);
      multigrid->hasLevels() ? multigrid->cycle() : relaxScattered();
      const double rz =
          overUnknowns(Plus{}, [=] EDDYLINE_LAMBDA(Slot slot) { return r(slot) * z(slot); });
      if (rz <= goal.energy)
        return iteration - 1;
      const double beta = iteration == 1 ? 0 : rz / previous;
      previous = rz;
      forEachUnknown(
          [=] EDDYLINE_LAMBDA(Slot slot) { p(slot) = z(slot) + (beta == 0 ? 0 : beta * p(slot)); });
      updateGhosts(direction.data());
      const double curvature = overRuns(Plus{}, [=] EDDYLINE_LAMBDA(Slot first) {
        const Values<double, width> around = pulls<width>(view, first, p);
        double sum = 0;
        forEachInRun<width>(view, first, [&](Slot slot) {
          sum +=
              p(slot) * (z(slot) = diagonal(slot) * p(slot) - around[slot.offset - first.offset]);
        });
        return sum;
      });
      if (!(rz > 0 && curvature > 0))
        return iteration;
      const double alpha = rz / curvature;
      const double residual = overUnknowns(Larger{}, [=] EDDYLINE_LAMBDA(Slot slot) {
        x(slot) += alpha * p(slot);
        return fabs(r(slot) -= alpha * z(slot)) / diagonal(slot);
      });
      if (residual <= goal.residual || iteration == limit)
        return iteration;
    }
  }
};

} // namespace eddyline::laplace
