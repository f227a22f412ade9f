#pragma once

#include "Run/Mesh/Contourer.h"

namespace eddyline {

/// A Contourer that writes through a buffer of bounded size, however large the surface is.
template <class Context>
class ChunkedContourer : public Contourer {
public:
  void write(const SurfaceTarget& target, const std::function<void()>& meanwhile) const override {
    const std::size_t samples =
        (pass_.planar ? std::size_t{PlaneBlock::size} : std::size_t{VolumeBlock::size}) *
        pass_.topology.blocks;
    const Buffer<std::byte> chunk = context_.template allocate<std::byte>(
        std::clamp(samples, std::size_t{1} << 13, std::size_t{15} << 20) + 2 * setup_.pointBytes());
    writeAllPoints(target, chunk);

    const int size = givesLines(pass_) ? 2 : 3;
    auto* const corners = reinterpret_cast<std::int64_t*>(chunk.data());
    const auto most = static_cast<std::int64_t>(chunk.size() / sizeof(std::int64_t) / size);
    for (std::int64_t first = 0; first < end_.firstCell; first += most) {
      const std::int64_t count = std::min(most, end_.firstCell - first);
      writeCells(corners, first, count);
      context_.copy(target.corners + first * size, corners, count * size);
    }
    const Heartbeat silent({}); // An abort would release the memory that the copies still write.
    meanwhile();
    context_.synchronise();
  }

protected:
  ChunkedContourer(const Context& context, const ContourSetup& setup, const PassFields& pass)
      : context_(context), setup_(setup), pass_(pass) {}

  /// These two write `count` items from number `first` on, to the start of their arrays.
  virtual void writePoints(const PointArrays& arrays, std::uint16_t* edgeCodes, std::int64_t first,
                           std::int64_t count) const = 0;
  virtual void writeCells(std::int64_t* corners, std::int64_t first, std::int64_t count) const = 0;

  /// The point arrays, each with room for `tuples` from `memory` on. Moves `memory` past them.
  std::vector<PointArray> pointArrays(std::byte*& memory, std::int64_t tuples) const {
    std::vector<PointArray> arrays;
    for (const ContourSetup::Array& array : setup_.arrays) {
      arrays.push_back(
          {array.kind, array.at(memory), pass_.fields[array.source], array.mayHaveFillValues});
      memory += tuples * array.sampleBytes();
    }
    return arrays;
  }

  Context context_;
  const ContourSetup& setup_;
  PassFields pass_;
  Part end_{}; ///< What find() has returned.

private:
  void writeAllPoints(const SurfaceTarget& target, const Buffer<std::byte>& chunk) const {
    const auto most = static_cast<std::int64_t>( // An even number, to align doubles.
        chunk.size() / (setup_.pointBytes() + sizeof(std::uint16_t)) / 2 * 2);
    std::byte* next = chunk.data();
    const std::vector<PointArray> arrays = pointArrays(next, most);
    const Buffer<PointArray> uploaded = context_.upload(arrays);
    auto* const codes =
        target.edgeCodes != nullptr ? reinterpret_cast<std::uint16_t*>(next) : nullptr;
    for (std::int64_t first = 0; first < end_.firstPoint; first += most) {
      const std::int64_t count = std::min(most, end_.firstPoint - first);
      writePoints({uploaded.data(), static_cast<int>(arrays.size()), setup_.insideIsBelow}, codes,
                  first, count);
      for (std::size_t i = 0; i < arrays.size(); ++i)
        context_.copy(target.pointArrays[i] + first * setup_.arrays[i].sampleBytes(),
                      static_cast<std::byte*>(arrays[i].tuples.data),
                      count * setup_.arrays[i].sampleBytes());
      if (codes != nullptr)
        context_.copy(target.edgeCodes + first, codes, count);
    }
  }
};

} // namespace eddyline
