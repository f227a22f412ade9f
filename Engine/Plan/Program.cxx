#include "Plan/Program.h"

#include <set>

namespace eddyline {

FieldSpec namedField(std::string name, int components, ScalarType type) {
  FieldSpec field{{components, type}, std::move(name)};
  for (int c = 0; c < components && components > 1; ++c)
    field.componentNames.push_back(components <= 3 ? text("XYZ"[c]) : text(c));
  return field;
}

void checkNames(const std::vector<FieldSpec>& specs) {
  std::set<std::string> names;
  for (const FieldSpec& spec : specs) {
    if (spec.name.empty())
      fail("A result has an empty array name. Give it a name.");
    if (!names.insert(spec.name).second)
      fail("Two results are both named '", spec.name, "'. Give each a name of its own.");
  }
}

Program::Program(const Domain& ofDomain, const GridInput& ofGrid) : domain(ofDomain), grid(ofGrid) {
  for (const Domain::Input& input : domain.inputs())
    addField({{input.components, input.computeType}});
  if (hasPositions())
    addField({{domain.positionComponents(), fields[0].type}});
  grid.mapping.view([&](const auto& table) {
    mappingTables_.push_back(addTable(table.data(), table.size()));
    return table.data();
  });
}

int Program::addField(FieldSpec field) {
  fields.push_back(std::move(field));
  return static_cast<int>(fields.size()) - 1;
}

int Program::addResult(FieldSpec field) {
  field.result = static_cast<int>(results().size());
  return addField(std::move(field));
}

std::vector<FieldSpec> Program::results() const {
  std::vector<FieldSpec> found;
  std::copy_if(fields.begin(), fields.end(), std::back_inserter(found),
               [](const FieldSpec& field) { return field.result >= 0; });
  return found;
}

Index3 Program::reach() const {
  std::vector<Index3> needed(fields.size(), consumer.reach);
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    std::vector<int> read = stage->alsoReads;
    read.push_back(stage->input);
    for (const int input : read)
      for (const int output : stage->outputs)
        for (int axis = 0; axis < 3 && output >= 0; ++axis)
          needed[input][axis] =
              std::max(needed[input][axis], needed[output][axis] + stage->reach[axis]);
  }
  return needed[0];
}

Index3 Program::blocksReadAfter(const Stage& stage) const {
  Index3 blocks = grid.inBlocks(consumer.reach);
  for (const Stage* later = &stage + 1; later <= &stages.back(); ++later)
    blocks = blocks + grid.inBlocks(later->reach);
  return blocks;
}

bool Program::writesResults(const Stage& stage) const {
  return std::any_of(stage.outputs.begin(), stage.outputs.end(),
                     [&](int field) { return field >= 0 && fields[field].result >= 0; });
}

std::size_t Program::sampleBytes(bool ofResults) const {
  std::size_t sum = 0;
  for (const FieldSpec& field : fields)
    sum += (field.result >= 0) == ofResults ? field.sampleBytes() : 0;
  return sum;
}

MappingView Program::mappingIn(const std::byte* copiedTables) const {
  return grid.mapping.view([&, next = mappingTables_.begin()](const auto& table) mutable {
    return reinterpret_cast<decltype(table.data())>(copiedTables + *next++);
  });
}

PassView Program::viewOf(const BlockGrid<3>& blocks, const Extent3& ownKeys,
                         const std::byte* copiedTables, DegenerateCounts* degenerate,
                         const GraphView& graph) const {
  return {blocks.topology(),
          blocks.mask(0),
          blocks.mask(1),
          blocks.mask(2),
          blocks.mask(3),
          blocks.mask(4),
          grid.planar,
          mappingIn(copiedTables),
          copiedTables,
          ownKeys,
          hasPositions() ? blocks.fieldViews()[inputs() - 1]
          : grid.graph   ? graph.positions()
                         : FieldRef{},
          degenerate,
          nullptr,
          graph};
}

} // namespace eddyline
