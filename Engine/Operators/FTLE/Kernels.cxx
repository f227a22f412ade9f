#include "Grid/Select.h"
#include "Operators/FTLE/Advection.h"
#include "Run/Dense.h"
#include "Run/Reduce/Reduce.h"
#include "Run/ThisContext.h"

namespace eddyline::ftle {

/// All is public, as nvcc wants it of functions that launch lambdas.
template <class Context, class Real>
struct DenseTracer : Tracer {
  using Sample = Rates<Real>;

  Context context;
  const Space& space;
  SpaceView view;
  std::vector<Buffer<double>> tables;
  std::vector<Buffer<int>> indices;
  std::vector<Buffer<SampleTile>> tiles;
  std::vector<LevelView> levels;
  Buffer<LevelView> uploadedLevels;
  Buffer<Sample> earlier, later;
  Buffer<Particle> particles;
  std::int64_t firstParticle = 0;

  DenseTracer(const Context& in, const Space& of)
      : context(in), space(of), view{{},
                                     of.order,
                                     Extent3::ofSize(of.seedCounts()),
                                     of.eastAxis,
                                     of.northAxis,
                                     of.latitude,
                                     of.latitudeRate} {
    std::int64_t stride = 1;
    for (int a = 0; a < 3; ++a) {
      const Axis& axis = space.axes[a];
      std::vector<double> fromStart = axis.coordinates;
      for (double& x : fromStart)
        x -= axis.coordinates[0];
      view.axes[a] = {axis.size,
                      larger(static_cast<int>(fromStart.size()) - 1, 1),
                      std::exchange(stride, stride * space.held().size(a)),
                      axis.coordinates[0],
                      axis.period,
                      axis.period > 0 ? 1 / axis.period : 0,
                      axis.low,
                      axis.high,
                      axis.slack,
                      tables.emplace_back(context.upload(fromStart)).data(),
                      tables.emplace_back(context.upload(axis.seeds)).data(),
                      indices.emplace_back(context.upload(axis.nearest)).data()};
    }
    const auto upload = [&](const SampleSet& set) {
      SampleSetView there = set.view();
      there.tiles = tiles.emplace_back(context.upload(set.tiles())).data();
      there.table = indices.emplace_back(context.upload(set.table())).data();
      return there;
    };
    for (const Level& level : space.levels)
      levels.push_back({level, upload(level.own), upload(level.held)});
    uploadedLevels = context.upload(levels);
  }

  LevelsView levelsView() const { return {uploadedLevels.data(), static_cast<int>(levels.size())}; }

  void beginStep() override {
    std::swap(earlier, later);
    if (later.size() == 0)
      later = context.template allocate<Sample>(space.samples());
    Sample* const samples = later.data();
    context.forEach(space.samples(), [=] EDDYLINE_LAMBDA(std::int64_t i) {
      samples[i] = {{{NAN, NAN, NAN, 0}}};
    });
  }

  template <class Shape>
  void addBlocks(const PassView& pass, const FieldRef& velocity) {
    const Index3 first = Index3::generate([&](int a) { return space.axes[a].first; }),
                 size = Index3::generate([&](int a) { return space.axes[a].size; });
    const Extent3 held = space.held();
    const Tensor<double> toRates = space.toRates;
    const LevelsView tower = levelsView();
    Sample* const samples = later.data();
    context.forEach(
        std::int64_t{pass.topology.blocks} * Shape::size, [=] EDDYLINE_LAMBDA(std::int64_t i) {
          const Slot slot = slotAt<Shape>(i);
          const Index3 key = pass.topology.keys[slot.block],
                       inGrid = Shape::sampleAt(key, slot.offset), at = inGrid - first;
          const bool isOwned = MaskView<Shape>{pass.owned}[slot];
          if (!MaskView<Shape>{pass.valid}[slot] ||
              !(tower.count > 0 ? pass.ownKeys.contains(key)
                                : isOwned && Extent3::ofSize(size).contains(at)))
            return;
          const Vector<double> rates =
              toRates *
              Vector<double>{{valueAt<Shape>(velocity, slot, 0), valueAt<Shape>(velocity, slot, 1),
                              velocity.components > 2 ? valueAt<Shape>(velocity, slot, 2) : 0}};
          const Sample sample{{{static_cast<Real>(rates[0]), static_cast<Real>(rates[1]),
                                static_cast<Real>(rates[2]), 0}}};
          // The levels lie apart in the grid, so at most one holds the sample.
          for (const LevelView* level = tower.levels; level != tower.levels + tower.count; ++level)
            if (const int number = SampleFinder(level->held)(inGrid);
                number >= 0 && (isOwned || SampleFinder(level->own)(inGrid) < 0))
              samples[level->first + number] = sample;
          for (int z = at[2]; z < held.hi[2] && tower.count == 0; z += size[2])
            for (int y = at[1]; y < held.hi[1]; y += size[1])
              for (int x = at[0]; x < held.hi[0]; x += size[0])
                samples[FlatIndex<3>::over(held)({{x, y, z}})] = sample;
        });
    context.synchronise();
  }

  void addPass(const SinkPass& pass) override {
    PassView blocks = pass;
    blocks.valid = levels.empty() ? pass.valid : pass.validOrBorrowed;
    pass.planar ? addBlocks<PlaneBlock>(blocks, pass.written[0])
                : addBlocks<VolumeBlock>(blocks, pass.written[0]);
  }

  void complete(Run& run) override {
    completeDense(run, context, later.data(), space.samples(),
                  [](const Sample& rates) { return !std::isnan(rates[0]); });
  }

  /// On a sphere, the rates eastward are those at each sample's own latitude.
  double highestSpeedOf(const LevelView& level) const {
    const SpaceView in = view;
    const Sample* const samples = later.data() + level.first;
    return reduce(
        context, std::int64_t{level.held.tileCount} * TileShape::size, 0.0, Greater{},
        [=] EDDYLINE_LAMBDA(std::int64_t i) -> double {
          const SampleTile& tile = level.held.tiles[i / TileShape::size];
          const int offset = static_cast<int>(i % TileShape::size), number = tile.numberOf(offset);
          if (number < 0 || std::isnan(samples[number][0]))
            return 0;
          Vector<double> rates{};
          double north = 0;
          for (int a = 0; a < 3; ++a) {
            rates[a] = samples[number][a] * level.scale[a];
            if (a == in.northAxis)
              north = in.axes[a].start +
                      (TileShape::sampleAt(tile.key, offset)[a] - level.offset[a]) / level.scale[a];
          }
          return in.speedOf(rates, north);
        });
  }

  double highestSpeed() const override {
    double highest = 0;
    for (const LevelView& level : levels)
      highest = larger(highest, highestSpeedOf(level));
    return levels.empty() ? highestDenseSpeed() : highest;
  }

  double highestDenseSpeed() const {
    const SpaceView in = view;
    const Extent3 all = space.held();
    const Sample* const samples = later.data();
    return reduce(
        context, all.count(), 0.0, Greater{}, [=] EDDYLINE_LAMBDA(std::int64_t i) -> double {
          const Index3 at = all.point(i);
          Vector<double> rates{};
          double north = 0;
          for (int a = 0; a < 3; ++a) {
            const AxisView& axis = in.axes[a];
            const double* const x = axis.coordinates;
            const int below = larger(at[a] - 1, 0), above = smaller(at[a], axis.cells - 1);
            north = a == in.northAxis ? axis.start + x[at[a] % axis.size] : north;
            rates[a] = axis.size > 1 ? samples[i][a] /
                                           smaller(x[below + 1] - x[below], x[above + 1] - x[above])
                                     : 0;
          }
          return std::isnan(samples[i][0]) ? 0 : in.speedOf(rates, north);
        });
  }

  void seed(std::int64_t first, std::int64_t end) override {
    firstParticle = first;
    particles = context.template allocate<Particle>(end - first);
    const SpaceView in = view;
    Particle* const out = particles.data();
    const Sample* const samples = later.data();
    const LevelsView tower = levelsView();
    context.forEach(end - first, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const Index3 seed = in.seedOf(first + i);
      std::int64_t nearest = 0;
      for (int a = 0; a < 3; ++a)
        nearest += in.axes[a].nearest[seed[a]] * in.axes[a].stride;
      if (tower.count > 0)
        nearest =
            tower.nearestAt(in.startOf(seed) -
                            Vector<double>{{in.axes[0].start, in.axes[1].start, in.axes[2].start}});
      out[i] = {in.startOf(seed), nearest < 0 || std::isnan(samples[nearest][0])
                                      ? Particle::unborn
                                      : Particle::moving};
    });
  }

  template <int Axes, bool Stretched, bool HasLevels = false>
  void advectIn(Leg leg, std::int64_t first, std::int64_t count) {
    constexpr int lanes = std::is_same_v<Context, HostContext> && !HasLevels ? 32 : 1;
    context.forEach(ceilDiv<std::int64_t>(count, lanes),
                    Advect<Real, Axes, lanes, Stretched, HasLevels>{
                        view, earlier.data(), later.data(), leg, particles.data() + first, count,
                        levelsView()});
    context.synchronise();
  }

  void advect(Leg leg, std::int64_t first, std::int64_t end) override {
    if (!levels.empty())
      advectIn<3, false, true>(leg, first, end - first);
    else if (space.stretched)
      space.planar ? advectIn<2, true>(leg, first, end - first)
                   : advectIn<3, true>(leg, first, end - first);
    else
      space.planar ? advectIn<2, false>(leg, first, end - first)
                   : advectIn<3, false>(leg, first, end - first);
  }

  void finish(ScalarType type, std::byte* displacements, std::byte* stopped) override {
    const std::size_t count = particles.size(), bytes = 3 * count * bytesOf(type);
    const auto memory = context.template allocate<std::byte>(bytes + count);
    std::byte* const out = memory.data();
    const SpaceView in = view;
    const Tensor<double> basis = space.basis;
    const Particle* const ends = particles.data();
    const std::int64_t first = firstParticle;
    context.forEach(count, [=] EDDYLINE_LAMBDA(std::int64_t i) {
      const Vector<double> way = ends[i].at - in.startOf(in.seedOf(first + i));
      for (int c = 0; c < 3; ++c) {
        const double value = ends[i].state == Particle::unborn ? NAN : dot(column(basis, c), way);
        if (type == ScalarType::float64)
          reinterpret_cast<double*>(out)[3 * i + c] = value;
        else
          reinterpret_cast<float*>(out)[3 * i + c] = static_cast<float>(value);
      }
      out[bytes + i] = static_cast<std::byte>(ends[i].state != Particle::moving);
    });
    context.copy(displacements, out, bytes);
    context.copy(stopped, out + bytes, count);
    context.synchronise();
  }
};

template <class Context>
std::unique_ptr<Tracer> makeTracer(const Context& context, const Space& space, bool isDouble) {
  if (isDouble)
    return std::make_unique<DenseTracer<Context, double>>(context, space);
  return std::make_unique<DenseTracer<Context, float>>(context, space);
}

template std::unique_ptr<Tracer> makeTracer(const ThisContext&, const Space&, bool);

} // namespace eddyline::ftle
