#include "Front/Filter.h"

#include "Front/FillCheck.h"
#include "Front/Kinds.h"
#include "Platform/CallersGpu.h"

namespace eddyline {
namespace {

void checkOnGpu(const Host& host, const Leaves& leaves, DeviceChoice device) {
  if (device == DeviceChoice::cpu)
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
  Kinds kinds = arrayFilters();
  kinds.merge(productFilters());
  Names names;
  for (const auto& [name, makeKind] : kinds)
    if (names.emplace_back(name) == properties.filter) {
      std::unique_ptr<Filter> filter = makeKind(properties);
      properties.refuseUnknown();
      return filter;
    }
  fail("There is no filter '", properties.filter, "'. Choose from ", quotedList(names), ".");
}

Filter::Picker::Picker(Properties& properties, const std::string& name, Selector::Marks marks)
    : array(properties.readArray(name + "Array")) {
  range.marks = marks;
  double ends[2] = {range.low, range.high};
  properties.read(name + "Range", ends, 2);
  if (!(ends[0] <= ends[1]))
    fail(name, "Range runs from ", ends[0], " to ", ends[1], ". Give the lower end first.");
  range.low = ends[0];
  range.high = ends[1];
}

Filter::Filter(Properties& properties, const std::vector<std::string>& arrayProperties)
    : mask_(properties, "Mask",
            properties.get("InvertMask", false) ? Selector::wallsWithin : Selector::keepsWithin) {
  for (const std::string& name : arrayProperties)
    values_.push_back(properties.readArray(name));
  properties.read("DetectFillValues", detectsFillValues_);
  if (const double fill = properties.get("FillValue", 0.0); properties.get("UseFillValue", false))
    options_.fill = fill;
  properties.read("Periodic", options_.periodic.at, 3);
  properties.read("PeriodicEndsCoincide", options_.periodicEndsCoincide);
  properties.read("JoinPatches", options_.joinPatches);
  properties.choose("Coordinates", options_.coordinates.kind, CoordinateSystem::names());
  properties.read("SphereRadius", options_.coordinates.sphereRadius);
  properties.choose("Device", options_.device, {"Automatic", "GPU", "CPU"});
  const int limit = properties.get("MemoryLimit", 0);
  if (limit < 0)
    fail("MemoryLimit is negative. Give it in MiB, or 0 for most of what is free.");
  options_.memoryLimit = limit * mebibyte;
}

Index3 Filter::inputReach() const {
  // Longitudes may go all round, along any of the grid's axes.
  return Index3::generate([&](int axis) {
    return options_.periodic[axis] != 0 || options_.coordinates.maybeSphere() ? wholeAxis
                                                                              : reach()[axis];
  });
}

void Filter::checkFillValues(const Host& host, Run& run, const Leaves& leaves,
                             const ArrayCatalog& catalog, const ArraySelection& selection) const {
  if (const double hugest = run.hugestValue();
      detectsFillValues_ && hugest > 0 &&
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
  const auto visit = [&](int step, const std::function<void(Run&)>& work) {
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
      leaves.emplace(data, selection, output() == surface);
    } catch (const Error& error) {
      refuse(error.what());
    }
    for (Leaf& leaf : leaves->all) // It is not read again, so the GPU need not keep it.
      for (ArrayRef& array : leaf.arrays.values)
        array.identity = 0;
    if (host.onGpu)
      checkOnGpu(host, *leaves, options_.device);
    Run part(host.engine, host.ranks, host.node, leaves->all, run.optionsOfPart());
    if (part.domain().fingerprint() != run.domain().fingerprint())
      refuse(text("Its grid differs from that at time ", host.series.now,
                  ", or its arrays lie in another order. Resample all steps to one grid, or leave "
                  "this one out."));
    work(part);
    checkFillValues(host, part, *leaves, catalog, selection);
    run.include(part);
  };
  return {host.series.now, host.series.count, time, visit};
}

Outcome Filter::execute(const Host& host, const Dataset& data) const {
  double share = 0;
  const Heartbeat heartbeat([&] { host.progress(share); });
  const ArrayCatalog catalog(host.ranks, data);
  ArraySelection selection = select(catalog);
  selection.mask = {catalog.selectBeside(selection, mask_.array), mask_.range};
  selection.gaps = {catalog.selectBeside(selection, gaps_.array), gaps_.range};
  for (const std::string& name : carried_)
    selection.carried.push_back(catalog.selectBeside(selection, {"PassArrays", name}));
  const bool takesVelocity = fallback_ == activeVectors;
  if (takesVelocity)
    selection.density = catalog.densityFor(selection);
  if (detectsFillValues_)
    selection.groups = catalog.groupsOf(selection, takesVelocity);
  const Leaves leaves(data, selection, output() == surface);
  const std::string leftOut = leaves.checkLeftOut(host.ranks);
  if (host.onGpu && selection.values.empty() && !leaves.all.empty())
    fail("Expression names no array, and with arrays on a GPU it has to. Name one, as in 0 * f + "
         "x.");
  if (host.onGpu)
    checkOnGpu(host, leaves, options_.device);

  RunOptions options = options_;
  options.onGpu = host.onGpu;
  options.needs = needs_;
  options.forSurface = output() == surface;
  options.hasDensity = !selection.density.empty();
  options.progress = [&](double done) { host.progress(share = done); };
  options.receive = [&](int leaf, const ResultArray& result) {
    return data.receive(leaves.blocks[leaf], selection.cells, result);
  };
  Run run(host.engine, host.ranks, host.node, leaves.all, options);
  std::optional<CallersGpu> callers; // An operator may free what it kept between steps at any time.
  if (timing() != oneStep && options.device != DeviceChoice::cpu)
    callers.emplace();
  Work work{run,      host, catalog, selection, leaves, stepsOf(host, run, catalog, selection),
            data.time};
  compute(work);
  checkFillValues(host, run, leaves, catalog, selection);
  if (work.grid && !work.grid->arrays.empty()) {
    work.grid->place.isOnGlobe = run.domain().coordinates().isSphere();
    work.products = productsOf(*work.grid);
  }
  Report report = run.finish();
  report.dividedBy = selection.density;
  if (!leftOut.empty())
    report.warnings.push_back(leftOut);
  return {report.toJson(selection.values), report.warnings, std::move(work.products),
          std::move(work.grid)};
}

} // namespace eddyline
