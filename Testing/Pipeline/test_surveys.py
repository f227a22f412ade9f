"""The functions of a formula that take in all samples: sums, extremes and the potential."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph
from Support import meshes, octrees
from Support.curved import cylinder
from Support.datasets import curved, group, image, positions, rectilinear
from Support.filters import assert_close, calculator
from Support.octrees import tuples_of
from Support.splits import RandomSplit

PRESSURE = "potential(-grad(u) @ u)"


def test_sums_go_by_volume_and_nest(device):
    lines = [np.cumsum(1.2 ** np.arange(n)) for n in (9, 8, 7)]
    volumes = np.prod(positions(*map(np.diff, lines)), 0)
    u = np.random.default_rng(0).normal(size=(8, 7, 6, 3))
    volumes[2:4, 3] = 0
    data = rectilinear(lines, True, u=u, mask=np.sign(volumes))
    formulas = """fluctuation = u - mean(u); deviation = std(u); low = min(u)
        total = integral(u[0] ** 2); share = u[1] / max(u[1])
        nested = mean(abs(u[2] - mean(u[2]))); roots = mean(sqrt(u[0])) + 0 * integral(1)"""
    run, valid = calculator(data, formulas, MaskArray="mask", Device=device), volumes > 0
    u, volumes = u[valid], volumes[valid]
    apart = u - np.average(u, 0, volumes)
    assert_close(run["fluctuation"][valid], apart, 1e-13)
    assert_close(run["share"][valid], u[:, 1] / u[:, 1].max(), 1e-13)
    assert run["deviation"][0, 0, 0] == pytest.approx(np.sqrt(np.average(apart**2, 0, volumes)))
    assert run["low"][0, 0, 0].tolist() == u.min(0).tolist()
    assert run["total"][0, 0, 0] == pytest.approx(u[:, 0] ** 2 @ volumes)
    assert run["nested"][0, 0, 0] == pytest.approx(np.average(np.abs(apart[:, 2]), 0, volumes))
    has_root = u[:, 0] > 0
    assert run["roots"][0, 0, 0] == pytest.approx(
        np.average(u[has_root, 0] ** 0.5, 0, volumes[has_root])
    )


@pytest.mark.parametrize("kind", ["levels", "mesh"])
def test_an_integral_of_a_derivative_on_any_input(device, kind):
    mesh = octrees.nested_cubes(8).mesh if kind == "levels" else meshes.volume("mixed").vtk
    run = calculator(mesh(octrees.linear), "integral(div(u)) + mean(f)", Device=device)
    assert tuples_of(run.output, "Result") == pytest.approx(8 * np.trace(octrees.SLOPES) + 7)


def test_a_sum_takes_no_notice_of_another_ones_missing_derivative(device):
    f = np.array([1, 2, np.nan, 9.0]).reshape(-1, 1, 1)
    run = calculator(image(cells=True, f=f), "a = mean(f); b = max(grad(f)[0])", Device=device)
    assert (run["a"][0, 0, 0], run["b"][0, 0, 0]) == pytest.approx((4, 1))


@pytest.mark.parametrize("shape", [(40, 33, 1), (17, 20, 5)])
@pytest.mark.parametrize("radius", [0, 0.5])
def test_the_pressure_of_a_rigid_rotation(device, shape, radius):
    lines = [np.sinh(np.linspace(-1, 1, n)) if n > 1 else [0] for n in shape]
    x, y, _ = positions(*lines)
    valid = np.hypot(x - 0.1, y) >= radius
    data = rectilinear(lines, u=np.stack([-y, x, 0 * x], -1), mask=valid.astype("u1"))
    run = calculator(data, f"p = {PRESSURE}; m = mean(p)", MaskArray="mask", Device=device)
    assert np.ptp((run["p"] - (x**2 + y**2) / 2)[valid]) < 1e-10
    assert np.abs(run["m"][valid]).max() < 1e-12
    assert np.isnan(run["p"][~valid]).all()


@pytest.mark.parametrize("periodic", [0, 1])
def test_taylor_greens_pressure_converges_at_second_order(device, periodic):
    errors = []
    for count in (16, 32, 64):
        h = 2 * np.pi / count
        x, y, _ = positions(*[(np.arange(count) + 0.5) * h] * 2, [0])
        u = np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)], -1)
        run = calculator(
            image([h] * 3, cells=True, u=u), PRESSURE, Periodic=[periodic] * 3, Device=device
        )
        errors.append(np.abs(run["Result"] - (np.cos(2 * x) + np.cos(2 * y)) / 4).max())
    assert np.log2(np.divide(errors[:-1], errors[1:])).min() > 1.85


def least_squares(v, valid, lines, periodic):
    """For cells. Each connected part has its own jump across each periodic face."""
    widths = positions(*map(np.diff, lines))
    volumes, numbers = np.prod(widths, 0), np.arange(valid.size).reshape(valid.shape)
    edges = []
    for axis in range(3):
        last = np.indices(valid.shape)[axis] == valid.shape[axis] - 1
        chosen = valid & np.roll(valid, -1, axis) & (~last | bool(periodic[axis]))
        step = (widths[axis] + np.roll(widths[axis], -1, axis)) / 2
        rise = step * (v[..., axis] + np.roll(v[..., axis], -1, axis)) / 2
        weight = np.sqrt(volumes / widths[axis] / step)
        columns = numbers, np.roll(numbers, -1, axis), rise, weight, np.where(last, axis, -1)
        edges += zip(*(column[chosen] for column in columns))
    a, b, rise, weight, wraps = map(np.array, zip(*edges))
    graph = sparse.coo_matrix((weight, (a, b)), (valid.size,) * 2)
    count, parts = csgraph.connected_components(graph, False)
    matrix, rows = np.zeros((len(a), valid.size + 3 * count)), np.arange(len(a))
    matrix[rows, b] += 1
    matrix[rows, a] -= 1
    matrix[rows[wraps >= 0], (valid.size + 3 * parts[a] + wraps)[wraps >= 0]] = 1
    # A jump that changes no misfit has to be 0.
    damping = np.eye(matrix.shape[1])[valid.size :] * 1e-4
    found = np.linalg.lstsq(
        np.vstack([matrix * weight[:, None], damping]), np.r_[rise * weight, [0] * 3 * count], None
    )[0][: valid.size]
    means = np.bincount(parts, found * volumes.ravel()) / np.bincount(parts, volumes.ravel())
    return np.where(valid, (found - means[parts]).reshape(valid.shape), np.nan)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_vector_has_numpys_least_squares(device, seed):
    random = np.random.default_rng(seed)
    shape = (9, 7, 5) if seed % 2 else (20, 13, 1)
    lines = [np.cumsum(random.uniform(0.5, 1.5, n + 1)) for n in shape]
    periodic = [seed % 3 > 0, seed % 3 > 1, False]
    v, valid = (
        random.normal(size=(*shape, 3)) + 0.5,
        random.random(shape) > [0, 0.1, 0.3, 0.5, 0.65][seed % 5],
    )
    data = rectilinear(lines, True, v=v, mask=valid.astype("u1"))
    run = calculator(data, "potential(v)", MaskArray="mask", Periodic=periodic, Device=device)
    assert_close(run["Result"], least_squares(v, valid, lines, periodic), 1e-6)


@pytest.mark.parametrize("repeats", [0, 1])
def test_a_mean_along_a_periodic_axis_gives_a_ramp_that_has_no_step(device, repeats):
    x, y, _ = positions(np.arange(24 + repeats) * np.pi / 12, np.arange(10.0), [0])
    data = image((np.pi / 12, 1, 1), v=np.stack([2 + 0 * x + np.sin(y), -1 + 0 * x], -1))
    formulas = (
        "p = potential(v); solenoidal = v - grad(p); twice = laplacian(smooth(p, vector(1, 0, 0)))"
    )
    run = calculator(
        data, formulas, Periodic=[1, 1, 0], PeriodicEndsCoincide=0 * repeats, Device=device
    )
    mean = np.sin(y).mean()
    assert np.ptp(run["p"] - (2 + mean) * x + y) < 1e-10
    assert_close(run["solenoidal"], np.stack([np.sin(y) - mean, 0 * y, 0 * y], -1), 1e-10)
    assert np.abs(run["twice"]).max() < 1e-9
    run.update(Periodic=[1, 0, 0], PeriodicEndsCoincide=repeats)
    assert np.ptp(np.diff(run["p"], axis=0)) < 1e-10


def test_the_stream_function_on_a_globe_and_a_potential_in_a_curved_grid(device):
    lon, lat, _ = np.radians(positions(np.arange(0, 360, 4), np.linspace(-90, 90, 61), [0]))
    u = np.stack([np.cos(lat) - np.sin(lat) * np.cos(lon), np.sin(lon)], -1)
    data = image((4, 3, 1), (0, -90, 0), u=u)
    run = calculator(data, "potential(cross(kHat, u))", SphereRadius=2, Device=device)
    assert_close(run["Result"], 2 * (np.sin(lat) + np.cos(lat) * np.cos(lon)), 2e-3)

    at = cylinder(np.geomspace(1, 3, 12), np.linspace(0, 2 * np.pi, 41), [0, 1, 2])
    found = calculator(curved(at, v=at), "potential(v)", Device=device)["Result"]
    assert np.ptp(found - np.sum(at**2, -1) / 2) < 1e-9


@pytest.mark.parametrize("seed", range(8))
def test_patches_give_the_potential_of_the_whole(device, seed):
    split = RandomSplit(seed, rounded=False)
    formulas = "p = potential(u - mean(u) / 2); rest = u - grad(p)"
    whole, parts = (
        calculator(data, formulas, Device=device, **split.properties)
        for data in (split.whole, group(*split.patches))
    )
    for name in ("p", "rest"):
        for box, values in zip(split.boxes, parts.per_leaf(name), strict=True):
            np.testing.assert_allclose(values, whole[name][box], atol=2e-4)


def test_a_potential_needs_one_lattice_and_a_vector():
    for data, formula, words in (
        (octrees.nested_cubes(4).mesh(octrees.linear), "potential(u)", "needs one lattice"),
        (meshes.volume("wedges").vtk(octrees.linear), "potential(u)", "needs a lattice"),
        (image(f=np.ones((3, 3, 3))), "potential(f)", "potential takes a vector"),
        (image(f=np.ones((3, 3, 3))), "smooth(f, mean(f))", "has to be a constant"),
    ):
        assert words in calculator(data, formula, fails=True).errors[0]
