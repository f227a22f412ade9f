// What the filters' own tests cannot see: memory, and a GPU that lets a run down.
#include "Ramp.h"

#include <dlfcn.h>

namespace eddyline {
namespace {

TEST(ResultPool, ServesRunsInTurnWithinTwiceTheLargestAndNeverWithWhatIsHeld) {
  int made = 0;
  auto pool = std::make_shared<ResultPool>(
      [&](std::size_t bytes) { return ++made, std::make_unique<HostMemory>(bytes); });
  const auto take = [&](std::size_t bytes) { return pool->take({{bytes, bytes, 2 * bytes}}); };
  for (int round = 0; round < 9; ++round)
    for (const int size : {16, 1, 3})
      take(size * mebibyte);
  EXPECT_EQ(made, 3);

  std::vector held{take(16 * mebibyte), take(16 * mebibyte), take(16 * mebibyte)};
  EXPECT_EQ(made, 5);
  held.clear();
  EXPECT_EQ(pool->clear(), 32 * mebibyte);
  take(16 * mebibyte);
  for (int run = 0; run < 8; ++run)
    take(mebibyte);
  EXPECT_EQ(pool->clear(), mebibyte);
  const auto last = take(mebibyte);
  pool.reset();
  last[0]->touch(1);
}

TEST(HostMemory, TooMuchIsAnErrorThatSaysSo) {
  EXPECT_THROW(HostMemory(std::size_t{1} << 60), Error);
}

TEST(Engine, GoesWithItsLastHolder) {
  std::shared_ptr<Engine> engine = Engine::shared();
  EXPECT_EQ(engine, Engine::shared());
  const std::weak_ptr<Engine> watcher = engine;
  engine.reset();
  EXPECT_TRUE(watcher.expired());
}

class OnGpu : public testing::Test {
protected:
  void SetUp() override {
    try {
      engine->gpu();
    } catch (const DeviceError& error) {
      ASSERT_EQ(std::getenv("EDDYLINE_REQUIRE_GPU"), nullptr) << error.what();
      GTEST_SKIP() << error.what();
    }
  }

  std::shared_ptr<Engine> engine = Engine::shared();
};

TEST_F(OnGpu, TheCacheObeysTheLimitAndDropsTheLeastRecent) {
  const std::vector<Ramp> ramps = [] {
    std::vector<Ramp> some;
    some.reserve(12);
    std::generate_n(std::back_inserter(some), 12, [] { return Ramp(64); });
    return some;
  }();
  RunOptions options;
  options.memoryLimit = 12 * mebibyte;
  const auto uploads = [&](int n) {
    return ramps[n].differentiate(*engine, options).work.uploadedBytes > 0;
  };
  for (int n = 0; n < 12; ++n) {
    EXPECT_TRUE(uploads(n));
    EXPECT_FALSE(uploads(0));
    EXPECT_LE(engine->gpu().heldBytes(), options.memoryLimit);
  }
  EXPECT_FALSE(uploads(11));
  EXPECT_TRUE(uploads(1));
}

/// Calls a function of the CUDA driver, as another library in the process would.
template <class... Arguments>
void callDriver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  ASSERT_EQ(reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name))(arguments...), 0) << name;
}

TEST_F(OnGpu, TheCallerKeepsItsCudaContext) {
  void* own = nullptr;
  callDriver("cuCtxSetCurrent", own); // Or the new one would be stacked on the engine's.
  callDriver("cuCtxCreate_v2", &own, 0U, 0);
  for (void* const context : {own, static_cast<void*>(nullptr)}) {
    const auto expectKept = [&](const char* after) {
      void* current = &own;
      callDriver("cuCtxGetCurrent", &current);
      EXPECT_EQ(current, context) << after;
    };
    callDriver("cuCtxSetCurrent", context);
    const Ramp ramp(64);
    EXPECT_EQ(ramp.differentiate(*engine).backend(), "GPU");
    expectKept("a run");
    Engine::forgetArray(ramp.leaves[0].arrays.values[0].identity);
    expectKept("deleting an array");
    engine.reset();
    expectKept("deleting the engine and its pinned memory");
    engine = Engine::shared();
  }
  callDriver("cuCtxDestroy_v2", own);
}

TEST_F(OnGpu, TheDriverSeesNoMoreInUseThanTheLimit) {
  const auto used = [] {
    std::size_t free = 0, total = 0;
    callDriver("cuMemGetInfo_v2", &free, &total);
    return total - free;
  };
  std::size_t most = 0;
  RunOptions options;
  options.progress = [&](double) { most = std::max(most, used()); };
  Ramp(8).differentiate(*engine, options); // Loads the kernels, and starts the driver's own pool.
  const std::size_t before = most;
  options.memoryLimit = 200 * mebibyte;
  const Report report = Ramp(320).differentiate(*engine, options);
  EXPECT_GT(report.work.passes, 2);
  EXPECT_LE(most - before, options.memoryLimit);
  EXPECT_GT(most - before, options.memoryLimit / 3);
}

TEST_F(OnGpu, TheCacheLetsGoOfDeletedArrays) {
  const Ramp ramp(128);
  ramp.differentiate(*engine);
  const std::size_t held = engine->gpu().heldBytes();
  Engine::forgetArray(ramp.leaves[0].arrays.values[0].identity);
  EXPECT_GE(held - engine->gpu().heldBytes(), ramp.values[0].size() * sizeof(float));
}

TEST_F(OnGpu, AFailureHalfwayFinishesOnTheCpuOnlyIfAutomatic) {
  RunOptions options;
  bool failed = false;
  options.progress = [&](double) {
    if (!std::exchange(failed, true))
      throw DeviceError("The GPU fell off the bus.");
  };
  const Report report = Ramp(128).differentiate(*engine, options);
  EXPECT_EQ(report.backend(), "CPU");
  EXPECT_EQ(report.warnings,
            std::vector<std::string>{"The GPU fell off the bus. The run finished on the CPU."});

  failed = false;
  options.device = DeviceChoice::gpu;
  EXPECT_THROW(Ramp(128).differentiate(*engine, options), SharedError);
  EXPECT_EQ(Ramp(64).differentiate(*engine, options).backend(), "GPU");
}

} // namespace
} // namespace eddyline
