#include "Operators/Calculator/Tokens.h"

#include <algorithm>
#include <charconv>
#include <numeric>

namespace eddyline::formula {
namespace {

constexpr std::size_t maxBytes = 64 << 10, maxBrackets = 100;

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}
char lowerCase(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// The white space within a line, in UTF-8: ASCII's, Unicode's spaces, and the characters without
/// width, of which the last is the byte order mark.
constexpr std::string_view spaces[] = {" ",      "\t",     "\r",     "\f",     "\u00a0", "\u1680",
                                       "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005",
                                       "\u2006", "\u2007", "\u2008", "\u2009", "\u200a", "\u202f",
                                       "\u205f", "\u3000", "\u200b", "\u2060", "\ufeff"};

/// The length in bytes of the space that starts at `at`, or 0 if none does.
std::size_t spaceAt(const std::string& words, std::size_t at) {
  for (const std::string_view space : spaces)
    if (words.compare(at, space.size(), space) == 0)
      return space.size();
  return 0;
}

std::string withoutSpaces(std::string words) {
  for (std::size_t at = 0; at < words.size();)
    if (const std::size_t bytes = spaceAt(words, at); bytes > 0)
      words.erase(at, bytes);
    else
      ++at;
  return words;
}

class Scanner {
public:
  std::vector<Token> tokens;

  explicit Scanner(const std::string& expression) : text_(expression) {
    while (at_ < text_.size())
      scan();
    if (!open_.empty())
      open_.back().refuse("this '", open_.back().words, "' is never closed.");
    tokens.push_back({Token::end, "", line_, column_});
  }

private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  /// Every character beyond ASCII counts as a letter, except for spaces.
  bool isAtLetter() const {
    const char c = lowerCase(peek());
    return (c >= 'a' && c <= 'z') || c == '_' || ((c & 0x80) != 0 && spaceAt(text_, at_) == 0);
  }

  char take() {
    const char c = text_[at_++];
    line_ += c == '\n' ? 1 : 0;
    column_ = c == '\n' ? 1 : column_ + ((c & 0xc0) == 0x80 ? 0 : 1);
    return c;
  }

  void scan() {
    Token token{Token::symbol, "", line_, column_};
    const char c = peek();
    if (c == '#') {
      while (at_ < text_.size() && peek() != '\n')
        take();
      return;
    }
    if (c == '\\' && (peek(1) == '\n' || (peek(1) == '\r' && peek(2) == '\n'))) {
      while (take() != '\n') {
      }
      return;
    }
    if (std::size_t bytes = c == '\n' && !open_.empty() ? 1 : spaceAt(text_, at_); bytes > 0) {
      for (; bytes > 0; --bytes)
        take();
      return;
    }
    if (isDigit(c) || (c == '.' && isDigit(peek(1))))
      scanNumber(token);
    else if (isAtLetter())
      scanName(token);
    else if (c == '"' || c == '\'')
      scanQuoted(token);
    else
      scanSymbol(token);
    tokens.push_back(std::move(token));
  }

  void scanNumber(Token& token) {
    token.kind = Token::number;
    while (isDigit(peek()) || isAtLetter() || peek() == '.' ||
           ((peek() == '-' || peek() == '+') && lowerCase(token.words.back()) == 'e'))
      token.words += take();
    std::string digits = token.words;
    digits.erase(std::remove(digits.begin(), digits.end(), '_'), digits.end());
    const char* const end = digits.data() + digits.size();
    const std::from_chars_result read = std::from_chars(digits.data(), end, token.value);
    if (read.ptr != end)
      token.refuse("'", token.words,
                   "' is no number. Write a product with *, and a name that starts with a digit in "
                   "double quotes.");
    if (read.ec != std::errc{})
      token.refuse("the number ", token.words, " does not fit a double.");
  }

  void scanName(Token& token) {
    while (isAtLetter() || isDigit(peek()))
      token.words += take();
    const bool isKeyword = token.words == "and" || token.words == "or" || token.words == "not";
    token.kind = isKeyword ? Token::symbol : Token::name;
  }

  /// Scans a name in quotes, in which a backslash takes the next character as it is.
  void scanQuoted(Token& token) {
    token.kind = Token::quotedName;
    for (const char quote = take(); peek() != quote; token.words += take()) {
      if (peek() == '\\')
        take();
      if (peek() == '\0' || peek() == '\n')
        token.refuse("this quote is never closed.");
    }
    take();
  }

  void scanSymbol(Token& token) {
    const char c = take();
    const auto isAmong = [c](std::string_view signs) { return signs.find(c) != signs.npos; };
    token.words = c;
    if ((c == '*' && peek() == '*') || (isAmong("<>=!") && peek() == '=')) {
      token.words += take();
    } else if (isAmong(";\n")) {
      token.kind = Token::end;
    } else if (isAmong("([")) {
      if (open_.size() == maxBrackets)
        token.refuse("brackets are nested more than ", maxBrackets,
                     " deep. Name the inner parts on lines of their own.");
      open_.push_back(token);
    } else if (isAmong(")]")) {
      if (open_.empty() || !open_.back().is(c == ')' ? "(" : "["))
        token.refuse("this '", c, "' closes nothing.");
      open_.pop_back();
    } else if (!isAmong("+-*/^@<>=,")) {
      token.refuse(c >= ' ' && c <= '~' ? token.described() : text("character ", int{c}),
                   " is no part of a formula.",
                   isAmong("&|!~") ? " Write and, or, not."
                                   : " Put the name of an array that has it in double quotes.");
    }
  }

  const std::string& text_;
  std::size_t at_ = 0;
  int line_ = 1, column_ = 1;
  std::vector<Token> open_;
};

/// The Levenshtein distance between two words, ignoring case.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a)
    for (std::size_t j = 0, diagonal = row[0]++; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (lowerCase(letter) == lowerCase(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  return row.back();
}

} // namespace

std::vector<Token> tokensOf(const std::string& expression) {
  if (expression.size() > maxBytes)
    fail("Expression has ", expression.size(),
         " bytes, and the limit is 64 KiB. Split it over several filters.");
  return Scanner(expression).tokens;
}

void refuseUnquoted(const std::vector<Token>& tokens, const Token& token,
                    std::vector<std::string> names) {
  std::sort(names.begin(), names.end(),
            [](const auto& a, const auto& b) { return a.size() > b.size(); });
  const std::size_t at = &token - tokens.data();
  for (const std::string& name : names) {
    const std::string letters = withoutSpaces(name);
    for (std::size_t first = at - std::min(at, letters.size()); first <= at; ++first) {
      std::size_t end = first, matched = 0;
      for (; tokens[end].kind != Token::end && tokens[end].kind != Token::quotedName &&
             letters.compare(matched, tokens[end].words.size(), tokens[end].words) == 0;
           ++end)
        matched += tokens[end].words.size();
      if (matched == letters.size() && end > at && end > first + 1)
        tokens[first].refuse("the name '", name, "' has to be in double quotes: \"", name, "\".");
    }
  }
}

std::string nearestTo(const std::string& word, const std::vector<std::string>& names) {
  const std::string start = word.substr(0, 100);
  return *std::min_element(names.begin(), names.end(), [&](const auto& a, const auto& b) {
    return distance(start, a.substr(0, 100)) < distance(start, b.substr(0, 100));
  });
}

std::set<std::pair<std::string, int>> callsIn(const std::vector<Token>& tokens) {
  std::set<std::pair<std::string, int>> calls;
  std::vector<std::pair<std::string, int>> open;
  for (std::size_t i = 0; i < tokens.size(); ++i)
    if (const Token& token = tokens[i]; token.is("(") || token.is("[")) {
      const bool isCall = token.is("(") && i > 0 && tokens[i - 1].kind == Token::name;
      open.emplace_back(isCall ? tokens[i - 1].words : "", 1);
    } else if (token.is(",") && !open.empty() && !tokens[i + 1].is(")")) {
      ++open.back().second;
    } else if ((token.is(")") || token.is("]")) && !open.empty()) {
      calls.insert(open.back());
      open.pop_back();
    }
  return calls;
}

} // namespace eddyline::formula
