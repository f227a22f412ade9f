"""Meshes that change, are faulty, or are too large, and filters that need a lattice."""

import numpy as np
import pytest
from Support.datasets import group, image, leaves
from Support.filters import (
    assert_close,
    average,
    calculator,
    contour,
    fill_gaps,
    ftle,
    gradient,
    smooth,
    vortex,
)
from Support.meshes import Mesh, volume
from Support.octrees import SLOPES, linear, tuples_of, with_arrays
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import vtk_to_numpy

on_both = pytest.mark.parametrize("cells", [True, False])


def assert_exact(output, tolerance=1e-11):
    found = tuples_of(output, "Gradient")
    assert_close(found, np.tile(SLOPES[0], (len(found), 1)), tolerance)


@on_both
def test_a_mesh_that_moves_gets_new_weights(device, cells):
    mesh = volume("hexahedra")
    data = mesh.vtk(linear, cells)
    run = gradient(data, Device=device, ScalarArray="f")
    moved = volume("hexahedra", seed=5).turned()
    vtk_to_numpy(data.GetPoints().GetData())[:] = moved.points
    data.GetPoints().Modified()
    with_arrays(data, cells, linear(*moved.places(cells).T))
    assert_exact(run.update().output)


@pytest.mark.gpu
def test_a_mesh_crosses_the_bus_once_also_in_new_arrays(gpu):
    mesh = volume("hexahedra", (8, 8, 8), seed=11)
    first = gradient(mesh.vtk(linear), Device=gpu, ScalarArray="f")
    second = gradient(mesh.vtk(linear), Device=gpu, ScalarArray="f")
    assert first.report["uploaded_bytes"] > (32 + 20) * 512  # Each cell has a place and neighbours.
    assert second.report["uploaded_bytes"] == 8 * 512


@pytest.mark.gpu
@pytest.mark.parametrize("limit", [1, 2, 3])
def test_a_mesh_that_is_too_large_for_the_gpu_runs_on_the_cpu(gpu, limit):
    data = volume("tetrahedra", (14, 14, 14)).vtk(linear)
    run = gradient(data, ScalarArray="f", MemoryLimit=limit, ComputeLaplacian=1, warns=True)
    assert run.report["backend"] == "CPU"
    assert_exact(run.output)


@on_both
def test_inverted_flat_and_duplicate_cells_are_counted(device, cells):
    mesh = volume("hexahedra")
    kind, corners = mesh.cells[21]
    mesh.cells[21] = kind, corners[4:] + corners[:4]
    mesh.cells += [mesh.cells[5], mesh.cells[40]]
    data = mesh.vtk(linear, cells)
    face = mesh.cells[0][1][:4]
    data.InsertNextCell(model.VTK_HEXAHEDRON, 8, face + face)
    if cells:
        data.GetCellData().RemoveArray("u")
        data.GetCellData().GetArray("f").InsertNextTuple1(linear(*mesh.points[face].mean(0))["f"])
    run = gradient(data, Device=device, ScalarArray="f", warns=True)
    assert [run.report[f"{x}_cells"] for x in ("inverted", "flat", "duplicate")] == [1, 1, 2]
    assert "1 inverted, 1 flat and 2 duplicate cells" in run.warnings[0]
    assert_exact(run.output)
    whole = average(data, Device=device, Arrays=["f"], Axes=(1, 1, 1), warns=True)
    assert tuples_of(whole.output, "Weight") == pytest.approx([8])


@on_both
@pytest.mark.parametrize("seed", range(8))
def test_a_tangled_mesh_gives_no_infinity(device, cells, seed):
    random = np.random.default_rng(seed)
    points = random.integers(0, 3, (30, 3)).astype(float)
    kinds = [(model.VTK_TETRA, 4), (model.VTK_WEDGE, 6), (model.VTK_HEXAHEDRON, 8)]
    found = [(kind, random.integers(0, 30, size).tolist()) for kind, size in kinds * 20]
    data = Mesh(points, found).vtk(lambda *_: {}, False)
    with_arrays(data, cells, {"f": np.ones(60) if cells else points @ SLOPES[0]})
    run = gradient(data, Device=device, ComputeLaplacian=1, warns=True)
    assert not np.isinf(tuples_of(run.output, "Gradient")).any()
    assert not np.isinf(tuples_of(run.output, "Laplacian")).any()
    surface = contour(data, Device=device, Isosurfaces=[4], warns=True).output
    assert np.isfinite(surface.GetBounds()).all()


@on_both
def test_ghost_cells_count_once_and_get_their_owners_results(device, cells):
    mesh = volume("hexahedra")
    blocks = []
    for chosen, ghosts in ((slice(48), slice(32, 48)), (slice(16, 64), slice(16))):
        flags = np.zeros(48, "u1")
        flags[ghosts] = 1
        blocks.append(with_arrays(mesh[chosen].vtk(linear, cells), True, {"vtkGhostType": flags}))
        if cells:
            tuples_of(blocks[-1], "f")[ghosts] = 99
    for leaf in leaves(gradient(group(*blocks), Device=device, ScalarArray="f").output):
        assert_exact(leaf)
    whole = average(group(*blocks), Device=device, Arrays=["f"], Axes=(1, 1, 1)).output
    assert tuples_of(whole, "Weight") == pytest.approx([8])


def spoiled(how):
    mesh = volume("polyhedra" if how == "face" else "hexahedra")
    data = mesh.vtk(linear)
    if how == "corner":
        vtk_to_numpy(data.GetCells().GetConnectivityArray())[8 * 37] = -2
    elif how == "position":
        vtk_to_numpy(data.GetPoints().GetData())[0] = np.nan
    elif how == "face":
        data.GetPoints().GetData().SetNumberOfTuples(124)
    else:
        kind, corners = {
            "quadratic": (model.VTK_QUADRATIC_TETRA, range(10)),
            "short": (model.VTK_HEXAHEDRON, range(7)),
            "twice": mesh.cells[9],
        }[how]
        data.InsertNextCell(kind, len(corners), list(corners))
        data.GetCellData().GetArray("f").InsertNextTuple1(0)
    return data


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("corner", "Cell 37 has the point -2, but the mesh has 125"),
        ("position", "Cell 0 has the point 0, whose position is not finite"),
        ("face", "Cell 47 has the point 124, but the mesh has 124"),
        ("quadratic", "Cell 64 has VTK's cell type 24"),
        ("short", "Cell 64 has 7 points"),
        ("twice", "Cells 9 and 64 lie at one place, and have different values"),
    ],
)
def test_a_faulty_mesh_is_refused_by_its_cell(how, message):
    assert message in gradient(spoiled(how), ScalarArray="f", fails=True).errors[0]


@pytest.mark.parametrize(
    ("run", "properties", "cause"),
    [
        (smooth, {}, "This filter"),
        (fill_gaps, {}, "This filter"),
        (ftle, {}, "This filter"),
        (gradient, {"Order": 4}, "An Order of 4"),
        (gradient, {"Periodic": (1, 0, 0)}, "Periodic"),
        (gradient, {"Coordinates": 1}, "A globe"),
        (vortex, {"Staggering": 1}, "A velocity on faces"),
        (vortex, {"Quantities": ["Gamma2"]}, "Gamma2"),
        (calculator, {"expression": "smooth(f, 1)"}, "The function smooth"),
        (calculator, {"expression": "shift(f, 1, 0, 0)"}, "The function shift"),
        (average, {"Axes": (1, 0, 0)}, "Averaging along some axes"),
    ],
)
def test_what_needs_a_lattice_says_so(run, properties, cause):
    message = run(volume("wedges").vtk(linear), fails=True, **properties).errors[0]
    assert cause in message
    assert "needs a lattice" in message
    assert "resampl" not in message.lower()


def test_beside_a_grid_a_mesh_that_the_filter_does_not_take_is_left_out(device):
    tree = group(volume("wedges").vtk(linear, False), image(f=np.ones((3, 3, 3))))
    run = smooth(tree, Device=device, Array="f", warns=True)
    assert "Cell 0 is no box" in run.warnings[0]
    assert [leaf.GetPointData().GetNumberOfArrays() for leaf in leaves(run.output)] == [2, 2]
