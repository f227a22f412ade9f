"""Takes a Grid to the engine, and its results back as arrays of the same library."""

from __future__ import annotations

import ctypes
import math
from typing import Any

import numpy as np

from . import _call
from . import _library as lib
from ._arrays import DEFAULT_STREAM, Source, view_of
from ._call import Error
from ._grid import Grid
from ._job import Job
from ._results import Gridded, Results, Surface, Table


def stack_axis_of(grid: Grid) -> str | None:
    """The flat axis along which the engine could take a batch of such grids in one run."""
    flat = [axis for axis in "zyx" if grid._size[axis] == 1]
    return flat[0] if flat and grid.points is None else None


def _with_whole_batch(values: Any, sizes: dict[str, int], batch: dict[str, int]) -> Any:
    """A view that has all of the batch's dimensions first, and then the other axes."""
    order = sorted(sizes, key=lambda axis: [*batch, axis].index(axis))
    values = values.transpose([list(sizes).index(axis) for axis in order])
    values = values[tuple(slice(None) if axis in sizes else None for axis in batch)]
    return np.broadcast_to(values, (*batch.values(), *values.shape[len(batch) :]))


def batch_is_one_row(grid: Grid) -> bool:
    """Whether one stride leads through all entries of the batch, in each array."""
    batch = {axis: grid._size[axis] for axis in grid._batch}
    for source in grid._sources() if len(batch) > 1 else ():
        whole = _with_whole_batch(source.values, grid._sizes_of(source.name), batch)
        steps = [(n, stride) for n, stride in zip(batch.values(), whole.strides) if n > 1]
        if any(outer != n * inner for (_, outer), (n, inner) in zip(steps, steps[1:])):
            return False
    return True


def _point_to(array: lib.Array, values: Any, steps: dict[str, int]) -> Any:
    """Returns the strides, which have to outlive the call."""
    array.strides = strides = (ctypes.c_int64 * 4)(*[steps.get(axis, 0) for axis in "xyzc"])
    array.data = values.__array_interface__["data"][0]
    array.type = lib.TYPES[values.dtype.str[1:]]
    return strides


class GridInput:
    """A Grid as it is now. A batch has to be one row, and goes as a stack of planes.

    `like` is an array of another step, on whose device the grid has to be.
    """

    def __init__(self, data: Grid, job: Job, like: Source | None = None) -> None:
        self._data, self._job, self.sources = data, job, data._sources()
        self._loaded: list[tuple[Source, Any, Any]] = []
        if like and like.gpu != self.sources[0].gpu:
            raise Error("The steps are on different devices. Put all arrays on the same one.")
        self._batch = {axis: data._size[axis] for axis in data._batch}
        self._stack = stack_axis_of(data) if self._batch else None
        entries = math.prod(self._batch.values())
        size = {axis: entries if axis == self._stack else data._size[axis] for axis in "xyz"}

        self._sizes = [data._sizes_of(source.name) for source in self.sources]
        arrays = [
            lib.Array(
                _call.encode(source.name),
                entries * math.prod([own[axis] for axis in data._space]),
                own.get("c", 1),
            )
            for source, own in zip(self.sources, self._sizes)
        ]
        if data.points is not None:
            arrays.append(lib.Array(b"points", math.prod(size.values()), 3, lib.POINTS))
            _point_to(arrays[-1], data.points, dict(zip(data._space + "c", data.points.strides)))
            fixed, version = data._fixed_points
            if fixed is data.points:
                arrays[-1].identity, arrays[-1].version = arrays[-1].data, version
            if job.value_of("coordinates") == [lib.GLOBE_ARRAY]:
                arrays.append(lib.Array(lib.GLOBE_ARRAY.encode(), 1, 1, lib.FIELD_DATA))
        (x, y, z), count = data._start, len(arrays)
        extent = x, x + size["x"] - 1, y, y + size["y"] - 1, z, z + size["z"] - 1
        listed = (lib.Array * count)(*arrays)
        grid = lib.Grid(extent, data.origin, data.spacing, data.direction, 1, count, listed)
        if data.coordinates:
            grid.set_coordinates(
                line[0] + np.arange(entries) * (1 + abs(line[0])) if axis == self._stack else line
                for axis, line in zip("xyz", data.coordinates)
            )
        self.grids = (lib.Grid * 1)(grid)

    def load(self, _grid: int, number: int, array: lib.Array) -> None:
        source, sizes = self.sources[number], self._sizes[number]
        values, axes = source.readable(), list(sizes)
        if self._stack and len(self._batch) > 1:
            values = _with_whole_batch(values, sizes, self._batch)
            values = values.reshape(-1, *values.shape[len(self._batch) :])
            axes = [next(iter(self._batch)), *(axis for axis in axes if axis not in self._batch)]
        steps = dict(zip(axes, values.strides))
        if self._stack:
            steps[self._stack] = steps.get(next(iter(self._batch)), 0)
        self._loaded.append((source, values, _point_to(array, values, steps)))

    def run(self, series: _call.Series | None = None, shape_only: bool = False) -> Results:
        data, call = self._data, self._job.call()
        if (gpu := self.sources[0].gpu) is not None:
            call.on_gpu, call.gpu, call.stream = 1, gpu, DEFAULT_STREAM
        call.shape_only, call.stacked = (
            shape_only,
            "xyz".index(self._stack) + 1 if self._stack else 0,
        )
        output = self._job.run(call, self, series)
        like = self._loaded[0][0] if self._loaded else self.sources[0]
        axes = data.axes + "c" * ("c" not in data.axes)
        grid = data._with(arrays={}, axes=axes, _named_axes={})
        roles = {result.role for result in output.results}
        results: Results
        if lib.TRIANGLES in roles:
            results = _surface_of(output, like, is_plane=1 in [data._size[axis] for axis in "xyz"])
        elif lib.COLUMN in roles:
            results = _table_of(output, like)
        elif output.results and output.results[0].grid < 0:
            results, grid = _placed(output, grid)
            axes = grid.axes
        else:
            results = Results()
        names = {}
        for number, result in enumerate(output.results):
            if result.role == lib.POINT_DATA and not isinstance(results, Surface):
                name = _call.decode(result.name)
                results[name] = like.same_kind(_on_grid(output, number, grid, axes, self._stack))
                if result.component_names:
                    names[name] = result.component_names[: result.components]
        results._grid = None if isinstance(results, Surface) else grid
        results._component_names = names
        results._report, results._warnings = output.report, output.warnings
        return results


def _on_grid(output: _call.Output, number: int, grid: Grid, axes: str, stack: str | None) -> Any:
    result = output.results[number]
    steps = dict(zip("xyzc", result.strides))
    step = steps[stack or "x"]
    for axis in grid._batch[::-1]:
        steps[axis], step = step, step * grid._size[axis]
    axes = axes if result.components > 1 else axes.replace("c", "")
    shape = [grid._size.get(axis, result.components) for axis in axes]
    return view_of(output, number, shape, tuple([steps[axis] for axis in axes]))


def _placed(output: _call.Output, like: Grid) -> tuple[Gridded, Grid]:
    """Empty results with the output's own geometry, and that as a grid with the axes of `like`."""
    results, place, space = Gridded(), output.grid, like._space
    size = dict(zip("xyz", (last + 1 for last in place.extent[1::2])))
    grid = like._with(_size={**like._size, **size}, _faces={}, points=None, coordinates=None)
    if output.results[0].role == lib.POINTS:
        results.points = grid.points = _on_grid(output, 0, grid, space + "c", None)
    elif output.results[0].role == lib.X_COORDINATES:
        results.coordinates = [_rows_of(output, number) for number in range(3)]
        grid.coordinates = [x.tolist() for x in results.coordinates]
        results._axis_names = [_call.decode(result.name) for result in output.results[:3]]
        if lacking := "".join(axis for axis in "zyx" if size[axis] > 1 and axis not in space):
            grid.axes = grid.axes.replace(space[-1], space[-1] + lacking)
            grid._space += lacking
    else:
        grid.origin, grid.spacing = tuple(place.origin), tuple(place.spacing)
        grid.direction = tuple(place.direction)
        lines = [np.arange(size[axis]) * step for axis, step in zip("xyz", grid.spacing)]
        direction = np.reshape(grid.direction, (3, 3))
        if (direction == np.eye(3)).all():
            results.coordinates = [x + first for x, first in zip(lines, grid.origin)]
        else:
            along = dict(zip(space, np.ix_(*(lines["xyz".index(axis)] for axis in space))))
            ways = (along[axis][..., None] * direction[:, "xyz".index(axis)] for axis in space)
            results.points = sum(ways, np.array(grid.origin))
    return results, grid


def _rows_of(output: _call.Output, number: int) -> Any:
    result = output.results[number]
    return view_of(
        output, number, (result.tuples, result.components)[: 1 + (result.components > 1)]
    )


def _table_of(output: _call.Output, like: Source) -> Table:
    table = Table()
    for number, result in enumerate(output.results):
        if result.role == lib.COLUMN:
            table[_call.decode(result.name)] = like.same_kind(_rows_of(output, number))
        elif result.role == lib.FIELD_DATA:
            table.isovalue = float(view_of(output, number, ()))
        else:
            table._on_grid += (_call.decode(result.name),)
    return table


def _surface_of(output: _call.Output, like: Source, is_plane: bool) -> Surface:
    surface = Surface()
    surface.isovalue, sizes = math.nan, {result.role: result.tuples for result in output.results}
    cells, corners = (lib.LINES, 2) if is_plane and not sizes[lib.TRIANGLES] else (lib.TRIANGLES, 3)
    if lib.CELL_DATA in sizes:
        surface.on_cells = True
        corners = sizes[cells] // sizes[lib.CELL_DATA] if sizes[cells] else corners
    for number, result in enumerate(output.results):
        name = _call.decode(result.name)
        if result.role == lib.FIELD_DATA and surface.on_cells:
            surface.fields = {**surface.fields, name: view_of(output, number, (3,))}
        elif result.role == lib.FIELD_DATA and result.tuples == 1:
            surface.isovalue = float(view_of(output, number, ()))
        elif result.role == lib.POINTS:
            surface.points = like.same_kind(_rows_of(output, number))
        elif result.role in (lib.POINT_DATA, lib.CELL_DATA):
            surface[name] = like.same_kind(_rows_of(output, number))
        elif result.role == cells:
            surface.cells = like.same_kind(
                view_of(output, number, (result.tuples // corners, corners))
            )
    return surface
