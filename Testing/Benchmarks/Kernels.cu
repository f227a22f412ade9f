// Times the filters' stencil kernels on blocks that are on the GPU already.
#include "Floors.cuh"
#include "Gpu/Kernels.h"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Smooth/Smooth.h"

using namespace eddyline;
using namespace eddyline::benchmark;

namespace {

const RandomFlow flow{512};

/// The flow, or its first component, in blocks on the device, loaded as the filters load it.
template <class Real>
class LoadedFlow {
public:
  LoadedFlow(const DeviceContext& context, int components, bool shell)
      : context_(context), shell_(shell) {
    const Extent3 box = Extent3::ofSize(Index3::filled(flow.size));
    std::vector<Real> values(components * box.count());
#pragma omp parallel for
    for (std::int64_t i = 0; i < box.count(); ++i)
      for (int c = 0; c < components; ++c)
        values[components * i + c] =
            !shell || flow.inShell(box.point(i)) ? flow(box.point(i), c) : NAN;
    Leaf leaf;
    leaf.points = box;
    leaf.arrays.values = {{reinterpret_cast<std::byte*>(values.data()),
                           sizeof(Real) == 4 ? ScalarType::float32 : ScalarType::float64,
                           components}};
    domain_.emplace(rank_, std::vector{leaf}, DomainOptions{}, 1);
    grid_ = domain_->makeGrids({})[0];
    const Pass pass(grid_, Occupancy(findUsedBlocks(grid_, 16), grid_, {}),
                    box.coarsen(grid_.edge()), {}, 64, 1);

    topology_ = pass.topology(context_);
    keys_ = context_.download(topology_.view().keys, pass.blocks());
    masks_ = context_.allocate<std::uint32_t>(2 * samples() / 32);
    const PassGrid blocks{topology_.view(), masks_.data(), masks_.data() + samples() / 32, nullptr,
                          false};
    buffers_.push_back(context_.allocate<Real>(components * samples()));
    fields_ = {{buffers_[0].data(), components, 0, sizeof(Real) == 8}};
    const auto counts = context_.upload(std::vector<LoadCounts>(1));
    std::vector<std::byte> staged(std::size_t{64} << 20);
    const auto uploaded = context_.allocate<std::byte>(staged.size());
    for (int run = 0; run < pass.runCount(); run += 32) {
      Staging staging(staged.data(), uploaded.data());
      const LoadBatch batch =
          stageLoad(grid_, pass, {run, std::min(run + 32, pass.runCount())}, staging);
      context_.copy(uploaded.data(), staged.data(), staging.used());
      device::load({blocks, fields_[0]}, batch, counts.data(), context_.stream());
    }
  }

  std::size_t samples() const {
    return keys_.size() * VolumeBlock::size;
  }

  /// Milliseconds for all stages.
  double time(const Operation& operation) {
    const Program program = operation.program(*domain_, grid_, operation.results(*domain_));
    const auto tables = context_.upload(program.tables);
    buffers_.resize(1);
    fields_.resize(1);
    for (auto field = program.fields.begin() + 1; field != program.fields.end(); ++field)
      fields_.push_back(field->at(
          buffers_.emplace_back(context_.allocate<Real>(field->components * samples())).data()));
    const PassFields pass{{topology_.view(), masks_.data(), nullptr, nullptr, false},
                          fields_,
                          tables.data(),
                          true,
                          {}};
    const std::vector<ResultTarget> none;
    const Job job{grid_, program, none, NAN, 1, 0, {}};
    return deviceMilliseconds(context_, [&] {
      for (const Stage& stage : program.stages)
        std::visit(
            [&](const auto& stencil) {
              device::run(stencil, job.argsOf(stage, pass, fields_, 0, topology_.blocks()),
                          context_.stream());
            },
            stage.stencil);
    });
  }

  /// Of the last operation.
  double result(int number, Index3 at, int component) const {
    const int block =
        TopologyView<3>{keys_.data(), nullptr, topology_.blocks()}.find(VolumeBlock::keyOf(at));
    return context_.read(fields_[number + 1].template plane<VolumeBlock, Real>(block, component) +
                         VolumeBlock::offsetOf(at));
  }

  double timeVorticityAndQ(int order) {
    Differentiate operation;
    operation.rule.order = order;
    operation.addQuantity("Vorticity", "w");
    operation.addQuantity("Q Criterion", "Q");
    const double elapsed = time(operation);
    flow.check(order, shell_, 0, [&](Index3 at, int c) { return result(c / 3, at, c % 3); });
    return elapsed;
  }

private:
  DeviceContext context_;
  bool shell_;
  Communicator rank_;
  std::optional<Domain> domain_;
  GridInput grid_;
  std::vector<Index3> keys_;
  Topology<3> topology_;
  Buffer<std::uint32_t> masks_;
  std::vector<Buffer<Real>> buffers_;
  std::vector<FieldRef> fields_;
};

void smoothing(const DeviceContext& context) {
  LoadedFlow<float> scalar(context, 1, false);
  Smooth smooth;
  smooth.sigma = {{2, 2, 2}};
  record("kernel_gaussian_ms", scalar.time(smooth));
  flow.checkGaussian([&](Index3 at) { return scalar.result(0, at, 0); });
  smooth.kernel = Smooth::Kernel::median;
  record("kernel_median_ms", scalar.time(smooth));
  for (int i = 1; i < flow.size - 1; ++i) {
    std::vector<float> window;
    Extent3::at(Index3::filled(i)).grow(1).forEach([&](Index3 at) {
      window.push_back(flow(at, 0));
    });
    std::sort(window.begin(), window.end());
    if (scalar.result(0, Index3::filled(i), 0) != window[13])
      fail("Wrong median at ", i, " along the diagonal.");
  }
}

} // namespace

int main() {
  const DeviceContext context;
  const double bandwidth = copyBandwidth(context);
  record("copy_tb_s", bandwidth / 1e9);
  const auto report = [&](const std::string& name, double elapsed, std::size_t bytes) {
    record(name + "_ms", elapsed);
    record(name + "_share", bytes / elapsed / bandwidth);
  };
  LoadedFlow<float> dense(context, 3, false);
  report("kernel", dense.timeVorticityAndQ(2), 28 * dense.samples());
  report("kernel_order8", dense.timeVorticityAndQ(8), 28 * dense.samples());
  Differentiate lambda2;
  lambda2.addQuantity("Lambda2", "Lambda2");
  record("kernel_lambda2_ms", dense.time(lambda2));
  LoadedFlow<float> shell(context, 3, true);
  report("kernel_shell", shell.timeVorticityAndQ(2), 28 * shell.samples());
  LoadedFlow<double> wide(context, 3, false);
  report("kernel_double", wide.timeVorticityAndQ(2), 56 * wide.samples());
  smoothing(context);
}
