// A table's columns as numbers, whatever they were given as, and from all ranks.
#pragma once

#include "Front/Dataset.h"

namespace eddyline {

struct TableColumn {
  std::string name;
  int components = 1;
  int attributes = 0;
  bool isFloat = false;            ///< Whether the values were floats, and not doubles or integers.
  std::vector<double> values = {}; ///< NaN where a row has none.
  std::string fault = {};          ///< Why the column's texts are no numbers, and the cure.

  std::int64_t rows() const { return static_cast<std::int64_t>(values.size()) / components; }
};

/// Whether the dataset is one table, and nothing else.
bool isTable(const Dataset& data);

/// Collective. Rank 0 gets the rows of all ranks, and the others get no columns. Columns without
/// rows are left out.
std::vector<TableColumn> gatherColumns(Communicator& ranks, const Dataset& data, int threads);

} // namespace eddyline
