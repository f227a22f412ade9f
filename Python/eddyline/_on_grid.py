"""Runs a filter on a Grid or a series of them: with units, with a batch, and lazily for dask."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Mapping
from typing import Any

from . import _batch
from ._arrays import is_lazy
from ._call import Error
from ._grid import Grid, bare
from ._job import Job
from ._results import Results
from ._steps import Steps


def run(
    job: Job, grid: Grid, steps: Steps | None = None, grid_of: Callable[[Any], Grid] | None = None
) -> Results:
    """With `steps`, `grid` is the present one, and `grid_of` makes a Grid of each step's data."""
    grid = grid._as_now()
    face_axes = grid._face_axes() if len(grid.arrays) > 1 else {}
    has_units = any(grid._length_units) or any(bare(x) is not x for x in grid.arrays.values())
    if job.described.cleans or face_axes or has_units:  # Else the engine's own guess will do.
        job = job.with_guess(grid._guess())
    if face_axes:
        _check_faces(job, grid, face_axes)
    if grid._faces and job.takes_velocity:
        job = job.with_defaults(**{f"{axis}_faces": x for axis, x in grid._faces.items()})
    conversion = None
    if has_units:
        from ._units import Conversion

        conversion = Conversion(job, grid)
        job, grid = conversion.job, conversion.convert(grid)

    series, lazy = None, any(map(is_lazy, grid.arrays.values()))
    if steps and grid_of:
        series = _batch.Series(steps, _Pairs(grid_of, conversion))
    elif "t" in grid.axes and job.takes_series:
        series = _series_along_time(job, grid)
        grid = grid._with(_times=())._select({"t": 0})
    if lazy:
        from . import _lazy

        results = _lazy.run(job, grid, series)
    else:
        results = _batch.run(job, grid, series)
    if conversion:
        conversion.finish(results)
    return results


def _check_faces(job: Job, grid: Grid, face_axes: dict[str, str]) -> None:
    """The engine takes an array with one more entry only as a component along that axis."""
    names = job.main_names(grid.arrays)
    flat = next((axis for axis in "zyx" if grid._size[axis] == 1), "z")
    own = dict(zip(names, "xyz".replace(flat, "") if len(names) == 2 else "xyz"))
    for name in dict.fromkeys([*names, *job.all_names()]):
        if name in face_axes and not (job.takes_velocity and own.get(name) == face_axes[name]):
            raise Error(
                f"'{name}' has one more entry along {face_axes[name]} than the other arrays, so "
                f"they are not on one grid. Only a velocity's {face_axes[name]} component may."
            )


class _Pairs:
    """Series.take for (time, data) pairs."""

    def __init__(self, grid_of: Callable[[Any], Grid], conversion: Any) -> None:
        self._grid_of, self._conversion = grid_of, conversion

    def __call__(self, data: Any, entry: Mapping[str, int]) -> Grid:
        grid = self._grid_of(data)
        plain = {name: bare(array) for name, array in grid.arrays.items()}
        grid = self._conversion.convert(grid) if self._conversion else grid._with(arrays=plain)
        if set(grid._batch) != set(entry):
            raise Error("The steps have different batch dimensions. Give all the same.")
        return _batch.in_memory(grid._as_now()._select(entry))


class _AlongTime:
    """Series.take for the entries along t. A chunk of dask's is computed once for all its steps."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._starts = list(range(grid._size["t"] + 1))
        for name, array in grid.arrays.items():
            if is_lazy(array) and "t" in (axes := list(grid._sizes_of(name))):
                self._starts = [0, *itertools.accumulate(array.chunks[axes.index("t")])]
        self._held: tuple[Any, Grid] = None, grid

    def __call__(self, step: int, entry: Mapping[str, int]) -> Grid:
        number = bisect.bisect_right(self._starts, step) - 1
        first, end = self._starts[number : number + 2]
        key, chunk = self._held
        if key != (number, entry):
            self._held = None, (chunk := self._grid._select(entry))
            arrays = {
                name: array[
                    tuple(
                        slice(first, end) if a == "t" else slice(None)
                        for a in chunk._sizes_of(name)
                    )
                ]
                for name, array in chunk.arrays.items()
            }
            chunk = _batch.in_memory(chunk._with(arrays=arrays))
            self._held = (number, entry), chunk
        return chunk._select({"t": step - first})


def _series_along_time(job: Job, grid: Grid) -> _batch.Series:
    if not grid._times:
        raise Error(
            "axes has a t, but a Grid has no times. Give the steps as (time, Grid) pairs, or for a "
            "batch use another letter."
        )
    steps = Steps(list(zip(grid._times, itertools.count())))
    if job.described.time == "start":
        steps.go_to(job.call(), job.time)
    return _batch.Series(steps, _AlongTime(grid))
