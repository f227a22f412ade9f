"""The layouts that ocean and weather models write, each with a flow whose vorticity is known."""

import datetime

import eddyline
import numpy as np
import pytest
from Support.arrays import assert_near
from Support.staggered import RADIUS

xarray = pytest.importorskip("xarray")
pytest.importorskip("cf_xarray")
EAST, NORTH, SPEED = {"units": "degrees_east"}, {"units": "degrees_north"}, {"units": "m/s"}
Y, X = np.indices((12, 14), float)


def places(dimensions, suffix="", di=0, dj=0, shape=X.shape):
    """On a grid whose x points north and whose y points west."""
    j, i = np.indices(shape) + np.array([dj, di])[:, None, None]
    lon, lat = 10 - 0.3 * j + 1e-4 * i, 40 + 0.3 * i
    return {f"lon{suffix}": (dimensions, lon, EAST), f"lat{suffix}": (dimensions, lat, NORTH)}


LATITUDE = np.radians(places("ji")["lat"][1])
WIND, SPIN = 10 * np.cos(LATITUDE), 20 * np.sin(LATITUDE) / RADIUS


def spin_of(*data, **keywords):
    ours = eddyline.vortex(*data, quantities="Normal Vorticity", **keywords)
    return ours["Normal Vorticity"] if isinstance(ours, xarray.Dataset) else ours


def along_lines():
    names = ({"standard_name": f"sea_water_{axis}_velocity", **SPEED} for axis in "xy")
    parts = zip(("uo", "vo"), (0 * WIND, -WIND), names)
    coordinates = {**places(("j", "i")), "i": range(14), "j": range(12)}
    return xarray.Dataset({key: (("j", "i"), x, own) for key, x, own in parts}, coordinates)


@pytest.mark.parametrize("names", [{}, {"i": "x", "j": "y"}])
def test_a_thinned_grid_keeps_its_degrees(names):
    thinned = along_lines().isel(i=slice(None, None, 2)).rename(names)
    assert_near(spin_of(thinned).values, SPIN[:, ::2], 1e-3)


def test_components_stay_along_the_lines_through_a_chain():
    data = along_lines().expand_dims(time=[0, 1])
    twice = eddyline.fill_gaps(eddyline.smooth(eddyline.fill_gaps(data), preserve_slopes=True))
    assert_near(spin_of(twice)[0].values[4:-4, 5:-5], SPIN[4:-4, 5:-5], 1e-3)
    assert eddyline.last_report()["arrays"] == ["Filled"]
    for mean in (
        eddyline.average(twice, over_time=True),
        eddyline.average(data, arrays=["uo", "vo"], over_time=True),
    ):
        assert_near(spin_of(mean).values[4:-4, 5:-5], SPIN[4:-4, 5:-5], 1e-3)
    apart = [eddyline.fill_gaps(data[name])["Filled"] for name in ("uo", "vo")]
    assert_near(spin_of(*apart)[1].values, SPIN, 1e-3)
    with pytest.raises(eddyline.Error, match="'uo' points along the grid's lines"):
        eddyline.calculator(data, expression="curl(vector(uo, vo))")


def test_mitgcms_curved_grid_has_positions_only_at_the_centres():
    shift = {"c_grid_axis_shift": -0.5}
    lines = {"i_g": ("i_g", range(14), shift), "j_g": ("j_g", range(12), shift)}
    data = xarray.Dataset(
        {"U": (("j", "i_g"), 0 * WIND), "V": (("j_g", "i"), -WIND)},
        {**places(("j", "i")), "i": range(14), "j": range(12), **lines},
    )
    assert_near(spin_of(data).values[:-1, :-1], SPIN[:-1, :-1], 1e-3)


def test_mitgcms_vertical():
    z = -np.array([5.0, 15, 30])[:, None, None] + 0 * X
    names = {
        key: {"standard_name": f"sea_water_{axis}_velocity"} for key, axis in zip("ABC", "xyz")
    }
    data = xarray.Dataset(
        {key: (("Z", "y", "x"), z * (key != "B"), own) for key, own in names.items()},
        {"Z": ("Z", z[:, 0, 0], {"units": "m", "positive": "down"})},
    )
    j = eddyline.vortex(data, quantities="Gradient")["Gradient"]
    assert_near(j.sel(component_9=["du/dz", "dw/dz"]).values, np.ones((*z.shape, 2)))


def test_roms_has_dimensions_of_its_own_for_each_place():
    u, v, rho = ((f"eta_{name}", f"xi_{name}") for name in ("u", "v", "rho"))
    data = xarray.Dataset(
        {"u": (u, 0 * WIND[:, 1:]), "v": (v, -WIND[1:]), "mask_rho": (rho, X != 6)},
        {
            **places(rho, "_rho"),
            **places(u, "_u", di=0.5, shape=(12, 13)),
            **places(v, "_v", dj=0.5, shape=(11, 14)),
        },
    )
    ours = spin_of(data, mask_array="mask_rho")
    assert ours.dims == rho
    assert_near(ours.values[1:-1, 1:-1], np.where(X != 6, SPIN, np.nan)[1:-1, 1:-1], 1e-3)


def test_one_level_of_wrf():
    u, v = ("south_north", "west_east_stag"), ("south_north_stag", "west_east")
    data = xarray.Dataset(
        {
            "U": (u, np.zeros((12, 15))),
            "V": (v, -WIND[[0] * 13]),
            "W": (("bottom_top_stag", "south_north", "west_east"), [X, X]),
        },
        {
            **places(("south_north", "west_east")),
            **places(u, "_U", di=-0.5, shape=(12, 15)),
            **places(v, "_V", dj=-0.5, shape=(13, 14)),
        },
    )
    assert_near(spin_of(data).values, SPIN, 1e-3)
    alone = spin_of(data["U"], data["V"])
    assert_near(alone.values, SPIN, 1e-3)
    assert_near(alone["y_centre"].values, np.degrees(LATITUDE), 1e-6)


def test_a_variable_names_its_own_of_several_coordinates():
    data = xarray.Dataset({"u": (("j", "i"), WIND), "v": (("j", "i"), 0 * WIND)})
    data = data.assign_coords({**places(("j", "i"), "_t", di=-9), **places(("j", "i"), "_u")})
    for name in "uv":
        data[name].encoding["coordinates"] = "lon_u lat_u"
    assert_near(spin_of(data).values, SPIN, 1e-3)


def test_faces_of_the_same_names_are_not_cleaned_as_one_vector():
    u, v = (
        xarray.DataArray(X, places(("y", "x"), "", *at), ("y", "x")) for at in [(0.5, 0), (0, 0.5)]
    )
    with pytest.raises(eddyline.Error, match="not on one grid. Take them one at a time"):
        eddyline.fill_gaps(u, v)


def test_slices_that_leave_faces_and_centres_apart_are_refused():
    lines = {"XG": X[0], "XC": X[0] + 0.5, "YG": Y[:, 0], "YC": Y[:, 0] + 0.5}
    data = xarray.Dataset({"u": (("YC", "XG"), X), "v": (("YG", "XC"), X)}, lines)
    with pytest.raises(eddyline.Error, match="not on one grid"):
        eddyline.vortex(data.isel(XC=slice(1, None)))


@pytest.mark.parametrize("left_out", ["lon", "lat"])
def test_a_northward_wind_stays_so_on_a_section(left_out):
    depth = ("depth", [0.0, 10, 30], {"units": "m", "positive": "down"})
    u = -0.01 * np.array(depth[1])[:, None, None] + 0 * X
    dimensions = "depth", "lat", "lon"
    data = xarray.Dataset(
        {"u": (dimensions, u), "v": (dimensions, 2 * u)},
        {"depth": depth, "lat": Y[:, 0], "lon": X[0]},
    )
    section = data.isel({left_out: 0})
    for given in (section, eddyline.fill_gaps(section)):
        np.testing.assert_allclose(
            eddyline.vortex(given)["Vorticity"][1, 0], [-0.02, 0.01, 0], atol=1e-7
        )


def test_positions_as_variables_and_a_geopotential_named_z():
    fields = {"x": X / 10, "y": Y / 10, "u": -Y / 10, "v": X / 10}
    data = xarray.Dataset({name: (("row", "column"), values) for name, values in fields.items()})
    assert_near(spin_of(data).values, 2 + 0 * X)
    heights = xarray.Dataset({"z": (("y", "x"), X)})
    assert_near(eddyline.calculator(heights, expression="h = z / 2")["h"].values, X / 2)


def series():
    days = np.arange(3).astype("M8[D]").astype("M8[ns]")
    u = 1e-3 * np.arange(3)[:, None, None] + 0 * X
    lines = {"x": ("x", X[0], {"units": "km"}), "y": ("y", Y[:, 0], {"units": "km"}), "time": days}
    speed = {"units": "ms-1"}
    return xarray.Dataset(
        {"u": (("time", "y", "x"), u, speed), "v": (("time", "y", "x"), 0 * u, speed)}, lines
    )


def test_dates_and_durations_as_they_come():
    data, day = series(), datetime.timedelta(days=1)
    moved = eddyline.ftle(data, time=data["time"][1], integration_time=day)["Displacement"]
    assert (float(moved[2, 2, 0]), moved.attrs["units"]) == (pytest.approx(1.5e-6 * 86400), "km")
    dates = data["time"].values
    for times in (dates, dates - dates[0], [n * day for n in range(3)]):
        pairs = [(time, data.isel(time=n)) for n, time in enumerate(times)]
        moved = eddyline.ftle(pairs, integration_time=2 * day)["Displacement"]
        assert float(moved[2, 2, 0]) == pytest.approx(2e-6 * 86400)


def test_keywords_may_name_dimensions_and_an_unknown_time_is_refused():
    data = series().rename(x="lon_km", y="lat_km")
    assert eddyline.average(data, arrays="u", axes="lon_km")["u Mean"].dims == ("time", "lat_km")
    with pytest.raises(eddyline.Error, match="needs over_time=True"):
        eddyline.average(data, axes="time")
    with pytest.raises(eddyline.Error, match=r"\['month'\] is known as the time"):
        eddyline.average(data.drop_vars("time").rename(time="month"), over_time=True)
    with pytest.raises(eddyline.Error, match="None of the dimensions.*rename it"):
        eddyline.vortex(xarray.Dataset({"u": (("a", "b"), X), "v": (("a", "b"), X)}))


def test_lazy_surfaces_come_back_in_the_unit_of_the_coordinates():
    pytest.importorskip("dask")
    data = series().isel(time=0)
    data["u"] = data["u"] + X
    data["u"].attrs["units"] = "m/s"
    lines = eddyline.contour(data["u"].chunk(), isosurfaces=2.5).compute()
    np.testing.assert_allclose(lines.points[:, 0], 2.5)
