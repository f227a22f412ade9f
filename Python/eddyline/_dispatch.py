"""Runs a filter on each kind of data: a Grid, VTK, PyVista or xarray, or a series of those."""

from __future__ import annotations

import json
import threading
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

from . import _call
from . import _library as lib
from ._call import Engine, RunWarning
from ._grid import Grid
from ._keywords import Description, plain
from ._results import GridInput
from ._steps import Steps, is_pair

if TYPE_CHECKING:
    from typing_extensions import Concatenate, ParamSpec

    _P = ParamSpec("_P")
    _R = TypeVar("_R", covariant=True)

    class _Filter(Protocol[_P, _R]):
        @overload
        def __call__(self, data: Grid, *args: _P.args, **keywords: _P.kwargs) -> _R: ...
        @overload
        def __call__(self, data: object, *args: _P.args, **keywords: _P.kwargs) -> Any: ...


_engines: list[Engine] = []
_thread = threading.local()


def keeps_kind(function: Callable[Concatenate[Grid, _P], _R]) -> _Filter[_P, _R]:
    """Tells a type checker that data other than a Grid is welcome too."""
    return function  # type: ignore[return-value]


def last_report() -> dict[str, Any]:
    """What this thread's last call did: where it ran, what it moved, and how long it took."""
    return dict(json.loads(getattr(_thread, "report", "{}")))


def release_memory() -> None:
    """Frees what is kept for the next call, on the host and on the GPU. Results stay valid."""
    _engines.clear()


def shared_engine() -> Engine:
    _engines[:] = engines = _engines[:1] or [Engine()]
    return engines[0]


def _is_vtk(data: Any) -> bool:
    return any(kind.__name__ == "vtkDataObject" for kind in type(data).__mro__)


def _is_xarray(data: Any) -> bool:
    return hasattr(data, "coords") and hasattr(data, "isel")


def _steps_of(
    described: Description, call: lib.Call, data: Any, time: float | None
) -> Steps | None:
    """None unless the data is one (time, data) pair, or a series that the filter takes."""
    may_be_series = isinstance(data, Iterable) and not (
        isinstance(data, (str, dict)) or _is_vtk(data)
    )
    if is_pair(data):
        data = [data]
    elif not (may_be_series and (described.starts_at_time or _call.describe(call).timing)):
        return None
    elif _is_xarray(data):
        from . import _xarray

        data = _xarray.steps_of(data)
    if data is None or hasattr(data, "shape"):
        return None
    steps = Steps(data, keeps=described.starts_at_time)
    if described.starts_at_time:
        steps.go_to(call, time)
    return steps


def run(described: Description, data: Any, time: float | None = None, **keywords: Any) -> Any:
    given, time = described.lists_of(keywords), plain("time", time)
    naming = [key for key in given if described.keywords[key].type in ("array", "arrays")]
    chosen = [item for key in naming for item in given[key]]
    if not all(isinstance(item, str) for item in chosen):
        raise TypeError("Choose arrays by their names in the data.")
    engine, _thread.report = shared_engine(), "{}"
    with described.speaking_of_keywords():
        call = described.make_call(given)
        steps = _steps_of(described, call, data, time)
        data = steps.present if steps else data
        if _is_xarray(data) and keywords["coordinates"] in ("Automatic", 4):
            from . import _degrees

            coordinates = _degrees.coordinates_of(data, described.needs_lengths)
            call = described.make_call({**given, "coordinates": [coordinates]})
        call.time = steps.now if steps else time or 0
        if isinstance(data, Grid):
            first = GridInput(data)
            series = steps.series(lambda step: GridInput(step, first.sources[0])) if steps else None
            result, output = first.run(engine, call, series)
        elif _is_vtk(data):
            from ._vtk import dataset

            result, output = dataset.run_once(
                engine, call, data, steps.series(dataset.Dataset) if steps else None
            )
        elif _is_xarray(data):
            from . import _xarray

            call.time = call.time if steps or time else _xarray.time_of(data)
            key, main = next(iter(described.keywords.items()))
            named = given.get(key, [])
            if main.type == "formula":
                named = _xarray.names_in(keywords[key], data)
            result, output = _xarray.run(
                engine, call, data, steps, next(iter(named), None), named + chosen
            )
        else:
            raise TypeError(
                f"The data is of type {type(data).__name__}. Put arrays into an eddyline.Grid, or "
                "give a dataset of VTK, PyVista or xarray. A series is taken only by a filter that "
                "goes through time steps."
            )
    _thread.report = output.report
    for warning in (*output.warnings, *described.idle_keywords(given)):
        warnings.warn(described.with_keywords(warning), RunWarning, stacklevel=3)
    return result
