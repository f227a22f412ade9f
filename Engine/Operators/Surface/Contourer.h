// Isosurfaces of the blocks of one pass, as the engine sees them.
#pragma once

#include "Domain/Geometry.h"
#include "Plan/Job.h"

namespace eddyline {

/// The marching cubes or squares cases. Corner x + 2y + 4z of a cube is that bit of its case, set
/// if its value is above the isovalue. An edge is its lower corner plus 8 times its axis. Seen from
/// the side below the isovalue, triangles run anticlockwise.
struct CaseTable {
  std::uint8_t cells[256];
  std::uint8_t edges[256][15];
};

struct ContourSetup {
  static constexpr int maxAttributes = StageArgs::maxOutputs + 1;
  /// Of device memory for each sample, besides the fields.
  static constexpr std::size_t scratchBytes = 6;

  /// A field of the program to interpolate, and the type to give it.
  struct Attribute {
    int field;
    bool isDouble;
  };

  Geometry geometry;
  /// Where finer data counts: the samples there, and the cubes, by their lowest corner.
  std::vector<Extent3> coveredSamples, coveredCubes;
  CaseTable cases;
  int criterion; ///< A field of the program.
  bool insideIsBelow;
  std::vector<Attribute> attributes;
  bool doublePoints;
  bool normals;
  int threads;
};

/// Where the arrays of a surface go, in host memory.
struct SurfaceTarget {
  /// Positions, then normals if wanted, then the attributes.
  std::vector<std::byte*> pointArrays;
  std::int32_t* corners;
  /// If not null, gets a number for each point that rises within its block, and tells its edge.
  std::uint16_t* edgeCodes;
};

/// Numbers are sorted by their bits, made to rise towards the inside, and counted a digit at a
/// time.
struct Digits {
  static constexpr int width = 12;
  static constexpr int bins = 1 << width;

  std::uint64_t prefix = 0; ///< The digits known so far, in the high bits.
  int known = 0;            ///< How many bits those are.
};

class Contourer {
public:
  /// The points and cells of one block start here. Those of the next block follow.
  struct Part {
    Index3 key;
    std::int64_t firstPoint, firstCell;
  };

  virtual ~Contourer() = default;

  /// Adds the volume of the samples that have the prefix to the bin of their next digit. All of the
  /// input's box is 2^62.
  virtual void addVolumes(Digits digits, std::uint64_t* bins) = 0;

  /// Finds the surface. Returns where the part after the last would start.
  virtual Part find(double isovalue) = 0;

  /// These two are about the surface last found.
  virtual std::vector<Part> parts() const = 0;
  virtual void write(const SurfaceTarget& target) const = 0;
};

} // namespace eddyline
