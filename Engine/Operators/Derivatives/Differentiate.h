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
  /// The magnitude of "Gamma1" or "Gamma2", whose sign is only the sense of a vortex.
  void addGammaMagnitude(const std::string& quantity, const std::string& name);

  /// How many samples away the input matters, also for settings that write() refuses; or -1 if all
  /// of it does.
  int reach() const;

  /// Collective, within Run::attempt() and before write(): finds what Omega needs of the whole
  /// input.
  void survey(Run& run);

  /// Adds the wanted fields of input 0 as results, in the order in which they were asked for.
  void write(Program& program) const;
  /// Adds the same fields of the operand, which has the type of input 0, for a consumer to read.
  /// Returns the first.
  int writeForConsumer(Program& program, Operand operand) const;

  /// Collective. Surveys the input, and computes the results.
  void apply(Run& run) const;

  /// Adds the same fields of any operand, for later stages to read. Returns the first.
  int writeOf(Program& program, Operand operand) const;

private:
  struct Wish {
    enum Kind { ofComponents, ofVelocity, ofWindow } kind;
    int output; ///< Of the GradientStencil, the VortexStencil or the GammaStencil.
    std::string name;
  };

  bool wantsOmega() const;
  static FieldSpec fieldFor(const Wish& wish, const Domain::Input& input);
  int addStages(Program& program, Operand operand, const Domain::Input& input,
                bool asResults) const;

  std::vector<Wish> wishes_;
  double omegaFloor_ = 0;
};

void checkRule(DerivativeRule rule);

/// Throws unless two components say where a vector points.
void checkTwoComponents(const Domain& domain);

} // namespace eddyline
