// The walls of a mesh that is no lattice.
#include "Domain/Unstructured/MeshGraph.h"
#include "Operators/Wall/Faces.h"

namespace eddyline::wall {
namespace {

/// What readSamples() gives for one sample.
struct Reading {
  const double* values;
  int components, normal;

  /// Of each of the velocity's components along the world's axes, entry `first + stride * c`.
  Vector<double> along(int first, int stride) const {
    Vector<double> found{};
    for (int c = 0; c < components; ++c)
      found[components == 2 && c >= normal ? c + 1 : c] = values[first + stride * c];
    return found;
  }
  Vector<double> velocity() const { return along(0, 1); }
  Vector<double> changeAlong(const Vector<double>& way) const {
    return along(components, 3) * way[0] + along(components + 1, 3) * way[1] +
           along(components + 2, 3) * way[2];
  }
  const double* carried() const { return values + 4 * components; }
};

template <class T>
void push(PooledList<T>& list, const T& item) {
  list.resize(list.size() + 1);
  list[list.size() - 1] = item;
}

} // namespace

void findPatches(const MeshGraph& graph, int components,
                 const std::function<std::vector<double>(const std::vector<int>&)>& read,
                 Faces& found) {
  // A face reads its own samples, and with cell data then the cell behind it.
  const bool cells = graph.options.cells;
  std::vector<int> samples, firsts;
  for (const MeshGraph::Face& face : graph.faces) {
    firsts.push_back(static_cast<int>(samples.size()));
    if (cells)
      samples.insert(samples.end(), {face.sample, face.behind});
    for (int corner = face.firstCorner; corner < face.endCorner && !cells; ++corner)
      samples.push_back(graph.faceCorners[corner].sample);
  }
  firsts.push_back(static_cast<int>(samples.size()));
  const std::vector<double> values = read(samples);
  const auto size = static_cast<int>(values.size() / std::max<std::size_t>(samples.size(), 1));
  const auto reading = [&](std::int64_t i) {
    return Reading{&values[i * size], components, graph.normal < 0 ? 2 : graph.normal};
  };
  const auto endOfOwn = [&](std::size_t face) { return firsts[face + 1] - (cells ? 1 : 0); };

  // A patch is at rest if its speed is mere rounding, against that about a face's width away.
  std::vector<double> onPatch(graph.parts.size()), nearby(graph.parts.size());
  for (std::size_t number = 0; number < graph.faces.size(); ++number)
    for (int i = firsts[number]; i < firsts[number + 1]; ++i) {
      const MeshGraph::Face& face = graph.faces[number];
      const double width = std::pow(norm(face.area), 1.0 / (graph.options.dimension - 1));
      if (i < endOfOwn(number))
        onPatch[face.part] = std::fmax(onPatch[face.part], norm(reading(i).velocity()));
      nearby[face.part] =
          std::fmax(nearby[face.part], norm(reading(i).changeAlong(normalised(face.area))) * width);
    }

  for (std::size_t number = 0; number < graph.faces.size(); ++number) {
    const MeshGraph::Face& face = graph.faces[number];
    const int first = firsts[number], end = endOfOwn(number);
    const Vector<double> normal = normalised(face.area);
    Vector<double> rate{};
    if (cells) { // The parabola that is 0 on the face, and has the cell's value and slope.
      const Vector<double> way = graph.view().position(face.behind) - face.centroid;
      rate = ((reading(end).velocity() - reading(first).velocity()) * 2.0 -
              reading(end).changeAlong(way)) *
             (1 / dot(way, normal));
    }
    for (int i = first; i < end && !cells; ++i)
      rate = rate + reading(i).changeAlong(normal) * (1.0 / (end - first));
    if (onPatch[face.part] > 1e-9 * nearby[face.part] || !isFinite(norm(rate)) ||
        norm(face.area) == 0)
      continue;
    push(found.faces, {rate, normal, norm(face.area), face.endCorner - face.firstCorner});
    for (int corner = face.firstCorner; corner < face.endCorner; ++corner)
      push(found.corners, {static_cast<std::uint64_t>(graph.faceCorners[corner].point),
                           graph.faceCorners[corner].position});
    for (int c = 0; c < size - 4 * components; ++c) {
      double sum = 0;
      for (int i = first; i < end; ++i)
        sum += reading(i).carried()[c];
      push(found.carried, sum / (end - first));
    }
  }
}

} // namespace eddyline::wall
