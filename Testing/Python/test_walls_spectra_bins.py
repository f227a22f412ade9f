"""Walls, spectra and distributions of arrays, of batches, and of dask's and xarray's objects."""

import eddyline
import numpy as np
import pytest
from eddyline import Grid
from Support.arrays import assert_near
from Support.spectra import shells

U = np.random.default_rng(0).normal(size=(3, 8, 6, 10, 3))  # By step, x, y, z and component.
Y = (np.arange(6) + 0.5) / 6
CHANNEL = np.broadcast_to(np.stack([Y * (1 - Y), 0 * Y], -1)[:, None], (6, 4, 2))


@pytest.fixture(params=[False, True], ids=["arrays", "dask"])
def given(request):
    """Makes an array one of NumPy's or of dask's."""
    if not request.param:
        return np.asarray
    return lambda values: pytest.importorskip("dask.array").from_array(values, chunks=2)


def computed(result):
    return result.compute() if any(hasattr(x, "dask") for x in result.values()) else result


def test_the_walls_of_a_batch_have_each_entrys_shear_and_force(device, given):
    u = given(CHANNEL * np.array([1, 2, 3])[:, None, None, None])
    grid = Grid({"u": u}, "byxc", spacing=(1, 1 / 6))
    walls = computed(eddyline.wall(grid, wall_faces="y", periodic="x", viscosity=2, device=device))
    assert len(walls.cells) == 3 * 8
    assert_near(walls["Wall Shear Stress"], 2.0 * (1 + walls["b"][:, None]) * [1, 0, 0])
    assert_near(walls.fields["Viscous Force"], np.outer([16.0, 32, 48], [1, 0, 0]))


@pytest.mark.parametrize(("faces", "force"), [("y-", 4), ("Y+, y-", 8), ([0, 0, 0, 1, 0, 0], 4)])
def test_faces_go_by_their_names(faces, force):
    grid = Grid({"u": CHANNEL}, "yxc", spacing=(1, 1 / 6))
    walls = eddyline.wall(grid, wall_faces=faces, periodic="x")
    assert_near(walls.fields["Viscous Force"], np.array([force, 0.0, 0]))
    with pytest.raises(eddyline.Error, match="wall_faces"):
        eddyline.wall(grid, wall_faces="top")


def test_the_faces_of_chunks_are_no_walls(device, given):
    grid = Grid({"u": given(CHANNEL)}, "yxc", spacing=(1, 1 / 6))
    found = eddyline.gradient(grid, wall_faces="y", compute_laplacian=True, device=device)
    assert_near(computed(found)["Laplacian"], np.broadcast_to([-2.0, 0], CHANNEL.shape))


def test_a_wall_reaches_pyvista_with_its_cell_arrays():
    pytest.importorskip("pyvista")
    mesh = eddyline.wall(Grid({"u": CHANNEL}, "yxc"), wall_faces="y").to_pyvista()
    assert {"Wall Shear Stress", "Area"} <= set(mesh.cell_data)
    assert "Viscous Force" in mesh.field_data


def test_each_entry_of_a_batch_has_its_spectrum_and_its_pdf(device, given):
    grid = Grid({"u": given(U)}, "bxyzc", spacing=0.5)
    spectra = computed(eddyline.spectrum(grid, periodic=True, device=device))
    bins = {"bin_by": ["u_X", "u_Y"], "bins": [4, 5], "bin_range": [-1, 1, -2, 2]}
    pdfs = computed(eddyline.average(grid, **bins, periodic=True, device=device))
    assert len(spectra["Energy"]) == len(pdfs["PDF"]) == len(U)
    for u, energy, pdf in zip(U, spectra["Energy"], pdfs["PDF"]):
        assert_near(energy.ravel(), shells(u, [0.5] * 3)[1].sum(-1).ravel())
        x, y, _ = u.reshape(-1, 3).T
        expected = np.histogram2d(x, y, [4, 5], [[-1, 1], [-2, 2]], density=True)[0]
        assert_near(pdf.squeeze(), expected)
    assert_near(pdfs.coordinates[0], np.array([-0.75, -0.25, 0.25, 0.75]))


def test_steps_from_a_generator_need_the_range_of_their_bins(device):
    def steps():
        return ((time, Grid({"f": u[..., 0]})) for time, u in enumerate(U))

    keywords = {"bin_by": "f", "bins": 7, "over_time": True, "periodic": True, "device": device}
    pdf = eddyline.average(steps(), bin_range=(-2, 2), **keywords)["PDF"]
    assert_near(pdf.ravel(), np.histogram(U[..., 0], 7, (-2, 2), density=True)[0])
    pdf = eddyline.average(list(steps()), **keywords)["PDF"]
    assert_near(pdf.ravel(), np.histogram(U[..., 0], 7, density=True)[0])
    with pytest.raises(eddyline.Error, match="bin_range"):
        eddyline.average(steps(), **keywords)


def test_xarray_gets_named_axes_and_units(device, given):
    xarray = pytest.importorskip("xarray")
    lines = {axis: (axis, np.arange(n) / 2, {"units": "m"}) for axis, n in zip("xyz", U.shape[1:])}
    speeds = {
        name: (("time", *"xyz"), given(U[..., c]), {"units": "m/s"}) for c, name in enumerate("uvw")
    }
    data = xarray.Dataset(speeds, {**lines, "time": [0.0, 1, 2]})
    common = {"periodic": True, "device": device}

    along_x = eddyline.spectrum(data, axes="x", average_axes="z", over_time=True, **common)
    assert dict(along_x["Energy"].sizes) == {"Wavenumber": 5, "y": 6}
    expected = np.mean([shells(u, [0.5] * 3, [0])[1] for u in U], 0).mean((1, 3)).sum(-1)
    assert_near(along_x["Energy"].transpose("Wavenumber", "y").values, expected)
    assert_near(along_x["Wavenumber"].values, np.pi / 2 * np.arange(5))
    assert along_x["Energy"].units == "m3 s-2"

    pdf = eddyline.average(data, bin_by="u", bins=5, bin_range=(-1, 1), **common)["PDF"]
    assert pdf.dims == ("time", "u")
    assert_near(pdf.values[2], np.histogram(U[2, ..., 0], 5, (-1, 1), density=True)[0])


def test_bins_of_a_position_have_its_own_unit():
    xarray = pytest.importorskip("xarray")
    lines = {"x": ("x", [0.0, 1], {"units": "km"}), "z": ("z", [5.0, 15, 25], {"units": "m"})}
    data = xarray.Dataset({"f": (("z", "x"), [[1.0, 1], [2, 2], [7, 7]])}, lines)
    found = eddyline.average(data, arrays="f", bin_by="z", bins=2, bin_range=(0, 20))
    assert_near(found["f Mean"].values, np.array([1.0, 2]))
    assert_near(found["z"].values, np.array([5.0, 15]))


def test_the_spectrum_of_measured_turbulence(device, shared_data):
    data = pytest.importorskip("xarray").load_dataset(shared_data / "example_data_HIT.nc")
    u = np.stack([data[f"velocity_{axis}"].values.T for axis in "xyz"], -1)
    expected = shells(u.reshape(256, 256, 1, 3), [1, 1, 1], windowed=(0, 1))[1].sum(-1).ravel()
    found = eddyline.spectrum(data, device=device)["Energy"].values.ravel()
    np.testing.assert_allclose(found, expected, 1e-3, 1e-14)
    assert found[5] > 1e3 * found[100]
