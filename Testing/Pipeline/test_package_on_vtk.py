"""The package's functions on VTK's datasets, beside the filters."""

import gc

import eddyline
import numpy as np
import pytest
from eddyline._vtk import results
from Support import reference
from Support.datasets import corner, group, image, leaves, tiles, values_of
from Support.filters import assert_close, assert_same, surface, vortex
from Support.surfaces import blobs, cells_of, points_of
from vtkmodules.vtkCommonCore import vtkFloatArray

U = blobs((16, 14, 12), 0).astype("f4")


def test_a_tree_gives_a_tree_and_is_left_as_it_was(device):
    boxes = tiles(U.shape[:3], 8)
    tree = group(*(image(start=corner(box), u=U[box]) for box in boxes))
    output, whole = eddyline.vortex(tree, device=device), vortex(image(u=U), Device=device)
    assert type(output) is type(tree)
    for box, leaf, given in zip(boxes, leaves(output), leaves(tree), strict=True):
        assert_same(values_of(leaf, "Vorticity"), whole["Vorticity"][box])
        assert given.GetPointData().GetNumberOfArrays() == 1


def test_a_change_that_nobody_announces_is_seen(device):
    data = image(u=U)
    first = values_of(eddyline.vortex(data, device=device), "Vorticity")
    values_of(data, "u")[...] *= 2
    assert_same(values_of(eddyline.vortex(data, device=device), "Vorticity"), 2 * first)


@pytest.mark.parametrize("can_free", [True, False])
def test_a_shallow_copy_keeps_a_results_memory(monkeypatch, can_free):
    assert results._free_function_setter(vtkFloatArray().GetDataType())
    if not can_free:
        monkeypatch.setattr(results, "_free_function_setter", lambda _: None)
    copy = vtkFloatArray()
    copy.ShallowCopy(eddyline.gradient(image(u=U)).GetPointData().GetArray("Gradient"))
    gc.collect()
    eddyline.gradient(image(u=-U))
    expected = reference.gradient(U, reference.indices(U))
    assert_close(np.array(memoryview(copy)), expected.transpose(2, 1, 0, 3).reshape(-1, 9), 1e-6)


def test_the_engines_own_cubes_have_the_outlines_of_vtks():
    """Noise has all 256 cases. They differ only in how a polygon is cut into triangles."""
    u = np.random.default_rng(0).normal(size=(24, 24, 24, 3))
    settings = {"criterion": "Divergence", "isovalue_mode": "Value"}
    theirs = surface(image(u=u), Criterion="Divergence", IsovalueMode=1).output
    mesh = eddyline.vortex_surface(image(u=u), **settings)
    assert_same(cells_of(mesh), cells_of(theirs))
    ours = eddyline.vortex_surface(eddyline.Grid({"u": u.transpose(2, 1, 0, 3).copy()}), **settings)
    assert_same(ours.points, points_of(theirs))

    def outlines(cells):
        cubes = ours.points[ours.cells].mean(1).astype(int).tolist()  # Both have them in one order.
        edges = {
            (*cube, cell[i - 1], cell[i])
            for cube, cell in zip(cubes, cells.tolist())
            for i in range(3)
        }
        return {edge for edge in edges if (*edge[:3], edge[4], edge[3]) not in edges}

    assert outlines(ours.cells) == outlines(cells_of(theirs))
