#pragma once

#include "Grid/Team.h"
#include "Operators/FillGaps/Gaps.h"

namespace eddyline::gaps {

template <class Shape, class Real, class Out>
struct MergeBlock {
  MergeStencil stencil;
  StageArgs args;

  EDDYLINE_HD void operator()(std::int64_t number, char& /*memory*/) const {
    const int block = args.firstBlock + static_cast<int>(number);
    const MaskView<Shape> valid{args.valid};
    std::uint32_t common = ~0U;
    for (int word = 0; word < Shape::maskWords; ++word)
      common &= valid.of(block)[word];
    const int solved = common == ~0U ? noBlock : stencil.topology.find(args.topology.keys[block]);
    auto* const marks = args.outputs[MergeStencil::wasFilled].plane<Shape, std::uint8_t>(block, 0);
    for (int c = 0; c < args.input.components; ++c) {
      const Real* const in = args.input.plane<Shape, Real>(block, c);
      Out* const out = args.outputs[MergeStencil::filled].plane<Shape, Out>(block, c);
      // Adding 0 turns -0 into 0, as Smooth does.
      Team::forEachInTurn(Shape::size, [&](int s) { out[s] = static_cast<Out>(in[s] + 0); });
      if (c == 0)
        Team::forEachInTurn(Shape::size, [&](int s) { marks[s] = 0; });
      Team::forEachInTurn(common == ~0U ? 0 : Shape::size, [&](int s) {
        if (valid[{block, s}])
          return;
        marks[s] =
            MaskView<Shape>{args.gaps}[{block, s}] && MaskView<Shape>{stencil.solved}[{solved, s}];
        out[s] = marks[s] != 0 ? stencil.values.plane<Shape, Out>(solved, c)[s]
                               : static_cast<Out>(args.fill);
      });
    }
  }
};

template <class Context>
void sweep(const Context& context, const MergeStencil& stencil, const StageArgs& args) {
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    if (args.outputs[MergeStencil::filled].isDouble())
      context.template forEachTeam<char>(args.blocks, MergeBlock<Shape, Real, Real>{stencil, args});
    else
      context.template forEachTeam<char>(args.blocks,
                                         MergeBlock<Shape, Real, float>{stencil, args});
  });
}

} // namespace eddyline::gaps
