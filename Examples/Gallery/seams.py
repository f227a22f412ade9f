"""ParaView's Gradient beside Eddyline's, at seams and a wall: pvpython seams.py PICTURE

The flow is incompressible, so all divergence is error. Both use differences of second order.
"""

import sys
from typing import Any

import eddyline
import numpy as np
from matplotlib import pyplot
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkMultiBlockDataSet
from vtkmodules.vtkFiltersGeneral import vtkGradientFilter

STEP, EDGE, ROWS, COLUMNS = 0.05, 40, 3, 4  # Patches of 40 by 40 cells.
y, x = (np.indices((ROWS * EDGE, COLUMNS * EDGE)) + 0.5) * STEP


def stream(x: Any, y: Any) -> Any:
    """Eddies in a stream that sticks to a cylinder."""
    wall = 1 - 1 / ((x - 2.5) ** 2 + (y - 2.6) ** 2)
    return wall**2 * (y - 2.6 + 0.6 * np.sin(2 * x + y) * np.cos(1.5 * y - 0.5 * x))


fluid = np.hypot(x - 2.5, y - 2.6) > 1
slopes = [
    stream(x, y + 1e-20j).imag,
    -stream(x + 1e-20j, y).imag,
    0 * x,
]  # Exact, by complex steps.
u = 1e20 * np.stack(slopes, -1) * fluid[..., None]


def patch(row: int, column: int) -> Any:
    image = vtkImageData()
    image.SetExtent(column * EDGE, (column + 1) * EDGE, row * EDGE, (row + 1) * EDGE, 0, 0)
    image.SetSpacing(STEP, STEP, STEP)
    for name, values in (("u", u), ("fluid", fluid.astype("u1"))):
        part = values[row * EDGE :, column * EDGE :][:EDGE, :EDGE]
        array = numpy_to_vtk(part.reshape(EDGE * EDGE, -1), deep=True)
        array.SetName(name)
        image.GetCellData().AddArray(array)
    return image


def divergence(tree: Any) -> Any:
    cells = (tree.GetBlock(n).GetCellData() for n in range(ROWS * COLUMNS))
    parts = np.array([vtk_to_numpy(data.GetArray("Divergence")) for data in cells])
    whole = parts.reshape(ROWS, COLUMNS, EDGE, EDGE).swapaxes(1, 2).reshape(x.shape)
    return np.where(fluid, whole, np.nan)


patches = vtkMultiBlockDataSet()
for number in range(ROWS * COLUMNS):
    patches.SetBlock(number, patch(*divmod(number, COLUMNS)))

stock = vtkGradientFilter()
stock.SetInputDataObject(patches)
stock.SetInputArrayToProcess(0, 0, 0, 1, "u")
stock.ComputeDivergenceOn()
stock.Update()
ours = eddyline.gradient(patches, scalar_array="u", mask_array="fluid", compute_divergence=True)
errors = {"ParaView": divergence(stock.GetOutputDataObject(0)), "Eddyline": divergence(ours)}

figure, panels = pyplot.subplots(1, 2, figsize=(7.4, 2.9), layout="constrained")
for panel, (name, error) in zip(panels, errors.items()):
    shown = panel.imshow(error, "RdBu_r", vmin=-0.08, vmax=0.08, origin="lower")
    title = f"{name}: up to {np.nanmax(abs(error)):.2f}"
    panel.set(title=title, xticks=[], yticks=[], facecolor="0.5")
    print(title)
figure.colorbar(shown, ax=panels, shrink=0.8, ticks=[-0.08, 0, 0.08], label="False divergence")
figure.savefig(sys.argv[1])
