// The chain rule on a curved grid. The derivatives of the positions by index, the tangents, use the
// same windows as the derivatives of the field, so a linear field is exact.
#pragma once

#include "Operators/Derivatives/Derivatives.h"
#include "Platform/Span.h"

namespace eddyline {

/// Tangents are nearly dependent below this squareness.
inline constexpr double doubtfulSquareness = 1e-3;

/// Whether a tangent may be mere rounding error, relative to its position or the `longest` tangent.
template <class Real>
EDDYLINE_HD bool isDoubtful(const Vector<Real>& tangent, const Vector<Real>& position,
                            Real longest) {
  constexpr Real rounding = sizeof(Real) == 4 ? 5e-7 : 1e-15;
  int clear = 0;
  EDDYLINE_UNROLL
  for (int w = 0; w < 3; ++w)
    clear |=
        std::abs(tangent[w]) > multiplyAdd(rounding, std::abs(position[w]), Real(1e-5) * longest)
            ? 1
            : 0;
  return clear == 0;
}

template <class Real>
struct Frame {
  Tensor<Real> toWorld; ///< This matrix times the derivatives by index gives the gradient.
  int irregular;        ///< 1 if the sample needs a MendedFrame.
};

/// The frame of one sample. `slopes` has the derivatives by index of each coordinate of `position`.
template <int Axes, class Real>
EDDYLINE_HD Frame<Real> frameOf(const Tensor<Real>& slopes, const Vector<Real>& position) {
  const Tensor<Real> t{{column(slopes, 0), column(slopes, 1), column(slopes, 2)}};
  const Vector<Real> sizes{
      {largestMagnitude(t[0]), largestMagnitude(t[1]), largestMagnitude(t[2])}};
  const Real longest = largestMagnitude(sizes), unit = Scale<Real>(longest).inverse;
  const Vector<Real> a = t[0] * unit, b = t[1] * unit, normal = cross(a, b);
  const Vector<Real> c = Axes == 3 ? t[2] * unit : normal;
  const Real volume = dot(normal, c), factor = unit / volume;
  const Real box = sizes[0] * unit * (sizes[1] * unit) *
                   (Axes == 3 ? sizes[2] * unit : largestMagnitude(normal));
  const Tensor<Real> dual{
      {cross(b, c) * factor, cross(c, a) * factor, normal * (Axes == 3 ? factor : 0)}};
  int irregular =
      (std::abs(volume) > Real(doubtfulSquareness) * box ? 0 : 1) | (isFinite(factor) ? 0 : 1);
  EDDYLINE_UNROLL
  for (int axis = 0; axis < Axes; ++axis)
    irregular |= isDoubtful(t[axis], position, longest) ? 1 : 0;
  return {{{column(dual, 0), column(dual, 1), column(dual, 2)}}, irregular};
}

/// The frame of a sample whose own tangents may not span the grid. An axis without a valid
/// neighbour is left out, which is right if the grid is flat there. Along an axis that has
/// collapsed, field and positions are differentiated at a neighbour.
template <class Shape, class Real>
class MendedFrame {
public:
  MendedFrame() = default;
  EDDYLINE_HD_OUTLINE MendedFrame(const StageArgs& args, const DerivativeStencil& stencil,
                                  Slot slot)
      : args_(&args), stencil_(&stencil), slot_(slot), sources_{slot, slot, slot} {
    Tensor<double> tangents{};
    bool isPresent[3] = {};
    Vector<Real> position{};
    for (int axis = 0; axis < 3; ++axis) {
      isPresent[axis] = axis < activeAxes<Shape> &&
                        differentiate(args.positions, 0, 3, slot, axis, tangents[axis]);
      position[axis] = args.positions.plane<Shape, Real>(slot.block, axis)[slot.offset];
    }
    const double longest =
        largestMagnitude(tangents[0], largestMagnitude(tangents[1], largestMagnitude(tangents[2])));
    bool hasLengths = true;
    for (int axis = 0; axis < 3; ++axis) {
      if (isPresent[axis] &&
          isDoubtful(converted<Real>(tangents)[axis], position, static_cast<Real>(longest)))
        borrow(axis, tangents, false);
      hasLengths = hasLengths && (!isPresent[axis] || norm(tangents[axis]) > 1e-14 * longest);
    }
    for (int axis = 0; axis < 3; ++axis)
      if (isPresent[axis] && spanOf(tangents).squareness < doubtfulSquareness)
        borrow(axis, tangents, true);
    const Span span = spanOf(tangents);
    dual_ = span.dual;
    isDefined_ = hasLengths && span.squareness > 1e-5 &&
                 isFinite(static_cast<Real>(norm(dual_[0] + dual_[1] + dual_[2])));
  }

  EDDYLINE_HD Slot slot() const { return slot_; }

  EDDYLINE_HD_OUTLINE Vector<Real> gradient(int component) const {
    Vector<double> sum{}, slope;
    for (int axis = 0; axis < activeAxes<Shape>; ++axis)
      if (differentiate(args_->input, component, 1, sources_[axis], axis, slope))
        sum = sum + dual_[axis] * slope[0];
    return {{static_cast<Real>(sum[0]), static_cast<Real>(sum[1]), static_cast<Real>(sum[2])}};
  }

  /// Call after writing the sample's outputs. Fills them if no neighbour could mend the frame.
  EDDYLINE_HD_OUTLINE void finish() const {
    if (isDefined_)
      return;
    for (const FieldRef& out : args_->outputs)
      for (int c = 0; c < out.components && out.data != nullptr; ++c)
        out.write<Shape, double>(slot_.block, c,
                                 [&](auto* plane) { plane[slot_.offset] = args_->fill; });
    if (args_->markDegenerate<Shape>(slot_, bitOf(slot_)) > 0)
      atomic::add(&args_->degenerate->folded, 1ULL);
  }

private:
  /// Differentiates `count` components of `field` along an axis. Returns false for an empty window.
  EDDYLINE_HD_OUTLINE bool differentiate(const FieldRef& field, int first, int count, Slot slot,
                                         int axis, Vector<double>& sums) const {
    const StarValidity<Shape> validity{{args_->valid},
                                       BlockStar<Shape>::around(args_->topology, slot.block)};
    const Window window =
        stencil_->rule.window(validity.validSpan(slot.offset, axis, stencil_->rule.reach(1)), 1);
    const Real* const weights =
        args_->table<WindowWeights<Real>>(stencil_->windows)->of[0][window.below][window.above];
    const FieldView<Shape, Real> values = field.as<Shape, Real>();
    sums = {};
    for (int distance = -window.below; distance <= window.above; ++distance)
      for (int c = 0; c < count; ++c)
        sums[c] += weights[window.below + distance] *
                   (double{values(validity.star.step(slot.offset, axis, distance), first + c)} -
                    values(slot, first + c));
    return window.below + window.above > 0;
  }

  /// Takes the tangent of one of the eight neighbours across an axis, if it is much longer or makes
  /// the frame much squarer. A diagonal neighbour's tangent has to win by that factor twice.
  EDDYLINE_HD_OUTLINE void borrow(int axis, Tensor<double>& tangents, bool forAngle) {
    const auto merit = [&](const Tensor<double>& t) {
      return forAngle ? spanOf(t).squareness : norm(t[axis]);
    };
    const double much = forAngle ? 4 : 50;
    double best = much * merit(tangents);
    Tensor<double> trial = tangents;
    for (int i = 0; i < 9; ++i) {
      const Index3 way =
          Index3::along((axis + 1) % 3, i % 3 - 1) + Index3::along((axis + 2) % 3, i / 3 - 1);
      if (way[2] != 0 && activeAxes<Shape> == 2)
        continue;
      const Slot next = moved<Shape>(args_->topology, slot_, way);
      if (!MaskView<Shape>{args_->valid}[next] ||
          !differentiate(args_->positions, 0, 3, next, axis, trial[axis]) ||
          (forAngle && !(norm(trial[axis]) > norm(tangents[axis]) / 50)))
        continue;
      if (const double score = merit(trial) / (i % 2 == 0 ? much : 1); score > best) {
        best = score;
        tangents[axis] = trial[axis];
        sources_[axis] = next;
      }
    }
  }

  const StageArgs* args_;
  const DerivativeStencil* stencil_;
  Slot slot_, sources_[3];
  Tensor<double> dual_;
  bool isDefined_;
};

} // namespace eddyline
