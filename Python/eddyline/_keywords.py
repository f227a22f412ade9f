"""Takes a function's keywords to the engine's properties, and the engine's messages back."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from . import _call
from . import _library as lib


class Keyword(NamedTuple):
    """A property, as its description has it."""

    name: str
    type: str
    size: int
    default: Any
    switch: str = ""  # The keyword without which this one has no effect.
    choices: Sequence[Any] = ()  # What the switch has to be, unless it only has to be set.


class Description(NamedTuple):
    name: str
    needs_lengths: bool
    starts_at_time: bool  # Whether the filter may start at any time, and so need all steps.
    keywords: dict[str, Keyword]  # The first chooses the array to work on, or is a formula.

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

    def differs(self, key: str, lists: dict[str, list[Any]]) -> bool:
        """Whether a keyword has another value than its default."""
        keyword = self.keywords[key]
        return key in lists and lists[key] != _as_list(key, keyword, keyword.default)

    def idle_keywords(self, lists: dict[str, list[Any]]) -> Iterator[str]:
        """A warning for each keyword that was changed, but whose switch is off."""
        for key in lists:
            *_, switch, choices = self.keywords[key]
            if switch and self.differs(key, lists):
                (value,) = lists.get(switch) or [self.keywords[switch].default]
                if not (value in choices if choices else value):
                    needed = repr(choices[0]) if choices else "set"
                    yield f"{key} has no effect unless {switch} is {needed}."

    def with_keywords(self, message: str) -> str:
        """The engine speaks of properties. What it quotes are the user's own names."""
        known = {keyword.name: key for key, keyword in self.keywords.items()}
        return re.sub(r"\B'.*?'\B|\w+", lambda word: known.get(word[0], word[0]), message)

    @contextmanager
    def speaking_of_keywords(self) -> Iterator[None]:
        try:
            yield
        except _call.Error as error:
            error.args = (self.with_keywords(str(error)),)
            raise


def plain(key: str, value: Any) -> Any:
    """Python's own numbers, with durations in seconds."""
    if (kind := getattr(getattr(value, "dtype", None), "kind", "")) == "M":
        raise TypeError(f"{key} is a date. Give the time since the first step.")
    value = np.asarray(value) / np.timedelta64(1, "s") if kind == "m" else value
    return value.tolist() if hasattr(value, "tolist") else value


def _as_list(key: str, keyword: Keyword, value: Any) -> list[Any]:
    if keyword.type == "axes" and isinstance(value, str) and set(value) <= set("xyz"):
        return [axis in value for axis in "xyz"]
    value = plain(key, value)
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        value = [value] * (3 if keyword.size == 3 else 1)
    values = [plain(key, item) for item in value]
    for item in values:
        is_number = isinstance(item, float) or (isinstance(item, int) and abs(item) < 2**63)
        if not is_number and not (isinstance(item, str) and "\0" not in item):
            raise TypeError(f"{key} holds {item!r:.40}. Give numbers or names, in a flat list.")
    return values
