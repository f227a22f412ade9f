// Joins the surfaces of several passes into the one that a single pass would have given.
#pragma once

#include "Grid/Buffer.h"
#include "Run/Mesh/Contourer.h"

namespace eddyline {

class Fragments {
public:
  Fragments(std::vector<ContourSetup::Array> pointArrays, int threads)
      : arrays_(std::move(pointArrays)), threads_(threads) {}

  /// Keeps the surface that the contourer found, which ends at `end`. The fragments of one
  /// `surface`, which is one isovalue on one grid, share points.
  void add(const Contourer& contourer, Contourer::Part end, int surface, bool planar);

  /// The memory that add() takes, at most.
  std::size_t bytesFor(Contourer::Part end) const;

  /// Numbers the points and cells. After that, write() can be called once.
  SurfaceCounts join();
  void write(const Mesh& mesh);

private:
  struct Fragment {
    bool planar;
    std::vector<Buffer<std::byte>> pointArrays;
    Buffer<std::int64_t> corners;
    Buffer<std::uint16_t> edgeCodes;
    Buffer<std::int64_t> numbers; ///< The numbers of the fragment's points in the whole.
  };
  /// What one fragment has in one block.
  struct Share {
    int surface;
    int fragment;
    Contourer::Part from, to;
    std::int64_t firstCell; ///< In the whole.
  };

  /// Calls `visit(share, point, rank)` for each point of a block, with its place among the distinct
  /// ones, and returns how many those are.
  template <class F>
  int rankPoints(std::size_t block, F visit) const;

  std::vector<ContourSetup::Array> arrays_;
  int threads_;
  std::vector<Fragment> fragments_;
  std::vector<Share> shares_;
  std::vector<std::size_t> firstShare_;  ///< Of each block, and then the end.
  std::vector<std::int64_t> firstPoint_; ///< Likewise.
};

} // namespace eddyline
