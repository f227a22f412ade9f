// The little that the library needs from MPI, without MPI.
#pragma once

#include "Grid/Error.h"

#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace eddyline {

using Bytes = std::vector<std::byte>;

/// An error that all ranks know of, and throw at the same point.
class SharedError : public Error {
public:
  using Error::Error;
};

/// By default there is one rank. Each call but rank() and size() is collective, and throws a
/// SharedError if another rank has failed within together() in place of making it.
class Communicator {
public:
  /// `in` has the size of the other rank's `out`.
  struct Swap {
    Bytes out, in;
  };

  virtual ~Communicator() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }

  /// Calls `work()`, which may communicate. If it throws on any rank, this throws the first such
  /// rank's error on all, so none is left waiting.
  void together(const std::function<void()>& work);

  /// Returns once all ranks have come this far.
  void checkpoint() { allGather({}); }

  /// Every rank's bytes, by rank.
  std::vector<Bytes> allGather(Bytes mine) { return tell(std::move(mine), false); }

  /// Swaps with each rank that is a key, which may be this one, and with no other.
  void exchange(std::map<int, Swap>& byRank);

  /// Every rank's value, combined in the order of the ranks.
  template <class T, class F>
  T combine(const T& mine, F operation) {
    Bytes bytes(sizeof mine);
    std::memcpy(bytes.data(), &mine, sizeof mine);
    std::optional<T> sum;
    for (const Bytes& theirs : allGather(bytes)) {
      T value;
      std::memcpy(&value, theirs.data(), sizeof value);
      sum = sum ? operation(*sum, value) : value;
    }
    return *sum;
  }

  /// Every rank's items, by rank.
  template <class T>
  std::vector<std::vector<T>> allGatherItems(const std::vector<T>& mine);

private:
  virtual std::vector<Bytes> gather(const Bytes& mine) { return {mine}; }
  /// Both ranks call this.
  virtual void swap(int /*peer*/, Swap& /*bytes*/) {}

  /// Gathers bytes, or from a rank that has `failed` the text of its error.
  std::vector<Bytes> tell(Bytes mine, bool failed);
};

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

template <class T>
std::vector<std::vector<T>> Communicator::allGatherItems(const std::vector<T>& mine) {
  ByteWriter write;
  write(mine);
  std::vector<std::vector<T>> all;
  for (const Bytes& bytes : allGather(write.bytes)) {
    ByteReader read(bytes);
    read(all.emplace_back());
  }
  return all;
}

} // namespace eddyline
