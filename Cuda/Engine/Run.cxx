#include "Engine/Run.h"

#include "Grid/Threads.h"
#include "Transfer/Occupancy.h"

#include <set>

namespace eddyline {
namespace {

void checkNames(const std::vector<ResultSpec>& specs) {
  std::set<std::string> names;
  for (const ResultSpec& spec : specs) {
    if (spec.name.empty())
      fail("A result has an empty array name. Give it a name.");
    if (!names.insert(spec.name).second)
      fail("Two results are both named '", spec.name, "'. Give each a name of its own.");
  }
}

} // namespace

Program makeProgram(const Operation& operation, const Domain& domain, const GridInput& grid) {
  Program program;
  program.addField({domain.components(), domain.computesInDouble(), -1});
  for (const ResultSpec& spec : operation.results(domain))
    program.addField({spec.components, spec.isDouble, static_cast<int>(program.fields.size()) - 1});
  program.reach = grid.toGrid(operation.reach());
  operation.addStages(grid, program);
  return program;
}

Run::Run(Engine& engine, Communicator& ranks, const std::vector<Leaf>& leaves, RunOptions options)
    : engine_(engine), ranks_(ranks), leaves_(leaves), options_(std::move(options)), node_(ranks),
      domain_(ranks, leaves, options_, node_.threads) {
  if (!domain_.warning().empty())
    report_.warnings.push_back(domain_.warning());
}

Backend* Run::openGpu() {
  if (options_.device == DeviceChoice::cpu)
    return nullptr;
  try {
    return &engine_.gpu(node_.rank, node_.ranks);
  } catch (const DeviceError& error) {
    if (options_.device == DeviceChoice::gpu)
      fail("Device is GPU, but none can be used. ", error.what(),
           " Set Device to Automatic or CPU.");
    report_.whyNoGpu = error.what();
    return nullptr;
  }
}

void Run::onBackend(const std::function<JobReport(Backend&)>& work) {
  const std::unique_lock turn = engine_.takeTurn();
  const auto use = [&](Backend& backend, bool& used) {
    report_.work += work(backend);
    report_.devices = {ranks_.size() > 1 ? text(node_.host, ": ", backend.name()) : backend.name()};
    used = true;
  };
  try {
    if (Backend* gpu = openGpu())
      return use(*gpu, report_.usedGpu);
  } catch (const DeviceError& error) {
    if (options_.device == DeviceChoice::gpu)
      fail(error.what(), " Free some GPU memory, or set Device to Automatic or CPU.");
    report_.whyNoGpu = error.what();
    report_.warnings.push_back(text(error.what(), " The run finished on the CPU."));
  }
  use(engine_.cpu(), report_.usedCpu);
}

std::vector<ResultTarget> Run::allocate(const std::vector<ResultSpec>& specs,
                                        const ReceiveResult& receive,
                                        std::vector<std::shared_ptr<HostMemory>>& memories) {
  // One allocation holds a result for all leaves, since pinning costs per allocation.
  const auto bytesOf = [&](const ResultSpec& spec, const Leaf& leaf) {
    const std::size_t bytes =
        leaf.samples().count() * FieldSpec{spec.components, spec.isDouble}.sampleBytes();
    return bytes == 0 ? 0 : ResultArray::headroom + roundUp(bytes, ResultArray::headroom);
  };
  std::vector<std::size_t> sizes;
  for (const ResultSpec& spec : specs) {
    sizes.push_back(0);
    for (const Leaf& leaf : leaves_)
      sizes.back() += bytesOf(spec, leaf);
  }
  memories = engine_.results().take(sizes);

  std::vector<ResultTarget> targets(specs.size());
  for (std::size_t result = 0; result < specs.size(); ++result) {
    std::byte* next = memories[result]->data() + ResultArray::headroom;
    for (const Leaf& leaf : leaves_)
      targets[result].leaves.push_back({std::exchange(next, next + bytesOf(specs[result], leaf))});
  }
  parallelFor(threads(), static_cast<std::int64_t>(leaves_.size()), [&](std::int64_t number) {
    const auto leaf = static_cast<int>(number);
    for (std::size_t result = 0; result < specs.size() && !leaves_[leaf].samples().empty();
         ++result)
      targets[result].leaves[leaf] =
          receive({specs[result], leaf, targets[result].tuples(leaf), memories[result]});
  });
  return targets;
}

void Run::apply(const Operation& operation, const ReceiveResult& receive) {
  std::vector<ResultSpec> specs;
  ranks_.together([&] {
    if (!domain_.lattices().empty())
      specs = operation.results(domain_);
    checkNames(specs);
  });
  if (specs.empty())
    return;
  const std::vector<GridInput> grids = domain_.makeGrids(operation.reach());

  ranks_.together([&] {
    if (grids.empty())
      return;
    std::vector<std::shared_ptr<HostMemory>> memories;
    std::vector<ResultTarget> targets = allocate(specs, receive, memories);
    onBackend([&](Backend& backend) {
      for (std::size_t result = 0; result < targets.size() && options_.pinResults; ++result)
        targets[result].pinned = backend.pin(*memories[result], threads());
      JobReport sum;
      for (std::size_t number = 0; number < grids.size(); ++number) {
        const Program program = makeProgram(operation, domain_, grids[number]);
        const auto progress = [&](double share) {
          options_.progress((static_cast<double>(number) + share) /
                            static_cast<double>(grids.size()));
        };
        const Job job{grids[number],        program, targets, options_.fill, threads(),
                      options_.memoryLimit, progress};
        const JobReport report = backend.run(job);
        if (report.loaded.shadowed != 0)
          fillShadowedSamples(job);
        sum += report;
      }
      return sum;
    });
  });
}

Report Run::finish() {
  report_.haloBytes = domain_.store().receivedBytes();
  report_.milliseconds =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
  return report_.overAllRanks(ranks_);
}

} // namespace eddyline
