#pragma once

#include "Operators/Derivatives/DerivativeRule.h"
#include "Run/Run.h"

namespace eddyline {

/// Gradients, Laplacians and the quantities of a velocity field.
class Differentiate {
public:
  DerivativeRule rule;
  double omegaEpsilon = 0.001;
  int gammaRadius = 3;

  /// Each adds a field of the given name. The first three treat each component alone.
  void addGradient(const std::string& name);
  void addMagnitude(const std::string& name);
  void addLaplacian(const std::string& name);
  /// `quantity` is the name of one of Quantities, "Gamma1" or "Gamma2".
  void addQuantity(const std::string& quantity, const std::string& name);

  /// How many samples away the input matters, also for settings that write() refuses; or -1 if all
  /// of it does.
  int reach() const;

  /// Collective, within Run::attempt() and before write(): finds what Omega needs of the whole
  /// input.
  void survey(Run& run);

  /// Adds the fields in that order. Unless they are results, they stay for a consumer.
  void write(Program& program, bool asResults = true) const;

  /// Collective. Both of those, for results.
  void apply(Run& run) const;

  /// Adds them for any field, for later stages to read. Returns the first.
  int writeOf(Program& program, int source) const;

private:
  struct Wish {
    enum Kind { ofComponents, ofVelocity, ofWindow } kind;
    int output; ///< Of the GradientStencil, the VortexStencil or the GammaStencil.
    std::string name;
  };

  bool wantsOmega() const;
  static FieldSpec fieldFor(const Wish& wish, const Domain::Input& input);
  void addStages(Program& program, int source, const Domain::Input& input, bool asResults) const;

  std::vector<Wish> wishes_;
  double omegaFloor_ = 0;
};

void checkRule(DerivativeRule rule);

/// Throws unless two components say where a vector points.
void checkTwoComponents(const Domain& domain);

} // namespace eddyline
