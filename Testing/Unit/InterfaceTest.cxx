// The C interface, where Python cannot take it: its defaults, its lifetimes and wrong calls.
#include "Interface/eddyline_c.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <thread>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The gradient of f = 2x on a line of four points.
class Interface : public testing::Test {
protected:
  Interface() {
    array.name = "f";
    array.tuples = 4;
    array.components = 1;
    array.type = EDDYLINE_FLOAT64;
    array.data = values;
    grid.extent[1] = 3;
    grid.arrays = &array;
    grid.array_count = 1;
    call.filter = "EddylineGradient";
    call.grids = &grid;
    call.grid_count = 1;
    EXPECT_EQ(eddyline_open(EDDYLINE_INTERFACE_VERSION, &engine), EDDYLINE_OK);
  }

  ~Interface() override {
    eddyline_free_output(output);
    eddyline_close(engine);
  }

  eddyline_status run() {
    eddyline_free_output(output);
    return eddyline_run(engine, &call, &output);
  }

  std::vector<double> firstTuple() const {
    const auto* const data = static_cast<const double*>(output->results[0].data);
    return {data, data + 3};
  }

  double values[4] = {0, 2, 4, 6};
  eddyline_array array{};
  eddyline_grid grid{};
  eddyline_call call{};
  eddyline_engine* engine = nullptr;
  eddyline_output* output = nullptr;
};

TEST_F(Interface, ZeroIsTheDefaultOfTheGeometry) {
  ASSERT_EQ(run(), EDDYLINE_OK);
  EXPECT_THAT(firstTuple(), ElementsAre(2, 0, 0));
  const double turned[9] = {0, -1, 0, 1, 0, 0, 0, 0, 1}; // The grid's x points along y.
  std::copy_n(turned, 9, grid.direction);
  ASSERT_EQ(run(), EDDYLINE_OK);
  EXPECT_THAT(firstTuple(), ElementsAre(0, 2, 0));
}

TEST_F(Interface, AResultThatIsKeptOutlivesItsOutputAndTheEngine) {
  ASSERT_EQ(run(), EDDYLINE_OK);
  ASSERT_EQ(eddyline_keep(output, 0), EDDYLINE_OK);
  EXPECT_EQ(eddyline_keep(output, 1), EDDYLINE_ERROR);
  auto* const kept = static_cast<double*>(output->results[0].data);
  values[1] = 100;
  ASSERT_EQ(run(), EDDYLINE_OK);
  eddyline_close(std::exchange(engine, nullptr));
  EXPECT_EQ(kept[0], 2);
  eddyline_release(kept);
}

TEST_F(Interface, ProgressAborts) {
  call.progress = [](void*, double) { return 1; };
  EXPECT_EQ(run(), EDDYLINE_ABORTED);
  EXPECT_EQ(output, nullptr);
}

TEST_F(Interface, ASeriesIsFetchedStepByStepAndMayFail) {
  struct Steps {
    double values[4];
    eddyline_array array;
    eddyline_grid grid;
    int failing;
  } steps{{}, array, grid, -1};
  steps.array.data = steps.values;
  steps.grid.arrays = &steps.array;
  const eddyline_series series{0, 0, [](void*, int step) { return step < 3 ? step : double{NAN}; },
                               [](void* user, int step, const eddyline_grid** grids, int* count) {
                                 auto& own = *static_cast<Steps*>(user);
                                 std::fill_n(own.values, 4, step * step);
                                 *grids = &own.grid;
                                 *count = 1;
                                 return step == own.failing ? 1 : 0;
                               }};
  const double on = 1;
  const eddyline_property overTime{"OverTime", &on, nullptr, 1, 0};
  call.filter = "EddylineAverage";
  call.properties = &overTime;
  call.property_count = 1;
  call.series = &series;
  call.user = &steps;
  ASSERT_EQ(run(), EDDYLINE_OK);
  EXPECT_THAT(firstTuple(), testing::Each(testing::DoubleEq(5.0 / 3)));
  steps.failing = 2;
  EXPECT_EQ(run(), EDDYLINE_ERROR);
  EXPECT_THAT(eddyline_error(), HasSubstr("Step 2"));
}

TEST_F(Interface, ANewerVersionIsRefusedAndEachThreadHasItsOwnError) {
  eddyline_engine* newer = nullptr;
  EXPECT_EQ(eddyline_open(EDDYLINE_INTERFACE_VERSION + 1, &newer), EDDYLINE_ERROR);
  std::thread([] { EXPECT_EQ(eddyline_run(nullptr, nullptr, nullptr), EDDYLINE_ERROR); }).join();
  EXPECT_THAT(eddyline_error(), HasSubstr("Install a newer Eddyline"));
}

TEST_F(Interface, AWrongCallIsAnErrorThatNamesTheCause) {
  const double half = 2.5;
  const eddyline_property unknown{"Oder", &half, nullptr, 1, 0};
  const eddyline_property broken{"Order", &half, nullptr, 1, 0};
  const std::int64_t odd[4] = {7, 0, 0, 0};
  const eddyline_ranks mute{0, 2, nullptr, nullptr};
  const std::vector<std::uint8_t> uncut(std::size_t{256} * 16);
  const std::pair<const char*, std::function<void()>> faults[] = {
      {"null pointer for the filter", [&] { call.filter = nullptr; }},
      {"no filter 'Gradient'", [&] { call.filter = "Gradient"; }},
      {"no property 'Oder'", [&] { call.properties = &unknown, call.property_count = 1; }},
      {"Order is 2.5", [&] { call.properties = &broken, call.property_count = 1; }},
      {"counts 2 properties at a null", [&] { call.property_count = 2; }},
      {"counts -1 grids", [&] { call.grid_count = -1; }},
      {"the name of an array", [&] { array.name = nullptr; }},
      {"has 0 components", [&] { array.components = 0; }},
      {"has 5 tuples", [&] { array.tuples = 5; }},
      {"no data or no type", [&] { array.type = 0; }},
      {"no data or no type", [&] { array.data = nullptr; }},
      {"multiples of 8 bytes", [&] { array.strides = odd; }},
      {"matrix is singular", [&] { grid.exact = 1; }},
      {"both functions", [&] { call.ranks = &mute; }},
      {"Row 0 of cube_cases", [&] { call.cube_cases = uncut.data(); }},
      {"GPU", [&] { call.on_gpu = 1; }},
      {"The disk is full.", [&] { call.failure = "The disk is full."; }}};
  const auto good = std::tuple(array, grid, call);
  for (const auto& [cause, spoil] : faults) {
    spoil();
    EXPECT_EQ(run(), EDDYLINE_ERROR) << cause;
    EXPECT_THAT(eddyline_error(), HasSubstr(cause));
    std::tie(array, grid, call) = good;
    EXPECT_EQ(run(), EDDYLINE_OK);
  }
}

} // namespace
