// The values of one array as plain bytes, however a file encodes them.
#pragma once

#include "Grid/ScalarType.h"
#include "Reader/File.h"

#include <functional>
#include <memory>
#include <vector>

namespace eddyline {

struct Stream {
  std::int64_t size;
  /// Any thread may call this, for any bytes within the size.
  std::function<void(std::int64_t offset, std::int64_t bytes, std::byte* out)> read;
  std::int64_t grain = 1; ///< Reading fewer bytes than this costs as much as reading them all.
};

/// How one of VTK's XML files encodes binary data.
struct Encoding {
  enum Compressor { none, zlib, lz4, lzma };

  Compressor compressor = none;
  int headerBytes = 4;
  bool bigEndian = false;
  bool base64 = false;
};

// Each checks what it can before it takes memory in proportion to any size that the file claims.

Stream plainStream(std::shared_ptr<const File> file, std::int64_t start, std::int64_t size);

/// Values with VTK's header in front of them. They keep the file's byte order.
Stream encodedStream(const std::shared_ptr<const File>& file, std::int64_t start,
                     Encoding encoding);

/// The numbers that are written out between two offsets. They end at the first word that is no
/// number, which is an error only if they take fewer bytes than are `needed`.
Stream writtenStream(const File& file, std::int64_t start, std::int64_t end, ScalarType type,
                     long double needed, int threads);

Stream streamOver(std::vector<std::byte> bytes);
std::vector<std::byte> allOf(const Stream& stream);

} // namespace eddyline
