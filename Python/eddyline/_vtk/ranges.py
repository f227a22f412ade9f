"""Puts the ranges that the engine has found where VTK caches them, until an array is modified."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from vtkmodules.vtkCommonCore import VTK_FLOAT_MAX, vtkDataArray, vtkInformationVector, vtkPoints

_OF_COMPONENTS = vtkDataArray.PER_COMPONENT(), vtkDataArray.PER_FINITE_COMPONENT()
_OF_MAGNITUDE = vtkDataArray.L2_NORM_RANGE(), vtkDataArray.L2_NORM_FINITE_RANGE()
_RANGE = vtkDataArray.COMPONENT_RANGE()


def _is_usual(ends: list[float]) -> bool:
    """VTK's own result differs for a range that is empty, or beyond where its search starts."""
    return bool(max(ends[::2]) <= VTK_FLOAT_MAX and min(ends[1::2]) >= -VTK_FLOAT_MAX)


def set_ranges(array: Any, ranges: Any) -> None:
    """`ranges` is the array's entry in eddyline_output.ranges."""
    components, information = array.GetNumberOfComponents(), array.GetInformation()
    if not ranges or not _is_usual(ends := ranges[: 4 * (components + (components > 1))]):
        return
    for first, key, magnitude_key in zip((0, 2), _OF_COMPONENTS, _OF_MAGNITUDE):
        pairs = [ends[at : at + 2] for at in range(first, len(ends), 4)]
        each = vtkInformationVector()
        each.SetNumberOfInformationObjects(components)
        for component in range(components):
            each.GetInformationObject(component).Set(_RANGE, pairs[component], 2)
        information.Set(key, each)
        if components > 1:
            information.Set(magnitude_key, list(map(math.sqrt, pairs[-1])), 2)


def points_over(array: Any, ranges: Any, fill: Callable[[], None]) -> Any:
    """Points whose bounds are known, over an empty array to which `fill` gives its values.

    VTK has no setter for bounds. So it finds those of two corners, and then the array's memory is
    replaced, which does not count as a modification.
    """
    points = vtkPoints()
    points.SetData(array)
    if ranges and _is_usual(ends := ranges[:12]):
        for corner in (ends[::4], ends[1::4]):
            points.InsertNextPoint(corner)
        points.ComputeBounds()
    fill()
    return points
