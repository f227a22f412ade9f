// A cube of cells whose points are moved at random, and a Taylor-Green flow on it.
#pragma once

#include "Index/FlatIndex.h"
#include "Measure.h"

#include <vtkCellArray.h>
#include <vtkDataSetAttributes.h>
#include <vtkFloatArray.h>
#include <vtkIdTypeArray.h>
#include <vtkPoints.h>
#include <vtkUnstructuredGrid.h>

namespace eddyline::benchmark {

class Jittered {
public:
  /// Of the polyhedra's cubes, a tenth are that, and the rest hexahedra. Tetrahedra have point
  /// data, and the others cell data.
  enum Kind { hexahedra, polyhedra, tetrahedra };

  /// The cubes along an edge that give 16 million cells, and for polyhedra as many as VTK finishes.
  static int usualEdge(Kind kind) {
    return kind == hexahedra ? 252 : kind == polyhedra ? 160 : 139;
  }
  static constexpr double waves = 8 * M_PI, isovalue = 0.3 * waves * waves;

  explicit Jittered(Kind kind, int edge = 0)
      : kind_(kind), cubes_(Extent3::ofSize(Index3::filled(edge > 0 ? edge : usualEdge(kind)))) {}

  int association() const {
    return kind_ == tetrahedra ? vtkDataObject::POINT : vtkDataObject::CELL;
  }
  /// The number of samples.
  std::int64_t size() const {
    return kind_ == tetrahedra ? cubes_.points().count() : cubes_.count();
  }

  vtkSmartPointer<vtkUnstructuredGrid> mesh() const {
    const vtkNew<vtkPoints> points;
    points->SetNumberOfPoints(cubes_.points().count());
    forEach(cubes_.points().count(),
            [&](std::int64_t i) { points->SetPoint(i, position(i).data()); });
    auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
    grid->SetPoints(points);
    if (kind_ == polyhedra) {
      addOneByOne(grid);
      return grid;
    }
    const std::string_view order = kind_ == hexahedra ? "01324576" : "013705170327026704570647";
    const auto each = static_cast<std::int64_t>(order.size());
    const vtkNew<vtkIdTypeArray> corners;
    corners->SetNumberOfValues(each * cubes_.count());
    forEach(each * cubes_.count(), [&](std::int64_t i) {
      corners->SetValue(i, cornerOf(i / each, order[i % each] - '0'));
    });
    const vtkNew<vtkCellArray> cells;
    cells->SetData(kind_ == hexahedra ? 8 : 4, corners);
    grid->SetCells(kind_ == hexahedra ? VTK_HEXAHEDRON : VTK_TETRA, cells);
    return grid;
  }

  /// A time step that shares the structure of `grid`, with the velocity "u" in a new array.
  vtkSmartPointer<vtkUnstructuredGrid> step(vtkUnstructuredGrid* grid, double time) const {
    const vtkNew<vtkFloatArray> velocity;
    velocity->SetName("u");
    velocity->SetNumberOfComponents(3);
    velocity->SetNumberOfTuples(size());
    forEach(size(), [&](std::int64_t i) {
      const auto [sine, cosine] = wavesAt(i, time);
      velocity->SetTuple3(i, sine[0] * cosine[1] * cosine[2], -cosine[0] * sine[1] * cosine[2], 0);
    });
    auto next = vtkSmartPointer<vtkUnstructuredGrid>::New();
    next->ShallowCopy(grid);
    next->GetAttributes(association())->SetVectors(velocity);
    return next;
  }

  /// The share of some samples whose vorticity about z is off by over a fifth of its amplitude, or
  /// whose Q is.
  double shareOff(vtkDataObject* output, double time) const {
    constexpr int draws = 20000;
    vtkDataSetAttributes* const results = output->GetAttributes(association());
    int off = 0;
    for (int draw = 1; draw <= draws; ++draw) {
      const std::int64_t i = scramble(draw) % size();
      const auto [sine, cosine] = wavesAt(i, time);
      const double spin = sine[0] * sine[1] * cosine[2], strain = cosine[0] * cosine[1] * cosine[2];
      const double vorticity = results->GetArray("Vorticity")->GetComponent(i, 2) / (2 * waves),
                   q = results->GetArray("Q Criterion")->GetComponent(i, 0) / (waves * waves);
      off += std::abs(vorticity - spin) < 0.2 && std::abs(q - spin * spin + strain * strain) < 0.4
                 ? 0
                 : 1;
    }
    return static_cast<double>(off) / draws;
  }

private:
  using Triple = std::array<double, 3>;

  template <class F>
  static void forEach(std::int64_t count, F work) {
    parallelFor(omp_get_max_threads(), count, work);
  }

  /// A cube's corner x + 2 y + 4 z.
  std::int64_t cornerOf(std::int64_t cube, int corner) const {
    return FlatIndex<3>::over(cubes_.points())(cubes_.point(cube) +
                                               Index3{{corner & 1, corner >> 1 & 1, corner >> 2}});
  }

  Triple position(std::int64_t point) const {
    Triple at{};
    for (int axis = 0; axis < 3; ++axis)
      at[axis] = (cubes_.points().point(point)[axis] +
                  0.3 * (scramble(static_cast<std::uint32_t>(3 * point + axis)) * 0x1p-32 - 0.5)) /
                 cubes_.size(axis);
    return at;
  }

  /// The sines and cosines along the axes, at a point or at the mean of a cube's corners.
  std::pair<Triple, Triple> wavesAt(std::int64_t sample, double time) const {
    Triple at = kind_ == tetrahedra ? position(sample) : Triple{}, sine{}, cosine{};
    for (int corner = 0; corner < 8 && kind_ != tetrahedra; ++corner) {
      const Triple more = position(cornerOf(sample, corner));
      for (int axis = 0; axis < 3; ++axis)
        at[axis] += more[axis] / 8;
    }
    for (int axis = 0; axis < 3; ++axis) {
      sine[axis] = std::sin(static_cast<float>(waves * at[axis] + time));
      cosine[axis] = std::cos(static_cast<float>(waves * at[axis] + time));
    }
    return {sine, cosine};
  }

  void addOneByOne(vtkUnstructuredGrid* grid) const {
    grid->AllocateEstimate(cubes_.count(), 8);
    const vtkNew<vtkIdList> list;
    for (std::int64_t cube = 0; cube < cubes_.count(); ++cube) {
      const bool isPolyhedron = scramble(static_cast<std::uint32_t>(cube)) % 10 == 0;
      list->Reset();
      if (isPolyhedron)
        list->InsertNextId(6);
      for (const char corner :
           std::string_view(isPolyhedron ? " 0462 1375 0154 2673 0231 4576" : "01324576"))
        list->InsertNextId(corner == ' ' ? 4 : cornerOf(cube, corner - '0'));
      grid->InsertNextCell(isPolyhedron ? VTK_POLYHEDRON : VTK_HEXAHEDRON, list);
    }
  }

  Kind kind_;
  Extent3 cubes_;
};

} // namespace eddyline::benchmark
