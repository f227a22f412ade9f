// Fits a job into the GPU's memory, and reuses what earlier jobs left there.
#include "Gpu/DenseJobs.cuh"
#include "Gpu/GpuBackend.h"
#include "Gpu/Kernels.h"
#include "Gpu/ListedArrays.cuh"
#include "Gpu/Pipeline.cuh"
#include "Plan/MemoryPlan.h"
#include "Plan/ResidentCache.h"
#include "Platform/CallersGpu.h"
#include "Platform/Hashes.h"

namespace eddyline {
namespace {

/// What a job has on the device.
struct JobMemory {
  std::shared_ptr<const Occupancy> occupancy;
  /// The resident inputs of an earlier job, if they equal this job's inputs block for block.
  std::shared_ptr<const Resident> loaded;
  BlockGrid<3> grid;
  Buffer<std::byte> tables;
  Buffer<Extremes> extremes;
  ListedArrays::Kept kept; ///< A later sink may get the pass again, with its graph.
};

class GpuBackend : public Backend {
public:
  explicit GpuBackend(GpuShare share)
      : context_(share.device), pipeline_(context_), callers_(context_), uploads_(context_),
        dense_(context_, spares_), sharers_(share.sharers) {
    device::checkKernelImage();
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, share.device), "asking for the GPU's name");
    totalBytes_ = properties.totalGlobalMem;
    name_ = text(properties.name, " (", share.device, ")");
  }

  std::string name() const override { return name_; }
  bool isGpu() const override { return true; }
  AnyContext context() const override { return &context_; }
  void forget(std::uintptr_t identity) override {
    const CallersGpu callers;
    cache_.forget(identity);
  }
  std::size_t heldBytes() const override { return context_.allocatedBytes(); }
  std::size_t takePeakBytes() override { return context_.takePeakBytes(); }

  void begin(int /*threads*/, std::size_t memoryLimit) override {
    context_.choose();
    limit_ = memoryLimit;
    context_.keepReleased(limit_ > 0 ? 0 : totalBytes_ / 12 / sharers_);
    if (limit_ > 0)
      shrinkTo(limit_);
    takePeakBytes();
  }

  bool pin(HostMemory& memory, int threads) override {
    context_.choose();
    return pinHostMemory(memory, context_.device(), threads);
  }

  std::vector<std::shared_ptr<std::byte>>
  takeResults(const std::vector<PoolRequest>& requests) override {
    try {
      return callers_.takeResults(requests);
    } catch (const DeviceError&) {
      shrinkTo(0); // What is kept between jobs may be in the way.
      return callers_.takeResults(requests);
    }
  }
  void upload(std::byte* to, const std::byte* from, std::size_t bytes) override {
    context_.copy(to, from, bytes);
    context_.synchronise();
  }
  void waitFor(void* stream) override { callers_.waitFor(stream); }

  void makeRoom(std::size_t bytes, const char* purpose) override {
    const std::size_t budget = findBudget();
    if (bytes > budget || !shrinkTo(budget - bytes))
      throw DeviceError(
          text(purpose, " needs ", ceilDiv(bytes, mebibyte), " MiB of GPU memory at once, and ",
               budget == limit_ ? "MemoryLimit is " : "the GPU has ", budget / mebibyte, " MiB."));
  }

  JobReport run(const Job& job) override {
    if (job.onGpu)
      return runOnCallersArrays(job);
    ListedArrays listed(job, uploads_,
                        [&](std::size_t bytes) { makeRoom(bytes, "A mesh with its arrays"); });
    Residents residents = cache_.lookUp(job.grid());
    const std::vector<std::uint64_t> signature = signatureOf(job.program);
    const auto memory = std::make_shared<JobMemory>(recognise(job, signature, residents));

    memory->kept = listed.kept();
    const std::size_t budget = findBudget();
    const MemoryPlan plan(job.program, *memory->occupancy, budget,
                          budget == limit_ && !job.grid().graph, Pipeline::maxSlots,
                          listed.bytes());
    const auto passes = static_cast<int>(plan.passes.passes.size());
    if (passes != 1)
      memory->loaded = nullptr;
    if (memory->loaded)
      residents.clear();
    const std::size_t reused = job.program.heldBytes + listed.bytes() +
                               (memory->loaded ? memory->loaded->grid.bytes() : 0);
    // Makes room for the whole job beside what is cached. If that fails, the job also lets go of
    // the cached arrays that it would have read.
    if (!shrinkTo(budget - (plan.gridBytes() + plan.stagingBytes - reused)))
      residents.clear();
    allocate(job.program, plan, !signature.empty(), *memory);

    if (job.extremes != nullptr)
      memory->extremes = context_.upload(*job.extremes);

    JobReport report;
    for (int number = 0; number < passes; ++number)
      report += runPass(job, plan, number, memory, findSegmentsIn(residents, job.grid()), listed);
    if (job.extremes != nullptr) {
      context_.copy(job.extremes->data(), memory->extremes.data(), memory->extremes.size());
      context_.synchronise();
    }
    report += listed.download();
    report.passes = passes;
    if (passes == 1)
      cache_.keep(job, memory->grid, memory->occupancy, signature, report.loaded);
    fillInvalidSamples(job, memory->occupancy->used, report.loaded);
    return report;
  }

private:
  JobReport runOnCallersArrays(const Job& job) {
    const CallersPatches patches = callers_.patchesOf(
        job.grid(), [&](std::size_t bytes) { makeRoom(bytes, "A copy of the points"); });
    std::optional<JobReport> report = dense_.runInPlace(job, patches, [&](std::size_t bytes) {
      if (limit_ == 0 && bytes < totalBytes_ / 1024) // Asking for the free memory takes longer.
        return true;
      const std::size_t budget = findBudget();
      return bytes <= budget && shrinkTo(budget - bytes);
    });
    if (!report)
      report = runDensePasses(job, patches);
    report->uploadedBytes = static_cast<std::int64_t>(patches.uploadedBytes);
    return *report;
  }

  JobReport runDensePasses(const Job& job, const CallersPatches& patches) {
    const auto memory = std::make_shared<JobMemory>(JobMemory{dense_.occupancyOf(job.program)});
    const std::size_t budget = findBudget(), left = budget - std::min(budget, patches.bytes());
    const MemoryPlan plan(job.program, *memory->occupancy, left, budget == limit_, 0);
    shrinkTo(budget - (plan.gridBytes() - job.program.heldBytes));
    allocate(job.program, plan, false, *memory);
    JobReport report;
    const std::vector<Extent3>& passes = plan.passes.passes;
    for (const Extent3& keys : passes) {
      job.progress(report.passes++ / static_cast<double>(passes.size()));
      renewBlocks(*memory, [&] { return dense_.makeGrid(job.program, keys); });
      const Buffer<LoadCounts> counts = context_.allocate<LoadCounts>(1);
      context_.clear(counts.data(), 1);
      const PassFields blocks = fieldsOf(job, plan, keys, memory, counts);
      dense_.runPass(job, patches, blocks, counts.data());
      report.loaded += context_.read(counts.data());
      report.blocks += keys.count();
      if (job.consume)
        job.consume(blocks);
    }
    report.deviceBytes = static_cast<std::int64_t>(plan.gridBytes());
    return report;
  }

  /// Frees the blocks of the last pass before `make()` gives the next, and keeps the fields.
  template <class F>
  static void renewBlocks(JobMemory& memory, F make) {
    auto fields = std::exchange(memory.grid, {}).fields;
    memory.grid = make();
    memory.grid.fields = std::move(fields);
  }

  PassFields fieldsOf(const Job& job, const MemoryPlan& plan, const Extent3& ownKeys,
                      const std::shared_ptr<JobMemory>& memory, const Buffer<LoadCounts>& counts,
                      const GraphView& graph = {}) const {
    return {job.program.viewOf(memory->grid, ownKeys, memory->tables.data(),
                               &counts.data()->degenerate, graph),
            memory->grid.fieldViews(), &context_, plan.passes.passes.size() == 1, memory};
  }

  /// As findUsedBlocks(). Those of listed patches do not depend on values, and so are kept.
  BlockSet usedBlocks(const Job& job) {
    std::uint64_t key = job.grid().planar;
    for (const Patch& patch : job.grid().patches) {
      if (!patch.listing)
        return findUsedBlocks(job.program, job.threads);
      key = hashOf(key, patch.listing->samples.print(), hashOf(patch.origin), hashOf(patch.axes),
                   hashOf(patch.extent.lo), hashOf(patch.extent.hi));
    }
    const std::shared_ptr<const BlockSet> known = listedBlocks_.find(key);
    return known ? *known : *listedBlocks_.put(key, findUsedBlocks(job.program, job.threads));
  }

  JobMemory recognise(const Job& job, const std::vector<std::uint64_t>& signature,
                      const Residents& residents) {
    const auto found = std::find_if(residents.begin(), residents.end(), [&](const auto& resident) {
      return !signature.empty() && resident->signature == signature;
    });
    JobMemory memory;
    memory.occupancy = std::make_shared<Occupancy>(
        found != residents.end() ? (*found)->occupancy->used : usedBlocks(job), job.program);
    if (found != residents.end() && (*found)->occupancy->all == memory.occupancy->all)
      memory.loaded = *found;
    return memory;
  }

  std::size_t findBudget() const {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
    const std::size_t available = (free / sharers_ + heldBytes()) / 10 * 9;
    return limit_ > 0 ? std::min(limit_, available) : available;
  }

  /// Frees what is kept between jobs until at most `bytes` are held. Returns whether that worked.
  bool shrinkTo(std::size_t bytes) {
    while (heldBytes() > bytes &&
           (pipeline_.releaseStaging() || spares_->clear() > 0 || cache_.dropLeastRecent() ||
            callers_.releasePoints() || uploads_.release())) {
    }
    return heldBytes() <= bytes;
  }

  /// Allocates the fields for the largest pass, and the other passes reuse them. Inputs that the
  /// cache may keep are freed with the caller's arrays, and so do not come from the pool.
  void allocate(const Program& program, const MemoryPlan& plan, bool keepsInputs,
                JobMemory& memory) {
    const std::size_t samples = plan.passes.mostBlocks * program.grid.blockSize();
    const FieldSpec* const specs = program.fields.data();
    const int own = keepsInputs ? program.inputs() : 0;
    const auto others = takeFields(*spares_, specs + own, specs + program.fields.size(), samples);
    if (memory.loaded)
      memory.grid = memory.loaded->grid;
    for (int input = 0; input < own && !memory.loaded; ++input)
      memory.grid.addField(context_, specs[input], samples);
    memory.grid.fields.insert(memory.grid.fields.end(), others.begin(), others.end());
    memory.tables = context_.upload(program.tables);
  }

  JobReport runPass(const Job& job, const MemoryPlan& plan, int number,
                    const std::shared_ptr<JobMemory>& memory, FindResident findResident,
                    ListedArrays& listed) {
    Pass pass(job.program, *memory->occupancy, plan.passes.passes[number], plan.stripLength());
    if (!memory->loaded)
      renewBlocks(*memory, [&] { return pass.makeGrid(context_); });
    const Buffer<LoadCounts> counts =
        context_.upload(std::vector{memory->loaded ? memory->loaded->loaded : LoadCounts{}});

    const auto passes = static_cast<double>(plan.passes.passes.size());
    const PassFields blocks =
        fieldsOf(job, plan, plan.passes.passes[number], memory, counts, listed.graph());
    if (memory->loaded) // An earlier job's sweeps may have taken samples out of `sound`.
      context_.copy(blocks.sound, blocks.valid, pass.blocks() * (job.grid().blockSize() / 32UL));
    JobReport report;
    if (listed.loadsAtOnce()) {
      job.progress(number / passes);
      listed.loadAndSweep(blocks, counts.data());
    } else {
      pass.findPatches(job.threads);
      report = pipeline_.run({job, pass, blocks, memory->loaded ? nullptr : counts.data(),
                              memory->extremes.data(), std::move(findResident), listed.segments(),
                              [&](double share) { job.progress((number + share) / passes); }},
                             plan.roundBlocks, plan.stagingBytes);
    }
    listed.store(blocks);
    report.loaded = context_.read(counts.data());
    report.blocks = pass.ownBlocks();
    report.deviceBytes += plan.gridBytes();
    if (job.consume)
      job.consume(blocks);
    return report;
  }

  DeviceContext context_;
  Pipeline pipeline_;
  CallersArrays callers_;
  ListedUploads uploads_;
  Recent<BlockSet> listedBlocks_{4};
  std::shared_ptr<FieldPool> spares_ =
      std::make_shared<FieldPool>([context = context_](std::size_t bytes) {
        return std::make_unique<Buffer<std::byte>>(context.allocate<std::byte>(bytes));
      });
  DenseJobs dense_;
  ResidentCache cache_;
  int sharers_;
  std::string name_;
  std::size_t totalBytes_ = 0, limit_ = 0;
};

} // namespace

std::vector<GpuUuid> visibleGpus() {
  static const std::vector<GpuUuid> once = [] {
    std::vector<GpuUuid> all;
    for (cudaDeviceProp gpu{}; cudaGetDeviceProperties(&gpu, all.size()) == cudaSuccess;)
      all.push_back(bitCast<GpuUuid>(gpu.uuid));
    cudaGetLastError();
    return all;
  }();
  return once;
}

std::unique_ptr<Backend> openGpuBackend(GpuShare share) {
  int driver = 0;
  int devices = 0;
  cudaDriverGetVersion(&driver);
  const cudaError_t status = cudaGetDeviceCount(&devices);
  try {
    check(status, "looking for a GPU");
    return std::make_unique<GpuBackend>(share);
  } catch (const DeviceError& error) {
    throw DeviceError(whyNoGpu(driver, CUDART_VERSION, status == cudaErrorNoDevice, error.what()));
  }
}

} // namespace eddyline
