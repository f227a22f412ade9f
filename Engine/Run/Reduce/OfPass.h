// The reductions of one pass, which are compiled for each context. Each reads the first field that
// the operator has written, at the samples that are valid and owned.
#pragma once

#include "Run/Reduce/Reduce.h"

namespace eddyline {

/// Bits that rise with the value.
template <class Real>
EDDYLINE_HD auto orderedBits(Real value) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr Bits sign = ~(~Bits{0} >> 1);
  const auto bits = bitCast<Bits>(value);
  return bits ^ (bits >= sign ? ~Bits{0} : sign);
}

/// The ordered bits of a float or a double, in the high end of a word.
inline std::uint64_t orderedBits(double value, bool isDouble) {
  return isDouble ? orderedBits(value)
                  : std::uint64_t{orderedBits(static_cast<float>(value))} << 32;
}

inline double valueOfOrderedBits(std::uint64_t ordered, bool isDouble) {
  const std::uint64_t bits = ordered >> 63 != 0 ? ordered ^ std::uint64_t{1} << 63 : ~ordered;
  return isDouble ? bitCast<double>(bits) : bitCast<float>(static_cast<std::uint32_t>(bits >> 32));
}

/// A volume fraction is found without sorting. Each value becomes a key whose bits rise towards the
/// inside, and histograms of volume fix the isovalue's key a digit at a time.
struct Digits {
  static constexpr int width = 12;
  static constexpr int bins = 1 << width;
  using Volumes = std::array<std::uint64_t, bins>;

  std::uint64_t prefix = 0; ///< The digits known so far, in the high bits.
  int known = 0;            ///< The number of bits in the prefix.
  double unit = 0x1p62;     ///< What the bins get for a mapping's volume of 1.
};

template <class Context>
struct OfPass {
  const Context& context;
  const SinkPass& pass;

  double largest() const;
  Magnitudes magnitudes(int component) const;
  Summary summary(const Boxes& covered, int component, bool onlyFinite) const;
  /// If a sample's value times `sign` has the prefix, adds its volume to its next digit's bin.
  void addVolumes(const Boxes& covered, double sign, Digits digits, Digits::Volumes& bins) const;
};

/// The memory of PassView::cells, given the cubes that finer levels cover.
template <class Context>
Buffer<std::uint32_t> findCells(const Context& context, const PassView& pass, const Boxes& covered);

/// The largest of a scalar field's plain tuples, or 0 if all are below that.
template <class Context>
double largestAmong(const Context& context, const FieldRef& scalar, std::int64_t tuples);

template <class Context>
OfPass(const Context&, const SinkPass&) -> OfPass<Context>;

} // namespace eddyline
