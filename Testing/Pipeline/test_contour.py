"""EddylineContour against vtkFlyingEdges3D, and across AMR levels against analysis."""

import numpy as np
import pytest
from Support.datasets import amr, group, image, positions
from Support.filters import assert_close, assert_same, contour, surface
from Support.levels import ball, random_levels
from Support.surfaces import (
    area,
    area_vectors,
    array_of,
    assert_closed,
    blobs,
    cells_of,
    enclosed_volume,
    flying_edges,
    open_edges,
    points_of,
)
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes

AT_ZERO = {"ContourBy": "f", "Isosurfaces": [0]}


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
def test_several_values_equal_flying_edges(device, dtype):
    u = blobs((37, 30, 27), 1)
    f, values = (1000 * u[..., 0]).astype(dtype), [50.5, -80.5, 20.25]
    data = image(**{"é f": f, "u": u})
    run = contour(data, Device=device, Isosurfaces=[*values, 50.5], PassArrays=["u", "é f"])
    mesh, theirs = run.output, [flying_edges(f.astype(float), value) for value in values]
    counts = [other.GetNumberOfPoints() for other in theirs]
    assert_same(array_of(mesh, "é f"), np.repeat(values, counts).astype(dtype.replace("i2", "f4")))
    assert mesh.GetPointData().GetScalars().GetName() == "é f"
    assert mesh.GetPointData().GetNumberOfArrays() == 3
    assert mesh.GetNumberOfPolys() == sum(other.GetNumberOfPolys() for other in theirs)
    assert area(mesh) == pytest.approx(sum(map(area, theirs)), rel=1e-5)
    np.testing.assert_allclose(1000 * array_of(mesh, "u")[:, 0], array_of(mesh, "é f"), atol=1)
    assert run.update(Isosurfaces=[], warns=True).output.GetNumberOfPoints() == 0


@pytest.mark.parametrize("seed", range(10))
def test_a_sphere_across_three_levels_is_closed(device, seed):
    tree = amr(*random_levels(seed, ball))
    mesh = contour(tree, Device=device, PassArrays=["at"], **AT_ZERO).output
    at = points_of(mesh)
    assert_closed(cells_of(mesh))
    assert len(np.unique(cells_of(mesh))) == len(at) == mesh.GetNumberOfPolys() / 2 + 2
    assert_close(array_of(mesh, "at"), at, 1e-14)
    assert_close(np.linalg.norm(at, axis=1), np.full(len(at), 0.7), 0.025)
    assert_close(array_of(mesh, "Normals"), at / 0.7, 0.12)
    assert enclosed_volume(mesh) == pytest.approx(4 / 3 * np.pi * 0.7**3, rel=0.06)


@pytest.mark.parametrize("seed", range(24, 30))
def test_a_plane_across_levels_is_covered_once(device, seed):
    tree = amr(*random_levels(seed, lambda x, y, z: {"f": x + 0.2 * y - 0.1 * z - 0.03}))
    mesh = contour(tree, Device=device, **AT_ZERO).output
    normal = -np.array([1, 0.2, -0.1])
    assert np.abs(points_of(mesh) @ normal + 0.03).max() < 1e-14
    assert (area_vectors(mesh) @ normal > -1e-15).all()
    assert_close(
        array_of(mesh, "Normals") * np.linalg.norm(normal), 0 * points_of(mesh) + normal, 1e-6
    )


@pytest.mark.parametrize("seed", range(42, 46))
def test_noise_across_levels_leaves_no_edge_open(device, seed):
    def noise(x, y, z):
        inside = np.maximum.reduce(np.abs([x, y, z])) < 0.7
        return {"f": np.where(inside, np.sin(1e4 * (x + 2 * y**2 + 3 * z**3)), -1)}

    mesh = contour(
        amr(*random_levels(seed, noise)), Device=device, ContourBy="f", Isosurfaces=[0, 0.3]
    ).output
    cells = cells_of(mesh)
    assert open_edges(mesh) == 0
    assert len(np.unique(np.sort(cells), axis=0)) == len(cells) > 1000


@pytest.mark.parametrize("seed", range(12))
def test_a_circle_across_levels_is_one_loop(device, seed):
    mesh = contour(amr(*random_levels(seed, ball, [seed % 3], 4)), Device=device, **AT_ZERO).output
    assert_closed(cells_of(mesh))
    lengths = np.linalg.norm(np.diff(points_of(mesh)[cells_of(mesh)], axis=1), axis=-1)
    assert lengths.sum() == pytest.approx(1.4 * np.pi, rel=0.02)


def box_of_cells(h, low, counts, **more):
    centres = positions(*(a + h * (np.arange(n) + 0.5) for a, n in zip(low, counts)))
    return image([h] * 3, low, cells=True, **ball(*centres), **more)


def test_blocks_of_three_resolutions_that_only_touch_are_stitched(device):
    tree = group(
        box_of_cells(0.2, [-1, -1, -1], [5, 10, 10]),
        box_of_cells(0.025, [0, -1, -1], [40, 40, 80]),
        box_of_cells(0.1, [0, 0, -1], [10, 10, 20]),
    )
    run = contour(tree, Device=device, **AT_ZERO)
    assert_closed(cells_of(run.output))
    assert open_edges(run.update(JoinPatches=False).output) > 0


def test_a_fine_patch_may_cover_parts_of_coarse_cells(device):
    tree = amr(
        [box_of_cells(0.2, [-1] * 3, [10] * 3)],
        [box_of_cells(0.05, [0.05, -0.35, 0.1], [16, 13, 14])],
    )
    assert open_edges(contour(tree, Device=device, **AT_ZERO).output) == 0


def test_invalid_cells_beside_a_level_leave_a_hole_and_no_more(device):
    hidden = np.zeros((20, 40, 40), "u1")
    hidden[0, 30:, :] = vtkDataSetAttributes.HIDDENCELL
    tree = group(
        box_of_cells(0.1, [-1] * 3, [10, 20, 20]),
        box_of_cells(0.05, [0, -1, -1], hidden.shape, vtkGhostType=hidden),
    )
    x, y, _ = points_of(contour(tree, Device=device, **AT_ZERO).output).T
    between = (x > -0.049) & (x < 0.074)
    assert y[between].max() == pytest.approx(0.475, abs=0.02)
    assert y[between].min() == pytest.approx(-0.7, abs=0.01)


def test_vortex_surfaces_are_stitched_too(device):
    def flow(x, y, z):
        return {"u": -np.stack([x * y**2, y * z**2, z * x**2], -1).astype("f4")}

    settings = {"Velocity": "u", "Criterion": "Divergence", "VolumeFraction": np.pi / 6 * 0.7**3}
    mesh = surface(amr(*random_levels(1, flow)), Device=device, **settings).output
    assert_closed(cells_of(mesh))
    assert enclosed_volume(mesh) == pytest.approx(4 / 3 * np.pi * 0.7**3, rel=0.06)


@pytest.mark.gpu
def test_passes_change_no_stitch(gpu):
    tree = group(
        box_of_cells(0.02, [-1] * 3, [50, 100, 100]),
        box_of_cells(0.01, [0, -0.8, -0.8], [80, 160, 160]),
    )
    limited, whole = (contour(tree, Device=gpu, MemoryLimit=n, **AT_ZERO) for n in (8, 0))
    assert limited.report["passes"] > 1
    assert_closed(cells_of(limited.output))
    assert_same(cells_of(limited.output), cells_of(whole.output))
    assert_same(points_of(limited.output), points_of(whole.output))
