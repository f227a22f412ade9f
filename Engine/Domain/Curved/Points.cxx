#include "Domain/Curved/Points.h"

#include "Domain/PatchGeometry.h"

namespace eddyline {
namespace {

/// A step this much shorter than another is rounding, as around a polar axis.
constexpr double collapsed = 1e-8;

Tensor<double> shorterSteps(const Patch& patch, Index3 at) {
  Tensor<double> steps{};
  for (int face = 0; face < 6; ++face)
    if (const Index3 next = at + Index3::along(face / 2, face % 2 * 2 - 1);
        patch.extent.contains(next)) {
      const Vector<double> step = pointAt(patch, next) - pointAt(patch, at);
      if (const double known = norm(steps[face / 2]);
          norm(step) > 0 && (known == 0 || norm(step) < known))
        steps[face / 2] = step;
    }
  return steps;
}

} // namespace

void readPoints(const Patch& patch, Index3 first, int count, Vector<double>* points) {
  int world = 0;
  for (const ArrayRef& array : patch.values)
    if (array.input == ArrayRef::positions && world < 3)
      withScalar(array.type, [&](auto zero) {
        const std::byte* tuple = array.data + patch.offsetsIn(array)(first);
        for (int i = 0; i < count; ++i, tuple += array.stride[0])
          for (int c = 0; c < array.components; ++c)
            points[i][world + c] =
                static_cast<double>(reinterpret_cast<const decltype(zero)*>(tuple)[c]) +
                patch.translation[world + c];
        world += array.components;
      });
}

void readPoints(const Patch& patch, const Extent3& box, std::vector<Vector<double>>& points) {
  points.resize(box.count());
  Vector<double>* next = points.data();
  box.lineStarts().forEach([&](Index3 start) {
    readPoints(patch, start, box.size(0), std::exchange(next, next + box.size(0)));
  });
}

Box boundsOf(const std::vector<Vector<double>>& points) {
  Box box = Box::none();
  for (const Vector<double>& point : points)
    box = box.enclose({point, point});
  return box;
}

Tolerance::Tolerance(const Tensor<double>& steps) : steps_(steps) {
  const double longest = shortest_ =
      std::max({0.0, norm(steps[0]), norm(steps[1]), norm(steps[2])});
  for (Vector<double>& step : steps_.at) {
    if (!(norm(step) > collapsed * longest)) {
      step = {};
      continue;
    }
    shortest_ = std::min(shortest_, norm(step));
    reach_ += 2 * positionTolerance * norm(step);
    ++dimension_;
  }
  if (const Span span = spanOf(steps_); span.squareness > 1e-6)
    dual_ = span.dual;
  else
    dimension_ = 0;
}

Tolerance::Tolerance(const Patch& patch, Index3 at) : Tolerance(shorterSteps(patch, at)) {}

Vector<double> Tolerance::across(const Vector<double>& v) const {
  const Vector<double> along = dual_ * v;
  return v - steps_[0] * along[0] - steps_[1] * along[1] - steps_[2] * along[2];
}

bool Tolerance::allows(const Vector<double>& miss) const {
  return largestMagnitude(dual_ * miss) <= positionTolerance &&
         norm(across(miss)) <= positionTolerance * shortest_;
}

} // namespace eddyline
