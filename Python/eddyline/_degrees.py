"""What the names and units of xarray's coordinates say: degrees on a globe, or lengths."""

from __future__ import annotations

import re
from typing import Any

from ._call import Error
from ._xarray import axis_of

_LENGTH = r"[kcmu]?m|(kilo|centi|milli)?met(er|re)s?"
# For each axis, its names and its units as the CF conventions have them.
_GEOGRAPHIC = {
    "x": (r"(lon|longitude)(_.*)?", r"degrees?_?(e|east)"),
    "y": (r"(lat|latitude)(_.*)?", r"degrees?_?(n|north)"),
}


def _meaning_of(data: Any, name: Any) -> str:
    """A coordinate's kind: "length", "x" (longitude), "y" (latitude), another "angle", or empty."""
    label, units = str(name).lower(), str(data[name].attrs.get("units", "")).lower()
    if re.fullmatch(_LENGTH, units):
        return "length"
    if (axis := axis_of(data, name)) in _GEOGRAPHIC and name in data.coords:
        names, cf_units = _GEOGRAPHIC[axis]
        by_name = re.fullmatch(names, label) and units in ("", "deg", "degree", "degrees")
        if data[name].ndim <= 1 and (by_name or re.fullmatch(cf_units, units)):
            return axis
    return "angle" if "degree" in units or label[:3] in ("lon", "lat") else ""


def coordinates_of(data: Any, matters: bool) -> str:
    """The Coordinates property for `data`. Unclear degrees are an error if the choice `matters`."""
    spanning = [*data.dims, *(name for name, values in data.coords.items() if values.ndim > 1)]
    meanings = {name: _meaning_of(data, name) for name in spanning}
    in_degrees = [name for name in spanning if meanings[name] in ("x", "y", "angle")]
    across = {meanings[name] for name in spanning if axis_of(data, name) in _GEOGRAPHIC}
    if not in_degrees:
        return "Cartesian" if "length" in across else "Automatic"
    selected = {_meaning_of(data, name) for name, at in data.coords.items() if at.ndim == 0}
    if across and across <= {"x", "y"} and "y" in across | selected:
        return "Longitude Latitude"
    if matters:
        raise Error(
            f"'{in_degrees[0]}' looks like degrees, but the grid is not along a longitude and a "
            "latitude. Set Coordinates to Longitude Latitude, or to Cartesian for lengths."
        )
    return "Automatic"
