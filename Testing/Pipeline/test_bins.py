"""Average by values and with weights, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import stats
from Support import meshes, octrees
from Support.datasets import amr, group, image, line, positions, rectilinear
from Support.filters import assert_close, average
from Support.series import Series
from Support.splits import RandomSplit


def values_at(x, y, z):
    return {"a": np.sin(3 * x + y) + z, "b": np.exp(x * y - z), "rho": 2 + x}


def stretched():
    lines = [np.cumsum(1.2 ** np.arange(n)) / 30 - 1 for n in (12, 13, 11)]
    at = np.stack(positions(*((x[1:] + x[:-1]) / 2 for x in lines)), -1).reshape(-1, 3)
    arrays = {name: f.reshape(11, 12, 10) for name, f in values_at(*at.T).items()}
    return (
        rectilinear(lines, True, **arrays),
        at,
        np.prod(positions(*map(np.diff, lines)), 0).ravel(),
    )


def example(kind):
    """A dataset, and the position and the volume of each sample that counts."""
    boxes, mesh = octrees.nested_cubes(8), meshes.volume("mixed", (7, 7, 7))
    if kind == "unstructured":
        return mesh.vtk(values_at), mesh.centroids, mesh.sizes
    if kind == "stretched":
        return stretched()
    data = boxes.mesh(values_at) if kind == "octree" else amr(*octrees.nested_patches(8, values_at))
    return data, boxes.centres, boxes.volumes


@pytest.mark.parametrize("kind", ["stretched", "amr", "octree", "unstructured"])
def test_a_joint_pdf_is_numpys_by_volume(device, kind):
    data, at, volumes = example(kind)
    a, b, rho = values_at(*at.T).values()
    run = average(data, BinBy=["a", "b"], Bins=[9, 7], Device=device)
    expected, *edges = np.histogram2d(a, b, [9, 7], weights=volumes, density=True)
    assert_close(run["PDF"][..., 0], expected, 1e-10)
    assert np.sum(run["PDF"][..., 0] * np.outer(*map(np.diff, edges))) == pytest.approx(1)
    assert (run["Count"][..., 0] == np.histogram2d(a, b, edges)[0]).all()
    assert run["Weight"].sum() == pytest.approx(volumes.sum())
    assert run["X"][:, 0, 0] == pytest.approx((edges[0][1:] + edges[0][:-1]) / 2)
    assert run["Y"][0, :, 0] == pytest.approx((edges[1][1:] + edges[1][:-1]) / 2)

    run.update(BinBy=["y"], Bins=[4], BinRange=[-0.91, 0.53], Arrays=["a", "b"], WeightArray="rho")

    def sums(f):
        return np.histogram(at[:, 1], 4, (-0.91, 0.53), weights=f * rho * volumes)[0]

    assert_close(run["a Mean"].ravel(), sums(a) / sums(1), 1e-12)
    assert_close(
        run["a b Covariance"].ravel(), (sums(a * b) - sums(a) * sums(b) / sums(1)) / sums(1), 1e-11
    )
    assert_close(run["PDF"].ravel(), sums(1) / sums(1).sum() / 0.36, 1e-12)


@pytest.mark.parametrize("properties", [{"Axes": [1, 1, 1]}, {"BinBy": ["x"], "Bins": [1]}])
def test_a_favre_mean(device, properties):
    data = image(cells=True, rho=line([1, 3]), T=line([4, 8]))
    run = average(data, Arrays=["T"], WeightArray="rho", Device=device, **properties)
    found = [run[name].item() for name in ("T Mean", "T T Covariance", "Weight", "Count")]
    assert found == pytest.approx([7, 3, 4, 2])
    assert not run.output.GetPointData().HasArray("rho Mean")


def test_a_favre_mean_over_time(device):
    series = Series([0, 1], lambda t: image(rho=line([1 + 2 * t] * 2), T=line([4 + 4 * t, 1])))
    run = average(series, Arrays=["T", "rho"], WeightArray="rho", OverTime=1, Device=device)
    assert [
        run[name][0, 0, 0] for name in ("T Mean", "T T Covariance", "rho Mean", "Count")
    ] == pytest.approx([7, 3, 2.5, 2])


def test_values_on_edges_fall_as_numpy_has_them(device):
    f = np.linspace(0.1, 0.8, 71)
    run = average(image(cells=True, f=line(f)), BinBy=["f"], Bins=[35], Device=device)
    assert run["Count"].ravel().tolist() == np.histogram(f, 35)[0].tolist()
    run.update(Bins=[])
    assert run["Count"].ravel().tolist() == np.histogram(f, 100)[0].tolist()


def test_floats_on_edges_fall_as_their_decimals_do(device):
    f = (np.arange(10, 31) / 100).astype("f4").reshape(-1, 1, 1)
    run = average(image(f=f), BinBy=["f"], Bins=[20], BinRange=[0.1, 0.3], Device=device)
    assert run["Count"].ravel().tolist() == [1] * 19 + [2]


def test_log_bins_span_the_positive_values(device):
    u = np.random.default_rng(0).normal(size=(9, 8, 7, 2)) ** 3
    run = average(
        image(cells=True, u=u), BinBy=["u_Y", "u_0"], Bins=[6], LogBins=[1, 0], Device=device
    )
    v = u[..., 1].ravel()
    edges = np.geomspace(v[v > 0].min(), v.max(), 7)
    assert_close(
        run["PDF"][..., 0], np.histogram2d(v, u[..., 0].ravel(), [edges, 6], density=True)[0], 1e-10
    )
    assert run["X"][:, 0, 0] == pytest.approx(np.sqrt(edges[1:] * edges[:-1]))


def test_conditional_means_keep_their_digits_and_can_stay_on_the_grid(device):
    random = np.random.default_rng(1)
    key = random.integers(0, 3, (20, 20, 20)) * 2.0
    f = key * 1e9 + random.normal(size=key.shape)
    run = average(
        image(cells=True, key=key, f=f), Arrays=["f"], BinBy=["key"], Bins=[5], Device=device
    )
    variances = stats.binned_statistic(key.ravel(), (f - key * 1e9).ravel(), np.var, 5)[0]
    variances[1::2] = np.nan
    assert_close(run["f f Covariance"].ravel(), variances, 1e-9)
    assert run["PDF"].ravel()[1::2].tolist() == [0, 0]
    run.update(KeepGrid=1)
    assert_close(
        run["f Mean"],
        np.choose(key.astype(int) // 2, [f[key == k].mean() for k in (0, 2, 4)]),
        1e-14,
    )


def test_bins_span_all_steps(device):
    f = np.random.default_rng(2).normal(size=(3, 6, 5, 4)) * [[[[1]]], [[[5]]], [[[2]]]]
    series = Series(range(3), lambda time: image(cells=True, f=f[int(time)]))
    run = average(series, BinBy=["f"], Bins=[11], OverTime=1, Device=device)
    assert_close(run["PDF"].ravel(), np.histogram(f, 11, density=True)[0], 1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_patches_give_the_bins_of_the_whole(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {
        "Arrays": ["u"],
        "BinBy": ["u_X", "u_Z"],
        "Bins": [5],
        "Device": device,
        **split.properties,
    }
    whole, parts = (average(data, **properties) for data in (split.whole, group(*split.patches)))
    for name in ("PDF", "Count", "u Mean", "u u Covariance"):
        assert_close(parts[name], whole[name], 1e-10)


def test_one_value_or_none_gives_bins_all_the_same(device):
    run = average(image(f=line([3, 3]), no=line([0, 0])), BinBy=["f"], Bins=[1], Device=device)
    assert (run["X"].item(), run["PDF"].item()) == (3, 1)
    assert np.isnan(run.update(MaskArray="no")["PDF"]).all()


def test_a_profile_has_its_positions_and_counts(device):
    data = rectilinear([range(3), [1, 2, 4], range(5)], f=np.ones((3, 3, 5)))
    run = average(data, Axes=[1, 0, 1], Device=device)
    assert (run["Y"].ravel().tolist(), run["Count"].ravel().tolist()) == ([1, 2, 4], [15] * 3)
    assert not run.output.GetPointData().HasArray("X")


@pytest.mark.parametrize(
    ("properties", "words"),
    [
        ({"BinBy": ["x", "y", "z"]}, "Give one or two"),
        ({"BinBy": ["g"]}, "BinBy: there is no point or cell array named 'g'"),
        ({"BinBy": ["u"]}, "Give a component, such as 'u_0'"),
        ({"BinBy": ["u_W"]}, "which is no scalar"),
        ({"BinBy": ["f"], "Bins": [2, 3]}, "one for all of BinBy"),
        ({"BinBy": ["f"], "Bins": [2.5]}, "whole numbers"),
        ({"BinBy": ["f", "x"], "Bins": [5000]}, "the limit is 2^24"),
        ({"BinBy": ["f"], "BinRange": [1]}, "BinRange has 1 numbers"),
        ({"BinBy": ["f"], "BinRange": [1, 1]}, "and then a higher one"),
        ({"BinBy": ["f"], "BinRange": [-1e308, 1e308]}, "cannot divide"),
        ({"BinBy": ["f"], "LogBins": [1]}, "LogBins needs values above 0"),
        ({"WeightArray": "u"}, "Choose a scalar"),
        ({"WeightArray": "f", "Axes": [1, 1, 1]}, "nowhere negative"),
    ],
)
def test_bad_bins_and_weights_are_refused(properties, words):
    data = image(f=-np.ones((3, 3, 3)), u=np.ones((3, 3, 3, 3)))
    assert words in average(data, fails=True, **properties).errors[0]
