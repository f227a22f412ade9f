#pragma once

#include "Lattice/Domain.h"

namespace eddyline {

/// An array that an operation adds to each leaf.
struct ResultSpec {
  std::string name;
  int components = 1;
  bool isDouble = false;
  /// Empty, or one for each component.
  std::vector<std::string> componentNames;
};

/// A filter whose result at a sample depends on the input within a fixed distance.
class Operation {
public:
  virtual ~Operation() = default;

  /// Throws if the operation's settings are wrong, or do not suit the domain.
  virtual std::vector<ResultSpec> results(const Domain& domain) const = 0;

  /// That distance, in samples along the lattices' axes.
  virtual Index3 reach() const = 0;

  /// Adds stages to a program that has the input as field 0, and result n as field n + 1.
  virtual void addStages(const GridInput& grid, Program& program) const = 0;
};

} // namespace eddyline
