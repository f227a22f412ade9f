// The header of a .npy file, and the types of NumPy's that Eddyline has to convert.
#pragma once

#include "Reader/Stream.h"

namespace eddyline {

/// How each value lies in a .npy or raw file.
struct StoredType {
  ScalarType type; ///< The type of the values once they are read.
  int bytes;       ///< A value's size in the file. Only float16 and long double differ from `type`.
  bool swapped;    ///< Whether the bytes of each value are in the other order than ours.

  bool isConverted() const { return bytes != bytesOf(type); }
};

struct NpyHeader {
  std::int64_t start; ///< The offset of the first value.
  StoredType type;
  bool fortranOrder;
  std::vector<std::int64_t> shape;
};

bool startsAsNpy(const File& file);
NpyHeader readNpyHeader(const File& file);

/// A stream that gives float16 as float32, and long double as float64, both in our byte order.
Stream convertedStream(const Stream& stored, StoredType type);

} // namespace eddyline
