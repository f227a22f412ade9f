#pragma once

#include "Operators/Derivatives/DerivativeRule.h"
#include "Plan/Program.h"

namespace eddyline {

/// Gradients, Laplacians and the quantities of a velocity field.
class Differentiate {
public:
  DerivativeRule rule;

  /// Each adds a field of the given name. The first three treat each component alone.
  void addGradient(const std::string& name);
  void addMagnitude(const std::string& name);
  void addLaplacian(const std::string& name);
  /// `quantity` is the name of one of Quantities.
  void addQuantity(const std::string& quantity, const std::string& name);

  /// Adds the fields in that order. Unless they are results, they stay for a consumer.
  void write(Program& program, bool asResults = true) const;

private:
  struct Wish {
    bool ofVelocity;
    int output; ///< Of the VortexStencil if `ofVelocity`, else of the GradientStencil.
    std::string name;
  };

  static FieldSpec fieldFor(const Wish& wish, const Domain::Input& input);

  std::vector<Wish> wishes_;
};

} // namespace eddyline
