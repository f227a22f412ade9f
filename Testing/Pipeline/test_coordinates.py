"""Longitudes and latitudes, and axisymmetric flows, against analysis."""

import numpy as np
import pytest
from Support import reference
from Support.datasets import corner, group, image, positions, rectilinear, tiles
from Support.filters import assert_close, assert_same, fill_gaps, gradient, surface, vortex
from Support.surfaces import isovalue_of

SPHERE, ABOUT_X, ABOUT_Y = 1, 2, 3
EARTH = 6371008.8


def globe(step=1.0, repeats=False):
    """Longitudes and latitudes in radians, and a function that makes a grid of arrays there."""
    x, y = np.arange(0, 360 + step * repeats, step), np.arange(-90, 90 + step, step)
    lon, lat, _ = np.radians(positions(x, y, [0]))
    return lon, lat, lambda **arrays: image((step, step, 1), (0, -90, 0), **arrays)


def tilted_rotation(lon, lat):
    """Of a rigid unit sphere about the x axis, whose vorticity is 2x."""
    return np.stack([-np.sin(lat) * np.cos(lon), np.sin(lon)], -1), 2 * np.cos(lat) * np.cos(lon)


def test_a_zonal_wind(device):
    _, lat, grid = globe()
    data = grid(u=np.stack([10 * np.cos(lat), 0 * lat], -1).astype("f4"))
    curl = vortex(data, Device=device)["Vorticity"][..., 2]
    assert curl[:, 135] == pytest.approx(np.full((360, 1), 2.220e-6), rel=3e-4)
    assert_close(curl[:, 1:-1], 20 * np.sin(lat[:, 1:-1]) / EARTH, 3e-4)
    assert np.isnan(curl[:, [0, -1]]).all()


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_longitudes_that_close_the_circle_are_periodic(device, repeats, dtype):
    lon, lat, grid = globe(2, repeats)
    u, curl = tilted_rotation(lon + 1, lat)
    run = vortex(
        grid(u=u.astype(dtype)),
        Device=device,
        Coordinates=SPHERE,
        SphereRadius=1,
        Order=6,
        EdgeOrder=1,  # An edge at the date line would be off by 1e-2.
        Quantities=["Vorticity", "Divergence", "Strain Rate"],
    )
    inner = np.s_[:, 4:-4]
    assert_close(run["Vorticity"][inner][..., 2], curl[inner], 3e-5)
    assert np.abs(run["Divergence"][inner]).max() < 1e-4
    assert np.abs(run["Strain Rate"][inner]).max() < 1e-4


def test_a_region_with_falling_latitudes_and_heights(device):
    x, y, z = np.linspace(-20, 30, 41), 70 - 40 * np.linspace(0, 1, 37) ** 1.2, [0, 0.1, 0.3, 0.4]
    lon, lat, height = positions(np.radians(x), np.radians(y), z)
    u, curl = tilted_rotation(lon, lat)
    u = np.concatenate([u, (height * np.sin(lat))[..., None]], -1)
    run = vortex(
        rectilinear([x, y, z], u=u),
        Device=device,
        Coordinates=SPHERE,
        SphereRadius=2,
        Order=6,
        EdgeOrder=6,
        Quantities=["Vorticity", "Divergence"],
    )
    expected = np.stack([height * np.cos(lat) / 2, 0 * lat, curl / 2], -1)
    assert_close(run["Vorticity"], expected, 1e-8)
    assert_close(run["Divergence"], np.sin(lat), 1e-8)


def test_spherical_harmonics_are_eigenfunctions_of_the_laplacian(device):
    lon, lat, grid = globe(2)
    settings = {"Coordinates": SPHERE, "SphereRadius": 3, "ComputeLaplacian": True, "Order": 8}
    f = np.cos(lat) * np.sin(lat) * np.cos(lon)
    run = gradient(grid(f=f), Device=device, EdgeOrder=8, **settings)
    assert_close(run["Laplacian"][:, 1:-1], -6 * f[:, 1:-1] / 9, 1e-7)
    slope = np.stack([-np.sin(lat) * np.sin(lon), np.cos(2 * lat) * np.cos(lon), 0 * f], -1) / 3
    assert_close(run["Gradient"][:, 1:-1], slope[:, 1:-1], 1e-8)
    u, _ = tilted_rotation(lon, lat)  # The divergence of a rigid rotation's gradient is -u / R².
    run = gradient(grid(u=u), Device=device, EdgeOrder=8, **settings)
    assert_close(run["Laplacian"][:, 1:-1], -u[:, 1:-1] / 9, 1e-7)


@pytest.mark.parametrize("coordinates", [SPHERE, ABOUT_X, ABOUT_Y])
def test_patches_change_no_bit(device, coordinates):
    u = np.random.default_rng(0).normal(size=(60, 31, 1, 3)).astype("f4")
    u[20:24, 9:12] = np.nan
    geometry = {"spacing": (6, 6, 1), "origin": (0, -90, 0)}
    settings = {"Device": device, "Coordinates": coordinates, "ComputeLaplacian": True}
    boxes = tiles(u.shape[:3], 13)
    parts = group(*(image(start=corner(box), u=u[box], **geometry) for box in boxes))
    whole, split = (
        gradient(data, ComputeVorticity=True, **settings)
        for data in (image(u=u, **geometry), parts)
    )
    for name in ("Gradient", "Laplacian", "Vorticity"):
        for box, values in zip(boxes, split.per_leaf(name)):
            assert_same(values, whole[name][box])


def revolved(x, y, z):
    """A flow that is symmetric about y, with swirl."""
    square = x**2 + z**2
    outward, swirl = y - square / 3, 1 + y * y + square
    return np.stack([outward * x - swirl * z, square * y + y**2, outward * z + swirl * x], -1)


@pytest.mark.parametrize("coordinates", [ABOUT_X, ABOUT_Y])
@pytest.mark.parametrize("first", [0, 0.05, -0.8])
def test_results_are_those_of_the_revolved_field(device, coordinates, first):
    lines = [first + 0.1 * np.arange(19), 0.1 * np.arange(20) - 0.93, 0.1 * np.arange(-2, 3)]
    u = revolved(*positions(*lines))
    if coordinates == ABOUT_X:
        lines, u = [lines[1], lines[0], lines[2]], np.swapaxes(u, 0, 1)[..., [1, 0, 2]]
    rule = {"order": 4, "edge_order": 4}  # It is exact for these polynomials.
    j = reference.gradient(u, lines, **rule).reshape(*u.shape, 3)
    plane = np.s_[:, :, 2:3]
    data = image([0.1] * 3, [lines[0][0], lines[1][0], 0], u=u[plane])
    settings = {"Device": device, "Coordinates": coordinates, "Order": 4, "EdgeOrder": 4}
    run = vortex(data, Quantities=reference.QUANTITIES, **settings)
    for name, expected in reference.quantities(u[plane], j[plane]).items():
        assert_close(run[name], expected, 1e-6)
    run = gradient(data, ComputeLaplacian=True, **settings)
    assert_close(run["Gradient"], j[plane].reshape(*u.shape[:2], 1, 9), 1e-10)
    assert_close(run["Laplacian"], reference.laplacian(u, lines, **rule)[plane], 1e-9)


def test_swirl_and_a_stagnation_point(device):
    r, y, _ = positions(np.arange(20.0), np.arange(18.0), [0])
    settings = {"Device": device, "Coordinates": ABOUT_Y}
    swirl = image(u=np.stack([0 * r, 0 * r, r], -1).astype("f4"))
    assert_close(
        vortex(swirl, **settings)["Vorticity"], np.stack([0 * r, 0 * r - 2, 0 * r], -1), 1e-6
    )
    strain = image(u=np.stack([r, -2 * y], -1))
    assert np.abs(vortex(strain, Quantities=["Divergence"], **settings)["Divergence"]).max() < 1e-13


def test_volumes_follow_the_metric(device):
    r, _, _ = positions(np.arange(400.0) + 0.5, np.arange(3.0), [0])
    settings = {"Device": device, "Criterion": "Divergence", "VolumeFraction": 0.75}
    pipe = image(cells=True, flat=[2], u=np.stack([r**2 / 3, 0 * r], -1))  # Its divergence is r.
    run = surface(pipe, Coordinates=ABOUT_Y, **settings)
    assert isovalue_of(run.output) == pytest.approx(200, abs=1)
    run.update(IsovalueMode=2, StandardDeviations=0)
    assert isovalue_of(run.output) == pytest.approx(800 / 3, rel=1e-5)

    _, lat, grid = globe(0.5)
    winds = grid(u=np.stack([0 * lat, -np.cos(lat) / 2], -1))  # Its divergence is sin(latitude).
    run = surface(winds, Coordinates=SPHERE, SphereRadius=1, **settings)
    assert isovalue_of(run.output) == pytest.approx(-0.5, abs=0.01)


def test_gaps_are_filled_with_what_is_harmonic_there(device):
    r, y, _ = positions(np.arange(40.0), np.arange(40.0), [0])
    lon, lat, grid = globe(2)
    for make, coordinates, f, gap in [
        (image, ABOUT_Y, r**2 - 2 * y**2, np.s_[:25, 10:30]),
        (grid, SPHERE, np.tan(np.pi / 4 - lat / 2) * np.cos(lon), np.s_[-20:, 50:80]),
    ]:
        f[:, 0] = 0  # Away from the gap, and infinite on the sphere.
        holed = f.copy()
        holed[gap] = np.nan
        run = fill_gaps(make(f=holed), Device=device, Coordinates=coordinates, Tolerance=1e-8)
        assert_close(run["Filled"][gap], f[gap], 1e-4)


def test_grids_that_cannot_have_these_coordinates():
    f, turn = np.zeros((4, 4, 1)), [[0.6, -0.8, 0], [0.8, 0.6, 0], [0, 0, 1]]
    for data, cause in [
        (image(origin=(0, 89, 0), f=f), "y reaches 92"),
        (image(direction=turn, f=f), "turns it"),
    ]:
        assert cause in gradient(data, Coordinates=SPHERE, fails=True).errors[0]
