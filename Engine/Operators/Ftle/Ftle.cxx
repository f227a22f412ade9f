#include "Operators/Ftle/Ftle.h"

#include "Operators/Calculator/Calculator.h"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Derivatives/Velocity.h"
#include "Operators/Ftle/Seeds.h"

#include <iomanip>

namespace eddyline {
namespace {

using namespace ftle;

constexpr double maxSteps = 1e7;

/// The numbers and times of the steps that the particles pass, in that order, from the last one
/// that is not after their start.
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

/// From the displacement `d`. On a plane, the flow map starts as the projection onto it.
std::string exponentOf(const Domain& domain, double duration) {
  const Lattice& lattice = domain.lattices()[0];
  const Tensor<double> steps = lattice.squaredSteps(), dual = dualOf(steps);
  std::ostringstream formula;
  formula.imbue(std::locale::classic());
  formula << std::setprecision(17) << "_F = grad(d) + vector(";
  for (int row = 0; row < 3; ++row) {
    Vector<double> within{};
    for (int axis = 0; axis < 3; ++axis)
      within = within + dual[axis] * (lattice.flat(axis) ? 0 : steps[axis][row]);
    formula << "vector(" << within[0] << ", " << within[1] << ", " << within[2] << "), ";
  }
  formula << ")\n";
  if (domain.coordinates().isSphere())
    formula << "_up = " << domain.coordinates().north() << "\n"
            << "_start = vector(cos(y * pi / 180), 1, _up)\n"
            << "_end = vector(cos((y + d[1]) * pi / 180), 1, _up)\n"
            << "_F = _F * outer(_end, 1 / _start)\n";
  formula << "FTLE = log(eigenvalues(transpose(_F) @ _F)[2]) / " << 2 * std::abs(duration);
  return formula.str();
}

class FlowMap {
public:
  FlowMap(const Ftle& settings, Run& run)
      : settings_(settings), run_(run), seeds_(run.domain(), settings.refinement),
        grid_(seeds_.shape()) {}

  void begin(int stepsHeld) {
    tracer_.reset();
    space_ = seeds_.spaceOf(run_.write([](Program&) {}).all[0].grid);
    const bool isDouble = run_.domain().inputs()[0].computeType == ScalarType::float64;
    first_ = grid_.place.points.count() * run_.rank() / run_.rankCount();
    count_ = grid_.place.points.count() * (run_.rank() + 1) / run_.rankCount() - first_;
    heldBytes_ = stepsHeld * space_.samples() * Tracer::sampleBytes(isDouble) +
                 count_ * Tracer::particleBytes;
    // The exponent, the displacement and the flag; and as much again to gather or differentiate.
    const std::size_t resultBytes = 2 * tuplesHere() * (4 * bytesOf(resultType()) + 1);
    const AnyContext any = run_.reserve(heldBytes_, "Tracing these particles", resultBytes);
    onHost_ = any.index() == 0;
    tracer_ =
        std::visit([&](auto* context) { return makeTracer(*context, space_, isDouble); }, any);
    speeds_ = {};
  }

  /// `step` is the run itself, or one over the same grid. The first one starts the particles.
  void load(Run& step) {
    tracer_->nextStep();
    int velocity = 0;
    Programs programs = step.write([&](Program& program) {
      program.heldBytes = heldBytes_;
      velocity = withoutPoles(program, addVelocity(program)).field;
    });
    step.compute(programs, 0.05, [&](const PassFields& pass, int) {
      tracer_->addPass(pass, pass.fields[velocity]);
    });
    if (run_.rankCount() > 1)
      tracer_->share([&](const Bytes& mine) { return run_.concatenate(mine); });
    if (speeds_.empty())
      tracer_->seed(first_, first_ + count_);
    speeds_.push_back(settings_.stepSize > 0 ? 0 : tracer_->highestSpeed());
  }

  /// For a time, in which the later step's share in the velocity goes from `from` to `to`.
  void advect(double duration, double from, double to, double shareOfWork) {
    const double speed =
        *std::max_element(speeds_.end() - (speeds_.size() > 1 ? 2 : 1), speeds_.end());
    const double wanted =
        std::abs(duration) * (settings_.stepSize > 0 ? 1 / settings_.stepSize : 2 * speed);
    if (!(wanted <= maxSteps))
      fail("Each particle would take ", wanted, " steps, and the limit is ", maxSteps,
           ". Shorten IntegrationTime, raise StepSize, or mask the samples with huge speeds.");
    const int steps = std::max(static_cast<int>(std::ceil(wanted * (1 - 1e-12))), 1);

    // A launch takes a moment, so that the run can be aborted.
    constexpr int stepsAtOnce = 256;
    const std::int64_t atOnce =
        (onHost_ ? std::int64_t{run_.threads()} << 21 : std::int64_t{1} << 31) /
        std::min(steps, stepsAtOnce);
    // The ranks meet after each launch, so that an abort on one ends the run on all.
    const auto launches = run_.combine(ceilDiv(count_, atOnce), larger<std::int64_t>);
    double left = 1.0 * ceilDiv(steps, stepsAtOnce) * launches / shareOfWork;
    const double each = (to - from) / steps;
    for (int done = 0; done < steps; done += stepsAtOnce)
      for (std::int64_t launch = 0; launch < launches; ++launch) {
        tracer_->advect(
            {duration / steps, std::min(stepsAtOnce, steps - done), from + done * each, each},
            count_ * launch / launches, count_ * (launch + 1) / launches);
        run_.advance(1 / left--);
        run_.checkpoint();
      }
  }

  void collect() {
    grid_.arrays = {{namedField("Displacement", 3, resultType()), tuplesHere()},
                    {{{1, ScalarType::uint8}, "Stopped"}, tuplesHere()}};
    run_.allocate(grid_.arrays, !run_.isOnGpu());
    tracer_->finish(resultType(), grid_.arrays[0].data, grid_.arrays[1].data);
    for (const ResultArray& array : grid_.arrays) {
      const std::size_t bytes = count_ * array.spec.sampleBytes();
      run_.countTraffic(0, bytes);
      run_.appendOnFirst(array.data, bytes);
    }
    tracer_.reset();
  }

  ResultGrid finish() {
    std::vector<ResultArray> exponent;
    if (run_.rank() == 0)
      exponent = differentiate();
    else
      grid_.arrays.clear();
    if (run_.isOnGpu())
      run_.attempt([&] {
        run_.deliver(exponent);
        run_.deliver(grid_.arrays);
      });
    grid_.arrays.insert(grid_.arrays.begin(), exponent.begin(), exponent.end());
    return grid_;
  }

private:
  ScalarType resultType() const { return run_.domain().inputs()[0].resultType; }
  /// The first rank gets the results of all.
  std::int64_t tuplesHere() const { return run_.rank() == 0 ? grid_.place.points.count() : count_; }

  /// A particle that stopped has gone for a shorter time than the others, so it does not count.
  std::vector<ResultArray> differentiate() {
    const ResultArray &displacement = grid_.arrays[0], &stopped = grid_.arrays[1];
    const Index3 size = grid_.place.points.size();
    std::vector leaves{grid_.place};
    leaves[0].arrays.values = {ArrayRef{displacement.data, displacement.spec.type, 3}.packed(size)};
    leaves[0].arrays.selectors = {
        {{ArrayRef{stopped.data, stopped.spec.type, 1}.packed(size)}, 0, 0}};
    Calculator calculator(exponentOf(run_.domain(), settings_.integrationTime));
    calculator.rule = settings_.rule;
    calculator.fill = run_.fill();
    calculator.arrays = {{"d", 3}};
    std::vector<ResultArray> exponent =
        run_.runAside(leaves, seeds_.wrapping(), [&](Run& part) { part.apply(calculator); });
    const auto fill = [&](auto* values) {
      std::replace_if(
          values, values + 3 * displacement.tuples, [](auto value) { return std::isnan(value); },
          run_.fill());
    };
    if (!std::isnan(run_.fill()))
      displacement.spec.type == ScalarType::float64
          ? fill(reinterpret_cast<double*>(displacement.data))
          : fill(reinterpret_cast<float*>(displacement.data));
    return exponent;
  }

  const Ftle& settings_;
  Run& run_;
  Seeds seeds_;
  ResultGrid grid_;
  Space space_{};
  std::unique_ptr<Tracer> tracer_;
  std::int64_t first_ = 0, count_ = 0; ///< This rank's particles.
  std::size_t heldBytes_ = 0;
  bool onHost_ = true;
  std::vector<double> speeds_; ///< The highest of each step so far.
};

} // namespace

ResultGrid Ftle::shape(const Domain& domain) const {
  return domain.lattices().empty() ? ResultGrid{} : Seeds(domain, refinement).shape();
}

ResultGrid Ftle::apply(Run& run, const Steps& steps) const {
  checkRule(rule);
  if (!isFinite(integrationTime) || integrationTime == 0)
    fail("IntegrationTime is ", integrationTime,
         ". Give a time above 0, or below to run backward.");
  if (!(stepSize >= 0 && isFinite(stepSize)))
    fail("StepSize is ", stepSize,
         ". Give a time above 0, or 0 for half a sample at the highest speed.");
  if (run.domain().lattices().empty())
    return {};

  FlowMap map(*this, run);
  if (frozen || std::isnan(steps.time(0)) || std::isnan(steps.time(1))) {
    run.attempt([&] {
      map.begin(1);
      map.load(run);
      map.advect(integrationTime, 1, 1, 0.9);
      map.collect();
    });
    return map.finish();
  }

  const std::vector<std::pair<int, double>> way = stepsOnTheWay(steps, integrationTime);
  run.attempt([&] { map.begin(2); });
  run.keepDevice();
  for (std::size_t i = 0; i < way.size(); ++i) {
    steps.visit(way[i].first, [&](Run& part) { part.attempt([&] { map.load(part); }); });
    if (i == 0)
      continue;
    const double earlier = way[i - 1].second, later = way[i].second;
    const double from = i == 1 ? steps.now : earlier,
                 to = i + 1 == way.size() ? steps.now + integrationTime : later;
    run.attempt([&] {
      map.advect(to - from, (from - earlier) / (later - earlier),
                 (to - earlier) / (later - earlier), 0.9 / static_cast<double>(way.size() - i));
    });
  }
  run.attempt([&] { map.collect(); });
  return map.finish();
}

} // namespace eddyline
