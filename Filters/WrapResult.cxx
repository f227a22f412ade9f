#include "WrapResult.h"

#include <vtkTypeTraits.h>

#include <unordered_map>

namespace eddyline {
namespace {

/// Keeps the memory of each result that VTK holds. It is never destroyed, since arrays can be
/// deleted after this library's statics.
struct Holders {
  std::mutex Mutex;
  std::unordered_multimap<void*, std::shared_ptr<HostMemory>> ByData;

  static Holders& Get() {
    static auto* const holders = new Holders;
    return *holders;
  }

  /// An array that allocates anew keeps its free function, which then gets memory from malloc().
  static void Release(void* data) {
    std::unique_lock lock(Get().Mutex);
    const auto entry = Get().ByData.extract(data);
    lock.unlock();
    if (!entry)
      std::free(data);
  }
};

} // namespace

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
  {
    const std::lock_guard lock(Holders::Get().Mutex);
    Holders::Get().ByData.emplace(result.data, result.memory);
  }
  array->SetVoidArray(result.data, result.tuples * spec.components, 0,
                      vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
  array->SetArrayFreeFunction(Holders::Release);
  array->GetInformation(); // Made on first use, which would then count as a change.
  return array;
}

} // namespace eddyline
