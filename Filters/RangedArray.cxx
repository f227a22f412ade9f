#include "RangedArray.h"

#include "Grid/Threads.h"

#include <vtkDoubleArray.h>
#include <vtkFloatArray.h>
#include <vtkIdTypeArray.h>
#include <vtkIntArray.h>
#include <vtkShortArray.h>
#include <vtkSignedCharArray.h>
#include <vtkTypeInt64Array.h>
#include <vtkTypeUInt64Array.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnsignedIntArray.h>
#include <vtkUnsignedShortArray.h>

namespace eddyline {
namespace {

/// VTK hands over the ghosts as bare bytes, so only their checksum tells whether they changed.
std::uint64_t ChecksumOf(const unsigned char* ghosts, std::int64_t count, int threads) {
  constexpr std::int64_t each = 1 << 20;
  std::atomic<std::uint64_t> sum = 1;
  parallelFor(threads, ceilDiv(count, each), [&](std::int64_t part) {
    const std::string_view bytes(reinterpret_cast<const char*>(ghosts) + part * each,
                                 std::min(each, count - part * each));
    sum += mixBits(std::hash<std::string_view>{}(bytes) + part);
  });
  return sum;
}

/// The last extremes of an array, and all that they depend on.
class RangeCache {
public:
  virtual ~RangeCache() = default;

  void Keep(vtkDataArray* array, std::shared_ptr<const Extremes> extremes) {
    this->Known = std::move(extremes);
    this->State = StateOf(array, 0, 0);
  }

protected:
  /// Writes the range of each component, or of the magnitude. Returns false for a range that is
  /// empty or beyond the largest number that VTK's search starts from, whose result then differs.
  bool Find(vtkDataArray* array, double* ranges, bool ofMagnitude, bool finite,
            const unsigned char* ghosts, unsigned char skipped) {
    const FieldType type{array->GetNumberOfComponents(), this->Type};
    const std::int64_t tuples = array->GetNumberOfTuples();
    Communicator alone;
    const auto state =
        ghosts ? StateOf(array, ChecksumOf(ghosts, tuples, NodeShare(alone).threads), skipped)
               : StateOf(array, 0, 0);
    if (!this->Known || state != this->State) {
      ResultArray found;
      found.setExtremes(findExtremes(type, static_cast<std::byte*>(array->GetVoidPointer(0)),
                                     tuples, NodeShare(alone).threads, ghosts, skipped));
      this->Known = found.extremes;
      this->State = state;
    }
    const Extremes* next = this->Known.get() + (ofMagnitude ? type.components : 0);
    for (int c = 0; c < (ofMagnitude ? 1 : type.components); ++c, ++next) {
      const double low = finite ? next->finiteLow : next->low;
      const double high = finite ? next->finiteHigh : next->high;
      if (low > VTK_FLOAT_MAX || high < VTK_FLOAT_MIN)
        return false;
      *ranges++ = ofMagnitude ? std::sqrt(low) : low;
      *ranges++ = ofMagnitude ? std::sqrt(high) : high;
    }
    return true;
  }

  ScalarType Type = ScalarType::float32;

private:
  using Dependencies = std::tuple<vtkMTimeType, void*, vtkIdType, int, std::uint64_t, int>;

  static Dependencies StateOf(vtkDataArray* array, std::uint64_t ghosts, int skipped) {
    return {array->GetMTime(),
            array->GetVoidPointer(0),
            array->GetNumberOfTuples(),
            array->GetNumberOfComponents(),
            ghosts,
            skipped};
  }

  std::shared_ptr<const Extremes> Known;
  Dependencies State;
};

/// Without a vtkTypeMacro, its class name and its new instances are those of `Base`.
template <class Base>
class Ranged : public Base, public RangeCache {
public:
  static vtkDataArray* Make(ScalarType type) {
    auto* const array = new Ranged;
    array->InitializeObjectBase();
    array->Type = type;
    return array;
  }

protected:
  using Ghosts = const unsigned char*;

  bool ComputeScalarRange(double* ranges, Ghosts ghosts, unsigned char skipped) override {
    return this->Find(this, ranges, false, false, ghosts, skipped) ||
           Base::ComputeScalarRange(ranges, ghosts, skipped);
  }
  bool ComputeFiniteScalarRange(double* ranges, Ghosts ghosts, unsigned char skipped) override {
    return this->Find(this, ranges, false, true, ghosts, skipped) ||
           Base::ComputeFiniteScalarRange(ranges, ghosts, skipped);
  }
  bool ComputeVectorRange(double* range, Ghosts ghosts, unsigned char skipped) override {
    return this->Find(this, range, true, false, ghosts, skipped) ||
           Base::ComputeVectorRange(range, ghosts, skipped);
  }
  bool ComputeFiniteVectorRange(double* range, Ghosts ghosts, unsigned char skipped) override {
    return this->Find(this, range, true, true, ghosts, skipped) ||
           Base::ComputeFiniteVectorRange(range, ghosts, skipped);
  }

  bool ComputeScalarRange(double* ranges) override {
    return this->ComputeScalarRange(ranges, nullptr, 0);
  }
  bool ComputeFiniteScalarRange(double* ranges) override {
    return this->ComputeFiniteScalarRange(ranges, nullptr, 0);
  }
  bool ComputeVectorRange(double* range) override {
    return this->ComputeVectorRange(range, nullptr, 0);
  }
  bool ComputeFiniteVectorRange(double* range) override {
    return this->ComputeFiniteVectorRange(range, nullptr, 0);
  }
};

} // namespace

vtkSmartPointer<vtkDataArray> NewRangedArray(ScalarType type, bool holdsIds) {
  constexpr std::array makers{Ranged<vtkSignedCharArray>::Make, Ranged<vtkUnsignedCharArray>::Make,
                              Ranged<vtkShortArray>::Make,      Ranged<vtkUnsignedShortArray>::Make,
                              Ranged<vtkIntArray>::Make,        Ranged<vtkUnsignedIntArray>::Make,
                              Ranged<vtkTypeInt64Array>::Make,  Ranged<vtkTypeUInt64Array>::Make,
                              Ranged<vtkFloatArray>::Make,      Ranged<vtkDoubleArray>::Make};
  return vtk::TakeSmartPointer(
      (holdsIds ? Ranged<vtkIdTypeArray>::Make : makers[static_cast<int>(type)])(type));
}

void SetExtremes(vtkDataArray* array, std::shared_ptr<const Extremes> extremes) {
  dynamic_cast<RangeCache&>(*array).Keep(array, std::move(extremes));
}

} // namespace eddyline
