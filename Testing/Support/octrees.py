"""Meshes of boxes: random trees in the cube from -1 to 1, as unstructured and hyper tree grids."""

import itertools
from dataclasses import dataclass

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkBitArray, vtkPoints
from vtkmodules.vtkCommonDataModel import (
    VTK_LINE,
    VTK_PIXEL,
    VTK_VOXEL,
    vtkCellArray,
    vtkHyperTreeGrid,
    vtkHyperTreeGridNonOrientedCursor,
    vtkUnstructuredGrid,
)

from Support.datasets import attributes, image, positions


def steps(counts):
    """All indices below `counts`, with x fastest."""
    return np.array(list(itertools.product(*map(range, counts[::-1]))))[:, ::-1]


@dataclass
class Boxes:
    """The lowest corner and the size of each cell. The size is 0 along flat axes."""

    low: np.ndarray
    size: np.ndarray

    @property
    def centres(self):
        return self.low + self.size / 2

    @property
    def volumes(self):
        return np.prod(np.where(self.size > 0, self.size, 1), 1)

    def __getitem__(self, chosen):
        return Boxes(self.low[chosen], self.size[chosen])

    def __len__(self):
        return len(self.low)

    def split(self, chosen, factor=2):
        """Replaces the chosen cells by their children."""
        ways = steps(np.where(self.size[0] > 0, factor, 1))
        size = np.repeat(self.size[chosen] / factor, len(ways), 0)
        low = np.repeat(self.low[chosen], len(ways), 0) + np.tile(ways, (chosen.sum(), 1)) * size
        return Boxes(np.vstack([self.low[~chosen], low]), np.vstack([self.size[~chosen], size]))

    def mesh(self, arrays_at, cells=True, shared=True, dtype="f8"):
        """`arrays_at(x, y, z)` gives the arrays of the cells, or else of the points."""
        ways = steps(np.where(self.size[0] > 0, 2, 1))
        points = (self.low[:, None] + ways * self.size[:, None]).reshape(-1, 3)
        corners = np.arange(len(points))
        if shared:
            _, firsts, corners = np.unique(points.round(11), True, True, axis=0)
            points = points[firsts]
        mesh, connectivity = vtkUnstructuredGrid(), vtkCellArray()
        mesh.SetPoints(vtkPoints())
        mesh.GetPoints().SetData(numpy_to_vtk(points.astype(dtype), deep=True))
        offsets = np.arange(len(self) + 1) * len(ways)
        connectivity.SetData(
            *(numpy_to_vtkIdTypeArray(a, deep=True) for a in (offsets, corners.ravel()))
        )
        mesh.SetCells({2: VTK_LINE, 4: VTK_PIXEL, 8: VTK_VOXEL}[len(ways)], connectivity)
        return with_arrays(mesh, cells, arrays_at(*(self.centres if cells else points).T))


def with_arrays(data, cells, arrays):
    for name, values in arrays.items():
        array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
        array.SetName(name)
        attributes(data, cells).AddArray(array)
    return data


def tuples_of(data, name):
    cells = data.GetCellData().HasArray(name)
    return vtk_to_numpy(attributes(data, cells).GetArray(name))


def uniform(counts, flat=()):
    counts = np.where([axis in flat for axis in range(3)], 1, counts)
    size = np.where([axis in flat for axis in range(3)], 0, 2 / counts)
    return Boxes(np.where(size > 0, steps(counts) * size - 1, 0), np.tile(size, (counts.prod(), 1)))


def random_tree(seed, flat=(), depth=3, factor=2):
    """Shuffled cells with any jump in level: balls of any depth, and single refined cells."""
    random = np.random.default_rng(seed)
    boxes = uniform(random.integers(3, 7, 3), flat)
    middles = random.uniform(-1, 1, (4, 3)) * (boxes.size[0] > 0)
    radii, depths = random.uniform(0.2, 0.45, 4), [depth, *random.integers(1, depth + 1, 3)]
    for level in range(depth):
        reach = np.linalg.norm(boxes.size, axis=1)[:, None] / 2
        apart = np.linalg.norm(boxes.centres[:, None] - middles, axis=2)
        near = ((apart < radii / (1 + level / 2) + reach / 2) & np.greater(depths, level)).any(1)
        finest = boxes.volumes < 1.5 * boxes.volumes.min()
        boxes = boxes.split(finest & (near | (random.random(len(boxes)) < 0.04)), factor)
    return boxes[random.permutation(len(boxes))]


def nested_cubes(count, halves=(0.5, 0.25), flat=()):
    """`count` coarse cells along each axis, halved within each of some cubes around the origin."""
    boxes = uniform([count] * 3, flat)
    for half in halves:
        boxes = boxes.split((np.abs(boxes.centres) < half).all(1))
    return boxes


def nested_patches(count, arrays_at, cells=True, halves=(0.5, 0.25), flat=()):
    """The levels of `nested_cubes` as images, each of which also has the samples under the next."""
    levels = []
    for level, half in enumerate((1, *halves)):
        spacing = 2 / count / 2**level
        line = np.arange(round(2 * half / spacing) + (not cells)) * spacing - half
        lines = [[0.0] if axis in flat else line + cells * spacing / 2 for axis in range(3)]
        origin = [0 if axis in flat else -half for axis in range(3)]
        arrays = arrays_at(*positions(*lines))
        levels.append([image([spacing] * 3, origin, cells=cells, flat=flat, **arrays)])
    return levels


def hyper_tree_grid(planes, splits, arrays_at, factor=2, masks=lambda centre, level: False):
    """Returns the grid, and the box, parent and mask of each node.

    `splits(centre, level)` says whether a node has children.
    """
    grid = vtkHyperTreeGrid()
    grid.SetDimensions(*map(len, planes))
    grid.SetBranchFactor(factor)
    for axis, x in zip("XYZ", planes):
        getattr(grid, f"Set{axis}Coordinates")(numpy_to_vtk(np.array(x, float), deep=True))
    ways = steps([factor if len(x) > 1 else 1 for x in planes])
    nodes, cursor = {}, vtkHyperTreeGridNonOrientedCursor()

    def grow(low, size, parent):
        node, level = cursor.GetGlobalNodeIndex(), cursor.GetLevel()
        nodes[node] = (low, size, parent, masks(low + size / 2, level))
        if splits(low + size / 2, level):
            cursor.SubdivideLeaf()
            for child, way in enumerate(ways):
                cursor.ToChild(child)
                grow(low + way * size / factor, size / factor, node)
                cursor.ToParent()

    for tree, at in enumerate(steps([max(len(x) - 1, 1) for x in planes])):
        grid.InitializeNonOrientedCursor(cursor, tree, True)
        cursor.SetGlobalIndexStart(len(nodes))
        low = np.array([x[i] for x, i in zip(planes, at)], float)
        grow(low, np.array([x[min(i + 1, len(x) - 1)] for x, i in zip(planes, at)]) - low, -1)
    low, size, parents, masked = map(np.array, zip(*(nodes[n] for n in range(len(nodes)))))
    if masked.any():
        grid.SetMask(vtkBitArray())
        for bit in masked:
            grid.GetMask().InsertNextValue(int(bit))
    boxes = Boxes(low, size)
    return with_arrays(grid, True, arrays_at(*boxes.centres.T)), boxes, parents, masked


SLOPES = np.array([[3, 2, -1], [0.5, -4, 2], [1, 1.5, 2.5]])


def linear(x, y, z):
    """The gradient of `u` is SLOPES, and that of `f` its first row."""
    u = np.stack([x, y, z], -1) @ SLOPES.T + 7
    return {"f": u[..., 0], "u": u}


def waves(x, y, z):
    return {"f": np.sin(2 * x + 0.3) * np.cos(1.5 * y - 0.2) * np.exp(0.7 * z)}


def gradient_of_waves(x, y, z):
    a, b, c = 2 * x + 0.3, 1.5 * y - 0.2, np.exp(0.7 * z)
    along = [2 * np.cos(a) * np.cos(b), -1.5 * np.sin(a) * np.sin(b), 0.7 * np.sin(a) * np.cos(b)]
    return np.stack(along, -1) * c[..., None]


LAPLACIAN_OVER_WAVES = -4 - 2.25 + 0.49
