#include "Operators/Surface/Contour.h"

namespace eddyline {

Surface Contour::extract(Run& run, const SurfaceOptions& options) const {
  std::vector<double> distinct;
  for (const double value : isovalues) {
    if (!isFinite(value))
      fail("Isosurfaces holds ", value, ". Give finite numbers.");
    if (std::find(distinct.begin(), distinct.end(), value) == distinct.end())
      distinct.push_back(value);
  }
  Surface surface{distinct};
  run.attempt([&] {
    if (const int components = run.domain().inputs()[0].components; components != 1)
      fail("ContourBy is '", options.inputs[0], "', which has ", components,
           " components. Choose a scalar, or compute one with the Calculator.");
    if (distinct.empty())
      run.warn("Isosurfaces is empty, and so is the surface. Give it at least one value.");
    surface = Extraction(
                  run, options,
                  [](Program&) {
                    return SurfaceFields{0, 0};
                  },
                  false)
                  .contour(distinct);
  });
  return surface;
}

} // namespace eddyline
