#include "Operators/Smooth/Window.h"
#include "Platform/Vectorised.h"

namespace eddyline {
namespace {

template <class Shape, class Real>
void smoothWindows(const WindowStencil& stencil, const StageArgs& args) {
  constexpr int width = Shape::edge(0);
  WindowTile<Shape, Real> tile{nullptr, stencil.radius};
  std::vector<Real> memory(tile.count());
  tile.values = memory.data();
  for (int block = args.firstBlock; block < args.firstBlock + args.blocks; ++block) {
    int near[fullNeighbours<3>];
    for (int number = 0; number < fullNeighbours<3>; ++number) {
      const Index3 way = fullNeighbourWay<3>(number);
      near[number] = Extent3::at({}).grow(stencil.radius).contains(way)
                         ? args.topology.moved(block, way)
                         : noBlock;
    }
    for (int c = 0; c < args.input.components; ++c) {
      for (int row = 0; row < tile.rows(); ++row)
        tile.loadRow(args, near, c, row, stencil.median);
      for (int offset = 0; offset < Shape::size; offset += width) {
        Values<Real, width> row;
        if (!stencil.median) {
          row = tile.template correlate<width>(offset, args.table<Real>(stencil.weights));
        } else if (tile.isSmall()) {
          const Real* const corner = tile.cornerOf(offset);
          vectorised([&] {
#pragma GCC ivdep
            for (int x = 0; x < width; ++x)
              row[x] = tile.smallMedian(corner + x);
          });
        } else {
          for (int x = 0; x < width; ++x)
            row[x] = MaskView<Shape>{args.valid}[{block, offset + x}] ? tile.median(offset + x) : 0;
        }
        for (int x = 0; x < width; ++x)
          writeSmoothed<Shape>(args, {block, offset + x}, c, row[x]);
      }
    }
  }
}

} // namespace

void sweep(const HostContext&, const LineStencil& stencil, const StageArgs& args) {
  withLine(stencil, args, [&](auto* type) {
    using Line = std::remove_pointer_t<decltype(type)>;
    for (int block = args.firstBlock; block < args.firstBlock + args.blocks; ++block)
      for (int line = 0; line < Line::lines; ++line)
        Line::run(stencil, args, block, line);
  });
}

void sweep(const HostContext&, const WindowStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    smoothWindows<decltype(shape), decltype(real)>(stencil, args);
  });
}

} // namespace eddyline
