#include "Front/Filter.h"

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

Filter::Picker::Picker(Properties& properties, const std::string& name)
    : array(properties.readArray(name + "Array")) {
  double ends[2] = {range.low, range.high};
  properties.read(name + "Range", ends, 2);
  if (!(ends[0] <= ends[1]))
    fail(name, "Range runs from ", ends[0], " to ", ends[1], ". Give the lower end first.");
  range.low = ends[0];
  range.high = ends[1];
}

Filter::Filter(Properties& properties, const std::vector<std::string>& arrayProperties)
    : mask_(properties, "Mask") {
  for (const std::string& name : arrayProperties)
    values_.push_back(properties.readArray(name));
  properties.read("InvertMask", mask_.range.inverted);
  if (const double fill = properties.get("FillValue", 0.0); properties.get("UseFillValue", false))
    options_.fill = fill;
  properties.read("Periodic", options_.periodic.at, 3);
  properties.read("PeriodicEndsCoincide", options_.periodicEndsCoincide);
  properties.read("JoinPatches", options_.joinPatches);
  properties.choose(
      "Coordinates", options_.coordinates.kind,
      {"Cartesian", "Longitude Latitude", "Axisymmetric About X", "Axisymmetric About Y"});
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
    return options_.periodic[axis] != 0 || options_.coordinates.isSphere() ? wholeAxis
                                                                           : reach()[axis];
  });
}

Outcome Filter::execute(const Host& host, const Dataset& data) const {
  const ArrayCatalog catalog(host.ranks, data);
  ArraySelection selection = catalog.select(values_, fallback_);
  selection.mask = {catalog.selectBeside(selection, mask_.array), mask_.range};
  selection.gaps = {catalog.selectBeside(selection, gaps_.array), gaps_.range};
  for (const std::string& name : carried_)
    selection.carried.push_back(catalog.selectBeside(selection, {"PassArrays", name}));
  const Leaves leaves(data, selection, !passesInputOn());
  const std::string leftOut = leaves.checkLeftOut(host.ranks);
  if (host.onGpu)
    checkOnGpu(host, leaves, options_.device);

  RunOptions options = options_;
  options.onGpu = host.onGpu;
  options.needs = needs_;
  options.forSurface = !passesInputOn();
  options.progress = host.progress;
  options.receive = [&](int leaf, const ResultArray& result) {
    return data.receive(leaves.blocks[leaf], selection.cells, result);
  };
  Run run(host.engine, host.ranks, host.node, leaves.all, options);
  std::vector<Product> products = compute(run, leaves, host);
  Report report = run.finish();
  if (!leftOut.empty())
    report.warnings.push_back(leftOut);
  return {report.toJson(selection.values), report.warnings, std::move(products)};
}

} // namespace eddyline
