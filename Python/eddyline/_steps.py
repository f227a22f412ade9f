"""Data over time: (time, data) pairs, of which only those in use are held."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sized
from numbers import Real
from typing import Any

from . import _call
from ._call import Error


def is_pair(item: Any) -> bool:
    return isinstance(item, (tuple, list)) and len(item) == 2 and isinstance(item[0], Real)


class Steps:
    """Unless it `keeps` them all, it only goes forward."""

    def __init__(self, pairs: Iterable[Any], keeps: bool) -> None:
        self._count = len(pairs) if isinstance(pairs, Sized) else 0
        self._pairs, self._keeps = iter(pairs), keeps
        self._times: list[float] = []
        self._data: dict[int, Any] = {}
        if math.isnan(self.time(0)):
            raise Error("The series has no steps. Give at least one (time, data) pair.")
        self.now, self.present = self._times[0], self._data[0]

    def time(self, step: int) -> float:
        while len(self._times) <= step:
            if not self._keeps:
                self._data.pop(len(self._times) - 2, None)
            if (pair := next(self._pairs, self)) is self:
                return math.nan
            if not is_pair(pair) or not math.isfinite(pair[0]):
                raise TypeError(
                    f"Step {len(self._times)} is no (time, data) pair with a finite time."
                )
            self._data[len(self._times)] = pair[1]
            self._times.append(float(pair[0]))
        return self._times[step]

    def go_to(self, time: float | None, backward: bool) -> None:
        """By default, to the step from which most of them lie ahead."""
        while not math.isnan(self.time(len(self._times))):
            pass
        self.now = self._times[-1 if backward else 0] if time is None else time
        self.present = self._data[max(sum(t <= self.now for t in self._times) - 1, 0)]

    def series(self, take: Callable[[Any], _call.Input]) -> _call.Series:
        def fetch(step: int) -> _call.Input:
            data = self._data[step]
            if type(data) is not type(self.present):
                kinds = f"a {type(data).__name__}, and another a {type(self.present).__name__}"
                raise TypeError(f"Step {step} is {kinds}. Give all in the same form.")
            return take(data)

        return _call.Series(self.now, self._count, self.time, fetch)
