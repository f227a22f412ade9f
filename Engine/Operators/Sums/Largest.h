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

/// The two largest distinct magnitudes among some values; 0 where there are fewer.
struct Magnitudes {
  double largest, next;

  EDDYLINE_HD Magnitudes operator+(const Magnitudes& other) const {
    const double lesser = largest != other.largest ? smaller(largest, other.largest) : 0;
    return {larger(largest, other.largest), larger(lesser, larger(next, other.next))};
  }
};

/// Of one component among the pass's valid and owned samples.
template <class Context>
Magnitudes magnitudesOf(const Context& context, const PassView& pass, const FieldRef& field,
                        int component);

} // namespace eddyline
