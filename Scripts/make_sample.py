"""Writes the sample flow, two linked vortex rings: pvpython make_sample.py Data/rings.vti"""

import sys
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter

SHAPE = (56, 40, 40)
SPACING = 0.08


def ring_potential(points: Any, centre: list[float], axis: list[float]) -> Any:
    """A vector potential that runs around a circle of radius 1, and fades away from it."""
    around = np.cross(axis, points - centre)
    radius = np.linalg.norm(around, axis=-1)
    distance = np.hypot(radius - 1, (points - centre) @ axis)
    return around * np.exp(-((distance / 0.3) ** 2))[..., None]


def main(path: str) -> None:
    axes = [(np.arange(n) - (n - 1) / 2) * SPACING for n in SHAPE]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), -1)
    potential = ring_potential(points, [-0.5, 0, 0], [0, 0, 1])
    potential += ring_potential(points, [0.5, 0, 0], [0, 1, 0])
    slopes = np.gradient(potential, SPACING, axis=(0, 1, 2))
    curl = sum(np.cross(np.eye(3)[d], slopes[d]) for d in range(3))

    # Few digits, so that the file compresses well.
    tuples = np.swapaxes(np.round(curl * 1024) / 1024, 0, 2).reshape(-1, 3)
    velocity = numpy_to_vtk(tuples.astype("f4"), deep=True)
    velocity.SetName("velocity")
    image = vtkImageData()
    image.SetDimensions(SHAPE)
    image.SetSpacing([SPACING] * 3)
    image.SetOrigin([x[0] for x in axes])
    image.GetPointData().SetVectors(velocity)
    writer = vtkXMLImageDataWriter()
    writer.SetInputData(image)
    writer.SetFileName(path)
    writer.SetDataModeToBinary()  # Debian's ParaView cannot read appended data.
    writer.Write()


if __name__ == "__main__":
    main(sys.argv[1])
