#include "Front/Leaves.h"

#include "Domain/Unstructured/MeshGraph.h"
#include "Front/GridsAsMeshes.h"

namespace eddyline {
namespace {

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

/// The box of a block's points or cells. Those of a mesh are one row.
Extent3 samplesOf(const Dataset::Block& block, bool cells) {
  if (!block.mesh)
    return cells ? block.points().cells() : block.points();
  const std::int64_t count = cells ? block.mesh->cells : block.mesh->points;
  if (count > Listed::mostTuples)
    fail("A mesh has ", count, cells ? " cells" : " points",
         " on one rank, and the limit is 2^30. Use more ranks.");
  return Extent3::ofSize({{static_cast<int>(count), 1, 1}});
}

/// Whether input 0 differs between tuples of two leaves.
bool differ(const Leaf& a, int ofA, const Leaf& b, int ofB) {
  for (std::size_t i = 0; i < a.arrays.values.size(); ++i)
    if (const ArrayRef& x = a.arrays.values[i],
        &y = b.arrays.values[std::min(i, b.arrays.values.size() - 1)];
        x.input == 0 &&
        (x.tupleBytes() != y.tupleBytes() ||
         std::memcmp(x.data + ofA * x.stride[0], y.data + ofB * y.stride[0], x.tupleBytes()) != 0))
      return true;
  return false;
}

[[noreturn]] void refuseTwins(const Leaf& leaf, int first, int second) {
  fail(leaf.cells ? "Cells " : "Points ", first, " and ", second,
       " lie at one place, and have different values. Remove one of them.");
}

/// Throws if two tuples of a mesh lie at one place, and yet have different values.
void checkTwins(const Leaf& leaf, int threads) {
  const std::vector<ListedMesh::Twin>& twins = leaf.mesh->twins;
  const std::int64_t odd =
      findFirst(threads, leaf.mesh->twinsAgree ? twins.size() : 0,
                [&](std::int64_t i) { return differ(leaf, twins[i].tuple, leaf, twins[i].first); });
  if (odd >= 0)
    refuseTwins(leaf, twins[odd].first, twins[odd].tuple);
}

} // namespace

Leaves Leaves::withPatches(const Dataset& data, const ArraySelection& selection, bool forSurface,
                           const Lister& lister) {
  if (const auto meshes = gridsAsMeshes(lister.ranks, data, lister.threads)) {
    Leaves leaves(*meshes, selection, forSurface, lister);
    leaves.made_ = meshes;
    if (leaves.graph && leaves.graph(0)->hasBoundary)
      return leaves;
  }
  return {data, selection, forSurface, lister};
}

Leaves::Leaves(const Dataset& data, const ArraySelection& selection, bool forSurface,
               const Lister& lister)
    : data_(&data), needed_(selection.values) {
  for (const std::string& name :
       {selection.mask.name, selection.gaps.name, selection.wallDistance.name, selection.density})
    if (!name.empty())
      needed_.push_back(name);
  std::vector<const Dataset::Block*> complete;
  std::vector<MeshArrays> meshes;
  int dimension = 0; // The most that a grid has.
  for (const Dataset::Block& block : data.blocks) {
    if (!block.counts())
      continue;
    ++counted_;
    const auto has = [&](const std::string& name) { return block.find(selection.cells, name); };
    if (!block.otherType.empty() || !std::all_of(needed_.begin(), needed_.end(), has))
      continue;
    complete.push_back(&block);
    if (block.mesh)
      meshes.push_back(readMesh(block));
    dimension = std::max(dimension, block.dimension());
  }
  const bool hasMeshes = lister.ranks.combine(!meshes.empty(), std::logical_or<>{});
  MeshOptions options{{selection.cells, lister.joinsPatches,
                       hasMeshes ? lister.ranks.combine(dimension, larger<int>) : 0},
                      forSurface,
                      lister.whyLattice,
                      lister.wantsPatches};
  while (!makeLeaves(complete,
                     hasMeshes ? lister.cache.find(lister.ranks, meshes, options, lister.threads)
                               : FoundMeshes{},
                     selection, forSurface, lister))
    options.joins = false;
}

bool Leaves::makeLeaves(const std::vector<const Dataset::Block*>& complete,
                        const FoundMeshes& meshes, const ArraySelection& selection, bool forSurface,
                        const Lister& lister) {
  all.clear();
  blocks.clear();
  refusal_.clear();
  graph = meshes.graph;
  const std::shared_ptr<const MeshGraph> found = graph ? graph(0) : nullptr;
  std::vector<std::size_t> leafOfPart;
  int refusedDimension = -1;
  auto next = meshes.listed.begin();
  for (const Dataset::Block* const block : complete) {
    const std::shared_ptr<const ListedMesh> mesh = block->mesh ? *next++ : nullptr;
    if (mesh && !mesh->refusal.empty()) {
      if (mesh->types.dimension > refusedDimension || refusal_.empty())
        std::tie(refusal_, refusedDimension) = std::tie(mesh->refusal, mesh->types.dimension);
      continue;
    }
    if (mesh && mesh->part >= 0) {
      leafOfPart.push_back(all.size());
      if (!found->parts[mesh->part].getsResults) {
        refusal_ =
            "Faces, edges and points count only on the boundary of a block with more dimensions.";
        continue;
      }
    }
    blocks.push_back(static_cast<int>(block - data_->blocks.data()));
    all.push_back(makeLeaf(*block, selection, forSurface));
    if ((all.back().mesh = mesh))
      checkTwins(all.back(), lister.threads);
  }
  if (!found)
    return true;

  const std::int64_t odd = findFirst(lister.threads, found->repeats.size(), [&](std::int64_t i) {
    const auto [to, from] = found->repeats[i];
    return differ(all[leafOfPart[to.part]], to.tuple, all[leafOfPart[from.part]], from.tuple);
  });
  if (const auto* const twins = odd < 0 ? nullptr : &found->repeats[odd];
      twins != nullptr && twins->to.part == twins->from.part)
    refuseTwins(all[leafOfPart[twins->to.part]], twins->from.tuple, twins->to.tuple);
  return lister.ranks.combine(odd < 0, std::logical_and<>{});
}

std::vector<ArrayRef> Leaves::readPositions(const Dataset::Block& block) const {
  if (!block.positions)
    return {};
  if (block.positions->components != 3)
    fail("A grid's points have ", block.positions->components,
         " components. Give them x, y and z.");
  std::vector<ArrayRef> parts = read(block, *block.positions);
  for (ArrayRef& part : parts)
    part.input = ArrayRef::positions;
  return parts;
}

MeshArrays Leaves::readMesh(const Dataset::Block& block) const {
  const Dataset::Mesh& mesh = *block.mesh;
  if (!mesh.lists[treeNodes] && mesh.points > 0 && !block.positions)
    fail("A mesh has ", mesh.points, " points, but no positions for them. Mend the mesh.");
  MeshArrays arrays{mesh.points, samplesOf(block, true).count(), readPositions(block), {}, {},
                    {},          block.leaf.coordinates,         mesh.branchFactor};
  for (int number = 0; number < meshLists; ++number) {
    const std::optional<Dataset::Array>& list = mesh.lists[number];
    if (!list || (list->tuples == 0 && number != treeNodes))
      continue;
    // A list may be longer than an index holds, and a row's length does not matter to its strides.
    const auto length = std::min<std::int64_t>(list->tuples, std::numeric_limits<int>::max());
    const ArrayRef array = data_->read(static_cast<int>(&block - data_->blocks.data()), *list,
                                       {{static_cast<int>(length), 1, 1}})[0];
    const std::int64_t due = number == cellOffsets ? mesh.cells + 1
                             : number == treeNodes || (number == cellTypes && list->tuples > 1)
                                 ? mesh.cells
                                 : list->tuples;
    if (list->tuples != due || array.components != (number == treeNodes ? 2 : 1))
      fail("A mesh has ", mesh.cells, " cells, but a list of them has ", list->tuples,
           " tuples of ", array.components, " components. Mend the mesh.");
    arrays.lists[number] = {array, list->tuples};
  }
  for (const bool cells : {false, true})
    if (const ArrayRef flags = mesh.lists[cellOffsets] ? readFlags(block, cells) : ArrayRef{};
        flags.data != nullptr)
      (cells ? arrays.cellFlags : arrays.pointFlags) = {flags, cells ? mesh.cells : mesh.points};
  return arrays;
}

std::vector<ArrayRef> Leaves::read(const Dataset::Block& block, const Dataset::Array& array,
                                   Index3 moreLayers) const {
  Extent3 samples = samplesOf(block, array.cells);
  samples.hi = samples.hi + moreLayers;
  if (array.tuples != samples.count())
    fail("The array '", array.name, "' has ", array.tuples, " tuples, but its grid has ",
         samples.count(), array.cells ? " cells" : " points",
         ". Check the extent, and whether it is point or cell data.");
  return data_->read(static_cast<int>(&block - data_->blocks.data()), array, samples.size());
}

ArrayRef Leaves::readFlags(const Dataset::Block& block, bool cells) const {
  const Dataset::Array* const array = block.find(cells, ghostArrayName);
  if (array == nullptr)
    return {};
  if (array->components != 1)
    fail("The array 'vtkGhostType' has several components. Give it one, or another name.");
  const Index3 size = samplesOf(block, cells).size();
  const ArrayRef flags = read(block, *array)[0];
  if (bytesOf(flags.type) != 1 || !flags.isPacked(size))
    fail("The array 'vtkGhostType' is not one byte for each sample, with x fastest. Convert it, "
         "or give it another name.");
  return flags.packed(size);
}

std::vector<ArrayRef> Leaves::readFaces(const Dataset::Block& block,
                                        const ArraySelection& velocity) const {
  Index3 size = samplesOf(block, velocity.cells).size();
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
  leaf.cells = selection.cells;
  leaf.points = samplesOf(block, block.mesh && leaf.cells);
  if (block.mesh)
    leaf.points.hi[0] += leaf.cells && !leaf.points.empty() ? 1 : 0;
  else
    leaf.positions = readPositions(block);
  Patch& arrays = leaf.arrays;
  const auto addInput = [&](const std::string& name, std::size_t input,
                            int group = missing::alwaysData) {
    const Dataset::Array* const array = block.find(leaf.cells, name);
    if (array == nullptr)
      fail("Some blocks lack the array '", name, "'. Choose arrays that all blocks have.");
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
  std::size_t inputs = 1;
  for (const std::string& name : selection.carried)
    addInput(name, inputs++);
  for (const std::string& name : {selection.wallDistance.name, selection.density})
    if (!name.empty())
      addInput(name, inputs++);
  const auto partsOf = [&](std::string_view name) {
    const Dataset::Array* const array = name.empty() ? nullptr : block.find(leaf.cells, name);
    return array != nullptr ? read(block, *array) : std::vector<ArrayRef>{};
  };
  for (const ArraySelection::Picker* const picker :
       {&selection.mask, &selection.gaps, &selection.wallDistance})
    if (std::vector<ArrayRef> parts = partsOf(picker->name); !parts.empty())
      arrays.selectors.emplace_back(picker->range).arrays = std::move(parts);
  if (std::find(needed_.begin(), needed_.end(), probedArrayName) == needed_.end())
    addProbeMask(partsOf, arrays);

  arrays.flags = readFlags(block, leaf.cells);
  arrays.invalidFlag = arrays.hiddenCellFlag = 0;
  arrays.hiddenFlag = hiddenFlag(leaf.cells);
  arrays.duplicateFlag = leaf.otherDuplicateFlag = duplicateGhost;
  leaf.otherHiddenFlag = hiddenFlag(!leaf.cells);
  if ((leaf.cells || forSurface) && !block.mesh)
    leaf.otherFlags = reinterpret_cast<const std::uint8_t*>(readFlags(block, !leaf.cells).data);
  return leaf;
}

std::string Leaves::checkLeftOut(Communicator& ranks) const {
  const std::size_t used = ranks.combine(all.size(), std::plus<>{});
  const std::size_t counted = ranks.combine(counted_, std::plus<>{});
  if (used == counted)
    return "";
  const std::string refusal = ranks.firstText(refusal_);
  if (used == 0 && !refusal.empty())
    fail(refusal);
  if (used == 0)
    fail("No grid has all of the arrays ", quotedList(needed_),
         ". Choose arrays of the same block.");
  return text(counted - used, " of ", counted,
              " blocks get no results: the filter does not take them, or they lack one of "
              "the arrays ",
              quotedList(needed_), ".", refusal.empty() ? "" : " ", refusal);
}

bool Leaves::hasLevels() const {
  for (std::size_t i = 0; i < all.size() && !data_->isAmr; ++i) {
    if (all[i].mesh && all[i].mesh->isNested)
      return true;
    const auto* const flags =
        all[i].mesh || !all[i].positions.empty()
            ? nullptr
            : reinterpret_cast<const std::uint8_t*>(readFlags(data_->blocks[blocks[i]], true).data);
    if (flags != nullptr && (std::accumulate(flags, flags + all[i].points.cells().count(),
                                             std::uint8_t{0}, std::bit_or<>{}) &
                             refinedCell) != 0)
      return true;
  }
  return data_->isAmr;
}

} // namespace eddyline
