#pragma once

#include "Reader/Brick.h"

namespace eddyline {

/// Undoes the %20 and the like with which a legacy file spells a name as one word.
std::string decodedName(const std::string& word);

/// Reads a legacy .vtk file from its start: words, lines, and the values between them.
class Words {
public:
  explicit Words(std::shared_ptr<const File> file) : file_(std::move(file)) {}

  /// The next word, which is empty at the end of the file.
  std::string word();
  std::string keyword(); ///< The next word in lower case.
  std::string name() { return decodedName(word()); }
  /// Looks at the next keyword without moving on.
  bool nextIs(const std::string& expected) const { return Words(*this).keyword() == expected; }

  template <class T>
  T number() {
    std::istringstream letters(word());
    letters.imbue(std::locale::classic());
    T value{};
    if (!(letters >> value) || !letters.eof())
      file_->damaged("it has '", letters.str().substr(0, 40), "' where a number should be");
    return value;
  }

  /// The rest of the line, without its end.
  std::string line();
  std::vector<std::string> namesInLine();

  Stream bytes(std::int64_t count);
  /// Moves past `count` words, and returns the offsets around them.
  std::pair<std::int64_t, std::int64_t> skip(std::int64_t count);
  /// Reads `count` texts, and ends each with a zero byte.
  Bytes texts(std::int64_t count, bool isBinary);

private:
  std::shared_ptr<const File> file_;
  std::int64_t at_ = 0;
};

} // namespace eddyline
