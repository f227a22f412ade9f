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
