#include "WrapResult.h"

#include "Front/Loans.h"

#include <vtkCellArray.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTypeTraits.h>

namespace eddyline {

vtkSmartPointer<vtkDataArray> WrapResult(const ResultArray& result) {
  const FieldSpec& spec = result.spec;
  const int type = withScalar(
      spec.type, [](auto zero) { return int{vtkTypeTraits<decltype(zero)>::VTK_TYPE_ID}; });
  // Cell arrays would copy integers of the other 64-bit type.
  auto array = vtk::TakeSmartPointer(
      vtkDataArray::CreateDataArray(spec.type == ScalarType::int64 ? VTK_TYPE_INT64 : type));
  array->SetName(spec.name.c_str());
  array->SetNumberOfComponents(spec.components);
  for (std::size_t c = 0; c < spec.componentNames.size(); ++c)
    array->SetComponentName(static_cast<vtkIdType>(c), spec.componentNames[c].c_str());
  lend(result);
  array->SetVoidArray(result.data, result.tuples * spec.components, 0,
                      vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
  array->SetArrayFreeFunction(giveBack);
  array->GetInformation(); // Made on first use, which would then count as a change.
  return array;
}

void WrapProducts(const std::vector<Product>& products, vtkPolyData* output) {
  std::map<Product::Role, vtkSmartPointer<vtkDataArray>> byRole;
  for (const Product& product : products) {
    vtkDataArray* array = byRole[product.role] = WrapResult(product.array);
    if (product.role == Product::fieldData)
      output->GetFieldData()->AddArray(array);
    if (product.role == Product::pointData)
      output->GetPointData()->AddArray(array);
    if (product.attribute != noAttribute)
      output->GetPointData()->SetActiveAttribute(array->GetName(), product.attribute);
  }
  if (byRole.count(Product::points) == 0)
    return;
  output->SetPoints(vtkNew<vtkPoints>());
  output->GetPoints()->SetData(byRole[Product::points]);
  output->SetPolys(vtkNew<vtkCellArray>());
  output->GetPolys()->SetData(byRole[Product::triangleOffsets], byRole[Product::triangles]);
  output->SetLines(vtkNew<vtkCellArray>());
  output->GetLines()->SetData(byRole[Product::lineOffsets], byRole[Product::lines]);
}

} // namespace eddyline
