#include "Front/Leaves.h"

namespace eddyline {
namespace {

/// The bits of vtkGhostType.
enum GhostFlag : std::uint8_t { duplicate = 1, hiddenPoint = 2, refinedCell = 8, hiddenCell = 32 };

std::uint8_t hiddenFlag(bool cells) {
  return cells ? hiddenCell : hiddenPoint;
}

/// Makes walls of the samples that a probe has missed, except where Fill Gaps or Average has since
/// found a value: "Was Filled" or "Weight" is not 0 there, and neither is the value, as the
/// probe's own would be.
template <class F>
void addProbeMask(F partsOf, Patch& patch) {
  const std::vector<ArrayRef> mask = partsOf(probedArrayName);
  if (mask.empty())
    return;
  const auto addWallsUnless = [&](const std::vector<ArrayRef>& others) {
    patch.selectors.push_back({mask, 0, 0, Selector::wallsWithin});
    std::vector<ArrayRef>& arrays = patch.selectors.back().arrays;
    std::copy_if(others.begin(), others.end(), std::back_inserter(arrays),
                 [](const ArrayRef& array) { return array.input == 0; });
  };
  std::vector<ArrayRef> found = partsOf("Was Filled");
  for (const ArrayRef& part : partsOf("Weight"))
    found.push_back(part);
  addWallsUnless(found);
  if (!found.empty())
    addWallsUnless(patch.values);
}

} // namespace

Leaves::Leaves(const Dataset& data, const ArraySelection& selection, bool forSurface)
    : data_(data), needed_(selection.values) {
  for (const std::string& name : {selection.mask.name, selection.gaps.name, selection.density})
    if (!name.empty())
      needed_.push_back(name);
  for (const Dataset::Block& block : data.blocks) {
    if (!block.counts())
      continue;
    ++counted_;
    const auto has = [&](const std::string& name) { return block.find(selection.cells, name); };
    if (!block.otherType.empty() || !std::all_of(needed_.begin(), needed_.end(), has))
      continue;
    blocks.push_back(static_cast<int>(&block - data.blocks.data()));
    all.push_back(makeLeaf(block, selection, forSurface));
  }
}

std::vector<ArrayRef> Leaves::read(const Dataset::Block& block, const Dataset::Array& array,
                                   Index3 moreLayers) const {
  Extent3 samples = array.cells ? block.points().cells() : block.points();
  samples.hi = samples.hi + moreLayers;
  if (array.tuples != samples.count())
    fail("The array '", array.name, "' has ", array.tuples, " tuples, but its grid has ",
         samples.count(), array.cells ? " cells" : " points",
         ". Check the extent, and whether it is point or cell data.");
  return data_.read(static_cast<int>(&block - data_.blocks.data()), array, samples.size());
}

ArrayRef Leaves::readFlags(const Dataset::Block& block, bool cells) const {
  const Dataset::Array* const array = block.find(cells, ghostArrayName);
  if (array == nullptr)
    return {};
  if (array->components != 1)
    fail("The array 'vtkGhostType' has several components. Give it one, or another name.");
  const Extent3 points = block.points();
  const Index3 size = (cells ? points.cells() : points).size();
  const ArrayRef flags = read(block, *array)[0];
  for (int axis = 0; axis < 3; ++axis)
    if (bytesOf(flags.type) != 1 ||
        (size[axis] > 1 && flags.stride[axis] != flags.packed(size).stride[axis]))
      fail("The array 'vtkGhostType' is not one byte for each sample, with x fastest. Convert it, "
           "or give it another name.");
  return flags.packed(size);
}

std::vector<ArrayRef> Leaves::readFaces(const Dataset::Block& block,
                                        const ArraySelection& velocity) const {
  Index3 size = (velocity.cells ? block.points().cells() : block.points()).size();
  if (block.leaf.stackAxis >= 0)
    size[block.leaf.stackAxis] = 1;
  const int count = static_cast<int>(velocity.values.size());
  std::vector<ArrayRef> faces, upper;
  for (int number = 0; number < count; ++number) {
    const bool hasBoth = (velocity.bothFaces >> number & 1) != 0;
    const int axis = hasBoth ? axisOfComponent(number, count, size) : 0;
    const Dataset::Array& array = *block.find(velocity.cells, velocity.values[number]);
    for (const ArrayRef& part : read(block, array, Index3::along(axis, hasBoth ? 1 : 0)))
      for (int c = 0; c < part.components; ++c) {
        ArrayRef& one = faces.emplace_back(part);
        one.data += c * bytesOf(part.type);
        one.components = 1;
        one.part += c;
      }
    if (hasBoth) {
      ArrayRef& next = upper.emplace_back(faces.back());
      next.data += next.stride[axis];
      ++next.part;
    }
  }
  faces.insert(faces.end(), upper.begin(), upper.end());
  for (std::size_t c = 0; c < faces.size() && !velocity.groups.empty(); ++c)
    faces[c].group = static_cast<int>(c);
  return faces;
}

Leaf Leaves::makeLeaf(const Dataset::Block& block, const ArraySelection& selection,
                      bool forSurface) const {
  Leaf leaf = block.leaf;
  leaf.points = block.points();
  leaf.cells = selection.cells;
  if (block.positions) {
    if (block.positions->components != 3)
      fail("A grid's points have ", block.positions->components,
           " components. Give them x, y and z.");
    for (const ArrayRef& part : read(block, *block.positions))
      leaf.positions.emplace_back(part).input = ArrayRef::positions;
  }
  Patch& arrays = leaf.arrays;
  const auto addInput = [&](const std::string& name, std::size_t input,
                            int group = missing::alwaysData) {
    const Dataset::Array* const array = block.find(leaf.cells, name);
    if (array == nullptr)
      fail("PassArrays: some blocks lack '", name, "'. Choose arrays that all blocks have.");
    for (ArrayRef part : read(block, *array)) {
      part.input = static_cast<int>(input);
      part.group = group;
      arrays.values.push_back(part);
    }
  };
  if (selection.isStaggered)
    arrays.values = readFaces(block, selection);
  for (std::size_t i = 0; i < selection.values.size() && !selection.isStaggered; ++i)
    addInput(selection.values[i], 0,
             selection.groups.empty() ? missing::alwaysData : selection.groups[i]);
  if (selection.values.empty()) {
    static constexpr std::byte zero{};
    arrays.values.push_back({&zero, ScalarType::uint8});
  }
  for (std::size_t i = 0; i < selection.carried.size(); ++i)
    addInput(selection.carried[i], i + 1);
  if (!selection.density.empty())
    addInput(selection.density, selection.carried.size() + 1);
  const auto partsOf = [&](std::string_view name) {
    const Dataset::Array* const array = name.empty() ? nullptr : block.find(leaf.cells, name);
    return array != nullptr ? read(block, *array) : std::vector<ArrayRef>{};
  };
  for (const ArraySelection::Picker* const picker : {&selection.mask, &selection.gaps})
    if (std::vector<ArrayRef> parts = partsOf(picker->name); !parts.empty())
      arrays.selectors.emplace_back(picker->range).arrays = std::move(parts);
  if (std::find(needed_.begin(), needed_.end(), probedArrayName) == needed_.end())
    addProbeMask(partsOf, arrays);

  arrays.flags = readFlags(block, leaf.cells);
  arrays.invalidFlag = arrays.hiddenCellFlag = 0;
  arrays.hiddenFlag = hiddenFlag(leaf.cells);
  arrays.duplicateFlag = leaf.otherDuplicateFlag = duplicate;
  leaf.otherHiddenFlag = hiddenFlag(!leaf.cells);
  if (leaf.cells || forSurface)
    leaf.otherFlags = reinterpret_cast<const std::uint8_t*>(readFlags(block, !leaf.cells).data);
  return leaf;
}

std::string Leaves::checkLeftOut(Communicator& ranks) const {
  const std::size_t used = ranks.combine(all.size(), std::plus<>{});
  const std::size_t counted = ranks.combine(counted_, std::plus<>{});
  if (used == counted)
    return "";
  if (used == 0)
    fail("No grid has all of the arrays ", quotedList(needed_),
         ". Choose arrays of the same block.");
  return text(counted - used, " of ", counted,
              " blocks get no results: they are not structured grids, or lack one of "
              "the arrays ",
              quotedList(needed_), ".");
}

bool Leaves::hasLevels() const {
  return data_.isAmr || std::any_of(all.begin(), all.end(), [](const Leaf& leaf) {
           const std::uint8_t* const flags =
               leaf.cells ? reinterpret_cast<const std::uint8_t*>(leaf.arrays.flags.data)
                          : leaf.otherFlags;
           return flags != nullptr &&
                  std::any_of(flags, flags + leaf.points.cells().count(),
                              [](std::uint8_t flag) { return (flag & refinedCell) != 0; });
         });
}

} // namespace eddyline
