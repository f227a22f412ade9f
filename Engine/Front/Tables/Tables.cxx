#include "Front/Tables/Tables.h"

#include "Front/Tables/TableGrid.h"

namespace eddyline {
namespace {

/// Collective.
std::shared_ptr<TableGrid> gridOfTable(const Filter& filter, const Host& host, const Dataset& table,
                                       const TableGrid* first = nullptr) {
  const Heartbeat heartbeat([&] { host.progress(0); });
  const int threads = host.node.threads;
  auto grid = std::make_shared<TableGrid>(gatherColumns(host.ranks, table, threads), filter,
                                          threads, first);
  grid->time = table.time;
  return grid;
}

/// Collective. The place of rank 0's grid.
Leaf sharedPlace(Communicator& ranks, const TableGrid& grid) {
  Leaf place;
  for (int axis = 0; axis < 3; ++axis) {
    place.coordinates[axis] = ranks.concatenate(
        grid.blocks.empty() ? std::vector<double>{} : grid.blocks[0].leaf.coordinates[axis]);
    place.points.hi[axis] = static_cast<int>(place.coordinates[axis].size());
  }
  return place;
}

/// Where an error names a column that was left out, it says why that was.
Outcome executeOnGrid(const Filter& filter, const Host& host, const TableGrid& grid) {
  try {
    return filter.execute(host, grid);
  } catch (const Error& error) {
    for (const TableColumn& column : grid.leftOut)
      if (std::strstr(error.what(), text("'", column.name, "'").c_str()) != nullptr)
        fail(column.fault);
    throw;
  }
}

} // namespace

Outcome executeOnAnyInput(const Filter& filter, const Host& host, const Dataset& data) {
  if (!host.ranks.combine(isTable(data), std::logical_or<>{}))
    return filter.execute(host, data);
  if (host.onGpu)
    fail("A table's columns are on a GPU, where only a grid's arrays may be. Copy them to the "
         "host.");
  const std::shared_ptr<TableGrid> grid = gridOfTable(filter, host, data);
  std::vector<Product> arrays = grid->arrays;
  grid->receive = [&](int, bool, const ResultArray& result) {
    const auto replaced = std::find_if(arrays.begin(), arrays.end(), [&](const Product& column) {
      return column.array.spec.name == result.spec.name;
    });
    *(replaced != arrays.end() ? replaced : arrays.emplace(replaced)) = {Product::pointData,
                                                                         result};
    return ArrayRef{result.data, result.spec.type, result.spec.components};
  };
  Host onGrids = host;
  onGrids.series.fetch = [&,
                          held = std::shared_ptr<TableGrid>()](int step) mutable -> const Dataset& {
    held.reset();
    const Dataset& table = host.series.fetch(step);
    try {
      return *(held = gridOfTable(filter, host, table, grid.get()));
    } catch (const Error& error) {
      if (error.what() == abortedMessage)
        throw;
      fail("Step ", step, ", at time ", host.series.time(step), ", does not go with the others. ",
           error.what());
    }
  };

  Outcome outcome = executeOnGrid(filter, onGrids, *grid);
  outcome.warnings.insert(outcome.warnings.end(), grid->warnings.begin(), grid->warnings.end());
  for (const TableColumn& column : grid->leftOut)
    outcome.warnings.push_back("A column is left out. " + column.fault);
  if (outcome.grid)
    return outcome;
  outcome.grid = {ResultGrid::rectilinear, sharedPlace(host.ranks, *grid)};
  if (filter.output() != Filter::surface && !grid->blocks.empty())
    for (const std::vector<Product>& more : {productsOf(*outcome.grid), arrays})
      outcome.products.insert(outcome.products.end(), more.begin(), more.end());
  return outcome;
}

} // namespace eddyline
