#include "Plan/BlockSet.h"

#include <algorithm>

namespace eddyline {

BlockSet::BlockSet(std::vector<BlockSpan> spans) {
  if (!std::is_sorted(spans.begin(), spans.end()))
    std::sort(spans.begin(), spans.end());
  for (const BlockSpan& span : spans) {
    if (spans_.empty() || spans_.back().end() < span.key)
      spans_.push_back(span);
    else
      spans_.back().length = std::max(spans_.back().length, span.end()[0] - spans_.back().key[0]);
  }
}

BlockSet BlockSet::unite(const BlockSet& other) const {
  std::vector<BlockSpan> both(spans_.size() + other.spans_.size());
  std::merge(spans_.begin(), spans_.end(), other.spans_.begin(), other.spans_.end(), both.begin());
  return BlockSet(std::move(both));
}

BlockSet BlockSet::intersect(const BlockSet& other) const {
  std::vector<BlockSpan> both;
  for (const BlockSpan& span : spans_)
    other.forEachIn(span.keys(), [&](BlockSpan part) { both.push_back(part); });
  return BlockSet(std::move(both));
}

Extent3 BlockSet::bounds() const {
  Extent3 box{};
  for (const BlockSpan& span : spans_)
    box = box.enclose(span.keys());
  return box;
}

std::int64_t BlockSet::count(const Extent3& keys) const {
  std::int64_t sum = 0;
  forEachIn(keys, [&](BlockSpan span) { sum += span.length; });
  return sum;
}

BlockSet BlockSet::dilate(Index3 layers, const Extent3& limit) const {
  BlockSet set = *this;
  for (int axis = 0; axis < 3; ++axis) {
    if (layers[axis] == 0)
      continue;
    std::vector<BlockSpan> grown;
    for (const BlockSpan& span : set.spans_) {
      const Extent3 box = span.keys().grow(Index3::along(axis, layers[axis])).intersect(limit);
      box.lineStarts().forEach([&](Index3 key) { grown.push_back({key, box.size(0)}); });
    }
    set = BlockSet(std::move(grown));
  }
  return set;
}

std::vector<BlockSpan>::const_iterator BlockSet::firstEndingAfter(Index3 key) const {
  return std::partition_point(spans_.begin(), spans_.end(),
                              [&](const BlockSpan& span) { return !(key < span.end()); });
}

} // namespace eddyline
