// From a scalar field of a run to its isosurfaces.
#pragma once

#include "Operators/Surface/Pieces.h"
#include "Run/Run.h"

namespace eddyline {

/// This rank's part. Where it has no points, it still has each array.
struct Surface {
  /// Corners, and where each cell's start among them, both as 64-bit integers. On a GPU there are
  /// no offsets.
  struct Cells {
    ResultArray corners, offsets;
  };

  std::vector<double> isovalues;
  /// Positions, normals if wanted, input 0, the carried fields and the further inputs. Empty if no
  /// rank has samples.
  std::vector<ResultArray> pointArrays = {};
  Cells triangles = {}, lines = {};
};

struct SurfaceOptions {
  std::vector<std::string> inputs; ///< A name for each of the run's but a density.
  bool normals = true;
  bool detectsFillValues = true; ///< Whether passed arrays are NaN beside a fill value.
  bool contours = true;          ///< False if no surface is made, which takes a thinner halo.
  bool levels = false; ///< Whether lattices are levels, of which a finer one hides a coarser.
  const CaseTable* cubes = &cubeCases();
};

/// The fields of a program that a surface is made from.
struct SurfaceFields {
  int values;    ///< What stands for input 0 on the surface.
  int criterion; ///< The scalar to contour.
  std::vector<int> carried = {};
};

/// All of it is collective, and for use within Run::attempt().
class Extraction {
public:
  /// `write` adds the stages that compute the fields.
  Extraction(Run& run, const SurfaceOptions& options,
             const std::function<SurfaceFields(Program&)>& write, bool insideIsBelow);

  /// The isovalue that has this share of the volume inside.
  double isovalueByVolume(double fraction);
  /// Of the criterion, by volume.
  Moments moments();

  Surface contour(const std::vector<double>& isovalues);

  /// For other consumers of the same fields.
  Programs& programs() { return programs_; }
  const SurfaceFields& fieldsOf(int grid) const { return fields_[grid]; }

private:
  using Visit = std::function<void(Contourer&, const PassFields&, int grid)>;
  struct Arrays;

  void forEachPass(const Visit& visit);
  Arrays allocate(SurfaceCounts counts, bool fromContext);
  /// Joins the pieces on the host, and stitches them. `rims` are by isovalue, and then by grid.
  Arrays assemble(SurfacePieces& pieces, const std::vector<double>& isovalues,
                  const std::vector<std::vector<RimBlock>>& rims);

  Run& run_;
  std::vector<SurfaceFields> fields_; ///< These two are for each grid.
  std::vector<ContourSetup> setups_;
  Programs programs_;
  bool welds_ = false; ///< Whether points are made twice, and the last array has their keys.
};

} // namespace eddyline
