"""EddylineReader, for arrays. Its keywords are the properties in Documentation/Reader.md."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Union

import numpy as np

from . import _call
from . import _library as lib
from ._arrays import view_of
from ._call import Error, RunWarning
from ._dispatch import make_call, shared_engine, speaking_of
from ._grid import Grid

Path = Union[str, "os.PathLike[str]"]
_DUPLICATE, _HIDDEN_POINT, _HIDDEN_CELL = 1, 2, 32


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
        return Grid(arrays, coordinates=lines)
    direction, spacing = np.reshape(output.grid.direction, (3, 3)), list(output.grid.spacing)
    origin = output.grid.origin + direction @ ((first + halves / 2) * spacing)
    return Grid(arrays, spacing=spacing, origin=origin, direction=direction)


def _steps(
    file_names: Any, keywords: dict[str, Any], only: int | None
) -> Iterator[tuple[float, Grid]]:
    names = [file_names] if isinstance(file_names, (str, bytes, os.PathLike)) else file_names
    keywords = {**keywords, "file_names": [os.fsdecode(name) for name in names]}
    if not isinstance(kind := keywords["data_type"], str):
        keywords["data_type"] = np.dtype(kind).name
        keywords["big_endian"] |= np.dtype(kind).byteorder == ">"
    shared_engine()  # It keeps the memory for the next call.
    call, engine = make_call("EddylineReader", keywords), _call.Engine()
    with speaking_of(keywords):
        files = _call.read(engine, call)
        times = files.times or [0.0]
        if keywords["file_names"][0].lower().endswith((".vti", ".vtr")):
            files.warnings += [
                f"{key} has no effect on a file that gives its own."
                for key in ("array_name", "origin", "spacing", "axes", "dimensions")
                if np.any(np.array(keywords[key]) != (read.__kwdefaults__ or {})[key])
            ]
        if only is not None and not -len(times) <= only < len(times):
            raise Error(f"step is {only}, but there are {len(times)}. The first is step 0.")
        # The engine keeps the series, so a step need not hand over all the names again.
        choice = {key: keywords[key] for key in ("point_array_status", "cell_array_status")}
        call = make_call("EddylineReader", choice)
        for time in times if only is None else [times[only]]:
            output = _call.read(engine, call, time, files.grid.extent)
            grid = _grid_of(output)
            for warning in (*files.warnings, *output.warnings):
                warnings.warn(warning, RunWarning, stacklevel=3)
            files.warnings.clear()
            yield time, grid


def read(
    file_names: Path | Sequence[Path],
    *,
    step: int = 0,
    point_array_status: Sequence[str] | None = None,
    cell_array_status: Sequence[str] | None = None,
    stack: int = 0,
    array_name: str = "",
    origin: float | Sequence[float] = 0,
    spacing: float | Sequence[float] = 1,
    axes: str = "",
    dimensions: int | Sequence[int] = 0,
    data_type: Any = "float64",
    components: int = 1,
    big_endian: bool = False,
    header_bytes: int = 0,
) -> Grid:
    """One step of .vti, .vtr, .npy or raw files, read with every core. Its axes are "zyxc"."""
    keywords = {**locals(), "prefetch": False}
    return next(_steps(keywords.pop("file_names"), keywords, keywords.pop("step")))[1]


def read_series(
    file_names: Sequence[Path], *, prefetch: bool = True, **keywords: Any
) -> Iterator[tuple[float, Grid]]:
    """Each time with its grid. It takes the keywords of read(), but for `step`."""
    defaults = {key: value for key, value in (read.__kwdefaults__ or {}).items() if key != "step"}
    for unknown in keywords.keys() - defaults.keys():
        raise TypeError(f"read_series() got an unexpected keyword argument '{unknown}'")
    return _steps(file_names, {**defaults, **keywords, "prefetch": prefetch}, None)
