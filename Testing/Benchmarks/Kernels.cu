// Times the operators' stencil kernels on blocks that are on the GPU already.
#include "Floors.cuh"
#include "Formulas.h"
#include "Operators/Calculator/Calculator.h"
#include "Operators/Derivatives/Differentiate.h"
#include "Operators/Smooth/Smooth.h"
#include "Run/Run.h"
#include "Warp.h"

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
  RunOptions options;

  Leaf& leaf() { return leaves_[0]; }

  Input(int components, RandomFlow::Mask mask, double bandwidth,
        Index3 size = Index3::filled(flow.size))
      : bandwidth_(bandwidth), mask_(mask), leaves_(1) {
    const Extent3 box = leaves_[0].points = Extent3::ofSize(size);
    values_.resize(components * box.count());
    parallelFor(omp_get_max_threads(), box.count(), [&](std::int64_t i) {
      for (int c = 0; c < components; ++c)
        values_[components * i + c] =
            mask == nullptr || (flow.*mask)(box.point(i)) ? flow(box.point(i), c) : NAN;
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
    options.device = DeviceChoice::gpu;
    Run run(engine, alone, node, leaves_, options);
    run.attempt([&] {
      std::size_t sampleBytes = 0;
      std::uint32_t* loadedValid = nullptr; // A sink's mask lacks the degenerate samples.
      Programs programs = run.write({}, [&](Program& program) {
        FieldNumbers written;
        if constexpr (std::is_same_v<Operator, Calculator>)
          written = op.write(program, Use::results);
        else
          written = op.write(program, 0, Use::results);
        sampleBytes =
            program.fields[0].sampleBytes() * program.inputs() + program.sampleBytes(true);
        for (FieldSpec& field : program.fields) // They stay on the GPU, for the sink below.
          field.result = -1;
        Stage& first = program.stages[0];
        first.sweep = [&, sweep = first.sweep](AnyContext any, const StageArgs& args) {
          loadedValid = args.valid;
          sweep(any, args);
        };
        return written;
      });
      run.forEachPass(programs, 1, [&](const auto&, SinkPass pass) {
        pass.valid = loadedValid;
        const DeviceContext& context = *std::get<const DeviceContext*>(pass.context);
        const Job job{programs.all[0], {}, NAN, 1, {}};
        const double elapsed = deviceMilliseconds(context, [&] {
          for (const Stage& stage : job.program.stages)
            job.sweep(stage, pass.context, pass, pass.fields, 0, pass.topology.blocks);
        });
        const std::vector<Index3> keys = context.download(pass.topology.keys, pass.topology.blocks);
        verify([&](int result, Index3 at, int c) {
          const TopologyView<3> onHost{keys.data(), nullptr, pass.topology.blocks};
          const auto readIn = [&](auto shape) {
            using Shape = decltype(shape);
            return context.read(
                pass.written[result].plane<Shape, Real>(onHost.find(Shape::keyOf(at)), c) +
                Shape::offsetOf(at));
          };
          return pass.planar ? readIn(PlaneBlock{}) : readIn(VolumeBlock{});
        });
        record(name + "_ms", elapsed);
        record(name + "_share",
               keys.size() * job.grid().blockSize() * sampleBytes / elapsed / bandwidth_);
      });
    });
  }

  void timeVorticityAndQ(const std::string& name, int order) {
    Differentiate op({order});
    op.addQuantity("Vorticity", "w");
    op.addQuantity("Q Criterion", "Q");
    time(name, op, [&](const Lookup& result) {
      flow.check(order, mask_, 0, [&](Index3 at, int c) { return result(c / 3, at, c % 3); });
    });
  }

private:
  double bandwidth_;
  RandomFlow::Mask mask_;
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
  Input<float> dense(3, nullptr, bandwidth);
  dense.timeVorticityAndQ("kernel", 2);
  dense.timeVorticityAndQ("kernel_order8", 8);
  timeGradient("kernel_vector_gradient", dense, 3);
  Differentiate op;
  op.addQuantity("Lambda2", "Lambda2");
  dense.time("kernel_lambda2", op, [](const Lookup& result) {
    expect("Lambda2", [&](Index3 at) { return result(0, at, 0) - lambda2(flow.gradient(at, 2)); });
  });
  op = Differentiate();
  op.addQuantity("Liutex Magnitude", "R"); // The slowest. It lies between 0 and the vorticity.
  dense.time("kernel_liutex", op, [](const Lookup& result) {
    expect("Liutex", [&](Index3 at) {
      const auto w = flow.vorticityAndQ(at, 2);
      return result(0, at, 0) - std::clamp(result(0, at, 0), 0.0, std::hypot(w[0], w[1], w[2]));
    });
  });
  op = Differentiate();
  op.addQuantity("Divergence", "Divergence");
  dense.time("kernel_divergence", op, [](const Lookup& result) {
    expect("divergence", [&](Index3 at) {
      const RandomFlow::Gradient j = flow.gradient(at, 2);
      return result(0, at, 0) - (j[0][0] + j[1][1] + j[2][2]);
    });
  });
}

void ofScalars(double bandwidth) {
  Input<float> scalar(1, nullptr, bandwidth);
  timeGradient("kernel_scalar_gradient", scalar, 1);
  Smooth smooth;
  smooth.sigma = {{2, 2, 2}};
  scalar.time("kernel_gaussian", smooth, [](const Lookup& result) {
    flow.checkGaussian([&](Index3 at) { return result(0, at, 0); });
  });
  smooth.kernel = Smooth::Kernel::median;
  for (const int radius : {1, 2}) {
    smooth.radius = Index3::filled(radius);
    scalar.time(radius == 1 ? "kernel_median" : "kernel_median_2", smooth,
                [&](const Lookup& result) {
                  flow.checkMedian(radius, [&](Index3 at) { return result(0, at, 0); });
                });
  }
}

/// Only the first interval differs, so that the results can be checked by the even grid's formula.
void ofStretchedAxes(double bandwidth) {
  Input<float> input(3, nullptr, bandwidth);
  for (std::vector<double>& x : input.leaf().coordinates)
    for (int i = 0; i < flow.size; ++i)
      x.push_back(i + (i == 0 ? -0.5 : 0));
  input.timeVorticityAndQ("kernel_stretched", 2);
}

void ofPlanes(double bandwidth) {
  Input<float> input(3, nullptr, bandwidth, {{8192, 8192, 1}});
  Differentiate op;
  op.addQuantity("Vorticity", "w");
  op.addQuantity("Q Criterion", "Q");
  input.time("kernel_plane", op, [](const Lookup& result) {
    expect("vorticity", [&](Index3 at) {
      at[2] = 0;
      return result(0, at, 2) - flow.vorticityAndQ(at, 2)[2];
    });
  });
}

/// The points count as input.
void ofWarpedGrids(double bandwidth) {
  const Extent3 box = Extent3::ofSize(Index3::filled(400));
  std::vector<float> points(3 * box.count());
  parallelFor(omp_get_max_threads(), box.count(), [&](std::int64_t i) {
    for (int c = 0; c < 3; ++c)
      points[3 * i + c] = warped(box.point(i), c);
  });
  Input<float> input(3, nullptr, bandwidth, box.size());
  Differentiate op;
  op.addQuantity("Vorticity", "w");
  op.addQuantity("Q Criterion", "Q");
  input.time("kernel_flat", op, [](const Lookup& result) {
    RandomFlow{400}.check(2, nullptr, 0,
                          [&](Index3 at, int c) { return result(c / 3, at, c % 3); });
  });

  input.options.coordinates = {Coordinates::longitudeLatitude, 180 / M_PI};
  input.leaf().origin = {{0, -50, 0}};
  input.leaf().spacing = {{0.25, 0.25, 0.25}};
  input.time("kernel_sphere", op, [](const Lookup& result) {
    expect("vorticity on the equator", [&](Index3 at) {
      at = {{at[0] % 398 + 1, 200, at[2] % 398 + 1}};
      return result(0, at, 2) / 4 - flow.vorticityAndQ(at, 2)[2];
    });
  });

  input.options.coordinates = {};
  input.leaf().positions = {ArrayRef{reinterpret_cast<std::byte*>(points.data()),
                                     ScalarType::float32, 3, 0, 0, 0, ArrayRef::positions}
                                .packed(box.size())};
  const auto verify = [](const Lookup& result) {
    checkWarped({400}, [&](Index3 at, int c) { return result(c / 3, at, c % 3); });
  };
  input.time("kernel_curved", op, verify);
  op.addQuantity("Divergence", "Divergence");
  input.time("kernel_curved_general", op, verify);
}

void ofFormulas(double bandwidth) {
  Input<float> input(3, nullptr, bandwidth);
  const auto checkQ = [](const Lookup& result) {
    flow.check(2, nullptr, 3, [&](Index3 at, int) { return result(0, at, 0); });
  };
  const auto calculatorOf = [](const char* formula,
                               std::vector<std::pair<std::string, int>> arrays) {
    return Calculator{formula::tokensOf(formula), std::move(arrays)};
  };
  Differentiate builtIn;
  builtIn.addQuantity("Q Criterion", "Q");
  input.time("kernel_q", builtIn, checkQ);
  input.time("kernel_formula_q", calculatorOf(qFormula, {{"u", 3}}), checkQ);
  input.time("kernel_pointwise", calculatorOf(pointwiseFormula, {{"a", 1}, {"b", 1}, {"c", 1}}),
             [](const Lookup& result) {
               checkPointwise(flow, [&](Index3 at) { return result(0, at, 0); });
             });
}

} // namespace

int main(int count, char** arguments) {
  const double bandwidth = copyBandwidth(DeviceContext());
  record("copy_tb_s", bandwidth / 1e9);
  if (count > 1) {
    (arguments[1] == std::string("warped") ? ofWarpedGrids : ofFormulas)(bandwidth);
    return 0;
  }
  ofVectors(bandwidth);
  Input<float>(3, &RandomFlow::inShell, bandwidth).timeVorticityAndQ("kernel_shell", 2);
  Input<float>(3, &RandomFlow::betweenBalls, bandwidth).timeVorticityAndQ("kernel_balls", 2);
  Input<float>(3, &RandomFlow::inPores, bandwidth).timeVorticityAndQ("kernel_porous", 2);
  ofStretchedAxes(bandwidth);
  ofPlanes(bandwidth);
  Input<double>(3, nullptr, bandwidth).timeVorticityAndQ("kernel_double", 2);
  ofScalars(bandwidth);
}
