"""VTK's marching cubes cases, with which a surface has the very triangles of VTK's contours."""

import functools

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D


@functools.cache
def cube_cases() -> bytes:
    """The table for eddyline_call.cube_cases. Python cannot read VTK's, so this contours cubes."""
    values = np.zeros((2, 2, 256, 2))  # By z, y and x, with a cube at every second x.
    for corner in range(8):
        values[corner >> 2, corner >> 1 & 1, :, corner & 1] = np.arange(256) >> corner & 1
    image = vtkImageData()
    image.SetDimensions(512, 2, 2)
    image.GetPointData().SetScalars(numpy_to_vtk(values.ravel(), deep=True))
    contour = vtkFlyingEdges3D()
    contour.SetInputData(image)
    contour.SetValue(0, 0.5)
    contour.Update()
    mesh = contour.GetOutput()
    corners = vtk_to_numpy(mesh.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    rows = [bytearray() for _ in range(256)]
    for points in vtk_to_numpy(mesh.GetPoints().GetData())[corners]:
        case, between = divmod(int(points[:, 0].mean()), 2)
        if not between or points[:, 0].max() == 2 * case + 1:
            at = points - (2 * case, 0, 0)
            rows[case] += bytes((at.astype(int) @ (1, 2, 4) + 8 * (at % 1).argmax(1)).tolist())
    return b"".join(row.ljust(16, b"\xff") for row in rows)
