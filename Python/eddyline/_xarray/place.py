"""Where a variable lies: which of its dimensions are axes, and which coordinates give positions."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray

from .._call import Error
from .._grid import Measured, bare
from .roles import Role, axis_by_name, is_no_height, points_down, roles_of, units_of


class Coordinates:
    """The variables that may place others, with their roles."""

    def __init__(
        self,
        variables: Mapping[Hashable, Any],
        dimensions: Iterable[Hashable],
        prefers_degrees: bool,
    ) -> None:
        self.variables, self._prefers_degrees = dict(variables), prefers_degrees
        self._all_roles = roles_of(variables, dimensions)
        self.roles = {name: self._all_roles[name] for name in variables}

    def role_of(self, dimension: Hashable) -> Role:
        return self._all_roles.get(dimension) or Role(axis_by_name(dimension), is_index=True)

    def along(self, axis: str, dimensions: Sequence[Hashable]) -> list[Hashable]:
        """The numeric coordinates of that axis which have no other dimensions."""
        return [
            name
            for name, variable in self.variables.items()
            if self.roles[name].axis == axis
            and variable.dtype.kind in "iuf"
            and set(variable.dims) <= set(dimensions)
        ]

    def axis_of(self, dimension: Hashable) -> str:
        """By its own coordinate or name, unless that is a mere index beside others, as x(i)."""
        own = self.role_of(dimension)
        beside = {
            role.axis
            for name, role in self.roles.items()
            if name != dimension and self.variables[name].dims == (dimension,) and role.axis
        }
        is_open = not own.axis or (own.axis in "xyz" and own.is_index)
        return beside.pop() if is_open and len(beside) == 1 else own.axis

    def place_of(self, dimensions: Sequence[Hashable], listed: Collection[str] = ()) -> Place:
        """`listed` has the coordinates that a variable calls its own, which go before others."""
        axes = {dimension: self.axis_of(dimension) for dimension in dimensions}
        spanned = {
            dimension
            for axis in "xy"
            for name in self.along(axis, dimensions)
            for dimension in self.variables[name].dims
            if self.variables[name].ndim > 1
        }
        free = [axis for axis in "xyz" if axis not in axes.values()]
        axes.update(
            zip((key for key in reversed(dimensions) if key in spanned and not axes[key]), free)
        )

        positions = self._horizontal(dimensions, listed)
        space = [key for key in dimensions if axes[key] in ("x", "y")]
        for dimension in (key for key in dimensions if axes[key] == "z"):
            if not self._is_height(dimension, positions):
                axes[dimension] = ""
            else:
                space.append(dimension)
        if heights := self.along("z", space):
            positions["z"] = self._best(heights, wants_degrees=False)
        return Place(axes, positions)

    def _best(
        self, names: list[Hashable], wants_degrees: bool, listed: Collection[str] = ()
    ) -> Hashable:
        def merit(name: Hashable) -> tuple[Any, ...]:
            role, variable = self.roles[name], self.variables[name]
            is_wanted = role.is_geographic if wants_degrees else not role.is_angle
            return (
                is_wanted and not role.is_index,
                not role.is_index,
                name in listed and variable.ndim > 1,
                variable.ndim,
                role.is_length,
                str(name).lower()[0] not in "ijk",
                name in variable.dims,
            )

        return max(names, key=merit)

    def _horizontal(
        self, dimensions: Sequence[Hashable], listed: Collection[str]
    ) -> dict[str, Hashable]:
        """Projected x and y go before a longitude and a latitude, unless they are mere indices."""
        steady = [key for key in dimensions if self.role_of(key).axis not in ("t", "c")]
        found = {}
        for axis in "xy":
            # A position that depends on time is a track's, but WRF gives its grid a time too.
            gridded = [
                name for name in self.along(axis, dimensions) if self.variables[name].ndim > 2
            ]
            if names := self.along(axis, steady) + gridded:
                found[axis] = names
        plain = [self.roles[self._best(names, wants_degrees=False)] for names in found.values()]
        wants_degrees = self._prefers_degrees or any(r.is_angle or r.is_index for r in plain)
        return {axis: self._best(names, wants_degrees, listed) for axis, names in found.items()}

    def _is_height(self, dimension: Hashable, horizontal: dict[str, Hashable]) -> bool:
        own = [name for name in self.along("z", [dimension]) if self.variables[name].ndim == 1]
        name = self._best(own, wants_degrees=False) if own else None
        variable = self.variables.get(name, xarray.Variable((), 0))
        if is_no_height(variable):
            return False
        if name is not None and self.roles[name].is_length:
            return True
        if any(self.roles[other].is_geographic for other in horizontal.values()):
            is_described = any(self.variables[other].attrs for other in horizontal.values())
            is_level = str(dimension).lower()[0] in "kl" or not axis_by_name(name or dimension)
            return not (is_described or variable.attrs or is_level)
        return not (
            units_of(variable) and any(self.roles[x].is_length for x in horizontal.values())
        )


class Place(NamedTuple):
    axes: dict[Hashable, str]  # For each dimension x, y, z, c, t, or nothing.
    positions: dict[str, Hashable]  # For x, y and z, the name of the coordinate if there is one.

    def dimension_of(self, axis: str) -> Hashable | None:
        return next((key for key, own in self.axes.items() if own == axis), None)


def system_of(coordinates: Coordinates, place: Place, matters: bool) -> str:
    """The keyword `coordinates`. Unclear degrees are an error if the choice `matters`."""
    roles = {axis: coordinates.roles[name] for axis, name in place.positions.items()}
    names = {}
    for axis in "xy":
        if (dimension := place.dimension_of(axis)) is not None:
            names[axis] = place.positions.get(axis, dimension)
            is_named = str(dimension).lower()[:3] in ("lon", "lat")
            roles.setdefault(axis, Role(axis, is_angle=is_named))
    if not any(roles[axis].is_angle for axis in names):
        return "Cartesian" if any(roles[axis].is_length for axis in names) else "Automatic"
    if all(roles.get(axis, Role("")).is_geographic for axis in {*names, "y"}):
        return "Longitude Latitude"
    if matters:
        raise Error(
            f"'{next(names[axis] for axis in names if roles[axis].is_angle)}' looks like degrees, "
            "but the grid is not along a longitude and a latitude. Set Coordinates to Longitude "
            "Latitude, or to Cartesian for lengths."
        )
    return "Automatic"


def signed_values(variable: Any, axis: str) -> Any:
    """A coordinate's values, with z upward."""
    values = np.asarray(bare(variable.data))
    return (
        -values.astype(np.result_type(values, np.float32))
        if axis == "z" and points_down(variable)
        else values
    )


def geometry_of(
    positions: Mapping[str, Any],
    space: Mapping[str, Hashable],
    sizes: Mapping[Any, int],
    is_part: bool,
) -> dict[str, Any]:
    """The keywords for a Grid, from the coordinate variable of each axis.

    Coordinates that are even but for their rounding become a spacing, unless the data `is_part` of
    a grid, whose other parts may not be even.
    """
    along = {}
    for axis in "xyz":
        dimensions = [space[axis]] if axis in space else []
        default = np.arange(sizes[space[axis]]) if axis in space else 0
        variable = positions.get(axis, xarray.Variable(dimensions, default))
        others = [key for key in variable.dims if key not in space.values()]
        first = variable.isel(dict.fromkeys(others, 0))
        if others and not variable.broadcast_equals(first):
            raise Error(f"The grid moves along '{others[0]}'. Give its entries one by one.")
        along[axis] = xarray.Variable(first.dims, signed_values(first, axis)), units_of(variable)

    def measured(values: Sequence[Any]) -> list[Any]:
        return [Measured(x, unit) if unit else x for x, (_, unit) in zip(values, along.values())]

    if any(x.dims != ((space[axis],) if axis in space else ()) for axis, (x, _) in along.items()):
        shape = {key: sizes[key] for key in space.values()}
        return {"points": measured([x.set_dims(shape).values for x, _ in along.values()])}
    lines = [np.atleast_1d(x.values) for x, _ in along.values()]
    spacing = []
    for x in lines:
        even, step = np.linspace(float(x[0]), float(x[-1]), len(x), retstep=True)
        rounding = 2 * np.finfo(x.dtype).eps * np.abs(even).max() if x.dtype.kind == "f" else 0
        if is_part or (len(x) > 1 and not np.abs(x - even).max() <= min(rounding, abs(step) / 100)):
            return {"coordinates": measured(lines)}
        spacing.append(step if len(x) > 1 else 1)
    return {"spacing": measured(spacing), "origin": [x[0] for x in lines]}
