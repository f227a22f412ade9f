#pragma once

#include "Grid/Buffer.h"
#include "Index/Index.h"

namespace eddyline {

/// Stands for a block that is not there.
inline constexpr int noBlock = -1;

/// Which blocks there are, and which touch. A block's number is its place in `keys`.
///
///     keys  | key 0 | key 1 | ...                         sorted, last axis most significant
///     star  | -x +x -y +y -z +z | -x +x -y +y -z +z | ...  block numbers, or noBlock
template <int Dim>
struct TopologyView {
  const Index<Dim>* keys;
  const int* star;
  int blocks;

  /// Number of the first block whose key is not below `key`.
  EDDYLINE_HD int lowerBound(Index<Dim> key) const {
    int first = 0;
    for (int last = blocks; first < last;) {
      const int middle = first + (last - first) / 2;
      if (keys[middle] < key)
        first = middle + 1;
      else
        last = middle;
    }
    return first;
  }

  EDDYLINE_HD int find(Index<Dim> key) const {
    const int block = lowerBound(key);
    return block < blocks && keys[block] == key ? block : noBlock;
  }

  /// The block across a face; `side` is 0 for the lower face and 1 for the upper.
  EDDYLINE_HD int neighbour(int block, int axis, int side) const {
    return star[std::int64_t{block} * (2 * Dim) + 2 * axis + side];
  }

  /// The block whose key is `by` from that of `block`. A search is needed only if the way there
  /// through faces is long or broken.
  EDDYLINE_HD int moved(int block, Index<Dim> by) const {
    int reached = block;
    bool direct = true;
    EDDYLINE_UNROLL
    for (int axis = 0; axis < Dim; ++axis) {
      if (by[axis] == 0)
        continue;
      direct = direct && reached != noBlock && (by[axis] == 1 || by[axis] == -1);
      if (direct)
        reached = neighbour(reached, axis, by[axis] > 0 ? 1 : 0);
    }
    return direct ? reached : find(keys[block] + by);
  }
};

/// How many blocks a box of three along each axis has. fullNeighbourNumber() numbers them.
template <int Dim>
inline constexpr int fullNeighbours = Dim == 1   ? 3
                                      : Dim == 2 ? 9
                                      : Dim == 3 ? 27
                                                 : 81;

template <int Dim>
EDDYLINE_HD constexpr int fullNeighbourNumber(Index<Dim> way) {
  int number = 0;
  for (int axis = Dim - 1; axis >= 0; --axis)
    number = 3 * number + way[axis] + 1;
  return number;
}

template <int Dim>
EDDYLINE_HD constexpr Index<Dim> fullNeighbourWay(int number) {
  Index<Dim> way{};
  for (int axis = 0; axis < Dim; ++axis, number /= 3)
    way[axis] = number % 3 - 1;
  return way;
}

namespace detail {
/// A work item is one face of a few consecutive blocks, whose neighbours are mostly consecutive.
template <int Dim>
struct FindStar {
  static constexpr int blocksPerItem = 8;

  TopologyView<Dim> topology;
  int* star;

  EDDYLINE_HD std::int64_t items() const {
    return ceilDiv<std::int64_t>(topology.blocks, blocksPerItem) * (2 * Dim);
  }

  EDDYLINE_HD void operator()(std::int64_t item) const {
    const int first = static_cast<int>(item / (2 * Dim)) * blocksPerItem;
    const int face = static_cast<int>(item % (2 * Dim));
    int next = 0; // No key before this one is still sought.
    for (int block = first; block - first < blocksPerItem && block < topology.blocks; ++block) {
      const Index<Dim> key = topology.keys[block] + Index<Dim>::along(face / 2, face % 2 * 2 - 1);
      if (next < topology.blocks && topology.keys[next] < key)
        next = topology.lowerBound(key);
      const bool found = next < topology.blocks && topology.keys[next] == key;
      star[std::int64_t{block} * (2 * Dim) + face] = found ? next++ : noBlock;
    }
  }
};

template <int Dim>
struct FindFull {
  TopologyView<Dim> topology;
  int* full;

  EDDYLINE_HD void operator()(std::int64_t entry) const {
    full[entry] =
        topology.moved(static_cast<int>(entry / fullNeighbours<Dim>),
                       fullNeighbourWay<Dim>(static_cast<int>(entry % fullNeighbours<Dim>)));
  }
};
} // namespace detail

/// Owns the keys and the neighbour table behind a TopologyView.
template <int Dim>
class Topology {
public:
  static constexpr std::size_t bytesPerBlock = sizeof(Index<Dim>) + sizeof(int) * 2 * Dim;

  Topology() = default;

  /// `keys` are sorted, distinct, and in the memory of `context`.
  template <class Context>
  Topology(const Context& context, Buffer<Index<Dim>> keys)
      : keys_(std::move(keys)), star_(context.template allocate<int>(keys_.size() * 2 * Dim)) {
    const detail::FindStar<Dim> find{view(), star_.data()};
    context.forEach(find.items(), find);
  }

  int blocks() const { return static_cast<int>(keys_.size()); }
  TopologyView<Dim> view() const { return {keys_.data(), star_.data(), blocks()}; }
  std::size_t bytes() const { return keys_.bytes() + star_.bytes() + full_.bytes(); }

  /// For each block, its neighbours by fullNeighbourNumber(). It is built on first use.
  template <class Context>
  const int* full(const Context& context) {
    if (full_.size() == 0) {
      full_ = context.template allocate<int>(keys_.size() * fullNeighbours<Dim>);
      context.forEach(full_.size(), detail::FindFull<Dim>{view(), full_.data()});
    }
    return full_.data();
  }

private:
  Buffer<Index<Dim>> keys_;
  Buffer<int> star_;
  Buffer<int> full_;
};

} // namespace eddyline
