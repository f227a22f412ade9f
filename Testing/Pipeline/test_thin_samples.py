"""Samples whose window is too small for a derivative."""

import numpy as np
import pytest
from Support.datasets import curved, image, positions
from Support.filters import assert_close, calculator, gradient, vortex, vortex_table

X, Y, Z = positions(np.arange(21.0), np.arange(12.0), np.arange(3.0))
NAN = np.nan


def channel(width, make=image, **arrays):
    """It runs along x, from a basin."""
    arrays["mask"] = ((X < 8) | ((Y >= 5) & (5 + width > Y))).astype("u1")
    return curved(np.stack([X, Y, Z], -1), **arrays) if make is curved else image(**arrays)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_across_a_channel_one_sample_wide_it_is_unknown(device, dtype):
    data = channel(1, f=(2 * X + 3 * Y).astype(dtype))
    run = gradient(data, ScalarArray="f", MaskArray="mask", ComputeMagnitude=True, Device=device)
    assert_close(run["Gradient"][8:, 5], np.tile([2, NAN, 0], (13, 3, 1)), 1e-6)
    assert_close(run["Gradient"][:8], np.tile([2, 3, 0], (8, 12, 3, 1)), 1e-6)
    assert np.isnan(run["Gradient Magnitude"][8:]).all()
    assert (run.report["degenerate_samples"], run.report["valid_samples"]) == (13 * 3, 8 * 12 * 3)
    assert (run.update(UseFillValue=True, FillValue=-7)["Gradient"][8:, 5] == [2, -7, 0]).all()


def test_a_curvilinear_grid_follows_suit(device):
    run = gradient(channel(1, curved, f=3 * Y), ScalarArray="f", MaskArray="mask", Device=device)
    assert_close(run["Gradient"][..., 1], np.where(X < 8, 3, NAN), 1e-13)
    assert run.report["degenerate_samples"] == 13 * 3


def test_a_laplacian_needs_three_samples(device):
    settings = {"ScalarArray": "f", "MaskArray": "mask", "ComputeLaplacian": True}
    run = gradient(channel(2, f=Y**2), Device=device, **settings)
    assert_close(run["Laplacian"], np.where(X < 8, 2, NAN), 1e-13)
    assert (run["Gradient"][8:, 5:7, :, 1] == 11).all()
    assert run.report["degenerate_samples"] == 13 * 2 * 3
    run = gradient(channel(3, f=Y**2), Device=device, **settings)
    assert_close(run["Laplacian"][:, 5:8], np.full((21, 3, 3), 2), 1e-13)


def test_an_axis_that_is_thin_everywhere_is_flat(device):
    run = gradient(image(f=(X**2 + Z)[:, :1, :2]), ComputeLaplacian=True, Device=device)
    assert_close(run["Laplacian"], np.full((21, 1, 2), 2), 1e-13)
    assert (run["Gradient"][..., 1:] == [0, 1]).all()


def test_later_stencils_and_sums_skip_it(device):
    data, settings = channel(1, f=X * Y, u=np.stack([-Y, X], -1)), {"MaskArray": "mask"}
    formulas = "_g = grad(f)[1]; a = grad(_g)[0]; b = smooth(mag(curl(u)), 1); c = _g > 0"
    run = calculator(data, formulas, Device=device, **settings)
    assert_close(run["a"], np.where(X < 8, 1, NAN), 1e-13)
    assert_close(run["b"], np.where(X < 8, 2, NAN), 1e-13)
    assert_close(run["c"], np.where(X < 8, X > 0, NAN), 0)

    settings.update(Velocity="u", Device=device)
    omega = vortex(data, Quantities=["Omega"], **settings)["Omega"]
    assert_close(omega, np.where(X < 8, 1 / 1.001, NAN), 1e-13)
    rows = vortex_table(data, IsovalueMode=1, Isovalue=0.5, **settings).output
    assert rows.GetColumnByName("Samples").GetValue(0) == 8 * 12 * 3
