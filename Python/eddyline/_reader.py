"""EddylineReader, for arrays: the work behind read() and read_series()."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from typing import Any, Union

import numpy as np

from . import _call
from . import _library as lib
from ._arrays import view_of
from ._call import Error, RunWarning
from ._grid import Grid
from ._job import shared_engine
from ._keywords import Description

Path = Union[str, "os.PathLike[str]"]
_DUPLICATE, _HIDDEN_POINT, _HIDDEN_CELL = 1, 2, 32
_OF_XARRAY = ".nc", ".nc4", ".cdf", ".grib", ".grib2", ".zarr"


def _grid_of(output: _call.Output) -> Grid:
    """Cell arrays lie on the grid of the cells' centres."""
    output.warnings += [
        f"The array '{_call.decode(result.name)}' holds texts, and is left out."
        for result in output.results
        if result.kind == lib.TEXTS and result.role != lib.FIELD_DATA
    ]
    numeric = {n: result for n, result in enumerate(output.results) if result.kind != lib.TEXTS}
    roles = {result.role for result in numeric.values()}
    cells = lib.POINT_DATA not in roles
    if not cells and lib.CELL_DATA in roles:
        output.warnings.append("The cell arrays are left out. For them, set point_array_status=[].")
    first, last = np.reshape(output.grid.extent, (3, 2)).T
    halves = cells * (last > first)
    arrays, lines = {}, []
    for number, result in numeric.items():
        if result.role == (lib.CELL_DATA if cells else lib.POINT_DATA):
            shape = [*(last - first + 1 - halves)[::-1].tolist(), result.components]
            values = view_of(output, number, shape[: 3 + (result.components > 1)])
            if cells and result.name == b"vtkGhostType":
                values = values & _DUPLICATE | (values & _HIDDEN_CELL) // (
                    _HIDDEN_CELL // _HIDDEN_POINT
                )
            arrays[_call.decode(result.name)] = values
        elif result.role >= lib.X_COORDINATES:
            x = view_of(output, number, [result.tuples]).astype(float)
            lines.append((x[1:] + x[:-1]) / 2 if cells and len(x) > 1 else x)
    if lines:
        return Grid(arrays, "zyxc", coordinates=lines)
    direction, spacing = np.reshape(output.grid.direction, (3, 3)), list(output.grid.spacing)
    origin = output.grid.origin + direction @ ((first + halves / 2) * spacing)
    return Grid(arrays, "zyxc", spacing=spacing, origin=origin, direction=direction)


def steps(
    described: Description, file_names: Any, step: int | None = None, **keywords: Any
) -> Iterator[tuple[float, Grid]]:
    """Each time with its grid, or only those of the `step` with that number."""
    names = [file_names] if isinstance(file_names, (str, bytes, os.PathLike)) else file_names
    keywords["file_names"] = [os.fsdecode(name) for name in names]
    for name in keywords["file_names"]:
        if name.lower().rstrip("/").endswith(_OF_XARRAY):
            raise Error(
                f"'{name}' is in a format that xarray reads. Open it with xarray.open_dataset(), "
                "and give that to the filters."
            )
    if not isinstance(kind := keywords["data_type"], str):
        keywords["data_type"] = np.dtype(kind).name
        keywords["big_endian"] |= np.dtype(kind).byteorder == ">"
    shared_engine()  # It keeps the memory for the next call.
    given, engine = described.lists_of(keywords), _call.Engine()
    with described.speaking_of_keywords():
        files = _call.read(engine, described.make_call(given))
        times = files.times or [0.0]
        if (
            keywords["file_names"][0]
            .lower()
            .endswith((".vti", ".vtr", ".pvti", ".pvtr", ".pvd", ".vtk"))
        ):
            files.warnings += [
                f"{key} has no effect on a file that gives its own."
                for key in ("array_name", "origin", "spacing", "axes", "dimensions")
                if described.differs(key, given)
            ]
        if step is not None and not -len(times) <= step < len(times):
            raise Error(f"step is {step}, but there are {len(times)}. The first is step 0.")
        # The engine keeps the series, so a step need not hand over all the names again.
        call = described.make_call(
            {key: given[key] for key in given if described.keywords[key].type == "selection"}
        )
        for time in times if step is None else [times[step]]:
            output = _call.read(engine, call, time, files.grid.extent)
            grid = _grid_of(output)
            for warning in (*files.warnings, *output.warnings):
                warnings.warn(warning, RunWarning, stacklevel=3)
            files.warnings.clear()
            yield time, grid
