// The words of a formula.
#pragma once

#include "Grid/Error.h"

#include <vector>

namespace eddyline::formula {

struct Token {
  /// A statement's `end` is a semicolon, or that of the text or of a line outside brackets.
  enum Kind { number, name, quotedName, symbol, end };

  Kind kind;
  std::string words; ///< Without quotes.
  int line, column;  ///< From 1. A column is a character, however many bytes it has.
  double value = 0;

  bool is(const char* sign) const { return kind == symbol && words == sign; }
  bool isName() const { return kind == name || kind == quotedName; }

  /// For a message.
  std::string described() const { return kind == end ? "the end" : "'" + words + "'"; }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail("Expression, line ", line, ", column ", column, ": ", parts...);
  }
};

/// The last is an `end`. `and`, `or` and `not` are symbols. Throws past the limits of a text.
std::vector<Token> tokensOf(const std::string& expression);

/// Throws if `token`, which is among `tokens`, is a part of one of `names` that lacks its quotes.
void refuseUnquoted(const std::vector<Token>& tokens, const Token& token,
                    std::vector<std::string> names);

/// The one of `names`, which is not empty, that is spelled most like `word`.
std::string nearestTo(const std::string& word, const std::vector<std::string>& names);

} // namespace eddyline::formula
