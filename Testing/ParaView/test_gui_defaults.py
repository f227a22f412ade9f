"""What a filter starts with in the GUI, and what the view shows after Apply."""

import numpy as np
from gui import (
    APPLY,
    PANEL,
    State,
    colours_of,
    open_file,
    place,
    play,
    save_picture,
    save_state,
    select,
)
from Support.datasets import image, rectilinear
from Support.programs import save, save_series

MASK = PANEL + "MaskArray/ComboBox"
INVERT = PANEL + "InvertMask/CheckBox"
EDITOR = PANEL + "Expression/Editor"


def eddies(**more):
    """One period of a Taylor-Green flow in the plane y = 0. Its vorticity runs from -2 to 2."""
    x, _, z = np.indices((24, 1, 24)) * np.pi / 12
    u = np.stack([np.sin(x) * np.cos(z), 0 * x, -np.cos(x) * np.sin(z)], -1)
    return image(spacing=[np.pi / 12] * 3, velocity=u, **more)


def test_a_filter_takes_over_the_mask_and_the_domain_and_a_solid_is_inverted(tmp_path):
    solid = np.zeros((24, 1, 24), "u1")
    solid[:3] = 1
    data = eddies(isSolid=solid, fluid=1 - solid, wall_distance=1.0 - solid)
    play(
        tmp_path,
        [],
        *open_file(save(data, tmp_path / "flow.vti")),
        *APPLY,
        *place("Vortex"),
        (MASK, "activated", "isSolid"),
        (INVERT, ".checked", "true"),
        (MASK, "activated", "wall_distance"),
        (INVERT, ".checked", "false"),
        (MASK, "activated", "isSolid"),
        (PANEL + "Periodic/Z", "set_boolean", "true"),
        (PANEL + "Coordinates/ComboBox", "activated", "Longitude Latitude"),
        *APPLY,
        *place("Smooth"),
        (INVERT, "set_boolean", "false"),  # The user has the last word.
        *APPLY,
        *place("Gradient"),
        *APPLY,
        *select("0/0"),
        *place("VortexTable"),
        *APPLY,
        *save_state(tmp_path / "state.pvsm"),
    )
    state = State(tmp_path / "state.pvsm")
    for name, inverted in (("Vortex", "1"), ("VortexTable", "1"), ("Gradient", "0")):
        values = state.source(f"Eddyline{name}1")
        assert values["MaskArray"][-1] == "isSolid", name
        assert values["InvertMask"] == [inverted], name
        assert values["Periodic"] == ["0", "0", "1"], name
        assert values["Coordinates"] == ["1"], name


def test_the_domain_is_fitted_to_the_grids_that_ftle_and_average_make(tmp_path):
    ones = np.ones((6, 5, 1))
    u = np.stack([ones, 0 * ones, 0 * ones], -1)
    step = rectilinear([range(7), range(6), range(2)], cells=True, velocity=u, fluid=ones)
    steps = [save(step, tmp_path / f"flow{number}.vtr") for number in range(2)]
    entries = "".join(f'<DataSet timestep="{n}" file="{f.name}"/>' for n, f in enumerate(steps))
    file = tmp_path / "flow.pvd"
    file.write_text(f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>')
    settings = [(MASK, "activated", "fluid"), (PANEL + "Periodic/X", "set_boolean", "true")]
    play(
        tmp_path,
        [],
        *open_file(file),
        *APPLY,
        *place("FTLE"),
        *settings,
        *APPLY,
        *place("Average"),
        *APPLY,
        *select("0"),
        *place("Average"),
        *settings,
        (PANEL + "PeriodicEndsCoincide/CheckBox", "set_boolean", "true"),  # Cells ignore it.
        (PANEL + "Axes/Y", "set_boolean", "true"),
        *APPLY,
        *place("Smooth"),
        *APPLY,
        *save_state(tmp_path / "state.pvsm"),
    )
    state = State(tmp_path / "state.pvsm")
    on_ftle, on_average = state.source("EddylineAverage1"), state.source("EddylineSmooth1")
    assert on_ftle["OverTime"] == ["0"]  # From the last step, no particle can go on.
    for values, coincide in ((on_ftle, "1"), (on_average, "0")):
        assert values["MaskArray"][-1] == "None"
        assert values["Periodic"] + values["PeriodicEndsCoincide"] == ["1", "0", "0", coincide]


def test_a_plane_shows_the_sense_of_rotation_and_a_table_leaves_the_picture_alone(tmp_path):
    states = {name: tmp_path / f"{name}.pvsm" for name in ("table", "labels", "again")}
    labels = PANEL + "ComputeLabels/CheckBox", "set_boolean"
    play(
        tmp_path,
        [],
        *open_file(save(eddies(), tmp_path / "flow.vti")),
        *APPLY,
        *place("Vortex"),
        *APPLY,
        *place("VortexTable"),
        *APPLY,
        *save_state(states["table"]),
        *save_picture(tmp_path / "view.png"),
        (*labels, "true"),
        *APPLY,
        *save_state(states["labels"]),
        (*labels, "false"),
        *APPLY,
        *save_state(states["again"]),
        *select("0/0"),
        *place("Contour"),
        *APPLY,
        *save_state(tmp_path / "contour.pvsm"),
    )
    for name, state in zip(states, map(State, states.values())):
        has_labels = name == "labels"
        assert state.display("EddylineVortex1")["Visibility"] == [f"{not has_labels:d}"], name
        assert state.display("EddylineVortexTable1")["Visibility"] == [f"{has_labels:d}"], name
        assert state.legends() == [("Vortex Id", "") if has_labels else ("Vorticity", "Y")], name
    # Q = -(cos 2x + cos 2z) / 2 has 0 in the middle of its range. The input has no other scalar.
    contour = State(tmp_path / "contour.pvsm").source("EddylineContour1")
    assert contour["ContourBy"][-1] == "Q Criterion"
    assert abs(float(contour["Isosurfaces"][0])) < 0.1
    red, _, blue = colours_of(tmp_path / "view.png")
    clockwise, anticlockwise = np.mean((blue > red + 60) & (blue > 150)), np.mean(red > blue + 80)
    assert min(clockwise, anticlockwise) > 0.01


def test_average_starts_on_the_velocity_and_over_time(tmp_path):
    steps = [eddies(a=np.ones((24, 1, 24)))] * 2
    play(
        tmp_path,
        [],
        *open_file(save_series(steps, tmp_path / "flow.pvd")),
        *APPLY,
        *place("Average"),
        *APPLY,
        *place("Average"),
        *APPLY,
        *save_state(tmp_path / "state.pvsm"),
    )
    state, keys = State(tmp_path / "state.pvsm"), ("Arrays", "OverTime", "Axes", "KeepGrid")
    first, second = (state.source(f"EddylineAverage{n}") for n in (1, 2))
    assert [" ".join(first[key]) for key in keys] == ["velocity", "1", "0 0 0", "0"]
    assert [" ".join(second[key]) for key in keys] == ["velocity Mean", "0", "1 0 0", "1"]
    assert state.display("EddylineAverage1")["ColorArrayName"][-1] == "velocity Mean"


def test_the_menus_of_calculator_write_a_formula(tmp_path):
    odd = "a\\b c"
    file = save(
        eddies(p=np.ones((24, 1, 24)), **{odd: np.ones((24, 1, 24, 3))}), tmp_path / "flow.vti"
    )
    play(
        tmp_path,
        [],
        *open_file(file),
        *APPLY,
        *place("Calculator"),
        (EDITOR, "set_string", "\ufeffw\u2009= 2 * p"),
        *APPLY,
        *place("Calculator"),
        (PANEL + "Expression/Functions", "activated", "exp(f)"),
        (PANEL + "Expression/Arrays", "activated", odd + "_Z"),
        (EDITOR, ".plainText", r'exp("a\\b c_Z")'),
        *APPLY,
        *save_state(tmp_path / "state.pvsm"),
    )
    state = State(tmp_path / "state.pvsm")
    assert state.display("EddylineCalculator1")["ColorArrayName"][-1] == "w"
    assert state.display("EddylineCalculator2")["ColorArrayName"][-1] == "Result"
