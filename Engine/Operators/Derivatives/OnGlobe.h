// Derivatives on a wrapped globe. East and north turn from sample to sample, and fast near a pole,
// so a vector is differentiated in Cartesian components. Its upward part counts as a scalar, which
// gives the thin shell of Metric.h.
#pragma once

#include "Domain/Globe.h"
#include "Operators/Derivatives/Derivatives.h"
#include "Operators/Derivatives/Sample.h"

namespace eddyline {

/// Only a field of 2 or 3 components is a vector.
EDDYLINE_HD bool isVector(int components) {
  return components == 2 || components == 3;
}

/// Writes x, y and z of a vector's horizontal part, and then its upward component if it has one.
struct ToCartesian {
  EDDYLINE_HD bool operator()(const Sample& sample, const OtherFields& /*others*/) const {
    if (!sample.isValid())
      return false;
    const FieldRef& vector = sample.args.input;
    const Tensor<double> compass = compassAt(sample.readVector(sample.args.positions));
    sample.write(0, 0, compass[0] * sample.read(vector, 0) + compass[1] * sample.read(vector, 1));
    sample.write(0, 3, sample.read(vector, vector.components - 1));
    return true;
  }
};

/// Writes the outputs of a GradientStencil for the input, toward east, north and up. The other
/// fields are the Cartesian gradient and Laplacian of the input, or for a vector of ToCartesian's
/// output.
struct ToCompass {
  EDDYLINE_HD bool operator()(const Sample& sample, const OtherFields& others) const {
    if (!sample.isValid())
      return false;
    const FieldRef &input = sample.args.input, &gradient = others[0], &laplacian = others[1];
    const Vector<double> position = sample.readVector(sample.args.positions);
    const Tensor<double> compass = compassAt(position);
    double squares = 0;
    for (int c = 0; c < input.components; ++c) {
      const bool isHorizontal = isVector(input.components) && c < 2;
      // Entry `entry` of component `c`, in a field with `size` entries for each Cartesian
      // component.
      const auto read = [&](const FieldRef& field, int size, int entry) {
        const auto of = [&](int component) { return sample.read(field, size * component + entry); };
        return isHorizontal ? dot(compass[c], Vector<double>{{of(0), of(1), of(2)}})
                            : of(isVector(input.components) ? 3 : c);
      };
      if (gradient.data != nullptr) {
        Vector<double> slope = compass * Vector<double>{{read(gradient, 3, 0), read(gradient, 3, 1),
                                                         read(gradient, 3, 2)}};
        sample.write(GradientStencil::gradient, 3 * c, slope);
        squares += dot(slope, slope);
      }
      if (laplacian.data != nullptr) // Following the globe's curve is no change of a vector.
        sample.write(GradientStencil::laplacian, c,
                     read(laplacian, 1, 0) +
                         (isHorizontal ? sample.read(input, c) / dot(position, position) : 0));
    }
    sample.write(GradientStencil::magnitude, 0, std::sqrt(squares));
    return true;
  }
};

} // namespace eddyline
