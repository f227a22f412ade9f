"""The outlier test of Eddyline Fill Gaps."""

import numpy as np
import pytest
from Support import laplace, reference
from Support.arrays import windows
from Support.datasets import image, positions
from Support.filters import assert_close, assert_same, fill_gaps


def detect(u, device, **properties):
    return fill_gaps(image(u=u), Array="u", DetectOutliers=True, Device=device, **properties)


def change_around(u, ways, is_whole):
    """The manual's s."""
    at = dict(windows(u, [2] * 3))
    total = 0
    for axis in np.flatnonzero(np.any(ways, 0)):
        changes = []
        for way in ways:
            outward = np.eye(3, dtype=int)[axis] * (way[axis] or 1)
            out, back = (
                np.abs(at[tuple(to)] - at[way]) if to.any() else np.nan * u
                for to in (way + outward, way - outward)
            )
            both = np.nanmean([out, back], 0)
            changes.append(np.where(is_whole & (way[axis] != 0) & np.isfinite(out), out, both))
        matters = np.any([np.isfinite(at[way]) for way in ways if way[axis]], 0)
        median = np.nanmedian(changes, 0)
        total += np.where(np.isnan(median), np.where(matters, np.inf, 0), median)
    return total


@pytest.mark.parametrize(("shape", "missing"), [((37, 35, 1), 0.2), ((12, 17, 10), 0.03)])
@pytest.mark.parametrize(("noise", "distance"), [(0.3, 0), (-1, 1)])
@pytest.mark.filterwarnings("ignore:All-NaN", "ignore:Mean of empty")
def test_they_agree_with_numpy(device, shape, missing, noise, distance):
    random = np.random.default_rng(0)
    u = random.standard_t(1.5, (*shape, 2))
    u[random.random(shape) < missing] = np.nan
    ways, near = zip(*(pair for pair in windows(u, [int(n > 1) for n in shape]) if any(pair[0])))
    median, is_whole = np.nanmedian(near, 0), np.isfinite(near).all(0)
    change = change_around(u, ways, is_whole)
    level = noise if noise >= 0 else change + 1e-4 * np.linalg.norm(u, axis=-1, keepdims=True)
    apart = np.maximum(np.abs(u - median) - np.where(is_whole, 0, change), 0)
    residuals = apart / (np.nanmedian(np.abs(near - median), 0) + level)
    outliers = (np.linalg.norm(residuals, axis=-1) > 2.5) & (np.isfinite(near).sum(0)[..., 0] >= 3)
    settings = {"OutlierThreshold": 2.5, "OutlierNoise": noise, "MaximumDistance": distance}
    run = detect(u, device, Tolerance=1e-9, **settings)
    assert outliers.sum() > 20
    assert_same(run["Outlier"], outliers.astype("u1"))
    valid = np.isfinite(u[..., 0]) & ~outliers
    expected = laplace.filled(u, valid, ~valid, reference.indices(u)[:3], [0] * 3, distance)[0]
    assert_close(run["Filled"], expected, 1e-7)


@pytest.mark.parametrize("noise", [-1, 0.1])
@pytest.mark.parametrize("shape", [(12, 12, 1), (7, 6, 8)])
@pytest.mark.parametrize("seed", range(4))
def test_a_linear_flow_has_none_at_edges_or_beside_holes(device, noise, shape, seed):
    random = np.random.default_rng(seed)
    shear, rotation = [[0, 0], [1, 0], [0, 0]], [[0, 1], [-1, 0], [0, 0]]
    slopes = [shear, rotation, *random.normal(0, 30, (2, 3, 2))][seed]
    u = (np.stack(positions(*map(np.arange, shape)), -1) @ slopes).astype("f4")
    u[random.random(shape) < 0.15 * (seed // 2)] = np.nan
    assert not detect(u, device, OutlierNoise=noise)["Outlier"].any()


def test_a_steep_profile_has_none_at_its_wall(device):
    y = positions(np.arange(12.0), np.arange(12.0), [0])[1]
    assert not detect(np.stack([y ** (1 / 7), 0 * y], -1), device)["Outlier"].any()


@pytest.mark.parametrize("unit", [1e-6, 1, 1000])
@pytest.mark.parametrize("place", [(5, 7), (0, 4), (11, 11)])
def test_one_spurious_vector_is_found_in_any_unit(device, unit, place):
    clean = np.tile(np.float32([0.02 * unit, 0]), (12, 12, 1, 1))
    u = clean.copy()
    u[(*place, 0, 0)] = -0.1 * unit
    run = detect(u, device)
    assert np.argwhere(run["Outlier"]).tolist() == [[*place, 0]]
    assert_same(run["Was Filled"], run["Outlier"])
    assert_same(run["Filled"], clean)


def test_noise_is_kept_and_wild_vectors_are_not(device):
    random = np.random.default_rng(0)
    x, y, _ = positions(*[np.arange(100) / 12] * 2, [0])
    u = 4 * np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)], -1)
    u += random.normal(0, 0.1, u.shape)
    wild = random.random(x.shape) < 0.05
    u[wild] = random.uniform(-10, 10, (wild.sum(), 2))
    found = detect(u, device)["Outlier"]
    assert found[wild].mean() > 0.95
    assert found[~wild].mean() < 0.002
