"""EddylineVortexSurface against vtkFlyingEdges3D and analysis."""

import numpy as np
import pytest
from Support import reference
from Support.datasets import amr, group, image, positions, rectilinear
from Support.filters import assert_close, assert_same, surface
from Support.splits import RandomSplit
from Support.surfaces import (
    area,
    area_vectors,
    array_of,
    blobs,
    cells_as_rows,
    cells_of,
    enclosed_volume,
    flying_edges,
    isovalue_of,
    open_edges,
    points_of,
)
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes
from vtkmodules.vtkFiltersCore import vtkMultiObjectMassProperties

VALUE = 1
BELOW = ("Lambda2", "Okubo-Weiss")
SCALARS = [name for name in reference.QUANTITIES if name not in ("Gradient", "Vorticity", "Liutex")]


def criterion_of(u, name, coordinates=None):
    j = reference.gradient(u, coordinates or reference.indices(u)).reshape(*u.shape, 3)
    return reference.quantities(u.astype(float), j)[name]


def bowl(x, y, z):
    """Its divergence is x^2 + y^2 + z^2."""
    return np.stack([x * y**2, y * z**2, z * x**2], -1)


@pytest.mark.parametrize("name", SCALARS)
def test_each_criterion_encloses_its_share_and_equals_flying_edges(device, name):
    u = blobs((37, 30, 27), 1)
    mesh = surface(image(u=u), Device=device, Criterion=name, Quantities=[name]).output
    values, level = criterion_of(u, name), isovalue_of(mesh)
    sign = -1 if name in BELOW else 1
    assert np.mean(sign * values > sign * level) == pytest.approx(0.05, abs=2 / values.size)
    assert_close(array_of(mesh, name), np.full(mesh.GetNumberOfPoints(), level), 1e-9)
    assert open_edges(mesh) == 0
    assert enclosed_volume(mesh) > 0
    theirs = flying_edges(values, level + sign * abs(level) * 1e-9)
    assert (mesh.GetNumberOfPoints(), mesh.GetNumberOfPolys()) == (
        theirs.GetNumberOfPoints(),
        theirs.GetNumberOfPolys(),
    )
    assert area(mesh) == pytest.approx(area(theirs), rel=1e-5)


@pytest.mark.parametrize("kind", ["mirrored", "turned", "stretched", "cells", "far"])
def test_a_sphere_lies_where_it_should_with_its_arrays(device, kind):
    x = np.linspace(-1.3, 1.3, 45)
    h, centre = x[1] - x[0], np.array([4e6, 0, 0] if kind == "far" else [0, 0, 0])
    turn = np.linalg.qr(np.arange(9.0).reshape(3, 3) ** 2)[0] if kind == "turned" else np.eye(3)
    turn = np.diag([1.0, -1, 1]) if kind == "mirrored" else turn
    x = np.sinh(x) if kind == "stretched" else x
    u = -bowl(*np.moveaxis(np.stack(positions(x, x, x), -1) @ turn.T, -1, 0))
    corner = centre + turn @ np.full(3, x[0] - h / 2 * (kind == "cells"))
    data = (
        rectilinear([x] * 3, u=u)
        if kind == "stretched"
        else image([h] * 3, corner, turn, kind == "cells", u=u.astype("f4"))
    )
    mesh = surface(
        data,
        Device=device,
        Criterion="Divergence",
        IsovalueMode=VALUE,
        Isovalue=-1,
        Order=4,
        Quantities=["Vorticity"],
    ).output
    at = points_of(mesh) - centre
    assert_close(np.linalg.norm(at, axis=1), np.ones(len(at)), 2e-3)
    assert_close(array_of(mesh, "Normals"), at, 3e-3)
    assert_close(array_of(mesh, "Velocity"), -bowl(*at.T), 8e-3)
    assert_close(array_of(mesh, "Vorticity"), 2 * at[:, [1, 2, 0]] * at[:, [2, 0, 1]], 5e-3)
    assert np.all(np.sum(area_vectors(mesh) * at[cells_of(mesh)[:, 0]], 1) >= 0)
    assert area(mesh) == pytest.approx(4 * np.pi, rel=4e-3)
    assert (open_edges(mesh), isovalue_of(mesh)) == (0, -1)


@pytest.mark.parametrize("seed", range(300, 330))
def test_any_split_gives_the_same_surface(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {"Device": device, **split.surface_properties}
    whole, parts = (
        surface(data, **properties).output for data in (split.whole, group(*split.patches))
    )
    assert isovalue_of(parts) == isovalue_of(whole)
    assert_same(cells_of(parts), cells_of(whole))
    assert len(np.unique(cells_of(whole))) == whole.GetNumberOfPoints()
    np.testing.assert_allclose(points_of(parts), points_of(whole), atol=1e-5)
    for name in ("Normals", "Velocity", "Vorticity Magnitude"):
        assert_same(array_of(parts, name), array_of(whole, name))
        assert np.isfinite(array_of(whole, name)).all()


def test_cubes_with_an_invalid_corner_give_nothing(device):
    random = np.random.default_rng(0)
    u, valid = random.normal(size=(19, 18, 17, 3)), random.random((19, 18, 17)) > 0.08
    settings = {
        "Device": device,
        "Velocity": "u",
        "MaskArray": "mask",
        "IsovalueMode": VALUE,
        "Isovalue": 0.1,
    }
    mesh = surface(image(u=u, mask=valid.astype("u1")), **settings).output
    j = np.nan_to_num(reference.gradient(u, reference.indices(u), valid=valid)).reshape(*u.shape, 3)
    theirs = flying_edges(reference.quantities(u, j)["Q Criterion"], 0.1)
    cubes = points_of(theirs)[cells_of(theirs)].mean(1).astype(int)
    whole = np.lib.stride_tricks.sliding_window_view(np.pad(valid, (0, 1)), (2, 2, 2)).all(
        (3, 4, 5)
    )
    kept = np.linalg.norm(area_vectors(theirs), axis=1)[whole[tuple(cubes.T)]]
    # Some triangles lie in a face of their cube, and cannot be told from the next cube's here.
    assert area(mesh) == pytest.approx(kept.sum(), rel=1e-2)
    ends = np.concatenate([np.floor(points_of(mesh)), np.ceil(points_of(mesh))]).astype(int)
    assert valid[tuple(ends.T)].all()


def test_the_share_is_of_volume_not_of_samples(device):
    x, y = np.geomspace(1, 100, 400), np.arange(4.0)
    u = np.stack([positions(x, y, y)[0] ** 2 / 2, *np.zeros((2, 400, 4, 4))], -1)
    run = surface(
        rectilinear([x, y, y], u=u), Device=device, Criterion="Divergence", VolumeFraction=0.25
    )
    assert isovalue_of(run.output) == pytest.approx(75.25, abs=1)
    assert run.update(VolumeFraction=1).output.GetNumberOfCells() == 0
    assert isovalue_of(run.output) < 1
    assert run.update(VolumeFraction=0).output.GetNumberOfCells() == 0
    assert isovalue_of(run.output) == pytest.approx(100)


@pytest.mark.parametrize("flat", range(3))
def test_a_plane_gives_closed_lines(device, flat):
    x = [np.linspace(-1.5, 1.5, 61) * (axis != flat) for axis in range(3)]
    x[flat] = x[flat][:1]
    a, b = (p for axis, p in enumerate(positions(*x)) if axis != flat)
    data = image([0.05] * 3, [p[0] for p in x], u=np.stack([-a * b**2, -b * a**2], -1))
    mesh = surface(
        data, Device=device, Criterion="Divergence", VolumeFraction=np.pi / 3.05**2
    ).output
    assert mesh.GetNumberOfPolys() == 0
    assert (np.bincount(cells_of(mesh).ravel()) == 2).all()
    assert np.linalg.norm(
        np.diff(points_of(mesh)[cells_of(mesh)], axis=1), axis=-1
    ).sum() == pytest.approx(2 * np.pi, rel=5e-3)
    assert_close(array_of(mesh, "Normals"), points_of(mesh), 1e-2)


def level(h, low, counts, **arrays):
    u = -bowl(*positions(*(a + h * (np.arange(n) + 0.5) for a, n in zip(low, counts))))
    return image([h] * 3, low, cells=True, u=u, **arrays)


@pytest.mark.parametrize("ghosts", [0, 4])
def test_only_the_finest_level_counts(device, ghosts):
    refined, duplicate = np.zeros((30, 30, 30), "u1"), np.zeros((30 + ghosts, 60, 60), "u1")
    refined[15:], duplicate[:ghosts] = (
        vtkDataSetAttributes.REFINEDCELL,
        vtkDataSetAttributes.DUPLICATECELL,
    )
    tree = group(
        level(0.1, [-1.5] * 3, refined.shape, vtkGhostType=refined),
        level(0.05, [-0.05 * ghosts, -1.5, -1.5], duplicate.shape, vtkGhostType=duplicate),
    )
    mesh = surface(
        tree, Device=device, Velocity="u", Criterion="Divergence", VolumeFraction=4 * np.pi / 81
    ).output
    assert isovalue_of(mesh) == pytest.approx(-1, abs=0.01)
    assert area(mesh) == pytest.approx(4 * np.pi, rel=0.01)
    assert open_edges(mesh) == 0


@pytest.mark.parametrize("as_amr", [False, True])
def test_levels_that_overlap_only_by_ghosts_cover_nothing_twice(device, as_amr):
    def side(h, low, counts, ghosts):
        x, _, z = positions(*(a + h * (np.arange(n) + 0.5) for a, n in zip(low, counts)))
        flags = (ghosts(x) * vtkDataSetAttributes.DUPLICATECELL).astype("u1")
        u = np.stack([0 * z, 0 * z, z**2 / 2], -1)
        return image([h] * 3, low, cells=True, u=u, vtkGhostType=flags)

    sides = [
        side(0.1, [-1, 0, 0], (12, 10, 10), lambda x: x > 0),
        side(0.05, [-0.1, 0, 0], (22, 20, 20), lambda x: x < 0),
    ]
    tree = amr(sides[:1], sides[1:]) if as_amr else group(*sides)
    settings = {"Velocity": "u", "Criterion": "Divergence", "IsovalueMode": VALUE, "Isovalue": 0.51}
    mesh = surface(tree, Device=device, **settings).output
    # The plane z = 0.51, between the outer cell centres: coarse, across the levels, and fine.
    assert area(mesh) == pytest.approx(0.9 * 0.9 + 0.075 * 0.925 + 0.95 * 0.95)


def test_stock_filters_see_one_closed_surface():
    x = np.linspace(-1.3, 1.3, 20)
    data = image([x[1] - x[0]] * 3, u=-bowl(*positions(x, x, x)))
    parts = vtkMultiObjectMassProperties()
    parts.SetInputData(surface(data, Criterion="Divergence", VolumeFraction=0.2).output)
    parts.Update()
    assert (parts.GetNumberOfObjects(), parts.GetAllValid()) == (1, True)


def test_levels_that_are_one_cell_thick(device):
    def layer(h, low, counts, flag):
        x, y, _ = positions(*(a + h * (np.arange(n) + 0.5) for a, n in zip(low, counts)))
        return image(
            [h] * 3,
            low,
            cells=True,
            u=np.stack([x * y**2, y * x**2], -1),
            vtkGhostType=((x > 0) * flag).astype("u1"),
        )

    tree = group(
        layer(0.1, [-1.5, -1.5, 0], [30, 30, 1], vtkDataSetAttributes.REFINEDCELL),
        layer(0.025, [0, -1.5, 0], [60, 120, 1], 0),
    )
    mesh = surface(
        tree, Device=device, Velocity="u", Criterion="Divergence", IsovalueMode=VALUE, Isovalue=1
    ).output
    length = np.linalg.norm(np.diff(points_of(mesh)[cells_of(mesh)], axis=1), axis=-1).sum()
    assert length == pytest.approx(2 * np.pi, rel=5e-3)


def test_a_cell_counts_with_its_own_width(device):
    faces, y = np.cumsum([0] + [1] * 10 + [30] + [1] * 10, dtype=float), np.arange(4.0)
    x = positions((faces[1:] + faces[:-1]) / 2, y[1:], y[1:])[0]
    data = rectilinear([faces, y, y], cells=True, u=np.stack([x**2 / 2, 0 * x, 0 * x], -1))
    assert isovalue_of(
        surface(data, Device=device, Criterion="Divergence", VolumeFraction=0.7).output
    ) == pytest.approx(25)


def test_an_overflowing_criterion_gives_no_nan(device):
    u = np.random.default_rng(0).normal(size=(12, 12, 12, 3)).astype("f4")
    u[4:7, 4:7, 4:7] = 1.2345e20, 2.3456e20, 3.4567e20
    mesh = surface(image(u=u), Device=device, Quantities=["Q Criterion", "Enstrophy"]).output
    for values in (
        points_of(mesh),
        *(array_of(mesh, name) for name in ("Normals", "Q Criterion", "Enstrophy")),
    ):
        assert not np.isnan(values).any()


def test_vtk_may_allocate_the_arrays_anew():
    mesh = surface(image(u=blobs((20, 20, 20), 0))).output
    mesh.GetPoints().Allocate(100000)
    mesh.GetPolys().AllocateEstimate(100000, 3)
    normals = mesh.GetPointData().GetNormals()
    normals.Initialize()
    normals.InsertNextTuple3(1, 2, 3)
    assert normals.GetTuple3(0) == (1, 2, 3)
    mesh.Initialize()


def test_still_fluid_and_no_valid_samples_give_an_empty_surface(device):
    for value in (0, np.nan):
        mesh = surface(image(u=np.full((9, 9, 9, 3), float(value))), Device=device).output
        assert (mesh.GetClassName(), mesh.GetNumberOfPoints(), isovalue_of(mesh)) == (
            "vtkPolyData",
            0,
            0,
        )
    assert isovalue_of(surface(group(), IsovalueMode=VALUE, Isovalue=3).output) == 3


def test_volumes_and_planes_together(device):
    volume, plane = image(u=blobs((20, 20, 20), 2)), image([0.9] * 3, u=blobs((30, 30, 1), 3))
    settings = {"Device": device, "IsovalueMode": VALUE, "Isovalue": 0.002, "ComputeNormals": False}
    both, first, second = (
        surface(data, **settings).output for data in (group(plane, volume), volume, plane)
    )
    assert (both.GetNumberOfPolys(), both.GetNumberOfLines()) == (
        first.GetNumberOfCells(),
        second.GetNumberOfCells(),
    )
    assert cells_as_rows(both, "Velocity") == cells_as_rows(second, "Velocity") != []
    assert not both.GetPointData().HasArray("Normals")


def test_a_volume_of_several_passes_is_one_closed_surface(device):
    u = blobs((200, 170, 160), 4, "f4")
    run = surface(image(u=u), Device=device, MemoryLimit=20)
    assert run.report["passes"] > 1
    assert run.report["valid_samples"] == u[..., 0].size
    assert run.report["peak_device_bytes"] <= 20 << 20
    assert open_edges(run.output) == 0
    assert enclosed_volume(run.output) == pytest.approx(0.05 * u[..., 0].size, rel=5e-3)


@pytest.mark.gpu
def test_passes_change_nothing_and_a_new_isovalue_uploads_nothing(gpu):
    data = image(u=np.random.default_rng(0).normal(size=(70, 60, 50, 3)).astype("f4"))
    limited, run = surface(data, Device=gpu, MemoryLimit=2), surface(data, Device=gpu)
    assert limited.report["passes"] > 1
    assert_same(cells_of(limited.output), cells_of(run.output))
    assert_same(points_of(limited.output), points_of(run.output))
    assert_same(array_of(limited.output, "Normals"), array_of(run.output, "Normals"))
    held = run.output.NewInstance()
    held.ShallowCopy(run.output)
    assert run.update(VolumeFraction=0.051).report["uploaded_bytes"] == 0
    assert_same(points_of(held), points_of(limited.output))
