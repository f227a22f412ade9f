// The C interface, where Python cannot take it: its defaults, its lifetimes and wrong calls.
#include "Interface/eddyline_c.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <map>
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

  /// Makes the grid that of `array` and these.
  void addArrays(std::vector<eddyline_array> more) {
    arrays = std::move(more);
    arrays.push_back(array);
    grid.arrays = arrays.data();
    grid.array_count = static_cast<std::int32_t>(arrays.size());
  }

  std::vector<eddyline_array> arrays;
  double values[4] = {0, 2, 4, 6};
  eddyline_array array{};
  eddyline_grid grid{};
  eddyline_call call{};
  eddyline_engine* engine = nullptr;
  eddyline_output* output = nullptr;
};

eddyline_array listOf(const char* name, int role, int type, const void* data, int tuples,
                      int components = 1) {
  return {name, tuples, components, role, 0, type, data, nullptr, 0, 0};
}

TEST_F(Interface, TakesAMeshOfCellsOrACloud) {
  const float points[] = {0, 0, 0, 0.5, 0, 0, 1, 0, 0, 1.5, 0, 0, 2, 0, 0};
  const int offsets[] = {0, 2, 4, 6, 8}, corners[] = {4, 3, 3, 2, 2, 1, 1, 0};
  addArrays({listOf("Points", EDDYLINE_MESH_POINTS, EDDYLINE_FLOAT32, points, 4, 3)});
  ASSERT_EQ(run(), EDDYLINE_OK) << eddyline_error();
  EXPECT_THAT(firstTuple(), ElementsAre(4, 0, 0));

  array.role = EDDYLINE_CELL_DATA;
  addArrays({listOf("Points", EDDYLINE_MESH_POINTS, EDDYLINE_FLOAT32, points, 5, 3),
             listOf("Offsets", EDDYLINE_OFFSETS, EDDYLINE_INT32, offsets, 5),
             listOf("Corners", EDDYLINE_CORNERS, EDDYLINE_INT32, corners, 8)});
  ASSERT_EQ(run(), EDDYLINE_OK) << eddyline_error();
  EXPECT_THAT(firstTuple(), ElementsAre(-4, 0, 0));
  EXPECT_EQ(output->results[0].tuples, 4);
  EXPECT_EQ(output->results[0].strides[0], 24);

  addArrays({arrays[0], arrays[1]});
  EXPECT_EQ(run(), EDDYLINE_ERROR);
  EXPECT_THAT(eddyline_error(), HasSubstr("do not go together"));
}

TEST_F(Interface, TakesATableWithTexts) {
  const char* const places[] = {"1,5", "1", "0,5", "0"};
  array.role = EDDYLINE_COLUMN;
  addArrays({listOf("x", EDDYLINE_TEXT_COLUMN, 0, places, 4)});
  ASSERT_EQ(run(), EDDYLINE_OK) << eddyline_error();
  EXPECT_THAT(output->grid.extent, ElementsAre(0, 3, 0, 0, 0, 0));
  ASSERT_EQ(output->result_count, 5);
  EXPECT_EQ(output->results[0].role, EDDYLINE_X_COORDINATES);
  EXPECT_STREQ(output->results[4].name, "Gradient");
  EXPECT_EQ(*static_cast<const double*>(output->results[4].data), -4);

  arrays[1].role = EDDYLINE_POINT_DATA;
  EXPECT_EQ(run(), EDDYLINE_ERROR);
  EXPECT_THAT(eddyline_error(), HasSubstr("both columns and other arrays"));
}

/// The plan of a filter whose properties are single numbers.
eddyline_plan planOf(const char* filter, const std::map<const char*, double>& numbers,
                     const eddyline_request& request) {
  std::vector<eddyline_property> properties;
  for (const auto& [name, number] : numbers)
    properties.push_back({name, &number, nullptr, 1, 0});
  eddyline_call call{};
  call.filter = filter;
  call.properties = properties.data();
  call.property_count = static_cast<int>(properties.size());
  eddyline_plan plan{};
  EXPECT_EQ(eddyline_plan_request(&call, &request, &plan), EDDYLINE_OK);
  return plan;
}

TEST(Request, ChoosesTheTime) {
  const double times[] = {1, 2, 4};
  eddyline_request request{};
  request.times = times;
  request.time_count = 3;
  const auto chosen = [&](const char* filter, const std::map<const char*, double>& numbers) {
    const eddyline_plan plan = planOf(filter, numbers, request);
    return std::vector<double>{plan.time, 1.0 * plan.asks_for_time, 1.0 * plan.step, plan.now};
  };
  EXPECT_THAT(chosen("EddylineFTLE", {}), ElementsAre(1, 1, 0, 1));
  EXPECT_THAT(chosen("EddylineFTLE", {{"IntegrationTime", -1}, {"Frozen", 1}}),
              ElementsAre(4, 1, 2, 4));
  request.in_pipeline = 1;
  EXPECT_THAT(chosen("EddylineFTLE", {{"IntegrationTime", -1}}), ElementsAre(4, 1, 2, 4));
  EXPECT_THAT(chosen("EddylineFTLE", {{"IntegrationTime", -1}, {"Frozen", 1}}),
              ElementsAre(1, 1, 0, 1));
  EXPECT_THAT(chosen("EddylineGradient", {}), ElementsAre(1, 0, 0, 1));
  request.has_time = 1;
  request.time = 9;
  EXPECT_THAT(chosen("EddylineFTLE", {}), ElementsAre(9, 0, 2, 4));
  EXPECT_THAT(chosen("EddylineAverage", {{"OverTime", 1}}), ElementsAre(1, 1, 0, 1));
  request.in_pipeline = 0;
  EXPECT_THAT(chosen("EddylineFTLE", {}), ElementsAre(9, 0, 2, 9));

  EXPECT_EQ(planOf("EddylineFTLE", {}, request).step_count, 3);
  request.is_range = 1;
  EXPECT_EQ(planOf("EddylineFTLE", {}, request).step_count, -1);
  request.times = nullptr;
  eddyline_call call{};
  call.filter = "EddylineFTLE";
  eddyline_plan plan{};
  EXPECT_EQ(eddyline_plan_request(&call, &request, &plan), EDDYLINE_ERROR);
}

TEST(Request, GrowsAStreamedPieceByWhatTheFilterReads) {
  eddyline_request request{};
  request.pieces = 4;
  request.ghost_levels = request.has_coordinate_lines = 1;
  const int piece[] = {0, 49, 50, 99, 0, 0}, whole[] = {0, 99, 0, 99, 0, 0};
  std::copy_n(piece, 6, request.piece_extent);
  std::copy_n(whole, 6, request.input_extent);
  std::copy_n(whole, 6, request.output_extent);
  std::fill_n(request.spacing, 3, 1);
  const auto input = [&](const std::map<const char*, double>& numbers) {
    const eddyline_plan plan = planOf("EddylineGradient", numbers, request);
    return std::vector(plan.input_extent, plan.input_extent + 6);
  };
  // A window of order 8 reaches 4 samples. An Order of 3 is wrong, and is planned as pointwise.
  EXPECT_THAT(input({{"Order", 8}}), ElementsAre(0, 54, 45, 99, 0, 0));
  EXPECT_THAT(input({{"Order", 3}}), ElementsAre(0, 50, 49, 99, 0, 0));
  const eddyline_plan flat = planOf("EddylineGradient", {}, request);
  EXPECT_THAT(flat.kept_extent, ElementsAre(0, 50, 49, 99, 0, 0));
  EXPECT_TRUE(flat.is_streamed && flat.is_cartesian);

  request.spacing[0] = 3.6; // It may be a globe.
  EXPECT_THAT(input({}), testing::ElementsAreArray(whole));
  request.spacing[0] = 1;
  request.ranks = 4;
  EXPECT_THAT(input({}), testing::ElementsAreArray(whole));
  EXPECT_FALSE(planOf("EddylineGradient", {}, request).is_streamed);
}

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
