"""Runs a filter on each entry of a batch, and joins the results."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._arrays import is_lazy, library_of
from ._call import Error
from ._grid import Grid
from ._input import GridInput, batch_is_one_row, stack_axis_of
from ._job import Job
from ._results import Results, Surface, Table, names_on_grid
from ._steps import Steps

# The keys of the report that add up over the entries.
_SUMS = ["blocks", "degenerate_samples", "dense_blocks", "downloaded_bytes", "halo_bytes"]
_SUMS += ["milliseconds", "samples", "uploaded_bytes", "valid_samples"]


class Series(NamedTuple):
    steps: Steps
    take: Callable[[Any, Mapping[str, int]], Grid]  # One entry of a step's data, in memory.


def in_memory(grid: Grid) -> Grid:
    """The grid with its arrays computed, or loaded from their files."""
    arrays = {key: x.read_now() if hasattr(x, "read_now") else x for key, x in grid.arrays.items()}
    if any(map(is_lazy, arrays.values())):
        import dask

        (arrays,) = dask.compute(arrays)
    return grid._with(arrays=arrays)


def run(job: Job, grid: Grid, series: Series | None = None) -> Results:
    """With a series, `grid` only tells the batch."""
    looped = grid._batch
    if job.ranks:
        job = _agreed(job, grid)
    elif looped and not series and stack_axis_of(grid) and job.is_local:
        is_timed = "t" in looped and grid._times and job.time is None and "time" in job.words()
        if not is_timed:
            looped = "" if batch_is_one_row(grid) else looped[:-1]
    if not looped:
        return _run_entry(job, grid, series, {})

    sizes = {axis: grid._size[axis] for axis in looped}
    entries = [dict(zip(looped, indices)) for indices in np.ndindex(*sizes.values())]
    if series and len(entries) > 1:
        series.steps.keep_all()
    parts = []
    for done, entry in enumerate(entries):
        own = job
        if job.progress:
            own = job._replace(progress=partial(_show_part, job.progress, done, len(entries)))
        if "t" in entry and grid._times and job.time is None:
            own = own._replace(time=grid._times[entry["t"]])
        parts.append(_run_entry(own, grid, series, entry))
        _label_rows(parts[-1], grid, entry)
    return _joined(parts, grid, sizes)


def _agreed(job: Job, grid: Grid) -> Job:
    """Collective. Checks that all ranks have the same batch, and gives each the others' faces."""
    assert job.ranks
    faces = {key: job.given.get(key, []) for key in ("x_faces", "y_faces", "z_faces")}
    everyone = job.ranks.agree(([grid._size[axis] for axis in grid._batch], faces))
    if any(batch != everyone[0][0] for batch, _ in everyone):
        raise Error("The ranks have batches of different sizes. Split the data only in space.")
    gathered = {key: [x for _, theirs in everyone for x in theirs[key]] for key in faces}
    return job.changed(**{key: values for key, values in gathered.items() if values})


def _show_part(progress: Callable[[float], Any], done: int, count: int, share: float) -> Any:
    return progress((done + share) / count)


def _run_entry(job: Job, grid: Grid, series: Series | None, entry: Mapping[str, int]) -> Results:
    if not series:
        return GridInput(grid._select(entry), job).run()
    steps, take = series
    job = job._replace(time=steps.now)
    first = GridInput(take(steps.present, entry), job)
    return first.run(steps.series(lambda step: GridInput(take(step, entry), job, first.sources[0])))


def _label_rows(results: Results, grid: Grid, entry: Mapping[str, int]) -> None:
    """Says which entry the rows of a surface or table are from. On a GPU it gives the indices."""
    if not isinstance(results, (Surface, Table)):
        return
    if isinstance(results, Surface):
        rows = (results["Normals"] if results.on_cells else results.points)[:, 0]
    else:
        rows = results["Centroid"][:, 0]
    for axis, index in entry.items():
        name, labels = grid._entries.get(axis, (axis, range(grid._size[axis])))
        if name in results:
            raise Error(f"The batch dimension '{name}' has the name of a result. Rename it.")
        if (library := library_of(rows)) is np:
            results[name] = np.repeat(np.asarray(labels[index : index + 1]), len(rows))
        else:
            results[name] = library.full_like(rows, index, dtype=library.int32)


def join_rows(parts: Sequence[Results]) -> Results:
    """A copy of the first part, with the rows of all if they are surfaces or tables."""
    whole = copy.copy(parts[0])

    def joined(arrays: list[Any]) -> Any:
        return library_of(arrays[0]).concatenate(arrays)

    for name in whole.keys() - names_on_grid(whole):
        whole[name] = joined([part[name] for part in parts])
    if isinstance(whole, Surface):
        surfaces = [part for part in parts if isinstance(part, Surface)]
        firsts = np.cumsum([0, *(len(part.points) for part in surfaces)]).tolist()
        whole.points = joined([part.points for part in surfaces])
        cells = [part.cells + first for part, first in zip(surfaces, firsts)]
        whole.cells = joined([rows for rows in cells if len(rows)] or cells)
    return whole


def _check_same_bins(parts: list[Results]) -> None:
    for part in parts[1:] if parts[0].coordinates else ():
        if not all(map(np.array_equal, part.coordinates, parts[0].coordinates)):
            raise Error("The entries of the batch have bins of different ranges. Give BinRange.")


def _joined(parts: list[Results], grid: Grid, sizes: dict[str, int]) -> Results:
    whole = join_rows(parts)
    if isinstance(whole, (Surface, Table)) and len(parts) > 1:
        whole.isovalue = np.reshape([vars(part)["isovalue"] for part in parts], [*sizes.values()])
    if isinstance(whole, Surface):
        whole.fields = {
            name: np.reshape([vars(part)["fields"][name] for part in parts], [*sizes.values(), 3])
            for name in whole.fields
        }
    whole._warnings = list(dict.fromkeys(text for part in parts for text in part._warnings))
    reports = [part._parsed_report() for part in parts]
    report = {**reports[0], **{key: sum(each[key] for each in reports) for key in _SUMS}}
    report["valid_share"] = report["valid_samples"] / max(report["samples"], 1)
    whole._report = json.dumps({**report, "warnings": whole._warnings})
    if whole._grid is None:
        return whole

    last = grid._space[-1]  # Bins and wavenumbers may add axes behind it.
    axes = grid.axes.replace(last, whole._grid._space[len(grid._space) - 1 :])
    whole._grid = whole._grid._with(axes=axes + "c" * ("c" not in axes))
    _check_same_bins(parts)
    for name in names_on_grid(whole):
        arrays, library = [part.pop(name) for part in parts], library_of(whole[name])
        values = library.stack(arrays) if len(arrays) > 1 else arrays[0][None]
        values = values.reshape((*sizes.values(), *values.shape[1:]))
        own = whole._grid._axes_of(values)
        whole[name] = library.moveaxis(
            values, tuple(range(len(sizes))), tuple(map(own.index, sizes))
        )
    return whole
