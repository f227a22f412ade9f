"""What the GUI shows of walls, spectra and distributions, and the formulas with a potential."""

import numpy as np
from gui import (
    APPLY,
    PANEL,
    State,
    colours_of,
    open_file,
    place,
    play,
    save_data,
    save_picture,
    save_state,
    select,
)
from Support import surfaces
from Support.datasets import image, values_of
from Support.filters import assert_close
from Support.programs import read, save
from Support.walls import box_around, stokes


def coloured_share(picture):
    return np.mean(np.ptp(colours_of(picture), axis=0) > 60)


def test_a_spectrum_is_a_log_log_chart_and_a_joint_pdf_a_picture(tmp_path):
    u = surfaces.blobs((32, 32, 32), 0)
    play(
        tmp_path,
        [],
        *open_file(save(image(velocity=u, p=1e4 * u[..., 1] ** 3), tmp_path / "flow.vti")),
        *APPLY,
        *place("Spectrum"),
        *APPLY,
        *save_picture(tmp_path / "spectrum.png"),
        *select("0"),
        *place("Average"),
        (PANEL + "BinBy/First", "activated", "velocity_X"),
        (PANEL + "BinBy/Second", "activated", "p"),
        *APPLY,
        *save_picture(tmp_path / "pdf.png"),
        *save_state(tmp_path / "state.pvsm"),
    )
    state = State(tmp_path / "state.pvsm")
    chart = State.values(state.root.find(".//Proxy[@type='XYChartView']"))
    assert chart["BottomAxisLogScale"] == chart["LeftAxisLogScale"] == ["1"]
    assert coloured_share(tmp_path / "spectrum.png") > 0.001
    assert state.display("EddylineAverage1")["ColorArrayName"][-1] == "PDF"
    assert coloured_share(tmp_path / "pdf.png") > 0.1


def test_a_wall_is_coloured_by_its_shear(tmp_path):
    play(
        tmp_path,
        [],
        *open_file(save(box_around(stokes, 16), tmp_path / "flow.vti")),
        *APPLY,
        *place("Wall"),
        (PANEL + "WallDistance/ComboBox", "activated", "d"),
        (PANEL + "WallFaces/Y-", "set_boolean", "true"),
        *APPLY,
        *save_picture(tmp_path / "wall.png"),
        *save_state(tmp_path / "state.pvsm"),
    )
    state = State(tmp_path / "state.pvsm")
    assert state.source("EddylineWall1")["WallFaces"] == list("001000")
    assert state.display("EddylineWall1")["ColorArrayName"][-1] == "Wall Shear Stress"
    assert coloured_share(tmp_path / "wall.png") > 0.02


def test_the_ready_potentials_of_a_rigid_rotation(tmp_path):
    x, y, _ = np.indices((9, 9, 1)) - 4.0
    u = np.stack([-y, x, 0 * x], -1)
    names = "Pressure from PIV", "Stream Function", "Solenoidal Part"
    play(
        tmp_path,
        [],
        *open_file(save(image(velocity=u + [2, 0, 0]), tmp_path / "flow.vti")),
        *APPLY,
        *place("Calculator"),
        *((PANEL + "Expression/ReadyFormulas", "activated", name) for name in names),
        *APPLY,
        *save_data(tmp_path / "result.vti"),
    )
    result = read(tmp_path / "result.vti")
    bowl = (x**2 + (y - 2) ** 2) / 2
    for name, expected in (("pressure", 1000 * bowl), ("stream function", -bowl)):
        found = values_of(result, name)
        assert_close(found - found.mean(), expected - expected.mean(), 1e-9)
    assert_close(values_of(result, "solenoidal").mean((0, 1, 2)), np.array([2.0, 0, 0]), 1e-9)
