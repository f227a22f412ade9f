#include "Operators/Criterion/Criterion.h"

#include "Run/Reduce/Reduce.h"

namespace eddyline {

using IsovalueMode = CriterionSettings::IsovalueMode;

Criterion::Criterion(const CriterionSettings& settings, const Velocity& flow,
                     const Differentiate& derivatives, const std::vector<std::string>& quantities)
    : settings_(settings), velocity_(flow), derivatives_(derivatives) {
  const std::string& name = settings.criterion;
  isGamma() ? derivatives_.addGammaMagnitude(name, "") : derivatives_.addQuantity(name, name);
  int added = 0;
  for (const std::string& quantity : quantities)
    if (outputs_.emplace_back(quantity == name && !isGamma() ? 0 : ++added) > 0)
      derivatives_.addQuantity(quantity, quantity);
}

std::optional<double> Criterion::bound() const {
  if (is("Divergence") || is("Third Invariant") || is("Helicity") || is("Normalized Helicity") ||
      is("Normal Vorticity"))
    return {};
  return is("Omega") ? 0.5 : is("Gamma2") ? M_2_PI : 0;
}

double Criterion::givenIsovalue() const {
  return settings_.isovalueMode != IsovalueMode::value ? bound().value_or(0)
         : isGamma()                                   ? std::abs(settings_.isovalue)
                                                       : settings_.isovalue;
}

Programs Criterion::write(Run& run, const SinkNeeds& needs) const {
  const Differentiate derivatives = derivatives_.surveyed(run, velocity_);
  return run.write(needs, [&](Program& program) {
    const Differentiable flow = velocity_.write(program);
    const FieldNumbers computed = derivatives.write(program, flow, Use::sink);
    if (const int components = program.fields[computed[0]].components; components != 1)
      fail("Criterion is '", settings_.criterion, "', which has ", components,
           " components. Choose a scalar, such as 'Q Criterion' or 'Vorticity Magnitude'.");
    FieldNumbers written{computed[0], flow.field};
    for (const int output : outputs_)
      written.push_back(computed[output]);
    return written;
  });
}

double Criterion::isovalue(Run& run, Programs& programs) const {
  if (settings_.isovalueMode == IsovalueMode::value)
    return givenIsovalue();
  double value = 0;
  if (settings_.isovalueMode == IsovalueMode::volumeFraction) {
    value = valueByVolume(run, programs, settings_.volumeFraction, insideIsBelow());
  } else {
    const Moments moments = momentsOf(run, programs);
    value = moments.mean +
            (insideIsBelow() ? -1 : 1) * settings_.standardDeviations * moments.deviation();
    if (!isFinite(value))
      fail("The mean or the deviation of ", settings_.criterion,
           " overflows. Mask the samples with huge values, or choose another IsovalueMode.");
  }
  const double limit = bound().value_or(value);
  return insideIsBelow() ? std::min(value, limit) : std::max(value, limit);
}

} // namespace eddyline
