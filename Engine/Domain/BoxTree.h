#pragma once

#include "Grid/HostAlgorithms.h"
#include "Index/CartesianExtent.h"
#include "Platform/Real.h"

#include <algorithm>
#include <limits>
#include <vector>

namespace eddyline {

/// A closed box in real coordinates.
struct Box {
  Vector<double> lo, hi;

  /// The box from the first sample of `extent` to the last.
  static Box of(const Extent3& extent) {
    Box box{};
    for (int axis = 0; axis < 3; ++axis) {
      box.lo[axis] = extent.lo[axis];
      box.hi[axis] = extent.hi[axis] - 1;
    }
    return box;
  }

  static Box none() {
    constexpr double far = std::numeric_limits<double>::infinity();
    return {{{far, far, far}}, {{-far, -far, -far}}};
  }

  /// The smallest box that holds both this box and `other`. A NaN in `other` is ignored.
  Box enclose(const Box& other) const {
    Box both = *this;
    for (int axis = 0; axis < 3; ++axis) {
      both.lo[axis] = smaller(lo[axis], other.lo[axis]);
      both.hi[axis] = larger(hi[axis], other.hi[axis]);
    }
    return both;
  }

  /// The world's axis along which the box has no thickness but for rounding, or -1.
  int flatAxis() const {
    const Vector<double> size = hi - lo;
    for (int axis = 2; axis >= 0; --axis)
      if (size[axis] <= 1e-6 * largestMagnitude(size) + 2e-7 * std::abs(lo[axis]))
        return axis;
    return -1;
  }

  bool meets(const Box& other) const {
    return lo[0] <= other.hi[0] && other.lo[0] <= hi[0] && lo[1] <= other.hi[1] &&
           other.lo[1] <= hi[1] && lo[2] <= other.hi[2] && other.lo[2] <= hi[2];
  }
};

/// The box around `boxAt(i)` for each i below `count`.
template <class F>
Box boundsOf(std::int64_t count, int threads, F boxAt) {
  return reduce(HostContext(threads), count, Box::none(), std::mem_fn(&Box::enclose), boxAt);
}

/// Finds the boxes that meet a given one, without looking at all of them.
class BoxTree {
public:
  template <class T, class F>
  BoxTree(const std::vector<T>& items, F boxOf) {
    for (const T& item : items) {
      const Box box = boxOf(item);
      nodes_.push_back({box, box, static_cast<int>(nodes_.size())});
    }
    build(nodes_.data(), nodes_.data() + nodes_.size());
  }

  /// Calls `visit(number)` for each box that meets `box`, in an order set by the boxes alone.
  template <class F>
  void forEachMeeting(const Box& box, F visit) const {
    search(nodes_.data(), nodes_.data() + nodes_.size(), box, visit);
  }

  /// Whether any box has a sample of `extent`.
  bool meets(const Extent3& extent) const {
    bool any = false;
    if (!extent.empty())
      forEachMeeting(Box::of(extent), [&](int) { any = true; });
    return any;
  }

private:
  /// The middle node of a range is the root of that range.
  struct Node {
    Box own;
    Box subtree;
    int number;
  };

  static void build(Node* first, Node* last) {
    if (first == last)
      return;
    Box all = first->own;
    Box starts{all.lo, all.lo};
    for (const Node* node = first; node != last; ++node)
      for (int axis = 0; axis < 3; ++axis) {
        starts.lo[axis] = all.lo[axis] = std::min(all.lo[axis], node->own.lo[axis]);
        starts.hi[axis] = std::max(starts.hi[axis], node->own.lo[axis]);
        all.hi[axis] = std::max(all.hi[axis], node->own.hi[axis]);
      }
    const Vector<double> spread = starts.hi - starts.lo;
    const auto axis = static_cast<int>(std::max_element(spread.at, spread.at + 3) - spread.at);
    Node* const middle = first + (last - first) / 2;
    std::nth_element(first, middle, last,
                     [&](const Node& a, const Node& b) { return a.own.lo[axis] < b.own.lo[axis]; });
    middle->subtree = all;
    build(first, middle);
    build(middle + 1, last);
  }

  template <class F>
  static void search(const Node* first, const Node* last, const Box& box, F& visit) {
    const Node* const middle = first + (last - first) / 2;
    if (first == last || !middle->subtree.meets(box))
      return;
    search(first, middle, box, visit);
    if (middle->own.meets(box))
      visit(middle->number);
    search(middle + 1, last, box, visit);
  }

  std::vector<Node> nodes_;
};

} // namespace eddyline
