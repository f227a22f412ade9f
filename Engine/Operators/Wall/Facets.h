// The pieces of wall around one sample of a lattice.
#pragma once

#include "Operators/Derivatives/AtWalls.h"
#include "Operators/Wall/Faces.h"
#include "Run/Reduce/Neighbours.h"

namespace eddyline::wall {

/// Where a grid line leaves the fluid.
struct Crossing {
  Slot slot;
  int axis, side;
};

/// A polygon, and the grid lines that end on it.
struct Facet {
  int corners, crossings;
  PolygonCorner at[4];
  Crossing by[3];
  bool facesFluid = false; ///< Whether the corners are known to go round that way.

  EDDYLINE_HD void turn() {
    const PolygonCorner first = at[0];
    at[0] = at[smaller(corners - 1, 2)];
    at[smaller(corners - 1, 2)] = first;
  }
};

class Facets {
public:
  EDDYLINE_HD Facets(const WallFinder& finder, const Search& search, const Sample& sample)
      : finder_(finder), search_(search), sample_(sample), axes_(3 - sample.args.planar) {}

  bool crossesLevels = false;

  /// Calls `visit(facet)` for those that belong to the sample and have an area. Unless they are
  /// lines, they are all quadrilaterals, or with a distance all triangles.
  template <class F>
  EDDYLINE_HD void forEach(F visit) {
    const auto offer = [&](const Facet& facet) {
      if (largestMagnitude(areaOf(facet)) > 0)
        visit(facet);
    };
    bool isCut = false;
    for (int face = 0; face < 2 * axes_; ++face) {
      const Crossing line{sample_.slot, face / 2, face % 2 * 2 - 1};
      const WallFinder::Wall wall = finder_.wallBeside(sample_, line.axis, line.side);
      isCut = isCut || wall.kind == WallFinder::Wall::ofDistance;
      // A point on the wall says nothing of the shear without the next one.
      if (wall.kind != WallFinder::Wall::ofBorder ||
          (wall.share == 0 && !sample_.beside(line.axis, -line.side).isValid()))
        continue;
      const Facet whole = borderAt(line, wall);
      if (whole.corners == 2 || finder_.distance.data == nullptr)
        offer(whole);
      else
        for (int half = 1; half < 3; ++half)
          offer({3, 1, {whole.at[0], whole.at[half], whole.at[half + 1]}, {line}});
    }
    for (int octant = 0; octant < 1 << axes_ && isCut; ++octant)
      contourCube(octant, offer);
  }

  /// Turns the facet to face the fluid. Along a line that ends on it, only the part across the wall
  /// changes the velocity, so the lines that meet it squarely count most.
  EDDYLINE_HD_OUTLINE Face measure(Facet& facet, const FieldRef& pressure, double& onWall,
                                   Slot& nearest) const {
    const Vector<double> area = areaOf(facet);
    Face face{{}, normalised(area), norm(area), facet.corners};
    const WorldComponents velocity{sample_.args.input, sample_.lattice.normal, 0};
    double squares = 0, most = -1, inward = 0;
    onWall = 0;
    for (int i = 0; i < facet.crossings; ++i) {
      const auto [slot, axis, side] = facet.by[i];
      const WallLine line(finder_, at(slot), axis, search_.rule.reach(1));
      const WallLine::Derivatives along = line.atWall(search_.rule, side, velocity);
      const Vector<double> tangent = sample_.args.mapping.inLengths(along.tangent, middleOf(facet));
      const double cosine = dot(normalised(tangent), normalAt(facet.by[i], face.normal));
      face.rate = face.rate + along.first * (cosine / norm(tangent));
      onWall += pressure.data != nullptr ? cosine * cosine * line.extrapolate(pressure, side) : 0;
      squares += cosine * cosine;
      inward -= side * cosine;
      if (cosine * cosine > most)
        most = cosine * cosine, nearest = slot;
    }
    const double sign = inward < 0 && !facet.facesFluid ? -1 : 1;
    if (sign < 0)
      facet.turn();
    onWall /= squares;
    return {face.rate * (sign / squares), face.normal * sign, face.area, face.corners};
  }

private:
  EDDYLINE_HD Sample at(Slot slot) const { return {sample_.args, sample_.lattice, slot}; }

  /// `halves` are the half steps from the sample to a corner or to an edge.
  EDDYLINE_HD std::uint64_t keyOf(Index3 halves) const {
    const Index3 index = sample_.index();
    std::uint64_t key = mixBits(std::uint64_t{1} + sample_.args.planar);
    for (int axis = 0; axis < 3; ++axis)
      key =
          mixBits(key + static_cast<std::uint64_t>(2 * std::int64_t{index[axis]} + halves[axis])) +
          1;
    return key;
  }

  /// The way to where a sample's share of the domain ends. A line is one unit wide.
  EDDYLINE_HD_OUTLINE Vector<double> wayToEnd(const Sample& from, int axis, int side) const {
    if (from.lattice.size[axis] == 1)
      return normalised(from.lattice.dual[axis]) * (0.5 * side);
    if (!finder_.walledOf(from).ofCells && finder_.isLast(from, axis, side))
      return finder_.wallBeside(from, axis, side).way;
    return finder_.wayToNext(from, axis, side) * finder_.shareToBorder(from, axis, side);
  }

  EDDYLINE_HD_OUTLINE Facet borderAt(Crossing line, const WallFinder::Wall& wall) const {
    Facet facet{2 * axes_ - 2, 1, {}, {line}};
    const Sample inner = sample_.beside(line.axis, -line.side);
    for (int corner = 0; corner < facet.corners; ++corner) {
      Index3 halves = Index3::along(line.axis, line.side);
      Vector<double> position = sample_.position() + wall.way;
      for (int k = 1; k < axes_; ++k) {
        const int axis = (line.axis + k) % axes_, side = ((corner + 2 - k) & 2) - 1;
        const Vector<double> way = wayToEnd(sample_, axis, halves[axis] = side);
        position = position + way;
        if (sample_.args.positions.data != nullptr && inner.isValid()) // Grid lines may fan out.
          position = position + (way - wayToEnd(inner, axis, side)) *
                                    (norm(wall.way) / norm(inner.position() - sample_.position()));
      }
      facet.at[corner] = {keyOf(halves), position};
    }
    return facet;
  }

  struct CubeCorner {
    Slot slot;
    Index3 steps; ///< From the sample. A corner beyond the domain's end has the slot before it.
    bool isBeyond;
    double distance;
    Vector<double> position;
  };

  /// Returns false if the cube is empty, or lacks a corner. In the octant, a bit says that the cube
  /// lies below the sample, so it is also the number of the sample's corner.
  EDDYLINE_HD_OUTLINE bool readCube(int octant, CubeCorner* corners) {
    for (int number = 0; number < 1 << axes_; ++number) {
      CubeCorner& corner = corners[number] = {sample_.slot, {}, false, 0, {}};
      for (int axis = 0; axis < axes_ && corner.slot.block != noBlock; ++axis) {
        const int side = corner.steps[axis] = (number >> axis & 1) - (octant >> axis & 1);
        if (side == 0)
          continue;
        if (!finder_.isLast(sample_, axis, side)) {
          corner.slot = at(corner.slot).beside(axis, side).slot;
          continue;
        }
        const Vector<double> way = wayToEnd(sample_, axis, side);
        if (largestMagnitude(way) == 0)
          return false;
        corner.isBeyond = true;
        corner.position = corner.position + way;
      }
      const Sample own = at(corner.slot);
      corner.distance = corner.slot.block != noBlock ? own.read(finder_.distance, 0) : NAN;
      if (!isFinite(corner.distance) || (own.isValid() && !own.isIn(own.args.sound))) {
        crossesLevels = search_.hasLevels;
        return false;
      }
      corner.position = corner.position + own.position();
    }
    return true;
  }

  /// A cube belongs to one of the valid samples from which an edge leads into the solid. On a
  /// curved grid the order of corners differs between patches, so positions decide.
  EDDYLINE_HD int ownerOf(const CubeCorner* corners) const {
    int owner = -1;
    for (int number = 0; number < 1 << axes_; ++number) {
      bool isCut = false;
      for (int axis = 0; axis < axes_; ++axis)
        isCut = isCut || corners[number ^ 1 << axis].distance <= 0;
      if (!isCut || corners[number].isBeyond || !at(corners[number].slot).isValid())
        continue;
      const Vector<double> way = corners[number].position - corners[larger(owner, 0)].position;
      if (owner < 0 || (sample_.args.positions.data != nullptr &&
                        dot(way, Vector<double>{{1, M_SQRT2, M_PI}}) < 0))
        owner = number;
    }
    return owner;
  }

  template <class F>
  EDDYLINE_HD void contourCube(int octant, F& offer) {
    CubeCorner corners[8];
    if (!readCube(octant, corners) || ownerOf(corners) != octant)
      return;
    int kind = 0;
    for (int number = 0; number < 1 << axes_; ++number)
      kind |= corners[number].distance > 0 ? 1 << number : 0;
    Tensor<double> edges{}; // The sums of those along each axis.
    for (int i = 0; i < 3 << axes_; ++i)
      edges[i % 3] = edges[i % 3] + corners[i / 3].position * ((i / 3 >> i % 3 & 1) * 2 - 1.0);
    const CaseTable& cases = *sample_.args.table<CaseTable>(search_.cases);
    for (int cell = 0; cell < cases.cells[kind]; ++cell) {
      Facet facet{axes_, 0, {}, {}};
      for (int i = 0; i < axes_; ++i) {
        const int edge = cases.edges[kind][cell * axes_ + i], axis = edge >> 3;
        const CubeCorner &low = corners[edge & 7], &high = corners[(edge & 7) | 1 << axis];
        const double share = low.distance / (low.distance - high.distance);
        facet.at[i] = {keyOf(low.steps + high.steps) + 1,
                       low.position + (high.position - low.position) * share};
        if (const Slot fluid = (low.distance > 0 ? low : high).slot; at(fluid).isValid())
          facet.by[facet.crossings++] = {fluid, axis, low.distance > 0 ? 1 : -1};
      }
      // A triangle may lean over its grid lines, so those cannot tell its sides apart.
      facet.facesFluid = axes_ == 3;
      if (facet.facesFluid && dot(cross(edges[0], edges[1]), edges[2]) > 0)
        facet.turn();
      if (facet.crossings > 0)
        offer(facet);
    }
  }

  EDDYLINE_HD_OUTLINE Vector<double> slopeOfDistance(const Sample& sample) const {
    Tensor<double> tangents{};
    Vector<double> changes{};
    for (int face = 0; face < 2 * axes_; ++face) {
      const Sample next = sample.beside(face / 2, face % 2 * 2 - 1);
      const double sign = face % 2 * 2 - 1;
      if (next.slot.block == noBlock || !isFinite(next.read(finder_.distance, 0)))
        continue;
      changes[face / 2] +=
          sign * (next.read(finder_.distance, 0) - sample.read(finder_.distance, 0));
      tangents[face / 2] =
          tangents[face / 2] +
          sample.args.mapping.inLengths(next.position() - sample.position(), sample.position()) *
              sign;
    }
    return gradientOf(tangents, changes);
  }

  /// The wall's normal where a line meets it, on the side of the facet's. A facet of a contour is
  /// tilted against that by about its size over the wall's radius.
  EDDYLINE_HD Vector<double> normalAt(Crossing line, const Vector<double>& ofFacet) const {
    const Sample fluid = at(line.slot), solid = fluid.beside(line.axis, line.side);
    const WallFinder::Wall wall = finder_.wallBeside(fluid, line.axis, line.side);
    if (wall.kind != WallFinder::Wall::ofDistance || solid.slot.block == noBlock)
      return ofFacet;
    const Vector<double> normal =
        normalised(slopeOfDistance(fluid) * (1 - wall.share) + slopeOfDistance(solid) * wall.share);
    const double cosine = dot(normal, ofFacet);
    return std::abs(cosine) > 0.8 ? normal * (cosine < 0 ? -1.0 : 1.0)
                                  : ofFacet; // Or it has a corner.
  }

  EDDYLINE_HD static Vector<double> middleOf(const Facet& facet) {
    return (facet.at[0].position + facet.at[facet.corners / 2].position) * 0.5;
  }

  /// The normal times the area. About an axis, that is the area of the whole ring.
  EDDYLINE_HD_OUTLINE Vector<double> areaOf(const Facet& facet) const {
    const MappingView& mapping = sample_.args.mapping;
    const Vector<double> middle = middleOf(facet);
    const auto way = [&](int from, int to) {
      return mapping.inLengths(facet.at[to].position - facet.at[from].position, middle);
    };
    if (facet.corners > 2)
      return cross(way(0, 2), way(1, facet.corners == 4 ? 3 : 2)) * 0.5;
    const auto across = [&](int axis) {
      return wayToEnd(sample_, axis, 1) - wayToEnd(sample_, axis, -1);
    };
    const Vector<double> depth =
        normalised(sample_.args.positions.data != nullptr ? cross(across(0), across(1))
                                                          : sample_.lattice.dual[2]);
    const double ring = mapping.system == Coordinates::aboutX   ? 2 * M_PI * std::abs(middle[1])
                        : mapping.system == Coordinates::aboutY ? 2 * M_PI * std::abs(middle[0])
                                                                : 1;
    return cross(depth, way(0, 1)) * ring;
  }

  const WallFinder& finder_;
  const Search& search_;
  Sample sample_;
  int axes_;
};

} // namespace eddyline::wall
