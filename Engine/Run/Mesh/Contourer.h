// Isosurfaces of the blocks of one pass, as the engine sees them.
#pragma once

#include "Domain/Levels/Levels.h"
#include "Plan/Job.h"
#include "Run/Mesh/CaseTable.h"
#include "Run/Mesh/EdgePoint.h"

namespace eddyline {

struct ContourSetup {
  CaseTable cases;
  int criterion; ///< A field of the program.
  bool insideIsBelow;
  bool normals;
  const Levels& levels;

  /// An array of the surface's points.
  struct Array : FieldSpec {
    PointArray::Kind kind;
    int source = 0; ///< The field that the array is interpolated from.
    bool mayHaveFillValues = false;
  };
  std::vector<Array> arrays = {};

  /// The doubles that describe a sample: its number in a list, its End, and its passed values.
  int recordSize() const {
    int size = 1 + sizeof(End) / sizeof(double);
    for (const Array& array : arrays)
      size += array.kind == PointArray::interpolated ? array.components : 0;
    return size;
  }

  std::size_t pointBytes() const {
    std::size_t sum = 0;
    for (const FieldSpec& array : arrays)
      sum += array.sampleBytes();
    return sum;
  }
};

/// Where the arrays of a surface go: on the host, or in the memory of the context.
struct SurfaceTarget {
  std::vector<std::byte*> pointArrays; ///< For each of the setup's arrays.
  std::int64_t* corners;
  /// If not null, gets a number for each point that rises within its block, and tells its edge.
  std::uint16_t* edgeCodes;
};

struct SurfaceCounts {
  std::int64_t points = 0, triangles = 0, lines = 0;

  SurfaceCounts operator+(const SurfaceCounts& other) const {
    return {points + other.points, triangles + other.triangles, lines + other.lines};
  }
};

/// A whole surface on the host, or the room for one.
struct Mesh {
  std::vector<std::byte*> pointArrays;
  std::int64_t *triangles, *lines;
};

/// The side of the isovalue that a sample is on.
enum Side { noSide = 0, sideBelow = 1, sideAbove = 2 };

/// A block that may lie beside another level.
struct RimBlock {
  Index3 key;
  int sides;                                    ///< A bit for each Side that some sample is on.
  std::uint32_t there[VolumeBlock::maskWords];  ///< The samples that are valid and owned.
  std::uint32_t above[VolumeBlock::maskWords];  ///< The samples that are above the isovalue.
  std::uint32_t hidden[VolumeBlock::maskWords]; ///< As PassView::hiddenCells.
};

inline bool givesLines(const PassView& pass) {
  return pass.planar || pass.graph.dimension == 2;
}

class Contourer {
public:
  /// The points and cells of one block start here. Those of the next block follow.
  struct Part {
    Index3 key;
    std::int64_t firstPoint, firstCell;
  };

  virtual ~Contourer() = default;

  /// Finds the surface. Returns where the part after the last would start.
  virtual Part find(double isovalue) = 0;

  /// For levels. A record for each of the samples that this pass owns.
  virtual std::vector<double> describe(const std::vector<Index3>& /*samples*/) const { return {}; }

  /// The rest is about the surface last found.
  virtual std::vector<RimBlock> rimBlocks() const { return {}; }
  virtual std::vector<Part> parts() const = 0;
  /// Writes the surface that was found, and calls `meanwhile` while a GPU is still writing.
  virtual void write(const SurfaceTarget& target, const std::function<void()>& meanwhile) const = 0;
};

/// `setup` and `pass` must outlive the contourer. Normals use the samples in the mask `forNormals`.
template <class Context>
std::unique_ptr<Contourer> makeContourer(const Context& context, const ContourSetup& setup,
                                         const PassFields& pass, std::uint32_t* forNormals);

} // namespace eddyline
