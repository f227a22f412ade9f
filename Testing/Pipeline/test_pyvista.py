"""PyVista's meshes are VTK's, so they go in as they are."""

import eddyline
import numpy as np
import pytest

pyvista = pytest.importorskip("pyvista")


def apply(algorithm, mesh):
    algorithm.SetInputData(mesh)
    algorithm.Update()
    return pyvista.wrap(algorithm.GetOutputDataObject(0))


def test_a_rigid_rotation_in_blocks():
    blocks = pyvista.MultiBlock(
        [pyvista.ImageData(dimensions=(6, 6, 6), origin=(x, 0, 0)) for x in (0, 5)]
    )
    for block in blocks:
        block["velocity"] = np.cross([1, 2, 3], block.points)
    for block in apply(eddyline.vtkEddylineVortex(), blocks):
        np.testing.assert_allclose(block["Vorticity"], np.tile([2, 4, 6], (216, 1)))


def test_the_surface_of_a_sphere():
    mesh = pyvista.RectilinearGrid(*[np.linspace(-1.2, 1.2, 41)] * 3)
    mesh["velocity"] = -mesh.points * np.roll(mesh.points, 1, 1) ** 2
    surface = eddyline.vtkEddylineVortexSurface()
    surface.SetCriterion("Divergence")
    surface.SetIsovalueMode(surface.VALUE)
    surface.SetIsovalue(-1)
    sphere = apply(surface, mesh)
    assert sphere.n_open_edges == 0
    assert sphere.volume == pytest.approx(4 * np.pi / 3, rel=0.01)
    assert sphere.regular_faces.shape == (sphere.n_cells, 3)


def test_the_functions_give_pyvistas_kinds_back():
    mesh = pyvista.ImageData(dimensions=(6, 6, 6))
    mesh["velocity"] = np.cross([1, 2, 3], mesh.points) * mesh.points
    assert type(eddyline.vortex_surface(mesh)) is pyvista.PolyData
    assert type(eddyline.smooth(mesh)) is pyvista.ImageData
    mesh["velocity"] = np.cross([1, 2, 3], mesh.points)
    blocks = eddyline.vortex(pyvista.MultiBlock({"left": mesh}))
    np.testing.assert_allclose(blocks["left"]["Vorticity"], np.tile([2, 4, 6], (216, 1)))


@pytest.mark.parametrize("names", [["velocity"], ["u", "v"], ["u", "v", "w"]])
def test_the_new_array_is_active_and_a_cleaned_velocity_goes_on(names):
    mesh = pyvista.ImageData(dimensions=(6, 6, 1))
    mesh["p"], u = mesh.points[:, 0], np.cross([0, 0, 1], mesh.points)
    u[14] = np.nan
    mesh.point_data.update(dict(zip(names, u.T if len(names) > 1 else [u])))
    smoothed = eddyline.smooth(eddyline.fill_gaps(mesh, tolerance=1e-10), preserve_slopes=True)
    spun = eddyline.vortex(smoothed, quantities="Normal Vorticity")
    assert eddyline.last_report()["arrays"] == ["Smoothed"]
    assert (mesh.active_scalars_name, spun.active_scalars_name) == ("p", "Normal Vorticity")
    np.testing.assert_allclose(spun.active_scalars, 2)


def test_a_surface_of_arrays_goes_to_pyvista_and_to_a_file(tmp_path):
    radius = np.linalg.norm(np.indices((30, 30, 30)) - 14.5, axis=0)
    sphere = eddyline.contour(eddyline.Grid({"r": radius}), isosurfaces=10)
    mesh = sphere.to_pyvista()
    assert (mesh.active_scalars_name, mesh.n_open_edges) == ("r", 0)
    sphere.save(tmp_path / "sphere.stl")
    assert pyvista.read(tmp_path / "sphere.stl").area == pytest.approx(400 * np.pi, rel=0.01)
    circle = eddyline.contour(eddyline.Grid({"r": radius[14]}, "yx"), isosurfaces=10)
    assert circle.to_pyvista().n_lines == len(circle.cells)
    with pytest.raises(eddyline.Error, match="is lines"):
        circle.save(tmp_path / "circle.stl")


def test_a_mesh_of_any_cells_takes_one_call():
    mesh = pyvista.ImageData(dimensions=(9, 9, 9), origin=(-4, -4, -4)).triangulate().rotate_z(20)
    centres = mesh.cell_centers().points
    mesh.cell_data["U"] = np.cross([1, 2, 3], centres)
    spun = eddyline.vortex(mesh)
    assert type(spun) is pyvista.UnstructuredGrid
    np.testing.assert_allclose(spun["Vorticity"], np.tile([2, 4, 6], (mesh.n_cells, 1)), rtol=1e-4)
    mesh.cell_data["U"] *= np.exp(-np.sum(centres**2, 1) / 4)[:, None]
    assert eddyline.vortex_surface(mesh).n_open_edges == 0
