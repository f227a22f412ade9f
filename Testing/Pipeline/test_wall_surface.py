"""Eddyline Wall: surfaces, shear and forces."""

import numpy as np
import pytest
from scipy import ndimage
from Support import meshes, octrees
from Support.curved import centres, cylinder
from Support.datasets import curved, group, image, positions, rectilinear
from Support.filters import assert_close, calculator, force_of, wall
from Support.octrees import tuples_of
from Support.splits import RandomSplit
from Support.surfaces import assert_watertight, cells_of, points_of
from Support.walls import box_around, pipe, poiseuille, stokes
from vtkmodules.util.numpy_support import vtk_to_numpy


def arrays_of(run):
    return [tuples_of(run.output, name) for name in ("Wall Shear Stress", "Normals", "Area")]


@pytest.mark.parametrize("width", [1, 2, 3, 8])
@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("shape", [(5, 3), (5, 1), (1, 1)])
def test_a_masked_channel_has_its_shear(device, width, cells, shape):
    x, y, _ = positions(range(shape[0]), (np.arange(20) + 0.5 * cells) * 0.3, range(shape[1]))
    low = y[0, 6, 0] + 0.15
    high = low + 0.3 * width
    data = image(
        (1, 0.3, 2), cells=cells, p=np.where(y < low, 99, 4.0), id=x, **poiseuille(y, low, high)
    )
    run = wall(
        data,
        Velocity="u",
        MaskArray="mask",
        Viscosity=3,
        Pressure="p",
        PassArrays=["id"],
        Device=device,
    )
    shear, normals, areas = arrays_of(run)
    assert_close(shear, np.tile([0.9 * width, 0, 0.45 * width], (len(shear), 1)), 1e-11)
    each = max(shape[0] - (not cells), 1) * (2 * (3 - (not cells)) if shape[1] > 1 else 1)
    assert [areas[normals[:, 1] == side].sum() for side in (1, -1)] == pytest.approx([each] * 2)
    assert force_of(run) == pytest.approx(2 * each * shear[0])
    assert force_of(run, "Pressure Force") == pytest.approx([0, 0, 0])
    assert tuples_of(run.output, "p") == pytest.approx(4)
    assert set(tuples_of(run.output, "id")) == set(range(shape[0]))
    assert np.unique(points_of(run.output)[:, 1].round(9)) == pytest.approx([low, high])


@pytest.mark.parametrize("seed", range(4))
def test_a_masked_body_is_closed_and_has_its_buoyancy(device, seed):
    random = np.random.default_rng(seed)
    solid = np.pad(np.kron(random.random((3, 3, 3)) < 0.4, np.ones((3, 3, 3))), 3) > 0
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    at = (np.moveaxis(np.indices(solid.shape), 0, -1) * [1, 2, 0.25]) @ turn.T
    data = image((1, 2, 0.25), direction=turn, u=0 * at, p=at @ [1, 2, 3], solid=solid.astype("u1"))
    run = wall(data, Velocity="u", Pressure="p", MaskArray="solid", InvertMask=1, Device=device)
    assert force_of(run, "Pressure Force") == pytest.approx(
        -0.5 * solid.sum() * np.array([1, 2, 3])
    )
    quads = vtk_to_numpy(run.output.GetPolys().GetConnectivityArray()).reshape(-1, 4)
    a, b, c, d = np.moveaxis(points_of(run.output)[quads], 1, 0)
    _, normals, areas = arrays_of(run)
    assert_close(np.cross(c - a, d - b) / 2, normals * areas[:, None], 1e-12)
    edges = np.stack([quads, np.roll(quads, 1, 1)], -1).reshape(-1, 2).tolist()
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("layers", [1, 4])
def test_the_force_on_a_pipe_converges(device, cells, layers):
    errors = []
    for count in (16, 32):
        run = wall(
            box_around(pipe, count, cells, layers=layers),
            Velocity="u",
            WallDistance="d",
            Device=device,
        )
        length = 1 if layers == 1 else (layers - (not cells)) / count
        errors.append(abs(force_of(run)[2] / (2 * np.pi * length) - 1))
    assert errors[1] < min(0.005, errors[0] / 1.5)
    assert tuples_of(run.output, "Wall Shear Stress")[:, 2] == pytest.approx(2, rel=0.025)


@pytest.mark.parametrize("cells", [False, True])
def test_the_drag_of_a_stokes_sphere_converges(device, cells):
    errors = []
    for count in (16, 32):
        run = wall(
            box_around(stokes, count, cells),
            Velocity="u",
            WallDistance="d",
            Pressure="p",
            Device=device,
        )
        forces = np.array([force_of(run) / 2, force_of(run, "Pressure Force")]) / np.pi
        errors.append(np.abs(forces - [1, 0, 0]).max())
    assert errors[1] < min(0.02, errors[0] / 2)
    assert_watertight(cells_of(run.output))
    assert np.linalg.norm(points_of(run.output), axis=1) == pytest.approx(0.5, abs=1e-3)
    middles = points_of(run.output)[cells_of(run.output)].mean(1)
    assert np.sum(2 * middles * tuples_of(run.output, "Normals"), 1).min() > 0.99


def test_a_body_between_wall_faces_gives_both(device):
    data = box_around(stokes, 16, True)
    run = wall(data, Velocity="u", WallDistance="d", WallFaces=[0, 0, 1, 1, 0, 0], Device=device)
    assert arrays_of(run)[2].sum() == pytest.approx(np.pi + 2 * (25 / 16) ** 2, rel=0.005)


def test_a_pipe_about_its_axis_has_the_area_of_its_rings(device):
    _, r, _ = positions(range(3), (np.arange(6) + 0.5) / 3, [0])
    data = image(
        (1, 1 / 3, 1), cells=True, flat=[2], u=np.stack([4 - r**2, 0 * r], -1), p=1 + 0 * r
    )
    run = wall(
        data, Velocity="u", Pressure="p", Coordinates=2, WallFaces=[0, 0, 0, 1, 0, 0], Device=device
    )
    assert force_of(run) == pytest.approx([4 * 3 * 4 * np.pi, 0, 0])
    assert force_of(run, "Pressure Force") == pytest.approx([0, 0, 0])


@pytest.mark.parametrize("cells", [False, True])
def test_a_cylinder_in_a_curved_grid_has_its_shear(device, cells):
    points = cylinder(np.geomspace(1, 2, 25), np.linspace(0, 2 * np.pi, 129), [0, 1, 3])
    x, y, _ = np.moveaxis(centres(points) if cells else points, -1, 0)
    u = np.stack([-y, x, 0 * x], -1) * (1 - 1 / (x**2 + y**2))[..., None]
    run = wall(
        curved(points, cells, u=u), Velocity="u", WallFaces=[1, 0, 0, 0, 0, 0], Device=device
    )
    shear, normals, areas = arrays_of(run)
    assert np.cross(normals, shear)[:, 2] == pytest.approx(2, rel=0.03)
    assert areas.sum() == pytest.approx(6 * np.pi, rel=0.002)


@pytest.mark.parametrize("seed", range(10))
def test_patches_give_the_walls_of_the_whole(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {"Velocity": "u", "Device": device, "warns": True, **split.properties}
    whole, parts = (wall(data, **properties) for data in (split.whole, group(*split.patches)))
    assert whole.output.GetNumberOfCells() == parts.output.GetNumberOfCells() > 0
    assert_close(force_of(parts), force_of(whole), 1e-5)


def test_levels_have_each_face_once_and_a_contour_may_not_cross_them(device):
    def flow(x, y, z):
        return {**poiseuille(y, -1, 0.25), "d": 0.25 - y}

    boxes = octrees.uniform([4, 8, 4])
    data = boxes.split(boxes.centres[:, 0] > 0).mesh(flow)
    run = wall(data, Velocity="u", MaskArray="mask", WallFaces=[0, 0, 1, 0, 0, 0], Device=device)
    assert force_of(run) == pytest.approx([10, 0, 5])
    crossing = wall(data, Velocity="u", WallDistance="d", Device=device, fails=True)
    assert "from one level into another" in crossing.errors[0]
    data = boxes.split(np.abs(boxes.centres[:, 1] - 0.25) < 0.5).mesh(flow)
    assert force_of(wall(data, Velocity="u", WallDistance="d", Device=device)) == pytest.approx(
        [5, 0, 2.5]
    )


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("kind", ["hexahedra", "tetrahedra", "polyhedra"])
def test_the_walls_of_a_mesh_are_the_patches_at_rest(device, cells, kind):
    def flow(x, y, z):
        return {"u": np.stack([y + 1, 0 * y, 2 * y + 2], -1).round(14), "p": 5 + y + x}

    mesh = meshes.volume(kind)
    faces = mesh.boundary()[0]
    is_floor = faces.centroids[:, 1] < -0.999
    patches = [
        faces[chosen].vtk(flow, cells, polydata=True) for chosen in (is_floor, ~is_floor, is_floor)
    ]
    run = wall(group(mesh.vtk(flow, cells), *patches), Velocity="u", Pressure="p", Device=device)
    shear, normals, _ = arrays_of(run)
    assert_close(shear, np.tile([1, 0, 2], (is_floor.sum(), 1)), 1e-9)
    assert normals[:, 1] == pytest.approx(1)
    assert force_of(run) == pytest.approx([4, 0, 8])
    assert force_of(run, "Pressure Force") == pytest.approx(
        [0, -16, 0], abs=0.05 * (not cells) + 1e-9
    )


def channel_force(y, device, spoil=lambda u: u, warns=False, **properties):
    """Of u = 1 - y^2 on 4 by 1 of each wall, which is 16."""
    y = positions(range(4), y, [0])[1]
    arrays = {"u": spoil(np.stack([1 - y**2, 0 * y, 0 * y], -1)), "p": 0 * y + 1, "d": 1 - abs(y)}
    data = rectilinear([np.arange(4.0), y[0, :, 0], np.zeros(1)], **arrays)
    common = {"Velocity": "u", "Pressure": "p", "Periodic": [1, 0, 0], "Device": device}
    run = wall(data, warns=warns, **common, **properties)
    return force_of(run)[0], force_of(run, "Pressure Force")[1]


@pytest.mark.parametrize("staggering", [1, 2])
@pytest.mark.parametrize("order", [2, 4])
@pytest.mark.parametrize(
    ("half", "walls"),
    [
        (4, {"WallFaces": [0, 0, 1, 1, 0, 0]}),
        (6, {"WallDistance": "d"}),
        (6, {"MaskArray": "d", "MaskRange": [0, 9]}),
    ],
)
def test_a_staggered_channel_has_both_walls(device, staggering, order, half, walls):
    y = (np.arange(-half, half) + 0.5) / 4
    found = channel_force(y, device, Staggering=staggering, Order=order, **walls)
    assert found == pytest.approx((16, 0), abs=1e-9)


def test_a_chebyshev_channel_as_files_have_it(device):
    y, faces = -np.cos(np.pi * np.arange(65) / 64), {"WallFaces": [0, 0, 1, 1, 0, 0]}
    noise = np.random.default_rng(0).normal(0, 1e-5, (4, 65, 1, 3))
    assert channel_force(y, device, lambda u: u + noise, **faces)[0] == pytest.approx(16, rel=0.01)
    assert channel_force(y, device, WallDistance="d")[0] == pytest.approx(16)
    for middles in ((y[1:] + y[:-1]) / 2, (y[:0:-1] + y[-2::-1]) / 2):
        assert channel_force(middles, device, **faces)[0] == pytest.approx(16, rel=0.01)

    def with_gap(u):
        u[0, 1] = np.nan
        return u

    assert channel_force(y, device, with_gap, True, **faces)[0] == pytest.approx(14)


@pytest.mark.parametrize("spacing", [(1, 1, 1), (1, -1, 1)])
def test_an_even_pressure_gives_no_force_on_random_pores(device, spacing):
    noise = np.random.default_rng(3).normal(size=(32, 32, 32))
    d = np.pad(ndimage.gaussian_filter(noise, 1.5), 1, constant_values=-1)
    data = image(spacing, u=d[..., None] * [1, 0, 0], d=d, p=0 * d + 1)
    run = wall(data, Velocity="u", WallDistance="d", Pressure="p", Device=device)
    assert abs(force_of(run, "Pressure Force")).max() < 1e-8
    assert force_of(run)[0] > 0


def test_both_sides_of_an_axis_are_one_pipe(device):
    def pipe_from(lowest):
        r = positions(range(3), np.arange(lowest, 9) / 8, [0])[1]
        return image([1, 1 / 8, 1], [0, lowest / 8, 0], u=(1 - r**2)[..., None] * [1, 0, 0])

    common = {"Coordinates": 2, "Device": device}
    run = wall(pipe_from(-8), WallFaces=[0, 0, 1, 1, 0, 0], **common)
    assert force_of(run)[0] == pytest.approx(8 * np.pi)
    volume = "integral(1 + 0 * u_X)"
    assert calculator(pipe_from(-8), volume, **common)["Result"].max() == pytest.approx(2 * np.pi)
    assert "one side" in calculator(pipe_from(-3), volume, fails=True, **common).errors[0]


def test_no_walls_give_a_warning_and_bad_arrays_an_error():
    data = image(u=np.ones((4, 4, 4, 3)), f=np.ones((4, 4, 4)))
    run = wall(data, Velocity="u", warns=True)
    assert "There are no walls" in run.warnings[0]
    assert (run.output.GetNumberOfCells(), force_of(run).tolist()) == (0, [0, 0, 0])
    assert (
        "Pressure has 3 components" in wall(data, Velocity="u", Pressure="u", fails=True).errors[0]
    )
    assert "2 or 3 components" in wall(data, Velocity="f", fails=True).errors[0]
    assert "Viscosity is 0" in wall(data, Viscosity=0, fails=True).errors[0]
