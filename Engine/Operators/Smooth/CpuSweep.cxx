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

template <class Line>
void smoothLines(const LineStencil& stencil, const StageArgs& args, int block) {
  using Shape = typename Line::Shape;
  constexpr int most = LineStencil::margin / Line::edge;
  const int reach = ceilDiv(stencil.radius, Line::edge);
  int sources[2 * most + 1];
  bool any = false;
  for (int away = -reach; away <= reach; ++away) {
    const int source = args.topology.moved(block, Index3::along(Line::axis, away));
    const bool adds =
        source != noBlock && (!stencil.first || MaskView<Shape>{args.valid}.count(source) > 0);
    sources[most + away] = adds ? source : noBlock;
    any = any || adds;
  }
  // A line of the last stage matters only if it has a valid sample, and one of an earlier stage
  // only if any weight is within its reach.
  for (int number = 0; number < Line::lines; ++number) {
    const Line line = Line::at(stencil, args, block, number);
    bool matters = stencil.last && !Line::isEmpty(line.validityOf(block));
    for (int away = -reach; away <= reach && any && !stencil.last && !matters; ++away)
      matters =
          sources[most + away] != noBlock && !Line::isEmpty(line.weightsOf(sources[most + away]));
    if (matters)
      line.run([&](int away) { return sources[most + away]; });
    else
      for (int c = 0; c < args.loaded.components; ++c)
        line.write(c, {}, {});
  }
}

} // namespace

void sweep(const HostContext&, const LineStencil& stencil, const StageArgs& args) {
  withLine(stencil, args, [&](auto* type) {
    for (int block = args.firstBlock; block < args.firstBlock + args.blocks; ++block)
      smoothLines<std::remove_pointer_t<decltype(type)>>(stencil, args, block);
  });
}

void sweep(const HostContext&, const WindowStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    smoothWindows<decltype(shape), decltype(real)>(stencil, args);
  });
}

} // namespace eddyline
