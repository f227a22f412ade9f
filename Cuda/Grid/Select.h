// Compaction, on either context.
#pragma once

#include "Grid/Buffer.h"
#include "Index/Portable.h"

namespace eddyline {

/// With `starts` rising from 0, the last of `count` ranges that starts at or before `item`.
template <class T>
EDDYLINE_HD std::int64_t rangeOf(const T* starts, std::int64_t count, std::int64_t item) {
  return lastReached(starts, count, [&](std::int64_t start) { return start <= item; }) - starts;
}

/// Consecutive ranges of items, the first of which starts at 0.
struct Ranges {
  Buffer<std::int64_t> starts; ///< Has one more entry than there are ranges.
  std::int64_t total;
};

/// Makes `count` consecutive ranges, of which range i is `size(i)` long.
template <class Context, class F>
Ranges makeRanges(const Context& context, std::int64_t count, F size) {
  Buffer<std::int64_t> buffer = context.template allocate<std::int64_t>(count + 1);
  std::int64_t* const starts = buffer.data();
  context.forEach(count + 1, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    starts[i] = i < count ? static_cast<std::int64_t>(size(i)) : 0;
  });
  exclusiveSum(context, starts, count + 1);
  return {std::move(buffer), context.read(starts + count)};
}

/// `value(i)`, in order, for each i below `count` that has `keep(i)`.
template <class T, class Context, class Keep, class Value>
Buffer<T> select(const Context& context, std::int64_t count, Keep keep, Value value) {
  const Ranges kept = makeRanges(context, count, keep);
  Buffer<T> buffer = context.template allocate<T>(kept.total);
  T* const out = buffer.data();
  const std::int64_t* const starts = kept.starts.data();
  context.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
    if (starts[i + 1] > starts[i])
      out[starts[i]] = value(i);
  });
  return buffer;
}

/// The items of `buffer`, sorted and without duplicates.
template <class Context, class T>
Buffer<T> distinct(const Context& context, Buffer<T> buffer) {
  T* const items = buffer.data();
  const auto count = static_cast<std::int64_t>(buffer.size());
  sort(context, items, count);
  return select<T>(
      context, count,
      [=] EDDYLINE_LAMBDA(std::int64_t i) { return i == 0 || items[i - 1] != items[i]; },
      [=] EDDYLINE_LAMBDA(std::int64_t i) { return items[i]; });
}

struct Plus {
  template <class T>
  EDDYLINE_HD T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

} // namespace eddyline
