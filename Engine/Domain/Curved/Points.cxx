#include "Domain/Curved/Points.h"

#include "Domain/PatchGeometry.h"

namespace eddyline {
namespace {

/// An edge this much shorter than another is only rounding error, as around a polar axis.
constexpr double collapsed = 1e-8;

Tensor<double> shorterEdges(const Patch& patch, Index3 at) {
  Tensor<double> edges{};
  for (int face = 0; face < 6; ++face)
    if (const Index3 next = at + Index3::along(face / 2, face % 2 * 2 - 1);
        patch.extent.contains(next)) {
      const Vector<double> edge = pointAt(patch, next) - pointAt(patch, at);
      if (const double known = norm(edges[face / 2]);
          norm(edge) > 0 && (known == 0 || norm(edge) < known))
        edges[face / 2] = edge;
    }
  return edges;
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

Tolerance::Tolerance(const Tensor<double>& edges) : edges_(edges) {
  const double longest = shortest_ =
      std::max({0.0, norm(edges[0]), norm(edges[1]), norm(edges[2])});
  for (Vector<double>& edge : edges_.at) {
    if (!(norm(edge) > collapsed * longest)) {
      edge = {};
      continue;
    }
    shortest_ = std::min(shortest_, norm(edge));
    reach_ += 2 * positionTolerance * norm(edge);
    ++dimension_;
  }
  if (const Span span = spanOf(edges_); span.squareness > 1e-6)
    dual_ = span.dual;
  else
    dimension_ = 0;
}

Tolerance::Tolerance(const Patch& patch, Index3 at) : Tolerance(shorterEdges(patch, at)) {}

Vector<double> Tolerance::across(const Vector<double>& v) const {
  const Vector<double> along = dual_ * v;
  return v - edges_[0] * along[0] - edges_[1] * along[1] - edges_[2] * along[2];
}

bool Tolerance::allows(const Vector<double>& miss) const {
  return largestMagnitude(dual_ * miss) <= positionTolerance &&
         norm(across(miss)) <= positionTolerance * shortest_;
}

} // namespace eddyline
