"""Vorticity and Q as one would write them with an array library, a flow, and a clock."""

import statistics
import time

import numpy as np

INNER = (slice(8, 24),) * 3  # Results are compared here.
_SINE = np.sin(np.arange(1024) * np.pi / 512).astype("f4")


def vorticity_and_q(u, gradient):
    j = [gradient(component)[::-1] for component in u]
    q = -sum(j[c][d] * j[d][c] for c in range(3) for d in range(3)) / 2
    return j[2][1] - j[1][2], j[0][2] - j[2][0], j[1][0] - j[0][1], q


def record_median(name, run, count):
    times = []
    for _ in range(count + 1):
        start = time.perf_counter()
        run()
        times.append(1e3 * (time.perf_counter() - start))
    print("figure", name, statistics.median(times[1:]), flush=True)


def waves(z):
    """A plane of the velocity that makeWaves() in Images.h has."""
    at = (np.arange(512), np.arange(512)[:, None], z)
    parts = []
    for c in range(3):
        a, b, d = at[c:] + at[:c]
        first, second = 2 * a + 11 * b - 5 * d + 300 * c, -4 * a + 6 * b + 14 * d + 170 * c
        parts.append(_SINE[first & 1023] + _SINE[second & 1023])
    return np.stack(parts, -1)
