#include "Platform/Hashes.h"

#include <libdeflate.h>

namespace eddyline {

std::uint32_t checksumOf(const std::byte* data, std::size_t bytes) {
  return libdeflate_crc32(0, data, bytes);
}

} // namespace eddyline
