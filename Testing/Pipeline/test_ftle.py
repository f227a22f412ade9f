"""Eddyline FTLE."""

import numpy as np
import pytest
from scipy import integrate, interpolate, ndimage
from Support.curved import warped
from Support.datasets import curved, group, image, positions, rectilinear
from Support.filters import assert_close, assert_same, average, ftle
from Support.series import Series
from Support.splits import RandomSplit

LINE = np.linspace(-2, 2, 41)
X, Y, _ = positions(LINE, LINE, [0])
SADDLE = np.stack([X, -Y], -1)


def far_from_stopped(run):
    return ~ndimage.binary_dilation(run["Stopped"], np.ones((3, 3, 3)), 2)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("duration", [1, -0.5])
def test_a_saddle(device, dtype, duration):
    data = image((0.1, 0.1, 1), (-2, -2, 0), u=SADDLE.astype(dtype))
    run = ftle(data, Velocity="u", IntegrationTime=duration, Refinement=2, Device=device)
    assert (run.output.GetDimensions(), run.output.GetSpacing()) == ((81, 81, 1), (0.05, 0.05, 1))
    assert (run["FTLE"].dtype, run["Stopped"].dtype) == (dtype, "u1")
    x, y, _ = positions(*[np.linspace(-2, 2, 81)] * 2, [0])
    along = x if duration > 0 else y
    np.testing.assert_array_equal(run["Stopped"], np.abs(along) * np.exp(abs(duration)) > 2)
    assert_close(run["FTLE"], np.where(run["Stopped"], np.nan, 1), 2e-5)
    ends = along + run["Displacement"][..., int(duration < 0)]
    assert_close(ends, np.clip(along * np.exp(abs(duration)), -2, 2), 1e-6)


def test_a_plane_that_contracts_has_a_negative_exponent_and_cells_reach_to_their_faces(device):
    ends = np.r_[-2, np.sort(np.random.default_rng(0).uniform(-2, 2, 20)), 2]
    x, _, z = positions((ends[1:] + ends[:-1]) / 2, [0], (ends[1:] + ends[:-1]) / 2)
    data = rectilinear([ends, [5], ends], cells=True, flat=[1], u=np.stack([-x, x, -2 * z], -1))
    run = ftle(data, Velocity="u", StepSize=0.01, Device=device)
    assert run.output.GetClassName() == "vtkRectilinearGrid"
    assert_close(run["FTLE"], -np.ones(x.shape), 1e-8)
    ends = np.stack([x, z], -1) + run.update(IntegrationTime=-20)["Displacement"][..., ::2]
    assert_close(np.abs(ends).max(-1), np.full(x.shape, 2.0), 1e-12)


def exponent_by_scipy(rates, lines, times, periods=None):
    """The displacements and the FTLE of seeds on those lines."""
    seeds = np.stack(positions(*lines), -1)
    found = integrate.solve_ivp(
        lambda t, x: rates(t, x.reshape(seeds.shape)).ravel(),
        times,
        seeds.ravel(),
        rtol=1e-8,
        atol=1e-8,
        t_eval=times[1:],
    )
    way = found.y.reshape(seeds.shape) - seeds
    slopes = [
        (np.roll(way, -1, a) - np.roll(way, 1, a)) / (2 * (x[1] - x[0]))
        if periods
        else np.gradient(way, x, axis=a, edge_order=2)
        for a, x in enumerate(lines)
    ]
    stretch = np.linalg.svd(np.eye(len(lines)) + np.stack(slopes, -1), compute_uv=False)[..., 0]
    return way, np.log(stretch) / abs(times[1] - times[0])


@pytest.mark.parametrize(("start", "duration"), [(0, 4), (7.3, -3.5)])
def test_the_double_gyre_agrees_with_scipy(device, start, duration):
    lines, times = [np.linspace(0, 2, 33), np.linspace(0, 1, 17)], np.arange(11.0)
    t, x, y = positions(times, *lines)
    a = 0.25 * np.sin(0.2 * np.pi * t)
    f, slope = a * x**2 + (1 - 2 * a) * x, 2 * a * x + 1 - 2 * a
    u = (
        0.1
        * np.pi
        * np.stack(
            [-np.sin(np.pi * f) * np.cos(np.pi * y), np.cos(np.pi * f) * np.sin(np.pi * y) * slope],
            -1,
        )
    )
    source = Series(times, lambda t: image((1 / 16, 1 / 16, 1), u=u[int(t), :, :, None]))
    run = ftle(source, Velocity="u", IntegrationTime=1, Device=device)
    run.filter.SetIntegrationTime(duration)
    run.filter.UpdateTimeStep(start)
    field = interpolate.RegularGridInterpolator(
        [times, *lines], u, bounds_error=False, fill_value=None
    )
    way, exponent = exponent_by_scipy(
        lambda t, at: field(np.insert(at, 0, t, -1)), lines, [start, start + duration]
    )
    assert not run["Stopped"].any()
    assert_close(run["FTLE"][:, :, 0], exponent, 5e-3)
    run.filter.SetStepSize(0.005)
    run.filter.UpdateTimeStep(start)
    assert_close(run["Displacement"][:, :, 0, :2], way, 2e-5)
    assert_close(run["FTLE"][:, :, 0], exponent, 1e-4)


@pytest.mark.parametrize("repeats", [False, True])
def test_the_abc_flow_agrees_with_scipy(device, repeats):
    line = np.linspace(0, 2 * np.pi, 13)
    x, y, z = positions(line, line, line)
    u = np.stack(
        [
            3**0.5 * np.sin(z) + np.cos(y),
            2**0.5 * np.sin(x) + 3**0.5 * np.cos(z),
            np.sin(y) + 2**0.5 * np.cos(x),
        ],
        -1,
    )
    data = image([line[1]] * 3, u=u if repeats else u[:-1, :-1, :-1])
    run = ftle(
        data,
        Velocity="u",
        IntegrationTime=2,
        StepSize=0.004,
        Periodic=(1, 1, 1),
        PeriodicEndsCoincide=repeats,
        Device=device,
    )
    field = interpolate.RegularGridInterpolator([line] * 3, u)
    way, exponent = exponent_by_scipy(
        lambda _, at: field(at % (2 * np.pi)), [line[:-1]] * 3, [0, 2], periods=True
    )
    assert run["FTLE"].shape == (12 + repeats,) * 3
    assert_close(run["Displacement"][:12, :12, :12], way, 1e-4)
    assert_close(run["FTLE"][:12, :12, :12], exponent, 2e-4)


@pytest.mark.parametrize("stretched", [False, True])
def test_on_a_sphere(device, stretched):
    lon, lat = np.arange(0, 360, 2.0), np.arange(-60, 61, 1.0)
    phi = np.radians(positions(lon, lat, [0])[1])
    u = np.stack([np.ones_like(phi), 0 * phi], -1)
    data = rectilinear([lon, lat, [0]], u=u) if stretched else image((2, 1, 1), (0, -60, 0), u=u)
    run = ftle(
        data,
        Velocity="u",
        Coordinates=1,
        SphereRadius=2,
        IntegrationTime=15,
        Order=6,
        EdgeOrder=6,
        Device=device,
    )
    shear = 15 * np.abs(np.tan(phi)) / 2
    assert not run["Stopped"].any()
    assert_close(run["Displacement"][:180, ..., 0], np.degrees(15 / 2 / np.cos(phi)), 1e-12)
    assert_close(run["FTLE"][:180], np.arcsinh(shear / 2) / 15, 1e-6)


def test_on_a_sphere_meridians_converge(device):
    phi = np.radians(positions(np.arange(9), np.arange(-40, 71), [0])[1])
    run = ftle(
        image(origin=(0, -40, 0), u=np.stack([0 * phi, -np.ones_like(phi)], -1)),
        Velocity="u",
        Coordinates=1,
        SphereRadius=4,
        Device=device,
    )
    expected = np.maximum(np.log(np.cos(phi - 0.25) / np.cos(phi)), 0)
    assert_close(run["FTLE"][:, 20:], expected[:, 20:], 1e-10)


@pytest.mark.parametrize("refinement", [1, 3])
def test_a_uniform_flow_has_no_stretching_beside_particles_that_stopped(device, refinement):
    data = image((0.1, 0.1, 1), u=np.stack([1 + 0 * X, 0.5 + 0 * X], -1))
    run = ftle(data, Velocity="u", IntegrationTime=1.01, Refinement=refinement, Device=device)
    assert 0.3 < run["Stopped"].mean() < 0.4
    np.testing.assert_allclose(run["FTLE"], np.where(run["Stopped"], np.nan, 0), atol=1e-12)
    assert np.isfinite(run["Displacement"]).all()


def test_a_particle_stops_beside_an_invalid_sample(device):
    u = np.stack([np.ones_like(X), 0 * X], -1)
    u[30] = np.nan
    run = ftle(
        image(u=u), Velocity="u", IntegrationTime=10, UseFillValue=True, FillValue=-1, Device=device
    )
    assert np.flatnonzero(run["Stopped"][:, 0, 0] == 0).tolist() == list(range(20))
    ends = (np.arange(41) + run["Displacement"][:, 5, 0, 0])[20:30]
    assert ((ends >= 28.5) & (ends <= 29)).all()
    assert (run["FTLE"][30] == -1).all()
    assert (run["Displacement"][30] == -1).all()


@pytest.mark.parametrize("seed", range(10))
def test_any_split_gives_the_same(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {
        "Velocity": "u",
        "Device": device,
        "StepSize": 0.1,
        "IntegrationTime": 0.3,
        **split.properties,
    }
    whole, parts = ftle(split.whole, **properties), ftle(group(*split.patches), **properties)
    assert_same(parts["Stopped"], whole["Stopped"])
    assert_close(parts["Displacement"], whole["Displacement"], 1e-6)
    np.testing.assert_allclose(parts.output.GetBounds(), whole.output.GetBounds(), atol=1e-9)


def test_frozen_keeps_the_present_step(device):
    source = Series([0, 1, 2], lambda t: image((0.1, 0.1, 1), (-2, -2, 0), u=t / 4 * SADDLE))
    run = ftle(source, Velocity="u", Frozen=True, IntegrationTime=3, StepSize=0.01, Device=device)
    run.filter.UpdateTimeStep(2)
    assert run["FTLE"][20, 20, 0] == pytest.approx(0.5, rel=1e-9)
    error = run.update(Frozen=False, fails=True).errors[0]
    assert "from time 2 to 5, but the input's steps run from 0 to 2" in error


@pytest.mark.parametrize(
    ("data", "properties", "cause"),
    [
        (curved(warped(4, 4, 4), u=warped(4, 4, 4)), {}, "curvilinear"),
        (group(image(u=SADDLE), image((0.3, 1, 1), (90, 0, 0), u=SADDLE)), {}, "one lattice"),
        (image(u=X), {}, "2 or 3 components"),
        (image(u=SADDLE), {"Coordinates": 2}, "around an axis"),
        (image(u=SADDLE), {"Refinement": 17}, "Refinement is 17"),
        (image(u=SADDLE), {"IntegrationTime": 0}, "IntegrationTime is 0"),
        (image(u=SADDLE), {"StepSize": -1}, "StepSize is -1"),
        (image(u=SADDLE * 1e15), {}, "the limit is 1e+07"),
    ],
)
def test_refusals(data, properties, cause):
    assert cause in ftle(data, Velocity="u", fails=True, **properties).errors[0]


@pytest.mark.parametrize("stretched", [False, True])
def test_particles_beside_either_wall_go_on(device, stretched):
    lines = [np.arange(12.0), np.arange(9.0) ** (1.5 if stretched else 1), [0]]
    u = np.zeros((12, 9, 1, 2), "f4") + np.float32([1, 0])
    u[:, [0, -1]] = np.nan
    data = rectilinear(lines, u=u) if stretched else image(u=u)
    run = ftle(data, Velocity="u", IntegrationTime=3, Periodic=(1, 0, 0), Device=device)
    assert_close(run["Displacement"][:12, ..., 0], 3 * u[..., 0], 1e-6)
    assert_close(run["FTLE"][:12] + 1, u[..., 0], 1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_mirrored_flow_has_the_mirrored_result(device, seed):
    random = np.random.default_rng(seed)
    u = random.normal(size=(14, 13, 9, 3))
    u[random.random(u.shape[:3]) < 0.03] = np.nan
    settings = {"Velocity": "u", "StepSize": 0.1, "Periodic": (1, 0, 0), "Device": device}
    run, mirrored = (ftle(image(u=v), **settings) for v in (u, -u[::-1, ::-1, ::-1]))
    assert_same(mirrored["Stopped"][::-1, ::-1, ::-1].copy(), run["Stopped"])
    assert_close(-mirrored["Displacement"][::-1, ::-1, ::-1], run["Displacement"], 1e-10)


@pytest.mark.parametrize("step", [1e-4, 0.37, 1])
def test_tiny_steps_add_up_and_huge_ones_go_round_many_times(device, step):
    x, y, _ = np.indices((8, 6, 1))
    u = np.stack([0.001 + 25 * (y == 3) - 25 * (y == 4), 0 * x], -1).astype("f4")
    run = ftle(image(u=u), Velocity="u", StepSize=step, Periodic=(1, 1, 0), Device=device)
    np.testing.assert_allclose(run["Displacement"][..., 0], u[..., 0], 1e-6)


def test_backward_it_starts_at_the_last_step_unless_a_time_is_asked_for():
    source = Series([0, 1, 2], lambda t: image(u=0 * SADDLE + t))
    run = ftle(source, Velocity="u", IntegrationTime=-1, Periodic=(1, 1, 0))
    assert_close(run["Displacement"][..., 0], np.full(X.shape, -1.5), 1e-12)


def test_an_input_that_changes_without_steps_is_not_taken_for_steady():
    source = Series([0, 1, 2], lambda t: image(u=SADDLE * t))
    source.has_steps = False
    assert "no steps" in average(source, OverTime=True, fails=True).errors[0]
    run = ftle(source, Velocity="u", fails=True)
    assert "no steps" in run.errors[0]
    assert not run.update(Frozen=True)["Displacement"].any()
