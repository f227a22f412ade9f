"""One of VTK's data objects, as the engine takes it."""

from __future__ import annotations

import ctypes
from typing import Any

from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model

from .. import _call
from .. import _library as lib
from . import results, versions
from .cubes import cube_cases
from .trees import copy_tree, is_amr, leaves_of, shallow_copy

_KINDS = {
    **dict.fromkeys([core.VTK_FLOAT, core.VTK_DOUBLE], "f"),
    **dict.fromkeys([core.VTK_UNSIGNED_CHAR, core.VTK_UNSIGNED_SHORT, core.VTK_UNSIGNED_INT], "u"),
    **dict.fromkeys([core.VTK_UNSIGNED_LONG, core.VTK_UNSIGNED_LONG_LONG], "u"),
}


class Dataset:
    def __init__(self, data: Any) -> None:
        self.data = data
        self.leaves, paths = leaves_of(data)
        self.last_change = 0  # As versions.py gives it; with 0 the GPU keeps nothing.
        self._arrays: list[list[Any]] = []  # The arrays of each leaf.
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
            grid.set_coordinates(
                [] if x is None else [x.GetComponent(i, 0) for i in range(x.GetNumberOfTuples())]
                for x in (leaf.GetXCoordinates(), leaf.GetYCoordinates(), leaf.GetZCoordinates())
            )
        elif isinstance(leaf, model.vtkStructuredGrid):
            grid, points = lib.Grid(leaf.GetExtent()), leaf.GetPoints()
            arrays.append(points and points.GetData())
            described.append(
                (b"Points", points.GetNumberOfPoints() if points else 0, 3, lib.POINTS)
            )
        elif isinstance(leaf, model.vtkDataSet) and leaf.GetNumberOfPoints() == 0:
            return lib.Grid((0, -1))
        else:
            return lib.Grid(other_type=leaf.GetClassName().encode())

        for role, data in enumerate((leaf.GetPointData(), leaf.GetCellData())):
            for i in range(data.GetNumberOfArrays()):
                if (array := data.GetArray(i)) is not None and (
                    name := array.GetName()
                ) is not None:
                    arrays.append(array)
                    shape = array.GetNumberOfTuples(), array.GetNumberOfComponents()
                    attribute = data.IsArrayAnAttribute(i) + 1
                    attribute += lib.ALSO_VECTORS * (array is data.GetVectors())
                    described.append((_call.encode(name), *shape, role, attribute))
        if leaf.GetFieldData().HasArray(lib.GLOBE_ARRAY):
            arrays.append(None)
            described.append((lib.GLOBE_ARRAY.encode(), 1, 1, lib.FIELD_DATA))
        grid.arrays, grid.array_count = (lib.Array * len(arrays))(*described), len(arrays)
        grid.path, grid.depth = (ctypes.c_int32 * len(path))(*path), len(path)
        return grid

    def load(self, grid: int, number: int, array: lib.Array) -> None:
        source = self._arrays[grid][number]
        own_type = source.GetDataType()
        as_bytes = own_type == core.VTK_BIT or array.name == b"vtkGhostType"
        data_type = core.VTK_UNSIGNED_CHAR if as_bytes else own_type
        is_plain = data_type == own_type and source.HasStandardMemoryLayout()
        if not is_plain:
            self._copies.append(core.vtkDataArray.CreateDataArray(data_type))
            self._copies[-1].DeepCopy(source)
            source = self._copies[-1]
        array.type = lib.TYPES[f"{_KINDS.get(data_type, 'i')}{source.GetDataTypeSize()}"]
        array.data = ctypes.addressof(ctypes.c_char.from_buffer(source))
        if is_plain and self.last_change:
            versions.identify(source, array, self.last_change)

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
