// Operators that feed each other and a sink, and the solver without Fill Gaps.
#include "Operators/Smooth/Smooth.h"
#include "Ramp.h"
#include "Run/Reduce/Reduce.h"
#include "Solve/Laplace.h"

namespace eddyline {
namespace {

/// A run on the CPU over one cube of f = x + 2y + 3z, whose edge is one block.
class OnRamp : public testing::Test {
protected:
  static RunOptions onCpu() {
    RunOptions options;
    options.device = DeviceChoice::cpu;
    return options;
  }

  const Ramp ramp{8};
  Engine engine;
  Communicator alone;
  const NodeShare node{alone};
  eddyline::Run run{engine, alone, node, ramp.leaves, onCpu()};
};

TEST_F(OnRamp, AnyKernelSmoothsTheOutputOfAnotherOperator) {
  Differentiate magnitude;
  magnitude.addMagnitude("");
  Smooth gaussian, fit, median;
  fit.preserveSlopes = true;
  median.kernel = Smooth::Kernel::median;
  for (const Smooth& smooth : {gaussian, fit, median}) {
    Programs programs = run.write({}, [&](Program& program) {
      return smooth.write(program, magnitude.write(program, 0, Use::stages)[0], Use::sink);
    });
    const Moments moments = momentsOf(run, programs);
    EXPECT_NEAR(moments.mean, std::sqrt(14), 1e-6);
    EXPECT_NEAR(moments.deviation(), 0, 1e-6);
  }
}

TEST_F(OnRamp, TheSolverFindsTheLinearFieldBetweenTwoFaces) {
  // The faces x = 0 and x = 7 hold 0 and 7, and there is no flux through the others.
  laplace::Block block{
      run.grids()[0].patches[0].extent.coarsen(VolumeBlock::edges()).lo, {}, {}, 0};
  std::fill_n(block.rim, VolumeBlock::maskWords, 0x81818181);
  std::fill_n(block.unknown, VolumeBlock::maskWords, 0x7e7e7e7e);
  std::vector<double> onRim(128);
  for (std::size_t i = 0; i < onRim.size(); ++i)
    onRim[i] = i % 2 == 0 ? 0 : 7;
  const HostContext host;
  Stash<double> values;
  values.add(run, host, {}, host.upload(onRim));

  laplace::Convergence worst;
  const BlockGrid<3> solution = laplace::solve(
      run, {run.grids()[0], {block}, std::move(values), {{0, 7}}, 1e-9, ScalarType::float64},
      worst);
  EXPECT_LE(worst.errorBound, 1e-9);
  for (int offset = 0; offset < VolumeBlock::size; ++offset)
    EXPECT_NEAR(valueAt<VolumeBlock>(solution.fieldViews()[0], {0, offset}), offset % 8, 7e-9);
}

} // namespace
} // namespace eddyline
