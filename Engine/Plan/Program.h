// The work of one filter on one grid, as plain data that either back end can run.
#pragma once

#include "Operators/Derivatives/Derivatives.h"
#include "Operators/Smooth/Smoothing.h"

#include <algorithm>
#include <variant>
#include <vector>

namespace eddyline {

using Stencil = std::variant<GradientStencil, VortexStencil, LineStencil, WindowStencil>;

struct FieldSpec {
  int components = 1;
  bool isDouble = false;
  int result = -1; ///< Which of the filter's results it is; -1 if it stays on the grid.

  std::size_t sampleBytes() const {
    return components * (isDouble ? sizeof(double) : sizeof(float));
  }
  FieldRef at(void* data, int firstBlock = 0) const {
    return {data, components, firstBlock, isDouble};
  }
};

/// One sweep of a stencil. It writes either results or fields that later stages read.
struct Stage {
  Stencil stencil;
  Index3 reach{}; ///< How many samples away it reads.
  int input = 0;
  std::vector<int> outputs; ///< A field for each output of the stencil; -1 where none is wanted.
};

struct Program {
  std::vector<FieldSpec> fields; ///< Field 0 is the loaded input.
  std::vector<Stage> stages;
  std::vector<std::byte> tables;
  Index3 reach{};  ///< How many samples away input affects a result, over all stages.
  Index3 spread{}; ///< How many samples from valid ones the stages keep values in between.
  std::size_t scratchBytes = 0; ///< For each sample, what inspecting a pass takes.

  /// Returns the offset of the copy.
  template <class T>
  std::size_t addTable(const T* entries, std::size_t count) {
    const std::size_t offset = roundUp(tables.size(), std::size_t{16});
    tables.resize(offset + count * sizeof(T));
    memcpy(tables.data() + offset, entries, count * sizeof(T));
    return offset;
  }

  /// Whether a stage writes results, not fields for later stages.
  bool isFinal(const Stage& stage) const {
    return std::any_of(stage.outputs.begin(), stage.outputs.end(),
                       [&](int field) { return field >= 0 && fields[field].result >= 0; });
  }

  /// Bytes a sample of all results, or of all other fields.
  std::size_t sampleBytes(bool ofResults) const {
    std::size_t sum = 0;
    for (const FieldSpec& field : fields)
      sum += (field.result >= 0) == ofResults ? field.sampleBytes() : 0;
    return sum;
  }

  int addField(FieldSpec field) {
    fields.push_back(field);
    return static_cast<int>(fields.size()) - 1;
  }
};

} // namespace eddyline
