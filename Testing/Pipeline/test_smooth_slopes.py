"""Smoothing that keeps slopes, against least squares."""

import numpy as np
import pytest
from Support.arrays import windows
from Support.datasets import image, positions
from Support.filters import assert_close, assert_same, smooth

RANDOM = np.random.default_rng(0)


def test_a_slope_lasts_up_to_the_wall(device):
    y = positions(np.arange(5.0), np.arange(30.0), np.arange(4.0))[1]
    run = smooth(image(u=y), Array="u", Sigma=(2, 2, 2), PreserveSlopes=True, Device=device)
    assert_close(run["Smoothed"], y, 1e-14)
    assert np.diff(run.update(PreserveSlopes=False)["Smoothed"][0, :2, 0]) < 0.5


@pytest.mark.parametrize("shape", [(14, 11, 1), (9, 6, 10), (20, 1, 1)])
@pytest.mark.parametrize("share", [0.1, 0.8])
@pytest.mark.parametrize("kernel", [0, 1])
def test_fits_agree_with_least_squares(device, shape, share, kernel):
    u = 100 + RANDOM.normal(size=(*shape, 2))
    u[RANDOM.random(shape) > share] = np.nan
    u[3, 0, 0] = 99
    run = smooth(
        image(u=u),
        Array="u",
        Kernel=kernel,
        Sigma=(0.5, 0.3, 1),
        Radius=(2, 1, 4),
        PreserveSlopes=True,
        ComputeResidual=True,
        Device=device,
    )
    ways, near = map(np.array, zip(*windows(u, (2, 1, 4))))
    roots = np.exp(-((ways / (0.5, 0.3, 1)) ** 2).sum(1) / 4 * (kernel == 0))[:, None]
    expected = u.copy()
    for at in map(tuple, np.argwhere(np.isfinite(u[..., 0]))):
        values = near[(slice(None), *at)] - 100
        valid = np.isfinite(values[:, 0])
        terms = np.insert(ways, 0, 1, 1) * roots
        expected[at] = (
            100 + np.linalg.lstsq(terms[valid], (values * roots)[valid], rcond=None)[0][0]
        )
    assert_close(run["Smoothed"], expected, 1e-11)
    assert_same(run["Residual"], u - run["Smoothed"])
