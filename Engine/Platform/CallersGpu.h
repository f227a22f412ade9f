#pragma once

#include <dlfcn.h>

namespace eddyline {

/// On destruction, gives the calling thread back the CUDA context, and so the device, that it had
/// before. It asks the driver, because cudaSetDevice() would make a context where there was none.
class CallersGpu {
public:
  CallersGpu() {
    if (driver().get != nullptr)
      driver().get(&context_);
  }
  ~CallersGpu() {
    if (driver().set != nullptr)
      driver().set(context_);
  }
  CallersGpu(const CallersGpu&) = delete;
  CallersGpu& operator=(const CallersGpu&) = delete;

private:
  struct Driver {
    void* library = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*get)(void**) = reinterpret_cast<int (*)(void**)>(find("cuCtxGetCurrent"));
    int (*set)(void*) = reinterpret_cast<int (*)(void*)>(find("cuCtxSetCurrent"));

    void* find(const char* name) const {
      return library != nullptr ? dlsym(library, name) : nullptr;
    }
  };

  static const Driver& driver() {
    static const Driver once{};
    return once;
  }

  void* context_ = nullptr;
};

} // namespace eddyline
