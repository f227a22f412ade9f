// Results that are built from the time steps of the input, with one step in memory at a time.
#pragma once

#include "Run/Run.h"

namespace eddyline {

/// The time steps of a run's input.
struct Steps {
  double now = 0; ///< The time that is asked for.
  int count = 0;  ///< The number of steps, or 0 unless that is known beforehand.
  /// The time of a step. Times rise, and are NaN past the last step.
  std::function<double(int step)> time;
  /// Collective, outside of Run::attempt(). Gives `work` a run over a step, on the same grid, which
  /// counts for `share` of what is left to do.
  std::function<void(int step, double share, const std::function<void(Run&)>& work)> visit;
};

/// An operator over time. Its virtuals, but for nextStep(), are collective and run in attempt().
class Fold {
public:
  struct Next {
    int step;
    int remaining; ///< How many steps are still to be added, with this one; 0 if that is unknown.
  };

  virtual ~Fold() = default;

  /// Takes the memory for the result. It is called again if the CPU takes over from a failed GPU.
  virtual void begin() = 0;
  /// The step to add next, if any. It is called before that step is fetched.
  virtual std::optional<Next> nextStep() = 0;
  /// Reads the samples of a step, through a run over that step.
  virtual void add(Run& step) = 0;
  /// Works on what add() has read, as `share` of what is left of the whole run.
  virtual void proceed(Run& run, double share) { run.advance(share); }
  virtual void finish() = 0;

  /// Folds only the data that the run has.
  void overPresentStep(Run& run) {
    run.attempt([&] {
      begin();
      add(run);
      proceed(run, 0.9);
      finish();
    });
  }

  void overSteps(Run& run, const Steps& steps) {
    run.attempt([&] { begin(); });
    run.keepDevice();
    while (const std::optional<Next> next = nextStep()) {
      const double share = next->remaining > 0 ? 0.9 / next->remaining : 0.02;
      steps.visit(next->step, share, [&](Run& step) { step.attempt([&] { add(step); }); });
      run.attempt([&] { proceed(run, share); });
    }
    run.attempt([&] { finish(); });
  }
};

} // namespace eddyline
