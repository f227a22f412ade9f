// Packs samples into one buffer in the grid's own memory, and unpacks them again.
#pragma once

#include "Grid/Morphology.h"
#include "Grid/PackFormat.h"

#include <vector>

namespace eddyline {

/// The samples in `extent`, which are to arrive moved by `shift`.
template <int Dim>
struct PackPart {
  CartesianExtent<Dim> extent;
  Index<Dim> shift{};
};

template <class Grid>
struct UnpackOptions {
  typename Grid::Point shift{}; ///< Added to each part's own shift.
  Reductions<typename Grid::View::Fields> reductions{};
  bool asPadding = false; ///< Whether new samples are padding even if they were not when packed.
};

namespace detail {
struct PartOfBlock {
  int part;
  int block;
};

template <int Dim>
void checkShift(Index<Dim> shift) {
  if (!CartesianExtent<Dim>{}.grow(coordinateLimit).contains(shift))
    fail("A shift lies outside the range from -2^29 to 2^29.");
}

/// The blocks that hold samples of each part.
template <class Grid>
Buffer<PartOfBlock> blocksOfParts(const Grid& grid, const PackPart<Grid::dim>* parts,
                                  std::int64_t count) {
  using Shape = typename Grid::Shape;
  const typename Grid::View view = grid.view();
  // Keys are sorted, so a part's blocks lie between those of its two corners.
  const auto firstBlock = [=] EDDYLINE_LAMBDA(std::int64_t part) {
    return view.topology.lowerBound(Shape::keyOf(parts[part].extent.lo));
  };
  const Ranges ranges = makeRanges(grid.context(), count, [=] EDDYLINE_LAMBDA(std::int64_t part) {
    const auto last = parts[part].extent.coarsen(Shape::edges()).hi - Shape::Point::filled(1);
    return parts[part].extent.empty()
               ? 0
               : view.topology.lowerBound(last + Shape::Point::along(0, 1)) - firstBlock(part);
  });
  const std::int64_t* const starts = ranges.starts.data();
  const auto candidate = [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const std::int64_t part = rangeOf(starts, count, i);
    return PartOfBlock{static_cast<int>(part),
                       firstBlock(part) + static_cast<int>(i - starts[part])};
  };
  const auto hasSamples = [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const PartOfBlock at = candidate(i);
    std::uint32_t any = 0;
    for (int word = 0; word < Shape::maskWords && any == 0; ++word)
      any = view.existing.of(at.block)[word] &
            bitsIn<Shape>(parts[at.part].extent, view.topology.keys[at.block], 32 * word);
    return any != 0;
  };
  return select<PartOfBlock>(grid.context(), ranges.total, hasSamples, candidate);
}

/// For each PackPiece, the number of samples in all earlier ones.
template <class Context, class Shape>
Ranges samplesOfPieces(const Context& context, const PackPiece<Shape>* pieces, std::int64_t count) {
  return makeRanges(context, count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    return pieces[i].samplesBefore(Shape::size);
  });
}

/// The layout of a packed buffer. Throws unless it is intact and comes from a grid of this type.
template <class Grid>
PackLayout<typename Grid::View> openPack(const Grid& grid, const std::byte* data,
                                         std::size_t bytes) {
  using Layout = PackLayout<typename Grid::View>;
  if (bytes < sizeof(PackHeader))
    fail("The packed grid is cut short: ", bytes, " bytes do not hold its header.");
  if (reinterpret_cast<std::uintptr_t>(data) % 8 != 0)
    fail("A packed grid must start at a multiple of 8 bytes. Copy it to a buffer of its own.");
  if (!grid.context().canRead(data))
    fail("The packed grid is not in the memory of the grid's GPU. Bring it there with upload().");
  const PackHeader header = grid.context().read(reinterpret_cast<const PackHeader*>(data));
  if (header.magic != PackHeader::expectedMagic)
    fail("The buffer is not a packed Eddyline grid.");
  if (header.version != PackHeader::currentVersion)
    fail("The packed grid has format ", header.version, ", and this release reads format ",
         PackHeader::currentVersion, ". Use a newer Eddyline.");
  if (header.layout != Layout::signature())
    fail("The packed grid has other blocks or fields than this grid. Unpack it into one of its "
         "type.");
  const Layout layout{const_cast<std::byte*>(data), header.pieces, header.samples};
  if (header.pieces > bytes || header.samples > 8 * bytes || layout.bytes() != bytes)
    fail("The packed grid is cut short or damaged: its ", bytes, " bytes do not match its header.");
  if (packChecksum(grid.context(), data, bytes) != header.checksum)
    fail("The packed grid is damaged: its checksum is wrong.");
  return layout;
}
} // namespace detail

/// Packs the wanted parts of a grid. Parts may overlap; a sample is then packed once for each.
template <class Grid>
Buffer<std::byte> pack(const Grid& grid, const std::vector<PackPart<Grid::dim>>& wanted) {
  using Shape = typename Grid::Shape;
  using Layout = PackLayout<typename Grid::View>;
  const auto& context = grid.context();
  const typename Grid::View view = grid.view();
  for (const PackPart<Grid::dim>& part : wanted)
    detail::checkShift(part.shift);
  const auto partBuffer = context.upload(wanted);
  const auto* const parts = partBuffer.data();
  const auto sourceBuffer = detail::blocksOfParts(grid, parts, wanted.size());
  const detail::PartOfBlock* const sources = sourceBuffer.data();
  const auto count = static_cast<std::int64_t>(sourceBuffer.size());

  const auto pieceBuffer = context.template allocate<typename Layout::Piece>(count);
  auto* const pieces = pieceBuffer.data();
  context.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const auto [part, block] = sources[i];
    const auto key = view.topology.keys[block];
    pieces[i].corner = key * Shape::edges() + parts[part].shift;
    for (int word = 0; word < Shape::maskWords; ++word) {
      const std::uint32_t inside = bitsIn<Shape>(parts[part].extent, key, 32 * word);
      pieces[i].existing[word] = view.existing.of(block)[word] & inside;
      pieces[i].padded[word] = view.padded.of(block)[word] & inside;
    }
  });
  const Ranges samples = detail::samplesOfPieces(context, pieces, count);
  const std::int64_t* const starts = samples.starts.data();

  Layout layout{nullptr, sourceBuffer.size(), static_cast<std::uint64_t>(samples.total)};
  Buffer<std::byte> packed = context.template allocate<std::byte>(layout.bytes());
  layout.data = packed.data();
  context.clear(packed.data(), packed.size());
  context.copy(layout.pieces(), pieces, count);
  context.forEach(count * Shape::size, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const auto [piece, offset] = view.slotAt(i);
    if (MaskView<Shape>{pieces[piece].existing}[{0, offset}])
      layout.write(starts[piece] + pieces[piece].samplesBefore(offset),
                   view.values.at(sources[piece].block, offset));
  });
  const PackHeader header{PackHeader::expectedMagic,
                          PackHeader::currentVersion,
                          Layout::signature(),
                          layout.pieceCount,
                          layout.samples,
                          packChecksum(context, layout.data, packed.size())};
  context.copy(reinterpret_cast<PackHeader*>(packed.data()), &header, 1);
  context.synchronise();
  return packed;
}

/// Merges a buffer in the memory of the grid's context into the grid, all parts in one launch. A
/// buffer that is cut short, damaged or foreign is refused, and the grid stays as it was.
template <class Grid>
void unpack(Grid& grid, const std::byte* data, std::size_t bytes,
            const UnpackOptions<Grid>& options = {}) {
  using Shape = typename Grid::Shape;
  const auto& context = grid.context();
  using Point = typename Grid::Point;
  const Point shift = options.shift;
  detail::checkShift(shift);
  const auto layout = detail::openPack(grid, data, bytes);
  const auto count = static_cast<std::int64_t>(layout.pieceCount);
  const Ranges samples = detail::samplesOfPieces(context, layout.pieces(), count);
  if (samples.total != static_cast<std::int64_t>(layout.samples))
    fail("The packed grid is damaged: its masks do not match its header.");

  // A corner past coordinateLimit is clamped, but stays past it, so that flush() refuses it.
  const auto cornerOf = [=] EDDYLINE_LAMBDA(std::int64_t piece) {
    return Shape::Point::generate([&](int axis) {
      const std::int64_t far = coordinateLimit + coordinateLimit / 2;
      const std::int64_t sum = std::int64_t{layout.pieces()[piece].corner[axis]} + shift[axis];
      return static_cast<int>(smaller(larger(sum, -far), far));
    });
  };
  Buffer<Point> keys = context.template allocate<Point>(count << Shape::dim);
  Point* const touched = keys.data();
  context.forEach(keys.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Point far =
        Point::generate([&](int axis) { return (i >> axis & 1) != 0 ? Shape::edge(axis) - 1 : 0; });
    touched[i] = Shape::keyOf(cornerOf(i >> Shape::dim) + far);
  });
  const auto blocks = static_cast<std::int64_t>(distinct(context, std::move(keys)).size());
  InsertBuffer<Grid> buffer(grid, std::min(blocks, samples.total), options.reductions);
  const auto inserter = buffer.view();
  const std::int64_t* const starts = samples.starts.data();
  const bool asPadding = options.asPadding;
  context.forEach(count * Shape::size, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const auto [number, offset] = Grid::View::slotAt(i);
    auto& piece = layout.pieces()[number];
    if (MaskView<Shape>{piece.existing}[{0, offset}])
      inserter.insert(cornerOf(number) + Shape::local(offset),
                      layout.read(starts[number] + piece.samplesBefore(offset)),
                      asPadding || MaskView<Shape>{piece.padded}[{0, offset}]);
  });
  buffer.flush();
}

} // namespace eddyline
