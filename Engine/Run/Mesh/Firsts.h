#pragma once

#include "Grid/Atomic.h"
#include "Grid/Buffer.h"

namespace eddyline {

/// For each key, where it comes first.
template <class Context>
Buffer<std::int64_t> findFirsts(const Context& context, const std::uint64_t* keys,
                                std::int64_t count) {
  using Entry = unsigned long long; // One more than a key's place, or 0.
  const Buffer<Entry> buffer = context.template allocate<Entry>(count + count / 2 + 1);
  Buffer<std::int64_t> found = context.template allocate<std::int64_t>(count);
  Entry* const table = buffer.data();
  std::int64_t* const firsts = found.data();
  const std::uint64_t size = buffer.size();
  context.clear(table, size);
  context.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    const Entry own = i + 1;
    for (std::uint64_t slot = mixBits(keys[i]) % size;; slot = slot + 1 < size ? slot + 1 : 0) {
      Entry seen = atomic::compareAndSwap(table + slot, Entry{0}, own);
      if (seen != 0 && keys[seen - 1] != keys[i])
        continue;
      while (seen > own)
        seen = atomic::compareAndSwap(table + slot, seen, own);
      firsts[i] = static_cast<std::int64_t>(slot);
      return;
    }
  });
  context.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    firsts[i] = static_cast<std::int64_t>(table[firsts[i]]) - 1;
  });
  return found;
}

} // namespace eddyline
