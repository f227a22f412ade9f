#include "Run/Run.h"

#include "Domain/Unstructured/MeshGraph.h"
#include "Gpu/GpuBackend.h"
#include "Platform/CallersGpu.h"
#include "Run/MeshResults.h"
#include "Run/Reduce/OfPass.h"

namespace eddyline {
namespace {

std::size_t paddedBytes(const ResultArray& array) {
  return roundUp(array.tuples * array.spec.sampleBytes(), std::size_t{128});
}

std::size_t paddedBytes(const std::vector<ResultArray>& arrays) {
  std::size_t sum = 0;
  for (const ResultArray& array : arrays)
    sum += paddedBytes(array);
  return sum;
}

/// Puts the arrays one after another. Pinning costs per allocation, so they share one.
void layOut(std::vector<ResultArray>& arrays, const std::shared_ptr<std::byte>& memory) {
  std::byte* next = memory.get();
  for (ResultArray& array : arrays) {
    array.memory = memory;
    array.data = std::exchange(next, next + paddedBytes(array));
  }
}

/// Whether a seam or a periodic face may make neighbours of samples whose indices lie apart.
bool wraps(const Domain& domain) {
  return std::any_of(domain.lattices().begin(), domain.lattices().end(),
                     [](const Lattice& lattice) {
                       return (lattice.curved && !lattice.isMesh) || lattice.period != Index3{};
                     });
}

void addCells(SinkPass& pass, const Boxes& covered) {
  pass.memoryOfCells = std::make_shared<Buffer<std::uint32_t>>(
      std::visit([&](auto* context) { return findCells(*context, pass, covered); }, pass.context));
  pass.cells = pass.memoryOfCells->data();
}

} // namespace

Run::Run(Engine& engine, Communicator& ranks, const NodeShare& node,
         const std::vector<Leaf>& leaves, RunOptions options)
    : engine_(engine), ranks_(ranks), node_(node), leaves_(leaves), options_(std::move(options)),
      domain_(ranks, leaves, options_, engine.domains(), node.threads) {
  report_.warnings = domain_.warnings();
  if (ranks.size() > 1) {
    const bool wantsGpu = options_.device != DeviceChoice::cpu;
    gpuShare_ = shareGpus(ranks.allGatherItems(wantsGpu ? visibleGpus() : std::vector<GpuUuid>{}),
                          ranks.rank());
  }
}

Backend& Run::backend() {
  if (backend_ != nullptr)
    return *backend_;
  Backend* chosen = &engine_.cpu();
  try {
    if (arraysAreOnGpu()) {
      chosen = &engine_.gpuNumbered({options_.onGpu->device});
      chosen->waitFor(options_.onGpu->stream);
    } else if (options_.device != DeviceChoice::cpu && report_.whyNoGpu.empty())
      chosen = &engine_.gpu(gpuShare_);
  } catch (const DeviceError& error) {
    if (arraysAreOnGpu())
      fail("The arrays are on a GPU that cannot be used. ", error.what(),
           " Copy them to the host.");
    if (options_.device == DeviceChoice::gpu)
      fail("Device is GPU, but none can be used. ", error.what(),
           " Set Device to Automatic or CPU.");
    report_.whyNoGpu = error.what();
  }
  chosen->begin(threads(), options_.memoryLimit);
  return *(backend_ = chosen);
}

void Run::attempt(const std::function<void()>& work) {
  const std::unique_lock turn = engine_.takeTurn();
  std::optional<CallersGpu> callers;
  if (options_.device != DeviceChoice::cpu)
    callers.emplace();
  if (backend_ != nullptr) // Other runs may have had their turns.
    backend_->begin(threads(), options_.memoryLimit);
  const JobReport before = report_.work;
  for (bool done = domain_.lattices().empty(); !done;) {
    try {
      ranks_.together([&] {
        try {
          report_.work = before;
          work();
        } catch (const DeviceError& error) {
          if (arraysAreOnGpu())
            fail(error.what(), " Free some GPU memory, or copy the arrays to the host.");
          if (options_.device == DeviceChoice::gpu)
            fail(error.what(), " Free some GPU memory, or set Device to Automatic or CPU.");
          backend_ = nullptr;
          report_.whyNoGpu = error.what();
          warn(text(error.what(), " The run finished on the CPU."));
          throw RetryableError(error.what());
        }
      });
      done = true;
    } catch (const SharedError& error) {
      if (!error.retryable)
        throw;
    }
  }
  if (backend_ != nullptr)
    report_.peakDeviceBytes =
        std::max<std::int64_t>(report_.peakDeviceBytes, backend_->takePeakBytes());
}

std::int64_t Run::samplesHere() const {
  std::int64_t samples = 0;
  for (const Leaf& leaf : leaves_)
    samples += leaf.samples().count();
  return samples;
}

void Run::keepDevice() {
  if (backend_ != nullptr)
    options_.device = backend_->isGpu() ? DeviceChoice::gpu : DeviceChoice::cpu;
}

RunOptions Run::optionsOfPart(double share) {
  RunOptions options = options_;
  options.progress = [this, share](double done) { show(done_ + done * share * (1 - done_)); };
  options.receive = {};
  options.hasLevels = [known = domain_.hasLevels()] { return known; };
  return options;
}

void Run::include(const Run& part) {
  JobReport& work = report_.work;
  work.loaded = {0, work.loaded.hugest};
  work.blocks = 0;
  work += part.report_.work;
  report_.haloBytes += part.domain_.receivedBytes();
  report_.peakDeviceBytes = std::max(report_.peakDeviceBytes, part.report_.peakDeviceBytes);
}

std::vector<ResultArray> Run::storeOn(const Leaf& leaf, const DomainOptions& domain,
                                      const WriteResults& write) {
  std::vector<ResultArray> results;
  RunOptions options = optionsOfPart(1);
  static_cast<DomainOptions&>(options) = domain;
  options.onGpu.reset();
  options.receive = [&](int, const ResultArray& array) {
    results.push_back(array);
    return ArrayRef{array.data, array.spec.type, array.spec.components};
  };
  Communicator alone;
  const std::vector leaves{leaf};
  Run part(engine_, alone, node_, leaves, options);
  try {
    part.attempt([&] { part.store(write); });
  } catch (const SharedError& error) { // The other ranks are still to hear of the error.
    fail(error.what());
  }
  countTraffic(part.report_.work.uploadedBytes, part.report_.work.downloadedBytes);
  return results;
}

const std::vector<GridInput>& Run::grids(Reach reach) {
  const auto further = [](Index3 a, Index3 b) {
    return Index3::generate([&](int axis) { return std::max(a[axis], b[axis]); });
  };
  reach = {further(reach.all, reach_.all),
           domain_.towers().empty() ? Index3{} : further(reach.acrossLevels, reach_.acrossLevels)};
  if (grids_.empty() || reach.all != reach_.all || reach.acrossLevels != reach_.acrossLevels)
    grids_.push_back(domain_.makeGrids(reach));
  reach_ = reach;
  return grids_.back();
}

const Levels& Run::levelsOf(int grid) {
  const GridInput& input = grids_.back()[grid];
  if (levels_.count(&input) == 0)
    levels_[&input] = findLevels(domain_, input);
  return levels_[&input];
}

std::vector<int> Run::haloOf(const MeshGraph& graph,
                             const std::function<int(int sample)>& valueAt) {
  std::vector<std::vector<int>> sent(ranks_.size());
  for (int rank = 0; rank < ranks_.size(); ++rank)
    for (const TupleRef tuple : graph.peers[rank].halo) {
      const int sample = graph.sampleAt(tuple);
      sent[rank].push_back(sample < 0 ? -1 : valueAt(sample));
    }
  std::vector<int> halo;
  for (const std::vector<int>& more : ranks_.deal(sent))
    halo.insert(halo.end(), more.begin(), more.end());
  return halo;
}

void Run::store(const WriteResults& writeResults) {
  Programs programs = write({}, [&](Program& program) {
    writeResults(program);
    return FieldNumbers{};
  });
  if (!programs.all[0].results().empty())
    compute(programs, 1, {});
}

Programs Run::write(const SinkNeeds& needs, const std::function<FieldNumbers(Program&)>& write) {
  Programs programs;
  const auto add = [&](const GridInput& grid) {
    Program& program = programs.all.emplace_back(domain_, grid);
    program.consumer = {grid.toGrid(Index3::filled(needs.margin)), needs.sampleBytes,
                        grid.toGrid(needs.moreHalo)};
    programs.written.push_back(write(program));
  };
  // The grids depend on the reach, so that comes from a trial program for a volume without samples.
  const GridInput none;
  add(none);
  checkNames(programs.all[0].results());
  const Index3 reach = programs.all[0].reach() + needs.moreHalo;
  programs = {};
  const Index3 ofSink = needs.moreHalo + Index3::filled(needs.margin);
  for (const GridInput& grid : grids({reach, reach - ofSink + Index3::filled(needs.borrowed)}))
    add(grid);
  return programs;
}

void Run::compute(Programs& programs, double share,
                  const std::function<void(const SinkPass&)>& sink) {
  std::vector<int> mine;
  for (int grid = 0; grid < static_cast<int>(programs.all.size()); ++grid)
    if (!programs.all[grid].grid.patches.empty())
      mine.push_back(grid);
  const bool hasMeshes =
      domain_.unstructured() != nullptr ||
      std::any_of(leaves_.begin(), leaves_.end(), [](const Leaf& leaf) { return leaf.mesh; });
  if (mine.empty() && !hasMeshes)
    return;
  if (programs.kept)
    return sink(*programs.kept);

  const std::vector<FieldSpec> results = programs.all[0].results();
  if (targets_.empty() && !results.empty())
    allocateResults(results);
  std::vector<Extremes>* const extremes = results.empty() ? nullptr : extremes_.get();
  if (extremes != nullptr) // A GPU that failed may have begun with them.
    std::fill(extremes->begin(), extremes->end(), Extremes{});
  // A run may load its samples several times. Samples and blocks count for the last time only, and
  // bytes for all.
  report_.work.loaded = {};
  report_.work.blocks = 0;
  const double each = share * (1 - done_) / static_cast<double>(mine.size());
  const std::vector<ResultTarget> none;
  const MeshResults meshResults(leaves_, options_.fill, threads());
  for (const int grid : mine) {
    Job job{programs.all[grid], results.empty() ? none : targets_, meshResults.fillOfJobs(),
            threads(), [&](double part) { show(done_ + part * each); }};
    job.onGpu = arraysAreOnGpu();
    job.extremes = extremes;
    if (sink)
      job.consume = [&](const PassFields& fields) {
        SinkPass pass{fields, grid, {}, fields.isOnlyPass && ranks_.size() == 1 && !wraps(domain_)};
        pass.validOrBorrowed = std::exchange(pass.valid, pass.sound);
        pass.isOnlyPass = pass.isOnlyPass && mine.size() == 1;
        for (const int field : programs.written[grid])
          pass.written.push_back(pass.fields[field]);
        if (programs.all[grid].consumer.reach != Index3{} && !programs.all[grid].grid.curved &&
            !domain_.store().geometry()[0].ofCells &&
            (domain_.hasMeshes() || !levelsOf(grid).regions.empty()))
          addCells(pass, levelsOf(grid).coveredCubes);
        sink(pass);
        if (pass.isOnlyPass)
          programs.kept = std::move(pass);
      };
    if (programs.takeDense)
      job.consumeDense = [&](const auto& context, const auto& fields, std::int64_t tuples) {
        programs.takeDense(context, fields[programs.written[grid][0]], tuples);
      };
    report_.work += backend().run(job);
    done_ = std::min(done_ + each, 1.0);
  }
  for (std::size_t result = 0; result < results.size() && hasMeshes; ++result) {
    if (domain_.unstructured() != nullptr)
      meshResults.copy(ranks_, *domain_.unstructured(), results[result], targets_[result],
                       extremes);
    meshResults.complete(results[result], targets_[result], extremes);
  }
}

std::vector<ResultTarget> Run::takeMemory(const std::vector<PoolRequest>& requests, Memory where) {
  std::vector<ResultTarget> targets;
  if (where == Memory::callers && arraysAreOnGpu()) {
    for (std::shared_ptr<std::byte>& memory : backend().takeResults(requests))
      targets.push_back({{}, std::move(memory)});
    return targets;
  }
  std::size_t bytes = 0;
  for (const PoolRequest& request : requests)
    bytes += request.least;
  engine_.makeHostRoom(bytes, bytes);
  for (const std::shared_ptr<HostMemory>& memory : engine_.results().take(requests))
    targets.push_back(
        {{}, {memory, memory->data()}, where != Memory::host && backend().pin(*memory, threads())});
  return targets;
}

void Run::allocateResults(const std::vector<FieldSpec>& specs) {
  // Names are added in the parallel loop below, since copying them for each leaf is slow.
  std::vector<std::vector<ResultArray>> arrays;
  std::vector<PoolRequest> requests;
  for (const FieldSpec& spec : specs) {
    arrays.emplace_back().reserve(leaves_.size());
    for (const Leaf& leaf : leaves_)
      arrays.back().push_back({{{spec.components, spec.type}}, leaf.samples().count()});
    const std::size_t bytes = paddedBytes(arrays.back());
    requests.push_back({bytes, bytes, bytes + bytes / 8});
  }
  targets_ = takeMemory(requests, Memory::callers);
  std::size_t extremes = 0;
  for (std::size_t result = 0; result < specs.size(); ++result) {
    ResultTarget& target = targets_[result];
    layOut(arrays[result], target.memory);
    for (const ResultArray& array : arrays[result])
      target.sizes.push_back(array.tuples);
    target.leaves.resize(leaves_.size(), {nullptr, specs[result].type, specs[result].components});
    target.firstExtremes = extremes;
    extremes += leaves_.size() * (specs[result].components + 1);
  }
  if (options_.findsRanges)
    extremes_ = std::make_shared<std::vector<Extremes>>(extremes);
  parallelFor(threads(), static_cast<std::int64_t>(leaves_.size()), [&](std::int64_t leaf) {
    for (std::size_t result = 0; result < specs.size(); ++result)
      if (ResultArray array = std::move(arrays[result][leaf]); array.tuples > 0) {
        array.spec = specs[result];
        array.order = domain_.store().order();
        if (extremes_)
          array.extremes = {extremes_,
                            &(*extremes_)[targets_[result].extremesOf(static_cast<int>(leaf))]};
        targets_[result].leaves[leaf] = options_.receive(static_cast<int>(leaf), array);
      }
  });
}

void Run::allocate(std::vector<ResultArray>& arrays, Memory memory) {
  const std::size_t bytes = paddedBytes(arrays);
  layOut(arrays, takeMemory({{bytes, bytes + bytes / 4, 8 * bytes}}, memory)[0].memory);
}

void Run::deliver(std::vector<ResultArray>& arrays) {
  if (!arraysAreOnGpu() || arrays.empty())
    return;
  const std::vector<ResultArray> onHost = arrays;
  allocate(arrays, Memory::callers);
  for (std::size_t i = 0; i < arrays.size(); ++i)
    backend().upload(arrays[i].data, onHost[i].data,
                     arrays[i].tuples * arrays[i].spec.sampleBytes());
  countTraffic(paddedBytes(arrays), 0);
}

void Run::advance(double share) {
  show(done_ += share * (1 - done_));
}

AnyContext Run::reserve(std::size_t bytes, const char* purpose, std::size_t resultBytes) {
  if (bytes == 0 && backend_ == nullptr) { // A rank without samples needs no GPU.
    engine_.cpu().begin(threads(), 0);
    return engine_.cpu().context();
  }
  backend().makeRoom(bytes, purpose);
  const std::size_t onHost = arraysAreOnGpu() ? 0 : resultBytes;
  engine_.makeHostRoom(onHost + (backend().isGpu() ? 0 : bytes), onHost);
  if (backend().isGpu())
    report_.work.deviceBytes = std::max<std::int64_t>(report_.work.deviceBytes, bytes);
  return backend().context();
}

void Run::countTraffic(std::size_t uploaded, std::size_t downloaded) {
  if (computesOnGpu()) {
    report_.work.uploadedBytes += uploaded;
    report_.work.downloadedBytes += downloaded;
  }
}

Report Run::finish() {
  if (backend_ != nullptr) {
    report_.usedGpu = backend_->isGpu();
    report_.usedCpu = !report_.usedGpu;
    report_.devices = {ranks_.size() > 1 ? text(node_.host, ": ", backend_->name())
                                         : backend_->name()};
  }
  report_.threads = threads();
  report_.haloBytes += domain_.receivedBytes();
  report_.milliseconds =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
  Report whole = report_.overAllRanks(ranks_);
  if (const MeshPatches* const meshes = domain_.unstructured())
    whole.addMesh(meshes->graph().faults);
  whole.reach = reach_.all;
  whole.samples = domain_.samples();
  whole.denseBlocks = domain_.denseBlocks();
  return whole;
}

} // namespace eddyline
