"""xarray's coordinates say where the components of a staggered velocity lie."""

import eddyline
import numpy as np
import pytest
from Support.arrays import assert_near
from Support.staggered import RADIUS, from_stream_function, middles, random_faces

xarray = pytest.importorskip("xarray")
pytest.importorskip("cf_xarray")
PARTS = {
    "lower": slice(None, -1),
    "upper": slice(1, None),
    "both": slice(None),
    "inner": slice(1, -1),
}


@pytest.mark.parametrize("along_y", PARTS)
@pytest.mark.parametrize("along_x", PARTS)
@pytest.mark.parametrize("on_globe", [False, True])
def test_a_random_stream_function_has_no_divergence(device, along_x, along_y, on_globe):
    random = np.random.default_rng(0)
    x, y = random_faces(random, 12, 5, 40), random_faces(random, 9, 10, 60)[::-1]
    u, v = from_stream_function(random.normal(size=(10, 13)), x, y, on_globe)
    across, up = PARTS[along_x], PARTS[along_y]
    units = ("degrees_east", "degrees_north") if on_globe else ("m", "m")
    lines = {"xc": middles(x), "xg": x[across], "yc": middles(y), "yg": y[up]}
    data = xarray.Dataset(
        {"u": (("time", "yc", "xg"), [u[:, across]] * 2), "v": (("time", "yg", "xc"), [v[up]] * 2)},
        {name: (name, line, {"units": units[name[0] == "y"]}) for name, line in lines.items()},
    )
    known = np.zeros((2, 9, 12), bool)
    known[:, up, across] = True
    for given in ([data], [data["u"], data["v"]]):
        ours = eddyline.vortex(*given, quantities=["Divergence", "Strain Rate"], device=device)
        assert ours["Divergence"].dims == ("time", "yc", "xc")
        xarray.testing.assert_identical(ours["xc"], data["xc"])
        np.testing.assert_array_equal(ours["Divergence"].notnull(), known)
        assert abs(ours["Divergence"]).max() < 1e-12 * ours["Strain Rate"].max()


def test_a_curved_grid_tells_by_its_longitudes_and_latitudes(device):
    """A solid rotation, on a grid whose x points north and whose y points west."""

    def places(di, dj):
        j, i = np.indices((30, 40)) + np.array([dj, di])[:, None, None]
        lon, lat = 10 - 0.3 * j + 1e-4 * i, 40 + 0.3 * i
        return {"nav_lon": (("y", "x"), lon), "nav_lat": (("y", "x"), lat)}

    lat = np.radians(places(0, 0)["nav_lat"][1])
    u = xarray.DataArray(0 * lat, places(0.5, 0), ("y", "x"))
    v = xarray.DataArray(-10 * np.cos(lat), places(0, 0.5), ("y", "x"))
    ours = eddyline.vortex(u, v, quantities="Normal Vorticity", device=device)
    assert_near(ours.values[1:, 1:], 20 * np.sin(lat)[1:, 1:] / RADIUS, 1e-3)
    assert_near(ours["nav_lat"].values, np.degrees(lat), 1e-6)


def test_components_that_differ_in_dimensions_alone_are_refused():
    u = xarray.DataArray(np.zeros((4, 5)), {"x_u": range(5), "y": range(4)}, ("y", "x_u"))
    v = xarray.DataArray(np.zeros((4, 5)), {"x": range(5), "y_v": range(4)}, ("y_v", "x"))
    with pytest.raises(eddyline.Error, match="not on one grid.*set staggering"):
        eddyline.vortex(u, v)
    ours = eddyline.vortex(u + u["x_u"], v, staggering="Lower Faces", quantities="Divergence")
    assert (ours.dims, float(ours[:-1, :-1].mean())) == (("y", "x"), 1)


@pytest.fixture
def gyre(shared_data):
    pytest.importorskip("netCDF4")
    pattern = str(shared_data / "nemo_gyre" / "GYRE_1y_00010101_00011230_grid_{}.nc")
    return [xarray.load_dataset(pattern.format(part))[f"{part.lower()}oce"] for part in "UV"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_nemos_gyre_agrees_with_xgcm(device, gyre):
    xgcm = pytest.importorskip("xgcm")
    step, x, y = 106e3, np.arange(32.0), np.arange(22.0)
    lines = {"x_c": x, "x_f": x + 0.5, "y_c": y, "y_f": y + 0.5}
    u, v = (part.drop_vars(["nav_lon", "nav_lat"]).astype(float) for part in gyre)
    data = xarray.Dataset(
        {"u": u.rename(x="x_f", y="y_c", depthu="z"), "v": v.rename(x="x_c", y="y_f", depthv="z")},
        {name: (name, line * step, {"units": "m"}) for name, line in lines.items()},
    )
    axes = {axis.upper(): {"center": f"{axis}_c", "right": f"{axis}_f"} for axis in "xy"}
    grid = xgcm.Grid(data, axes, boundary="fill", fill_value=np.nan, autoparse_metadata=False)
    divergence = (grid.diff(data["u"], "X") + grid.diff(data["v"], "Y")) / step
    corners = (grid.diff(data["v"], "X") - grid.diff(data["u"], "Y")) / step
    ours = eddyline.vortex(data, quantities=["Divergence", "Normal Vorticity"], device=device)
    assert_near(ours["Divergence"].values, divergence.values)
    inner = ..., slice(2, -1), slice(2, -1)
    assert_near(
        ours["Normal Vorticity"].values[inner], grid.interp(corners, ["X", "Y"]).values[inner]
    )


def test_nemos_gyre_as_its_files_have_it(gyre):
    """A flux is a component times its face's width, at right angles to that component."""
    ours = eddyline.vortex(*gyre, quantities="Divergence")
    assert ours.dims == ("time_counter", "depthu", "y", "x")
    lon, lat = (np.radians(gyre[0][name].values.astype(float)) for name in ("nav_lon", "nav_lat"))
    turn = np.radians(
        0.674045
    )  # A step along x goes that far east and north, and one along y west and north.
    np.testing.assert_allclose([np.diff(lon), np.diff(lat)], turn, 1e-4)
    u, v = (part.values.astype(float) for part in gyre)
    across = 2 * RADIUS * turn * np.cos(lat) / np.hypot(np.cos(lat), 1)  # Alike for u and v.
    outflow = np.diff(u * across, axis=-1)[..., 1:, :] + np.diff(v * across, axis=-2)[..., 1:]
    area = 2 * (RADIUS * turn) ** 2 * np.cos(lat - turn / 2)
    assert_near(ours.values[..., 1:, 1:], outflow / area[1:, 1:], 1e-3)
