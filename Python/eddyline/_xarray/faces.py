"""Finds from their coordinates whether a velocity's components lie on the faces of cells."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray

from .._call import Error
from .place import signed_values
from .variables import Placed

# Where a component lies along its own axis. With INNER, the two outermost faces are missing.
CENTRE, LOWER, UPPER, BOTH, INNER = "None", "Lower Faces", "Upper Faces", "both", "inner"


def _line_of(part: Placed, axis: str) -> Any:
    """The positions along an axis if they have only its dimension, or else its own coordinate."""
    dimension, position = part.place.dimension_of(axis), part.position(axis)
    if position is not None and position.dims == (dimension,):
        return position
    own = part.coordinates.variables.get(dimension)
    return own if own is not None and own.dtype.kind in "iuf" else None


def refuse(first: str, second: str) -> Error:
    return Error(
        f"'{first}' and '{second}' are not on one grid. Take them one at a time, or interpolate "
        "one to the other. The vortex functions and ftle take staggered components, if their "
        "coordinates say where they lie, or if you set staggering."
    )


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (a.shape == b.shape and np.array_equal(a.values, b.values, equal_nan=True))


def _offsets_on_sheet(own: Placed, other: Placed) -> dict[str, float]:
    """How many samples along x and y lie from `other` to `own`, in the middle of a curved grid."""

    def corner(part: Placed, steps: Sequence[int]) -> Any:
        dimensions = [part.place.dimension_of(axis) for axis in "xy"]
        at = {key: part.variable.sizes[key] // 2 - 1 + n for key, n in zip(dimensions, steps)}
        return np.array(
            [part.position(axis).isel(at, missing_dims="ignore").values.flat[0] for axis in "xy"],
            float,
        )

    start = corner(own, (0, 0))
    ways = np.array([corner(own, (1, 0)), corner(own, (0, 1)), corner(other, (0, 0))]) - start
    if own.coordinates.roles[own.place.positions["x"]].is_geographic:
        ways[:, 0] = (ways[:, 0] + 180) % 360 - 180
    return dict(zip("xy", np.linalg.lstsq(ways[:2].T, -ways[2], rcond=None)[0]))


def _interleave(outer: Any, inner: Any) -> bool:
    """Whether each of `inner` lies between two of `outer`. Mere indices coincide with them."""
    ends, middles = outer.values.astype(float), inner.values
    return bool(((middles - ends[:-1]) * (ends[1:] - middles) >= 0).all())


def side_of(own: Placed, other: Placed, axis: str) -> str | None:
    """Where `own` lies along the axis if `other` is at the centres, or None if nothing tells."""
    dimension, centres = own.place.dimension_of(axis), other.place.dimension_of(axis)
    if dimension is None and centres is None:
        return CENTRE
    more = own.variable.sizes.get(dimension, -1) - other.variable.sizes.get(centres, -1)
    if abs(more) > 1:
        raise refuse(own.name, other.name)
    x, y = _line_of(own, axis), _line_of(other, axis)
    if more:
        if x is not None and y is not None and not _interleave(*((x, y) if more > 0 else (y, x))):
            raise refuse(own.name, other.name)
        return BOTH if more > 0 else INNER
    sheets = [part.position(key) for part in (own, other) for key in "xy"]
    if x is not None and y is not None and len(x) > 1 and not _is_same(x, y):
        faces, middles = signed_values(x, axis).astype(float), signed_values(y, axis)
        offsets = (faces - middles) / np.gradient(middles)
    elif axis != "z" and all(x is not None and x.ndim > 1 for x in sheets):
        if all(map(_is_same, sheets[:2], sheets[2:])):
            return CENTRE if dimension == centres else None
        offsets = np.array(_offsets_on_sheet(own, other)[axis])
    else:
        shift = x.attrs.get("c_grid_axis_shift") if x is not None else None
        is_counted = x is None or y is None or bool((np.diff(x.values) == 1).all())
        is_known = dimension == centres or not is_counted
        return (UPPER if float(shift) > 0 else LOWER) if shift else CENTRE if is_known else None
    if (np.abs(offsets) < 0.01).all():
        return CENTRE
    if (
        not (np.sign(offsets) == np.sign(offsets.flat[0])).all()
        or not (np.abs(offsets) < 0.99).all()
    ):
        raise refuse(own.name, other.name)
    return UPPER if offsets.flat[0] > 0 else LOWER


def on_both_faces(variable: Any, dimension: Hashable, side: str, is_periodic: bool) -> Any:
    """With the missing outer faces added: as NaN, or along a periodic axis from the other end."""
    widths = {dimension: (int(side in (UPPER, INNER)), int(side in (LOWER, INNER)))}
    return variable.pad(widths, mode="wrap" if is_periodic and side != INNER else "constant")


def _between_faces(x: Any, dimension: Hashable, side: str) -> Any:
    """A missing outer face lies on the parabola through the next three, so areas stay smooth."""
    faces = np.moveaxis(x.values, x.get_axis_num(dimension), 0)
    for way, is_missing in ((1, side in (UPPER, INNER)), (-1, side in (LOWER, INNER))):
        if is_missing:
            inward = faces[::way]
            outer = np.tensordot([3, -3, 1] if len(faces) > 2 else [2, -1], inward[:3], 1)
            faces = np.concatenate([outer[None], inward])[::way]
    means = (faces[1:] + faces[:-1]) / 2
    return xarray.Variable(x.dims, np.moveaxis(means, 0, x.get_axis_num(dimension)))


def centres_of(own: Placed, side: str) -> dict[str, Any]:
    """The x and y of a curved grid's cells, from those of their faces along x."""
    dimension = own.place.dimension_of("x")
    x, y = own.position("x"), own.position("y")
    parts = [x.astype(float), y.astype(float)]
    if is_globe := own.coordinates.roles[own.place.positions["x"]].is_geographic:
        east, north = map(np.radians, parts)
        parts = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    means = [_between_faces(part, dimension, side) for part in parts]
    if is_globe:
        middle = float(x.min() + x.max()) / 2
        east = (np.degrees(np.arctan2(means[1], means[0])) - middle + 180) % 360 - 180 + middle
        means = [east, np.degrees(np.arctan2(means[2], np.hypot(means[0], means[1])))]
    return {
        axis: xarray.Variable(mean.dims, mean.values, like.attrs)
        for axis, mean, like in zip("xy", means, (x, y))
    }
