#pragma once

#include "Domain/Domain.h"

#include <optional>

namespace eddyline {

/// An array that a filter makes.
struct ResultSpec {
  std::string name;
  int components = 1;
  ScalarType type = ScalarType::float32;
  /// Empty, or one for each component.
  std::vector<std::string> componentNames = {};

  std::size_t tupleBytes() const { return static_cast<std::size_t>(components) * bytesOf(type); }
};

/// "X", "Y", "Z" for a vector, and numbers for more components.
inline std::vector<std::string> namesOfComponents(int components) {
  std::vector<std::string> names;
  for (int c = 0; c < components && components > 1; ++c)
    names.push_back(components <= 3 ? text("XYZ"[c]) : text(c));
  return names;
}

/// A filter whose result at a sample depends on the input within a fixed distance. The first two
/// methods throw if its settings are wrong, or do not suit the domain.
class Operation {
public:
  virtual ~Operation() = default;

  virtual std::vector<ResultSpec> results(const Domain& domain) const = 0;

  /// That distance, in samples along the lattices' axes.
  virtual Index3 reach(const Domain& domain) const = 0;

  /// Adds stages to a program that has its reach, and as its fields the input and then the results.
  virtual void addStages(const Domain& domain, const GridInput& grid, Program& program) const = 0;

  /// `specs` are what results() gave. A pass also has the results of `margin` samples around its
  /// own.
  Program program(const Domain& domain, const GridInput& grid, const std::vector<ResultSpec>& specs,
                  Index3 margin = {}) const {
    Program made;
    made.addField({domain.components(), domain.computesInDouble()});
    for (const ResultSpec& spec : specs)
      made.addField({spec.components, spec.type == ScalarType::float64,
                     static_cast<int>(made.fields.size()) - 1});
    made.reach = grid.toGrid(reach(domain));
    addStages(domain, grid, made);
    made.reach = made.reach + grid.toGrid(margin);
    return made;
  }
};

} // namespace eddyline
