// Conjugate gradients, preconditioned by multigrid.
#include "Platform/DisjointSets.h"
#include "Run/ThisContext.h"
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

/// The residual is the finest level's Source, and the preconditioned one its Guess.
template <class Context, class Shape>
class ConjugateGradients {
public:
  using Grid = Level<Context, Shape>;
  using View = typename Grid::View;
  using Planes = FieldView<Shape, double>;

  ConjugateGradients(const Context& context, Run& run, System& system,
                     const GhostExchange& exchange)
      : context_(context), run_(run), system_(system), exchange_(exchange), grid_(context),
        rims_(context.upload(system.rims)), rimValues_(system.rimValues.take(run, context)),
        sent_(context.upload(system.sent)), ghosts_(context.upload(system.ghosts)),
        solution_(context.template allocate<double>(system.slots())),
        direction_(context.template allocate<double>(system.slots())) {
    grid_.setBlocks(context.upload(system.keys));
    context.copy(grid_.view().existing.words, system.existing.data(), system.existing.size());
    context.copy(grid_.view().padded.words, system.padded.data(), system.padded.size());
  }

  // All is public only because nvcc allows lambdas in no other methods.

  BlockGrid<3> solve(Convergence& worst) {
    const double longestWalk = prepare();
    BlockGrid<3> result = grid_.blockGrid();
    const auto components = static_cast<int>(system_.ranges.size());
    result.addField(context_, {components, system_.type}, system_.slots());
    for (int c = 0; c < components && system_.ranges[c].low <= system_.ranges[c].high; ++c) {
      // The values are scaled to run from -1 to 1. Halving first keeps that from overflowing.
      const ValueRange range = system_.ranges[c];
      const double middle = range.low / 2 + range.high / 2;
      const double half = range.high / 2 - range.low / 2;
      double* const x = solution_.data();
      const double* const values = rimValues_.data();
      context_.clear(solution_.data(), solution_.size());
      forEachOnRim([=] EDDYLINE_LAMBDA(std::int64_t slot, std::int64_t value) {
        x[slot] = half > 0 ? (values[value + c] - middle) / half : 0;
      });
      // Their range is then 2, so this goal leaves half of the tolerance for rounding the results.
      const Convergence end = iterate(0, system_.tolerance / longestWalk);
      if (!(end.residual * longestWalk / 2 <= worst.errorBound))
        worst = {end.residual / 2, end.residual * longestWalk / 2, end.iterations};

      const FieldRef out = result.fieldViews()[0];
      context_.forEach(solution_.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
        const Slot slot = View::slotAt(i);
        out.write<Shape, double>(slot.block, c, [&](auto* plane) {
          plane[slot.offset] = smaller(larger(middle + half * x[i], range.low), range.high);
        });
      });
    }
    return result;
  }

  /// Drops the samples that no path connects to the rim. Returns by what factor the error can
  /// exceed the residual.
  double prepare() {
    removeUnconnected();
    std::vector<std::shared_ptr<void>> tables;
    const auto upload = [&](const auto& table) {
      const auto copy = std::make_shared<decltype(context_.upload(table))>(context_.upload(table));
      tables.push_back(copy);
      return copy->data();
    };
    discretise(grid_, system_.grid.mapping.view(upload),
               system_.grid.curved ? upload(system_.positions) : nullptr);
    multigrid_.emplace(grid_);
    context_.clear(direction_.data(), direction_.size());

    // No error is larger than the residual times the longest mean random walk to the rim. Those
    // lengths solve the same equation with a source of 1, and a rough solution bounds them.
    context_.clear(solution_.data(), solution_.size());
    const double residual = iterate(1, 0.25).residual;
    const double* const walks = solution_.data();
    const double longest =
        largestOfRanks(reduce(context_, solution_.size(), 0.0, Larger{},
                              [=] EDDYLINE_LAMBDA(std::int64_t i) { return walks[i]; }));
    return residual < 1 ? larger(longest, 1.0) / (1 - residual)
                        : std::numeric_limits<double>::max();
  }

  /// Calls `visit(slot, value)` with the number of each sample's first value.
  template <class F>
  void forEachOnRim(F visit) const {
    const Rim* const rims = rims_.data();
    const auto components = static_cast<std::int64_t>(system_.ranges.size());
    context_.forEach(rims_.size() * Shape::maskWords, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const Rim& rim = rims[i / Shape::maskWords];
      const int word = static_cast<int>(i % Shape::maskWords);
      std::int64_t value = rim.firstValue;
      for (int before = 0; before < word; ++before)
        value += components * countBits(rim.words[before]);
      for (std::uint32_t bits = rim.words[word]; bits != 0; bits &= bits - 1, value += components)
        visit(rim.block * Shape::size + 32 * word + lowestBit(bits), value);
    });
  }

  void scatter(const std::vector<double>& values, const Buffer<std::int64_t>& slots,
               const Buffer<double>& vector) const {
    const Buffer<double> uploaded = context_.upload(values);
    const double* const from = uploaded.data();
    const std::int64_t* const where = slots.data();
    double* const to = vector.data();
    context_.forEach(slots.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) { to[where[i]] = from[i]; });
  }

  /// Packs what other ranks and periodic faces need into one buffer, and unpacks theirs.
  void updateGhosts(const Buffer<double>& vector) const {
    const Buffer<double> packed = context_.template allocate<double>(sent_.size());
    const double* const from = vector.data();
    const std::int64_t* const where = sent_.data();
    double* const to = packed.data();
    context_.forEach(sent_.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) { to[i] = from[where[i]]; });
    run_.countTraffic(sizeof(double) * ghosts_.size(), packed.bytes());
    scatter(exchange_(context_.download(to, packed.size())), ghosts_, vector);
  }

  /// Unites neighbours into sets, where slot n is member n + 1, and member 0 stands for the rim.
  /// Ghosts tell other ranks what the rim reaches, until none of them learns anything new.
  void removeUnconnected() {
    const Buffer<int> parents = context_.template allocate<int>(solution_.size() + 1);
    const DisjointSets sets{parents.data()};
    double* const reached = solution_.data();
    context_.forEach(parents.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      sets.parents[i] = static_cast<int>(i);
    });
    forEachOnRim(
        [=] EDDYLINE_LAMBDA(std::int64_t slot, std::int64_t) { sets.parents[slot + 1] = 0; });
    forEachSample(grid_, [=] EDDYLINE_LAMBDA(const View& view, Slot slot) {
      for (int axis = 0; axis < activeAxes<Shape>; ++axis)
        if (const Slot next = view.neighbour(slot, axis, 1); view.exists(next))
          sets.unite(static_cast<int>(view.numberOf(slot)) + 1,
                     static_cast<int>(view.numberOf(next)) + 1);
    });
    const std::int64_t* const ghosts = ghosts_.data();
    for (double news = 1; news > 0;) {
      context_.forEach(solution_.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
        reached[i] = sets.find(static_cast<int>(i) + 1) == 0 ? 1 : 0;
      });
      updateGhosts(solution_);
      news = largestOfRanks(
          reduce(context_, ghosts_.size(), 0.0, Larger{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
            const int member = static_cast<int>(ghosts[i]) + 1;
            if (reached[ghosts[i]] == 0 || sets.find(member) == 0)
              return 0.0;
            sets.unite(0, member);
            return 1.0;
          }));
    }
    forEachSample(grid_, [=] EDDYLINE_LAMBDA(const View& view, Slot slot) {
      if (reached[view.numberOf(slot)] == 0)
        view.remove(slot);
    });
  }

  /// Improves the solution until no residual, over its diagonal, exceeds `goal`. The residual that
  /// conjugate gradients carry along drifts, so they restart from the true one while that helps.
  Convergence iterate(double source, double goal) {
    const View view = grid_.view();
    const Planes x{solution_.data(), Shape::size};
    const int* const slots = multigrid_->unknowns().data();
    Convergence result{std::numeric_limits<double>::infinity(), 0, 0};
    for (;;) {
      updateGhosts(solution_);
      const double before = std::exchange(
          result.residual,
          largestOfRanks(reduce(context_, multigrid_->unknowns().size(), 0.0, Larger{},
                                [=] EDDYLINE_LAMBDA(std::int64_t i) {
                                  const Slot slot = view.slotAt(slots[i]);
                                  double sum = source * view[slot][Diagonal{}];
                                  forEachNeighbour(view, slot,
                                                   [&](Slot next, int, double coupling) {
                                                     sum += coupling * (x(next) - x(slot));
                                                   });
                                  view[slot][Source{}] = sum;
                                  return fabs(sum) / view[slot][Diagonal{}];
                                })));
      if (result.residual <= goal || !(result.residual < before / 2) ||
          result.iterations >= maxIterations)
        return result;
      result.iterations += descend(larger(0.9 * goal, 1e-17), maxIterations - result.iterations);
    }
  }

  /// Runs conjugate gradients from the true residual, and returns the number of iterations.
  int descend(double goal, int limit) {
    const View view = grid_.view();
    const Planes x{solution_.data(), Shape::size};
    const Planes p{direction_.data(), Shape::size};
    const Planes z = planesOf(view, Guess{}); // Once it is in the direction, it takes the product.
    const Planes r = planesOf(view, Source{});
    const Planes diagonal = planesOf(view, Diagonal{});
    const int* const slots = multigrid_->unknowns().data();
    const std::size_t count = multigrid_->unknowns().size();
    double previous = 0;
    for (int iteration = 1;; ++iteration) {
      run_.advance(0.02);
      multigrid_->cycle();
      const double rz =
          sumOfRanks(reduce(context_, count, 0.0, Plus{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
            return r(view.slotAt(slots[i])) * z(view.slotAt(slots[i]));
          }));
      const double beta = iteration == 1 ? 0 : rz / previous;
      previous = rz;
      context_.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
        const Slot slot = view.slotAt(slots[i]);
        p(slot) = z(slot) + (beta == 0 ? 0 : beta * p(slot));
      });
      updateGhosts(direction_);
      const double curvature =
          sumOfRanks(reduce(context_, count, 0.0, Plus{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
            const Slot slot = view.slotAt(slots[i]);
            return p(slot) * (z(slot) = diagonal(slot) * p(slot) - pull(view, slot, p));
          }));
      if (!(rz > 0 && curvature > 0))
        return iteration;
      const double alpha = rz / curvature;
      const double residual = largestOfRanks(
          reduce(context_, count, 0.0, Larger{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
            const Slot slot = view.slotAt(slots[i]);
            x(slot) += alpha * p(slot);
            return fabs(r(slot) -= alpha * z(slot)) / diagonal(slot);
          }));
      if (residual <= goal || iteration == limit)
        return iteration;
    }
  }

private:
  static constexpr int maxIterations = 2000;

  double sumOfRanks(double mine) const { return run_.combine(mine, std::plus<>{}); }
  double largestOfRanks(double mine) const { return run_.combine(mine, Larger{}); }

  Context context_;
  Run& run_;
  const System& system_;
  const GhostExchange& exchange_;
  Grid grid_;
  Buffer<Rim> rims_;
  Buffer<double> rimValues_;
  Buffer<std::int64_t> sent_, ghosts_;
  Buffer<double> solution_, direction_;
  std::optional<Multigrid<Context, Shape>> multigrid_;
};

template <class Context>
BlockGrid<3> solveIn(const Context& context, Run& run, System& system,
                     const GhostExchange& exchange, Convergence& worst) {
  if (system.grid.planar)
    return ConjugateGradients<Context, PlaneBlock>(context, run, system, exchange).solve(worst);
  return ConjugateGradients<Context, VolumeBlock>(context, run, system, exchange).solve(worst);
}

template BlockGrid<3> solveIn(const ThisContext&, Run&, System&, const GhostExchange&,
                              Convergence&);

} // namespace eddyline::laplace
