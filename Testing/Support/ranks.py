"""For tests that every rank runs at once."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkParallelCore import vtkMultiProcessController

from Support.surfaces import cells_of, points_of

CONTROLLER = vtkMultiProcessController.GetGlobalController()
RANK, RANKS = CONTROLLER.GetLocalProcessId(), CONTROLLER.GetNumberOfProcesses()


def gathered_cells(mesh):
    """Those of all ranks, with one number for all points at one position."""
    corners = points_of(mesh).astype(float)[cells_of(mesh)].reshape(-1, 3)
    everyones = numpy_to_vtk(np.zeros((1, 3)), deep=True)
    CONTROLLER.AllGatherV(numpy_to_vtk(corners, deep=True), everyones)
    return np.unique(vtk_to_numpy(everyones), axis=0, return_inverse=True)[1].reshape(-1, 3)


def total(numbers):
    """The sum of each rank's."""
    own, sums = (numpy_to_vtk(np.array(numbers, float, ndmin=1), deep=True) for _ in range(2))
    CONTROLLER.AllReduce(own, sums, 2)
    return vtk_to_numpy(sums)
