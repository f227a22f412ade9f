"""Data over time: (time, data) pairs, of which only those in use are held."""

from __future__ import annotations

import copy
import datetime
import math
from collections.abc import Callable, Iterable, Sequence, Sized
from numbers import Real
from typing import Any

import numpy as np

from . import _call
from . import _library as lib
from ._call import Error
from ._keywords import is_duration, plain

_DATES = datetime.datetime, np.datetime64
_TIMES = Real, datetime.timedelta, *_DATES


def is_pair(item: Any) -> bool:
    return isinstance(item, (tuple, list)) and len(item) == 2 and isinstance(item[0], _TIMES)


def _copy_of(data: Any) -> Any:
    if not hasattr(data, "DeepCopy"):
        return copy.deepcopy(data)
    other = type(data)()
    other.DeepCopy(data)
    return other


class Steps:
    """The steps of a series. Unless all are kept, they can only be visited in order.

    A generator may reuse its memory, so a step that is still needed is copied before the next.
    """

    def __init__(self, pairs: Iterable[Any]) -> None:
        self._count = len(pairs) if isinstance(pairs, Sized) else 0
        self._pairs, self._is_lazy = iter(pairs), not isinstance(pairs, Sequence)
        self._keeps = isinstance(pairs, (list, tuple))  # They hold all steps anyway.
        self._safe = -1  # The last step that was copied or used.
        self._first_date: Any = None
        self.in_seconds = False  # Whether the times are dates or durations.
        self._times: list[float] = []
        self._data: dict[int, Any] = {}
        if math.isnan(self.time(0)):
            raise Error("The series has no steps. Give at least one (time, data) pair.")
        self._secure(0)
        self.now, self.present = self._times[0], self._data[0]

    def _secure(self, step: int) -> None:
        if self._is_lazy and step > self._safe:
            self._data[step], self._safe = _copy_of(self._data[step]), step

    def _number_of(self, time: Any) -> float:
        """Dates count in seconds from the first."""
        if isinstance(time, _DATES):
            date = np.datetime64(time, "us")
            self._first_date = date if self._first_date is None else self._first_date
            time = date - self._first_date
        self.in_seconds |= is_duration(time)
        return float(plain("A step's time", time))

    def time(self, step: int) -> float:
        while len(self._times) <= step:
            if not self._keeps:
                self._data.pop(len(self._times) - 2, None)
            self._secure(len(self._times) - 1)
            pair: Any = next(self._pairs, self)
            if pair is self:
                return math.nan
            if not is_pair(pair) or not math.isfinite(time := self._number_of(pair[0])):
                raise TypeError(
                    f"Step {len(self._times)} is no (time, data) pair with a finite time."
                )
            self._data[len(self._times)] = pair[1]
            self._times.append(time)
        return self._times[step]

    def keep_all(self) -> None:
        """Reads all steps, so that they can be visited again."""
        self._keeps = True
        while not math.isnan(self.time(len(self._times))):
            pass
        self._pairs = iter(())

    def go_to(self, call: lib.Call, time: float | None) -> None:
        """Makes the step of `time` the present one, or by default that of the filter's choice."""
        self.keep_all()
        plan = _call.plan(call, self._times, time)
        self.now, self.present = plan.now, self._data[plan.step]

    def series(self, take: Callable[[Any], _call.Input]) -> _call.Series:
        def fetch(step: int) -> _call.Input:
            if step not in self._data:
                raise Error(
                    "The bins' range has used up the steps. Give BinRange, or a list of steps."
                )
            data, self._safe = self._data[step], max(step, self._safe)
            if type(data) is not type(self.present):
                kinds = f"a {type(data).__name__}, and another a {type(self.present).__name__}"
                raise TypeError(f"Step {step} is {kinds}. Give all in the same form.")
            return take(data)

        return _call.Series(self.now, self._count, self.time, fetch)
