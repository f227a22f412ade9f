#include "Operators/Surface/VortexSurface.h"

#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Surface/Isovalue.h"
#include "Domain/Placement.h"
#include "Grid/Threads.h"
#include "Domain/Covered.h"
#include "Operators/Surface/Pieces.h"

#include <numeric>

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

class Extraction {
public:
  Extraction(const VortexSurface& settings, Run& run)
      : settings_(settings), run_(run), domain_(run.domain()) {
    describeArrays();
    grids_ = domain_.makeGrids(reach_);
    for (const GridInput& grid : grids_)
      if (!grid.patches.empty())
        tasks_.push_back(prepare(grid));
  }

  Surface extract() {
    Surface surface;
    run_.attempt([&] {
      report_ = {};
      sweeps_ = 0;
      std::unique_ptr<Contourer> only;
      const auto addVolumes = [&](Digits digits, std::uint64_t* bins) {
        sweep(only,
              [&](Contourer& contourer, const Task&, bool) { contourer.addVolumes(digits, bins); });
      };
      const double sign = insideIsBelow() ? -1 : 1;
      surface.isovalue =
          !settings_.volumeFraction
              ? settings_.isovalue
              : sign * findIsovalue(run_.ranks(), *settings_.volumeFraction,
                                    specs_[0].type == ScalarType::float64, addVolumes) +
                    0.0;
      contour(only, surface);
      return report_;
    });
    return surface;
  }

private:
  struct Task {
    const GridInput& grid;
    Program program;
    ContourSetup setup;
  };

  bool insideIsBelow() const {
    return settings_.criterion == "Lambda2" || settings_.criterion == "Okubo-Weiss";
  }

  void describeArrays() {
    const std::optional<double> fraction = settings_.volumeFraction;
    if (fraction && !(*fraction >= 0 && *fraction <= 1))
      fail("VolumeFraction is ", *fraction, ". Give a share from 0 to 1, such as 0.05.");
    if (!fraction && !isFinite(settings_.isovalue))
      fail("Isovalue is ", settings_.isovalue, ". Give a finite number.");
    operation_.rule = settings_.rule;
    operation_.addQuantity(settings_.criterion, settings_.criterion);
    for (const std::string& quantity : settings_.quantities)
      if (quantity != settings_.criterion)
        operation_.addQuantity(quantity, quantity);
    reach_ = operation_.reach(domain_) + margin;
    specs_ = operation_.results(domain_);
    if (specs_[0].components != 1)
      fail("Criterion is '", settings_.criterion, "', which has ", specs_[0].components,
           " components. Choose a scalar, such as 'Q Criterion' or 'Vorticity Magnitude'.");

    const ScalarType type = domain_.resultType();
    arrays_ = {{"Points", 3, needsDoublePoints(domain_) ? ScalarType::float64 : type}};
    if (settings_.normals)
      arrays_.push_back({"Normals", 3, ScalarType::float32, namesOfComponents(3)});
    arrays_.push_back(
        {"Velocity", domain_.components(), type, namesOfComponents(domain_.components())});
    attributes_ = {{0, type == ScalarType::float64}};
    for (const std::string& quantity : settings_.quantities) {
      const auto spec = std::find_if(specs_.begin(), specs_.end(),
                                     [&](const ResultSpec& s) { return s.name == quantity; });
      arrays_.push_back(*spec);
      attributes_.push_back(
          {static_cast<int>(spec - specs_.begin()) + 1, spec->type == ScalarType::float64});
    }
    checkNames(arrays_);
  }

  Task prepare(const GridInput& grid) const {
    Task task{grid,
              operation_.program(domain_, grid, specs_, margin),
              {describeGeometry(domain_, grid),
               {},
               {},
               grid.planar ? settings_.squares : settings_.cubes,
               1,
               insideIsBelow(),
               attributes_,
               arrays_[0].type == ScalarType::float64,
               settings_.normals,
               run_.threads()}};
    for (FieldSpec& field : task.program.fields)
      field.result = -1;
    task.program.scratchBytes = ContourSetup::scratchBytes;
    for (const GridInput::Placement& placed : grid.lattices)
      for (const Covered& covered :
           settings_.finestOnly ? findCovered(domain_, *placed.lattice) : std::vector<Covered>{}) {
        task.setup.coveredSamples.push_back(grid.place(placed, covered.samples));
        task.setup.coveredCubes.push_back(grid.place(placed, covered.cubes));
      }
    return task;
  }

  /// Calls `visit(contourer, task, isOnlyPass)` for each pass. If there is just one, it is computed
  /// once and kept in `only`; else each sweep computes them anew.
  void sweep(std::unique_ptr<Contourer>& only,
             const std::function<void(Contourer&, const Task&, bool)>& visit) {
    const double share = std::pow(0.5, ++sweeps_);
    if (only)
      return visit(*only, tasks_[0], true);
    const std::vector<ResultTarget> none;
    JobReport sum;
    for (const Task& task : tasks_) {
      Job job = run_.makeJob(task.grid, task.program, none, 1 - 2 * share, share);
      job.inspect = [&](const PassFields& pass) {
        std::unique_ptr<Contourer> contourer = run_.backend().contourer(task.setup, pass);
        const bool alone = pass.isOnlyPass && tasks_.size() == 1;
        visit(*contourer, task, alone);
        only = alone ? std::move(contourer) : nullptr;
      };
      sum += run_.backend().run(job);
    }
    sum.uploadedBytes += report_.uploadedBytes;
    sum.downloadedBytes += report_.downloadedBytes;
    report_ = sum;
  }

  void contour(std::unique_ptr<Contourer>& only, Surface& surface) {
    std::vector<std::size_t> tupleBytes;
    for (const ResultSpec& spec : arrays_)
      tupleBytes.push_back(spec.tupleBytes());
    SurfacePieces pieces(tupleBytes, run_.threads());
    const auto cornersOf = [](const Surface::Cells& cells) {
      return reinterpret_cast<std::int32_t*>(cells.corners.data);
    };
    bool written = false;
    std::int64_t bytes = 0;
    sweep(only, [&](Contourer& contourer, const Task& task, bool alone) {
      const bool planar = task.grid.planar;
      const Contourer::Part end = contourer.find(surface.isovalue);
      bytes +=
          end.firstPoint * std::accumulate(tupleBytes.begin(), tupleBytes.end(), std::size_t{0}) +
          end.firstCell * (planar ? 8 : 12);
      if (!alone)
        return pieces.add(contourer, end, static_cast<int>(&task - tasks_.data()), planar);
      const auto arrays = allocate(
          {end.firstPoint, planar ? 0 : end.firstCell, planar ? end.firstCell : 0}, true, surface);
      contourer.write({arrays, cornersOf(planar ? surface.lines : surface.triangles), nullptr});
      written = true;
    });
    if (!written) {
      const std::vector<std::byte*> arrays = allocate(pieces.join(), false, surface);
      pieces.write(arrays, cornersOf(surface.triangles), cornersOf(surface.lines));
    }
    if (!tasks_.empty() && run_.backend().isGpu())
      report_.downloadedBytes += bytes;
  }

  /// Gives the surface its arrays, of which it fills the offsets. Returns the point arrays.
  std::vector<std::byte*> allocate(SurfacePieces::Counts counts, bool pinned, Surface& surface) {
    if (std::max({counts.points, 3 * counts.triangles, 2 * counts.lines}) >=
        std::numeric_limits<std::int32_t>::max())
      fail("The surface has ", counts.triangles + counts.lines,
           " cells on one rank, and the limit is 715 million. "
           "Smooth the velocity, choose a smaller VolumeFraction, or use more ranks.");
    const ResultSpec integers{"", 1, ScalarType::int32};
    surface.triangles = {{integers, 3 * counts.triangles}, {integers, counts.triangles + 1}};
    surface.lines = {{integers, 2 * counts.lines}, {integers, counts.lines + 1}};
    surface.pointArrays.clear();
    for (const ResultSpec& spec : arrays_)
      surface.pointArrays.push_back({spec, counts.points});
    std::vector<ResultArray*> all{&surface.triangles.corners, &surface.triangles.offsets,
                                  &surface.lines.corners, &surface.lines.offsets};
    for (ResultArray& array : surface.pointArrays)
      all.push_back(&array);

    const auto bytesOf = [](const ResultArray* array) {
      return roundUp(array->tuples * array->spec.tupleBytes(), ResultArray::alignment);
    };
    std::size_t bytes = 0;
    for (const ResultArray* array : all)
      bytes += bytesOf(array);
    // With room to spare, the next isovalue's surface is likely to fit the same pinned memory.
    const std::shared_ptr<HostMemory> memory =
        run_.engine().results().take({{bytes, bytes + bytes / 4, 2 * bytes}})[0];
    if (pinned && run_.options().pinResults)
      run_.backend().pin(*memory, run_.threads());
    std::byte* next = memory->data();
    std::vector<std::byte*> data;
    for (ResultArray* array : all) {
      array->memory = memory;
      data.push_back(array->data = std::exchange(next, next + bytesOf(array)));
    }
    for (const int size : {3, 2}) {
      const ResultArray& offsets = (size == 3 ? surface.triangles : surface.lines).offsets;
      parallelFor(run_.threads(), offsets.tuples,
                  [size, out = reinterpret_cast<std::int32_t*>(offsets.data)](std::int64_t i) {
                    out[i] = static_cast<std::int32_t>(i * size);
                  });
    }
    return {data.begin() + 4, data.end()};
  }

  const VortexSurface& settings_;
  Run& run_;
  Domain& domain_;
  Differentiate operation_;
  Index3 reach_{};
  std::vector<ResultSpec> specs_;  ///< Of the operation, with the criterion first.
  std::vector<ResultSpec> arrays_; ///< Of the surface's points.
  std::vector<ContourSetup::Attribute> attributes_;
  std::vector<GridInput> grids_;
  std::vector<Task> tasks_;
  JobReport report_;
  int sweeps_ = 0;
};

} // namespace

Surface VortexSurface::extract(Run& run) const {
  return run.domain().lattices().empty() ? Surface{volumeFraction ? 0 : isovalue, {}, {}, {}}
                                         : Extraction(*this, run).extract();
}

} // namespace eddyline
