#include "Reader/Words.h"

#include <charconv>

namespace eddyline {

std::string decodedName(const std::string& word) {
  std::string name;
  for (const char *at = word.data(), *end = at + word.size(); at != end; ++at) {
    unsigned char letter = *at;
    if (*at == '%' && end - at > 2 && std::from_chars(at + 1, at + 3, letter, 16).ptr == at + 3)
      at += 2;
    else
      letter = *at;
    name += static_cast<char>(letter);
  }
  return name;
}

std::string Words::word() {
  constexpr std::size_t longest = 1024;
  std::string letters;
  for (std::ptrdiff_t blanks = 1; blanks > 0; at_ += blanks) {
    letters = file_->textAt(at_, longest);
    blanks = std::find_if_not(letters.begin(), letters.end(), isBlank) - letters.begin();
  }
  letters.erase(std::find_if(letters.begin(), letters.end(), isBlank), letters.end());
  at_ += static_cast<std::int64_t>(letters.size());
  return letters;
}

std::string Words::keyword() {
  return lowerCase(word());
}

std::string Words::line() {
  const std::int64_t end = file_->find('\n', at_, 1);
  std::string letters = file_->textAt(at_, std::min<std::int64_t>(end - at_, 1 << 20));
  at_ = std::min(end + 1, file_->size());
  return letters.erase(letters.find_last_not_of('\r') + 1);
}

std::vector<std::string> Words::namesInLine() {
  std::istringstream words(line());
  std::vector<std::string> names;
  for (std::string word; words >> word;)
    names.push_back(decodedName(word));
  return names;
}

Stream Words::bytes(std::int64_t count) {
  return plainStream(file_, std::exchange(at_, at_ + count), count);
}

std::pair<std::int64_t, std::int64_t> Words::skip(std::int64_t count) {
  const std::int64_t start = at_;
  for (bool inWord = false; count > 0;) {
    std::string letters = file_->textAt(at_, std::min<std::int64_t>(32 * count, 1 << 20));
    if (letters.empty() && (count > 1 || !inWord))
      file_->damaged("it ends ", count, " values too early");
    if (letters.empty())
      break;
    for (auto letter = letters.begin(); letter != letters.end() && count > 0; ++letter, ++at_)
      count -= std::exchange(inWord, !isBlank(*letter)) && isBlank(*letter) ? 1 : 0;
  }
  return {start, at_};
}

Bytes Words::texts(std::int64_t count, bool isBinary) {
  // The two highest bits of a binary text say how many bytes its length has.
  const auto binaryText = [&] {
    const auto first = std::to_integer<std::int64_t>(allOf(bytes(1))[0]);
    std::int64_t length = first & 63;
    for (const std::byte more : allOf(bytes((8 >> (first >> 6)) - 1)))
      length = length << 8 | std::to_integer<int>(more);
    file_->require(at_, length);
    return file_->textAt(std::exchange(at_, at_ + length), length);
  };
  Bytes all;
  for (; count > 0; --count) {
    file_->require(at_, 1);
    const std::string words = isBinary ? binaryText() : decodedName(line());
    const auto* const first = reinterpret_cast<const std::byte*>(words.c_str());
    all.insert(all.end(), first, first + words.size() + 1);
  }
  return all;
}

} // namespace eddyline
