// Derivatives beside no-slip walls. The usual sweep goes first, and this one does the samples again
// whose windows reach a wall. It also takes the place of the ThinStencil.
#pragma once

#include "Grid/Team.h"
#include "Operators/Derivatives/Derivatives.h"
#include "Operators/Derivatives/FromGradient.h"
#include "Operators/Derivatives/WallLine.h"
#include "Platform/Span.h"

namespace eddyline {

struct WallStencil {
  WallLayout walls;
  DerivativeRule rule;
  bool ofVelocity; ///< Whether the outputs are those of a VortexStencil, or of a GradientStencil.
  double omegaFloor;
};

template <class Context>
void sweep(const Context& context, const WallStencil& stencil, const StageArgs& args);

/// A vector of 2 or 3 components along the world's axes; or one component of any other field.
struct WorldComponents {
  const FieldRef& field;
  int normal, first;

  EDDYLINE_HD bool isVector() const { return field.components == 2 || field.components == 3; }
  /// The field's component that stands for one of the three, or -1.
  EDDYLINE_HD int componentOf(int world) const {
    return !isVector()             ? (world == 0 ? first : -1)
           : field.components == 3 ? world
           : world == normal       ? -1
                                   : world - (world > normal ? 1 : 0);
  }
  EDDYLINE_HD Vector<double> operator()(const Sample& sample) const {
    Vector<double> values{};
    for (int world = 0; world < 3; ++world)
      values[world] = componentOf(world) >= 0 ? sample.read(field, componentOf(world)) : 0;
    return values;
  }
};

class AtWalls {
public:
  EDDYLINE_HD AtWalls(const WallStencil& stencil, const FieldRef& distance, const Sample& sample)
      : stencil_(stencil), finder_{stencil.walls, distance}, sample_(sample), args_(sample.args) {}

  EDDYLINE_HD_OUTLINE void write() const {
    const bool wantsLaplacian =
        !stencil_.ofVelocity && args_.outputs[GradientStencil::laplacian].data != nullptr;
    WorldComponents read{args_.input, sample_.lattice.normal, 0};
    double squares = 0;
    for (; read.first < (read.isVector() ? 1 : args_.input.components); ++read.first) {
      Found slopes = find(read, 1);
      const Found bends = wantsLaplacian ? find(read, 2) : Found{};
      if (slopes.isThin || bends.isThin)
        sample_.markDegenerate();
      else if (!slopes.hasWalls && !bends.hasWalls)
        return;
      const Vector<double> u = read(sample_);
      const Vector<double> laplacian = laplacianOf(read, u, slopes.of, bends.of);
      if (args_.mapping.hasMetric() && read.isVector())
        slopes.of = metric().gradient(u, slopes.of);
      else if (args_.mapping.hasMetric())
        slopes.of[0] = metric().gradient(Metric<double>::scalar, slopes.of[0], {});
      if (stencil_.ofVelocity)
        return writeQuantities<Quantities>(
            sample_, Flow<double>{u, slopes.of, sample_.lattice.normal, stencil_.omegaFloor});
      for (int world = 0; world < 3; ++world)
        if (const int c = read.componentOf(world); c >= 0) {
          sample_.write(GradientStencil::gradient, 3 * c, slopes.of[world]);
          sample_.write(GradientStencil::laplacian, c, laplacian[world]);
          squares += dot(slopes.of[world], slopes.of[world]);
        }
    }
    sample_.write(GradientStencil::magnitude, 0, std::sqrt(squares));
  }

private:
  struct Found {
    Tensor<double> of; ///< By component, and then by the world's axis. NaN where it is unknown.
    bool hasWalls, isThin;
  };

  /// First derivatives; or second ones, which need axes at right angles.
  EDDYLINE_HD_OUTLINE Found find(const WorldComponents& read, int degree) const {
    const MappedLattice& lattice = sample_.lattice;
    const bool isCurved = args_.positions.data != nullptr;
    Found found{};
    Tensor<double> along{}, tangents{};
    for (int axis = 0; axis < 3 - args_.planar; ++axis) {
      if (lattice.size[axis] == 1)
        continue;
      const WallLine line(finder_, sample_, axis, stencil_.rule.reach(degree));
      const WallLine::Derivatives derivatives = line.atSample(stencil_.rule, degree, read);
      found.hasWalls = found.hasWalls || line.hasWalls();
      along[axis] = degree == 1 ? derivatives.first : derivatives.second;
      tangents[axis] = derivatives.tangent;
      if (line.nodes() <= degree && lattice.size[axis] > degree) {
        found.isThin = true;
        along[axis] = {{NAN, NAN, NAN}};
      }
    }
    const Tensor<double> ofCurved = isCurved ? spanOf(tangents).dual : Tensor<double>{};
    for (int axis = 0; axis < 3; ++axis) {
      const Vector<double> dual =
          isCurved ? ofCurved[axis] : lattice.dual[axis] * norm(lattice.basis[axis]);
      for (int i = 0; i < 9; ++i)
        if (const double factor = dual[i % 3];
            (factor != 0 || isCurved) && read.componentOf(i / 3) >= 0)
          found.of[i / 3][i % 3] += along[axis][i / 3] * (degree == 1 ? factor : factor * factor);
    }
    return found;
  }

  EDDYLINE_HD Metric<double> metric() const {
    const int axis = sample_.lattice.metricAxis;
    return args_.mapping.metricOf<double>(
        args_.mapping.metrics[sample_.lattice.table[axis] + sample_.index()[axis]]);
  }

  EDDYLINE_HD Vector<double> laplacianOf(const WorldComponents& read, const Vector<double>& u,
                                         const Tensor<double>& first,
                                         const Tensor<double>& second) const {
    Vector<double> sums = second * Vector<double>{{1, 1, 1}};
    for (int world = 0; world < 3 && args_.mapping.hasMetric(); ++world) {
      const int c = read.isVector() ? world : Metric<double>::scalar,
                partner = metric().partnerOf(c);
      sums[world] = metric().laplacian(c, {u[world], first[world]}, second[world],
                                       partner < 0 ? Slope<double>{}
                                                   : Slope<double>{u[partner], first[partner]});
    }
    return sums;
  }

  const WallStencil& stencil_;
  WallFinder finder_;
  Sample sample_;
  const StageArgs& args_;
};

/// The commonest case of AtWalls, which a porous medium has at most of its samples: the gradient of
/// three components on an even Cartesian grid at order 2, with a sample or a mask on each side.
template <class Shape>
class BetweenMasks {
public:
  EDDYLINE_HD BetweenMasks(const WallStencil& stencil, const FieldRef& distance,
                           const StageArgs& args, const MappedLattice& lattice,
                           const BlockStar<Shape>& star)
      : stencil_(stencil), star_(star),
        applies_(stencil.walls.atMasks && stencil.rule.radius() == 1 && distance.data == nullptr &&
                 args.positions.data == nullptr && !lattice.stretched &&
                 !args.mapping.hasMetric() && args.input.components == 3 &&
                 (stencil.ofVelocity || args.outputs[GradientStencil::laplacian].data == nullptr)) {
  }

  /// Returns false, and writes nothing, at a sample that is not of this case.
  EDDYLINE_HD bool write(const Sample& sample) const {
    return applies_ &&
           (sample.args.input.isDouble() ? write<double>(sample) : write<float>(sample));
  }

private:
  template <class Real>
  EDDYLINE_HD bool write(const Sample& sample) const {
    const StageArgs& args = sample.args;
    const auto read = [field = args.input.as<Shape, Real>()](Slot slot) {
      return Vector<double>{{field(slot, 0), field(slot, 1), field(slot, 2)}};
    };
    const Extent3& box = args.table<Extent3>(
        stencil_.walls.boxes)[WallFinder{stencil_.walls, {}}.walledOf(sample).firstBox];
    const Index3 at = Shape::sampleAt(args.topology.keys[star_.centre], sample.slot.offset);
    const Vector<double> u = read(sample.slot);
    Tensor<double> j{};
    EDDYLINE_UNROLL
    for (int axis = 0; axis < activeAxes<Shape>; ++axis) {
      const Slot below = star_.step(sample.slot.offset, axis, -1),
                 above = star_.step(sample.slot.offset, axis, 1);
      const MaskView<Shape> valid{args.valid}, input{args.validInput}, gaps{args.gaps};
      const bool hasBelow = valid[below], hasAbove = valid[above];
      const auto isMask = [&](Slot slot, int side) {
        return !input[slot] && !gaps[slot] && box.contains(at + Index3::along(axis, side));
      };
      if (sample.lattice.size[axis] == 1 || !(hasBelow || isMask(below, -1)) ||
          !(hasAbove || isMask(above, 1)))
        return false;
      // A wall lies half a spacing away.
      const Vector<double> slope = hasBelow && hasAbove ? (read(above) - read(below)) * 0.5
                                   : hasAbove           ? read(above) * (1.0 / 3) + u
                                   : hasBelow           ? read(below) * (-1.0 / 3) - u
                                                        : Vector<double>{};
      for (int c = 0; c < 3; ++c)
        j[c] = j[c] + sample.lattice.dual[axis] * slope[c];
    }
    if (stencil_.ofVelocity) {
      writeQuantities<Quantities>(sample,
                                  Flow<double>{u, j, sample.lattice.normal, stencil_.omegaFloor});
      return true;
    }
    for (int c = 0; c < 3; ++c)
      sample.write(GradientStencil::gradient, 3 * c, j[c]);
    sample.write(GradientStencil::magnitude, 0,
                 std::sqrt(dot(j[0], j[0]) + dot(j[1], j[1]) + dot(j[2], j[2])));
    return true;
  }

  const WallStencil& stencil_;
  BlockStar<Shape> star_;
  bool applies_;
};

/// An item is a block. Its edge samples are few, so they are listed to keep a whole team busy.
template <class Shape>
struct WallSweep {
  struct List {
    std::uint32_t words[Shape::maskWords];
    std::uint16_t offsets[Shape::size];
    int count;
  };

  WallStencil stencil;
  StageArgs args;
  FieldRef distance;

  __attribute__((flatten)) EDDYLINE_HD void operator()(std::int64_t item, List& list) const {
    const int block = args.firstBlock + static_cast<int>(item);
    const StarValidity<Shape> validity{{args.valid},
                                       BlockStar<Shape>::around(args.topology, block)};
    Team::forEachInTurn(Shape::maskWords, [&](int word) {
      list.words[word] = validity.edgesOfWord(32 * word, stencil.rule.radius());
    });
    Team::wait();
    Team::forEachInTurn(Shape::maskWords, [&](int word) {
      int next = 0;
      for (int before = 0; before < word; ++before)
        next += countBits(list.words[before]);
      for (std::uint32_t bits = list.words[word]; bits != 0; bits &= bits - 1)
        list.offsets[next++] = static_cast<std::uint16_t>(32 * word + lowestBit(bits));
      if (word == Shape::maskWords - 1)
        list.count = next;
    });
    Team::wait();
    const MappedLattice& lattice = args.mapping.latticeOf(args.topology.keys[block]);
    const BetweenMasks<Shape> shortCut(stencil, distance, args, lattice, validity.star);
    Team::forEachInTurn(list.count, [&](int i) {
      const Sample sample{args, lattice, {block, list.offsets[i]}};
      if (!shortCut.write(sample))
        AtWalls(stencil, distance, sample).write();
    });
  }
};

} // namespace eddyline
