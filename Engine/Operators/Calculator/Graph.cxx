#include "Operators/Calculator/Graph.h"

#include "Grid/Error.h"

#include <algorithm>

namespace eddyline::formula {

Term Graph::add(Node node) {
  if (node.depth > maxDepth)
    fail("stencils are nested more than ", maxDepth, " deep. Go on in a second filter.");
  if (nodes.size() == maxNodes)
    fail("the formula has more than ", maxNodes, " operations. Split it over several filters.");
  const auto [entry, isNew] =
      numbers_.try_emplace({node.op, node.operands, bitCast<std::uint64_t>(node.constant),
                            node.source, node.component, node.shift, node.isZeroAtWalls},
                           nodes.size());
  if (isNew)
    nodes.push_back(node);
  return {this, entry->second};
}

Term Graph::unlessNan(Term tested, Term result, Term otherwise) {
  return applyAsIeee(Op::where, {applyAsIeee(Op::equal, {tested, tested}), result, otherwise});
}

Term Graph::withUnknownAs(Term term, double value) {
  return (*this)[term].mayBeUnknown ? unlessNan(term, term, constant(value)) : term;
}

Term Graph::apply(Op op, const Terms& operands) {
  const bool compares = op == Op::less || op == Op::lessEqual || op == Op::equal;
  Term result = applyAsIeee(op, operands);
  for (int i = 0; i < (compares ? 2 : op == Op::where ? 1 : 0); ++i)
    if ((*this)[operands[i]].mayBeUnknown)
      result = unlessNan(operands[i], result, operands[i]);
  return result;
}

Term Graph::zeroAtWalls(Term term) {
  Node node = (*this)[term];
  node.isZeroAtWalls = true;
  return add(node);
}

bool Graph::vanishesAtWalls(Op op, const Terms& operands) const {
  double values[3] = {};
  int vanishing = 0, known = 0;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Node& node = (*this)[operands[i]];
    vanishing += node.isZeroAtWalls ? 1 : 0;
    known += node.isZeroAtWalls || node.op == Op::constant ? 1 : 0;
    values[i] = node.isZeroAtWalls ? 0 : node.op == Op::constant ? node.constant : 1;
  }
  withFunction<double>(op, [&](auto f) { values[0] = f(values[0], values[1], values[2]); });
  return vanishing > 0 && values[0] == 0 &&
         (known == static_cast<int>(operands.size()) || op == Op::multiply || op == Op::divide);
}

Term Graph::applyAsIeee(Op op, const Terms& operands) {
  Node node{op};
  node.isZeroAtWalls = vanishesAtWalls(op, operands);
  double values[3] = {};
  bool isConstant = true;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Node& operand = (*this)[operands[i]];
    node.operands[i] = operands[i].number;
    node.depth = std::max(node.depth, operand.depth);
    node.mayBeUnknown = node.mayBeUnknown || operand.mayBeUnknown;
    node.isPending = node.isPending || operand.isPending;
    values[i] = operand.constant;
    isConstant = isConstant && operand.op == Op::constant;
  }
  if (isConstant) {
    withFunction<double>(op, [&](auto f) { values[0] = f(values[0], values[1], values[2]); });
    return node.isZeroAtWalls ? zeroAtWalls(constant(values[0])) : constant(values[0]);
  }

  // values[1] is 0 unless the second operand is a constant.
  if (op == Op::power && (values[1] == 2 || values[1] == 3))
    return values[1] == 2 ? operands[0] * operands[0] : operands[0] * operands[0] * operands[0];
  if (op == Op::power && values[1] == 0.5)
    return apply(Op::sqrt, {operands[0]});
  if (int exponent = 0;
      op == Op::divide && std::frexp(values[1], &exponent) == 0.5 && std::abs(exponent) < 100)
    return operands[0] * (1 / values[1]);
  if ((op == Op::add || op == Op::multiply) && node.operands[0] > node.operands[1])
    std::swap(node.operands[0], node.operands[1]);
  return add(node);
}

Term Graph::shifted(Term term, Index3 by) {
  const int depth = (*this)[term].depth + 1;
  const Term stored = (*this)[term].op == Op::load ? term : stencil(Stencil::copy, {term})[0];
  Node node = (*this)[stored];
  node.op = Op::shifted;
  node.shift = by;
  node.isZeroAtWalls = false;
  node.depth = depth;
  return add(node);
}

Terms Graph::gradient(const Terms& operands, bool mixes) {
  const auto isZero = [&](Term term) {
    const Node& node = (*this)[term];
    return !mixes && node.op == Op::constant && isFinite(node.constant) && !node.isZeroAtWalls;
  };
  const auto isFused = [&](Term term) {
    const Node& node = (*this)[term];
    if (mixes || node.isZeroAtWalls || node.op != Op::load || node.source != Node::input)
      return false;
    if (sloped_.size() < slopes_)
      sloped_.insert(node.component);
    return sloped_.count(node.component) > 0;
  };

  Terms others, all;
  std::copy_if(operands.begin(), operands.end(), std::back_inserter(others),
               [&](Term term) { return !isZero(term) && !isFused(term); });
  const Terms fromField = others.empty() ? others : stencil(Stencil::gradient, others);
  auto next = fromField.begin();
  for (const Term term : operands)
    for (int d = 0; d < 3; ++d)
      all.push_back(isZero(term)    ? constant(0)
                    : isFused(term) ? add({Op::slope,
                                           {-1, -1, -1},
                                           0,
                                           Node::input,
                                           3 * (*this)[term].component + d,
                                           {},
                                           1,
                                           true})
                                    : *next++);
  return all;
}

Terms Graph::stencil(Stencil::Kind kind, const Terms& operands, std::array<double, 3> sigma) {
  Stencil wanted{kind, {}, sigma, 0};
  const bool differentiates = kind == Stencil::gradient || kind == Stencil::laplacian;
  bool mayBeUnknown = differentiates, isPending = false, mayBeNonZero = false;
  for (const Term term : operands) {
    const Node& node = (*this)[term];
    isPending = isPending || node.isPending;
    wanted.isZeroAtWalls = wanted.isZeroAtWalls || (differentiates && node.isZeroAtWalls);
    mayBeNonZero =
        mayBeNonZero || !(node.isZeroAtWalls || (node.op == Op::constant && node.constant == 0));
    wanted.operands.push_back(term.number);
    mayBeUnknown = mayBeUnknown || (*this)[term].mayBeUnknown;
    wanted.depth = std::max(wanted.depth, (*this)[term].depth + 1);
  }
  if (wanted.isZeroAtWalls && mayBeNonZero)
    fail("only some of these components have no_slip. Differentiate them apart.");
  const auto source = static_cast<int>(std::find_if(stencils.begin(), stencils.end(),
                                                    [&](const Stencil& known) {
                                                      return known.kind == kind &&
                                                             known.operands == wanted.operands &&
                                                             known.sigma == sigma;
                                                    }) -
                                       stencils.begin());
  if (source == maxStencils)
    fail("the formula has more than ", maxStencils,
         " different stencils. Split it over several filters.");
  if (source == static_cast<int>(stencils.size()))
    stencils.push_back(wanted);

  Terms results;
  for (int c = 0; c < static_cast<int>(operands.size()) * (kind == Stencil::gradient ? 3 : 1); ++c)
    results.push_back(
        add({Op::load, {-1, -1, -1}, 0, source, c, {}, wanted.depth, mayBeUnknown, isPending}));
  return results;
}

Terms Graph::survey(Survey::Kind kind, const Terms& operands) {
  const int number = surveyCalls_++;
  const auto isSame = [](Term a, Term b) { return a.number == b.number; };
  for (const Survey& known : surveys)
    if (known.kind == kind && std::equal(operands.begin(), operands.end(), known.operands.begin(),
                                         known.operands.end(), isSame))
      return known.results;

  const auto found = findings.find(number);
  Terms results;
  if (kind != Survey::potential && found != findings.end()) {
    for (const double value : found->second)
      results.push_back(constant(value));
  } else {
    if (stencils.size() == maxStencils)
      fail("the formula has more than ", maxStencils,
           " stencils and sums. Split it over several filters.");
    const auto source = static_cast<int>(stencils.size());
    stencils.push_back({Stencil::survey, {}, {}, 0, false, number});
    for (int c = 0; c < (kind == Survey::potential ? 1 : static_cast<int>(operands.size())); ++c)
      results.push_back(
          add({Op::load, {-1, -1, -1}, 0, source, c, {}, 0, true, found == findings.end()}));
  }
  surveys.push_back({kind, operands, results, number});
  return results;
}

} // namespace eddyline::formula
