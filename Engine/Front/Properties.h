// A filter's properties by name, as every front end hands them over.
#pragma once

#include "Grid/Error.h"

#include <limits>
#include <map>
#include <set>
#include <vector>

namespace eddyline {

struct Property {
  std::vector<double> numbers;
  std::vector<std::string> texts;

  bool operator==(const Property& other) const {
    return numbers == other.numbers && texts == other.texts;
  }
};

/// Both enumerations have VTK's numbers.
enum Association { pointArrays = 0, cellArrays = 1, eitherArrays = 3 };
enum Attribute { noAttribute = -1, activeScalars = 0, activeVectors = 1, activeNormals = 2 };

/// The attribute's bit in a set of attributes, or 0 for a number that is none of VTK's.
inline int bitOf(int attribute) {
  return attribute >= 0 && attribute < 16 ? 1 << attribute : 0;
}

/// What a user chose for one array property: texts for the names, and perhaps two numbers.
struct ArrayChoice {
  std::string property;
  std::string name = {}; ///< Empty if nothing is chosen by name.
  int association = eitherArrays;
  int attribute = noAttribute;
  std::vector<std::string> others = {}; ///< Further arrays, whose components follow the first's.
};

class Properties {
public:
  std::string filter; ///< The filter's name, such as "EddylineVortex".
  std::map<std::string, Property> given;

  Properties(std::string ofFilter = {}) : filter(std::move(ofFilter)) {}

  void set(const std::string& name, double number) { given[name] = {{number}, {}}; }
  void set(const std::string& name, const std::string& words) { given[name] = {{}, {words}}; }
  void set(const std::string& name, const std::vector<double>& list) { given[name] = {list, {}}; }
  void set(const std::string& name, const std::vector<std::string>& list) {
    given[name] = {{}, list};
  }
  template <class T, std::size_t N>
  void set(const std::string& name, const T (&numbers)[N]) {
    given[name] = {{numbers, numbers + N}, {}};
  }

  /// Each read() keeps `value` unless the property is given, and throws if the property does not
  /// fit.
  void read(const std::string& name, double* values, std::size_t count);
  void read(const std::string& name, int* values, std::size_t count);
  void read(const std::string& name, double& value) { read(name, &value, 1); }
  void read(const std::string& name, int& value) { read(name, &value, 1); }
  void read(const std::string& name, bool& value);
  void read(const std::string& name, std::string& value);
  void read(const std::string& name, std::vector<double>& values);
  void read(const std::string& name, std::vector<std::string>& values);
  void read(const std::string& name, ArrayChoice& choice);
  /// Reads a list of names, and drops repeated names.
  void readOnceEach(const std::string& name, std::vector<std::string>& names);

  /// One of `choices`, by its name or its number.
  template <class Enum>
  void choose(const std::string& name, Enum& value, const std::vector<std::string>& choices) {
    value = static_cast<Enum>(choice(name, static_cast<int>(value), choices));
  }

  /// Throws if a property was given that no read() has asked for.
  void refuseUnknown() const;

private:
  template <class T>
  T get(const std::string& name, T value) {
    read(name, value);
    return value;
  }
  const Property* find(const std::string& name);
  int choice(const std::string& name, int value, const std::vector<std::string>& choices);

  std::set<std::string> known_;
};

} // namespace eddyline
