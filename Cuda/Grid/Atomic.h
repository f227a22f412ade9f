// Atomic access to plain memory, from either back end. Only acquire and release order anything.
#pragma once

#include "Index/Portable.h"

#include <type_traits>

namespace eddyline::atomic {

template <class T>
EDDYLINE_HD T load(const T* from) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile T*>(from);
#else
  return __atomic_load_n(from, __ATOMIC_RELAXED);
#endif
}

template <class T>
EDDYLINE_HD void store(T* to, T value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile T*>(to) = value;
#else
  __atomic_store_n(to, value, __ATOMIC_RELAXED);
#endif
}

EDDYLINE_HD int acquire(const int* from) {
#ifdef __CUDA_ARCH__
  int value;
  asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(value) : "l"(from) : "memory");
  return value;
#else
  return __atomic_load_n(from, __ATOMIC_ACQUIRE);
#endif
}

EDDYLINE_HD void release(int* to, int value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.release.gpu.s32 [%0], %1;" : : "l"(to), "r"(value) : "memory");
#else
  __atomic_store_n(to, value, __ATOMIC_RELEASE);
#endif
}

// All of the following functions return the value that was there before.

template <class Word>
EDDYLINE_HD Word compareAndSwap(Word* at, Word expected, Word desired) {
#ifdef __CUDA_ARCH__
  return atomicCAS(at, expected, desired);
#else
  __atomic_compare_exchange_n(at, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

template <class Word>
EDDYLINE_HD Word add(Word* at, Word amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(at, amount);
#else
  return __atomic_fetch_add(at, amount, __ATOMIC_RELAXED);
#endif
}

EDDYLINE_HD std::uint32_t setBits(std::uint32_t* at, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return atomicOr(at, bits);
#else
  return __atomic_fetch_or(at, bits, __ATOMIC_RELAXED);
#endif
}

EDDYLINE_HD std::uint32_t clearBits(std::uint32_t* at, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return atomicAnd(at, ~bits);
#else
  return __atomic_fetch_and(at, ~bits, __ATOMIC_RELAXED);
#endif
}

/// Replaces a number of any type by `change(old)`. The aligned 4 bytes around it must be allocated.
template <class T, class F>
EDDYLINE_HD void update(T* at, F change) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  const auto skipped =
      sizeof(T) < sizeof(Word) ? reinterpret_cast<std::uintptr_t>(at) % sizeof(Word) : 0;
  Word* const word = reinterpret_cast<Word*>(reinterpret_cast<char*>(at) - skipped);
  const Word bits = ~Word{0} >> (8 * (sizeof(Word) - sizeof(T))) << (8 * skipped);
  for (Word seen = load(word), expected = ~seen; seen != expected;) {
    expected = seen;
    Word part = seen >> (8 * skipped);
    T value;
    memcpy(&value, &part, sizeof value);
    value = change(value);
    memcpy(&part, &value, sizeof value);
    seen = compareAndSwap(word, expected, (expected & ~bits) | (part << (8 * skipped) & bits));
  }
}

} // namespace eddyline::atomic
