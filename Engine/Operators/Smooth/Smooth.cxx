#include "Operators/Smooth/Smooth.h"

#include "Domain/OneBlock.h"
#include "Front/Filter.h"
#include "Operators/Smooth/Fit.h"
#include "Operators/Smooth/Window.h"

#include <numeric>

namespace eddyline {
namespace {

constexpr int maxLineRadius = LineStencil::margin;
constexpr int maxWindowRadius = WindowTile<VolumeBlock, float>::maxRadius;

/// In the precision of the program's input. Returns the offset of `values[first]`.
std::size_t addWeights(Program& program, const std::vector<double>& values, std::size_t first) {
  if (program.computesInDouble())
    return program.addTable(values.data(), values.size()) + first * sizeof(double);
  for (const double value : values)
    if (std::abs(value) > std::numeric_limits<float>::max())
      fail("Weights holds ", value,
           ", which does not fit the float that this array is computed in. "
           "Scale the weights down, or convert the array to double.");
  const std::vector<float> narrow(values.begin(), values.end());
  return program.addTable(narrow.data(), narrow.size()) + first * sizeof(float);
}

/// The samples after which every lattice repeats along an axis, or 0.
int sharedPeriod(const Domain& domain, int axis) {
  const std::vector<Lattice>& lattices = domain.lattices();
  if (domain.isPeriodic(axis) && lattices[0].curved) {
    const std::optional<OneBlock> block = OneBlock::of(domain);
    return block ? block->period[axis] : 0;
  }
  const bool isShared = std::all_of(lattices.begin(), lattices.end(), [&](const Lattice& lattice) {
    return lattice.period[axis] == lattices[0].period[axis];
  });
  return isShared ? lattices[0].period[axis] : 0;
}

/// Adds up the weights of the samples that are whole periods apart. So a window that is wider than
/// the domain needs no more of its images than half a period. The ends are zeros, `margin` each.
std::vector<double> folded(const std::vector<double>& line, int margin, int period) {
  const int reach = static_cast<int>(line.size()) / 2 - margin, half = period / 2;
  if (period == 0 || reach <= half)
    return line;
  std::vector<double> sums(period), shorter(2 * (half + margin) + 1);
  for (int i = -reach; i <= reach; ++i)
    sums[floorMod(i, period)] += line[margin + reach + i];
  for (int i = -half; i <= half; ++i) // In an even period, both ends are the same sample.
    shorter[margin + half + i] = sums[std::abs(i)] / (2 * std::abs(i) == period ? 2 : 1);
  return shorter;
}

class SmoothFilter : public Filter {
public:
  explicit SmoothFilter(const SmoothSettings& settings)
      : Filter(settings.needs, settings.array), smooth_{settings} {}

private:
  Index3 reach() const override {
    return Index3::generate([&](int axis) { return smooth_.radiusAlong(axis); });
  }
  void compute(Work& work) const override {
    work.store([&](Program& program) { smooth_.write(program, 0, Use::results); });
  }

  Smooth smooth_;
};

} // namespace

std::unique_ptr<Filter> makeFilter(const SmoothSettings& settings) {
  return std::make_unique<SmoothFilter>(settings);
}

int Smooth::radiusAlong(int axis) const {
  const double wanted = kernel == Kernel::gaussian ? 4 * sigma[axis] + 0.5 : radius[axis];
  return wanted > 0 ? static_cast<int>(std::min<double>(wanted, maxLineRadius)) : 0;
}

Index3 Smooth::reach(const Domain& domain) const {
  const int limit = kernel == Kernel::box ? maxLineRadius : maxWindowRadius;
  return Index3::generate([&](int axis) {
    if (domain.isFlat(axis))
      return 0;
    if (kernel != Kernel::gaussian && (radius[axis] < 0 || radius[axis] > limit))
      fail("Radius is ", radius[axis], " along ", "xyz"[axis], ". This kernel takes 0 to ", limit,
           ".");
    if (kernel == Kernel::gaussian &&
        !(sigma[axis] >= 0 && 4 * sigma[axis] + 0.5 < maxLineRadius + 1))
      fail("Sigma is ", sigma[axis], " along ", "xyz"[axis],
           ". Give 0 to 8.12 samples, as the window ends at ", maxLineRadius,
           "; for more, apply the filter twice.");
    return radiusAlong(axis);
  });
}

Extent3 Smooth::weightsWindow(const Domain& domain) const {
  const Extent3 needed = Extent3::at({}).grow(reach(domain));
  const Extent3 whole = Extent3::at({}).grow(
      Index3::generate([&](int axis) { return std::clamp(radius[axis], 0, maxWindowRadius); }));
  const auto given = static_cast<std::int64_t>(weights.size());
  if (given != needed.count() && given != whole.count())
    fail("Weights has ", given, " values, but the window has ", needed.size(0), " x ",
         needed.size(1), " x ", needed.size(2), " = ", needed.count(),
         " samples. Give one for each, x fastest, or change Radius.");
  if (!std::all_of(weights.begin(), weights.end(), isFinite<double>))
    fail("Weights holds a value that is not finite. Give numbers only.");
  return given == whole.count() ? whole : needed;
}

FieldNumbers Smooth::write(Program& program, Operand source, Use use) const {
  const auto add = [&](const std::string& name) {
    return addOutput(
        program,
        namedField(name, program.fields[source.field].components, outputType(program, source, use)),
        use);
  };
  FieldNumbers outputs{add(resultArrayName), computeResidual ? add(residualArrayName) : -1};
  if (kernel != Kernel::gaussian && kernel != Kernel::box)
    addWindow(program, source, outputs);
  else
    preserveSlopes ? addFits(program, source, outputs) : addLines(program, source, outputs);
  outputs.resize(computeResidual ? 2 : 1);
  return outputs;
}

std::vector<double> Smooth::lineWeights(int axis, int reach, int margin) const {
  const int centre = reach + margin;
  std::vector<double> line(2 * centre + 1);
  for (int i = -reach; i <= reach; ++i)
    line[centre + i] =
        kernel == Kernel::box || i == 0 ? 1 : std::exp(-0.5 * std::pow(i / sigma[axis], 2));
  // A power of two keeps the sums from overflowing, and changes no ratio.
  const int exponent = std::ilogb(std::accumulate(line.begin(), line.end(), 0.0)) + 2;
  for (double& weight : line)
    weight = std::ldexp(weight, -exponent);
  return line;
}

void Smooth::addFits(Program& program, Operand source, const std::vector<int>& results) const {
  const Index3 radii = program.grid.toGrid(reach(program.domain));
  const int axes = program.grid.planar ? 2 : 3;
  for (int axis = 0, input = source.field; axis < axes; ++axis) {
    const std::vector<double> line = lineWeights(program.grid.axes[axis], radii[axis], 0);
    const bool last = axis == axes - 1;
    const FieldSpec sums{{FitStencil::sumsAfter(axis + 1, program.fields[source.field].components),
                          ScalarType::float64}};
    const std::vector<int> outputs = last ? results : std::vector{program.addField(sums)};
    Stage& stage = program.addSweep(
        FitStencil{{}, axis, radii[axis], program.addTable(line.data(), line.size())},
        Index3::along(axis, radii[axis]), {input, source.valid}, outputs);
    stage.spreads = !last;
    stage.origin = source.field;
    input = outputs[0];
  }
}

void Smooth::addLines(Program& program, Operand source, const std::vector<int>& results) const {
  const GridInput& grid = program.grid;
  const Index3 radii = grid.toGrid(reach(program.domain));
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis)
    if (radii[axis] > 0)
      axes.push_back(axis);
  if (axes.empty())
    axes = {0};

  int input = source.field;
  LineChain chain{};
  for (const int axis : axes) {
    constexpr int margin = LineStencil::margin;
    const std::vector<double> line = folded(lineWeights(grid.axes[axis], radii[axis], margin),
                                            margin, sharedPeriod(program.domain, grid.axes[axis]));
    const int reach = static_cast<int>(line.size()) / 2 - margin;
    const std::size_t weights = addWeights(program, line, reach + margin);
    const bool last = axis == axes.back();
    const FieldType values = program.fields[source.field];
    const std::vector<int> outputs =
        last ? results : std::vector{program.addField({{values.components + 1, values.type}})};
    const LineStencil stencil{{}, axis, reach, weights, input == source.field, last};
    Stage& stage =
        program.addSweep(stencil, Index3::along(axis, reach), {input, source.valid}, outputs);
    chain.stencils[chain.count++] = stencil;
    if (source.field == 0)
      program.addDenseSweep(chain);
    stage.spreads = !last;
    stage.origin = source.field;
    input = outputs[0];
  }
}

void Smooth::addWindow(Program& program, Operand source, const std::vector<int>& results) const {
  WindowStencil stencil{
      {}, program.grid.toGrid(reach(program.domain)), kernel == Kernel::median, 0};
  if (kernel == Kernel::custom) {
    const FlatIndex<3> index =
        FlatIndex<3>::over(weightsWindow(program.domain)).permute(program.grid.axes);
    std::vector<double> inGrid;
    Extent3::at({}).grow(stencil.radius).forEach([&](Index3 at) {
      inGrid.push_back(weights[index(at)]);
    });
    stencil.weights = addWeights(program, inGrid, 0);
  }
  program.addSweep(stencil, stencil.radius, source, results).origin = source.field;
}

} // namespace eddyline
