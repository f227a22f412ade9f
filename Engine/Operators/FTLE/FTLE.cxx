// The finite-time Lyapunov exponent. Particles start on a grid of their own, and move through the
// time steps. The exponent then comes from the gradient of their displacement on that grid.
#include "Settings/FTLE.h"

#include "Front/Filter.h"
#include "Operators/Calculator/Stages.h"
#include "Operators/Derivatives/Velocity.h"
#include "Operators/FTLE/Seeds.h"
#include "Run/Dense.h"

namespace eddyline {
namespace ftle {
namespace {

constexpr double maxSubsteps = 1e7;

/// The numbers and times of the steps that bracket the particles' time, in the order of travel:
/// the latest first if `duration` is negative.
std::vector<std::pair<int, double>> stepsOnTheWay(const Steps& steps, double duration) {
  std::vector<std::pair<int, double>> all;
  for (int step = 0; !std::isnan(steps.time(step)); ++step)
    all.emplace_back(step, steps.time(step));
  const double first = all[0].second, last = all.back().second, end = steps.now + duration;
  // Files round their times, often to floats.
  const double slack = std::min(2e-7 * std::max(std::abs(first), std::abs(last)),
                                1e-3 * std::min(std::abs(duration), (last - first) / all.size()));
  if (!(std::min(steps.now, end) >= first - slack && std::max(steps.now, end) <= last + slack))
    fail("IntegrationTime is ", duration, ", so particles go from time ", steps.now, " to ", end,
         ", but the input's steps run from ", first, " to ", last,
         ". Shorten it, start at another time, or set Frozen.");
  if (duration < 0)
    std::reverse(all.begin(), all.end());
  const double sign = duration < 0 ? -1 : 1;
  const auto from = std::find_if(all.begin() + 1, all.end() - 1,
                                 [&](const auto& step) {
                                   return sign * step.second > sign * steps.now + slack;
                                 }) -
                    1;
  const auto to = std::find_if(from + 1, all.end() - 1, [&](const auto& step) {
    return sign * step.second >= sign * end - slack;
  });
  return {from, to + 1};
}

/// The exponent, where input 0 of the program is the displacement. `domain` is the velocity's.
formula::Term exponentOf(formula::Graph& graph, const Program& program, const Domain& domain,
                         double duration) {
  using namespace formula;
  const auto of = [&](const char* function, const std::vector<Value>& arguments) {
    return call(function, arguments, program);
  };
  const Value displacement{graph.input(0), graph.input(1), graph.input(2)};
  Value map = of("grad", {displacement});
  // The flow map starts as the identity; on a plane, as the projection onto it.
  const Lattice& lattice = domain.lattices()[0];
  const Tensor<double> basis = lattice.squaredBasis(), dual = dualOf(basis);
  for (int i = 0; i < 9; ++i) {
    double start = 0;
    for (int axis = 0; axis < 3; ++axis)
      start += dual[axis][i % 3] * (lattice.flat(axis) ? 0 : basis[axis][i / 3]);
    map[i] = map[i] + start;
  }
  if (domain.coordinates().isSphere()) { // From degrees to lengths, at both ends of the way.
    const auto lengthsAt = [&](Term latitude) {
      return Value{apply(Op::cos, latitude * M_PI / graph.constant(180)), graph.constant(1),
                   graph.constant(domain.coordinates().north())};
    };
    const Value start = lengthsAt(graph.position(1)),
                end = lengthsAt(graph.position(1) + displacement[1]);
    map = each(Op::multiply,
               {map, of("outer", {end, each(Op::divide, {{graph.constant(1)}, start})})});
  }
  const Term largest = of("eigenvalues", {product(of("transpose", {map}), map)})[2];
  return apply(Op::log, largest) / graph.constant(2 * std::abs(duration));
}

class FlowMap : public Fold {
public:
  FlowMap(const FTLESettings& settings, Run& run, const Steps& steps)
      : settings_(settings), run_(run), now_(steps.now), seeds_(run.domain(), settings.refinement),
        grid_(seeds_.shape()), particles_(run, grid_.place.points.count()) {
    if (!settings.frozen && !std::isnan(steps.time(0)) && !std::isnan(steps.time(1)))
      steps_ = stepsOnTheWay(steps, settings.integrationTime);
  }

  /// Whether the particles move in the present step's velocity alone.
  bool isSteady() const { return steps_.empty(); }

  /// The output after finish(). The rank with the displacements adds the exponent to them.
  ResultGrid withExponent() {
    if (grid_.arrays.empty())
      return grid_;
    const ResultArray displacement = grid_.arrays[0], stopped = grid_.arrays[1];
    // A particle that stopped has gone for a shorter time than the others, so it does not count.
    Leaf leaf = grid_.place;
    const Index3 size = leaf.points.size();
    leaf.arrays.values = {ArrayRef{displacement.data, displacement.spec.type, 3}.packed(size)};
    leaf.arrays.selectors = {{{ArrayRef{stopped.data, stopped.spec.type, 1}.packed(size)}, 0, 0}};
    const std::vector<ResultArray> exponent =
        run_.storeOn(leaf, seeds_.wrapping(), [&](Program& program) {
          formula::Graph graph = formula::graphFor(program);
          const formula::Term term =
              exponentOf(graph, program, run_.domain(), settings_.integrationTime);
          writeValues(program, graph, {{"FTLE", {term}}}, settings_, run_.fill(), Use::results);
        });
    const auto fill = [&](auto* values) {
      std::replace_if(
          values, values + 3 * displacement.tuples, [](auto value) { return std::isnan(value); },
          run_.fill());
    };
    if (!std::isnan(run_.fill()))
      displacement.spec.type == ScalarType::float64
          ? fill(reinterpret_cast<double*>(displacement.data))
          : fill(reinterpret_cast<float*>(displacement.data));
    grid_.arrays = {exponent[0], displacement, stopped};
    grid_.activeScalars = "FTLE";
    return grid_;
  }

private:
  ScalarType resultType() const { return run_.domain().inputs()[0].resultType; }

  void begin() override {
    tracer_.reset();
    speeds_.clear();
    space_ = seeds_.spaceOf(run_.grids()[0]);
    const bool isDouble = run_.domain().inputs()[0].computeType == ScalarType::float64;
    heldBytes_ = (isSteady() ? 1 : 2) * space_.samples() * Tracer::sampleBytes(isDouble) +
                 particles_.count * Tracer::particleBytes;
    // The exponent, the displacement and the flag; and as much again to gather or differentiate.
    const std::size_t resultBytes = 2 * particles_.tuples * (4 * bytesOf(resultType()) + 1);
    tracer_ = std::visit([&](auto* context) { return makeTracer(*context, space_, isDouble); },
                         run_.reserve(heldBytes_, "Tracing these particles", resultBytes));
  }

  std::optional<NextStep> nextStep() override {
    const auto remaining = static_cast<int>(steps_.size() - speeds_.size());
    return remaining > 0 ? std::optional(NextStep{steps_[speeds_.size()].first, remaining})
                         : std::nullopt;
  }

  /// Copies a step's velocity to the tracer. The first step also starts the particles.
  void add(Run& step) override {
    tracer_->beginStep();
    const auto write = [&](Program& program) {
      program.heldBytes = heldBytes_;
      return FieldNumbers{
          withoutPoles(program, Velocity(settings_, settings_).write(program)).field};
    };
    step.forEachPass(
        step.write(space_.levels.empty() ? SinkNeeds{} : SinkNeeds{1, 0, {}, 1}, write), 0.05,
        [&](const auto&, const SinkPass& pass) { tracer_->addPass(pass); });
    tracer_->complete(run_);
    if (speeds_.empty())
      tracer_->seed(particles_.first, particles_.first + particles_.count);
    speeds_.push_back(settings_.stepSize > 0 ? 0 : tracer_->highestSpeed());
  }

  /// Moves the particles through the time between the last two steps that were added.
  void proceed(Run& /*run*/, double share) override {
    const std::size_t last = speeds_.size() - 1;
    if (isSteady())
      return advect(settings_.integrationTime, 1, 1, speeds_[0], share);
    if (last == 0)
      return;
    const double earlier = steps_[last - 1].second, later = steps_[last].second;
    const double from = last == 1 ? now_ : earlier,
                 to = last + 1 == steps_.size() ? now_ + settings_.integrationTime : later;
    advect(to - from, (from - earlier) / (later - earlier), (to - earlier) / (later - earlier),
           std::max(speeds_[last - 1], speeds_[last]), share);
  }

  /// Moves the particles while the later step's part in the velocity goes from `from` to `to`.
  void advect(double duration, double from, double to, double speed, double share) {
    const double wanted =
        std::abs(duration) * (settings_.stepSize > 0 ? 1 / settings_.stepSize : 2 * speed);
    if (!(wanted <= maxSubsteps))
      fail("Each particle would take ", wanted, " steps in one time step, and the limit is ",
           maxSubsteps,
           ". Shorten IntegrationTime, raise StepSize, or mask the samples with huge speeds.");
    const int substeps = std::max(static_cast<int>(std::ceil(wanted * (1 - 1e-12))), 1);
    const double each = (to - from) / substeps;
    particles_.iterate(
        substeps, share, [&](std::int64_t first, std::int64_t end, int done, int more) {
          tracer_->advect({duration / substeps, more, from + done * each, each}, first, end);
        });
  }

  void finish() override {
    grid_.arrays = particles_.collect(
        {namedField("Displacement", 3, resultType()), {{1, ScalarType::uint8}, "Stopped"}},
        [&](const std::vector<ResultArray>& arrays) {
          tracer_->finish(resultType(), arrays[0].data, arrays[1].data);
        });
    tracer_.reset();
  }

  const FTLESettings& settings_;
  Run& run_;
  double now_; ///< When the particles start.
  Seeds seeds_;
  ResultGrid grid_;
  DealtItems particles_;
  std::vector<std::pair<int, double>> steps_; ///< As stepsOnTheWay() gives it.
  std::vector<double> speeds_;                ///< The highest speed of each step that was added.
  Space space_{};
  std::unique_ptr<Tracer> tracer_;
  std::size_t heldBytes_ = 0; ///< What the tracer takes.
};

class Ftle : public Filter {
public:
  explicit Ftle(const FTLESettings& settings)
      : Filter(settings.needs, settings), settings_(settings) {
    if (!isFinite(settings.integrationTime) || settings.integrationTime == 0)
      fail("IntegrationTime is ", settings.integrationTime,
           ". Give a time above 0, or below to run backward.");
  }

  Output output() const override { return grid; }
  Timing timing() const override { return settings_.frozen ? oneStep : severalSteps; }
  double firstTime() const override { return settings_.integrationTime < 0 ? HUGE_VAL : -HUGE_VAL; }

private:
  ResultGrid shape(const Domain& domain) const override {
    return Seeds(domain, settings_.refinement).shape();
  }

  void compute(Work& work) const override {
    if (work.run.domain().lattices().empty())
      return;
    FlowMap map(settings_, work.run, work.steps);
    map.isSteady() ? map.overPresentStep(work.run) : map.overSteps(work.run, work.steps);
    work.grid = map.withExponent();
  }

  FTLESettings settings_;
};

} // namespace
} // namespace ftle

std::unique_ptr<Filter> makeFilter(const FTLESettings& settings) {
  return std::make_unique<ftle::Ftle>(settings);
}

} // namespace eddyline
