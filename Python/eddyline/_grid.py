"""Arrays on one grid."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import Source
from ._call import Error

_UPRIGHT = tuple(np.eye(3).ravel().tolist())
_versions = itertools.count(1)


def _numbers(name: str, values: Any) -> Any:
    """`values` as a NumPy array of floats on the host, from any library and device."""
    try:
        if isinstance(values, (list, tuple)):
            return np.array([_numbers(name, value) for value in values], float)
        on_gpu = hasattr(values, "__cuda_array_interface__")
        return np.asarray(values.tolist() if on_gpu else values).astype(float, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise Error(f"{name} has to hold real numbers, in rows of equal length.") from error


def _is_on_gpu(points: Any) -> bool:
    first = points[0] if isinstance(points, (list, tuple)) else points
    return Source("points", first).gpu is not None


def _on_host(points: Any) -> Any:
    """The points on the host in their own type, without a copy if they are there already."""
    if Source("points", points).gpu is not None:  # Download as CuPy, PyTorch or JAX does.
        points = np.asarray(getattr(points, "get", getattr(points, "cpu", lambda: points))())
    return Source("points", points).readable()


class Grid:
    """Arrays of NumPy, CuPy, PyTorch, JAX or the like, with values at the points of one grid.

    `axes` names the arrays' dimensions with x, y, z, and c for components, which scalars leave out.
    The geometry is `spacing` and `origin`, or `coordinates` with an array for each axis, or the
    `points` of any structured grid. Each is in the order x, y, z, and may leave out the axes that
    `axes` does. `direction` turns a uniform grid, with a column for each axis.
    The arrays are not copied, and each run reads them anew.
    """

    def __init__(
        self,
        arrays: Mapping[str, Any],
        axes: str = "zyxc",
        *,
        spacing: float | Sequence[float] | None = None,
        origin: float | Sequence[float] | None = None,
        direction: Any = None,
        coordinates: Sequence[Any] | None = None,
        points: Any = None,
    ) -> None:
        if not isinstance(arrays, Mapping) or not all(isinstance(name, str) for name in arrays):
            raise TypeError('arrays has to map names to arrays, as {"velocity": u} does.')
        is_valid = isinstance(axes, str) and len(set(axes) & set("xyzc")) == len(axes)
        if not is_valid or not axes.strip("c"):
            raise Error(
                f"axes is {axes!r}. Name each dimension once with x, y, z or c, as in 'zyxc'."
            )
        is_uniform = spacing is not None or origin is not None or direction is not None
        if (points is not None) + (coordinates is not None) + is_uniform > 1:
            raise Error("Give only one of spacing and origin, coordinates, and points.")
        self.arrays, self.axes = dict(arrays), axes
        self._space = axes.replace("c", "")
        self._size = self._size_of(self._sources())
        self.spacing = self._triple("spacing", 1 if spacing is None else spacing, 1.0)
        self.origin = self._triple("origin", 0 if origin is None else origin, 0.0)
        self.direction = (
            _UPRIGHT if direction is None else tuple(_numbers("direction", direction).flat)
        )
        if len(self.direction) != 9:
            raise Error("direction is no 3 x 3 matrix. Give one with a column for each axis.")
        self.points = None if points is None else self._vectors_of(points)
        if self.points is not None and (coordinates := self._lines_of(self.points)):
            self.points = None
        # The engine has to compare any points with the last that it saw, unless they cannot change.
        self._fixed_points: tuple[Any, int] = None, 0
        if self.points is not None and _is_on_gpu(points):
            self.points.flags.writeable = False
            self._fixed_points = self.points, next(_versions)
        self.coordinates = None if coordinates is None else self._checked(coordinates)

    def _each_axis(self, name: str, values: Sequence[Any], absent: Any) -> list[Any]:
        present = sorted(self._space)
        if len(values) not in (3, len(present)):
            raise Error(
                f"{name} has {len(values)} entries. Give one for each of {', '.join(present)}."
            )
        given = dict(zip("xyz" if len(values) == 3 else present, values))
        return [given.get(axis, absent) for axis in "xyz"]

    def _triple(self, name: str, values: Any, absent: float) -> tuple[float, ...]:
        numbers = _numbers(name, values)
        if numbers.ndim > 1:
            raise Error(f"{name} has {numbers.ndim} dimensions. Give a number for each axis.")
        each = numbers.tolist() if numbers.ndim else [float(numbers)] * len(self._space)
        return tuple(self._each_axis(name, each, absent))

    def _checked(self, coordinates: Sequence[Any]) -> list[list[float]]:
        lines = [
            _numbers("coordinates", x) for x in self._each_axis("coordinates", coordinates, [0])
        ]
        for axis, x in zip("xyz", lines):
            if x.shape != (self._size[axis],):
                raise Error(
                    f"The coordinates along {axis} have the shape {x.shape}, but the arrays have "
                    f"{self._size[axis]} samples there. Give them in the order x, y, z."
                )
        return [x.tolist() for x in lines]

    def _vectors_of(self, points: Any) -> Any:
        """The points with x, y, z last, given as a vector on the grid or a list of components."""
        if isinstance(points, (list, tuple)):
            parts = [_on_host(part) for part in points]
            whole = np.stack(parts, -1) if len({part.shape for part in parts}) == 1 else np.zeros(0)
        else:
            whole = _on_host(points)
            if whole.ndim > len(self._space):
                whole = np.moveaxis(whole, self.axes.find("c"), -1)
        if whole.shape[:-1] != tuple(self._size[axis] for axis in self._space):
            raise Error(
                "points does not have the shape of a vector on this grid, whose components come "
                "last unless axes has a c. Give that, or a tuple with an array for each of x, y, z."
            )
        if whole.shape[-1] == 3:
            return whole
        zeros = np.zeros(whole.shape[:-1], whole.dtype)
        return np.stack(self._each_axis("points", list(np.moveaxis(whole, -1, 0)), zeros), -1)

    def _lines_of(self, points: Any) -> list[Any] | None:
        """The coordinates along each axis, if the points are rectilinear."""
        lines = []
        for axis, x in zip("xyz", np.moveaxis(points, -1, 0)):
            line = x[tuple(slice(None if other == axis else 1) for other in self._space)]
            if not np.abs(x - line.astype(float)).max() <= 1e-12 * np.abs(line).max():
                return None
            lines.append(line.ravel())
        return lines

    def _sources(self) -> list[Source]:
        sources = [Source(name, array) for name, array in self.arrays.items()]
        if not sources:
            raise Error("The grid has no arrays. Give it at least one.")
        for source in sources:
            if source.gpu != sources[0].gpu:
                first, second = (
                    f"'{s.name}' is on " + ("the host" if s.gpu is None else f"GPU {s.gpu}")
                    for s in (sources[0], source)
                )
                raise Error(f"{first}, but {second}. Put all arrays on the same device.")
        return sources

    def _axes_of(self, source: Source) -> str:
        for axes in (self.axes, self._space):
            if len(axes) == source.values.ndim:
                return axes
        raise Error(
            f"'{source.name}' has the shape {source.values.shape}, but axes is '{self.axes}'. Give "
            "axes a letter for each dimension: x, y, z, and c for components."
        )

    def _size_of(self, sources: list[Source]) -> dict[str, int]:
        """The number of samples along x, y and z, which all sources have to share."""
        sizes = []
        for source in sources:
            shape = dict(zip(self._axes_of(source), source.values.shape))
            if not 0 < min(shape.values()) <= max(shape.values()) < 2**31:
                raise Error(
                    f"'{source.name}' has the shape {source.values.shape}. Give it from 1 to "
                    "2^31 - 1 entries along each dimension."
                )
            sizes.append({axis: shape.get(axis, 1) for axis in "xyz"})
            if sizes[-1] != sizes[0]:
                raise Error(
                    f"'{sources[0].name}' has the shape {sources[0].values.shape}, but "
                    f"'{source.name}' has {source.values.shape}. With axes '{self.axes}' they are "
                    "not on one grid."
                )
        return sizes[0]
