#pragma once

#include "Domain/Listed/Rows.h"
#include "Front/Filter.h"
#include "Front/Tables/Columns.h"

namespace eddyline {

/// A table as a dense rectilinear grid. Where a row is missing or rejected, the values are NaN.
class TableGrid : public Dataset {
public:
  std::vector<Product> arrays;      ///< The columns on the grid, but for the positions.
  std::vector<TableColumn> leftOut; ///< The columns whose texts are no numbers, without values.
  std::vector<std::string> warnings;

  /// Without columns there is no block. A later step goes on the lattice of the `first`.
  TableGrid(std::vector<TableColumn> columns, const Filter& filter, int threads,
            const TableGrid* first = nullptr);
  TableGrid(const TableGrid&) = delete;

private:
  /// The column and the component that hold the positions along an axis. A flat axis may have none.
  struct Source {
    const TableColumn* column = nullptr;
    int component = 0;
  };

  const TableColumn* find(const std::string& name) const;
  void findPositions(const std::vector<std::string>& names);
  bool holdsPositions(const TableColumn& column) const;
  /// The columns that a filter takes as the velocity if none is chosen.
  std::vector<std::string> guessedVelocity() const;
  /// What takes each axis's positions to the length of the speeds among `names`.
  Vector<double> scalesFor(const std::vector<std::string>& names);
  Vector<double> positionOf(std::int64_t row) const;
  bool isBlank(std::int64_t row) const;
  /// The row at each point of the lattice, or -1.
  std::vector<int> placeRows(Index3 size) const;
  /// Warns of a row of zeros that is alone on its line, which was most likely an empty one.
  void checkOrigin(const std::vector<int>& rowAt, Index3 size);
  void addArray(const TableColumn& column, const std::vector<int>& rowAt,
                const TableColumn* choiceCodes, int threads);

  std::vector<TableColumn> columns_; ///< Only while the grid is made.
  std::array<Source, 3> sources_;
  RowLattice lattice_; ///< In the columns' own units.
};

} // namespace eddyline
