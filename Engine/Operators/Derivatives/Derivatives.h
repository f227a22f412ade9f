// Derivatives on the block grid.
//
// A sample whose central windows are complete is interior, and the back ends sweep those a row at a
// time. Any other valid sample is an edge sample and goes through atEdge(), on the CPU only along
// the axes that need it. The choice depends on validity alone, so no result depends on where
// blocks or patches end.
#pragma once

#include "Operators/Derivatives/DerivativeRule.h"
#include "Plan/DenseArgs.h"
#include "Platform/Tensor.h"

namespace eddyline {

/// Weights of the full central window for each position along a block's edge.
template <class Real>
struct alignas(16) CentralWeights {
  Real of[2][DerivativeRule::maxRadius][2][16]; ///< [degree - 1][distance - 1][side][position]
};

/// Weights of every window at unit spacing.
template <class Real>
struct WindowWeights {
  static constexpr int sides = DerivativeRule::maxReach + 1;
  Real of[2][sides][sides][sides + 1]; ///< [degree - 1][below][above][below + offset]
};

/// The constants of a plain grid. As kernel parameters, they cost neither loads nor registers.
template <class Real>
struct PlainGrid {
  /// The weights of the samples above the centre, in the first derivative on any uniform lattice.
  Real weights[DerivativeRule::maxRadius];
  Real inverseSpacing[3];
};

/// Parameters that all differentiating stencils share.
struct DerivativeStencil {
  DerivativeRule rule;
  /// Where the program's tables have the CentralWeights: first for unit spacing, and then for each
  /// group of the mapping's coordinates that is as long as a block's edge.
  std::size_t central;
  std::size_t windows; ///< Where the program's tables have the WindowWeights.

  bool plain;   ///< Whether the grid is one plain lattice.
  Index3 world; ///< On a plain grid, the world's axis for each of the grid's.
  /// Whether the grid is one lattice with axes along x, y, z in order, and whether it is stretched.
  bool upright, stretched;
  bool uprightLevels; ///< Whether the grid is several lattices that are upright and not stretched.
  bool ownOnly;       ///< Whether the outputs matter only within MappedLattice::samples.
  PlainGrid<float> plainInFloat;
  PlainGrid<double> plainInDouble;

  template <class Real>
  EDDYLINE_HD const PlainGrid<Real>& plainIn() const {
    if constexpr (sizeof(Real) == 4)
      return plainInFloat;
    else
      return plainInDouble;
  }
};

/// Differentiates components separately. On a curved grid, `laplacian` is each triple's divergence.
struct GradientStencil : DerivativeStencil {
  enum Output { gradient, magnitude, laplacian };
};

/// Takes the input's components as a velocity. Output n is quantity n of Quantities.
struct VortexStencil : DerivativeStencil {
  double omegaFloor = 0; ///< What the quantity Omega adds to its divisor.
};

void sweep(const HostContext& context, const GradientStencil& stencil, const StageArgs& args);
void sweep(const HostContext& context, const VortexStencil& stencil, const StageArgs& args);
void sweep(const DeviceContext& context, const GradientStencil& stencil, const StageArgs& args);
void sweep(const DeviceContext& context, const VortexStencil& stencil, const StageArgs& args);
/// Writes three planes: the gradient of one component in one block of a flat, Cartesian grid. The
/// gradient is NaN along the axes on which a sample has no valid neighbour.
void gradientOnHost(const DerivativeStencil& stencil, const StageArgs& args, int block,
                    int component, void* planes);

struct ThinStencil;
/// A Stage::denseSweep, which also does the work of the ThinStencil. The grid must be Cartesian.
bool sweep(const DeviceContext& context, const GradientStencil& stencil, const ThinStencil& thin,
           const DenseArgs& args);
bool sweep(const DeviceContext& context, const VortexStencil& stencil, const ThinStencil& thin,
           const DenseArgs& args);

/// Adds the two neighbours at one distance to a central derivative. `Value` is a number or a row.
template <class Value, class Weight>
EDDYLINE_HD Value addNeighbours(const Value& sum, const Value& centre, const Value& below,
                                const Value& above, const Weight& weightBelow,
                                const Weight& weightAbove) {
  return multiplyAdd(weightAbove, above - centre, multiplyAdd(weightBelow, below - centre, sum));
}

/// Thin samples, of one or a few rows: valid, but with too few valid ones in line for a derivative.
struct ThinRow {
  std::uint32_t along[3]; ///< A bit for each sample, for each of the grid's axes.

  EDDYLINE_HD std::uint32_t any() const { return along[0] | along[1] | along[2]; }

  /// The samples that are thin along each world axis: along any grid axis that has a part in it.
  EDDYLINE_HD ThinRow inWorld(const MappedLattice& lattice) const {
    ThinRow unknown{};
    EDDYLINE_UNROLL
    for (int i = 0; i < 9; ++i)
      unknown.along[i / 3] |= lattice.inDouble.toWorld[i / 3][i % 3] != 0 ? along[i % 3] : 0;
    return unknown;
  }
};

/// Which samples in and beside a block are valid.
template <class Shape>
struct StarValidity {
  MaskView<Shape> mask;
  BlockStar<Shape> star;

  /// A bit for each sample of the row that starts at `offset` whose central window is incomplete
  /// along one of the axes from `First` to `Last`.
  template <int First = 0, int Last = activeAxes<Shape> - 1>
  EDDYLINE_HD std::uint32_t edgesOfRow(int offset, int radius) const {
    constexpr int width = Shape::edge(0);
    const auto row = [&](int axis, int distance) {
      return mask.bits(star.step(offset, axis, distance), width);
    };
    const std::uint32_t own = row(0, 0);
    const std::uint32_t withLower = own << width | row(0, -width);
    const std::uint32_t withUpper = row(0, width) << width | own;
    std::uint32_t interior = own;
    for (int distance = 1; distance <= radius; ++distance) {
      if constexpr (First == 0)
        interior &= withLower >> (width - distance) & withUpper >> distance;
      EDDYLINE_UNROLL
      for (int axis = larger(First, 1); axis <= Last; ++axis)
        interior &= row(axis, -distance) & row(axis, distance);
    }
    return own & ~interior;
  }

  /// The same for the rows in one word of a mask.
  EDDYLINE_HD std::uint32_t edgesOfWord(int offset, int radius) const {
    std::uint32_t edges = 0;
    for (int row = 0; row < 32; row += Shape::edge(0))
      edges |= edgesOfRow(offset + row, radius) << row;
    return edges;
  }

  /// The thin samples of the row that starts at `offset`. An axis along which the whole lattice is
  /// too thin for a derivative of that `degree` is flat, and has no thin samples.
  EDDYLINE_HD ThinRow thinOfRow(const MappedLattice& lattice, int offset, int degree) const {
    constexpr int width = Shape::edge(0);
    const auto row = [&](int axis, int distance) -> std::uint64_t {
      return mask.bits(star.step(offset, axis, distance), width);
    };
    const std::uint64_t line = row(0, -width) | row(0, 0) << width | row(0, width) << 2 * width;
    const auto along = [&](int axis) {
      const auto away = [&](int distance) {
        return axis == 0 ? line >> (width + distance) : row(axis, distance);
      };
      const std::uint64_t below = away(-1), above = away(1);
      const std::uint64_t enough =
          degree == 1 ? below | above : (below & (above | away(-2))) | (above & away(2));
      return static_cast<std::uint32_t>(lattice.size[axis] > degree ? row(0, 0) & ~enough : 0);
    };
    return {{along(0), along(1), activeAxes<Shape> == 3 ? along(2) : 0}};
  }

  /// Counts the consecutive valid samples on each side of the sample at `offset`, up to `reach`.
  EDDYLINE_HD Window validSpan(int offset, int axis, int reach) const {
    Window valid{0, 0};
    for (int k = 1; k <= reach; ++k) {
      valid.below += valid.below == k - 1 && mask[star.step(offset, axis, -k)] ? 1 : 0;
      valid.above += valid.above == k - 1 && mask[star.step(offset, axis, k)] ? 1 : 0;
    }
    return valid;
  }
};

/// What a kernel knows of its input at compile time, so that it sheds the code for other cases.
struct Known {
  bool upright = false;
  bool stretched = false;   ///< Whether an upright grid is stretched.
  int components = 0;       ///< The input's number of components; 0 for any.
  bool ofLevels = false;    ///< Whether an upright grid has several lattices.
  bool ofPositions = false; ///< Whether the kernel differentiates positions, not the input.
};

/// What it takes to differentiate in one block.
template <class Shape, class Real>
struct BlockDerivatives {
  const StageArgs& args;
  const DerivativeStencil& stencil;
  BlockStar<Shape> star;
  const MappedLattice* lattice;
  Known known;

  EDDYLINE_HD BlockDerivatives(const StageArgs& stageArgs, const DerivativeStencil& parameters,
                               int block, Known knowledge = {})
      : args(stageArgs), stencil(parameters), star(BlockStar<Shape>::around(args.topology, block)),
        lattice(knowledge.upright && !knowledge.ofLevels
                    ? args.mapping.lattices
                    : &args.mapping.latticeOf(args.topology.keys[block])),
        known(knowledge) {}

  EDDYLINE_HD BlockDerivatives ofPositions() const {
    BlockDerivatives other = *this;
    other.known.ofPositions = true;
    other.known.components = 0;
    return other;
  }

  EDDYLINE_HD const FieldRef& field() const {
    return known.ofPositions ? args.positions : args.input;
  }
  EDDYLINE_HD MaskView<Shape> valid() const { return {args.valid}; }
  EDDYLINE_HD bool isStretched() const {
    return known.upright ? known.stretched : lattice->stretched;
  }
  EDDYLINE_HD int components() const {
    return known.components > 0 ? known.components : field().components;
  }

  EDDYLINE_HD const Real* at(Slot slot, int component) const {
    return &FieldView<Shape, const Real>{static_cast<const Real*>(field().data),
                                         components() * Shape::size}(slot, component);
  }

  EDDYLINE_HD const ChainRule<Real>& chainRule() const {
    return lattice->template chainRule<Real>();
  }

  /// Where the block starts among the coordinates of an uneven lattice.
  EDDYLINE_HD std::uint64_t firstCoordinate(int axis) const {
    return lattice->table[axis] + args.topology.keys[star.centre][axis] * Shape::edge(axis);
  }

  EDDYLINE_HD const CentralWeights<Real>& centralWeights(int axis) const {
    return args.table<CentralWeights<Real>>(
        stencil.central)[isStretched() ? 1 + firstCoordinate(axis) / Shape::edge(0) : 0];
  }

  /// The metric at a sample. The grid must not be Cartesian.
  EDDYLINE_HD Metric<Real> metricAt(int offset) const {
    const int axis = lattice->metricAxis;
    const int local = axis == 0   ? Shape::local(offset, 0)
                      : axis == 1 ? Shape::local(offset, 1)
                                  : Shape::local(offset, 2);
    return args.mapping.template metricOf<Real>(
        args.mapping.metrics[firstCoordinate(axis) + local]);
  }

  /// Takes second derivatives from the grid's axes to the world's, which must be parallel to them.
  EDDYLINE_HD Vector<Real> secondInWorld(const Vector<Real>& alongGrid) const {
    const auto along = [&](const Vector<Real>& row) {
      return dot(Vector<Real>{{row[0] * row[0], row[1] * row[1], row[2] * row[2]}}, alongGrid);
    };
    const Tensor<Real>& toWorld = chainRule().toWorld;
    return {{along(toWorld[0]), along(toWorld[1]), along(toWorld[2])}};
  }

  /// A component's world axis, for the metric. Only a field of 2 or 3 components is a vector.
  EDDYLINE_HD int worldAxisOf(int component) const {
    return components() == 3   ? component
           : components() == 2 ? component + (component >= lattice->normal ? 1 : 0)
                               : Metric<Real>::scalar;
  }
  /// The component that the metric mixes with `component`, or -1 if the field has none.
  EDDYLINE_HD int partnerOf(int component) const {
    const int world = Metric<Real>{args.mapping.system, 0, 0, 0}.partnerOf(worldAxisOf(component));
    return world < 0 || isMissing(world)
               ? -1
               : world - (components() == 2 && world > lattice->normal ? 1 : 0);
  }

  /// The field's components that hold the velocity along each world axis. With two components,
  /// the axis that the flow leaves out isMissing(), and is given component 0 as a stand-in.
  EDDYLINE_HD Values<int, 3> velocityComponents() const {
    if (components() == 3)
      return {{0, 1, 2}};
    return {{0, lattice->normal == 2 ? 1 : 0, lattice->normal == 2 ? 0 : 1}};
  }
  EDDYLINE_HD bool isMissing(int worldAxis) const {
    return components() == 2 && worldAxis == lattice->normal;
  }

  /// Derivatives of some components of one valid sample, along the grid's axes `First` to `Last`. A
  /// `Reach` above 0 unrolls the loops, and promises that no window has more neighbours than that.
  template <int Reach = 0, int First = 0, int Last = activeAxes<Shape> - 1, int Count>
  EDDYLINE_HD Values<Vector<Real>, Count> atEdge(const StarValidity<Shape>& validity, int offset,
                                                 Values<int, Count> which, int degree) const {
    Values<Vector<Real>, Count> result{};
    EDDYLINE_UNROLL
    for (int axis = First; axis <= Last; ++axis) {
      const Window window = stencil.rule.window(
          validity.validSpan(offset, axis, Reach > 0 ? Reach : stencil.rule.reach(degree)), degree);
      for (int i = 0; i < (Reach > 0 ? Reach : window.below + window.above); ++i) {
        if (i >= window.below + window.above)
          continue;
        const int distance = i - window.below + (i >= window.below ? 1 : 0);
        const Real factor = weight(offset, axis, window, distance, degree);
        const Slot slot = star.step(offset, axis, distance);
        EDDYLINE_UNROLL
        for (int c = 0; c < Count; ++c)
          result[c][axis] = multiplyAdd(
              factor, *at(slot, which[c]) - *at({star.centre, offset}, which[c]), result[c][axis]);
      }
    }
    return result;
  }

private:
  EDDYLINE_HD Real weight(int offset, int axis, Window window, int distance, int degree) const {
    if (!isStretched())
      return args.table<WindowWeights<Real>>(stencil.windows)
          ->of[degree - 1][window.below][window.above][window.below + distance];
    const double* x = args.mapping.coordinates + firstCoordinate(axis) + Shape::local(offset, axis);
    return static_cast<Real>(lagrangeWeight(x, window, distance, degree));
  }
};

/// Adds a vector's squares to `sum` in double, where the square of any float fits.
template <class Real>
EDDYLINE_HD double addSquares(double sum, const Vector<Real>& v) {
  const Vector<double> wide{{v[0], v[1], v[2]}};
  return sum + dot(wide, wide);
}

} // namespace eddyline
