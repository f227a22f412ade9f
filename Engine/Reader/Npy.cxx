#include "Reader/Npy.h"

#include "Reader/Brick.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace eddyline {
namespace {

using Tokens = std::vector<std::string>;

/// Cuts a literal of Python's into words, strings without their quotes, and single marks.
Tokens tokensOf(const std::string& literal) {
  const std::string marks = "{}()[]:,", blanks = " \t\r\n\f\\", ends = marks + blanks + "'\"#";
  Tokens tokens;
  for (std::size_t at = 0; at < literal.size();) {
    const char first = literal[at];
    const auto next = [&](const std::string& letters) {
      return std::min(literal.find_first_of(letters, at + 1), literal.size());
    };
    if (first == '#') {
      at = next("\n");
    } else if (first == '\'' || first == '"') {
      const std::size_t end = next({first});
      tokens.push_back(literal.substr(at + 1, end - at - 1));
      at = end + 1;
    } else if (marks.find(first) != std::string::npos) {
      tokens.push_back({literal[at++]});
    } else if (blanks.find(first) != std::string::npos) {
      ++at;
    } else {
      const std::size_t end = next(ends);
      if (literal[end] != '\'' && literal[end] != '"') // Skips a prefix, as in u'descr'.
        tokens.push_back(literal.substr(at, end - at));
      at = end;
    }
  }
  return tokens;
}

/// The tokens of each value in a dictionary, without round brackets and commas.
std::map<std::string, Tokens> entriesOf(const Tokens& dictionary) {
  std::map<std::string, Tokens> entries;
  Tokens* value = nullptr;
  for (auto token = dictionary.begin(); token != dictionary.end() && *token != "}"; ++token)
    if (token + 1 != dictionary.end() && token[1] == ":")
      (value = &entries[*token++])->clear();
    else if (value != nullptr && *token != "(" && *token != ")" && *token != ",")
      value->push_back(*token);
  return entries;
}

/// Parses a dtype in the spellings that numpy.dtype() takes, with C's types as on 64-bit Linux.
StoredType typeOfDescr(const File& file, const std::string& descr) {
  const struct {
    ScalarType type;
    int bytes;
    Tokens spellings;
  } known[] = {{ScalarType::uint8, 1, {"b1", "?", "bool", "bool_", "u1", "B", "uint8", "ubyte"}},
               {ScalarType::int8, 1, {"i1", "b", "int8", "byte"}},
               {ScalarType::int16, 2, {"i2", "h", "int16", "short"}},
               {ScalarType::uint16, 2, {"u2", "H", "uint16", "ushort"}},
               {ScalarType::int32, 4, {"i4", "i", "int32", "intc"}},
               {ScalarType::uint32, 4, {"u4", "I", "uint32", "uintc"}},
               {ScalarType::int64,
                8,
                {"i8", "l", "q", "p", "n", "int64", "int", "int_", "intp", "long", "longlong"}},
               {ScalarType::uint64,
                8,
                {"u8", "L", "Q", "P", "N", "uint64", "uint", "uintp", "ulong", "ulonglong"}},
               {ScalarType::float32, 2, {"f2", "e", "float16", "half"}},
               {ScalarType::float32, 4, {"f4", "f", "float32", "single"}},
               {ScalarType::float64, 8, {"f8", "d", "float64", "float", "double"}},
               {ScalarType::float64, sizeof(long double), {"f16", "g", "float128", "longdouble"}}};
  const std::string name = descr.substr(descr.find_first_of("<>=|") == 0 ? 1 : 0);
  for (const auto& [type, bytes, spellings] : known)
    if (std::find(spellings.begin(), spellings.end(), name) != spellings.end())
      return {type, bytes, (descr[0] == '<' || descr[0] == '>') && isSwapped(descr[0] == '>')};
  file.fail("holds values of type '", descr, "'. Save booleans, integers or real numbers.");
}

std::int64_t lengthOfAxis(const File& file, const std::string& word) {
  std::int64_t length = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), length);
  if (const std::string rest = stop; error != std::errc() || !(rest.empty() || rest == "L"))
    file.damaged("its shape has '", word.substr(0, 40), "' for a length");
  return length;
}

float widenHalf(std::uint16_t half) {
  // Moved into a float's bits, the exponent is too small by the difference of the two biases.
  const bool isFinite = (half & 0x7C00) != 0x7C00;
  const std::uint32_t bits =
      (half & 0x8000U) << 16 | (half & 0x7FFFU) << 13 | (isFinite ? 0 : 0x7F800000);
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return isFinite ? value * 0x1p112F : value;
}

} // namespace

bool startsAsNpy(const File& file) {
  return file.textAt(0, 6) == "\x93NUMPY";
}

NpyHeader readNpyHeader(const File& file) {
  const std::string lead = file.textAt(0, 12);
  if (lead.size() < 12 || !startsAsNpy(file))
    file.fail("does not start as a .npy file does. If it holds raw values, rename it.");
  if (lead[6] < 1 || lead[6] > 3)
    file.fail("has version ", int{lead[6]}, " of the .npy format. Save it in version 1, 2 or 3.");
  const int first = lead[6] == 1 ? 10 : 12;
  std::int64_t length = 0;
  for (int i = first - 1; i >= 8; --i)
    length = length << 8 | static_cast<unsigned char>(lead[i]);

  std::map<std::string, Tokens> entries =
      entriesOf(tokensOf(file.textAt(first, std::min<std::int64_t>(length, 1 << 16))));
  for (const char* key : {"descr", "fortran_order", "shape"})
    if (entries.count(key) == 0)
      file.damaged("its header has no '", key, "'");
  const Tokens &descr = entries["descr"], &order = entries["fortran_order"];
  if (descr.size() != 1)
    file.fail("holds records, or has no type. Save each field as an array of its own.");
  if (order != Tokens{"True"} && order != Tokens{"False"})
    file.damaged("its fortran_order is neither True nor False");
  NpyHeader header{first + length, typeOfDescr(file, descr[0]), order[0] == "True", {}};
  for (const std::string& word : entries["shape"])
    header.shape.push_back(lengthOfAxis(file, word));
  return header;
}

Stream convertedStream(const Stream& stored, StoredType type) {
  const auto narrow = [](long double value) { return static_cast<double>(value); };
  return type.bytes == 2 ? converting<std::uint16_t>(stored, type.swapped, widenHalf)
                         : converting<long double>(stored, type.swapped, narrow);
}

} // namespace eddyline
