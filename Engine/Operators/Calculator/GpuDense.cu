// Formulas on the caller's arrays on the GPU. A thread's rows are the lanes of its registers.
#include "Operators/Calculator/GpuInterpreter.cuh"
#include "Operators/Derivatives/GpuDense.cuh"

namespace eddyline::formula {
namespace {

using namespace device;

constexpr int maxFields = 32; ///< More might not fit the 4 KiB of a kernel's parameters.

/// The Body of a walk, for code without Op::shifted.
template <class Real>
struct DenseFormula {
  static constexpr int highestDegree = 1, tupleBytes = sizeof(Real);

  PointwiseStencil stencil;
  Fields<maxFields> fields;

  EDDYLINE_HD const DerivativeStencil& derivatives() const { return stencil.derivatives; }
  int scratchBytes() const { return stencil.registers * sizeof(Real); }

  template <class Samples>
  __device__ __forceinline__ void operator()(const DenseArgs& args, const Samples& samples) const {
    constexpr int lanes = smaller(Samples::rows, lanesOf<Real>), parts = Samples::rows / lanes;
    using Register = Lanes<Real, lanes>;
    const auto eachRow = [](Register* values, auto work) {
#pragma unroll
      for (int row = 0; row < Samples::rows; ++row)
        work(row, values[row / lanes][row % lanes]);
    };
    extern __shared__ uint4 memory[];
    Register* const registers = reinterpret_cast<Register*>(memory) + threadIdx.x;
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      const int place = placeOfSlope(c);
      if (place < 0)
        continue;
#pragma unroll
      for (int part = 0; part < parts; ++part) {
        Register gradient[3];
#pragma unroll
        for (int lane = 0; lane < lanes; ++lane) {
          const Values<Vector<Real>, 1> alongGrid{{samples.slopes(part * lanes + lane, 1)[c]}};
          const Vector<Real> slope = inWorld<Samples>(stencil.derivatives, args, alongGrid)[0];
#pragma unroll
          for (int d = 0; d < 3; ++d)
            gradient[d][lane] = samples.lacksSlope(d) ? NAN : slope[d];
        }
#pragma unroll
        for (int d = 0; d < 3; ++d)
          registers[((3 * place + d) * parts + part) * threads] = gradient[d];
      }
    }

    const auto move = [&](const Instruction& next, Register* moved) {
      const int c = next.place.component;
      const FieldRef& field = fields.at[next.field];
      if (next.op == Op::store)
        eachRow(moved, [&](int row, Real value) { samples.write(row, field, c, value); });
      else if (next.op == Op::position)
        eachRow(moved, [&](int row, Real& value) {
          value = samples.isWanted(row) ? positionOf(args, samples.at(row), c) : 0;
        });
      else if (stencil.fields[next.field] != 0)
        eachRow(moved, [&](int row, Real& value) { value = samples.read(row, field, c); });
      else
        eachRow(moved, [&](int row, Real& value) {
          const auto& input = samples.values(row);
          value = c == 0 ? input[0] : c == 1 ? input[1] : input[2];
        });
    };
    interpret<parts>(args.table<uint4>(stencil.code), stencil.length, registers, threads, move);
  }

  /// Both kernels have that many threads.
  static constexpr int threads = edgeThreads;

  /// The index of a component in PointwiseStencil::slopes, or -1.
  __device__ __forceinline__ int placeOfSlope(int component) const {
    int place = -1;
#pragma unroll
    for (int k = 0; k < DenseField::maxComponents; ++k)
      place = k < stencil.slopeCount && stencil.slopes[k] == component ? k : place;
    return place;
  }

  __device__ __noinline__ static Real positionOf(const DenseArgs& args, Index3 at, int axis) {
    return static_cast<Real>(args.mapping.position(args.lattice, at)[axis]);
  }
};

template <class Real, int Radius, Grids Kind, int Rows, int Resident>
bool launch(const DeviceContext& context, const PointwiseStencil& stencil, const DenseArgs& args) {
  return differentiateDense<Walk<Real, 3, Radius, Kind, Tile<Rows, 1, edgeThreads / 32, Resident>>>(
      context, DenseFormula<Real>{stencil, {stencil, args.fields}},
      {{}, stencil.slopeCount > 0 ? 1 : 0}, args);
}

} // namespace

bool sweep(const DeviceContext& context, const PointwiseStencil& stencil, const DenseArgs& args) {
  const DerivativeStencil& grid = stencil.derivatives;
  const auto chosen = args.isDouble            ? launch<double, 4, Grids::flat, 1, 2>
                      : grid.rule.radius() > 1 ? launch<float, 4, Grids::flat, 2, 3>
                      : isPlain(grid, args)    ? launch<float, 1, Grids::plain, 8, 3>
                                               : launch<float, 1, Grids::flat, 4, 3>;
  return stencil.fieldCount <= maxFields && chosen(context, stencil, args);
}

} // namespace eddyline::formula
