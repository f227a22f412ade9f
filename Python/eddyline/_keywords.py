"""Takes a function's keywords to the engine's properties, and the engine's messages back."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Union

import numpy as np

from . import _call
from . import _library as lib

Time = Union[float, datetime.timedelta, np.timedelta64, datetime.datetime, np.datetime64, str]

# The engine's cures name ParaView's filters, and some the properties of other filters.
_CURES = {
    r" For a globe from the NetCDF reader.*": "",
    r"Set it to Cartesian; or in the NetCDF reader.*": "Set it to Cartesian.",
    r"with Extract Subset": "by slicing the arrays",
    r"with Extract Block": "by indexing the tree",
    r"Apply Resample To Image first": "Interpolate to a regular grid first",
    r"apply Resample To Image": "interpolate to a regular grid",
    r"with Image Data To Point Set": "by giving its points",
    r"with Cell Data to Point Data": "with PyVista's cell_data_to_point_data()",
    r"Turn it with Transform": "Turn its points",
    r"Eddyline Calculator": "eddyline.calculator()",
    r"se ParaView's reader": "se pyvista.read()",
    r"VelocityY and VelocityZ": "velocity_y and velocity_z",
    r"Turn ComputeLaplacian off": "Do without it",
}


class Keyword(NamedTuple):
    """A property, as its description has it."""

    name: str
    type: str
    size: int
    default: Any
    switch: str = ""  # The keyword without which this one has no effect.
    choices: Sequence[Any] = ()  # What the switch has to be, unless it only has to be set.
    names: Sequence[str] = ()  # The texts that this keyword takes, as the engine spells them.
    time: str = ""
    lists_velocities: bool = False


class Description(NamedTuple):
    """A filter. Documentation/Architecture.md explains the members, as keys of its YAML file."""

    name: str
    needs: str
    time: str
    cleans: str
    units: dict[str, Any]
    keywords: dict[str, Keyword]  # The first chooses the array to work on, or is a formula.

    @property
    def guesses(self) -> bool:
        """Whether the filter works on the velocity unless another array is chosen."""
        return next(iter(self.keywords.values())).lists_velocities

    def lists_of(self, given: dict[str, Any]) -> dict[str, list[Any]]:
        """The numbers and texts of each keyword that was not left at its default."""
        return {
            key: _as_list(key, self.keywords[key], value)
            for key, value in given.items()
            if value is not None and value is not self.keywords[key].default
        }

    def make_call(self, lists: dict[str, list[Any]]) -> lib.Call:
        properties = {self.keywords[key].name: items for key, items in lists.items()}
        return _call.make_call(self.name, properties)

    def value_of(self, key: str, lists: dict[str, list[Any]]) -> list[Any]:
        keyword = self.keywords[key]
        if key in lists or keyword.default is None:
            return lists.get(key, [])
        return _as_list(key, keyword, keyword.default)

    def differs(self, key: str, lists: dict[str, list[Any]]) -> bool:
        """Whether a keyword has another value than its default."""
        return key in lists and lists[key] != self.value_of(key, {})

    def idle_keywords(self, lists: dict[str, list[Any]]) -> Iterator[str]:
        """A warning for each keyword that was changed, but whose switch is off."""
        for key in lists:
            switch, choices = self.keywords[key].switch, self.keywords[key].choices
            if switch and self.differs(key, lists):
                (value,) = lists.get(switch) or [self.keywords[switch].default]
                if not (value in choices if choices else value):
                    needed = repr(choices[0]) if choices else "set"
                    yield f"{key} has no effect unless {switch} is {needed}."

    def with_keywords(self, message: str) -> str:
        """The engine speaks of properties and menus. What it quotes are the user's own names."""
        known = {keyword.name: key for key, keyword in self.keywords.items()}

        def spelled(word: re.Match[str]) -> str:
            return known.get(word[0], word[0])

        parts: list[str] = re.split(r"(\B'.*?'\B)", message)
        for n in range(0, len(parts), 2):
            parts[n] = re.sub(r"\w+", spelled, _cured(parts[n]))
        return "".join(parts)

    @contextmanager
    def speaking_of_keywords(self) -> Iterator[None]:
        try:
            yield
        except _call.Error as error:
            error.args = (self.with_keywords(str(error)),)
            raise


def _cured(text: str) -> str:
    for words, instead in _CURES.items():
        text = re.sub(words, instead, text)
    return text


def is_duration(value: Any) -> bool:
    return isinstance(value, (datetime.timedelta, np.timedelta64)) or hasattr(value, "m_as")


def plain(key: str, value: Any) -> Any:
    """Python's own numbers, with durations in seconds."""
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if hasattr(value, "m_as") and value.check("[time]"):
        value = value.m_as("s")
    if (kind := getattr(getattr(value, "dtype", None), "kind", "")) == "M":
        raise TypeError(f"{key} is a date, but the data has none. Give the time as a number.")
    if hasattr(value, "m_as"):
        raise TypeError(f"{key} has a unit. Give it as a plain number.")
    value = np.asarray(value) / np.timedelta64(1, "s") if kind == "m" else value
    return value.tolist() if hasattr(value, "tolist") else value


def _bare(name: str) -> str:
    return re.sub("[ _-]", "", name).lower()


def _as_list(key: str, keyword: Keyword, value: Any) -> list[Any]:
    if keyword.type == "axes" and isinstance(value, str):
        letters = value.lower()
        if keyword.size == 6 and re.fullmatch(r"([xyz][-+]?[ ,]*)*", letters):
            return [bool(re.search(f"{axis}(?![{no}])", letters)) for axis in "xyz" for no in "+-"]
        if set(letters) <= set("xyz"):
            return [axis in letters for axis in "xyz"]
    if type(value) not in (str, list):
        value = plain(key, value)
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        value = [value] * (keyword.size if keyword.size >= 3 else 1)
    values = [item if type(item) is str else plain(key, item) for item in value]
    for n, item in enumerate(values):
        is_number = isinstance(item, float) or (isinstance(item, int) and abs(item) < 2**63)
        if not is_number and not (isinstance(item, str) and "\0" not in item):
            raise TypeError(f"{key} holds {item!r:.40}. Give numbers or names, in a flat list.")
        if keyword.names and isinstance(item, str) and item not in keyword.names:
            values[n] = next((name for name in keyword.names if _bare(name) == _bare(item)), item)
        elif keyword.type == "choice" and item in range(len(keyword.names)):
            values[n] = keyword.names[int(item)]
    return values
