// Derivatives on the CPU: whole planes of a block at a time, in loops that vectorise.
#include "Host/HostKernels.h"
#include "Host/Planes.h"

#include <algorithm>

namespace eddyline::host {
namespace {

template <class Shape, class Real>
class Differentiator {
public:
  static constexpr int size = Shape::size;
  static constexpr int width = Shape::edge(0);
  using Planes = Real[3][size];

  explicit Differentiator(const BlockDerivatives<Shape, Real>& block) : block_(block) {
    if (!isInterior())
      for (int offset = 0; offset < size; offset += width)
        for (std::uint32_t bits = validity().edgesOfRow(offset, block.stencil.rule.radius());
             bits != 0; bits &= bits - 1)
          edges_[edgeCount_++] = static_cast<std::uint16_t>(offset + lowestBit(bits));
  }

  /// First derivatives of some components along the world's axes, or second along the grid's.
  template <int Count>
  void differentiate(Values<int, Count> components, int degree, Planes* out) const {
    const Tensor<Real>& toWorld = block_.metric->toWorld;
    const bool oneSweep = degree == 1 && block_.metric->plain && block_.stencil.rule.radius() == 1;
    for (int c = 0; c < Count; ++c) {
      prefetchAhead(components[c]);
      if (oneSweep)
        sweepSecondOrder(components[c], out[c]);
      else
        sweep(components[c], degree, out[c]);
      if (degree == 1 && !oneSweep)
        turnToWorld(out[c]);
    }
    for (int i = 0; i < edgeCount_; ++i) {
      const auto edge = block_.atEdge(validity(), edges_[i], components, degree);
      for (int c = 0; c < Count; ++c) {
        const Vector<Real> v = degree == 1 ? toWorld * edge[c] : edge[c];
        for (int d = 0; d < 3; ++d)
          out[c][d][edges_[i]] = v[d];
      }
    }
  }

private:
  /// Hardware prefetchers stop at each page, and do not foresee the jumps between layers of blocks.
  void prefetchAhead(int component) const {
    const auto prefetch = [&](int block, int first, int count) {
      if (block < block_.args.topology.blocks)
        for (int s = first; s < first + count; s += 64 / sizeof(Real))
          __builtin_prefetch(block_.at({block, s}, component), 0, 2);
    };
    constexpr int slice = Shape::stride(activeAxes<Shape> - 1);
    prefetch(block_.star.centre + 2, 0, size);
    prefetch(block_.star.lower[activeAxes<Shape> - 1] + 1, size - slice, slice);
    prefetch(block_.star.upper[activeAxes<Shape> - 1] + 1, 0, slice);
  }

  void turnToWorld(Planes& planes) const {
    vectorised([&] {
      const Tensor<Real> toWorld = block_.metric->toWorld;
      for (int s = 0; s < size; ++s) {
        const Vector<Real> v = toWorld * Vector<Real>{{planes[0][s], planes[1][s], planes[2][s]}};
        planes[0][s] = v[0];
        planes[1][s] = v[1];
        planes[2][s] = v[2];
      }
    });
  }

  /// The common case, a uniform lattice along the world's axes at order 2. Each axis is first taken
  /// as if the block were one long line, and then mended at its two faces.
  void sweepSecondOrder(int component, Planes& out) const {
    vectorised([&] {
      sweepLine<0>(component, out[0]);
      sweepLine<1>(component, out[1]);
      if constexpr (activeAxes<Shape> == 3)
        sweepLine<2>(component, out[2]);
      else
        memset(out[2], 0, sizeof out[2]);
    });
  }

  template <int Axis>
  void sweepLine(int component, Real* __restrict out) const {
    constexpr int step = Shape::stride(Axis);
    constexpr int last = step * (Shape::edge(Axis) - 1);
    const Real factor = block_.metric->toWorld[Axis][Axis] / 2;
    const Real* const own = near(0, Axis, 0, component);
    const Real* const lower = near(0, Axis, -1, component);
    const Real* const upper = near(last, Axis, 1, component);
    // Along axis 0 that is two overlapping stretches of whole vectors, with no remainder.
    const auto sweepFrom = [&](int first, int count) {
      for (int s = first; s < first + count; ++s)
        out[s] = (own[s + step] - own[s - step]) * factor;
    };
    sweepFrom(step, (size - 2 * step) & -16);
    sweepFrom(size - step - 16, 16);
    for (int start = 0; start < size; start += last + step)
      for (int s = start; s < start + step; ++s) {
        out[s] = (own[s + step] - lower[s]) * factor;
        out[s + last] = (upper[s] - own[s + last - step]) * factor;
      }
  }

  StarValidity<Shape> validity() const { return {block_.valid(), block_.star}; }

  /// Whether the block and its neighbours are full, so that no sample is at an edge.
  bool isInterior() const {
    const auto full = [&](int block) {
      return block != noBlock && isFull(block_.valid().of(block), Shape::maskWords);
    };
    const BlockStar<Shape>& star = block_.star;
    return full(star.centre) && std::all_of(star.lower, star.lower + activeAxes<Shape>, full) &&
           std::all_of(star.upper, star.upper + activeAxes<Shape>, full);
  }

  const Real* near(int offset, int axis, int steps, int component) const {
    return block_.at(block_.star.readableStep(offset, axis, steps), component);
  }

  /// Takes every sample for an interior one.
  void sweep(int component, int degree, Planes& out) const {
    vectorised([&] {
      memset(out, 0, sizeof out);
      sweepRows(component, degree, out[0]);
      sweepSlices<1>(component, degree, out[1]);
      if constexpr (activeAxes<Shape> == 3)
        sweepSlices<2>(component, degree, out[2]);
    });
  }

  void sweepRows(int component, int degree, Real* out) const {
    constexpr int margin = DerivativeRule::maxRadius;
    const Real* const centre = near(0, 0, 0, component);
    const Real* const lower = near(0, 0, -margin, component);
    const Real* const upper = near(0, 0, width, component);
    alignas(64) Real lines[size / width][width + 2 * margin];
    for (int row = 0; row < size / width; ++row) {
      memcpy(lines[row], lower + row * width, margin * sizeof(Real));
      memcpy(lines[row] + margin, centre + row * width, width * sizeof(Real));
      memcpy(lines[row] + margin + width, upper + row * width, margin * sizeof(Real));
    }
    for (int distance = 1; distance <= block_.stencil.rule.radius(); ++distance) {
      Real weights[2][width];
      for (int side = 0; side < 2; ++side)
        std::copy_n(block_.centralWeights(0).of[degree - 1][distance - 1][side], width,
                    weights[side]);
      for (int row = 0; row < size / width; ++row) {
        const Real* const line = lines[row] + margin;
        Real* const sum = out + row * width;
#pragma omp simd
        for (int x = 0; x < width; ++x)
          sum[x] = addNeighbours(sum[x], centre[row * width + x], line[x - distance],
                                 line[x + distance], weights[0][x], weights[1][x]);
      }
    }
  }

  template <int Axis>
  void sweepSlices(int component, int degree, Real* out) const {
    constexpr int slice = Shape::stride(Axis);
    for (int distance = 1; distance <= block_.stencil.rule.radius(); ++distance) {
      const auto& weights = block_.centralWeights(Axis).of[degree - 1][distance - 1];
      for (int position = 0; position < Shape::edge(Axis); ++position) {
        const Real* const centre = near(position * slice, Axis, 0, component);
        const Real* const below = near(position * slice, Axis, -distance, component);
        const Real* const above = near(position * slice, Axis, distance, component);
        const Real weightBelow = weights[0][position];
        const Real weightAbove = weights[1][position];
        Real* const sum = out + position * slice;
        for (int start = 0; start < size; start += slice * Shape::edge(Axis)) {
#pragma omp simd
          for (int s = 0; s < slice; ++s)
            sum[start + s] = addNeighbours(sum[start + s], centre[start + s], below[start + s],
                                           above[start + s], weightBelow, weightAbove);
        }
      }
    }
  }

  const BlockDerivatives<Shape, Real>& block_;
  std::uint16_t edges_[size];
  int edgeCount_ = 0;
};

template <class Shape, class Real>
void gradientOfBlock(const BlockDerivatives<Shape, Real>& block) {
  const StageArgs& args = block.args;
  const auto wanted = [&](int output) { return args.outputs[output].data != nullptr; };
  const auto write = [&](int output, int component, const Real* values) {
    writePlane<Shape>(args, args.outputs[output], block.star.centre, component, values);
  };
  const Differentiator<Shape, Real> differentiator(block);
  alignas(64) Real planes[3][Shape::size];
  const auto at = [&](int s) { return Vector<Real>{{planes[0][s], planes[1][s], planes[2][s]}}; };
  double squares[Shape::size] = {};

  for (int c = 0; c < args.input.components; ++c) {
    if (wanted(GradientStencil::gradient) || wanted(GradientStencil::magnitude))
      differentiator.differentiate(Values<int, 1>{{c}}, 1, &planes);
    for (int d = 0; d < 3 && wanted(GradientStencil::gradient); ++d)
      write(GradientStencil::gradient, 3 * c + d, planes[d]);
    if (wanted(GradientStencil::magnitude))
      for (int s = 0; s < Shape::size; ++s)
        squares[s] = addSquares(squares[s], at(s));
    if (wanted(GradientStencil::laplacian)) {
      differentiator.differentiate(Values<int, 1>{{c}}, 2, &planes);
      const Vector<Real> factors = block.metric->toLaplacian;
      for (int s = 0; s < Shape::size; ++s)
        planes[0][s] = dot(factors, at(s));
      write(GradientStencil::laplacian, c, planes[0]);
    }
  }
  if (wanted(GradientStencil::magnitude)) {
    for (int s = 0; s < Shape::size; ++s)
      planes[0][s] = static_cast<Real>(std::sqrt(squares[s]));
    write(GradientStencil::magnitude, 0, planes[0]);
  }
}

template <class Shape, class Real>
void vortexOfBlock(const BlockDerivatives<Shape, Real>& block) {
  static constexpr Real zeros[Shape::size] = {};
  const Values<int, 3> components = block.velocityComponents();
  const Differentiator<Shape, Real> differentiator(block);
  alignas(64) Real planes[3][3][Shape::size];
  differentiator.differentiate(components, 1, planes);

  FlowPlanes<Real> flow{{}, {}, block.metric->normal, Shape::size};
  for (int c = 0; c < 3; ++c) {
    flow.u[c] = block.isMissing(c) ? zeros : block.at({block.star.centre, 0}, components[c]);
    for (int d = 0; d < 3; ++d)
      flow.j[c][d] = block.isMissing(c) ? zeros : planes[c][d];
  }
  writeQuantities(block.args, block.star.centre, flow);
}

template <class F>
void forEachBlock(const DerivativeStencil& stencil, const StageArgs& args, F visit) {
  withTypes(args.planar, args.input.isDouble, [&](auto shape, auto real) {
    for (int block = args.firstBlock; block < args.firstBlock + args.blocks; ++block)
      visit(BlockDerivatives<decltype(shape), decltype(real)>(args, stencil, block));
  });
}

} // namespace

void run(const GradientStencil& stencil, const StageArgs& args) {
  forEachBlock(stencil, args, [](const auto& block) { gradientOfBlock(block); });
}

void run(const VortexStencil& stencil, const StageArgs& args) {
  forEachBlock(stencil, args, [](const auto& block) { vortexOfBlock(block); });
}

} // namespace eddyline::host
