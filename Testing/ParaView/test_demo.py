"""The demo, as a user starts it."""

import os

import numpy as np
import pytest
from scipy import stats
from Support.datasets import image, values_of
from Support.filters import surface
from Support.programs import ROOT, SAMPLE, XVFB, output_of, read, save, start
from Support.surfaces import isovalue_of
from vtkmodules.vtkIOImage import vtkPNGReader


def demo(file, picture):
    return start(*XVFB, "pvpython", ROOT / "Scripts" / "demo.py", file, picture)


@pytest.mark.parametrize("plane", [False, True])
def test_the_demo_reports_and_draws(tmp_path, plane):
    u, v = np.random.default_rng(0).normal(size=(2, 30, 1, 20))
    cells = image(cells=True, flat=[1], p=u, velocity_x=u, velocity_y=v)
    done = demo(save(cells, tmp_path / "PIV é.vti") if plane else SAMPLE, tmp_path / "out.png")
    assert done.returncode == 0, done.stderr
    assert (
        "velocity_x, velocity_y in PIV é.vti: 600 samples" if plane else "89,600 samples"
    ) in done.stdout
    pixels = values_of(read(tmp_path / "out.png", vtkPNGReader()), "PNGImage")
    assert np.any(pixels != pixels[0, 0], axis=-1).mean() > 0.1
    data = cells if plane else read(SAMPLE)
    assert f"Q = {isovalue_of(surface(data, IsovalueMode=2).output):.4g} " in done.stdout


def test_the_simulated_flow_is_incompressible_and_stretches_its_vortices(tmp_path):
    output_of("pvpython", ROOT / "Scripts" / "make_turbulence.py", tmp_path / "u.npy", "32")
    u = np.load(tmp_path / "u.npy")
    k = 1j * np.fft.fftfreq(len(u), 1 / len(u))
    slopes = [np.fft.ifft(np.fft.fft(np.moveaxis(u[..., c], 2 - c, -1)) * k).real for c in range(3)]
    divergence = sum(np.moveaxis(slope, -1, 2 - c) for c, slope in enumerate(slopes))
    assert divergence.std() < 1e-4 * np.std(slopes)
    assert -0.7 < stats.skew(np.ravel(slopes)) < -0.3  # Turbulence has about -0.5, and noise 0.
    assert "262,144 samples" in demo(tmp_path / "u.npy", tmp_path / "out.png").stdout


def test_the_demo_names_why_it_cannot_go_on(tmp_path):
    picture, scalar = tmp_path / "out.png", image(p=np.ones((3, 3, 3)))
    assert "There is no file" in demo(tmp_path / "none.vti", picture).stderr
    assert "looks like a velocity" in demo(save(scalar, tmp_path / "p.vti"), picture).stderr
    done = demo(save(image(u=np.ones((3, 3, 3, 3))), tmp_path / "u.vti", "Appended"), picture)
    assert "27 samples" in done.stdout
    (tmp_path / "u.vti").write_bytes((tmp_path / "u.vti").read_bytes()[:300])
    assert "is cut short" in demo(tmp_path / "u.vti", picture).stderr


@pytest.mark.parametrize(
    ("gpus", "expected"),
    [("", "OFF:"), ("9.0 9.0 8.6", ":90-real;86-real"), ("9.0 12.0", ":")],
)
def test_the_demo_builds_for_the_gpus_that_are_present(tmp_path, gpus, expected):
    for name, words in (("nvidia-smi", gpus), ("nvcc", "sm_86 sm_90")):
        (tmp_path / name).write_text(f"#!/bin/sh\nprintf '%s\\n' {words}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "probe.cmake").write_text(
        f"""cmake_minimum_required(VERSION 3.25)
        set(CMAKE_CUDA_COMPILER nvcc)
        include("{ROOT}/CMake/LocalGpu.cmake")
        message("${{EDDYLINE_USE_CUDA}}:${{CMAKE_CUDA_ARCHITECTURES}}")"""
    )
    done = start("cmake", "-P", tmp_path / "probe.cmake", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert done.stderr.strip() == expected
