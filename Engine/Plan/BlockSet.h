#pragma once

#include "Index/CartesianExtent.h"

#include <vector>

namespace eddyline {

/// Blocks that follow each other along axis 0.
struct BlockSpan {
  Index3 key;
  int length;

  Index3 end() const { return key + Index3::along(0, length); }
  Extent3 keys() const { return {key, key + Index3{{length, 1, 1}}}; }
  bool operator<(const BlockSpan& other) const { return key < other.key; }
  bool operator==(const BlockSpan& other) const {
    return key == other.key && length == other.length;
  }
};

/// A set of block keys on the host, held as spans, so that planning costs per row, not per block.
class BlockSet {
public:
  BlockSet() = default;
  /// The spans may overlap and come in any order.
  explicit BlockSet(std::vector<BlockSpan> spans);

  bool operator==(const BlockSet& other) const { return spans_ == other.spans_; }

  BlockSet unite(const BlockSet& other) const;
  BlockSet intersect(const BlockSet& other) const;
  Extent3 bounds() const;
  std::int64_t count(const Extent3& keys) const;

  /// The blocks at most `layers` from this set, as far as they lie in `limit`.
  BlockSet dilate(Index3 layers, const Extent3& limit) const;

  /// Calls `visit(span)`, in order, for the parts of the set that lie in `keys`.
  template <class F>
  void forEachIn(const Extent3& keys, F visit) const {
    for (auto span = firstEndingAfter(keys.lo);
         span != spans_.end() && span->key < keys.hi - Index3{{0, 1, 1}}; ++span) {
      const Extent3 part = span->keys().intersect(keys);
      if (!part.empty())
        visit(BlockSpan{part.lo, part.size(0)});
    }
  }

  /// Calls `visit(span, inSet)` for parts that together make up `row`, in order.
  template <class F>
  void partition(BlockSpan row, F visit) const {
    Index3 next = row.key;
    forEachIn(row.keys(), [&](BlockSpan span) {
      if (next != span.key)
        visit(BlockSpan{next, span.key[0] - next[0]}, false);
      visit(span, true);
      next = span.end();
    });
    if (next != row.end())
      visit(BlockSpan{next, row.end()[0] - next[0]}, false);
  }

private:
  std::vector<BlockSpan>::const_iterator firstEndingAfter(Index3 key) const;

  std::vector<BlockSpan> spans_; ///< The spans are sorted, and no two touch.
};

} // namespace eddyline
