"""The same values in any order of axes and any layout in memory."""

import itertools

import numpy as np

SHAPE = (13, 11, 10)
SPACING = (0.5, 0.25, 2)


def random_flow(seed=0, shape=SHAPE, dtype="f8"):
    """Indexed [x, y, z, component], as the reference takes it."""
    return np.random.default_rng(seed).normal(size=(*shape, 3)).astype(dtype)


def arranged(values, axes):
    """A view of values[x, y, z] or values[x, y, z, c] with those axes."""
    return values.transpose(
        ["xyzc".index(axis) for axis in axes if "xyzc".index(axis) < values.ndim]
    )


def scattered(values, random):
    """A copy whose axes lie in a random order in memory, with gaps and some of them backward."""
    order, steps = random.permutation(values.ndim), random.choice([1, 1, 1, 2, -1, -3], values.ndim)
    room = np.full((np.array(values.shape) * abs(steps))[order], 99, values.dtype)
    view = room.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view[...] = values
    return view


def windows(values, radius):
    """Each way, with the values there; NaN beyond the ends."""
    padded = np.pad(values, [(r, r) for r in radius] + [(0, 0)], constant_values=np.nan)
    for way in itertools.product(*(range(-r, r + 1) for r in radius)):
        yield (
            way,
            padded[tuple(slice(r + w, r + w + n) for r, w, n in zip(radius, way, values.shape))],
        )


def assert_near(actual, expected, tolerance=1e-12):
    assert tuple(actual.shape) == expected.shape
    assert not np.isnan(expected).all(), "Nothing is compared."
    scale = np.abs(np.nan_to_num(expected)).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)
