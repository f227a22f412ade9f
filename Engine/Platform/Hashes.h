// Hashes by which caches recognise what they have seen.
#pragma once

#include "Index/Index.h"

#include <cstddef>

namespace eddyline {

template <class... T>
std::uint64_t hashOf(T... values) {
  std::uint64_t bits = 1;
  ((bits = mixBits(bits + static_cast<std::uint64_t>(values)) + 1), ...);
  return bits;
}

inline std::uint64_t hashOf(Index3 at) {
  return hashOf(at[0], at[1], at[2]);
}

/// A checksum that reads as fast as memory does.
std::uint32_t checksumOf(const std::byte* data, std::size_t bytes);

} // namespace eddyline
