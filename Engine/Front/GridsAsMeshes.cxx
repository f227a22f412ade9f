#include "Front/GridsAsMeshes.h"

#include "Platform/HostArray.h"

namespace eddyline {
namespace {

bool isGrid(const Dataset::Block& block) {
  return block.otherType.empty() && !block.mesh && block.counts();
}

/// An array that is made here. Its handle points to it.
struct MadeArray {
  std::shared_ptr<const void> memory;
  ArrayRef array;
};

class GridMesher {
public:
  Dataset meshes;

  GridMesher(const Dataset& data, int threads) : meshes(data), threads_(threads) {
    for (Dataset::Block& block : meshes.blocks)
      if (isGrid(block) && block.dimension() > 0)
        convert(block);
    meshes.read = [this, &data](int number, const Dataset::Array& array, Index3 size) {
      if (made_.count(array.handle) > 0)
        return std::vector{made_.at(array.handle)->array.packed(size)};
      const Dataset::Block& given = data.blocks[number];
      if (given.mesh)
        return data.read(number, array, size);
      const Index3 box = (array.cells ? given.points().cells() : given.points()).size();
      std::vector<ArrayRef> parts = data.read(number, array, box);
      for (ArrayRef& part : parts) {
        if (!part.isPacked(box))
          fail("Beside boundary patches, the array '", array.name,
               "' has to lie with x fastest and without gaps. Copy it so.");
        part = part.packed(size);
      }
      return parts;
    };
  }

private:
  template <class F>
  Dataset::Array make(ScalarType type, int components, std::int64_t tuples, F valueAt) {
    using Value = decltype(valueAt(0));
    const auto values = std::make_shared<HostArray<Value>>(tuples, threads_, valueAt);
    auto made = std::make_unique<MadeArray>(
        MadeArray{values, {reinterpret_cast<const std::byte*>(values->data()), type, components}});
    void* const handle = made.get();
    made_[handle] = std::move(made);
    return {"", false, components, 0, tuples, handle};
  }

  void convert(Dataset::Block& block) {
    const Extent3 points = block.points(), cells = points.cells();
    if (points.count() > Listed::mostTuples / 4)
      fail("Beside boundary patches, a grid may have 2^28 points, and one has ", points.count(),
           ". Leave the patches out, and set WallFaces.");
    // The corners of a line, a quadrilateral or a hexahedron, in VTK's order.
    std::vector<Index3> corners{{}};
    for (int axis = 0; axis < 3; ++axis)
      for (int i = 0, n = points.size(axis) > 1 ? static_cast<int>(corners.size()) : 0; i < n; ++i)
        corners.push_back(corners[n == 2 ? 1 - i : i] + Index3::along(axis, 1));
    const auto each = static_cast<std::int64_t>(corners.size());

    Dataset::Mesh mesh{points.count(), cells.count()};
    mesh.lists[cellTypes] = make(ScalarType::int32, 1, 1, [&](std::int64_t) {
      return each == 8 ? 12 : each == 4 ? 9 : 3;
    });
    mesh.lists[cellOffsets] =
        make(ScalarType::int64, 1, mesh.cells + 1, [&](std::int64_t i) { return i * each; });
    mesh.lists[cellCorners] = make(ScalarType::int32, 1, mesh.cells * each, [&](std::int64_t i) {
      const Index3 at = cells.point(i / each) + corners[i % each] - points.lo;
      return at[0] + points.size(0) * (at[1] + points.size(1) * at[2]);
    });
    if (const Leaf& leaf = block.leaf; !block.positions)
      block.positions = make(ScalarType::float64, 3, mesh.points, [&](std::int64_t i) {
        const Index3 at = points.point(i);
        Vector<double> position = leaf.origin;
        for (int axis = 0; axis < 3; ++axis)
          if (leaf.coordinates[axis].empty())
            position = position + leaf.axes[axis] * (leaf.spacing[axis] * at[axis]);
          else
            position[axis] = leaf.coordinates[axis][at[axis] - points.lo[axis]];
        return position;
      });
    block.leaf.coordinates = {};
    block.mesh = mesh;
  }

  int threads_;
  std::map<void*, std::unique_ptr<MadeArray>> made_;
};

} // namespace

std::shared_ptr<const Dataset> gridsAsMeshes(Communicator& ranks, const Dataset& data,
                                             int threads) {
  constexpr unsigned ofMesh = 1; // The other bits are for grids of so many dimensions.
  unsigned kinds = 0;
  for (const Dataset::Block& block : data.blocks)
    kinds |= isGrid(block) ? 2U << block.dimension() : block.mesh && block.counts() ? ofMesh : 0;
  kinds = ranks.combine(kinds, std::bit_or<>{});
  const unsigned grids = kinds & ~ofMesh;
  if (data.isAmr || grids == 0 || ((kinds & ofMesh) == 0 && (grids & grids >> 1) == 0))
    return nullptr;
  const auto mesher = std::make_shared<GridMesher>(data, threads);
  return {mesher, &mesher->meshes};
}

} // namespace eddyline
