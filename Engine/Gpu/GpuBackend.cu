// Fits a job into the GPU's memory, and reuses what earlier jobs left there.
#include "Gpu/GpuBackend.h"
#include "Gpu/Instances.cuh"
#include "Gpu/Kernels.h"
#include "Plan/MemoryPlan.h"
#include "Gpu/Pipeline.cuh"
#include "Plan/ResidentCache.h"
#include "Platform/Pool.h"

namespace eddyline {
namespace {

using FieldMemory = std::shared_ptr<const Buffer<std::byte>>;
using FieldPool = Pool<Buffer<std::byte>>;

/// What a job has on the device.
struct JobMemory {
  std::shared_ptr<const Occupancy> occupancy;
  /// A field of an earlier job that is this one's input, block for block.
  std::shared_ptr<const ResidentField> twin;
  std::vector<FieldMemory> fields;
  std::shared_ptr<const DeviceGrid> grid;
  Buffer<std::byte> tables;
};

class GpuBackend : public Backend {
public:
  GpuBackend(int device, int sharers)
      : context_(device), pipeline_(context_), sharers_(sharers) {
    device::checkKernelImage();
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "asking for the GPU's name");
    name_ = text(properties.name, " (", device, ")");
  }

  std::string name() const override { return name_; }
  bool isGpu() const override { return true; }
  void forget(std::uintptr_t identity) override { cache_.forget(identity); }
  std::size_t heldBytes() const override { return context_.allocatedBytes(); }

  bool pin(HostMemory& memory, int threads) override {
    context_.choose();
    return pinHostMemory(memory, context_.device(), threads);
  }

  std::unique_ptr<Contourer> contourer(const ContourSetup& setup, const PassFields& pass) override {
    return makeContourer(context_, setup, pass);
  }

  std::unique_ptr<GapSolver> gapSolver(const GapProblem& problem) override {
    context_.choose();
    const std::size_t budget = budgetFor(problem.memoryLimit);
    if (problem.solverBytes() > budget)
      throw DeviceError(text("Filling these gaps needs ", ceilDiv(problem.solverBytes(), mebibyte),
                             " MiB of GPU memory at once, and ",
                             budget == problem.memoryLimit ? "MemoryLimit is " : "the GPU has ",
                             budget / mebibyte, " MiB."));
    shrinkTo(budget - problem.solverBytes());
    return makeGapSolver(context_, problem);
  }

  JobReport run(const Job& job) override {
    context_.choose();
    ResidentFields resident = cache_.lookUp(job.input);
    const std::vector<std::uint64_t> signature = signatureOf(job.input, job.program.fields[0]);
    const auto memory = std::make_shared<JobMemory>(recognise(job, signature, resident));

    const std::size_t budget = budgetFor(job.memoryLimit);
    const MemoryPlan plan(job, *memory->occupancy, budget, Pipeline::maxSlots);
    const auto passes = static_cast<int>(plan.passes.passes.size());
    if (passes != 1)
      memory->twin = nullptr;
    if (memory->twin)
      resident.clear();
    const std::size_t reused =
        memory->twin ? memory->twin->grid->bytes() + memory->twin->values->bytes() : 0;
    // What is held might all be of no use to this job, so it has to fit beside it.
    if (!shrinkTo(budget - (plan.gridBytes() + plan.stagingBytes - reused)))
      resident.clear();
    allocate(job, plan, *memory);

    JobReport report;
    for (int number = 0; number < passes; ++number)
      report += runPass(job, plan, number, memory, findPiecesIn(resident, job.input));
    report.passes = passes;
    if (passes == 1)
      keep(job, *memory, signature, report.loaded);
    fillInvalidSamples(job, memory->occupancy->used, report.loaded);
    return report;
  }

private:
  static JobMemory recognise(const Job& job, const std::vector<std::uint64_t>& signature,
                             const ResidentFields& resident) {
    const auto found = std::find_if(resident.begin(), resident.end(), [&](const auto& field) {
      return !signature.empty() && field->signature == signature;
    });
    JobMemory memory;
    memory.occupancy = std::make_shared<Occupancy>(found != resident.end()
                                                       ? (*found)->occupancy->used
                                                       : findUsedBlocks(job.input, job.threads),
                                                   job.input, job.program.spread);
    if (found != resident.end() && (*found)->occupancy->all == memory.occupancy->all)
      memory.twin = *found;
    return memory;
  }

  std::size_t budgetFor(std::size_t limit) const {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
    const std::size_t available = (free / sharers_ + heldBytes()) / 10 * 9;
    return limit > 0 ? std::min(limit, available) : available;
  }

  /// Drops what is kept between jobs until at most `bytes` are held. Returns whether they are.
  bool shrinkTo(std::size_t bytes) {
    while (heldBytes() > bytes &&
           (pipeline_.releaseStaging() || spares_->clear() > 0 || cache_.dropLeastRecent())) {
    }
    return heldBytes() <= bytes;
  }

  /// For the largest pass; the others use the same.
  void allocate(const Job& job, const MemoryPlan& plan, JobMemory& memory) {
    std::vector<FieldPool::Request> requests;
    for (const FieldSpec& field : job.program.fields) {
      const std::size_t bytes =
          field.sampleBytes() * plan.passes.mostBlocks * job.input.blockSize();
      requests.push_back({bytes, bytes, bytes});
    }
    const auto others = spares_->take({requests.begin() + 1, requests.end()});
    memory.fields = {memory.twin ? memory.twin->values
                                 : std::make_shared<Buffer<std::byte>>(
                                       context_.allocate<std::byte>(requests[0].wanted))};
    memory.fields.insert(memory.fields.end(), others.begin(), others.end());
    memory.tables = context_.upload(job.program.tables);
  }

  JobReport runPass(const Job& job, const MemoryPlan& plan, int number,
                    const std::shared_ptr<JobMemory>& memory, FindResident findResident) {
    const Pass pass(job.input, *memory->occupancy, plan.passes.passes[number], job.program.reach,
                    std::clamp(plan.stepBlocks / 4, 1, 128), job.threads);
    const std::size_t words = std::size_t{1} * pass.blocks() * job.input.blockSize() / 32;
    memory->grid = nullptr;
    memory->grid = memory->twin
                       ? memory->twin->grid
                       : std::make_shared<DeviceGrid>(DeviceGrid{
                             pass.topology(context_), context_.allocate<std::uint32_t>(2 * words)});
    const Buffer<LoadCounts> counts =
        context_.upload(std::vector{memory->twin ? memory->twin->loaded : LoadCounts{}});

    const auto passes = static_cast<double>(plan.passes.passes.size());
    std::uint32_t* const masks = memory->grid->masks.data();
    PassFields blocks{
        {memory->grid->topology.view(), masks, masks + words, nullptr, job.input.planar},
        {},
        memory->tables.data(),
        passes == 1,
        memory};
    for (std::size_t field = 0; field < memory->fields.size(); ++field)
      blocks.fields.push_back(job.program.fields[field].at(memory->fields[field]->data()));

    JobReport report = pipeline_.run(
        {job, pass, blocks, memory->twin ? nullptr : counts.data(), std::move(findResident),
         [&](double share) { job.progress((number + share) / passes); }},
        plan.stepBlocks, plan.stagingBytes);
    report.loaded = context_.read(counts.data());
    report.blocks = pass.ownBlocks();
    report.deviceBytes += plan.gridBytes();
    if (job.inspect)
      job.inspect(blocks);
    return report;
  }

  /// Leaves the job's results and its input, which is likelier to be needed again, in the cache.
  void keep(const Job& job, const JobMemory& memory, const std::vector<std::uint64_t>& signature,
            LoadCounts loaded) {
    for (int number = static_cast<int>(memory.fields.size()) - 1; number >= 0; --number) {
      const FieldSpec& spec = job.program.fields[number];
      // Shadowed samples get their fill value on the host only.
      if (number > 0 && (spec.result < 0 || loaded.shadowed != 0))
        continue;
      auto field = std::make_shared<ResidentField>(
          ResidentField{memory.grid,
                        memory.occupancy,
                        job.input.planar,
                        memory.fields[number],
                        spec,
                        {},
                        number == 0 ? signature : std::vector<std::uint64_t>{},
                        number == 0 ? loaded : LoadCounts{}});
      for (const Patch& patch : job.input.patches)
        if (patch.leaf >= 0)
          field->add(patch, number == 0 ? patch.values
                                        : std::vector{job.results[spec.result].leaves[patch.leaf]});
      cache_.insert(std::move(field));
    }
  }

  DeviceContext context_;
  Pipeline pipeline_;
  std::shared_ptr<FieldPool> spares_ =
      std::make_shared<FieldPool>([context = context_](std::size_t bytes) {
        return std::make_unique<Buffer<std::byte>>(context.allocate<std::byte>(bytes));
      });
  ResidentCache cache_;
  int sharers_;
  std::string name_;
};

} // namespace

std::unique_ptr<Backend> openGpuBackend(int nodeRank, int nodeRanks) {
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "looking for a GPU and its driver");
  const int device = nodeRank % devices;
  return std::make_unique<GpuBackend>(device, ceilDiv(nodeRanks - device, devices));
}

} // namespace eddyline
