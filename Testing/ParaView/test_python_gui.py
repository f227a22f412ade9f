"""The Python plugin in the GUI, where it has ParaView's own widgets."""

from gui import APPLY, PANEL, State, open_file, place, play, save_data, save_state, tick
from Support import reference
from Support.datasets import values_of
from Support.filters import assert_same, surface, vortex
from Support.programs import SAMPLE, read
from Support.surfaces import points_of


def test_filters_from_the_menu_and_a_state_that_reloads(tmp_path):
    state = tmp_path / "state.pvsm"
    play(
        tmp_path,
        [],
        *open_file(SAMPLE),
        *APPLY,
        *place("Vortex"),
        (PANEL + "Order/ComboBox", "activated", 4),
        *tick("Quantities/ArraySelectionWidget", sorted(reference.ALL_QUANTITIES).index("Lambda2")),
        *APPLY,
        *save_data(tmp_path / "result.vti"),
        *place("VortexSurface"),
        *APPLY,
        *save_data(tmp_path / "surface.vtp"),
        *save_state(state),
    )
    play(tmp_path, [f"--state={state}"], *save_state(tmp_path / "again.pvsm"))
    names = ["Vorticity", "Q Criterion", "Lambda2"]
    expected = vortex(read(SAMPLE), Order=4, Quantities=names)
    for name in names:
        assert_same(values_of(read(tmp_path / "result.vti"), name), expected[name])
    assert_same(points_of(read(tmp_path / "surface.vtp")), points_of(surface(read(SAMPLE)).output))
    assert State(tmp_path / "again.pvsm").source("EddylineVortex1")["Order"] == ["4"]
