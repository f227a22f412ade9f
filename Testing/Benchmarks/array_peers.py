"""Times vorticity, Q and smoothing in CuPy, JAX and PyTorch, on data that is on the GPU already."""

import os

from by_hand import INNER, record_median, vorticity_and_q

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import cupy  # noqa: E402
import jax  # noqa: E402
import numpy as np  # noqa: E402
import torch  # noqa: E402
from cupyx.scipy import ndimage  # noqa: E402
from scipy import ndimage as on_cpu  # noqa: E402

SHAPE = (3, 512, 512, 512)  # A plane for each component, which suits these libraries best.


def record(name, run, expected):
    """`expected` has a corner of each result, computed on the CPU."""
    record_median(name, lambda: (jax.block_until_ready(run()), torch.cuda.synchronize()), 7)
    for result, values in zip(run(), expected, strict=True):
        np.testing.assert_allclose(result[INNER].tolist(), values[INNER], rtol=0, atol=1e-5)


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
