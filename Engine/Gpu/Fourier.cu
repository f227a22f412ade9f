#include "Grid/DeviceContext.cuh"
#include "Platform/Fourier.h"

#include <cufft.h>
#include <dlfcn.h>

namespace eddyline {
namespace {

void* cufftLibrary() {
  static void* const library =
      dlopen(text("libcufft.so.", CUFFT_VER_MAJOR).c_str(), RTLD_NOW | RTLD_LOCAL);
  return library;
}

#define EDDYLINE_CUFFT(name) reinterpret_cast<decltype(&name)>(dlsym(cufftLibrary(), #name))

void check(cufftResult status) {
  if (status != CUFFT_SUCCESS)
    throw DeviceError(text("cuFFT failed with the status ", static_cast<int>(status), "."));
}

} // namespace

bool hasCufft() {
  return cufftLibrary() != nullptr;
}

template <class Real>
void transform(const DeviceContext& context, const FourierBoxes& boxes, int sets, Real* values) {
  constexpr bool isDouble = sizeof(Real) == sizeof(double);
  const cudaStream_t stream = context.stream();
  cufftHandle plan = 0;
  check(EDDYLINE_CUFFT(cufftCreate)(&plan));
  const std::shared_ptr<void> owner(nullptr, [&](void*) { EDDYLINE_CUFFT(cufftDestroy)(plan); });
  check(EDDYLINE_CUFFT(cufftSetAutoAllocation)(plan, 0));
  check(EDDYLINE_CUFFT(cufftSetStream)(plan, stream));

  // cuFFT lists the slowest axis first.
  const int rank = boxes.size[2] > 1 ? 3 : boxes.size[1] > 1 ? 2 : 1;
  long long size[] = {boxes.size[2], boxes.size[1], boxes.size[0]};
  long long real[] = {size[0], size[1], boxes.pitch()},
            complex[] = {size[0], size[1], boxes.modes()};
  std::size_t bytes = 0;
  check(EDDYLINE_CUFFT(cufftMakePlanMany64)(plan, rank, size + 3 - rank, real + 3 - rank, 1,
                                            boxes.rowsOfOne() * boxes.pitch(), complex + 3 - rank,
                                            1, boxes.rowsOfOne() * boxes.modes(),
                                            isDouble ? CUFFT_D2Z : CUFFT_R2C, boxes.count, &bytes));
  const Buffer<std::byte> scratch = context.allocate<std::byte>(bytes);
  check(EDDYLINE_CUFFT(cufftSetWorkArea)(plan, scratch.data()));
  for (Real* set = values; set != values + sets * boxes.values(); set += boxes.values())
    if constexpr (isDouble)
      check(EDDYLINE_CUFFT(cufftExecD2Z)(plan, set, reinterpret_cast<cufftDoubleComplex*>(set)));
    else
      check(EDDYLINE_CUFFT(cufftExecR2C)(plan, set, reinterpret_cast<cufftComplex*>(set)));
  context.synchronise();
}

template void transform(const DeviceContext&, const FourierBoxes&, int, float*);
template void transform(const DeviceContext&, const FourierBoxes&, int, double*);

} // namespace eddyline
