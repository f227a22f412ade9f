"""The numbers with which files mark missing data."""

import re

import numpy as np
import pytest
from Support.datasets import corner, group, image, line, positions, tiles
from Support.filters import (
    assert_close,
    average,
    calculator,
    contour,
    fill_gaps,
    gradient,
    smooth,
    vortex,
)
from Support.surfaces import array_of, points_of

X, Y, _ = positions(np.arange(20.0), np.arange(11.0), np.arange(9.0))
PLACE = (9, 5, 4)


def marked(values, mark, dtype="f4"):
    values = values.astype(dtype)
    values[PLACE] = mark
    return values


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("mark", [9.96921e36, 9.969209968386869e36, 1.70141e38, -3.4028235e38])
def test_known_marks_are_invalid_in_any_array(device, dtype, mark):
    f = marked(10 + X, mark, dtype)
    run = gradient(image(f=f), Device=device)
    assert_close(run["Gradient"][..., 0], marked(1 + 0 * X, np.nan), 1e-6)
    assert run.report["valid_samples"] == X.size - 1
    beside = run.update(DetectFillValues=False, EdgeOrder=1)["Gradient"][8, 5, 4, 0]
    assert beside == pytest.approx(mark / 2)


def test_they_are_so_for_every_filter(device):
    data = image(f=marked(10 + X, 9.96921e36))
    assert_close(fill_gaps(data, Device=device)["Filled"], 10 + X, 1e-5)
    assert np.nanmax(smooth(data, Device=device)["Smoothed"]) < 30
    assert_close(calculator(data, "2 * f", Device=device)["Result"], marked(20 + 2 * X, np.nan), 0)
    assert average(data, Axes=(0, 1, 1), Device=device)["f Mean"][9, 0, 0] == pytest.approx(19)


@pytest.mark.parametrize("mark", [-999, -9999, -214748.36, 1e20, -3.7e33])
@pytest.mark.parametrize("form", ["vector", "padded", "scalars"])
def test_a_vector_with_one_mark_in_all_components_is_invalid(device, mark, form):
    u, v = marked(-Y, mark), marked(X, mark)
    if form == "scalars":
        run = vortex(image(a=u, b=v), Velocity="a", VelocityY="b", Device=device)
    else:
        w = marked(0 * X, mark * (form == "vector"))
        run = vortex(image(u=np.stack([u, v, w], -1)), Device=device)
    assert_close(run["Vorticity"][..., 2], marked(2 + 0 * X, np.nan), 1e-6)


def test_true_values_stay_data(device):
    for values in (
        1e20 * (1 + X),
        np.full(X.shape, 1e20),
        1e20 * (X > 9),
        marked(X, 1.98847e33),
        marked(-100 * X, -999),
        np.stack([marked(X, -9999), Y], -1),
    ):
        assert gradient(image(f=values), Device=device).report["valid_samples"] == X.size


@pytest.mark.parametrize("mark", [1e20, -1e30, 9.999e20, -9.99e33])
@pytest.mark.parametrize("edge", [20, 3])
def test_another_huge_round_scalar_is_undecided_however_it_is_split(device, mark, edge):
    f = marked(10 + X, mark)
    data = group(*(image(start=corner(box), f=f[box]) for box in tiles(f.shape, edge)))
    run = gradient(data, Device=device, fails=True)
    assert re.search("'f' .* MaskArray .* DetectFillValues", run.errors[0])
    assert run.update(DetectFillValues=False).report["valid_samples"] == f.size
    run.update(DetectFillValues=True, MaskArray="f", MaskRange=(0, 100))
    assert run.report["valid_samples"] == f.size - 1


def test_the_default_of_netcdf_for_integers(device):
    f = line([0, 1, 2, -2147483647, 4, 5]).astype("i4")
    assert_close(
        gradient(image(f=f), Device=device)["Gradient"][:, 0, 0, 0],
        np.array([1, 1, 1, np.nan, 1, 1]),
        0,
    )


@pytest.mark.parametrize("normal", range(3))
def test_a_planar_vector_is_padded_along_any_axis(device, normal):
    u = marked(np.stack([X, X, X], -1), -9999)
    u[..., normal] = 0
    assert gradient(image(u=u), Device=device).report["valid_samples"] == X.size - 1


def test_an_array_that_a_surface_carries_is_nan_beside_one(device):
    data = image(f=X, p=marked(Y, 9.96921e36), u=marked(np.stack([X, Y], -1), -999))
    settings = {"ContourBy": "f", "Isosurfaces": [9.25], "PassArrays": ["p", "u"]}
    mesh = contour(data, Device=device, **settings).output
    points = points_of(mesh)
    unknown = np.where((points[:, 1:] == PLACE[1:]).all(1), np.nan, 0)
    assert_close(array_of(mesh, "p"), points[:, 1] + unknown, 1e-6)
    assert_close(array_of(mesh, "u"), points[:, :2] + unknown[:, None], 1e-6)
    mesh = contour(data, Device=device, DetectFillValues=False, **settings).output
    assert np.isfinite(array_of(mesh, "p")).all()
