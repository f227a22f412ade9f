"""One call of the library: its properties, its callbacks, and what comes back."""

from __future__ import annotations

import ctypes
import math
import signal
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from . import _library as lib


class Error(ValueError):
    """A filter could not run. The text gives the cause, and then the cure."""


class RunWarning(UserWarning):
    """A filter ran, but its results may not be what was meant."""


class AbortedError(Error):
    """The run was aborted, on this rank or on another."""


def encode(text: str | bytes) -> bytes:
    """VTK gives a name that is not UTF-8 as bytes."""
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def check(status: int) -> None:
    if status != lib.OK:
        raise (AbortedError if status == lib.ABORTED else Error)(decode(lib.error()))


class Engine:
    """While an Engine exists, the memory of a run is kept for the next."""

    def __init__(self) -> None:
        self.handle, self._close = ctypes.c_void_p(), lib.close_engine
        check(lib.open_engine(lib.VERSION, self.handle))

    def __del__(self) -> None:
        self._close(self.handle)


class Output:
    """A finished run. Its results go with it, unless they are kept."""

    def __init__(self, pointer: Any) -> None:
        self._pointer, self._free = pointer, lib.free_output
        output = pointer.contents
        self.report = decode(output.report)
        self.warnings = [decode(text) for text in output.warnings[: output.warning_count]]
        self.results: list[lib.Result] = output.results[: output.result_count]
        self.keys: list[lib.Key] = output.keys[: output.key_count]
        self.grid_kind, self.ranges = output.grid_kind, output.ranges
        self.grid, self.times = output.grid, output.times[: output.time_count]

    def keep(self, number: int) -> None:
        check(lib.keep(self._pointer, number))

    def __del__(self) -> None:
        self._free(self._pointer)


def make_call(name: str, properties: Mapping[str, Sequence[Any]]) -> lib.Call:
    """A call of the named filter. A property is a list of numbers and texts."""
    given = (lib.Property * len(properties))()
    for entry, (key, values) in zip(given, properties.items()):
        texts = [encode(value) for value in values if isinstance(value, (str, bytes))]
        numbers = [value for value in values if not isinstance(value, (str, bytes))]
        entry.name, entry.number_count, entry.text_count = key.encode(), len(numbers), len(texts)
        if numbers:
            entry.numbers = (ctypes.c_double * len(numbers))(*numbers)
        if texts:
            entry.texts = (ctypes.c_char_p * len(texts))(*texts)
    return lib.Call(name.encode(), given, property_count=len(properties))


def describe(call: lib.Call) -> lib.Traits:
    traits = lib.Traits()
    check(lib.describe(call, traits))
    return traits


class Guess(NamedTuple):
    names: list[str]  # A vector, two or three scalars, or nothing.
    is_momentum: bool


def guess_velocity(grid: lib.Grid) -> Guess:
    numbers, is_momentum = (ctypes.c_int32 * 3)(), ctypes.c_int32()
    check(lib.guess_velocity(grid, numbers, is_momentum))
    names = [grid.arrays[n].name.decode(errors="surrogateescape") for n in numbers if n >= 0]
    return Guess(names, bool(is_momentum))


def guess_among(components: Mapping[str, int]) -> Guess:
    """Takes each array's number of components."""
    arrays = [lib.Array(encode(name), 0, count) for name, count in components.items()]
    count = len(arrays)
    return guess_velocity(lib.Grid(array_count=count, arrays=(lib.Array * count)(*arrays)))


def plan(call: lib.Call, times: Sequence[float], time: float | None, **members: Any) -> lib.Plan:
    """For an input with those `times`. The `members` are the others of eddyline_request."""
    listed, planned = (ctypes.c_double * len(times))(*times), lib.Plan()
    request = lib.Request(listed, len(times), time=time or 0, has_time=time is not None, **members)
    check(lib.plan_request(call, request, planned))
    return planned


Loads = Callable[[int, int, lib.Array], None]
Aborts = Callable[[float], bool]


class Input(Protocol):
    """Data as the engine takes it."""

    grids: Any

    def load(self, grid: int, number: int, array: lib.Array) -> None: ...


class Series(NamedTuple):
    """The time steps of an input, as eddyline_series has them."""

    now: float
    steps: int
    time: Callable[[int], float]
    fetch: Callable[[int], Input]


def _never(_share: float) -> bool:
    return False


def run(
    engine: Engine,
    call: lib.Call,
    data: Input | None = None,
    aborts: Aborts | None = None,
    series: Series | None = None,
) -> Output:
    """Runs a filter. Without data, the call only tells the other ranks of its failure."""
    raised: list[BaseException] = []
    latest = [data] if data else []
    if data:
        call.grids, call.grid_count = data.grids, len(data.grids)
    if series:
        steps = series

        def time(_user: int, step: int) -> float:
            found = [math.nan]
            _stops(raised, lambda: found.append(steps.time(step)))
            return found[-1]

        def fetch(step: int, grids: Any, count: Any) -> None:
            latest.clear()
            latest.append(steps.fetch(step))
            grids[0], count[0] = latest[0].grids, len(latest[0].grids)

        fetching = lib.Fetch(lambda _, *arguments: _stops(raised, fetch, *arguments))
        call.series = ctypes.pointer(lib.Series(steps.now, steps.steps, lib.Time(time), fetching))
    function = partial(lib.run, engine.handle, call)
    callbacks = _Callbacks(lambda *array: latest[0].load(*array), aborts or _never, raised)
    try:
        return _invoke(function, call, callbacks)
    finally:
        del engine  # A traceback keeps this frame, and with it would keep the engine's memory.


def read(
    engine: Engine, call: lib.Call, time: float = 0, extent: Any = None, aborts: Aborts = _never
) -> Output:
    """Reads an extent of one step; or without an extent, only describes the files."""
    ends = extent and (ctypes.c_int32 * 6)(*extent)
    function = partial(lib.read, engine.handle, call, time, ends)
    return _invoke(function, call, _Callbacks(lambda *_: None, aborts, []))


def _stops(raised: list[BaseException], callback: Callable[..., Any], *arguments: Any) -> bool:
    try:
        return bool(callback(*arguments) or raised)
    except BaseException as error:
        raised.append(error)
        return True


class _Callbacks(NamedTuple):
    load: Loads
    aborts: Aborts
    raised: list[BaseException]


# Making a C function takes as long as a small run, so these two serve all calls, by `call.user`.
_running: dict[int, _Callbacks] = {}


def _load(user: int, grid: int, number: int, array: Any) -> bool:
    return _stops(_running[user].raised, _running[user].load, grid, number, array[0])


def _progress(user: int, share: float) -> bool:
    return _stops(_running[user].raised, _running[user].aborts, share)


_LOAD, _PROGRESS = lib.Load(_load), lib.Progress(_progress)


def _invoke(function: Callable[[Any], int], call: lib.Call, callbacks: _Callbacks) -> Output:
    """What a callback raises ends the run, and is raised from here."""
    # What Ctrl-C raises on the way into a callback could not be caught, and would be lost.
    handler = signal.getsignal(signal.SIGINT)
    defers = callable(handler) and threading.current_thread() is threading.main_thread()
    pointer = ctypes.POINTER(lib.Output)()
    call.load, call.progress, call.user = _LOAD, _PROGRESS, id(callbacks)
    try:
        _running[id(callbacks)] = callbacks
        if defers:
            signal.signal(signal.SIGINT, partial(_stops, callbacks.raised, handler))
        status = function(pointer)
        output = Output(pointer) if pointer else None
    finally:
        del _running[id(callbacks)]
        call.series = None
        if defers:
            signal.signal(signal.SIGINT, handler)
    if callbacks.raised:
        raise callbacks.raised.pop(0)
    check(status)
    assert output
    return output
