#include "Front/Tables/TableGrid.h"

#include "Domain/VelocityGuess.h"
#include "Front/Tables/ColumnNames.h"
#include "Platform/HostMemory.h"

namespace eddyline {
namespace {

bool isListed(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string listColumns(const std::vector<TableColumn>& columns) {
  std::vector<std::string> names;
  for (const TableColumn& column : columns)
    names.push_back(column.name.size() > 60 ? column.name.substr(0, 60) + "..." : column.name);
  return columns.size() > 1
             ? "The table has " + quotedList(names) + "."
             : "The table has only " + quotedList(names) + ". Check its reader's delimiter.";
}

/// Throws unless a dense grid of that size is a fair way to hold the rows.
void checkFullness(Index3 size, std::int64_t rows) {
  if (1.0 * size[0] * size[1] * size[2] > std::max(0x1p24, 1000.0 * rows))
    fail("The table's ", rows, " rows lie on a lattice of ", size[0], " x ", size[1], " x ",
         size[2],
         " points, which is too empty for a grid. Leave out rows that lie far from the others, or "
         "apply Table To Points.");
}

} // namespace

TableGrid::TableGrid(std::vector<TableColumn> columns, const Filter& filter, int threads,
                     const TableGrid* first)
    : columns_(std::move(columns)) {
  read = [this](int, const Array& described, Index3 size) {
    const ResultArray& array = *static_cast<const ResultArray*>(described.handle);
    return std::vector{ArrayRef{array.data, array.spec.type, array.spec.components}.packed(size)};
  };
  if (columns_.empty())
    return;
  const CommonSettings& settings = filter.common();
  findPositions(settings.positionColumns);
  const std::vector<std::string> chosen = filter.chosenNames(), guessed = guessedVelocity();
  const TableColumn* choiceCodes = nullptr; // TSI's Insight makes them negative to reject a vector.
  for (const TableColumn& column : columns_) {
    if (ColumnName(column.name).stem == "chc" && column.components == 1)
      choiceCodes = &column;
    if (!column.fault.empty() && (holdsPositions(column) || &column == choiceCodes ||
                                  isListed(chosen.empty() ? guessed : chosen, column.name)))
      fail(column.fault);
  }
  const bool choseSpeed = std::any_of(chosen.begin(), chosen.end(), [](const std::string& name) {
    return !ColumnName(name).lengthOfSpeed().empty();
  });
  const Vector<double> scales = scalesFor(choseSpeed ? chosen : guessed);

  const std::int64_t rows = columns_[0].rows();
  std::int64_t someRow = 0; // Blank rows take this row's place, so all keep their numbers.
  while (someRow < rows && isBlank(someRow))
    ++someRow;
  if (someRow == rows)
    return;
  const auto placeOf = [&](std::int64_t row) { return positionOf(isBlank(row) ? someRow : row); };
  const bool followsFirst = first != nullptr && !first->blocks.empty();
  lattice_ = followsFirst ? first->lattice_ : findRowLattice(rows, placeOf, "row", threads);
  for (std::int64_t row = 0; row < rows && followsFirst; ++row)
    if (!lattice_.holds(placeOf(row)))
      fail("Its ", nameRow("row", row, placeOf(row)),
           ", is not on their lattice. Give all steps the same positions, with NaN for no value.");

  Block& block = blocks.emplace_back();
  Index3 size{};
  for (int axis = 0; axis < 3; ++axis) {
    for (const double x : lattice_.coordinates[axis])
      block.leaf.coordinates[axis].push_back(x * scales[axis]);
    size[axis] = static_cast<int>(lattice_.coordinates[axis].size());
    block.extent[2 * axis + 1] = size[axis] - 1;
  }
  checkFullness(size, rows);
  const std::vector<int> rowAt = placeRows(size);
  checkOrigin(rowAt, size);
  for (const TableColumn& column : columns_) {
    const bool isFlag = &column == choiceCodes || column.name == settings.maskArray.name;
    if (!column.fault.empty())
      leftOut.push_back({column.name, 1, 0, false, {}, column.fault});
    else if (!holdsPositions(column) || isFlag || isListed(chosen, column.name))
      addArray(column, rowAt, isFlag ? nullptr : choiceCodes, threads);
  }
  for (auto& [role, array, attributes, kind, keys] : arrays)
    block.arrays.push_back(
        {array.spec.name, false, array.spec.components, attributes, array.tuples, &array});
  columns_ = {};
}

const TableColumn* TableGrid::find(const std::string& name) const {
  const auto found = std::find_if(columns_.begin(), columns_.end(),
                                  [&](const TableColumn& column) { return column.name == name; });
  return found != columns_.end() ? &*found : nullptr;
}

void TableGrid::findPositions(const std::vector<std::string>& names) {
  std::vector<Source> named;
  for (const std::string& name : names) {
    const TableColumn* const column = find(name);
    if (column == nullptr && !name.empty())
      fail("PositionColumns: there is no column named '", name, "'. ", listColumns(columns_));
    if (column != nullptr && std::count(names.begin(), names.end(), name) > 1)
      fail("PositionColumns has '", name, "' twice. Give each axis its own column.");
    for (int c = 0; c < (column != nullptr ? column->components : 1); ++c)
      named.push_back({column, c});
  }
  if (named.size() > 3)
    fail("PositionColumns gives ", named.size(), " coordinates. Give x, y and z, or fewer.");
  std::copy(named.begin(), named.end(), sources_.begin());
  const auto hasAny = [&] {
    return sources_[0].column || sources_[1].column || sources_[2].column;
  };
  if (hasAny())
    return;
  for (const TableColumn& column : columns_)
    if (const std::optional<int> axis = ColumnName(column.name).axis();
        axis && column.components == 1)
      if (const TableColumn* const other = std::exchange(sources_[*axis].column, &column))
        fail("The columns '", other->name, "' and '", column.name, "' are both named like ",
             "xyz"[*axis], ". Choose with PositionColumns.");
  if (!hasAny())
    fail("No column is named like x, y or z. Name those with the positions in PositionColumns. ",
         listColumns(columns_));
}

bool TableGrid::holdsPositions(const TableColumn& column) const {
  return std::any_of(sources_.begin(), sources_.end(),
                     [&](const Source& source) { return source.column == &column; });
}

std::vector<std::string> TableGrid::guessedVelocity() const {
  std::vector<ArrayDescription> described;
  for (const TableColumn& column : columns_)
    if (!holdsPositions(column))
      described.push_back(
          {column.name, column.components, false, (column.attributes & bitOf(activeVectors)) != 0});
  return guessVelocity(described, Trust::ActiveVectors).names;
}

Vector<double> TableGrid::scalesFor(const std::vector<std::string>& names) {
  std::string length, from; // The unit that all lengths get, and the column that gives it.
  for (const std::string& name : names) {
    const std::string own = ColumnName(name).lengthOfSpeed();
    if (length.empty())
      std::tie(length, from) = std::pair(own, name);
    else if (!own.empty() && lengthRatio(own, length) != 1.0)
      fail("The columns '", from, "' and '", name, "' have different units. Convert one.");
  }
  Vector<double> scales{{1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = sources_[axis].column != nullptr ? sources_[axis].column->name : "";
    const std::string own = ColumnName(name).unit;
    if (own.empty())
      continue;
    if (length.empty())
      std::tie(length, from) = std::pair(own, name);
    if (const std::optional<double> ratio = lengthRatio(own, length))
      scales[axis] = *ratio;
    else if (warnings.empty())
      warnings.push_back(text("The unit of '", name, "' cannot be converted to that of '", from,
                              "', so the results mix both. Convert the columns."));
  }
  return scales;
}

Vector<double> TableGrid::positionOf(std::int64_t row) const {
  Vector<double> position{};
  for (int axis = 0; axis < 3; ++axis)
    if (const auto [column, component] = sources_[axis]; column != nullptr)
      position[axis] = column->values[row * column->components + component];
  return position;
}

bool TableGrid::isBlank(std::int64_t row) const {
  return std::all_of(columns_.begin(), columns_.end(), [&](const TableColumn& column) {
    return std::isnan(column.values[row * column.components]);
  });
}

std::vector<int> TableGrid::placeRows(Index3 size) const {
  const auto numberOf = FlatIndex<3>::over(Extent3::ofSize(size));
  std::vector<int> rowAt(Extent3::ofSize(size).count(), -1);
  for (std::int64_t row = 0; row < columns_[0].rows(); ++row) {
    if (row % 4096 == 0)
      Heartbeat::beat();
    if (isBlank(row))
      continue;
    const Index3 at = lattice_.indexOf(positionOf(row));
    int& earlier = rowAt[numberOf(at)];
    if (earlier < 0) {
      earlier = static_cast<int>(row);
      continue;
    }
    for (const TableColumn& column : columns_)
      for (std::int64_t c = 0; c < column.components && !holdsPositions(column); ++c)
        if (const double a = column.values[std::int64_t{earlier} * column.components + c],
            b = column.values[row * column.components + c];
            a != b && !(std::isnan(a) && std::isnan(b)) && column.fault.empty())
          fail("Row ", earlier, " and ", nameRow("row", row, positionOf(row)),
               ", are at one place, but '", column.name, "' is ", a, " in one and ", b,
               " in the other. Keep the rows of one time, or name all of PositionColumns.");
  }
  return rowAt;
}

void TableGrid::checkOrigin(const std::vector<int>& rowAt, Index3 size) {
  const auto numberOf = FlatIndex<3>::over(Extent3::ofSize(size));
  const Index3 origin = lattice_.indexOf({});
  const std::int64_t row = rowAt[numberOf(origin)];
  if (row < 0 || std::any_of(columns_.begin(), columns_.end(), [&](const TableColumn& column) {
        return std::abs(column.values[row * column.components]) > 0;
      }))
    return;
  for (int axis = 0; axis < 3; ++axis) {
    int onLine = 0;
    for (int n = 0; n < size[axis]; ++n)
      onLine += rowAt[numberOf(origin + Index3::along(axis, n - origin[axis]))] >= 0;
    if (onLine == 1 && size[axis] > 1)
      return warnings.push_back(
          text("Row ", row,
               " holds only zeros, and lies apart from the others. If it is empty in "
               "the file, delete it there: ParaView's CSV reader makes 0 of an empty cell."));
  }
}

void TableGrid::addArray(const TableColumn& column, const std::vector<int>& rowAt,
                         const TableColumn* choiceCodes, int threads) {
  const int components = column.components;
  const FieldSpec spec{{components, column.isFloat ? ScalarType::float32 : ScalarType::float64},
                       column.name};
  const auto points = static_cast<std::int64_t>(rowAt.size());
  const auto memory = std::make_shared<HostMemory>(points * spec.sampleBytes());
  const auto fill = [&](auto* values) {
    parallelFor(threads, points, [&](std::int64_t point) {
      const std::int64_t row = rowAt[point];
      const bool counts = row >= 0 && !(choiceCodes != nullptr && choiceCodes->values[row] < 0);
      for (int c = 0; c < components; ++c)
        values[point * components + c] = counts ? column.values[row * components + c] : NAN;
    });
  };
  column.isFloat ? fill(reinterpret_cast<float*>(memory->data()))
                 : fill(reinterpret_cast<double*>(memory->data()));
  arrays.push_back({Product::pointData,
                    {spec, points, memory->data(), {memory, memory->data()}},
                    column.attributes});
}

} // namespace eddyline
