"""Formulas, averages, tables and particles of arrays and of xarray's objects."""

import weakref

import eddyline
import numpy as np
import pytest
from eddyline import Grid

RANDOM = np.random.default_rng(0)
U = RANDOM.normal(size=(4, 5, 6, 7, 3))
Y, X = np.meshgrid(np.linspace(-2, 2, 41), np.linspace(-3, 3, 61), indexing="ij")
SADDLE = np.stack([X, -Y], -1)


def test_a_formula_with_its_time(device):
    grid = Grid({"u": np.moveaxis(U[0], -1, 0)}, "cxyz", spacing=2)
    results = eddyline.calculator(
        grid, expression="a = u * time; b = x + mag(u)", time=3, device=device
    )
    np.testing.assert_array_equal(results["a"], 3 * grid.arrays["u"])
    np.testing.assert_allclose(
        results["b"], 2 * np.arange(5)[:, None, None] + np.linalg.norm(U[0], axis=-1)
    )
    assert (eddyline.calculator((7, grid), expression="time", device=device)["Result"] == 7).all()
    with pytest.raises(eddyline.Error, match="expression, line 1, column 3: 'v' is unknown"):
        eddyline.calculator(grid, expression="1+v")


@pytest.mark.parametrize("axes", ["zyxc", "xyzc"])
def test_a_profile_has_the_axes_of_the_input(device, axes):
    grid = Grid({"u": U[0]}, axes, spacing=(1, 0.5, 1))
    profile = eddyline.average(grid, arrays="u", axes="xz", periodic="xz", device=device)
    np.testing.assert_allclose(profile["u Mean"], U[0].mean((0, 2), keepdims=True), atol=1e-15)
    np.testing.assert_allclose(profile["u u Covariance"][..., ::4], U[0].var((0, 2), keepdims=True))
    np.testing.assert_array_equal(profile.coordinates[1], np.arange(6) / 2)


def test_a_curvilinear_average_has_points(device):
    points = np.stack([X + 0.1 * Y**2, Y], -1)
    profile = eddyline.average(Grid({"f": Y}, "yx", points=points), axes="x", device=device)
    np.testing.assert_allclose(profile["f Mean"], Y[:, :1], atol=1e-15)
    np.testing.assert_array_equal(profile.points[..., :2], points[:, :1])


def test_the_steps_of_a_generator_are_let_go(device):
    alive = []

    def steps():
        for time in range(40):
            assert sum(step() is not None for step in alive) <= 4
            values = U[time % 4].copy()
            alive.append(weakref.ref(values))
            yield time, Grid({"u": values})

    results = eddyline.average(steps(), over_time=True, time_range=(8, 27), device=device)
    np.testing.assert_allclose(results["u Mean"], U.mean(0), atol=1e-15)


def test_bad_series():
    grid = Grid({"u": U[0]})
    for steps, kind, words in (
        ([], eddyline.Error, "no steps"),
        ([grid, grid, grid], TypeError, "Step 0 is no"),
        ([(1, grid), (1, grid)], eddyline.Error, "Give times that rise"),
        ([(0, grid), (1, U[0])], TypeError, "Step 1 is a ndarray"),
        ([(0, grid), (2, Grid({"u": U[0, 1:]}))], eddyline.Error, "Step 1, at time 2,"),
        (((t, grid if t < 2 else 1 / 0) for t in range(4)), ZeroDivisionError, "division"),
    ):
        with pytest.raises(kind, match=words):
            eddyline.average(steps, over_time=True)
    with pytest.raises(TypeError, match="A series is taken only by"):
        eddyline.average([(0, grid), (1, grid)])


def test_ftle_of_a_flow_that_grows(device):
    steps = [
        (t, Grid({"u": t * SADDLE}, "yxc", spacing=0.1, origin=(-3, -2))) for t in (0, 0.5, 1, 2)
    ]
    for keywords, expected in (
        ({}, 0.5),
        ({"time": 0.25}, 0.75),
        ({"integration_time": -0.5}, 1.75),
        ({"time": 1, "frozen": True}, 1),
    ):
        results = eddyline.ftle(
            iter(steps), step_size=0.01, refinement=2, device=device, **keywords
        )
        assert results["FTLE"][40, 60] == pytest.approx(expected, rel=1e-7)
    assert results["Displacement"].shape == (81, 121, 3)
    np.testing.assert_allclose(results.coordinates[0], np.linspace(-3, 3, 121), atol=1e-14)


def test_ftle_of_a_turned_grid_has_points():
    turn = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    results = eddyline.ftle(Grid({"u": 0 * SADDLE}, "yxc", direction=turn, origin=(5, 0)))
    assert results.points[2, 3].tolist() == [3, 3, 0]


def test_a_table(device):
    u = np.exp(-((X - 1) ** 2 + Y**2))[..., None] * np.stack([-Y, X - 1], -1)
    grid = Grid({"u": u}, "yxc", spacing=0.1, origin=(-3, -2))
    table = eddyline.vortex_table(
        grid, isovalue_mode="Value", isovalue=0.3, compute_labels=True, device=device
    )
    np.testing.assert_allclose(table["Centroid"], [[1, 0, 0]], atol=1e-12)
    assert table.isovalue == 0.3
    assert table["Samples"].tolist() == [(table["Vortex Id"] == 0).sum()]


def test_xarray_over_dates():
    xarray = pytest.importorskip("xarray")
    days = np.array(["2020-01-01", "2020-01-02", "2020-01-04", "2020-01-05"], "M8[ns]")
    data = xarray.Dataset(
        {"u": (("time", "z", "y", "x", "component"), U), "p": (("time", "z", "y", "x"), U[..., 0])},
        {"time": days, "y": np.arange(6) / 2},
    )
    profile = eddyline.average(
        data, arrays=["p", "u"], axes="xz", periodic="xz", over_time=True, weigh_by_interval=True
    )
    assert profile["p Mean"].dims == ("y",)
    np.testing.assert_array_equal(profile.y, data.y)
    np.testing.assert_allclose(
        profile["u Mean"], np.average(U, 0, [1, 3, 3, 1]).mean((0, 2)), atol=1e-15
    )
    first = data.isel(time=0)
    np.testing.assert_array_equal(
        eddyline.calculator(first, expression="q = p * u[1]").q, U[0, ..., 0] * U[0, ..., 1]
    )
    assert eddyline.ftle(data, velocity="u", integration_time=0.1, refinement=2).FTLE.shape == (
        9,
        11,
        13,
    )


@pytest.mark.gpu
def test_arrays_on_the_gpu_give_the_same_there(gpu):
    cupy = pytest.importorskip("cupy")
    host, there = (
        [(t, Grid({"u": move(u)})) for t, u in enumerate(U)] for move in (np.asarray, cupy.asarray)
    )
    for function, step, keywords in (
        (eddyline.calculator, 0, {"expression": "div(grad(u)) * x"}),
        (eddyline.average, slice(None), {"over_time": True}),
        (eddyline.average, 0, {"axes": "y"}),
        (eddyline.vortex_table, 0, {"compute_labels": True}),
        (eddyline.ftle, slice(None), {}),
        (eddyline.fill_gaps, 0, {"detect_outliers": True}),
    ):
        results = function(there[step], **keywords)
        for name, expected in function(host[step], device=gpu, **keywords).items():
            np.testing.assert_array_equal(results[name].get(), expected)


@pytest.mark.parametrize("by_interval", [False, True])
def test_a_generator_may_reuse_its_memory(by_interval):
    def steps():
        u = np.zeros((4, 4, 2))
        for time in range(4):
            u[..., 0] = time**2
            yield time, Grid({"u": u}, "yxc")

    mean = eddyline.average(steps(), over_time=True, weigh_by_interval=by_interval)["u Mean"]
    np.testing.assert_allclose(mean[..., 0], 9.5 / 3 if by_interval else 3.5)
    moved = eddyline.ftle(steps(), integration_time=3, periodic=True)["Displacement"]
    np.testing.assert_allclose(moved[..., 0], 9.5)


def test_axes_by_numbers_are_refused():
    with pytest.raises(eddyline.Error, match="axes holds 2"):
        eddyline.average(Grid({"u": U[0]}), axes=(0, 1, 2))


def test_xarray_has_its_own_durations_and_what_a_selection_leaves():
    xarray = pytest.importorskip("xarray")
    hours = np.array(["2020-01-01T00", "2020-01-01T01"], "M8[ns]")
    dimensions = ("valid_time", "y", "x", "component")
    wind = xarray.DataArray(np.full((2, 3, 3, 2), 1e-3), {"valid_time": hours}, dimensions, "u")
    moved = eddyline.ftle(wind, integration_time=hours[1] - hours[0], periodic=True).Displacement
    np.testing.assert_allclose(moved[..., :2], 3.6)
    back = eddyline.ftle(wind, time=hours[1], integration_time=-1800, periodic=True).Displacement
    np.testing.assert_allclose(back[..., :2], -1.8)
    with pytest.raises(TypeError, match="time is a date, but the data has none"):
        eddyline.ftle(wind.drop_vars("valid_time"), time=hours[0])
    whole = xarray.DataArray(
        U[..., 0], {"time": [0, 3, 4, 5], "z": np.arange(5) / 2}, ("time", *"zyx"), "f"
    )
    part = eddyline.calculator(whole.isel(time=1, z=3), expression="0 * f + 10 * time + z")
    np.testing.assert_array_equal(part, 31.5)


@pytest.mark.gpu
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_formula_with_a_mean_uploads_once_in_each_call(gpu, order):
    u = np.random.default_rng(2).normal(size=(64, 64, 64, 3)).copy(order)
    for _ in range(2):
        found = eddyline.calculator(
            eddyline.Grid({"u": u}), expression="u - mean(u)", periodic=True
        )
        np.testing.assert_allclose(found["Result"], u - u.mean((0, 1, 2)), atol=1e-12)
        assert u.nbytes <= eddyline.last_report()["uploaded_bytes"] < 1.5 * u.nbytes
        u **= 2
