"""xarray's objects, by the names, coordinates and attributes of their dimensions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import xarray

from .. import _on_grid
from .._grid import Grid
from .._job import Job
from .._results import Results, Surface, Table
from .._steps import Steps
from .grid import grid_of
from .labels import labelled
from .layout import Layout


def _layout_of(job: Job, data: Any, components: Sequence[Any] = ()) -> Layout:
    if not isinstance(data, (xarray.Dataset, xarray.DataArray)):
        raise TypeError(f"The data is a {type(data).__name__}. Give one Dataset of it.")
    return Layout(job, data if isinstance(data, xarray.Dataset) else [data, *components])


def _grid_of(job: Job, data: Any) -> Grid:
    return grid_of(_layout_of(job, data), True)[1]


def run(job: Job, data: Any, components: Sequence[Any], steps: Steps | None) -> tuple[Any, Results]:
    """Returns what the caller gets, and the results that it was made from."""
    layout = _layout_of(job, data, components)
    results = _on_grid.run(
        *grid_of(layout, steps is not None), steps, partial(_grid_of, job._replace(progress=None))
    )
    is_rows = isinstance(results, (Surface, Table))
    return results if is_rows else labelled(layout, results, data), results
