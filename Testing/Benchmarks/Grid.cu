// Times the library: a Laplacian written as a lambda beside NanoVDB's, and inserting.
#include "Eddyline.h"
#include "Floors.cuh"

#include <nanovdb/util/GridBuilder.h>
#include <nanovdb/util/Stencils.h>

using namespace eddyline;
using namespace eddyline::benchmark;

struct U : Field<float> {};
struct Result : Field<float> {};
using Grid = SparseGrid<DeviceContext, CubeBlock<3, 8>, U, Result>;

/// A cube, or a spherical shell that holds `share` of it.
struct Region {
  int size;
  double share;

  EDDYLINE_HD bool contains(Index3 at) const {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis)
      square += (at[axis] + 0.5 - size / 2.0) * (at[axis] + 0.5 - size / 2.0);
    const double ball = 4.18879 * square * sqrt(square) / size / size / size;
    return Extent3::ofSize(Index3::filled(size)).contains(at) &&
           (share == 1 || (ball < 0.45 && ball >= 0.45 - share));
  }
  EDDYLINE_HD float operator()(Index3 at) const {
    return contains(at) ? RandomFlow{size}(at, 0) : 0;
  }
};

void laplacian(Grid& grid) {
  using Laplace = TileStencil<Grid::View, 1, Reads<U>, Writes<Result>>;
  Laplace::apply(grid, [] EDDYLINE_LAMBDA(const Laplace::Tile& tile, int i, int j, int k) {
    const auto u = tile.in(U{});
    tile.out(Result{})(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) +
                                  u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k);
  });
}

/// NanoVDB's own stencil. A thread takes it through a leaf, so that its accessor stays warm.
__global__ void withTheirStencil(const nanovdb::FloatGrid* grid, float* out) {
  const auto& leaf = grid->tree().getFirstLeaf()[blockIdx.x];
  nanovdb::GradStencil<nanovdb::FloatGrid> stencil(*grid, 1.0);
  for (int voxel = threadIdx.x; voxel < 512; voxel += blockDim.x)
    if (leaf.isActive(voxel)) {
      stencil.moveTo(leaf.offsetToGlobalCoord(voxel), leaf.getValue(voxel));
      out[std::size_t{512} * blockIdx.x + voxel] = stencil.laplacian();
    }
}

/// By hand on its leaves: the tree is asked only for the six around each, and values are read
/// straight from those.
__global__ void onTheirLeaves(const nanovdb::FloatGrid* grid, float* out) {
  const auto& leaf = grid->tree().getFirstLeaf()[blockIdx.x];
  __shared__ const nanovdb::NanoLeaf<float>* around[6];
  if (threadIdx.x < 6) {
    nanovdb::Coord at = leaf.origin();
    at[threadIdx.x / 2] += threadIdx.x % 2 == 0 ? -8 : 8;
    around[threadIdx.x] = grid->getAccessor().probeLeaf(at);
  }
  __syncthreads();
#pragma unroll
  for (int x = 0; x < 8; ++x) {
    const int voxel = 64 * x + threadIdx.x;
    float sum = -6 * leaf.getValue(voxel);
#pragma unroll
    for (int face = 0; face < 6; ++face) {
      const int stride = 64 >> face / 2 * 3;
      const int step = face % 2 == 0 ? -stride : stride;
      const bool leaves = voxel / stride % 8 == face % 2 * 7;
      const auto* source = leaves ? around[face] : &leaf;
      sum += source != nullptr ? source->getValue(voxel + (leaves ? -7 * step : step)) : 0;
    }
    if (leaf.isActive(voxel))
      out[std::size_t{512} * blockIdx.x + voxel] = sum;
  }
}

void checkLaplacian(const Region& region, Index3 at, float result) {
  double sum = 0;
  for (int face = 0; face < 6; ++face)
    sum += region(at + Index3::along(face / 2, face % 2 * 2 - 1)) - region(at);
  if (region.contains(at) && !(std::abs(result - sum) < 1e-5))
    fail("Wrong Laplacian at ", at[0], ",", at[1], ",", at[2], ": ", result);
}

void timeTheirs(const std::string& name, const Grid& grid, const Region& region) {
  const SparseGrid<HostContext, Grid::Shape, U, Result> copy(HostContext(), grid);
  const auto view = copy.view();
  nanovdb::GridBuilder<float> builder;
  auto accessor = builder.getAccessor();
  for (int block = 0; block < copy.blocks(); ++block)
    view.forEachIn(block, [&](Slot slot) {
      const Index3 at = view.sample(slot);
      accessor.setValue({at[0], at[1], at[2]}, view[slot][U{}]);
      if (block % 64 == 0)
        checkLaplacian(region, at, view[slot][Result{}]);
    });
  const auto handle = builder.getHandle<>();
  const auto& tree = handle.grid<float>()->tree();
  const DeviceContext& context = grid.context();
  const auto bytes = context.allocate<std::uint8_t>(handle.size());
  context.copy(bytes.data(), handle.data(), bytes.size());
  const auto out = context.allocate<float>(std::size_t{512} * tree.nodeCount(0));
  for (const auto kernel : {withTheirStencil, onTheirLeaves}) {
    context.clear(out.data(), out.size());
    const double elapsed = deviceMilliseconds(context, [&] {
      kernel<<<tree.nodeCount(0), 64, 0, context.stream()>>>(
          reinterpret_cast<const nanovdb::FloatGrid*>(bytes.data()), out.data());
    });
    for (std::size_t i = 0; i < out.size(); i += 100003) {
      const nanovdb::Coord at = tree.getFirstLeaf()[i >> 9].offsetToGlobalCoord(i & 511);
      checkLaplacian(region, {{at[0], at[1], at[2]}}, context.read(out.data() + i));
    }
    record(text(kernel == onTheirLeaves ? "nanovdb_leaves_" : "nanovdb_stencil_", name, "_ms"),
           elapsed);
  }
}

void stencils(const DeviceContext& context, const std::string& name, Region region) {
  Grid grid(context);
  InsertBuffer<Grid> buffer(grid, 500000);
  const auto inserter = buffer.view();
  const Extent3 box = Extent3::ofSize(Index3::filled(region.size));
  context.forEach(box.count(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    if (region.contains(box.point(i)))
      inserter.insert(box.point(i), {region(box.point(i)), 0});
  });
  buffer.flush();
  const double fieldBytes = 4.0 * grid.view().slots();
  const double elapsed = deviceMilliseconds(context, [&] { laplacian(grid); });
  record("laplacian_" + name + "_ms", elapsed);
  record("laplacian_" + name + "_share", 2 * fieldBytes / elapsed / copyBandwidth(context));
  timeTheirs(name, grid, region);
  grid.fullNeighbours();
  record("topology_" + name + "_share", grid.topologyBytes() / fieldBytes);
}

/// From no grid and no buffer to a grid with the samples, which come in the order of a dense array.
double insertion(const DeviceContext& context, Reduce how) {
  constexpr unsigned x = 480, y = 480, z = 440;
  SparseGrid<DeviceContext, Grid::Shape, U> grid(context);
  const double elapsed = milliseconds([&] {
    InsertBuffer<decltype(grid)> buffer(grid, x * y * z / 512, {how});
    const auto inserter = buffer.view();
    context.forEach(x * y * z, [=] EDDYLINE_LAMBDA(unsigned i) {
      inserter.insert({{int(i % x), int(i / x % y), int(i / x / y)}}, {1});
    });
    buffer.flush();
    context.synchronise();
  });
  if (countSamples(grid) != x * y * z)
    fail("Samples were lost.");
  return x * y * z / elapsed / 1e6;
}

int main() {
  const DeviceContext context;
  record("insert_billions_s", median(7, [&] { return insertion(context, Reduce::replace); }));
  record("insert_sum_billions_s", median(7, [&] { return insertion(context, Reduce::sum); }));
  stencils(context, "100", {512, 1});
  stencils(context, "10", {1024, 0.1});
  stencils(context, "1", {2048, 0.01});
}
