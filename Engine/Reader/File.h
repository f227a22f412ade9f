#pragma once

#include "Grid/Error.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace eddyline {

/// An open file. It is read and never mapped, so cutting it short gives an error and no signal.
class File {
public:
  /// It differs after any change to the file.
  using Stamp = std::array<std::int64_t, 4>;

  explicit File(std::string path);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  std::int64_t size() const { return stamp_[0]; }
  /// Whether its path still leads to what was opened.
  bool isUnchanged() const;

  /// Throws unless it has that many bytes from `offset` on.
  void require(std::int64_t offset, std::uint64_t bytes) const;
  /// Any thread may call this.
  void read(std::int64_t offset, std::int64_t bytes, void* out) const;
  /// Up to that many bytes.
  std::string textAt(std::int64_t offset, std::int64_t bytes) const;
  /// The offset of the next such letter, or else the size.
  std::int64_t find(char letter, std::int64_t from, int threads) const;

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    eddyline::fail("'", path_, "' ", parts...);
  }

  /// For what no writer would have written.
  template <class... Parts>
  [[noreturn]] void damaged(const Parts&... parts) const {
    fail("is damaged: ", parts..., ". Write or copy it again.");
  }

private:
  std::string path_;
  int descriptor_;
  Stamp stamp_{};
};

} // namespace eddyline
