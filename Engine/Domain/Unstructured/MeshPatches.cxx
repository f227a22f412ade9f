#include "Domain/Unstructured/MeshPatches.h"

#include "Domain/Listed/ListedMesh.h"
#include "Domain/Samples.h"
#include "Domain/Unstructured/MeshGraph.h"

namespace eddyline {
namespace {

ArrayRef asFlags(const Bytes& states) {
  return ArrayRef{states.data(), ScalarType::uint8}.packed(Index3::filled(1));
}

Patch listedAs(Patch row, const std::shared_ptr<const Listing>& listing) {
  row.listing = listing;
  row.extent = TileShape::extentOf(listing->samples.tiles().front().key)
                   .enclose(TileShape::extentOf(listing->samples.tiles().back().key));
  return row;
}

} // namespace

MeshPatches::MeshPatches(Communicator& ranks, const std::vector<Leaf>& leaves,
                         const PatchStore& store, FindGraph find, int threads)
    : ranks_(ranks), store_(store), find_(std::move(find)), threads_(threads), graph_(find_(0)),
      leaves_(graph_->parts.size(), -1) {
  ByteWriter write;
  for (int leaf = 0; leaf < static_cast<int>(leaves.size()); ++leaf)
    if (leaves[leaf].mesh && leaves[leaf].mesh->part >= 0) {
      leaves_[leaves[leaf].mesh->part] = leaf;
      write(store.row(leaf).values);
    }
  for (const Bytes& bytes : ranks.allGather(write.bytes))
    for (ByteReader read(bytes); !read.done();)
      read(arrays_.emplace_back());
}

std::int64_t MeshPatches::receivedBytes() const {
  std::size_t sum = 0;
  for (const std::vector<double>& values : received_)
    sum += values.size() * sizeof(double);
  return static_cast<std::int64_t>(sum);
}

Lattice MeshPatches::lattice() const {
  Lattice lattice;
  lattice.isMesh = true;
  lattice.extent = lattice.core = lattice.cycle = TileShape::extentOf({});
  lattice.basis = Leaf{}.axes;
  lattice.low = graph_->bounds.lo;
  lattice.high = graph_->bounds.hi;
  const Index3 size = Index3::generate([&](int axis) {
    return graph_->span < 3 && axis == graph_->normal ? 1 : TileShape::edge(0);
  });
  lattice.curved = {size, size, false, graph_->normal, false, {}};
  return lattice;
}

GridInput MeshPatches::makeGrid(const Lattice& lattice, int rings) {
  GridInput grid;
  grid.curved = true;
  grid.graph = find_(rings);
  grid.lattices = {{&lattice, {}, grid.graph->extent().coarsen(grid.edge())}};
  for (std::size_t number = 0; number < leaves_.size(); ++number) {
    const MeshGraph::Part& part = grid.graph->parts[number];
    if (part.listing->samples.empty())
      continue;
    Patch& patch = grid.patches.emplace_back(listedAs(store_.row(leaves_[number]), part.listing));
    if (!part.isBoundary)
      continue;
    Bytes& states = states_.emplace_back(part.listing->tuples, std::byte{borrowedState});
    for (std::size_t i = 0; i < states.size() && patch.flags.data != nullptr; ++i)
      states[i] |= patch.flags.data[i];
    patch.flags = asFlags(states);
    patch.leaf = -1;
  }
  if (ranks_.size() > 1)
    if (const Patch halo = fetchHalo(*grid.graph); !grid.graph->halo->samples.empty())
      grid.patches.push_back(listedAs(halo, grid.graph->halo));
  return grid;
}

// A tuple travels as doubles: the components of all inputs, and then its State.
Patch MeshPatches::fetchHalo(const MeshGraph& graph) {
  std::vector<std::vector<double>> sent(ranks_.size());
  parallelFor(threads_, ranks_.size(), [&](std::int64_t rank) {
    for (const auto [part, tuple] : graph.peers[rank].halo) {
      const Patch& row = store_.row(leaves_[part]);
      for (const ArrayRef& array : row.values)
        for (int c = 0; c < array.components; ++c)
          sent[rank].push_back(valueIn<double>(array, tuple, c));
      std::uint8_t state = 0;
      readValidity(row, {{tuple, 0, 0}}, 1, &state);
      sent[rank].push_back(state | (graph.parts[part].isBoundary ? borrowedState : 0));
    }
  });
  std::vector<double>& values = received_.emplace_back();
  for (const std::vector<double>& more : ranks_.deal(sent))
    values.insert(values.end(), more.begin(), more.end());

  Patch halo;
  std::size_t size = 0;
  for (const ArrayRef& array : arrays_[0]) {
    halo.values.push_back(
        {reinterpret_cast<const std::byte*>(values.data()) + size * sizeof(double),
         ScalarType::float64, array.components, 0, 0, 0, array.input});
    size += array.components;
  }
  for (ArrayRef& array : halo.values)
    array.stride.fill(static_cast<std::int64_t>((size + 1) * sizeof(double)));
  Bytes& states = states_.emplace_back();
  for (std::size_t i = size; i < values.size(); i += size + 1)
    states.push_back(static_cast<std::byte>(static_cast<int>(values[i])));
  halo.flags = asFlags(states);
  return halo;
}

} // namespace eddyline
