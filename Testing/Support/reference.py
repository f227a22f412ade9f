"""The manual's formulas in NumPy. Weights come from Vandermonde systems, and roots from LAPACK."""

import math

import numpy as np


def window(below, above, order, edge_order, degree):
    shorter, longer = sorted((below, above))
    m, e = min(shorter, order // 2), min(edge_order, order)
    if 2 * m >= e:
        return m, m
    far = min(e - m, longer) if degree == 1 else min(e + 1 - m, longer, 8)
    return (m, far) if below < above else (far, m)


def derivative(f, x, axis, valid=None, order=2, edge_order=2, degree=1):
    """Of f[x, y, z, ...] along one axis, at coordinates x."""
    f = np.moveaxis(np.asarray(f, float), axis, 0)
    valid = np.moveaxis(
        np.ones(np.moveaxis(f, 0, axis).shape[:3], bool) if valid is None else valid, axis, 0
    )
    below, above = np.zeros(valid.shape, int), np.zeros(valid.shape, int)
    for i in range(1, len(x)):
        below[i] = np.minimum(below[i - 1] + 1, 9) * valid[i - 1]
        above[-1 - i] = np.minimum(above[-i] + 1, 9) * valid[-i]

    result = np.full(f.shape, np.nan)
    for i in range(len(x)):
        for runs in set(zip(below[i][valid[i]], above[i][valid[i]])):
            chosen = valid[i] & (below[i] == runs[0]) & (above[i] == runs[1])
            left, right = window(*runs, order, edge_order, degree)
            if left + right < degree:
                result[i][chosen] = np.nan if len(x) > degree else 0
                continue
            offsets = np.asarray(x[i - left : i + right + 1], float) - x[i]
            unit = np.abs(offsets).max() / 2
            moments = np.eye(len(offsets))[degree] * math.factorial(degree) / unit**degree
            weights = np.linalg.solve(np.vander(offsets / unit, increasing=True).T, moments)
            near = f[i - left : i + right + 1][:, chosen] - f[i][chosen]
            result[i][chosen] = np.tensordot(weights, near, 1)
    return np.moveaxis(result, 0, axis)


def gradient(f, coordinates, **rule):
    """With component 3c + d for d(f_c)/d(x_d)."""
    parts = [derivative(f, x, axis, **rule) for axis, x in enumerate(coordinates)]
    return np.stack(parts, -1).reshape(*f.shape[:3], -1)


def laplacian(f, coordinates, **rule):
    return sum(derivative(f, x, axis, degree=2, **rule) for axis, x in enumerate(coordinates))


def indices(f, spacing=(1, 1, 1)):
    return [np.arange(n) * h for n, h in zip(f.shape, spacing)]


def quantities(u, j, plane=(0, 1)):
    """All vortex quantities of velocities u[..., c] with gradients j[..., c, d]."""
    transposed = np.swapaxes(j, -1, -2)
    s, w = (j + transposed) / 2, (j - transposed) / 2
    curl = 2 * np.stack([w[..., 2, 1], w[..., 0, 2], w[..., 1, 0]], -1)
    size = np.linalg.norm(curl, axis=-1)
    helicity = np.sum(u * curl, -1)
    lengths = size * np.linalg.norm(u, axis=-1)

    def trace(m):
        return np.trace(m, axis1=-2, axis2=-1)

    q = -trace(j @ j) / 2
    traceless = j - trace(j)[..., None, None] / 3 * np.eye(3)
    roots, vectors = np.linalg.eig(j)
    swirl = roots.imag.max(-1)
    real = np.argmin(np.abs(roots.imag), -1)
    axis = np.take_along_axis(vectors, real[..., None, None], -1)[..., 0].real
    along = np.sum(axis * curl, -1)
    strength = np.abs(along) - np.sqrt(np.maximum(along**2 - 4 * swirl**2, 0))
    a, b = plane
    return {
        "Gradient": j.reshape(*j.shape[:-2], 9),
        "Divergence": trace(j),
        "Vorticity": curl,
        "Vorticity Magnitude": size,
        "Enstrophy": size**2 / 2,
        "Helicity": helicity,
        "Normalized Helicity": helicity / np.where(lengths > 0, lengths, 1),
        "Strain Rate": np.sqrt(2 * np.sum(s * s, (-1, -2))),
        "Q Criterion": q,
        "Second Invariant": q + trace(j) ** 2 / 2,
        "Delta Criterion": (-trace(traceless @ traceless) / 6) ** 3
        + (np.linalg.det(traceless) / 2) ** 2,
        "Lambda2": np.linalg.eigvalsh(s @ s + w @ w)[..., 1],
        "Swirling Strength": swirl,
        "Liutex": axis * (np.sign(along) * strength * (swirl > 0))[..., None],
        "Okubo-Weiss": (j[..., a, a] - j[..., b, b]) ** 2
        + (j[..., b, a] + j[..., a, b]) ** 2
        - (j[..., b, a] - j[..., a, b]) ** 2,
        "Liutex Magnitude": strength * (swirl > 0),
        "Third Invariant": -np.linalg.det(j),
        "Normal Vorticity": curl[..., 3 - a - b],
    }


QUANTITIES = list(quantities(np.zeros((1, 3)), np.zeros((1, 3, 3))))
# Those that depend on more than one sample's gradient have their references in test_piv.py.
VOLUME_QUANTITIES = [*QUANTITIES[:-1], "Omega", QUANTITIES[-1]]  # In the engine's order.
ALL_QUANTITIES = [*VOLUME_QUANTITIES, "Gamma1", "Gamma2"]
