// Isosurfaces of the blocks of one pass, as the engine sees them.
#pragma once

#include "Operators/Surface/CaseTable.h"
#include "Plan/Job.h"
#include "Platform/Moments.h"

namespace eddyline {

struct ContourSetup {
  /// Of device memory for each sample, besides the fields.
  static constexpr std::size_t scratchBytes = 6;

  CaseTable cases;
  int criterion; ///< A field of the program.
  bool insideIsBelow;
  bool normals;
  /// Positions, then normals if wanted, then the arrays that are interpolated from fields.
  std::vector<FieldSpec> arrays = {};
  std::vector<int> sources = {}; ///< For each array, that field.
  /// Where finer data counts: the samples there, and the cubes, by their lowest corner.
  std::vector<Extent3> coveredSamples = {}, coveredCubes = {};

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

/// A volume fraction is found without sorting. Each value becomes a key whose bits rise towards the
/// inside, and histograms of volume fix the isovalue's key a digit at a time.
struct Digits {
  static constexpr int width = 12;
  static constexpr int bins = 1 << width;
  using Volumes = std::array<std::uint64_t, bins>;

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
  virtual void addVolumes(Digits digits, Digits::Volumes& bins) const = 0;

  /// Of the criterion, by volume.
  virtual Moments moments() const = 0;

  /// Finds the surface. Returns where the part after the last would start.
  virtual Part find(double isovalue) = 0;

  /// These two are about the surface last found.
  virtual std::vector<Part> parts() const = 0;
  /// It calls `meanwhile` while a GPU is still writing.
  virtual void write(const SurfaceTarget& target, const std::function<void()>& meanwhile) const = 0;
};

/// `setup` and `pass` must outlive it.
template <class Context>
std::unique_ptr<Contourer> makeContourer(const Context& context, const ContourSetup& setup,
                                         const PassFields& pass);

} // namespace eddyline
