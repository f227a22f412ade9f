#include "DatasetAdapter.h"

#include "DataVersion.h"
#include "Front/Product.h"
#include "HyperTrees.h"
#include "MeshCells.h"
#include "Trees.h"
#include "VtkVersions.h"
#include "WrapResult.h"

#include <vtkAOSDataArrayTemplate.h>
#include <vtkCellArray.h>
#include <vtkDataSetAttributes.h>
#include <vtkHyperTreeGrid.h>
#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkSOADataArrayTemplate.h>
#include <vtkStructuredGrid.h>
#include <vtkTable.h>
#include <vtkUniformHyperTreeGrid.h>
#include <vtkUnstructuredGrid.h>

namespace eddyline {
namespace {

template <class T>
ScalarType ScalarTypeOf() {
  if (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? ScalarType::float32 : ScalarType::float64;
  const int log2 = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T)) / 2;
  return static_cast<ScalarType>(2 * log2 + (std::is_signed_v<T> ? 0 : 1));
}

/// The address of the array's tuples, or of each component; none if it has no plain values of T.
template <class T>
std::vector<void*> MemoryOf(vtkDataArray* array) {
  if (auto* interleaved = vtkArrayDownCast<vtkAOSDataArrayTemplate<T>>(array))
    return {interleaved->GetPointer(0)};
  auto* separate = vtkArrayDownCast<vtkSOADataArrayTemplate<T>>(array);
  if (!separate || !KeepsComponentsApart(separate))
    return {};
  std::vector<void*> components(array->GetNumberOfComponents());
  for (std::size_t c = 0; c < components.size(); ++c)
    components[c] = separate->GetComponentArrayPointer(static_cast<int>(c));
  return components;
}

void ReadGeometry(vtkImageData* image, Dataset::Block& block) {
  image->GetExtent(block.extent.data());
  image->GetOrigin(block.leaf.origin.at);
  image->GetSpacing(block.leaf.spacing.at);
  for (int axis = 0; axis < 3; ++axis)
    for (int world = 0; world < 3; ++world)
      block.leaf.axes[axis][world] = image->GetDirectionMatrix()->GetElement(world, axis);
}

template <class Grid>
void ReadCoordinates(Grid* grid, Dataset::Block& block) {
  grid->GetExtent(block.extent.data());
  auto* axis = block.leaf.coordinates.begin();
  for (vtkDataArray* x :
       {grid->GetXCoordinates(), grid->GetYCoordinates(), grid->GetZCoordinates()}) {
    for (vtkIdType i = 0; x && i < x->GetNumberOfTuples(); ++i)
      axis->push_back(x->GetComponent(i, 0));
    axis->resize(std::max<std::size_t>(axis->size(), 1));
    ++axis;
  }
}

void ReadGeometry(vtkStructuredGrid* grid, Dataset::Block& block) {
  grid->GetExtent(block.extent.data());
  vtkDataArray* points = grid->GetPoints() ? grid->GetPoints()->GetData() : nullptr;
  block.positions = {"Points", false, 3, 0, points ? points->GetNumberOfTuples() : 0, points};
}

// The handles of a mesh's own arrays are the objects that hold them, and know when they changed.

void ReadGeometry(vtkHyperTreeGrid* grid, Dataset::Block& block) {
  auto* const uniform = vtkUniformHyperTreeGrid::SafeDownCast(grid);
  if (!uniform) // That class complains when it is asked for coordinates.
    ReadCoordinates(grid, block);
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double>& x = block.leaf.coordinates[axis];
    const unsigned planes = grid->GetDimensions()[axis];
    for (unsigned plane = 0; uniform && plane < planes; ++plane)
      x.push_back(uniform->GetOrigin()[axis] + plane * uniform->GetGridScale()[axis]);
    if (planes <= 1)
      x.resize(1);
  }
  const vtkIdType cells = CountCells(grid);
  block.mesh = {0, cells};
  block.mesh->lists[treeNodes] = {"Nodes", true, 2, 0, cells, grid};
  block.mesh->branchFactor = static_cast<int>(grid->GetBranchFactor());
}

/// Returns false if the cells are not known. `made` takes the arrays that had to be made.
bool ReadGeometry(vtkPointSet* mesh, Dataset::Block& block, Made& made) {
  block.mesh = {mesh->GetNumberOfPoints(), mesh->GetNumberOfCells()};
  block.positions = {"Points", false, 3, 0, block.mesh->points, mesh->GetPoints()};
  return DescribeCells(mesh, *block.mesh, made);
}

vtkDataSetAttributes* AttributesOf(vtkDataObject* grid, bool cells) {
  return grid->GetAttributes(cells ? vtkDataObject::CELL : vtkDataObject::POINT);
}

int ActiveBits(vtkDataSetAttributes* data, int number) {
  return bitOf(data->IsArrayAnAttribute(number)) |
         bitOf(data->GetAbstractArray(number) == data->GetVectors() ? activeVectors : noAttribute);
}

Dataset::Block BlockOf(vtkTable* table) {
  Dataset::Block block{"", {0, -1}, {}, {}};
  for (int i = 0; i < table->GetNumberOfColumns(); ++i)
    if (vtkAbstractArray* column = table->GetColumn(i); column->GetName()) {
      const bool holdsTexts = !vtkDataArray::SafeDownCast(column);
      const int components = holdsTexts ? 1 : column->GetNumberOfComponents();
      block.otherType = tableType;
      block.columns.push_back(
          {{column->GetName(), false, components, ActiveBits(table->GetRowData(), i),
            column->GetNumberOfValues() / components, column},
           holdsTexts});
    }
  return block;
}

Dataset::Block BlockOf(vtkDataObject* leaf, Made& made) {
  if (auto* table = vtkTable::SafeDownCast(leaf))
    return BlockOf(table);
  Dataset::Block block;
  if (auto* image = vtkImageData::SafeDownCast(leaf))
    ReadGeometry(image, block);
  else if (auto* grid = vtkRectilinearGrid::SafeDownCast(leaf))
    ReadCoordinates(grid, block);
  else if (auto* trees = vtkHyperTreeGrid::SafeDownCast(leaf))
    ReadGeometry(trees, block);
  else if (auto* curved = vtkStructuredGrid::SafeDownCast(leaf))
    ReadGeometry(curved, block);
  else if (auto* other = vtkDataSet::SafeDownCast(leaf); other && other->GetNumberOfPoints() == 0)
    return {"", {0, -1}, {}, {}};
  else if (auto* mesh = vtkPointSet::SafeDownCast(leaf); !mesh || !ReadGeometry(mesh, block, made))
    return {leaf->GetClassName(), {}, {}, {}};
  block.leaf.isOnGlobe = leaf->GetFieldData()->HasArray(globeArrayName) != 0;
  for (const bool cells : {false, true}) {
    vtkDataSetAttributes* data = AttributesOf(leaf, cells);
    for (int i = 0; data && i < data->GetNumberOfArrays(); ++i)
      if (vtkDataArray* array = data->GetArray(i); array && array->GetName())
        block.arrays.push_back({array->GetName(), cells, array->GetNumberOfComponents(),
                                ActiveBits(data, i), array->GetNumberOfTuples(), array});
  }
  return block;
}

} // namespace

DatasetAdapter::DatasetAdapter(vtkDataObject* data, vtkDataObject* original, vtkAlgorithm* producer,
                               int threads)
    : LastChange(eddyline::LastChange(original, producer)),
      LastChangeByHand(eddyline::LastChangeByHand(original, producer)), Threads(threads) {
  this->isAmr = IsAmr(data);
  ForEachLeaf(data, [&](vtkDataObject* leaf, const std::vector<int>& path) {
    this->Leaves.push_back(leaf);
    this->blocks.emplace_back(BlockOf(leaf, this->Copies)).leaf.path = path;
  });
  this->read = [this](int, const Array& described, Index3 size) {
    std::vector<ArrayRef> parts;
    if (auto* array = vtkDataArray::SafeDownCast(static_cast<vtkObject*>(described.handle));
        array && described.name.data() != ListName.data()) {
      const bool asBytes = described.name == ghostArrayName || array->GetDataType() == VTK_BIT;
      parts = this->Read(array, asBytes ? VTK_UNSIGNED_CHAR : array->GetDataType());
    } else {
      parts = this->ReadMesh(described);
    }
    for (ArrayRef& part : parts)
      part = part.packed(size);
    return parts;
  };
  this->readTexts = [](int, const Array& described) {
    auto* column = static_cast<vtkAbstractArray*>(described.handle);
    std::vector<std::string> texts;
    for (vtkIdType row = 0; row < described.tuples; ++row)
      texts.push_back(column->GetVariantValue(row).ToString(vtkVariant::DEFAULT_FORMATTING, 17));
    return texts;
  };
  this->receive = [this](int block, bool cells, const ResultArray& result) {
    return this->Receive(block, cells, result);
  };
}

ArrayRef DatasetAdapter::Describe(vtkDataArray* array, void* data, int components) const {
  WatchDeletion(array);
  ArrayRef ref{static_cast<const std::byte*>(data), ScalarType::float32, components,
               reinterpret_cast<std::uintptr_t>(static_cast<vtkObject*>(array)),
               std::max(array->GetMTime(), this->LastChange)};
  switch (array->GetDataType()) { vtkTemplateMacro(ref.type = ScalarTypeOf<VTK_TT>()); }
  return ref;
}

std::vector<ArrayRef> DatasetAdapter::Read(vtkDataArray* array, int type) {
  std::vector<void*> parts;
  switch (type) { vtkTemplateMacro(parts = MemoryOf<VTK_TT>(array)); }
  const int components = array->GetNumberOfComponents();
  std::vector<ArrayRef> refs;
  for (void* data : parts) {
    refs.push_back(this->Describe(array, data, components / static_cast<int>(parts.size())));
    refs.back().part = static_cast<int>(refs.size()) - 1;
  }
  if (!refs.empty())
    return refs;

  const auto copy = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type));
  this->Copies.emplace_back(copy);
  copy->DeepCopy(array);
  refs = this->Read(copy, type);
  refs[0].identity = 0;
  return refs;
}

std::vector<ArrayRef> DatasetAdapter::ReadMesh(const Array& described) {
  auto* const holder = static_cast<vtkObject*>(described.handle);
  vtkDataArray* array = nullptr;
  vtkMTimeType changed = std::max(holder->GetMTime(), this->LastChangeByHand);
  if (auto* points = vtkPoints::SafeDownCast(holder)) {
    array = points->GetData();
  } else if (described.name == ListName) {
    array = vtkDataArray::SafeDownCast(holder);
  } else if (auto* cells = vtkCellArray::SafeDownCast(holder)) {
    array =
        described.name == OffsetsName ? cells->GetOffsetsArray() : cells->GetConnectivityArray();
  } else {
    auto* const grid = vtkHyperTreeGrid::SafeDownCast(holder);
    array = this->Nodes.emplace_back(NodesOf(grid, this->Threads, this->LastChangeByHand))->array;
    changed = 0; // Other trees get another array.
  }
  WatchDeletion(array);
  std::vector<ArrayRef> parts = this->Read(array, array->GetDataType());
  for (ArrayRef& part : parts) {
    part.identity = reinterpret_cast<std::uintptr_t>(static_cast<vtkObject*>(array));
    part.version = std::max(array->GetMTime(), changed);
  }
  return parts;
}

ArrayRef DatasetAdapter::Receive(int block, bool cells, const ResultArray& result) const {
  const vtkSmartPointer<vtkDataArray> array = WrapResult(result);
  vtkDataSetAttributes* attributes = AttributesOf(this->Leaves[block], cells);
  // An array that is replaced in its slot stays the active attribute, which it then has to fit.
  if (vtkAbstractArray* old = attributes->GetAbstractArray(array->GetName());
      old && old->GetNumberOfComponents() != result.spec.components &&
      (old != attributes->GetScalars() || result.spec.components > 4))
    attributes->RemoveArray(array->GetName());
  attributes->AddArray(array);
  return this->Describe(array, result.data, result.spec.components);
}

} // namespace eddyline
