#include "Gpu/DenseJobs.cuh"
#include "Gpu/Kernels.h"

namespace eddyline {
namespace {

/// The shortest period that a dense sweep wraps around. No window reaches further.
constexpr int shortestPeriod = 8;

Extent3 keysOf(const GridInput& grid) {
  Extent3 samples{};
  for (const Patch& patch : grid.patches)
    samples = samples.enclose(patch.extent);
  return samples.coarsen(grid.edge());
}

Extent3 samplesOfPass(const Program& program, const Extent3& ownKeys) {
  return ownKeys.refine(program.grid.edge()).grow(program.reach());
}

Extent3 keysOfPass(const Program& program, const Extent3& ownKeys) {
  return samplesOfPass(program, ownKeys)
      .coarsen(program.grid.edge())
      .intersect(keysOf(program.grid));
}

/// Describes one of a patch's inputs. Returns false if a dense sweep cannot read it.
bool describe(const Patch& patch, int input, ScalarType type, DenseField& field) {
  const ArrayRef* first = nullptr;
  for (const ArrayRef& array : patch.values) {
    if (array.input != input)
      continue;
    first = first != nullptr ? first : &array;
    if (array.type != type || array.stride != first->stride ||
        field.components + array.components > DenseField::maxComponents)
      return false;
    for (int c = 0; c < array.components; ++c) {
      field.groups[field.components] = array.group;
      field.data[field.components++] = array.data + patch.offsetsIn(array)({}) + c * bytesOf(type);
    }
  }
  std::fill(field.data + field.components, std::end(field.data), field.data[0]);
  if (first == nullptr)
    return true;
  const auto stride = [&](int axis) { return first->stride[axis] / bytesOf(type); };
  field.stride = Index3::generate([&](int axis) { return static_cast<int>(stride(axis)); });
  const double inPlane = std::abs(1.0 * stride(0)) * patch.extent.size(0) +
                         std::abs(1.0 * stride(1)) * patch.extent.size(1);
  return std::max(inPlane, std::abs(1.0 * stride(2))) < 0x1p31;
}

/// The geometry and the arrays of a job that is one box, which only periodic faces join to itself.
std::optional<DenseArgs> describe(const Job& job, const std::vector<Patch>& patches) {
  const GridInput& grid = job.grid();
  const Patch& patch = patches[0];
  const auto isImage = [&](const Patch& other) { return other.leaf < 0 && !grid.curved; };
  if (grid.lattices.size() != 1 || patch.leaf < 0 ||
      patch.extent != grid.mapping.lattices[0].samples || patch.extent.lo != Index3{} ||
      !std::all_of(patches.begin() + 1, patches.end(), isImage))
    return {};
  DenseArgs args{patch.extent.size(), grid.toGrid(grid.lattices[0].lattice->period), grid.planar,
                 job.program.computesInDouble()};
  for (const int period : args.period.at)
    if (period > 0 && period < shortestPeriod)
      return {};
  const ScalarType type = job.program.fields[0].type;
  if (!describe(patch, 0, type, args.input) ||
      !describe(patch, ArrayRef::positions, type, args.positions) ||
      args.words() > std::numeric_limits<int>::max())
    return {};
  args.isMasked = patch.hasStates();
  args.lattice = grid.mapping.lattices[0];
  return args;
}

/// A batch for the `samples` of the patches, and the memory that holds it.
std::pair<LoadBatch, Buffer<std::byte>>
uploadBatch(const DeviceContext& context, const Program& program, const std::vector<Patch>& patches,
            const Extent3& samples, int blocks, const std::vector<FieldRef>& fields) {
  Staging measure;
  packPatches(program, patches, samples, blocks, fields, measure);
  std::vector<std::byte> filled(measure.used());
  Buffer<std::byte> read = context.allocate<std::byte>(filled.size());
  Staging staging(filled.data(), read.data());
  const LoadBatch batch = packPatches(program, patches, samples, blocks, fields, staging);
  context.copy(read.data(), filled.data(), filled.size());
  context.synchronise();
  return {batch, std::move(read)};
}

} // namespace

const std::byte* DenseJobs::tablesOf(const Program& program) {
  if (tables_ != program.tables) {
    tables_.clear(); // In case the upload fails.
    tablesOnDevice_ = context_.upload(program.tables);
    tables_ = program.tables;
  }
  return tablesOnDevice_.data();
}

std::optional<JobReport> DenseJobs::runInPlace(const Job& job, const CallersPatches& patches,
                                               const std::function<bool(std::size_t)>& makeRoom) {
  const Program& program = job.program;
  const auto isDense = [](const Stage& stage) { return stage.denseSweep && stage.valid < 0; };
  if ((job.consume && !job.consumeDense) || program.domain.inputs().size() > 1 ||
      !std::all_of(program.stages.begin(), program.stages.end(), isDense))
    return {};
  std::optional<DenseArgs> args = describe(job, patches.all);
  if (!args)
    return {};

  const Patch& patch = patches.all[0];
  const std::int64_t tuples = patch.extent.count();
  // One allocation has each stage's counts, and then the bits.
  const std::size_t stages = program.stages.size(),
                    bytes = stages * sizeof(DenseCounts) + 4 * args->words();
  std::size_t needed = bytes;
  std::vector<FieldSpec> specs;
  for (auto field = program.fields.begin() + program.inputs(); field != program.fields.end();
       ++field)
    if (field->result < 0)
      needed += specs.emplace_back(*field).sampleBytes() * tuples;
  if (!makeRoom(needed))
    return {};
  const auto scratch = takeFields(*spares_, specs.data(), specs.data() + specs.size(), tuples);
  std::vector<FieldRef> fields(program.inputs());
  for (auto next = scratch.begin(); fields.size() < program.fields.size();) {
    const FieldSpec& field = program.fields[fields.size()];
    fields.push_back(field.at(field.result < 0 ? next++->memory->data()
                                               : job.results[field.result].tuples(patch.leaf)));
  }

  const Buffer<std::byte> memory = context_.allocate<std::byte>(bytes);
  context_.clear(memory.data(), bytes);
  auto* const counts = args->counts = reinterpret_cast<DenseCounts*>(memory.data());
  args->invalid = reinterpret_cast<std::uint32_t*>(counts + stages);
  args->tables = tablesOf(program);
  args->mapping = program.mappingIn(args->tables);
  args->fields = fields.data();
  if (args->isMasked) {
    const auto [batch, held] =
        uploadBatch(context_, program, {patch}, patch.extent, 0, {FieldRef{}});
    device::maskDense(batch.segments, *args, context_.stream());
  }
  for (const Stage& stage : program.stages) {
    args->operand = fields[stage.input];
    for (std::size_t i = 0; i < std::size(args->outputs); ++i)
      args->outputs[i] =
          i < stage.outputs.size() && stage.outputs[i] >= 0 ? fields[stage.outputs[i]] : FieldRef{};
    args->fillInFloat = static_cast<float>(args->fill = job.fillOf(stage));
    if (!stage.denseSweep(context_, *args))
      return {};
    ++args->counts;
  }

  JobReport report;
  for (const DenseCounts& found : context_.download(counts, stages)) {
    if (found.needsBlocks != 0)
      return {};
    // A sample without a first derivative has no second either, so one stage finds them all.
    report.loaded = {tuples - found.invalid,
                     found.hugest,
                     0,
                     0,
                     {larger(report.loaded.degenerate.all, found.degenerate)}};
  }
  if (job.consume)
    job.consumeDense(context_, fields, tuples);
  report.deviceBytes = static_cast<std::int64_t>(needed);
  report.blocks = patch.extent.coarsen(job.grid().edge()).count();
  report.passes = 1;
  return report;
}

std::shared_ptr<const Occupancy> DenseJobs::occupancyOf(const Program& program) {
  if (const Extent3 keys = keysOf(program.grid); !occupancy_ || occupancy_->used.bounds() != keys) {
    std::vector<BlockSpan> rows;
    keys.lineStarts().forEach([&](Index3 key) { rows.push_back({key, keys.size(0)}); });
    occupancy_ = std::make_shared<Occupancy>(BlockSet(std::move(rows)), program);
  }
  return occupancy_;
}

BlockGrid<3> DenseJobs::makeGrid(const Program& program, const Extent3& ownKeys) const {
  const Extent3 box = keysOfPass(program, ownKeys);
  Buffer<Index3> keys = context_.allocate<Index3>(box.count());
  context_.forEach(box.count(),
                   [box, out = keys.data()] __device__(std::int64_t i) { out[i] = box.point(i); });
  return {context_, std::move(keys), program.grid.blockSize(), PassView::masks};
}

void DenseJobs::runPass(const Job& job, const CallersPatches& patches, const PassFields& blocks,
                        LoadCounts* counts) const {
  const Program& program = job.program;
  const Index3 edge = job.grid().edge();
  const int count = blocks.topology.blocks;
  const auto [batch, held] = uploadBatch(
      context_, program, patches.all, samplesOfPass(program, blocks.ownKeys), count, blocks.fields);
  device::load({blocks, blocks.fields[0], program.unusable}, batch, counts, context_.stream());
  for (const Stage& stage : program.stages)
    job.sweep(stage, &context_, blocks, blocks.fields, 0, count);

  const FlatIndex<3> blockOf = FlatIndex<3>::over(keysOfPass(program, blocks.ownKeys));
  for (const Patch& patch : patches.all)
    for (std::size_t field = 0; field < blocks.fields.size() && patch.leaf >= 0; ++field) {
      const int result = program.fields[field].result;
      const Extent3 box = patch.extent.intersect(blocks.ownKeys.refine(edge));
      if (result < 0 || box.empty())
        continue;
      const StoreTask whole{box, 0, blocks.fields[field], job.results[result].tuples(patch.leaf),
                            patch.index};
      const Extent3 keys = box.coarsen(edge);
      const Buffer<StoreTask> tasks = context_.allocate<StoreTask>(keys.lineStarts().count());
      context_.forEach(tasks.size(), [=, out = tasks.data()] __device__(std::int64_t row) {
        const Index3 key = keys.lineStarts().point(row);
        out[row] = whole;
        out[row].box = box.intersect(Extent3{key, key + Index3{{keys.size(0), 1, 1}}}.refine(edge));
        out[row].firstBlock = static_cast<int>(blockOf(key));
      });
      device::store(tasks.data(), static_cast<int>(tasks.size()), blocks.planar, false,
                    context_.stream());
    }
}

} // namespace eddyline
