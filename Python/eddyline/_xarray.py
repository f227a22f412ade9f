"""xarray's objects, by the names and coordinates of their dimensions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray

from . import _call
from . import _library as lib
from ._call import Error
from ._grid import Grid
from ._results import Gridded, GridInput, Surface, Table
from ._steps import Steps

_NAMES = {
    "x": r"(x.?|i|lon|longitude)(_.*)?",
    "y": r"(y.?|j|eta|lat|latitude)(_.*)?",
    "z": r"(z.?|k|depth|height|altitude|lev|level)(_.*)?",
    "c": r"c|(comp|component|components|vector|direction)(_.*)?",
}


def axis_of(data: Any, dimension: Any) -> str:
    """The letter of a dimension's axis: x, y, z or c, or empty if it has none."""
    if (declared := data[dimension].attrs.get("axis")) in ("X", "Y", "Z"):
        return str(declared).lower()
    name = str(dimension).lower()
    return next((axis for axis, names in _NAMES.items() if re.fullmatch(names, name)), "")


def _is_time(data: Any, name: Any) -> bool:
    return bool(
        re.fullmatch("t|(.*_)?time", str(name).lower()) or data[name].attrs.get("axis") == "T"
    )


def _scalars_of(data: Any) -> list[Any]:
    """The numeric coordinates that a selection has left without a dimension."""
    return [name for name, x in data.coords.items() if x.ndim == 0 and x.dtype.kind in "iuf"]


def time_of(data: Any) -> float:
    return next((float(data[name]) for name in _scalars_of(data) if _is_time(data, name)), 0.0)


def _dimensions_of(data: Any, name: Any) -> dict[str, Any]:
    """A variable's dimension for each axis that it has, in its own order."""
    found: dict[str, Any] = {}
    for dimension, size in data[name].sizes.items():
        if size == 0:
            raise Error(
                f"'{name}' has no entries along '{dimension}'. Check the selection's order."
            )
        if (axis := axis_of(data, dimension)) and axis not in found:
            found[axis] = dimension
        elif size > 1:
            raise Error(
                f"'{name}' has the dimension '{dimension}', which is no further axis in space. "
                f"Choose one entry with .isel({dimension}=0), or rename it to x, y, z or component."
                " One named time is taken only by a filter that goes through time steps."
            )
    labels = [str(label).lower() for label in data[found["c"]].values] if "c" in found else []
    if set(labels) <= set("uvwxyz") and labels != sorted(labels):
        raise Error(
            f"The components of '{name}' are in the order {', '.join(labels)}. Put them in that of "
            f"x, y, z with .sortby('{found['c']}')."
        )
    return found


def _geometry_of(data: Any, dimensions: Sequence[Any]) -> dict[str, Any]:
    """Coordinates that are even but for their rounding become a spacing."""
    left = {axis_of(data, name): data[name].values[None] for name in _scalars_of(data)}
    lines = [
        left.get(axis, np.zeros(1)) if name is None else data[name].values
        for axis, name in zip("xyz", dimensions)
    ]
    spacing = []
    for name, x in zip(dimensions, lines):
        if x.dtype.kind not in "iuf":
            raise Error(f"The coordinates of '{name}' are of type {x.dtype}. Give it numbers.")
        even, step = np.linspace(float(x[0]), float(x[-1]), len(x), retstep=True)
        rounding = 2 * np.finfo(x.dtype).eps * np.abs(even).max() if x.dtype.kind == "f" else 0
        if len(x) > 1 and not np.abs(x - even).max() <= min(rounding, abs(step) / 100):
            return {"coordinates": lines}
        spacing.append(step if len(x) > 1 else 1)
    return {"spacing": spacing, "origin": [x[0] for x in lines]}


def _curved_coordinates(data: Any, space: dict[str, Any]) -> dict[str, Any]:
    """By axis, the names of coordinates that span several of those dimensions."""
    return {
        axis: name
        for name, values in reversed(list(data.coords.items()))
        if values.ndim > 1
        and set(values.dims) <= set(space.values())
        and (axis := axis_of(data, name)) not in ("", "c")
    }


def _points_of(data: Any, space: dict[str, Any]) -> list[Any]:
    names = {**space, **_curved_coordinates(data, space)}
    sizes = {name: data.sizes[name] for name in space.values()}
    along = [
        data[names[axis]].variable if axis in names else xarray.Variable((), 0) for axis in "xyz"
    ]
    return [values.set_dims(sizes).values for values in along]


def _component_dimension(data: Any, own: Any, size: int) -> Any:
    names = [own] * (own is not None) + ["component"] * (size == 3) + [f"component_{size}"]
    return next(name for name in names if data.sizes.get(name, size) == size)


def steps_of(data: Any) -> list[tuple[float, Any]] | None:
    """The steps along a time dimension, if there is one. Dates are seconds from the first."""
    for name in data.dims:
        if _is_time(data, name):
            times = data[name].values
            if times.dtype.kind in "mMO":
                times = (times - times[0]).astype("m8[ns]") / np.timedelta64(1, "s")
            return [(float(time), data.isel({name: n}, drop=True)) for n, time in enumerate(times)]
    return None


def names_in(formula: str, data: Any) -> list[str]:
    """The variables that a formula may read, those with the most dimensions first."""
    data = (
        data.to_dataset(name=data.name or "values") if isinstance(data, xarray.DataArray) else data
    )
    words = {word.strip("\"'") for word in re.findall(r"#.*|\".*?\"|'.*?'|\w+", str(formula))}
    words |= {re.sub(r"_[XYZ\d]+$", "", word) for word in words if word not in data.data_vars}
    found = [name for name in data.data_vars if name in words]
    return sorted(
        found,
        key=lambda name: -sum(axis_of(data, key) not in ("", "c") for key in data[name].dims),
    )


class _Taken(NamedTuple):
    data: Any  # A Dataset.
    grid: Grid
    first: Any  # The name of the array whose dimensions are the grid's.
    hint: str  # What to add to an error message.


def _take(given: Any, main: str | None, others: Sequence[str]) -> _Taken:
    is_single = isinstance(given, xarray.DataArray)
    data = given.to_dataset(name=given.name or main or "values") if is_single else given
    numeric = [name for name, values in data.data_vars.items() if values.dtype.kind in "biuf"]
    for name in filter(None, [main, *others]):
        if name not in data.variables:
            raise Error(f"There is no array named '{name}'. Choose from {str(numeric)[1:-1]}.")

    def space_of(name: Any) -> set[Any]:
        return {key for key in data[name].dims if axis_of(data, key) not in ("", "c")}

    def likeness(name: Any) -> tuple[bool, int]:
        """Whether a variable has no dimension such as time, and how many it has in space."""
        is_field = all(axis_of(data, key) or n == 1 for key, n in data[name].sizes.items())
        return is_field and bool(space_of(name)), len(space_of(name))

    first = main or max(numeric or data.data_vars, key=likeness, default=None)
    if first is None:
        raise Error("The Dataset has no variables. Give it at least one.")
    lead = _dimensions_of(data, first)
    space = {axis: name for axis, name in lead.items() if axis != "c"}
    axes = "".join(lead) + "c" * ("c" not in lead)
    peers = (
        []
        if main
        else [name for name in numeric if likeness(name)[0] and space_of(name) == space_of(first)]
    )
    arrays = {}
    for name in dict.fromkeys([first, *peers, *others]):
        own = _dimensions_of(data, name)
        if not space_of(name) <= space_of(first):
            raise Error(
                f"'{name}' and '{first}' are not on one grid. Interpolate one to the other."
            )
        values = data[name].variable.squeeze(set(data[name].dims) - set(own.values()))
        order = [space.get(axis, own.get(axis)) for axis in axes if axis in space or axis in own]
        arrays[str(name)] = values.set_dims({key: data.sizes[key] for key in order}).data

    if _curved_coordinates(data, space):
        grid = Grid(arrays, axes, points=_points_of(data, space))
    else:
        grid = Grid(arrays, axes, **_geometry_of(data, [space.get(axis) for axis in "xyz"]))
    leaves_out = not main and len(arrays) < len(numeric)
    return _Taken(
        data, grid, first, f" Only arrays like '{first}' count, unless one is named." * leaves_out
    )


def _dataset_for(results: Gridded, data: Any, space: dict[str, Any]) -> Any:
    """An empty Dataset with the coordinates of a new grid."""
    if results.coordinates:
        return xarray.Dataset(
            coords={name: results.coordinates["xyz".index(axis)] for axis, name in space.items()}
        )
    names = _curved_coordinates(data, space)
    dimensions = list(space.values())
    return xarray.Dataset(
        coords={
            name: (dimensions, results.points[..., "xyz".index(axis)])
            for axis, name in names.items()
        }
    )


def run(
    engine: _call.Engine,
    call: lib.Call,
    given: Any,
    steps: Steps | None,
    main: str | None,
    others: Sequence[str],
) -> tuple[Any, _call.Output]:
    """`main` is the array to work on, if one is chosen, and `others` are those that go with it."""
    data, grid, first, hint = _take(given, main, others)
    taken = GridInput(grid)
    series = (
        steps.series(lambda step: GridInput(_take(step, main, others).grid, taken.sources[0]))
        if steps
        else None
    )
    try:
        results, output = taken.run(engine, call, series)
    except Error as error:
        error.args = (f"{error}{hint}",)
        raise
    if isinstance(results, (Surface, Table)):
        return results, output

    lead = _dimensions_of(data, first)
    space = {axis: name for axis, name in lead.items() if axis != "c"}
    single = [key for key in data[first].dims if key not in lead.values()]
    home = _dataset_for(results, data, space) if isinstance(results, Gridded) else data
    variables = {}
    for name, values in results.items():
        order = list(space.values())
        if values.ndim > len(order):
            at = grid.axes.index("c")
            order.insert(at, _component_dimension(data, lead.get("c"), values.shape[at]))
        variables[name] = xarray.Variable(order, values).set_dims([*single, *order])
    combined, names = home.assign(variables), list(variables)
    if isinstance(results, Gridded):
        combined = combined.squeeze(
            [key for key in space.values() if combined.sizes[key] == 1 < data.sizes[key]], drop=True
        )
    if isinstance(given, xarray.DataArray):
        return combined[names[0] if len(names) == 1 else names], output
    return combined, output
