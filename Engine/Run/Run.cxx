#include "Run/Run.h"

#include "Grid/Threads.h"

#include <set>

namespace eddyline {

void checkNames(const std::vector<ResultSpec>& specs) {
  std::set<std::string> names;
  for (const ResultSpec& spec : specs) {
    if (spec.name.empty())
      fail("A result has an empty array name. Give it a name.");
    if (!names.insert(spec.name).second)
      fail("Two results are both named '", spec.name, "'. Give each a name of its own.");
  }
}

Run::Run(Engine& engine, Communicator& ranks, NodeShare node, const std::vector<Leaf>& leaves,
         RunOptions options)
    : engine_(engine), ranks_(ranks), leaves_(leaves), options_(std::move(options)),
      node_(std::move(node)), domain_(ranks, leaves, options_, node_.threads) {
  if (!domain_.warning().empty())
    warn(domain_.warning());
}

Backend& Run::backend() {
  try {
    if (backend_ == nullptr)
      backend_ = options_.device == DeviceChoice::cpu ? &engine_.cpu()
                                                      : &engine_.gpu(node_.rank, node_.ranks);
  } catch (const DeviceError& error) {
    if (options_.device == DeviceChoice::gpu)
      fail("Device is GPU, but none can be used. ", error.what(),
           " Set Device to Automatic or CPU.");
    report_.whyNoGpu = error.what();
    backend_ = &engine_.cpu();
  }
  return *backend_;
}

void Run::attempt(const std::function<JobReport()>& work) {
  ranks_.checkpoint(); // A rank that has failed before takes no part in deciding to try again.
  const std::unique_lock turn = engine_.takeTurn();
  for (bool done = false; !done;) {
    bool gpuFailed = false;
    try {
      ranks_.together([&] {
        try {
          report_.work = work();
        } catch (const DeviceError& error) {
          if (options_.device == DeviceChoice::gpu)
            fail(error.what(), " Free some GPU memory, or set Device to Automatic or CPU.");
          gpuFailed = backend_ != nullptr && backend_->isGpu();
          backend_ = &engine_.cpu();
          report_.whyNoGpu = error.what();
          warn(text(error.what(), " The run finished on the CPU."));
          throw;
        }
      });
      done = true;
    } catch (const SharedError&) {
      if (!ranks_.combine(gpuFailed, std::logical_or<>{}))
        throw;
    }
  }
}

std::vector<ResultTarget> Run::allocate(const std::vector<ResultSpec>& specs,
                                        const ReceiveResult& receive) {
  // One allocation holds a result for all leaves, since pinning costs per allocation.
  const auto bytesOf = [&](const ResultSpec& spec, const Leaf& leaf) {
    return roundUp(leaf.samples().count() * spec.tupleBytes(), ResultArray::alignment);
  };
  std::vector<ResultPool::Request> requests;
  for (const ResultSpec& spec : specs) {
    std::size_t bytes = 0;
    for (const Leaf& leaf : leaves_)
      bytes += bytesOf(spec, leaf);
    requests.push_back({bytes, bytes, bytes + bytes / 8});
  }

  std::vector<ResultTarget> targets;
  for (const std::shared_ptr<HostMemory>& memory : engine_.results().take(requests)) {
    const ResultSpec& spec = specs[targets.size()];
    targets.push_back({{}, memory});
    std::byte* next = memory->data();
    for (const Leaf& leaf : leaves_)
      targets.back().leaves.push_back({std::exchange(next, next + bytesOf(spec, leaf))});
  }
  parallelFor(threads(), static_cast<std::int64_t>(leaves_.size()), [&](std::int64_t number) {
    const auto leaf = static_cast<int>(number);
    const std::int64_t tuples = leaves_[leaf].samples().count();
    for (std::size_t result = 0; result < specs.size() && tuples > 0; ++result)
      targets[result].leaves[leaf] = receive(
          leaf, {specs[result], tuples, targets[result].tuples(leaf), targets[result].memory});
  });
  return targets;
}

Job Run::makeJob(const PatchSet& input, const Program& program,
                 const std::vector<ResultTarget>& targets, double done, double share) const {
  return {input,
          program,
          targets,
          options_.fill,
          threads(),
          options_.memoryLimit,
          [this, done, share](double part) { options_.progress(done + part * share); }};
}

void Run::apply(const Operation& operation, const ReceiveResult& receive) {
  if (domain_.lattices().empty())
    return;
  const Index3 reach = operation.reach(domain_);
  const std::vector<ResultSpec> specs = operation.results(domain_);
  checkNames(specs);
  if (specs.empty())
    return;
  std::vector<GridInput> grids = domain_.makeGrids(reach);
  grids.erase(std::remove_if(grids.begin(), grids.end(),
                             [](const GridInput& grid) { return grid.patches.empty(); }),
              grids.end());

  std::vector<ResultTarget> targets;
  attempt([&] {
    if (targets.empty() && !grids.empty())
      targets = allocate(specs, receive);
    for (ResultTarget& target : targets)
      target.pinned = options_.pinResults && backend().pin(*target.memory, threads());
    JobReport sum;
    const double share = 1 / static_cast<double>(grids.size());
    for (std::size_t number = 0; number < grids.size(); ++number)
      sum += backend().run(makeJob(grids[number], operation.program(domain_, grids[number], specs),
                                   targets, number * share, share));
    return sum;
  });
}

Report Run::finish() {
  if (backend_ != nullptr) {
    report_.usedGpu = backend_->isGpu();
    report_.usedCpu = !report_.usedGpu;
    report_.devices = {ranks_.size() > 1 ? text(node_.host, ": ", backend_->name())
                                         : backend_->name()};
  }
  report_.denseBlocks = domain_.denseBlocks();
  report_.haloBytes = domain_.store().receivedBytes();
  report_.milliseconds =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
  return report_.overAllRanks(ranks_);
}

} // namespace eddyline
