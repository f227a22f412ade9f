// An array of structs of arrays: code reads it like an array of structs, and the threads of a warp
// still touch consecutive addresses.
//
//     chunk 0                                             chunk 1
//     | p0 p1 ... | u0 u1 ... | v0 v1 ... | w0 w1 ... |   | ...
//     '- Pressure ''------------ Velocity ------------'   each row has `Lanes` values
#pragma once

#include "Grid/BlockView.h"
#include "Grid/Fault.h"
#include "Grid/Fields.h"

namespace eddyline {

template <int Lanes, class... Members>
struct AosoaView {
  using Fields = FieldList<Members...>;
  using Values = Record<Members...>;

  template <class F>
  static constexpr int bytesOf = (sizeof(typename F::Value) * F::components * Lanes + 15) / 16 * 16;
  static constexpr int chunkBytes = (bytesOf<Members> + ... + 0);

  std::byte* data;
  std::int64_t size;
  Fault* log;

  /// One element of the array, which reads and assigns like a Record.
  struct Reference {
    const AosoaView array;
    std::int64_t chunk;
    int lane;
    Fault fault;

    template <class F>
    EDDYLINE_HD auto components(F name) const {
      fault.raise(array.log, Fields::template numberOf<F>());
      return array.template componentsAt<Lanes>(name, array.field(name).data + lane +
                                                          chunk * array.field(name).blockStride);
    }
    template <class F>
    EDDYLINE_HD decltype(auto) operator[](F name) const {
      return components(name).asMember();
    }

    EDDYLINE_HD operator Values() const {
      Values values{};
      (copy(Members{}, values, *this), ...);
      return values;
    }
    EDDYLINE_HD const Reference& operator=([[maybe_unused]] const Values& values) const {
      (copy(Members{}, *this, values), ...);
      return *this;
    }
    // NOLINTNEXTLINE: it assigns to the element, and does not rebind the reference
    EDDYLINE_HD const Reference& operator=(const Reference& other) const {
      return *this = Values(other);
    }
  };

  /// A view of one field, in which each chunk serves as a block.
  template <class Shape = BlockShape<Lanes>, class F>
  EDDYLINE_HD FieldView<Shape, typename F::Value> field(F) const {
    using T = typename F::Value;
    constexpr int number = Fields::template numberOf<F>();
    constexpr int offset =
        ((Fields::template numberOf<Members>() < number ? bytesOf<Members> : 0) + ...);
    return {reinterpret_cast<T*>(data + offset), chunkBytes / static_cast<int>(sizeof(T))};
  }

  EDDYLINE_HD std::int64_t chunks() const { return ceilDiv<std::int64_t>(size, Lanes); }

  /// A value in the spare chunk, which only the checked build has.
  template <class F>
  EDDYLINE_HD typename F::Value* spare(F name) const {
    return checkedBuild ? field(name).data + chunks() * field(name).blockStride : nullptr;
  }

  template <int Stride, class F>
  EDDYLINE_HD Components<F, Stride, typename F::Value>
  componentsAt(F name, typename F::Value* first) const {
    return {first, log, Fields::template numberOf<F>(), spare(name)};
  }

  /// Returns `component`. If that is out of range, the checked build notes a fault and returns 0.
  template <class F>
  EDDYLINE_HD int checked(F, int component) const {
    if (!checkedBuild || (component >= 0 && component < F::components))
      return component;
    Fault::of(Fault::component, Index<1>{component}).raise(log, Fields::template numberOf<F>());
    return 0;
  }

  /// The element at `lane` of `chunk`. Given a fault, it is a spare one whose use raises the fault.
  EDDYLINE_HD Reference at(std::int64_t chunk, int lane, const Fault& fault = {}) const {
    if (checkedBuild && fault.place != Fault::none)
      return {*this, chunks(), 0, fault};
    return {*this, chunk, lane, {}};
  }

  EDDYLINE_HD Reference operator[](std::int64_t i) const {
    const auto number = static_cast<std::uint64_t>(i);
    return at(static_cast<std::int64_t>(number / Lanes), static_cast<int>(number % Lanes),
              i >= 0 && i < size ? Fault{} : Fault{Fault::array, -1, 1, {i}});
  }

private:
  template <class F, class To, class From>
  EDDYLINE_HD static void copy(F name, To& to, const From& from) {
    EDDYLINE_UNROLL
    for (int c = 0; c < F::components; ++c)
      to.components(name)[c] = from.components(name)[c];
  }
};

/// Owns the uninitialised elements behind an AosoaView, in the memory of a context.
template <int Lanes, class... Members>
class Aosoa {
public:
  using View = AosoaView<Lanes, Members...>;

  Aosoa() = default;

  template <class Context>
  Aosoa(const Context& context, std::int64_t size)
      : memory_(context.template allocate<std::byte>(
            (ceilDiv<std::int64_t>(size, Lanes) + (checkedBuild ? 1 : 0)) * View::chunkBytes)),
        size_(size) {
    if constexpr (checkedBuild)
      log_ = context.upload(std::vector<Fault>(1));
  }

  View view() const { return {memory_.data(), size_, log_.data()}; }
  const Buffer<std::byte>& memory() const { return memory_; }

  /// In the checked build, waits for queued work and throws the first access that was out of range.
  template <class Context>
  void check([[maybe_unused]] const Context& context) const {
    if constexpr (checkedBuild) {
      const Fault fault = log_.size() > 0 ? context.read(log_.data()) : Fault{};
      if (fault.place == Fault::none)
        return;
      context.clear(log_.data(), 1);
      fault.report<typename View::Fields>();
    }
  }

private:
  Buffer<std::byte> memory_;
  Buffer<Fault> log_;
  std::int64_t size_ = 0;
};

} // namespace eddyline
