"""Results as the next input, on the screen, and in other libraries."""

import itertools
import re
import time
from importlib import import_module

import eddyline
import numpy as np
import pytest
from Support.arrays import assert_near

Y, X = np.indices((12, 14), float)


def rotation_with_a_hole(apart):
    u = np.stack([-Y, 0.5 * X], -1)
    u[5, 6] = np.nan
    arrays = {"u": u[..., 0], "v": u[..., 1]} if apart else {"u": u}
    return eddyline.Grid({"p": X, **arrays}, "yxc", spacing=(0.5, 1))


@pytest.mark.parametrize("apart", [False, True])
def test_the_cleaned_velocity_goes_on(apart):
    filled = eddyline.fill_gaps(rotation_with_a_hole(apart), tolerance=1e-10)
    smoothed = eddyline.smooth(filled, preserve_slopes=True)
    for cleaned in (filled, smoothed):
        assert_near(eddyline.vortex(cleaned)["Vorticity"][..., 2], 2 + 0 * X, 1e-7)


def test_a_new_grid_goes_on_too():
    profile = eddyline.average(eddyline.Grid({"f": Y**2}, "yx", spacing=2), axes="x")
    assert_near(eddyline.gradient(profile, scalar_array="f Mean")["Gradient"][..., 1], Y[:, :1])
    with pytest.raises(TypeError, match="A Surface lies on no grid"):
        eddyline.gradient(eddyline.contour(eddyline.Grid({"f": X}, "yx"), isosurfaces=2.5))


def test_names_in_a_list_and_choices_in_any_case():
    grid = eddyline.Grid({"a": -Y, "b": X}, "YX")
    keywords = {"quantities": ["q criterion", "NORMAL_VORTICITY"], "device": "cpu"}
    ours = eddyline.vortex(grid, velocity=["a", "b"], coordinates="cartesian", **keywords)
    assert {name: values.max() for name, values in ours.items()} == {
        "Q Criterion": 1,
        "Normal Vorticity": 2,
    }
    with pytest.raises(eddyline.Error, match="mask_array needs the name of one array"):
        eddyline.vortex(grid, velocity=["a", "b"], mask_array=["a", "b"])


def test_everything_has_a_short_repr():
    grid = eddyline.Grid({"u": np.stack([-Y, X], -1).astype("f4")}, "yxc")
    assert repr(grid) == "<eddyline.Grid, uniform, y: 12, x: 14>\n  'u': float32 (12, 14, 2)"
    assert "'Q Criterion': float32 (12, 14)" in repr(eddyline.vortex(grid))
    assert repr(eddyline.vortex_table(grid, isovalue_mode="Value")).startswith(
        "<eddyline.Table, 1 rows>"
    )
    lines = eddyline.contour(eddyline.Grid({"f": X}, "yx"), isosurfaces=2.5)
    assert repr(lines).startswith("<eddyline.Surface, 12 points, 11 lines>")
    assert re.fullmatch(r"\d+\.\d+\.\d+", eddyline.__version__)


def test_a_table_in_pandas():
    pytest.importorskip("pandas")
    grid = eddyline.Grid({"u": np.stack([-Y, X], -1)}, "yxc")
    frame = eddyline.vortex_table(grid, isovalue_mode="Value", compute_labels=True).to_pandas()
    assert frame.loc[0, ["Samples", "Centroid X", "Centroid Y"]].tolist() == pytest.approx(
        [168, 6.5, 5.5]
    )
    assert "Vortex Id" not in frame


def test_a_long_run_shows_its_progress(monkeypatch, capsys):
    pytest.importorskip("tqdm")
    grid = eddyline.Grid({"f": np.zeros((3, 6, 6, 6))}, "bzyx")
    eddyline.gradient(grid)
    assert capsys.readouterr().err == ""
    clock = type(time)("clock")
    clock.monotonic = itertools.count().__next__
    monkeypatch.setattr(import_module("eddyline._progress"), "time", clock)
    eddyline.gradient(grid)
    assert re.search(r"EddylineGradient: +\d+%", capsys.readouterr().err)


def test_errors_name_no_menu_and_netcdf_goes_to_xarray(tmp_path):
    with pytest.raises(eddyline.Error, match="Take one layer by slicing the arrays"):
        eddyline.vortex(eddyline.Grid({"u": np.zeros((4, 4, 4, 3))}), quantities="Gamma1")
    with pytest.raises(eddyline.Error, match="xarray.open_dataset"):
        eddyline.read(tmp_path / "ocean.NC")
