"""Eddyline Spectrum, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import signal
from Support import meshes, octrees
from Support.curved import warped
from Support.datasets import curved, group, image, line, positions, rectilinear, tiles
from Support.filters import assert_close, spectrum
from Support.series import Series
from Support.spectra import shells

ALL = {"Periodic": [1, 1, 1]}


def test_one_mode_lies_in_one_shell(device):
    x, y, z = positions(*[np.arange(16) * np.pi / 8] * 3)
    run = spectrum(
        image([np.pi / 8] * 3, f=7 + 3 * np.cos(2 * x - 3 * y + 6 * z + 1)), Device=device, **ALL
    )
    assert_close(run["Energy"].ravel(), np.where(np.arange(15) == 7, 9 / 4, 0), 1e-12)
    assert run["Wavenumber"].ravel() == pytest.approx(np.arange(15))
    assert run.output.GetBounds()[:2] == pytest.approx((0, 14))


@pytest.mark.parametrize("seed", range(24))
def test_random_fields_agree_with_numpy_whole_and_in_patches(device, seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.choice([1, 2, 6, 9, 12, 13, 16, 37][seed % 2 :], 3).clip([2, 1, 1]))
    spacing, dtype = random.uniform(0.2, 2, 3) * [1, -1, 1], random.choice(["f4", "f8"])
    u = (random.normal(size=(*shape, 1 + seed % 3)) + 1000 * (seed % 5 == 0)).astype(dtype)
    periodic = random.integers(0, 2, 3) if seed % 4 else np.ones(3, int)
    axes = [0, 1, 2] if seed < 12 else [[0], [0, 1], [0, 2]][seed % 3]
    dk, expected = shells(u, spacing, axes, np.flatnonzero(periodic == 0))
    expected = expected.mean((1, 2, 3))
    common = {"cells": True, "flat": [a for a in range(3) if shape[a] == 1]}
    parts = [
        image(spacing, start=[s.start for s in box], u=u[box], **common) for box in tiles(shape, 7)
    ]
    for data in (image(spacing, u=u, **common), group(*parts)):
        run = spectrum(
            data, Axes=[a in axes for a in range(3)], Periodic=periodic.tolist(), Device=device
        )
        tolerance = 1e-11 if dtype == "f8" else 3e-6
        assert_close(run["Components"].reshape(expected.shape), expected, tolerance)
        assert_close(run["Energy"].ravel(), expected.sum(1), tolerance)
    if seed in (0, 4, 8):
        assert run["Energy"].sum() * dk == pytest.approx(
            u.astype(float).var((0, 1, 2)).sum() / 2, 1e-5
        )


@pytest.mark.parametrize("count", [2, 3, 64, 1009, 100003])
def test_a_line_agrees_with_a_periodogram(device, count):
    f = np.random.default_rng(count).normal(size=count)
    for periodic, window in ((1, "boxcar"), (0, "hann")):
        run = spectrum(image((0.5, 1, 1), f=line(f)), Periodic=[periodic, 0, 0], Device=device)
        frequencies, density = signal.periodogram(f, 2, window)
        assert_close(run["Energy"].ravel(), density / (4 * np.pi), 1e-9)
        assert_close(run["Wavenumber"].ravel(), 2 * np.pi * frequencies, 1e-12)


def test_the_correlation_is_the_mean_product(device):
    u = np.random.default_rng(0).normal(size=(31, 5, 1, 2)).cumsum(0)
    apart = u - u.mean(0)
    run = spectrum(
        image((2, 1, 1), cells=True, flat=[2], u=u), Axes=[1, 0, 0], Device=device, **ALL
    )
    products = np.array([np.sum(apart * np.roll(apart, n, 0)) for n in range(16)])
    assert_close(run["Correlation"].ravel(), products / products[0], 1e-12)
    assert run["Separation"].ravel() == pytest.approx(2 * np.arange(16))

    run.update(Periodic=[0, 0, 0])
    window = np.hanning(32)[:-1]
    apart = apart * window[:, None, None, None]
    products = np.array(
        [np.sum(apart[n:] * apart[: 31 - n]) / (window[n:] @ window[: 31 - n]) for n in range(16)]
    )
    assert_close(run["Correlation"].ravel(), products / products[0], 1e-12)


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0), (0, 2, 1)])
def test_a_stretched_channel_has_a_spectrum_for_each_height(device, order):
    u = np.random.default_rng(1).normal(size=(12, 7, 5, 3))
    u[:, 0] = u[:, 3, 1] = np.nan  # Whole lines.
    lines = [np.arange(13) * 0.25, np.cumsum(1.3 ** np.arange(8)), np.cumsum(1.5 ** np.arange(6))]
    energy = shells(u, [0.25], [0])[1].sum(-1)[:, 0]
    weights = np.diff(lines[2]) * np.isfinite(energy)
    with np.errstate(invalid="ignore"):
        expected = np.nansum(energy * weights, -1) / weights.sum(-1)

    def flags(*chosen):
        return [int(axis in chosen) for axis in order]

    data = rectilinear([lines[axis] for axis in order], True, u=u.transpose(*order, 3))
    run = spectrum(data, Axes=flags(0), AverageAxes=flags(2), Periodic=flags(0), Device=device)
    assert_close(np.squeeze(run["Energy"]), expected, 1e-12)
    heights = np.squeeze(run["XYZ"[order.index(1)]])[0]
    assert heights == pytest.approx((lines[1][1:] + lines[1][:-1]) / 2)
    assert "along which the grid is stretched" in run.update(Axes=[1, 1, 1], fails=True).errors[0]


def test_two_axes_may_remain(device):
    f = np.random.default_rng(2).normal(size=(3, 8, 4))
    run = spectrum(image(f=f), Axes=[0, 1, 0], AverageAxes=[0, 0, 0], Device=device, **ALL)
    assert_close(run["Energy"], shells(f, [1] * 3, [1])[1][:, :, 0, :, 0], 1e-12)


def test_a_last_plane_that_repeats_the_first_counts_once(device):
    f = np.random.default_rng(3).normal(size=(8, 6, 1))
    run = spectrum(
        image(f=np.pad(f, [(0, 1), (0, 1), (0, 0)], "wrap")),
        PeriodicEndsCoincide=1,
        Device=device,
        **ALL,
    )
    assert_close(run["Energy"].ravel(), shells(f, [1] * 3)[1].ravel(), 1e-12)


def test_steps_are_averaged(device):
    f = np.random.default_rng(4).normal(size=(4, 8, 6, 5))
    series = Series(range(4), lambda time: image(f=f[int(time)]))
    run = spectrum(series, OverTime=1, TimeRange=[1, 9], Device=device, **ALL)
    assert_close(
        run["Energy"].ravel(), np.mean([shells(x, [1] * 3)[1].ravel() for x in f[1:]], 0), 1e-12
    )


def test_the_velocity_is_guessed_among_scalars(device):
    p, u, v = np.random.default_rng(5).normal(size=(3, 8, 8, 1))
    run = spectrum(image(p=p, u=u, v=v), Device=device, **ALL)
    assert (run.report["arrays"], run["Components"].shape[-1]) == (["u", "v"], 2)


def test_on_a_globe_the_wavenumber_is_the_zonal_one(device):
    lon, lat, _ = positions(np.arange(0, 360, 10), np.linspace(-90, 90, 19), [0])
    data = image((10, 10, 1), (0, -90, 0), f=np.cos(np.radians(5 * lon)) * (1 + 0 * lat))
    run = spectrum(data, Axes=[1, 0, 0], Device=device)
    assert_close(run["Energy"].ravel(), np.where(np.arange(19) == 5, 0.25, 0), 1e-12)
    assert "no plane waves" in run.update(Axes=[1, 1, 0], fails=True).errors[0]


def test_what_has_no_spectrum_is_refused_with_a_cure(device):
    f = np.ones((6, 6, 6))
    holed = image(f=f, mask=np.arange(216).reshape(f.shape))
    for data, properties, words in (
        (holed, {"MaskArray": "mask"}, "1 are invalid. Fill them with Eddyline Fill Gaps"),
        (holed, {"Axes": [0, 0, 0]}, "Choose one"),
        (curved(warped(6, 6, 6), f=f), {}, "Resample To Image"),
        (octrees.nested_cubes(4).mesh(octrees.waves), {}, "has levels"),
        (meshes.volume("wedges").vtk(octrees.waves), {}, "needs a lattice"),
        (image(direction=[[1, 0.5, 0], [0, 1, 0], [0, 0, 1]], f=f), {}, "sheared"),
    ):
        assert words in spectrum(data, Device=device, fails=True, **properties).errors[0]
