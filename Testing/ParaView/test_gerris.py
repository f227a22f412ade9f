"""An octree that the solver Gerris writes, against its own vorticity and the exact one."""

import shutil
import subprocess

import numpy as np
import pytest
from paraview import simple
from scipy.spatial import KDTree
from Support.filters import vortex
from Support.octrees import tuples_of, with_arrays
from vtkmodules.util.numpy_support import vtk_to_numpy

CASE = """1 0 GfsSimulation GfsBox GfsGEdge {} {
  Time { iend = 0 }
  Refine (x*x + y*y + z*z < 0.02 ? 7 : x*x + y*y + z*z < 0.08 ? 6 : 5)
  Init {} { U = -y*exp(-30.*(x*x + y*y + z*z)) V = x*exp(-30.*(x*x + y*y + z*z)) }
  Init { start = end } { Curl = Vorticity }
  OutputSimulation { start = end } flow.vtk { format = VTK variables = U,V,W,Curl }
  OutputSimulation { start = end } flow.txt { format = text variables = U,V,W,Curl }
}
GfsBox {}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if shutil.which("gerris3D") is None:
        pytest.skip("Gerris is not installed")
    path = tmp_path_factory.mktemp("gerris")
    (path / "vortex.gfs").write_text(CASE)
    subprocess.run(["gerris3D", "vortex.gfs"], cwd=path, check=True)
    return path


def mesh_in(folder):
    reader = simple.OpenDataFile(str(folder / "flow.vtk"))
    reader.UpdatePipeline()
    return reader.GetClientSideObject().GetOutputDataObject(0)


def exact_at(points):
    x, y, z = points.T
    curl = [60 * x * z, 60 * y * z, 2 - 60 * (x * x + y * y)]
    return np.linalg.norm(curl, axis=0) * np.exp(-30 * np.sum(points**2, 1))


def magnitude_on(mesh, device):
    run = vortex(mesh, Device=device, Quantities=["Vorticity Magnitude"])
    return tuples_of(run.output, "Vorticity Magnitude")


def test_its_cells_have_the_solvers_vorticity(device, folder):
    """The solver's values are in its text file. Its VTK file has their means at the points."""
    mesh, table = mesh_in(folder), np.loadtxt(folder / "flow.txt")
    corners = vtk_to_numpy(mesh.GetCells().GetConnectivityArray()).reshape(-1, 8)
    centres = vtk_to_numpy(mesh.GetPoints().GetData())[corners].mean(1)
    table = table[KDTree(table[:, :3]).query(centres)[1]]
    mesh.GetPointData().Initialize()
    ours = magnitude_on(with_arrays(mesh, True, {"velocity": table[:, 3:6]}), device)
    theirs, exact = table[:, 6], exact_at(centres)
    assert np.median(np.abs(ours - theirs)) < 1e-4
    assert np.linalg.norm(ours - theirs) < 0.01 * np.linalg.norm(theirs)
    assert np.abs(ours - exact).max() < 0.005 * exact.max()


def test_its_file_works_as_it_is(device, folder):
    mesh = mesh_in(folder)
    theirs = tuples_of(mesh, "Curl")
    assert np.linalg.norm(magnitude_on(mesh, device) - theirs) < 0.02 * np.linalg.norm(theirs)
