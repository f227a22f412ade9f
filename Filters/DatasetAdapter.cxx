#include "DatasetAdapter.h"

#include "DataVersion.h"
#include "Grid/Threads.h"

#include <omp.h>
#include <vtkAOSDataArrayTemplate.h>
#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataObjectTreeIterator.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkRectilinearGrid.h>
#include <vtkSOADataArrayTemplate.h>

namespace eddyline {
namespace {

template <class T>
ScalarType ScalarTypeOf() {
  if (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? ScalarType::float32 : ScalarType::float64;
  const int log2 = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T)) / 2;
  return static_cast<ScalarType>(2 * log2 + (std::is_signed_v<T> ? 0 : 1));
}

/// The array's tuples, or each of its components; nothing if it holds no plain values of type T.
template <class T>
std::vector<void*> MemoryOf(vtkDataArray* array) {
  if (auto* interleaved = vtkArrayDownCast<vtkAOSDataArrayTemplate<T>>(array))
    return {interleaved->GetPointer(0)};
  auto* separate = vtkArrayDownCast<vtkSOADataArrayTemplate<T>>(array);
  std::vector<void*> components;
  // Once asked for one pointer to it all, such an array is interleaved, and VTK complains here.
  const bool warnings = vtkObject::GetGlobalWarningDisplay() != 0;
  vtkObject::GlobalWarningDisplayOff();
  for (int c = 0; separate && c < array->GetNumberOfComponents(); ++c)
    if (void* data = separate->GetComponentArrayPointer(c))
      components.push_back(data);
  vtkObject::SetGlobalWarningDisplay(warnings);
  return components;
}

void ReadGeometry(vtkDataSet* dataset, Leaf& leaf) {
  auto* image = vtkImageData::SafeDownCast(dataset);
  auto* grid = vtkRectilinearGrid::SafeDownCast(dataset);
  const int* extent = image ? image->GetExtent() : grid->GetExtent();
  for (int axis = 0; axis < 3; ++axis, extent += 2) {
    leaf.points.lo[axis] = extent[0];
    leaf.points.hi[axis] = extent[1] + 1;
    if (image) {
      leaf.origin[axis] = image->GetOrigin()[axis];
      leaf.spacing[axis] = image->GetSpacing()[axis];
      for (int world = 0; world < 3; ++world)
        leaf.axes[axis][world] = image->GetDirectionMatrix()->GetElement(world, axis);
      continue;
    }
    vtkDataArray* x = axis == 0   ? grid->GetXCoordinates()
                      : axis == 1 ? grid->GetYCoordinates()
                                  : grid->GetZCoordinates();
    for (vtkIdType i = 0; x && i < x->GetNumberOfTuples(); ++i)
      leaf.coordinates[axis].push_back(x->GetComponent(i, 0));
    if (leaf.coordinates[axis].empty())
      leaf.coordinates[axis] = {0};
  }
}

using Holder = std::shared_ptr<HostMemory>;

Holder* HolderOf(void* data) {
  return reinterpret_cast<Holder*>(static_cast<std::byte*>(data) - ResultArray::headroom);
}

} // namespace

DatasetAdapter::DatasetAdapter(vtkDataObject* input, vtkDataObject* output, vtkMTimeType lastChange)
    : LastChange(lastChange) {
  auto* tree = vtkCompositeDataSet::SafeDownCast(input);
  if (!tree && !vtkDataSet::SafeDownCast(input))
    RefuseType(input->GetClassName());
  if (!tree) {
    output->ShallowCopy(input);
    this->AddLeaf(output, {});
    return;
  }

  // For small patches, making VTK's objects takes longer than computing the results.
  const std::vector<vtkDataObject*> leaves = vtkCompositeDataSet::GetDataSets<vtkDataObject>(tree);
  std::vector<vtkSmartPointer<vtkDataObject>> copies(leaves.size());
  const auto count = static_cast<std::int64_t>(leaves.size());
  parallelFor(count < 100 ? 1 : omp_get_max_threads(), count, [&](std::int64_t i) {
    vtkSmartPointer<vtkDataObject>& copy = copies[count - 1 - i];
    copy = vtk::TakeSmartPointer(leaves[i]->NewInstance());
    copy->ShallowCopy(leaves[i]);
  });
  auto* outputTree = vtkCompositeDataSet::SafeDownCast(output);
  outputTree->CopyStructure(tree);
  std::vector<int> path;
  this->FillTree(tree, outputTree, path, copies);
}

void DatasetAdapter::AddLeaf(vtkDataObject* leaf, const std::vector<int>& path) {
  if (auto* dataset = vtkDataSet::SafeDownCast(leaf); dataset && dataset->GetNumberOfPoints() > 0) {
    this->All.push_back(dataset);
    this->Paths.push_back(path);
  }
}

void DatasetAdapter::FillTree(vtkCompositeDataSet* from, vtkCompositeDataSet* to,
                              std::vector<int>& path,
                              std::vector<vtkSmartPointer<vtkDataObject>>& copies) {
  to->GetFieldData()->ShallowCopy(from->GetFieldData());
  const auto child = vtk::TakeSmartPointer(from->NewIterator());
  child->SkipEmptyNodesOff();
  if (auto* inTree = vtkDataObjectTreeIterator::SafeDownCast(child)) {
    inTree->VisitOnlyLeavesOff();
    inTree->TraverseSubTreeOff();
  }
  path.push_back(0);
  for (child->InitTraversal(); !child->IsDoneWithTraversal();
       child->GoToNextItem(), ++path.back()) {
    vtkDataObject* node = child->GetCurrentDataObject();
    if (auto* branch = vtkCompositeDataSet::SafeDownCast(node)) {
      this->FillTree(branch, vtkCompositeDataSet::SafeDownCast(to->GetDataSet(child)), path,
                     copies);
    } else if (node) {
      to->SetDataSet(child, copies.back());
      this->AddLeaf(copies.back(), path);
      copies.pop_back();
    }
  }
  path.pop_back();
}

ArrayRef DatasetAdapter::Describe(vtkDataArray* array, void* data, int components) {
  WatchDeletion(array);
  ArrayRef ref{static_cast<const std::byte*>(data), ScalarType::float32, components,
               reinterpret_cast<std::uintptr_t>(static_cast<vtkObject*>(array)),
               std::max(array->GetMTime(), this->LastChange)};
  switch (array->GetDataType()) { vtkTemplateMacro(ref.type = ScalarTypeOf<VTK_TT>()); }
  return ref;
}

std::vector<ArrayRef> DatasetAdapter::Read(vtkDataArray* array, const Leaf& leaf, int type) {
  if (array->GetNumberOfTuples() != leaf.samples().count())
    fail("The array '", array->GetName(), "' has ", array->GetNumberOfTuples(),
         " tuples, but its grid has ", leaf.samples().count(), leaf.cells ? " cells" : " points",
         ". Check the extent, and whether it is point or cell data.");

  type = type != VTK_VOID                  ? type
         : array->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR
                                           : array->GetDataType();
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

  vtkDataArray* copy =
      this->Copies.emplace_back(vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type)));
  copy->DeepCopy(array);
  refs = this->Read(copy, leaf);
  refs[0].identity = 0;
  return refs;
}

std::vector<Leaf> DatasetAdapter::MakeLeaves(const ArraySelection& selection,
                                             const double maskRange[2]) {
  this->Association = selection.Cells ? vtkDataObject::CELL : vtkDataObject::POINT;
  std::vector<Leaf> leaves;
  for (std::size_t number = 0; number < this->All.size(); ++number) {
    vtkDataSet* dataset = this->All[number];
    vtkDataSetAttributes* data = dataset->GetAttributes(this->Association);
    const auto has = [&](const std::string& name) {
      return name.empty() || data->GetArray(name.c_str());
    };
    if (!IsGrid(dataset) || !has(selection.Mask) ||
        !std::all_of(selection.Values.begin(), selection.Values.end(), has))
      continue;

    this->Used.push_back(dataset);
    Leaf& leaf = leaves.emplace_back();
    leaf.cells = selection.Cells;
    leaf.path = this->Paths[number];
    ReadGeometry(dataset, leaf);
    Patch& arrays = leaf.arrays;
    for (const std::string& name : selection.Values)
      for (const ArrayRef& array : this->Read(data->GetArray(name.c_str()), leaf))
        arrays.values.push_back(array);
    if (!selection.Mask.empty())
      arrays.mask = this->Read(data->GetArray(selection.Mask.c_str()), leaf);
    arrays.maskLow = maskRange[0];
    arrays.maskHigh = maskRange[1];
    if (vtkDataArray* ghosts = data->GetArray(vtkDataSetAttributes::GhostArrayName())) {
      if (ghosts->GetNumberOfComponents() != 1)
        fail("The array 'vtkGhostType' has several components. Give it one, or another name.");
      arrays.flags = this->Read(ghosts, leaf, VTK_UNSIGNED_CHAR)[0];
    }
    arrays.hiddenFlag = leaf.cells ? std::uint8_t{vtkDataSetAttributes::HIDDENCELL}
                                   : std::uint8_t{vtkDataSetAttributes::HIDDENPOINT};
    arrays.duplicateFlag = vtkDataSetAttributes::DUPLICATEPOINT; // Which is DUPLICATECELL too.
  }
  return leaves;
}

ArrayRef DatasetAdapter::AddResult(const ResultArray& result) {
  const ResultSpec& spec = result.spec;
  vtkDataSet* dataset = this->Used[result.leaf];
  const auto array =
      vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(spec.isDouble ? VTK_DOUBLE : VTK_FLOAT));
  array->SetName(spec.name.c_str());
  array->SetNumberOfComponents(spec.components);
  for (std::size_t c = 0; c < spec.componentNames.size(); ++c)
    array->SetComponentName(static_cast<vtkIdType>(c), spec.componentNames[c].c_str());
  new (HolderOf(result.data)) Holder(result.memory);
  array->SetVoidArray(result.data,
                      dataset->GetNumberOfElements(this->Association) * spec.components, 0,
                      vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
  array->SetArrayFreeFunction([](void* data) {
    if (data) // Moved out first: the holder lives in the memory that it may be the last to hold.
      const Holder last = std::move(*HolderOf(data));
  });
  array->GetInformation(); // Made on first use, which would then count as a change.

  vtkDataSetAttributes* attributes = dataset->GetAttributes(this->Association);
  attributes->RemoveArray(spec.name.c_str());
  attributes->AddArray(array);
  return this->Describe(array, result.data, spec.components);
}

} // namespace eddyline
