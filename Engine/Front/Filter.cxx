#include "Front/Filter.h"

#include "Front/CutCells.h"
#include "Front/FillCheck.h"
#include "Front/PassingIdentities.h"
#include "Front/WrappedGlobe.h"
#include "Platform/CallersGpu.h"

namespace eddyline {
namespace {

void checkOnGpu(const Host& host, const Leaves& leaves, CommonSettings::Device device) {
  if (device == CommonSettings::Device::cpu)
    fail("Device is CPU, but the arrays are on a GPU. Set Device to Automatic, or copy them to the "
         "host.");
  if (host.ranks.size() > 1 || leaves.all.size() > 1)
    fail("Arrays on a GPU have to be one grid on one rank. Copy them to the host.");
  for (const Leaf& leaf : leaves.all)
    if (leaf.arrays.flags.data != nullptr || leaf.otherFlags != nullptr)
      fail("Arrays on a GPU cannot have a 'vtkGhostType'. Rename it, and choose it as MaskArray.");
}

} // namespace

std::unique_ptr<Filter> Filter::make(Properties properties) {
  std::unique_ptr<Filter> filter = makeFilter(properties);
  filter->common_.read(properties);
  properties.refuseUnknown();
  return filter;
}

RunOptions Filter::runOptions() const {
  RunOptions options;
  options.periodic = common_.periodic;
  options.periodicEndsCoincide = common_.periodicEndsCoincide;
  options.joinPatches = common_.joinPatches;
  options.coordinates = {static_cast<Coordinates>(common_.coordinates), common_.sphereRadius};
  options.needs = needs_;
  options.forSurface = output() == surface;
  options.faces = faces_;
  options.walls = {walls_.walls == WallsSettings::Walls::noSlip, -1, walls_.wallFaces};
  if (!walls_.wallDistance.name.empty())
    options.walls = {true, static_cast<int>(carried_.size()) + 1, walls_.wallFaces};
  options.device = static_cast<DeviceChoice>(common_.device);
  options.memoryLimit = common_.memoryLimit * mebibyte;
  options.fill = common_.useFillValue ? common_.fillValue : options.fill;
  return options;
}

Leaves Filter::leavesOf(const Host& host, const Dataset& data,
                        const ArraySelection& selection) const {
  const auto isOnGlobe = [](const Dataset::Block& block) { return block.leaf.isOnGlobe; };
  const bool isCartesian = guessesCoordinates()
                               ? std::none_of(data.blocks.begin(), data.blocks.end(), isOnGlobe)
                               : common_.coordinates == CommonSettings::Coordinates::cartesian;
  const WallOptions walls = runOptions().walls;
  const char* const cure = "On a mesh, load the boundary patches instead.";
  const std::string why =
      common_.periodic != Index3{}         ? needsLattice("Periodic", "Set it to 0, 0, 0.")
      : walls.distance >= 0                ? needsLattice("WallDistance", cure)
      : walls.faces != WallOptions{}.faces ? needsLattice("WallFaces", cure)
      : walls.atMasks && !selection.mask.name.empty() ? needsLattice("A wall at a mask", cure)
      : !isCartesian
          ? needsLattice("A globe or an axis of symmetry", "Set Coordinates to Cartesian.")
          : whyLattice();
  const Leaves::Lister lister{host.ranks,          host.engine.domains().meshes,
                              common_.joinPatches, why,
                              readsNeighbours(),   host.node.threads};
  // A grid is much faster than a mesh, and some readers fill its patches with copies of its cells.
  return walls.atMasks && why.empty() && !host.onGpu
             ? Leaves::withPatches(data, selection, output() == surface, lister)
             : Leaves(data, selection, output() == surface, lister);
}

Index3 Filter::inputReach(bool isNoGlobe) const {
  // Longitudes may go all round, along any of the grid's axes.
  const bool mayGoRound = !isNoGlobe && runOptions().coordinates.maybeSphere();
  return Index3::generate([&](int axis) {
    return common_.periodic[axis] != 0 || mayGoRound ? wholeAxis : reach()[axis];
  });
}

void Filter::checkFillValues(const Host& host, Run& run, const Leaves& leaves,
                             const ArrayCatalog& catalog, const ArraySelection& selection) const {
  if (const double hugest = run.hugestValue();
      common_.detectFillValues && hugest > 0 &&
      mayHaveUndecidedFill(hugest, run.domain().inputs()[0].components)) {
    Run part(host.engine, host.ranks, host.node, leaves.all, run.optionsOfPart());
    refuseUndecidedFill(part, catalog, selection);
  }
}

Steps Filter::stepsOf(const Host& host, Run& run, const ArrayCatalog& catalog,
                      const ArraySelection& selection) const {
  const auto time = [&series = host.series](int step) {
    if (series.count == Series::continuous)
      fail("The input changes with time, but has no steps to go through. Give it some, with "
           "Temporal Interpolator's Discrete Time Step Interval, or use only the present time.");
    const double now = series.time(step);
    if (step > 0 && now <= series.time(step - 1))
      fail("Step ", step, " is at time ", now, ", and the one before at ", series.time(step - 1),
           ". Give times that rise.");
    return now;
  };
  const auto visit = [&](int step, double share, const std::function<void(Run&)>& work) {
    const auto refuse = [&](const std::string& cause) {
      fail("Step ", step, ", at time ", host.series.time(step), ", does not go with the others. ",
           cause);
    };
    host.ranks.checkpoint(); // Filters upstream may talk among the same ranks.
    const Dataset& data = [&]() -> const Dataset& {
      const Heartbeat silent({}); // An abort within a source would leave it with half its output.
      return host.series.fetch(step);
    }();
    std::optional<Leaves> leaves;
    try {
      if (ArrayCatalog(host.ranks, data).describe(selection) != catalog.describe(selection))
        fail("Its arrays have other numbers of components.");
      leaves.emplace(leavesOf(host, data, selection));
    } catch (const Error& error) {
      refuse(error.what());
    }
    for (Leaf& leaf : leaves->all) // It is not read again, so the GPU need not keep it.
      for (ArrayRef& array : leaf.arrays.values)
        array.identity = 0;
    if (host.onGpu)
      checkOnGpu(host, *leaves, common_.device);
    CoordinateSystem system = runOptions().coordinates;
    const WrappedGlobe globe(host, leaves->all, system);
    RunOptions options = run.optionsOfPart(share);
    options.graph = leaves->graph;
    Run part(host.engine, host.ranks, host.node, leaves->all, options);
    if (part.domain().fingerprint() != run.domain().fingerprint())
      refuse(text("Its grid differs from that at time ", host.series.now,
                  ", or its arrays lie in another order. Leave this step out."));
    work(part);
    checkFillValues(host, part, *leaves, catalog, selection);
    run.include(part);
  };
  return {host.series.now, host.series.count, time, visit};
}

ArraySelection Filter::selectAllArrays(const ArrayCatalog& catalog) const {
  ArraySelection selection = select(catalog);
  selection.mask = {catalog.selectBeside(selection, common_.maskArray),
                    {{},
                     common_.maskRange[0],
                     common_.maskRange[1],
                     common_.invertMask ? Selector::wallsWithin : Selector::keepsWithin}};
  for (const ArrayChoice& choice : carried_)
    selection.carried.push_back(catalog.selectBeside(selection, choice));
  selection.wallDistance = {catalog.selectBeside(selection, walls_.wallDistance),
                            {{}, -HUGE_VAL, 0, Selector::wallsWithin}};
  const bool takesVelocity = fallback_ == activeVectors;
  if (takesVelocity) {
    selection.density = catalog.densityFor(selection);
    selection.bothFaces = catalog.bothFacesOf(selection);
    selection.isStaggered = isStaggered_ || selection.bothFaces != 0;
  }
  if (common_.detectFillValues)
    selection.groups = catalog.groupsOf(selection, takesVelocity);
  return selection;
}

Outcome Filter::execute(const Host& host, const Dataset& data) const {
  double share = 0;
  const Heartbeat heartbeat([&] { host.progress(share); });
  ArrayCatalog catalog(host.ranks, data);
  ArraySelection selection = selectAllArrays(catalog);
  Leaves leaves = leavesOf(host, data, selection);
  std::string cutCells;
  if (readsNeighbours() && selection.cells && leaves.graph &&
      holdsCopies(host.ranks, *leaves.graph(0), leaves.all)) {
    cutCells = aboutCutCells(selection.values[0]);
    catalog.preferPoints();
    if (selection = selectAllArrays(catalog); !selection.cells)
      leaves = leavesOf(host, data, selection);
  }
  const std::string leftOut = leaves.checkLeftOut(host.ranks);
  if (host.onGpu && selection.values.empty() && !leaves.all.empty())
    fail("Expression names no array, and with arrays on a GPU it has to. Name one, as in 0 * f + "
         "x.");
  if (host.onGpu)
    checkOnGpu(host, leaves, common_.device);

  RunOptions options = runOptions();
  const WrappedGlobe globe(host, leaves.all, options.coordinates);
  if (output() != input)
    globe.checkWayBack(host.onGpu && output() == surface);
  options.onGpu = host.onGpu;
  options.graph = leaves.graph;
  options.whyNoSlopes = selection.cells ? cutCells : "";
  options.bothFaces = selection.bothFaces;
  options.findsRanges = host.wantsRanges && !host.onGpu;
  options.hasLevels = [&] { return host.ranks.combine(leaves.hasLevels(), std::logical_or<>{}); };
  options.isStaggered = selection.isStaggered;
  options.hasDensity = !selection.density.empty();
  options.progress = [&](double done) { host.progress(share = done); };
  options.receive = [&](int leaf, const ResultArray& result) {
    return data.receive(leaves.blocks[leaf], selection.cells, result);
  };
  // A filter whose results each need the whole input loads it once to survey, and once to write.
  std::optional<PassingIdentities> identities;
  if (output() == input && !isLocal() && !host.onGpu)
    identities.emplace(leaves.all);
  Run run(host.engine, host.ranks, host.node, leaves.all, options);
  std::optional<CallersGpu> callers; // An operator may free what it kept between steps at any time.
  if (timing() != oneStep && options.device != DeviceChoice::cpu)
    callers.emplace();
  Work work{run, host, catalog, selection, stepsOf(host, run, catalog, selection), data.time};
  if (!host.wantsShapeOnly)
    compute(work);
  else if (output() == grid && !run.domain().lattices().empty())
    work.grid = shape(run.domain());
  globe.takeBack(work.products, work.columns, work.grid);
  checkFillValues(host, run, leaves, catalog, selection);
  if (std::vector<ResultArray>& arrays = output() == grid ? work.grid.arrays : work.columns;
      host.onGpu && !arrays.empty())
    run.attempt([&] { run.deliver(arrays); });

  std::vector<Product> products = std::move(work.products);
  if (work.isovalues)
    products.insert(
        products.begin(),
        productOf(Product::fieldData, {{1, ScalarType::float64}, "Isovalue"}, *work.isovalues));
  for (const ResultArray& column : work.columns)
    products.push_back({Product::column, column});
  const CoordinateSystem& system = run.domain().coordinates();
  work.grid.place.isOnGlobe = work.grid.isInSpace() && (system.isSphere() || system.isWrapped);
  if (!work.grid.arrays.empty() && host.ranks.rank() == 0)
    products = productsOf(work.grid);
  for (Product& product : products)
    if (ResultArray& array = product.array;
        options.findsRanges && product.hasRanges() && !array.extremes)
      array.setExtremes(findExtremes(array.spec, array.data, array.tuples, run.threads()));

  Report report = run.finish();
  report.coordinates = CommonSettings::coordinatesNames[static_cast<int>(
      system.isWrapped ? Coordinates::longitudeLatitude : system.kind)];
  report.dividedBy = selection.density;
  if (!cutCells.empty() && !selection.cells)
    report.warnings.push_back("The point data was taken, which is smoother than the cells' was. " +
                              cutCells);
  if (!leftOut.empty())
    report.warnings.push_back(leftOut);
  return {report.toJson(selection.values), report.warnings, std::move(products),
          output() == grid ? std::optional(std::move(work.grid)) : std::nullopt};
}

} // namespace eddyline
