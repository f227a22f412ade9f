// Contours the cells of a mesh that is no lattice, whatever their shape.
//
// The surface crosses each polygon in strokes from edge to edge, which both cells at a face find
// alike. In a sheet the strokes are the result. In a volume they make loops, and those are filled.
#pragma once

#include "Grid/Select.h"
#include "Run/Mesh/ChunkedContourer.h"
#include "Run/Mesh/Firsts.h"
#include "Run/Mesh/PointValues.h"

namespace eddyline {

/// An edge is its point below the isovalue in the high half, and the one above in the low half.
struct Stroke {
  std::uint64_t from, to;
};

struct StrokeFinder {
  SurfaceCells cells;
  const std::uint32_t* valid; ///< Null unless the cells are samples.
  const std::uint8_t* sides;  ///< The Side of each point.

  EDDYLINE_HD bool isCut(std::int64_t cell) const {
    int found = 0;
    for (const int corner : cells.corners[cell])
      found |= 1 << sides[pointOf(corner)];
    return found == (1 << sideBelow | 1 << sideAbove) &&
           (valid == nullptr || hasBit(valid, static_cast<int>(cell)));
  }

  /// A stroke cuts off each row of corners that are above. In a volume that is not inverted, the
  /// loops run anticlockwise as seen from below the isovalue.
  template <class F>
  EDDYLINE_HD void forEach(int cell, F visit) const {
    Cell{cells.heads[cell].kind, cells.corners[cell]}.forEachPolygon([&](const Polygon& polygon) {
      const auto edge = [&](int below, int above) {
        return static_cast<std::uint64_t>(polygon[below]) << 32 | polygon[above];
      };
      for (int first = 0; first < polygon.size; ++first) {
        if (sides[polygon[first]] == sideAbove || sides[polygon[first + 1]] == sideBelow)
          continue;
        int last = (first + 1) % polygon.size;
        while (sides[polygon[last + 1]] == sideAbove)
          last = (last + 1) % polygon.size;
        visit(Stroke{edge(first, first + 1), edge(last + 1, last)});
      }
    });
  }
};

/// Sorts a cell's strokes into loops. A stroke that makes a triangle with the start of its loop
/// gets the number of that start as its apex, and the others get -1.
EDDYLINE_HD void makeLoops(Stroke* strokes, std::int64_t* apexes, std::int64_t first,
                           std::int64_t end) {
  for (std::int64_t i = first, start = first; i < end; ++i) {
    std::int64_t next = strokes[i].to == strokes[start].from ? end : i + 1;
    while (next < end && strokes[next].from != strokes[i].to)
      ++next;
    apexes[i] = i > start && strokes[i].to != strokes[start].from ? start : -1;
    if (next == end) {
      start = i + 1;
      continue;
    }
    const Stroke following = strokes[next];
    strokes[next] = strokes[i + 1];
    strokes[i + 1] = following;
  }
}

template <class Context>
class CellContourer : public ChunkedContourer<Context> {
public:
  using Part = Contourer::Part;

  CellContourer(const Context& context, const ContourSetup& setup, const PassFields& pass)
      : Base(context, setup, pass), values_{pass.graph,    pass.valid, pass.fields[setup.criterion],
                                            setup.normals, false,      nullptr,
                                            nullptr} {
    for (const ContourSetup::Array& array : setup.arrays)
      values_.detectsFillValues = values_.detectsFillValues || array.mayHaveFillValues;
    if (pass.graph.ofCells)
      takeCriterionToPoints();
  }

  Part find(double isovalue) override {
    isovalue_ = isovalue;
    findStrokes();
    const auto ends = 2 * static_cast<std::int64_t>(strokes_.size());
    const auto* const edges = reinterpret_cast<const std::uint64_t*>(strokes_.data());
    points_ = findFirsts(context_, edges, ends);
    std::int64_t* const points = points_.data();
    const Ranges firsts =
        makeRanges(context_, ends, [=] EDDYLINE_LAMBDA(std::int64_t i) { return points[i] == i; });
    const std::int64_t* const numbers = firsts.starts.data();
    edges_ = context_.template allocate<std::uint64_t>(firsts.total);
    std::uint64_t* const distinct = edges_.data();
    context_.forEach(ends, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      if (points[i] == i)
        distinct[numbers[i]] = edges[i];
      points[i] = numbers[points[i]];
    });
    const std::int64_t* const apexes = apexes_.data();
    cells_ = select<std::int64_t>(
        context_, ends / 2, [=] EDDYLINE_LAMBDA(std::int64_t i) { return apexes[i] >= 0; },
        [] EDDYLINE_LAMBDA(std::int64_t i) { return i; });
    return end_ = {{}, firsts.total, static_cast<std::int64_t>(cells_.size())};
  }

  /// Points do not go by blocks here, so each part just has the next few, and a share of the cells.
  std::vector<Part> parts() const override {
    std::vector<Part> all;
    const std::int64_t count = ceilDiv(end_.firstPoint, partSize);
    for (std::int64_t i = 0; i < count; ++i)
      all.push_back(
          {Index3::along(0, static_cast<int>(i)), i * partSize, end_.firstCell * i / count});
    return all;
  }

  // The rest is public only because nvcc allows lambdas in no other methods.

  void takeCriterionToPoints() {
    slopes_ = context_.template allocate<Vector<double>>(pass_.graph.samples);
    atPoints_ = context_.template allocate<double>(pass_.graph.cells.pointCount);
    values_.slopes = slopes_.data();
    values_.atPoints = atPoints_.data();
    const PointValues values = values_;
    context_.forEach(slopes_.size(), [=] EDDYLINE_LAMBDA(std::int64_t cell) {
      if (hasBit(values.valid, static_cast<int>(cell)))
        values.slopes[cell] = values.slopeAt({values.criterion}, static_cast<int>(cell));
    });
    context_.forEach(atPoints_.size(), [=] EDDYLINE_LAMBDA(std::int64_t point) {
      values.atPoints[point] = values.endAt(static_cast<int>(point)).value;
    });
  }

  void findStrokes() {
    const PointValues values = values_;
    const GraphView& graph = pass_.graph;
    const double isovalue = isovalue_;
    const bool isBelow = setup_.insideIsBelow, isSheet = graph.dimension == 2;
    const auto buffer = context_.template allocate<std::uint8_t>(graph.cells.pointCount);
    std::uint8_t* const sides = buffer.data();
    context_.forEach(buffer.size(), [=] EDDYLINE_LAMBDA(std::int64_t point) {
      const double value = values.criterionAt(static_cast<int>(point));
      // The isovalue itself is outside.
      sides[point] = value != value                                       ? noSide
                     : value > isovalue || (isBelow && value == isovalue) ? sideAbove
                                                                          : sideBelow;
    });

    const StrokeFinder finder{graph.cells, graph.ofCells ? pass_.valid : nullptr, sides};
    const Buffer<int> cut = select<int>(
        context_, graph.dimension > 1 ? graph.cells.count : 0,
        [=] EDDYLINE_LAMBDA(std::int64_t cell) { return finder.isCut(cell); },
        [] EDDYLINE_LAMBDA(std::int64_t cell) { return static_cast<int>(cell); });
    const int* const cells = cut.data();
    const Ranges ranges = makeRanges(context_, cut.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      int count = 0;
      finder.forEach(cells[i], [&](Stroke) { ++count; });
      return count;
    });
    strokes_ = context_.template allocate<Stroke>(ranges.total);
    apexes_ = context_.template allocate<std::int64_t>(ranges.total);
    Stroke* const strokes = strokes_.data();
    std::int64_t* const apexes = apexes_.data();
    const std::int64_t* const starts = ranges.starts.data();
    context_.forEach(cut.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const bool turns = isBelow != (finder.cells.heads[cells[i]].isInverted && !isSheet);
      std::int64_t next = starts[i];
      finder.forEach(cells[i], [&](Stroke stroke) {
        apexes[next] = 0;
        strokes[next++] = turns ? Stroke{stroke.to, stroke.from} : stroke;
      });
      if (!isSheet)
        makeLoops(strokes, apexes, starts[i], next);
    });
  }

  void writePoints(const PointArrays& arrays, std::uint16_t* edgeCodes, std::int64_t first,
                   std::int64_t count) const override {
    const PointValues values = values_;
    const std::uint64_t* const edges = edges_.data() + first;
    const double isovalue = isovalue_;
    context_.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const auto low = static_cast<int>(edges[i] >> 32), high = static_cast<int>(edges[i]);
      arrays.write(i, isovalue, values.endAt(low), values.endAt(high),
                   [&](const FieldRef& field, int c) {
                     return Values<double, 2>{
                         {values.valueAt(field, c, low), values.valueAt(field, c, high)}};
                   });
      if (edgeCodes != nullptr)
        edgeCodes[i] = static_cast<std::uint16_t>((first + i) % partSize);
    });
  }

  void writeCells(std::int64_t* corners, std::int64_t first, std::int64_t count) const override {
    const std::int64_t *const cells = cells_.data() + first, *const points = points_.data(),
                              *const apexes = apexes_.data();
    const int size = pass_.graph.dimension;
    context_.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      for (int corner = 0; corner < size; ++corner)
        corners[i * size + corner] =
            points[corner < 2 ? 2 * cells[i] + corner : 2 * apexes[cells[i]]];
    });
  }

private:
  using Base = ChunkedContourer<Context>;
  using Base::context_, Base::setup_, Base::pass_, Base::end_;

  static constexpr std::int64_t partSize = 1024;

  PointValues values_;
  Buffer<Vector<double>> slopes_;
  Buffer<double> atPoints_;
  Buffer<Stroke> strokes_;
  Buffer<std::int64_t> apexes_; ///< For each stroke.
  Buffer<std::int64_t> points_; ///< For each end of each stroke, the surface's point.
  Buffer<std::uint64_t> edges_; ///< For each of those points.
  Buffer<std::int64_t> cells_;  ///< The stroke of each triangle or line.
  double isovalue_ = 0;
};

} // namespace eddyline
