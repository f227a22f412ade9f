// Values as bytes, to send to other ranks.
#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

namespace eddyline {

using Bytes = std::vector<std::byte>;

/// Appends plain values, and strings and vectors of them, to bytes.
class ByteWriter {
public:
  Bytes bytes;

  template <class T>
  void operator()(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    append(&value, sizeof value);
  }
  template <class T>
  void operator()(const std::vector<T>& values) {
    (*this)(values.size());
    for (const T& value : values)
      (*this)(value);
  }
  void operator()(const std::string& text) { (*this)(std::vector<char>(text.begin(), text.end())); }

private:
  void append(const void* data, std::size_t size) {
    bytes.resize(bytes.size() + size);
    std::memcpy(&bytes[bytes.size() - size], data, size);
  }
};

/// Reads what a ByteWriter wrote, in the same order.
class ByteReader {
public:
  explicit ByteReader(const Bytes& bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  bool done() const { return next_ == end_; }

  template <class T>
  void operator()(T& value) {
    std::memcpy(&value, next_, sizeof value);
    next_ += sizeof value;
  }
  template <class T>
  void operator()(std::vector<T>& values) {
    std::size_t size = 0;
    (*this)(size);
    values.resize(size);
    for (T& value : values)
      (*this)(value);
  }
  void operator()(std::string& text) {
    std::vector<char> letters;
    (*this)(letters);
    text.assign(letters.begin(), letters.end());
  }

private:
  const std::byte* next_;
  const std::byte* end_;
};

} // namespace eddyline
