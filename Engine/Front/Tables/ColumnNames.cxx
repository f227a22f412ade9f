#include "Front/Tables/ColumnNames.h"

#include "Domain/VelocityGuess.h"

#include <cstring>
#include <map>

namespace eddyline {
namespace {

constexpr double pixel = 0; ///< Pixels are lengths of no known size.

/// In micrometres, of which the others are whole numbers.
std::optional<double> sizeOfLength(std::string unit) {
  static const std::map<std::string, double> sizes{
      {"um", 1},      {"µm", 1},      {"μm", 1},       {"\xb5m", 1},    {"micron", 1},
      {"mm", 1e3},    {"cm", 1e4},    {"dm", 1e5},     {"m", 1e6},      {"km", 1e9},
      {"meter", 1e6}, {"metre", 1e6}, {"in", 25400},   {"inch", 25400}, {"ft", 304800},
      {"px", pixel},  {"pix", pixel}, {"pixel", pixel}};
  if (unit.size() > 4 && unit.back() == 's')
    unit.pop_back();
  const auto found = sizes.find(unit);
  return found != sizes.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace

std::string trimmed(std::string words, const char* letters) {
  words.erase(words.find_last_not_of(letters) + 1);
  return words.erase(0, words.find_first_not_of(letters));
}

ColumnName::ColumnName(std::string name) : stem(inLowerCase(std::move(name))) {
  // A Tecplot file has its title and this word before the first name.
  if (const std::size_t list = stem.find("variables"); list != std::string::npos)
    stem.erase(0, stem.find('=', list) + 1);
  if (constexpr std::string_view byteOrderMark = "\ufeff"; stem.rfind(byteOrderMark, 0) == 0)
    stem.erase(0, byteOrderMark.size());
  stem = trimmed(stem, " \t\r\"'#%");
  const std::size_t bracket = stem.find_first_of("[(");
  if (bracket != std::string::npos && std::strchr("])", stem.back()) != nullptr) {
    unit = trimmed(stem.substr(bracket), " [(])");
    stem = trimmed(stem.erase(bracket), " _");
    return;
  }
  for (std::size_t at = 0; (at = stem.find_first_of(" _,/", at + 1)) != std::string::npos;) {
    unit = trimmed(stem.substr(at + 1), " ");
    if (sizeOfLength(unit) || !lengthOfSpeed().empty()) {
      stem = trimmed(stem.erase(at), " ");
      return;
    }
  }
  unit.clear();
}

std::optional<int> ColumnName::axis() const {
  std::string bare = stem;
  for (const char* word : {"coordinate", "coord", "position", "pos"})
    if (const std::size_t at = bare.find(word); at != std::string::npos)
      bare = trimmed(bare.erase(at, std::strlen(word)), " _-.:s");
  for (int axis = 0; axis < 3; ++axis) // The other two are how ParaView saves points.
    if (bare == std::string{"xyz"[axis]} || bare == "points:" + std::to_string(axis) ||
        bare == "points_" + std::to_string(axis))
      return axis;
  return {};
}

std::string ColumnName::lengthOfSpeed() const {
  const std::size_t end = unit.find_first_of("/ .*_");
  if (end == std::string::npos || !sizeOfLength(unit.substr(0, end)))
    return "";
  const std::string rest = trimmed(unit.substr(end), " ");
  const bool isPerTime =
      rest == "_s" || (rest[0] == '/' ? rest.find_first_of("/^2\xb2", 1) == std::string::npos
                                      : rest.size() > 2 && rest.substr(rest.size() - 2) == "-1");
  return isPerTime ? unit.substr(0, end) : "";
}

std::optional<double> lengthRatio(const std::string& from, const std::string& to) {
  const std::optional<double> one = sizeOfLength(from), other = sizeOfLength(to);
  if (from == to || (one && one == other))
    return 1;
  if (!one || !other || *one == pixel || *other == pixel)
    return {};
  return *one / *other;
}

} // namespace eddyline
