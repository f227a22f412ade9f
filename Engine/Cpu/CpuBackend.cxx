#include "Cpu/CpuBackend.h"

#include "Grid/HostContext.h"
#include "Cpu/Kernels.h"
#include "Platform/StreamCopy.h"

namespace eddyline {
namespace {

/// The blocks of one pass take this much memory, unless a wide stencil would then spend most of its
/// time on their halos.
constexpr std::size_t passBytes = std::size_t{96} << 20;
/// A run takes this much, so that its blocks and its results stay in the core's own cache.
constexpr std::size_t runBytes = std::size_t{256} << 10;

/// What one thread keeps from run to run.
struct alignas(64) Workspace {
  std::vector<std::byte> staging;
  Buffer<std::byte> blocks; ///< Of one run: its input as it is loaded, or its results.
  LoadCounts counts;
};

class HostJob {
public:
  HostJob(const Job& job, std::byte* memory, const PassPlan& plan, int runLength)
      : job_(job), context_(job.threads), runLength_(runLength), workspaces_(job.threads) {
    const std::size_t words = plan.mostBlocks * blockSize() / 32;
    grid_->masks = context_.allocate<std::uint32_t>(3 * words);
    std::uint32_t* const masks = grid_->masks.data();
    blocks_ = {{{}, masks, masks + words, masks + 2 * words, job.input.planar},
               {},
               job.program.tables.data(),
               plan.passes.size() == 1,
               grid_};
    for (Workspace& workspace : workspaces_)
      workspace.blocks = context_.allocate<std::byte>(
          runLength * blockSize() *
          std::max(job.program.fields[0].sampleBytes(), job.program.sampleBytes(true)));
    std::byte* next = memory;
    for (const FieldSpec& field : job.program.fields) {
      blocks_.fields.push_back(field.at(next));
      next += field.result < 0 ? plan.mostBlocks * blockSize() * field.sampleBytes() : 0;
    }
  }

  void run(const Pass& pass) {
    grid_->topology = pass.topology(context_);
    blocks_.topology = grid_->topology.view();
    context_.forEach(pass.runCount(), [&](std::int64_t run) { load(pass, static_cast<int>(run)); });
    for (const Stage& stage : job_.program.stages)
      if (!job_.program.isFinal(stage))
        context_.forEach(pass.runCount(), [&](std::int64_t run) {
          apply(stage, pass.run(static_cast<int>(run)), blocks_.fields);
        });
    context_.forEach(pass.runCount(),
                     [&](std::int64_t run) { finish(pass, static_cast<int>(run)); });
    if (job_.inspect)
      job_.inspect(blocks_);
  }

  LoadCounts counts() const {
    LoadCounts sum;
    for (const Workspace& workspace : workspaces_)
      sum += workspace.counts;
    return sum;
  }

private:
  struct Grid {
    Topology<3> topology;
    Buffer<std::uint32_t> masks;
  };

  std::size_t blockSize() const { return job_.input.blockSize(); }

  void load(const Pass& pass, int number) {
    Workspace& workspace = workspaces_[omp_get_thread_num()];
    Staging measure;
    measure.inPlace = true;
    stageLoad(job_.input, pass, {number, number + 1}, measure);
    workspace.staging.resize(std::max(workspace.staging.size(), measure.used()));
    Staging staging(workspace.staging.data(), workspace.staging.data());
    staging.inPlace = true;

    const BlockRun& run = pass.run(number);
    const FieldSpec& input = job_.program.fields[0];
    workspace.counts += host::load({blocks_, input.at(workspace.blocks.data(), run.firstBlock)},
                                   stageLoad(job_.input, pass, {number, number + 1}, staging));
    const std::size_t bytes = blockSize() * input.sampleBytes();
    StreamCopier()(static_cast<std::byte*>(blocks_.fields[0].data) + run.firstBlock * bytes,
                   workspace.blocks.data(), run.length * bytes);
  }

  void apply(const Stage& stage, const BlockRun& run, const std::vector<FieldRef>& fields) const {
    const StageArgs args = job_.argsOf(stage, blocks_, fields, run.firstBlock, run.length);
    std::visit([&](const auto& stencil) { host::run(stencil, args); }, stage.stencil);
  }

  /// Computes a run's results into the thread's own blocks, and stores them from there.
  void finish(const Pass& pass, int number) {
    const BlockRun& run = pass.run(number);
    if (!run.own || !run.used)
      return;
    std::byte* next = workspaces_[omp_get_thread_num()].blocks.data();
    std::vector<FieldRef> fields = blocks_.fields;
    for (std::size_t i = 0; i < fields.size(); ++i)
      if (const FieldSpec& field = job_.program.fields[i]; field.result >= 0) {
        fields[i] = field.at(next, run.firstBlock);
        next += runLength_ * blockSize() * field.sampleBytes();
      }
    for (const Stage& stage : job_.program.stages)
      if (job_.program.isFinal(stage))
        apply(stage, run, fields);
    forEachStoreTask(job_, pass, number, fields, [&](const StoreTask& task, const ResultTarget&) {
      host::store(task, job_.input.planar);
    });
  }

  const Job& job_;
  HostContext context_;
  int runLength_;
  std::vector<Workspace> workspaces_;
  std::shared_ptr<Grid> grid_ = std::make_shared<Grid>();
  PassFields blocks_;
};

} // namespace

JobReport CpuBackend::run(const Job& job) {
  const Program& program = job.program;
  const Occupancy occupancy(findUsedBlocks(job.input, job.threads, job.unusable), job.input,
                            program.spread);
  const Index3 reach = job.input.inBlocks(program.reach);
  const std::size_t gridBytes = job.input.blockSize() * program.sampleBytes(false);
  const std::size_t resultBytes = job.input.blockSize() * program.sampleBytes(true);
  const PassPlan plan(occupancy, reach,
                      std::max(static_cast<std::int64_t>(passBytes / gridBytes),
                               Extent3::at({}).grow(reach * Index3::filled(3)).count()));
  const auto runLength =
      static_cast<int>(std::max<std::size_t>(runBytes / std::max(gridBytes, resultBytes), 1));

  JobReport report;
  if (!blocks_ || blocks_->bytes() < plan.mostBlocks * gridBytes) {
    blocks_.reset();
    blocks_ = std::make_unique<HostMemory>(plan.mostBlocks * gridBytes);
  }
  HostJob work(job, blocks_->data(), plan, runLength);
  for (const Extent3& keys : plan.passes) {
    job.progress(report.passes / static_cast<double>(plan.passes.size()));
    const Pass pass(job.input, occupancy, keys, program.reach, runLength, job.threads);
    work.run(pass);
    report.blocks += pass.ownBlocks();
    ++report.passes;
  }
  report.loaded = work.counts();
  fillInvalidSamples(job, occupancy.used, report.loaded);
  return report;
}

} // namespace eddyline
