"""Arrays on one grid."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _call
from ._arrays import Source, is_lazy, on_host
from ._call import Error

_UPRIGHT = tuple(np.eye(3).ravel().tolist())
_ONLY_BATCH = str.maketrans("", "", "xyzc")
_versions = itertools.count(1)


class Measured(NamedTuple):
    """Values with a unit, under the names that pint's quantities have for them."""

    magnitude: Any
    units: Any


def bare(values: Any) -> Any:
    return getattr(values, "magnitude", values)


def unit_of(values: Any) -> str:
    return str(values.units) if hasattr(values, "magnitude") else ""


def _numbers(name: str, values: Any) -> Any:
    """`values` as a NumPy array of floats on the host, from any library and device."""
    try:
        values = bare(values)
        if isinstance(values, (list, tuple)):
            return np.array([_numbers(name, value) for value in values], float)
        on_gpu = hasattr(values, "__cuda_array_interface__")
        return np.asarray(values.tolist() if on_gpu else values).astype(float, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise Error(f"{name} has to hold real numbers, in rows of equal length.") from error


def _is_on_gpu(points: Any) -> bool:
    first = bare(points)[0] if isinstance(bare(points), (list, tuple)) else points
    return Source("points", bare(first)).gpu is not None


def _on_host(points: Any) -> Any:
    """The points on the host in their own type, without a copy if they are there already."""
    return Source("points", on_host(points) if _is_on_gpu(points) else points).readable()


def _shape_of(name: str, array: Any) -> tuple[int, ...]:
    """Finding the shape reads no array that is yet to be computed or loaded."""
    array = bare(array)
    return tuple(array.shape if hasattr(array, "shape") else Source(name, array).values.shape)


class Grid:
    """Arrays of NumPy, CuPy, PyTorch, JAX, dask or the like, with values at the points of one grid.

    `axes` names the arrays' dimensions with x, y, z, and c for components, which scalars leave out.
    It is "zyxc" by default. Any other letter is a batch, whose entries are computed alone.
    The geometry is `spacing` and `origin`, or `coordinates` with an array for each axis, or the
    `points` of any structured grid. Each is in the order x, y, z, and may leave out the axes that
    `axes` does. `direction` turns a uniform grid, with a column for each axis.
    The arrays are not copied, and each run reads them anew.
    """

    # Only the package sets these.
    _start = 0, 0, 0  # The index of the first sample, in a part of a uniform grid.
    _named_axes: Mapping[str, str] = {}  # The axes of arrays whose shape would not tell them.
    _entries: Mapping[str, tuple[str, Any]] = {}  # The name and the labels of a batch dimension.
    _times: Sequence[float] = ()  # The times of the entries along t.

    def __init__(
        self,
        arrays: Mapping[str, Any],
        axes: str | None = None,
        *,
        spacing: float | Sequence[float] | None = None,
        origin: float | Sequence[float] | None = None,
        direction: Any = None,
        coordinates: Sequence[Any] | None = None,
        points: Any = None,
    ) -> None:
        if not isinstance(arrays, Mapping) or not all(isinstance(name, str) for name in arrays):
            raise TypeError('arrays has to map names to arrays, as {"velocity": u} does.')
        self.arrays, self.axes = dict(arrays), "zyxc" if axes is None else str(axes).lower()
        self._space = "".join(axis for axis in self.axes if axis in "xyz")
        if not (self._space and self.axes.isalpha() and len(set(self.axes)) == len(self.axes)):
            raise Error(
                f"axes is {axes!r}. Name each dimension once with x, y, z or c, as in 'zyxc', or "
                "for a batch with another letter."
            )
        is_uniform = spacing is not None or origin is not None or direction is not None
        if (points is not None) + (coordinates is not None) + is_uniform > 1:
            raise Error("Give only one of spacing and origin, coordinates, and points.")
        self._size = self._measure()
        if not any(
            is_lazy(bare(array)) or hasattr(bare(array), "read_now") for array in arrays.values()
        ):
            self._sources()
        if axes is None and points is None and coordinates is None:
            self._refuse_likely_vectors()

        lengths = next((x for x in (spacing, coordinates, points) if x is not None), None)
        self._length_units = self._units_in(lengths)
        self.spacing = self._triple("spacing", spacing, 1.0)
        self.origin = self._triple("origin", origin, 0.0)
        if origin is not None and any(
            given not in ("", own) for given, own in zip(self._units_in(origin), self._length_units)
        ):
            raise Error("origin and spacing have different units. Give both in the same.")
        self.direction = (
            _UPRIGHT if direction is None else tuple(_numbers("direction", direction).flat)
        )
        if len(self.direction) != 9:
            raise Error("direction is no 3 x 3 matrix. Give one with a column for each axis.")
        self.points = None if points is None else self._vectors_of(bare(points))
        if self.points is not None and (coordinates := self._lines_of(self.points)):
            self.points = None
        # The engine has to compare any points with the last that it saw, unless they cannot change.
        self._fixed_points: tuple[Any, int] = None, 0
        if self.points is not None and _is_on_gpu(points):
            self.points.flags.writeable = False
            self._fixed_points = self.points, next(_versions)
        self._faces: dict[str, list[float]] = {}  # Of cells, along the axes where they are known.
        self.coordinates = None if coordinates is None else self._checked(coordinates)

    def __repr__(self) -> str:
        kind = "rectilinear" if self.coordinates else "uniform"
        sizes = ", ".join(f"{axis}: {self._size[axis]}" for axis in self.axes if axis != "c")
        head = f"<eddyline.Grid, {'curvilinear' if self.points is not None else kind}, {sizes}>"
        return "\n".join([head, *(summary_of(*item) for item in self.arrays.items())])

    def _units_in(self, lengths: Any) -> list[str]:
        """The unit along x, y and z, of one quantity or of one for each axis."""
        if isinstance(lengths, (list, tuple)) and any(map(unit_of, lengths)):
            return self._each_axis("A geometry", [unit_of(x) for x in lengths], "")
        return [unit_of(lengths)] * 3

    def _each_axis(self, name: str, values: Sequence[Any], absent: Any) -> list[Any]:
        present = sorted(self._space)
        if len(values) not in (3, len(present)):
            raise Error(
                f"{name} has {len(values)} entries. Give one for each of {', '.join(present)}."
            )
        given = dict(zip("xyz" if len(values) == 3 else present, values))
        return [given.get(axis, absent) for axis in "xyz"]

    def _triple(self, name: str, values: Any, absent: float) -> tuple[float, ...]:
        if values is None:
            return absent, absent, absent
        numbers = _numbers(name, values)
        if numbers.ndim > 1:
            raise Error(f"{name} has {numbers.ndim} dimensions. Give a number for each axis.")
        each = numbers.tolist() if numbers.ndim else [float(numbers)] * len(self._space)
        return tuple(self._each_axis(name, each, absent))

    def _checked(self, coordinates: Sequence[Any]) -> list[list[float]]:
        """Where an array has one more entry than the grid, the coordinates may be the faces'."""
        given = self._each_axis("coordinates", coordinates, [0])
        lines = []
        for axis, x in zip("xyz", (_numbers("coordinates", line) for line in given)):
            if x.shape == (self._size[axis] + 1,) and axis in self._face_axes().values():
                self._faces[axis], x = x.tolist(), (x[1:] + x[:-1]) / 2
            if x.shape != (self._size[axis],):
                raise Error(
                    f"The coordinates along {axis} have the shape {x.shape}, but the arrays have "
                    f"{self._size[axis]} samples there. Give them in the order x, y, z."
                )
            lines.append(x.tolist())
        return lines

    def _vectors_of(self, points: Any) -> Any:
        """The points with x, y, z last, given as a vector on the grid or a list of components."""
        if isinstance(points, (list, tuple)):
            parts = [_on_host(bare(part)) for part in points]
            whole = np.stack(parts, -1) if len({part.shape for part in parts}) == 1 else np.zeros(0)
        else:
            whole = _on_host(points)
            if whole.ndim > len(self._space):
                own = "".join(axis for axis in self.axes if axis in "xyzc")
                whole = np.moveaxis(whole, own.find("c"), -1)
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

    def _refuse_likely_vectors(self) -> None:
        shapes = {name: _shape_of(name, array) for name, array in self.arrays.items()}
        name, shape = next(iter(shapes.items()))
        if max(map(len, shapes.values())) == 3 and shape[2] in (2, 3) and max(shape) > 3:
            raise Error(
                f"'{name}' has the shape {shape}. Give axes='yxc' if it is a plane of vectors, or "
                "axes='zyx' if it is a volume of scalars."
            )

    def _sources(self) -> list[Source]:
        sources = [Source(name, bare(array)) for name, array in self.arrays.items()]
        for source in sources:
            if source.gpu != sources[0].gpu:
                first, second = (
                    f"'{s.name}' is on " + ("the host" if s.gpu is None else f"GPU {s.gpu}")
                    for s in (sources[0], source)
                )
                raise Error(f"{first}, but {second}. Put all arrays on the same device.")
        return sources

    @property
    def _batch(self) -> str:
        return self.axes.translate(_ONLY_BATCH)

    def _sizes_of(self, name: str) -> dict[str, int]:
        """An array's axes, in order, with their sizes. It may leave out c, or c and the batch."""
        shape, named = _shape_of(name, self.arrays[name]), self._named_axes.get(name, self.axes)
        for axes in (named, self.axes.replace("c", ""), self._space):
            if len(axes) == len(shape):
                return dict(zip(axes, shape))
        raise Error(
            f"'{name}' has the shape {shape}, but axes is '{self.axes}'. Give axes a letter for "
            "each dimension: x, y, z, c for components, and any other for a batch."
        )

    def _axes_of(self, result: Any) -> str:
        """A result has all of the grid's axes, except that a scalar has no c."""
        return self.axes if result.ndim == len(self.axes) else self.axes.replace("c", "")

    def _measure(self) -> dict[str, int]:
        """The number of entries along x, y, z and the batch.

        All arrays share them, except that a scalar on faces has one more along one axis, and that
        one entry of a batch stands for all.
        """
        every = {name: self._sizes_of(name) for name in self.arrays}
        if not every:
            raise Error("The grid has no arrays. Give it at least one.")
        size: dict[str, int] = {}
        for name, own in every.items():
            if not 0 < min(own.values()) <= max(own.values()) < 2**31:
                raise Error(
                    f"'{name}' has the shape {tuple(own.values())}. Give it from 1 to 2^31 - 1 "
                    "entries along each dimension."
                )
            for axis, n in own.items():
                if axis != "c":
                    size[axis] = (min if axis in "xyz" else max)(n, size.get(axis, n))
        for name, own in every.items() if len(every) > 1 else ():
            more = [
                (axis, n - size[axis])
                for axis, n in own.items()
                if n != size.get(axis, n) and (n > 1 or axis in "xyz")
            ]
            if more and not (
                len(more) == 1 == more[0][1] and more[0][0] in "xyz" and "c" not in own
            ):
                other = next(key for key in every if every[key].get(more[0][0]) == size[more[0][0]])
                raise Error(
                    f"'{name}' has the shape {tuple(own.values())}, but '{other}' has "
                    f"{tuple(every[other].values())}. With axes '{self.axes}' they are not on one "
                    "grid."
                )
        return {**dict.fromkeys("xyz" + self._batch, 1), **size}

    def _as_now(self) -> Grid:
        """Measured anew, since the caller may have replaced arrays.

        An array leaves out the batch dimensions in which its one entry stands for all.
        """
        grid = self._with(_size=self._measure())
        for name in self.arrays if len(self.arrays) > 1 and self._batch else ():
            own = grid._sizes_of(name)
            if single := {a: 0 for a in grid._batch if own.get(a) == 1 < grid._size[a]}:
                part = grid._with(arrays={name: bare(grid.arrays[name])})._select(single)
                values, unit = part.arrays[name], unit_of(grid.arrays[name])
                grid.arrays = {**grid.arrays, name: Measured(values, unit) if unit else values}
                grid._named_axes = {**grid._named_axes, **part._named_axes}
        return grid

    def _face_axes(self) -> dict[str, str]:
        """For each array that has one more entry than the grid, the axis."""
        sizes = ((name, *item) for name in self.arrays for item in self._sizes_of(name).items())
        return {name: axis for name, axis, n in sizes if axis in "xyz" and n > self._size[axis]}

    def _guess(self) -> _call.Guess:
        return _call.guess_among({name: self._sizes_of(name).get("c", 1) for name in self.arrays})

    def _with(self, **members: Any) -> Grid:
        """A shallow copy with other members, which are not checked."""
        other = object.__new__(Grid)
        vars(other).update(vars(self), **members)
        return other

    def _select(self, entry: Mapping[str, int]) -> Grid:
        """The grid without the batch dimensions of `entry`, at those indices."""
        if not entry:
            return self
        arrays, named = {}, {}
        for name, array in self.arrays.items():
            own = self._sizes_of(name)
            array = array if hasattr(array, "shape") else Source(name, array).values
            arrays[name] = array[tuple(entry.get(axis, slice(None)) for axis in own)]
            named[name] = "".join(axis for axis in own if axis not in entry)
        axes = "".join(axis for axis in self.axes if axis not in entry)
        return self._with(arrays=arrays, axes=axes, _named_axes=named)


def summary_of(name: str, array: Any) -> str:
    """A line for a repr()."""
    kind = str(getattr(bare(array), "dtype", "")).rpartition(".")[2]
    return f"  {name!r}: {kind} {_shape_of(name, array)} {unit_of(array)}".rstrip()
