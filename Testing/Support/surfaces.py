"""Meshes as arrays, and VTK's own contours to compare them with."""

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

from Support.datasets import image


def points_of(mesh):
    return (
        vtk_to_numpy(mesh.GetPoints().GetData()) if mesh.GetNumberOfPoints() else np.zeros((0, 3))
    )


def cells_of(mesh):
    cells, size = (mesh.GetLines(), 2) if mesh.GetNumberOfLines() else (mesh.GetPolys(), 3)
    return vtk_to_numpy(cells.GetConnectivityArray()).reshape(-1, size)


def array_of(mesh, name):
    return vtk_to_numpy(mesh.GetPointData().GetArray(name))


def isovalue_of(mesh):
    return mesh.GetFieldData().GetArray("Isovalue").GetValue(0)


def area_vectors(mesh):
    a, b, c = np.moveaxis(points_of(mesh).astype(float)[cells_of(mesh)], 1, 0)
    return np.cross(b - a, c - a) / 2


def area(mesh):
    return np.linalg.norm(area_vectors(mesh), axis=1).sum()


def enclosed_volume(mesh):
    """Positive if the triangles face outward."""
    return np.sum(area_vectors(mesh) * points_of(mesh)[cells_of(mesh)[:, 0]]) / 3


def open_edges(mesh):
    """Directed edges that no triangle runs back along."""
    cells = cells_of(mesh)
    edges = set(zip(cells.ravel().tolist(), np.roll(cells, 1, 1).ravel().tolist()))
    return sum((b, a) not in edges for a, b in edges)


def assert_closed(cells):
    """Each edge of the triangles, or each point of the lines, is run once in each direction."""
    assert len(cells) > 0
    if cells.shape[1] == 2:
        assert sorted(cells[:, 0]) == sorted(cells[:, 1]) == sorted(set(cells[:, 0]))
        return
    edges = np.stack([cells.ravel(), np.roll(cells, 1, 1).ravel()], 1)
    distinct = np.unique(edges, axis=0)
    assert len(distinct) == len(edges)
    np.testing.assert_array_equal(distinct, np.unique(edges[:, ::-1], axis=0))
    assert len(np.unique(np.sort(cells), axis=0)) == len(cells)


def assert_watertight(cells):
    """Each edge of the triangles is run as often in one direction as in the other."""
    assert len(cells) > 0
    edges = np.stack([cells.ravel(), np.roll(cells, 1, 1).ravel()], 1)
    assert sorted(map(tuple, edges)) == sorted(map(tuple, edges[:, ::-1]))


def cells_as_rows(mesh, *names):
    """A sorted row for each cell, with the positions and arrays of its points."""
    columns = np.column_stack([points_of(mesh), *(array_of(mesh, name) for name in names)])
    cells = cells_of(mesh)
    return sorted(
        map(tuple, columns[cells].reshape(len(cells), cells.shape[1] * columns.shape[1]).tolist())
    )


def flying_edges(values, isovalue, **geometry):
    data = image(f=values, **geometry)
    data.GetPointData().SetActiveScalars("f")
    contour = vtkFlyingEdges3D()
    contour.SetInputData(data)
    contour.SetValue(0, isovalue)
    contour.Update()
    return contour.GetOutput()


def blobs(shape, seed, dtype="f8"):
    """A smooth random flow that is still near the faces, so that its vortices are closed."""
    random = np.random.default_rng(seed)
    at = np.stack(
        np.meshgrid(*(np.linspace(-1, 1, n) if n > 1 else [0] for n in shape), indexing="ij"), -1
    )
    u = sum(
        np.cos(at @ random.normal(0, 5, 3) + random.uniform(0, 7))[..., None]
        * random.normal(size=3)
        for _ in range(8)
    )
    return (u * np.maximum(0.6 - np.sum(at**2, -1), 0)[..., None] ** 2).astype(dtype)
