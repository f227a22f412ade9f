"""Which arrays the proxies and the VTK filters take for the velocity when a script names none."""

import numpy as np
import pytest
from paraview import servermanager, simple
from Support.datasets import attributes, image, values_of
from Support.filters import IS_COMPILED, assert_same, vortex
from Support.programs import save
from Support.proxies import report_of

ROLES = ("Velocity", "VelocityY", "VelocityZ")


def flow(arrays, cells=False):
    """A vector's name ends in * or, if it is the active one, in !."""
    random, shape = np.random.default_rng(0), (4, 4, 4)
    fields = {
        name.strip("*!"): random.normal(size=(*shape, 3) if name[-1] in "*!" else shape)
        for name in arrays.split()
    }
    data = image(cells=cells, **fields)
    for name in arrays.split():
        if name[-1] == "!":
            attributes(data, cells).SetActiveVectors(name[:-1])
    return data


def reader_of(data, folder):
    source = simple.OpenDataFile(str(save(data, folder / "flow.vti")))
    source.UpdatePipeline()
    return source


def chosen_by(proxy):
    return " ".join(name for role in ROLES if (name := getattr(proxy, role)[1]) != "None")


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize(
    ("arrays", "expected"),
    [
        ("p velocity*", "velocity"),
        ("B* U* p", "U"),
        ("B! velocity*", "B"),
        ("a flux*", "flux"),
        ("level0 level1 wind*", "wind"),
        ("WaveletGradient* meanvel*", "meanvel"),
        ("velocity_rms* U*", "U"),
        ("Vorticity* u v w", "u v w"),
        ("u v velocity*", "velocity"),
        ("Bx By Bz velocity_x velocity_y", "velocity_x velocity_y"),
        ("x-velocity y-velocity z-velocity", "x-velocity y-velocity z-velocity"),
        ("BX1 BX2 BX3 VX1 VX2 VX3", "VX1 VX2 VX3"),
        ("U0 U1 U2", "U0 U1 U2"),
        ("adt ugos vgos", "ugos vgos"),
        ("x y water_u water_v", "water_u water_v"),
    ],
)
def test_the_proxy_and_the_filter_guess_alike(tmp_path, arrays, expected, cells):
    data = flow(arrays, cells)
    named = vortex(data, **dict(zip(ROLES, expected.split())))["Vorticity"]
    assert_same(vortex(data)["Vorticity"], named)
    proxy = simple.EddylineVortex(Input=reader_of(data, tmp_path))
    assert report_of(proxy)["arrays"] == expected.split()
    shows_the_guess = " " not in expected and IS_COMPILED
    assert chosen_by(proxy) == (expected if shows_the_guess else "")
    assert_same(values_of(servermanager.Fetch(proxy), "Vorticity"), named)


@pytest.mark.parametrize("arrays", ["p T", "x y z", "species1 species2"])
def test_other_scalars_are_no_velocity(tmp_path, arrays):
    assert "no array is chosen" in vortex(flow(arrays), fails=True).errors[0]
    assert chosen_by(simple.EddylineVortex(Input=reader_of(flow(arrays), tmp_path))) == ""


def test_a_script_gets_no_more_components_than_it_names(tmp_path):
    data = flow("B* u v w")
    source = reader_of(data, tmp_path)
    assert chosen_by(simple.EddylineVortex(Input=source, Velocity="B")) == "B"
    assert chosen_by(simple.EddylineVortex(Input=source, Velocity="u", VelocityY="v")) == "u v"
    later = simple.EddylineVortex(Input=source)
    later.Velocity, later.VelocityY = ["POINTS", "u"], ["POINTS", "v"]
    assert report_of(later)["arrays"] == ["u", "v"]
    two = vortex(data, Velocity="u", VelocityY="v")["Vorticity"]
    assert_same(vortex(data, VelocityY="v")["Vorticity"], two)


def test_the_guess_waits_for_an_input_that_has_not_run(tmp_path):
    data = flow("p u v w", cells=True)
    source = simple.OpenDataFile(str(save(data, tmp_path / "flow.vti")))
    result = servermanager.Fetch(simple.EddylineVortex(Input=source))
    assert_same(values_of(result, "Vorticity"), vortex(data)["Vorticity"])
