#include "Run/Mesh/Extraction.h"

#include "Run/Mesh/Fragments.h"
#include "Run/Mesh/Stitches.h"
#include "Run/Mesh/Weld.h"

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
          const double unit = norm(lattice.basis[axis]);
          furthest += unit * std::max(std::abs(lattice.low[axis]), std::abs(lattice.high[axis]));
          for (int i = lattice.extent.lo[axis] + 1; i < lattice.extent.hi[axis]; ++i)
            finest = std::min(
                finest, unit * (lattice.coordinate(axis, i) - lattice.coordinate(axis, i - 1)));
        }
        return furthest * 0x1p-24 > 1e-3 * finest;
      });
}

ContourSetup prepare(const Program& program, const FieldNumbers& written, const Levels& levels,
                     const SurfaceOptions& options) {
  const Domain& domain = program.domain;
  ContourSetup setup{{}, written[0], options.insideIsBelow, options.normals, levels};
  // Another table may put a triangle into a cube's face, where a stitch could have the same one.
  setup.cases = program.grid.planar            ? squareCases()
                : setup.levels.regions.empty() ? options.cubes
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
    add(namedField(options.inputs[number], program.fields[field].components,
                   domain.inputs()[number].resultType),
        field, number > 0);
  };
  addInput(0, written[1]);
  for (auto field = written.begin() + 2; field != written.end(); ++field)
    add(program.fields[*field], *field);
  for (int input = 1; input < static_cast<int>(options.inputs.size()); ++input)
    addInput(input, input);
  return setup;
}

/// The arrays of a surface, in one list since they share their memory.
struct Arrays {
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

class Extraction {
public:
  Extraction(Run& run, Programs& programs, const SurfaceOptions& options)
      : run_(run), programs_(programs), isovalues_(options.isovalues),
        grids_(static_cast<int>(programs.all.size())), rims_(isovalues_.size() * grids_) {
    for (int grid = 0; grid < grids_; ++grid) {
      setups_.push_back(
          prepare(programs.all[grid], programs.written[grid], run.levelsOf(grid), options));
      stitches_ = stitches_ || !setups_[grid].levels.regions.empty();
      welds_ =
          welds_ || stitches_ || (programs.all[grid].grid.curved && !programs.all[grid].grid.graph);
    }
    for (ContourSetup& setup : setups_)
      if (welds_)
        setup.arrays.push_back({{{1, ScalarType::uint64}}, PointArray::keys});
  }

  Surface contour() {
    Fragments fragments(setups_[0].arrays, run_.threads());
    forEachPass([&](Contourer& contourer, const SinkPass& pass) {
      contourPass(contourer, pass, fragments);
    });
    const bool onHost = arrays_.all.empty();
    if (onHost)
      assemble(fragments);
    if (welds_)
      arrays_.resize(weld(arrays_.mesh(), setups_[0].arrays, arrays_.counts(), run_.threads()),
                     !run_.arraysAreOnGpu());
    std::vector<ResultArray>& all = arrays_.all;
    all.resize(all.size() - (welds_ ? 1 : 0));
    if (onHost)
      run_.deliver(all);
    return {{all.begin() + Arrays::firstOfPoints, all.end()},
            {all[Arrays::triangles], all[Arrays::triangleOffsets]},
            {all[Arrays::lines], all[Arrays::lineOffsets]}};
  }

private:
  void forEachPass(const std::function<void(Contourer&, const SinkPass&)>& visit) {
    run_.forEachPass(programs_, 0.5, [&](const auto& context, const SinkPass& pass) {
      const bool borrows = run_.domain().hasMeshes() && !run_.domain().towers().empty();
      visit(*makeContourer(context, setups_[pass.grid], pass,
                           borrows ? pass.validOrBorrowed : pass.valid),
            pass);
    });
  }

  void allocate(SurfaceCounts counts, Memory memory) {
    arrays_.all.assign(Arrays::firstOfPoints, {{{1, ScalarType::int64}}});
    for (const FieldSpec& spec : setups_[0].arrays)
      arrays_.all.push_back({spec});
    arrays_.resize(counts, !run_.arraysAreOnGpu());
    run_.allocate(arrays_.all, memory);
  }

  /// A surface that one pass holds whole goes straight to its arrays, and else to `fragments`.
  void contourPass(Contourer& contourer, const SinkPass& pass, Fragments& fragments) {
    const bool isWhole = pass.isOnlyPass && isovalues_.size() == 1 &&
                         !(welds_ && run_.arraysAreOnGpu()) && !stitches_;
    for (int number = 0; number < static_cast<int>(isovalues_.size()); ++number) {
      const Contourer::Part end = contourer.find(isovalues_[number]);
      run_.advance(pass.isOnlyPass ? 0.5 / static_cast<double>(isovalues_.size()) : 0);
      if (!isWhole || !run_.arraysAreOnGpu())
        run_.countTraffic(0, end.firstPoint * setups_[0].pointBytes() +
                                 end.firstCell * sizeof(std::int64_t) * (givesLines(pass) ? 2 : 3));
      if (isWhole) {
        allocate({end.firstPoint, givesLines(pass) ? 0 : end.firstCell,
                  givesLines(pass) ? end.firstCell : 0},
                 Memory::callers);
        const Mesh mesh = arrays_.mesh();
        return contourer.write(
            {mesh.pointArrays, givesLines(pass) ? mesh.lines : mesh.triangles, nullptr},
            [&] { arrays_.numberCells(run_.threads()); });
      }
      const int surface = number * grids_ + pass.grid;
      run_.makeHostRoom(fragments.bytesFor(end));
      fragments.add(contourer, end, surface, givesLines(pass));
      if (!setups_[pass.grid].levels.regions.empty()) {
        std::vector<RimBlock> more = contourer.rimBlocks();
        run_.countTraffic(0, more.size() * sizeof(RimBlock));
        if (rims_[surface].empty())
          rims_[surface] = std::move(more);
        else
          rims_[surface].insert(rims_[surface].end(), more.begin(), more.end());
      }
    }
  }

  /// Joins the fragments on the host, and stitches the levels together.
  void assemble(Fragments& fragments) {
    struct Stitched {
      Stitches stitches;
      std::vector<Index3> cells = {}; ///< The cells that the stitches of any rank need.
      std::vector<double> records = {};
    };
    std::map<int, Stitched> byGrid;
    const SurfaceCounts joined = fragments.join();
    SurfaceCounts counts = joined;
    for (int grid = 0; grid < grids_; ++grid) {
      if (setups_[grid].levels.regions.empty())
        continue;
      Stitches stitches(setups_[grid], programs_.all[grid].grid, run_.threads());
      for (std::size_t number = 0; number < isovalues_.size(); ++number)
        if (const std::vector<RimBlock>& mine = rims_[number * grids_ + grid];
            run_.ranks().size() > 1)
          stitches.find(isovalues_[number], mine, run_.concatenate(mine));
        else
          stitches.find(isovalues_[number], mine, mine);
      counts = counts + stitches.counts();
      if (std::vector<Index3> cells = sortedOnce(run_.concatenate(stitches.cells()));
          !cells.empty())
        byGrid.emplace(grid, Stitched{std::move(stitches), std::move(cells)});
    }
    if (!byGrid.empty())
      forEachPass([&](Contourer& contourer, const SinkPass& pass) {
        if (const auto found = byGrid.find(pass.grid); found != byGrid.end()) {
          const std::vector<double> more = contourer.describe(found->second.cells);
          run_.countTraffic(found->second.cells.size() * sizeof(Index3),
                            more.size() * sizeof(double));
          found->second.records.insert(found->second.records.end(), more.begin(), more.end());
        }
      });

    allocate(counts, Memory::host);
    fragments.write(arrays_.mesh());
    SurfaceCounts before = joined;
    for (const auto& [grid, stitched] : byGrid) {
      stitched.stitches.write(arrays_.mesh(), before, stitched.cells,
                              run_.concatenate(stitched.records));
      before = before + stitched.stitches.counts();
    }
    arrays_.numberCells(run_.threads());
  }

  Run& run_;
  Programs& programs_;
  const std::vector<double>& isovalues_;
  int grids_;
  std::vector<ContourSetup> setups_;        ///< One for each grid.
  std::vector<std::vector<RimBlock>> rims_; ///< By isovalue, and then by grid.
  bool stitches_ = false;                   ///< Whether any grid has nested levels.
  bool welds_ = false; ///< Whether points are made twice, and the last array has their keys.
  Arrays arrays_;
};

} // namespace

Surface extractSurface(Run& run, Programs& programs, const SurfaceOptions& options) {
  return Extraction(run, programs, options).contour();
}

} // namespace eddyline
