"""ParaView's Gradient beside Eddyline's, on the cells of a quadtree: pvpython octree.py PICTURE

The mesh is an unstructured grid that is refined around two vortices, whose vorticity is known.
"""

import sys
from typing import Any

import eddyline
import numpy as np
from matplotlib import pyplot
from matplotlib.collections import PolyCollection
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import VTK_QUAD, vtkCellArray, vtkUnstructuredGrid
from vtkmodules.vtkFiltersGeneral import vtkGradientFilter

CORES, RADIUS = np.array([1.05 + 1.1j, 1.95 + 0.9j]), 0.4  # Places are complex numbers.
SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2

centres = (np.add.outer(np.arange(24), 1j * np.arange(16)).ravel() + 0.5 + 0.5j) / 8
sizes = np.full(len(centres), 1 / 8)
for reach in (0.62, 0.42, 0.2):
    near = abs(centres[:, None] - CORES).min(1) < reach
    children = centres[near, None] + sizes[near, None] / 2 * SQUARE
    centres = np.r_[centres[~near], children.ravel()]
    sizes = np.r_[sizes[~near], np.repeat(sizes[near] / 2, 4)]
squares = centres[:, None] + sizes[:, None] * SQUARE

# Two Lamb-Oseen vortices that turn against each other.
ways, signs = centres[:, None] - CORES, np.array([1, -1])
u = (1j * -np.expm1(-(abs(ways / RADIUS) ** 2)) / ways.conj()) @ signs
exact = 2 / RADIUS**2 * np.exp(-(abs(ways / RADIUS) ** 2)) @ signs


def vectors(values: Any) -> Any:
    return numpy_to_vtk(np.stack([values.real, values.imag, 0 * values.real], -1), deep=True)


mesh, points, cells = vtkUnstructuredGrid(), vtkPoints(), vtkCellArray()
distinct, corners = np.unique(squares.ravel(), return_inverse=True)
points.SetData(vectors(distinct))
cells.SetData(4, numpy_to_vtkIdTypeArray(corners, deep=True))
mesh.SetPoints(points)
mesh.SetCells(VTK_QUAD, cells)
mesh.GetCellData().SetVectors(vectors(u))
mesh.GetCellData().GetVectors().SetName("u")

stock = vtkGradientFilter()
stock.SetInputData(mesh)
stock.SetInputArrayToProcess(0, 0, 0, 1, "u")
stock.ComputeVorticityOn()
stock.Update()
errors = {
    name: (vtk_to_numpy(output.GetCellData().GetArray("Vorticity"))[:, 2] - exact) / exact.max()
    for name, output in (("ParaView", stock.GetOutput()), ("Eddyline", eddyline.vortex(mesh)))
}

figure, panels = pyplot.subplots(1, 2, figsize=(7.4, 2.6), layout="constrained")
for panel, (name, error) in zip(panels, errors.items()):
    outlines = list(np.stack([squares.real, squares.imag], -1))
    shown = PolyCollection(outlines, array=100 * error, cmap="RdBu_r", edgecolor="0.6", lw=0.15)
    shown.set_clim(-5, 5)
    panel.add_collection(shown)
    title = f"{name}: up to {abs(error).max():.1%}"
    panel.set(title=title, xlim=(0, 3), ylim=(0, 2), aspect=1, xticks=[], yticks=[])
    print(title)
figure.colorbar(shown, ax=panels, shrink=0.8, ticks=[-5, 0, 5], label="Error, % of the peak")
figure.savefig(sys.argv[1])
