// Derivatives on a mesh that is no lattice, as bodies of a SampleStencil.
#pragma once

#include "Domain/Unstructured/Slopes.h"
#include "Operators/Derivatives/Derivatives.h"
#include "Operators/Derivatives/FromGradient.h"

namespace eddyline {

/// How many neighbours away a derivative of that degree may read.
inline int ringsFor(int degree) {
  return degree == 1 ? 2 : Vicinity::mostRings;
}

EDDYLINE_HD int numberInGraph(const Sample& sample) {
  return sample.slot.block * VolumeBlock::size + sample.slot.offset;
}

/// Some components of a field, side by side.
template <class Real, int Count>
struct ComponentReader {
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

/// The gradients of the input's components from `first` on. A sample without them is degenerate.
template <class Real, int Count>
EDDYLINE_HD Slopes<Real, Count> slopesAt(const Sample& sample, int first) {
  const StageArgs& args = sample.args;
  const Slopes<Real, Count> slopes(
      args.graph, args.graph.weights.as<Real>(), args.valid, numberInGraph(sample),
      ComponentReader<Real, Count>{args.input.plane<VolumeBlock, Real>(0, first),
                                   args.input.components});
  if (!slopes.isKnown)
    sample.markDegenerate();
  return slopes;
}

/// Writes the usual quantities of a velocity of three floats, without a field for its gradient.
struct MeshFlow {
  using Offered =
      FieldList<quantity::Vorticity, quantity::VorticityMagnitude, quantity::QCriterion>;

  EDDYLINE_HD bool operator()(const Sample& sample, const OtherFields& /*others*/) const {
    if (!sample.isValid())
      return false;
    writeQuantities<Offered>(sample, Flow<float>{{}, slopesAt<float, 3>(sample, 0).of, 2});
    return true;
  }
};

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
  /// Writes the gradients of some components, and returns the sum of their squares if it is wanted.
  template <int Count>
  EDDYLINE_HD static double write(const Sample& sample, int first) {
    const StageArgs& args = sample.args;
    const Slopes<Real, Count> slopes = slopesAt<Real, Count>(sample, first);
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
      sample.markDegenerate();
      return false;
    }
    for (int c = 0; c < input.components; ++c) {
      double sum = 0;
      fit.forEachWeight([&](int other, const QuadraticFit::Weights& weights) {
        sum += weights.laplacian *
               (valueAt<VolumeBlock>(input, slotAt<VolumeBlock>(other), c) - sample.read(input, c));
      });
      sample.write(GradientStencil::laplacian, c, sum);
    }
    return true;
  }
};

} // namespace eddyline
