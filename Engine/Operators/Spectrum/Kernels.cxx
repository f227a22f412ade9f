#include "Operators/Spectrum/Modes.h"
#include "Run/Dense.h"
#include "Run/Gather.h"
#include "Run/Reduce/Tally.h"
#include "Run/ThisContext.h"

namespace eddyline::spectrum {

/// How many items share a row. Those of a GPU's warp read side by side.
template <class Context>
constexpr int lanes = std::is_same_v<Context, HostContext> ? 1 : 32;

template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
  Real first, second;
};

/// An item is `Width` samples of a block's row. Items in turn go along that row of several blocks,
/// which mostly follow each other in the box too.
template <class Shape, class Real, int Width>
struct ReadSamples {
  PassView pass;
  FieldRef field;
  Shells shells;
  Real* values;

  static constexpr int together = 64 / Shape::edge(0); ///< In blocks.

  std::int64_t items() const {
    return roundUp<std::int64_t>(pass.topology.blocks, together) * Shape::size / Width;
  }

  EDDYLINE_HD void operator()(std::int64_t item) const {
    constexpr int edge = Shape::edge(0);
    const auto group = static_cast<int>(item * Width / (together * Shape::size)),
               within = static_cast<int>(item * Width % (together * Shape::size));
    const Slot slot{group * together + within / edge % together,
                    within / (edge * together) * edge + within % edge};
    if (slot.block >= pass.topology.blocks)
      return;
    const std::uint32_t bits = MaskView<Shape>{pass.valid}.bits(slot, Width) &
                               MaskView<Shape>{pass.owned}.bits(slot, Width);
    const Index3 index = Shape::sampleAt(pass.topology.keys[slot.block], slot.offset);
    std::int64_t start = 0, step = 0, stride = 1;
    int from = 0, to = bits != 0 ? Width : 0;
    EDDYLINE_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int axis = shells.ofGrid[i];
      const int at = (axis == 0 ? index[0] : axis == 1 ? index[1] : index[2]) - shells.first[i];
      if (axis == 0)
        step = stride, from = larger(from, -at), to = smaller(to, shells.size[i] - at);
      else if (at < 0 || at >= shells.size[i])
        return;
      start += at * stride;
      stride *= i == 0 ? shells.boxes.pitch() : shells.size[i];
    }
    for (int c = 0; c < shells.components; ++c) {
      const Real* const row = field.plane<Shape, Real>(slot.block, c) + slot.offset;
      EDDYLINE_UNROLL
      for (int x = 0; x < Width; ++x)
        if (from <= x && x < to && (bits >> x & 1) != 0)
          values[c * stride + start + x * step] = row[x];
    }
  }
};

template <class Context, class Real>
Buffer<std::byte> Modes<Context, Real>::allocate() const {
  return context.template allocate<std::byte>(shells.components * shells.boxes.values() *
                                              sizeof(Real));
}

template <class Context, class Real>
void Modes<Context, Real>::complete(Run& run) const {
  completeDense(run, context, values, shells.components * shells.boxes.values(),
                [](Real value) { return !std::isnan(value); });
}

template <class Context, class Real>
void Modes<Context, Real>::clear() const {
  Real* const all = values;
  // Rows have room for whole complex numbers.
  context.forEach(
      shells.components * shells.boxes.values() / 2, [=] EDDYLINE_LAMBDA(std::int64_t i) {
        reinterpret_cast<Pair<Real>*>(all)[i] = {static_cast<Real>(NAN), static_cast<Real>(NAN)};
      });
}

template <class Context, class Real>
void Modes<Context, Real>::read(const SinkPass& pass) const {
  const auto withShape = [&](auto shape) {
    using Shape = decltype(shape);
    constexpr int width = lanes<Context> == 1 ? Shape::edge(0) : 2;
    const ReadSamples<Shape, Real, width> reader{pass, pass.written[0], shells, values};
    context.forEach(reader.items(), reader);
  };
  pass.planar ? withShape(PlaneBlock{}) : withShape(VolumeBlock{});
  context.synchronise();
}

template <class Context, class Real>
std::vector<double> Modes<Context, Real>::prepare() const {
  constexpr int step = lanes<Context>;
  const FourierBoxes boxes = shells.boxes;
  const std::int64_t items = shells.components * boxes.rows() * step;
  const int length = shells.size[0];
  Real* const all = values;
  const Buffer<double> table =
      tally<2>(context, items, shells.components * boxes.count,
               [=] EDDYLINE_LAMBDA(std::int64_t item, TallyAdder<2> & add) {
                 const Real* const row = all + item / step * boxes.pitch();
                 Values<double, 2> sums{};
                 for (auto x = static_cast<int>(item % step); x < length; x += step) {
                   sums[0] += isFinite(row[x]) ? row[x] : 0;
                   sums[1] += isFinite(row[x]) ? 1 : 0;
                 }
                 add(item / step / boxes.rowsOfOne(), sums);
               });

  std::vector<double> weights;
  for (int i = 0; i < 3; ++i) {
    const int size = i < shells.transformed ? shells.size[i] : 1;
    const std::vector<double> window =
        shells.isWindowed[i] != 0 ? hannWindow(size) : std::vector<double>(size, 1);
    weights.insert(weights.end(), window.begin(), window.end());
  }
  const Buffer<double> uploaded = context.upload(weights);
  const double *const windows = uploaded.data(), *const sums = table.data();
  // Nothing waits after this, so that the host plans the transforms meanwhile.
  const std::vector<double> pairs = context.download(sums, 2 * boxes.count);
  context.forEach(items, [=] EDDYLINE_LAMBDA(std::int64_t item) {
    const std::int64_t number = item / step, box = number / boxes.rowsOfOne(),
                       within = number - box * boxes.rowsOfOne();
    const double mean = sums[2 * box] / sums[2 * box + 1];
    const double across = windows[length + within % boxes.size[1]] *
                          windows[length + boxes.size[1] + within / boxes.size[1]];
    Real* const row = all + number * boxes.pitch();
    for (auto x = static_cast<int>(item % step); x < boxes.pitch(); x += step)
      row[x] = x < length && isFinite(row[x])
                   ? static_cast<Real>((row[x] - mean) * across * windows[x])
                   : 0;
  });
  std::vector<double> counts;
  for (std::int64_t box = 0; box < boxes.count; ++box)
    counts.push_back(pairs[2 * box + 1]);
  return counts;
}

template <class Context, class Real>
void Modes<Context, Real>::transform([[maybe_unused]] Run& run) const {
  const FourierBoxes all{shells.boxes.size, shells.boxes.count * shells.components};
  if constexpr (std::is_same_v<Context, HostContext>) {
    eddyline::transform(context, all, values);
  } else if (hasCufft()) {
    eddyline::transform(context, shells.boxes, shells.components, values);
  } else {
    run.warn(
        "cuFFT was not found, so the CPU did the transforms. Put its folder on LD_LIBRARY_PATH.");
    std::vector<Real> copy = context.download(values, all.values());
    eddyline::transform(HostContext(run.threads()), all, copy.data());
    context.copy(values, copy.data(), copy.size());
    context.synchronise();
  }
}

/// An item is one lane of the up to four rows whose wavenumbers differ only in their signs.
template <class Real, int Step>
struct SumShells {
  Shells shells;
  const Real* values;
  const BoxShare* shares;

  EDDYLINE_HD Index3 halves() const {
    return {{1, shells.boxes.size[1] / 2 + 1, shells.boxes.size[2] / 2 + 1}};
  }
  EDDYLINE_HD std::int64_t items() const {
    return Step * Extent3::ofSize(halves()).count() * shells.boxes.count * shells.components;
  }

  EDDYLINE_HD void operator()(std::int64_t item, TallyAdder<1>& add) const {
    const FourierBoxes& boxes = shells.boxes;
    const Extent3 half = Extent3::ofSize(halves());
    const std::int64_t box = item / Step / half.count();
    const BoxShare share = shares[box % boxes.count];
    const std::int64_t first = (box / boxes.count * shells.curves + share.curve) * shells.count;
    Index3 mode = half.point(item / Step % half.count());
    const Real* rows[4];
    EDDYLINE_UNROLL
    for (int signs = 0; signs < 4; ++signs) {
      const int y = (signs & 1) != 0 ? boxes.size[1] - mode[1] : mode[1];
      const int z = (signs & 2) != 0 ? boxes.size[2] - mode[2] : mode[2];
      const bool isRepeat = y == boxes.size[1] || z == boxes.size[2] ||
                            ((signs & 1) != 0 && y == mode[1]) ||
                            ((signs & 2) != 0 && z == mode[2]);
      rows[signs] = isRepeat
                        ? nullptr
                        : values + (box * boxes.rowsOfOne() + std::int64_t{z} * boxes.size[1] + y) *
                                       boxes.pitch();
    }
    for (mode[0] = static_cast<int>(item % Step); mode[0] < boxes.modes(); mode[0] += Step) {
      double squares = 0;
      EDDYLINE_UNROLL
      for (int i = 0; i < 8; ++i) {
        const double part = rows[i / 2] != nullptr ? rows[i / 2][2 * mode[0] + i % 2] : 0;
        squares += part * part;
      }
      // The modes of negative wavenumbers along the first axis are not stored.
      const double copies = mode[0] == 0 || 2 * mode[0] == boxes.size[0] ? 1 : 2;
      add(first + shells.shellOf(mode), {{share.weight * copies * squares}});
    }
  }
};

template <class Context, class Real>
std::vector<double> Modes<Context, Real>::sum(Run& run, const std::vector<BoxShare>& shares) const {
  const Buffer<BoxShare> uploaded = context.upload(shares);
  const SumShells<Real, lanes<Context>> summer{shells, values, uploaded.data()};
  std::vector<double> sums;
  append(
      run, context, sums,
      tally<1>(context, summer.items(), shells.components * shells.curves * shells.count, summer));
  return sums;
}

template struct Modes<ThisContext, float>;
template struct Modes<ThisContext, double>;

} // namespace eddyline::spectrum
