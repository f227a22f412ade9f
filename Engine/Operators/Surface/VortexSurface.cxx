#include "Operators/Surface/VortexSurface.h"

#include "Domain/Covered.h"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Surface/Pieces.h"
#include "Operators/Surface/VolumeFraction.h"

namespace eddyline {
namespace {

/// For a cube's far corners, and the normals there.
constexpr Index3 margin = Index3::filled(2);

/// Whether a float would misplace a point by more than a thousandth of a spacing.
bool needsDoublePoints(const Domain& domain) {
  return std::any_of(
      domain.lattices().begin(), domain.lattices().end(), [](const Lattice& lattice) {
        double furthest = norm(lattice.origin);
        double finest = std::numeric_limits<double>::max();
        for (int axis = 0; axis < 3; ++axis) {
          const double unit = norm(lattice.steps[axis]);
          furthest += unit * std::max(std::abs(lattice.low[axis]), std::abs(lattice.high[axis]));
          for (int i = lattice.extent.lo[axis] + 1; i < lattice.extent.hi[axis]; ++i)
            finest = std::min(
                finest, unit * (lattice.coordinate(axis, i) - lattice.coordinate(axis, i - 1)));
        }
        return furthest * 0x1p-24 > 1e-3 * finest;
      });
}

void check(const VortexSurface& settings) {
  using Mode = VortexSurface::Mode;
  if (const double share = settings.volumeFraction;
      settings.mode == Mode::volumeFraction && !(share >= 0 && share <= 1))
    fail("VolumeFraction is ", share, ". Give a share from 0 to 1, such as 0.05.");
  if (settings.mode == Mode::value && !isFinite(settings.isovalue))
    fail("Isovalue is ", settings.isovalue, ". Give a finite number.");
  if (settings.mode == Mode::standardDeviations && !isFinite(settings.standardDeviations))
    fail("StandardDeviations is ", settings.standardDeviations, ". Give a finite number.");
}

class Extraction {
public:
  Extraction(const VortexSurface& settings, Run& run)
      : settings_(settings), run_(run),
        programs_(run.write([&](Program& program) { write(program); })) {
    for (const Program& program : programs_.all)
      setups_.push_back(prepare(program));
  }

  Surface extract() {
    Surface surface;
    surface.isovalue = settings_.mode == VortexSurface::Mode::value ? settings_.isovalue
                       : settings_.mode == VortexSurface::Mode::volumeFraction
                           ? isovalueByVolume()
                           : isovalueByDeviation();
    const std::vector<ResultArray> all = contour(surface.isovalue);
    surface.triangles = {all[Arrays::triangles], all[Arrays::triangleOffsets]};
    surface.lines = {all[Arrays::lines], all[Arrays::lineOffsets]};
    surface.pointArrays.assign(all.begin() + Arrays::firstOfPoints, all.end());
    return surface;
  }

private:
  /// 1 if the inside is above the isovalue, and -1 if it is below.
  double inward() const {
    return settings_.criterion == "Lambda2" || settings_.criterion == "Okubo-Weiss" ? -1 : 1;
  }

  /// The criterion is the first field after the inputs.
  void write(Program& program) const {
    Differentiate derivatives;
    derivatives.rule = settings_.rule;
    derivatives.addQuantity(settings_.criterion, settings_.criterion);
    for (const std::string& quantity : settings_.quantities)
      if (quantity != settings_.criterion)
        derivatives.addQuantity(quantity, quantity);
    derivatives.write(program, false);
    if (const int components = program.fields[program.inputs()].components; components != 1)
      fail("Criterion is '", settings_.criterion, "', which has ", components,
           " components. Choose a scalar, such as 'Q Criterion' or 'Vorticity Magnitude'.");
    program.consumer = {program.grid.toGrid(margin), ContourSetup::scratchBytes};
  }

  ContourSetup prepare(const Program& program) const {
    const Domain& domain = program.domain;
    ContourSetup setup{program.grid.planar ? squareCases() : *settings_.cubes, program.inputs(),
                       inward() < 0, settings_.normals};
    const auto add = [&](FieldSpec array, std::ptrdiff_t source) {
      setup.arrays.push_back(std::move(array));
      setup.sources.push_back(static_cast<int>(source));
    };
    const auto addInput = [&](const std::string& name, int number) {
      const Domain::Input& input = domain.inputs()[number];
      add(namedField(name, input.components, input.resultType), number);
    };
    add({{3, needsDoublePoints(domain) ? ScalarType::float64 : domain.inputs()[0].resultType},
         "Points"},
        0);
    if (settings_.normals)
      add(namedField("Normals", 3, ScalarType::float32), 0);
    addInput("Velocity", 0);
    for (const std::string& quantity : settings_.quantities) {
      const auto field = std::find_if(program.fields.begin(), program.fields.end(),
                                      [&](const FieldSpec& spec) { return spec.name == quantity; });
      add(*field, field - program.fields.begin());
    }
    for (int input = 1; input < program.inputs(); ++input)
      addInput(settings_.passed[input - 1], input);

    for (const GridInput::Placement& placed : program.grid.lattices)
      for (const Covered& covered : findCovered(domain, *placed.lattice, settings_.levels)) {
        setup.coveredSamples.push_back(placed.toGrid(covered.samples));
        setup.coveredCubes.push_back(placed.toGrid(covered.cubes));
      }
    return setup;
  }

  /// Calls `visit(contourer, pass, grid)` for each pass.
  template <class F>
  void forEachPass(F visit) {
    run_.compute(programs_, 0.5, [&](const PassFields& pass, int grid) {
      const auto make = [&](auto* context) { return makeContourer(*context, setups_[grid], pass); };
      visit(*std::visit(make, pass.context), pass, grid);
    });
  }

  double isovalueByVolume() {
    const auto volumesAt = [&](Digits digits) {
      Digits::Volumes mine{};
      forEachPass([&](Contourer& contourer, auto&, int) { contourer.addVolumes(digits, mine); });
      return run_.combine(mine, [](Digits::Volumes sum, const Digits::Volumes& more) {
        std::transform(sum.begin(), sum.end(), more.begin(), sum.begin(), std::plus<>{});
        return sum;
      });
    };
    const bool isDouble = programs_.all[0].fields[setups_[0].criterion].type == ScalarType::float64;
    return inward() * findIsovalue(settings_.volumeFraction, isDouble, volumesAt) + 0.0;
  }

  double isovalueByDeviation() {
    Moments mine{};
    forEachPass([&](Contourer& contourer, auto&, int) { mine = mine + contourer.moments(); });
    const Moments all = run_.combine(mine, std::plus<>{});
    const double isovalue = all.mean + inward() * settings_.standardDeviations * all.deviation();
    if (!isFinite(isovalue))
      fail("The mean or the deviation of ", settings_.criterion,
           " overflows. Mask the samples with huge values, or choose another IsovalueMode.");
    return isovalue;
  }

  /// The arrays of a surface, in one list since they share their memory.
  struct Arrays {
    enum { triangles, triangleOffsets, lines, lineOffsets, firstOfPoints };
    std::vector<ResultArray> all;

    std::int64_t* integers(int array) const {
      return reinterpret_cast<std::int64_t*>(all[array].data);
    }

    std::vector<std::byte*> ofPoints() const {
      std::vector<std::byte*> data;
      for (std::size_t i = firstOfPoints; i < all.size(); ++i)
        data.push_back(all[i].data);
      return data;
    }
  };

  std::vector<ResultArray> contour(double isovalue) {
    SurfacePieces pieces(setups_[0].arrays, run_.threads());
    Arrays arrays;
    forEachPass([&](Contourer& contourer, const PassFields& pass, int grid) {
      const Contourer::Part end = contourer.find(isovalue);
      if (!pass.isOnlyPass || !run_.isOnGpu())
        run_.countTraffic(0, end.firstPoint * setups_[0].pointBytes() +
                                 end.firstCell * sizeof(std::int64_t) * (pass.planar ? 2 : 3));
      if (!pass.isOnlyPass)
        return pieces.add(contourer, end, grid, pass.planar);
      arrays = allocate(
          {end.firstPoint, pass.planar ? 0 : end.firstCell, pass.planar ? end.firstCell : 0}, true);
      contourer.write({arrays.ofPoints(),
                       arrays.integers(pass.planar ? Arrays::lines : Arrays::triangles), nullptr},
                      [&] { numberCells(arrays); });
    });
    if (arrays.all.empty()) {
      arrays = allocate(pieces.join(), false);
      pieces.write(arrays.ofPoints(), arrays.integers(Arrays::triangles),
                   arrays.integers(Arrays::lines));
      numberCells(arrays);
      run_.deliver(arrays.all);
    }
    return arrays.all;
  }

  Arrays allocate(SurfacePieces::Counts counts, bool fromContext) {
    const FieldSpec integers{{1, ScalarType::int64}};
    const auto offsets = [&](std::int64_t cells) { return run_.isOnGpu() ? 0 : cells + 1; };
    Arrays arrays{{{integers, 3 * counts.triangles},
                   {integers, offsets(counts.triangles)},
                   {integers, 2 * counts.lines},
                   {integers, offsets(counts.lines)}}};
    for (const FieldSpec& spec : setups_[0].arrays)
      arrays.all.push_back({spec, counts.points});
    run_.allocate(arrays.all, fromContext);
    return arrays;
  }

  void numberCells(const Arrays& arrays) const {
    for (const int offsets : {Arrays::triangleOffsets, Arrays::lineOffsets})
      parallelFor(run_.threads(), arrays.all[offsets].tuples,
                  [size = offsets == Arrays::lineOffsets ? 2 : 3,
                   out = arrays.integers(offsets)](std::int64_t i) { out[i] = i * size; });
  }

  const VortexSurface& settings_;
  Run& run_;
  Programs programs_;
  std::vector<ContourSetup> setups_; ///< For each grid.
};

} // namespace

Surface VortexSurface::extract(Run& run) const {
  check(*this);
  Surface surface;
  surface.isovalue = mode == Mode::value ? isovalue : 0;
  run.attempt([&] { surface = Extraction(*this, run).extract(); });
  return surface;
}

} // namespace eddyline
