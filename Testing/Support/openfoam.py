"""The flow around a sphere among the outside data."""

import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkIdList
from vtkmodules.vtkFiltersCore import vtkCellCenters, vtkExtractCells

from Support.datasets import leaves


def sphere(folder, patches=True):
    """The whole case on each rank."""
    reader = pytest.importorskip("vtkmodules.vtkIOGeometry").vtkOpenFOAMReader()
    reader.SetFileName(str(folder / "openfoam_sphere" / "case.foam"))
    if hasattr(reader, "SetDecomposePolyhedra"):
        reader.SetDecomposePolyhedra(0)
    reader.UpdateInformation()
    for name in ("inlet", "outlet", "body"):
        reader.SetPatchArrayStatus(f"patch/{name}", patches)
    reader.UpdateTimeStep(150)
    return reader.GetOutputDataObject(0)


def thirds(case):
    """The leaves of three parts along x, and the numbers of their volumes' cells."""
    parts, numbers = [[], [], []], []
    for leaf in leaves(case):
        centres = vtkCellCenters()
        centres.SetInputData(leaf)
        centres.Update()
        owners = np.digitize(
            vtk_to_numpy(centres.GetOutput().GetPoints().GetData())[:, 0], [0.1, 0.8]
        )
        for owner in np.unique(owners):
            chosen, extract = vtkIdList(), vtkExtractCells()
            numbers.append(np.flatnonzero(owners == owner))
            for cell in numbers[-1]:
                chosen.InsertNextId(cell)
            extract.SetInputData(leaf)
            extract.SetCellList(chosen)
            extract.Update()
            parts[owner].append(extract.GetOutput())
    return parts, numbers[:3]
