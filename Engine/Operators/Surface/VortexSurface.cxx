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
  if (settings.mode < Mode::volumeFraction || settings.mode > Mode::standardDeviations)
    fail("IsovalueMode is ", static_cast<int>(settings.mode),
         ". Choose 0 (Volume Fraction), 1 (Value) or 2 (Standard Deviations).");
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
    contour(surface);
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
    ContourSetup setup{program.grid.planar ? settings_.squares : settings_.cubes, program.inputs(),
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

  void contour(Surface& surface) {
    SurfacePieces pieces(setups_[0].arrays, run_.threads());
    bool written = false;
    forEachPass([&](Contourer& contourer, const PassFields& pass, int grid) {
      const Contourer::Part end = contourer.find(surface.isovalue);
      run_.countTraffic(0, end.firstPoint * setups_[0].pointBytes() +
                               end.firstCell * sizeof(std::int64_t) * (pass.planar ? 2 : 3));
      if (!pass.isOnlyPass)
        return pieces.add(contourer, end, grid, pass.planar);
      allocate({end.firstPoint, pass.planar ? 0 : end.firstCell, pass.planar ? end.firstCell : 0},
               true, surface);
      contourer.write(
          {pointsOf(surface), cornersOf(pass.planar ? surface.lines : surface.triangles), nullptr},
          [&] { numberCells(surface); });
      written = true;
    });
    if (written)
      return;
    allocate(pieces.join(), false, surface);
    pieces.write(pointsOf(surface), cornersOf(surface.triangles), cornersOf(surface.lines));
    numberCells(surface);
  }

  void allocate(SurfacePieces::Counts counts, bool pinned, Surface& surface) {
    const FieldSpec integers{{1, ScalarType::int64}};
    std::vector<ResultArray> all{{integers, 3 * counts.triangles},
                                 {integers, counts.triangles + 1},
                                 {integers, 2 * counts.lines},
                                 {integers, counts.lines + 1}};
    for (const FieldSpec& spec : setups_[0].arrays)
      all.push_back({spec, counts.points});
    run_.allocate(all, pinned);
    surface.triangles = {all[0], all[1]};
    surface.lines = {all[2], all[3]};
    surface.pointArrays.assign(all.begin() + 4, all.end());
  }

  void numberCells(const Surface& surface) const {
    for (const int size : {3, 2}) {
      const ResultArray& offsets = (size == 3 ? surface.triangles : surface.lines).offsets;
      parallelFor(run_.threads(), offsets.tuples,
                  [size, out = reinterpret_cast<std::int64_t*>(offsets.data)](std::int64_t i) {
                    out[i] = i * size;
                  });
    }
  }

  static std::int64_t* cornersOf(const Surface::Cells& cells) {
    return reinterpret_cast<std::int64_t*>(cells.corners.data);
  }

  static std::vector<std::byte*> pointsOf(const Surface& surface) {
    std::vector<std::byte*> data;
    for (const ResultArray& array : surface.pointArrays)
      data.push_back(array.data);
    return data;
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
