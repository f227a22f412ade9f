"""Vorticity and Q as one would write them with an array library, and a clock."""

import statistics
import time

INNER = (slice(8, 24),) * 3  # Results are compared here.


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
