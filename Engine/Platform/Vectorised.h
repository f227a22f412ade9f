#pragma once

namespace eddyline {

namespace detail {
#if defined(__x86_64__) && !defined(EDDYLINE_BASELINE_ONLY)
template <class F>
__attribute__((target("avx512f,avx512vl,avx512bw,avx512dq"), flatten)) void withAvx512(F& work) {
  work();
}

template <class F>
__attribute__((target("avx2"), flatten)) void withAvx2(F& work) {
  work();
}
#endif

template <class F>
__attribute__((flatten)) void withBaseline(F& work) {
  work();
}
} // namespace detail

/// Prefetches `count` values, which need not exist. GCC deletes each call to a function that only
/// prefetches, so this function and any such caller have to be inlined.
template <class T>
__attribute__((always_inline)) inline void prefetch(const T* first, int count) {
  for (int i = 0; i < count; i += 64 / sizeof(T))
    __builtin_prefetch(first + i, 0, 2);
}

/// Calls `work()`, compiled with all that it calls for the widest vectors that this CPU has.
template <class F>
void vectorised(F work) {
#if defined(__x86_64__) && !defined(EDDYLINE_BASELINE_ONLY)
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq"))
    return detail::withAvx512(work);
  if (__builtin_cpu_supports("avx2"))
    return detail::withAvx2(work);
#endif
  detail::withBaseline(work);
}

} // namespace eddyline
