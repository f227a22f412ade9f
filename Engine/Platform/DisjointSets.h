#pragma once

#include "Grid/Atomic.h"

namespace eddyline {

/// Disjoint sets that many threads can unite at once. The lowest member stands for its set.
struct DisjointSets {
  int* parents;

  EDDYLINE_HD int find(int member) const {
    for (int parent = atomic::load(parents + member); parent != member;) {
      const int next = atomic::load(parents + parent);
      if (next != parent)
        atomic::store(parents + member, next);
      member = parent;
      parent = next;
    }
    return member;
  }

  EDDYLINE_HD void unite(int a, int b) const {
    for (a = find(a), b = find(b); a != b; a = find(a), b = find(b))
      atomic::compareAndSwap(parents + larger(a, b), larger(a, b), smaller(a, b));
  }
};

} // namespace eddyline
