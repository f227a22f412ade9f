// Inserting samples from inside a kernel.
//
// An insert buffer is a small grid of its own, whose blocks a hash table hands out. Duplicates
// merge there as they arrive, so flushing sorts only keys of blocks, and never samples.
#pragma once

#include "Grid/Reduction.h"
#include "Grid/SparseGrid.h"

namespace eddyline {

/// Coordinates lie in [-coordinateLimit, coordinateLimit), so that adding two cannot overflow.
inline constexpr int coordinateLimit = 1 << 29;

/// A kernel's handle for inserting samples into an InsertBuffer. It is passed by value.
template <class View>
struct Inserter {
  using Shape = typename View::Shape;
  using Point = typename View::Point;
  using Values = typename View::Values;

  enum Entry : int { vacant = -1, busy = -2, refused = -3 };
  struct Tally {
    int blocks; ///< More than the capacity once the buffer is full.
    int outOfRange;
  };

  View staged; ///< The buffer as a grid, with unsorted keys and as many blocks as its capacity.
  Point* keys;
  int* table;
  std::uint32_t lastEntry;
  Tally* tally;
  Reductions<typename View::Fields> reductions;
  Values background; ///< The grid's background, for inserting samples that start with it.

  /// A sample that is new to the grid gets the padding flag that it is inserted with.
  EDDYLINE_HD void insert(Point sample, const Values& values, bool padding = false) const {
    insertAt({block(Shape::keyOf(sample)), Shape::offsetOf(sample)}, values, padding);
  }

  /// Inserts all samples of a block, on the calling thread.
  EDDYLINE_HD void insertBlock(Point key, const Values& values, bool padding = false) const {
    const int number = block(key);
    for (int offset = 0; offset < Shape::size; ++offset)
      insertAt({number, offset}, values, padding);
  }

  /// The buffer's block for a key, for insertAt(); noBlock if the buffer is full.
  EDDYLINE_HD int block(Point key) const {
    std::uint32_t hash = 0;
    bool inRange = true;
    for (int axis = 0; axis < Shape::dim; ++axis) {
      hash = (hash ^ hash >> 15 ^ static_cast<std::uint32_t>(key[axis])) * 0x9e3779b1U;
      const int limit = coordinateLimit / Shape::edge(axis);
      inRange = inRange && key[axis] >= -limit && key[axis] < limit;
    }
    if (!inRange) {
      atomic::store(&tally->outOfRange, 1);
      return noBlock;
    }
    for (hash ^= hash >> 16;;) {
      int* const entry = table + (hash & lastEntry);
      const int number = atomic::acquire(entry);
      if (number == vacant && atomic::compareAndSwap<int>(entry, vacant, busy) == vacant)
        claim(entry, key);
      else if (number == refused)
        return noBlock;
      else if (number >= 0 && keys[number] == key)
        return number;
      else if (number >= 0)
        ++hash;
    }
  }

  EDDYLINE_HD void insertAt(Slot slot, const Values& values, bool padding = false) const {
    if (!staged.inRange(slot, -1) || slot.block == noBlock)
      return;
    const bool first =
        (atomic::setBits(staged.existing.word(slot), bitOf(slot)) & bitOf(slot)) == 0;
    if (first && padding)
      atomic::setBits(staged.padded.word(slot), bitOf(slot));
    View::Fields::forEach([&](auto field, int number) {
      const Reduce how = reductions.of[number];
      for (int c = 0; c < decltype(field)::components; ++c) {
        auto& held = staged.values.at(slot.block, slot.offset).components(field)[c];
        const auto value = values.components(field)[c];
        if (how != Reduce::keep && how != Reduce::replace)
          atomic::update(&held, [&](auto old) { return reduced(how, old, value); });
        else if (first)
          held = value;
      }
    });
  }

private:
  EDDYLINE_HD void claim(int* entry, Point key) const {
    const int number = atomic::add(&tally->blocks, 1);
    if (number < staged.topology.blocks)
      keys[number] = key;
    atomic::release(entry, number < staged.topology.blocks ? number : refused);
  }
};

namespace detail {
template <class Context, class View>
void clearInserts(const Context& context, const Inserter<View>& inserter, int blocks) {
  context.forEach(std::int64_t{inserter.lastEntry} + 1, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    inserter.table[i] = Inserter<View>::vacant;
    if (i == 0)
      *inserter.tally = {};
  });
  const View staged = inserter.staged;
  context.forEach(std::int64_t{blocks} * View::Shape::size, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Slot slot = View::slotAt(i);
    staged.values.at(slot.block, slot.offset) = staged.background;
    if (slot.offset % 32 == 0)
      *staged.existing.word(slot) = *staged.padded.word(slot) = 0;
  });
}

template <class Context, class View>
void mergeInserts(const Context& context, const Inserter<View>& inserter, int blocks,
                  const View& grid) {
  const View staged = inserter.staged;
  const Buffer<int> buffer = context.template allocate<int>(blocks);
  int* const targets = buffer.data();
  context.forEach(blocks, [=] EDDYLINE_LAMBDA(std::int64_t block) {
    targets[block] = grid.topology.find(inserter.keys[block]);
  });
  context.forEach(std::int64_t{blocks} * View::Shape::size, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Slot from = View::slotAt(i);
    if (!staged.existing[from])
      return;
    const Slot to{targets[from.block], from.offset};
    const auto held = grid.values.at(to.block, to.offset);
    const typename View::Values added = staged.values.at(from.block, from.offset);
    held =
        grid.existing[to] ? inserter.reductions.merge(typename View::Values(held), added) : added;
  });
  constexpr int words = View::Shape::maskWords;
  context.forEach(std::int64_t{blocks} * words, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Slot to{targets[i / words], static_cast<int>(i % words) * 32};
    *grid.padded.word(to) |= staged.padded.words[i] & ~*grid.existing.word(to);
    *grid.existing.word(to) |= staged.existing.words[i];
  });
}
} // namespace detail

/// Holds what kernels insert, in up to `capacity` different blocks, until it is flushed.
///
/// Inserts between two flushes have no order: of duplicates, `keep` and `replace` take any one (the
/// same for all such fields), and a sum of floats may round differently each time.
template <class Grid>
class InsertBuffer {
public:
  using View = Inserter<typename Grid::View>;
  using Rules = Reductions<typename Grid::View::Fields>;

  /// The grid must outlive the buffer.
  InsertBuffer(Grid& grid, std::int64_t capacity, const Rules& reductions = {})
      : grid_(grid), reductions_(reductions),
        neutral_(reductions.template neutral<typename Grid::Values>()) {
    if (capacity < 0 || capacity > coordinateLimit)
      fail("An insert buffer cannot hold ", capacity, " blocks. Give it from 0 to 2^29.");
    std::size_t entries = 2;
    while (entries < 2 * static_cast<std::size_t>(capacity))
      entries *= 2;
    const auto& context = grid.context();
    keys_ = context.template allocate<typename Grid::Point>(capacity);
    table_ = context.template allocate<int>(entries);
    tally_ = context.template allocate<typename View::Tally>(1);
    masks_ = context.template allocate<std::uint32_t>(2 * capacity * Grid::Shape::maskWords);
    values_ = typename Grid::Array(context, capacity * Grid::Shape::size);
    detail::clearInserts(context, view(), static_cast<int>(capacity));
  }

  View view() const {
    return {{{keys_.data(), nullptr, static_cast<int>(keys_.size())},
             {masks_.data()},
             {masks_.data() + masks_.size() / 2},
             values_.view(),
             neutral_},
            keys_.data(),
            table_.data(),
            static_cast<std::uint32_t>(table_.size() - 1),
            tally_.data(),
            reductions_,
            grid_.view().background};
  }

  /// Moves the samples into the grid, and empties the buffer. Throws if the buffer was too small or
  /// a coordinate too large, and the grid then gets none of the samples.
  void flush() {
    const auto& context = grid_.context();
    values_.check(context);
    const typename View::Tally tally = context.read(tally_.data());
    const int blocks = smaller(tally.blocks, static_cast<int>(keys_.size()));
    if (tally.blocks == blocks && tally.outOfRange == 0) {
      grid_.addBlocks(keys_.data(), blocks);
      detail::mergeInserts(context, view(), blocks, grid_.view());
    }
    detail::clearInserts(context, view(), blocks);
    if (tally.outOfRange != 0)
      fail("A sample's coordinate lies outside the range from -2^29 to 2^29. None was inserted.");
    if (tally.blocks > blocks)
      fail("The insert buffer is full: it holds ", blocks, " blocks, and at least ", tally.blocks,
           " were needed. The grid is unchanged. Insert again through a larger buffer.");
  }

private:
  Grid& grid_;
  Rules reductions_;
  typename Grid::Values neutral_;
  Buffer<typename Grid::Point> keys_;
  Buffer<int> table_;
  Buffer<typename View::Tally> tally_;
  Buffer<std::uint32_t> masks_;
  typename Grid::Array values_;
};

} // namespace eddyline
