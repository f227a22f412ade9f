"""Times vorticity, Q and smoothing in CuPy, JAX and PyTorch, on data that is on the GPU already."""

import functools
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


def periodic_q(components, weights):
    def slope(f, axis):
        pairs = enumerate(weights, 1)
        return sum(w * (f.roll(-k, axis) - f.roll(k, axis)) for k, w in pairs)

    j = [[slope(f, axis) for axis in (2, 1, 0)] for f in components]
    return [-sum(j[c][d] * j[d][c] for c in range(3) for d in range(3)) / 2]


CENTRAL = {2: [1 / 2], 4: [2 / 3, -1 / 12], 8: [4 / 5, -1 / 5, 4 / 105, -1 / 280]}
layouts = {"planes": u, "tuples": u.permute(1, 2, 3, 0).contiguous().permute(3, 0, 1, 2)}
for order, weights in CENTRAL.items():
    right = [periodic_q(torch.from_numpy(corner), weights)[0].numpy()]
    for layout, values in layouts.items():
        fused = functools.partial(torch.compile(periodic_q, dynamic=False), values, weights)
        record(f"torch_q{order}_{layout}_ms", fused, right)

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
