"""One of VTK's data objects, as the engine takes it."""

from __future__ import annotations

import ctypes
from typing import Any

from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model

from .. import _call
from .. import _library as lib
from . import hyper_trees, mesh_cells, results, versions
from .cubes import cube_cases
from .trees import copy_tree, is_amr, leaves_of, shallow_copy

_KINDS = {
    **dict.fromkeys([core.VTK_FLOAT, core.VTK_DOUBLE], "f"),
    **dict.fromkeys([core.VTK_UNSIGNED_CHAR, core.VTK_UNSIGNED_SHORT, core.VTK_UNSIGNED_INT], "u"),
    **dict.fromkeys([core.VTK_UNSIGNED_LONG, core.VTK_UNSIGNED_LONG_LONG], "u"),
}


def _coordinates_of(leaf: Any) -> list[list[float]]:
    if isinstance(leaf, model.vtkUniformHyperTreeGrid):  # It complains when it is asked for them.
        axes = zip(leaf.GetOrigin(), leaf.GetGridScale(), leaf.GetDimensions())
        return [[first + n * step for n in range(planes)] for first, step, planes in axes]
    return [
        [] if x is None else [x.GetComponent(i, 0) for i in range(x.GetNumberOfTuples())]
        for x in (leaf.GetXCoordinates(), leaf.GetYCoordinates(), leaf.GetZCoordinates())
    ]


class Dataset:
    def __init__(self, data: Any) -> None:
        self.data = data
        self.leaves, paths = leaves_of(data)
        self.last_change = 0  # As versions.py gives it; with 0 the GPU keeps nothing.
        self.last_change_by_hand = 0
        self.nodes: list[hyper_trees.Nodes] = []  # Holding these spares the next run the work.
        # The arrays of each leaf. For a mesh's own arrays, the objects that hold them.
        self._arrays: list[list[Any]] = []
        self._copies: list[Any] = []  # Copies of arrays that have no plain memory.
        self.grids = (lib.Grid * len(paths))(*map(self._grid_of, self.leaves, paths))

    def _grid_of(self, leaf: Any, path: tuple[int, ...]) -> lib.Grid:
        arrays: list[Any] = []
        described: list[Any] = []
        self._arrays.append(arrays)
        if isinstance(leaf, model.vtkImageData):
            direction = leaf.GetDirectionMatrix().GetData()
            grid = lib.Grid(leaf.GetExtent(), leaf.GetOrigin(), leaf.GetSpacing(), direction, 1)
        elif isinstance(leaf, model.vtkRectilinearGrid):
            grid = lib.Grid(leaf.GetExtent())
            grid.set_coordinates(_coordinates_of(leaf))
        elif isinstance(leaf, model.vtkHyperTreeGrid):
            grid = lib.Grid()
            grid.set_coordinates(x[:n] for x, n in zip(_coordinates_of(leaf), leaf.GetDimensions()))
            role = lib.NODES if leaf.GetBranchFactor() == 2 else lib.TERNARY_NODES
            arrays.append(leaf)
            described.append((b"Nodes", hyper_trees.count_cells(leaf), 2, role))
        elif isinstance(leaf, model.vtkStructuredGrid):
            grid, points = lib.Grid(leaf.GetExtent()), leaf.GetPoints()
            arrays.append(points and points.GetData())
            described.append(
                (b"Points", points.GetNumberOfPoints() if points else 0, 3, lib.POINTS)
            )
        elif isinstance(leaf, model.vtkTable):
            grid = lib.Grid((0, -1))
        elif isinstance(leaf, model.vtkDataSet) and leaf.GetNumberOfPoints() == 0:
            return lib.Grid((0, -1))
        elif (
            isinstance(leaf, model.vtkPointSet) and (lists := mesh_cells.lists_of(leaf)) is not None
        ):
            grid = lib.Grid()
            arrays.append(leaf.GetPoints())
            described.append((b"Points", leaf.GetNumberOfPoints(), 3, lib.MESH_POINTS))
            for role, (name, length, holder) in enumerate(lists, lib.OFFSETS):
                arrays.append(holder)
                described.append((name, length, 1, role))
        else:
            return lib.Grid(other_type=leaf.GetClassName().encode())

        roles = {leaf.POINT: lib.POINT_DATA, leaf.CELL: lib.CELL_DATA, leaf.ROW: lib.COLUMN}
        for data, role in zip(map(leaf.GetAttributes, roles), roles.values()):
            for i in range(0 if data is None else data.GetNumberOfArrays()):
                if (name := (array := data.GetAbstractArray(i)).GetName()) is None:
                    continue
                if isinstance(array, core.vtkDataArray):
                    arrays.append(array)
                    shape = array.GetNumberOfTuples(), array.GetNumberOfComponents()
                    attribute = data.IsArrayAnAttribute(i) + 1
                    attribute += lib.ALSO_VECTORS * (array is data.GetVectors())
                    described.append((_call.encode(name), *shape, role, attribute))
                elif role == lib.COLUMN:
                    arrays.append(array)
                    rows = array.GetNumberOfValues()
                    described.append((_call.encode(name), rows, 1, lib.TEXT_COLUMN))
        if leaf.GetFieldData().HasArray(lib.GLOBE_ARRAY):
            arrays.append(None)
            described.append((lib.GLOBE_ARRAY.encode(), 1, 1, lib.FIELD_DATA))
        grid.arrays, grid.array_count = (lib.Array * len(arrays))(*described), len(arrays)
        grid.path, grid.depth = (ctypes.c_int32 * len(path))(*path), len(path)
        return grid

    def _array_in(self, holder: Any, role: int, name: bytes) -> tuple[Any, int]:
        """One of a mesh's own arrays, and its last change, in which the values have no part."""
        if role in (lib.NODES, lib.TERNARY_NODES):
            self.nodes.append(hyper_trees.nodes_of(holder, self.last_change_by_hand))
            return self.nodes[-1].array, 0
        changed = max(holder.GetMTime(), self.last_change_by_hand)
        if role == lib.MESH_POINTS:
            return holder.GetData(), changed
        return mesh_cells.array_in(holder, name), changed

    def load(self, grid: int, number: int, array: lib.Array) -> None:
        source, changed = self._arrays[grid][number], self.last_change
        if array.role == lib.TEXT_COLUMN:
            texts = (source.GetVariantValue(row).ToString(0, 17) for row in range(array.tuples))
            self._copies.append((ctypes.c_char_p * array.tuples)(*map(_call.encode, texts)))
            array.data = ctypes.addressof(self._copies[-1])
            return
        if is_of_mesh := array.role >= lib.MESH_POINTS:
            source, changed = self._array_in(source, array.role, array.name)
        own_type = source.GetDataType()
        as_bytes = own_type == core.VTK_BIT or array.name == b"vtkGhostType"
        data_type = core.VTK_UNSIGNED_CHAR if as_bytes else own_type
        is_plain = data_type == own_type and source.HasStandardMemoryLayout()
        original = source
        if not is_plain:
            self._copies.append(core.vtkDataArray.CreateDataArray(data_type))
            self._copies[-1].DeepCopy(source)
            source = self._copies[-1]
        array.type = lib.TYPES[f"{_KINDS.get(data_type, 'i')}{source.GetDataTypeSize()}"]
        array.data = ctypes.addressof(ctypes.c_char.from_buffer(source))
        if self.last_change and (is_plain or is_of_mesh):
            versions.identify(original, array, changed)

    def prepare(self, call: lib.Call, product: int) -> None:
        call.is_amr = is_amr(self.data)
        call.result_version = versions.now() if self.last_change else 0
        call.cube_cases = cube_cases() if product == lib.SURFACE else None

    def pass_on(self, call: lib.Call, output: _call.Output, target: Any) -> None:
        """Gives `target` the data with the results of the call."""
        if isinstance(self.data, model.vtkCompositeDataSet):
            copies = list(map(shallow_copy, self.leaves))
            results.add_results(output, copies)
            copy_tree(self.data, target, iter(copies).__next__)
        else:
            target.ShallowCopy(self.data)
            results.add_results(output, [target])
        if call.result_version:
            versions.note_run(call.result_version, target, self.last_change)
