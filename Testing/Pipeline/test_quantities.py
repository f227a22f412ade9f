"""Every vortex quantity against NumPy."""

import numpy as np
import pytest
from Support import reference
from Support.datasets import image, positions
from Support.filters import assert_close, assert_same, gradient, vortex

RNG = np.random.default_rng


def all_quantities(data, device, **properties):
    return vortex(data, Device=device, Quantities=reference.QUANTITIES, **properties)


def linear_flows(gradients, dtype):
    """Little cubes, apart from each other, with these gradients at their first corners."""
    corners = np.stack(positions(*[np.arange(2)] * 3), -1)
    u = np.full((len(gradients), 3, 2, 2, 3), np.nan)
    u[:, :2] = np.einsum("ncd,xyzd->nxyzc", gradients, corners)
    return image(u=u.reshape(-1, 2, 2, 3).astype(dtype))


@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 2e-5), ("f8", 1e-11), ("i4", 1e-6)])
def test_random_flow(device, dtype, tolerance):
    u = (100 * RNG(0).normal(size=(17, 12, 10, 3))).astype(dtype)
    run = all_quantities(image((0.5, 1, 2), u=u), device)
    j = reference.gradient(u, reference.indices(u, (0.5, 1, 2))).reshape(*u.shape, 3)
    for name, expected in reference.quantities(u.astype(float), j).items():
        assert run[name].dtype == ("f8" if dtype == "f8" or name == "Delta Criterion" else "f4")
        assert_close(run[name], expected, tolerance)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("order", [2, 4, 6, 8])
@pytest.mark.parametrize(
    "names", [["Vorticity", "Q Criterion"], ["Lambda2"], ["Vorticity Magnitude", "Q Criterion"]]
)
def test_the_quantities_that_have_kernels_of_their_own(device, dtype, order, names):
    u, spacing = RNG(order).normal(size=(33, 26, 25, 3)).astype(dtype), (0.5, 1, 2)
    u[20:24, 3:6, 9:11] = np.nan
    valid = np.isfinite(u[..., 0])
    run = vortex(image(spacing, u=u), Device=device, Order=order, EdgeOrder=4, Quantities=names)
    j = reference.gradient(u, reference.indices(u, spacing), valid=valid, order=order, edge_order=4)
    expected = reference.quantities(u[valid].astype(float), j[valid].reshape(-1, 3, 3))
    for name in names:
        assert_close(run[name][valid], expected[name], 2e-6 if dtype == "f4" else 1e-12)


@pytest.mark.parametrize(("flat", "plane"), [(0, (1, 2)), (1, (0, 2)), (2, (0, 1)), (None, (0, 1))])
def test_two_components_lie_in_the_plane(device, flat, plane):
    shape = [1 if axis == flat else 19 for axis in range(3)]
    given, u = RNG(1).normal(size=(*shape, 2)), np.zeros((*shape, 3))
    u[..., plane] = given
    run = all_quantities(image(u=given), device)
    j = reference.gradient(u, reference.indices(u)).reshape(*u.shape, 3)
    for name, expected in reference.quantities(u, j, plane).items():
        np.testing.assert_allclose(run[name], expected, atol=1e-9, rtol=1e-9, err_msg=name)
    both = gradient(image(u=given), Device=device, ComputeVorticity=True)
    assert_same(both["Vorticity"], run["Vorticity"])
    assert_close(both["Gradient"], reference.gradient(given, reference.indices(u)), 1e-14)


@pytest.mark.parametrize("components", [2, 3])
def test_velocity_as_separate_scalars(device, components):
    u = RNG(2).normal(size=(10, 9, 11, components)).astype("f4").astype("f8")
    scalars = {"uvw"[c]: u[..., c].astype("f8" if c == 1 else "f4") for c in range(components)}
    names = dict(zip(["Velocity", "VelocityY", "VelocityZ"], scalars))
    run = vortex(image(**scalars), Device=device, **names)
    assert_same(run["Vorticity"], vortex(image(u=u), Device=device)["Vorticity"])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_degenerate_flows_have_their_exact_values(device, dtype):
    shear, rotation = np.zeros((3, 3)), np.zeros((3, 3))
    shear[0, 1], rotation[0, 1], rotation[1, 0] = 3, -2, 2
    flows = [np.zeros((3, 3)), shear, rotation, np.diag([1, 1, -2]), np.eye(3)]
    run = all_quantities(linear_flows(flows, dtype), device)
    assert all(np.isfinite(run[name][::3]).all() for name in reference.QUANTITIES)
    for name, expected in {
        "Q Criterion": [0, 0, 4, -3, -1.5],
        "Lambda2": [0, 0, -4, 1, 1],
        "Swirling Strength": [0, 0, 2, 0, 0],
        "Normalized Helicity": [0] * 5,
        "Liutex": [[0, 0, 4 * (n == 2)] for n in range(5)],
    }.items():
        np.testing.assert_allclose(run[name][::3, 0, 0], expected, atol=2e-6, err_msg=name)


def test_lambda2_in_float_where_eigenvalues_nearly_coincide(device):
    random, count = RNG(3), 6000
    cores = np.zeros((count, 3, 3))
    cores[:, 1, 0] = random.normal(size=count) * random.integers(2, size=count)
    cores[:, 0, 1] = -cores[:, 1, 0]
    cores += np.diag([-0.5, -0.5, 1]) * random.normal(size=(count, 1, 1))
    cores += random.normal(size=cores.shape) * 10 ** random.uniform(-9, 0, (count, 1, 1))
    turns = np.linalg.qr(random.normal(size=cores.shape))[0]
    j = (turns @ cores @ np.swapaxes(turns, 1, 2)).astype("f4").astype("f8")
    actual = vortex(linear_flows(j, "f4"), Device=device, Quantities=["Lambda2"])["Lambda2"][
        ::3, 0, 0
    ]
    error = np.abs(actual - reference.quantities(j[:, 0], j)["Lambda2"])
    assert (error <= 1e-5 * np.sum(j * j, (1, 2))).all()


@pytest.mark.parametrize("scale", [1e-30, 1e-17, 1e17, 1e35])
def test_extreme_units_give_no_nan_and_lose_no_digits(device, scale):
    u = (scale * RNG(4).normal(size=(9, 9, 9, 3))).astype("f4")
    run = all_quantities(image(u=u), device)
    j = reference.gradient(u, reference.indices(u)).reshape(*u.shape, 3)
    for name, expected in reference.quantities(u.astype(float), j).items():
        assert not np.isnan(run[name]).any(), name
        if 1e-36 < np.abs(expected).max() < 1e38 or name == "Delta Criterion":
            assert_close(run[name], expected, 5e-5)


def test_q_is_right_where_only_its_products_overflow(device):
    huge = 2.0**80 * np.array([[1, 1, 0], [-1, -1, 0], [0, 0, 0]])
    run = vortex(linear_flows([np.eye(3), huge, 2 * np.eye(3)], "f4"), Device=device)
    assert list(run["Q Criterion"][::3, 0, 0]) == [-1.5, 0, -6]
