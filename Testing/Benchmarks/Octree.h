// An octree of five levels as an adaptive solver leaves it, and a flow on it.
#pragma once

#include "Measure.h"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkFloatArray.h>
#include <vtkHyperTreeGrid.h>
#include <vtkHyperTreeGridNonOrientedCursor.h>
#include <vtkIdTypeArray.h>
#include <vtkPoints.h>
#include <vtkUnstructuredGrid.h>

#include <random>

namespace eddyline::benchmark {

/// In the cube from 0 to 1, it is finest around a sphere, and each coarser level is about two cells
/// thick. With 128 roots along an edge it has 50 million cells, and with 40 a tenth of those.
class Octree {
public:
  static constexpr int finest = 4;

  explicit Octree(int roots) : roots_(roots) {}

  std::int64_t size() const { return static_cast<std::int64_t>(cells_.size()); }

  /// The leaves in random order, as voxels that share their points.
  vtkSmartPointer<vtkUnstructuredGrid> mesh() {
    Extent3::ofSize(Index3::filled(roots_)).forEach([&](Index3 at) { addLeaves({at, 0}); });
    std::shuffle(cells_.begin(), cells_.end(), std::mt19937_64(1));

    // A bit for each point of the finest lattice says whether a cell has it.
    const std::int64_t row = (roots_ << finest) + 1;
    const auto cornerOf = [&](std::int64_t i) {
      const Cell& cell = cells_[i / 8];
      const auto along = [&](int axis) {
        return (cell.at[axis] + (i >> axis & 1)) << (finest - cell.level);
      };
      return along(0) + row * (along(1) + row * along(2));
    };
    std::vector<std::uint64_t> bits(row * row * row / 64 + 1);
    forEach(8 * size(), [&](std::int64_t i) {
      __atomic_fetch_or(&bits[cornerOf(i) / 64], std::uint64_t{1} << cornerOf(i) % 64,
                        __ATOMIC_RELAXED);
    });
    std::vector<int> before(bits.size() + 1);
    for (std::size_t word = 0; word < bits.size(); ++word)
      before[word + 1] = before[word] + __builtin_popcountll(bits[word]);
    const vtkNew<vtkPoints> points;
    points->SetNumberOfPoints(before.back());
    forEach(static_cast<std::int64_t>(bits.size()), [&](std::int64_t word) {
      for (std::uint64_t left = bits[word], number = before[word]; left != 0; left &= left - 1) {
        const std::int64_t at = 64 * word + __builtin_ctzll(left), x = at % row, y = at / row % row,
                           z = at / row / row;
        const auto last = static_cast<double>(row - 1);
        points->SetPoint(static_cast<vtkIdType>(number++), x / last, y / last, z / last);
      }
    });
    const vtkNew<vtkIdTypeArray> corners;
    corners->SetNumberOfValues(8 * size());
    forEach(8 * size(), [&](std::int64_t i) {
      const std::int64_t at = cornerOf(i);
      corners->SetValue(
          i, before[at / 64] +
                 __builtin_popcountll(bits[at / 64] & ((std::uint64_t{1} << at % 64) - 1)));
    });
    const vtkNew<vtkCellArray> cells;
    cells->SetData(8, corners);
    auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
    grid->SetPoints(points);
    grid->SetCells(VTK_VOXEL, cells);
    return grid;
  }

  /// All nodes, in the order of their trees.
  vtkSmartPointer<vtkHyperTreeGrid> trees() {
    auto grid = vtkSmartPointer<vtkHyperTreeGrid>::New();
    grid->SetDimensions(roots_ + 1, roots_ + 1, roots_ + 1);
    grid->SetBranchFactor(2);
    const vtkNew<vtkDoubleArray> planes;
    for (int i = 0; i <= roots_; ++i)
      planes->InsertNextValue(static_cast<double>(i) / roots_);
    grid->SetXCoordinates(planes);
    grid->SetYCoordinates(planes);
    grid->SetZCoordinates(planes);
    const vtkNew<vtkHyperTreeGridNonOrientedCursor> cursor;
    vtkIdType tree = 0;
    Extent3::ofSize(Index3::filled(roots_)).forEach([&](Index3 at) {
      grid->InitializeNonOrientedCursor(cursor, tree++, true);
      cursor->SetGlobalIndexStart(size());
      addNodes(cursor, {at, 0});
    });
    return grid;
  }

  /// A time step that shares the structure of `grid`, with the velocity "u" in a new array.
  template <class Grid>
  vtkSmartPointer<Grid> step(const vtkSmartPointer<Grid>& grid, double time) const {
    const vtkNew<vtkFloatArray> velocity;
    velocity->SetName("u");
    velocity->SetNumberOfComponents(3);
    velocity->SetNumberOfTuples(size());
    forEach(size(), [&](std::int64_t i) {
      for (int c = 0; c < 3; ++c)
        velocity->SetTypedComponent(i, c, std::sin(static_cast<float>(phase(cells_[i], c, time))));
    });
    auto next = vtkSmartPointer<Grid>::New();
    next->ShallowCopy(grid);
    next->GetCellData()->SetVectors(velocity);
    return next;
  }

  /// The share of some leaves whose vorticity is off by over 5% of its amplitude, or whose Q is.
  double shareOff(vtkDataObject* output, double time) const {
    vtkDataSetAttributes* const results = output->GetAttributes(vtkDataObject::CELL);
    int off = 0, leaves = 0;
    for (std::uint32_t draw = 0; leaves < 20000;) {
      const std::int64_t i = scramble(++draw) % size();
      if (isRefined(cells_[i]))
        continue;
      ++leaves;
      double miss = std::abs(results->GetArray("Q Criterion")->GetComponent(i, 0)) / waves;
      for (int c = 0; c < 3; ++c) // The flow is a shear along each axis, and so its Q is 0.
        miss += std::abs(results->GetArray("Vorticity")->GetComponent(i, (c + 2) % 3) +
                         waves * std::cos(phase(cells_[i], c, time)));
      off += miss < 0.05 * waves ? 0 : 1;
    }
    return static_cast<double>(off) / leaves;
  }

private:
  static constexpr double waves = 3;

  struct Cell {
    Index3 at;
    int level;
  };

  template <class F>
  static void forEach(std::int64_t count, F work) {
    parallelFor(omp_get_max_threads(), count, work);
  }

  double centre(const Cell& cell, int axis) const {
    return (cell.at[axis] + 0.5) / (roots_ << cell.level);
  }
  double phase(const Cell& cell, int c, double time) const {
    return waves * centre(cell, (c + 1) % 3) + time + c;
  }

  bool isRefined(const Cell& cell) const {
    const double radius =
        std::hypot(centre(cell, 0) - 0.5, centre(cell, 1) - 0.5, centre(cell, 2) - 0.5);
    return cell.level < finest && std::abs(radius - 0.3) * (roots_ << cell.level) < 2.17;
  }

  static Cell childOf(const Cell& cell, int child) {
    return {cell.at + cell.at + Extent3::ofSize(Index3::filled(2)).point(child), cell.level + 1};
  }

  void addLeaves(const Cell& cell) {
    if (!isRefined(cell))
      return cells_.push_back(cell);
    for (int child = 0; child < 8; ++child)
      addLeaves(childOf(cell, child));
  }

  void addNodes(vtkHyperTreeGridNonOrientedCursor* cursor, const Cell& cell) {
    cells_.resize(std::max<std::size_t>(cells_.size(), cursor->GetGlobalNodeIndex() + 1));
    cells_[cursor->GetGlobalNodeIndex()] = cell;
    if (!isRefined(cell))
      return;
    cursor->SubdivideLeaf();
    for (int child = 0; child < 8; ++child) {
      cursor->ToChild(child);
      addNodes(cursor, childOf(cell, child));
      cursor->ToParent();
    }
  }

  int roots_;
  std::vector<Cell> cells_;
};

/// The roots of the hyper tree grid that VTK finishes.
inline constexpr int rootsOfTrees = 24;

} // namespace eddyline::benchmark
