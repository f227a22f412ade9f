"""Takes a pandas DataFrame to the engine as a table, and its results back."""

from __future__ import annotations

import ctypes
import json
from typing import Any

import numpy as np

from . import _call
from . import _library as lib
from ._arrays import Source, view_of
from ._call import Error
from ._grid import Grid
from ._input import _rows_of, _surface_of, _table_of
from ._job import Job
from ._results import Gridded, Results
from ._steps import Steps


def _values_of(column: Any) -> Any:
    """Numbers as an array, and all else as a list of texts, in which the engine finds numbers."""
    if column.dtype.kind not in "biuf":
        lacks = column.isna().tolist()
        return [
            b"" if lacking else _call.encode(x if isinstance(x, bytes) else str(x))
            for x, lacking in zip(column.tolist(), lacks)
        ]
    if isinstance(column.dtype, np.dtype):
        return Source("", column.to_numpy()).readable()
    return column.to_numpy(float, na_value=np.nan)


class _Columns:
    """The columns of a DataFrame, and the levels of its index that have names."""

    def __init__(self, frame: Any) -> None:
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(levels) if levels else frame
        self._values = [_values_of(column) for _, column in frame.items()]
        arrays = (lib.Array * len(self._values))()
        for array, name, values in zip(arrays, frame.columns, self._values):
            name = " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
            array.name, array.tuples, array.components = _call.encode(name), len(values), 1
            array.role = lib.TEXT_COLUMN if isinstance(values, list) else lib.COLUMN
        self.grids = (lib.Grid * 1)(lib.Grid((0, -1), array_count=len(arrays), arrays=arrays))
        self._loaded: list[Any] = []

    def load(self, _grid: int, number: int, array: lib.Array) -> None:
        if isinstance(values := self._values[number], list):
            self._loaded.append((ctypes.c_char_p * len(values))(*values))
            array.data = ctypes.addressof(self._loaded[-1])
        else:
            self._loaded.append(np.ascontiguousarray(values))
            array.data, array.type = self._loaded[-1].ctypes.data, lib.TYPES[values.dtype.str[1:]]


def _add_grid(output: _call.Output, results: Results) -> None:
    """The arrays get the axes z, y, x, without those along which the grid is flat."""
    numbered = list(enumerate(output.results))
    lines = [_rows_of(output, n) for n, result in numbered if lib.POINTS < result.role < lib.COLUMN]
    space = "".join(axis for axis, x in zip("xyz", lines) if len(x) > 1)[::-1] or "x"
    shape = [len(lines["xyz".index(axis)]) for axis in space]
    arrays, names = {}, {}
    for number, result in numbered:
        if result.role == lib.POINT_DATA:
            name, count = _call.decode(result.name), result.components
            arrays[name] = view_of(output, number, shape + [count] * (count > 1))
            if result.component_names:
                names[name] = result.component_names[:count]
    results.update(arrays)
    results._grid = Grid(arrays, space + "c", coordinates=lines)._with(arrays={})
    results.coordinates, results._component_names = lines, names


def run(job: Job, frame: Any, steps: Steps | None) -> Results:
    columns = _Columns(frame)
    guess = _call.guess_velocity(columns.grids[0])
    if job.described.cleans:
        job = job.with_guess(guess)
    output = job.run(job.call(), columns, steps.series(_Columns) if steps else None)
    if not job.ranks and not json.loads(output.report)["samples"]:
        raise Error("The table has no rows with numbers. Give it some.")
    product, like = _call.describe(job.call()).product, Source("", np.zeros(0))
    results: Results
    if product == lib.SURFACE:
        results = _surface_of(output, like, is_plane=0 in output.grid.extent[1::2])
    else:
        results = _table_of(output, like) if product == lib.TABLE else Gridded()
        has_grid = any(result.role == lib.POINT_DATA for result in output.results)
        if has_grid and (product != lib.TABLE or job.value_of("compute_labels")[0]):
            _add_grid(output, results)
    results._velocity = job.new_velocity(guess) if job.described.cleans else []
    results._report, results._warnings = output.report, output.warnings
    return results
