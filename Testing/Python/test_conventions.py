"""xarray's data means what the CF conventions say, with default settings."""

import datetime
import tracemalloc

import eddyline
import numpy as np
import pytest
from Support.arrays import assert_near
from Support.staggered import RADIUS

xarray = pytest.importorskip("xarray")
pint = pytest.importorskip("pint")
pytest.importorskip("cf_xarray")

LON, LAT = np.arange(10, 30, 0.5), np.arange(35, 55.1, 0.5)
EAST, NORTH, SPEED = {"units": "degrees_east"}, {"units": "degrees_north"}, {"units": "m s-1"}
WIND = 10 * np.cos(np.radians(LAT))[:, None] + 0 * LON
SPIN = 20 * np.sin(np.radians(LAT))[:, None] / RADIUS + 0 * LON  # 2.22e-6 at 45 degrees north.
Y, X = np.indices((7, 9), float)


def winds(dimension, coordinate):
    u = np.broadcast_to(WIND, (2, *WIND.shape))
    dimensions = dimension, "row", "column"
    return xarray.Dataset(
        {"u": (dimensions, u, SPEED), "v": (dimensions, 0 * u, SPEED)},
        {dimension: coordinate, "row": ("row", LAT, NORTH), "column": ("column", LON, EAST)},
    )


def rotation(length="m", speeds=("m/s", "m/s")):
    """Of (-y, x) in the numbers as they are stored."""
    return xarray.Dataset(
        {
            name: (("y", "x"), values, {"units": unit})
            for name, values, unit in zip("uv", (-Y, X), speeds)
        },
        {"x": ("x", X[0], {"units": length}), "y": ("y", Y[:, 0], {"units": length})},
    )


def spin_of(*data, **keywords):
    ours = eddyline.vortex(*data, quantities=["Normal Vorticity"], **keywords)
    return ours["Normal Vorticity"] if isinstance(ours, xarray.Dataset) else ours


@pytest.mark.parametrize(
    ("dimension", "values", "attributes"),
    [
        ("time", np.array(["2020-01-01", "2020-01-02"], "M8[ns]"), {}),
        ("member", ["a", "b"], {}),
        ("level", [850, 500], {"units": "hPa"}),
        ("level", [850, 500], {}),
        ("p", [850, 500], {"standard_name": "air_pressure"}),
        ("z", [0.9, 0.5], {"standard_name": "atmosphere_sigma_coordinate"}),
        ("lev", [1, 2], {"standard_name": "model_level_number"}),
    ],
)
def test_each_step_member_or_level_is_computed_alone(device, dimension, values, attributes):
    data = winds(dimension, (dimension, values, attributes))
    data["u"] = data["u"].copy(data=data["u"].values * [[[1]], [[3]]])
    ours = eddyline.vortex(data, quantities=["Vorticity Magnitude"], device=device)[
        "Vorticity Magnitude"
    ]
    assert (ours.dims, ours.attrs["units"]) == (data["u"].dims, "s-1")
    assert_near(ours.values, SPIN * [[[1]], [[3]]], 1e-4)
    xarray.testing.assert_identical(ours[dimension], data[dimension])


@pytest.mark.parametrize("are_coordinates", [True, False])
@pytest.mark.parametrize("dimensions", [("y", "x"), ("south_north", "west_east")])
def test_longitudes_and_latitudes_of_two_dimensions(device, are_coordinates, dimensions):
    j, i = np.indices((30, 40))
    lon, lat = 170 + 0.4 * i - 0.1 * j, 40 + 0.3 * j + 0.1 * i
    u = 10 * np.cos(np.radians(lat))
    places = {
        "nav_lon": (dimensions, (lon + 180) % 360 - 180, EAST),
        "nav_lat": (dimensions, lat, NORTH),
    }
    data = xarray.Dataset(
        {
            "u": (("time", *dimensions), [u, u]),
            "v": (("time", *dimensions), [0 * u, 0 * u]),
            **places,
        }
    )
    data = data.set_coords(list(places)) if are_coordinates else data
    expected = 20 * np.sin(np.radians(lat)) / RADIUS
    assert_near(spin_of(data, device=device).values, np.array([expected] * 2), 1e-4)


def test_names_may_say_that_components_follow_the_grid():
    j, i = np.indices((30, 40))
    lon, lat = 10 - 0.3 * j + 1e-4 * i, 40 + 0.3 * i  # Its x points north, and its y west.
    v = -10 * np.cos(np.radians(lat))
    data = xarray.Dataset(
        {
            "a": (("y", "x"), 0 * v, {"standard_name": "sea_water_x_velocity"}),
            "b": (("y", "x"), v, {"standard_name": "sea_water_y_velocity"}),
        },
        {"lon": (("y", "x"), lon, EAST), "lat": (("y", "x"), lat, NORTH)},
    )
    assert_near(spin_of(data).values, 20 * np.sin(np.radians(lat)) / RADIUS, 1e-3)


def test_projected_coordinates_go_before_degrees():
    data = rotation().assign_coords(
        lon=(("y", "x"), X / 50 + Y / 900, EAST), lat=(("y", "x"), 60 + Y / 90, NORTH)
    )
    assert_near(spin_of(data).values, 2 + 0 * X)


@pytest.mark.parametrize("has_indices", [False, True])
def test_coordinates_on_dimensions_of_other_names(has_indices):
    data = xarray.Dataset(
        {"u": (("j", "i"), -Y / 10), "v": (("j", "i"), X / 10)},
        {"x": ("i", X[0] / 10), "y": ("j", Y[:, 0] / 10)},
    )
    data = data.assign_coords(i=np.arange(9), j=np.arange(7)) if has_indices else data
    assert_near(spin_of(data).values, 2 + 0 * X)


@pytest.mark.parametrize(
    ("length", "speeds", "expected", "unit"),
    [
        ("km", ("m/s", "m s-1"), 2e-3, "s-1"),
        ("m", ("m s**-1", "cm/s"), 1.01, "s-1"),
        ("millimeters", ("M/S", "M/S"), 2e3, "s-1"),
        ("km", ("km/h", "km/h"), 2, "h-1"),
        ("m", ("knots", "knots"), 2 * 1852 / 3600, "s-1"),
        ("px", ("px/frame", "px/frame"), 2, None),
    ],
)
def test_units_are_converted(length, speeds, expected, unit):
    data = rotation(length, speeds)
    ours = spin_of(data)
    assert_near(ours.values, expected + 0 * X)
    assert ours.attrs.get("units") == unit
    formula = eddyline.calculator(data, expression="curl(vector(u, v))[2]")["Result"]
    assert_near(formula.values, expected + 0 * X)


def test_pints_quantities():
    units = pint.UnitRegistry()
    before = pint.application_registry.get()
    u, v = -Y * units("m/s"), 100 * X * units("cm/s")
    data = xarray.Dataset({"u": (("y", "x"), u), "v": (("y", "x"), v)})
    assert_near(spin_of(data).values, 2 + 0 * X)
    ours = eddyline.vortex(eddyline.Grid({"u": u, "v": v}, "yx", spacing=1 * units.km))
    assert_near(ours["Q Criterion"], 1e-6 + 0 * X)
    assert ours.units == {"Vorticity": "s-1", "Q Criterion": "s-2"}
    assert pint.application_registry.get() is before
    with pytest.raises(eddyline.Error, match="'v' is in 'kelvin', which cannot be converted"):
        eddyline.vortex(eddyline.Grid({"u": u, "v": X * units.K}, "yx"))


def test_positions_keep_the_unit_of_the_coordinates():
    table = eddyline.vortex_table(rotation("km"), isovalue_mode="Value")
    np.testing.assert_allclose(table["Centroid"], [[4, 3, 0]])
    np.testing.assert_allclose(table["Volume"], 48e6)
    assert (table.units["Centroid"], table.units["Volume"]) == ("km", "m2")


def test_a_depth_counts_downward():
    depth = np.array([5.0, 15, 40, 100])
    u = np.broadcast_to(-0.01 * depth[:, None, None], (4, 7, 9))
    attributes = {"units": "m", "positive": "down"}
    data = rotation().assign(
        u=(("depth", "y", "x"), u, SPEED), v=(("depth", "y", "x"), 0 * u, SPEED)
    )
    data = data.assign_coords(depth=("depth", depth, attributes))
    assert_near(eddyline.vortex(data)["Vorticity"].sel(component="y").values, 0.01 + 0 * u)
    profile = eddyline.average(data, arrays="u", axes="xy")
    xarray.testing.assert_identical(profile["depth"], data["depth"])
    assert [profile[name].attrs["units"] for name in ("u Mean", "u u Covariance")] == [
        "m s-1",
        "m2 s-2",
    ]


def test_standard_names_choose_the_velocity_and_fill_values_are_missing():
    data = rotation().rename(u="first", v="second").assign(u=(("y", "x"), X), v=(("y", "x"), Y))
    data["first"].attrs.update(standard_name="eastward_wind", missing_value=-77)
    data["second"] = (data["second"] * 10).astype("i2")
    data["second"].attrs = {
        "standard_name": "northward_wind",
        "_FillValue": -5,
        "scale_factor": 0.1,
    }
    data["first"][2, 4], data["second"][4, 4] = -77, -5
    expected = 2 + 0 * X
    expected[2:5, 4] = np.nan
    assert_near(spin_of(data).values, expected, 1e-6)


def test_a_vertical_motion_in_pascals_is_no_component():
    data = winds("level", ("level", [850, 500], {"units": "millibars"}))
    data["w"] = data["u"].assign_attrs(units="Pa s**-1")
    assert_near(
        eddyline.vortex(data, quantities="Vorticity Magnitude")["Vorticity Magnitude"][0].values,
        SPIN,
        1e-4,
    )


def strained(times, attributes=None):
    """u = 1e-6 (x, -y) in m/s, whose FTLE is 1e-6 per second."""
    u = 1e-6 * np.broadcast_to(np.stack([X - 4, 3 - Y]), (len(times), 2, 7, 9))
    data = rotation().assign(
        {name: (("time", "y", "x"), u[:, c], SPEED) for c, name in enumerate("uv")}
    )
    return data.assign_coords(time=("time", times, attributes))


@pytest.mark.parametrize(
    ("times", "attributes"),
    [
        ([10, 11, 12], {"units": "days since 1950-01-01"}),
        ([0, 24, 48], {"units": "hours"}),
        (np.arange(3).astype("m8[D]").astype("m8[ns]"), {}),
        (np.arange(3).astype("M8[D]").astype("M8[ns]"), {}),
    ],
)
@pytest.mark.parametrize("duration", [datetime.timedelta(days=2), np.timedelta64(48, "h"), 172800])
def test_times_of_all_kinds(times, attributes, duration):
    ours = eddyline.ftle(strained(times, attributes), integration_time=duration)
    assert ours["FTLE"].attrs["units"] == "s-1"
    np.testing.assert_allclose(ours["FTLE"][3, 4], 1e-6, 1e-4)
    np.testing.assert_allclose(ours["Displacement"][3, 5, 0], np.expm1(0.1728), 1e-4)


@pytest.mark.parametrize("calendar", [None, "noleap"])
def test_three_centuries_of_dates(calendar):
    dates = np.array(["1750", "1850", "2050", "2150"], "M8[ns]")
    if calendar:
        pytest.importorskip("cftime")
        dates = xarray.date_range("1750", periods=5, freq="100YS", calendar=calendar)[[0, 1, 3, 4]]
    years = np.array([0.0, 100, 300, 400])
    data = xarray.DataArray(years[:, None] + [0, 0], {"time": dates}, ("time", "x"), "f")
    weighed = {"over_time": True, "weigh_by_interval": True}
    np.testing.assert_allclose(eddyline.average(data, **weighed)["f Mean"], 200, 1e-4)
    late = eddyline.average(data, time_range=("1800-01-01", "2150-01-01"), **weighed)
    np.testing.assert_allclose(late["f Mean"], 250, 1e-4)
    seconds = eddyline.calculator(data, expression="time + 0 * f")
    np.testing.assert_allclose(seconds[:, 0] / (365.2 * 86400), years, 1e-3)


def test_components_side_by_side_get_labels():
    data = rotation()
    ours = eddyline.vortex(data["u"], data["v"], quantities=["Vorticity", "Gradient"])
    assert_near(ours["Vorticity"].sel(component="z").values, 2 + 0 * X)
    assert_near(ours["Gradient"].sel(component_9="du/dy").values, -1 + 0 * X)
    assert ours["Vorticity"].attrs == {"long_name": "Vorticity", "units": "s-1"}
    xarray.testing.assert_identical(ours["x"], data["x"])
    with pytest.raises(eddyline.Error, match="not on one grid"):
        eddyline.vortex(data["u"], data["v"].assign_coords(y=data["y"] + 5))


@pytest.mark.parametrize("apart", [False, True])
def test_the_cleaned_velocity_goes_on(apart):
    data = rotation()
    data["u"][3, 4] = np.nan
    if not apart:
        data = xarray.concat([data["u"], data["v"]], "component").to_dataset(name="velocity")
    filled = eddyline.fill_gaps(data.assign(p=(("y", "x"), X))[["p", *data]], tolerance=1e-10)
    smoothed = eddyline.smooth(filled, preserve_slopes=True)
    for cleaned, name in ((filled, "Filled"), (smoothed, "Smoothed")):
        assert_near(spin_of(cleaned).values, 2 + 0 * X, 1e-7)
        assert eddyline.last_report()["arrays"] == [name]


def test_a_table_of_eddies_names_their_days():
    days = np.array(["2020-01-01", "2020-01-02"], "M8[ns]")
    table = eddyline.vortex_table(rotation().expand_dims(time=days), isovalue_mode="Value")
    np.testing.assert_array_equal(table.to_pandas()["time"], days)


@pytest.mark.parametrize("single", ["u", "v"])
def test_a_component_with_one_step_stands_for_all(single):
    days = np.array(["2020-01-01", "2020-01-02", "2020-01-03"], "M8[ns]")
    growth = xarray.DataArray([1.0, 2, 3], {"time": days})
    parts = {name: (x * growth).transpose("time", ...) for name, x in rotation().items()}
    parts[single] = parts[single][:1]
    ours = spin_of(parts["u"], parts["v"])
    assert_near(ours.values, np.array([2.0, 3, 4])[:, None, None] + 0 * X)
    np.testing.assert_array_equal(ours["time"], days)


def with_spikes(attributes, stored=lambda v: v):
    """The rotation, whose v runs from 0 to 8, with one value below that and one above."""
    v = X.copy()
    v[2, 4], v[4, 4] = -0.1, 8.1
    return rotation().assign(v=(("y", "x"), stored(v), attributes))


def packed(scale, offset, kind="i2"):
    return lambda v: np.round((v - offset) / scale).astype(kind)


PACKING = {"scale_factor": np.float32(0.1), "add_offset": np.float32(3)}


@pytest.mark.parametrize("form", ["as stored", "decoded", "dask"])
@pytest.mark.parametrize(
    ("attributes", "stored", "invalid"),
    [
        ({"valid_range": [0, 8]}, np.float64, [2, 4]),
        ({"valid_min": 0.0}, np.float64, [2]),
        ({"valid_max": 8.0}, np.float64, [4]),
        ({"valid_range": [-0.1, 8.1]}, np.float32, []),
        ({**PACKING, "valid_range": np.int16([-30, 50])}, packed(0.1, 3), [2, 4]),
        ({**PACKING, "valid_range": np.int16([-31, 51])}, packed(0.1, 3), []),
        ({**PACKING, "valid_range": np.float32([0, 8])}, packed(0.1, 3), [2, 4]),
        ({"scale_factor": -0.1, "valid_max": np.int16(0)}, packed(-0.1, 0), [2]),
        (
            {"scale_factor": 0.05, "add_offset": -1.0, "_Unsigned": "true"}
            | {"valid_range": np.uint8([20, 180]).view("i1")},
            lambda v: packed(0.05, -1, "u1")(v).view("i1"),
            [2, 4],
        ),
    ],
)
def test_values_beyond_the_valid_range_are_missing(attributes, stored, invalid, form):
    data = with_spikes(attributes, stored)
    if form != "as stored":
        data = xarray.decode_cf(data)
    if form == "dask":
        pytest.importorskip("dask")
        data = data.chunk(x=5)
    expected = X.copy()
    expected[2, 4], expected[4, 4] = -0.1, 8.1
    expected[invalid, 4] = np.nan
    assert_near(eddyline.calculator(data, expression="v")["Result"].values, expected, 1e-6)


def test_packed_limits_do_not_outlive_their_scale():
    attributes = {"scale_factor": 0.1, "add_offset": -100.0, "valid_min": np.int16(900)}
    data = xarray.decode_cf(rotation().assign(v=(("y", "x"), packed(0.1, -100)(X), attributes)))
    data["v"] = (3 * data["v"]).assign_attrs(data["v"].attrs)
    assert_near(spin_of(data).values, 4 + 0 * X)
    with pytest.raises(eddyline.Error, match="valid range of 'v' is '0 to 8'"):
        spin_of(with_spikes({"valid_range": "0 to 8"}))


def test_a_valid_range_leaves_a_series_in_its_file(tmp_path):
    pytest.importorskip("netCDF4")
    f = np.arange(1.0, 41)[:, None, None] + np.zeros((200, 300))
    data = xarray.Dataset({"f": (("time", "y", "x"), f, {"valid_max": 30.0})})
    data.to_netcdf(tmp_path / "f.nc")
    with xarray.open_dataset(tmp_path / "f.nc") as opened:
        eddyline.average(opened.isel(time=[0, 1]), over_time=True)  # This imports all modules.
        tracemalloc.start()
        mean = eddyline.average(opened, over_time=True)["f Mean"]
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    np.testing.assert_allclose(mean, 15.5)
    assert peak < f.nbytes / 2


@pytest.mark.parametrize(
    ("name", "coordinate"),
    [
        ("yr", None),
        ("yr", ([2001.0, 2050], {})),
        ("YD", ([1, 200], {})),
        ("ym", ([1, 7], {"units": "months"})),
    ],
)
@pytest.mark.parametrize("space", [("y", "x"), ("z", "x")])
def test_years_and_days_are_a_batch(name, coordinate, space):
    f = xarray.DataArray([3 * X + 4 * Y, 6 * X + 8 * Y], dims=(name, *space), name="f")
    f = f.assign_coords({key: np.arange(f.sizes[key]) for key in space})
    f = f.assign_coords({name: (name, *coordinate)}) if coordinate else f
    slopes = eddyline.calculator(f, expression="mag(grad(f))")
    assert_near(slopes.values, np.array([5 + 0 * X, 10 + 0 * X]))
    assert_near(eddyline.calculator(f[1], expression="mag(grad(f))").values, 10 + 0 * X)


@pytest.mark.parametrize(
    ("y", "x", "unit"),
    [
        ("yr", "xr", None),
        ("yr", "xu", "m"),
        ("ny", "nx", None),
        ("dim_y", "dim_x", None),
        ("grid_yt", "grid_xt", None),
    ],
)
def test_more_names_of_axes(y, x, unit):
    attributes = {"units": unit} if unit else {}
    data = xarray.Dataset({"u": ((y, x), -Y), "v": ((y, x), X)})
    assert_near(
        spin_of(
            data.assign_coords({x: (x, X[0] / 2, attributes), y: (y, Y[:, 0] / 4, attributes)})
        ).values,
        6 + 0 * X,
    )


def test_a_name_that_ends_in_an_axis_yields_to_the_axis():
    assert_near(spin_of(rotation().expand_dims(tile_x=2)).values, np.full((2, 7, 9), 2.0))
    levels = xarray.Dataset(
        {"u": (("nz", "lat", "lon"), [WIND, 3 * WIND]), "v": (("lat", "lon"), 0 * WIND)},
        {"lon": LON, "lat": LAT},
    )
    assert_near(spin_of(levels).values, np.array([SPIN, 3 * SPIN]), 1e-4)


def test_a_published_slice_of_turbulence_as_it_is(shared_data):
    pytest.importorskip("netCDF4")
    data = xarray.load_dataset(shared_data / "example_data_HIT.nc")
    u, v = (data[f"velocity_{axis}"].values.astype(float) for axis in "xy")
    expected = np.gradient(v, axis=2, edge_order=2) - np.gradient(u, axis=1, edge_order=2)
    assert_near(spin_of(data).values, expected, 1e-5)
