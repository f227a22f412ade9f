"""Flows along walls whose derivatives are known."""

import numpy as np

from Support.datasets import image, positions

PARABOLA = {"Velocity": "u", "Quantities": ["Gradient"]}


def poiseuille(y, low, high):
    """Along x and z between two walls, with the curvatures -2 and -1. A solid holds garbage."""
    f, inside = (y - low) * (high - y), (low < y) & (y < high)
    u = np.where(inside[..., None], np.stack([f, 0 * f, f / 2], -1), 77.0)
    return {"u": u, "mask": inside.astype("u1")}


def box_around(arrays_at, count, cells=False, half=0.75, layers=None):
    """An image with `count` samples across 1, whose middle is not on a sample."""
    h = 1 / count
    line = np.arange(-int(half * count), int(half * count) + 1) * h
    lines = [line + 0.13 * h, line - 0.29 * h, line + 0.41 * h]
    lines[2] = lines[2] if layers is None else (np.arange(layers) + 0.5 * cells) * h
    origin = [x[0] - h / 2 * cells for x in lines]
    return image([h] * 3, origin, cells=cells, **arrays_at(*positions(*lines)))


def pipe(x, y, z):
    """Of diameter 1, along z. With a viscosity of 1, the force on each length is 2 pi."""
    r = np.hypot(x, y)
    return {"u": np.stack([0 * r, 0 * r, np.maximum(0.5 - 2 * r**2, 0)], -1), "d": 0.5 - r}


def stokes(x, y, z):
    """Around a sphere of diameter 1, at a speed and viscosity of 1. The drag is 2 pi + pi."""
    at = np.stack([x, y, z], -1)
    r = np.maximum(np.linalg.norm(at, axis=-1, keepdims=True), 0.1)
    a, along = 0.5 / r, at[..., :1] / r
    u = [1, 0, 0] * (1 - 3 * a / 4 - a**3 / 4) - 3 / 4 * (a - a**3) * along * at / r
    solid = r < 0.5
    p = -0.75 * along / r**2
    return {"u": np.where(solid, 0, u), "p": np.where(solid, 9, p)[..., 0], "d": r[..., 0] - 0.5}
