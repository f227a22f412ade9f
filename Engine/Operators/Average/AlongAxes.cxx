// Averages along axes and over time. Each step adds its samples to bins that stay in the memory of
// the back end, and the bins become the output at the end.
#include "Operators/Average/Averager.h"
#include "Operators/Average/Bins.h"
#include "Run/Reduce/Reduce.h"

namespace eddyline::average {
namespace {

class AlongAxes : public Averager {
public:
  AlongAxes(const Task& task, Run& run, const Steps& steps)
      : Averager(task, run, steps),
        bins_(run.domain(), settings_.axes), needs_{marginForVolumes(run.domain()), 4} {}

private:
  void begin() override {
    sums_.clear();
    binnings_.clear();
    heldBytes_ = 0;
    const auto grids = static_cast<int>(run_.grids({Index3::filled(needs_.margin)}).size());
    for (int grid = 0; grid < grids; ++grid) {
      const GridBinning& binning = binnings_.emplace_back(bins_.binningOf(run_, grid));
      heldBytes_ +=
          binning.keys.size() *
          (Topology<3>::bytesPerBlock + binning.places.count() * record_.size() * sizeof(double));
    }
    context_ =
        run_.reserve(heldBytes_, "Averaging", resultBytes(Extent3::ofSize(bins_.size).count()));
    for (const GridBinning& binning : binnings_)
      sums_.push_back(std::visit(
          [&](auto* context) { return makeSums(*context, binning, record_); }, context_));
  }

  void add(Run& step) override {
    const auto write = [&](Program& program) {
      program.heldBytes = heldBytes_;
      return FieldNumbers{0};
    };
    step.forEachPass(
        step.write(needs_, write), 0.7, [&](const auto& context, const SinkPass& pass) {
          checkWeights(step, pass);
          addPass(context, pass, binnings_[pass.grid], record_, weighing_, sums_[pass.grid]);
        });
  }

  void finish() override {
    const std::vector<double> records = bins_.keepsAllAxes() ? std::vector<double>{} : gather();
    if (!hasOwnGrid(settings_))
      return spread(records);
    output = bins_.shape();
    if (output.kind == ResultGrid::curvilinear)
      output.points = bins_.points(run_);
    const bool isCurved = output.kind == ResultGrid::curvilinear;
    writeOutput(records, Index3::generate([&](int axis) {
                  return isCurved || (settings_.axes[axis] == 0 && !run_.domain().isFlat(axis)) ? 1
                                                                                                : 0;
                }));
  }

  /// The records over all ranks, those of the output's points first.
  std::vector<double> gather() {
    const std::size_t size = record_.size();
    std::vector<double> mine; // Each record follows its number.
    for (std::size_t i = 0; i < binnings_.size(); ++i) {
      const GridInput& grid = run_.grids()[i];
      const GridBinning& binning = binnings_[i];
      const std::vector<double> collapsed = std::visit(
          [&](auto* context) { return collapse(run_, *context, grid, binning, record_, sums_[i]); },
          context_);
      const double* next = collapsed.data();
      for (const Index3 key : binning.keys) {
        const Binning* const lattice =
            lastReached(binning.lattices.data(), binning.lattices.size(),
                        [&](const Binning& other) { return other.firstKey[2] <= key[2]; });
        Extent3 kept = Extent3::at(key).refine(grid.edge());
        kept.hi = binKeyOf(kept.hi, binning.averaged, kept.lo + binning.averaged);
        kept.forEach([&](Index3 at) {
          if (next[Record::weight] > 0) {
            const Extent3 points = Extent3::ofSize(lattice->size);
            mine.push_back(
                static_cast<double>(lattice->firstRecord +
                                    FlatIndex<3>::over(points)(points.wrap(lattice->toBins(at)))));
            mine.insert(mine.end(), next, next + size);
          }
          next += size;
        });
      }
    }
    std::vector<double> records = merged(std::move(mine), bins_.records());
    bins_.mergeLevels(record_, records);
    return records;
  }

  /// Gives each sample of the input the results of its bin.
  void spread(const std::vector<double>& records) {
    run_.store([&, unit = volumeUnit()](Program& program) {
      program.heldBytes = heldBytes_;
      program.unusable = settings_.overTime ? unsetState : invalidState;
      SpreadStencil stencil{record_, unit, settings_.overTime,
                            program.addTable(records.data(), records.size())};
      if (const GridBinning* const binning = run_.entryFor(program, binnings_)) {
        const BlockGrid<3>& sums = *run_.entryFor(program, sums_);
        stencil.lattices = program.addTable(binning->lattices.data(), binning->lattices.size());
        stencil.blocks = sums.topology();
        stencil.inBlocks = bins_.keepsAllAxes() ? entriesOf(sums) : nullptr;
        stencil.places = binning->places;
      }
      addResults(program, stencil);
    });
  }

  Bins bins_;
  SinkNeeds needs_;
  AnyContext context_;
  std::vector<GridBinning> binnings_; ///< One for each grid, as in `sums_`.
  std::vector<BlockGrid<3>> sums_;
  std::size_t heldBytes_ = 0; ///< What all sums take.
};

} // namespace

std::unique_ptr<Averager> alongAxes(const Task& task, Run& run, const Steps& steps) {
  return std::make_unique<AlongAxes>(task, run, steps);
}

} // namespace eddyline::average
