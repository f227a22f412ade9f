// The Contourer of either context.
#include "Grid/Threads.h"
#include "Run/Mesh/CellContourer.h"
#include "Run/Mesh/Rims.h"
#include "Run/ThisContext.h"

namespace eddyline {

template <class Context, class Shape>
class BlockContourer : public ChunkedContourer<Context> {
public:
  using Part = Contourer::Part;
  using View = Crossings<Shape>;

  BlockContourer(const Context& context, const ContourSetup& setup, const PassFields& pass,
                 std::uint32_t* forNormals)
      : Base(context, setup, pass), forNormals_(forNormals) {}

  Part find(double isovalue) override {
    isovalue_ = isovalue;
    ownCubes_ = countedMask<Shape>(context_, pass_, true, setup_.levels.coveredCubes);
    cases_ = context_.upload(std::vector{setup_.cases});
    findActiveBlocks();
    rows_ = context_.template allocate<RowCrossings>(active_.size() * View::rowsPerBlock);
    const View crossings = view();
    context_.forEach(rows_.size(),
                     [=] EDDYLINE_LAMBDA(std::int64_t row) { crossings.findCubes(row); });
    context_.forEach(rows_.size(),
                     [=] EDDYLINE_LAMBDA(std::int64_t row) { crossings.findEdges(row); });
    points_ = makeRanges(context_, rows_.size(), [=] EDDYLINE_LAMBDA(std::int64_t row) {
      return crossings.rows[row].points();
    });
    cells_ = makeRanges(context_, rows_.size(),
                        [=] EDDYLINE_LAMBDA(std::int64_t row) { return crossings.cells(row); });
    return end_ = {{}, points_.total, cells_.total};
  }

  std::vector<double> describe(const std::vector<Index3>& samples) const override {
    std::byte* none = nullptr;
    return describeSamples(context_, ends(), this->pointArrays(none, 0), setup_.recordSize(),
                           samples);
  }

  std::vector<RimBlock> rimBlocks() const override {
    return findRimBlocks<Shape>(context_, pass_, above_.data(), setup_.levels.borders);
  }

  std::vector<Part> parts() const override {
    const View crossings = view();
    const Buffer<Part> buffer = context_.template allocate<Part>(active_.size());
    Part* const out = buffer.data();
    context_.forEach(buffer.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      out[i] = {crossings.topology.keys[crossings.active[i]],
                crossings.firstPoint[i * View::rowsPerBlock],
                crossings.firstCell[i * View::rowsPerBlock]};
    });
    return context_.download(out, buffer.size());
  }

  // The rest is public only because nvcc allows lambdas in no other methods.

  void findActiveBlocks() {
    const PassView grid = pass_;
    const FieldRef criterion = pass_.fields[setup_.criterion];
    const double isovalue = isovalue_;
    const bool orEqual = setup_.insideIsBelow; // The isovalue itself is outside.
    above_ = context_.template allocate<std::uint32_t>(ownCubes_.size());
    std::uint32_t* const above = above_.data();
    context_.forEach(above_.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      above[i] = bitsAbove<Shape>(criterion, i, isovalue, orEqual);
    });

    const Buffer<std::uint8_t> buffer =
        context_.template allocate<std::uint8_t>(grid.topology.blocks);
    std::uint8_t* const sides = buffer.data();
    context_.forEach(grid.topology.blocks, [=] EDDYLINE_LAMBDA(std::int64_t block) {
      int found = 0;
      for (std::int64_t i = block * Shape::maskWords; i < (block + 1) * Shape::maskWords; ++i)
        found |=
            ((grid.valid[i] & above[i]) != 0 ? 1 : 0) | ((grid.valid[i] & ~above[i]) != 0 ? 2 : 0);
      sides[block] = static_cast<std::uint8_t>(found);
    });
    rank_ = makeRanges(context_, grid.topology.blocks, [=] EDDYLINE_LAMBDA(std::int64_t block) {
      int found = 0;
      for (int corner = 0; corner < 2 * View::cornerRows; ++corner) {
        const int next = grid.topology.moved(static_cast<int>(block),
                                             {{corner & 1, corner >> 1 & 1, corner >> 2}});
        found |= next == noBlock ? 0 : sides[next];
      }
      return found == 3;
    });

    active_ = context_.template allocate<int>(rank_.total);
    near_ = context_.template allocate<int>(rank_.total * fullNeighbours<3>);
    const std::int64_t* const rank = rank_.starts.data();
    int* const active = active_.data();
    int* const near = near_.data();
    context_.forEach(grid.topology.blocks, [=] EDDYLINE_LAMBDA(std::int64_t block) {
      if (rank[block + 1] > rank[block])
        active[rank[block]] = static_cast<int>(block);
    });
    context_.forEach(near_.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      near[i] = grid.topology.moved(active[i / fullNeighbours<3>],
                                    fullNeighbourWay<3>(static_cast<int>(i % fullNeighbours<3>)));
    });
  }

  void writePoints(const PointArrays& arrays, std::uint16_t* edgeCodes, std::int64_t first,
                   std::int64_t count) const override {
    const PointWriter<Shape> writer{view(), ends(), isovalue_, arrays, edgeCodes};
    const auto rows = static_cast<std::int64_t>(rows_.size());
    context_.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const std::int64_t row = rangeOf(writer.crossings.firstPoint, rows, first + i);
      writer.write(row, static_cast<int>(first + i - writer.crossings.firstPoint[row]), i);
    });
  }

  void writeCells(std::int64_t* corners, std::int64_t first, std::int64_t count) const override {
    const View crossings = view();
    const MappingView mapping = pass_.mapping;
    const bool below = setup_.insideIsBelow;
    const auto rows = static_cast<std::int64_t>(rows_.size());
    context_.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const std::int64_t row = rangeOf(crossings.firstCell, rows, first + i);
      const Index3 key = crossings.topology.keys[crossings.active[row / View::rowsPerBlock]];
      crossings.writeCell(row, static_cast<int>(first + i - crossings.firstCell[row]),
                          below != mapping.latticeOf(key).mirrored, corners + i * View::axes);
    });
  }

private:
  using Base = ChunkedContourer<Context>;
  using Base::context_, Base::setup_, Base::pass_, Base::end_;

  EndReader<Shape> ends() const {
    EndReader<Shape> reader{pass_, pass_.fields[setup_.criterion], setup_.normals};
    reader.pass.valid = forNormals_;
    return reader;
  }

  View view() const {
    return {pass_.topology, {pass_.valid},         {above_.data()},     {ownCubes_.data()},
            cases_.data(),  active_.data(),        rank_.starts.data(), near_.data(),
            rows_.data(),   points_.starts.data(), cells_.starts.data()};
  }

  std::uint32_t* forNormals_;
  Buffer<std::uint32_t> ownCubes_, above_;
  Buffer<CaseTable> cases_;
  Buffer<int> active_, near_;
  Buffer<RowCrossings> rows_;
  Ranges rank_{}, points_{}, cells_{};
  double isovalue_ = 0;
};

template <class Context>
std::unique_ptr<Contourer> makeContourer(const Context& context, const ContourSetup& setup,
                                         const PassFields& pass, std::uint32_t* forNormals) {
  if (pass.graph.samples > 0)
    return std::make_unique<CellContourer<Context>>(context, setup, pass);
  if (pass.planar)
    return std::make_unique<BlockContourer<Context, PlaneBlock>>(context, setup, pass, forNormals);
  return std::make_unique<BlockContourer<Context, VolumeBlock>>(context, setup, pass, forNormals);
}

template std::unique_ptr<Contourer> makeContourer(const ThisContext&, const ContourSetup&,
                                                  const PassFields&, std::uint32_t*);

} // namespace eddyline
