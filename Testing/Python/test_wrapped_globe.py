"""Curvilinear grids whose points are longitudes and latitudes."""

import eddyline
import numpy as np
import pytest
from Support.arrays import assert_near
from Support.staggered import RADIUS

GLOBE = {"coordinates": "Longitude Latitude"}


def tangent_grid(middle, width=0.3, count=60):
    """Unit vectors on a square about a longitude and a latitude, and their own degrees."""
    lon, lat = np.radians(middle)
    centre = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    a = np.cross([0.3, 0.5, 0.8], centre)
    a /= np.linalg.norm(a)
    steps = np.linspace(-width, width, count)
    up = centre + steps[:, None] * a + steps[:, None, None] * np.cross(centre, a)
    up /= np.linalg.norm(up, axis=-1, keepdims=True)
    return up, np.degrees([np.arctan2(up[..., 1], up[..., 0]), np.arcsin(up[..., 2])])


def east_and_north(up):
    east = np.cross([0, 0, 1], up)
    east /= np.linalg.norm(east, axis=-1, keepdims=True)
    return east, np.cross(up, east)


@pytest.mark.parametrize(
    "middle", [(20, 45), (180, -30), (0, 90)], ids=["plain", "date line", "pole"]
)
def test_a_solid_rotation_about_any_axis(device, middle):
    up, degrees = tangent_grid(middle)
    spin = np.array([3.0, -4, 5])
    u = np.stack([np.sum(np.cross(spin, up) * way, -1) for way in east_and_north(up)], -1)
    grid = eddyline.Grid({"u": u, "f": up @ spin}, "yxc", points=tuple(degrees))
    names = ["Normal Vorticity", "Vorticity Magnitude", "Strain Rate"]
    ours = eddyline.vortex(grid, quantities=names, device=device, **GLOBE)
    assert eddyline.last_report()["coordinates"] == "Longitude Latitude"
    assert_near(ours[names[0]], 2 * up @ spin / RADIUS, 1e-4)
    assert_near(ours[names[1]], np.abs(2 * up @ spin) / RADIUS, 1e-4)
    assert ours[names[2]].max() < 1e-4 * 10 / RADIUS

    keywords = {"compute_laplacian": True, "order": 4, "edge_order": 4, "device": device, **GLOBE}
    scalar = eddyline.gradient(grid, scalar_array="f", **keywords)
    slopes = [way @ spin / RADIUS for way in (*east_and_north(up), 0 * up)]
    assert_near(scalar["Gradient"], np.stack(slopes, -1), 1e-6)
    assert_near(scalar["Laplacian"], -2 * up @ spin / RADIUS**2, 1e-3)
    assert_near(
        eddyline.gradient(grid, scalar_array="u", **keywords)["Laplacian"], -u / RADIUS**2, 1e-3
    )
    formula = "w = curl(u)[2]; lon = x; lat = y"
    computed = eddyline.calculator(grid, expression=formula, device=device, **GLOBE)
    assert_near(computed["w"], 2 * up @ spin / RADIUS, 1e-4)
    assert_near(np.stack([computed["lon"], computed["lat"]]), degrees, 1e-9)


def test_a_volume_with_an_upward_component(device):
    up, (lon, lat) = tangent_grid((20, 45), count=30)
    z = np.array([-500.0, -200, -50, -5])[:, None, None]
    u = np.stack(np.broadcast_arrays(1e-3 * z + 0 * lon, 0, 1e-4 * z), -1)
    grid = eddyline.Grid({"u": u}, points=np.stack(np.broadcast_arrays(lon, lat, z), -1))
    j = eddyline.vortex(grid, quantities="Gradient", device=device, **GLOBE)["Gradient"]
    np.testing.assert_allclose(j[..., [2, 8]], np.broadcast_to([1e-3, 1e-4], (4, 30, 30, 2)), 1e-6)
    with pytest.raises(eddyline.Error, match="all points at one height"):
        eddyline.vortex_table(grid, **GLOBE)


def test_surfaces_and_tables_come_in_degrees(device):
    up, (lon, lat) = tangent_grid((190, 40))
    lon %= 360
    centre = up.mean((0, 1)) / np.linalg.norm(up.mean((0, 1)))
    swirl = np.cross(centre, up) * np.exp((up @ centre - 1) * 100)[..., None]
    u = np.stack([np.sum(swirl * way, -1) for way in east_and_north(up)], -1)
    grid = eddyline.Grid({"u": u, "lat": lat}, "yxc", points=(lon, lat))
    table = eddyline.vortex_table(grid, device=device, **GLOBE)
    np.testing.assert_allclose(table["Centroid"], [[190, 40, 0]], atol=1e-6)
    assert table["Vorticity Integral"][0, 2] > 0
    lines = eddyline.contour(grid, contour_by="lat", isosurfaces=42, device=device, **GLOBE)
    np.testing.assert_allclose(
        lines.points[:, 1:], np.broadcast_to([42, 0], (len(lines.points), 2)), atol=5e-3
    )
    assert lon.min() <= lines.points[:, 0].min() < 180 < lines.points[:, 0].max() <= lon.max()
    np.testing.assert_allclose(lines["Normals"][:, 1], -1, atol=1e-3)
