"""Which grids are taken as a globe, and the places where its coordinates jump."""

import numpy as np
import pytest
from Support.datasets import group, image, positions, rectilinear, values_of
from Support.filters import assert_close, assert_same, average, ftle, gradient, smooth
from Support.series import Series

CARTESIAN, SPHERE = 0, 1
DEGREE = 6371008.8 * np.pi / 180


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("first", [0, -180, -179])
@pytest.mark.parametrize("latitudes", [np.arange(-90, 91, 2), np.arange(89, -90, -2)])
def test_a_whole_globe_is_known_by_its_numbers(cells, first, latitudes):
    x = first + np.arange(0, 360 + cells, 2)
    f = np.ones((len(x) - cells, len(latitudes) - cells, 1))
    data = rectilinear([x, latitudes, [0]], cells, flat=[2], f=f)
    assert gradient(data).report["coordinates"] == "Longitude Latitude"
    assert gradient(data, Coordinates=CARTESIAN).report["coordinates"] == "Cartesian"


@pytest.mark.parametrize(
    ("shape", "origin"), [((360, 90), (0, 0)), ((360, 181), (0, 0)), ((300, 181), (0, -90))]
)
def test_a_picture_is_no_globe(shape, origin):
    x = positions(*map(np.arange, shape), [0])[0].astype("f4")
    assert (gradient(image(origin=(*origin, 0), f=x))["Gradient"] == [1, 0, 0]).all()


def test_wide_outer_cells_are_no_hole_in_longitudes():
    x = np.r_[-150, -10:11, 150]
    f = positions(x, [0, 1], [0])[0].astype(float)
    assert_close(gradient(rectilinear([x, [0, 1], [0]], f=f))["Gradient"][..., 0], f**0, 1e-12)


def test_the_grids_of_means_and_particles_stay_on_the_globe():
    lat = positions(np.arange(72), np.arange(-87.5, 90, 5), [0])[1]
    data = image((5, 5, 1), (0, -87.5, 0), f=lat, u=np.stack([lat**0, 0 * lat], -1))
    zonal = average(data, Arrays=["f"], Axes=(1, 0, 0)).output
    assert_close(
        gradient(zonal, ScalarArray="f Mean")["Gradient"][..., 1], lat[:1] ** 0 / DEGREE, 1e-12
    )
    seeds = ftle(data, Velocity="u", Refinement=3).output
    assert gradient(seeds).report["coordinates"] == "Longitude Latitude"
    flat = average(data, Arrays=["f"], Axes=(1, 0, 0), Coordinates=CARTESIAN).output
    assert gradient(flat).report["coordinates"] == "Cartesian"


def test_a_band_around_the_globe_is_undecided_where_lengths_matter():
    data = image((2, 2, 1), (0, -30, 0), f=np.ones((180, 31, 1)))
    assert "Set Coordinates" in gradient(data, fails=True).errors[0]
    assert (smooth(data)["Smoothed"] == 1).all()


@pytest.mark.parametrize(
    "x",
    [
        np.r_[340:360:2, 0:21:2],
        np.r_[0:21:2, 340:360:2],
        np.r_[170:181:2, -178:-160:2],
        np.r_[20:-1:-2, 358:339:-2],
    ],
)
def test_longitudes_that_start_over_are_one_region(device, x):
    y = np.arange(30, 50, 2.0)
    east = (x - x[0] + 180) % 360  # It does not jump.
    lon, lat, _ = positions(east, y, [0])
    run = gradient(rectilinear([x, y, [0]], f=lon**2), Device=device)
    assert_close(run["Gradient"][..., 0], 2 * lon / DEGREE / np.cos(np.radians(lat)), 1e-12)
    assert_same(run.update(Coordinates=SPHERE)["Gradient"], run["Gradient"].copy())
    assert np.array(run.output.GetXCoordinates()).tolist() == x.tolist()


def test_so_are_two_blocks_on_either_side_of_the_meridian(device):
    y, halves = np.arange(30, 50, 2.0), (np.r_[0:21:2], np.r_[340:360:2])
    east = [positions((x + 180) % 360, y, [0])[0] for x in halves]
    data = group(*(rectilinear([x, y, [0]], f=lon**3) for x, lon in zip(halves, east)))
    found = gradient(data, Coordinates=SPHERE, Device=device).per_leaf("Gradient")[0][0, :, 0, 0]
    assert_close(found, (182**3 - 178**3) / 4 / DEGREE / np.cos(np.radians(y)), 1e-12)


def test_the_poles_have_their_values_and_means(device):
    lat = positions(np.arange(0, 360, 10), np.arange(-90.0, 91, 10), [0])[1]
    source = Series([0, 1, 2], lambda t: image((10, 10, 1), (0, -90, 0), f=lat + t))
    run = average(source, OverTime=True, Device=device)
    assert run.report["coordinates"] == "Longitude Latitude"
    assert_close(run["f Mean"], lat + 1, 1e-14)
    zonal = average(source.first, Axes=(1, 0, 0), Device=device)
    assert_close(zonal["f Mean"], lat[:1], 1e-14)
    assert np.isfinite(smooth(source.first, Device=device)["Smoothed"]).all()


def test_a_streamed_piece_of_a_globe_is_on_the_globe(device):
    lon = np.radians(positions(np.arange(0, 360, 10), np.arange(19), [0])[0])
    source = Series([0], lambda _: image((10, 10, 1), (0, -90, 0), f=np.sin(lon)))
    run = gradient(source, Device=device)
    whole = run["Gradient"].copy()
    run.filter.Modified()
    run.filter.UpdatePiece(0, 2, 0)
    part = values_of(run.output, "Gradient")
    assert len(part) < len(whole)
    assert_same(part, whole[: len(part)])
