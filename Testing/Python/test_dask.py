"""Dask's arrays give dask's arrays, with the bits of the same values in memory."""

import collections
import threading

import eddyline
import numpy as np
import pytest
from Support.arrays import assert_near

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
xarray = pytest.importorskip("xarray")
pytestmark = pytest.mark.filterwarnings("ignore::eddyline.RunWarning")
JOBS = [
    (eddyline.vortex, {"quantities": ["Vorticity", "Lambda2"], "order": 6, "edge_order": 4}),
    (eddyline.vortex, {"staggering": "Upper Faces", "order": 4}),
    (eddyline.vortex, {"quantities": ["Omega"]}),
    (eddyline.gradient, {"compute_laplacian": True}),
    (eddyline.smooth, {"sigma": 1.1}),
    (eddyline.smooth, {"kernel": "Median"}),
    (
        eddyline.calculator,
        {"expression": "a = div(smooth(u, 0.5) * y) + shift(u[0] * x, 2, 1, 0); b = z * u"},
    ),
    (eddyline.fill_gaps, {}),
    (eddyline.average, {"axes": "x"}),
    (eddyline.ftle, {"integration_time": 0.1, "refinement": 2}),
    (eddyline.vortex_surface, {}),
    (eddyline.vortex_table, {"compute_labels": True}),
    (eddyline.vortex, {"walls": "No Slip", "order": 4}),
    (eddyline.calculator, {"expression": "a = u / max(u[0]); b = laplacian(no_slip(u))"}),
    (eddyline.wall, {}),
]


class Counted:
    """An array that counts how often each of its parts is read."""

    def __init__(self, values):
        self.values, self.reads, self.lock = values, collections.Counter(), threading.Lock()
        self.shape, self.dtype, self.ndim = values.shape, values.dtype, values.ndim

    def __getitem__(self, index):
        with self.lock:
            self.reads[str(index)] += 1
        return self.values[index]

    def lazy(self, chunks):
        return da.from_array(self, chunks, name=False, meta=np.empty((0,) * self.ndim, self.dtype))


@pytest.mark.parametrize("seed", range(4 * len(JOBS)))
def test_chunks_change_no_bit_and_are_read_once(device, seed):
    random = np.random.default_rng(seed)
    apply, keywords = JOBS[seed % len(JOBS)]
    axes = random.choice(["byxc", "czyx", "bczyx", "ybxc"])
    sizes = {"b": 3, "c": 3, "x": 36, "y": random.integers(20, 30), "z": random.integers(3, 16)}
    u = random.normal(size=[sizes[axis] for axis in axes]).astype(random.choice(["f4", "f8"]))
    u[random.random(u.shape) < 0.003] = np.nan
    fluid = random.random([sizes[axis] for axis in axes if axis in "xyz"]) > 0.03
    lines = [
        np.cumsum(random.uniform(0.5, 1.5, sizes[axis] if axis in axes else 1)) for axis in "xyz"
    ]
    geometry = [{"coordinates": lines}, {"spacing": (10, 0.7, 0.3), "origin": 0.1}][
        random.random() < 0.7
    ]
    keywords = {
        **keywords,
        "mask_array": "fluid",
        "periodic": random.random(3) < 0.4,
        "device": device,
    }
    keywords["coordinates"] = random.choice(["Cartesian", "Cartesian", "Longitude Latitude"])
    expected = apply(eddyline.Grid({"u": u, "fluid": fluid}, axes, **geometry), **keywords)

    source = Counted(u)
    chunks = [int(random.integers(max(n // 4, 1), n + 1)) for n in u.shape]
    lazy = apply(
        eddyline.Grid({"u": source.lazy(chunks), "fluid": fluid}, axes, **geometry), **keywords
    )
    assert all(isinstance(values, da.Array) for values in lazy.values())
    assert not source.reads
    ours = lazy.compute()
    assert set(source.reads.values()) == {1}
    assert list(ours) == list(expected)
    for name, values in {**expected, **vars(expected)}.items():
        if not name.startswith("_") and values is not None and name != "coordinates":
            np.testing.assert_equal({**ours, **vars(ours)}[name], values, name)
    for name in set(ours) & {"Vorticity", "Gradient", "FTLE", "u Mean", "Vortex Id"}:
        assert (lazy[name].dtype, lazy[name].shape) == (
            ours[name].dtype,
            ours[name].shape,
        ) or np.isnan(lazy[name].shape[0])


def test_chunks_in_space_stay_apart():
    f = da.random.default_rng(0).random((40, 40, 40), chunks=10)
    assert (
        eddyline.gradient(eddyline.Grid({"f": f}), periodic=True)["Gradient"].chunks[:3] == f.chunks
    )
    assert eddyline.fill_gaps(eddyline.Grid({"f": f}))["Filled"].numblocks == (1, 1, 1)


def currents(u):
    lines = {"lat": np.arange(20.0, 44), "lon": np.arange(30.0), "time": np.arange(12.0)}
    return xarray.Dataset(
        {"u": (("time", "lat", "lon"), u), "v": (("time", "lat", "lon"), 2 * u)}, lines
    )


def test_a_series_is_gone_through_chunk_by_chunk():
    source = Counted(np.random.default_rng(0).normal(size=(12, 24, 30)))
    data = currents(source.lazy((5, 12, 30)))
    mean = eddyline.average(data, arrays="u", over_time=True)
    turned = eddyline.ftle(data, integration_time=7)
    assert not source.reads
    assert_near(mean["u Mean"].values, source.values.mean(0))
    assert set(source.reads.values()) == {1}
    xarray.testing.assert_identical(
        turned.compute(), eddyline.ftle(currents(source.values), integration_time=7)
    )


def test_a_cluster_of_processes():
    distributed = pytest.importorskip("distributed")
    u = np.random.default_rng(0).normal(size=(12, 24, 30))
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster):
        data = currents(da.from_array(u, (5, 12, 15))).persist()
        spin = eddyline.vortex(eddyline.smooth(data), quantities="Normal Vorticity").compute()
        mean = eddyline.average(data, arrays="u", over_time=True).compute()
        rows = eddyline.vortex_table(data).to_pandas()
    xarray.testing.assert_identical(
        spin, eddyline.vortex(eddyline.smooth(currents(u)), quantities="Normal Vorticity")
    )
    assert_near(mean["u Mean"].values, u.mean(0))
    assert rows.equals(eddyline.vortex_table(currents(u)).to_pandas())
