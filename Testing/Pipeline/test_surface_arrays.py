"""The surface's isovalue by standard deviations, and the arrays that are passed onto it."""

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from Support import reference
from Support.datasets import group, image, positions, rectilinear
from Support.filters import assert_close, assert_same, surface, vortex
from Support.splits import RandomSplit
from Support.surfaces import array_of, blobs, isovalue_of, points_of

DEVIATIONS = {"IsovalueMode": 2, "Velocity": "u"}


def lengths(x, cells, periodic):
    """What each sample stands for along an axis whose points are at x."""
    h = np.diff(x)
    if cells or len(x) == 1:
        return h if len(h) else np.ones(1)
    wrap = periodic * (h[0] + h[-1]) / 2
    return (np.r_[wrap, h] + np.r_[h, wrap]) / 2


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("stretched", [False, True])
@pytest.mark.parametrize(
    ("shape", "criterion", "sign"), [((21, 12, 17), "Q Criterion", 1), ((30, 1, 19), "Lambda2", -1)]
)
def test_the_mean_and_the_deviation_go_by_volume(device, cells, stretched, shape, criterion, sign):
    random = np.random.default_rng(0)
    u, valid, periodic = random.normal(size=(*shape, 3)), random.random(shape) > 0.1, (0, 0, 1)
    u[~valid] = np.nan
    counts = [n + (cells and n > 1) for n in shape]
    axes = [np.cumsum(random.uniform(0.5, 2, n) if stretched else np.ones(n)) for n in counts]
    common = {"cells": cells, "flat": [1] if shape[1] == 1 else [], "u": u}
    data = rectilinear(axes, **common) if stretched else image(**common)
    values = vortex(data, Device=device, Periodic=periodic, Quantities=[criterion])[criterion]
    valid = np.isfinite(values)
    values = values[valid]
    volumes = np.prod(positions(*(lengths(x, cells, p) for x, p in zip(axes, periodic))), 0)[valid]
    mean = np.average(values, weights=volumes)
    deviation = np.sqrt(np.average((values - mean) ** 2, weights=volumes))
    run = surface(data, Device=device, Periodic=periodic, Criterion=criterion, **DEVIATIONS)
    assert isovalue_of(run.output) == pytest.approx(mean + sign * deviation, rel=1e-12)
    run.update(StandardDeviations=2.5)
    assert isovalue_of(run.output) == pytest.approx(mean + sign * deviation * 2.5, rel=1e-12)
    assert isovalue_of(run.update(StandardDeviations=-2).output) == 0


def test_a_large_mean_costs_the_deviation_no_digits(device):
    x = positions(np.arange(33.0), np.arange(4.0), np.arange(4.0))[0]
    data = image(cells=True, u=np.stack([2.0**40 * x + x**2 / 2, 0 * x, 0 * x], -1))
    mesh = surface(data, Device=device, Criterion="Divergence", **DEVIATIONS).output
    assert isovalue_of(mesh) - 2.0**40 == pytest.approx(16 + np.std(np.arange(33)), abs=2e-3)


@pytest.mark.parametrize("seed", range(600, 615))
def test_any_split_gives_the_same_deviation_and_passed_arrays(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {"Device": device, **split.surface_properties, "PassArrays": ["u", "mask"]}
    whole, parts = (surface(data, **properties) for data in (split.whole, group(*split.patches)))
    assert_same(array_of(parts.output, "u"), array_of(whole.output, "Velocity"))
    assert (array_of(parts.output, "mask") == 1).all()
    assert isovalue_of(parts.update(**DEVIATIONS).output) == pytest.approx(
        isovalue_of(whole.update(**DEVIATIONS).output), rel=1e-12
    )


def test_a_passed_array_has_to_be_in_every_block():
    u = blobs((9, 9, 9), 0)
    tree = group(image(u=u, p=u[..., 0]), image(start=(9, 0, 0), u=u))
    assert "Some blocks lack the array 'p'" in surface(tree, PassArrays=["p"], fails=True).errors[0]


@pytest.mark.parametrize("limit", [0, 3])
def test_passed_arrays_are_interpolated_and_change_nothing_else(device, limit):
    random, shape = np.random.default_rng(1), (50, 40, 30)
    arrays = {
        "pression é": 1e5 + 1e-4 * random.normal(size=shape),
        "label": random.integers(0, 200, shape).astype("u1"),
        "stress": random.normal(size=(*shape, 6)).astype("f4"),
        "patchy": np.where(random.random(shape) < 0.3, np.nan, 1).astype("f4"),
    }
    data = image(u=blobs(shape, 0, "f4"), **arrays)
    run = surface(data, Device=device, Velocity="u", MemoryLimit=limit)
    plain = points_of(run.output).copy()
    mesh = run.update(PassArrays=[*arrays, "label", "Velocity"]).output
    assert_same(points_of(mesh), plain)
    assert [array_of(mesh, name).dtype for name in arrays] == ["f8", "f4", "f4", "f4"]
    for name, offset in (("pression é", 1e5), ("label", 0), ("stress", 0)):
        linear = RegularGridInterpolator(
            reference.indices(arrays[name]), arrays[name] - 1.0 * offset
        )
        assert_close(array_of(mesh, name) - offset, linear(plain), 1e-5)
    assert set(np.nan_to_num(array_of(mesh, "patchy"), nan=7)) == {1, 7}

    data.GetPointData().GetArray("label").Fill(9)
    data.GetPointData().GetArray("label").Modified()
    assert (array_of(run.update().output, "label") == 9).all()
