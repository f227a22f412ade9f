"""Times vorticity, Q and smoothing in CuPy, JAX and PyTorch, on data that is on the GPU already."""

import os
import statistics
import time

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import cupy  # noqa: E402
import jax  # noqa: E402
import numpy as np  # noqa: E402
import torch  # noqa: E402
from cupyx.scipy import ndimage  # noqa: E402
from scipy import ndimage as on_cpu  # noqa: E402

SHAPE = (3, 512, 512, 512)  # A plane for each component, which suits these libraries best.
INNER = (slice(8, 24),) * 3


def vorticity_and_q(u, gradient):
    j = [gradient(component)[::-1] for component in u]
    q = -sum(j[c][d] * j[d][c] for c in range(3) for d in range(3)) / 2
    return j[2][1] - j[1][2], j[0][2] - j[2][0], j[1][0] - j[0][1], q


def record(name, run, expected):
    """`expected` has a corner of each result, computed on the CPU."""
    times = []
    for _ in range(8):
        start = time.perf_counter()
        results = jax.block_until_ready(run())
        torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    for result, values in zip(results, expected, strict=True):
        np.testing.assert_allclose(result[INNER].tolist(), values[INNER], rtol=0, atol=1e-5)
    print("figure", name, statistics.median(times[1:]), flush=True)


u = torch.rand(SHAPE, device="cuda")
corner = u[:, :32, :32, :32].cpu().numpy().astype(float)
flow = vorticity_and_q(corner, np.gradient)
compiled = torch.compile(lambda u: vorticity_and_q(u, torch.gradient))
record("torch_ms", lambda: compiled(u), flow)

in_cupy = cupy.asarray(u)
record("cupy_ms", lambda: vorticity_and_q(in_cupy, cupy.gradient), flow)
record(
    "cupy_gaussian_ms",
    lambda: [ndimage.gaussian_filter(in_cupy[0], 2)],
    [on_cpu.gaussian_filter(corner[0], 2)],
)
record(
    "cupy_median_ms",
    lambda: [ndimage.median_filter(in_cupy[0], 3)],
    [on_cpu.median_filter(corner[0], 3)],
)

in_jax = jax.numpy.from_dlpack(u)
jitted = jax.jit(lambda u: vorticity_and_q(u, jax.numpy.gradient))
record("jax_ms", lambda: jitted(in_jax), flow)
