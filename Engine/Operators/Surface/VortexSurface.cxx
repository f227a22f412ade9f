#include "Operators/Surface/VortexSurface.h"

#include "Operators/Derivatives/Velocity.h"

namespace eddyline {
namespace {

void check(const VortexSurface& settings) {
  using Mode = VortexSurface::Mode;
  if (const double share = settings.volumeFraction;
      settings.mode == Mode::volumeFraction && !(share >= 0 && share <= 1))
    fail("VolumeFraction is ", share, ". Give a share from 0 to 1, such as 0.05.");
  if (settings.mode == Mode::value && !isFinite(settings.isovalue))
    fail("Isovalue is ", settings.isovalue, ". Give a finite number.");
  if (settings.mode == Mode::standardDeviations && !isFinite(settings.standardDeviations))
    fail("StandardDeviations is ", settings.standardDeviations, ". Give a finite number.");
}

} // namespace

void VortexSurface::withIsovalue(Run& run, const SurfaceOptions& options,
                                 const std::function<void(Extraction&, double)>& work) const {
  check(*this);
  Differentiate fields = derivatives;
  // The fields follow each other in the order of these names.
  std::vector<std::string> names{isGamma() ? "" : criterion};
  isGamma() ? fields.addGammaMagnitude(criterion, "") : fields.addQuantity(criterion, criterion);
  for (const std::string& quantity : quantities)
    if (quantity != names[0])
      fields.addQuantity(quantity, names.emplace_back(quantity));
  const auto write = [&](Program& program) {
    const Operand velocity = addVelocity(program);
    SurfaceFields written{velocity.field, fields.writeForConsumer(program, velocity)};
    if (const int components = program.fields[written.criterion].components; components != 1)
      fail("Criterion is '", criterion, "', which has ", components,
           " components. Choose a scalar, such as 'Q Criterion' or 'Vorticity Magnitude'.");
    for (const std::string& quantity : quantities)
      written.carried.push_back(
          written.criterion +
          static_cast<int>(std::find(names.begin(), names.end(), quantity) - names.begin()));
    return written;
  };

  run.attempt([&] {
    fields.survey(run);
    Extraction extraction(run, options, write, insideIsBelow());
    double value =
        mode == Mode::volumeFraction ? extraction.isovalueByVolume(volumeFraction) : givenValue();
    if (mode == Mode::standardDeviations) {
      const Moments moments = extraction.moments();
      value = moments.mean + (insideIsBelow() ? -1 : 1) * standardDeviations * moments.deviation();
      if (!isFinite(value))
        fail("The mean or the deviation of ", criterion,
             " overflows. Mask the samples with huge values, or choose another IsovalueMode.");
    }
    if (mode != Mode::value && hasBound())
      value = insideIsBelow() ? std::min(value, bound()) : std::max(value, bound());
    work(extraction, value);
  });
}

Surface VortexSurface::extract(Run& run, const SurfaceOptions& options) const {
  Surface surface{{givenValue()}};
  withIsovalue(run, options, [&](Extraction& extraction, double value) {
    surface = extraction.contour({value});
  });
  return surface;
}

} // namespace eddyline
