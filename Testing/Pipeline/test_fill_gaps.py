"""EddylineFillGaps against a sparse direct solve and harmonic functions."""

import numpy as np
import pytest
from Support import laplace
from Support.datasets import group, image, line, positions, rectilinear
from Support.filters import assert_same, fill_gaps
from Support.splits import RandomSplit


def assert_within(actual, expected, tolerance):
    np.testing.assert_allclose(
        actual, expected, rtol=0, atol=tolerance * np.ptp(expected[np.isfinite(expected)])
    )


@pytest.mark.parametrize("seed", range(400, 440))
def test_any_split_equals_a_direct_solve(device, seed):
    split = RandomSplit(seed, holes=True)
    properties = {
        **split.properties,
        "PeriodicEndsCoincide": False,
        "MaximumDistance": [0, 0, 1, 3][seed % 4],
    }
    expected, solved = split.filled(properties["MaximumDistance"])
    for data, boxes in ((split.whole, [...]), (group(*split.patches), split.boxes)):
        run = fill_gaps(data, Device=device, Array="u", **properties)
        for box, values, marks in zip(boxes, run.per_leaf("Filled"), run.per_leaf("Was Filled")):
            assert_same(marks, solved[box].astype("u1"))
            assert_same(values[split.valid[box]], split.arrays["u"][box][split.valid[box]])
            np.testing.assert_allclose(values, expected[box], rtol=0, atol=4e-5)


@pytest.mark.parametrize("grid", ["uniform", "flattened", "stretched"])
@pytest.mark.parametrize("tolerance", [1e-2, 1e-5, 1e-10])
def test_a_harmonic_function_is_restored(device, grid, tolerance):
    steps = {"uniform": [0.1] * 3, "flattened": [0.1, 1, 0.02], "stretched": [1, 1, 1]}[grid]
    axes = [
        np.sinh(np.linspace(-2, 3, 44)) if grid == "stretched" else h * np.arange(44) for h in steps
    ]
    x, y, z = positions(*axes)
    exact = x**2 - y**2 + z + 1000
    f = np.where(np.sum((np.indices(exact.shape) - 22) ** 2, 0) < 19**2, np.nan, exact)
    data = rectilinear(axes, f=f) if grid == "stretched" else image(steps, f=f)
    assert_within(fill_gaps(data, Device=device, Tolerance=tolerance)["Filled"], exact, tolerance)


def test_nothing_leaks_through_a_wall_and_closed_rooms_stay_invalid(device):
    f, open_ = np.full((30, 20, 9), np.nan, "f4"), np.ones((30, 20, 9), "u1")
    f[0], f[-1], open_[[9, 17]] = 3, 7000, 0
    run = fill_gaps(
        image(f=f, open=open_),
        Device=device,
        Array="f",
        MaskArray="open",
        UseFillValue=1,
        FillValue=-1,
    )
    expected = np.broadcast_to(line([3] * 9 + [-1] * 9 + [7000] * 12), f.shape)
    assert_within(run["Filled"], expected, 1e-5)
    assert_same(run["Was Filled"], (np.isnan(f) & (expected > 0)).astype("u1"))


def test_a_long_winding_channel(device):
    open_ = np.ones((60, 61, 1), "u1")
    open_[1:, 1::4], open_[:-1, 3::4] = 0, 0
    f = np.full(open_.shape, np.nan)
    f[-1, 0], f[-1, -1] = 0, 1
    expected, _ = laplace.filled(
        f[..., None], np.isfinite(f), np.isnan(f) & (open_ > 0), [np.arange(n) for n in f.shape]
    )
    run = fill_gaps(image(f=f, open=open_), Device=device, Array="f", MaskArray="open")
    assert_within(run["Filled"], expected[..., 0], 1e-5)


def test_a_gap_array_marks_integers(device):
    f = line([10, -999, -999, 40, -999]).astype("i2")
    run = fill_gaps(image(f=f), Device=device, GapArray="f", GapRange=[-999, -999])
    assert_within(run["Filled"], line([10, 20, 30, 40, 40]), 1e-5)
    assert (run["Filled"].dtype, run.report["valid_samples"]) == ("f4", 2)


def test_a_last_sample_that_repeats_the_first(device):
    data = image(f=line([np.nan, 4, 9, 1, np.nan, np.nan]))
    run = fill_gaps(data, Device=device, Periodic=[1, 0, 0], PeriodicEndsCoincide=1)
    assert_within(run["Filled"], line([3, 4, 9, 1, 2, 3]), 1e-5)
    run.filter.SetInputDataObject(image(f=line([3, 4, 9, 1, np.nan, np.nan])))
    assert_within(run.update(warns=True)["Filled"], line([3, 4, 9, 1, 2, 3]), 1e-5)
    assert "other gaps or walls" in run.warnings[0]


@pytest.mark.parametrize("distance", [70, 10**9])
def test_a_large_distance_keeps_lattices_apart(device, distance):
    f = np.full((2, 2, 100), np.nan)
    f[..., 0] = 5
    run = fill_gaps(
        group(
            image(f=f[..., ::-1]),
            image([2, 2, 2], f=np.roll(f, -1, 2)[..., :50]),
            image([3] * 3, f=-f),
        ),
        Device=device,
        MaximumDistance=distance,
    )
    reached = np.where(np.arange(100) <= distance, np.full_like(f, 5), np.nan)
    first, second, third = run.per_leaf("Filled")
    np.testing.assert_allclose([first[..., ::-1], -third], [reached] * 2, atol=1e-4)
    assert np.isnan(second).all()


def test_no_gaps_and_no_valid_samples_are_no_errors(device):
    for value in (2.5, np.nan):
        run = fill_gaps(image(f=np.full((9, 9, 9), value)), Device=device)
        assert_same(run["Filled"], np.full((9, 9, 9), value))
        assert not run["Was Filled"].any()


def test_not_converging_is_a_warning_with_the_residual(device):
    f = np.random.default_rng(0).normal(size=(14, 14, 14))
    f[2:12, 2:12, 2:12] = np.nan
    run = fill_gaps(image(f=f), warns=True, Device=device, Tolerance=1e-30)
    assert "the residual is" in run.warnings[0]
    assert_within(
        run["Filled"],
        laplace.filled(f[..., None], ~np.isnan(f), np.isnan(f), [np.arange(14)] * 3)[0][..., 0],
        1e-12,
    )


@pytest.mark.gpu
def test_in_passes_it_stays_within_the_limit_and_changes_no_bit(gpu):
    f = np.random.default_rng(0).normal(size=(150, 140, 130)).astype("f4")
    f[60:80, 60:80, 60:80] = np.nan
    whole, run = (
        fill_gaps(image(f=f), Device=gpu, MemoryLimit=limit, MaximumDistance=60)
        for limit in (0, 12)
    )
    assert (whole.report["uploaded_bytes"] < 1.1 * f.nbytes, whole.report["passes"]) == (True, 1)
    assert run.report["passes"] > 1
    assert run.report["peak_device_bytes"] <= 12 << 20
    assert_same(run["Filled"], whole["Filled"])


@pytest.mark.gpu
def test_past_the_memory_limit_it_uses_the_cpu_or_says_so(gpu):
    f = np.ones((40, 40, 40))
    f[1:-1, 1:-1, 1:-1] = np.nan
    run = fill_gaps(image(f=f), fails=True, Device=gpu, MemoryLimit=1)
    assert "MemoryLimit is 1 MiB" in run.errors[0]
    assert run.update(warns=True, Device=0).report["backend"] == "CPU"
    assert (run["Filled"] == 1).all()
