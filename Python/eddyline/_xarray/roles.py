"""What a coordinate means: by the CF conventions, which cf_xarray knows, or else by its name."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import xarray

from .._grid import bare, unit_of
from .._units import parse

_NAMES = {
    "x": r"(x.?|i|(nav_)?lon|longitude|glam.)(_.*)?",
    "y": r"(y.?|j|eta|(nav_)?lat|latitude|gphi.)(_.*)?",
    "z": r"(z.?|k|depth|height|altitude|lev|level)(_.*)?",
    "c": r"c|(comp|component|components|vector|direction)(_.*)?",
    "t": r"t|(.*_)?time",
}
_DATES = "y[rd](_.*)?"  # The year, and its day.
_CF_AXES = {"X": "x", "Y": "y", "Z": "z", "T": "t", "vertical": "z", "time": "t"}
_MOST_THINNED = 32  # A larger step is a length.
_CF_DEGREES = {"longitude": "x", "latitude": "y"}
_NO_HEIGHT = r"pressure|sigma|hybrid|model.level|^(atmosphere|ocean)_.*coordinate|s-coordinate"


class Role(NamedTuple):
    axis: str  # x, y, z, c for components, t for time, or empty.
    is_geographic: bool = False  # Whether it is a longitude or a latitude.
    is_angle: bool = False  # Whether it is in degrees of any kind.
    is_length: bool = False
    is_index: bool = False  # Whether it only numbers the samples.


def axis_by_name(name: Hashable) -> str:
    label = str(name).lower()
    return next((axis for axis, names in _NAMES.items() if re.fullmatch(names, label)), "")


def units_of(variable: Any) -> str:
    """Of pint's quantities, or else of the attribute. It loads no array."""
    return unit_of(variable._data) or str(variable.attrs.get("units", ""))


def roles_of(
    variables: Mapping[Hashable, Any], dimensions: Iterable[Hashable] = ()
) -> dict[Hashable, Role]:
    """Of coordinates, and of the dimensions that have none."""
    described = {
        name: xarray.Variable((), 0, variable.attrs)
        for name, variable in variables.items()
        if variable.attrs
    }
    keys: dict[Hashable, list[str]] = {name: [] for name in variables}
    if described:
        import_module("cf_xarray")
        cf = xarray.Dataset(coords=described).cf
        for key, names in {**cf.axes, **cf.coordinates}.items():
            for name in names:
                keys[name].append(key)
    axes = _axes_of(variables, list(dimensions), keys)
    return {
        name: _role_of(name, variables[name], axis, keys[name])
        if name in variables
        else Role(axis, is_index=True)
        for name, axis in axes.items()
    }


def _axes_of(
    variables: Mapping[Hashable, Any], dimensions: list[Hashable], keys: dict[Hashable, list[str]]
) -> dict[Hashable, str]:
    """By attributes or by names. What some names mean depends on the others."""
    labels = {name: str(name).lower() for name in (*variables, *dimensions)}
    axes = {}
    for name, label in labels.items():
        variable, axis = variables.get(name), axis_by_name(name)
        units = "" if variable is None else units_of(variable)
        has_sibling = any(other + label[1:] in labels.values() for other in "xz")
        is_date = re.fullmatch(_DATES, label) and not (has_sibling or parse(units, "[length]"))
        if keys.get(name):
            axis = {**_CF_AXES, **_CF_DEGREES}[keys[name][0]]
        elif variable is not None and variable.dtype.kind in "mM":
            axis = "t"
        elif is_date or (axis in ("x", "y", "z") and parse(units, "[time]")):
            axis = ""
        axes[name] = axis
    taken = {axis for name, axis in axes.items() if name not in variables or variables[name].ndim}
    for axis in set("xyz") - taken:
        ending = f"(.*_|n){axis}t?"
        found = [key for key in dimensions if not axes[key] and re.fullmatch(ending, labels[key])]
        if len(found) == 1:
            axes[found[0]] = axis
    return axes


def _role_of(name: Hashable, variable: Any, axis: str, keys: list[str]) -> Role:
    label, units = str(name).lower(), units_of(variable)
    is_length = parse(units, "[length]") is not None
    is_named = (
        bool(re.match("(nav_)?l(on|at)|glam|gphi", label)) and axis in ("x", "y") and not is_length
    )
    is_geographic = not is_length and (
        any(key in _CF_DEGREES for key in keys)
        or (is_named and units.lower() in ("", "deg", "degree", "degrees"))
    )
    is_angle = is_geographic or is_named or units.lower().startswith("deg")
    is_plain = not (is_angle or is_length) and variable.ndim == 1 and variable.dtype.kind in "iuf"
    is_index = is_plain and axis in ("x", "y", "z") and _counts(label, variable)
    return Role(axis, is_geographic, is_angle, is_length, is_index)


def _counts(label: str, variable: Any) -> bool:
    """Whether a coordinate without a unit numbers the samples, perhaps of a thinned grid."""
    steps = np.abs(np.diff(variable.values.astype(float)))
    is_named = re.fullmatch("([ijk]|xi|eta)(_.*)?", label)
    return bool(is_named or np.isin(steps, range(1, _MOST_THINNED + 1)).all())


def is_no_height(variable: Any) -> bool:
    """Whether a vertical coordinate's attributes say pressure, sigma or model level."""
    units, attributes = units_of(variable), variable.attrs
    if re.search(_NO_HEIGHT, str(attributes.get("standard_name", ""))):
        return True
    says = re.search(f"{_NO_HEIGHT}|level|layer", f"{attributes.get('long_name')} {units}".lower())
    is_pressure = parse(units, "[pressure]") is not None
    return parse(units, "[length]") is None and bool(
        says or is_pressure or "formula_terms" in attributes
    )


def points_down(variable: Any) -> bool:
    """Depths that are all negative are heights, whatever they say. MITgcm's are."""
    default = "down" if variable.attrs.get("standard_name") == "depth" else ""
    says_so = str(variable.attrs.get("positive", default)).lower() == "down"
    return says_so and bool((bare(variable.data) > 0).any())
