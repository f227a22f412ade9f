// Marching cubes on bits: where the surface crosses the cubes and edges of a row of samples.
//
// A cube belongs to its lowest corner, and an edge, with the point on it, to its lower end. Only
// the active blocks, near which the criterion is on both sides of the isovalue, have rows here.
#pragma once

#include "Run/Mesh/Contourer.h"

namespace eddyline {

/// A bit for each sample of a row.
struct RowCrossings {
  std::uint16_t cubes;
  std::uint16_t edges[3];

  EDDYLINE_HD int points() const {
    return countBits(edges[0]) + countBits(edges[1]) + countBits(edges[2]);
  }

  /// A row's points go by axis, and then along the row.
  EDDYLINE_HD int pointsBefore(int axis, int x) const {
    const std::uint32_t own = axis == 0 ? edges[0] : axis == 1 ? edges[1] : edges[2];
    return (axis > 0 ? countBits(edges[0]) : 0) + (axis > 1 ? countBits(edges[1]) : 0) +
           countBits(own & ((1U << x) - 1));
  }
};

template <class BlockType>
struct Crossings {
  using Shape = BlockType;
  static constexpr int width = Shape::edge(0);
  static constexpr int rowsPerBlock = Shape::size / width;
  static constexpr int axes = activeAxes<Shape>; ///< Which is also the corners of a cell.
  /// The rows that hold the corners of a row's cubes.
  static constexpr int cornerRows = axes == 3 ? 4 : 2;

  TopologyView<3> topology;
  MaskView<Shape> valid, above, ownCubes;
  const CaseTable* cases;
  const int* active;        ///< Block numbers.
  const std::int64_t* rank; ///< For each block and then the end, the active ones before it.
  const int* near;          ///< For each active block, those around it by fullNeighbourNumber().
  RowCrossings* rows;
  const std::int64_t* firstPoint; ///< Of each row.
  const std::int64_t* firstCell;

  /// The sample `by` from the first of a row, at most one block away.
  __attribute__((always_inline)) EDDYLINE_HD Slot from(std::int64_t row, Index3 by) const {
    const Index3 at = Shape::local(static_cast<int>(row % rowsPerBlock) * width) + by;
    return {near[row / rowsPerBlock * fullNeighbours<3> + fullNeighbourNumber(Shape::keyOf(at))],
            Shape::offsetOf(at)};
  }

  /// The number of a slot's row; -1 if its block is missing or not active.
  EDDYLINE_HD std::int64_t rowOf(Slot slot) const {
    const bool isActive = slot.block != noBlock && rank[slot.block + 1] > rank[slot.block];
    return isActive ? rank[slot.block] * rowsPerBlock + slot.offset / width : -1;
  }

  /// The bits of corner row y + 2z, and of the sample after it.
  EDDYLINE_HD std::uint32_t corners(MaskView<Shape> mask, std::int64_t row, int which) const {
    return mask.bits(from(row, {{0, which & 1, which >> 1}}), width) |
           mask.bits(from(row, {{width, which & 1, which >> 1}}), 1) << width;
  }

  EDDYLINE_HD void findCubes(std::int64_t row) const {
    std::uint32_t usable = ownCubes.bits(from(row, {}), width);
    std::uint32_t any = 0;
    std::uint32_t all = ~0U;
    EDDYLINE_UNROLL
    for (int which = 0; which < cornerRows; ++which) {
      const std::uint32_t there = corners(valid, row, which);
      const std::uint32_t high = corners(above, row, which);
      usable &= there & there >> 1;
      any |= high | high >> 1;
      all &= high & high >> 1;
    }
    rows[row].cubes = static_cast<std::uint16_t>(usable & any & ~all);
  }

  /// After findCubes() for all rows. An edge has a point only if a cube beside it uses that.
  EDDYLINE_HD void findEdges(std::int64_t row) const {
    std::uint32_t ahead[4] = {}; // The cubes that start at each sample, in the rows below this one.
    std::uint32_t around[4] = {}; // The cubes that start or end there.
    EDDYLINE_UNROLL
    for (int which = 0; which < cornerRows; ++which) {
      const auto cubes = [&](int x) {
        const std::int64_t other = rowOf(from(row, {{x, -(which & 1), -(which >> 1)}}));
        return other < 0 ? 0U : rows[other].cubes;
      };
      ahead[which] = cubes(0);
      around[which] = ahead[which] | ahead[which] << 1 | cubes(-width) >> (width - 1);
    }
    const std::uint32_t own = corners(above, row, 0);
    const std::uint32_t inRow = (1U << width) - 1;
    rows[row].edges[0] = (own ^ own >> 1) & (ahead[0] | ahead[1] | ahead[2] | ahead[3]);
    rows[row].edges[1] = (own ^ corners(above, row, 1)) & (around[0] | around[2]) & inRow;
    rows[row].edges[2] =
        axes == 3 ? (own ^ corners(above, row, 2)) & (around[0] | around[1]) & inRow : 0;
  }

  /// Calls `visit(x, case)` for each crossed cube of a row.
  template <class F>
  EDDYLINE_HD void forEachCube(std::int64_t row, F visit) const {
    if (rows[row].cubes == 0)
      return;
    std::uint32_t high[4] = {};
    EDDYLINE_UNROLL
    for (int which = 0; which < cornerRows; ++which)
      high[which] = corners(above, row, which);
    for (std::uint32_t left = rows[row].cubes; left != 0; left &= left - 1) {
      const int x = lowestBit(left);
      visit(x, (high[0] >> x & 3) | (high[1] >> x & 3) << 2 | (high[2] >> x & 3) << 4 |
                   (high[3] >> x & 3) << 6);
    }
  }

  EDDYLINE_HD int cells(std::int64_t row) const {
    int count = 0;
    forEachCube(row, [&](int, std::uint32_t number) { count += cases->cells[number]; });
    return count;
  }

  /// Writes the points of a row's cell `number`.
  EDDYLINE_HD void writeCell(std::int64_t row, int number, bool reversed, std::int64_t* out) const {
    int cube = 0;
    const std::uint8_t* edges = nullptr;
    forEachCube(row, [&](int x, std::uint32_t kind) {
      if (number >= 0 && number < cases->cells[kind]) {
        cube = x;
        edges = cases->edges[kind] + number * axes;
      }
      number -= cases->cells[kind];
    });
    for (int i = 0; i < axes; ++i) {
      const int edge = edges[i];
      const Slot start = from(row, {{cube + (edge & 1), edge >> 1 & 1, edge >> 2 & 1}});
      const std::int64_t holder = rowOf(start);
      out[reversed ? axes - 1 - i : i] =
          firstPoint[holder] + rows[holder].pointsBefore(edge >> 3, start.offset % width);
    }
  }
};

} // namespace eddyline
