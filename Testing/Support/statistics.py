"""Volumes, weighted moments and vortices in NumPy."""

import numpy as np
from scipy import ndimage, sparse

from Support.datasets import positions


def geometry_of(split):
    """Of a RandomSplit: the volume of each sample, 0 for a repeated one, and its position."""
    widths, lines = [], []
    for axis, n in enumerate(split.shape):
        x = split.coordinates[axis] if split.coordinates else np.arange(n + 1) * split.spacing[axis]
        lines.append((x[1:] + x[:-1]) / 2 if split.cells and n > 1 else x[:-1])
        steps = np.abs(np.diff(x if split.cells else x[:-1]))
        if n == 1 or split.cells:
            widths.append(steps if n > 1 else np.ones(1))
            continue
        wraps, repeats = (
            split.properties["Periodic"][axis],
            split.properties["PeriodicEndsCoincide"],
        )
        beyond = wraps * (steps[-1] if repeats else (steps[0] + steps[-1]) / 2)
        widths.append((np.r_[beyond, steps] + np.r_[steps, beyond]) / 2)
        if wraps and repeats:
            widths[-1] = np.r_[widths[-1][:-1], -widths[-1][0]]
    at = np.stack(positions(*lines), -1)
    return widths, at if split.coordinates else at @ split.direction.T


def volumes_of(widths, once):
    """A repeated plane, whose width is negative, counts only along axes that are not `once`."""
    return np.prod(
        positions(*(np.maximum(w, 0) if o else np.abs(w) for w, o in zip(widths, once))), 0
    )


def moments(values, weights, axes):
    """The weight, the means and the covariances of values[..., component], keeping dimensions."""
    values = np.where(weights[..., None] > 0, values, 0).astype(float)
    weight = weights.sum(axes, keepdims=True)
    share = (weights / np.where(weight > 0, weight, np.nan))[..., None]
    mean = (values * share).sum(axes, keepdims=True)
    apart = values - mean
    pairs = (apart[..., :, None] * apart[..., None, :]).reshape(*weights.shape, -1)
    return weight, mean, (pairs * share).sum(axes, keepdims=True)


def labelled(inside, periodic=(0, 0, 0)):
    """SciPy's labels, joined across periodic faces, and -1 outside."""
    labels, count = ndimage.label(inside)
    links = np.zeros((2, 0), int)
    for axis in np.flatnonzero(periodic):
        ends = np.stack([labels.take(end, axis).ravel() for end in (0, -1)])
        links = np.c_[links, ends[:, ends.all(0)]]
    graph = sparse.coo_matrix((np.ones(links.shape[1]), tuple(links)), (count + 1, count + 1))
    return sparse.csgraph.connected_components(graph, directed=False)[1][labels] - 1


def assert_same_sets(labels, expected):
    ours, theirs = labels[labels >= 0].astype(int), expected[labels >= 0]
    assert len(np.unique(ours)) == len(np.unique(theirs)) == len(np.unique(ours << 32 | theirs))
    np.testing.assert_array_equal(labels < 0, expected < 0)
