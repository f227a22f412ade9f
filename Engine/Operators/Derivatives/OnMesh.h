// The outputs of a GradientStencil on a mesh that is no lattice, as bodies of a SampleStencil.
#pragma once

#include "Domain/Unstructured/Fit.h"
#include "Operators/Derivatives/Derivatives.h"
#include "Operators/Derivatives/Sample.h"

namespace eddyline {

/// How many neighbours away a derivative of that degree may read.
inline int ringsFor(int degree) {
  return degree == 1 ? 2 : Vicinity::mostRings;
}

EDDYLINE_HD int numberInGraph(const Sample& sample) {
  return sample.slot.block * VolumeBlock::size + sample.slot.offset;
}

EDDYLINE_HD void markDegenerate(const Sample& sample) {
  sample.args.markDegenerate<VolumeBlock>(sample.slot, bitOf(sample.slot));
}

/// Writes the gradient and its magnitude.
template <class Real>
struct MeshGradient {
  EDDYLINE_HD bool operator()(const Sample& sample, const OtherFields& /*others*/) const {
    if (!sample.isValid())
      return false;
    const int components = sample.args.input.components;
    double squares = 0;
    for (int first = 0; first < components; first += first + 3 <= components ? 3 : 1)
      squares += first + 3 <= components ? write<3>(sample, first) : write<1>(sample, first);
    if (sample.args.outputs[GradientStencil::magnitude].data != nullptr)
      sample.write(GradientStencil::magnitude, 0, std::sqrt(squares));
    return true;
  }

private:
  template <int Count>
  struct Reader {
    const Real* values;
    int components;

    EDDYLINE_HD Values<Real, Count> operator()(int sample) const {
      Values<Real, Count> found;
      EDDYLINE_UNROLL
      for (int c = 0; c < Count; ++c)
        found[c] = values[indexInField(sample, components, c)];
      return found;
    }
  };

  /// Writes the gradients of some components, and returns the sum of their squares if it is wanted.
  template <int Count>
  EDDYLINE_HD static double write(const Sample& sample, int first) {
    const StageArgs& args = sample.args;
    const Slopes<Real, Count> slopes(
        args.graph, args.graph.weights<Real>(), args.valid, numberInGraph(sample),
        Reader<Count>{args.input.plane<VolumeBlock, Real>(0, first), args.input.components});
    if (!slopes.isKnown)
      markDegenerate(sample);
    double squares = 0;
    EDDYLINE_UNROLL
    for (int k = 0; k < 3 * Count; ++k) {
      const double slope = slopes.of[k / 3][k % 3];
      sample.write(GradientStencil::gradient, 3 * first + k, slope);
      if (args.outputs[GradientStencil::magnitude].data != nullptr)
        squares += slope * slope;
    }
    return squares;
  }
};

/// Fitting a plane to fitted gradients would not converge on an irregular mesh.
struct MeshLaplacian {
  EDDYLINE_HD bool operator()(const Sample& sample, const OtherFields& /*others*/) const {
    if (!sample.isValid())
      return false;
    const FieldRef& input = sample.args.input;
    const Vicinity near(sample.args.graph, sample.args.valid, numberInGraph(sample));
    const QuadraticFit fit(near, Vicinity::mostRings);
    if (!fit.isUsable) {
      markDegenerate(sample);
      return false;
    }
    for (int c = 0; c < input.components; ++c) {
      const auto read = [&](int other) {
        return valueAt<VolumeBlock>(input, slotAt<VolumeBlock>(other), c);
      };
      sample.write(GradientStencil::laplacian, c, fit.of(read).laplacian);
    }
    return true;
  }
};

} // namespace eddyline
