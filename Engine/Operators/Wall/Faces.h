// The faces of walls, as passes and patches give them.
#pragma once

#include "Operators/Derivatives/DerivativeRule.h"
#include "Operators/Derivatives/Walls.h"
#include "Run/Gather.h"
#include "Run/Mesh/Polygons.h"

namespace eddyline::wall {

struct Face {
  Vector<double> rate;   ///< The velocity's derivative along the normal.
  Vector<double> normal; ///< Into the fluid.
  double area;
  int corners;
};

struct Faces {
  PooledList<Face> faces;
  PooledList<PolygonCorner> corners;
  PooledList<double> carried; ///< For each face, the components of the carried inputs.
  bool crossesLevels = false; ///< Whether the zero contour of the distance does.
  bool hasGaps = false;
};

/// How to find the faces in the passes of one lattice grid.
struct Search {
  WallLayout walls;
  DerivativeRule rule;
  std::size_t cases; ///< The offset of a CaseTable.
  Operand velocity;
  int carried;      ///< How many inputs, from 1 on, the faces get.
  bool hasPressure; ///< Whether the first of those is extrapolated to the wall.
  bool hasLevels;
};

template <class Context>
void findFaces(Run& run, const Context& context, const SinkPass& pass, const Search& search,
               Faces& found);

/// For each of those samples of a graph, the components of the fields that the operator has
/// written. They are NaN if the sample is invalid.
template <class Context>
std::vector<double> readSamples(Run& run, const Context& context, const SinkPass& pass,
                                const std::vector<int>& samples);

/// Adds the faces of the patches on which the velocity is 0. `read` is readSamples() for the
/// velocity, its gradient, and the carried inputs.
void findPatches(const MeshGraph& graph, int components,
                 const std::function<std::vector<double>(const std::vector<int>&)>& read,
                 Faces& found);

} // namespace eddyline::wall
