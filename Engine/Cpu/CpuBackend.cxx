#include "Cpu/CpuBackend.h"

#include "Cpu/Kernels.h"
#include "Domain/Unstructured/MeshGraph.h"
#include "Plan/Borders/Interpolation.h"
#include "Platform/StreamCopy.h"

namespace eddyline {
namespace {

/// The blocks of one pass take this much memory, unless a wide stencil would then spend most of its
/// time on their halos.
constexpr std::size_t passBytes = std::size_t{96} << 20;
/// A strip takes this much memory, so that its blocks and results stay in the core's own cache.
constexpr std::size_t stripBytes = std::size_t{256} << 10;

/// A sweep runs on the thread that has its strip.
const HostContext oneThread(1);

/// What one thread keeps from strip to strip.
struct alignas(64) Workspace {
  std::vector<std::byte> staging;
  Buffer<std::byte> blocks; ///< One strip's blocks: its input while loading, later its results.
  LoadCounts counts;
};

/// Takes one pass through the program.
struct PassRunner {
  const Job& job;
  const Pass& pass;
  const PassFields& blocks;
  std::vector<Workspace>& workspaces;

  void run() const {
    forEachStrip([&](int strip, Workspace& workspace) { load(strip, workspace); });
    for (const Stage& stage : job.program.stages)
      if (!job.program.writesResults(stage))
        forEachStrip([&](int number, Workspace&) {
          // The sink may read any block. Later stages read only blocks near the pass's own.
          const Strip& strip = pass.strip(number);
          const Extent3 read = stage.spreads
                                   ? blocks.ownKeys.grow(job.program.blocksReadAfter(stage))
                                   : strip.keys();
          if (!read.intersect(strip.keys()).empty())
            sweep(stage, strip, blocks.fields);
        });
    if (!job.results.empty())
      forEachStrip([&](int strip, Workspace& workspace) { finish(strip, workspace); });
  }

  template <class F>
  void forEachStrip(F visit) const {
    parallelForSeats(job.threads, pass.stripCount(), [&](std::int64_t strip, int seat) {
      Heartbeat::beat(); // A strip of a wide median takes long.
      visit(static_cast<int>(strip), workspaces[seat]);
    });
  }

  void load(int number, Workspace& workspace) const {
    const auto pack = [&](Staging& staging) {
      staging.inPlace = true;
      return packLoad(job.program, pass, {number, number + 1}, blocks.fields, staging);
    };
    Staging measure;
    pack(measure);
    workspace.staging.resize(std::max(workspace.staging.size(), measure.used()));
    Staging staging(workspace.staging.data(), workspace.staging.data());

    const Strip& strip = pass.strip(number);
    const FieldSpec& input = job.program.fields[0];
    workspace.counts += host::load(
        {blocks, input.at(workspace.blocks.data(), strip.firstBlock), job.program.unusable},
        pack(staging));
    const std::size_t bytes = job.grid().blockSize() * input.sampleBytes();
    StreamCopier()(static_cast<std::byte*>(blocks.fields[0].data) + strip.firstBlock * bytes,
                   workspace.blocks.data(), strip.length * bytes);
  }

  void sweep(const Stage& stage, const Strip& strip, const std::vector<FieldRef>& fields) const {
    job.sweep(stage, &oneThread, blocks, fields, strip.firstBlock, strip.length);
  }

  /// Computes a strip's results into the thread's own blocks, and stores them from there.
  void finish(int number, Workspace& workspace) const {
    const Strip& strip = pass.strip(number);
    if (!strip.own || !strip.used)
      return;
    std::byte* next = workspace.blocks.data();
    std::vector<FieldRef> fields = blocks.fields;
    for (std::size_t i = 0; i < fields.size(); ++i)
      if (const FieldSpec& field = job.program.fields[i]; field.result >= 0) {
        fields[i] = field.at(next, strip.firstBlock);
        next += strip.length * job.grid().blockSize() * field.sampleBytes();
      }
    for (const Stage& stage : job.program.stages)
      if (job.program.writesResults(stage))
        sweep(stage, strip, fields);
    forEachStoreTask(job, pass, number, fields, [&](const StoreTask& task, const ResultTarget&) {
      host::store(task, job.grid().planar,
                  job.extremes != nullptr ? job.extremes->data() : nullptr);
    });
    pass.forEachSegment(number, [&](const Patch& patch, const Extent3&) {
      if (patch.listing && patch.leaf >= 0)
        host::scatter(job, patch, strip, fields);
    });
  }
};

} // namespace

CpuBackend::CpuBackend()
    : spares_(std::make_shared<FieldPool>([](std::size_t bytes) {
        const auto memory = std::make_shared<HostMemory>(bytes);
        return std::make_unique<Buffer<std::byte>>(memory->data(), bytes, [memory](void*) {});
      })) {}

JobReport CpuBackend::run(const Job& job) {
  const Program& program = job.program;
  const std::size_t blockSize = job.grid().blockSize();
  for (const std::shared_ptr<Borders>& borders : job.grid().borders)
    fillOnHost(*borders, job.threads);
  const Occupancy occupancy(findUsedBlocks(program, job.threads), program);
  const Index3 reach = job.grid().inBlocks(program.reach());
  const std::size_t gridBytes = blockSize * program.sampleBytes(false);
  const std::size_t resultBytes = blockSize * program.sampleBytes(true);
  const PassPlan plan(occupancy, reach,
                      std::max(double{passBytes} / gridBytes,
                               (6.0 * reach[0] + 1) * (6.0 * reach[1] + 1) * (6.0 * reach[2] + 1)));
  const std::size_t stripLength =
      std::max<std::size_t>(stripBytes / std::max(gridBytes, resultBytes), 1);

  std::vector<Workspace> workspaces(job.threads);
  for (Workspace& workspace : workspaces)
    workspace.blocks = context_.allocate<std::byte>(stripLength * std::max(gridBytes, resultBytes));
  std::vector<FieldSpec> inMemory = program.fields;
  for (FieldSpec& field : inMemory) // Results exist only in the workspaces.
    field.components = field.result < 0 ? field.components : 0;
  const auto fields = takeFields(*spares_, inMemory.data(), inMemory.data() + inMemory.size(),
                                 plan.mostBlocks * blockSize, 1024);

  const GraphView graph = job.grid().graph
                              ? job.grid().graph->onHost(program.computesInDouble(), job.threads)
                              : GraphView{};
  JobReport report;
  for (const Extent3& keys : plan.passes) {
    job.progress(report.passes++ / static_cast<double>(plan.passes.size()));
    const Pass pass(program, occupancy, keys, static_cast<int>(stripLength), job.threads);
    const auto grid = std::make_shared<BlockGrid<3>>(pass.makeGrid(context_));
    grid->fields = fields;
    const PassFields blocks{
        program.viewOf(*grid, keys, program.tables.data(), &report.loaded.degenerate, graph),
        grid->fieldViews(), &context_, plan.passes.size() == 1, grid};
    PassRunner{job, pass, blocks, workspaces}.run();
    if (job.consume)
      job.consume(blocks);
    report.blocks += pass.ownBlocks();
  }
  for (const Workspace& workspace : workspaces)
    report.loaded += workspace.counts;
  fillInvalidSamples(job, occupancy.used, report.loaded);
  return report;
}

} // namespace eddyline
