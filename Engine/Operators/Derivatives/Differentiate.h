#pragma once

#include "Operators/Derivatives/Velocity.h"
#include "Run/Run.h"
#include "Settings/QuantityOptions.h"

namespace eddyline {

/// Gradients, Laplacians and the quantities of a velocity field.
class Differentiate {
public:
  explicit Differentiate(const AccuracySettings& accuracy = {},
                         const QuantityOptionsSettings& options = {})
      : rule_{accuracy.order, accuracy.edgeOrder}, options_(options) {}

  /// Each add...() adds an output of that name. These three treat each component alone.
  void addGradient(const std::string& name);
  void addMagnitude(const std::string& name);
  void addLaplacian(const std::string& name);
  /// `quantity` is the name of one of Quantities, "Gamma1" or "Gamma2".
  void addQuantity(const std::string& quantity, const std::string& name);
  /// The magnitude of "Gamma1" or "Gamma2", whose sign is only the sense of a vortex.
  void addGammaMagnitude(const std::string& quantity, const std::string& name);

  /// How many samples away the input matters to the outputs; nothing if all of it does.
  std::optional<int> reach() const;

  /// As Filter::whyLattice().
  std::string whyLattice() const;
  std::string whyLattice(const Velocity& velocity) const;

  /// Collective. A copy that knows the largest Q of the run's velocity, if Omega needs that.
  Differentiate surveyed(Run& run, const Velocity& velocity) const;

  /// Returns the outputs in the order in which they were added.
  FieldNumbers write(Program& program, Differentiable operand, Use use) const;

private:
  struct Wish {
    enum Kind { ofComponents, ofVelocity, ofWindow } kind;
    int output; ///< A number among the outputs of the GradientStencil, VortexStencil or
                ///< GammaStencil.
    std::string name;
  };

  bool wantsOmega() const;
  static FieldSpec fieldFor(const Wish& wish, FieldType input);

  DerivativeRule rule_;
  QuantityOptionsSettings options_;
  std::vector<Wish> wishes_;
  double omegaFloor_ = 0; ///< The e in Omega's divisor.
};

/// Throws unless two components say where a vector points.
void checkTwoComponents(const Domain& domain);

} // namespace eddyline
