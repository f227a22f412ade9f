"""Times numexpr on a formula, and an FTLE in Numba, both on all cores."""

import os
import time

import numba
import numexpr
import numpy as np
from by_hand import INNER, record_median

FORMULA = "sqrt(a*a + b*b + c*c) * (a - b) / (a + b + c + 1) + (a*b - c) * (b*c - a) - a*c"
SIZE = 256  # A power of two, so that wrapping costs nothing.
compiled = numba.njit(fastmath=True, error_model="numpy", inline="always")
in_parallel = numba.njit(fastmath=True, error_model="numpy", parallel=True)


@compiled
def velocity(u, x, y, z):
    i, j, k = int(np.floor(x)), int(np.floor(y)), int(np.floor(z))
    a, b, c = np.float32(x - i), np.float32(y - j), np.float32(z - k)
    one, last = np.float32(1), SIZE - 1
    vx = vy = vz = np.float32(0)
    for corner in range(8):
        di, dj, dk = corner & 1, corner >> 1 & 1, corner >> 2
        weight = (a if di else one - a) * (b if dj else one - b) * (c if dk else one - c)
        at = np.uint64(
            3 * ((((k + dk) & last) * SIZE + ((j + dj) & last)) * SIZE + ((i + di) & last))
        )
        vx += weight * u[at]
        vy += weight * u[at + np.uint64(1)]
        vz += weight * u[at + np.uint64(2)]
    return vx, vy, vz


@in_parallel
def trace(u, h, steps, ways):
    """In samples."""
    for row in numba.prange(SIZE * SIZE):
        k, j = row // SIZE, row % SIZE
        for i in range(SIZE):
            x, y, z = float(i), float(j), float(k)
            for _ in range(steps):
                a = velocity(u, x, y, z)
                b = velocity(u, x + h / 2 * a[0], y + h / 2 * a[1], z + h / 2 * a[2])
                c = velocity(u, x + h / 2 * b[0], y + h / 2 * b[1], z + h / 2 * b[2])
                d = velocity(u, x + h * c[0], y + h * c[1], z + h * c[2])
                x += h / 6 * (a[0] + 2 * (b[0] + c[0]) + d[0])
                y += h / 6 * (a[1] + 2 * (b[1] + c[1]) + d[1])
                z += h / 6 * (a[2] + 2 * (b[2] + c[2]) + d[2])
            ways[k, j, i, 0], ways[k, j, i, 1], ways[k, j, i, 2] = x - i, y - j, z - k


def time_formula():
    numexpr.set_num_threads(len(os.sched_getaffinity(0)))
    arrays = dict(zip("abc", np.random.default_rng(0).random((3, 512, 512, 512), "f4")))
    out = np.empty_like(arrays["a"])
    record_median("numexpr_ms", lambda: numexpr.evaluate(FORMULA, arrays, out=out), 5)
    corner = {name: values[INNER] for name, values in arrays.items()}
    np.testing.assert_allclose(out[INNER], eval(FORMULA, {"sqrt": np.sqrt, **corner}), atol=1e-5)


def time_particles():
    """Only the tracing is timed, and not the exponent."""
    z, y, x = np.meshgrid(
        *[np.arange(SIZE, dtype="f4") * np.float32(2 * np.pi / SIZE)] * 3, indexing="ij"
    )
    parts = (
        3**0.5 * np.sin(z) + np.cos(y),
        2**0.5 * np.sin(x) + 3**0.5 * np.cos(z),
        np.sin(y) + 2**0.5 * np.cos(x),
    )
    u, ways, h = (
        np.stack(parts, -1).astype("f4").ravel(),
        np.empty((*x.shape, 3), "f4"),
        0.01 * SIZE / (2 * np.pi),
    )
    trace(u, h, 1, ways)
    start = time.perf_counter()
    trace(u, h, 100, ways)
    print("figure numba_ms", 1e3 * (time.perf_counter() - start))

    at = np.outer([7, 3, 1], np.arange(SIZE))
    slopes = [
        ways[tuple((at + step) % SIZE)] - ways[tuple((at - step) % SIZE)]
        for step in np.eye(3, dtype=int)[::-1, :, None]
    ]
    stretch = np.linalg.svd(np.eye(3) + np.stack(slopes, -1) / 2, compute_uv=False)[:, 0]
    print("figure numba_check", np.log(stretch).sum())


time_formula()
time_particles()
