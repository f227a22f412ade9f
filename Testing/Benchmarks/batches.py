"""Times the vorticity of batches of planes, beside the tools that people use for them.

The argument is torch, numpy, metpy, or a number of days to go through with dask.
"""

import resource
import sys
import time

import eddyline
import numpy as np
from by_hand import record_median

RADIUS = 6371008.8


def spin(data, **keywords):
    return eddyline.vortex(data, quantities="Normal Vorticity", **keywords)["Normal Vorticity"]


def by_hand(u, gradient):
    return gradient(u[:, 1], 2) - gradient(u[:, 0], 1)


def numpys(u):
    return by_hand(u, lambda f, axis: np.gradient(f, axis=axis, edge_order=2))


def time_numpy():
    u = np.random.default_rng(0).random((256, 2, 64, 64), "f4")
    grid = eddyline.Grid({"u": u}, "bcyx")
    np.testing.assert_allclose(spin(grid, device="CPU"), numpys(u), atol=1e-5)
    record_median("numpy_batch_ms", lambda: numpys(u), 51)
    record_median("cpu_batch_ms", lambda: spin(grid, device="CPU"), 51)


def time_torch():
    import torch

    u = torch.rand((256, 2, 256, 256), device="cuda")
    grid, expected = eddyline.Grid({"u": u}, "bcyx"), numpys(u[-3:].cpu().numpy())

    def slope(f, axis):
        first, inner, last = f.narrow(axis, 0, 3), f.shape[axis] - 2, f.narrow(axis, -3, 3)
        (a, b, c), (d, e, g) = first.split(1, axis), last.split(1, axis)
        middle = f.narrow(axis, 2, inner) - f.narrow(axis, 0, inner)
        return torch.cat([4 * b - 3 * a - c, middle, d - 4 * e + 3 * g], axis) / 2

    forms = {
        "slices": slope,
        "gradient": lambda f, axis: torch.gradient(f, dim=axis, edge_order=2)[0],
    }
    runs = {"device_batch_ms": lambda: spin(grid)}
    for name, form in forms.items():
        fused = torch.compile(lambda u, form=form: by_hand(u, form), dynamic=False)
        runs[f"torch_batch_{name}_ms"] = lambda fused=fused: fused(u)
    for name, run in runs.items():
        np.testing.assert_allclose(run()[-3:].cpu().numpy(), expected, atol=1e-5)
        record_median(name, lambda run=run: (run(), torch.cuda.synchronize()), 101)


def winds(strengths):
    """A solid rotation of the globe for each day, and the vorticity of one of strength 1."""
    import xarray

    lon, lat = np.arange(0, 360, 0.25), np.arange(-89.875, 90, 0.25)
    u = strengths[:, None, None] * (np.cos(np.radians(lat))[:, None] + 0 * lon).astype("f4")
    dimensions, speed = ("time", "lat", "lon"), {"units": "m/s"}
    data = xarray.Dataset(
        {"u": (dimensions, u, speed), "v": (dimensions, 0 * u, speed)},
        {
            "lon": ("lon", lon, {"units": "degrees_east"}),
            "lat": ("lat", lat, {"units": "degrees_north"}),
        },
    )
    return data, 2 * np.sin(np.radians(lat)) / RADIUS


def check(line, expected):
    np.testing.assert_allclose(line, expected, rtol=0, atol=1e-3 * np.abs(expected).max())


def time_metpy():
    """MetPy gets its spacings and map factors once, and then some days at a time."""
    from metpy import calc
    from metpy.units import units

    data, expected = winds(np.linspace(2, 1, 365, dtype="f4"))
    check(spin(data, device="CPU")[-1, :, 7], expected)
    record_median("cpu_year_ms", lambda: spin(data, device="CPU"), 3)

    u, v = (units.Quantity(data[name].values, "m/s") for name in "uv")
    step = units.Quantity(np.float32(RADIUS * np.radians(0.25)), "m")
    scale = (1 / np.cos(np.radians(data["lat"].values))[:, None] + 0 * data["lon"].values).astype(
        "f4"
    )
    geometry = {
        "dx": step,
        "dy": step,
        "parallel_scale": scale,
        "meridional_scale": np.ones_like(scale),
    }
    for days in (1, 16):
        result, start = np.empty(u.shape, "f4"), time.perf_counter()
        for first in range(0, len(u), days):
            part = slice(first, first + days)
            result[part] = calc.vorticity(u[part], v[part], **geometry).magnitude
        print(f"figure metpy_year_{days}_ms", 1e3 * (time.perf_counter() - start))
        check(result[-1, 100:-100, 7], expected[100:-100])


def time_dask(days):
    import dask.array

    start = time.perf_counter()
    data, expected = winds(dask.array.linspace(0, 2, days, chunks=8, dtype="f4"))
    check(spin(data, device="CPU").mean("time").values[:, 7], expected)
    print(f"figure dask_{days}_ms", 1e3 * (time.perf_counter() - start))
    print(f"figure dask_{days}_mib", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


case = sys.argv[1]
time_dask(int(case)) if case.isdigit() else globals()[f"time_{case}"]()
