#pragma once

#include "Grid/Error.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace eddyline {

/// An open file. It is read and never mapped, so cutting it short gives an error, not a signal.
class File {
public:
  /// A file's size, inode and change time. The stamp differs after any change to the file.
  using Stamp = std::array<std::int64_t, 4>;

  explicit File(std::string path);

  const std::string& path() const { return path_; }
  std::int64_t size() const { return stamp_[0]; }
  /// Whether the path still leads to the file as it was when it was opened.
  bool isUnchanged() const;

  /// Throws unless the file has `bytes` bytes from `offset` on.
  void require(std::int64_t offset, std::uint64_t bytes) const;
  /// Reads exactly `bytes` bytes, or throws. Any thread may call this.
  void read(std::int64_t offset, std::int64_t bytes, void* out) const;
  /// The `bytes` bytes from `offset` on as text, or fewer if the file ends before.
  std::string textAt(std::int64_t offset, std::int64_t bytes) const;
  /// The offset of the first `letter` at or after `from`, or the file's size if there is none.
  std::int64_t find(char letter, std::int64_t from, int threads) const;

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    eddyline::fail("'", path_, "' ", parts...);
  }

  /// Throws for contents that no writer would have written.
  template <class... Parts>
  [[noreturn]] void damaged(const Parts&... parts) const {
    fail("is damaged: ", parts..., ". Write or copy it again.");
  }

private:
  struct Descriptor;

  std::string path_;
  std::shared_ptr<Descriptor> kept_; ///< Null if so many files are open that each read opens anew.
  Stamp stamp_{};
};

} // namespace eddyline
