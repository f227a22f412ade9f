"""The cells of an unstructured grid or of polydata, as the engine takes them."""

from __future__ import annotations

from typing import Any

from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model

OFFSETS, CORNERS, PLAIN = b"Offsets", b"Corners", b"List"


def _holders_of_grid(mesh: Any) -> list[Any]:
    vertices = model.VTK_VERTEX, model.VTK_POLY_VERTEX
    if all(mesh.GetCellType(cell) in vertices for cell in range(mesh.GetNumberOfCells())):
        return []
    version = core.vtkVersion.GetVTKMajorVersion(), core.vtkVersion.GetVTKMinorVersion()
    types = mesh.GetCellTypes() if version >= (9, 6) else mesh.GetCellTypesArray()
    if version >= (9, 4):
        faces = [mesh.GetPolyhedronFaceLocations(), mesh.GetPolyhedronFaces()]
    else:
        faces = [mesh.GetFaceLocations(), mesh.GetFaces()]
    return [mesh.GetCells(), types, *(part for part in faces if part is not None)]


def _holders_of_polydata(mesh: Any) -> list[Any]:
    """Polydata has a list for each kind of cell. If it uses several, they are joined in a copy."""
    count = mesh.GetNumberOfCells()
    if mesh.GetNumberOfVerts() == count:
        return []
    joined, types = model.vtkCellArray(), core.vtkUnsignedCharArray()
    for cells, kind in (
        (mesh.GetVerts(), model.VTK_POLY_VERTEX),
        (mesh.GetLines(), model.VTK_POLY_LINE),
        (mesh.GetPolys(), model.VTK_POLYGON),
        (mesh.GetStrips(), model.VTK_TRIANGLE_STRIP),
    ):
        if (own := cells.GetNumberOfCells()) == count:
            types.InsertNextValue(kind)
            return [cells, types]
        joined.Append(cells, 0)
        for _ in range(own):
            types.InsertNextValue(kind)
    return [joined, types]


def lists_of(mesh: Any) -> list[tuple[bytes, int, Any]] | None:
    """The name, length and holder of each list, by their roles from OFFSETS on.

    A point cloud has none. The result is None for a class whose cells are not known.
    """
    if isinstance(mesh, model.vtkUnstructuredGrid):
        holders = _holders_of_grid(mesh)
    elif isinstance(mesh, model.vtkPolyData):
        holders = _holders_of_polydata(mesh)
    else:
        return None if mesh.GetNumberOfCells() else []
    lists = []
    for holder in holders:
        if isinstance(holder, model.vtkCellArray):
            lists.append((OFFSETS, holder.GetNumberOfCells() + 1, holder))
            lists.append((CORNERS, holder.GetNumberOfConnectivityIds(), holder))
        else:
            lists.append((PLAIN, holder.GetNumberOfValues(), holder))
    return lists


def array_in(holder: Any, name: bytes) -> Any:
    if name == PLAIN:
        return holder
    return holder.GetOffsetsArray() if name == OFFSETS else holder.GetConnectivityArray()
