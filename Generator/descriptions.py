"""The filters and their properties, from the YAML files in Engine/.

Documentation/Architecture.md explains each key.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]

LARGEST = sys.float_info.max
LISTS = ["numbers", "arrays", "columns", "variables", "files", "quantities"]
# What a property of each type is if its description gives no default.
DEFAULTS: dict[str, Any] = {
    "flag": False,
    "axes": [0, 0, 0],
    **dict.fromkeys(["int", "number"], 0),
    **dict.fromkeys(["text", "name", "formula", "criterion"], ""),
    **dict.fromkeys(LISTS, []),
    **dict.fromkeys(["array", "selection", "range", "choice", "datatype"], None),
}


def words_of(name: str) -> list[str]:
    """'ComputeQCriterion' has the words Compute, Q and Criterion."""
    return re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", name)


def snake_case(name: str) -> str:
    return "_".join(words_of(name)).lower()


def camel_case(name: str) -> str:
    first, *others = words_of(name)
    return "".join([first.lower(), *others])


@dataclass
class Condition:
    """It holds if `switch` is one of the `choices`; or without any, if `switch` is set."""

    switch: Property
    choices: list[str]

    @property
    def numbers(self) -> list[int]:
        return [self.switch.choices.index(choice) for choice in self.choices]


@dataclass
class Property:
    name: str
    type: str
    owner: str  # The description that has it.
    group: str = ""
    help: str = ""
    default: Any = None
    choices: list[Any] = field(default_factory=list)
    min: float | None = None
    max: float | None = None
    above: float | None = None
    finite: bool = False
    cure: str = ""
    when: Any = None  # These two are Conditions, once the description is read.
    shown: Any = None
    panel: str = ""
    widget: str = ""
    index: int = 0
    lists: str = ""
    time: str = ""
    functions: list[str] = field(default_factory=list)
    formulas: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.default is None:
            self.default = DEFAULTS[self.type]
        if self.type == "range":  # State files cannot hold infinity.
            self.default = [min(max(end, -LARGEST), LARGEST) for end in self.default]
        if self.type == "name":
            self.panel, self.help = "advanced", self.help or f"The name of `{self.when}`'s array."

    @property
    def is_list(self) -> bool:
        """Whether it has any number of values."""
        return self.type in LISTS

    @property
    def size(self) -> int:
        """The number of its values, unless it is a list."""
        return len(self.default) if isinstance(self.default, list) and not self.is_list else 1

    @property
    def scalar(self) -> str:
        """The type of one value in VTK: bool, int, double or string."""
        if self.type in ("int", "axes", "choice"):
            return "int"
        if self.type in ("number", "numbers", "range"):
            return "double"
        return "bool" if self.type == "flag" else "string"

    @property
    def values(self) -> list[Any]:
        """The default as VTK has it, where flags and choices are numbers."""
        if self.type in ("flag", "choice"):
            return [self.choices.index(self.default) if self.choices else int(self.default)]
        return self.default if isinstance(self.default, list) else [self.default]

    @property
    def constants(self) -> dict[str, int]:
        """What VTK's classes call the choices. AUTOMATIC is the device's, and NONE Staggering's."""
        taken = {
            "Coordinates": {"Automatic": "Automatic Coordinates"},
            "Walls": {"None": "No Walls"},
        }.get(self.name, {})
        choices = self.choices if self.type == "choice" else []
        return {snake_case(taken.get(name, name)).upper(): n for n, name in enumerate(choices)}


@dataclass
class Description:
    """A filter, the reader, or without a label a part that several filters share."""

    name: str
    summary: str
    properties: list[Property] = field(default_factory=list)  # With its parts', as in the panel.
    parts: list[str] = field(default_factory=list)
    changed: list[Property] = field(default_factory=list)  # Its parts' with other defaults here.
    label: str = ""
    help: str = ""
    example: str = ""
    returns: str = "Results"
    needs: str = "lengths"
    time: str = ""
    cleans: str = ""
    units: dict[str, Any] = field(default_factory=dict)  # With its parts'.
    shared: bool = False
    lists_quantities: bool = False
    quantities: dict[str, str] = field(default_factory=dict)
    not_scalar: list[str] = field(default_factory=list)

    @property
    def own(self) -> list[Property]:
        return [entry for entry in self.properties if entry.owner == self.name]


def _condition(given: Any, earlier: list[Property]) -> Condition | None:
    if not given:
        return None
    ((name, choices),) = given.items() if isinstance(given, dict) else [(given, [])]
    return Condition({entry.name: entry for entry in earlier}[name], choices)


def _read(name: str, paths: dict[str, Path]) -> Description:
    keys = yaml.safe_load(paths[name].read_text())
    listed, description = keys.pop("properties"), Description(name, **keys)
    entries = description.properties
    for key, given in listed.items():
        group = given.pop("group", entries[-1].group if entries else "")
        if given["type"] != "part":
            entry = Property(key, owner=name, group=group, **given)
            entry.when = _condition(entry.when, entries)
            entry.shown = _condition(entry.shown, entries) or entry.when
            entries.append(entry)
            continue
        description.parts.append(key)
        part = _read(key, paths)
        description.units.update(part.units)
        for entry in part.properties:
            default = given.get("defaults", {}).get(entry.name, entry.default)
            entries.append(replace(entry, group=entry.group or group, default=default))
            if default != entry.default:
                description.changed.append(entries[-1])
    return description


def read_all(root: Path) -> dict[str, Description]:
    paths = {path.stem: path for path in root.glob("Engine/**/*.yaml")}
    return {name: _read(name, paths) for name in sorted(paths)}
