"""What a function was asked to do, apart from its data."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _call
from . import _library as lib
from ._keywords import Description

if TYPE_CHECKING:
    from ._mpi import Ranks

_engines: list[_call.Engine] = []


def release_memory() -> None:
    """Frees what is kept for the next call, on the host and on the GPU. Results stay valid."""
    _engines.clear()


def shared_engine() -> _call.Engine:
    _engines[:] = engines = _engines[:1] or [_call.Engine()]
    return engines[0]


_Key = tuple[Any, ...]  # The filter's name, and then each property's name with its values.


@functools.lru_cache(16)
def _call_for(key: _Key) -> lib.Call:
    """Making a call takes as long as a small run, and a loop makes the same again and again."""
    return _call.make_call(key[0], {name: values for name, *values in key[1:]})


@functools.lru_cache(16)
def _is_local(key: _Key) -> bool:
    return bool(_call.plan(_call_for(key), [], None).is_local)


class Job(NamedTuple):
    described: Description
    given: dict[str, list[Any]]  # As Description.lists_of() returns them.
    time: float | None = None
    in_seconds: bool = False  # Whether times are known to count in seconds.
    ranks: Ranks | None = None
    progress: Callable[[float], Any] | None = None

    def changed(self, **lists: list[Any]) -> Job:
        return self._replace(given={**self.given, **lists})

    def with_defaults(self, **lists: list[Any]) -> Job:
        return self._replace(given={**lists, **self.given})

    def value_of(self, key: str) -> list[Any]:
        return self.described.value_of(key, self.given)

    def call(self) -> lib.Call:
        call = lib.Call.from_buffer_copy(template := _call_for(self._key()))
        call.time, call.template = self.time or 0, template  # The template owns the properties.
        return call

    def _key(self) -> _Key:
        names = self.described.keywords
        return self.described.name, *((names[key].name, *x) for key, x in self.given.items())

    def run(
        self, call: lib.Call, data: _call.Input, series: _call.Series | None = None
    ) -> _call.Output:
        if self.ranks:
            self.ranks.connect(call)
        return _call.run(shared_engine(), call, data, self.progress, series)

    @property
    def takes_velocity(self) -> bool:
        return "velocity" in self.described.keywords

    @property
    def takes_series(self) -> bool:
        time = self.described.time
        return time == "start" or (time == "series" and bool(_call.describe(self.call()).timing))

    @property
    def is_local(self) -> bool:
        """Whether results lie on the input, and depend only on the samples near them."""
        return _is_local(self._key())

    @property
    def main_key(self) -> str:
        """The keyword that chooses the arrays to work on, or holds a formula."""
        return next(iter(self.described.keywords))

    @property
    def main_type(self) -> str:
        return self.described.keywords[self.main_key].type

    def words(self) -> set[str]:
        """The names in a formula, and no words of its comments."""
        formula = str(self.value_of(self.main_key)[0]) if self.main_type == "formula" else ""
        return {word.strip("\"'") for word in re.findall(r"#.*|\".*?\"|'.*?'|\w+", formula)}

    def main_names(self, known: Collection[Any]) -> list[str]:
        """The arrays that are chosen to work on; or those of the `known` that a formula reads."""
        if self.main_type != "formula":
            keys = self.main_key, "velocity_y", "velocity_z"
            return [name for key in keys for name in self.given.get(key, ()) if name != "None"]
        words = self.words()
        words |= {re.sub(r"_[XYZ\d]+$", "", word) for word in words if word not in known}
        return [name for name in known if name in words]

    def all_names(self) -> list[Any]:
        """All arrays that keywords name."""
        keywords = self.described.keywords
        lists = (self.given[key] for key in self.given if keywords[key].type in ("array", "arrays"))
        return [name for names in lists for name in names]

    def binned_names(self, known: Collection[Any]) -> list[str]:
        """Those of the `known` arrays that bin_by names, whole or by a component."""
        names = (
            x if x in known else str(x).rpartition("_")[0] for x in self.given.get("bin_by", ())
        )
        return [name for name in names if name in known]

    def with_guess(self, guess: _call.Guess) -> Job:
        """The job on the guessed velocity, if it takes or cleans one and none is chosen."""
        is_wanted = self.described.guesses or (self.described.cleans and not guess.is_momentum)
        if not is_wanted or not guess.names or self.main_key in self.given:
            return self
        return self.changed(**{self.main_key: guess.names[: 1 if self.main_names(()) else 3]})

    def stand_ins(self, names: list[str]) -> dict[str, list[str]]:
        """The results that are those arrays cleaned or averaged, each with its own among them."""
        if key := self.described.cleans:
            return {self.value_of(key)[0]: names} if names else {}
        means = [key for key in self.described.units if "{a}" in key and "{b}" not in key]
        return {pattern.format(a=name): [name] for pattern in means for name in names}

    def new_velocity(self, guess: _call.Guess) -> list[str]:
        """The results that stand for the guessed velocity from now on."""
        chosen = self.main_names(())
        is_taken = chosen == guess.names if self.described.cleans else {*guess.names} <= {*chosen}
        return list(self.stand_ins(guess.names)) if is_taken and not guess.is_momentum else []
