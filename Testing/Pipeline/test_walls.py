"""Derivatives beside no-slip walls."""

import numpy as np
import pytest
from Support import meshes, octrees
from Support.curved import centres, cylinder
from Support.datasets import amr, curved, group, image, leaves, positions, rectilinear
from Support.filters import assert_close, assert_same, calculator, force_of, gradient, vortex, wall
from Support.octrees import tuples_of
from Support.splits import RandomSplit
from Support.walls import PARABOLA, poiseuille

NO_SLIP = {"Walls": 1, "MaskArray": "mask"}
ACROSS_Y = [0, 0, 1, 1, 0, 0]


def assert_poiseuille(run, y, low, high, tolerance=1e-11):
    inside = (low < y) & (y < high)
    slope = np.where(inside, low + high - 2 * y, np.nan)[..., None]
    assert_close(
        np.nan_to_num(run["Gradient"] + 1),
        np.nan_to_num(slope * [0, 1, 0, 0, 0, 0, 0, 0.5, 0] + 1),
        tolerance,
    )
    assert run.report["degenerate_samples"] == 0


@pytest.mark.parametrize("width", [1, 2, 3, 8])
@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("order", [2, 6])
@pytest.mark.parametrize("layers", [1, 3])
def test_a_masked_channel_has_its_parabola(device, width, cells, order, layers):
    _, y, _ = positions(range(4), (np.arange(20) + 0.5 * cells) * 0.3, range(layers))
    low = y[0, 6, 0] + 0.15
    high = low + 0.3 * width
    data = image((1, 0.3, 2), cells=cells, **poiseuille(y, low, high))
    properties = {"Device": device, "Order": order, "EdgeOrder": order, **NO_SLIP}
    assert_poiseuille(vortex(data, **PARABOLA, **properties), y, low, high)
    run = gradient(data, ScalarArray="u", ComputeLaplacian=1, **properties)
    assert_poiseuille(run, y, low, high)
    expected = np.where(((low < y) & (y < high))[..., None], [-2, 0, -1], np.nan)
    assert_close(run["Laplacian"], expected, 1e-11)
    assert_close(calculator(data, "laplacian(no_slip(u))", **properties)["Result"], expected, 1e-11)


def test_in_a_formula_what_vanishes_with_the_velocity_has_its_walls(device):
    _, y, _ = positions(range(3), range(6), [0])
    data = image(rho=2 + 0 * y, **poiseuille(y, 1.5, 3.5))
    formulas = """_v = no_slip(u); plain = grad(u[0])[1]; part = grad(_v[0])[1]
        product = grad(-3 * rho * _v[0])[1]; lifted = grad(_v[0] + 1)[1]"""
    run = calculator(data, formulas, MaskArray="mask", Device=device)
    found = [run[name][1, 2, 0] for name in ("plain", "part", "product", "lifted")]
    assert found == pytest.approx([0, 1, -6, 0])
    mixed = calculator(data, "grad(vector(no_slip(u)[0], 2 * rho, 0))", fails=True)
    assert "only some of these components have no_slip" in mixed.errors[0]


@pytest.mark.parametrize("size", [2, 40])
def test_nan_is_a_gap_and_no_wall(device, size):
    u = np.broadcast_to([1.0, 2, 3], (60, 60, 1, 3)).copy()
    u[8 : 8 + size, 8 : 8 + size] = np.nan
    found = vortex(image(u=u), Walls=1, Device=device, **PARABOLA)["Gradient"]
    assert np.nanmax(np.abs(found)) < 1e-12
    assert np.isnan(found).sum() == 9 * size**2


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("falls", [False, True])
@pytest.mark.parametrize("kind", ["rectilinear", "curvilinear"])
def test_stretched_walls_lie_on_the_faces_of_the_domain_and_of_masks(device, cells, falls, kind):
    ends = np.cumsum(1.3 ** np.arange(10))[:: -1 if falls else 1]
    lines = [np.arange(4.0), ends, np.arange(3.0)]
    y = positions(*((x[1:] + x[:-1]) / 2 if cells else x for x in lines))[1]
    low = ends.min()
    high = np.sort(ends)[6] if cells else np.sort(ends)[5:7].mean()
    arrays = poiseuille(y, low - 1e-13, high)
    if kind == "rectilinear":
        data, faces = rectilinear(lines, cells, **arrays), [0, 0, 1, 0, 0, 0]
    else:
        data, faces = (
            curved(np.stack(positions(*lines), -1), cells, **arrays),
            [0, 0, not falls, falls, 0, 0],
        )
    run = vortex(data, WallFaces=faces, Device=device, **NO_SLIP, **PARABOLA)
    beside = np.isin(y, [y.min(), y[y < high].max()]) & (cells or y > low)
    assert_close(run["Gradient"][beside][:, 1], low + high - 2 * y[beside], 1e-11)


def test_points_that_move_on_a_wall_face_stand_for_cells(device):
    _, y, _ = positions(range(3), np.arange(2) + 0.5, [0])
    data = image(origin=(0, 0.5, 0), **poiseuille(y, 0, 2))
    assert_poiseuille(vortex(data, WallFaces=ACROSS_Y, Device=device, **PARABOLA), y, 0, 2)


@pytest.mark.parametrize("near", [0, 1e-12, 1e-4, 0.2, 0.3, 0.9])
def test_a_wall_lies_where_the_distance_is_0_and_bounds_noise(device, near):
    _, y, _ = positions(range(3), np.arange(12.0), [0])
    low, high = 2 - near, 8.6
    arrays = poiseuille(y, low - 1e-14, high)
    distance = np.minimum(y - low, high - y)
    properties = {"WallDistance": "d", "Device": device, **PARABOLA}
    clean = vortex(image(u=arrays["u"], d=distance), **properties)
    assert_poiseuille(clean, y, low, high)
    noise = np.random.default_rng(0).uniform(-1e-3, 1e-3, arrays["u"].shape)
    noisy = vortex(image(u=arrays["u"] + noise, d=distance), **properties)
    assert np.nanmax(np.abs(noisy["Gradient"] - clean["Gradient"])) < 1e-2


def test_a_pipe_about_its_axis_has_its_laplacian(device):
    _, r, _ = positions(range(3), (np.arange(6) + 0.5) / 6, [0])
    u = np.stack([1 - r**2, 0 * r, r * (1 - r)], -1)
    data = image((1, 1 / 6, 1), cells=True, flat=[2], u=u)
    run = gradient(
        data,
        ComputeLaplacian=1,
        ComputeVorticity=1,
        Coordinates=2,
        WallFaces=[0, 0, 0, 1, 0, 0],
        Device=device,
    )
    assert_close(run["Laplacian"], np.broadcast_to([-4, 0, -3], u.shape), 1e-10)
    assert_close(run["Vorticity"], np.stack([2 - 3 * r, 0 * r, 2 * r], -1), 1e-10)


def test_couette_flow_converges_on_a_curved_wall(device):
    errors = []
    for count in (8, 16):
        points = cylinder(
            np.geomspace(1, 2, count + 1), np.linspace(0, 2 * np.pi, 8 * count + 1), [0]
        )
        x, y, _ = np.moveaxis(centres(points), -1, 0)
        u = np.stack([-y, x, 0 * x], -1) * (1 - 1 / (x**2 + y**2))[..., None]
        run = vortex(
            curved(points, True, u=u), Velocity="u", WallFaces=[1, 0, 0, 0, 0, 0], Device=device
        )
        errors.append(np.abs(run["Vorticity"][0, ..., 2] - 2).max())
    assert errors[1] < min(0.03, errors[0] / 1.8)


@pytest.mark.parametrize("seed", range(12))
def test_patches_give_the_bits_of_the_whole(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {"Walls": 1, "Device": device, **PARABOLA, **split.properties, **split.rule}
    properties["WallFaces"] = [
        n > 1 and not wraps
        for n, wraps in zip(split.shape, split.properties["Periodic"])
        for _ in "+-"
    ]
    whole, parts = (vortex(data, **properties) for data in (split.whole, group(*split.patches)))
    for box, values in zip(split.boxes, parts.per_leaf("Gradient"), strict=True):
        assert_close(np.nan_to_num(values), np.nan_to_num(whole["Gradient"][box]), 1e-5)
    plain = vortex(split.whole, **{**properties, "Walls": 0, "WallFaces": [0] * 6})
    assert whole.report["degenerate_samples"] <= plain.report["degenerate_samples"]


@pytest.mark.parametrize("kind", ["mesh", "patches", "gaps"])
def test_the_borders_of_levels_are_no_walls(device, kind):
    def flow(x, y, z):
        u = octrees.linear(x, y, z)["u"]
        return {"u": np.where(((x > 0.5) & (kind == "gaps"))[..., None], np.nan, u)}

    data = (
        amr(*octrees.nested_patches(8, flow))
        if kind == "patches"
        else octrees.nested_cubes(8).mesh(flow)
    )
    walled, plain = (vortex(data, Walls=walls, Device=device, **PARABOLA) for walls in (1, 0))
    for a, b in zip(leaves(walled.output), leaves(plain.output), strict=True):
        assert_close(tuples_of(a, "Gradient"), tuples_of(b, "Gradient"), 1e-12)


def test_cells_that_a_lattice_lacks_are_solid(device):
    boxes = octrees.uniform([6, 8, 4])
    boxes = boxes[np.abs(boxes.centres[:, 1] - 0.125) > 0.2]
    boxes = boxes.split(boxes.centres[:, 0] > 0)

    def flow(x, y, z):
        return {"u": poiseuille(y, np.where(y < 0.1, -1, 0.25), np.where(y < 0.1, 0, 1))["u"]}

    run = vortex(boxes.mesh(flow), Walls=1, WallFaces=ACROSS_Y, Device=device, **PARABOLA)
    y = boxes.centres[:, 1]
    assert_close(
        tuples_of(run.output, "Gradient")[:, 1], np.where(y < 0.1, -1, 1.25) - 2 * y, 1e-10
    )


def test_boundary_patches_beside_a_lattice_give_their_values(device):
    mesh = meshes.volume("hexahedra", (3, 2, 3), jitter=0)

    def flow(x, y, z):
        return {"u": np.stack([3 + y - y**2, 0 * y, 0 * y], -1)}

    data = group(mesh.vtk(flow), mesh.boundary()[0].vtk(flow, polydata=True))
    volume, patch = leaves(vortex(data, Device=device, **PARABOLA).output)
    assert_close(tuples_of(volume, "Gradient")[:, 1], 1 - 2 * mesh.centroids[:, 1], 1e-12)
    assert patch.GetCellData().HasArray("Gradient")


@pytest.mark.parametrize("kind", ["image", "rectilinear", "curved"])
@pytest.mark.parametrize("layers", [1, 4])
def test_sheets_beside_grids_give_their_values_and_part_a_seam(device, kind, layers):
    """A plate at y = 1 lies between two channels. The lower one's floor moves."""

    def block(ys, speed_at):
        lines = [np.arange(4.0), np.array(ys), np.arange(float(layers))]
        y = positions(*((x[1:] + x[:-1]) / 2 if len(x) > 1 else x for x in lines))[1]
        arrays = {"u": speed_at(y)[..., None] * [1, 0, 0], "p": speed_at(0 * y + 1.5)}
        flat = [axis for axis in range(3) if len(lines[axis]) == 1]
        if kind == "image":
            return image([1, 0.5, 1], [0, ys[0], 0], cells=True, flat=flat, **arrays)
        if kind == "rectilinear":
            return rectilinear(lines, cells=True, flat=flat, **arrays)
        return curved(np.stack(positions(*lines), -1), cells=True, **arrays)

    zones = [([0, 0.5, 1], lambda y: 1 - y**2), ([1, 1.5, 2], lambda y: 4 * (y - 1) * (2 - y))]
    data = group(*(block(part, f) for ys, f in zones for part in (ys, ys[:1], ys[-1:])))
    found = vortex(data, Walls=1, Device=device, **PARABOLA).per_leaf("Gradient")
    for values, slopes in ((found[0], [-0.5, -1.5]), (found[3], [2, -2])):
        assert_close(values[..., 1], np.broadcast_to(np.c_[slopes], values.shape[:3]), 1e-12)
    # The floor is no wall. The plate has the pressures -1.25 from below and 1 from above.
    run, area = wall(data, Velocity="u", Pressure="p", Device=device), 3 * max(layers - 1, 1)
    assert_close(force_of(run), np.array([(2 + 4 + 4) * area, 0, 0]), 1e-12)
    assert_close(force_of(run, "Pressure Force"), np.array([0, -1.25 * area, 0]), 1e-12)


def test_a_slice_through_a_grid_is_no_boundary_patch(device):
    x, y, _ = np.indices((5, 5, 5), float)
    u = np.stack([y**2, x, 0 * x], -1)
    data = group(image(u=u), image(origin=[0, 0, 1.5], u=u[:, :, :1]))
    run = vortex(data, Walls=1, Device=device, **PARABOLA)
    assert run.report["layout"] == "lattice"
    assert_close(run.per_leaf("Gradient")[1][..., 1], 2 * y[:, :, :1], 1e-12)


def test_no_walls_change_no_bit(device):
    data = image(u=np.random.default_rng(0).random((9, 10, 11, 3), "f4"))
    walled, plain = (vortex(data, Velocity="u", Walls=walls, Device=device) for walls in (1, 0))
    assert_same(walled["Vorticity"], plain["Vorticity"])


@pytest.mark.parametrize(
    ("properties", "words"),
    [
        ({"WallFaces": ACROSS_Y, "Periodic": [0, 1, 0]}, "periodic along that axis"),
        ({"WallFaces": [0, 0, 0, 0, 1, 0]}, "flat along that axis"),
        ({"WallFaces": [2, 0, 0, 0, 0, 0]}, "Give 1 or 0"),
        ({"WallDistance": "u"}, "Choose a scalar"),
        ({"WallDistance": "e"}, "no point or cell array named 'e'"),
    ],
)
def test_walls_that_cannot_be_are_refused(properties, words):
    data = image(u=np.ones((4, 4, 1, 3)))
    assert words in vortex(data, Velocity="u", fails=True, **properties).errors[0]


@pytest.mark.parametrize(
    "properties", [{"Walls": 1}, {"WallFaces": ACROSS_Y}, {"WallDistance": "f"}]
)
def test_a_mesh_needs_boundary_patches(properties):
    data = meshes.volume("tetrahedra").vtk(octrees.linear)
    assert "boundary patches" in vortex(data, Velocity="u", fails=True, **properties).errors[0]
