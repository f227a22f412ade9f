// The values of one array as plain bytes, however a file encodes them.
#pragma once

#include "Grid/ScalarType.h"
#include "Reader/File.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

namespace eddyline {

struct Stream {
  std::int64_t size;
  /// Reads any range of bytes within `size`. Any thread may call this.
  std::function<void(std::int64_t offset, std::int64_t bytes, std::byte* out)> read;
  std::int64_t grain = 1; ///< Reading fewer bytes than `grain` costs as much as reading `grain`.
};

/// How one of VTK's XML files encodes binary data.
struct Encoding {
  enum Compressor { none, zlib, lz4, lzma };

  Compressor compressor = none;
  int headerBytes = 4;
  bool bigEndian = false;
  bool base64 = false;
};

// The functions below check what they can before they take memory for a size that the file claims.

Stream plainStream(std::shared_ptr<const File> file, std::int64_t start, std::int64_t size);

/// The stream of binary values that have VTK's header in front. They keep the file's byte order.
Stream encodedStream(const std::shared_ptr<const File>& file, std::int64_t start,
                     Encoding encoding);

/// Parses the ASCII numbers between two offsets. They end at the first word that is no number,
/// which is an error only if the values before it take fewer bytes than are `needed`.
Stream writtenStream(const File& file, std::int64_t start, std::int64_t end, ScalarType type,
                     long double needed, int threads);

Stream streamOver(std::vector<std::byte> bytes);
std::vector<std::byte> allOf(const Stream& stream);

/// The first `count` bits of a stream, highest first, as a byte each.
Stream unpackedBits(const Stream& packed, std::int64_t count);

/// The stream of `convert(value)` for each stored value, whose bytes may be `swapped`.
template <class From, class F>
Stream converting(const Stream& stored, bool swapped, F convert) {
  using To = decltype(convert(From{}));
  constexpr std::int64_t fromBytes = sizeof(From), toBytes = sizeof(To);
  return {stored.size / fromBytes * toBytes,
          [=](std::int64_t offset, std::int64_t bytes, std::byte* out) {
            std::vector<From> values(bytes / toBytes);
            auto* const first = reinterpret_cast<std::byte*>(values.data());
            const std::int64_t size = bytes / toBytes * fromBytes;
            stored.read(offset / toBytes * fromBytes, size, first);
            for (std::int64_t at = 0; at < size && swapped; at += fromBytes)
              std::reverse(first + at, first + at + fromBytes);
            std::transform(values.begin(), values.end(), reinterpret_cast<To*>(out), convert);
          }};
}

inline bool isBlank(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

} // namespace eddyline
