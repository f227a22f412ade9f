// The bytes of a packed grid, format 1. All numbers are little-endian.
//
//     | PackHeader | a PackPiece for each block's part in each extent | values |
//
// Values are those of the existing samples, in the order of the PackPieces: one array for each
// component of each field. The list of PackPieces and each array are padded with zeros to a
// multiple of 8 bytes. No offset is stored, so none has to be trusted.
#pragma once

#include "Grid/SparseGrid.h"

namespace eddyline {

struct PackHeader {
  static constexpr std::uint64_t expectedMagic = 0x4b43415059444445; // "EDDYPACK"
  static constexpr std::uint64_t currentVersion = 1;

  std::uint64_t magic;
  std::uint64_t version;
  std::uint64_t layout; ///< A hash of the block's edges, and each field's type and components.
  std::uint64_t pieces;
  std::uint64_t samples;
  std::uint64_t checksum; ///< The sum of mixBits(word + mixBits(number + 1)) over what follows.
};

template <class Shape>
struct PackPiece {
  typename Shape::Point corner; ///< Where the sample at offset 0 goes.
  std::uint32_t existing[Shape::maskWords];
  std::uint32_t padded[Shape::maskWords];

  /// The number of existing samples before `offset`. An offset of Shape::size counts them all.
  EDDYLINE_HD int samplesBefore(int offset) const {
    int count = 0;
    for (int word = 0; word < offset / 32; ++word)
      count += countBits(existing[word]);
    return offset % 32 == 0 ? count
                            : count + countBits(existing[offset / 32] << (32 - offset % 32));
  }
};

/// Where the parts of a buffer are, given the counts in its header.
template <class View>
struct PackLayout {
  using Piece = PackPiece<typename View::Shape>;

  std::byte* data;
  std::uint64_t pieceCount;
  std::uint64_t samples;

  static std::uint64_t signature() {
    std::uint64_t hash = View::Shape::dim;
    for (int axis = 0; axis < View::Shape::dim; ++axis)
      hash = mixBits(hash) + View::Shape::edge(axis);
    View::Fields::forEach([&](auto field, int) {
      using T = typename decltype(field)::Value;
      const int kind = std::is_floating_point_v<T> ? 3
                       : std::is_same_v<T, bool>   ? 2
                                                   : std::is_signed_v<T>;
      hash = mixBits(hash) + 256 * decltype(field)::components + 16 * kind + sizeof(T);
    });
    return hash;
  }

  EDDYLINE_HD Piece* pieces() const { return reinterpret_cast<Piece*>(data + sizeof(PackHeader)); }

  /// Calls `visit(field, component, offset)` for each array of values, and returns where they end.
  template <class F>
  EDDYLINE_HD std::uint64_t forEachArray(F visit) const {
    std::uint64_t offset =
        sizeof(PackHeader) + roundUp<std::uint64_t>(pieceCount * sizeof(Piece), 8);
    View::Fields::forEach([&](auto field, int) {
      for (int c = 0; c < decltype(field)::components; ++c) {
        visit(field, c, offset);
        offset += roundUp<std::uint64_t>(samples * sizeof(typename decltype(field)::Value), 8);
      }
    });
    return offset;
  }

  EDDYLINE_HD std::uint64_t bytes() const {
    return forEachArray([](auto, int, std::uint64_t) {});
  }

  EDDYLINE_HD void write(std::int64_t sample, const typename View::Values& values) const {
    forEachArray([&](auto field, int c, std::uint64_t offset) {
      using T = typename decltype(field)::Value;
      reinterpret_cast<T*>(data + offset)[sample] = values.components(field)[c];
    });
  }

  EDDYLINE_HD typename View::Values read(std::int64_t sample) const {
    typename View::Values values{};
    forEachArray([&](auto field, int c, std::uint64_t offset) {
      using T = typename decltype(field)::Value;
      using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
      values.components(field)[c] = reinterpret_cast<const Stored*>(data + offset)[sample];
    });
    return values;
  }
};

/// The checksum of a packed buffer in the memory of `context`. `bytes` is a multiple of 8.
template <class Context>
std::uint64_t packChecksum(const Context& context, const std::byte* data, std::uint64_t bytes) {
  return reduce(context, (bytes - sizeof(PackHeader)) / 8, std::uint64_t{0}, Plus{},
                [=] EDDYLINE_LAMBDA(std::int64_t i) {
                  const auto* words =
                      reinterpret_cast<const std::uint64_t*>(data + sizeof(PackHeader));
                  return mixBits(words[i] + mixBits(i + 1));
                });
}

} // namespace eddyline
