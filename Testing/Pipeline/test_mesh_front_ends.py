"""Meshes and hyper tree grids reach the engine as VTK means them, and come back as they were."""

import itertools

import eddyline
import numpy as np
import pytest
from Support.datasets import group, image
from Support.filters import assert_close, gradient
from Support.series import Series
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkBitArray, vtkIdList, vtkPoints
from vtkmodules.vtkFiltersCore import vtkAppendFilter, vtkCellCenters, vtkThreshold
from vtkmodules.vtkFiltersGeneral import vtkVertexGlyphFilter
from vtkmodules.vtkFiltersSources import vtkLineSource, vtkPlaneSource
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource

SLOPE = np.array([3.0, -2, 5])


def through(algorithm, data=None):
    if data is not None:
        algorithm.SetInputDataObject(data)
    algorithm.Update()
    return algorithm.GetOutputDataObject(0)


def with_array(data, cells, values):
    (array := numpy_to_vtk(np.array(values, float), deep=True)).SetName("f")
    data.GetAttributes(int(cells)).AddArray(array)
    return data


def with_ramp(mesh, cells):
    places = through(vtkCellCenters(), mesh) if cells else mesh
    return with_array(mesh, cells, vtk_to_numpy(places.GetPoints().GetData()) @ SLOPE)


def slopes_of(data, cells=True):
    return vtk_to_numpy(data.GetAttributes(int(cells)).GetArray("Gradient"))


def assert_slope(data, cells, slope=SLOPE):
    count = data.GetNumberOfCells() if cells else data.GetNumberOfPoints()
    assert_close(slopes_of(data, cells), np.tile(slope, (count, 1)), 1e-6)


def voxels(origin=(0, 0, 0)):
    return through(vtkAppendFilter(), image((1, 0.5, 2), origin, g=np.zeros((6, 5, 4))))


def narrow_voxels():
    mesh = voxels()
    mesh.GetCells().ConvertTo32BitStorage()
    return mesh


def polyhedra():
    faces = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    boxes, mesh = voxels(), model.vtkUnstructuredGrid()
    mesh.SetPoints(boxes.GetPoints())
    for corners in vtk_to_numpy(boxes.GetCells().GetConnectivityArray()).reshape(-1, 8):
        stream = id_list([6, *itertools.chain(*([4, *corners[list(f)]] for f in faces))])
        mesh.InsertNextCell(model.VTK_POLYHEDRON, stream)
    return mesh


def id_list(numbers):
    ids = vtkIdList()
    for number in numbers:
        ids.InsertNextId(int(number))
    return ids


def quads():
    plane = vtkPlaneSource()
    plane.SetResolution(8, 4)
    return through(plane)


def segments():
    mesh, line = model.vtkPolyData(), vtkLineSource()
    line.SetResolution(8)
    mesh.SetPoints(through(line).GetPoints())
    mesh.SetLines(model.vtkCellArray())
    for first in range(8):
        mesh.GetLines().InsertNextCell(2, [first, first + 1])
    return mesh


def cloud(kind):
    mesh = kind()
    mesh.SetPoints(vtkPoints())
    mesh.GetPoints().DeepCopy(voxels().GetPoints())
    return mesh


def vertices():
    return through(vtkVertexGlyphFilter(), voxels())


@pytest.mark.parametrize(
    ("make", "cells", "axes"),
    [
        *itertools.product([voxels, narrow_voxels, polyhedra], [False, True], [3]),
        *itertools.product([quads], [False, True], [2]),
        *itertools.product([segments], [False, True], [1]),
        (vertices, False, 3),
        (lambda: through(vtkAppendFilter(), vertices()), False, 3),
        (lambda: cloud(model.vtkPolyData), False, 3),
        (lambda: cloud(model.vtkUnstructuredGrid), False, 3),
        (lambda: cloud(model.vtkPointSet), False, 3),
    ],
)
def test_each_kind_of_mesh_keeps_its_class_and_its_cells(device, make, cells, axes):
    mesh = with_ramp(make(), cells)
    run = gradient(mesh, ScalarArray="f", Device=device)
    for output in (run.output, eddyline.gradient(mesh, scalar_array="f", device=device)):
        assert_slope(output, cells, SLOPE * (np.arange(3) < axes))
        assert output.GetClassName() == mesh.GetClassName()
        assert output.GetNumberOfCells() == mesh.GetNumberOfCells()
        assert output.GetPoints().GetData() is mesh.GetPoints().GetData()
    assert not mesh.GetAttributes(int(cells)).HasArray("Gradient")


def test_lines_beside_polygons_do_not_count():
    mesh = with_ramp(quads(), False)
    mesh.SetLines(segments().GetLines())
    assert_slope(gradient(mesh, ScalarArray="f").output, False, SLOPE * [1, 1, 0])


def test_meshes_in_a_tree(device):
    meshes = [with_ramp(voxels((x, 0, 0)), True) for x in (0, 5)]
    tree = group(meshes[0], group(None, model.vtkUnstructuredGrid(), meshes[1]))
    output = gradient(tree, ScalarArray="f", Device=device).output
    assert_slope(output.GetBlock(0), True)
    assert_slope(output.GetBlock(1).GetBlock(2), True)


def test_streamed_pieces_have_no_false_edges(device):
    source, threshold = vtkRTAnalyticSource(), vtkThreshold()
    threshold.SetInputConnection(source.GetOutputPort())
    threshold.SetLowerThreshold(100)
    run = gradient(threshold, Device=device)
    whole, pieces = slopes_of(run.output, False).copy(), []
    for piece in range(3):
        run.filter.UpdatePiece(piece, 3, 0)
        pieces += [slopes_of(run.output, False).copy()] if run.output.GetNumberOfPoints() else []
    np.testing.assert_array_equal(np.concatenate(pieces), whole)


@pytest.mark.parametrize("behind_filter", [False, True])
@pytest.mark.parametrize("announcer", ["array", "points", "mesh"])
def test_points_that_move_in_place(device, announcer, behind_filter):
    mesh = with_ramp(voxels(), True)
    first = gradient(mesh, ScalarArray="f", ResultArrayName="First", Device=device)
    run = gradient(first.filter if behind_filter else mesh, ScalarArray="f", Device=device)
    vtk_to_numpy(mesh.GetPoints().GetData())[:] *= 2
    announcers = {"array": mesh.GetPoints().GetData(), "points": mesh.GetPoints(), "mesh": mesh}
    announcers[announcer].Modified()
    assert_slope(run.update().output, True, SLOPE / 2)


def slope_along(planes):
    return SLOPE * (np.array(planes) > 1)


def hyper_trees(planes, factor=2, transposed=False, shuffles=False, seed=0, uniform=False):
    """Returns the grid with a ramp, and for each cell its parent and its level."""
    grid = model.vtkUniformHyperTreeGrid() if uniform else model.vtkHyperTreeGrid()
    random = np.random.default_rng(seed)
    grid.SetDimensions(*planes)
    grid.SetBranchFactor(factor)
    grid.SetTransposedRootIndexing(transposed)
    if uniform:
        grid.SetOrigin(1, 2, 3)
        grid.SetGridScale(1, 0.5, 2)
    for axis, count, spacing in () if uniform else zip("XYZ", planes, (1, 0.5, 2)):
        getattr(grid, f"Set{axis}Coordinates")(numpy_to_vtk(np.arange(count) * spacing + 1.0, True))
    numbers = iter(random.permutation(10**4) if shuffles else ())
    cursor, cells = model.vtkHyperTreeGridNonOrientedGeometryCursor(), {}

    def grow(parent):
        if shuffles:
            cursor.SetGlobalIndexFromLocal(next(numbers))
        cell, bounds = cursor.GetGlobalNodeIndex(), [0.0] * 6
        cursor.GetBounds(bounds)
        cells[cell] = (
            np.reshape(bounds, (3, 2)).mean(1) @ slope_along(planes),
            parent,
            cursor.GetLevel(),
        )
        if cursor.GetLevel() < 2 and random.random() < 0.5 / (1 + cursor.GetLevel()):
            cursor.SubdivideLeaf()
            for child in range(grid.GetNumberOfChildren()):
                cursor.ToChild(child)
                grow(cell)
                cursor.ToParent()

    for root in random.permutation(grid.GetMaxNumberOfTrees()):
        grid.InitializeNonOrientedGeometryCursor(cursor, root, True)
        if not shuffles:
            cursor.SetGlobalIndexStart(len(cells))
        grow(-1)
    unused = 1e6, -2, -1
    ramp, parents, levels = zip(*(cells.get(n, unused) for n in range(max(cells) + 1)))
    return with_array(grid, True, ramp), np.array(parents), np.array(levels)


def assert_slope_in(output, counts, planes):
    assert_close(slopes_of(output), np.where(counts[:, None], slope_along(planes), np.nan), 1e-10)


@pytest.mark.parametrize("shuffles", [False, True])
@pytest.mark.parametrize(("factor", "transposed"), [(2, False), (2, True), (3, False)])
@pytest.mark.parametrize(
    "planes", [(4, 5, 4), (5, 4, 1), (5, 1, 4), (1, 4, 5), (7, 1, 1), (1, 7, 1), (1, 1, 7)]
)
def test_any_hyper_tree_grid(device, planes, factor, transposed, shuffles):
    grid, _, levels = hyper_trees(planes, factor, transposed, shuffles, seed=2)
    assert levels.max() > 0
    for output in (gradient(grid, Device=device).output, eddyline.gradient(grid, device=device)):
        assert output.GetClassName() == "vtkHyperTreeGrid"
        assert output.GetNumberOfLeaves() == grid.GetNumberOfLeaves()
        assert_slope_in(output, levels >= 0, planes)


@pytest.mark.parametrize("planes", [(4, 5, 4), (5, 1, 4)])
def test_a_uniform_hyper_tree_grid(device, planes, capfd):
    grid, _, levels = hyper_trees(planes, uniform=True)
    output = gradient(grid, Device=device).output
    assert output.GetClassName() == "vtkUniformHyperTreeGrid"
    assert_slope_in(output, levels >= 0, planes)
    assert capfd.readouterr().err == ""


def test_a_mask_hides_all_below_it_and_may_change(device):
    planes = 9, 9, 1
    grid, parents, levels = hyper_trees(planes)
    run, mask = gradient(grid, Device=device), vtkBitArray()
    mask.SetNumberOfValues(len(parents))
    grid.SetMask(mask)
    for root in np.unique(parents[parents[levels == 2]])[:2]:
        hidden = np.arange(len(parents)) == root
        for cell, hides in enumerate(hidden):
            mask.SetValue(cell, int(hides))
        mask.Modified()
        for _ in range(2):
            hidden |= hidden[parents] & (parents >= 0)
        run.filter.Modified()
        slopes = slopes_of(run.update().output)
        assert np.isnan(slopes[hidden]).all()
        assert np.isclose(slopes[~hidden], [3, -2, 0]).all(1).mean() > 0.95


def test_a_limit_to_the_depth(device):
    grid, _, levels = hyper_trees((5, 5, 1))
    assert levels.max() == 2
    grid.SetDepthLimiter(1)
    assert_slope_in(gradient(grid, Device=device).output, levels < 2, (5, 5, 1))


def test_steps_on_the_same_trees_and_on_others(device):
    planes = 5, 5, 1
    grids = [hyper_trees(planes, seed=seed)[0] for seed in (0, 1)]

    def step(time):
        (grid := model.vtkHyperTreeGrid()).ShallowCopy(grids[int(time) // 2])
        return with_array(grid, True, vtk_to_numpy(grid.GetCellData().GetArray("f")) * (1 + time))

    run = gradient(Series(range(4), step), Device=device)
    for time in range(4):
        run.filter.UpdateTimeStep(time)
        assert_slope(run.output, True, (1 + time) * SLOPE * [1, 1, 0])
    run.filter.UpdatePiece(1, 2, 1)
    assert run.output.GetNumberOfCells() == 0


def test_trees_with_indices_beyond_their_arrays():
    grid, parents, _ = hyper_trees((4, 4, 1))
    grid.GetTree(0).SetGlobalIndexStart(len(parents))
    assert f"has the global index {len(parents)}" in gradient(grid, fails=True).errors[0]


def test_pyvistas_meshes():
    pyvista = pytest.importorskip("pyvista")
    grid = pyvista.ImageData(dimensions=(9, 9, 9))
    grid.cell_data["velocity"] = np.cross([1, 2, 3], grid.cell_centers().points)
    grid.cell_data["x"] = grid.cell_centers().points[:, 0]
    result = eddyline.vortex(eddyline.smooth(grid.threshold(3, scalars="x"), preserve_slopes=True))
    assert isinstance(result, pyvista.UnstructuredGrid)
    assert result.active_scalars_name == "Vorticity"
    assert_close(result["Vorticity"], np.tile([2.0, 4, 6], (5 * 64, 1)), 1e-6)
    table = pyvista.Table({"x": np.array([0.0, 2, 1]), "f": np.array([0.0, 6, 3])})
    line = eddyline.gradient(table)
    assert (type(line), line.active_scalars_name) == (pyvista.RectilinearGrid, "Gradient")
    assert_close(line["Gradient"], np.tile([3.0, 0, 0], (3, 1)), 1e-12)
