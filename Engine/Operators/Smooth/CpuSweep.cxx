#include "Operators/Smooth/Ranks.h"
#include "Platform/Vectorised.h"

#include <numeric>

namespace eddyline {
namespace {

/// Makes a RankedTile, and holds its memory.
template <class Shape, class Real>
class Ranking {
public:
  explicit Ranking(WindowTile<Shape, Real> tile) : tile_(tile) {}

  bool allValid() const { return static_cast<int>(sorted_.size()) == tile_.count(); }

  RankedTile<Shape, Real> update() {
    RankedTile<Shape, Real> ranked{tile_};
    items_.resize(tile_.count());
    Item* next = items_.data();
    const Real* value = tile_.values;
    Extent3::ofSize(ranked.size).lineStarts().forEach([&](Index3 start) {
      for (int x = 0, first = ranked.layersOf(start); x < ranked.size[0]; ++x, ++value) {
        const auto bits = bitCast<Bits>(*value);
        *next = {bits ^ (bits >= sign ? ~Bits{0} : sign), first + x};
        next += isFinite(*value) ? 1 : 0;
      }
    });
    items_.resize(next - items_.data());
    sort();
    sorted_.resize(items_.size());
    sets_.assign((ranked.layers + ranked.slabs) * ranked.words, 0);
    ranked.sorted = sorted_.data();
    ranked.sets = sets_.data();
    for (int rank = 0, count = static_cast<int>(items_.size()); rank < count; ++rank) {
      const Item item = items_[rank];
      sorted_[rank] = bitCast<Real>(item.key ^ (item.key >= sign ? sign : ~Bits{0}));
      ranked.add(rank, item.layers, [](std::uint32_t& word, auto bit) { word |= bit; });
    }
    for (int slab = 0; slab < ranked.slabs; ++slab)
      for (int word = 0; word < ranked.words; ++word)
        ranked.joinLayers(slab, word);
    return ranked;
  }

private:
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  static constexpr Bits sign = ~(~Bits{0} >> 1);
  struct Item {
    Bits key; ///< The value's bits, changed so that keys sort as values do.
    int layers;
  };

  /// Sorts the items by one byte after another, which is several times as fast as comparing.
  void sort() {
    spare_.resize(items_.size());
    std::uint16_t next[sizeof(Bits)][257] = {};
    for (const Item& item : items_)
      for (unsigned byte = 0; byte < sizeof(Bits); ++byte)
        ++next[byte][(item.key >> 8 * byte & 255) + 1];
    for (unsigned byte = 0; byte < sizeof(Bits); ++byte) {
      std::partial_sum(next[byte], next[byte] + 256, next[byte]);
      Item* const out = spare_.data();
      for (const Item item : items_)
        out[next[byte][item.key >> 8 * byte & 255]++] = item;
      items_.swap(spare_);
    }
  }

  WindowTile<Shape, Real> tile_;
  std::vector<Item> items_, spare_;
  std::vector<Real> sorted_;
  std::vector<std::uint32_t> sets_;
};

template <class Shape, class Real>
void smoothWindows(const WindowStencil& stencil, const StageArgs& args) {
  constexpr int width = Shape::edge(0);
  WindowTile<Shape, Real> tile{nullptr, stencil.radius};
  std::vector<Real> memory(tile.count());
  tile.values = memory.data();
  Ranking<Shape, Real> ranking(tile);
  for (int block = args.firstBlock; block < args.firstBlock + args.blocks; ++block) {
    int near[fullNeighbours<3>];
    for (int number = 0; number < fullNeighbours<3>; ++number) {
      const Index3 way = fullNeighbourWay<3>(number);
      near[number] = Extent3::at({}).grow(stencil.radius).contains(way)
                         ? args.topology.moved(block, way)
                         : noBlock;
    }
    for (int c = 0; c < args.input.components; ++c) {
      for (int row = 0; row < tile.rows(); ++row)
        tile.loadRow(args, near, c, row, stencil.median);
      const auto ranked =
          stencil.median && !tile.isSmall() ? ranking.update() : RankedTile<Shape, Real>{tile};
      for (int offset = 0; offset < Shape::size; offset += width) {
        Values<Real, width> row;
        if (!stencil.median) {
          row = tile.template correlate<width>(offset, args.table<Real>(stencil.weights));
        } else if (tile.isSmall()) {
          const Real* const corner = tile.cornerOf(offset);
          vectorised([&] {
#pragma GCC ivdep
            for (int x = 0; x < width; ++x)
              row[x] = tile.smallMedian(corner + x);
          });
        } else {
          vectorised([&] { // Lets the compiler use the instruction that counts bits.
            for (int x = 0; x < width; ++x)
              row[x] = ranked.median(offset + x, ranking.allValid());
          });
        }
        for (int x = 0; x < width; ++x)
          writeSmoothed<Shape>(args, {block, offset + x}, c, row[x]);
      }
    }
  }
}

template <class Line>
void smoothLines(const LineStencil& stencil, const StageArgs& args, int block) {
  using Shape = typename Line::Shape;
  constexpr int most = LineStencil::margin / Line::edge;
  const int reach = ceilDiv(stencil.radius, Line::edge);
  int sources[2 * most + 1];
  bool any = false;
  for (int away = -reach; away <= reach; ++away) {
    const int source = args.topology.moved(block, Index3::along(Line::axis, away));
    const bool adds =
        source != noBlock && (!stencil.first || MaskView<Shape>{args.valid}.count(source) > 0);
    sources[most + away] = adds ? source : noBlock;
    any = any || adds;
  }
  // A line of the last stage matters only if it has a valid sample, and one of an earlier stage
  // only if any weight is within its reach.
  for (int number = 0; number < Line::lines; ++number) {
    const Line line = Line::at(stencil, args, block, number);
    bool matters = stencil.last && !Line::isEmpty(line.validityOf(block));
    for (int away = -reach; away <= reach && any && !stencil.last && !matters; ++away)
      matters =
          sources[most + away] != noBlock && !Line::isEmpty(line.weightsOf(sources[most + away]));
    if (matters)
      line.run([&](int away) { return sources[most + away]; });
    else
      for (int c = 0; c < args.loaded.components; ++c)
        line.write(c, {}, {});
  }
}

} // namespace

void sweep(const HostContext&, const LineStencil& stencil, const StageArgs& args) {
  withLine(stencil, args, [&](auto* type) {
    for (int block = args.firstBlock; block < args.firstBlock + args.blocks; ++block)
      smoothLines<std::remove_pointer_t<decltype(type)>>(stencil, args, block);
  });
}

void sweep(const HostContext&, const WindowStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    smoothWindows<decltype(shape), decltype(real)>(stencil, args);
  });
}

} // namespace eddyline
