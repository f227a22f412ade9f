// Times the filters' stencil kernels on blocks that are on the GPU already.
#include "Device/Kernels.h"
#include "Engine/Differentiate.h"
#include "Engine/Run.h"
#include "Floors.cuh"

using namespace eddyline;
using namespace eddyline::benchmark;

namespace {

const RandomFlow flow{512};

/// The flow in blocks on the device, loaded by the kernels that the filters use.
template <class Real>
class LoadedFlow {
public:
  LoadedFlow(const DeviceContext& context, bool shell) : context_(context), shell_(shell) {
    const Extent3 box = Extent3::ofSize(Index3::filled(flow.size));
    std::vector<Real> values(3 * box.count());
    flow.fill(box, values.data());
#pragma omp parallel for
    for (std::int64_t i = 0; i < (shell ? box.count() : 0); ++i)
      values[3 * i] = flow.inShell(box.point(i)) ? values[3 * i] : NAN;
    Leaf leaf;
    leaf.points = box;
    leaf.arrays.values = {{reinterpret_cast<std::byte*>(values.data()),
                           sizeof(Real) == 4 ? ScalarType::float32 : ScalarType::float64, 3}};
    domain_.emplace(rank_, std::vector{leaf}, DomainOptions{}, 1);
    grid_ = domain_->makeGrids({})[0];
    const Pass pass(grid_, Occupancy(findUsedBlocks(grid_, 16), grid_, {}),
                    box.coarsen(grid_.edge()), {}, 64, 1);

    topology_ = pass.topology(context_);
    keys_ = context_.download(topology_.view().keys, pass.blocks());
    valid_ = context_.allocate<std::uint32_t>(keys_.size() * VolumeBlock::maskWords);
    input_ = context_.allocate<Real>(3 * samples());
    const auto counts = context_.upload(std::vector<LoadCounts>(1));
    std::vector<std::byte> staged(std::size_t{64} << 20);
    const auto uploaded = context_.allocate<std::byte>(staged.size());
    for (int run = 0; run < pass.runCount(); run += 32) {
      Staging staging(staged.data(), uploaded.data());
      const LoadBatch batch =
          stageLoad(grid_, pass, {run, std::min(run + 32, pass.runCount())}, staging);
      context_.copy(uploaded.data(), staged.data(), staging.used());
      device::load({topology_.view(), valid_.data(), field(input_, 3), false}, batch, counts.data(),
                   context_.stream());
    }
  }

  std::size_t samples() const {
    return keys_.size() * VolumeBlock::size;
  }

  /// Milliseconds for vorticity and Q, which are checked, or for Lambda2.
  double time(int order, bool lambda2 = false) {
    Differentiate operation;
    operation.rule.order = order;
    for (const char* name :
         lambda2 ? std::vector{"Lambda2"} : std::vector{"Vorticity", "Q Criterion"})
      operation.addQuantity(name, name);
    const Program program = makeProgram(operation, *domain_, grid_);
    const auto tables = context_.upload(program.tables);
    const auto vector = context_.allocate<Real>(3 * samples());
    const auto scalar = context_.allocate<Real>(samples());
    StageArgs args{topology_.view(), valid_.data(), false, field(input_, 3),  {},
                   tables.data(),    NAN,           0,     topology_.blocks()};
    args.outputs[Differentiate::quantityNumber(lambda2 ? "Lambda2" : "Q Criterion")] =
        field(scalar, 1);
    args.outputs[Differentiate::quantityNumber("Vorticity")] =
        lambda2 ? FieldRef{} : field(vector, 3);
    const double elapsed = deviceMilliseconds(context_, [&] {
      device::run(std::get<VortexStencil>(program.stages[0].stencil), args, context_.stream());
    });
    flow.check(order, shell_, lambda2 ? 4 : 0, [&](Index3 at, int c) {
      const int block =
          TopologyView<3>{keys_.data(), nullptr, topology_.blocks()}.find(VolumeBlock::keyOf(at));
      const FieldRef out = c < 3 ? field(vector, 3) : field(scalar, 1);
      return context_.read(out.plane<VolumeBlock, Real>(block, c % 3) + VolumeBlock::offsetOf(at));
    });
    return elapsed;
  }

private:
  static FieldRef field(const Buffer<Real>& buffer, int components) {
    return {buffer.data(), components, 0, sizeof(Real) == 8};
  }

  DeviceContext context_;
  bool shell_;
  Communicator rank_;
  std::optional<Domain> domain_;
  GridInput grid_;
  std::vector<Index3> keys_;
  Topology<3> topology_;
  Buffer<std::uint32_t> valid_;
  Buffer<Real> input_;
};

} // namespace

int main() {
  const DeviceContext context;
  const double bandwidth = copyBandwidth(context);
  record("copy_tb_s", bandwidth / 1e9);
  const auto report = [&](const std::string& name, double elapsed, std::size_t bytes) {
    record(name + "_ms", elapsed);
    record(name + "_share", bytes / elapsed / bandwidth);
  };
  LoadedFlow<float> dense(context, false);
  report("kernel", dense.time(2), 28 * dense.samples());
  report("kernel_order8", dense.time(8), 28 * dense.samples());
  record("kernel_lambda2_ms", dense.time(2, true));
  LoadedFlow<float> shell(context, true);
  report("kernel_shell", shell.time(2), 28 * shell.samples());
  LoadedFlow<double> wide(context, false);
  report("kernel_double", wide.time(2), 56 * wide.samples());
}
