// The values of fields at the points of a mesh that is no lattice.
#pragma once

#include "Domain/Unstructured/Slopes.h"
#include "Run/Mesh/Contourer.h"

namespace eddyline {

struct PointValues {
  GraphView graph;
  const std::uint32_t* valid;
  FieldRef criterion;
  bool normals;
  bool detectsFillValues; ///< Whether some field may hold them, in valid samples.
  /// If the samples are cells: the criterion's gradient in each, or 0; and its value at each point.
  Vector<double>* slopes;
  double* atPoints;

  /// The criterion, or NaN at a point without one.
  EDDYLINE_HD double criterionAt(int point) const {
    return graph.ofCells          ? atPoints[point]
           : hasBit(valid, point) ? Reader{criterion}(point)[0]
                                  : NAN;
  }

  EDDYLINE_HD End endAt(int point) const {
    if (graph.ofCells)
      return fromCells(point, {criterion}, [&](int cell) { return slopes[cell]; });
    return {criterionAt(point), graph.position(point),
            normals ? slopeAt({criterion}, point) : Vector<double>{}, 0};
  }

  EDDYLINE_HD double valueAt(const FieldRef& field, int component, int point) const {
    if (!graph.ofCells)
      return Reader{field, component}(point)[0];
    const Reader read{field, component, detectsFillValues};
    return fromCells(point, read, [&](int cell) { return slopeAt(read, cell); }).value;
  }

  /// One component of a field.
  struct Reader {
    FieldRef field;
    int component = 0;
    bool dropsFillValues = false; ///< Whether they are NaN, so that no mean hides them.

    EDDYLINE_HD Values<double, 1> operator()(int sample) const {
      const auto at = [&](int c) {
        return eddyline::valueAt<VolumeBlock>(field, slotAt<VolumeBlock>(sample), c);
      };
      const double value = at(component);
      const int size = field.components <= 3 ? field.components : 1;
      const bool isMissing = dropsFillValues && !missing::isOrdinary(value) &&
                             missing::isMarked(
                                 size, [&](int c) { return size > 1 ? at(c) : value; },
                                 [&](int) { return size > 1 ? 0 : int{missing::scalar}; });
      return {{isMissing ? NAN : value}};
    }
  };

  /// 0 where it is not known.
  EDDYLINE_HD Vector<double> slopeAt(const Reader& read, int sample) const {
    const Vector<double> slope =
        !graph.weights.areDouble
            ? Slopes<double, 1>(graph, graph.weights.as<float>(), valid, sample, read).of[0]
            : Slopes<double, 1>(graph, graph.weights.as<double>(), valid, sample, read).of[0];
    return isFinite(slope[0] + slope[1] + slope[2]) ? slope : Vector<double>{};
  }

private:
  /// The mean of the valid cells around a point, by one over their distance, is the value at the
  /// mean of their centroids. Their mean gradient takes it from there, which keeps a linear field.
  template <class F>
  EDDYLINE_HD End fromCells(int point, const Reader& read, F slopeOf) const {
    End end{0, graph.cells.points[point], {}, 0};
    Vector<double> away{};
    double weights = 0, pivot = NAN; // Sums about one of the values leave a constant as it is.
    for (const int cell : graph.cells.around[point]) {
      if (!hasBit(valid, cell))
        continue;
      const Vector<double> way = graph.position(cell) - end.position;
      const double weight = 1 / std::sqrt(larger(dot(way, way), 1e-200)), value = read(cell)[0];
      pivot = weights > 0 ? pivot : value;
      weights += weight;
      away = away + way * weight;
      end.value += weight * (value - pivot);
      end.rise = end.rise + slopeOf(cell) * weight;
    }
    end.rise = end.rise * (1 / weights);
    end.value = pivot + (end.value - dot(end.rise, away)) / weights;
    return end;
  }
};

} // namespace eddyline
