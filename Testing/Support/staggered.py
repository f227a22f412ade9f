"""Velocities on the faces of cells, and their derivatives in NumPy. Arrays have y before x."""

import numpy as np

RADIUS = 6371008.8


def middles(x):
    return (x[1:] + x[:-1]) / 2


def random_faces(random, count, low=0, high=1):
    steps = np.concatenate([[0], np.cumsum(random.uniform(0.5, 1.5, count))])
    return low + (high - low) * steps / steps[-1]


def from_stream_function(psi, x, y, on_globe=False):
    """u and v on all faces, whose flux through a face is the step of `psi` between its ends."""
    dx, dy = np.diff(x), np.diff(y)[:, None]
    if on_globe:
        dx, dy = RADIUS * np.radians(dx) * np.cos(np.radians(y))[:, None], RADIUS * np.radians(dy)
    return -np.diff(psi, axis=0) / dy, np.diff(psi, axis=1) / dx


def at_centres(values, faces, centres, axis, order=2, edge_order=2):
    """The value and the slope of the polynomial through each cell's nearest faces."""
    values = np.moveaxis(values, axis, 0)
    fits = np.empty((2, len(centres), *values.shape[1:]))
    for i, centre in enumerate(centres):
        room = i + 1, len(faces) - i - 1
        shorter = min(*room, order // 2)
        below, above = (min(n, max(shorter, min(edge_order, order) - shorter)) for n in room)
        near = slice(i + 1 - below, i + 1 + above)
        unit = faces[i + 1] - faces[i]
        powers = np.vander((faces[near] - centre) / unit, increasing=True)
        weights = np.linalg.inv(powers)[:2] / [[1], [unit]]
        fits[:, i] = np.tensordot(weights, values[near], 1)
    return [np.moveaxis(fit, 0, axis) for fit in fits]
