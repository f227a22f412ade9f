#pragma once

#include <sstream>
#include <stdexcept>

namespace eddyline {

/// What the library throws. Its text is for the user: the cause, then the cure.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The GPU is missing or has failed, so the CPU could still do the job.
class DeviceError : public Error {
public:
  using Error::Error;
};

/// Writes the arguments one after another into a string.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

/// Lists names in the form 'a', 'b', 'c'.
template <class Names>
std::string quotedList(const Names& names) {
  std::string list;
  for (const auto& name : names)
    list += text(list.empty() ? "'" : ", '", name, "'");
  return list;
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

} // namespace eddyline
