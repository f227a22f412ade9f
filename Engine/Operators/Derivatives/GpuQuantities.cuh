// A kernel for a plain grid offers only a few quantities, since each costs it registers.
#pragma once

#include "Operators/Derivatives/Quantities.h"

namespace eddyline::device {

using Defaults = FieldList<quantity::Vorticity, quantity::QCriterion>;
using Lambda2 = FieldList<quantity::Lambda2>;
using SurfaceDefaults = FieldList<quantity::VorticityMagnitude, quantity::QCriterion>;
using BothDefaults =
    FieldList<quantity::Vorticity, quantity::VorticityMagnitude, quantity::QCriterion>;
using WithoutRoots =
    FieldList<quantity::Gradient, quantity::Divergence, quantity::Vorticity,
              quantity::VorticityMagnitude, quantity::Enstrophy, quantity::Helicity,
              quantity::NormalizedHelicity, quantity::StrainRate, quantity::QCriterion,
              quantity::SecondInvariant, quantity::OkuboWeiss, quantity::ThirdInvariant,
              quantity::NormalVorticity>;

/// Whether all wanted `outputs` are among the `Offered` quantities.
template <class Offered, class Args>
bool suffices(const Args& args) {
  bool all = true;
  Quantities::forEach([&](auto quantity, int number) {
    all =
        all && (args.outputs[number].data == nullptr || Offered::template has<decltype(quantity)>);
  });
  return all;
}

} // namespace eddyline::device
