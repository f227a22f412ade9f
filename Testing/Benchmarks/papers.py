"""Times spectra, a joint PDF, no-slip walls and a potential, beside what people write by hand.

The argument is one of those four, or pyamg.
"""

import sys
import time

import eddyline
import numpy as np
import scipy.fft
import scipy.sparse
import scipy.sparse.linalg
from by_hand import record_median, waves

SIZE = 512


def velocity():
    u = np.stack([waves(z) for z in range(SIZE)])
    u += np.random.default_rng(0).random(u.shape, "f4")
    return u


def record_upload(name, values):
    import cupy
    import cupyx

    pinned, target = cupyx.empty_like_pinned(values), cupy.empty(values.shape, values.dtype)
    record_median(name, lambda: (target.set(pinned), cupy.cuda.Device().synchronize()), 5)


def time_spectrum():
    import cupy

    u, k = velocity(), np.fft.fftfreq(SIZE, 1 / SIZE)
    squares = k[:, None, None] ** 2 + k[:, None] ** 2 + k[: SIZE // 2 + 1] ** 2
    shells = np.floor(np.sqrt(squares) + 0.5).astype("i4").ravel()  # The peers are given these.

    def by_hand(library, transform, u, shells):
        energy = sum(library.abs(transform(u[..., c])) ** 2 for c in range(3))
        energy[..., 1:-1] *= 2
        return library.bincount(shells, energy.ravel())[1:] / (2 * SIZE**6)

    def ours(u, device):
        grid = eddyline.Grid({"u": u}, spacing=2 * np.pi / SIZE)
        return eddyline.spectrum(grid, periodic=True, device=device)["Energy"].ravel()[1:]

    on_gpu = cupy.asarray(u), cupy.asarray(shells)
    runs = {
        "scipy_spectrum_ms": lambda: by_hand(
            np, lambda f: scipy.fft.rfftn(f, workers=-1), u, shells
        ),
        "cupy_spectrum_ms": lambda: by_hand(cupy, cupy.fft.rfftn, *on_gpu).get(),
        "spectrum_ms": lambda: ours(u, "GPU"),
        "spectrum_cpu_ms": lambda: ours(u, "CPU"),
        "spectrum_device_ms": lambda: ours(on_gpu[0], "GPU").get(),
    }
    expected = runs["scipy_spectrum_ms"]()
    for name, run in runs.items():
        np.testing.assert_allclose(run(), expected, rtol=1e-3)
        record_median(name, run, 2 if name.startswith("scipy") else 5)
    record_upload("spectrum_upload_ms", u)


def time_pdf():
    u = velocity()
    u[..., 1] **= 5  # Most samples then share a few bins, as those of Q and R do.
    start = time.perf_counter()
    expected = np.histogram2d(u[..., 1].ravel(), u[..., 0].ravel(), 200, density=True)[0]
    print("figure numpy_pdf_ms", 1e3 * (time.perf_counter() - start))

    def ours(device):
        keywords = {"bin_by": ["u_X", "u_Y"], "bins": 200, "periodic": True, "device": device}
        return eddyline.average(eddyline.Grid({"u": u}), **keywords)["PDF"][0]

    for name, device in (("pdf_ms", "GPU"), ("pdf_cpu_ms", "CPU")):
        np.testing.assert_allclose(ours(device), expected, atol=1e-4 * expected.max())
        record_median(name, lambda device=device: ours(device), 5)
    record_upload("pdf_upload_ms", u)


def between_balls(size, radius):
    """A mask with a solid ball in each cube of 32 samples."""
    x = (np.arange(size) % 32 - 15.3) ** 2
    return (x[:, None, None] + x[:, None] + x > radius**2).astype("u1")


def time_walls():
    u, mask = velocity(), between_balls(SIZE, 13)
    grid = eddyline.Grid({"u": u, "mask": mask})

    def ours(walls, device):
        return eddyline.vortex(grid, mask_array="mask", walls=walls, device=device)["Vorticity"]

    # The solid begins after x = 2 on this line.
    near = (u[15, 15, 1:4, 1] * [-1 / 3, -1, 0]).sum() - (u[15, 16, 2, 0] - u[15, 14, 2, 0]) / 2
    for device in ("GPU", "CPU"):
        np.testing.assert_allclose(ours("No Slip", device)[15, 15, 2, 2], near, rtol=1e-5)
        for name, walls in (("walls", "No Slip"), ("no_walls", "None")):
            record_median(f"{name}_{device.lower()}_ms", lambda w=walls, d=device: ours(w, d), 5)
    record_median("wall_surface_ms", lambda: eddyline.wall(grid, mask_array="mask"), 3)


class Poisson:
    """The gradient of a known scalar at 256^3, of which a tenth is masked."""

    def __init__(self):
        self.mask = between_balls(256, 9.2)
        self.valid = self.mask > 0
        z, y, x = np.indices(self.mask.shape, "f4") / 64 - 2
        self.v = np.stack([y * z + x, x * z, x * y - 2 * z], -1) / 64
        self.exact = (x * y * z + x * x / 2 - z * z)[self.valid]

    def equations(self):
        """The normal equations of the edges between valid samples."""
        numbers = np.cumsum(self.valid, dtype="i4").reshape(self.valid.shape) - 1
        ends, rises = [], []
        for axis in range(3):
            low, high = ((slice(None),) * axis + (s,) for s in (slice(-1), slice(1, None)))
            edges, v = self.valid[low] & self.valid[high], self.v[..., 2 - axis]
            ends.append(np.stack([numbers[low][edges], numbers[high][edges]], -1))
            rises.append((v[low] + v[high])[edges] / 2)
        ends = np.concatenate(ends).ravel()
        signs, starts = np.tile([-1.0, 1.0], len(ends) // 2), np.arange(0, len(ends) + 1, 2, "i4")
        differences = scipy.sparse.csr_matrix((signs, ends, starts))
        return (differences.T @ differences).tocsr(), differences.T @ np.concatenate(rises)

    def check(self, found):
        assert np.ptp(found - self.exact) < 1e-4 * np.ptp(self.exact)

    def time_peer(self, name, solve):
        """The matrix is given."""
        matrix, source = self.equations()
        start = time.perf_counter()
        found = solve(matrix, source)
        print("figure", name, 1e3 * (time.perf_counter() - start))
        self.check(found)


def time_potential():
    problem = Poisson()
    grid = eddyline.Grid({"v": problem.v, "mask": problem.mask})

    def ours(device):
        return eddyline.calculator(
            grid, expression="potential(v)", mask_array="mask", device=device
        )

    for name, device in (("potential_ms", "GPU"), ("potential_cpu_ms", "CPU")):
        problem.check(ours(device)["Result"][problem.valid])
        record_median(name, lambda device=device: ours(device), 2)

    k = 2 - 2 * np.cos(np.pi * np.arange(256, dtype="f4") / 256)
    eigenvalues = np.maximum(k[:, None, None] + k[:, None] + k, k[1])

    def solve_without_mask(residual):
        whole = np.zeros(problem.valid.shape, "f4")
        whole[problem.valid] = residual
        modes = scipy.fft.dctn(whole, workers=-1, overwrite_x=True) / eigenvalues
        return scipy.fft.idctn(modes, workers=-1, overwrite_x=True)[problem.valid]

    def with_cosines(matrix, source):
        preconditioner = scipy.sparse.linalg.LinearOperator(matrix.shape, solve_without_mask)
        return scipy.sparse.linalg.cg(matrix, source, rtol=1e-6, M=preconditioner)[0]

    problem.time_peer("scipy_potential_ms", with_cosines)


def time_pyamg():
    import pyamg

    def solve(matrix, source):
        return pyamg.smoothed_aggregation_solver(matrix).solve(source, tol=1e-6, accel="cg")

    Poisson().time_peer("pyamg_potential_ms", solve)


if __name__ == "__main__":
    globals()["time_" + sys.argv[1]]()
