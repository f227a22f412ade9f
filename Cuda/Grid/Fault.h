// The checked build, which EDDYLINE_CHECKED turns on: an access out of range touches no data, and
// is noted for the host to throw.
#pragma once

#include "Grid/Atomic.h"
#include "Grid/Error.h"
#include "Index/Index.h"

#include <cxxabi.h>

#include <array>
#include <memory>
#include <typeinfo>

namespace eddyline {

#ifdef EDDYLINE_CHECKED
constexpr bool checkedBuild = true;
#else
constexpr bool checkedBuild = false;
#endif

struct Fault {
  enum Place : int { none, array, grid, slot, tile, component };

  int place = none;
  int field = -1;
  int dim = 0;
  std::int64_t at[4] = {};

  template <int Dim>
  EDDYLINE_HD static Fault of(Place where, Index<Dim> point) {
    Fault fault{where, -1, Dim};
    for (int axis = 0; axis < Dim; ++axis)
      fault.at[axis] = point[axis];
    return fault;
  }

  /// Notes this fault in `log`, unless it is `none` or the log holds an earlier fault.
  EDDYLINE_HD void raise(Fault* log, int ofField) const {
    if (!checkedBuild || place == none ||
        atomic::compareAndSwap<int>(&log->place, none, place) != none)
      return;
    log->field = ofField;
    log->dim = dim;
    memcpy(log->at, at, sizeof at);
  }

  /// Throws this fault as an Error. `Fields` is the FieldList that numbers the fields.
  template <class Fields>
  [[noreturn]] void report() const {
    std::string buffer = "the mask";
    Fields::forEach([&](auto member, int number) {
      const std::unique_ptr<char, void (*)(void*)> name(
          abi::__cxa_demangle(typeid(member).name(), nullptr, nullptr, nullptr), free);
      if (number == field)
        buffer = text("the field ", name.get());
    });
    std::string coordinate;
    for (int axis = 0; axis < dim; ++axis)
      coordinate += text(axis == 0 ? "" : ", ", at[axis]);
    fail("An access to ", buffer, " is out of range: there is no ",
         std::array{"", "element", "sample", "block and offset", "place in the tile at",
                    "component"}[place],
         " (", coordinate, ").");
  }
};

} // namespace eddyline
