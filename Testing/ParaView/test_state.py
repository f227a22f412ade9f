"""State files: one saved now, and those that earlier releases saved."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from paraview import servermanager, simple
from Support import reference
from Support.datasets import values_of
from Support.programs import ROOT
from vtkmodules.util.numpy_support import vtk_to_numpy

# An ABC flow, which is its own vorticity, goes through these in turn.
CHAIN = {
    "EddylineFillGaps": {
        "Array": ["POINTS", "velocity"],
        "GapArray": ["POINTS", "RTData"],
        "GapRange": [270, 1e9],
        "MaximumDistance": 3,
        "Tolerance": 1e-7,
    },
    "EddylineSmooth": {
        "Array": ["POINTS", "Filled"],
        "Kernel": "Custom",
        "Radius": [1, 0, 0],
        "Weights": [0, 2, 0],
        "ComputeResidual": 1,
    },
    "EddylineGradient": {
        "ScalarArray": ["POINTS", "Smoothed"],
        "ComputeDivergence": 1,
        "UseFillValue": 1,
        "FillValue": -1.5,
    },
    "EddylineVortex": {
        "Velocity": ["POINTS", "velocity"],
        "Order": "6",
        "EdgeOrder": "6",
        "Quantities": ["Normalized Helicity", "Lambda2"],
        "Device": "CPU",
    },
}

# From release 1.1 on, each of these is placed on the reader of two linked vortex rings.
VELOCITY = {"Velocity": ["POINTS", "velocity"]}
ON_THE_RINGS = {
    "EddylineAverage": {"Arrays": ["velocity"], "Axes": [1, 0, 1], "ComputeCovariances": 0},
    "EddylineCalculator": {"Expression": 'speed = mag("velocity")\nlow = speed < 1', "Order": "4"},
    "EddylineFTLE": {**VELOCITY, "IntegrationTime": -0.125, "Frozen": 1, "Periodic": [1, 1, 1]},
    "EddylineVortexSurface": {
        **VELOCITY,
        "Criterion": "Lambda2",
        "IsovalueMode": "Value",
        "Isovalue": -20,
        "Quantities": ["Lambda2"],
    },
    "EddylineVortexTable": {**VELOCITY, "StandardDeviations": 3, "ComputeLabels": 1},
}
CONTOUR = {"ContourBy": ["POINTS", "speed"], "Isosurfaces": [0.5, 2], "PassArrays": ["velocity"]}


def build():
    source = simple.Calculator(
        Input=simple.Wavelet(),
        ResultArrayName="velocity",
        Function=" + ".join(
            f"{unit}Hat * (sin(coords{a} / 4) + cos(coords{b} / 4))"
            for unit, a, b in ("iZY", "jXZ", "kYX")
        ),
    )
    for name, settings in CHAIN.items():
        source = getattr(simple, name)(registrationName=name, Input=source, **settings)
        source.UpdatePipeline()
    rings = simple.EddylineReader(registrationName="rings", FileNames=["rings.vti"], Prefetch=0)
    for name, settings in ON_THE_RINGS.items():
        getattr(simple, name)(registrationName=name, Input=rings, **settings).UpdatePipeline()
    speed = simple.FindSource("EddylineCalculator")
    simple.EddylineContour(registrationName="EddylineContour", Input=speed, **CONTOUR)


@pytest.fixture
def saved(request, tmp_path, monkeypatch):
    """Opens the state of that release."""
    monkeypatch.chdir(ROOT / "Data")
    state = tmp_path / "state.pvsm"
    if request.param == "now":
        build()
        simple.SaveState(str(state))
    else:
        packed = Path(__file__).parent / f"{request.param}.pvsm.gz"
        state.write_bytes(gzip.decompress(packed.read_bytes()))
    simple.ResetSession()
    simple.LoadState(str(state))
    yield request.param
    simple.ResetSession()


def loaded_with(name, settings):
    loaded = simple.FindSource(name)
    for key, expected in settings.items():
        value = loaded.GetPropertyValue(key)
        value = value.GetData() if hasattr(value, "GetData") else value
        value = [value] if isinstance(expected, list) and isinstance(value, str) else value
        assert value[-1] == expected[-1] if "POINTS" in str(expected) else value == expected, key
    assert loaded.MaskRange[1] == np.finfo(float).max
    loaded.UpdatePipeline()
    return loaded


@pytest.mark.parametrize("saved", ["now", "1.0", "1.1"], indirect=True)
def test_a_chain_of_filters_opens_whole(saved):
    *_, last = (loaded_with(name, settings) for name, settings in CHAIN.items())
    assert last.PointData["Normalized Helicity"].GetRange() == pytest.approx((1, 1), abs=1e-3)
    assert last.PointData["Smoothed"].GetRange(0) == pytest.approx(
        (2 * np.cos(2.5) - 2, 4), abs=0.01
    )
    output = servermanager.Fetch(last)
    smoothed, axes = values_of(output, "Smoothed"), [np.arange(21)] * 3
    divergence = sum(reference.derivative(smoothed[..., d], axes[d], d) for d in range(3))
    np.testing.assert_allclose(values_of(output, "Divergence"), divergence, atol=1e-12)


@pytest.mark.parametrize("saved", ["1.0"], indirect=True)
def test_properties_that_a_state_lacks_have_their_defaults(saved):
    surface = simple.FindSource("EddylineVortexSurface1")
    surface.UpdatePipeline()
    assert (surface.Velocity[1], surface.VolumeFraction) == ("velocity", 0.05)
    assert surface.GetDataInformation().GetNumberOfCells() > 0
    for proxy in (simple.FindSource("EddylineVortex"), surface):
        assert proxy.Quantities.Available == reference.ALL_QUANTITIES
    assert (surface.InvertMask, surface.StandardDeviations, surface.PassArrays) == (0, 1, [])


@pytest.mark.parametrize("saved", ["now", "1.1"], indirect=True)
def test_the_reader_and_the_other_filters_open_whole(saved):
    profile, speed, ftle, surface, table = (loaded_with(*pair) for pair in ON_THE_RINGS.items())
    assert profile.Input.Prefetch == 0
    assert speed.Coordinates == ("Automatic" if saved == "now" else "Cartesian")
    u = values_of(servermanager.Fetch(profile.Input), "velocity").astype(float)

    mean = np.trapz(np.trapz(u, axis=2), axis=0) / (55 * 39)
    found = values_of(servermanager.Fetch(profile, 0), "velocity Mean")
    np.testing.assert_allclose(found[0, :, 0], mean, atol=1e-12)
    speeds = np.linalg.norm(u, axis=-1)
    assert speed.PointData["speed"].GetRange() == pytest.approx((0, speeds.max()))
    assert loaded_with("EddylineContour", CONTOUR).PointData["speed"].GetRange() == (0.5, 2)
    assert surface.PointData["Lambda2"].GetRange() == (-20, -20)
    assert servermanager.Fetch(table).GetNumberOfRows() == 2
    ways = vtk_to_numpy(servermanager.Fetch(ftle).GetPointData().GetArray("Displacement"))
    assert 0.5 < np.linalg.norm(ways, axis=-1).max() / (0.125 * speeds.max()) <= 1
