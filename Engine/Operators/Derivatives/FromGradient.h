// The quantities of a velocity whose gradient is a field already.
#pragma once

#include "Operators/Derivatives/Quantities.h"
#include "Operators/Derivatives/Sample.h"

namespace eddyline {

/// Writes the wanted outputs of a VortexStencil, all of which have to be among those `Offered`.
template <class Offered, class Real>
EDDYLINE_HD void writeQuantities(const Sample& sample, const Flow<Real>& flow) {
  bool isKnown = true;
  for (int i = 0; i < 9; ++i)
    isKnown = isKnown && isFinite(flow.j[i / 3][i % 3]);
  Offered::forEach([&](auto quantity, int) {
    using Quantity = decltype(quantity);
    constexpr int number = Quantities::numberOf<Quantity>();
    constexpr bool passesNanOn = std::is_same_v<Quantity, quantity::Gradient> ||
                                 std::is_same_v<Quantity, quantity::Vorticity> ||
                                 std::is_same_v<Quantity, quantity::Divergence> ||
                                 std::is_same_v<Quantity, quantity::NormalVorticity>;
    if (sample.args.outputs[number].data == nullptr)
      return;
    if (isKnown || passesNanOn)
      sample.write(number, 0, Quantity::of(flow));
    else
      sample.write(number, 0, Vector<double>{{NAN, NAN, NAN}});
  });
}

/// Writes the outputs of a VortexStencil. The input is the velocity, and the other fields are its
/// gradient and perhaps the strains that ToCentres has found, which then mend the gradient.
struct FromGradient {
  double omegaFloor;

  EDDYLINE_HD bool operator()(const Sample& sample, const OtherFields& others) const {
    if (!sample.isValid())
      return false;
    const FieldRef& velocity = sample.args.input;
    Flow<double> flow{{}, {}, sample.lattice.normal, omegaFloor};
    for (int c = 0; c < velocity.components; ++c) {
      const int world = velocity.components == 2 && c >= flow.normal ? c + 1 : c;
      flow.u[world] = sample.read(velocity, c);
      flow.j[world] = sample.readVector(others[0], 3 * c);
    }
    if (others[1].data != nullptr)
      mend(sample, others[1], flow.j);

    writeQuantities<Quantities>(sample, flow);
    return true;
  }

private:
  EDDYLINE_HD static void mend(const Sample& sample, const FieldRef& strains, Tensor<double>& j) {
    const Vector<double> first = sample.readVector(strains);
    if (strains.components == 3) {
      for (int axis = 0; axis < 3; ++axis)
        j[axis][axis] = first[axis];
      return;
    }
    // On a curved grid only the divergence is known. Each direction gets its share of the excess.
    const double share = (sample.read(strains, 3) - trace(j)) / (3 - dot(first, first));
    for (int i = 0; i < 9; ++i)
      j[i / 3][i % 3] += share * ((i % 4 == 0 ? 1 : 0) - first[i / 3] * first[i % 3]);
  }
};

} // namespace eddyline
