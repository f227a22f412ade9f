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

/// The step of a fold that is to be added next.
struct NextStep {
  int step;
  int remaining; ///< How many steps are still to be added, with this one; 0 if that is unknown.
};

/// Goes through the steps whose times lie in the property TimeRange.
class StepsInRange {
public:
  StepsInRange(const Steps& steps, std::array<double, 2> range) : steps_(&steps), range_(range) {}

  std::optional<NextStep> next() {
    isFirst_ = step_++ < 0;
    for (; isFirst_ && !counts(step_); ++step_)
      if (!(steps_->time(step_) < range_[0]))
        fail("TimeRange runs from ", range_[0], " to ", range_[1],
             ", and no time step lies in it. Widen it.");
    if (!counts(step_))
      return {};
    return NextStep{step_, std::max(steps_->count - step_, 0)};
  }

  /// The present step's weight in the trapezoidal rule. Looking ahead makes Python copy the step.
  double interval() const {
    const double before = steps_->time(isFirst_ ? step_ : step_ - 1);
    const double span = steps_->time(counts(step_ + 1) ? step_ + 1 : step_) - before;
    return span > 0 ? span / 2 : 1;
  }

private:
  /// A file may have rounded the time of one of the range's ends to a float.
  bool counts(int step) const {
    const double time = steps_->time(step);
    const auto isAt = [&](double end) {
      return std::abs(time - end) <= 1e-12 * std::abs(time) ||
             (std::abs(end) < 1e38 && time == static_cast<float>(end));
    };
    return (time >= range_[0] || isAt(range_[0])) && (time <= range_[1] || isAt(range_[1]));
  }

  const Steps* steps_;
  std::array<double, 2> range_;
  int step_ = -1;
  bool isFirst_ = false;
};

/// An operator over time. Its virtuals, but for nextStep(), are collective and run in attempt().
class Fold {
public:
  virtual ~Fold() = default;

  /// Takes the memory for the result. It is called again if the CPU takes over from a failed GPU.
  virtual void begin() = 0;
  /// The step to add next, if any. It is called before that step is fetched.
  virtual std::optional<NextStep> nextStep() = 0;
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

  /// Folds the steps if they are `wanted` and the input has any, and else the data of the run.
  void overStepsIf(bool wanted, Run& run, const Steps& steps) {
    wanted && !std::isnan(steps.time(0)) ? overSteps(run, steps) : overPresentStep(run);
  }

  /// The steps count for `part` of what is left to do.
  void overSteps(Run& run, const Steps& steps, double part = 0.9) {
    run.attempt([&] { begin(); });
    run.keepDevice();
    while (const std::optional<NextStep> next = nextStep()) {
      const double share = next->remaining > 0 ? part / next->remaining : 0.02;
      steps.visit(next->step, share, [&](Run& step) { step.attempt([&] { add(step); }); });
      run.attempt([&] { proceed(run, share); });
    }
    run.attempt([&] { finish(); });
  }
};

} // namespace eddyline
