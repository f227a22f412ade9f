#pragma once

#include "Run/Operation.h"

namespace eddyline {

/// Gradients, Laplacians and the quantities of a velocity field.
class Differentiate : public Operation {
public:
  DerivativeRule rule;

  /// Each adds a result of the given name. The first three treat each component alone.
  void addGradient(const std::string& name);
  void addMagnitude(const std::string& name);
  void addLaplacian(const std::string& name);
  /// `quantity` is one of quantityNames().
  void addQuantity(const std::string& quantity, const std::string& name);

  static std::vector<std::string> quantityNames();
  /// Its place in that list. Throws if it has none.
  static int quantityNumber(const std::string& quantity);

  std::vector<ResultSpec> results(const Domain& domain) const override;
  Index3 reach(const Domain& domain) const override;
  void addStages(const Domain& domain, const GridInput& grid, Program& program) const override;

private:
  struct Wish {
    bool ofVelocity;
    int output; ///< Of the VortexStencil if `ofVelocity`, else of the GradientStencil.
    std::string name;
  };

  bool wantsLaplacian() const;

  std::vector<Wish> wishes_;
};

} // namespace eddyline
