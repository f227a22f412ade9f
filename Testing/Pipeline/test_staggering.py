"""Staggering on cell data and over patches. Python/test_staggered.py has the numbers."""

import numpy as np
import pytest
from Support.datasets import group, rectilinear
from Support.filters import vortex
from Support.splits import RandomSplit
from Support.staggered import from_stream_function, random_faces

LOWER, UPPER = 1, 2


def test_cells_bring_their_own_faces(device):
    random = np.random.default_rng(0)
    x, y = random_faces(random, 20), random_faces(random, 17)
    psi = np.pad(random.normal(size=(17, 20)), (0, 1), "wrap")
    u, v = from_stream_function(psi, x, y)
    flow = np.stack([u[:, :-1].T, v[:-1].T], -1)[:, :, None]
    data = rectilinear([x, y, [0, 1]], cells=True, u=flow)
    names = ["Divergence", "Strain Rate"]
    run = vortex(data, Staggering=LOWER, Periodic=(1, 1, 0), Quantities=names, Device=device)
    assert np.abs(run["Divergence"]).max() < 1e-12 * run["Strain Rate"].max()


@pytest.mark.parametrize("seed", [0, 2, 3, 4, 6, 7, 8, 10, 14])  # Others are turned, or all masked.
def test_any_split_gives_the_same_bits(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {
        **split.properties,
        "PeriodicEndsCoincide": False,
        "Velocity": "u",
        "Staggering": (LOWER, UPPER)[seed % 2],
    }
    properties.update(Quantities=["Gradient"], Device=device, Order=(2, 4, 8)[seed % 3])
    whole = vortex(split.whole, **properties)["Gradient"]
    assert np.isfinite(whole).any()
    for box, values in zip(
        split.boxes, vortex(group(*split.patches), **properties).per_leaf("Gradient")
    ):
        np.testing.assert_array_equal(values, whole[box])
