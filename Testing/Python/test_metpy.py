"""The sphere against MetPy, which takes its metric from a map projection."""

import eddyline
import numpy as np
import pytest

calc = pytest.importorskip("metpy.calc")
xarray = pytest.importorskip("xarray")


def test_vorticity_divergence_and_gradients(device):
    lon, lat = np.arange(-60, 20, 0.5), np.arange(75, 10, -0.125)
    x, y = np.meshgrid(np.radians(lon), np.radians(lat))
    fields = {"u": 20 * np.cos(3 * y) * np.sin(2 * x) + 5, "v": 9 * np.sin(4 * x + y)}
    data = xarray.Dataset(
        {name: (("lat", "lon"), f, {"units": "m/s"}) for name, f in fields.items()},
        {
            "lon": ("lon", lon, {"units": "degrees_east"}),
            "lat": ("lat", lat, {"units": "degrees_north"}),
        },
    )
    theirs = data.metpy.assign_crs(grid_mapping_name="latitude_longitude", earth_radius=6371008.8)
    settings = {"device": ["", "GPU", "CPU"][device]}
    ours = eddyline.vortex(
        data, velocity="u", velocity_y="v", quantities=["Vorticity", "Divergence"], **settings
    )
    slope = eddyline.gradient(data["u"], **settings).values
    for actual, expected in [
        (ours["Vorticity"].values[..., 2], calc.vorticity(theirs.u, theirs.v).data),
        (ours["Divergence"].values, calc.divergence(theirs.u, theirs.v).data),
        *zip(np.moveaxis(slope, -1, 0), calc.geospatial_gradient(theirs.u)),
    ]:
        scale = np.abs(expected.magnitude).max()
        np.testing.assert_allclose(actual, expected.magnitude, rtol=0, atol=1e-4 * scale)
