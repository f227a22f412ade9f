// The words of a formula.
#pragma once

#include "Grid/Error.h"

#include <set>
#include <vector>

namespace eddyline::formula {

struct Token {
  /// An `end` closes a statement: a semicolon, a line break outside brackets, or the text's end.
  enum Kind { number, name, quotedName, symbol, end };

  Kind kind;
  std::string words; ///< The token's text, without quotes.
  int line, column;  ///< Both count from 1. A column is a character, however many bytes it has.
  double value = 0;

  bool is(const char* sign) const { return kind == symbol && words == sign; }
  bool isName() const { return kind == name || kind == quotedName; }

  /// The token as an error message names it.
  std::string described() const { return kind == end ? "the end" : "'" + words + "'"; }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail("Expression, line ", line, ", column ", column, ": ", parts...);
  }
};

/// Cuts a formula into tokens, the last an `end`. `and`, `or` and `not` are symbols. Throws if the
/// text is too long or nested too deeply.
std::vector<Token> tokensOf(const std::string& expression);

/// Throws if `token`, which is among `tokens`, is a part of one of `names` that lacks its quotes.
void refuseUnquoted(const std::vector<Token>& tokens, const Token& token,
                    std::vector<std::string> names);

/// The name that is spelled most like `word`. `names` must not be empty.
std::string nearestTo(const std::string& word, const std::vector<std::string>& names);

/// The functions that a formula calls, each with its number of arguments.
std::set<std::pair<std::string, int>> callsIn(const std::vector<Token>& tokens);

} // namespace eddyline::formula
