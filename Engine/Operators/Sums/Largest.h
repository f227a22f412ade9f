#pragma once

#include "Grid/Select.h"
#include "Plan/StageArgs.h"

namespace eddyline {

struct Greater {
  EDDYLINE_HD double operator()(double a, double b) const { return larger(a, b); }
};

/// Of a scalar field among the pass's valid and owned samples, or 0 if that is more.
template <class Context>
double largestOf(const Context& context, const PassView& pass, const FieldRef& field);

} // namespace eddyline
