// Recursive descent, with Python's precedence. Each rule returns its value, so there is no tree.
#include "Operators/Calculator/Parser.h"

namespace eddyline::formula {
namespace {

/// The deepest nesting of signs, powers and brackets together. It bounds the stack.
constexpr int maxNesting = 400;

Value logicalNot(const Value& value) {
  return each(Op::equal, {value, {value[0].graph->constant(0)}});
}

Value compared(const Token& sign, const Value& a, const Value& b) {
  if (sign.is("==") || sign.is("!="))
    return sign.is("==") ? each(Op::equal, {a, b}) : logicalNot(each(Op::equal, {a, b}));
  const Op op = sign.words.size() == 1 ? Op::less : Op::lessEqual;
  return sign.words[0] == '<' ? each(op, {a, b}) : each(op, {b, a});
}

Value combined(const Token& sign, const Value& a, const Value& b) {
  if (sign.is("and") || sign.is("or"))
    return logicalNot(each(sign.is("or") ? Op::min : Op::max, {logicalNot(a), logicalNot(b)}));
  if (sign.is("@"))
    return product(a, b);
  return each(sign.is("+")   ? Op::add
              : sign.is("-") ? Op::subtract
              : sign.is("*") ? Op::multiply
              : sign.is("/") ? Op::divide
                             : Op::power,
              {a, b});
}

/// The suffixes, such as X in velocity_X, that pick each of `count` components, as numbers also do.
std::vector<std::string> componentNames(std::size_t count) {
  switch (count) {
  case 2:
    return {"X", "Y"};
  case 3:
    return {"X", "Y", "Z"};
  case 6:
    return {"XX", "YY", "ZZ", "XY", "YZ", "XZ"};
  case 9:
    return {"XX", "XY", "XZ", "YX", "YY", "YZ", "ZX", "ZY", "ZZ"};
  default:
    return {};
  }
}

/// "velocity" for "velocity_X". A name that does not end like a component stays as it is.
std::string withoutComponent(const std::string& name) {
  const std::size_t cut = name.find_last_not_of("XYZ0123456789");
  return cut != name.npos && cut + 1 < name.size() && name[cut] == '_' ? name.substr(0, cut) : name;
}

/// The component of `whole` that the end of a name such as velocity_X picks.
Term componentOf(const Token& name, const std::string& whole, const Terms& components) {
  const std::string wanted = name.words.substr(whole.size() + 1);
  const std::vector<std::string> letters = componentNames(components.size());
  if (components.size() == 1)
    name.refuse("'", name.words, "' is unknown, and '", whole, "' is a scalar.");
  for (std::size_t c = 0; c < components.size(); ++c)
    if (wanted == std::to_string(c) || (!letters.empty() && wanted == letters[c]))
      return components[c];
  name.refuse("'", whole, "' has no component ", wanted, ". Choose from 0 to ",
              components.size() - 1, letters.empty() ? "" : ", or " + quotedList(letters), ".");
}

/// Calls `work`, and adds the token's line and column to any error that it throws.
template <class F>
Value at(const Token& token, F work) {
  try {
    return work();
  } catch (const Error& error) {
    token.refuse(error.what());
  }
}

struct Parser {
  const std::vector<Token>& tokens;
  std::map<std::string, Variable> names;
  const std::vector<std::string>& others;
  Graph& graph;
  const Program& program;
  const Token* next = tokens.data();
  int nesting = 0;

  std::vector<std::string> knownNames() const {
    std::vector<std::string> known = others;
    for (const auto& [name, variable] : names)
      known.push_back(name);
    return known;
  }

  /// Throws for a misplaced token. If a name without its quotes explains it, the message says so.
  template <class... Parts>
  [[noreturn]] void refuseStray(const Token& token, const Parts&... parts) const {
    refuseUnquoted(tokens, token, knownNames());
    token.refuse(parts...);
  }

  void statement(Results& results) {
    const Token& first = *next;
    const bool assigns = first.isName() && next[1].is("=");
    const std::string name = assigns ? first.words : "Result";
    if (name.empty() ||
        (!assigns && std::any_of(results.begin(), results.end(),
                                 [&](const auto& result) { return result.first == name; })))
      first.refuse("this result needs a name. Write name = formula.");
    next += assigns ? 2 : 0;
    const Value value = either();
    if (next->kind != Token::end)
      refuseStray(*next, next->described(), " does not belong here.",
                  next->words == "if" ? " Write where(condition, a, b)."
                  : next->is("=")     ? " To compare, write ==."
                                      : " Is an operator missing?");
    if (assigns)
      names[name] = value;
    if (name[0] == '_')
      return;
    const auto known = std::find_if(results.begin(), results.end(),
                                    [&](const auto& result) { return result.first == name; });
    (known != results.end() ? *known : results.emplace_back()) = {name, value};
  }

  /// Parses operands with any of the `signs` between them, and combines them from the left.
  Value chain(std::initializer_list<const char*> signs, Value (Parser::*operand)()) {
    Value value = (this->*operand)();
    while (
        std::any_of(signs.begin(), signs.end(), [&](const char* sign) { return next->is(sign); })) {
      const Token& sign = *next++;
      const Value right = (this->*operand)();
      value = at(sign, [&] { return combined(sign, value, right); });
    }
    return value;
  }

  Value nested(Value (Parser::*rule)()) {
    if (++nesting > maxNesting)
      next->refuse("signs, powers and brackets are nested more than ", maxNesting,
                   " deep. Name the inner parts on lines of their own.");
    Value value = (this->*rule)();
    --nesting;
    return value;
  }

  Value either() { return chain({"or"}, &Parser::both); }
  Value both() { return chain({"and"}, &Parser::negation); }
  Value sum() { return chain({"+", "-"}, &Parser::factors); }
  Value factors() { return chain({"*", "/", "@"}, &Parser::withSign); }

  Value negation() {
    if (!next->is("not"))
      return comparison();
    const Token& sign = *next++;
    const Value value = nested(&Parser::negation);
    return at(sign, [&] { return logicalNot(value); });
  }

  /// As in Python, a < b < c means a < b and b < c.
  Value comparison() {
    Value left = sum(), all;
    while (next->kind == Token::symbol && !next->is("=") &&
           next->words.find_first_of("<>=!") == 0) {
      const Token& sign = *next++;
      const Value right = sum();
      all = at(sign, [&] {
        const Value holds = compared(sign, left, right);
        return all.empty() ? holds : each(Op::min, {all, holds});
      });
      left = right;
    }
    return all.empty() ? left : all;
  }

  Value withSign() {
    if (!next->is("-") && !next->is("+"))
      return power();
    const Token& sign = *next++;
    const Value value = nested(&Parser::withSign);
    return sign.is("+") ? value : at(sign, [&] { return each(Op::negate, {value}); });
  }

  Value power() {
    Value value = atom();
    while (next->is("[")) {
      const Token& bracket = *next;
      const std::vector<Value> indices = list("]");
      value = at(bracket, [&] { return indexed(value, indices); });
    }
    if (!next->is("**") && !next->is("^"))
      return value;
    const Token& sign = *next++;
    const Value exponent = nested(&Parser::withSign);
    return at(sign, [&] { return combined(sign, value, exponent); });
  }

  /// Parses values between commas, from the opening bracket up to and including `closing`.
  std::vector<Value> list(const char* closing) {
    std::vector<Value> values;
    for (++next; !next->is(closing); next += next->is(",") ? 1 : 0) {
      values.push_back(nested(&Parser::either));
      if (!next->is(",") && !next->is(closing))
        refuseStray(*next, "expected ',' or '", closing, "', and found ", next->described(), ".");
    }
    ++next;
    return values;
  }

  Value atom() {
    const Token& token = *next;
    if (token.is("(")) {
      const std::vector<Value> values = list(")");
      if (values.size() != 1)
        token.refuse("these brackets hold ", values.size(),
                     " values. For a vector, write vector(a, b, c).");
      return values[0];
    }
    if (token.kind != Token::number && !token.isName())
      token.refuse("expected a value, and found ", token.described(), ".");
    ++next;
    if (token.kind == Token::number)
      return at(token, [&] { return Value{graph.constant(token.value)}; });
    if (token.kind == Token::name && next->is("("))
      return called(token);
    if (const auto found = names.find(token.words); found != names.end())
      return found->second.value;
    if (const auto found = names.find(withoutComponent(token.words)); found != names.end())
      return {componentOf(token, found->first, found->second.components)};
    const std::string nearest = nearestTo(token.words, knownNames());
    refuseStray(token, "'", token.words, "' is unknown. The nearest name is '", nearest, "'",
                nearest.find_first_of(" -.") != nearest.npos ? ", to be written in double quotes."
                                                             : ".");
  }

  Value called(const Token& name) {
    const std::vector<std::string> known = functionNames();
    if (!std::binary_search(known.begin(), known.end(), name.words))
      refuseStray(name, "'", name.words, "' is no function. The nearest is '",
                  nearestTo(name.words, known), "'.");
    const std::vector<Value> arguments = list(")");
    return at(name, [&] { return call(name.words, arguments, program); });
  }
};

} // namespace

Results parse(const std::vector<Token>& tokens, std::map<std::string, Variable> names,
              const std::vector<std::string>& others, Graph& graph, const Program& program) {
  Parser parser{tokens, std::move(names), others, graph, program};
  Results results;
  bool isBlank = true;
  for (; parser.next <= &tokens.back(); ++parser.next)
    if (parser.next->kind != Token::end) {
      parser.statement(results);
      isBlank = false;
    }
  if (results.empty() && !isBlank)
    tokens.back().refuse("all names start with _, so there is no result. Give one another name.");
  return results;
}

std::set<std::string> namesRead(const std::vector<Token>& tokens,
                                const std::set<std::string>& names) {
  std::set<std::string> read, assigned;
  const Token* target = nullptr;
  for (const Token* token = tokens.data(); token != &tokens.back(); ++token)
    if (token->kind == Token::end && target != nullptr) {
      assigned.insert(std::exchange(target, nullptr)->words);
    } else if (token->isName() && token[1].is("=")) {
      target = token;
    } else if (token->isName() && !token[1].is("(")) {
      const bool isKnown = names.count(token->words) + assigned.count(token->words) > 0;
      const std::string name = isKnown ? token->words : withoutComponent(token->words);
      if (names.count(name) > 0 && assigned.count(name) == 0)
        read.insert(name);
    }
  return read;
}

} // namespace eddyline::formula
