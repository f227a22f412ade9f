// Threads take tiles of the values. A tile is read in spans that each lie together in the file:
// straight to their place if they lie together there too, and else into a buffer to be reordered.
#include "Reader/Brick.h"

#include "Grid/Threads.h"

#include <cstring>

namespace eddyline {
namespace {

using Index4 = Index<4>;
using Extent4 = CartesianExtent<4>;
using Strides = std::array<std::int64_t, 4>;

constexpr int componentAxis = 3;
constexpr std::array<int, 4> ourOrder{componentAxis, 0, 1, 2};

Extent4 withComponents(const Extent3& box, int components) {
  return {{{box.lo[0], box.lo[1], box.lo[2], 0}}, {{box.hi[0], box.hi[1], box.hi[2], components}}};
}

/// The byte offsets in a box of values that is stored without gaps.
struct Layout {
  Index4 first;
  Strides strides{};

  Layout(const Extent4& box, const std::array<int, 4>& order, std::int64_t bytes) : first(box.lo) {
    for (const int axis : order)
      strides[axis] = std::exchange(bytes, bytes * box.size(axis));
  }

  std::int64_t operator()(Index4 at) const {
    std::int64_t offset = 0;
    for (int axis = 0; axis < 4; ++axis)
      offset += (std::int64_t{at[axis]} - first[axis]) * strides[axis];
    return offset;
  }
};

template <class Word>
void reorder(const Extent4& box, const Layout& source, const std::byte* from, const Layout& target,
             std::byte* to, bool swapped) {
  Extent4 rows = box.lineStarts();
  rows.hi[componentAxis] = 1;
  const int count = box.size(0), components = box.size(componentAxis);
  const std::int64_t nextTuple = source.strides[0], nextValue = source.strides[componentAxis];
  rows.forEach([&](Index4 start) {
    const std::byte* tuple = from + source(start);
    auto* out = reinterpret_cast<Word*>(to + target(start));
    if (!swapped && nextTuple == target.strides[0] &&
        (components == 1 || nextValue == sizeof(Word)))
      return void(std::memcpy(out, tuple, count * nextTuple));
    for (int x = 0; x < count; ++x, tuple += nextTuple)
      for (int c = 0; c < components; ++c) {
        const auto word = *reinterpret_cast<const Word*>(tuple + c * nextValue);
        *out++ = swapped ? __builtin_bswap64(word) >> (64 - 8 * sizeof word) : word;
      }
  });
}

} // namespace

void gather(const Stored& stored, FieldType type, const Extent3& box, std::byte* out, int threads,
            const std::function<void(double)>& advance) {
  const Extent4 all = withComponents(stored.box, type.components);
  const Extent4 wanted = withComponents(stored.box.intersect(box), type.components);
  const std::int64_t bytes = bytesOf(type.type);
  const Layout file(all, stored.order, bytes);
  const Layout target(withComponents(box, type.components), ourOrder, bytes);

  // A tile has all components, and enough of x to fill cache lines. A span has all of the file's
  // fastest axes, and a part of the next.
  Index4 edge{{std::min(wanted.size(0), 32), 1, 1, type.components}};
  const bool rowsAreSlow = file.strides[0] > bytes * type.components;
  const std::int64_t longest = std::max<std::int64_t>(
      (rowsAreSlow ? 1 << 14 : 1 << 19) / (stored.order[0] == componentAxis ? 1 : type.components),
      16 * stored.streams[0].grain);
  const int spanAxes = stored.streams.size() > 1 ? 3 : 4;
  Extent4 covered = wanted;
  int last = 0;
  for (; last + 1 < spanAxes &&
         (stored.order[last] == componentAxis || file.strides[stored.order[last + 1]] <= longest);
       ++last) {
    const int axis = stored.order[last];
    covered.lo[axis] = all.lo[axis];
    covered.hi[axis] = all.hi[axis];
    edge[axis] = all.size(axis);
  }
  const int cut = stored.order[last];
  edge[cut] = static_cast<int>(
      std::clamp<std::int64_t>(longest / file.strides[cut], edge[cut], covered.size(cut)));
  bool isDirect = !stored.swapped && covered == wanted;
  for (int i = 0; i <= last; ++i)
    if (const int axis = stored.order[i]; edge[axis] > 1)
      isDirect = isDirect && file.strides[axis] == target.strides[axis];

  const Extent4 tiles = Extent4::ofSize(
      Index4::generate([&](int axis) { return (covered.size(axis) - 1) / edge[axis] + 1; }));
  std::vector<std::vector<std::byte>> buffers(threads);
  const auto readTile = [&](std::int64_t number, int seat) {
    if (seat == 0)
      advance(static_cast<double>(number) / static_cast<double>(tiles.count()));
    Extent4 tile{covered.lo + tiles.point(number) * edge, {}};
    for (int axis = 0; axis < 4; ++axis)
      tile.hi[axis] = tile.lo[axis] + std::min(edge[axis], covered.hi[axis] - tile.lo[axis]);
    const Layout buffer(tile, stored.order, bytes);
    buffers[seat].resize(isDirect ? 0 : tile.count() * bytes);
    Extent4 spans = tile;
    for (int i = 0; i <= last; ++i)
      spans.hi[stored.order[i]] = spans.lo[stored.order[i]] + 1;
    spans.forEach([&](Index4 start) {
      const std::int64_t offset = file(start), each = stored.streams[0].size;
      stored.streams[offset / each].read(offset % each, tile.size(cut) * file.strides[cut],
                                         isDirect ? out + target(start)
                                                  : &buffers[seat][buffer(start)]);
    });
    const auto copy = bytes == 1   ? reorder<std::uint8_t>
                      : bytes == 2 ? reorder<std::uint16_t>
                      : bytes == 4 ? reorder<std::uint32_t>
                                   : reorder<std::uint64_t>;
    if (!isDirect)
      copy(tile.intersect(wanted), buffer, buffers[seat].data(), target, out, stored.swapped);
  };
  // Threads that are far apart do not wait for each other's page faults.
  parallelForSeats(threads, tiles.count(), readTile);
}

} // namespace eddyline
