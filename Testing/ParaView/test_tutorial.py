"""The steps of Documentation/Tutorial.md, one after another in the GUI."""

from gui import (
    APPLY,
    PANEL,
    SHOW_VORTICES,
    State,
    choose,
    open_file,
    place,
    play,
    save_state,
    select,
)
from Support.programs import ROOT, SAMPLE

FORMULA = "solid = mag(coords - vector(-1.5, 0, 0)) < 0.7"
VORTICES = [*APPLY, *SHOW_VORTICES]
MASK = [
    *choose("menu_Edit", "actionDelete"),
    *place("Calculator"),
    (PANEL + "Expression/Editor", "set_string", FORMULA),
    *APPLY,
    *SHOW_VORTICES,
    (PANEL + "MaskArray/ComboBox", "activated", "solid"),
    *APPLY,
]
PROFILES = [*select("0/0"), ("EddylineToolBar/PlotProfiles", "activate", "")]


def test_its_steps_work_as_it_says(tmp_path):
    assert FORMULA in (ROOT / "Documentation" / "Tutorial.md").read_text()
    saved = tmp_path / "state.pvsm"
    play(tmp_path, [], *open_file(SAMPLE), *VORTICES, *MASK, *PROFILES, *save_state(saved))
    state = State(saved)
    surface = state.source("EddylineVortexSurface1")
    assert (surface["Velocity"][-1], surface["InvertMask"]) == ("velocity", ["1"])
    average = state.source("EddylineAverage1")
    assert (average["Arrays"], average["Axes"]) == (["velocity"], ["1", "0", "1"])
