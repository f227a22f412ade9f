// The elements of one of VTK's XML files. Their text, which may be gigabytes, stays in the file.
#pragma once

#include "Reader/File.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <iterator>
#include <map>
#include <vector>

namespace eddyline {

struct Element {
  std::string name;
  std::map<std::string, std::string> attributes;
  std::vector<const Element*> children = {};
  /// File offsets around the first text that is not blank; for AppendedData, all behind the "_".
  std::int64_t start = 0, end = 0;
  std::string keyText = {}; ///< Only an InformationKey and its Values have their text here.

  std::string get(const std::string& key, const std::string& otherwise = "") const {
    const auto found = attributes.find(key);
    return found != attributes.end() ? found->second : otherwise;
  }

  /// The numbers that an attribute starts with.
  template <class T>
  std::vector<T> numbers(const std::string& key) const {
    std::istringstream words(get(key));
    words.imbue(std::locale::classic());
    return {std::istream_iterator<T>(words), std::istream_iterator<T>()};
  }

  template <class T>
  T number(const std::string& key, T otherwise) const {
    const std::vector<T> found = numbers<T>(key);
    return found.empty() ? otherwise : found[0];
  }

  std::vector<const Element*> all(const std::string& kind) const {
    std::vector<const Element*> found;
    std::copy_if(children.begin(), children.end(), std::back_inserter(found),
                 [&](const Element* child) { return child->name == kind; });
    return found;
  }
};

/// Reads a file's elements, the root first. Reading stops early at an element that `isLast`.
std::deque<Element> readMarkup(const File& file, int threads,
                               const std::function<bool(const Element&)>& isLast);

} // namespace eddyline
