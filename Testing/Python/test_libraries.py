"""Arrays of CuPy, PyTorch and JAX, on the host and on the GPU."""

import gc
import os

import eddyline
import numpy as np
import pytest
from scipy import ndimage
from Support import reference
from Support.arrays import SHAPE, SPACING, arranged, assert_near, random_flow

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture(
    params=["torch cpu", "jax cpu"]
    + [pytest.param(f"{name} cuda", marks=pytest.mark.gpu) for name in ("cupy", "torch", "jax")]
)
def convert(request):
    name, where = request.param.split()
    if where == "cuda":
        request.getfixturevalue("gpu")
    library = pytest.importorskip(name)
    return {
        "cupy": lambda values: library.asarray(values),
        "torch": lambda values: library.from_numpy(values).to(where),
        "jax": lambda values: library.device_put(values, library.devices(where)[0]),
    }[name]


def on_host(array):
    return array.get() if hasattr(array, "get") else np.array(array.tolist())


def gpu_of(array):
    kind, number = array.__dlpack_device__()
    return number if kind == 2 else None  # The host's memory has another kind if it is pinned.


def assert_like(result, given):
    assert (type(result), gpu_of(result)) == (type(given), gpu_of(given))


@pytest.mark.parametrize("axes", ["zyxc", "cxyz"])
def test_results_are_of_the_same_library_and_device(convert, axes):
    u, valid = random_flow(dtype="f4"), random_flow(1)[..., 0] > -1
    arrays = {"u": arranged(u, axes).copy(), "fluid": arranged(valid, axes).copy()}
    given = {name: convert(values) for name, values in arrays.items()}
    grid = eddyline.Grid(given, axes, spacing=SPACING)
    results = eddyline.gradient(grid, mask_array="fluid")
    surface = eddyline.vortex_surface(grid)
    del grid
    eddyline.release_memory()
    gc.collect()
    for result in (results["Gradient"], surface.points, surface.cells, surface["Normals"]):
        assert_like(result, given["u"])
    expected = reference.gradient(u, reference.indices(u, SPACING), valid=valid)
    assert_near(on_host(results["Gradient"]), arranged(expected, axes), 1e-6)
    in_numpy = eddyline.vortex_surface(eddyline.Grid(arrays, axes, spacing=SPACING))
    assert (
        on_host(surface.points)[on_host(surface.cells)] == in_numpy.points[in_numpy.cells]
    ).all()


@pytest.mark.filterwarnings("ignore::eddyline.RunWarning")
@pytest.mark.parametrize("axes", ["bcyx", "byxnc", "bzyxc"])
def test_a_batch_has_the_bits_of_numpys(convert, axes):
    sizes = {"b": 5, "n": 2, "c": 2, "x": 70, "y": 37, "z": 6}
    u = np.random.default_rng(0).normal(size=[sizes[axis] for axis in axes]).astype("f4")
    u[u > 3.3] = np.nan
    given, mine = eddyline.Grid({"u": convert(u)}, axes), eddyline.Grid({"u": u}, axes)
    for apply, keywords in [
        (eddyline.vortex, {"quantities": "Normal Vorticity"}),
        (eddyline.vortex, {"quantities": "Normal Vorticity", "periodic": True}),
        (eddyline.vortex, {"order": 4}),
        (eddyline.vortex, {"staggering": "Lower Faces"}),
        (eddyline.calculator, {"expression": "div(u) + z"}),
        (eddyline.smooth, {"sigma": 1}),
        (eddyline.vortex_table, {"compute_labels": True}),
    ]:
        results = apply(given, **keywords)
        where = {"device": eddyline.last_report()["backend"]}
        for name, expected in apply(mine, **keywords, **where).items():
            assert_like(results[name], given.arrays["u"])
            np.testing.assert_allclose(
                on_host(results[name]),
                expected,
                1e-6 * (apply is eddyline.vortex_table),
                1e-9,
                err_msg=name,
            )


def test_a_batch_without_gaps_is_smoothed(convert):
    f = np.random.default_rng(0).normal(size=(4, 40, 50)).astype("f4")
    ours = eddyline.smooth(eddyline.Grid({"f": convert(f)}, "byx"), periodic=True)["Smoothed"]
    assert_near(on_host(ours), ndimage.gaussian_filter(f, (0, 1, 1), mode="wrap"), 1e-6)


def test_a_tensor_without_memory_is_refused():
    torch = pytest.importorskip("torch")
    f = torch.ones(5, 5, requires_grad=True)
    (zeros,) = torch.autograd.grad(f.sgn().sum(), f)
    with pytest.raises(eddyline.Error, match="has a shape, but no memory"):
        eddyline.gradient(eddyline.Grid({"f": zeros}, "yx"))
    assert not eddyline.gradient(eddyline.Grid({"f": zeros.clone()}, "yx"))["Gradient"].any()


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="It lacks DLPack 1")
def test_a_read_only_array_comes_by_dlpack():
    class Foreign:
        values = np.broadcast_to(np.arange(5.0), (4, 5))
        __dlpack__, __dlpack_device__ = values.__dlpack__, values.__dlpack_device__

    assert (eddyline.gradient(eddyline.Grid({"f": Foreign()}, "yx"))["Gradient"][..., 0] == 1).all()


def test_a_curvilinear_grid(convert):
    points = (np.stack(np.indices(SHAPE), -1) + random_flow() / 30).astype("f4")
    given = convert(points[..., [1, 2, 0]].copy())
    grid = eddyline.Grid(
        {"u": given, "f": convert(points[..., 0].copy())}, "xyzc", points=convert(points)
    )
    curl = eddyline.vortex(grid, velocity="u")["Vorticity"]
    assert_near(on_host(curl), np.full(points.shape, -1.0), 1e-5)
    plane = eddyline.contour(grid, contour_by="f", isosurfaces=5.5)
    for result in (curl, plane.cells):  # PyTorch takes pinned host memory for a device of its own.
        assert type(result) is type(given)
        assert (result.__dlpack_device__()[0] == 2) == (given.__dlpack_device__()[0] == 2)
    assert_near(on_host(plane.points)[:, 0], np.full(SHAPE[1] * SHAPE[2], 5.5), 1e-6)


def test_an_empty_surface_and_complex_values(convert):
    grid = eddyline.Grid({"u": convert(np.ones((4, 4, 4, 3), "f4"))})
    assert tuple(eddyline.vortex_surface(grid).cells.shape) == (0, 3)
    with pytest.raises(eddyline.Error, match="complex64"):
        eddyline.Grid({"u": convert(np.ones((4, 4, 4), "c8"))})


def test_the_special_tensors_of_pytorch():
    torch = pytest.importorskip("torch")
    negated = (1j * torch.arange(4.0)).conj().imag
    assert eddyline.gradient(eddyline.Grid({"f": negated}, "x"))["Gradient"][0, 0] == -1
    with pytest.raises(eddyline.Error, match="detach"):
        eddyline.Grid({"f": torch.ones(4, requires_grad=True)}, "x")
    with pytest.raises(eddyline.Error, match="bfloat16"):
        eddyline.Grid({"f": torch.ones(4, dtype=torch.bfloat16)}, "x")


@pytest.mark.gpu
def test_the_callers_stream_is_waited_for_both_ways(gpu):
    torch = pytest.importorskip("torch")
    x = torch.arange(64.0, device="cuda").expand(64, 64, 64)
    f, copies = x.clone(), []
    grid = eddyline.Grid({"f": f})
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for slope in range(2, 6):
            torch.cuda._sleep(50_000_000)
            torch.mul(x, slope, out=f)
            copies.append(eddyline.gradient(grid)["Gradient"][..., 0].clone())
    other = eddyline.Grid({"f": -x})
    result, late = eddyline.gradient(grid)["Gradient"], torch.cuda.Stream()
    with torch.cuda.stream(late):  # It is released, and its memory reused, before this reads it.
        torch.cuda._sleep(200_000_000)
        copies.append(result[..., 0].clone())
    del result
    eddyline.gradient(other)
    torch.cuda.synchronize()
    assert [copy.unique().tolist() for copy in copies] == [[2], [3], [4], [5], [5]]


@pytest.mark.gpu
def test_what_cannot_run_on_the_gpu_is_refused(cupy):
    with pytest.raises(eddyline.Error, match="device is CPU, but the arrays are on a GPU"):
        eddyline.gradient(eddyline.Grid({"f": cupy.ones(4)}, "x"), device="CPU")
    with pytest.raises(eddyline.Error, match="float16. Convert it"):
        eddyline.Grid({"f": cupy.ones(4, "f2")}, "x")
    x = cupy.array([0.0, 1, 3])
    assert (
        eddyline.gradient(eddyline.Grid({"f": x * x}, "x", coordinates=[x]))["Gradient"][2, 0] == 6
    )
