// Threads take tiles of the values. A tile is read in spans that each lie together in the file:
// straight to their place if they lie together there too, and else into a buffer to be reordered.
#include "Reader/Tiles.h"

#include "Platform/Vectorised.h"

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

struct Swap {
  std::uint8_t operator()(std::uint8_t word) const { return word; }
  std::uint16_t operator()(std::uint16_t word) const { return __builtin_bswap16(word); }
  std::uint32_t operator()(std::uint32_t word) const { return __builtin_bswap32(word); }
  std::uint64_t operator()(std::uint64_t word) const { return __builtin_bswap64(word); }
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
    if (nextTuple == target.strides[0] && (components == 1 || nextValue == sizeof(Word))) {
      const auto* const words = reinterpret_cast<const Word*>(tuple);
      const std::int64_t length = std::int64_t{count} * components;
      return swapped ? vectorised([&] { std::transform(words, words + length, out, Swap{}); })
                     : void(std::copy_n(words, length, out));
    }
    for (int x = 0; x < count; ++x, tuple += nextTuple)
      for (int c = 0; c < components; ++c) {
        const auto word = *reinterpret_cast<const Word*>(tuple + c * nextValue);
        *out++ = swapped ? Swap{}(word) : word;
      }
  });
}

} // namespace

Tiles::Tiles(Stored stored, FieldType type, const Extent3& wanted, const Extent3& box,
             std::byte* out, Extremes* extremes)
    : stored_(std::move(stored)), type_(type), wanted_(withComponents(wanted, type.components)),
      box_(withComponents(box, type.components)), out_(out), extremes_(extremes),
      covered_(wanted_), edge_{{std::min(wanted.size(0), 32), 1, 1, type.components}} {
  const std::array<int, 4>& order = stored_.order;
  const Extent4 all = withComponents(stored_.box, type.components);
  const std::int64_t bytes = bytesOf(type.type);
  const Layout file(all, order, bytes), target(box_, ourOrder, bytes);

  // A tile has all components, and enough of x to fill cache lines. A span has all of the file's
  // fastest axes, and a part of the next.
  const bool rowsAreSlow = file.strides[0] > bytes * type.components;
  const std::int64_t longest = std::max<std::int64_t>(
      (rowsAreSlow ? 1 << 14 : 1 << 19) / (order[0] == componentAxis ? 1 : type.components),
      16 * stored_.streams[0].grain);
  const int spanAxes = stored_.streams.size() > 1 ? 3 : 4;
  for (; last_ + 1 < spanAxes &&
         (order[last_] == componentAxis || file.strides[order[last_ + 1]] <= longest);
       ++last_) {
    const int axis = order[last_];
    covered_.lo[axis] = all.lo[axis];
    covered_.hi[axis] = all.hi[axis];
    edge_[axis] = all.size(axis);
  }
  const int cut = order[last_];
  edge_[cut] = static_cast<int>(
      std::clamp<std::int64_t>(longest / file.strides[cut], edge_[cut], covered_.size(cut)));
  isDirect_ = !stored_.swapped && covered_ == wanted_;
  for (int i = 0; i <= last_; ++i)
    if (const int axis = order[i]; edge_[axis] > 1)
      isDirect_ = isDirect_ && file.strides[axis] == target.strides[axis];
  tiles_ = Extent4::ofSize(
      Index4::generate([&](int axis) { return (covered_.size(axis) - 1) / edge_[axis] + 1; }));
}

void Tiles::read(std::int64_t number, Bytes& buffer) const {
  const std::array<int, 4>& order = stored_.order;
  Extent4 tile{covered_.lo + tiles_.point(number) * edge_, {}};
  for (int axis = 0; axis < 4; ++axis)
    tile.hi[axis] = tile.lo[axis] + std::min(edge_[axis], covered_.hi[axis] - tile.lo[axis]);
  const std::int64_t bytes = bytesOf(type_.type);
  const Layout file(withComponents(stored_.box, type_.components), order, bytes);
  const Layout buffered(tile, order, bytes), target(box_, ourOrder, bytes);
  buffer.resize(std::max<std::size_t>(buffer.size(), isDirect_ ? 0 : tile.count() * bytes));
  Extent4 spans = tile;
  for (int i = 0; i <= last_; ++i)
    spans.hi[order[i]] = spans.lo[order[i]] + 1;
  spans.forEach([&](Index4 start) {
    const std::int64_t offset = file(start), each = stored_.streams[0].size;
    stored_.streams[offset / each].read(
        offset % each, tile.size(order[last_]) * file.strides[order[last_]],
        isDirect_ ? out_ + target(start) : &buffer[buffered(start)]);
  });
  const Extent4 part = tile.intersect(wanted_);
  if (!isDirect_)
    (bytes == 1   ? reorder<std::uint8_t>
     : bytes == 2 ? reorder<std::uint16_t>
     : bytes == 4
         ? reorder<std::uint32_t>
         : reorder<std::uint64_t>)(part, buffered, buffer.data(), target, out_, stored_.swapped);
  if (extremes_ == nullptr || part.empty())
    return;

  // Finding extremes has a cost for each call, so rows that lie apart are put together first.
  const std::byte* tuples = out_ + target(part.lo);
  if (target(part.hi - Index4::filled(1)) - target(part.lo) != (part.count() - 1) * bytes) {
    buffer.resize(std::max<std::size_t>(buffer.size(), part.count() * bytes));
    Extent4 rows = part.lineStarts();
    rows.hi[componentAxis] = 1;
    std::byte* next = buffer.data();
    rows.forEach([&](Index4 start) {
      next = std::copy_n(out_ + target(start), part.size(0) * type_.sampleBytes(), next);
    });
    tuples = buffer.data();
  }
  addExtremes(type_, tuples, part.count() / type_.components, extremes_);
}

double firstValueOf(const Brick::Array& array) {
  const Extent3 first = Extent3::at({});
  const std::optional<Stored> stored = array.parts[0](first);
  if (!stored || array.form.kind == Product::texts)
    return NAN;
  return withScalar(array.form.array.spec.type, [&](auto value) {
    Bytes buffer;
    Tiles(*stored, {1, array.form.array.spec.type}, first, first,
          reinterpret_cast<std::byte*>(&value), nullptr)
        .read(0, buffer);
    return static_cast<double>(value);
  });
}

} // namespace eddyline
