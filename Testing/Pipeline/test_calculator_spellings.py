"""Eddyline Calculator takes the spellings of ParaView's, and text that was pasted from anywhere."""

import re
import sys
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import eddyline
import numpy as np
import pytest
from Support.datasets import image
from Support.filters import assert_close, assert_same, calculator
from Support.programs import ROOT

SHAPE = (4, 3, 2)
RANDOM = np.random.default_rng(0)
P = RANDOM.normal(size=SHAPE)
TWO, U, FIVE, SIX, NINE = (RANDOM.normal(size=(*SHAPE, count)) for count in (2, 3, 5, 6, 9))
AT = np.moveaxis(np.indices(SHAPE), 0, -1) * 0.5 + (1, 2, 3)
ARRAYS = {"p": P, "velocity": U, "five": FIVE, "six": SIX, "nine": NINE, "a b": 2 * U}
DATA = image(spacing=[0.5] * 3, origin=(1, 2, 3), **ARRAYS)
SPELLINGS = {
    "velocity_X": U[..., 0],
    "velocity_Z - velocity_1": U[..., 2] - U[..., 1],
    '"a b_Y"': 2 * U[..., 1],
    "five_4": FIVE[..., 4],
    "six_YY - six_XZ * six_3": SIX[..., 1] - SIX[..., 5] * SIX[..., 3],
    "nine_YX - nine_5": NINE[..., 3] - NINE[..., 5],
    "coords": AT,
    "coordsX + coordsY * coordsZ": AT[..., 0] + AT[..., 1] * AT[..., 2],
    "p * iHat + 2 * jHat - kHat": np.stack([P, 0 * P + 2, 0 * P - 1], -1),
    "ln(abs(p))": np.log(abs(P)),
    "-p^2 + 2^3^2": 512 - P**2,
    "norm(velocity)": U / np.linalg.norm(U, axis=-1, keepdims=True),
    "if(p > 0, p, 7)": np.where(P > 0, P, 7),
    "cosh(velocity)": np.cosh(U),
    "sinh(velocity)": np.sinh(U),
    "sinh(1e-20 * p)": 1e-20 * P,
    "sign(max(p, 0)) + 3 * sign(p)": (P > 0) + 3 * np.sign(P),
    "sign(sqrt(p))": np.where(P > 0, 1, np.nan),
}


def test_the_spellings_of_paraview(device):
    for formula, expected in SPELLINGS.items():
        assert_close(calculator(DATA, formula, Device=device)["Result"], expected, 1e-13)


def test_a_whole_name_comes_before_a_component_and_a_line_before_an_array():
    u = np.where(P[..., None] > 0, np.nan, U)  # Reading u would make those samples invalid.
    data = image(u=u, u_X=P, coordsX=2 * P)
    assert_same(calculator(data, "u_X + coordsX")["Result"], 3 * P)
    assert_same(calculator(data, "u = u_X * jHat; u_Y")["Result"], P)


def test_two_components_are_counted_as_they_are_stored():
    plane = TWO[:, :1]  # Its vectors lie along x and z.
    assert_same(calculator(image(u=plane), "u_Y")["Result"], plane[..., 1])


def test_coords_tell_neighbours_apart_far_from_the_origin():
    data = image(origin=(1e9, 0, 0), f=np.zeros(SHAPE, "f4"))
    assert_same(calculator(data, "f + (coordsX - 1e9)")["Result"], np.indices(SHAPE, "f4")[0])


def test_every_space_of_unicode_and_the_byte_order_mark_are_white_space():
    spaces = [c for c in map(chr, range(sys.maxunicode)) if unicodedata.category(c) == "Zs"]
    for space in [*spaces, "\ufeff", "\u200b", "\u2060"]:
        assert_same(calculator(DATA, " é = 2 * p ".replace(" ", space))["é"], 2 * P)
    assert_same(calculator(image(**{"a\u00a0b": P}), '"a\u00a0b"')["Result"], P)


@pytest.mark.parametrize(
    ("formula", "column", "name"),
    [
        ("2 * Q Criterion", 5, "Q Criterion"),
        ("sqrt(Q\u00a0Criterion)", 6, "Q Criterion"),
        ("Vorticity Magnitude / 2", 1, "Vorticity Magnitude"),
        ("max(0, Vorticity Magnitude)", 8, "Vorticity Magnitude"),
        ("Vorticity Magnitude Mean", 1, "Vorticity Magnitude Mean"),
        ("1 + x-velocity", 5, "x-velocity"),
        ("T (K)", 1, "T (K)"),
        ('"my own" = 1; my own', 15, "my own"),
    ],
)
def test_a_name_that_lacks_its_quotes_is_shown_with_them(formula, column, name):
    names = "Q Criterion", "Vorticity", "Vorticity Magnitude", "Vorticity Magnitude Mean"
    data = image(**dict.fromkeys([*names, "x-velocity", "T (K)"], P))
    error = calculator(data, formula, fails=True).errors[0]
    assert f"column {column}: the name '{name}' has to be in double quotes: \"{name}\"" in error


def test_the_menu_has_the_functions_of_the_manual_and_each_runs_as_it_is_listed():
    proxy = Path(eddyline.__file__).with_name("xml") / "Calculator.xml"
    groups = ElementTree.parse(proxy).iter("Functions")
    calls = [call for group in groups for call in group.text.split("; ")]
    values = "f = p; condition = p; v = velocity; a = v; b = v; T = nine; sigma = 1; i = 1; j = 0"
    calculator(DATA, f"{values}; k = 0; " + "; ".join(f"_r = {call}" for call in calls))

    manual = (ROOT / "Documentation" / "Calculator.md").read_text()
    tables = manual.split("## Operators and functions")[1].split("\n## Spellings")[0]
    firsts = " ".join(re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE))
    documented = set(re.findall(r"[a-z]\w+", re.sub(r"\(.*?\)", "", firsts)))
    assert {call.split("(")[0] for call in calls} == documented - {"and", "or", "not", "log"}
