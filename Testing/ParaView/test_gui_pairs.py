"""Each filter, placed on each other one, gives a result with Apply alone.

A pair takes the GUI more than a second. So a script runs all pairs, and the GUI a choice that has
each filter on either side; with EDDYLINE_ALL_PAIRS set, the GUI runs them all too.
"""

import os

import numpy as np
import pytest
from gui import APPLY, PANEL, open_file, place, play, select
from paraview import simple
from Support.datasets import image
from Support.programs import save
from Support.proxies import report_of

SOME_PAIRS = {
    "Average": ["Vortex"],
    "Calculator": ["Gradient", "Average"],
    "FillGaps": ["VortexTable", "Wall"],
    "FTLE": ["Smooth"],
    "Gradient": ["FillGaps"],
    "Smooth": ["FTLE"],
    "Vortex": ["Contour", "Calculator"],
    "VortexTable": ["VortexSurface", "Spectrum"],  # Its chart stays the active view.
}
FILTERS = [*SOME_PAIRS, "VortexSurface", "Contour", "Wall", "Spectrum"]  # These four end a chain.
ALL_PAIRS = [{first: FILTERS} for first in SOME_PAIRS]
# What the view is coloured by, after a filter or a pair.
SHOWN = {
    "FillGaps": "Filled",
    "FTLE": "FTLE",
    "Gradient": "Gradient",
    "Smooth": "Smoothed",
    "Vortex": "Vorticity",
    ("Calculator", "Average"): "velocity Mean",
    ("Smooth", "Average"): "Smoothed Mean",
    ("FTLE", "Contour"): "FTLE",
    ("Vortex", "Contour"): "Q Criterion",
}
DELETE = [("propertiesDock/propertiesPanel/Delete", "activate", "")]


@pytest.fixture
def file(tmp_path):
    x, y, z = np.indices((8, 8, 6)) * 0.9
    u = 0.2 * np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y), 0.1 * np.sin(z)], -1)
    return save(image(velocity=u, p=x + y), tmp_path / "flow.vti")


@pytest.mark.parametrize("pairs", ALL_PAIRS if "EDDYLINE_ALL_PAIRS" in os.environ else [SOME_PAIRS])
def test_pairs_in_the_gui(tmp_path, file, pairs):
    """Any error fails the player. Each filter is deleted again, since many slow ParaView down."""
    events = []
    for first, seconds in pairs.items():
        events += place(first) + APPLY
        for second in seconds:
            events += select("0/0/1") if first == "VortexTable" else []  # Its second output.
            events += place(second) + APPLY
            if shown := SHOWN.get((first, second), SHOWN.get(second)):
                events += [("variableToolbar/displayColor/Variables", ".currentText", shown)]
            if (first, second) == ("Average", "Vortex"):
                events += [(PANEL + "Velocity/ComboBox", ".currentText", "velocity Mean")]
            events += DELETE
        events += select("0/0") + DELETE
    play(tmp_path, [], *open_file(file), *APPLY, *events)


@pytest.mark.parametrize("first", SOME_PAIRS)
def test_pairs_in_a_script(file, first):
    source = simple.OpenDataFile(str(file))
    source.UpdatePipeline()
    before = getattr(simple, "Eddyline" + first)(Input=source)
    before.UpdatePipeline()
    output = simple.OutputPort(before, 1 if first == "VortexTable" else 0)
    for second in FILTERS:
        simple.SetActiveSource(None)  # ParaView would take the defaults from that source.
        after = getattr(simple, "Eddyline" + second)(Input=output)
        assert report_of(after), second  # A run that fails has an empty report.
        if second == "Contour" and after.ContourBy[1] != "Count":  # That is the same everywhere.
            assert after.GetDataInformation().GetNumberOfCells() > 0
