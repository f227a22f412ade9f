#include "Operators/FillGaps/GapRegion.h"

#include "Grid/Morphology.h"
#include "Grid/HostAlgorithms.h"
#include "Index/GhostIndex.h"
#include "Domain/Samples.h"

#include <mutex>

namespace eddyline {
namespace {

bool has(const GapRegion::Mask& mask, int offset) {
  return (mask[offset / 32] >> offset % 32 & 1) != 0;
}

/// The valid samples of a pass, grown into the gaps.
template <class Shape>
SparseGrid<HostContext, Shape> nearValid(const HostContext& context, const PassGrid& pass,
                                         Index3 distance) {
  SparseGrid<HostContext, Shape> near(context);
  Extent3 gaps{};
  for (int block = 0; block < pass.topology.blocks && distance != Index3{}; ++block)
    if (MaskView<Shape>{pass.gaps}.count(block) > 0)
      gaps = gaps.enclose(Shape::extentOf(pass.topology.keys[block]));
  if (gaps.empty())
    return near;
  near.addBlocks(pass.topology.keys, pass.topology.blocks);
  context.copy(near.view().existing.words, pass.valid, near.view().words());
  dilate(near, distance, Neighbourhood::full, gaps);
  return near;
}

/// The samples, among 32 from `first` on, that have a gap across one of their faces.
template <class Shape>
std::uint32_t besideGaps(const PassGrid& pass, Slot first) {
  std::uint32_t bits = 0;
  for (int row = 0; row < 32; row += Shape::rowWidth)
    for (int face = 0; face < 2 * activeAxes<Shape>; ++face)
      bits |= rowAt<Shape>(pass.topology, {pass.gaps}, {first.block, first.offset + row},
                           Index3::along(face / 2, face % 2 * 2 - 1))
              << row;
  return bits;
}

/// Where a last plane repeats the first, the solver has the first in its place. The loaded blocks
/// do not show what that makes neighbours, so the planes on both sides of the seam all count as
/// rim.
template <class Shape>
std::uint32_t besideSeams(const PlacedLattice& lattice, Index3 key, int offset) {
  std::uint32_t bits = 0;
  for (int axis = 0; axis < 3; ++axis)
    if (lattice.distinct.hi[axis] < lattice.samples.hi[axis])
      for (int side = 0; side < 2; ++side)
        bits |=
            bitsIn<Shape>(FaceIndex<3>::inner(lattice.distinct, axis, side, 1).layers, key, offset);
  return bits;
}

/// Sums to 0 over all samples if each that is repeated across a seam has its twin's state.
template <class Shape>
std::uint64_t balanceOfSeams(const PassGrid& pass, const PlacedLattice& lattice, int block) {
  std::uint64_t sum = 0;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    if (lattice.distinct.hi[axis] == lattice.samples.hi[axis])
      continue;
    const Extent3 plane = FaceIndex<3>::inner(lattice.samples, axis, face % 2, 1).layers;
    plane.intersect(Shape::extentOf(pass.topology.keys[block])).forEach([&](Index3 at) {
      const auto bit = [&](std::uint32_t* mask) {
        return MaskView<Shape>{mask}.bits({block, Shape::offsetOf(at)}, 1);
      };
      const std::uint64_t place = mixBits(mixBits(4 * std::int64_t{lattice.firstKey} + axis + 1) +
                                          FlatIndex<3>::over(plane)(at)) |
                                  1;
      sum += (face % 2 == 0 ? place : -place) * bit(pass.owned) *
             (bit(pass.valid) + 2 * bit(pass.gaps));
    });
  }
  return sum;
}

template <class Shape, class Real>
ValueRange rangeOfPlane(const Real* values, const std::uint32_t* valid) {
  Real low = std::numeric_limits<Real>::infinity();
  Real high = -low;
  for (int word = 0; word < Shape::maskWords; ++word, values += 32)
    if (valid[word] == ~0U) {
#pragma omp simd reduction(min : low) reduction(max : high)
      for (int i = 0; i < 32; ++i)
        low = smaller(low, values[i]), high = larger(high, values[i]);
    } else {
      for (std::uint32_t bits = valid[word]; bits != 0; bits &= bits - 1)
        low = smaller(low, values[lowestBit(bits)]), high = larger(high, values[lowestBit(bits)]);
    }
  return {low, high};
}

} // namespace

GapRegion::GapRegion(const PatchSet& input, Geometry geometry, Index3 distance, int components,
                     int threads)
    : input_(input), geometry_(std::move(geometry)), distance_(distance), threads_(threads),
      ranges_(components) {}

template <class Shape, class Real>
void GapRegion::addPass(const PassFields& pass) {
  const HostContext context(threads_);
  const FieldRef& field = pass.fields[0];
  const MaskView<Shape> valid{pass.valid}, owned{pass.owned}, gaps{pass.gaps};
  for (int c = 0; c < field.components; ++c)
    ranges_[c] =
        reduce(context, pass.topology.blocks, ranges_[c], std::mem_fn(&ValueRange::enclose),
               [&](std::int64_t block) {
                 Mask counted{};
                 std::transform(valid.of(block), valid.of(block + 1), owned.of(block),
                                counted.begin(), std::bit_and<>{});
                 return rangeOfPlane<Shape>(field.plane<Shape, Real>(block, c), counted.data());
               });

  const SparseGrid<HostContext, Shape> nearGrid = nearValid<Shape>(context, pass, distance_);
  const auto near = nearGrid.view();
  const auto hasGaps = [&](int block) {
    return block != noBlock && std::any_of(gaps.of(block), gaps.of(block + 1),
                                           [](std::uint32_t word) { return word != 0; });
  };
  std::mutex mutex;
  context.forEach(pass.topology.blocks, [&](std::int64_t number) {
    const auto block = static_cast<int>(number);
    const Index3 key = pass.topology.keys[block];
    const PlacedLattice& lattice = geometry_.view().latticeOf(key);
    const int* const star = pass.topology.star + 6 * number;
    const bool touched = hasGaps(block) || std::any_of(star, star + 2 * activeAxes<Shape>, hasGaps);
    if (!touched && lattice.distinct == lattice.samples)
      return;
    atomic::add(&seamBalance_, balanceOfSeams<Shape>(pass, lattice, block));
    Block found;
    const int nearBlock = near.topology.find(key);
    for (int word = 0; word < Shape::maskWords; ++word) {
      const std::uint32_t own =
          owned.of(block)[word] & bitsIn<Shape>(lattice.distinct, key, 32 * word);
      found.gaps[word] =
          gaps.of(block)[word] &
          (distance_ == Index3{} ? ~0U : near.existing.bits({nearBlock, 32 * word}, 32));
      found.unknown[word] = found.gaps[word] & own;
      found.rim[word] = valid.of(block)[word] & own &
                        ((touched ? besideGaps<Shape>(pass, {block, 32 * word}) : 0) |
                         besideSeams<Shape>(lattice, key, 32 * word));
      for (std::uint32_t bits = found.rim[word]; bits != 0; bits &= bits - 1)
        for (int c = 0; c < field.components; ++c)
          found.rimValues.push_back(
              field.plane<Shape, Real>(block, c)[32 * word + lowestBit(bits)]);
    }
    if (found.gaps == Mask{} && found.rim == Mask{})
      return;
    // Other passes see the block too, in part, but only one owns samples in it.
    const std::lock_guard lock(mutex);
    Block& kept = blocks_[key];
    std::transform(found.gaps.begin(), found.gaps.end(), kept.gaps.begin(), found.gaps.begin(),
                   std::bit_or<>{});
    if (found.unknown != Mask{} || found.rim != Mask{})
      kept = std::move(found);
    else
      kept.gaps = found.gaps;
  });
}

void GapRegion::add(const PassFields& pass) {
  withTypes(pass.planar, pass.fields[0].isDouble,
            [&](auto shape, auto real) { addPass<decltype(shape), decltype(real)>(pass); });
}

Index3 GapRegion::keyOf(Index3 sample) const {
  return input_.planar ? PlaneBlock::keyOf(sample) : VolumeBlock::keyOf(sample);
}

int GapRegion::offsetOf(Index3 sample) const {
  return input_.planar ? PlaneBlock::offsetOf(sample) : VolumeBlock::offsetOf(sample);
}

/// Calls `visit(block, part)` with the part of `box` in each block that there is.
template <class F>
void GapRegion::forEachBlockIn(const Extent3& box, F visit) const {
  const Extent3 keys = box.coarsen(input_.edge());
  keys.lineStarts().forEach([&](Index3 first) {
    const auto end = blocks_.lower_bound(first + Index3::along(0, keys.size(0)));
    for (auto entry = blocks_.lower_bound(first); entry != end; ++entry)
      visit(entry->second, box.intersect(Extent3::at(entry->first).refine(input_.edge())));
  });
}

void GapRegion::forEachOwned(const Extent3& box, const std::function<void(Index3)>& visit) const {
  forEachBlockIn(box, [&](const Block& block, const Extent3& part) {
    part.forEach([&](Index3 at) {
      if (has(block.unknown, offsetOf(at)) || has(block.rim, offsetOf(at)))
        visit(at);
    });
  });
}

GapProblem GapRegion::pose(const std::vector<Index3>& sent, const std::vector<Index3>& ghosts) {
  for (const Index3 at : ghosts)
    blocks_[keyOf(at)].ghosts[offsetOf(at) / 32] |= 1U << offsetOf(at) % 32;
  GapProblem problem;
  problem.planar = input_.planar;
  problem.geometry = geometry_;
  problem.threads = threads_;
  for (auto& [key, block] : blocks_) {
    block.number = static_cast<int>(problem.keys.size());
    problem.keys.push_back(key);
    for (int word = 0; word < input_.blockSize() / 32; ++word) {
      for (std::uint32_t bits = block.rim[word]; bits != 0; bits &= bits - 1)
        problem.rim.push_back(static_cast<std::int64_t>(problem.slots()) + lowestBit(bits));
      problem.padded.push_back(block.rim[word] | block.ghosts[word]);
      problem.existing.push_back(block.unknown[word] | problem.padded.back());
    }
  }
  if (problem.slots() >= std::numeric_limits<int>::max())
    fail("The blocks with gaps hold ", problem.slots(),
         " samples on one rank, and the limit is 2^31. Set MaximumDistance, or use more ranks.");
  const auto slotOf = [&](Index3 at) {
    return std::int64_t{blocks_.at(keyOf(at)).number} * input_.blockSize() + offsetOf(at);
  };
  std::transform(sent.begin(), sent.end(), std::back_inserter(problem.sent), slotOf);
  std::transform(ghosts.begin(), ghosts.end(), std::back_inserter(problem.ghosts), slotOf);
  return problem;
}

std::vector<double> GapRegion::rimValues(int component) const {
  std::vector<double> values;
  for (const auto& [key, block] : blocks_)
    for (std::size_t i = component; i < block.rimValues.size(); i += ranges_.size())
      values.push_back(block.rimValues[i]);
  return values;
}

void GapRegion::forEachFilled(
    const std::vector<std::uint32_t>& solved,
    const std::function<void(const Patch&, std::int64_t, std::int64_t)>& visit) const {
  std::vector<std::tuple<const Patch*, const Block*, Extent3>> pieces;
  for (const Patch& patch : input_.patches)
    if (patch.leaf >= 0)
      forEachBlockIn(patch.extent, [&](const Block& block, const Extent3& part) {
        pieces.emplace_back(&patch, &block, part);
      });
  parallelFor(threads_, static_cast<std::int64_t>(pieces.size()), [&](std::int64_t number) {
    const Patch& patch = *std::get<0>(pieces[number]);
    const Block& block = *std::get<1>(pieces[number]);
    const Extent3& part = std::get<2>(pieces[number]);
    part.lineStarts().forEach([&](Index3 start) {
      std::uint8_t states[PlaneBlock::edge(0)];
      readStates(patch, patch.index(start), part.size(0), states);
      for (int x = 0, offset = offsetOf(start); x < part.size(0); ++x, ++offset) {
        const std::int64_t slot = std::int64_t{block.number} * input_.blockSize() + offset;
        if (has(block.gaps, offset) && (solved[slot / 32] >> slot % 32 & 1) != 0 &&
            !isUnflaggedAnd(wallState, states[x]))
          visit(patch, patch.index(start) + x, slot);
      }
    });
  });
}

} // namespace eddyline
