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

Results = dict[str, Any]


class Surface(Results):
    """An isosurface, as a mapping from names to the values at its points.

    `points` has a row of x, y, z for each. `cells` has a row of point numbers for each triangle,
    or on a plane for each line. `isovalue` is the one that was used, or NaN for several.
    """

    points: Any
    cells: Any
    isovalue: float


class Table(Results):
    """A mapping from the names of columns to their rows. `isovalue` is the one that was used.

    If labels are wanted, "Vortex Id" has one for each sample of the input.
    """

    isovalue: float


class Gridded(Results):
    """Results with a grid of their own, and the input's axes. An averaged axis has one entry.

    `coordinates` has a NumPy array for each of x, y, z; or for a curvilinear or turned grid,
    `points` has the positions, with their components last. The other of the two is None.
    """

    coordinates: Any = None
    points: Any = None


def _point_to(array: lib.Array, values: Any, axes: str) -> Any:
    """Returns the strides, which have to outlive the call."""
    steps = dict(zip(axes, values.strides))
    array.strides = strides = (ctypes.c_int64 * 4)(*(steps.get(axis, 0) for axis in "xyzc"))
    array.data, array.type = values.ctypes.data, lib.TYPES[values.dtype.str[1:]]
    return strides


class GridInput:
    """A Grid as it is now. `like` is an array of another step, on whose device it has to be."""

    def __init__(self, data: Grid, like: Source | None = None) -> None:
        self._data, self.sources = data, data._sources()
        self._size = size = data._size_of(self.sources)
        self._loaded: list[tuple[Source, Any, Any]] = []
        if like and like.gpu != self.sources[0].gpu:
            raise Error("The steps are on different devices. Put all arrays on the same one.")
        arrays = (lib.Array * (len(self.sources) + (data.points is not None)))()
        for array, source in zip(arrays, self.sources):
            array.name, array.tuples = _call.encode(source.name), math.prod(size.values())
            array.components = source.values.size // array.tuples
        if data.points is not None:
            arrays[-1] = lib.Array(b"points", math.prod(size.values()), 3, lib.POINTS)
            _point_to(arrays[-1], data.points, data._space + "c")
            fixed, version = data._fixed_points
            if fixed is data.points:
                arrays[-1].identity, arrays[-1].version = arrays[-1].data, version
        extent = tuple(end for axis in "xyz" for end in (0, size[axis] - 1))
        grid = lib.Grid(extent, data.origin, data.spacing, data.direction, 1, len(arrays), arrays)
        grid.set_coordinates(data.coordinates or ())
        self.grids = (lib.Grid * 1)(grid)

    def load(self, _grid: int, number: int, array: lib.Array) -> None:
        source = self.sources[number]
        values = source.readable()
        self._loaded.append((source, values, _point_to(array, values, self._data._axes_of(source))))

    def run(
        self, engine: _call.Engine, call: lib.Call, series: _call.Series | None
    ) -> tuple[Results, _call.Output]:
        if (gpu := self.sources[0].gpu) is not None:
            call.on_gpu, call.gpu, call.stream = 1, gpu, DEFAULT_STREAM
        output = _call.run(engine, call, self, series=series)
        like = self._loaded[0][0] if self._loaded else self.sources[0]
        roles = {result.role for result in output.results}
        if lib.TRIANGLES in roles:
            return _surface_of(output, like, is_plane=1 in self._size.values()), output
        results = (Table if lib.COLUMN in roles else Results)()
        size = self._size
        if output.results and output.results[0].grid < 0 and lib.COLUMN not in roles:
            size = dict(zip("xyz", (last + 1 for last in output.grid.extent[1::2])))
            results = self._placed(output, size)
        for number, result in enumerate(output.results):
            if result.role == lib.POINT_DATA:
                values = self._on_grid(output, number, size, self._data.axes)
                results[_call.decode(result.name)] = like.same_kind(values)
            elif result.role == lib.COLUMN:
                results[_call.decode(result.name)] = like.same_kind(_rows_of(output, number))
            elif result.role == lib.FIELD_DATA and isinstance(results, Table):
                results.isovalue = float(view_of(output, number, ()))
        return results, output

    def _on_grid(self, output: _call.Output, number: int, size: dict[str, int], axes: str) -> Any:
        result = output.results[number]
        axes = axes + "c" * ("c" not in axes) if result.components > 1 else self._data._space
        shape = [size.get(axis, result.components) for axis in axes]
        strides = tuple(result.strides["xyzc".index(axis)] for axis in axes)
        return view_of(output, number, shape, strides)

    def _placed(self, output: _call.Output, size: dict[str, int]) -> Gridded:
        results, grid, space = Gridded(), output.grid, self._data._space
        if output.results[0].role == lib.POINTS:
            results.points = self._on_grid(output, 0, size, space)
        elif output.results[0].role == lib.X_COORDINATES:
            results.coordinates = [_rows_of(output, number) for number in range(3)]
        else:
            lines = [np.arange(size[axis]) * step for axis, step in zip("xyz", grid.spacing)]
            direction = np.reshape(grid.direction, (3, 3))
            if (direction == np.eye(3)).all():
                results.coordinates = [x + first for x, first in zip(lines, grid.origin)]
            else:
                along = dict(zip(space, np.ix_(*(lines["xyz".index(axis)] for axis in space))))
                ways = (along[axis][..., None] * direction[:, "xyz".index(axis)] for axis in space)
                results.points = sum(ways, np.array(grid.origin))
        return results


def _rows_of(output: _call.Output, number: int) -> Any:
    result = output.results[number]
    return view_of(
        output, number, (result.tuples, result.components)[: 1 + (result.components > 1)]
    )


def _surface_of(output: _call.Output, like: Source, is_plane: bool) -> Surface:
    surface = Surface()
    cells, corners = (lib.LINES, 2) if is_plane else (lib.TRIANGLES, 3)
    for number, result in enumerate(output.results):
        if result.role == lib.FIELD_DATA:
            surface.isovalue = (
                float(view_of(output, number, ())) if result.tuples == 1 else math.nan
            )
        elif result.role == lib.POINTS:
            surface.points = like.same_kind(_rows_of(output, number))
        elif result.role == lib.POINT_DATA:
            surface[_call.decode(result.name)] = like.same_kind(_rows_of(output, number))
        elif result.role == cells:
            surface.cells = like.same_kind(
                view_of(output, number, (result.tuples // corners, corners))
            )
    return surface
