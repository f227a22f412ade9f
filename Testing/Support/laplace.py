"""Gap filling by a sparse direct solve."""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph, linalg


def weights_along(axis, step, coordinates, wrap, shape):
    if np.ndim(coordinates[0]) > 1:
        weight = 1 / np.sum((np.roll(coordinates, -step, axis) - coordinates) ** 2, -1)
    else:
        h = np.abs(np.diff(coordinates[axis]))
        below, above = np.r_[wrap or h[0], h], np.r_[h, wrap or h[-1]]
        weight = 2 / (below + above) / (below if step < 0 else above)
        weight = np.ones(shape) * weight.reshape([-1 if a == axis else 1 for a in range(3)])
    np.moveaxis(weight, axis, 0)[min(-step, 0)] *= bool(wrap)
    return weight


def filled(f, valid, gaps, coordinates, wraps=(0, 0, 0), distance=0):
    """f[x, y, z, c] with its gaps filled, NaN where it stays invalid; and the samples filled.

    `wraps` are the distances across periodic faces, and 0 along other axes. `coordinates` are an
    array for each axis, or the positions of a curvilinear grid.
    """
    if distance:
        modes = ["wrap" if p else "constant" for p in wraps]
        gaps = gaps & ndimage.maximum_filter(valid, 2 * distance + 1, mode=modes)
    number = np.arange(valid.size).reshape(valid.shape)
    rows, columns, weights = [], [], []
    for axis in np.flatnonzero(np.array(valid.shape) > 1):
        for step in (-1, 1):
            weight = weights_along(axis, step, coordinates, wraps[axis], valid.shape)
            linked = gaps & np.roll(valid | gaps, -step, axis) & (weight > 0)
            rows.append(number[linked])
            columns.append(np.roll(number, -step, axis)[linked])
            weights.append(weight[linked])
    links = sparse.csr_matrix(
        (np.concatenate(weights), (np.concatenate(rows), np.concatenate(columns))),
        (valid.size,) * 2,
    )
    labels = csgraph.connected_components(links, directed=False)[1].reshape(valid.shape)
    solved = gaps & np.isin(labels, labels[valid])
    result = np.where(valid[..., None], f, np.nan).astype(float)
    if solved.any():
        equations = (sparse.diags(np.ravel(links.sum(1))) - links).tocsr()[number[solved]]
        result[solved] = linalg.splu(equations[:, number[solved]].tocsc()).solve(
            -equations[:, number[valid]] @ result[valid]
        )
    return result, solved
