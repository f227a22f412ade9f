#include "Operators/Calculator/Functions.h"

#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Smooth/Smooth.h"
#include "Solve/Laplace.h"

namespace eddyline::formula {
namespace {

using Arguments = std::vector<Value>;

constexpr int maxShift = 8;

std::string kindOf(const Value& value) {
  return value.size() == 1   ? "a scalar"
         : value.size() == 3 ? "a vector"
         : value.size() == 9 ? "a tensor"
                             : text("an array of ", value.size(), " components");
}

/// 0 for what is no value.
char letterOf(const Value& value) {
  return value.size() == 1 ? 's' : value.size() == 3 ? 'v' : value.size() == 9 ? 't' : '\0';
}

double constantIn(Term term, const char* what) {
  if ((*term.graph)[term].op != Op::constant)
    fail(what, " has to be a constant, and this one depends on the sample.");
  return (*term.graph)[term].constant;
}

int integerIn(const Value& value, const char* what, int low, int high) {
  const double number = constantIn(value[0], what);
  if (value.size() != 1 || !(number >= low && number <= high) || number != std::floor(number))
    fail(what, " is ", value.size() == 1 ? text(number) : kindOf(value),
         ". Give a whole number from ", low, " to ", high, ".");
  return static_cast<int>(number);
}

template <class F>
Value generate(std::size_t count, F term) {
  Value value;
  for (std::size_t i = 0; i < count; ++i)
    value.push_back(term(i));
  return value;
}

Term sumOfProducts(const Value& a, const Value& b) {
  Term sum = a[0] * b[0];
  for (std::size_t i = 1; i < a.size(); ++i)
    sum = sum + a[i] * b[i];
  return sum;
}

Value rowOf(const Value& t, std::size_t row) {
  return generate(3, [&](auto d) { return t[3 * row + d]; });
}
Value transposed(const Value& t) {
  return generate(9, [&](auto i) { return t[i % 3 * 3 + i / 3]; });
}
Term traceOf(const Value& t) {
  return t[0] + t[4] + t[8];
}

Value crossOf(const Value& a, const Value& b) {
  return generate(
      3, [&](auto i) { return a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]; });
}

Term determinantOf(const Value& t) {
  return sumOfProducts(rowOf(t, 0), crossOf(rowOf(t, 1), rowOf(t, 2)));
}

Term magnitudeOf(const Value& value) {
  return value.size() == 1 ? apply(Op::abs, value[0])
                           : apply(Op::sqrt, sumOfProducts(value, value));
}

Term coshOf(Term x) {
  return (apply(Op::exp, x) + apply(Op::exp, x * -1)) * 0.5;
}

/// A difference of exponentials would lose the digits of a small argument.
Term sinhOf(Term x) {
  return apply(Op::tanh, x) * coshOf(x);
}

/// The sign of `x`. 0 and NaN stay as they are.
Term signOf(Term x) {
  const Term zero = x.graph->constant(0);
  const Term sign = apply(Op::less, zero, x) - apply(Op::less, x, zero);
  return apply(Op::where, sign, sign, x);
}

/// A symmetric tensor's eigenvalues, by middleEigenvalue()'s method: close ones lose no digits.
Value eigenvaluesOf(const Value& t) {
  Graph& graph = *t[0].graph;
  const Term one = graph.constant(1);
  const auto scaledDown = [&](const Value& m, Term size) {
    return each(Op::divide, {m, {apply(Op::where, size, size, one)}});
  };
  const auto plusDiagonal = [](const Value& m, Term more) {
    return generate(9, [&](auto i) { return i % 4 == 0 ? m[i] + more : m[i]; });
  };
  Value m = generate(
      9, [&](auto i) { return i % 4 == 0 ? t[i] : t[i] * 0.5 + t[i % 3 * 3 + i / 3] * 0.5; });
  Term largest = apply(Op::abs, m[0]);
  for (const int i : {1, 2, 4, 5, 8})
    largest = apply(Op::max, largest, apply(Op::abs, m[i]));
  m = scaledDown(m, largest);

  const Term mean = traceOf(m) * (1.0 / 3);
  const Value deviator = plusDiagonal(m, mean * -1);
  const Term spread = apply(Op::sqrt, sumOfProducts(deviator, deviator) * (1.0 / 6));
  const Value b = scaledDown(deviator, spread);
  const Term det = determinantOf(b);
  const Term size = apply(Op::min, apply(Op::abs, det), graph.constant(2));
  Term root = (size * -0.01335 + 0.16045) * size + 1.7325;
  for (int newton = 0; newton < 3; ++newton)
    root = (root * root * root * 2 + size) / (root * root * 3 + -3);
  root = apply(Op::where, apply(Op::less, det, graph.constant(0)), root * -1, root);

  const Term weight = root / (root * root * -2 + 2), linear = weight * root + 1;
  const Value square = product(b, b);
  const Value rest =
      plusDiagonal(generate(9, [&](auto i) { return weight * square[i] + linear * b[i]; }),
                   weight * (root * root + -3) + root * 0.5);
  const Term halfGap = apply(Op::sqrt, sumOfProducts(rest, rest) * 0.5);
  const Term low = root * -0.5 - halfGap, high = root * -0.5 + halfGap;
  const Value roots{apply(Op::min, root, low), apply(Op::max, low, apply(Op::min, root, high)),
                    apply(Op::max, root, high)};
  return generate(3, [&](auto i) { return (roots[i] * spread + mean) * largest; });
}

bool hasMetric(const Program& program) {
  const CoordinateSystem& system = program.domain.coordinates();
  return !system.isCartesian() || system.isWrapped;
}

void checkMetric(const Value& value, const Program& program) {
  if (value.size() == 9 && hasMetric(program))
    fail("a tensor is differentiated only where Coordinates is Cartesian. Write out its "
         "components.");
}

Value gradientOf(const Value& value, const Program& program) {
  checkMetric(value, program);
  return value[0].graph->gradient(value, hasMetric(program));
}

Value divergenceOf(const Value& value, const Program& program) {
  const Value j = gradientOf(value, program);
  return generate(value.size() / 3,
                  [&](auto row) { return j[9 * row] + j[9 * row + 4] + j[9 * row + 8]; });
}

Value laplacianOf(const Value& value, const Program& program) {
  checkMetric(value, program);
  if (program.domain.isSheared())
    fail("the Laplacian of an image needs axes at right angles, and these are sheared. Write "
         "div(grad(f)).");
  return value[0].graph->stencil(Stencil::laplacian, value);
}

/// The sweeps take whole blocks and rely on finite values. So others are set to 0, and a further
/// component tells which windows had one.
Value smoothed(const Value& value, const Value& sigma, const Program& program) {
  Graph& graph = *value[0].graph;
  Smooth settings;
  for (int axis = 0; axis < 3; ++axis)
    settings.sigma[axis] = constantIn(sigma[axis % sigma.size()], "sigma");
  settings.reach(program.domain);
  return graph.stencil(Stencil::smooth, value,
                       {settings.sigma[0], settings.sigma[1], settings.sigma[2]});
}

Value shifted(const Arguments& arguments, const Program& program) {
  const Value& value = arguments[0];
  Graph& graph = *value[0].graph;
  const Index3 by = Index3::generate(
      [&](int axis) { return integerIn(arguments[axis + 1], "a shift", -maxShift, maxShift); });
  const GridInput& grid = program.grid;
  for (const GridInput::Placement& placed : grid.lattices)
    if (placed.toGrid.axes != grid.axes)
      fail("shift needs sheets that are flat along the same axis in all blocks. Extract those that "
           "are.");
  return generate(value.size(), [&](auto c) {
    return grid.planar && by[grid.axes[2]] != 0 ? graph.constant(NAN)
           : by == Index3{}                     ? value[c]
                                                : graph.shifted(value[c], grid.toGrid(by));
  });
}

struct Function {
  /// The signatures: alternatives with a letter for each argument. `a` is any value, and `+`
  /// repeats the letter before.
  std::vector<std::string_view> forms;
  const char* usage;
  std::function<Value(const Arguments&, const Program&)> evaluate;

  bool takes(const Arguments& arguments) const {
    return std::any_of(forms.begin(), forms.end(), [&](std::string_view form) {
      const bool repeats = form.back() == '+';
      form.remove_suffix(repeats ? 1 : 0);
      bool fits = repeats ? arguments.size() >= form.size() : arguments.size() == form.size();
      for (std::size_t i = 0; i < arguments.size() && fits; ++i) {
        const char wanted = form[std::min(i, form.size() - 1)];
        fits = wanted == 'a' ? letterOf(arguments[i]) != '\0' : wanted == letterOf(arguments[i]);
      }
      return fits;
    });
  }
};

std::map<std::string, Function> makeFunctions() {
  using A = const Arguments&;
  using P = const Program&;
  // clang-format off
  std::map<std::string, Function> all{
      {"atan2", {{"aa"}, "two values", [](A a, P) { return each(Op::atan2, a); }}},
      {"where", {{"aaa"}, "a condition and two values", [](A a, P) { return each(Op::where, a); }}},
      {"vector", {{"ss", "sss", "vvv"}, "two or three scalars, or a tensor's three rows",
                  vectorOf}},
      {"dot", {{"vv", "vt", "tv", "tt"}, "two vectors or tensors", [](A a, P) { return product(a[0], a[1]); }}},
      {"cross", {{"vv"}, "two vectors", [](A a, P) { return crossOf(a[0], a[1]); }}},
      {"outer", {{"vv"}, "two vectors",
                 [](A a, P) { return generate(9, [&](auto i) { return a[0][i / 3] * a[1][i % 3]; }); }}},
      {"mag", {{"a"}, "one value", [](A a, P) { return Value{magnitudeOf(a[0])}; }}},
      {"norm", {{"v"}, "a vector", [](A a, P) { return each(Op::divide, {a[0], {magnitudeOf(a[0])}}); }}},
      {"trace", {{"t"}, "a tensor", [](A a, P) { return Value{traceOf(a[0])}; }}},
      {"det", {{"t"}, "a tensor", [](A a, P) { return Value{determinantOf(a[0])}; }}},
      {"transpose", {{"t"}, "a tensor", [](A a, P) { return transposed(a[0]); }}},
      {"eigenvalues", {{"t"}, "a tensor", [](A a, P) { return eigenvaluesOf(a[0]); }}},
      {"grad", {{"s", "v"}, "a scalar or a vector", [](A a, P p) { return gradientOf(a[0], p); }}},
      {"div", {{"v", "t"}, "a vector or a tensor", [](A a, P p) { return divergenceOf(a[0], p); }}},
      {"curl", {{"v"}, "a vector", [](A a, P p) {
         const Value j = gradientOf(a[0], p);
         return Value{j[7] - j[5], j[2] - j[6], j[3] - j[1]};
       }}},
      {"laplacian", {{"a"}, "one value", [](A a, P p) { return laplacianOf(a[0], p); }}},
      {"smooth", {{"as", "av"}, "a value and sigma", [](A a, P p) { return smoothed(a[0], a[1], p); }}},
      {"potential", {{"v"}, "a vector", [](A a, P p) {
         laplace::checkPotential(p.domain);
         return a[0][0].graph->survey(Survey::potential, a[0]);
       }}},
      {"no_slip", {{"a"}, "one value", [](A a, P) {
         return generate(a[0].size(), [&](auto c) { return a[0][c].graph->zeroAtWalls(a[0][c]); });
       }}},
      {"shift", {{"asss"}, "a value and three numbers of samples", shifted}}};
  // clang-format on
  for (const auto& [name, op] : {std::pair("abs", Op::abs),
                                 {"sqrt", Op::sqrt},
                                 {"exp", Op::exp},
                                 {"log", Op::log},
                                 {"ln", Op::log},
                                 {"log10", Op::log10},
                                 {"sin", Op::sin},
                                 {"cos", Op::cos},
                                 {"tan", Op::tan},
                                 {"asin", Op::asin},
                                 {"acos", Op::acos},
                                 {"atan", Op::atan},
                                 {"tanh", Op::tanh}})
    all[name] = {{"a"}, "one value", [op = op](A a, P) { return each(op, a); }};
  for (const auto& [name, of] : {std::pair("cosh", &coshOf), {"sinh", &sinhOf}, {"sign", &signOf}})
    all[name] = {{"a"}, "one value", [of = of](A a, P) {
                   return generate(a[0].size(), [&](auto c) { return of(a[0][c]); });
                 }};
  all["if"] = all["where"];
  for (const auto& [name, kind] : {std::pair("mean", Survey::mean),
                                   {"std", Survey::deviation},
                                   {"integral", Survey::integral}})
    all[name] = {
        {"a"}, "one value", [kind = kind](A a, P) { return a[0][0].graph->survey(kind, a[0]); }};
  for (const auto& [name, op] : {std::pair("min", Op::min), {"max", Op::max}})
    all[name] = {
        {"a+"}, "one or more values", [op = op](A a, P) {
          if (a.size() == 1)
            return a[0][0].graph->survey(op == Op::min ? Survey::lowest : Survey::highest, a[0]);
          return std::accumulate(a.begin() + 1, a.end(), a[0], [&](const Value& x, const Value& y) {
            return each(op, {x, y});
          });
        }};
  return all;
}

const std::map<std::string, Function>& functions() {
  static const std::map<std::string, Function> all = makeFunctions();
  return all;
}

} // namespace

Value vectorOf(const std::vector<Value>& parts, const Program& program) {
  Value value;
  for (const Value& part : parts)
    value.insert(value.end(), part.begin(), part.end());
  if (value.size() != 2)
    return value;

  checkTwoComponents(program.domain);
  std::set<int> normals;
  for (const MappedLattice& lattice : program.grid.mapping.lattices)
    normals.insert(lattice.normal);
  if (normals.size() > 1)
    fail("Two components mean different directions on the planes of this input. Give three, or "
         "extract the planes of one orientation.");
  value.insert(value.begin() + (normals.empty() ? 2 : *normals.begin()),
               value[0].graph->constant(0));
  return value;
}

Value each(Op op, const std::vector<Value>& operands) {
  const Value* widest = operands.data();
  for (const Value& operand : operands) {
    if (letterOf(operand) == '\0')
      fail("this is ", kindOf(operand), ". Take one of them, as in a[0].");
    if (operand.size() > 1 && widest->size() > 1 && operand.size() != widest->size())
      fail(kindOf(*widest), " and ", kindOf(operand),
           " do not go together by component. For their product, write @.");
    widest = operand.size() > 1 ? &operand : widest;
  }
  return generate(widest->size(), [&](auto c) {
    return (*widest)[0].graph->apply(
        op, generate(operands.size(), [&](auto i) { return operands[i][c % operands[i].size()]; }));
  });
}

Value product(const Value& a, const Value& b) {
  for (const Value* factor : {&a, &b})
    if (factor->size() != 3 && factor->size() != 9)
      fail("@ takes vectors and tensors, and one side is ", kindOf(*factor),
           ". Write * for a scalar.");
  const Value columns = b.size() == 9 ? transposed(b) : b;
  const std::size_t width = b.size() / 3;
  return generate(a.size() / 3 * width, [&](auto i) {
    return sumOfProducts(rowOf(a, i / width), rowOf(columns, i % width));
  });
}

Value indexed(const Value& value, const std::vector<Value>& indices) {
  if (indices.empty() || indices.size() > (value.size() == 1 ? 0U : value.size() == 9 ? 2U : 1U))
    fail(kindOf(value), " does not take ", indices.size(),
         indices.size() == 1 ? " index" : " indices", ". Write v[0], or T[0, 1].");
  Value part = value;
  for (const Value& index : indices) {
    const int count = part.size() == 9 ? 3 : static_cast<int>(part.size());
    const int at = floorMod(integerIn(index, "an index", -count, count - 1), count);
    part = part.size() == 9 ? rowOf(part, at) : Value{part[at]};
  }
  return part;
}

std::vector<std::string> functionNames() {
  std::vector<std::string> names;
  for (const auto& [name, function] : functions())
    names.push_back(name);
  return names;
}

Value call(const std::string& name, const std::vector<Value>& arguments, const Program& program) {
  const Function& function = functions().at(name);
  std::string given;
  for (std::size_t i = 0; i < std::min<std::size_t>(arguments.size(), 5); ++i)
    given += (i == 0 ? "" : ", ") + kindOf(arguments[i]);
  if (!function.takes(arguments))
    fail(name, " takes ", function.usage, ", and is given ", given.empty() ? "nothing" : given,
         ".");
  return function.evaluate(arguments, program);
}

} // namespace eddyline::formula
