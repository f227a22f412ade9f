"""The example scripts, and the example programs of the grid library."""

import itertools
import os
import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from paraview import simple
from Support import reference, surfaces
from Support.datasets import image, positions, rectilinear, values_of
from Support.filters import assert_close
from Support.programs import ROOT, SAMPLE, output_of, piv_vortex, read, save, save_series, start
from vtkmodules.vtkIOLegacy import vtkStructuredPointsWriter

SCRIPTS = ROOT / "Examples" / "Scripts"


def run_example(name, device, *arguments):
    return output_of(
        Path(os.environ["EDDYLINE_PROGRAMS"]) / name,
        ["gpu", "cpu"][device - 1],
        *map(str, arguments),
    )


def test_a_time_series_to_surfaces(tmp_path):
    flows = [surfaces.blobs((24, 24, 24), 1) * scale for scale in (1, 2, 0)]
    series = save_series([image(u=u) for u in flows], tmp_path / "flow.pvd")
    assert "Step 3 of 3: 0 triangles" in output_of(
        "pvpython", SCRIPTS / "time_series.py", series, tmp_path / "new"
    )
    meshes = [read(tmp_path / "new" / f"vortices_000{step}.vtp") for step in range(2)]
    for u, mesh in zip(flows, meshes):
        q = reference.quantities(
            u, reference.gradient(u, reference.indices(u)).reshape(*u.shape, 3)
        )["Q Criterion"]
        theirs = surfaces.flying_edges(q, surfaces.isovalue_of(meshes[0]))
        assert surfaces.area(mesh) == pytest.approx(surfaces.area(theirs), rel=1e-3)


def test_a_series_stops_at_a_step_without_velocity(tmp_path):
    u = surfaces.blobs((24, 24, 24), 1)
    series = save_series([image(u=u), image(p=u[..., 0])], tmp_path / "flow.pvd")
    done = start("pvpython", SCRIPTS / "time_series.py", series, tmp_path / "new")
    assert done.returncode == 1
    assert "no surface at time 1" in done.stderr
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["vortices_0000.vtp"]


@pytest.mark.parametrize(
    ("launcher", "script", "result"),
    [("pvpython", "piv_cleanup.py", "out.vti"), ("mpiexec -n 2 pvbatch", "mpi_run.py", "out.pvti")],
)
def test_a_script_that_fails_keeps_the_earlier_result(tmp_path, launcher, script, result):
    (tmp_path / result).write_text("earlier")
    pressure = save(image(p=np.ones((6, 6, 6))), tmp_path / "p.vti")
    assert start(*launcher.split(), SCRIPTS / script, pressure, tmp_path / result).returncode == 1
    assert (tmp_path / result).read_text() == "earlier"


def test_an_mpi_run(tmp_path):
    said = output_of(
        "mpiexec", "-n", "3", "pvbatch", SCRIPTS / "mpi_run.py", SAMPLE, tmp_path / "out.pvti"
    )
    assert re.search("89600 samples .* with [1-9]", said)
    result = read(tmp_path / "out.pvti")
    u = values_of(result, "velocity").astype(float)
    j = np.stack(
        [
            sum(w * (np.roll(u, -k, d) - np.roll(u, k, d)) for k, w in ((1, 2 / 3), (2, -1 / 12)))
            / 0.08
            for d in range(3)
        ],
        -1,
    )
    assert_close(values_of(result, "Lambda2"), reference.quantities(u, j)["Lambda2"], 1e-5)


def test_piv_clean_up(tmp_path):
    random = np.random.default_rng(0)
    x, y, _ = positions(np.arange(60.0), np.arange(50.0), [0])
    u = np.stack([-y, x], -1) + random.normal(0, 0.3, (60, 50, 1, 2))
    u[random.random(x.shape) < 0.1] = u[20:25, 20:26] = np.nan
    output_of(
        "pvpython",
        SCRIPTS / "piv_cleanup.py",
        save(image(velocity=u), tmp_path / "piv.vti"),
        tmp_path / "out.vti",
    )
    assert_close(
        values_of(read(tmp_path / "out.vti"), "Vorticity")[7:-7, 7:-7, 0, 2],
        np.full((46, 36), 2),
        0.1,
    )


@pytest.mark.parametrize(
    ("marks", "order"),
    [
        ({}, [0, 1, 2, 3, 4]),
        ({",": ";", ".": ","}, [0, 1, 2, 3, 4]),
        ({"-": "\N{MINUS SIGN}"}, [0, 1, 2, 3, 4]),
        ({",": "\t"}, [4, 3, 1, 2, 0]),
    ],
)
def test_a_users_piv_table_to_its_vortex(tmp_path, marks, order):
    random = np.random.default_rng(0)
    x, y, _ = positions(np.arange(70) * 1e-3, np.arange(60) * 1e-3, [0])
    way, core, circulation = (x - 0.0312 + 1j * (y - 0.0275)).ravel(), 0.009, -0.02
    u = circulation * 1j * -np.expm1(-(abs(way / core) ** 2)) / (2 * np.pi * way.conj())
    rows = np.stack([x.ravel(), y.ravel(), u.real, u.imag, 1 + 0 * u.real], -1)
    rows[random.choice(len(rows), 80, replace=False), 2] += 0.5
    rows = random.permutation(rows)[50:]
    rows[:30, 2:] = 0, 0, -1  # The PIV software has rejected these.
    table, names = tmp_path / "Messung ü.csv", np.array(["x", "y", "u", "v", "CHC"])
    np.savetxt(table, rows[:, order], "%.6g", ",", header=",".join(names[order]), comments="")
    table.write_text(table.read_text().translate(str.maketrans(marks)), "utf-8")
    said = piv_vortex(table, tmp_path / "clean.npz")
    assert said["Missing or rejected"] == [80, 4200]
    # A Lamb-Oseen vortex swirls fastest at 1.121 of its radius, with 71.5% of its circulation.
    assert said["Centre"] == pytest.approx([0.0312, 0.0275], abs=2e-4)
    assert said["Core area"] == pytest.approx([np.pi * (1.121 * core) ** 2], rel=0.06)
    assert said["Core circulation"] == pytest.approx([0.715 * circulation], rel=0.02)
    clean = np.load(tmp_path / "clean.npz")["u"]
    assert_close(clean[..., 0].T.ravel(), u.real, 0.06)


def test_a_piv_table_with_a_row_that_cannot_be_read(tmp_path):
    (table := tmp_path / "rows.csv").write_text("x,y,u,v\n0,0,1,1\n1,0,1,1\n0,1,l.5,1\n1,1,1,1\n")
    done = start("pvpython", SCRIPTS / "piv_vortex.py", table, tmp_path / "clean.npz")
    assert done.returncode == 1
    assert "'l.5' in row 2" in done.stderr


def test_a_channel_to_its_profiles(tmp_path, monkeypatch):
    across = -np.cos(np.linspace(0, np.pi, 9))
    x, y, z = positions(np.arange(8.0), across, np.arange(6.0))
    files = [str(tmp_path / f"channel{step}.vtr") for step in range(2)]
    for step, file in enumerate(files):
        wave = np.sin(np.pi * x / 4 + step)
        u = np.stack([(1 - y**2) * (1 + 2 * step) + wave, y * wave, np.cos(np.pi * z / 3)], -1)
        save(rectilinear([np.arange(8.0), across, np.arange(6.0)], velocity=u), file)
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "profiles.png"), *files])
    found = runpy.run_path(str(SCRIPTS / "channel_profiles.py"))
    drawn = [line.get_xydata().T for panel in found["figure"].axes for line in panel.lines]
    y = across
    expected = 2 * (1 - y**2), (1 - y**2) ** 2 + 0.5, y**2 / 2, 0 * y + 0.5, y / 2
    assert_close(np.array(drawn), [(y, values) for values in expected], 1e-12)
    assert (tmp_path / "profiles.png").stat().st_size > 0


def test_gray_scott_equals_numpy_and_opens_in_paraview(device, tmp_path):
    run_example("gray-scott", device, 27, 40, tmp_path / "pores.vtk")
    source = simple.OpenDataFile(str(tmp_path / "pores.vtk"))
    source.UpdatePipeline()
    result = source.GetClientSideObject().GetOutputDataObject(0)
    x, y, z = 0.2 * np.indices((27, 27, 27))
    pore = np.pad(np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x) > 0.1, 1)
    v = np.pad(np.full((9, 9, 9), 0.25), 10) * pore
    u = (1 - 2 * v) * pore

    def flow(f):
        return sum((np.roll(f, s, a) - f) * np.roll(pore, s, a) for a in range(3) for s in (-1, 1))

    for _ in range(40):
        u, v = (
            u + pore * (0.1 * flow(u) - u * v * v + 0.03 * (1 - u)),
            v + pore * (0.05 * flow(v) + u * v * v - 0.085 * v),
        )
    for name, expected in (("u", u), ("v", v), ("pore", pore * 1.0)):
        assert_close(values_of(result, name), expected[1:-1, 1:-1, 1:-1], 1e-5)


def test_the_front_is_three_layers_of_an_octahedron(device):
    band = [
        at for at in itertools.product(range(-30, 31), repeat=3) if 28 <= sum(map(abs, at)) <= 30
    ]
    blocks = {tuple(c // 8 for c in at) for at in band}
    assert run_example("moving-front", device, 30).endswith(
        f"time 30 samples {len(band)} blocks {len(blocks)}\n"
    )


def test_the_guide_quotes_the_examples():
    def words(text):
        return " ".join(text.split())

    sources = words(
        " ".join(path.read_text() for path in (ROOT / "Examples" / "Grid").glob("*.cxx"))
    )
    quotes = re.findall(
        r"```cpp\n(.*?)```", (ROOT / "Documentation" / "Library.md").read_text(), re.S
    )
    assert len(quotes) >= 3
    assert [quote for quote in quotes if words(quote) not in sources] == []


def test_a_process_that_openmp_binds_to_one_core_still_uses_all(tmp_path):
    script = tmp_path / "threads.py"
    script.write_text(
        """
import os, numpy
from Support.datasets import image
from Support.filters import gradient
bound = os.sched_getaffinity(0)
run = gradient(image(f=numpy.ones((64, 64, 64))), Device=2)
widest = max(len(os.sched_getaffinity(int(task))) for task in os.listdir("/proc/self/task"))
print(run.report["threads"], widest, os.sched_getaffinity(0) == bound)
"""
    )
    assert output_of("pvpython", script, OMP_PROC_BIND="true") == output_of("pvpython", script)


def test_a_stock_filter_that_fails_behind_a_serial_reader_hangs_no_rank(tmp_path):
    writer = vtkStructuredPointsWriter()
    writer.SetInputData(image(u=np.ones((5, 5, 5, 3))))
    writer.SetFileName(str(tmp_path / "u.vtk"))
    writer.Write()
    script = tmp_path / "chain.py"
    script.write_text(
        f"""
from paraview.simple import *
part = ExtractComponent(Input=OpenDataFile("{tmp_path}/u.vtk"), InputArray=["POINTS", "u"])
EddylineGradient(Input=part, ScalarArray=["POINTS", "Result"]).UpdatePipeline()
"""
    )
    assert "upstream failed on rank 1" in start("mpiexec", "-n", "2", "pvbatch", script).stderr
