#include "vtkEddylineDerivativeFilter.h"

#include "Operators/Derivatives/DerivativeRule.h"

#include <algorithm>

std::array<int, 3> vtkEddylineDerivativeFilter::GetReach() const {
  // Orders that are out of range are refused once there is data.
  const int reach =
      eddyline::DerivativeRule{std::clamp(this->Order, 2, 8), this->EdgeOrder}.reach(2);
  return {reach, reach, reach};
}
