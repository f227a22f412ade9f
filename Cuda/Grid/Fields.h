// Named fields, and one value of each.
#pragma once

#include "Grid/Fault.h"

#include <type_traits>

namespace eddyline {

/// A field's name is a type: `struct Velocity : Field<float, 3> {};`
template <class T, int Count = 1>
struct Field {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8 && Count >= 1);
  using Value = T;
  static constexpr int components = Count;
};

/// The components of one sample of field F, which lie `Stride` values apart.
template <class F, int Stride, class T>
struct Components {
  T* first;
  Fault* log;
  int field;
  T* spare; ///< What the checked build gives for a component out of range.

  EDDYLINE_HD T& operator[](int component) const {
    if (!checkedBuild || (component >= 0 && component < F::components))
      return first[component * Stride];
    Fault::of(Fault::component, Index<1>{component}).raise(log, field);
    return *spare;
  }

  /// What code sees of the field: a reference to its only component, or else this object.
  EDDYLINE_HD decltype(auto) asMember() const {
    if constexpr (F::components == 1)
      return *first;
    else
      return Components(*this);
  }
};

template <class... Members>
struct FieldList {
  static constexpr int count = sizeof...(Members);

  template <class F>
  static constexpr bool has = (std::is_same_v<F, Members> || ...);

  template <class F>
  EDDYLINE_HD static constexpr int numberOf() {
    static_assert(has<F>, "that field is not among these");
    int number = 0;
    static_cast<void>(((std::is_same_v<F, Members> || (++number, false)) || ...));
    return number;
  }

  /// Calls `visit(field, number)` for each member.
  EDDYLINE_EITHER_SIDE
  template <class Visit>
  EDDYLINE_HD static void forEach([[maybe_unused]] Visit visit) {
    (visit(Members{}, numberOf<Members>()), ...);
  }
};

namespace detail {
template <class F>
struct Member {
  typename F::Value values[F::components];
};
} // namespace detail

/// A plain struct with a member for each field: `record[Velocity{}][1] = 2`.
template <class... Fields>
struct Record : detail::Member<Fields>... {
  template <class F>
  EDDYLINE_HD auto* components(F) {
    return static_cast<detail::Member<F>&>(*this).values;
  }
  template <class F>
  EDDYLINE_HD const auto* components(F) const {
    return static_cast<const detail::Member<F>&>(*this).values;
  }

  template <class F>
  EDDYLINE_HD decltype(auto) operator[](F field) {
    if constexpr (F::components == 1)
      return *components(field);
    else
      return components(field);
  }
  template <class F>
  EDDYLINE_HD decltype(auto) operator[](F field) const {
    if constexpr (F::components == 1)
      return *components(field);
    else
      return components(field);
  }
};

} // namespace eddyline
