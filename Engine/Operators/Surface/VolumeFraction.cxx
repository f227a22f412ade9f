#include "Operators/Surface/VolumeFraction.h"

#include "Operators/Surface/Volumes.h"

#include <array>
#include <numeric>

namespace eddyline {

double findIsovalue(double fraction, bool isDouble,
                    const std::function<Digits::Volumes(Digits)>& volumesAt) {
  const int bits = isDouble ? 64 : 32;
  const double largest =
      isDouble ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  const auto valueOf = [&](std::uint64_t ordered) {
    return valueOfOrderedBits(
        std::clamp(ordered, orderedBits(-largest, isDouble), orderedBits(largest, isDouble)),
        isDouble);
  };
  std::uint64_t allowed = 0;
  std::uint64_t inside = 0;
  for (Digits digits;;) {
    const Digits::Volumes bins = volumesAt(digits);
    const auto lowest =
        std::find_if(bins.begin(), bins.end(), [](std::uint64_t v) { return v > 0; }) -
        bins.begin();
    if (lowest == Digits::bins)
      return 0;
    if (digits.known == 0)
      allowed =
          static_cast<std::uint64_t>(static_cast<long double>(fraction) *
                                     std::accumulate(bins.begin(), bins.end(), std::uint64_t{0}));

    int bin = Digits::bins - 1;
    for (; bin > lowest && inside + bins[bin] <= allowed; --bin)
      inside += bins[bin];
    digits.prefix |= static_cast<std::uint64_t>(bin) << (64 - Digits::width) >> digits.known;
    digits.known += Digits::width;
    if (inside + bins[bin] <= allowed) // All of the volume: go below the lowest bin, and past -0.
      return valueOf(digits.prefix - (std::uint64_t{2} << (64 - bits)));
    if (digits.known >= bits)
      return valueOf(digits.prefix);
    if (bins[bin] <= allowed / 10000)
      return valueOf(digits.prefix | ~std::uint64_t{0} >> digits.known);
  }
}

} // namespace eddyline
