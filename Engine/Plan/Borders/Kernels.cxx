// Both restriction and prolongation are exact for quadratic fields, so that a difference across a
// border is still of second order. Where a level is under three samples wide they are linear. Where
// even that is not possible the sample is left out, and stencils stop before it.
#include "Plan/Borders/Gather.h"
#include "Plan/Borders/Interpolation.h"
#include "Plan/Borders/Prolong.h"
#include "Plan/Borders/Restrict.h"
#include "Run/ThisContext.h"

#ifndef __CUDACC__
#include "Platform/Vectorised.h"
#endif

namespace eddyline {
namespace border {

#ifdef __CUDACC__
/// An item is a sample of `set`.
template <class Kernel>
struct EachSample {
  static std::int64_t itemsOf(const SampleSet& samples) { return samples.size(); }

  SampleSetView set;
  Kernel kernel;

  __device__ void operator()(int number) const {
    const SampleTile* const tile = set.tileOf(number);
    run(kernel, tile - set.tiles, tile->sampleOf(number), number);
  }

  template <class Real>
  __device__ static void run(const Gather<Real>& gather, int tile, Index3 at, int number) {
    gather(tile, at, number);
  }
  template <class Stencil>
  __device__ static void run(const Stencil& stencil, int /*tile*/, Index3 at, int /*number*/) {
    SampleFinder numberOf(stencil.read());
    stencil(numberOf, at);
  }
};
#else
/// An item is a tile of `set`.
template <class Kernel>
struct EachSample {
  static std::int64_t itemsOf(const SampleSet& samples) { return samples.view().tileCount; }

  SampleSetView set;
  Kernel kernel;

  void operator()(std::int64_t tile) const {
    // vectorised() enables the instruction that counts bits. No store can alias a copy of the
    // kernel.
    vectorised([&] { run(Kernel(kernel), static_cast<int>(tile)); });
  }

  template <class Real>
  void run(const Gather<Real>& gather, int tile) const {
    gather(tile);
  }
  template <class Stencil>
  void run(const Stencil& stencil, int tile) const {
    SampleFinder<4> numberOf(stencil.read());
    set.tiles[tile].forEach([&](Index3 at, int) { stencil(numberOf, at); });
  }
};
#endif

template <class Real, class Context>
class Interpolator {
public:
  Interpolator(const Context& context, const Borders& borders, const BorderMemory& memory)
      : context_(context), borders_(borders), plan_(*borders.plan), memory_(memory) {}

  void run() {
    const std::size_t count = plan_.levels.size();
    for (std::size_t number = 0; number < count; ++number) {
      const BorderPlan::Level& level = plan_.levels[number];
      const Buffer<int> firstSource = context_.upload(level.firstSource);
      const Buffer<int> sources = context_.upload(level.sourcesOfTiles);
      forEach(level.pool, Gather<Real>{levelOf(number), firstSource.data(), sources.data(),
                                       memory_.sources, borders_.sources[0].components()});
    }
    for (std::size_t fine = count - 1; fine > 0; --fine) {
      const auto [lower, upper] = pairOf(fine);
      forEach(plan_.levels[fine - 1].restricted,
              Restrict<Real>{lower, upper, tower().levels[fine].toCoarser, tower().cells});
    }
    for (std::size_t fine = 1; fine < count; ++fine) {
      const auto [lower, upper] = pairOf(fine);
      forEach(plan_.levels[fine - 1].parents,
              Prolong<Real>{lower, upper, tower().levels[fine].toCoarser, tower().cells,
                            memory_.viewOf(plan_.levels[fine].prolonged),
                            plan_.levels[fine].first});
    }
  }

private:
  const Tower& tower() const { return borders_.tower; }

  template <class F>
  void forEach(const Listing& listing, F work) const {
    context_.forEach(EachSample<F>::itemsOf(listing.samples),
                     EachSample<F>{memory_.viewOf(listing).samples, work});
  }

  PoolLevel<Real> levelOf(std::size_t number) const {
    const std::int64_t first = plan_.levels[number].first;
    return {memory_.viewOf(plan_.levels[number].pool).samples,
            tower().levels[number].cycle,
            {},
            reinterpret_cast<Real*>(memory_.values) + first * borders_.tuple.components,
            memory_.states + first,
            borders_.tuple.components,
            borders_.marksGaps};
  }

  /// A level and the one before it, with their coordinates.
  std::pair<PoolLevel<Real>, PoolLevel<Real>> pairOf(std::size_t number) {
    PoolLevel<Real> coarse = levelOf(number - 1), fine = levelOf(number);
    const Nesting& nesting = tower().levels[number].toCoarser;
    const Lattice& ofCoarse = borders_.lattices[tower().levels[number - 1].lattice];
    const Lattice& ofFine = borders_.lattices[tower().levels[number].lattice];
    const Extent3 near =
        ofCoarse.stretched ? plan_.levels[number - 1].pool.samples.bounds().grow(2) : Extent3{};
    tables_.clear();
    for (int axis = 0; axis < 3; ++axis) {
      if (ofCoarse.stretched && !ofFine.flat(axis)) {
        coarse.axes[axis].table = tableOf(ofCoarse, axis, near);
        fine.axes[axis].table = tableOf(ofFine, axis, nesting.children(near));
        continue;
      }
      // In fine samples, which makes all of these whole or half numbers.
      const double ratio = nesting.ratio[axis];
      coarse.axes[axis] = {
          nullptr, -nesting.after[axis] * ratio + (tower().cells ? (ratio - 1) / 2 : 0), ratio};
      fine.axes[axis] = {nullptr, static_cast<double>(nesting.before[axis]), 1};
    }
    return {coarse, fine};
  }

  /// Returns where index 0 would be in a table of the coordinates within `box`.
  const double* tableOf(const Lattice& lattice, int axis, const Extent3& box) {
    std::vector<double> coordinates;
    for (int i = box.lo[axis]; i < box.hi[axis]; ++i)
      coordinates.push_back(lattice.coordinate(axis, i));
    return tables_.emplace_back(context_.upload(coordinates)).data() - box.lo[axis];
  }

  const Context& context_;
  const Borders& borders_;
  const BorderPlan& plan_;
  const BorderMemory& memory_;
  std::vector<Buffer<double>> tables_;
};

} // namespace border

template <class Context>
void interpolate(const Context& context, const Borders& borders, const BorderMemory& memory) {
  borders.tuple.type == ScalarType::float64
      ? border::Interpolator<double, Context>(context, borders, memory).run()
      : border::Interpolator<float, Context>(context, borders, memory).run();
}

template void interpolate(const ThisContext&, const Borders&, const BorderMemory&);

} // namespace eddyline
