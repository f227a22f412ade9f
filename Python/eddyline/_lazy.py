"""Runs a filter on dask's arrays, when its results are asked for.

A task takes one chunk of the batch. For a local filter it takes one in space too, with a halo as
deep as the stencils reach. Each task gives a Results, from which later tasks pick the arrays.
"""

from __future__ import annotations

import copy
import itertools
import math
import uuid
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.array.overlap import ensure_minimum_chunksize, overlap

from . import _batch
from . import _library as lib
from ._arrays import is_lazy
from ._call import Error, RunWarning, describe
from ._grid import Grid
from ._input import GridInput
from ._job import Job
from ._results import Gridded, Results, Surface, Table, names_on_grid

_CORNER = 4  # Samples along an axis that are enough for any filter to take it as not flat.


def run(job: Job, grid: Grid, series: _batch.Series | None) -> Results:
    if job.ranks:
        raise Error("comm is given, but the arrays are dask's. Compute them, or leave comm out.")
    job = job._replace(progress=None)
    if job.given.get("bin_by") and not job.given.get("bin_range"):
        raise Error(
            "With dask's arrays, the bins cannot span values not yet computed. Give BinRange."
        )
    model = _model_of(job._replace(time=series.steps.now) if series else job, grid)
    axes = grid.axes.replace("c", "")
    if series:
        series.steps.keep_all()
        task = dask.delayed(partial(_computed, job, grid, series), name=_new_name(), pure=False)()
        parts = da.from_delayed(task, (1,) * len(axes), object)
        chunks: dict[str, tuple[int, ...]] = {axis: (grid._size[axis],) for axis in axes}
    else:
        job, chunks, halos = _cut(job, grid, model)
        parts = _parts_of(job, grid, chunks, halos)
    return _picked(model, grid, parts, chunks)


def _new_name() -> str:
    return f"eddyline-{uuid.uuid4().hex}"


def _computed(job: Job, grid: Grid, series: _batch.Series | None = None) -> Results:
    with job.described.speaking_of_keywords():
        results = _batch.run(job, grid, series)
    for warning in results._warnings:
        warnings.warn(job.described.with_keywords(warning), RunWarning, stacklevel=1)
    return results


def _within(grid: Grid, box: Mapping[str, range]) -> Grid:
    """The geometry and the batch's labels of a part. A uniform one may reach beyond the grid."""
    spans = {axis: slice(span.start, span.stop) for axis, span in box.items()}
    whole = slice(None)
    labels = {axis: (axis, range(grid._size[axis])) for axis in grid._batch}
    lines = grid.coordinates and [x[spans.get(a, whole)] for a, x in zip("xyz", grid.coordinates)]
    return grid._with(
        arrays={},
        coordinates=lines,
        points=None if grid.points is None else grid.points[tuple(spans[a] for a in grid._space)],
        _start=tuple(box[axis].start if axis in box else 0 for axis in "xyz"),
        _size={**grid._size, **{axis: len(span) for axis, span in box.items()}},
        _entries={
            axis: (name, values[spans.get(axis, whole)])
            for axis, (name, values) in {**labels, **grid._entries}.items()
        },
        _times=grid._times[spans.get("t", whole)],
    )


def _stand_in(job: Job, grid: Grid, most: float) -> Grid:
    """One entry of the batch, with at most so many samples along an axis, and constant arrays."""
    counts = {a: min(grid._size[a], most if a in "xyz" else 1) for a in grid.axes if a != "c"}
    small = _within(grid, {axis: range(int(count)) for axis, count in counts.items()})
    for name, array in grid.arrays.items():
        sizes = grid._sizes_of(name).items()
        shape = [n - grid._size.get(axis, 0) + small._size.get(axis, 0) for axis, n in sizes]
        is_mask = name in job.given.get("mask_array", ())
        small.arrays[name] = np.broadcast_to(np.array(is_mask, array.dtype), shape)
    return small


def _model_of(job: Job, grid: Grid) -> Results:
    """Results with the right names and types, and for a new grid the right geometry."""
    is_new_grid = describe(job.call()).product == lib.NEW_GRID
    job = job.changed(device=["CPU"], **({} if is_new_grid else {"periodic": [0, 0, 0]}))
    return _batch.run(job, _stand_in(job, grid, math.inf if is_new_grid else _CORNER))


def _cut(
    job: Job, grid: Grid, model: Results
) -> tuple[Job, dict[str, tuple[int, ...]], dict[str, tuple[int, bool]]]:
    """The job for one task; the chunks; and for each cut axis the halo's depth, and if it wraps."""
    chunks: dict[str, tuple[int, ...]] = {a: (grid._size[a],) for a in grid.axes if a != "c"}
    for name, array in reversed(grid.arrays.items()):
        if is_lazy(array):
            chunks.update(
                {a: own for a, own in zip(grid._sizes_of(name), array.chunks) if a != "c"}
            )
    cut = [axis for axis in grid._space if len(chunks[axis]) > 1]
    halos = {}
    if cut and job.is_local and grid.points is None and not grid._face_axes():
        whole = _stand_in(job, grid, math.inf)._select(dict.fromkeys(grid._batch, 0))
        system = GridInput(whole, job).run(shape_only=True)._parsed_report()["coordinates"]
        periodic = list(job.value_of("periodic"))
        # Elsewhere, the place of a sample beyond a periodic face would change bits.
        may_wrap = system == "Cartesian" and not grid.coordinates
        may_wrap &= not job.value_of("periodic_ends_coincide")[0]
        for n, axis in enumerate("xyz"):
            depth = max(model._parsed_report()["reach"][n], 2)
            may_circle = axis == "x" and system == "Longitude Latitude"
            if (
                axis in cut
                and 2 * depth < grid._size[axis]
                and not may_circle
                and (may_wrap or not periodic[n])
            ):
                halos[axis], periodic[n] = (depth, bool(periodic[n])), 0
        job = job.changed(periodic=periodic, coordinates=[system])
    for axis in grid._space:
        is_cut = axis in halos
        chunks[axis] = (
            ensure_minimum_chunksize(halos[axis][0], chunks[axis])
            if is_cut
            else (grid._size[axis],)
        )
    return job, chunks, halos


def _parts_of(
    job: Job, grid: Grid, chunks: dict[str, tuple[int, ...]], halos: dict[str, tuple[int, bool]]
) -> Any:
    """A dask array with a Results for each chunk."""
    arguments: list[Any] = []
    for axis, own in chunks.items():
        arguments += [da.arange(len(own), chunks=1), axis]
    named = {name: "".join(grid._sizes_of(name)) for name in grid.arrays}
    for name, axes in named.items():
        wanted = [chunks[axis] if len(chunks.get(axis, ())) > 1 else -1 for axis in axes]
        array = da.asanyarray(grid.arrays[name]).rechunk(tuple(wanted))
        if halos:
            depths = {axes.index(axis): depth for axis, (depth, _) in halos.items()}
            ends = {
                axes.index(a): "periodic" if wraps else "none" for a, (_, wraps) in halos.items()
            }
            array = overlap(array, depths, ends, allow_rechunk=False)
        arguments += [array, axes]
    task = partial(_run_chunk, job, grid._with(arrays={}, _named_axes=named), chunks, halos)
    return da.blockwise(
        task,
        "".join(chunks),
        *arguments,
        name=_new_name(),
        adjust_chunks=dict.fromkeys(chunks, 1),
        align_arrays=False,
        concatenate=True,
        meta=np.empty((0,) * len(chunks), object),
    )


def _run_chunk(
    job: Job,
    grid: Grid,
    chunks: dict[str, tuple[int, ...]],
    halos: dict[str, tuple[int, bool]],
    *blocks: Any,
) -> Results:
    """The blocks are the chunk's number along each axis, and then its arrays."""
    box, kept = {}, {}
    for (axis, own), (number,) in zip(chunks.items(), blocks):
        first, (depth, wraps) = sum(own[:number]), halos.get(axis, (0, False))
        below = depth if wraps or number > 0 else 0
        above = depth if wraps or number < len(own) - 1 else 0
        box[axis] = range(first - below, first + own[number] + above)
        kept[axis] = slice(below, below + own[number])
    part = _within(grid, box)
    for name, block in zip(grid._named_axes, blocks[len(chunks) :]):
        # The order of the axes in memory decides that of sums, which must not depend on chunks.
        part.arrays[name] = (
            np.require(block, requirements="C") if isinstance(block, np.ndarray) else block
        )
    results = _computed(job, part)
    for name in results if halos else ():
        assert results._grid
        axes = results._grid._axes_of(results[name])
        results[name] = results[name][tuple(kept.get(axis, slice(None)) for axis in axes)]
    return results


def _pick(name: str, results: Results) -> Any:
    return results[name]


def _pick_of_entries(name: str | None, shape: Any, results: Any) -> Any:
    return np.reshape(results.fields[name] if name else results.isovalue, shape)


def _picked(model: Results, grid: Grid, parts: Any, chunks: dict[str, tuple[int, ...]]) -> Results:
    """Results like the model, whose arrays come from the parts."""
    whole, index = copy.copy(model), "".join(chunks)
    if model._grid is not None:
        batch = {axis: grid._size[axis] for axis in grid._batch}
        place = (
            model._grid._with(_size={**model._grid._size, **batch})
            if isinstance(model, Gridded)
            else grid
        )
        whole._grid = place._with(arrays={}, axes=model._grid.axes, _named_axes={})
        whole._grid._entries, whole._grid._times = grid._entries, grid._times
    for name in names_on_grid(model):
        assert whole._grid
        axes, size = whole._grid._axes_of(model[name]), whole._grid._size
        whole[name] = da.blockwise(
            partial(_pick, name),
            axes,
            parts,
            index,
            name=_new_name(),
            new_axes={"c": model[name].shape[axes.index("c")]} if "c" in axes else {},
            adjust_chunks={a: own if len(own) > 1 else size[a] for a, own in chunks.items()},
            meta=np.empty((0,) * len(axes), model[name].dtype),
        )
    if isinstance(whole, (Surface, Table)):
        _pick_rows(
            whole, parts.to_delayed(optimize_graph=False).ravel(), [chunks[a] for a in grid._batch]
        )
    return whole


def _pick_rows(whole: Surface | Table, parts: Any, batch: list[tuple[int, ...]]) -> None:
    """Replaces the model's rows by dask's arrays, whose length is not yet known."""
    joined = dask.delayed(_batch.join_rows)(list(parts))

    def rows(task: Any, like: Any) -> Any:
        return da.from_delayed(task, (math.nan, *like.shape[1:]), like.dtype)

    for name in whole.keys() - names_on_grid(whole):
        whole[name] = rows(joined[name], whole[name])
    if isinstance(whole, Surface):
        whole.points, whole.cells = (
            rows(joined.points, whole.points),
            rows(joined.cells, whole.cells),
        )

    def of_entries(name: str | None, chunks: list[tuple[int, ...]]) -> Any:
        blocks = np.empty([len(own) for own in chunks], object)
        for at, part, shape in zip(np.ndindex(blocks.shape), parts, itertools.product(*chunks)):
            task = dask.delayed(_pick_of_entries)(name, shape, part)
            blocks[at] = da.from_delayed(task, shape, float)
        return da.block(blocks.tolist())

    whole.isovalue = of_entries(None, batch)
    if isinstance(whole, Surface):
        whole.fields = {name: of_entries(name, [*batch, (3,)]) for name in whole.fields}
