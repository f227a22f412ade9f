// The solution of Laplace's equation whose values on a rim are given.
#pragma once

#include "Solve/ConjugateGradients.h"

namespace eddyline::laplace {

template <class Context, class Shape>
class Harmonic {
public:
  using Solver = ConjugateGradients<Context, Shape>;
  using View = typename Solver::View;
  using Planes = typename Solver::Planes;

  Harmonic(const Context& context, Run& run, Problem& problem, const System& system,
           const Ghosts& ghosts)
      : context_(context), problem_(problem), system_(system),
        solver_(context, run, system, ghosts), grid_(solver_.grid),
        rims_(context.upload(system.rims)), rimValues_(problem.rimValues.take(run, context)),
        solution_(solver_.newVector(system)) {}

  // All is public only because nvcc allows lambdas in no other methods.

  BlockGrid<3> solve(Convergence& worst) {
    const double longestWalk = prepare();
    BlockGrid<3> result = grid_.blockGrid();
    const auto components = static_cast<int>(problem_.ranges.size());
    result.addField(context_, {components, problem_.type}, system_.slots());
    for (int c = 0; c < components && problem_.ranges[c].low <= problem_.ranges[c].high; ++c) {
      // The values are scaled to run from -1 to 1. Halving first keeps that from overflowing.
      const ValueRange range = problem_.ranges[c];
      const double middle = range.low / 2 + range.high / 2;
      const double half = range.high / 2 - range.low / 2;
      double* const x = solution_.data();
      const double* const values = rimValues_.data();
      context_.clear(solution_.data(), solution_.size());
      forEachOnRim([=] EDDYLINE_LAMBDA(std::int64_t slot, std::int64_t value) {
        x[slot] = half > 0 ? (values[value + c] - middle) / half : 0;
      });
      // Their range is then 2, so this goal leaves half of the tolerance for rounding the results.
      const Convergence end = iterate(0, problem_.tolerance / longestWalk);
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
    const Buffer<Vector<double>> positions = context_.upload(system_.positions);
    discretise(grid_, solver_.upload(system_.grid.mapping, tables),
               system_.grid.curved ? positions.data() : nullptr, nullptr);
    solver_.prepare();

    // No error is larger than the residual times the longest mean random walk to the rim. Those
    // lengths solve the same equation with a source of 1, and a rough solution bounds them.
    context_.clear(solution_.data(), solution_.size());
    const double residual = iterate(1, 0.25).residual;
    const double* const walks = solution_.data();
    const double longest =
        solver_.largestOfRanks(reduce(context_, solution_.size(), 0.0, Larger{},
                                      [=] EDDYLINE_LAMBDA(std::int64_t i) { return walks[i]; }));
    return residual < 1 ? larger(longest, 1.0) / (1 - residual)
                        : std::numeric_limits<double>::max();
  }

  /// Calls `visit(slot, value)` with the number of each sample's first value.
  template <class F>
  void forEachOnRim(F visit) const {
    const Rim* const rims = rims_.data();
    const auto components = static_cast<std::int64_t>(problem_.ranges.size());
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

  /// Ghosts tell other ranks what the rim reaches, until none of them learns anything new.
  void removeUnconnected() {
    const Buffer<int> parents = solver_.uniteNeighbours();
    const DisjointSets sets{parents.data()};
    double* const reached = solution_.data();
    forEachOnRim([=] EDDYLINE_LAMBDA(std::int64_t slot, std::int64_t) {
      sets.unite(0, static_cast<int>(slot) + 1);
    });
    const std::int64_t* const ghosts = solver_.updateGhosts.received.data();
    for (double news = 1; news > 0;) {
      context_.forEach(solution_.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
        reached[i] = sets.find(static_cast<int>(i) + 1) == 0 ? 1 : 0;
      });
      solver_.updateGhosts(solution_.data());
      news = solver_.largestOfRanks(reduce(context_, solver_.updateGhosts.received.size(), 0.0,
                                           Larger{}, [=] EDDYLINE_LAMBDA(std::int64_t i) {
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
    Convergence result{std::numeric_limits<double>::infinity(), 0, 0};
    for (;;) {
      solver_.updateGhosts(solution_.data());
      const double before = result.residual;
      result.residual = solver_.overUnknowns(Larger{}, [=] EDDYLINE_LAMBDA(Slot slot) {
        double sum = source * view[slot][Diagonal{}];
        forEachNeighbour(view, slot, [&](Slot next, int, double coupling) {
          sum += coupling * (x(next) - x(slot));
        });
        view[slot][Source{}] = sum;
        return fabs(sum) / view[slot][Diagonal{}];
      });
      if (result.residual <= goal || !(result.residual < before / 2) ||
          result.iterations >= Solver::maxIterations)
        return result;
      result.iterations += solver_.descend(solution_.data(), {larger(0.9 * goal, 1e-17), -1},
                                           Solver::maxIterations - result.iterations);
    }
  }

private:
  Context context_;
  const Problem& problem_;
  const System& system_;
  Solver solver_;
  typename Solver::Grid& grid_;
  Buffer<Rim> rims_;
  Buffer<double> rimValues_, solution_;
};

} // namespace eddyline::laplace
