"""State files: one saved now, and the one that the GUI of release 1.0 saved."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from paraview import simple
from Support import reference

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


@pytest.mark.parametrize("saved", ["now", "by 1.0"])
def test_a_state_opens_whole(tmp_path, saved):
    state = tmp_path / "state.pvsm"
    if saved == "now":
        build()
        simple.SaveState(str(state))
    else:
        state.write_bytes(gzip.decompress((Path(__file__).parent / "1.0.pvsm.gz").read_bytes()))
    simple.ResetSession()
    simple.LoadState(str(state))

    for name, settings in CHAIN.items():
        loaded = simple.FindSource(name)
        for key, expected in settings.items():
            value = loaded.GetPropertyValue(key)
            value = value.GetData() if hasattr(value, "GetData") else value
            assert value[-1] == expected[-1] if "POINTS" in str(expected) else value == expected, (
                key
            )
        assert loaded.MaskRange[1] == np.finfo(float).max
    loaded.UpdatePipeline()
    assert loaded.PointData["Normalized Helicity"].GetRange() == pytest.approx((1, 1), abs=1e-3)
    assert loaded.PointData["Divergence"].GetRange()[1] < 1
    assert loaded.PointData["Smoothed"].GetRange(0) == pytest.approx(
        (2 * np.cos(2.5) - 2, 4), abs=0.01
    )
    if saved != "now":
        surface = simple.FindSource("EddylineVortexSurface1")
        surface.UpdatePipeline()
        assert (surface.Velocity[1], surface.VolumeFraction) == ("velocity", 0.05)
        assert surface.GetDataInformation().GetNumberOfCells() > 0
        for proxy in (loaded, surface):
            assert proxy.Quantities.Available == reference.ALL_QUANTITIES
        assert (surface.InvertMask, surface.StandardDeviations, surface.PassArrays) == (0, 1, [])
    simple.ResetSession()
