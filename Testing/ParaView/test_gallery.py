"""The scripts behind the manual's pictures and its figures of accuracy."""

import re
import runpy
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from scipy.integrate import solve_ivp
from Support.programs import ROOT
from Support.spectra import shells

README = (ROOT / "README.md").read_text()


@pytest.fixture
def draw(tmp_path, monkeypatch):
    """Runs a script, and gives its variables."""

    def run(name):
        monkeypatch.setattr(sys, "argv", [name, str(tmp_path / "out.png")])
        found = runpy.run_path(str(ROOT / "Examples" / "Gallery" / f"{name}.py"))
        pixels = pyplot.imread(tmp_path / "out.png")
        assert np.mean(abs(pixels[..., 0] - pixels[..., 2]) > 0.1) > 0.01
        assert pixels.shape[:2] == pyplot.imread(ROOT / "Documentation" / f"{name}.png").shape[:2]
        return found

    return run


def test_stock_is_wrong_at_seams_and_walls_and_equal_elsewhere(draw):
    found = draw("seams")
    stock, ours = found["errors"].values()
    inner = np.ix_(*(np.isin(np.arange(n) % 40, range(1, 39)) for n in ours.shape))
    far = (np.hypot(found["x"] - 2.5, found["y"] - 2.6) > 1.1)[inner]
    np.testing.assert_allclose(ours[inner][far], stock[inner][far], atol=1e-12)
    assert np.nanmax(abs(ours)) < np.nanmax(abs(stock)) / 4
    assert np.nanmax(abs(ours[:, 119:121])) < np.nanmax(abs(stock[:, 119:121])) / 10


def test_stock_is_wrong_at_the_borders_of_levels(draw):
    stock, ours = draw("octree")["errors"].values()
    assert abs(ours).max() < min(0.02, abs(stock).max() / 4)


def test_the_shares_of_dissipation_are_those_of_the_modified_wave_numbers(capsys):
    found = runpy.run_path(str(ROOT / "Examples" / "Gallery" / "dissipation.py"))
    shares = dict(re.findall(r"(.+): (.+)%", capsys.readouterr().out))
    k, modes = found["k"], found["modes"]
    for half in (1, 2, 3, 4):
        ways = np.arange(1, half + 1)
        weights = np.linalg.solve(ways ** (2.0 * ways[:, None] - 1), np.eye(half)[0])
        seen = np.sin(k[..., None] * ways) @ weights
        squares = np.sum(abs(modes) ** 2 * np.sum(seen**2, -1, keepdims=True))
        expected = (squares + np.sum(abs(np.sum(seen * modes, -1)) ** 2)) / 2 / found["truth"]
        assert float(shares[f"Order {2 * half}"]) == pytest.approx(100 * expected, abs=0.051)
    assert float(shares["ParaView"]) == pytest.approx(float(shares["Order 2"]), abs=1)
    for name in ("ParaView", "Order 4", "Order 6", "Order 8"):
        assert f"{float(shares[name]):.0f}%" in README


@pytest.mark.parametrize(("name", "tolerance"), [("body_fitted", 1e-3), ("globe", 1e-2)])
def test_vorticity_is_the_exact_one(draw, name, tolerance):
    found = draw(name)
    assert abs(found["vorticity"] - found["exact"]).max() < tolerance * abs(found["exact"]).max()


def test_piv_gives_the_vortex_back(draw):
    found = draw("piv")
    assert found["core"]["Centroid"][0] == pytest.approx([21.3, 18.6, 0], abs=0.25)
    assert abs(found["clean"] - found["exact"]).max() < 0.12 * abs(found["exact"]).max()


def test_the_ridge_of_the_gyre_divides_the_particles_on_its_floor(draw):
    found = draw("ftle")

    def along_the_floor(time, x):
        sway = 0.25 * np.sin(0.2 * np.pi * time)
        return -0.1 * np.pi * np.sin(np.pi * (sway * x**2 + (1 - 2 * sway) * x))

    # Backward in time, all of the floor is drawn to that point.
    divide = solve_ivp(along_the_floor, (15, 0), [1], rtol=1e-8).y[0, -1]
    assert found["result"].coordinates[0][found["ftle"][1].argmax()] == pytest.approx(
        divide, abs=0.007
    )


def test_the_box_has_numpys_spectrum_and_a_teardrop(draw):
    found = draw("periodic_box")
    expected = shells(found["flow"].arrays["u"], [2 * np.pi / 96] * 3)[1].sum(-1).ravel()
    np.testing.assert_allclose(found["energy"], expected, 1e-4, 1e-9)
    r, q, pdf = (found[name] for name in ("r", "q", "pdf"))
    assert pdf.sum() * np.diff(r)[0] * np.diff(q)[0] == pytest.approx(1)
    strained = pdf[q < -1]
    assert strained[:, r > 0].sum() > 3 * strained[:, r < 0].sum()  # Vieillefosse's tail.


def test_the_channel_has_its_friction_velocity_and_reichardts_profile(draw):
    found = draw("wall_units")
    assert found["friction"] == pytest.approx(0.05, rel=0.01)
    np.testing.assert_allclose(found["u_plus"], found["reichardt"](found["y_plus"]), 0.03)
