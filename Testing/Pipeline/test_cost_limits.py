"""Small inputs of awkward shapes, whose cost has to stay in proportion."""

import os

import numpy as np
import pytest
from scipy import ndimage
from Support.datasets import curved, group, image, line, positions
from Support.faults import memory_cap, nested
from Support.filters import assert_close, average, calculator, fill_gaps, ftle, gradient, smooth
from Support.series import Series


@pytest.mark.parametrize("apart", [2000, 1003])
def test_gaps_with_a_large_distance_between_small_patches(device, apart):
    near, far = np.full((2, 5, 5, 5), np.nan)
    near[0] = far[0] = 3
    data = group(image(f=near), image(start=[apart] * 3, f=far))
    run = fill_gaps(data, Device=device, MaximumDistance=1000)
    assert (np.array(run.per_leaf("Filled")) == 3).all()
    assert run.report["blocks"] <= 2


@pytest.mark.parametrize("distance", [2, 7, 8, 13, 30])
@pytest.mark.parametrize("shape", [(70, 45, 50), (130, 1, 110)])
def test_the_gaps_within_a_distance_are_those_of_scipy(device, distance, shape):
    valid = np.random.default_rng(distance).random(shape) < 6 / np.prod(shape)
    valid[3, 0, 5] = True
    run = fill_gaps(image(f=np.where(valid, 1.0, np.nan)), Device=device, MaximumDistance=distance)
    near = ndimage.maximum_filter(valid, 2 * distance + 1, mode="constant")
    np.testing.assert_array_equal(run["Was Filled"], near & ~valid)


@pytest.mark.parametrize(("count", "kinds"), [(1000, 1000), (5000, 1), (3000, 3)])
def test_a_pile_of_blocks_in_one_place(count, kinds):
    x = positions(*[np.arange(4.0)] * 3)[0]
    blocks = [image(f=x * (1 + n % kinds)) for n in range(count)]
    data = group(*(map(group, blocks) if kinds == 1 else blocks))
    gradient(image(f=np.ones((40, 40, 40))), Device=2)  # Its threads take address space.
    with memory_cap(200):
        run = gradient(data, Device=2, Periodic=(0, 1, 1))
    assert run.report["samples"] == run.report["valid_samples"] == 64 * kinds
    for n, values in enumerate(run.per_leaf("Gradient")):
        assert (values == [1 + n % kinds, 0, 0]).all()


def test_many_runs_that_agree_in_one_block_stay_apart():
    """The first block of each is still, so only the second tells the runs apart."""
    x = positions(*[np.arange(4.0)] * 3)[0]
    runs = [group(image(f=0 * x), image(start=(4, 0, 0), f=n * (x + 1))) for n in range(12)]
    slopes = gradient(group(*runs)).per_leaf("Gradient")
    assert [values[3, 0, 0, 0] for values in slopes[::2]] == [n / 2 for n in range(12)]


def test_a_wide_gaussian_on_scattered_patches(device):
    random, shape = np.random.default_rng(0), (120, 110, 100)
    f, valid = random.normal(size=shape), np.zeros(shape)
    boxes = [tuple(slice(a, a + 4) for a in random.integers(0, 96, 3)) for _ in range(25)]
    for box in boxes:
        valid[box] = 1
    data = group(*(image(start=[s.start for s in box], f=f[box]) for box in boxes))
    sums, weights = (ndimage.gaussian_filter(g, 8, mode="constant") for g in (f * valid, valid))
    for box, values in zip(boxes, smooth(data, Device=device, Sigma=[8] * 3).per_leaf("Smoothed")):
        assert_close(values, sums[box] / weights[box], 1e-11)


@pytest.mark.parametrize("is_curved", [False, True])
def test_wide_windows_on_a_small_periodic_box(device, is_curved):
    u = np.random.default_rng(0).normal(size=(8, 8, 8, 3))
    formula, expected = "smooth(smooth(smooth(u, 8), 8), 8)", u
    for _ in range(3):
        expected = ndimage.gaussian_filter(expected, (8, 8, 8, 0), mode="wrap")
    points = np.stack(positions(*[np.arange(8.0)] * 3), -1)
    run = calculator(
        curved(points, u=u) if is_curved else image(u=u), "u", Periodic=(1, 1, 1), Device=device
    )
    with memory_cap(200, applies=device == 2, skips=False):
        assert_close(run.update(Expression=formula)["Result"], expected, 1e-12)


def test_a_mean_over_time_on_a_thin_column(device):
    z = positions(range(2), range(2), np.arange(250_000, dtype="f4"))[2]
    source = Series([0, 1, 2], lambda t: image(u=np.stack([z + t, z, -z], -1)))
    gradient(image(f=np.ones((40, 40, 40))), Device=2)  # Its threads take address space.
    with memory_cap(600, applies=device == 2, skips=False):
        run = average(source, OverTime=True, Device=device)
    assert_close(run["u Mean"], np.stack([z + 1, z, -z], -1), 1e-15)


def test_a_request_beyond_the_hosts_memory_is_refused():
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") > 200e9:
        pytest.skip("this machine has the memory")
    data = image(u=np.zeros((100, 100, 100, 3), "f4"))
    assert "too little host memory" in ftle(data, Refinement=16, Device=2, fails=True).errors[0]


def test_a_deep_tree_is_run_or_refused():
    data = image(f=line([0, 2]))
    assert gradient(nested(data, 100)).per_leaf("Gradient")[0][0, 0, 0, 0] == 2
    assert "nested more than" in gradient(nested(data, 1000), fails=True).errors[0]
