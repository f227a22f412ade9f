"""Arrays on the GPU give the bits of the same arrays on the host, which go through blocks."""

import eddyline
import numpy as np
import pytest
from Support import reference
from Support.arrays import SHAPE, SPACING, arranged, random_flow, scattered

pytestmark = [pytest.mark.gpu, pytest.mark.filterwarnings("ignore::eddyline.RunWarning")]


def mirrored(cupy, values):
    """On the GPU, with the same strides."""
    room = values
    while room.base is not None:
        room = room.base
    memory = cupy.asarray(room.ravel("K")).data + (values.ctypes.data - room.ctypes.data)
    return cupy.ndarray(values.shape, values.dtype, memory, values.strides)


def assert_same_bits(cupy, apply, arrays, axes, geometry=None, **keywords):
    """The tests of test_grid.py hold the host's results to NumPy."""
    geometry = geometry or {"spacing": SPACING}
    expected = apply(eddyline.Grid(arrays, axes, **geometry), device="GPU", **keywords)
    counts = {key: eddyline.last_report()[key] for key in ("valid_samples", "degenerate_samples")}
    given = {name: mirrored(cupy, values) for name, values in arrays.items()}
    results = apply(eddyline.Grid(given, axes, **geometry), **keywords)
    assert {key: eddyline.last_report()[key] for key in counts} == counts
    assert list(results) == list(expected)
    for name, values in results.items():
        np.testing.assert_array_equal(values.get(), expected[name], name)
    return eddyline.last_report()


def random_job(random, components):
    """The arrays, axes and geometry of a grid, and the keywords that all derivatives have."""
    shape = random.integers(9, [80, 45, 30])
    if random.random() < 0.25:
        shape[random.integers(3)] = random.integers(1, 4) if components != 2 else 1
    elif components == 2:
        shape[random.integers(3)] = 1
    values = random.normal(size=(*shape, components)).astype(random.choice(["f4", "f4", "f8"]))
    spoilt = random.random(values.shape) < random.choice([0, 0, 0.001, 0.1])
    values[spoilt] = random.choice([np.nan, np.inf, 9.96921e36])
    axes = "".join(random.permutation(list("xyzc")))
    arrays = {"u": scattered(arranged(values, axes), random)}
    keywords = {
        "order": int(random.choice([2, 2, 4, 6, 8])),
        "edge_order": int(random.integers(1, 3)),
        "periodic": (random.random(3) < 0.4) & (shape > 8),
        "periodic_ends_coincide": random.random() < 0.3,
        "use_fill_value": random.random() < 0.3,
    }
    if random.random() < 0.3:
        arrays["fluid"] = scattered(arranged(random.random(shape) > 0.2, axes), random)
        keywords["mask_array"] = "fluid"
    geometries = [
        {"spacing": SPACING},
        {"spacing": SPACING, "direction": np.linalg.qr(random.normal(size=(3, 3)))[0]},
        {"coordinates": [np.cumsum(random.random(n) + 0.5) for n in shape]},
    ]
    geometry = geometries[random.integers(3) if components != 2 else random.choice([0, 2])]
    if "coordinates" in geometry:
        keywords["periodic_ends_coincide"] = True
    return (arrays, axes, geometry), keywords


@pytest.mark.parametrize("seed", range(90))
def test_vortex_quantities(cupy, seed):
    random = np.random.default_rng(seed)
    grid, keywords = random_job(random, 2 if seed % 9 == 8 else 3)
    everywhere = [name for name in reference.QUANTITIES if name != "Normal Vorticity"]
    quantities = [everywhere, ["Vorticity", "Q Criterion"], ["Lambda2"], ["Omega"]]
    assert_same_bits(cupy, eddyline.vortex, *grid, quantities=quantities[seed % 4], **keywords)


@pytest.mark.parametrize("seed", range(60))
def test_gradients(cupy, seed):
    random = np.random.default_rng(seed)
    grid, keywords = random_job(random, 1 + seed % 4)
    wanted = random.permutation([True, random.random() < 0.5, random.random() < 0.5])
    keywords |= dict(zip(["compute_gradient", "compute_laplacian", "compute_magnitude"], wanted))
    assert_same_bits(cupy, eddyline.gradient, *grid, **keywords)


@pytest.mark.parametrize("seed", range(48))
def test_formulas(cupy, seed):
    random = np.random.default_rng(seed)
    grid, keywords = random_job(random, 3)
    crowded = "; ".join(f"_{n} = sin(u[0] + {n}) + u[{n % 3}]" for n in range(30))
    crowded += "; a = " + " + ".join(f"_{n}" for n in range(30))
    crowded += "; b = " + " * ".join(f"_{n}" for n in range(30))
    formulas = [
        "_J = grad(u); s = trace(_J @ _J); v = _J @ u",
        "a = u * x + y; b = where(u[1] > 0, z, sqrt(u[2]))",
        "a = grad(u[2]) * u[0]",
        "a = laplacian(u) - grad(u) @ u",
        "a = u - smooth(u, 1.5) + curl(u)",
        crowded,
    ]
    assert_same_bits(cupy, eddyline.calculator, *grid, expression=formulas[seed % 6], **keywords)


@pytest.mark.parametrize("seed", range(60))
def test_weighted_means(cupy, seed):
    random = np.random.default_rng(seed)
    grid, keywords = random_job(random, 1 + seed % 3)
    del keywords["order"], keywords["edge_order"]
    widths = {"kernel": "Box", "radius": random.integers(0, 20, 3)}
    if seed % 4 > 0:
        widths = {"sigma": random.choice([0, 0.5, 2, 7], 3)}
    assert_same_bits(cupy, eddyline.smooth, *grid, compute_residual=seed % 2, **widths, **keywords)


@pytest.mark.parametrize("seed", range(40))
def test_stacks_of_planes(cupy, seed):
    random = np.random.default_rng(seed)
    components, plane = random.integers(2, 4), random.choice(["xy", "xy", "xz", "yz"])
    axes = "".join(random.permutation(list(f"b{plane}c")))
    sizes = {"b": random.choice([2, 5, 40]), "c": components}
    u = random.normal(size=[sizes.get(axis) or random.integers(9, 80) for axis in axes])
    u[random.random(u.shape) < random.choice([0, 0.01])] = np.nan
    arrays = {"u": scattered(u.astype(random.choice(["f4", "f4", "f8"])), random)}
    lines = [np.cumsum(random.random(u.shape[axes.index(axis)]) + 0.5) for axis in plane]
    geometry = {"coordinates": lines} if seed % 3 == 1 else {"spacing": 0.5}
    grid, shared = (arrays, axes, geometry), {"periodic": seed % 3 == 0}
    order = int(random.choice([2, 2, 4, 8]))
    for apply, own in [
        (eddyline.vortex, {"quantities": "Normal Vorticity", "order": order}),
        (eddyline.vortex, {"order": order}),
        (eddyline.gradient, {"compute_laplacian": True, "order": order}),
        (eddyline.calculator, {"expression": "grad(u[0]) * x * y * z + u[1]", "order": order}),
        (eddyline.smooth, {"kernel": seed % 2}),
    ]:
        assert_same_bits(cupy, apply, *grid, **shared, **own)


@pytest.mark.parametrize("seed", range(12))
def test_curvilinear_grids(cupy, seed):
    random = np.random.default_rng(seed)
    shape = random.integers(5, 45, 3)
    points = (np.stack(np.indices(shape), -1) + random_flow(seed, shape) / 30).astype("f4")
    u = random_flow(seed + 1, shape, "f4")
    u[random.random(u.shape) < seed % 2 / 100] = np.nan
    if seed % 4 == 3:
        points[0] = points[0].mean((0, 1))  # A face that is collapsed needs the blocks.
    quantities = [["Vorticity", "Q Criterion"], ["Lambda2"], ["Liutex"]][seed % 3]
    geometry = {"points": scattered(points, random)}
    assert_same_bits(cupy, eddyline.vortex, {"u": u}, "xyzc", geometry, quantities=quantities)


@pytest.mark.parametrize(
    ("apply", "keywords"),
    [
        (eddyline.vortex, {"order": 8, "periodic": True}),
        (eddyline.vortex, {"quantities": ["Liutex"], "mask_array": "fluid"}),
        (eddyline.calculator, {"expression": "2 * trace(grad(u) @ grad(u)) + u"}),
        (eddyline.gradient, {"compute_laplacian": True, "order": 4}),
    ],
)
def test_derivatives_take_no_memory_for_blocks(cupy, apply, keywords):
    u = cupy.asarray(random_flow(0, (64, 64, 64), "f4"))
    apply(eddyline.Grid({"u": u, "fluid": u[..., 0] > -3}), **keywords)
    report = eddyline.last_report()
    assert (report["uploaded_bytes"], report["downloaded_bytes"]) == (0, 0)
    assert report["device_bytes"] < u.nbytes / 10


def test_components_in_arrays_of_their_own(cupy):
    u = random_flow(0, (40, 20, 12), "f4")
    assert_same_bits(cupy, eddyline.vortex, dict(zip("uvw", np.moveaxis(u, -1, 0).copy())), "xyz")


@pytest.mark.parametrize("seed", range(12))
def test_every_filter_takes_any_layout_on_the_gpu(cupy, seed):
    random = np.random.default_rng(seed)
    shape = (300, 1, 200) if seed % 4 == 3 else (50, 41, 37) if seed % 2 else SHAPE
    u = (100 * random_flow(seed, shape)).astype(["f4", "i2", "f8"][seed % 3])
    axes, marks = "".join(random.permutation(list("xyzc"))), random.random(shape) * 20
    arrays = {key: scattered(arranged(x, axes), random) for key, x in {"u": u, "m": marks}.items()}
    shared = {"mask_array": "m", "periodic": "x" * (seed % 5 == 0)}
    for apply, own in [
        (eddyline.vortex, {"order": 6, "memory_limit": seed % 2 * 3}),
        (eddyline.gradient, {"compute_laplacian": True}),
        (eddyline.smooth, {"kernel": seed % 3}),
        (eddyline.vortex_surface, {"pass_arrays": "m"}),
        (eddyline.vortex, {"walls": "No Slip"}),
        (eddyline.calculator, {"expression": "u / max(u[0])"}),
    ]:
        report = assert_same_bits(cupy, apply, arrays, axes, **shared, **own)
        assert (report["uploaded_bytes"], report["downloaded_bytes"]) == (0, 0)
    gaps = {"gap_array": "m", "gap_range": (19, 20)}
    assert_same_bits(cupy, eddyline.fill_gaps, arrays, axes, **shared, **gaps)


@pytest.mark.parametrize("seed", range(4))
def test_walls_spectra_bins_and_potentials_end_on_the_gpu(cupy, seed):
    random = np.random.default_rng(seed)
    shape, axes = (40, 1 + 20 * (seed % 2), 30), "".join(random.permutation(list("xyzc")))
    arrays = {"u": random_flow(seed, shape, "f4"), "m": random.random(shape) * 20}
    arrays = {key: scattered(arranged(x, axes), random) for key, x in arrays.items()}
    given = {name: mirrored(cupy, values) for name, values in arrays.items()}
    for apply, own in [
        (eddyline.wall, {"mask_array": "m"}),
        (eddyline.spectrum, {"periodic": "x"}),
        (eddyline.spectrum, {"axes": "z", "average_axes": "y"}),
        (eddyline.average, {"bin_by": ["u_X", "m"], "bins": 9, "arrays": "u"}),
        (eddyline.calculator, {"expression": "potential(u)", "mask_array": "m"}),
    ]:
        expected = apply(eddyline.Grid(arrays, axes), device="CPU", **own)
        results = apply(eddyline.Grid(given, axes), **own)
        assert list(results) == list(expected)
        for name, values in expected.items():
            scale = 1e-5 * np.nanmax(abs(values))
            np.testing.assert_allclose(results[name].get(), values, atol=scale, err_msg=name)


def test_a_surface_in_passes_ends_on_the_gpu(cupy):
    arrays = {"u": random_flow(0, (70, 60, 50), "f4")}
    report = assert_same_bits(cupy, eddyline.vortex_surface, arrays, "zyxc", memory_limit=4)
    assert report["passes"] > 1
