#include "Run/Reduce/Counted.h"
#include "Run/Reduce/OfPass.h"
#include "Run/ThisContext.h"

namespace eddyline {

/// Takes a slot's number to one component's value there, or to 0 unless it is valid and owned.
struct CountedValues {
  PassView pass;
  FieldRef field;
  int component;

  EDDYLINE_HD std::int64_t count() const {
    return std::int64_t{pass.topology.blocks} *
           (pass.planar ? PlaneBlock::size : VolumeBlock::size);
  }

  EDDYLINE_HD double operator()(std::int64_t i) const {
    if (((pass.valid[i / 32] & pass.owned[i / 32]) >> i % 32 & 1) == 0)
      return 0;
    return pass.planar ? valueAt<PlaneBlock>(field, slotAt<PlaneBlock>(i), component)
                       : valueAt<VolumeBlock>(field, slotAt<VolumeBlock>(i), component);
  }
};

/// The rows of a pass, and which of their samples count.
template <class Shape>
struct CountedRows {
  static constexpr int width = Shape::edge(0);

  PassView pass;
  MaskView<Shape> counted;
  FieldRef scalar;

  EDDYLINE_HD static Slot startOf(std::int64_t row) {
    return {static_cast<int>(row / (Shape::size / width)),
            static_cast<int>(row % (Shape::size / width)) * width};
  }
};

/// For reduce(): the Summary of one row.
template <class Shape, bool Irregular>
struct RowSummary {
  CountedRows<Shape> rows;
  int component;
  bool onlyFinite;

  EDDYLINE_HD Summary operator()(std::int64_t row) const {
    const Slot first = rows.startOf(row);
    Summary found;
    const std::uint32_t counted = rows.counted.bits(first, rows.width);
    if (counted != 0 && component >= 0)
      withValuesAt<Shape, Shape::edge(0)>(rows.scalar, first, component, [&](const auto& values) {
        found = summarise(first, counted, values);
      });
    if (counted == 0 || component >= 0)
      return found;
    const MappedLattice& lattice =
        rows.pass.mapping.latticeOf(rows.pass.topology.keys[first.block]);
    Values<double, Shape::edge(0)> places;
    for (int x = 0; x < rows.width; ++x)
      places[x] = placeOf<Shape>(rows.pass, lattice, {first.block, first.offset + x})[~component];
    return summarise(first, counted, places);
  }

  template <class Real, int Width>
  EDDYLINE_HD Summary summarise(Slot first, std::uint32_t counted,
                                const Values<Real, Width>& values) const {
    const Index3 key = rows.pass.topology.keys[first.block];
    const MappedLattice& lattice = rows.pass.mapping.latticeOf(key);
    const RowVolume volumes(rows.pass.mapping, lattice, Shape::sampleAt(key, first.offset));
    Summary found;
    // Sums about one of the row's values need no division for each sample.
    double pivot = 0, weight = 0, sum = 0, squares = 0;
    EDDYLINE_UNROLL
    for (int x = 0; x < Width; ++x) {
      const double value = values[x];
      if ((counted >> x & 1) == 0 || (onlyFinite && !isFinite(value)))
        continue;
      pivot = weight > 0 ? pivot : value;
      const double volume =
          Irregular
              ? irregularVolume<Shape>(rows.pass, lattice, {first.block, first.offset + x}, true)
              : volumes(x);
      weight += volume;
      sum += volume * (value - pivot);
      squares += volume * (value - pivot) * (value - pivot);
      found.low = smaller(found.low, value);
      found.high = larger(found.high, value);
      found.leastPositive = smaller(found.leastPositive, value > 0 ? value : HUGE_VAL);
    }
    if (weight > 0)
      found.moments = {weight, pivot + sum / weight, larger(squares - sum / weight * sum, 0.0)};
    return found;
  }
};

/// For histogram(): the volumes of one row. They are integers, so that their sums do not depend on
/// how the samples are split.
template <class Shape, bool Irregular>
struct RowVolumes {
  CountedRows<Shape> rows;
  double sign;
  Digits digits;

  template <class Add>
  EDDYLINE_HD void operator()(std::int64_t row, Add& add) const {
    const Slot first = rows.startOf(row);
    const std::uint32_t counted = rows.counted.bits(first, rows.width);
    if (counted != 0)
      withValuesAt<Shape, Shape::edge(0)>(
          rows.scalar, first, 0, [&](const auto& values) { addRow(first, counted, values, add); });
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
    if constexpr (Irregular) {
      for (; counted != 0; counted &= counted - 1) {
        const int x = lowestBit(counted);
        add(static_cast<int>(keys[x] << digits.known >> (length - Digits::width)),
            rounded(digits.unit * irregularVolume<Shape>(rows.pass, lattice,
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

/// Calls `work(count, rows)` with the Rows of the pass's kind, built from `more`.
template <template <class, bool> class Rows, class Context, class F, class... More>
void withRows(const Context& context, const SinkPass& pass, const Boxes& covered, F work,
              More... more) {
  const auto withShape = [&](auto shape) {
    using Shape = decltype(shape);
    const Buffer<std::uint32_t> counted = countedMask<Shape>(context, pass, false, covered);
    const CountedRows<Shape> rows{pass, {counted.data()}, pass.written[0]};
    const std::int64_t count = std::int64_t{pass.topology.blocks} * (Shape::size / rows.width);
    hasIrregularVolumes(pass) ? work(count, Rows<Shape, true>{rows, more...})
                              : work(count, Rows<Shape, false>{rows, more...});
  };
  pass.planar ? withShape(PlaneBlock{}) : withShape(VolumeBlock{});
}

template <class Context>
double OfPass<Context>::largest() const {
  const CountedValues values{pass, pass.written[0], 0};
  return reduce(context, values.count(), 0.0, Greater{},
                [=] EDDYLINE_LAMBDA(std::int64_t i) -> double {
                  const double value = values(i);
                  return value > 0 ? value : 0;
                });
}

template <class Context>
Magnitudes OfPass<Context>::magnitudes(int component) const {
  const CountedValues values{pass, pass.written[0], component};
  return reduce(context, values.count(), Magnitudes{}, Plus{},
                [=] EDDYLINE_LAMBDA(std::int64_t i) -> Magnitudes {
                  return {std::abs(values(i)), 0};
                });
}

template <class Context>
Summary OfPass<Context>::summary(const Boxes& covered, int component, bool onlyFinite) const {
  Summary sum;
  const auto add = [&](std::int64_t count, auto rows) {
    sum = reduce(context, count, Summary{}, Plus{}, rows);
  };
  withRows<RowSummary>(context, pass, covered, add, component, onlyFinite);
  return sum;
}

template <class Context>
void OfPass<Context>::addVolumes(const Boxes& covered, double sign, Digits digits,
                                 Digits::Volumes& bins) const {
  const auto add = [&](std::int64_t count, auto rows) {
    histogram<Digits::bins>(context, count, rows, bins.data());
  };
  withRows<RowVolumes>(context, pass, covered, add, sign, digits);
}

template <class Context>
double largestAmong(const Context& context, const FieldRef& scalar, std::int64_t tuples) {
  return reduce(context, tuples, 0.0, Greater{}, [=] EDDYLINE_LAMBDA(std::int64_t i) -> double {
    const double value = scalar.isDouble() ? static_cast<const double*>(scalar.data)[i]
                                           : static_cast<const float*>(scalar.data)[i];
    return value > 0 ? value : 0;
  });
}

template <class Shape, class Context>
Buffer<std::uint32_t> findCellsOf(const Context& context, const PassView& pass,
                                  const Boxes& covered) {
  Buffer<std::uint32_t> buffer = context.template allocate<std::uint32_t>(
      std::size_t{Shape::maskWords} * pass.topology.blocks);
  const MaskView<Shape> cells{buffer.data()};
  const Buffer<std::uint32_t> corners = context.template allocate<std::uint32_t>(buffer.size());
  const MaskView<Shape> there{corners.data()};
  context.forEach(buffer.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    there.words[i] = pass.sound[i] | pass.gaps[i];
  });
  context.forEach(buffer.size(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
    cells.words[i] = ~pass.hiddenCells[i] &
                     overCorners<Shape>(pass, there, i, 1,
                                        [](std::uint32_t a, std::uint32_t b) { return a & b; });
  });
  uncover(context, pass, cells, covered);
  return buffer;
}

template <class Context>
Buffer<std::uint32_t> findCells(const Context& context, const PassView& pass,
                                const Boxes& covered) {
  return pass.planar ? findCellsOf<PlaneBlock>(context, pass, covered)
                     : findCellsOf<VolumeBlock>(context, pass, covered);
}

template Buffer<std::uint32_t> findCells(const ThisContext&, const PassView&, const Boxes&);
template struct OfPass<ThisContext>;
template double largestAmong(const ThisContext&, const FieldRef&, std::int64_t);

} // namespace eddyline
