// Finds the samples of a block that lie beside walls, and has them done again.
#pragma once

#include "Grid/Team.h"
#include "Operators/Derivatives/AtWalls.h"

namespace eddyline {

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
