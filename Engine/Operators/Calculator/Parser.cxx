// Recursive descent, with Python's precedence. Each rule returns its value, so there is no tree.
#include "Operators/Calculator/Parser.h"

namespace eddyline::formula {
namespace {

/// Of signs, powers and brackets together. It bounds the stack.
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

/// Gives an error of `work` the place of a token.
template <class F>
Value at(const Token& token, F work) {
  try {
    return work();
  } catch (const Error& error) {
    token.refuse(error.what());
  }
}

struct Parser {
  const Token* next;
  std::map<std::string, Value> names;
  const std::vector<std::string>& others;
  Graph& graph;
  const Program& program;
  int nesting = 0;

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
      next->refuse(next->described(), " does not belong here.",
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

  /// Operands with any of the signs between them, from the left.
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

  /// As in Python, a < b < c says two things.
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
    if (!next->is("**"))
      return value;
    const Token& sign = *next++;
    const Value exponent = nested(&Parser::withSign);
    return at(sign, [&] { return combined(sign, value, exponent); });
  }

  /// From an opening bracket on.
  std::vector<Value> list(const char* closing) {
    std::vector<Value> values;
    for (++next; !next->is(closing); next += next->is(",") ? 1 : 0) {
      values.push_back(nested(&Parser::either));
      if (!next->is(",") && !next->is(closing))
        next->refuse("expected ',' or '", closing, "', and found ", next->described(), ".");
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
      return found->second;
    std::vector<std::string> known = others;
    for (const auto& [name, value] : names)
      known.push_back(name);
    const std::string nearest = nearestTo(token.words, known);
    token.refuse("'", token.words, "' is unknown. The nearest name is '", nearest, "'",
                 nearest.find_first_of(" -.") != nearest.npos ? ", to be written in double quotes."
                                                              : ".");
  }

  Value called(const Token& name) {
    const std::vector<std::string> known = functionNames();
    if (!std::binary_search(known.begin(), known.end(), name.words))
      name.refuse("'", name.words, "' is no function. The nearest is '",
                  nearestTo(name.words, known), "'.");
    const std::vector<Value> arguments = list(")");
    return at(name, [&] { return call(name.words, arguments, program); });
  }
};

} // namespace

Results parse(const std::vector<Token>& tokens, std::map<std::string, Value> names,
              const std::vector<std::string>& others, Graph& graph, const Program& program) {
  Parser parser{tokens.data(), std::move(names), others, graph, program};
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

std::set<std::string> freeNames(const std::vector<Token>& tokens) {
  std::set<std::string> free, assigned;
  const Token* target = nullptr;
  for (const Token* token = tokens.data(); token != &tokens.back(); ++token)
    if (token->kind == Token::end && target != nullptr)
      assigned.insert(std::exchange(target, nullptr)->words);
    else if (token->isName() && token[1].is("="))
      target = token;
    else if (token->isName() && !token[1].is("(") && assigned.count(token->words) == 0)
      free.insert(token->words);
  return free;
}

} // namespace eddyline::formula
