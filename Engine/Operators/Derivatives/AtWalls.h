// Derivatives beside no-slip walls. The usual sweep goes first, and this one does the samples again
// whose windows reach a wall. It also takes the place of the ThinStencil.
#pragma once

#include "Operators/Derivatives/Derivatives.h"
#include "Operators/Derivatives/FromGradient.h"
#include "Operators/Derivatives/WallLine.h"
#include "Platform/Span.h"

namespace eddyline {

struct WallStencil {
  WallLayout walls;
  DerivativeRule rule;
  bool ofVelocity; ///< Whether the outputs are those of a VortexStencil, or of a GradientStencil.
  double omegaFloor;
};

template <class Context>
void sweep(const Context& context, const WallStencil& stencil, const StageArgs& args);

/// A vector of 2 or 3 components along the world's axes; or one component of any other field.
struct WorldComponents {
  const FieldRef& field;
  int normal, first;

  EDDYLINE_HD bool isVector() const { return field.components == 2 || field.components == 3; }
  /// The field's component that stands for one of the three, or -1.
  EDDYLINE_HD int componentOf(int world) const {
    return !isVector()             ? (world == 0 ? first : -1)
           : field.components == 3 ? world
           : world == normal       ? -1
                                   : world - (world > normal ? 1 : 0);
  }
  EDDYLINE_HD Vector<double> operator()(const Sample& sample) const {
    Vector<double> values{};
    for (int world = 0; world < 3; ++world)
      values[world] = componentOf(world) >= 0 ? sample.read(field, componentOf(world)) : 0;
    return values;
  }
};

class AtWalls {
public:
  EDDYLINE_HD AtWalls(const WallStencil& stencil, const FieldRef& distance, const Sample& sample)
      : stencil_(stencil), finder_{stencil.walls, distance}, sample_(sample), args_(sample.args) {}

  EDDYLINE_HD_OUTLINE void write() const {
    const bool wantsLaplacian =
        !stencil_.ofVelocity && args_.outputs[GradientStencil::laplacian].data != nullptr;
    WorldComponents read{args_.input, sample_.lattice.normal, 0};
    double squares = 0;
    for (; read.first < (read.isVector() ? 1 : args_.input.components); ++read.first) {
      Found slopes = find(read, 1);
      const Found bends = wantsLaplacian ? find(read, 2) : Found{};
      if (slopes.isThin || bends.isThin)
        sample_.markDegenerate();
      else if (!slopes.hasWalls && !bends.hasWalls)
        return;
      const Vector<double> u = read(sample_);
      const Vector<double> laplacian = laplacianOf(read, u, slopes.of, bends.of);
      if (args_.mapping.hasMetric() && read.isVector())
        slopes.of = metric().gradient(u, slopes.of);
      else if (args_.mapping.hasMetric())
        slopes.of[0] = metric().gradient(Metric<double>::scalar, slopes.of[0], {});
      if (stencil_.ofVelocity)
        return writeQuantities<Quantities>(
            sample_, Flow<double>{u, slopes.of, sample_.lattice.normal, stencil_.omegaFloor});
      for (int world = 0; world < 3; ++world)
        if (const int c = read.componentOf(world); c >= 0) {
          sample_.write(GradientStencil::gradient, 3 * c, slopes.of[world]);
          sample_.write(GradientStencil::laplacian, c, laplacian[world]);
          squares += dot(slopes.of[world], slopes.of[world]);
        }
    }
    sample_.write(GradientStencil::magnitude, 0, std::sqrt(squares));
  }

private:
  struct Found {
    Tensor<double> of; ///< By component, and then by the world's axis. NaN where it is unknown.
    bool hasWalls, isThin;
  };

  /// First derivatives; or second ones, which need axes at right angles.
  EDDYLINE_HD_OUTLINE Found find(const WorldComponents& read, int degree) const {
    const MappedLattice& lattice = sample_.lattice;
    const bool isCurved = args_.positions.data != nullptr;
    Found found{};
    Tensor<double> along{}, tangents{};
    for (int axis = 0; axis < 3 - args_.planar; ++axis) {
      if (lattice.size[axis] == 1)
        continue;
      const WallLine line(finder_, sample_, axis, stencil_.rule.reach(degree));
      const WallLine::Derivatives derivatives = line.atSample(stencil_.rule, degree, read);
      found.hasWalls = found.hasWalls || line.hasWalls();
      along[axis] = degree == 1 ? derivatives.first : derivatives.second;
      tangents[axis] = derivatives.tangent;
      if (line.nodes() <= degree && lattice.size[axis] > degree) {
        found.isThin = true;
        along[axis] = {{NAN, NAN, NAN}};
      }
    }
    const Tensor<double> ofCurved = isCurved ? spanOf(tangents).dual : Tensor<double>{};
    for (int axis = 0; axis < 3; ++axis) {
      const Vector<double> dual =
          isCurved ? ofCurved[axis] : lattice.dual[axis] * norm(lattice.basis[axis]);
      for (int i = 0; i < 9; ++i)
        if (const double factor = dual[i % 3];
            (factor != 0 || isCurved) && read.componentOf(i / 3) >= 0)
          found.of[i / 3][i % 3] += along[axis][i / 3] * (degree == 1 ? factor : factor * factor);
    }
    return found;
  }

  EDDYLINE_HD Metric<double> metric() const {
    const int axis = sample_.lattice.metricAxis;
    return args_.mapping.metricOf<double>(
        args_.mapping.metrics[sample_.lattice.table[axis] + sample_.index()[axis]]);
  }

  EDDYLINE_HD Vector<double> laplacianOf(const WorldComponents& read, const Vector<double>& u,
                                         const Tensor<double>& first,
                                         const Tensor<double>& second) const {
    Vector<double> sums = second * Vector<double>{{1, 1, 1}};
    for (int world = 0; world < 3 && args_.mapping.hasMetric(); ++world) {
      const int c = read.isVector() ? world : Metric<double>::scalar,
                partner = metric().partnerOf(c);
      sums[world] = metric().laplacian(c, {u[world], first[world]}, second[world],
                                       partner < 0 ? Slope<double>{}
                                                   : Slope<double>{u[partner], first[partner]});
    }
    return sums;
  }

  const WallStencil& stencil_;
  WallFinder finder_;
  Sample sample_;
  const StageArgs& args_;
};

} // namespace eddyline
