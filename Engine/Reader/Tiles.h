#pragma once

#include "Reader/Brick.h"

namespace eddyline {

/// Cuts the copying of stored values into tiles, which threads read in any order.
class Tiles {
public:
  /// The samples of `wanted` go to `out`, which holds `box` with components fastest and then x.
  /// Unless `extremes` is null, the values widen it.
  Tiles(Stored stored, FieldType type, const Extent3& wanted, const Extent3& box, std::byte* out,
        Extremes* extremes);

  std::int64_t count() const { return tiles_.count(); }
  /// Each thread has a `buffer` of its own.
  void read(std::int64_t number, Bytes& buffer) const;

private:
  using Extent4 = CartesianExtent<4>;

  Stored stored_;
  FieldType type_;
  Extent4 wanted_, box_;
  std::byte* out_;
  Extremes* extremes_;
  Extent4 covered_; ///< The wanted values, and the rest of the spans that they lie in.
  Index<4> edge_;
  int last_ = 0; ///< A span has the file's axes in their order up to this one, which it may cut.
  bool isDirect_ = false; ///< Whether spans lie together in `out` too.
  Extent4 tiles_;
};

/// The first value of an array of field data.
double firstValueOf(const Brick::Array& array);

} // namespace eddyline
