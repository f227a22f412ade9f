"""The demo, and the GUI, as a user starts them."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from Support.datasets import image, values_of
from Support.filters import assert_same, vortex
from vtkmodules.vtkIOImage import vtkPNGReader
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLImageDataWriter

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "Data" / "rings.vti"


def start(*command):
    return subprocess.run(["xvfb-run", "-a", *command], capture_output=True, text=True, timeout=200)


def demo(file, picture):
    return start("pvpython", ROOT / "Scripts" / "demo.py", file, picture)


def read(reader, path):
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def save(dataset, path, mode):
    writer = vtkXMLImageDataWriter()
    writer.SetInputData(dataset)
    writer.SetFileName(str(path))
    getattr(writer, f"SetDataModeTo{mode}")()
    writer.Write()
    return path


@pytest.mark.parametrize("plane", [False, True])
def test_the_demo_reports_and_draws(tmp_path, plane):
    u, v = np.random.default_rng(0).normal(size=(2, 30, 1, 20))
    cells = image(cells=True, flat=[1], p=u, velocity_x=u, velocity_y=v)
    done = demo(
        save(cells, tmp_path / "PIV é.vti", "Binary") if plane else SAMPLE, tmp_path / "out.png"
    )
    assert done.returncode == 0, done.stderr
    assert (
        "velocity_x, velocity_y in PIV é.vti: 600 samples" if plane else "89,600 samples"
    ) in done.stdout
    pixels = values_of(read(vtkPNGReader(), tmp_path / "out.png"), "PNGImage")
    assert np.any(pixels != pixels[0, 0], axis=-1).mean() > 0.1


def test_the_demo_names_why_it_cannot_go_on(tmp_path):
    picture, scalar = tmp_path / "out.png", image(p=np.ones((3, 3, 3)))
    assert "There is no file" in demo(tmp_path / "none.vti", picture).stderr
    assert (
        "looks like a velocity" in demo(save(scalar, tmp_path / "p.vti", "Binary"), picture).stderr
    )
    done = demo(save(image(u=np.ones((3, 3, 3, 3))), tmp_path / "u.vti", "Appended"), picture)
    assert "27 samples" in done.stdout or "Save it with the data mode Binary" in done.stderr


def test_the_gui_applies_the_filter_from_its_menu_and_panel(tmp_path):
    script, result = tmp_path / "gui.xml", tmp_path / "result.vti"
    script.write_text(
        (Path(__file__).parent / "gui.xml").read_text().replace("@RESULT@", str(result))
    )
    done = start("paraview", "--dr", f"--data={SAMPLE}", f"--test-script={script}", "--exit")
    assert done.returncode == 0, done.stdout + done.stderr
    expected = vortex(read(vtkXMLImageDataReader(), SAMPLE), Order=4)
    for name in ("Vorticity", "Q Criterion"):
        assert_same(values_of(read(vtkXMLImageDataReader(), result), name), expected[name])


def test_the_plugin_needs_neither_qt_nor_a_driver():
    plugin = Path(os.environ["PV_PLUGIN_PATH"]) / "Eddyline.so"
    libraries = subprocess.run(["ldd", plugin], capture_output=True, text=True, check=True).stdout
    assert "libEddylineEngine" in libraries
    assert "libQt" not in libraries
    assert "libcuda" not in libraries
