#include "Plan/LoadBatch.h"

#include "Domain/Samples.h"

#include <algorithm>
#include <numeric>

namespace eddyline {
namespace {

int componentsOf(const std::vector<ArrayRef>& arrays) {
  return std::accumulate(arrays.begin(), arrays.end(), 0,
                         [](int sum, const ArrayRef& array) { return sum + array.components; });
}

const ComponentSource* packArrays(const Patch& patch, const std::vector<ArrayRef>& arrays,
                                  const Extent3& box, int blockSize, Staging& staging,
                                  const FindResident& findResident) {
  const auto components = staging.take<ComponentSource>(componentsOf(arrays));
  ComponentSource* next = components.filled;
  for (const ArrayRef& array : arrays) {
    ComponentSource source{array.data, patch.offsetsIn(array), array.type, array.components};
    const bool resident = findResident && findResident(patch, array, box, source);
    if (!staging.inPlace && !resident) {
      const std::size_t bytes = box.count() * array.tupleBytes();
      const auto values = staging.take<std::byte>(bytes);
      staging.sampleBytes += bytes;
      const auto stride = array.packed(box.size()).stride;
      source.data = values.read;
      source.offsets = FlatIndex<3>{{stride[0], stride[1], stride[2]}, 0}.shift(box.lo);
      if (!staging.measuring())
        packValues(patch, array, box, values.filled);
    }
    for (int c = 0; c < array.components && !staging.measuring(); ++c, --source.adjacent) {
      *next++ = source;
      source.data += std::ptrdiff_t{bytesOf(source.type)} * (resident ? blockSize : 1);
    }
  }
  return components.read;
}

const SelectorSource* packSelectors(const Patch& patch, const Extent3& box, Staging& staging) {
  const auto pack = [&](const Selector& selector, Selector::Marks marks) {
    return SelectorSource{packArrays(patch, selector.arrays, box, 0, staging, {}),
                          componentsOf(selector.arrays), selector.low, selector.high, marks};
  };
  const std::array sources{pack(patch.mask, patch.maskMarks()), pack(patch.gaps, patch.gapMarks())};
  const auto staged = staging.take<SelectorSource>(sources.size());
  if (!staging.measuring())
    std::copy(sources.begin(), sources.end(), staged.filled);
  return staged.read;
}

Piece packPiece(const Patch& patch, const Extent3& box, int blockSize, Staging& staging,
                const FindResident& findResident) {
  Piece piece{box, packArrays(patch, patch.values, box, blockSize, staging, findResident), nullptr,
              nullptr, false};
  if (patch.hasStates() && staging.onGpu) {
    piece.selectors = packSelectors(patch, box, staging);
  } else if (patch.hasStates()) {
    const auto states = staging.take<std::uint8_t>(box.count());
    staging.sampleBytes += box.count();
    piece.states = states.read;
    if (!staging.measuring())
      packStates(patch, box, states.filled);
  }
  return piece;
}

} // namespace

LoadBatch packLoad(const Program& program, const Pass& pass, StripRange strips,
                   const std::vector<FieldRef>& fields, Staging& staging,
                   const FindResident& findResident) {
  const int firstBlock = pass.strip(strips.first).firstBlock;
  const int blocks = pass.blocks(strips);
  struct Touched {
    int firstBlock;
    int blocks;
  };
  std::vector<Touched> touched;
  std::vector<Piece> pieces;
  std::size_t sourceCount = 0;
  for (int number = strips.first; number < strips.last; ++number) {
    const Strip& strip = pass.strip(number);
    pass.forEachPiece(number, [&](const Patch& patch, const Extent3& box) {
      pieces.push_back(packPiece(patch, box, program.grid.blockSize(), staging, findResident));
      pieces.back().counted = strip.own && patch.leaf >= 0;
      const Extent3 keys = box.coarsen(program.grid.edge());
      touched.push_back({strip.firstBlock - firstBlock + keys.lo[0] - strip.key[0], keys.size(0)});
      sourceCount += keys.size(0);
    });
  }

  const auto stagedPieces = staging.take<Piece>(pieces.size());
  const auto firstSource = staging.take<int>(blocks + 1);
  const auto sources = staging.take<int>(sourceCount);
  const auto carried = staging.take<FieldRef>(program.inputs() - 1);
  if (!staging.measuring()) {
    std::copy_n(fields.begin() + 1, program.inputs() - 1, carried.filled);
    std::copy(pieces.begin(), pieces.end(), stagedPieces.filled);
    // A counting sort by block. Filling each range from its end leaves firstSource at its start.
    int* const ends = firstSource.filled;
    std::fill_n(ends, blocks + 1, 0);
    for (const Touched& span : touched)
      std::for_each_n(ends + span.firstBlock, span.blocks, [](int& count) { ++count; });
    std::partial_sum(ends, ends + blocks + 1, ends);
    for (int piece = static_cast<int>(pieces.size()) - 1; piece >= 0; --piece)
      std::for_each_n(ends + touched[piece].firstBlock, touched[piece].blocks,
                      [&](int& end) { sources.filled[--end] = piece; });
  }
  return {firstBlock,        blocks,       firstSource.read,    sources.read,
          stagedPieces.read, carried.read, program.inputs() - 1};
}

} // namespace eddyline
