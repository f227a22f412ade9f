// A filter's input, as every front end describes it.
#pragma once

#include "Domain/MeshArrays.h"
#include "Front/Properties.h"
#include "Run/Run.h"

#include <string_view>

namespace eddyline {

/// What a front end's progress function throws. An abort reaches the other ranks as errors do.
inline constexpr std::string_view abortedMessage = "The run was aborted.";
inline constexpr std::string_view ghostArrayName = "vtkGhostType";
/// VTK's probing and resampling filters set it to 0 where they found no data.
inline constexpr std::string_view probedArrayName = "vtkValidPointMask";
/// The `otherType` of a table.
inline constexpr const char* tableType = "table within a tree";

struct Dataset {
  struct Array {
    std::string_view name;
    bool cells;
    int components;
    int attributes; ///< A bit for each of VTK's active attributes that the array is.
    std::int64_t tuples;
    void* handle; ///< The front end's own object for the array.
  };

  /// Points and cells in any order. Its arrays are read as one row along axis 0.
  struct Mesh {
    std::int64_t points = 0, cells = 0; ///< The tuples that point and cell arrays have.
    /// By MeshList. A point cloud has none, and a hyper tree grid has only its nodes and no points.
    /// The block's `leaf.coordinates` are then the planes between the roots.
    std::array<std::optional<Array>, meshLists> lists = {};
    int branchFactor = 2;
  };

  /// A column of a table. Numbers are read as one row along axis 0.
  struct Column {
    Array array;
    bool holdsTexts;
  };

  /// A leaf of the caller's tree.
  struct Block {
    std::string otherType;       ///< The block's class, if it is neither a grid nor a mesh.
    std::array<int, 6> extent{}; ///< The first and the last point along each axis.
    Leaf leaf;                   ///< The block's place in the world and tree, without arrays.
    std::vector<Array> arrays;
    std::optional<Array> positions = {}; ///< The points of a curvilinear grid or a mesh.
    std::optional<Mesh> mesh = {};       ///< If the block is a mesh, its extent is not read.
    /// A table has an `otherType` too, since only one that is the whole input is made a grid.
    std::vector<Column> columns = {};

    const Array* find(bool cells, std::string_view name) const;
    /// The box of the block's points. Throws if they are too many to count.
    Extent3 points() const;
    /// Along how many axes a grid has several points; 0 for a mesh.
    int dimension() const {
      const Index3 size = mesh ? Index3{} : points().size();
      return (size[0] > 1) + (size[1] > 1) + (size[2] > 1);
    }
    /// A grid without points is no part of the input.
    bool counts() const {
      return !otherType.empty() || (mesh ? mesh->points + mesh->cells > 0 : !points().empty());
    }
  };

  std::vector<Block> blocks;
  bool isAmr = false;
  double time = 0;

  /// Gives the array's memory in one or more parts, which hold a box of that size. It is only asked
  /// for the arrays that a run uses.
  std::function<std::vector<ArrayRef>(int block, const Array&, Index3 size)> read;
  /// Gives the entries of a column that holds texts.
  std::function<std::vector<std::string>(int block, const Array&)> readTexts;
  /// As RunOptions::receive.
  std::function<ArrayRef(int block, bool cells, const ResultArray&)> receive;
};

/// The time steps that an input can be had at.
struct Series {
  double now = 0;                       ///< The time that is asked for.
  int count = 0;                        ///< The number of steps, if known beforehand.
  static constexpr int continuous = -1; ///< As the count: the data changes, but has no steps.
  /// The time of a step; NaN past the last step.
  std::function<double(int step)> time = [](int) {
    return std::numeric_limits<double>::quiet_NaN();
  };
  /// A step's data, valid until the next call, and without `receive`. All ranks ask for one step.
  std::function<const Dataset&(int step)> fetch = {};
};

/// As VTK has them: an extent with both of its ends, and the axes as the columns of a matrix.
std::array<int, 6> endsOf(const Extent3& points);
std::array<double, 9> directionOf(const Leaf& leaf);

[[noreturn]] void refuseType(const std::string& className);

} // namespace eddyline
