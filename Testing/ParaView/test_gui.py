"""The GUI, as a new user meets it. Starting it takes seconds, so each test does several things."""

import gzip
import os
import re
from pathlib import Path

import numpy as np
import pytest
from gui import (
    APPLY,
    PANEL,
    SHOW_VORTICES,
    State,
    choose,
    colours_of,
    open_file,
    place,
    play,
    save_data,
    save_picture,
    save_state,
    select,
    tick,
)
from Support import meshes, reference, surfaces
from Support.datasets import group, image, rectilinear, values_of
from Support.filters import assert_close, assert_same, surface, vortex
from Support.octrees import with_arrays
from Support.programs import SAMPLE, XVFB, output_of, read, save, save_series, server
from vtkmodules.vtkIOLegacy import vtkRectilinearGridWriter
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLUnstructuredGridWriter

STANDARD_DEVIATIONS = 2
SURFACE = "EddylineVortexSurface1"
REPORT = PANEL + "eddyline_report/"
QUANTITIES = "Quantities/List"


def eddies(speed=1.0):
    """The two components of a plane flow."""
    x, y, _ = np.meshgrid(np.linspace(0, 12, 60), np.linspace(0, 8, 40), [0], indexing="ij")
    return speed * np.sin(x) * np.cos(y), -speed * np.cos(x) * np.sin(y)


def ticked(statuses):
    return [name for name, status in zip(statuses[::2], statuses[1::2]) if status == "1"]


def test_a_filter_from_the_menu_and_its_panel(tmp_path):
    first, second, third = (tmp_path / f"{number}.pvsm" for number in range(3))
    play(
        tmp_path,
        [],
        *open_file(SAMPLE),
        *APPLY,
        *place("Vortex"),
        (REPORT + "Device", ".text", "No run has finished."),
        (PANEL + "PeriodicEndsCoincide", ".visible", "false"),
        (PANEL + "MaskRange", ".visible", "false"),
        (PANEL + "Order/ComboBox", "activated", 4),
        (PANEL + "Periodic/Y", "set_boolean", "true"),
        (PANEL + "PeriodicEndsCoincide", ".visible", "true"),
        *APPLY,
        *save_data(tmp_path / "result.vti"),
        *save_state(first),
        *save_picture(tmp_path / "view.png"),
        *tick(QUANTITIES, reference.ALL_QUANTITIES.index("Lambda2")),
        *APPLY,
        *save_state(second),
        *tick(QUANTITIES, 2, False),  # Lambda2 has moved up to the two that were ticked.
        *APPLY,
        *save_state(third),
    )
    expected = vortex(read(SAMPLE), Order=4, Periodic=(0, 1, 0))
    for name in ("Vorticity", "Q Criterion"):
        assert_same(values_of(read(tmp_path / "result.vti"), name), expected[name])
    for state, name in ((first, "Vorticity"), (second, "Lambda2"), (third, "Vorticity")):
        assert State(state).display("EddylineVortex1")["ColorArrayName"][-1] == name
    red, _, blue = colours_of(tmp_path / "view.png")
    assert np.mean(red > blue + 40) > 0.01  # The vortices' cores, which no face of the box shows.


def test_each_filter_starts_on_the_result_before_it(tmp_path):
    u, file = surfaces.blobs((9, 9, 9), 0), tmp_path / "flow.vtk"
    writer = vtkRectilinearGridWriter()
    writer.SetInputData(rectilinear([range(10)] * 3, cells=True, p=u[..., 0], velocity=u))
    writer.SetFileName(str(file))
    writer.Write()
    steps = [  # A filter, the array that it should start on, and the one that it should show.
        ("Smooth", "p", "Smoothed"),
        ("Vortex", "velocity", "Vorticity"),
        ("FillGaps", "Vorticity", "Filled"),
        ("Vortex", "velocity", "Vorticity"),
        ("Smooth", "velocity", "Smoothed"),  # Here the user chooses.
        ("Gradient", "Smoothed", "Gradient"),
        ("Vortex", "Smoothed", "Vorticity"),
    ]
    events = []
    for name, array, _ in steps:
        events += place(name)
        if name == "Smooth":
            events += [(PANEL + "Array/ComboBox", "activated", array)]
        events += APPLY
    play(tmp_path, [], *open_file(file), *APPLY, *events, *save_state(tmp_path / "state.pvsm"))

    state, names = State(tmp_path / "state.pvsm"), []
    for name, array, result in steps:
        names.append(name)
        label = f"Eddyline{name}{names.count(name)}"
        key = {"Vortex": "Velocity", "Gradient": "ScalarArray"}.get(name, "Array")
        assert state.source(label)[key][-2:] == ["1", array], label
        assert state.display(label)["ColorArrayName"][-2:] == ["1", result], label
        assert state.display(label)["Representation"] == ["Surface"], label


def test_the_button_takes_the_cells_of_a_mesh_whose_points_have_the_velocity_too(tmp_path):
    mesh, file = meshes.volume("mixed", (8, 8, 8)), tmp_path / "mesh.vtu"
    data = with_arrays(mesh.vtk(meshes.swirls), False, {"u": mesh.points})
    writer = vtkXMLUnstructuredGridWriter()
    writer.SetInputData(data)
    writer.SetFileName(str(file))
    writer.SetDataModeToBinary()
    writer.Write()
    play(
        tmp_path,
        [],
        *open_file(file, None),
        *APPLY,
        *SHOW_VORTICES,
        *save_data(tmp_path / "surface.vtp"),
        *select("0"),
        *place("Vortex"),
        *APPLY,
        *save_state(tmp_path / "state.pvsm"),
    )
    expected = surface(data, IsovalueMode=STANDARD_DEVIATIONS).output
    saved = read(tmp_path / "surface.vtp", vtkXMLPolyDataReader())
    assert_same(surfaces.points_of(saved), surfaces.points_of(expected))
    shown = State(tmp_path / "state.pvsm").display("EddylineVortex1")["ColorArrayName"]
    assert shown[-2:] == ["1", "Vorticity"]


def test_the_button_finds_scalars_and_its_state_reloads(tmp_path):
    u = surfaces.blobs((30, 30, 30), 0)
    data = image(cells=True, vorticity=-u, **{name: u[..., c] for c, name in enumerate("uvw")})
    data.GetCellData().SetActiveVectors("vorticity")
    state, picture = tmp_path / "state.pvsm", tmp_path / "view.png"
    file = save(data, tmp_path / "flow.vti")
    play(tmp_path, [], *open_file(file), *APPLY, *SHOW_VORTICES, *save_state(state))
    play(
        tmp_path,
        [f"--state={state}"],
        *select("0/0"),
        *save_data(tmp_path / "surface.vtp"),
        *save_picture(picture),
        *tick("PassArrays/ArraySelectionWidget", 1),
        *APPLY,
        *save_state(tmp_path / "passed.pvsm"),
    )
    expected = surface(image(cells=True, u=u), IsovalueMode=STANDARD_DEVIATIONS).output
    assert_same(surfaces.points_of(read(tmp_path / "surface.vtp")), surfaces.points_of(expected))
    assert State(state).display(SURFACE)["ColorArrayName"][-1] == "Velocity"
    assert State(state).display("flow.vti")["Visibility"] == ["0"]
    red, _, blue = colours_of(picture)
    assert np.mean(blue > red + 60) > 0.001  # The ends of the colour map.
    assert np.mean(red > blue + 40) > 0.0002
    passed = State(tmp_path / "passed.pvsm")
    assert passed.source(SURFACE)["PassArrays"] == ["v"]
    assert passed.display(SURFACE)["ColorArrayName"][-2:] == ["0", "v"]


@pytest.mark.parametrize("cells", [False, True])
def test_lines_lie_over_a_plane_and_one_click_keeps_their_isovalue(tmp_path, cells):
    steps = [image(cells=cells, **dict(zip("uv", eddies(speed)))) for speed in (1, 2)]
    level = surfaces.isovalue_of(surface(steps[0], IsovalueMode=STANDARD_DEVIATIONS).output)
    play(
        tmp_path,
        [],
        *open_file(save_series(steps, tmp_path / "flow.pvd")),
        *APPLY,
        *SHOW_VORTICES,
        *save_picture(tmp_path / "view.png"),
        (PANEL + "IsovalueMode/InUse", ".text", f"In use: {level:g}"),
        (PANEL + "IsovalueMode/Keep", "activate", ""),
        (PANEL + "IsovalueMode/ComboBox", ".currentText", "Value"),
        ("VCRToolbar/actionVCRNextFrame", "activate", ""),
        (PANEL + "Order/ComboBox", "activated", 4),
        *APPLY,  # This writes every widget back, which must not round the isovalue.
        *save_state(tmp_path / "state.pvsm"),
        (PANEL + "IsovalueMode/InUse", ".text", f"In use: {level:g}"),
    )
    state = State(tmp_path / "state.pvsm")
    assert float(state.source(SURFACE)["Isovalue"][0]) == level
    assert state.display("flow.pvd")["Visibility"] == ["1"]
    red, green, blue = colours_of(tmp_path / "view.png")
    assert np.mean(red + green + blue < 30) > 0.003  # The lines.
    assert np.mean(abs(red - blue) > 40) > 0.03  # The plane.


def test_the_panel_gives_the_valid_share_and_the_warnings(tmp_path):
    u = np.stack(eddies(), axis=-1)
    u[:15] = np.nan
    data = group(image(velocity=u), image(origin=(0, 50, 0), p=u[..., 0]))
    warning = vortex(data, warns=True).report["warnings"][0]
    play(
        tmp_path,
        [f"--data={save(data, tmp_path / 'flow.vtm')}"],
        *APPLY,
        *place("Vortex"),
        *APPLY,
        (REPORT + "Valid", ".text", "Valid samples: 75%"),
        (REPORT + "Warnings", ".text", f"Warning: {warning}"),
    )


def test_a_state_of_1_0_keeps_its_looks_and_offers_the_new_quantities(tmp_path):
    old, new = tmp_path / "old.pvsm", tmp_path / "new.pvsm"
    old.write_bytes(gzip.decompress((Path(__file__).parent / "1.0.pvsm.gz").read_bytes()))
    play(
        tmp_path,
        [f"--state={old}"],
        *select("0/0/1"),
        *save_state(tmp_path / "loaded.pvsm"),
        *tick(QUANTITIES, reference.ALL_QUANTITIES.index("Omega")),
        *APPLY,
        *save_state(new),
    )
    assert (
        State(tmp_path / "loaded.pvsm").display(SURFACE)["ColorArrayName"]
        == State(old).display(SURFACE)["ColorArrayName"]
    )
    assert ticked(State(new).source(SURFACE)["Quantities"]) == [
        "Vorticity Magnitude",
        "Omega",
    ]


def test_the_reader_opens_npy_and_waits_in_the_menu_for_any_file(tmp_path):
    u = surfaces.blobs((12, 11, 10), 0)
    np.save(tmp_path / "u.npy", u.transpose(2, 1, 0, 3))
    play(
        tmp_path,
        [f"--data={tmp_path / 'u.npy'}"],
        *APPLY,
        *save_data(tmp_path / "u.vti"),
        *choose("menuSources/Eddyline", "EddylineReader"),
        (PANEL + "FileNames", ".visible", "true"),
    )
    assert_same(values_of(read(tmp_path / "u.vti"), "velocity"), u)


def test_ready_formulas_go_into_the_editor_and_run(tmp_path):
    u = surfaces.blobs((9, 9, 9), 0)
    arrays = {"velocity é": u, "density": 2 + np.tanh(u[..., 0]), "pressure": u[..., 1]}
    names = "Dissipation", "Enstrophy Production", "Baroclinic Torque", "Numerical Schlieren"
    names += "Lamb Vector", "Staggered Divergence"
    play(
        tmp_path,
        [],
        *open_file(save(image(**arrays), tmp_path / "flow.vti")),
        *APPLY,
        *place("Calculator"),
        *((PANEL + "Expression/ReadyFormulas", "activated", name) for name in names),
        *APPLY,
        *save_data(tmp_path / "result.vti"),
        *save_state(tmp_path / "state.pvsm"),
    )
    j, of_density, of_pressure = (
        reference.gradient(values, reference.indices(u)) for values in arrays.values()
    )
    j = j.reshape(*u.shape, 3)
    known = reference.quantities(u, j)
    w = known["Vorticity"]
    expected = {
        "dissipation": 1.5e-5 * known["Strain Rate"] ** 2,
        "enstrophy production": np.einsum("...c,...cd,...d", w, j, w),
        "baroclinic torque": np.cross(of_density, of_pressure) / arrays["density"][..., None] ** 2,
        "schlieren": np.exp(-5 * np.linalg.norm(of_density, axis=-1)),
        "Lamb vector": np.cross(w, u),
        "divergence": sum(np.diff(u[..., d], axis=d, append=np.nan) for d in range(3)),
    }
    for name, values in expected.items():
        assert_close(values_of(read(tmp_path / "result.vti"), name), values, 1e-6)
    shown = State(tmp_path / "state.pvsm").display("EddylineCalculator1")["ColorArrayName"][-1]
    assert shown in expected


def test_one_click_plots_the_profiles_of_a_channel(tmp_path):
    x, y, _ = np.indices((16, 7, 12)) - 3.0
    steps = [
        image(velocity=np.stack([9 - y**2 + n * y, n * np.sin(x), 0 * x], -1)) for n in (-1, 1)
    ]
    play(
        tmp_path,
        [],
        *open_file(save_series(steps, tmp_path / "flow.pvd")),
        *APPLY,
        ("EddylineToolBar/PlotProfiles", "activate", ""),
        *save_state(tmp_path / "state.pvsm"),
        *save_picture(tmp_path / "view.png"),
    )
    state = State(tmp_path / "state.pvsm")
    average = state.source("EddylineAverage1")
    assert [average[key] for key in ("Arrays", "Axes", "OverTime")] == [
        ["velocity"],
        ["1", "0", "1"],
        ["1"],
    ]
    charts = state.root.findall(".//Proxy[@type='XYChartRepresentation']")
    means = {f"velocity Mean_{axis}": letter for axis, letter in zip("XYZ", "uvw")}
    stresses = {
        f"velocity velocity Covariance_{'XYZ'[a]}{'XYZ'[b]}": f"{'uvw'[a]}'{'uvw'[b]}'"
        for a, b in zip(*np.triu_indices(3))
    }
    for chart, expected in zip(map(State.values, charts), (means, stresses), strict=True):
        labels, colours = chart["SeriesLabel"], chart["SeriesColor"]
        shown = ticked(chart["SeriesVisibility"])
        assert {name: labels[labels.index(name) + 1] for name in shown} == expected
        assert len({tuple(colours[colours.index(name) + 1 :][:3]) for name in shown}) == len(shown)
    assert np.mean(np.ptp(colours_of(tmp_path / "view.png"), axis=0) > 60) > 0.002  # The curves.


def test_the_table_and_ftle_show_themselves(tmp_path):
    play(
        tmp_path,
        [],
        *open_file(SAMPLE),
        *APPLY,
        *place("FTLE"),
        *APPLY,
        *select("0"),
        *place("VortexTable"),
        (PANEL + "ComputeLabels/CheckBox", "set_boolean", "true"),
        *APPLY,
        *save_state(tmp_path / "state.pvsm"),
    )
    state = State(tmp_path / "state.pvsm")
    assert state.display("EddylineFTLE1")["ColorArrayName"][-1] == "FTLE"
    assert state.display("EddylineVortexTable1")["ColorArrayName"][-1] == "Vortex Id"
    assert state.root.find(".//Proxy[@type='SpreadSheetView']") is not None


def test_the_help_pages_give_defaults_in_plain_words():
    pages = Path(os.environ["PV_PLUGIN_PATH"]).parents[2] / "Plugin" / "EddylineUI" / "Pages"
    text = "".join(page.read_text() for page in pages.glob("filters.*.html"))
    assert "Vorticity, Q Criterion" in text
    assert not re.search(r"\w;[01]|e308", text)


def test_the_button_against_a_server(tmp_path):
    with server(*XVFB) as port:  # Without a display, the client waits on a dialog.
        play(
            tmp_path,
            [f"--url=cs://127.0.0.1:{port}"],
            *open_file(SAMPLE, "XML Image Data Reader"),
            *APPLY,
            *SHOW_VORTICES,
            *save_data(tmp_path / "surface.pvtp"),
        )
    assert (
        read(tmp_path / "surface.pvtp").GetNumberOfPolys()
        == surface(read(SAMPLE), IsovalueMode=STANDARD_DEVIATIONS).output.GetNumberOfPolys()
    )


def test_the_filters_need_neither_qt_nor_a_driver():
    libraries = output_of("ldd", Path(os.environ["PV_PLUGIN_PATH"]) / "Eddyline.so")
    assert "libEddylineEngine" in libraries
    assert "libQt" not in libraries
    assert "libcuda" not in libraries
