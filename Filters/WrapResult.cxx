#include "WrapResult.h"

#include "Front/Dataset.h"
#include "Front/Loans.h"
#include "RangedArray.h"

#include <vtkBitArray.h>
#include <vtkCellArray.h>
#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkInformationDoubleKey.h>
#include <vtkInformationDoubleVectorKey.h>
#include <vtkInformationIdTypeKey.h>
#include <vtkInformationIntegerKey.h>
#include <vtkInformationIntegerVectorKey.h>
#include <vtkInformationKeyLookup.h>
#include <vtkInformationStringKey.h>
#include <vtkInformationStringVectorKey.h>
#include <vtkInformationUnsignedLongKey.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringArray.h>
#include <vtkStructuredGrid.h>

namespace eddyline {
namespace {

/// Parses a value from each text. Returns false unless each starts with a value of type T.
template <class T>
bool ParseValues(const std::vector<std::string>& texts, std::vector<T>& values) {
  return std::all_of(texts.begin(), texts.end(), [&](const std::string& words) {
    std::istringstream stream(words);
    stream.imbue(std::locale::classic());
    return !(stream >> values.emplace_back()).fail();
  });
}

bool ParseValues(const std::vector<std::string>& texts, std::vector<std::string>& values) {
  values = texts;
  return true;
}

template <class Key, class T>
bool SetOne(vtkInformationKey* found, const InformationKey& given, vtkInformation* information) {
  Key* key = Key::SafeDownCast(found);
  std::vector<T> values;
  if (!key || given.values.size() != 1 || !ParseValues(given.values, values))
    return false;
  information->Set(key, values[0]);
  return true;
}

template <class Key, class T>
bool SetSeveral(vtkInformationKey* found, const InformationKey& given,
                vtkInformation* information) {
  Key* key = Key::SafeDownCast(found);
  std::vector<T> values;
  if (!key || !ParseValues(given.values, values))
    return false;
  if constexpr (std::is_same_v<T, std::string>)
    for (const std::string& value : values)
      information->Append(key, value);
  else // A key that has a fixed length cannot be appended to.
    information->Set(key, values.data(), static_cast<int>(values.size()));
  return true;
}

/// Sets a file's key. Returns false if VTK has no such key, or if the values are not of its type.
bool SetInformationKey(const InformationKey& key, vtkInformation* information) {
  vtkInformationKey* found = vtkInformationKeyLookup::Find(key.name, key.location);
  return SetOne<vtkInformationStringKey, std::string>(found, key, information) ||
         SetOne<vtkInformationDoubleKey, double>(found, key, information) ||
         SetOne<vtkInformationIntegerKey, int>(found, key, information) ||
         SetOne<vtkInformationIdTypeKey, vtkIdType>(found, key, information) ||
         SetOne<vtkInformationUnsignedLongKey, unsigned long>(found, key, information) ||
         SetSeveral<vtkInformationStringVectorKey, std::string>(found, key, information) ||
         SetSeveral<vtkInformationDoubleVectorKey, double>(found, key, information) ||
         SetSeveral<vtkInformationIntegerVectorKey, int>(found, key, information);
}

void SetNames(const FieldSpec& spec, vtkAbstractArray* array) {
  array->SetName(spec.name.empty() ? nullptr : spec.name.c_str());
  array->SetNumberOfComponents(spec.components);
  for (std::size_t c = 0; c < spec.componentNames.size(); ++c)
    if (!spec.componentNames[c].empty())
      array->SetComponentName(static_cast<vtkIdType>(c), spec.componentNames[c].c_str());
}

vtkSmartPointer<vtkAbstractArray> WrapProduct(const Product& product) {
  const ResultArray& result = product.array;
  if (product.kind == Product::texts) {
    const vtkNew<vtkStringArray> texts;
    SetNames(result.spec, texts);
    std::istringstream all(
        std::string(reinterpret_cast<char*>(result.data), result.tuples * result.spec.components));
    for (std::string words; std::getline(all, words, '\0') && !all.eof();)
      texts->InsertNextValue(words);
    return texts;
  }
  vtkSmartPointer<vtkDataArray> array = WrapResult(result, product.kind == Product::ids);
  if (product.kind != Product::bits)
    return array;
  const vtkNew<vtkBitArray> bits;
  bits->DeepCopy(array);
  SetNames(result.spec, bits);
  return bits;
}

} // namespace

vtkSmartPointer<vtkDataArray> WrapResult(const ResultArray& result, bool holdsIds) {
  const FieldSpec& spec = result.spec;
  vtkSmartPointer<vtkDataArray> array = NewRangedArray(spec.type, holdsIds);
  SetNames(spec, array);
  lend(result);
  array->SetVoidArray(result.data, result.tuples * spec.components, 0,
                      vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
  array->SetArrayFreeFunction(giveBack);
  array->GetInformation(); // VTK makes this on first use, which would later count as a change.
  SetExtremes(array, result.extremes);
  return array;
}

std::vector<std::string> WrapProducts(const std::vector<Product>& products, vtkDataObject* output) {
  std::vector<std::string> warnings;
  std::map<Product::Role, vtkSmartPointer<vtkDataArray>> byRole;
  for (const Product& product : products) {
    if (product.role != Product::fieldData &&
        (product.role == Product::column) != (output->IsA("vtkTable") != 0))
      continue;
    const vtkSmartPointer<vtkAbstractArray> array = WrapProduct(product);
    for (const InformationKey& key : product.keys)
      if (!SetInformationKey(key, array->GetInformation()))
        warnings.push_back(text("The key ", key.location, "::", key.name, " of the array '",
                                product.array.spec.name,
                                "' is left out: VTK does not know it, or its value does not fit."));
    if (product.role == Product::points) {
      auto* const owner = vtkPointSet::SafeDownCast(output);
      owner->SetPoints(vtkNew<vtkPoints>());
      owner->GetPoints()->SetData(vtkDataArray::SafeDownCast(array));
      SetExtremes(owner->GetPoints()->GetData(), product.array.extremes); // SetData() modifies it.
    }
    byRole[product.role] = vtkDataArray::SafeDownCast(array);
    if (product.role == Product::column)
      output->GetAttributes(vtkDataObject::ROW)->AddArray(array);
    if (product.role > Product::fieldData) // The first roles have VTK's numbers.
      continue;
    const int number = output->GetAttributesAsFieldData(product.role)->AddArray(array);
    for (int attribute = 0; attribute < vtkDataSetAttributes::NUM_ATTRIBUTES; ++attribute)
      if (product.attributes >> attribute & 1)
        output->GetAttributes(product.role)->SetActiveAttribute(number, attribute);
  }
  if (auto* grid = vtkRectilinearGrid::SafeDownCast(output);
      grid && byRole[Product::xCoordinates]) {
    grid->SetXCoordinates(byRole[Product::xCoordinates]);
    grid->SetYCoordinates(byRole[Product::yCoordinates]);
    grid->SetZCoordinates(byRole[Product::zCoordinates]);
  }
  if (auto* surface = vtkPolyData::SafeDownCast(output); surface && byRole[Product::points]) {
    surface->SetPolys(vtkNew<vtkCellArray>());
    surface->GetPolys()->SetData(byRole[Product::triangleOffsets], byRole[Product::triangles]);
    surface->SetLines(vtkNew<vtkCellArray>());
    surface->GetLines()->SetData(byRole[Product::lineOffsets], byRole[Product::lines]);
  }
  return warnings;
}

vtkDataObject* MakeGrid(ResultGrid::Kind kind, vtkInformation* output) {
  const auto grid = vtk::TakeSmartPointer<vtkDataObject>(
      kind == ResultGrid::image         ? static_cast<vtkDataObject*>(vtkImageData::New())
      : kind == ResultGrid::rectilinear ? static_cast<vtkDataObject*>(vtkRectilinearGrid::New())
                                        : vtkStructuredGrid::New());
  if (vtkDataObject* old = vtkDataObject::GetData(output);
      !old || old->GetDataObjectType() != grid->GetDataObjectType())
    output->Set(vtkDataObject::DATA_OBJECT(), grid);
  return vtkDataObject::GetData(output);
}

void AnnouncePlace(const Leaf& place, vtkInformation* output) {
  output->Set(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT(), endsOf(place.points).data(), 6);
  if (!vtkImageData::GetData(output))
    return;
  output->Set(vtkDataObject::ORIGIN(), place.origin.at, 3);
  output->Set(vtkDataObject::SPACING(), place.spacing.at, 3);
  output->Set(vtkDataObject::DIRECTION(), directionOf(place).data(), 9);
}

void SetPlace(const Leaf& place, vtkDataObject* grid) {
  std::array<int, 6> extent = endsOf(place.points);
  if (auto* image = vtkImageData::SafeDownCast(grid)) {
    image->SetExtent(extent.data());
    image->SetOrigin(place.origin.at);
    image->SetSpacing(place.spacing.at);
    image->SetDirectionMatrix(directionOf(place).data());
  } else if (auto* rectilinear = vtkRectilinearGrid::SafeDownCast(grid)) {
    rectilinear->SetExtent(extent.data());
  } else {
    vtkStructuredGrid::SafeDownCast(grid)->SetExtent(extent.data());
  }
}

} // namespace eddyline
