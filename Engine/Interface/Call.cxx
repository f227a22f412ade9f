#include "Interface/Call.h"

#include "Domain/VelocityGuess.h"
#include "Front/Tables/ColumnNames.h"

namespace eddyline {
namespace {

int attributesOf(const eddyline_array& array) {
  return bitOf((array.attribute & ~EDDYLINE_ALSO_VECTORS) - 1) |
         bitOf((array.attribute & EDDYLINE_ALSO_VECTORS) != 0 ? activeVectors : noAttribute);
}

bool isColumn(const eddyline_array& array) {
  return array.role == EDDYLINE_COLUMN || array.role == EDDYLINE_TEXT_COLUMN;
}

/// Whether the array says where samples lie, and so holds no values.
bool isGeometry(const eddyline_array& array) {
  return isColumn(array) ? ColumnName(array.name).axis().has_value()
                         : array.role == EDDYLINE_POINTS || array.role >= EDDYLINE_MESH_POINTS;
}

/// A C pointer and its count, checked.
template <class T>
struct Items {
  const T* first;
  std::int32_t count;

  Items(const T* first, std::int32_t count, const char* what) : first(first), count(count) {
    if (count < 0 || (count > 0 && first == nullptr))
      fail("The call counts ", count, " ", what, count > 0 ? " at a null pointer" : "",
           ". Give both their number and their address.");
  }
  const T* begin() const { return first; }
  const T* end() const { return first + count; }
};

const char* required(const char* words, const char* what) {
  if (words == nullptr)
    fail("The call has a null pointer for ", what, ". Give a text.");
  return words;
}

template <std::size_t N>
bool allZero(const double (&numbers)[N]) {
  return std::all_of(numbers, numbers + N, [](double number) { return number == 0; });
}

Leaf placeOf(const eddyline_grid& grid) {
  Leaf leaf;
  const Items path(grid.path, grid.depth, "child numbers");
  leaf.path.assign(path.begin(), path.end());
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.coordinates[0] != nullptr) {
      const Items x(grid.coordinates[axis], grid.coordinate_counts[axis], "coordinates");
      leaf.coordinates[axis].assign(x.begin(), x.end());
      leaf.coordinates[axis].resize(std::max(x.count, 1));
      continue;
    }
    leaf.origin[axis] = grid.origin[axis];
    if (grid.exact != 0 || !allZero(grid.spacing))
      leaf.spacing[axis] = grid.spacing[axis];
    for (int world = 0; world < 3 && (grid.exact != 0 || !allZero(grid.direction)); ++world)
      leaf.axes[axis][world] = grid.direction[3 * world + axis];
  }
  return leaf;
}

/// Takes one of a mesh's own arrays.
void addToMesh(Dataset::Block& block, int role, const Dataset::Array& array) {
  Dataset::Mesh& mesh = block.mesh ? *block.mesh : block.mesh.emplace(Dataset::Mesh{});
  const int components = role == EDDYLINE_MESH_POINTS ? 3 : role >= EDDYLINE_NODES ? 2 : 1;
  if (array.components != components || array.tuples < (role == EDDYLINE_OFFSETS ? 1 : 0))
    fail("The mesh's array '", array.name, "' has ", array.tuples, " tuples of ", array.components,
         " components, which do not fit its role. Give it ", components, " for each tuple.");
  if (role == EDDYLINE_MESH_POINTS) {
    block.positions = array;
    mesh.points = array.tuples;
  } else if (role < EDDYLINE_NODES) {
    mesh.lists[cellOffsets + role - EDDYLINE_OFFSETS] = array;
    mesh.cells = role == EDDYLINE_OFFSETS ? array.tuples - 1 : mesh.cells;
  } else {
    mesh.lists[treeNodes] = array;
    mesh.cells = array.tuples;
    mesh.branchFactor = role == EDDYLINE_NODES ? 2 : 3;
  }
}

/// Throws unless the arrays make a mesh. The cells of a cloud are counted by its cell arrays.
void completeMesh(Dataset::Block& block, Dataset::Mesh& mesh) {
  if (mesh.lists[cellOffsets].has_value() != mesh.lists[cellCorners].has_value() ||
      mesh.lists[treeNodes].has_value() == block.positions.has_value() ||
      (mesh.lists[treeNodes] && (mesh.lists[cellOffsets] || block.leaf.coordinates[0].empty())))
    fail("A mesh's arrays do not go together. Give EDDYLINE_MESH_POINTS, alone or with "
         "EDDYLINE_OFFSETS and EDDYLINE_CORNERS; or give nodes and the grid's coordinates.");
  for (const Dataset::Array& array : block.arrays)
    if (array.cells && !mesh.lists[cellOffsets] && !mesh.lists[treeNodes])
      mesh.cells = array.tuples;
}

Dataset::Block blockOf(const eddyline_grid& grid) {
  Dataset::Block block{grid.other_type != nullptr ? grid.other_type : "", {}, placeOf(grid), {}};
  std::copy_n(grid.extent, 6, block.extent.begin());
  for (const eddyline_array& array : Items(grid.arrays, grid.array_count, "arrays")) {
    const char* const name = required(array.name, "the name of an array");
    const Dataset::Array described{name,
                                   array.role == EDDYLINE_CELL_DATA ||
                                       array.role > EDDYLINE_MESH_POINTS,
                                   array.components,
                                   attributesOf(array),
                                   array.tuples,
                                   const_cast<eddyline_array*>(&array)};
    if (array.role == EDDYLINE_POINTS) {
      block.positions = described;
      continue;
    }
    if (array.role >= EDDYLINE_MESH_POINTS && array.role <= EDDYLINE_TERNARY_NODES) {
      addToMesh(block, array.role, described);
      continue;
    }
    if (isColumn(array) && array.components >= 1) {
      block.otherType = tableType;
      block.columns.push_back({described, array.role == EDDYLINE_TEXT_COLUMN});
      continue;
    }
    if (array.role == EDDYLINE_FIELD_DATA && std::string_view(name) == globeArrayName) {
      block.leaf.isOnGlobe = true;
      continue;
    }
    if (array.components < 1 ||
        (array.role != EDDYLINE_POINT_DATA && array.role != EDDYLINE_CELL_DATA))
      fail("The array '", name, "' has ", array.components, " components and the role ", array.role,
           ". Give it 1 or more, and EDDYLINE_POINT_DATA, EDDYLINE_CELL_DATA or EDDYLINE_POINTS.");
    block.arrays.push_back(described);
  }
  if (!block.columns.empty() && (block.mesh || block.positions || !block.arrays.empty()))
    fail("A grid has both columns and other arrays. Give all arrays of a table as columns.");
  if (block.mesh)
    completeMesh(block, *block.mesh);
  return block;
}

/// One part if the components lie side by side, and else one for each.
std::vector<ArrayRef> partsOf(const eddyline_array& array, Index3 size) {
  if (array.type < EDDYLINE_INT8 || array.type > EDDYLINE_FLOAT64 || array.data == nullptr)
    fail("The array '", array.name, "' has no data or no type. Give it both.");
  ArrayRef whole = ArrayRef{static_cast<const std::byte*>(array.data),
                            static_cast<ScalarType>(array.type - EDDYLINE_INT8), array.components,
                            array.identity, array.version}
                       .packed(size);
  const int bytes = bytesOf(whole.type);
  auto offsets = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(array.data));
  for (int axis = 0; axis < 3 && array.strides != nullptr; ++axis)
    if (size[axis] > 1)
      offsets |= whole.stride[axis] = array.strides[axis];
  const std::int64_t next =
      array.strides != nullptr && array.components > 1 ? array.strides[3] : bytes;
  if ((offsets | next) % bytes != 0)
    fail("The values of '", array.name, "' do not lie at multiples of ", bytes,
         " bytes. Copy them to aligned memory.");
  if (next == bytes)
    return {whole};
  whole.components = 1;
  std::vector<ArrayRef> parts(array.components, whole);
  for (int c = 0; c < array.components; ++c) {
    parts[c].data += c * next;
    parts[c].part = c;
  }
  return parts;
}

const eddyline_ranks& ranksOf(const eddyline_call& call) {
  static constexpr eddyline_ranks alone{0, 1, nullptr, nullptr};
  const eddyline_ranks& ranks = call.ranks != nullptr ? *call.ranks : alone;
  if (ranks.rank < 0 || ranks.rank >= ranks.count ||
      (ranks.count > 1 && (ranks.all_gather == nullptr || ranks.swap == nullptr)))
    fail("The call is for rank ", ranks.rank, " of ", ranks.count,
         ". Give a rank below their count, and both functions.");
  return ranks;
}

} // namespace

Properties propertiesOf(const eddyline_call& call) {
  Properties properties;
  properties.filter = required(call.filter, "the filter");
  for (const eddyline_property& given : Items(call.properties, call.property_count, "properties")) {
    const Items numbers(given.numbers, given.number_count, "numbers");
    Property property{{numbers.begin(), numbers.end()}, {}};
    for (const char* words : Items(given.texts, given.text_count, "texts"))
      property.texts.emplace_back(required(words, "the value of a property"));
    properties.given[required(given.name, "the name of a property")] = std::move(property);
  }
  return properties;
}

Dataset datasetOf(const eddyline_call& call, const eddyline_grid* grids, std::int32_t count) {
  Dataset data;
  data.isAmr = call.is_amr != 0;
  data.time = call.time;
  for (const eddyline_grid& grid : Items(grids, count, "grids"))
    if (data.blocks.emplace_back(blockOf(grid)).mesh && call.on_gpu != 0)
      fail("A mesh's arrays are on a GPU, where only a grid's may be. Copy them to the host.");
  const auto load = [&call, grids](int block, const Dataset::Array& described) {
    const auto* const given = static_cast<const eddyline_array*>(described.handle);
    eddyline_array array = *given;
    const auto number = static_cast<std::int32_t>(given - grids[block].arrays);
    if (array.data == nullptr && call.load != nullptr &&
        call.load(call.user, block, number, &array) != 0)
      fail("The array '", given->name, "' could not be loaded.");
    array.identity = call.on_gpu != 0 && array.role != EDDYLINE_POINTS ? 0 : array.identity;
    return array;
  };
  data.read = [load](int block, const Dataset::Array& described, Index3 size) {
    return partsOf(load(block, described), size);
  };
  data.readTexts = [load](int block, const Dataset::Array& described) {
    const eddyline_array array = load(block, described);
    if (array.data == nullptr || array.components != 1)
      fail("The column '", array.name,
           "' has no data, or several components. Give one text a row.");
    std::vector<std::string> texts;
    for (const char* words : Items(static_cast<const char* const*>(array.data),
                                   static_cast<std::int32_t>(array.tuples), "texts"))
      texts.emplace_back(words != nullptr ? words : "");
    return texts;
  };
  return data;
}

void makeStack(Dataset& data, int axis, bool isAllowed) {
  isAllowed = isAllowed && axis >= 0 && axis < 3 && data.blocks.size() == 1;
  for (int later = axis + 1; later < 3 && isAllowed; ++later)
    isAllowed = data.blocks[0].points().size(later) > 1;
  const auto isOnCells = [](const Dataset::Array& array) { return array.cells; };
  if (!isAllowed || data.blocks[0].positions || data.blocks[0].mesh ||
      std::any_of(data.blocks[0].arrays.begin(), data.blocks[0].arrays.end(), isOnCells))
    fail("A stack needs a local filter, and point arrays on one image or rectilinear grid, on one "
         "rank, with several points along the later axes. Make a call for each plane.");
  data.blocks[0].leaf.stackAxis = axis;
}

Index3 velocityOf(const eddyline_grid& grid) {
  std::vector<ArrayDescription> arrays;
  for (const eddyline_array& array : Items(grid.arrays, grid.array_count, "arrays"))
    arrays.push_back({required(array.name, "the name of an array"),
                      isGeometry(array) ? 0 : array.components, array.role == EDDYLINE_CELL_DATA,
                      (attributesOf(array) & bitOf(activeVectors)) != 0});
  const VelocityArrays guess = guessVelocity(arrays, Trust::ActiveVectors);
  Index3 numbers = Index3::filled(-1);
  for (int c = 0; c < static_cast<int>(guess.names.size()); ++c)
    for (int number = 0; number < grid.array_count; ++number)
      if (arrays[number].name == guess.names[c] && arrays[number].cells == guess.cells)
        numbers[c] = number;
  return numbers;
}

Series seriesOf(const eddyline_call& call) {
  if (call.series == nullptr)
    return {call.time};
  if (call.series->time == nullptr || call.series->fetch == nullptr)
    fail("The call's series lacks a function. Give it both.");
  return {call.series->now, call.series->count,
          [&call](int step) { return call.series->time(call.user, step); },
          [&call, data = Dataset()](int step) mutable -> const Dataset& {
            const eddyline_grid* grids = nullptr;
            std::int32_t count = 0;
            if (call.series->fetch(call.user, step, &grids, &count) != 0)
              fail("Step ", step, " could not be fetched.");
            return data = datasetOf(call, grids, count);
          }};
}

CaseTable cubeCasesOf(const std::uint8_t* rows) {
  CaseTable table{};
  for (int number = 0; number < 256; ++number, rows += 16) {
    const std::uint8_t* const end = std::find(rows, rows + 15, 255);
    const auto isCut = [&](int edge) {
      const int low = edge % 8, high = low | 1 << edge / 8 % 8;
      return edge < 24 && (number >> low & 1) != (number >> high & 1);
    };
    if ((end - rows) % 3 != 0 || !std::all_of(rows, end, isCut))
      fail("Row ", number, " of cube_cases is no list of triangles on cut edges. Leave it null.");
    table.cells[number] = static_cast<std::uint8_t>((end - rows) / 3);
    std::copy(rows, end, table.edges[number]);
  }
  return table;
}

CallersRanks::CallersRanks(const eddyline_call& call)
    : Communicator(ranksOf(call).rank, ranksOf(call).count), call_(call),
      failureBefore_(call.failure) {}

bool CallersRanks::gather(const void* mine, void* all, const std::int64_t* sizes) {
  call_.ranks->all_gather(call_.user, mine, all, sizes);
  return call_.failure == failureBefore_;
}

bool CallersRanks::swap(int peer, const void* out, std::int64_t outSize, void* in,
                        std::int64_t inSize) {
  call_.ranks->swap(call_.user, peer, out, outSize, in, inSize);
  return call_.failure == failureBefore_;
}

} // namespace eddyline
