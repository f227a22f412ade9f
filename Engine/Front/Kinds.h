// What several filters share, and how each is made.
#pragma once

#include "Front/Filter.h"
#include "Operators/Surface/VortexSurface.h"

namespace eddyline {

using Names = std::vector<std::string>;

inline void readRule(Properties& properties, DerivativeRule& rule) {
  properties.read("Order", rule.order);
  properties.read("EdgeOrder", rule.edgeOrder);
}

/// Each once, in the order of the list.
inline Names readNames(Properties& properties, const std::string& property,
                       const Names& byDefault = {}) {
  Names names;
  for (const std::string& name : properties.get(property, byDefault))
    if (std::find(names.begin(), names.end(), name) == names.end())
      names.push_back(name);
  return names;
}

class VelocityFilter : public Filter {
protected:
  explicit VelocityFilter(Properties& properties)
      : Filter(properties, {"Velocity", "VelocityY", "VelocityZ"}) {
    fallback_ = activeVectors;
  }

  /// The settings of the quantities, without any of them.
  static Differentiate readDerivatives(Properties& properties) {
    Differentiate derivatives;
    readRule(properties, derivatives.rule);
    properties.read("OmegaEpsilon", derivatives.omegaEpsilon);
    properties.read("GammaRadius", derivatives.gammaRadius);
    return derivatives;
  }

  static VortexSurface readCriterion(Properties& properties, VortexSurface::Mode byDefault) {
    VortexSurface inside;
    inside.derivatives = readDerivatives(properties);
    inside.mode = byDefault;
    properties.read("Criterion", inside.criterion);
    properties.choose("IsovalueMode", inside.mode,
                      {"Volume Fraction", "Value", "Standard Deviations"});
    properties.read("VolumeFraction", inside.volumeFraction);
    properties.read("Isovalue", inside.isovalue);
    properties.read("StandardDeviations", inside.standardDeviations);
    return inside;
  }
};

inline Product isovaluesOf(const std::vector<double>& values) {
  return productOf(Product::fieldData, {{1, ScalarType::float64}, "Isovalue"}, values);
}

using MakeFilter = std::unique_ptr<Filter> (*)(Properties&);
using Kinds = std::map<std::string, MakeFilter>;

template <class Kind>
std::unique_ptr<Filter> makeAs(Properties& properties) {
  return std::make_unique<Kind>(properties);
}

/// By name: those that add arrays to their input, and those that make something new of it.
Kinds arrayFilters();
Kinds productFilters();

} // namespace eddyline
