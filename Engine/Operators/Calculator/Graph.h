// A formula as terms, each one number per sample. Equal terms are merged, and so computed once.
#pragma once

#include "Operators/Calculator/Bytecode.h"

#include <map>
#include <set>

namespace eddyline::formula {

class Graph;

struct Term {
  Graph* graph;
  int number;
};

using Terms = std::vector<Term>;

struct Node {
  static constexpr int input = -1;

  Op op;
  std::array<int, 3> operands{-1, -1, -1};
  double constant = 0;
  int source = input;        ///< The stencil whose field is loaded.
  int component = 0;         ///< The field's component. A slope has 3c + d, a position its axis.
  Index3 shift{};            ///< The offset of Op::shifted, along the grid's axes.
  int depth = 0;             ///< How deeply stencils are nested within the term.
  bool mayBeUnknown = false; ///< Whether the term holds a derivative, which may be NaN.
  bool isPending = false;    ///< Whether it holds a survey that is not done yet.
  bool isZeroAtWalls = false;
};

/// An operation that reads its operands at neighbouring samples, so they have to be in a field.
struct Stencil {
  enum Kind { copy, gradient, laplacian, smooth, survey };

  Kind kind;
  std::vector<int> operands;
  std::array<double, 3> sigma;
  int depth;
  bool isZeroAtWalls = false;
  int number = -1; ///< Of a survey, whose field is there without operands.
};

/// An operation that takes in all samples. It needs a run of its own before its result can be used.
struct Survey {
  enum Kind { mean, deviation, integral, lowest, highest, potential };

  Kind kind;
  Terms operands, results;
  int number; ///< Among the formula's calls of surveys, which are the same each time it is parsed.
};

/// What the surveys that are done have found, by their numbers. A potential has no numbers.
using Findings = std::map<int, std::vector<double>>;

/// The terms of a formula. Its error messages are clauses, to follow a place in the formula's text.
class Graph {
public:
  static constexpr int maxDepth = 4, maxStencils = 40, maxNodes = 200000;

  std::vector<Node> nodes; ///< Each node comes after its operands.
  std::vector<Stencil> stencils;
  std::vector<Survey> surveys;
  Findings findings;

  /// Up to `slopes` components of input 0 are differentiated within the pointwise stages.
  explicit Graph(int slopes) : slopes_(slopes) {}

  Term constant(double value) { return add({Op::constant, {-1, -1, -1}, value}); }
  Term input(int component) { return add({Op::load, {-1, -1, -1}, 0, Node::input, component}); }
  Term position(int axis) { return add({Op::position, {-1, -1, -1}, 0, Node::input, axis}); }
  /// Applies `op`. A comparison of an unknown derivative is unknown too, and so is a choice by one.
  Term apply(Op op, const Terms& operands);
  /// If the term may be unknown, `value` stands in for its NaN, whatever bits that has.
  Term withUnknownAs(Term term, double value);
  Term shifted(Term term, Index3 by);

  /// Three derivatives for each operand. Unless a metric `mixes` them, operands are treated alone.
  Terms gradient(const Terms& operands, bool mixes);
  Terms stencil(Stencil::Kind kind, const Terms& operands, std::array<double, 3> sigma = {});

  Terms survey(Survey::Kind kind, const Terms& operands);
  /// The same term, which derivatives take as 0 on walls. So they do with what vanishes with it.
  Term zeroAtWalls(Term term);

  const Node& operator[](Term term) const { return nodes[term.number]; }

private:
  Term add(Node node);
  Term applyAsIeee(Op op, const Terms& operands);
  bool vanishesAtWalls(Op op, const Terms& operands) const;
  Term unlessNan(Term tested, Term result, Term otherwise);

  std::map<std::tuple<Op, std::array<int, 3>, std::uint64_t, int, int, Index3, bool>, int> numbers_;
  int surveyCalls_ = 0;
  std::size_t slopes_;
  std::set<int> sloped_;
};

template <class... More>
Term apply(Op op, Term first, More... more) {
  return first.graph->apply(op, {first, more...});
}

inline Term operator+(Term a, Term b) {
  return apply(Op::add, a, b);
}
inline Term operator-(Term a, Term b) {
  return apply(Op::subtract, a, b);
}
inline Term operator*(Term a, Term b) {
  return apply(Op::multiply, a, b);
}
inline Term operator/(Term a, Term b) {
  return apply(Op::divide, a, b);
}
inline Term operator*(Term a, double b) {
  return a * a.graph->constant(b);
}
inline Term operator+(Term a, double b) {
  return a + a.graph->constant(b);
}

/// A term that is 1 where `a` is 0, and else 0.
inline Term isZero(Term a) {
  return apply(Op::equal, a, a.graph->constant(0));
}

} // namespace eddyline::formula
