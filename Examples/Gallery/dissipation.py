"""The share of the true dissipation that each scheme finds: pvpython dissipation.py

The velocity is random, periodic and without divergence. Its energy falls as k^(-5/3), and then as
in Pope's model spectrum. The grid has the usual resolution of a simulation: its shortest wave has
k eta = 1.5. Parseval's theorem gives the true value.
"""

import eddyline
import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersGeneral import vtkGradientFilter

SIZE = 96
k = np.stack(np.meshgrid(*[np.fft.fftfreq(SIZE, 0.5 / np.pi)] * 3, indexing="ij")[::-1], -1)
length = np.maximum(np.linalg.norm(k, axis=-1, keepdims=True), 1e-9)
energy = length ** (-5 / 3) * np.exp(-5.2 * (((1.5 * length / np.pi) ** 4 + 0.4**4) ** 0.25 - 0.4))
noise = np.fft.fftn(np.random.default_rng(0).normal(size=k.shape), axes=(0, 1, 2))
modes = 1j * np.cross(k, noise) * np.sqrt(energy) / length**2 * (length < 0.999 * np.pi)
u = np.fft.ifftn(modes, axes=(0, 1, 2), norm="forward").real
truth = np.sum(abs(length * modes) ** 2) / 2  # The mean of S:S.

image, stock = vtkImageData(), vtkGradientFilter()
image.SetDimensions(SIZE, SIZE, SIZE)
image.GetPointData().SetScalars(numpy_to_vtk(u.reshape(-1, 3), deep=True))
stock.SetInputData(image)
stock.SetResultArrayName("J")
stock.Update()
j = vtk_to_numpy(stock.GetOutput().GetPointData().GetArray("J")).reshape(-1, 3, 3)
print(f"ParaView: {np.sum((j + j.swapaxes(1, 2)) ** 2) / 4 / len(j) / truth:.1%}")

FORMULA = "_S = (grad(u) + transpose(grad(u))) / 2; trace(_S @ _S)"
for order in (2, 4, 6, 8):
    found = eddyline.calculator(
        eddyline.Grid({"u": u}), expression=FORMULA, order=order, periodic=True
    )
    print(f"Order {order}: {found['Result'].mean() / truth:.1%}")
