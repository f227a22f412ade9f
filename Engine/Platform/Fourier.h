// Discrete Fourier transforms: Eigen's on the host, and cuFFT's on a GPU.
#pragma once

#include "Index/Index.h"

#include <cstdint>

namespace eddyline {

class DeviceContext;
class HostContext;

/// Real boxes that follow each other in memory, axis 0 fastest. Their rows are padded, so that each
/// has room for its complex modes from 0 up to half its length.
struct FourierBoxes {
  Index3 size;
  std::int64_t count;

  EDDYLINE_HD int modes() const { return size[0] / 2 + 1; }
  EDDYLINE_HD int pitch() const { return 2 * modes(); }
  EDDYLINE_HD std::int64_t rowsOfOne() const { return std::int64_t{size[1]} * size[2]; }
  EDDYLINE_HD std::int64_t rows() const { return rowsOfOne() * count; }
  EDDYLINE_HD std::int64_t values() const { return rows() * pitch(); }
};

/// Transforms the boxes in place, forward and without a factor. Any size takes n log n.
template <class Real>
void transform(const HostContext& context, const FourierBoxes& boxes, Real* values);

/// Whether cuFFT could be loaded. It is large, and so is neither linked nor loaded before.
bool hasCufft();
/// The same for so many `sets` of those boxes, one after another, if hasCufft().
template <class Real>
void transform(const DeviceContext& context, const FourierBoxes& boxes, int sets, Real* values);

} // namespace eddyline
