"""Times whole calls on CuPy's arrays, each beside a device copy of its inputs and results.

Arguments choose the cases. A corner of each result is compared with the manual's formulas in NumPy.
"""

import functools
import sys
import warnings

import cupy
import numpy as np
from by_hand import record_median, waves
from eddyline import (
    Grid,
    RunWarning,
    average,
    calculator,
    gradient,
    smooth,
    vortex,
    vortex_surface,
    vortex_table,
)
from scipy import ndimage
from Support import reference

CORNER, TRUSTED = 20, 12  # The edge of what NumPy gets, and of the part whose windows lie in that.


def random(*shape):
    return cupy.random.default_rng(0).random(shape, cupy.float32)


def corner(array, edge=CORNER):
    """On the host, and with x first."""
    return np.swapaxes(array[:edge, :edge, :edge].get(), 0, 2).astype(float)


def check(result, expected, start=0):
    part = (slice(start, TRUSTED),) * 3
    scale = np.nanmax(np.abs(expected[part]))
    np.testing.assert_allclose(corner(result)[part], expected[part], rtol=0, atol=1e-3 * scale)


def timed(name, function, grid, **keywords):
    results = function(grid, **keywords)
    mesh = [getattr(results, key) for key in ("points", "cells") if hasattr(results, key)]
    arrays = [*grid.arrays.values(), *results.values(), *mesh, grid.points]
    size = sum(array.nbytes for array in arrays if array is not None) // 2
    source, target = cupy.empty(size, "u1"), cupy.empty(size, "u1")

    def copy():
        target.data.copy_from_device_async(source.data, size)
        target.device.synchronize()

    record_median(f"device_{name}_copy_ms", copy, 11)
    record_median(f"device_{name}_ms", lambda: function(grid, **keywords), 11)
    return results


def slopes(u, coordinates=None, **rule):
    near = corner(u)
    lines = [x[:CORNER] for x in coordinates] if coordinates else reference.indices(near)
    return reference.gradient(near, lines, **rule).reshape(*near.shape, 3)


def check_quantities(results, u, j, start=0):
    known = np.isfinite(j).all((-1, -2))
    expected = reference.quantities(corner(u), np.nan_to_num(j))
    for name, values in results.items():
        ours = corner(values)
        expected[name][~known] = ours[~known]
        check(values, expected[name], start)


def periodic():
    u = random(512, 512, 512, 3)
    for order in (2, 4, 8):
        keywords = {"quantities": ["Q Criterion"], "periodic": True, "order": order}
        results = timed(f"q{order}", vortex, Grid({"u": u}), **keywords)
        check_quantities(results, u, slopes(u, order=order), start=4)


def scalars():
    f = random(512, 512, 512)
    grid, near = Grid({"f": f}), corner(f)
    check(timed("gradient", gradient, grid)["Gradient"], slopes(f))
    results = timed("laplacian", gradient, grid, compute_gradient=False, compute_laplacian=True)
    check(results["Laplacian"], reference.laplacian(near, reference.indices(near)))
    smoothed = timed("gaussian", smooth, grid, sigma=2)["Smoothed"]
    check(smoothed, ndimage.gaussian_filter(near, 2), start=8)


def channel():
    u, even = random(512, 512, 512, 3), np.arange(512) / 512
    lines = [even, np.tanh(np.linspace(-2, 2, 512)), even]
    results = timed("channel", vortex, Grid({"u": u}, coordinates=lines), periodic="xz")
    check_quantities(results, u, slopes(u, lines), start=1)


def plane():
    u = random(1, 8192, 8192, 2)
    results = timed("plane", vortex, Grid({"u": u}))
    j = slopes(u)
    check(results["Vorticity"][..., 2], j[..., 1, 0] - j[..., 0, 1])


def porous():
    u, fluid = random(512, 512, 512, 3), random(512, 512, 512) > 0.3
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RunWarning)  # Many samples lack a derivative.
        results = timed("porous", vortex, Grid({"u": u, "fluid": fluid}), mask_array="fluid")
    check_quantities(results, u, slopes(u, valid=corner(fluid) > 0))


def profile():
    u = random(512, 512, 512, 3)
    results = timed("profile", average, Grid({"u": u}), arrays="u", axes="xz", periodic="xz")
    expected = np.cov(u[:, 7].get().reshape(-1, 3).T, bias=True)
    np.testing.assert_allclose(results["u u Covariance"][0, 7, 0, 0].get(), expected[0, 0], 1e-6)


def criteria():
    u = random(512, 512, 512, 3)
    grid, j = Grid({"u": u}), slopes(u)
    for name in ("Lambda2", "Swirling Strength", "Liutex"):
        check_quantities(timed(name.split()[0].lower(), vortex, grid, quantities=[name]), u, j)
    strain = np.sum((j + np.swapaxes(j, -1, -2)) ** 2, (-1, -2)) / 4
    floor = 2e-3 * float(vortex(grid, quantities=["Q Criterion"])["Q Criterion"].max())
    whole = np.sum(j * j, (-1, -2))
    omega = timed("omega", vortex, grid, quantities=["Omega"])["Omega"]
    check(omega, (whole - strain) / (whole + floor))
    formula = "_J = grad(u); _S = (_J + transpose(_J)) / 2; dissipation = 3e-5 * trace(_S @ _S)"
    check(timed("dissipation", calculator, grid, expression=formula)["dissipation"], 3e-5 * strain)


def vortices():
    grid = Grid({"u": cupy.asarray(np.stack([waves(z) for z in range(512)]))})
    q = vortex(grid, quantities=["Q Criterion"])["Q Criterion"]
    surface = timed("surface", vortex_surface, grid)
    inside = q > surface.isovalue
    crossed = sum(int(cupy.diff(inside, axis=axis).sum()) for axis in range(3))
    np.testing.assert_allclose([float(inside.mean()), len(surface.points)], [0.05, crossed], 0.01)
    table = timed("table", vortex_table, grid)
    np.testing.assert_allclose(int(table["Samples"].sum()), int((q > table.isovalue).sum()), 1e-5)


def curvilinear():
    z, y, x = cupy.mgrid[:400, :400, :400].astype("f4")
    bent = x + 3 * cupy.sin(y / 20), y + 3 * cupy.sin(z / 20), z + 3 * cupy.sin(x / 20)
    u, points = random(400, 400, 400, 3), cupy.stack(bent, -1)
    grid, j = Grid({"u": u}, points=points), slopes(u) @ np.linalg.inv(slopes(points))
    run = functools.partial(timed, function=vortex, grid=grid)
    check_quantities(run("curved"), u, j)
    check_quantities(run("curved_lambda2", quantities=["Lambda2"]), u, j)


CASES = periodic, scalars, channel, plane, porous, profile, criteria, vortices, curvilinear
for case in CASES:
    if case.__name__ in sys.argv[1:] or len(sys.argv) == 1:
        case()
