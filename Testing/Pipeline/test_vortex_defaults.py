"""What counts as a vortex with the default isovalues, and which array as the velocity."""

import numpy as np
import pytest
from Support.datasets import image, positions
from Support.filters import (
    assert_close,
    calculator,
    columns_of,
    ftle,
    gradient,
    surface,
    vortex,
    vortex_table,
)
from Support.surfaces import isovalue_of

X, Y, _ = positions(np.arange(41.0) - 20, np.arange(37.0) - 18, [0])
BELOW = ("Lambda2", "Okubo-Weiss")
SQUARE = np.maximum(X**2 + Y**2, 1e-30)
LAMB_OSEEN = np.stack([-Y, X], -1) * (-np.expm1(-SQUARE / 25) / SQUARE)[..., None]


@pytest.mark.parametrize("mode", [0, 2])
@pytest.mark.parametrize(
    ("criterion", "bound"),
    [
        *((name, 0) for name in ("Q Criterion", "Lambda2", "Okubo-Weiss", "Delta Criterion")),
        ("Swirling Strength", 0),
        ("Omega", 0.5),
        ("Gamma2", 2 / np.pi),
    ],
)
def test_a_flow_without_a_vortex_has_none(device, criterion, bound, mode):
    data = image(u=np.stack([(X + 0.5) ** 2 - Y**2, -2 * (X + 0.5) * Y], -1))
    settings = {"Velocity": "u", "Criterion": criterion, "IsovalueMode": mode, "Device": device}
    mesh = surface(data, **settings).output
    assert mesh.GetNumberOfCells() == 0
    assert (isovalue_of(mesh) - bound) * (-1 if criterion in BELOW else 1) >= 0
    assert vortex_table(data, **settings).output.GetNumberOfRows() == 0


@pytest.mark.parametrize("criterion", ["Gamma1", "Gamma2"])
def test_gamma_finds_either_sense_of_rotation(device, criterion):
    settings = {"Velocity": "u", "Criterion": criterion, "Device": device}
    left, right = (columns_of(vortex_table(image(u=s * LAMB_OSEEN), **settings)) for s in (1, -1))
    assert right["Peak Position"].tolist() == [[20, 18, 0]]
    assert left["Samples"].tolist() == right["Samples"].tolist()
    assert right["Vorticity Integral"][0, 2] < 0 < left["Vorticity Integral"][0, 2]
    assert surface(image(u=-LAMB_OSEEN), **settings).output.GetNumberOfCells() > 0


def test_a_uniform_flow_has_no_gamma1_at_its_edges(device):
    data = image(u=np.stack([1 + 0 * X, 1 + 0 * X], -1))
    settings = {"Velocity": "u", "Criterion": "Gamma1", "IsovalueMode": 1, "Isovalue": 0.1}
    assert vortex_table(data, Device=device, **settings).output.GetNumberOfRows() == 0


def test_a_momentum_is_divided_by_the_density(device):
    u, density = np.stack([-Y, X, 0 * X], -1), 0.4 + 0.01 * X
    data = image(Density=density, Momentum=u * density[..., None])
    run = vortex(data, Device=device)
    assert_close(run["Q Criterion"], np.ones(X.shape), 1e-12)
    assert run.report["divided_by"] == "Density"
    rows = columns_of(vortex_table(data, IsovalueMode=1, Isovalue=0.5, Device=device))
    assert rows["Peak"] == pytest.approx([1])
    way = ftle(data, IntegrationTime=np.pi / 2, StepSize=0.01, Device=device)["Displacement"]
    assert_close(way[25, 18, 0], np.array([-5, 5, 0]), 1e-8)

    slopes = gradient(data, ScalarArray="Momentum", Device=device)
    assert_close(slopes["Gradient"][..., 1], -density, 1e-12)
    assert "divided_by" not in slopes.report
    assert_close(calculator(data, "Momentum[1]", Device=device)["Result"], X * density, 1e-15)


def test_a_sample_without_density_has_no_velocity(device):
    density = np.ones(X.shape)
    density[10, 10] = 0
    data = image(rho=density, momentum=np.stack([-Y, X], -1) * density[..., None])
    assert_close(vortex(data, Device=device)["Q Criterion"], np.where(density, 1, np.nan), 1e-12)
    assert "density" in vortex(image(momentum=np.stack([-Y, X], -1)), fails=True).errors[0]
