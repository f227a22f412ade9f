#include "DatasetAdapter.h"

#include "DataVersion.h"
#include "Trees.h"
#include "VtkVersions.h"
#include "WrapResult.h"

#include <vtkAOSDataArrayTemplate.h>
#include <vtkCellData.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkRectilinearGrid.h>
#include <vtkSOADataArrayTemplate.h>
#include <vtkUnsignedCharArray.h>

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

/// VTK's own count of them overflows without a word.
Extent3 PointsOf(vtkDataSet* grid) {
  auto* image = vtkImageData::SafeDownCast(grid);
  const int* ends =
      image ? image->GetExtent() : vtkRectilinearGrid::SafeDownCast(grid)->GetExtent();
  if (ends[1] < ends[0] || ends[3] < ends[2] || ends[5] < ends[4])
    return {};
  Extent3 points{};
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const int first = ends[2 * axis], last = ends[2 * axis + 1];
    count *= 1.0 + last - first;
    if (last == INT_MAX || 1.0 + last - first > INT_MAX || count > 0x1p62)
      fail("A grid's extent is ", ends[0], "..", ends[1], ", ", ends[2], "..", ends[3], ", ",
           ends[4], "..", ends[5], ", which has too many points to count. Check the extent.");
    points.lo[axis] = first;
    points.hi[axis] = last + 1;
  }
  return points;
}

void ReadGeometry(vtkDataSet* dataset, Leaf& leaf) {
  auto* image = vtkImageData::SafeDownCast(dataset);
  auto* grid = vtkRectilinearGrid::SafeDownCast(dataset);
  leaf.points = PointsOf(dataset);
  for (int axis = 0; axis < 3; ++axis) {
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

} // namespace

DatasetAdapter::DatasetAdapter(vtkDataObject* input, vtkDataObject* output, bool passOn,
                               vtkMTimeType lastChange, int threads)
    : Target(output), LastChange(lastChange), IsAmr(eddyline::IsAmr(input)), PassesOn(passOn) {
  auto* tree = vtkCompositeDataSet::SafeDownCast(input);
  if (!tree && !vtkDataSet::SafeDownCast(input))
    RefuseType(input->GetClassName());
  if (passOn)
    tree ? CopyTree(tree, vtkCompositeDataSet::SafeDownCast(output), threads)
         : output->ShallowCopy(input);
  ForEachLeaf(passOn ? output : input, [&](vtkDataObject* leaf, const std::vector<int>& path) {
    auto* dataset = vtkDataSet::SafeDownCast(leaf);
    if (!dataset)
      this->OtherTypes.emplace_back(leaf->GetClassName());
    else if (IsGrid(dataset) ? !PointsOf(dataset).empty() : dataset->GetNumberOfPoints() > 0) {
      this->All.push_back(dataset);
      this->Paths.push_back(path);
    }
  });
}

bool DatasetAdapter::HasLevels() const {
  return this->IsAmr || std::any_of(this->Used.begin(), this->Used.end(), [](vtkDataSet* leaf) {
           vtkUnsignedCharArray* flags = leaf->GetCellGhostArray();
           return flags && std::any_of(flags->Begin(), flags->End(), [](unsigned char flag) {
                    return flag & vtkDataSetAttributes::REFINEDCELL;
                  });
         });
}

ArrayRef DatasetAdapter::Describe(vtkDataArray* array, void* data, int components) {
  WatchDeletion(array);
  ArrayRef ref{static_cast<const std::byte*>(data), ScalarType::float32, components,
               reinterpret_cast<std::uintptr_t>(static_cast<vtkObject*>(array)),
               std::max(array->GetMTime(), this->LastChange)};
  switch (array->GetDataType()) { vtkTemplateMacro(ref.type = ScalarTypeOf<VTK_TT>()); }
  return ref;
}

std::vector<ArrayRef> DatasetAdapter::Read(vtkDataArray* array, const Extent3& points, bool cells,
                                           int type) {
  const std::int64_t count = (cells ? points.cells() : points).count();
  if (array->GetNumberOfTuples() != count)
    fail("The array '", array->GetName(), "' has ", array->GetNumberOfTuples(),
         " tuples, but its grid has ", count, cells ? " cells" : " points",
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
  refs = this->Read(copy, points, cells);
  refs[0].identity = 0;
  return refs;
}

ArrayRef DatasetAdapter::ReadFlags(vtkDataSet* dataset, const Extent3& points, bool cells) {
  vtkDataArray* flags = dataset->GetAttributes(cells ? vtkDataObject::CELL : vtkDataObject::POINT)
                            ->GetArray(vtkDataSetAttributes::GhostArrayName());
  if (flags && flags->GetNumberOfComponents() != 1)
    fail("The array 'vtkGhostType' has several components. Give it one, or another name.");
  return flags ? this->Read(flags, points, cells, VTK_UNSIGNED_CHAR)[0] : ArrayRef{};
}

std::vector<Leaf> DatasetAdapter::MakeLeaves(const ArraySelection& selection,
                                             const std::vector<std::string>& carried) {
  this->Association = selection.Cells ? vtkDataObject::CELL : vtkDataObject::POINT;
  this->Needed = selection.Values;
  for (const ArraySelection::Selector& selector : selection.Selectors)
    if (!selector.Name.empty())
      this->Needed.push_back(selector.Name);
  const auto hiddenFlag = [](bool cells) {
    return cells ? std::uint8_t{vtkDataSetAttributes::HIDDENCELL}
                 : std::uint8_t{vtkDataSetAttributes::HIDDENPOINT};
  };

  std::vector<Leaf> leaves;
  for (std::size_t number = 0; number < this->All.size(); ++number) {
    vtkDataSet* dataset = this->All[number];
    vtkDataSetAttributes* data = dataset->GetAttributes(this->Association);
    if (!IsGrid(dataset) ||
        !std::all_of(this->Needed.begin(), this->Needed.end(),
                     [&](const std::string& name) { return data->GetArray(name.c_str()); }))
      continue;

    this->Used.push_back(dataset);
    Leaf& leaf = leaves.emplace_back();
    leaf.cells = selection.Cells;
    leaf.path = this->Paths[number];
    ReadGeometry(dataset, leaf);
    const auto read = [&](const std::string& name) {
      return this->Read(data->GetArray(name.c_str()), leaf.points, leaf.cells);
    };
    Patch& arrays = leaf.arrays;
    const auto addInput = [&](const std::string& name, std::size_t input) {
      for (const ArrayRef& array : read(name))
        arrays.values.emplace_back(array).input = static_cast<int>(input);
    };
    for (const std::string& name : selection.Values)
      addInput(name, 0);
    for (std::size_t i = 0; i < carried.size(); ++i) {
      if (!data->GetArray(carried[i].c_str()))
        fail("PassArrays: some blocks lack '", carried[i],
             "'. Choose arrays that all blocks have.");
      addInput(carried[i], i + 1);
    }
    Selector* target = &arrays.mask;
    for (const ArraySelection::Selector& selector : selection.Selectors) {
      if (!selector.Name.empty())
        *target = {read(selector.Name), selector.Low, selector.High};
      target = &arrays.gaps;
    }
    arrays.flags = this->ReadFlags(dataset, leaf.points, leaf.cells);
    arrays.invalidFlag = arrays.hiddenCellFlag = 0;
    arrays.hiddenFlag = hiddenFlag(leaf.cells);
    arrays.duplicateFlag = vtkDataSetAttributes::DUPLICATEPOINT; // Which is DUPLICATECELL too.
    if (leaf.cells || !this->PassesOn) // Hidden cells matter to point data only in a surface.
      leaf.otherFlags = reinterpret_cast<const std::uint8_t*>(
          this->ReadFlags(dataset, leaf.points, !leaf.cells).data);
    leaf.otherHiddenFlag = hiddenFlag(!leaf.cells);
    leaf.otherDuplicateFlag = arrays.duplicateFlag;
  }
  return leaves;
}

std::string DatasetAdapter::CheckLeftOut(Communicator& ranks) const {
  struct Counts {
    std::size_t Used, Datasets, Others;
    std::array<char, 64> OtherType;
  } mine{this->Used.size(), this->All.size(), this->OtherTypes.size(), {}};
  if (mine.Others > 0)
    this->OtherTypes[0].copy(mine.OtherType.data(), mine.OtherType.size() - 1);
  const Counts sum = ranks.combine(mine, [](const Counts& a, const Counts& b) {
    return Counts{a.Used + b.Used, a.Datasets + b.Datasets, a.Others + b.Others,
                  std::max(a.OtherType, b.OtherType)};
  });
  const std::string arrays = quotedList(this->Needed);
  if (sum.Datasets == 0 && sum.Others > 0)
    RefuseType(sum.OtherType.data());
  if (sum.Used == 0 && sum.Datasets > 0)
    fail("No grid has all of the arrays ", arrays, ". Choose arrays of the same block.");
  const std::size_t all = sum.Datasets + sum.Others;
  return sum.Used == all ? ""
                         : text(all - sum.Used, " of ", all,
                                " blocks get no results: they are not "
                                "images or rectilinear grids, or lack one of the arrays ",
                                arrays, ".");
}

ArrayRef DatasetAdapter::Receive(int leaf, const ResultArray& result) {
  const vtkSmartPointer<vtkDataArray> array = WrapResult(result);
  vtkDataSetAttributes* attributes = this->Used[leaf]->GetAttributes(this->Association);
  // An array that is replaced in its slot stays the active attribute, which it then has to fit.
  if (vtkAbstractArray* old = attributes->GetAbstractArray(array->GetName());
      old && old->GetNumberOfComponents() != result.spec.components &&
      (old != attributes->GetScalars() || result.spec.components > 4))
    attributes->RemoveArray(array->GetName());
  attributes->AddArray(array);
  return this->Describe(array, result.data, result.spec.components);
}

} // namespace eddyline
