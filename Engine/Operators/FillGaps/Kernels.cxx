#include "Grid/Team.h"
#include "Operators/FillGaps/FindGaps.h"
#include "Operators/FillGaps/Outliers.h"
#include "Run/ThisContext.h"

namespace eddyline::gaps {

/// Runs a MergeStencil. An item is a block.
template <class Shape, class Real, class Out>
struct MergeBlock {
  MergeStencil stencil;
  StageArgs args;
  FieldRef outliers; ///< Without data if there is no test for them.

  EDDYLINE_HD void operator()(std::int64_t number, char& /*memory*/) const {
    const int block = args.firstBlock + static_cast<int>(number);
    const MaskView<Shape> valid{args.valid};
    std::uint32_t common = ~0U;
    for (int word = 0; word < Shape::maskWords; ++word)
      common &= valid.of(block)[word];
    const std::uint8_t* const tested =
        outliers.data != nullptr ? outliers.plane<Shape, std::uint8_t>(block, 0) : nullptr;
    for (int i = 0; i < Shape::size / 8 && tested != nullptr; ++i)
      common = reinterpret_cast<const std::uint64_t*>(tested)[i] != 0 ? 0 : common;
    Team::forEachInTurn(tested != nullptr ? Shape::size : 0, [&](int s) {
      args.outputs[MergeStencil::outlier].plane<Shape, std::uint8_t>(block, 0)[s] = tested[s];
    });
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
        const bool isOutlier = tested != nullptr && tested[s] != 0;
        if (valid[{block, s}] && !isOutlier)
          return;
        marks[s] = (isOutlier || MaskView<Shape>{args.gaps}[{block, s}]) &&
                   MaskView<Shape>{stencil.solved}[{solved, s}];
        out[s] = marks[s] != 0 ? stencil.values.plane<Shape, Out>(solved, c)[s]
                               : static_cast<Out>(args.fill);
      });
    }
  }
};

template <class Context>
void sweep(const Context& context, const MergeStencil& stencil, const StageArgs& args) {
  const FieldRef outliers = stencil.outliers < 0 ? FieldRef{} : args.fields[stencil.outliers];
  withTypes(args.planar, args.input.isDouble(), [&](auto shape, auto real) {
    using Shape = decltype(shape);
    using Real = decltype(real);
    if (args.outputs[MergeStencil::filled].isDouble())
      context.template forEachTeam<char>(args.blocks,
                                         MergeBlock<Shape, Real, Real>{stencil, args, outliers});
    else
      context.template forEachTeam<char>(args.blocks,
                                         MergeBlock<Shape, Real, float>{stencil, args, outliers});
  });
}

template void sweep(const ThisContext&, const OutlierStencil&, const StageArgs&);
template Buffer<std::uint32_t> makeGapsOf(const ThisContext&, const FieldRef&, PassView&);
template void findGaps(Run&, const ThisContext&, const SinkPass&, bool, Findings&);
template void sweep(const ThisContext&, const MergeStencil&, const StageArgs&);

} // namespace eddyline::gaps
