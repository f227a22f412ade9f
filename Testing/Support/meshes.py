"""Meshes that are no lattices, cut from a cube of hexahedra, and their centroids by NumPy."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkIdList, vtkPoints

from Support.octrees import with_arrays

# A cube's corner is x + 2 y + 4 z. Seen from outside, its faces run anticlockwise.
FACES = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]]
TETRAHEDRA = [[0, 1, 3, 7], [0, 5, 1, 7], [0, 3, 2, 7], [0, 2, 6, 7], [0, 4, 5, 7], [0, 6, 4, 7]]
VOLUMES = ["hexahedra", "tetrahedra", "wedges", "pyramids", "polyhedra", "mixed"]
SHEETS = ["quads", "triangles", "polygons"]
TURN = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
TURN *= np.linalg.det(TURN)


def faces_of(kind, corners):
    """Outward, for the order of corners that VTK documents."""
    if kind == model.VTK_POLYHEDRON:
        return corners
    n = len(corners)
    if kind in (model.VTK_TETRA, model.VTK_PYRAMID):
        base = corners[:-1]
        return [base[::-1]] + [[base[i - 1], base[i], corners[-1]] for i in range(n - 1)]
    low, high = corners[: n // 2], corners[n // 2 :]
    return [low[::-1], high] + [[low[i - 1], low[i], high[i], high[i - 1]] for i in range(n // 2)]


@dataclass
class Mesh:
    points: np.ndarray
    cells: list  # VTK's type and the corners, or for a polyhedron those of each face.
    dimension: int = 3

    def moved(self, move):
        return replace(self, points=move(self.points))

    def turned(self):
        return self.moved(lambda points: points @ TURN.T)

    def measure(self, kind, corners):
        """The size and the centroid of a cell, from simplices about its faces' mean points."""
        if self.dimension == 1:
            a, b = self.points[corners]
            return np.linalg.norm(b - a), (a + b) / 2
        faces = [corners] if self.dimension == 2 else faces_of(kind, corners)
        apex, sizes, middles = self.points[faces[0][0]], [], []
        for face in faces:
            a = self.points[face] - apex
            b, mean = np.roll(a, -1, 0), a.mean(0)
            areas = np.cross(a - mean, b - mean) / 2
            sizes += list(areas @ mean / 3 if len(faces) > 1 else np.linalg.norm(areas, axis=1))
            middles += list((a + b + mean) / (self.dimension + 1))
        return abs(sum(sizes)), apex + np.dot(sizes, middles) / sum(sizes)

    @property
    def sizes(self):
        return np.array([self.measure(*cell)[0] for cell in self.cells])

    @property
    def centroids(self):
        return np.array([self.measure(*cell)[1] for cell in self.cells])

    def places(self, cells):
        return self.centroids if cells else self.points

    def renumbered(self, number_of):
        """The cells, with `number_of(cell, point)` in place of each point."""

        def change(cell, corners):
            return [change(cell, c) if isinstance(c, list) else number_of(cell, c) for c in corners]

        return [(kind, change(n, corners)) for n, (kind, corners) in enumerate(self.cells)]

    def with_own_points(self, key_of):
        """Only cells with the same `key_of(cell)` share points, and no point is left unused."""
        numbers = {}
        cells = self.renumbered(lambda n, p: numbers.setdefault((key_of(n), p), len(numbers)))
        return replace(self, points=self.points[[p for _, p in numbers]], cells=cells)

    def __getitem__(self, chosen):
        cells = [self.cells[n] for n in np.arange(len(self.cells))[chosen]]
        return replace(self, cells=cells).with_own_points(lambda _: 0)

    def boundary(self):
        """The faces that only one cell has, and the number of that cell."""
        faces = {}
        for number, cell in enumerate(self.cells):
            for face in faces_of(*cell):
                if faces.pop(frozenset(face), None) is None:
                    faces[frozenset(face)] = (model.VTK_POLYGON, face), number
        cells, behind = zip(*faces.values())
        return Mesh(self.points, list(cells), 2)[:], np.array(behind)

    def vtk(self, arrays_at, cells=True, dtype="f8", polydata=False):
        """`arrays_at(x, y, z)` gives the arrays of the cells, or else of the points."""
        mesh = model.vtkPolyData() if polydata else model.vtkUnstructuredGrid()
        mesh.SetPoints(vtkPoints())
        mesh.GetPoints().SetData(numpy_to_vtk(self.points.reshape(-1, 3).astype(dtype), deep=True))
        mesh.AllocateEstimate(len(self.cells), 8)
        for number, (kind, corners) in enumerate(self.cells):
            listed, ids = corners, vtkIdList()
            if kind == model.VTK_POLYHEDRON:  # VTK lets its faces run either way.
                turned = [face[:: 1 if (n * number) % 3 else -1] for n, face in enumerate(corners)]
                listed = [len(corners), *itertools.chain(*([len(f), *f] for f in turned))]
            for point in listed:
                ids.InsertNextId(point)
            mesh.InsertNextCell(kind, ids)
        arrays = arrays_at(*self.places(cells).reshape(-1, 3).T)
        return with_arrays(mesh, cells, {name: a.astype(dtype) for name, a in arrays.items()})


def cut_cube(kind, at, middle):
    """The cells of one cube with the corners `at`. `middle()` adds a point in its middle."""
    if kind == "tetrahedra":
        return [(model.VTK_TETRA, at[order].tolist()) for order in TETRAHEDRA]
    if kind == "wedges":
        return [(model.VTK_WEDGE, at[o].tolist()) for o in ([0, 3, 1, 4, 7, 5], [0, 2, 3, 4, 6, 7])]
    if kind == "pyramids":
        apex = middle()
        return [(model.VTK_PYRAMID, [*at[face[::-1]].tolist(), apex]) for face in FACES]
    if kind == "polyhedra":
        return [(model.VTK_POLYHEDRON, [at[face].tolist() for face in FACES])]
    return [(model.VTK_HEXAHEDRON, at[[0, 1, 3, 2, 4, 5, 7, 6]].tolist())]


def jittered(counts, jitter, seed):
    """Points from -1 to 1, of which those on the box's faces stay there, and their numbers."""
    lines = [np.linspace(-1, 1, n + 1) if n else np.zeros(1) for n in counts]
    points = np.stack(np.meshgrid(*lines, indexing="ij"), -1)
    shifts = np.random.default_rng(seed).uniform(-2, 2, points.shape) / np.maximum(counts, 1)
    points += jitter * shifts * (np.abs(points) < 1) * np.greater(counts, 0)
    return points.reshape(-1, 3), np.arange(points[..., 0].size).reshape(points.shape[:3])


def volume(kind, counts=(4, 4, 4), jitter=0.2, seed=0):
    points, numbers = jittered(counts, jitter, seed)
    points, cells, random = list(points), [], np.random.default_rng(seed)
    for x, y, z in np.ndindex(*counts):
        at = numbers[x : x + 2, y : y + 2, z : z + 2].T.ravel()

        def middle(at=at):
            points.append(np.mean([points[n] for n in at], 0))
            return len(points) - 1

        own = random.choice(["hexahedra", "pyramids", "polyhedra"]) if kind == "mixed" else kind
        cells += cut_cube(own, at, middle)
        if kind == "polyhedra" and z % 3 == 1:  # Two cubes become one cell of ten faces.
            (_, low), (_, high) = cells[-2:]
            cells[-2:] = [(model.VTK_POLYHEDRON, low[:5] + high[:4] + high[5:])]
    return Mesh(np.array(points), cells)


def sheet(kind, counts=(6, 5), jitter=0.2, seed=0):
    points, numbers = jittered((*counts, 0), jitter, seed)
    cells = []
    for x, y in np.ndindex(*counts):
        a, b, d, c = numbers[x : x + 2, y : y + 2].T.ravel().tolist()
        if kind == "triangles":
            cells += [(model.VTK_TRIANGLE, [a, b, c]), (model.VTK_TRIANGLE, [a, c, d])]
        elif kind == "polygons" and y % 2:
            cells[-1] = (model.VTK_POLYGON, [*cells[-1][1][:3], c, d, a])
        else:
            cells.append((model.VTK_QUAD, [a, b, c, d]))
    return Mesh(points, cells, 2)


def line(x):
    points = np.outer(x, TURN[:, 0])
    return Mesh(points, [(model.VTK_LINE, [n, n + 1]) for n in range(len(x) - 1)], 1)


def swirls(x, y, z):
    """Two vortices along z, about x = -0.5 and 0.5, that fade before the cube's faces."""
    u = 0
    for middle in (-0.5, 0.5):
        strength = np.exp(-12 * ((x - middle) ** 2 + y**2) - 4 * z**2) * (1.5 + middle)
        u = u + np.stack([-y, x - middle, 0 * z], -1) * strength[..., None]
    return {"u": u, "r": np.sqrt(x**2 + y**2 + z**2), "at": np.stack([x, y, z], -1)}
