"""EddylineSmooth against scipy.ndimage."""

import warnings

import numpy as np
import pytest
from scipy import ndimage
from Support.datasets import group, image
from Support.filters import assert_close, assert_same, gradient, smooth, vortex
from Support.splits import RandomSplit

GAUSSIAN, BOX, MEDIAN, CUSTOM = range(4)


def expected(f, valid, periodic, Kernel, Sigma=None, Radius=None, Weights=None):
    def apply(values, outside, function):
        padded = np.pad(values, [(32 * p, 32 * p) for p in periodic], "wrap")
        inner = tuple(slice(32, -32) if p else slice(None) for p in periodic)
        return function(padded, mode="constant", cval=outside)[inner]

    size = Radius and [2 * r + 1 for r in Radius]
    linear = {
        GAUSSIAN: lambda a, **edge: ndimage.gaussian_filter(a, Sigma, **edge),
        BOX: lambda a, **edge: ndimage.uniform_filter(a, size, **edge),
        CUSTOM: lambda a, **edge: ndimage.correlate(a, np.reshape(Weights, size, "F"), **edge),
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # Windows without a valid sample.
        if Kernel == MEDIAN:
            padded = np.where(valid, f.astype(float), np.nan)
            for axis, (r, wraps) in enumerate(zip(Radius, periodic)):
                widths = [(r, r) if a == axis else (0, 0) for a in range(3)]
                padded = np.pad(
                    padded, widths, **({"mode": "wrap"} if wraps else {"constant_values": np.nan})
                )
            result = np.nanmedian(np.lib.stride_tricks.sliding_window_view(padded, size), (3, 4, 5))
        else:
            result = apply(np.where(valid, f.astype(float), 0), 0, linear[Kernel])
            if Kernel != CUSTOM:
                result /= apply(valid.astype(float), 0, linear[Kernel])
    return np.where(valid, result, np.nan)


def any_kernel(random, seed):
    kernel = seed % 4
    if kernel == GAUSSIAN:
        return {"Kernel": kernel, "Sigma": list(random.choice([0, 0.1, 0.7, 2, 5], 3))}
    radius = [int(r) for r in random.choice([0, 1, 3, 11] if kernel == BOX else [0, 1, 2, 5], 3)]
    if kernel == MEDIAN:
        radius = (
            [1, 1, 1]
            if seed % 8 == MEDIAN
            else [r if i == seed % 3 else r % 3 for i, r in enumerate(radius)]
        )
    weights = list(random.normal(size=np.prod(2 * np.array(radius) + 1)))
    return {"Kernel": kernel, "Radius": radius, "Weights": weights}


@pytest.mark.parametrize("seed", range(40))
def test_equals_scipy_on_masked_volumes_and_planes(device, seed):
    random = np.random.default_rng(seed)
    shape = [
        1 if seed % 5 == 4 and a == seed % 3 else int(random.integers(4, 22)) for a in range(3)
    ]
    f = (100 * random.normal(size=(*shape, 2))).astype(random.choice(["f4", "f8", "i2", "i4"]))
    f = f // 40 if seed % 3 == 0 else f  # Many ties.
    valid = random.random(shape) > random.choice([0, 0.1, 0.7])
    periodic = [int(n > 1 and random.random() < 0.3) for n in shape]
    kernel = any_kernel(random, seed)
    data = image(f=f, mask=valid.astype("u1"))
    run = smooth(
        data,
        Device=device,
        Array="f",
        MaskArray="mask",
        Periodic=periodic,
        ComputeResidual=1,
        **kernel,
    )
    reference = np.stack([expected(f[..., c], valid, periodic, **kernel) for c in range(2)], -1)
    tolerance = 1e-13 if f.itemsize == 8 else 3e-6
    assert run["Smoothed"].dtype == ("f8" if f.itemsize == 8 else "f4")
    assert_close(run["Smoothed"], reference, tolerance)
    np.testing.assert_allclose(
        run["Residual"], f - reference, atol=tolerance * np.nanmax(np.abs(f) + np.abs(reference))
    )


@pytest.mark.parametrize("seed", range(200, 224))
def test_any_split_gives_the_same_bits(device, seed):
    split = RandomSplit(seed)
    properties = {
        "Device": device,
        "Array": "u",
        **split.properties,
        **any_kernel(split.random, seed),
    }
    whole = smooth(split.whole, **properties)["Smoothed"]
    for box, values in zip(
        split.boxes, smooth(group(*split.patches), **properties).per_leaf("Smoothed")
    ):
        assert_same(values, whole[box])


def test_an_impulse_keeps_its_sum(device):
    f = np.zeros((41, 41, 41), "u1")
    f[20, 20, 20] = 200
    result = smooth(image(f=f), Device=device, Sigma=[2, 2, 2])["Smoothed"]
    assert result.dtype == "f4"
    assert result.sum(dtype=float) == pytest.approx(200, rel=1e-6)


@pytest.mark.parametrize("kernel", [GAUSSIAN, BOX, MEDIAN])
@pytest.mark.parametrize("value", [np.float32(1), np.float32(101325.3), np.finfo("f4").max, 0.1])
def test_a_constant_stays_constant_beside_a_nan(device, kernel, value):
    f = np.full((20, 9, 11), value)
    f[3, 4, 5] = f[8:, :4, 1:] = np.nan
    run = smooth(image(f=f), Device=device, Kernel=kernel, DetectFillValues=False)
    np.testing.assert_array_equal(run["Smoothed"], f)


@pytest.mark.parametrize(
    "kernel", [{"Kernel": GAUSSIAN, "Sigma": [8.1] * 3}, {"Kernel": BOX, "Radius": [32] * 3}]
)
def test_reaches_across_empty_blocks(device, kernel):
    random = np.random.default_rng(0)
    valid = random.random((70, 60, 50)) < 0.0003
    f = np.where(valid, random.normal(size=valid.shape), np.nan)
    assert_close(
        smooth(image(f=f), Device=device, **kernel)["Smoothed"],
        expected(f, valid, [0] * 3, **kernel),
        1e-11,
    )


def test_weights_may_leave_out_a_flat_axis(device):
    f, weights = np.random.default_rng(0).normal(size=(9, 1, 8)), np.arange(9.0)
    run = smooth(image(f=f), Device=device, Kernel=CUSTOM, Weights=list(weights))
    assert_close(
        run["Smoothed"],
        ndimage.correlate(f, weights.reshape((3, 1, 3), order="F"), mode="constant"),
        1e-14,
    )


def test_laplacian_of_gaussian(device):
    x, y = np.meshgrid(np.arange(80.0), np.arange(80.0), indexing="ij")
    f = (np.sin(x / 5) * np.cos(y / 7))[..., None]
    smoothed = smooth(image(f=f), Device=device, Sigma=[2, 2, 2])
    run = gradient(
        smoothed.filter, Device=device, ScalarArray="Smoothed", ComputeLaplacian=1, Order=6
    )
    k2 = 1 / 25 + 1 / 49
    assert_close(
        run["Laplacian"][12:-12, 12:-12], (-k2 * np.exp(-2 * k2) * f)[12:-12, 12:-12], 1e-4
    )


@pytest.mark.gpu
@pytest.mark.parametrize("kernel", [GAUSSIAN, MEDIAN])
def test_passes_change_nothing_and_a_vortex_after_it_uploads_nothing(gpu, kernel):
    u = np.random.default_rng(0).normal(size=(70, 80, 90, 3)).astype("f4")
    u[:30, :30] = np.nan
    run = smooth(image(u=u), Device=gpu, Kernel=kernel, Sigma=[1, 2, 2])
    after = vortex(run.filter, Device=gpu, Velocity="Smoothed")
    assert after.report["uploaded_bytes"] == 0
    assert_same(after["Vorticity"], vortex(image(u=run["Smoothed"]), Device=gpu)["Vorticity"])
    limited = smooth(image(u=u), Device=gpu, Kernel=kernel, Sigma=[1, 2, 2], MemoryLimit=6)
    assert limited.report["passes"] > 1
    assert_same(limited["Smoothed"], run["Smoothed"])
