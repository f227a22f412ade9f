"""Times the Python package on CuPy's arrays, on a tiny grid, and as it is imported."""

import time

import numpy as np
from by_hand import INNER, record_median, vorticity_and_q

start = time.perf_counter()
from eddyline import Grid, vortex  # noqa: E402

print("figure import_s", time.perf_counter() - start)
import cupy  # noqa: E402


def time_vortex(name, arrays, count=21, **keywords):
    """The whole call, from the making of the grid to finished results."""

    def run():
        return vortex(Grid(arrays), **keywords)

    record_median(name, run, count)
    results = run()
    ours = [*(results["Vorticity"][..., c] for c in range(3)), results["Q Criterion"]]
    corner = (slice(8, 15),) * 3 if len(ours[0]) == 16 else INNER
    for values, right in zip(ours, expected, strict=True):
        np.testing.assert_allclose(values[corner].tolist(), right[corner], rtol=0, atol=1e-5)


def copy():
    target.data.copy_from_device_async(source.data, source.nbytes)
    target.device.synchronize()


u = cupy.random.default_rng(0).random((512, 512, 512, 3), cupy.float32)
expected = vorticity_and_q(np.moveaxis(u[:32, :32, :32].get(), -1, 0).astype(float), np.gradient)
source, target = (cupy.empty(14 * 512**3, "u1") for _ in range(2))  # 12 bytes in, and 16 out.
record_median("device_copy_ms", copy, 21)
time_vortex("in_place_ms", {"u": u})
time_vortex("in_place_parts_ms", {name: u[..., c].copy() for c, name in enumerate("uvw")})
time_vortex("in_place_fortran_ms", {"u": cupy.asfortranarray(u)})
tiny = u[:16, :16, :16].copy()
time_vortex("tiny_device_ms", {"u": tiny}, 201)
time_vortex("tiny_gpu_ms", {"u": tiny.get()}, 201)
time_vortex("tiny_cpu_ms", {"u": tiny.get()}, 201, device="CPU")
