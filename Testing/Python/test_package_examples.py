"""The examples for the package."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from Support.staggered import RADIUS

EXAMPLES = Path(__file__).resolve().parents[2] / "Examples" / "Python"


def run(monkeypatch, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    return runpy.run_path(str(EXAMPLES / name))


def test_a_year_of_ocean_currents(monkeypatch, tmp_path):
    for name in ("cf_xarray", "dask", "netCDF4"):
        pytest.importorskip(name)
    xarray = pytest.importorskip("xarray")
    lon, lat = np.arange(-60, -30, 0.25), np.arange(-8, 8.1, 0.25)
    days = np.arange("2019-01-01", "2020-01-01", dtype="M8[D]").astype("M8[ns]")
    centres = np.linspace(-35, -55, 365)  # An eddy that drifts west.
    x, y = lon - centres[:, None, None], lat[:, None]
    bump = np.exp(-(x**2 + y**2) / 4)
    dimensions, name = (
        ("time", "latitude", "longitude"),
        "surface_geostrophic_{}_sea_water_velocity",
    )
    data = xarray.Dataset(
        {
            "ugos": (
                dimensions,
                -y * bump,
                {"units": "m/s", "standard_name": name.format("eastward")},
            ),
            "vgos": (
                dimensions,
                x * bump,
                {"units": "m/s", "standard_name": name.format("northward")},
            ),
        },
        {"time": days, "latitude": lat, "longitude": lon},
    )
    for month, part in data.astype("f4").groupby("time.month"):
        part.to_netcdf(tmp_path / f"{month}.nc")
    table = run(monkeypatch, "ocean_year.py", tmp_path / "new", *tmp_path.glob("*.nc"))["table"]
    np.testing.assert_array_equal(table["time"], days)
    np.testing.assert_allclose(table["Centroid X"], centres, atol=0.1)
    peaks = xarray.load_dataarray(tmp_path / "new" / "vorticity.nc").max(dimensions[1:])
    np.testing.assert_allclose(peaks, 2 / (RADIUS * np.pi / 180), 0.03)


def test_a_batch_of_pytorchs_fields(monkeypatch, capsys):
    pytest.importorskip("torch")
    run(monkeypatch, "torch_batch.py")
    scores = f" {0.3 / np.sqrt(2):.4f}" * 8
    assert capsys.readouterr().out == f"Normal Vorticity:{scores}\nDivergence:{scores}\n"
