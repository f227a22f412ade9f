"""xarray's objects bring their axes and coordinates, and get their kind back."""

import eddyline
import numpy as np
import pytest
from Support import reference
from Support.arrays import SHAPE, arranged, assert_near, random_flow

xarray = pytest.importorskip("xarray")
U = random_flow()
LINES = [np.arange(13) ** 1.5, 5 - 0.5 * np.arange(11), np.arange(10)]


def test_a_dataset_keeps_all_that_it_had(device):
    valid = U[:, :, 0, 0] > -1
    data = xarray.Dataset(
        {
            "seconds": ("time", [3.0]),
            "u": (("time", "depth", "y", "x"), arranged(U[..., 0], "zyx")[None]),
            "v": (("x", "y", "depth"), U[..., 1]),
            "w": (("y", "depth", "x"), arranged(U[..., 2], "yzx")),
            "wet": (("x", "y"), valid),
        },
        dict(zip(("x", "y", "depth"), LINES)),
        {"title": "é"},
    )
    result = eddyline.vortex(
        data, quantities=["Gradient", "Divergence"], mask_array="wet", device=device
    )
    xarray.testing.assert_identical(result[list(data)], data)
    expected = reference.gradient(U, LINES, valid=np.broadcast_to(valid[..., None], SHAPE))
    assert result["Gradient"].dims == ("time", "depth", "y", "x", "component_9")
    assert_near(result["Gradient"].values[0], arranged(expected, "zyxc"))
    assert_near(result["Divergence"].values[0], expected[..., ::4].sum(-1).T)


def test_a_data_array_gives_one_for_one_result():
    x = np.arange(13, dtype="f4") / 10 + 1000  # They are even but for their rounding.
    coordinates = {"east": ("east", x, {"axis": "X"}), "y": LINES[1], "comp": list("uvw")}
    data = xarray.DataArray(arranged(U, "czyx"), coordinates, ("comp", "z", "y", "east"))
    smoothed = eddyline.smooth(data, sigma=0)
    xarray.testing.assert_equal(smoothed, data)
    assert smoothed.name == "Smoothed"
    both = eddyline.vortex(data)
    j = reference.gradient(U, [np.linspace(1000, float(x[-1]), 13), *LINES[1:]])
    vorticity = reference.quantities(U, j.reshape(*SHAPE, 3, 3))["Vorticity"]
    assert (list(both), both["Vorticity"].dims) == (["Vorticity", "Q Criterion"], data.dims)
    assert_near(both["Vorticity"].values, arranged(vorticity, "czyx"))
    assert 1000 <= eddyline.vortex_surface(data).points[:, 0].min() < 1001


def test_what_is_no_flat_space_is_named():
    f = U[..., 0]
    with pytest.raises(eddyline.Error, match=r"both 'k' and 'z' along z.*\.isel\(z=0\)"):
        eddyline.gradient(xarray.DataArray(f, dims=("k", "z", "x")))
    with pytest.raises(eddyline.Error, match="'dim_0'.*rename it"):
        eddyline.gradient(xarray.DataArray(f))
    with pytest.raises(eddyline.Error, match="'lon' looks like degrees.*Set coordinates"):
        eddyline.gradient(xarray.DataArray(f, dims=("z", "lat", "lon")))
    staggered = xarray.Dataset({"u": (("z", "y", "x_u"), f), "v": (("z", "y_v", "x"), f)})
    with pytest.raises(eddyline.Error, match="not on one grid"):
        eddyline.vortex(staggered, velocity="u", velocity_y="v")
    with pytest.raises(eddyline.Error, match="no array named 'p'. Choose from 'u', 'v'"):
        eddyline.smooth(staggered, array="p")


@pytest.mark.parametrize(
    ("names", "units", "is_sphere"),
    [
        (("lat", "lon"), ("", ""), True),
        (("Latitude", "Longitude"), ("degrees", "degrees"), True),
        (("y", "x"), ("degrees_north", "degree_E"), True),
        (("y", "x"), ("", ""), False),
        (("lat", "lon"), ("km", "km"), False),
    ],
)
def test_names_and_units_tell_a_region_of_the_globe(names, units, is_sphere):
    lines = np.arange(40.0, 50), np.arange(5.0)
    coordinates = {key: (key, x, {"units": unit}) for key, x, unit in zip(names, lines, units)}
    data = xarray.DataArray(np.add.outer(lines[0], 0 * lines[1]), coordinates, names)
    length = 6371008.8 * np.pi / 180 if is_sphere else 1
    np.testing.assert_allclose(eddyline.gradient(data)[..., 1], 1 / length)
    np.testing.assert_allclose(eddyline.gradient(data, coordinates="Cartesian")[..., 1], 1)


def test_a_formula_finds_a_variable_by_its_component():
    data = xarray.Dataset({"u": (("x", "y", "z", "component"), U)})
    assert_near(eddyline.calculator(data, expression="u_Y")["Result"].values, U[..., 1])


def test_coordinates_of_several_dimensions_are_curvilinear():
    r, angle = np.meshgrid([1, 2, 4.0], np.linspace(0, 2, 7))
    x, y, z = r * np.cos(angle), r * np.sin(angle), np.array([0, 1, 5.0])
    coordinates = {"xc": (("j", "i"), x), "yc": (("i", "j"), y.T), "z": z}
    data = xarray.DataArray(x + 2 * y + 3 * z[:, None, None], coordinates, ("z", "j", "i"))
    np.testing.assert_allclose(eddyline.gradient(data), np.broadcast_to([1, 2, 3], (3, 7, 3, 3)))
    with pytest.raises(eddyline.Error, match="'lon' looks like degrees"):
        eddyline.gradient(data.rename(xc="lon"))


def test_stretched_coordinates_far_from_the_origin():
    s = np.array([0, 0.5, 1, 2, 4, 5])
    data = xarray.DataArray(s, {"x": (5e6 + s).astype("f4")})
    np.testing.assert_allclose(eddyline.gradient(data)[:, 0], 1)


def test_the_guess_and_its_errors_among_other_variables():
    y, x = np.indices((4, 5))
    data = xarray.Dataset(
        {"p": (("time", "y", "x"), [x, x]), "u": (("y", "x"), -y), "v": (("y", "x"), x)}
    )
    assert (eddyline.vortex(data)["Q Criterion"] == 1).all()
    assert (eddyline.vortex(data.assign(T=(("z", "y", "x"), [x, x])))["Q Criterion"] == 1).all()
    with pytest.raises(eddyline.Error, match="none looks like a velocity. Choose from 'p'"):
        eddyline.vortex(data[["p"]])
    with pytest.raises(eddyline.Error, match="no entries along 'y'"):
        eddyline.vortex(data.isel(y=slice(3, 1)))
    backward = xarray.DataArray([x, -y], {"component": ["y", "x"]}, ("component", "y", "x"))
    with pytest.raises(eddyline.Error, match="in the order y, x"):
        eddyline.vortex(backward)
    assert (eddyline.vortex(backward.sortby("component"))["Q Criterion"] == 1).all()
