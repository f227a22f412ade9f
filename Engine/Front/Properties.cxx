#include "Front/Properties.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace eddyline {
namespace {

int wholeNumber(const std::string& name, double number) {
  if (!(std::abs(number) <= std::numeric_limits<int>::max()) || number != std::floor(number))
    fail(name, " is ", number, ". Give a whole number below 2^31.");
  return static_cast<int>(number);
}

} // namespace

const Property* Properties::find(const std::string& name) {
  known_.insert(name);
  const auto found = given.find(name);
  return found != given.end() ? &found->second : nullptr;
}

void Properties::read(const std::string& name, std::vector<double>& values) {
  const Property* const property = find(name);
  if (property != nullptr && !property->texts.empty())
    fail(name, " is '", property->texts[0], "'. Give it as a number.");
  values = property != nullptr ? property->numbers : values;
}

void Properties::read(const std::string& name, std::vector<std::string>& values) {
  const Property* const property = find(name);
  if (property != nullptr && !property->numbers.empty())
    fail(name, " is ", property->numbers[0], ". Give it as a name.");
  values = property != nullptr ? property->texts : values;
}

void Properties::read(const std::string& name, double* values, std::size_t count) {
  std::vector<double> numbers(values, values + count);
  read(name, numbers);
  if (numbers.size() != count)
    fail(name, " has ", numbers.size(), " values. Give it ", count, ".");
  std::copy(numbers.begin(), numbers.end(), values);
}

void Properties::read(const std::string& name, int* values, std::size_t count) {
  std::vector<double> numbers(values, values + count);
  read(name, numbers.data(), count);
  for (const double number : numbers)
    *values++ = wholeNumber(name, number);
}

void Properties::read(const std::string& name, bool& value) {
  value = get(name, value ? 1 : 0) != 0;
}

void Properties::read(const std::string& name, std::string& value) {
  const std::vector<std::string> texts = get(name, std::vector{value});
  if (texts.size() != 1)
    fail(name, " has ", texts.size(), " values. Give it one.");
  value = texts[0];
}

void Properties::readOnceEach(const std::string& name, std::vector<std::string>& names) {
  std::set<std::string> seen;
  for (std::string& item : get(name, std::exchange(names, {})))
    if (seen.insert(item).second)
      names.push_back(std::move(item));
}

void Properties::read(const std::string& name, ArrayChoice& choice) {
  const Property* const property = find(name);
  if (property == nullptr)
    return;
  const auto& [numbers, texts] = *property;
  if (texts.empty() || numbers.size() > 2)
    fail(name, " needs the name of one array.");
  choice.others.assign(texts.begin() + 1, texts.end());
  choice.name = texts[0] != "None" ? texts[0] : ""; // The entry for no array in ParaView's lists.
  if (numbers.size() > 1)
    choice.attribute = wholeNumber(name, numbers[1]);
  if (!numbers.empty() && (!choice.name.empty() || choice.attribute >= 0))
    choice.association = wholeNumber(name, numbers[0]);
  if (constexpr int rowArrays = 6; choice.association == rowArrays) // A table's rows become points.
    choice.association = pointArrays;
}

int Properties::choice(const std::string& name, int value,
                       const std::vector<std::string>& choices) {
  const Property* const property = find(name);
  const bool byName = property != nullptr && !property->texts.empty();
  const std::string chosen = byName ? get(name, std::string()) : "";
  value =
      byName ? static_cast<int>(std::find(choices.begin(), choices.end(), chosen) - choices.begin())
             : get(name, value);
  if (value >= 0 && value < static_cast<int>(choices.size()))
    return value;
  if (byName)
    fail(name, " is '", chosen, "'. Choose from ", quotedList(choices), ".");
  std::string list;
  for (std::size_t i = 0; i < choices.size(); ++i)
    list += text(i == 0 ? "" : i + 1 < choices.size() ? ", " : " or ", i, " (", choices[i], ")");
  fail(name, " is ", value, ". Choose ", list, ".");
}

void Properties::refuseUnknown() const {
  for (const auto& [name, property] : given)
    if (known_.count(name) == 0)
      fail(filter, " has no property '", name, "'. Choose from ", quotedList(known_), ".");
}

} // namespace eddyline
