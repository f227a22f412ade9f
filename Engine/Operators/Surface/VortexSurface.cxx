#include "Operators/Surface/VortexSurface.h"

#include "Operators/Derivatives/Differentiate.h"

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

void write(const VortexSurface& settings, Program& program) {
  Differentiate derivatives;
  derivatives.rule = settings.rule;
  derivatives.addQuantity(settings.criterion, settings.criterion);
  for (const std::string& quantity : settings.quantities)
    if (quantity != settings.criterion)
      derivatives.addQuantity(quantity, quantity);
  derivatives.write(program, false);
  if (const int components = program.fields[program.inputs()].components; components != 1)
    fail("Criterion is '", settings.criterion, "', which has ", components,
         " components. Choose a scalar, such as 'Q Criterion' or 'Vorticity Magnitude'.");
}

} // namespace

Surface VortexSurface::extract(Run& run, const SurfaceOptions& options) const {
  check(*this);
  const bool insideIsBelow = criterion == "Lambda2" || criterion == "Okubo-Weiss";
  Surface surface{{mode == Mode::value ? isovalue : 0}};
  run.attempt([&] {
    Extraction extraction(
        run, options, [&](Program& program) { write(*this, program); }, quantities, insideIsBelow);
    double value =
        mode == Mode::volumeFraction ? extraction.isovalueByVolume(volumeFraction) : isovalue;
    if (mode == Mode::standardDeviations) {
      const Moments moments = extraction.moments();
      value = moments.mean + (insideIsBelow ? -1 : 1) * standardDeviations * moments.deviation();
      if (!isFinite(value))
        fail("The mean or the deviation of ", criterion,
             " overflows. Mask the samples with huge values, or choose another IsovalueMode.");
    }
    surface = extraction.contour({value});
  });
  return surface;
}

} // namespace eddyline
