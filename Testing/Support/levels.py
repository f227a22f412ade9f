"""Random AMR hierarchies of cell data in the cube from -1 to 1."""

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes

from Support.datasets import image, positions


def random_levels(seed, arrays_at, flat=(), depth=3):
    """A list of patches for each level. `arrays_at(x, y, z)` gives their arrays.

    Each level is a few boxes of coarser cells, cut anywhere, which may reach the coarser's edge.
    """
    random = np.random.default_rng(seed)
    thick = np.array([axis not in flat for axis in range(3)])
    counts = np.where(thick, random.integers(9, 14, 3), 1)
    boxes, levels, ghosts = [(0 * counts, counts)], [], thick * random.choice([0, 0, 2])
    for _ in range(depth):
        spacing, patches = 2 / counts, []
        for low, high in boxes:
            cut = np.where(np.arange(3) == random.integers(3), random.integers(low, high), -1)
            for first, end in ((low, np.where(cut < 0, high, cut)), (np.maximum(cut, low), high)):
                if (first < end).all():
                    patches.append(patch(spacing, first, end, ghosts, flat, arrays_at))
        levels.append(patches)
        ratio = np.where(thick, random.integers(2, 5) if seed % 4 else random.integers(2, 4, 3), 1)
        low, high = boxes[0]
        sizes = [
            random.integers((high - low + 2) // 3, (high - low + 1) // 2 + 1) for _ in range(3)
        ]
        starts = [random.integers(low, high - size + 1) for size in sizes]
        boxes = [(start * ratio, (start + size) * ratio) for start, size in zip(starts, sizes)]
        counts = counts * ratio
    return levels


def patch(spacing, first, end, ghosts, flat, arrays_at):
    lines = [np.arange(a - g, b + g) for a, b, g in zip(first, end, ghosts)]
    centres = [(i + 0.5) * h - 1 for i, h in zip(lines, spacing)]
    arrays = arrays_at(*positions(*centres))
    if ghosts.any():
        own = np.all([(i >= a) & (i < b) for i, a, b in zip(positions(*lines), first, end)], 0)
        arrays["vtkGhostType"] = np.where(own, 0, vtkDataSetAttributes.DUPLICATECELL).astype("u1")
    origin = np.where([axis in flat for axis in range(3)], 0, (first - ghosts) * spacing - 1)
    return image(spacing, origin, cells=True, flat=flat, **arrays)


def ball(x, y, z):
    """Its sphere of radius 0.7 is at the isovalue 0."""
    return {"f": 0.49 - x**2 - y**2 - z**2, "at": np.stack([x, y, z], -1)}
