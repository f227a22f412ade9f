#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace eddyline {

/// Copies to memory that the CPU will not read soon. Whole cache lines go past the cache, which
/// saves reading them first. Other threads and devices see the data once the copier is destroyed.
struct StreamCopier {
  StreamCopier() = default;
  StreamCopier(const StreamCopier&) = delete;
  StreamCopier& operator=(const StreamCopier&) = delete;

#ifdef __SSE2__
  ~StreamCopier() {
    _mm_sfence();
  }
#endif

  void operator()(std::byte* to, const std::byte* from, std::size_t bytes) const {
    std::size_t done = 0;
#ifdef __SSE2__
    if (bytes >= 512) {
      done = -reinterpret_cast<std::uintptr_t>(to) % 64;
      std::memcpy(to, from, done);
      // Prefetchers follow one page at a time, so four places in turn keep more lines on their way.
      const std::size_t quarter = (bytes - done) / 256 * 64;
      for (std::size_t line = done; line < done + quarter; line += 64)
        for (std::size_t start = line; start < line + 4 * quarter; start += quarter)
          for (std::size_t at = start; at < start + 64; at += 16)
            _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                             _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
      done += 4 * quarter;
    }
#endif
    std::memcpy(to + done, from + done, bytes - done);
  }
};

} // namespace eddyline
