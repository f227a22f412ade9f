// The GapSolver of either context.
#pragma once

#include "Operators/FillGaps/DisjointSets.h"
#include "Operators/FillGaps/GapSolver.h"
#include "Operators/FillGaps/Multigrid.h"

#include <optional>

namespace eddyline::gaps {

/// The residual is the finest level's Source, and the preconditioned one its Guess.
template <class Context, class Shape>
class ConjugateGradients : public GapSolver {
public:
  using Grid = Level<Context, Shape>;
  using View = typename Grid::View;
  using Planes = FieldView<Shape, double>;

  ConjugateGradients(const Context& context, const GapProblem& problem)
      : context_(context), problem_(problem), grid_(context), rim_(context.upload(problem.rim)),
        sent_(context.upload(problem.sent)), ghosts_(context.upload(problem.ghosts)),
        solution_(context.template allocate<double>(problem.slots())),
        direction_(context.template allocate<double>(problem.slots())) {
    grid_.setBlocks(context.upload(problem.keys));
    context.copy(grid_.view().existing.words, problem.existing.data(), problem.existing.size());
    context.copy(grid_.view().padded.words, problem.padded.data(), problem.padded.size());
  }

  std::vector<std::uint32_t> prepare(const GapLink& link) override {
    removeUnconnected(link);
    discretise(grid_, GeometryCopy(context_, problem_.geometry).view());
    multigrid_.emplace(grid_);

    // No error is larger than the residual times the longest mean random walk to the rim. Those
    // lengths solve the same equation with a source of 1, and a rough solution bounds them.
    context_.clear(solution_.data(), solution_.size());
    const double residual = iterate(1, 0.25, link).residual;
    const double* const steps = solution_.data();
    const double longest =
        link.maximum(reduce(context_, solution_.size(), 0.0, Larger{},
                            [=] EDDYLINE_LAMBDA(std::int64_t i) { return steps[i]; }));
    longestWalk_ =
        residual < 1 ? larger(longest, 1.0) / (1 - residual) : std::numeric_limits<double>::max();
    return context_.download(grid_.view().existing.words, problem_.existing.size());
  }

  Solution solve(const std::vector<double>& rim, double tolerance, const GapLink& link) override {
    context_.clear(solution_.data(), solution_.size());
    scatter(rim, rim_, solution_);
    Solution solution = iterate(0, tolerance / longestWalk_, link);
    solution.errorBound = solution.residual * longestWalk_;
    solution.values = context_.download(solution_.data(), solution_.size());
    return solution;
  }

  // The rest is public only because nvcc allows lambdas in no other methods.

  void scatter(const std::vector<double>& values, const Buffer<std::int64_t>& slots,
               const Buffer<double>& vector) const {
    const Buffer<double> uploaded = context_.upload(values);
    const double* const from = uploaded.data();
    const std::int64_t* const where = slots.data();
    double* const to = vector.data();
    context_.forEach(slots.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) { to[where[i]] = from[i]; });
  }

  /// Packs what other ranks and periodic faces need into one buffer, and unpacks theirs.
  void updateGhosts(const Buffer<double>& vector, const GapLink& link) const {
    const Buffer<double> packed = context_.template allocate<double>(sent_.size());
    const double* const from = vector.data();
    const std::int64_t* const where = sent_.data();
    double* const to = packed.data();
    context_.forEach(sent_.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) { to[i] = from[where[i]]; });
    scatter(link.exchange(context_.download(to, packed.size())), ghosts_, vector);
  }

  /// Set 0 is the rim's, and slot n is member n + 1. Ghosts carry the news from rank to rank.
  void removeUnconnected(const GapLink& link) {
    const Buffer<int> parents = context_.template allocate<int>(solution_.size() + 1);
    const DisjointSets sets{parents.data()};
    double* const reached = solution_.data();
    context_.forEach(parents.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      sets.parents[i] = static_cast<int>(i);
    });
    const std::int64_t* const rim = rim_.data();
    context_.forEach(rim_.size(),
                     [=] EDDYLINE_LAMBDA(std::int64_t i) { sets.parents[rim[i] + 1] = 0; });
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
      updateGhosts(solution_, link);
      news = link.maximum(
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
  /// conjugate gradients carry along drifts, so they start again from the true one while that
  /// helps.
  Solution iterate(double source, double goal, const GapLink& link) {
    const View view = grid_.view();
    const Planes x{solution_.data(), Shape::size};
    Solution result{{}, std::numeric_limits<double>::infinity(), 0, 0};
    for (;;) {
      updateGhosts(solution_, link);
      const double before = std::exchange(
          result.residual,
          link.maximum(
              reduce(context_, view.slots(), 0.0, Larger{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
                const Slot slot = view.slotAt(i);
                if (!view.isWritable(slot))
                  return 0.0;
                double sum = source * view[slot][Diagonal{}];
                forEachNeighbour(view, slot, [&](Slot next, int, double coupling) {
                  sum += coupling * (x(next) - x(slot));
                });
                view[slot][Source{}] = sum;
                return fabs(sum) / view[slot][Diagonal{}];
              })));
      if (result.residual <= goal || !(result.residual < before / 2) ||
          result.iterations >= maxIterations)
        return result;
      result.iterations +=
          descend(larger(0.9 * goal, 1e-17), maxIterations - result.iterations, link);
    }
  }

  /// Returns the iterations it took.
  int descend(double goal, int limit, const GapLink& link) {
    const View view = grid_.view();
    const Planes x{solution_.data(), Shape::size};
    const Planes p{direction_.data(), Shape::size};
    const Planes z = planesOf(view, Guess{}); // Once it is in the direction, it takes the product.
    const Planes r = planesOf(view, Source{});
    const Planes diagonal = planesOf(view, Diagonal{});
    double previous = 0;
    for (int iteration = 1;; ++iteration) {
      link.iterated();
      multigrid_->cycle();
      const double rz =
          link.sum(reduce(context_, view.slots(), 0.0, Plus{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
            return r(view.slotAt(i)) * z(view.slotAt(i));
          }));
      const double beta = iteration == 1 ? 0 : rz / previous;
      previous = rz;
      context_.forEach(view.slots(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
        p.data[i] = z(view.slotAt(i)) +
                    (beta == 0 || !view.isWritable(view.slotAt(i)) ? 0 : beta * p.data[i]);
      });
      updateGhosts(direction_, link);
      const double curvature =
          link.sum(reduce(context_, view.slots(), 0.0, Plus{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
            const Slot slot = view.slotAt(i);
            return view.isWritable(slot)
                       ? p(slot) * (z(slot) = diagonal(slot) * p(slot) - pull(view, slot, p))
                       : 0;
          }));
      if (!(rz > 0 && curvature > 0))
        return iteration;
      const double alpha = rz / curvature;
      const double residual = link.maximum(
          reduce(context_, view.slots(), 0.0, Larger{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
            const Slot slot = view.slotAt(i);
            if (!view.isWritable(slot))
              return 0.0;
            x(slot) += alpha * p(slot);
            return fabs(r(slot) -= alpha * z(slot)) / diagonal(slot);
          }));
      if (residual <= goal || iteration == limit)
        return iteration;
    }
  }

private:
  static constexpr int maxIterations = 2000;

  Context context_;
  const GapProblem& problem_;
  Grid grid_;
  Buffer<std::int64_t> rim_, sent_, ghosts_;
  Buffer<double> solution_, direction_;
  std::optional<Multigrid<Context, Shape>> multigrid_;
  double longestWalk_ = 1;
};

} // namespace eddyline::gaps

namespace eddyline {

/// `problem` must outlive it.
template <class Context>
std::unique_ptr<GapSolver> gapSolverOn(const Context& context, const GapProblem& problem) {
  if (problem.planar)
    return std::make_unique<gaps::ConjugateGradients<Context, PlaneBlock>>(context, problem);
  return std::make_unique<gaps::ConjugateGradients<Context, VolumeBlock>>(context, problem);
}

} // namespace eddyline
