#include "Run/Mesh/Stitches.h"

#include "Domain/BoxTree.h"
#include "Grid/Threads.h"

#include <deque>

namespace eddyline {
namespace {

using Edge = Stitches::Edge;

/// One polygon of the surface within a cube. No point is the same as the one before it.
struct Polygon {
  struct Point {
    Edge edge;
    int faces; ///< A bit for each face of the cube that the point lies in.
  };
  Point points[12] = {};
  int size = 0;

  void add(const Edge& edge, int faces) {
    if (size == 0 || points[size - 1].edge != edge)
      points[size++] = {edge, 0};
    points[size - 1].faces |= faces;
  }

  /// Takes a loop that has each point once out of the polygon. There are several only around a
  /// point sample whose part of the cells is no box.
  Polygon takeLoop() {
    if (size > 1 && points[size - 1].edge == points[0].edge)
      points[0].faces |= points[--size].faces;
    Polygon loop;
    for (Point* again = points; again != points + size; ++again)
      for (Point* first = points; first != again; ++first)
        if (first->edge == again->edge) {
          loop.size = static_cast<int>(std::copy(first, again, loop.points) - loop.points);
          size = static_cast<int>(std::copy(again, points + size, again - loop.size) - points);
          return loop;
        }
    return std::exchange(*this, loop);
  }

  /// Rotates the points until no diagonal from the first lies in a face of the cube, where the next
  /// cube could have the same diagonal.
  void chooseApex() {
    const auto inFace = [&](const Point& point) { return (point.faces & points[0].faces) != 0; };
    for (int turns = 0;
         size > 3 && turns < size && std::any_of(points + 2, points + size - 1, inFace); ++turns)
      std::rotate(points, points + 1, points + size);
  }
};

template <class Shape>
class SeamFinder {
public:
  SeamFinder(const ContourSetup& setup, const Mapping& mapping, const std::vector<RimBlock>& all)
      : setup_(setup), mapping_(mapping.view([](const auto& table) { return table.data(); })),
        regions_(setup.levels.regions, [](const Levels::Region& r) { return Box::of(r.box); }),
        finer_(setup.levels.finerCubes, Box::of) {
    for (const RimBlock& block : all)
      keys_.add(block.key);
    blocks_.resize(keys_.number());
    for (const RimBlock& block : all) {
      Merged& merged = blocks_[SampleFinder(keys_.view())(block.key)];
      if (merged.bits != nullptr) { // Several ranks may own samples of a block.
        RimBlock& both = shared_.emplace_back(*merged.bits);
        for (int word = 0; word < Shape::maskWords; ++word) {
          both.there[word] |= block.there[word];
          both.above[word] |= block.above[word];
          both.hidden[word] |= block.hidden[word];
        }
      }
      merged = {merged.bits != nullptr ? &shared_.back() : &block, merged.sides | block.sides};
    }
  }

  void find(const RimBlock& block, Stitches::Seam& seam) const {
    const Extent3 cells = Shape::extentOf(block.key);
    const Extent3 beside{cells.lo - layer(), cells.hi + (ofCells() ? layer() : Index3{})};
    std::vector<int> near;
    regions_.forEachMeeting(Box::of(beside), [&](int number) { near.push_back(number); });
    if (!mayBeCrossed(beside, near))
      return;
    std::sort(near.begin(), near.end());
    const std::vector<Place> painted = paint(beside, near);
    const Extent3 places = beside.refine(parts());
    const FlatIndex<3> index = FlatIndex<3>::over(places);
    Boxes finer;
    finer_.forEachMeeting(Box::of(beside), [&](int number) {
      const Extent3 cubes = setup_.levels.finerCubes[number].refine(parts());
      finer.push_back({cubes.lo - (ofCells() ? Index3{} : layer()), cubes.hi});
    });

    std::map<Edge, int> points;
    const bool reversed = setup_.insideIsBelow != mapping_.latticeOf(block.key).mirrored;
    for (const Extent3& cubes : without({places.lo, places.hi - layer()}, finer))
      cubes.forEach([&](Index3 cube) {
        const Place* around[corners];
        int kind = 0, own = 0;
        for (int corner = 0; corner < corners; ++corner) {
          around[corner] = &painted[index(cube + cornerWay(corner))];
          if (around[corner]->side == noSide)
            return;
          kind |= (around[corner]->side == sideAbove ? 1 : 0) << corner;
          own |= (around[corner]->isOwn ? 1 : 0) << corner;
        }
        // A cube belongs to the rank and block that own the first of its finest cells.
        if (own != 0 && own != (1 << corners) - 1 && cells.contains(around[lowestBit(own)]->cell) &&
            sideOf(block, around[lowestBit(own)]->cell) != noSide)
          addCube(around, kind, reversed, points, seam);
      });
  }

private:
  static constexpr int axes = activeAxes<Shape>, corners = 1 << axes;

  struct Merged {
    const RimBlock* bits;
    int sides;
  };
  /// The finest cell at a place, among the cells that are no finer than those of the block.
  struct Place {
    Index3 cell;
    Side side;
    bool isOwn;
  };

  static Index3 layer() { return {{1, 1, axes - 2}}; }
  bool ofCells() const { return setup_.levels.ofCells; }
  /// The places that a cell of the block's lattice has along each axis.
  Index3 parts() const { return Index3::filled(1) + (ofCells() ? Index3{} : layer()); }
  static Index3 cornerWay(int corner) { return {{corner & 1, corner >> 1 & 1, corner >> 2}}; }

  static Side sideOf(const RimBlock& block, Index3 cell) {
    const int offset = Shape::offsetOf(cell);
    return static_cast<Side>((block.there[offset / 32] >> offset % 32 & 1) +
                             (block.above[offset / 32] >> offset % 32 & 1));
  }

  const Merged& blockAt(Index3 key) const {
    static constexpr RimBlock empty{};
    static constexpr Merged none{&empty, noSide};
    const int number = SampleFinder(keys_.view())(key);
    return number >= 0 ? blocks_[number] : none;
  }

  bool mayBeCrossed(const Extent3& places, const std::vector<int>& near) const {
    int sides = noSide;
    bool hasCoarser = false;
    Boxes ownBoxes;
    for (const int number : near) {
      const Levels::Region& region = setup_.levels.regions[number];
      hasCoarser = hasCoarser || !region.toCells.isSame();
      if (region.toCells.isSame() && !region.isSparse)
        ownBoxes.push_back(region.box);
    }
    if (!hasCoarser || without(places, ownBoxes).empty())
      return false;
    for (const int number : near) {
      const Levels::Region& region = setup_.levels.regions[number];
      const Extent3 cells = region.toCells(region.box.intersect(places));
      Extent3{cells.lo, cells.hi + parts() - Index3::filled(1)}
          .coarsen(Shape::edges())
          .forEach([&](Index3 key) { sides |= blockAt(key).sides; });
    }
    return sides == (sideBelow | sideAbove);
  }

  /// The places of a box of the own lattice's cells.
  std::vector<Place> paint(const Extent3& box, const std::vector<int>& near) const {
    const Extent3 places = box.refine(parts());
    std::vector<Place> painted(places.count());
    const FlatIndex<3> index = FlatIndex<3>::over(places);
    Index3 key = Shape::keyOf(box.lo);
    const RimBlock* block = blockAt(key).bits;
    const auto sideAt = [&](Index3 sample) {
      if (Shape::keyOf(sample) != key)
        block = blockAt(key = Shape::keyOf(sample)).bits;
      return sideOf(*block, sample);
    };
    for (const int number : near) {
      const Levels::Region& region = setup_.levels.regions[number];
      const Nesting& toCells = region.toCells;
      const Extent3 within = region.box.intersect(box);
      if (ofCells() && toCells.isSame()) {
        within.forEach([&](Index3 at) {
          if (const Side side = sideAt(at); side != noSide || !region.isSparse)
            painted[index(at)] = {at, side, true};
        });
        continue;
      }
      toCells(within).forEach([&](Index3 cell) {
        Side sides[corners] = {sideAt(cell)};
        const int offset = Shape::offsetOf(cell);
        bool isThere = sides[0] != noSide && (block->hidden[offset / 32] >> offset % 32 & 1) == 0;
        for (int corner = 1; corner < corners && isThere && !ofCells(); ++corner)
          isThere = (sides[corner] = sideAt(cell + cornerWay(corner))) != noSide;
        if (!isThere && region.isSparse)
          return;
        const Extent3 children = toCells.children(Extent3::at(cell));
        children.intersect(within).refine(parts()).forEach([&](Index3 at) {
          int corner = 0;
          for (int axis = 0; axis < axes && !ofCells(); ++axis)
            corner |= at[axis] >= children.lo[axis] + children.hi[axis] ? 1 << axis : 0;
          painted[index(at)] = {cell + cornerWay(corner), isThere ? sides[corner] : noSide,
                                toCells.isSame()};
        });
      });
    }
    return painted;
  }

  void addCube(const Place* const* around, int kind, bool reversed, std::map<Edge, int>& points,
               Stitches::Seam& seam) const {
    const std::uint8_t* const table = setup_.cases.edges[kind];
    const int end = setup_.cases.cells[kind] * axes;
    for (int next = 0; next < end;) {
      // The table has each polygon as a fan.
      Polygon polygon;
      const auto add = [&](int edge) {
        const int lower = edge % 8, upper = lower | 1 << edge / 8;
        const bool falls = around[lower]->side == sideAbove;
        polygon.add({around[falls ? upper : lower]->cell, around[falls ? lower : upper]->cell},
                    lower | (~upper & 7) << 3);
      };
      const int apex = table[next];
      std::for_each_n(table + next, axes - 1, add);
      for (; next < end && table[next] == apex; next += axes)
        add(table[next + axes - 1]);
      while (polygon.size > 0)
        addLoop(polygon.takeLoop(), reversed, points, seam);
    }
  }

  static void addLoop(Polygon loop, bool reversed, std::map<Edge, int>& points,
                      Stitches::Seam& seam) {
    if (axes == 3)
      loop.chooseApex();
    for (int last = axes - 1; last < loop.size; ++last)
      for (int i = 0; i < axes; ++i) {
        const int corner = reversed ? axes - 1 - i : i;
        const Edge& edge = loop.points[corner == 0 ? 0 : last + corner - (axes - 1)].edge;
        const auto [entry, isNew] = points.try_emplace(edge, static_cast<int>(points.size()));
        if (isNew)
          seam.edges.push_back(edge);
        seam.corners.push_back(entry->second);
      }
  }

  const ContourSetup& setup_;
  MappingView mapping_;
  BoxTree regions_, finer_;
  SampleSet keys_; ///< Numbers the blocks by their keys.
  std::vector<Merged> blocks_;
  std::deque<RimBlock> shared_;
};

SurfaceCounts countsOf(const Stitches::Seam& seam, bool planar) {
  const auto corners = static_cast<std::int64_t>(seam.corners.size());
  return {static_cast<std::int64_t>(seam.edges.size()), planar ? 0 : corners / 3,
          planar ? corners / 2 : 0};
}

} // namespace

std::vector<Index3> sortedOnce(std::vector<Index3> cells) {
  std::sort(cells.begin(), cells.end());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

void Stitches::find(double isovalue, const std::vector<RimBlock>& mine,
                    const std::vector<RimBlock>& all) {
  std::vector<Seam> found(mine.size(), {isovalue, {}, {}});
  const auto findAll = [&](const auto& finder) {
    parallelFor(threads_, static_cast<std::int64_t>(mine.size()),
                [&](std::int64_t i) { finder.find(mine[i], found[i]); });
  };
  grid_.planar ? findAll(SeamFinder<PlaneBlock>(setup_, grid_.mapping, all))
               : findAll(SeamFinder<VolumeBlock>(setup_, grid_.mapping, all));
  std::vector<std::pair<Index3, Seam*>> byKey; // So that passes do not change the order.
  for (std::size_t i = 0; i < mine.size(); ++i)
    if (!found[i].corners.empty())
      byKey.emplace_back(mine[i].key, &found[i]);
  std::sort(byKey.begin(), byKey.end());
  for (const auto& [key, seam] : byKey)
    seams_.push_back(std::move(*seam));
}

SurfaceCounts Stitches::counts() const {
  SurfaceCounts sum;
  for (const Seam& seam : seams_)
    sum = sum + countsOf(seam, grid_.planar);
  return sum;
}

std::vector<Index3> Stitches::cells() const {
  std::vector<Index3> all;
  for (const Seam& seam : seams_)
    for (const Edge& edge : seam.edges)
      all.insert(all.end(), edge.begin(), edge.end());
  return sortedOnce(std::move(all));
}

void Stitches::write(const Mesh& mesh, SurfaceCounts before, const std::vector<Index3>& cells,
                     const std::vector<double>& records) const {
  std::vector<const double*> recordOf(cells.size());
  for (std::size_t first = 0; first < records.size(); first += setup_.recordSize())
    recordOf[static_cast<std::size_t>(records[first])] = &records[first + 1];
  std::vector<PointArray> arrays;
  for (const ContourSetup::Array& array : setup_.arrays)
    arrays.push_back(
        {array.kind, array.at(mesh.pointArrays[arrays.size()]), {}, array.mayHaveFillValues});
  const PointArrays out{arrays.data(), static_cast<int>(arrays.size()), setup_.insideIsBelow};
  std::vector<SurfaceCounts> starts{before};
  for (const Seam& seam : seams_)
    starts.push_back(starts.back() + countsOf(seam, grid_.planar));

  parallelFor(threads_, static_cast<std::int64_t>(seams_.size()), [&](std::int64_t i) {
    std::int64_t point = starts[i].points;
    std::transform(seams_[i].corners.begin(), seams_[i].corners.end(),
                   grid_.planar ? mesh.lines + 2 * starts[i].lines
                                : mesh.triangles + 3 * starts[i].triangles,
                   [&](int corner) { return point + corner; });
    for (const Edge& edge : seams_[i].edges) {
      End ends[2];
      const double* values[2];
      for (int side = 0; side < 2; ++side) {
        values[side] =
            recordOf[std::lower_bound(cells.begin(), cells.end(), edge[side]) - cells.begin()];
        memcpy(&ends[side], values[side], sizeof(End));
        values[side] += sizeof(End) / sizeof(double);
      }
      out.write(point++, seams_[i].isovalue, ends[0], ends[1], [&](const FieldRef&, int) {
        return Values<double, 2>{{*values[0]++, *values[1]++}};
      });
    }
  });
}

} // namespace eddyline
