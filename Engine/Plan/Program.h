// The work of an operator on one grid: named fields, and the stages that read and write them.
#pragma once

#include "Domain/Domain.h"
#include "Plan/DenseArgs.h"

namespace eddyline {

struct FieldSpec : FieldType {
  std::string name = {};
  std::vector<std::string> componentNames = {}; ///< Empty, or one for each component.
  int result = -1; ///< The field's number among the results, if it goes to the caller.
  bool holdsPositions = false;
};

/// A field whose components are named "X", "Y", "Z", or by number if there are more.
FieldSpec namedField(std::string name, int components, ScalarType type);

/// Throws unless each field has a name of its own.
void checkNames(const std::vector<FieldSpec>& specs);

/// A field for a stencil to read.
struct Operand {
  int field;
  /// The field whose memory is the mask of the samples that have a value; -1 for all valid ones.
  int valid;
  bool isZeroAtWalls; ///< Whether derivatives take it as 0 on the domain's walls.

  Operand(int ofField, int mask = -1, bool withWalls = false)
      : field(ofField), valid(mask), isZeroAtWalls(withWalls) {}
};

/// The stencil needs a `sweep(context, stencil, args)` for each kind of context.
template <class Stencil>
auto sweepOf(const Stencil& stencil) {
  return [stencil](AnyContext any, const StageArgs& args) {
    std::visit([&](const auto* context) { sweep(*context, stencil, args); }, any);
  };
}

/// One sweep of a stencil. It writes either results, or fields that later stages read.
struct Stage {
  std::function<void(AnyContext, const StageArgs&)> sweep;
  Index3 reach{}; ///< How many samples away the stencil reads.
  int input = 0;
  std::vector<int> outputs; ///< A field for each output of the stencil; -1 where none is wanted.
  bool spreads = false;     ///< Whether later stages also read the outputs at invalid samples.
  /// An optional sweep without blocks. If it returns true, it has queued the very same results.
  std::function<bool(const DeviceContext&, const DenseArgs&)> denseSweep = {};
  int origin = 0; ///< The field that a chain of stages, such as those of one smoothing, began with.
  std::vector<int> alsoReads =
      {};         ///< Further fields, which the stencil finds in StageArgs::fields.
  int valid = -1; ///< The mask of the input, as Operand::valid.

  /// Has a sweep of `stencil` follow, which amends the outputs.
  template <class Stencil>
  void append(const Stencil& stencil) {
    sweep = [first = std::move(sweep), then = sweepOf(stencil)](AnyContext any,
                                                                const StageArgs& args) {
      first(any, args);
      then(any, args);
    };
  }
};

/// What takes the fields of each pass after the last sweep, to contour, reduce or solve.
struct Consumer {
  Index3 reach{};              ///< How many samples beyond the pass's own the sink reads.
  std::size_t sampleBytes = 0; ///< The sink's scratch memory for each sample.
  /// Halo layers beyond the program's reach, which the sink sees in passes of their own.
  Index3 moreHalo{};
};

/// Distances are in samples along the grid's axes.
class Program {
public:
  const Domain& domain;
  const GridInput& grid;
  std::vector<FieldSpec> fields; ///< The inputs come first.
  std::vector<Stage> stages;
  Consumer consumer;
  std::vector<std::byte> tables;
  /// Blocks are loaded if they have a sample without this bit. The results of others are filled.
  State unusable = invalidState;
  std::size_t heldBytes = 0; ///< Memory of the back end that the stencils refer to.

  Program(const Domain& ofDomain, const GridInput& ofGrid);

  bool hasPositions() const {
    return grid.curved && !grid.graph && domain.positionComponents() > 0;
  }
  /// The fields that are loaded: the domain's inputs, and then the positions.
  int inputs() const { return static_cast<int>(domain.inputs().size()) + (hasPositions() ? 1 : 0); }
  bool computesInDouble() const { return fields[0].type == ScalarType::float64; }
  /// Halos are planned from a trial program without a grid, which so stands for curved grids too.
  bool mayBeCurved() const {
    return grid.curved || (grid.lattices.empty() && domain.positionComponents() > 0);
  }

  /// Both return the new field's number. Only a result goes to the caller.
  int addField(FieldSpec field);
  int addResult(FieldSpec field);
  std::vector<FieldSpec> results() const;

  template <class Stencil>
  Stage& addSweep(const Stencil& stencil, Index3 reach, Operand input, std::vector<int> outputs) {
    stages.emplace_back(Stage{sweepOf(stencil), reach, input.field, std::move(outputs)}).valid =
        input.valid;
    return stages.back();
  }

  /// Gives the last stage a Stage::denseSweep, which calls `sweep(context, stencils..., args)`.
  template <class... Stencils>
  void addDenseSweep([[maybe_unused]] const Stencils&... stencils) {
#ifdef EDDYLINE_HAS_CUDA
    stages.back().denseSweep = [=](const DeviceContext& context, const DenseArgs& args) {
      return sweep(context, stencils..., args);
    };
#endif
  }

  /// Appends constants to the program's tables, and returns their offset there.
  template <class T>
  std::size_t addTable(const T* entries, std::size_t count) {
    const std::size_t offset = roundUp(tables.size(), std::size_t{16});
    const auto* const bytes = reinterpret_cast<const std::byte*>(entries);
    tables.resize(offset);
    tables.insert(tables.end(), bytes, bytes + count * sizeof(T));
    return offset;
  }

  /// How far from a sample the input matters to its results, or to the consumer.
  Index3 reach() const;
  /// How many blocks away the stages after this one read, all together.
  Index3 blocksReadAfter(const Stage& stage) const;
  bool writesResults(const Stage& stage) const;
  /// The bytes of one sample in all results, or in all other fields.
  std::size_t sampleBytes(bool ofResults) const;

  MappingView mappingIn(const std::byte* copiedTables) const;
  /// `blocks` has the masks and fields of a pass. The pointers are to the same back end's memory.
  PassView viewOf(const BlockGrid<3>& blocks, const Extent3& ownKeys, const std::byte* copiedTables,
                  DegenerateCounts* degenerate, const GraphView& graph) const;

private:
  std::vector<std::size_t> mappingTables_; ///< The offsets of the mapping's tables, lattices first.
};

} // namespace eddyline
