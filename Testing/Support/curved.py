"""Curvilinear grids, whole and cut into turned blocks, and their derivatives in NumPy."""

import numpy as np

from Support import reference
from Support.datasets import curved, positions


def warp(x, y, z):
    """A smooth map of the unit cube, which repeats along each axis."""
    a, b, c = (np.sin(2 * np.pi * t + n) for n, t in enumerate((x, y, z)))
    return np.stack([x + 0.04 * b * c + 0.03 * a, y + 0.05 * a * c, z + 0.04 * a * b], -1)


def warped(*shape):
    return warp(*positions(*(np.linspace(0, 1, n) for n in shape)))


def cylinder(r, angles, z):
    r, angle, z = positions(r, angles, z)
    return np.stack([r * np.cos(angle), r * np.sin(angle), z], -1)


def centres(points):
    for axis in range(3):
        if points.shape[axis] > 1:
            points = (np.delete(points, 0, axis).astype(float) + np.delete(points, -1, axis)) / 2
    return points


def gradient(f, at, **rule):
    """Component 3c + d is d(f_c)/d(x_d), by least squares where the tangents span less than all."""
    index = reference.indices(at)
    slopes, tangents = (reference.gradient(a, index, **rule) for a in (f, at))
    inverse = np.linalg.pinv(np.nan_to_num(tangents).reshape(*at.shape, 3))
    return (slopes.reshape(*at.shape[:3], -1, 3) @ inverse).reshape(*at.shape[:3], -1)


class Turn:
    """Reorders and flips the axes of a block."""

    def __init__(self, random=None):
        self.order = list(random.permutation(3)) if random else [0, 1, 2]
        self.flips = tuple(np.flatnonzero(random.integers(0, 2, 3))) if random else ()

    def __call__(self, values):
        return np.flip(values, self.flips).transpose(*self.order, *range(3, values.ndim))

    def back(self, values):
        return np.flip(
            values.transpose(*np.argsort(self.order), *range(3, values.ndim)), self.flips
        )


class CurvedSplit:
    """A random masked field on a warped grid. Blocks share a face, or overlap with stale ghosts."""

    def __init__(self, seed, turned, holes=False):
        self.random = random = np.random.default_rng(seed)
        shape = random.integers(7, 20, 3)
        if seed % 4 == 3:
            shape = np.where(np.arange(3) == seed % 3, 1, 2 * shape)
        self.cells, dtype = bool(seed // 4 % 2), "f8" if turned else random.choice(["f4", "f8"])
        self.points = warped(*shape).astype(dtype)
        self.at = centres(self.points) if self.cells else self.points
        samples = self.at.shape[:3]
        self.arrays = {
            "u": random.normal(size=(*samples, 3)).astype(dtype),
            "mask": (random.random(samples) > random.choice([0, 0.05, 0.2])).astype("u1"),
        }
        for _ in range(3 * holes):
            starts = random.integers(-3, samples)
            self.arrays["u"][tuple(slice(max(s, 0), s + 6) for s in starts)] = np.nan
        self.arrays["f"] = self.arrays["u"][..., 0]
        self.valid = (self.arrays["mask"] > 0) & np.isfinite(self.arrays["f"])
        self.periodic = [int(p) for p in random.random(3) < 0.5 * (seed % 3 == 0)]
        self.properties = {
            "MaskArray": "mask",
            "Periodic": self.periodic,
            "PeriodicEndsCoincide": bool(seed % 2),
        }
        self.rule = {
            "Order": int(random.choice([2, 2, 4, 8])),
            "EdgeOrder": int(random.choice([1, 2, 4])),
        }
        self.whole = curved(self.points, self.cells, **self.arrays)
        self.boxes, self.turns, self.blocks = [], [], []
        for low, high in random.permutation(self.cut(0 * shape, shape - 1, 4)):
            # Periodic goes by the axes of the first block.
            self.add(low, high, Turn(random if turned and self.blocks else None))

    def cut(self, low, high, depth):
        axis = self.random.integers(3)
        if depth == 0:
            return [(low, high)]
        if high[axis] - low[axis] < 2:
            return self.cut(low, high, depth - 1)
        at, along = self.random.integers(low[axis] + 1, high[axis]), np.arange(3) == axis
        return self.cut(low, np.where(along, at, high), depth - 1) + self.cut(
            np.where(along, at, low), high, depth - 1
        )

    def add(self, low, high, turn):
        def samples(first, last):
            return tuple(slice(a, max(b + (not self.cells), 1)) for a, b in zip(first, last))

        ghosts, ends = (
            0 if any(self.periodic) else self.random.choice([0, 0, 2]),
            np.array(self.points.shape[:3]) - 1,
        )
        first, last = np.maximum(low - ghosts, 0), np.minimum(high + ghosts, ends)
        box = samples(first, last)
        arrays = {name: values[box].copy() for name, values in self.arrays.items()}
        if ghosts:
            flags = np.ones(self.at.shape[:3], "u1")
            flags[samples(low, high)] = 0
            arrays["u"][flags[box] == 1] = arrays["f"][flags[box] == 1] = 1e6
            arrays["vtkGhostType"] = flags[box]
        points = self.points[tuple(slice(a, b + 1) for a, b in zip(first, last))]
        self.boxes.append(box)
        self.turns.append(turn)
        self.blocks.append(
            curved(turn(points), self.cells, **{k: turn(v) for k, v in arrays.items()})
        )

    def pairs(self, run, name, whole, numbers=None):
        """Each block's results, turned back, beside that part of an array on the whole."""
        numbers = range(len(self.blocks)) if numbers is None else numbers
        assert len(run.per_leaf(name)) == len(numbers)
        for n, values in zip(numbers, run.per_leaf(name)):
            yield self.turns[n].back(values), whole[self.boxes[n]]
