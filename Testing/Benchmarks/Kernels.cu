// Times the operators' stencil kernels on blocks that are on the GPU already.
#include "Floors.cuh"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Smooth/Smooth.h"
#include "Run/Run.h"

using namespace eddyline;
using namespace eddyline::benchmark;

namespace {

const RandomFlow flow{512};

/// Component `c` of the operator's result number `result`, at one sample.
using Lookup = std::function<double(int result, Index3 at, int c)>;

/// The flow, or its first component.
template <class Real>
class Input {
public:
  Input(int components, bool shell, double bandwidth) : bandwidth_(bandwidth), leaves_(1) {
    const Extent3 box = leaves_[0].points = Extent3::ofSize(Index3::filled(flow.size));
    values_.resize(components * box.count());
    parallelFor(omp_get_max_threads(), box.count(), [&](std::int64_t i) {
      for (int c = 0; c < components; ++c)
        values_[components * i + c] =
            !shell || flow.inShell(box.point(i)) ? flow(box.point(i), c) : NAN;
    });
    leaves_[0].arrays.values = {
        ArrayRef{reinterpret_cast<std::byte*>(values_.data()),
                 sizeof(Real) == 4 ? ScalarType::float32 : ScalarType::float64, components}
            .packed(box.size())};
  }

  /// Records the time of all stages, and their share of the bandwidth for input and results.
  template <class Operator>
  void time(const std::string& name, const Operator& op,
            const std::function<void(Lookup)>& verify) {
    Engine engine;
    Communicator alone;
    const NodeShare node(alone);
    RunOptions options;
    options.device = DeviceChoice::gpu;
    Run run(engine, alone, node, leaves_, options);
    run.attempt([&] {
      std::size_t sampleBytes = 0;
      Programs programs = run.write([&](Program& program) {
        op.write(program);
        sampleBytes = program.fields[0].sampleBytes() + program.sampleBytes(true);
        for (FieldSpec& field : program.fields) // They stay on the GPU, for the consumer below.
          field.result = -1;
      });
      run.compute(programs, 1, [&](const PassFields& pass, int) {
        const DeviceContext& context = *std::get<const DeviceContext*>(pass.context);
        const Job job{programs.all[0], {}, NAN, 1, {}};
        const double elapsed = deviceMilliseconds(context, [&] {
          for (const Stage& stage : job.program.stages)
            job.sweep(stage, pass.context, pass, pass.fields, 0, pass.topology.blocks);
        });
        const std::vector<Index3> keys = context.download(pass.topology.keys, pass.topology.blocks);
        verify([&](int result, Index3 at, int c) {
          const TopologyView<3> onHost{keys.data(), nullptr, pass.topology.blocks};
          return context.read(pass.fields[result + 1].plane<VolumeBlock, Real>(
                                  onHost.find(VolumeBlock::keyOf(at)), c) +
                              VolumeBlock::offsetOf(at));
        });
        record(name + "_ms", elapsed);
        record(name + "_share",
               keys.size() * VolumeBlock::size * sampleBytes / elapsed / bandwidth_);
      });
    });
  }

  void timeVorticityAndQ(const std::string& name, int order, bool shell = false) {
    Differentiate op;
    op.rule.order = order;
    op.addQuantity("Vorticity", "w");
    op.addQuantity("Q Criterion", "Q");
    time(name, op, [&](const Lookup& result) {
      flow.check(order, shell, 0, [&](Index3 at, int c) { return result(c / 3, at, c % 3); });
    });
  }

private:
  double bandwidth_;
  std::vector<Real> values_;
  std::vector<Leaf> leaves_;
};

/// Along the cube's diagonal.
template <class F>
void expect(const char* what, F error) {
  for (int i = 1; i < flow.size - 1; ++i)
    if (!(std::abs(error(Index3::filled(i))) < 1e-5))
      fail("Wrong ", what, " at ", i, " along the diagonal.");
}

/// The middle eigenvalue of SS + WW, by the trigonometric solution of its cubic.
double lambda2(const RandomFlow::Gradient& j) {
  Tensor<double> m{};
  for (int i = 0; i < 27; ++i) {
    const int r = i % 3, c = i / 3 % 3, k = i / 9;
    m[r][c] += (j[r][k] * j[k][c] + j[c][k] * j[k][r]) / 2;
  }
  const Tensor<double> deviator = plusDiagonal(m, -trace(m) / 3);
  const double spread = std::sqrt(traceOfSquare(deviator) / 6);
  const double angle = std::acos(determinant(deviator) / (2 * std::pow(spread, 3))) / 3;
  return trace(m) / 3 + 2 * spread * std::cos(angle - 2 * M_PI / 3);
}

void timeGradient(const std::string& name, Input<float>& input, int components) {
  Differentiate op;
  op.addGradient("Gradient");
  input.time(name, op, [&](const Lookup& result) {
    for (int i = 0; i < 3 * components; ++i)
      expect("gradient",
             [&](Index3 at) { return result(0, at, i) - flow.gradient(at, 2)[i / 3][i % 3]; });
  });
}

void ofVectors(double bandwidth) {
  Input<float> dense(3, false, bandwidth);
  dense.timeVorticityAndQ("kernel", 2);
  dense.timeVorticityAndQ("kernel_order8", 8);
  timeGradient("kernel_vector_gradient", dense, 3);
  Differentiate op;
  op.addQuantity("Lambda2", "Lambda2");
  dense.time("kernel_lambda2", op, [](const Lookup& result) {
    expect("Lambda2", [&](Index3 at) { return result(0, at, 0) - lambda2(flow.gradient(at, 2)); });
  });
  op = {};
  op.addQuantity("Divergence", "Divergence");
  dense.time("kernel_general", op, [](const Lookup& result) {
    expect("divergence", [&](Index3 at) {
      const RandomFlow::Gradient j = flow.gradient(at, 2);
      return result(0, at, 0) - (j[0][0] + j[1][1] + j[2][2]);
    });
  });
}

void ofScalars(double bandwidth) {
  Input<float> scalar(1, false, bandwidth);
  timeGradient("kernel_scalar_gradient", scalar, 1);
  Smooth smooth;
  smooth.sigma = {{2, 2, 2}};
  scalar.time("kernel_gaussian", smooth, [](const Lookup& result) {
    flow.checkGaussian([&](Index3 at) { return result(0, at, 0); });
  });
  smooth.kernel = Smooth::Kernel::median;
  scalar.time("kernel_median", smooth, [](const Lookup& result) {
    expect("median", [&](Index3 centre) {
      std::vector<float> window;
      Extent3::at(centre).grow(1).forEach([&](Index3 at) { window.push_back(flow(at, 0)); });
      std::sort(window.begin(), window.end());
      return result(0, centre, 0) - window[13];
    });
  });
}

} // namespace

int main() {
  const double bandwidth = copyBandwidth(DeviceContext());
  record("copy_tb_s", bandwidth / 1e9);
  ofVectors(bandwidth);
  Input<float>(3, true, bandwidth).timeVorticityAndQ("kernel_shell", 2, true);
  Input<double>(3, false, bandwidth).timeVorticityAndQ("kernel_double", 2);
  ofScalars(bandwidth);
}
