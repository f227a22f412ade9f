// The settings of OpenMP, which are all that Eddyline takes from it.
//
// Built without OpenMP, Eddyline has no runtime that could clash with another library's. It then
// reads OMP_NUM_THREADS itself, and asks for places only if the process has GCC's runtime anyway.
#pragma once

#include <sched.h>

#include <vector>

#ifdef _OPENMP
#include <omp.h>
#else
#include <dlfcn.h>

#include <cstdlib>
#include <thread>
#endif

namespace eddyline {

struct OpenMp {
#ifdef _OPENMP
  static int maxThreads() {
    return omp_get_max_threads();
  }

  int (*places)() = omp_get_num_places;
  int (*countCores)(int) = omp_get_place_num_procs;
  void (*listCores)(int, int*) = omp_get_place_proc_ids;
#else
  static int maxThreads() {
    static const int threads = [] {
      const char* const setting = std::getenv("OMP_NUM_THREADS");
      const int wanted = setting != nullptr ? std::atoi(setting) : 0;
      return wanted > 0 ? wanted : static_cast<int>(std::thread::hardware_concurrency());
    }();
    return threads > 0 ? threads : 1;
  }

  template <class F>
  static F* find(const char* name) {
    // Looking for a library is slow, and only these variables make OpenMP bind threads.
    static const bool binds =
        std::getenv("OMP_PROC_BIND") != nullptr || std::getenv("OMP_PLACES") != nullptr;
    static void* const runtime = binds ? dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    return runtime != nullptr ? reinterpret_cast<F*>(dlsym(runtime, name)) : nullptr;
  }

  int (*places)() = find<int()>("omp_get_num_places");
  int (*countCores)(int) = find<int(int)>("omp_get_place_num_procs");
  void (*listCores)(int, int*) = find<void(int, int*)>("omp_get_place_proc_ids");
#endif

  /// The cores of all places; none unless OpenMP binds its threads.
  cpu_set_t boundCores() const {
    cpu_set_t all{};
    for (int place = 0; places != nullptr && place < places(); ++place) {
      std::vector<int> cores(countCores(place));
      listCores(place, cores.data());
      for (const int core : cores)
        CPU_SET(core, &all);
    }
    return all;
  }
};

} // namespace eddyline
