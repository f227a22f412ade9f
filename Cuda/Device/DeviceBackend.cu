// Fits a job into the GPU's memory, and reuses what earlier jobs left there.
#include "Device/DeviceBackend.h"
#include "Device/Kernels.h"
#include "Device/Pipeline.cuh"
#include "Device/ResidentCache.h"
#include "Device/SpareFields.cuh"

namespace eddyline {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// How a job uses a budget of device memory.
struct MemoryPlan {
  std::size_t blockBytes; ///< All fields of one block, with its topology and mask.
  std::size_t fixedBytes;
  std::size_t stagingBytes;
  int stepBlocks;
  PassPlan passes;

  MemoryPlan(const Job& job, const Occupancy& occupancy, std::size_t budget)
      : blockBytes(job.input.blockSize() *
                       (job.program.sampleBytes(false) + job.program.sampleBytes(true)) +
                   job.input.blockSize() / 8 + Topology<3>::bytesPerBlock),
        fixedBytes(job.program.tables.size() + sizeof(LoadCounts)),
        stagingBytes(std::min(budget / 4, 2 * Pipeline::maxSlots * stepBytes(occupancy))),
        stepBlocks(static_cast<int>(
            std::max<std::size_t>(std::min(stepBytes(occupancy), budget / 64) / blockBytes, 1))),
        passes(occupancy, job.input.inBlocks(job.program.reach),
               (budget - std::min(budget, stagingBytes + fixedBytes)) / blockBytes) {}

  /// Large enough to fill the bus, and small enough that staging stays a small part of the job.
  std::size_t stepBytes(const Occupancy& occupancy) const {
    const std::size_t total = occupancy.all.count(occupancy.all.bounds()) * blockBytes;
    return std::clamp(total / 160, mebibyte, 7 * mebibyte + mebibyte / 4);
  }

  std::size_t gridBytes() const { return passes.mostBlocks * blockBytes + fixedBytes; }
};

class DeviceBackend : public Backend {
public:
  DeviceBackend(int device, int sharers)
      : context_(device), pipeline_(context_), sharers_(sharers) {
    device::checkKernelImage();
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "asking for the GPU's name");
    name_ = text(properties.name, " (", device, ")");
  }

  std::string name() const override { return name_; }
  void forget(std::uintptr_t identity) override { cache_.forget(identity); }
  std::size_t heldBytes() const override { return context_.allocatedBytes(); }

  bool pin(HostMemory& memory, int threads) override {
    check(cudaSetDevice(context_.device()), "choosing the GPU");
    return pinHostMemory(memory, context_.device(), threads);
  }

  JobReport run(const Job& job) override {
    check(cudaSetDevice(context_.device()), "choosing the GPU");
    ResidentFields resident = cache_.lookUp(job.input);
    ResidentField input;
    input.signature = signatureOf(job.input, job.program.fields[0]);
    findOccupancy(job, resident, input);
    if (input.grid)
      resident.clear();

    const std::size_t budget = budgetFor(job);
    const MemoryPlan plan(job, *input.occupancy, budget);
    refuseIfTooSmall(job, plan, budget);
    const bool onePass = plan.passes.passes.size() == 1;
    if (!onePass)
      input.grid = nullptr, input.values = nullptr, input.loaded = {};
    const std::size_t reused = input.grid ? input.grid->bytes() + input.values->bytes() : 0;
    const std::size_t room = budget - (plan.gridBytes() + plan.stagingBytes - reused);
    // What is held might all be of no use to this job, so it has to fit beside it.
    while (heldBytes() > room &&
           (pipeline_.releaseStaging() || spares_->clear() || cache_.dropLeastRecent())) {
    }
    if (heldBytes() > room)
      resident.clear();

    JobReport report;
    for (std::size_t number = 0; number < plan.passes.passes.size(); ++number) {
      report += runPass(job, plan, number, input, findPiecesIn(resident, job.input));
      report.passes = static_cast<int>(number) + 1;
    }
    fillUnusedBlocks(job, input.occupancy->used);
    return report;
  }

private:
  /// Gives `input` its occupancy, and its blocks too if a resident field was loaded just like it.
  static void findOccupancy(const Job& job, const ResidentFields& resident, ResidentField& input) {
    const auto twin = std::find_if(resident.begin(), resident.end(), [&](const auto& field) {
      return !input.signature.empty() && field->signature == input.signature;
    });
    input.occupancy = std::make_shared<Occupancy>(
        twin != resident.end() ? (*twin)->occupancy->used : findUsedBlocks(job.input, job.threads),
        job.input, job.program.spread);
    if (twin != resident.end() && (*twin)->occupancy->all == input.occupancy->all) {
      input.grid = (*twin)->grid;
      input.values = (*twin)->values;
      input.loaded = (*twin)->loaded;
    }
  }

  std::size_t budgetFor(const Job& job) const {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
    const std::size_t available = (free / sharers_ + heldBytes()) / 10 * 9;
    return job.memoryLimit > 0 ? std::min(job.memoryLimit, available) : available;
  }

  static void refuseIfTooSmall(const Job& job, const MemoryPlan& plan, std::size_t budget) {
    if (plan.gridBytes() + plan.stagingBytes <= budget)
      return;
    const std::size_t needed = ceilDiv(plan.gridBytes() / 3 * 4 + 4, mebibyte);
    if (budget == job.memoryLimit)
      fail("MemoryLimit is ", budget / mebibyte, " MiB, but the smallest pass needs ", needed,
           " MiB. Raise it, or set it to 0.");
    throw DeviceError(text("The GPU has ", budget / mebibyte,
                           " MiB to spare, but the smallest pass needs ", needed, " MiB."));
  }

  std::shared_ptr<DeviceGrid> makeGrid(const Job& job, const Pass& pass) {
    const std::size_t words = std::size_t{1} * pass.blocks() * job.input.blockSize() / 32;
    return std::make_shared<DeviceGrid>(
        DeviceGrid{pass.topology(context_), context_.allocate<std::uint32_t>(words)});
  }

  JobReport runPass(const Job& job, const MemoryPlan& plan, std::size_t number, ResidentField input,
                    FindResident findResident) {
    const Pass pass(job.input, *input.occupancy, plan.passes.passes[number], job.program.reach,
                    std::clamp(plan.stepBlocks / 4, 1, 128), job.threads);
    const bool loaded = input.grid != nullptr;
    if (!loaded)
      input.grid = makeGrid(job, pass);
    const Buffer<std::byte> tables = context_.upload(job.program.tables);
    const Buffer<LoadCounts> counts = context_.upload(std::vector{input.loaded});

    const double passCount = static_cast<double>(plan.passes.passes.size());
    PassOnDevice work{job,
                      pass,
                      {},
                      {},
                      loaded ? nullptr : counts.data(),
                      std::move(findResident),
                      [&](double share) { job.progress((number + share) / passCount); }};
    work.grid.topology = input.grid->topology.view();
    work.grid.valid = input.grid->valid.data();
    work.grid.tables = tables.data();
    std::vector<std::size_t> sizes;
    for (const FieldSpec& field : job.program.fields)
      sizes.push_back(field.sampleBytes() * pass.blocks() * job.input.blockSize());
    std::vector<std::shared_ptr<const Buffer<std::byte>>> values =
        spares_->take({sizes.begin() + 1, sizes.end()});
    values.insert(values.begin(), loaded ? input.values
                                         : std::make_shared<Buffer<std::byte>>(
                                               context_.allocate<std::byte>(sizes[0])));
    for (std::size_t field = 0; field < values.size(); ++field)
      work.fields.push_back(job.program.fields[field].at(values[field]->data()));

    JobReport report = pipeline_.run(work, plan.stepBlocks, plan.stagingBytes);
    report.loaded = context_.read(counts.data());
    report.blocks = pass.ownBlocks();
    report.deviceBytes += pass.blocks() * plan.blockBytes + plan.fixedBytes;
    input.loaded = report.loaded;
    if (passCount == 1)
      keep(job, input, values);
    return report;
  }

  /// Leaves the job's results and its input, which is likelier to be needed again, in the cache.
  void keep(const Job& job, const ResidentField& input,
            const std::vector<std::shared_ptr<const Buffer<std::byte>>>& values) {
    for (int number = static_cast<int>(values.size()) - 1; number >= 0; --number) {
      const FieldSpec& spec = job.program.fields[number];
      // Shadowed samples get their fill value on the host only.
      if (number > 0 && (spec.result < 0 || input.loaded.shadowed != 0))
        continue;
      auto field = std::make_shared<ResidentField>(
          ResidentField{input.grid,
                        input.occupancy,
                        job.input.planar,
                        values[number],
                        spec,
                        {},
                        number == 0 ? input.signature : std::vector<std::uint64_t>{},
                        number == 0 ? input.loaded : LoadCounts{}});
      for (const Patch& patch : job.input.patches)
        if (patch.leaf >= 0)
          field->add(patch, number == 0 ? patch.values
                                        : std::vector{job.results[spec.result].leaves[patch.leaf]});
      cache_.insert(std::move(field));
    }
  }

  DeviceContext context_;
  Pipeline pipeline_;
  std::shared_ptr<SpareFields> spares_ = std::make_shared<SpareFields>(context_);
  ResidentCache cache_;
  int sharers_;
  std::string name_;
};

} // namespace

std::unique_ptr<Backend> openDeviceBackend(int nodeRank, int nodeRanks) {
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "looking for a GPU and its driver");
  const int device = nodeRank % devices;
  return std::make_unique<DeviceBackend>(device, ceilDiv(nodeRanks - device, devices));
}

} // namespace eddyline
