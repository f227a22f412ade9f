"""Which of a Dataset's variables are the velocity."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from .._call import Guess, guess_among
from .._units import SPEED, parse
from .roles import axis_by_name, units_of

# The attribute of a result that stands for the velocity: its number among those, and any _LINES.
_MARK, _LINES = "eddyline_velocity", " along grid lines"
_ALONG_LINES = r"(^|_)x_(.*_)?(velocity|wind)|grid_eastward"
_SIBLINGS = [("eastward", "northward"), ("(?<![a-z])x(?![a-z])", "y")]


def standard_name(variable: Any) -> str:
    return str(variable.attrs.get("standard_name", ""))


def is_along_lines(variable: Any) -> bool:
    return bool(re.search(_ALONG_LINES, standard_name(variable))) or _mark_of(variable).endswith(
        _LINES
    )


def _mark_of(variable: Any) -> str:
    return str(variable.attrs.get(_MARK, ""))


def is_marked(variable: Any) -> bool:
    return _MARK in variable.attrs


def mark(variables: Sequence[Any], like: Any) -> None:
    """Makes a vector, or its components, the velocity. `like` is the first one's source."""
    for number, variable in enumerate(variables):
        variable.attrs[_MARK] = str(number) + _LINES * is_along_lines(like)


def unmarked(variable: Any) -> Any:
    other = variable.copy(deep=False)
    other.attrs = {key: value for key, value in variable.attrs.items() if key != _MARK}
    return other


def _components(variable: Any) -> int:
    return next((n for key, n in variable.sizes.items() if axis_by_name(key) == "c"), 1)


def guess_by_names(variables: Mapping[str, Any]) -> Guess:
    return guess_among({name: _components(variable) for name, variable in variables.items()})


def _by_standard_names(variables: Mapping[str, Any]) -> list[str]:
    """Of several, the plainest: the current goes before its anomaly, or its part due to tides."""
    standard = {name: standard_name(variable) for name, variable in variables.items()}
    speeds = [text for text in standard.values() if re.search("velocity|wind($|_at)", text)]
    for text in sorted(speeds, key=len):
        for east, north in _SIBLINGS:
            wanted = [text, re.sub(east, north, text)]
            found = [[name for name in standard if standard[name] == each] for each in wanted]
            if wanted[0] == wanted[1] or not found[1]:
                continue
            pair = [found[0][0], found[1][0]]
            if len(found[0] + found[1]) > 2:  # Winds at two heights, say.
                pair = guess_by_names({name: variables[name] for name in found[0] + found[1]}).names
            medium = "air" if "wind" in text else "sea_water"
            third = f"(up|down)ward_{medium}_velocity|{medium}_z_velocity"
            upward = [name for name in standard if re.fullmatch(third, standard[name])]
            return pair[:2] + upward[:1] if pair else []
    return []


def guess_velocity(variables: Mapping[str, Any]) -> Guess:
    marked = [name for name in variables if is_marked(variables[name])]
    if sum(_components(variables[name]) for name in marked) in (2, 3):
        return Guess(sorted(marked, key=lambda name: _mark_of(variables[name])), False)
    if names := _by_standard_names(variables):
        return Guess(names, False)
    return guess_by_names(variables)


def are_speeds_alike(u: Any, w: Any) -> bool:
    """False if `u` has the unit of a speed, and `w` another."""
    return parse(units_of(u), SPEED) is None or not units_of(w) or bool(parse(units_of(w), SPEED))


def is_horizontal(variable: Any) -> bool:
    """Whether a second component says that it points north, or along y."""
    return bool(re.search("northward|(^|_)y_", standard_name(variable)))
