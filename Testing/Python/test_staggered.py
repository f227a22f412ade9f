"""Velocities whose components lie on the faces of cells."""

import eddyline
import numpy as np
import pytest
from Support import reference
from Support.arrays import assert_near
from Support.staggered import RADIUS, at_centres, from_stream_function, middles, random_faces

SIDES = {"Lower Faces": slice(None, -1), "Upper Faces": slice(1, None)}


def on_one_side(u, v, side):
    return {"u": u[:, SIDES[side]], "v": v[SIDES[side]]}


@pytest.mark.parametrize("on_globe", [False, True])
@pytest.mark.parametrize("side", [*SIDES, None])
@pytest.mark.parametrize("direction", [1, -1])
def test_the_solvers_zero_stays_zero(device, on_globe, side, direction):
    random = np.random.default_rng(0)
    x, y = random_faces(random, 37, 10, 70), random_faces(random, 21, -30, 80)[::direction]
    u, v = from_stream_function(random.normal(size=(22, 38)), x, y, on_globe)
    keywords = {"coordinates": "Longitude Latitude"} if on_globe else {}
    if side:
        grid = eddyline.Grid(on_one_side(u, v, side), "yx", coordinates=[middles(x), middles(y)])
        keywords.update(staggering=side, x_faces=x, y_faces=y)
    else:
        grid = eddyline.Grid({"u": u, "v": v}, "yx", coordinates=[x, y])
    results = eddyline.vortex(
        grid, quantities=["Divergence", "Strain Rate"], device=device, **keywords
    )
    known = np.zeros((21, 37), bool)
    known[(SIDES.get(side, slice(None)),) * 2] = True
    np.testing.assert_array_equal(np.isfinite(results["Divergence"]), known)
    assert eddyline.last_report()["degenerate_samples"] == (~known).sum()
    assert np.abs(results["Divergence"][known]).max() < 1e-12 * np.nanmax(results["Strain Rate"])


@pytest.mark.parametrize("seed", range(10))
def test_all_quantities_at_any_order(device, seed):
    random = np.random.default_rng(seed)
    shape, stretched = random.integers(9, 14, 3), seed % 2
    faces = [random_faces(random, n) if stretched else np.arange(n + 1) * 0.5 for n in shape]
    centres = [middles(x) for x in faces]
    parts = [random.normal(size=shape + np.eye(3, dtype=int)[c]) for c in range(3)]
    rule = {"order": int(random.choice([2, 4, 6, 8])), "edge_order": int(random.choice([1, 2, 4]))}
    fits = [at_centres(parts[c], faces[c], centres[c], c, **rule) for c in range(3)]
    u = np.stack([value for value, _ in fits], -1)
    j = reference.gradient(u, centres, **rule).reshape(*shape, 3, 3)
    for c, (_, slope) in enumerate(fits):
        j[..., c, c] = slope

    axes = "".join(random.permutation(list("xyz")))
    order = ["xyz".index(axis) for axis in axes]
    arrays = {name: part.transpose(order).copy() for name, part in zip("uvw", parts)}
    grid = eddyline.Grid(
        arrays, axes, **({"coordinates": faces} if stretched else {"spacing": 0.5})
    )
    results = eddyline.vortex(grid, quantities=reference.QUANTITIES, device=device, **rule)
    for name, expected in reference.quantities(u, j).items():
        assert_near(results[name], expected.transpose(*order, *range(3, expected.ndim)), 1e-7)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("order", [2, 4, 6])
def test_a_periodic_wave_converges_at_its_order(device, side, order):
    def error(n):
        x = np.arange(n) * 2 * np.pi / n
        face = x + (np.pi / n if side == "Upper Faces" else -np.pi / n)
        u = np.stack([np.sin(face + 2 * x[:, None]), np.cos(x - face[:, None])], -1)
        grid = eddyline.Grid({"u": u}, "yxc", spacing=2 * np.pi / n)
        keywords = {"staggering": side, "order": order, "periodic": True, "device": device}
        j = eddyline.vortex(grid, quantities=["Gradient"], **keywords)["Gradient"]
        a, b = np.cos(x + 2 * x[:, None]), np.sin(x - x[:, None])
        return np.abs(j[..., [0, 1, 3, 4]] - np.stack([a, 2 * a, -b, b], -1)).max()

    assert np.log2(error(24) / error(48)) == pytest.approx(order, abs=0.2)


@pytest.mark.parametrize("mark", [np.nan, -9999, 1e20])
def test_a_missing_face_costs_only_its_two_cells(device, mark):
    u, v = np.random.default_rng(0).normal(size=(2, 40, 40))
    expected = np.roll(u, -1, 1) - u + np.roll(v, -1, 0) - v
    u[3, 4], v[16:32, 16:32] = mark, mark
    expected[3, 3:5] = expected[15:32, 16:32] = np.nan
    keywords = {"staggering": "Lower Faces", "periodic": True, "device": device}
    results = eddyline.vortex(
        eddyline.Grid({"u": u, "v": v}, "yx"), quantities="Divergence", **keywords
    )
    assert_near(results["Divergence"], expected)


def test_a_flow_about_an_axis_keeps_its_zero(device):
    random = np.random.default_rng(1)
    x, r = random_faces(random, 12), random_faces(random, 9, 0.2, 2)
    psi = random.normal(size=(10, 13))
    axial = np.diff(psi, axis=0) / (middles(r) * np.diff(r))[:, None]
    radial = -np.diff(psi, axis=1) / np.diff(x) / r[:, None]
    grid = eddyline.Grid({"u": axial, "v": radial}, "yx", coordinates=[x, r])
    keywords = {"coordinates": "Axisymmetric About X", "device": device}
    j = eddyline.vortex(grid, quantities=["Gradient"], **keywords)["Gradient"]
    assert np.abs(j[..., ::4].sum(-1)).max() < 1e-12 * np.abs(j).max()
    assert_near(j[..., 8], middles(radial) / middles(r)[:, None])


def test_components_along_the_lines_of_a_curved_grid(device):
    """In polar coordinates, u_r = r^2 and u_angle = r sin(angle)."""

    def errors(n, staggered):
        r, angle = np.linspace(1, 2, n + 1), np.linspace(0.3, 1.5, n + 1)[:, None]
        middle, turn = middles(r), middles(angle)
        radial = (r if staggered else middle) ** 2 + 0 * turn
        around = middle * np.sin(angle if staggered else turn)
        points = middle * np.cos(turn), middle * np.sin(turn)
        grid = eddyline.Grid({"u": radial, "v": around}, "yx", points=points)
        keywords = {"along_grid_lines": not staggered, "device": device}
        ours = eddyline.vortex(grid, quantities=["Divergence", "Normal Vorticity"], **keywords)
        divergence = ours["Divergence"] - 3 * middle - np.cos(turn)
        vorticity = ours["Normal Vorticity"] - 2 * np.sin(turn)
        return np.array([np.abs(x[2:-2, 2:-2]).max() for x in (divergence, vorticity)])

    for staggered in (False, True):
        assert (errors(40, staggered) < 2e-3).all()
        assert (errors(20, staggered) / errors(40, staggered) > 3.4).all()


def test_surfaces_tables_and_particles_take_the_centred_velocity(device):
    faces = np.linspace(-3, 3, 61)
    x = middles(faces)
    u, v = from_stream_function(np.exp(-(faces**2) - faces[:, None] ** 2), faces, faces)
    grid = eddyline.Grid({"u": u, "v": v}, "yx", spacing=0.1, origin=x[0])
    table = eddyline.vortex_table(grid, isovalue_mode="Value", isovalue=0.01, device=device)
    np.testing.assert_allclose(table["Centroid"], [[0, 0, 0]], atol=1e-12)
    lines = eddyline.vortex_surface(grid, isovalue_mode="Value", isovalue=0.01, device=device)
    at = lines.points[:, :2]
    expected = 2 * at[:, ::-1] * [1, -1] * np.exp(-np.sum(at**2, 1))[:, None]
    assert_near(lines["Velocity"], expected, 0.02)
    moved = eddyline.ftle(grid, integration_time=0.5, device=device)["Displacement"][25:35, 25:35]
    start = np.stack(np.meshgrid(x, x), -1)[25:35, 25:35]
    assert_near(
        np.linalg.norm(start + moved[..., :2], axis=-1), np.linalg.norm(start, axis=-1), 3e-3
    )


def test_a_solid_rotation_of_the_globe(device):
    lon, lat = np.arange(0, 360, 2.0), np.arange(-80, 81, 2.0)
    u = 10 * np.cos(np.radians(lat))[:, None] + 0 * lon
    grid = eddyline.Grid({"u": u, "v": 0 * u}, "yx", spacing=2, origin=(0, -80))
    keywords = {"coordinates": "Longitude Latitude", "staggering": "upper faces", "device": device}
    ours = eddyline.vortex(grid, quantities="Normal Vorticity", **keywords)["Normal Vorticity"]
    assert_near(ours[1:], (20 / RADIUS * np.sin(np.radians(lat))[:, None] + 0 * u)[1:], 1e-3)


def test_what_is_unclear_is_refused():
    u, v = np.zeros((5, 6)), np.zeros((6, 5))
    with pytest.raises(eddyline.Error, match="'u' has one more entry along y"):
        eddyline.vortex(eddyline.Grid({"u": v, "v": u}, "yx"))
    with pytest.raises(eddyline.Error, match="Set staggering, to say where the y component"):
        eddyline.vortex(eddyline.Grid({"u": u, "v": v[1:]}, "yx"))
    with pytest.raises(eddyline.Error, match="'u' has one more entry along x"):
        eddyline.gradient(eddyline.Grid({"u": u, "v": v}, "yx"), scalar_array="u")
    turned = eddyline.Grid(
        {"u": u, "v": v}, "yx", direction=[[0.6, -0.8, 0], [0.8, 0.6, 0], [0, 0, 1]]
    )
    with pytest.raises(eddyline.Error, match="upright image.*by giving its points"):
        eddyline.vortex(turned)
