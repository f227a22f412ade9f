#include "Operators/Surface/Extraction.h"

#include "Operators/Surface/Stitches.h"
#include "Operators/Surface/VolumeFraction.h"
#include "Operators/Surface/Weld.h"

namespace eddyline {
namespace {

/// Whether a float could misplace a point by more than a thousandth of a spacing.
bool needsDoublePoints(const Domain& domain) {
  return std::any_of(
      domain.lattices().begin(), domain.lattices().end(), [](const Lattice& lattice) {
        if (lattice.curved)
          return true;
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

ContourSetup prepare(const Program& program, const SurfaceOptions& options,
                     const SurfaceFields& fields, bool insideIsBelow) {
  const Domain& domain = program.domain;
  ContourSetup setup{{},
                     fields.criterion,
                     insideIsBelow,
                     options.normals,
                     findLevels(domain, program.grid, options.levels)};
  // Another table may put a triangle into a cube's face, where a stitch could have the same one.
  setup.cases = program.grid.planar            ? squareCases()
                : setup.levels.regions.empty() ? *options.cubes
                                               : cubeCases();
  setup.arrays = {
      {{{3, needsDoublePoints(domain) ? ScalarType::float64 : domain.inputs()[0].resultType},
        "Points"},
       PointArray::positions}};
  if (options.normals)
    setup.arrays.push_back({namedField("Normals", 3, ScalarType::float32), PointArray::normals});
  const auto add = [&](const FieldSpec& array, int field, bool isPassed = false) {
    if (std::none_of(setup.arrays.begin() + 1, setup.arrays.end(),
                     [&](const FieldSpec& other) { return other.name == array.name; }))
      setup.arrays.push_back(
          {array, field == setup.criterion ? PointArray::criterion : PointArray::interpolated,
           field, isPassed && options.detectsFillValues});
  };
  const auto addInput = [&](int number, int field) {
    const Domain::Input& input = domain.inputs()[number];
    add(namedField(options.inputs[number], input.components, input.resultType), field, number > 0);
  };
  addInput(0, fields.values);
  for (const int field : fields.carried)
    add(program.fields[field], field);
  for (int input = 1; input < static_cast<int>(options.inputs.size()); ++input)
    addInput(input, input);
  return setup;
}

} // namespace

/// The arrays of a surface, in one list since they share their memory.
struct Extraction::Arrays {
  enum { triangles, triangleOffsets, lines, lineOffsets, firstOfPoints };
  std::vector<ResultArray> all;

  std::int64_t* integers(int array) const {
    return reinterpret_cast<std::int64_t*>(all[array].data);
  }

  Mesh mesh() const {
    Mesh mesh{{}, integers(triangles), integers(lines)};
    for (std::size_t i = firstOfPoints; i < all.size(); ++i)
      mesh.pointArrays.push_back(all[i].data);
    return mesh;
  }

  SurfaceCounts counts() const {
    return {all.back().tuples, all[triangles].tuples / 3, all[lines].tuples / 2};
  }

  void resize(SurfaceCounts counts, bool withOffsets) {
    for (ResultArray& array : all)
      array.tuples = counts.points;
    all[triangles].tuples = 3 * counts.triangles;
    all[lines].tuples = 2 * counts.lines;
    all[triangleOffsets].tuples = withOffsets ? counts.triangles + 1 : 0;
    all[lineOffsets].tuples = withOffsets ? counts.lines + 1 : 0;
  }

  void numberCells(int threads) const {
    for (const int offsets : {triangleOffsets, lineOffsets})
      parallelFor(threads, all[offsets].tuples,
                  [size = offsets == lineOffsets ? 2 : 3, out = integers(offsets)](std::int64_t i) {
                    out[i] = i * size;
                  });
  }
};

Extraction::Extraction(Run& run, const SurfaceOptions& options,
                       const std::function<SurfaceFields(Program&)>& write, bool insideIsBelow)
    : run_(run) {
  // A cube needs its far corners and the normals there, and a curvilinear point's volume its
  // neighbours.
  const int margin = options.contours ? 2 : run.domain().positionComponents() == 3 ? 1 : 0;
  programs_ = run.write([&](Program& program) {
    if (SurfaceFields fields = write(program); !program.grid.lattices.empty())
      fields_.push_back(std::move(fields));
    program.consumer = {program.grid.toGrid(Index3::filled(margin)), ContourSetup::scratchBytes};
  });
  for (const Program& program : programs_.all) {
    setups_.push_back(prepare(program, options, fields_[setups_.size()], insideIsBelow));
    welds_ = welds_ || program.grid.curved || !setups_.back().levels.regions.empty();
  }
  for (ContourSetup& setup : setups_)
    if (welds_)
      setup.arrays.push_back({{{1, ScalarType::uint64}}, PointArray::keys});
}

void Extraction::forEachPass(const Visit& visit) {
  run_.compute(programs_, 0.5, [&](const PassFields& pass, int grid) {
    const auto make = [&](auto* context) { return makeContourer(*context, setups_[grid], pass); };
    visit(*std::visit(make, pass.context), pass, grid);
  });
}

double Extraction::isovalueByVolume(double fraction) {
  // The volume of a curved grid is not known beforehand. At an end, a point's may count eightfold.
  const double whole = run_.domain().positionComponents() > 0 ? 16 * moments().weight : 1;
  const auto volumesAt = [&](Digits digits) {
    digits.unit = std::ldexp(digits.unit, whole > 0 && isFinite(whole) ? -std::ilogb(whole) : 0);
    Digits::Volumes mine{};
    forEachPass([&](Contourer& contourer, auto&, int) { contourer.addVolumes(digits, mine); });
    return run_.combine(mine, [](Digits::Volumes sum, const Digits::Volumes& more) {
      std::transform(sum.begin(), sum.end(), more.begin(), sum.begin(), std::plus<>{});
      return sum;
    });
  };
  const bool isDouble = programs_.all[0].fields[setups_[0].criterion].type == ScalarType::float64;
  return (setups_[0].insideIsBelow ? -1 : 1) * findIsovalue(fraction, isDouble, volumesAt) + 0.0;
}

Moments Extraction::moments() {
  Moments mine{};
  forEachPass([&](Contourer& contourer, auto&, int) { mine = mine + contourer.moments(); });
  return run_.combine(mine, std::plus<>{});
}

Extraction::Arrays Extraction::allocate(SurfaceCounts counts, bool fromContext) {
  Arrays arrays{std::vector<ResultArray>(Arrays::firstOfPoints, {{{1, ScalarType::int64}}})};
  for (const FieldSpec& spec : setups_[0].arrays)
    arrays.all.push_back({spec});
  arrays.resize(counts, !run_.isOnGpu());
  run_.allocate(arrays.all, fromContext);
  return arrays;
}

Surface Extraction::contour(const std::vector<double>& isovalues) {
  const int grids = static_cast<int>(setups_.size()), threads = run_.threads();
  SurfacePieces pieces(setups_[0].arrays, threads);
  std::vector<std::vector<RimBlock>> rims(isovalues.size() * grids);
  Arrays arrays;
  const bool stitches = std::any_of(setups_.begin(), setups_.end(), [](const ContourSetup& setup) {
    return !setup.levels.regions.empty();
  });
  forEachPass([&](Contourer& contourer, const PassFields& pass, int grid) {
    const bool isWhole =
        pass.isOnlyPass && isovalues.size() == 1 && !(welds_ && run_.isOnGpu()) && !stitches;
    for (int number = 0; number < static_cast<int>(isovalues.size()); ++number) {
      const Contourer::Part end = contourer.find(isovalues[number]);
      run_.advance(pass.isOnlyPass ? 0.5 / static_cast<double>(isovalues.size()) : 0);
      if (!isWhole || !run_.isOnGpu())
        run_.countTraffic(0, end.firstPoint * setups_[0].pointBytes() +
                                 end.firstCell * sizeof(std::int64_t) * (pass.planar ? 2 : 3));
      if (isWhole) {
        arrays = allocate(
            {end.firstPoint, pass.planar ? 0 : end.firstCell, pass.planar ? end.firstCell : 0},
            true);
        const Mesh mesh = arrays.mesh();
        return contourer.write(
            {mesh.pointArrays, pass.planar ? mesh.lines : mesh.triangles, nullptr},
            [&] { arrays.numberCells(threads); });
      }
      run_.makeHostRoom(pieces.bytesFor(end));
      pieces.add(contourer, end, number * grids + grid, pass.planar);
      if (!setups_[grid].levels.regions.empty()) {
        const std::vector<RimBlock> more = contourer.rimBlocks();
        run_.countTraffic(0, more.size() * sizeof(RimBlock));
        rims[number * grids + grid].insert(rims[number * grids + grid].end(), more.begin(),
                                           more.end());
      }
    }
  });
  const bool onHost = arrays.all.empty();
  if (onHost)
    arrays = assemble(pieces, isovalues, rims);
  const SurfaceCounts counts =
      welds_ ? weld(arrays.mesh(), setups_[0].arrays, arrays.counts(), threads) : arrays.counts();
  if (onHost)
    run_.deliver(arrays.all);
  arrays.resize(counts, !run_.isOnGpu());
  const std::vector<ResultArray>& all = arrays.all;
  return {isovalues,
          {all.begin() + Arrays::firstOfPoints, all.end() - (welds_ ? 1 : 0)},
          {all[Arrays::triangles], all[Arrays::triangleOffsets]},
          {all[Arrays::lines], all[Arrays::lineOffsets]}};
}

Extraction::Arrays Extraction::assemble(SurfacePieces& pieces, const std::vector<double>& isovalues,
                                        const std::vector<std::vector<RimBlock>>& rims) {
  struct Stitched {
    Stitches stitches;
    std::vector<Index3> cells = {}; ///< That any rank needs.
    std::vector<double> records = {};
  };
  std::map<int, Stitched> byGrid;
  const SurfaceCounts joined = pieces.join();
  SurfaceCounts counts = joined;
  const int grids = static_cast<int>(setups_.size());
  for (int grid = 0; grid < grids; ++grid) {
    if (setups_[grid].levels.regions.empty())
      continue;
    Stitches stitches(setups_[grid], programs_.all[grid].grid, run_.threads());
    for (std::size_t number = 0; number < isovalues.size(); ++number)
      stitches.find(isovalues[number], rims[number * grids + grid],
                    run_.concatenate(rims[number * grids + grid]));
    counts = counts + stitches.counts();
    if (std::vector<Index3> cells = sortedOnce(run_.concatenate(stitches.cells())); !cells.empty())
      byGrid.emplace(grid, Stitched{std::move(stitches), std::move(cells)});
  }
  if (!byGrid.empty())
    forEachPass([&](Contourer& contourer, auto&, int grid) {
      if (const auto found = byGrid.find(grid); found != byGrid.end()) {
        const std::vector<double> more = contourer.describe(found->second.cells);
        run_.countTraffic(found->second.cells.size() * sizeof(Index3),
                          more.size() * sizeof(double));
        found->second.records.insert(found->second.records.end(), more.begin(), more.end());
      }
    });

  Arrays arrays = allocate(counts, false);
  pieces.write(arrays.mesh());
  SurfaceCounts before = joined;
  for (const auto& [grid, stitched] : byGrid) {
    stitched.stitches.write(arrays.mesh(), before, stitched.cells,
                            run_.concatenate(stitched.records));
    before = before + stitched.stitches.counts();
  }
  arrays.numberCells(run_.threads());
  return arrays;
}

} // namespace eddyline
