// Which samples and cubes of a pass count, and how much volume lies at each value.
#pragma once

#include "Operators/Sums/Counted.h"
#include "Operators/Sums/Neighbours.h"
#include "Operators/Surface/Crossings.h"

namespace eddyline {

/// Bits that rise with the value.
template <class Real>
EDDYLINE_HD auto orderedBits(Real value) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr Bits sign = ~(~Bits{0} >> 1);
  const auto bits = bitCast<Bits>(value);
  return bits ^ (bits >= sign ? ~Bits{0} : sign);
}

/// The same in the high end of a word.
inline std::uint64_t orderedBits(double value, bool isDouble) {
  return isDouble ? orderedBits(value)
                  : std::uint64_t{orderedBits(static_cast<float>(value))} << 32;
}

inline double valueOfOrderedBits(std::uint64_t ordered, bool isDouble) {
  const std::uint64_t bits = ordered >> 63 != 0 ? ordered ^ std::uint64_t{1} << 63 : ~ordered;
  return isDouble ? bitCast<double>(bits) : bitCast<float>(static_cast<std::uint32_t>(bits >> 32));
}

/// The rows of a pass, and which of their samples count.
template <class Shape>
struct CountedRows {
  static constexpr int width = Shape::edge(0);

  PassView pass;
  MaskView<Shape> counted;
  FieldRef criterion;

  EDDYLINE_HD static Slot startOf(std::int64_t row) {
    return {static_cast<int>(row / (Shape::size / width)),
            static_cast<int>(row % (Shape::size / width)) * width};
  }
};

/// For reduce(): the moments of one row.
template <class Shape, bool Curved>
struct RowMoments {
  CountedRows<Shape> rows;

  EDDYLINE_HD Moments operator()(std::int64_t row) const {
    const Slot first = rows.startOf(row);
    const Index3 key = rows.pass.topology.keys[first.block];
    const MappedLattice& lattice = rows.pass.mapping.latticeOf(key);
    const std::uint32_t counted = rows.counted.bits(first, rows.width);
    if (counted == 0)
      return {};
    // Sums about one of the row's values need no division for each sample.
    const double pivot =
        valueAt<Shape>(rows.criterion, {first.block, first.offset + lowestBit(counted)});
    double weight = 0, sum = 0, squares = 0;
    for (std::uint32_t bits = counted; bits != 0; bits &= bits - 1) {
      const int offset = first.offset + lowestBit(bits);
      const double volume =
          Curved ? curvedVolume<Shape>(rows.pass, lattice, {first.block, offset}, true)
                 : rows.pass.mapping.volume(lattice, Shape::sampleAt(key, offset));
      const double apart = valueAt<Shape>(rows.criterion, {first.block, offset}) - pivot;
      weight += volume;
      sum += volume * apart;
      squares += volume * apart * apart;
    }
    return weight > 0
               ? Moments{weight, pivot + sum / weight, larger(squares - sum / weight * sum, 0.0)}
               : Moments{};
  }
};

/// For histogram(): the volumes of one row. They are integers, so that their sums do not depend on
/// how the samples are split.
template <class Shape, bool Curved>
struct RowVolumes {
  CountedRows<Shape> rows;
  double sign;
  Digits digits;

  template <class Add>
  EDDYLINE_HD void operator()(std::int64_t row, Add& add) const {
    const Slot first = rows.startOf(row);
    const std::uint32_t counted = rows.counted.bits(first, rows.width);
    if (counted != 0)
      withValuesAt<Shape, Shape::edge(0)>(rows.criterion, first, 0, [&](const auto& values) {
        addRow(first, counted, values, add);
      });
  }

  template <class Real, int Width, class Add>
  EDDYLINE_HD void addRow(Slot first, std::uint32_t counted, const Values<Real, Width>& values,
                          Add& add) const {
    using Bits = decltype(orderedBits(Real{}));
    constexpr int length = 8 * sizeof(Bits);
    const auto prefix = static_cast<Bits>(digits.prefix >> (64 - length));
    const Bits known = ~(~Bits{0} >> digits.known);
    Bits keys[Width];
    EDDYLINE_UNROLL
    for (int x = 0; x < Width; ++x) {
      keys[x] = orderedBits(static_cast<Real>(sign) * values[x] + Real{0});
      counted &= (keys[x] & known) == prefix ? ~0U : ~(1U << x);
    }
    if (counted == 0) // After the first digit, nearly all rows end here.
      return;

    const MappingView& mapping = rows.pass.mapping;
    const MappedLattice& lattice = mapping.latticeOf(rows.pass.topology.keys[first.block]);
    const Index3 at = Shape::sampleAt(rows.pass.topology.keys[first.block], first.offset);
    const double section = digits.unit * lattice.volume * mapping.thickness(lattice, 1, at[1]) *
                           mapping.thickness(lattice, 2, at[2]);
    const auto rounded = [](double volume) {
      return larger(static_cast<std::uint64_t>(volume), std::uint64_t{1});
    };
    if constexpr (Curved) {
      for (; counted != 0; counted &= counted - 1) {
        const int x = lowestBit(counted);
        add(static_cast<int>(keys[x] << digits.known >> (length - Digits::width)),
            rounded(digits.unit * curvedVolume<Shape>(rows.pass, lattice,
                                                      {first.block, first.offset + x}, false)));
      }
      return;
    }
    const std::uint64_t uniform = lattice.uneven ? 0 : rounded(section);
    EDDYLINE_UNROLL
    for (int x = 0; x < Width; ++x)
      if ((counted >> x & 1) != 0)
        add(static_cast<int>(keys[x] << digits.known >> (length - Digits::width)),
            lattice.uneven ? rounded(section * mapping.thickness(lattice, 0, at[0] + x)) : uniform);
  }
};

} // namespace eddyline
