#pragma once

#include "Domain/Listed/Listing.h"

namespace eddyline {

/// The samples that a listed patch has in one block.
template <class Shape>
struct ListedBlock {
  int count = 0;
  std::uint16_t offsets[Shape::size];
  Listed listed[Shape::size];

  /// Takes the samples in `box`, which lies in one block, unless `among` lacks their offsets.
  void find(const ListingView& listing, const Extent3& box, const SampleTile* among = nullptr) {
    count = 0;
    const Extent3 own = listing.toOwn(box);
    own.coarsen(TileShape::edges()).forEach([&](Index3 key) {
      const SampleTile* const tile = listing.samples.find(key);
      if (tile == nullptr)
        return;
      const bool isWhole = own.contains(TileShape::extentOf(key));
      tile->forEach([&](Index3 at, int number) {
        if (!isWhole && !own.contains(at))
          return;
        offsets[count] = static_cast<std::uint16_t>(Shape::offsetOf(listing.fromOwn(at)));
        if (among == nullptr || among->has(offsets[count]))
          listed[count++] = listing.entry(number);
      });
    });
  }

  /// Calls `visit(offset, listed)`. The scattered tuples of `array` are fetched ahead.
  template <class F>
  void forEach(const std::byte* array, std::int64_t stride, F visit) const {
    constexpr int ahead = 24;
    for (int i = -ahead; i < count; ++i) {
      if (i + ahead < count)
        __builtin_prefetch(array + listed[i + ahead].tuple * stride);
      if (i >= 0)
        visit(offsets[i], listed[i]);
    }
  }
};

} // namespace eddyline
