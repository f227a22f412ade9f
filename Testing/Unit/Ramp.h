#pragma once

#include "Operators/Derivatives/Differentiate.h"
#include "Run/Run.h"

#include <gtest/gtest.h>

namespace eddyline {

/// Cubes, side by side along x, of a field whose gradient is (1, 2, 3).
struct Ramp {
  std::vector<std::vector<float>> values;
  std::vector<Leaf> leaves;

  explicit Ramp(int edge, int cubes = 1, int first = 0) : values(cubes), leaves(cubes) {
    for (int n = 0; n < cubes; ++n) {
      leaves[n].points =
          Extent3::ofSize(Index3::filled(edge)).shift(Index3::along(0, (first + n) * edge));
      leaves[n].points.forEach(
          [&](Index3 at) { values[n].push_back(float(at[0] + 2 * at[1] + 3 * at[2])); });
      leaves[n].arrays.values = {ArrayRef{reinterpret_cast<std::byte*>(values[n].data()),
                                          ScalarType::float32, 1,
                                          reinterpret_cast<std::uintptr_t>(&values[n]), 1}
                                     .packed(Index3::filled(edge))};
    }
  }

  Report differentiate(Engine& engine, RunOptions options = {}) const {
    Differentiate operation;
    operation.addGradient("Gradient");
    std::vector<std::pair<std::shared_ptr<std::byte>, const float*>> results(leaves.size());
    options.receive = [&](int leaf, const ResultArray& result) {
      results[leaf] = {result.memory, reinterpret_cast<const float*>(result.data)};
      return ArrayRef{result.data};
    };
    Communicator alone;
    const NodeShare node(alone);
    eddyline::Run run(engine, alone, node, leaves, options);
    run.attempt(
        [&] { run.store([&](Program& program) { operation.write(program, 0, Use::results); }); });
    int wrong = 0;
    for (const auto& [memory, gradient] : results)
      for (std::size_t i = 0; i < 3 * values[0].size(); ++i)
        wrong += gradient[i] == float(i % 3 + 1) ? 0 : 1;
    EXPECT_EQ(wrong, 0);
    return run.finish();
  }
};

} // namespace eddyline
