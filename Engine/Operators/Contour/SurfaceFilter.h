#pragma once

#include "Front/Filter.h"
#include "Run/Mesh/Extraction.h"
#include "Settings/Surface.h"

namespace eddyline {

/// A filter that makes isosurfaces, and interpolates the PassArrays onto them.
class SurfaceFilter : public Filter {
public:
  Output output() const override { return surface; }

protected:
  /// `input` chooses the array to work on. The surface's `own` arrays replace PassArrays of the
  /// same name, as results replace arrays in the other filters.
  template <class Settings, class Input>
  SurfaceFilter(const Settings& settings, const Input& input, std::set<std::string> own)
      : Filter(settings.needs, input), normals_(settings.computeNormals) {
    own.insert(normals_ ? "Normals" : "");
    carry(settings.passArrays, own);
  }

  SinkNeeds needsOn(const Run& run) const { return surfaceNeeds(run.domain(), normals_); }

  /// Collective, within Run::attempt(). On the surface, input 0 is called `name`.
  void contour(Work& work, Programs& programs, const std::vector<double>& isovalues,
               bool insideIsBelow, const std::string& name) const {
    std::vector inputs{name};
    inputs.insert(inputs.end(), work.selection.carried.begin(), work.selection.carried.end());
    work.products = productsOf(extractSurface(
        work.run, programs,
        {isovalues, insideIsBelow, normals_, inputs, common_.detectFillValues, *work.host.cubes}));
  }

private:
  bool normals_;
};

} // namespace eddyline
