"""Times ParaView's Python Calculator on the dissipation of a 512^3 velocity, once. For pvpython."""

import time

import numpy as np
from paraview.modules.vtkPVVTKExtensionsFiltersPython import vtkPythonCalculator
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData

u = np.zeros((512, 512, 512, 3), "f4")
u[..., 0] = np.arange(512)[:, None]  # A shear, whose dissipation is the viscosity.
image, array = vtkImageData(), numpy_to_vtk(u.reshape(-1, 3))
array.SetName("u")
image.SetDimensions(u.shape[:3])
image.GetPointData().SetVectors(array)

calculator = vtkPythonCalculator()
calculator.SetInputDataObject(image)
calculator.SetArrayName("dissipation")
# Its shortest way: the strain once, and no array of products.
calculator.SetExpression("(lambda s: 3e-5 * numpy.einsum('nij,nij->n', s, s))(strain(u))")
start = time.perf_counter()
calculator.Update()
print("figure python_calculator_ms", 1e3 * (time.perf_counter() - start))
result = calculator.GetOutputDataObject(0).GetPointData().GetArray("dissipation")
np.testing.assert_allclose(vtk_to_numpy(result)[::1009], 1.5e-5, rtol=1e-5)
