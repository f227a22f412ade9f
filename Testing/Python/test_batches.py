"""Any other letter in `axes` is a batch dimension, whose entries are computed alone."""

import eddyline
import numpy as np
import pytest
from Support.arrays import assert_near, scattered

pytestmark = pytest.mark.filterwarnings("ignore::eddyline.RunWarning")
JOBS = [
    (eddyline.vortex, {"quantities": ["Vorticity", "Normal Vorticity", "Lambda2"], "order": 4}),
    (eddyline.vortex, {"quantities": ["Omega"]}),
    (eddyline.vortex, {"staggering": "Lower Faces"}),
    (eddyline.gradient, {"compute_laplacian": True}),
    (eddyline.smooth, {"sigma": 1.5}),
    (eddyline.smooth, {"kernel": "Median"}),
    (eddyline.smooth, {"preserve_slopes": True}),
    (eddyline.calculator, {"expression": "div(smooth(u, 1)) + x * y * z + shift(u[0], 1, 1, 1)"}),
    (eddyline.fill_gaps, {}),
    (eddyline.average, {"axes": "x"}),
    (eddyline.ftle, {"integration_time": 0.1}),
    (eddyline.vortex, {"walls": "No Slip"}),
    (eddyline.calculator, {"expression": "u / max(u[0])"}),
]


def rotations():
    y, x = np.indices((8, 8), float)
    return np.arange(1.0, 4)[:, None, None, None] * np.stack([-y, x])


def test_a_batch_of_planes(device):
    grid = eddyline.Grid({"u": rotations()}, "bcyx")
    ours = eddyline.vortex(grid, quantities="normal vorticity", device=device)["Normal Vorticity"]
    assert_near(ours, np.broadcast_to(np.array([2.0, 4, 6])[:, None, None], (3, 8, 8)))
    assert eddyline.last_report()["samples"] == 3 * 64


@pytest.mark.parametrize("seed", range(4 * len(JOBS)))
def test_each_entry_has_the_bits_of_a_call_of_its_own(device, seed):
    random = np.random.default_rng(seed)
    apply, keywords = JOBS[seed % len(JOBS)]
    space = random.choice(["xy", "xz", "yz", "xyz", "xy"])
    batch = random.choice(["b", "bn"])
    axes = "".join(random.permutation([*space, *batch, "c"]))
    sizes = {"c": 3, "b": 3, "n": 2, **{axis: random.integers(5, 20) for axis in space}}
    u = random.normal(size=[sizes[axis] for axis in axes]).astype(random.choice(["f4", "f8"]))
    u[random.random(u.shape) < 0.01] = np.nan
    u = scattered(u, random) if seed % 2 else u
    fluid = random.random([sizes[axis] for axis in axes if axis in space]) > 0.05
    lines = [10 + np.cumsum(random.uniform(0.5, 1.5, sizes.get(axis, 1))) for axis in "xyz"]
    geometry = (
        {"coordinates": lines} if random.random() < 0.4 else {"origin": (3, 20, 7), "spacing": 0.3}
    )
    keywords = {
        **keywords,
        "mask_array": "fluid",
        "periodic": random.random() < 0.5,
        "device": device,
    }
    keywords["coordinates"] = random.choice(["Cartesian", "Longitude Latitude"])

    whole = apply(eddyline.Grid({"u": u, "fluid": fluid}, axes, **geometry), **keywords)
    own_axes = "".join(axis for axis in axes if axis not in batch)
    for indices in np.ndindex(*(sizes[axis] for axis in batch)):

        def entry(values, at=dict(zip(batch, indices))):  # noqa: B006, B008
            letters = axes if values.ndim == len(axes) else axes.replace("c", "")
            return values[tuple(at.get(axis, slice(None)) for axis in letters)]

        alone = apply(
            eddyline.Grid({"u": entry(u), "fluid": fluid}, own_axes, **geometry), **keywords
        )
        assert list(alone) == list(whole)
        for name, values in alone.items():
            np.testing.assert_array_equal(entry(whole[name]), values, name)


def test_surfaces_and_tables_say_which_entry(device):
    y, x = np.indices((30, 40), float)
    bumps = np.array([np.exp(-((x - at) ** 2 + (y - 15) ** 2) / 20) for at in (10, 20, 30)])
    lines = eddyline.contour(eddyline.Grid({"f": bumps}, "byx"), isosurfaces=0.5, device=device)
    away = lines.points[:, :2] - np.stack([10 + 10 * lines["b"], 15 + 0 * lines["b"]], -1)
    np.testing.assert_allclose(np.hypot(*away.T), np.sqrt(20 * np.log(2)), 0.01)
    assert (np.diff(lines["b"][lines.cells]) == 0).all()
    assert np.unique(lines.cells).size == len(lines.points)

    u = np.stack([-np.gradient(bumps, axis=1), np.gradient(bumps, axis=2)], 1)
    grid = eddyline.Grid({"u": u * np.array([1, 2, 3])[:, None, None, None]}, "bcyx")
    table = eddyline.vortex_table(grid, compute_labels=True, device=device)
    assert table["b"].tolist() == [0, 1, 2]
    np.testing.assert_allclose(table["Centroid"][:, 0], [10, 20, 30], atol=1e-3)
    np.testing.assert_allclose(table.isovalue / table.isovalue[0], [1, 4, 9], 1e-2)
    assert ((table["Vortex Id"] == 0).sum((1, 2)) == table["Samples"]).all()


def test_a_series_of_batches_from_a_generator():
    steps = ((time, eddyline.Grid({"u": rotations() * time}, "bcyx")) for time in range(5))
    assert_near(eddyline.average(steps, over_time=True)["u Mean"], 2 * rotations())
    with pytest.raises(eddyline.Error, match="a Grid has no times"):
        eddyline.average(eddyline.Grid({"u": rotations()}, "tcyx"), over_time=True)


@pytest.mark.parametrize("components", [2, 3])
def test_a_plane_of_vectors_needs_its_axes(components):
    with pytest.raises(
        eddyline.Error, match="axes='yxc' if it is a plane.*axes='zyx' if it is a vol"
    ):
        eddyline.Grid({"u": np.zeros((6, 5, components))})


def test_a_tilted_plane_has_no_normal_vorticity():
    grid = eddyline.Grid(
        {"u": np.zeros((5, 5, 3))}, "yxc", direction=[[1, 0, 0], [0, 0.6, -0.8], [0, 0.8, 0.6]]
    )
    with pytest.raises(eddyline.Error, match="curved or tilted. Choose 'Vorticity'"):
        eddyline.vortex(grid, quantities="Normal Vorticity")


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("space", ["yx", "zyx"])
@pytest.mark.parametrize(
    "batches", [((3,), (1,)), ((1,), (3,)), ((3, 1), (1, 2)), ((1, 1), (3, 2)), ((3, 2), (3, 1))]
)
def test_one_entry_of_a_batch_stands_for_all(device, batches, space, lazy):
    shape = (5, 6, 7)[-len(space) :]
    *_, y, x = np.indices(shape, float)
    a, b = (
        np.arange(1.0, 1 + np.prod(sizes)).reshape(*sizes, *[1] * len(space)) for sizes in batches
    )
    arrays = {"u": -a * y, "v": 10 * b * x, "w": np.zeros(shape)}
    if lazy:
        split = pytest.importorskip("dask.array").from_array
        arrays = {name: split(values, 2) for name, values in arrays.items()}
    grid = eddyline.Grid(arrays, "bn"[: len(batches[0])] + space)
    ours = eddyline.vortex(grid, quantities="Vorticity Magnitude", device=device)
    assert_near(np.asarray(ours["Vorticity Magnitude"]), a + 10 * b + 0 * x)
    assert [x.shape for x in grid.arrays.values()] == [x.shape for x in arrays.values()]
    mean = eddyline.average([(0, grid), (1, grid)], arrays=["u", "v"], over_time=True)
    assert_near(np.asarray(mean["u Mean"]), -a * y + 0 * b)


def test_one_flow_under_a_batch_of_masks(device):
    fluid = np.arange(8) < np.array([4, 5, 8])[:, None, None] + np.zeros((8, 1))
    grid = eddyline.Grid({"u": rotations()[:1], "fluid": fluid}, "bcyx")
    ours = eddyline.vortex(grid, quantities="Normal Vorticity", mask_array="fluid", device=device)
    assert_near(ours["Normal Vorticity"], np.where(fluid, 2, np.nan))
    with pytest.raises(eddyline.Error, match="not on one grid"):
        eddyline.Grid({"u": rotations()[:2], "fluid": fluid}, "bcyx")
