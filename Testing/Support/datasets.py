"""VTK datasets from NumPy arrays, which are indexed [x, y, z] or [x, y, z, component]."""

import itertools

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import (
    vtkImageData,
    vtkMultiBlockDataSet,
    vtkNonOverlappingAMR,
    vtkRectilinearGrid,
    vtkStructuredGrid,
    vtkUniformGrid,
)


def attributes(dataset, cells):
    return dataset.GetCellData() if cells else dataset.GetPointData()


def to_vtk(values, name):
    tuples = np.swapaxes(values, 0, 2).reshape(-1, *values.shape[3:])
    array = numpy_to_vtk(np.ascontiguousarray(tuples), deep=True)
    array.SetName(name)
    return array


def fill(dataset, cells, start, flat, arrays):
    shape = next(iter(arrays.values())).shape
    ends = [start[a] + shape[a] - (0 if cells and a not in flat else 1) for a in range(3)]
    dataset.SetExtent(*(int(end) for pair in zip(start, ends) for end in pair))
    for name, values in arrays.items():
        attributes(dataset, cells).AddArray(to_vtk(values, name))
    return dataset


def image(
    spacing=(1, 1, 1),
    origin=(0, 0, 0),
    direction=None,
    cells=False,
    start=(0, 0, 0),
    flat=(),
    **arrays,
):
    """`flat` lists the axes on which cells have no width."""
    dataset = vtkImageData()
    dataset.SetSpacing(*map(float, spacing))
    dataset.SetOrigin(*map(float, origin))
    if direction is not None:
        dataset.SetDirectionMatrix(*np.ravel(direction))
    return fill(dataset, cells, start, flat, arrays)


def rectilinear(coordinates, cells=False, start=(0, 0, 0), flat=(), **arrays):
    dataset = fill(vtkRectilinearGrid(), cells, start, flat, arrays)
    for axis, x in zip("XYZ", coordinates):
        getattr(dataset, f"Set{axis}Coordinates")(numpy_to_vtk(np.array(x, float), deep=True))
    return dataset


def curved(points, cells=False, **arrays):
    dataset = fill(
        vtkStructuredGrid(), cells, (0, 0, 0), np.flatnonzero(np.equal(points.shape, 1)), arrays
    )
    dataset.SetPoints(vtkPoints())
    dataset.GetPoints().SetData(to_vtk(points, "Points"))
    return dataset


def line(values):
    return np.array(values, float).reshape(-1, 1, 1)


def group(*children):
    tree = vtkMultiBlockDataSet()
    for number, child in enumerate(children):
        tree.SetBlock(number, child)
    return tree


def amr(*levels):
    tree, counts = vtkNonOverlappingAMR(), [len(level) for level in levels]
    try:
        tree.Initialize(counts)
    except TypeError:  # Before VTK 9.6.
        tree.Initialize(len(counts), counts)
    for depth, level in enumerate(levels):
        for number, dataset in enumerate(level):
            grid = vtkUniformGrid()
            grid.ShallowCopy(dataset)
            tree.SetDataSet(depth, number, grid)
    return tree


def leaves(data):
    if not data.IsA("vtkCompositeDataSet"):
        return [data]
    found = []
    child = data.NewIterator()
    while not child.IsDoneWithTraversal():
        found.append(child.GetCurrentDataObject())
        child.GoToNextItem()
    return found


def values_of(dataset, name):
    cells = not dataset.GetPointData().HasArray(name)
    tuples = vtk_to_numpy(attributes(dataset, cells).GetArray(name))
    extent = np.reshape(dataset.GetExtent(), (3, 2))
    shape = np.maximum(extent[:, 1] - extent[:, 0] + (0 if cells else 1), 1)
    return np.swapaxes(tuples.reshape(*shape[::-1], *tuples.shape[1:]), 0, 2)


def positions(*coordinates):
    return np.meshgrid(*coordinates, indexing="ij")


def tiles(shape, edge):
    """The slices that cut `shape` into cubes."""
    cuts = [[slice(i, min(i + edge, n)) for i in range(0, n, edge)] for n in shape]
    return list(itertools.product(*cuts))


def corner(box):
    return [part.start for part in box]
