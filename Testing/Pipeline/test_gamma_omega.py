"""Gamma1, Gamma2 and Omega, which read a window or the whole input."""

import numpy as np
import pytest
from Support import reference
from Support.arrays import windows
from Support.curved import CurvedSplit, cylinder
from Support.datasets import curved, group, image, positions, rectilinear
from Support.filters import assert_close, fill_gaps, smooth, surface, vortex
from Support.splits import RandomSplit

RANDOM = np.random.default_rng(0)
X, Y, _ = positions(np.arange(-10.0, 11), np.arange(-9.0, 10), [0])
SWIRL = np.stack([-Y, X], -1)
GAMMAS = {"Velocity": "u", "Quantities": ["Gamma1", "Gamma2"]}


def gammas(u, at, radius):
    """Of two components at positions in the same plane."""
    ways = np.stack([there for _, there in windows(at, radius)]) - at
    near = np.stack([there for _, there in windows(u, radius)])
    others = np.isfinite(near[..., 0]).sum(0) - 1
    for v in (near, near - np.nanmean(near, 0)):
        with np.errstate(invalid="ignore"):
            sines = (
                (ways[..., 0] * v[..., 1] - ways[..., 1] * v[..., 0])
                / np.linalg.norm(ways, axis=-1)
                / np.linalg.norm(v, axis=-1)
            )
        yield np.nansum(sines, 0) / np.maximum(others, 1) + 0 * u[..., 0]


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_rotation_and_a_stream(device, scale):
    run = vortex(
        image(u=(scale * SWIRL).astype("f4")), Device=device, DetectFillValues=False, **GAMMAS
    )
    assert run["Gamma1"][10, 9, 0] == pytest.approx(1, abs=1e-6)
    assert_close(run["Gamma2"][3:-3, 3:-3], np.ones((15, 13, 1)), 1e-6)
    moving = vortex(image(u=np.add(SWIRL, (40, 3))), Device=device, **GAMMAS)
    assert_close(moving["Gamma2"][3:-3, 3:-3], np.ones((15, 13, 1)), 1e-14)
    assert not vortex(image(u=0 * SWIRL + 0.1), Device=device, **GAMMAS)["Gamma2"].any()


@pytest.mark.parametrize("kind", ["flipped", "stretched", "curved", "xz", "sphere"])
@pytest.mark.parametrize("radius", [3, 8, 17])
def test_gammas_agree_with_numpy(device, kind, radius):
    u = RANDOM.normal(size=(21, 19, 1, 3))
    u[RANDOM.random((21, 19, 1)) < 0.2] = np.nan
    lines = [np.cumsum(RANDOM.uniform(1, 3, n)) for n in (21, 19)]
    ring = cylinder(np.linspace(1, 2, 21), np.linspace(0, 3, 19), [0])
    data, at = {
        "flipped": (image((-2, 1, 1), u=u), np.stack([-2 * X, Y], -1)),
        "stretched": (rectilinear([*lines, [0]], u=u), np.stack(positions(*lines, [0])[:2], -1)),
        "curved": (curved(ring, u=u), ring[..., :2]),
        "xz": (image(u=np.swapaxes(u, 1, 2)[..., :2]), np.stack([X, Y], -1)),
        "sphere": (image((1e-9, 1e-9, 1), (0, 60, 0), u=u), np.stack([X / 2, Y], -1)),
    }[kind]
    run = vortex(
        data, GammaRadius=radius, Coordinates=int(kind == "sphere"), Device=device, **GAMMAS
    )
    for name, expected in zip(GAMMAS["Quantities"], gammas(u[..., :2], at, (radius, radius, 0))):
        # Seen from above y, z is a quarter turn clockwise from x.
        assert_close(run[name].reshape(X.shape), -expected if kind == "xz" else expected, 1e-8)


def test_gammas_make_lines_and_refuse_a_volume(device):
    u = SWIRL * np.exp(-(X**2 + Y**2) / 20)[..., None]
    assert (
        surface(
            image(u=u),
            Velocity="u",
            Criterion="Gamma2",
            IsovalueMode=1,
            Isovalue=0.64,
            Device=device,
        ).output.GetNumberOfLines()
        > 8
    )
    assert "on a plane" in vortex(image(u=np.tile(u, (1, 1, 2, 1))), fails=True, **GAMMAS).errors[0]
    assert "GammaRadius is 0" in vortex(image(u=u), GammaRadius=0, fails=True, **GAMMAS).errors[0]


@pytest.mark.parametrize("epsilon", [0, 0.05])
def test_omega_takes_the_largest_of_the_whole_input(device, epsilon):
    u = RANDOM.normal(size=(20, 9, 8, 3)) * np.linspace(0, 3, 20)[:, None, None, None]
    j = reference.gradient(u, reference.indices(u)).reshape(*u.shape, 3)
    a, b = (((j + sign * np.swapaxes(j, -1, -2)) ** 2).sum((-1, -2)) / 4 for sign in (1, -1))
    tree = group(image(u=u[:7]), image(start=(7, 0, 0), u=u[7:]))
    run = vortex(tree, Velocity="u", Quantities=["Omega"], OmegaEpsilon=epsilon, Device=device)
    assert_close(
        np.concatenate(run.per_leaf("Omega")), b / (a + b + epsilon * (b - a).max()), 1e-13
    )
    assert not vortex(image(u=0 * u), Velocity="u", Quantities=["Omega"], Device=device)[
        "Omega"
    ].any()


@pytest.mark.parametrize("seed", [4, 9, 14, 19, 0, 1, 2, 103, 107, 100])
def test_window_stencils_are_the_same_over_any_split(device, seed):
    split = RandomSplit(seed) if seed < 100 else CurvedSplit(seed - 100, False)
    tree, properties = (
        group(*(split.patches if seed < 100 else split.blocks)),
        {"Device": device, **split.properties},
    )
    properties["PeriodicEndsCoincide"] = False
    cases = [
        (smooth, {"Array": "u", "PreserveSlopes": True}, ["Smoothed"]),
        (fill_gaps, {"Array": "u", "DetectOutliers": True}, ["Outlier", "Was Filled"]),
        (vortex, {"Velocity": "u", "Quantities": ["Omega"]}, ["Omega"]),
    ]
    if seed < 100 and split.flat:
        cases.append((vortex, GAMMAS, GAMMAS["Quantities"]))
    for function, own, names in cases:
        whole, parts = (function(data, **own, **properties) for data in (split.whole, tree))
        for name in names:
            for box, values in zip(split.boxes, parts.per_leaf(name), strict=True):
                np.testing.assert_array_equal(values, whole[name][box])
