"""Makes a Grid of a layout."""

from __future__ import annotations

from typing import Any

from .._arrays import is_lazy
from .._call import Error
from .._grid import Grid, Measured, bare
from .._job import Job
from . import times
from .layout import Layout
from .place import geometry_of
from .roles import units_of


class _InFile:
    """A variable of a series, of which only the steps in use are loaded."""

    def __init__(self, variable: Any) -> None:
        self._variable, self.shape, self.dtype = variable, variable.shape, variable.dtype

    def __getitem__(self, index: Any) -> _InFile:
        return _InFile(self._variable[index])

    def __mul__(self, factor: float) -> Any:
        return self.read_now() * factor

    def read_now(self) -> Any:
        return self._variable.data


def grid_of(layout: Layout, in_series: bool) -> tuple[Job, Grid]:
    """`in_series` says that the data is that of a (time, data) pair."""
    job, known = layout.job, layout.lead.coordinates.variables
    for dimension in layout.space.values():
        if dimension in known and (kind := known[dimension].dtype).kind not in "iuf":
            raise Error(f"The coordinates of '{dimension}' are of type {kind}. Give it numbers.")
    batch = [key for letter, key in layout.dimensions.items() if letter not in "xyzc"]
    if (
        batch
        and "t" not in layout.dimensions
        and job.described.time == "series"
        and job.takes_series
        and not in_series
    ):
        raise Error(
            f"over_time is set, but none of the dimensions {batch} is known as the time. Rename it "
            "to time, or set its attribute axis to T."
        )
    is_series = "t" in layout.dimensions and job.takes_series
    arrays = {}
    for name, (variable, _) in layout.arrays.items():
        stays = is_series and not variable._in_memory and not is_lazy(variable._data)
        values, units = _InFile(variable) if stays else bare(variable.data), units_of(variable)
        arrays[name] = Measured(values, units) if units else values

    grid = object.__new__(Grid)
    grid._named_axes = {name: axes for name, (_, axes) in layout.arrays.items()}
    geometry = geometry_of(layout.positions, layout.space, layout.sizes, job.ranks is not None)
    Grid.__init__(grid, arrays, layout.axes, **geometry)
    grid._faces = layout.faces
    grid._entries = {
        letter: (str(key), known[key].values if key in known else range(layout.sizes[key]))
        for letter, key in layout.dimensions.items()
        if letter not in "xyzc"
    }
    if is_series or job.described.time == "start" or "time" in job.words() or "t" not in grid.axes:
        job = _with_times(job, layout, grid)
    if grid.points is not None and job.takes_velocity and not job.ranks:
        is_staggered = job.value_of("staggering") != ["None"] or grid._face_axes()
        is_along_lines = is_staggered or job.value_of("along_grid_lines")[0]
        if is_along_lines and not any(job.value_of("periodic")):
            # An ocean model's northern fold is a seam at which the lines turn around.
            job = job.with_defaults(join_patches=[False])
    return job, grid


def _with_times(job: Job, layout: Layout, grid: Grid) -> Job:
    """Gives the grid the times of its entries along t, or the job the time of a selection."""
    known, dimension = layout.lead.coordinates, layout.dimensions.get("t")
    wanted = () if dimension is None else (dimension,)
    names = [key for key, role in known.roles.items() if role.axis == "t"]
    names = [key for key in names if known.variables[key].dims == wanted]
    if not names or not job.described.time:
        grid._times = [float(n) for n in range(layout.sizes.get(dimension, 0))]
        return job
    variable = known.variables[dimension if dimension in names else names[0]]
    job = job._replace(in_seconds=job.in_seconds or times.is_in_seconds(variable))
    if dimension is not None:
        grid._times = times.seconds_of(variable)
    elif job.time is None:
        job = job._replace(time=times.seconds_of(variable)[0])
    return job
