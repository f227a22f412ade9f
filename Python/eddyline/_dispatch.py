"""Takes the keywords of a filter's function to the engine, for each kind of data."""

from __future__ import annotations

import json
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _call
from . import _library as lib
from ._call import Engine, Error, RunWarning
from ._grid import Grid
from ._results import GridInput
from ._steps import Steps, is_pair

EARTH_RADIUS = 6371008.8

_engines: list[Engine] = []
_thread = threading.local()

_WITHOUT_LENGTHS = ("EddylineContour", "EddylineSmooth")
_FOR_EACH_AXIS = ("periodic", "sigma", "radius", "origin", "spacing", "dimensions")
# Keywords that count only with another: their default, that other, and the values that it needs.
_SWITCHED = {
    "fill_value": (0, "use_fill_value", (True,)),
    "sphere_radius": (EARTH_RADIUS, "coordinates", ("Longitude Latitude", "Automatic", 1, 4)),
    "isovalue": (0, "isovalue_mode", ("Value", 1)),
    "volume_fraction": (0.05, "isovalue_mode", ("Volume Fraction", 0)),
    "standard_deviations": (1, "isovalue_mode", ("Standard Deviations", 2)),
    "sigma": (1, "kernel", ("Gaussian", 0)),
    "radius": (1, "kernel", ("Box", "Median", "Custom", 1, 2, 3)),
    "preserve_slopes": (False, "kernel", ("Gaussian", "Box", 0, 1)),
    "outlier_threshold": (2, "detect_outliers", (True,)),
    "outlier_noise": (-1, "detect_outliers", (True,)),
    "weigh_by_interval": (False, "over_time", (True,)),
    "weights": (None, "kernel", ("Custom", 3)),
}


def last_report() -> dict[str, Any]:
    """What this thread's last call did: where it ran, what it moved, and how long it took."""
    return dict(json.loads(getattr(_thread, "report", "{}")))


def release_memory() -> None:
    """Frees what is kept for the next call, on the host and on the GPU. Results stay valid."""
    _engines.clear()


def each_axis(chosen: Any) -> Any:
    """A choice of axes as three flags, if it is letters or one flag for all."""
    if isinstance(chosen, str) and set(chosen) <= set("xyz"):
        return [axis in chosen for axis in "xyz"]
    return [chosen] * 3 if isinstance(chosen, bool) else chosen


def _plain(keyword: str, value: Any) -> Any:
    """Python's own numbers, with durations in seconds."""
    if (kind := getattr(getattr(value, "dtype", None), "kind", "")) == "M":
        raise TypeError(f"{keyword} is a date. Give the time since the first step.")
    value = np.asarray(value) / np.timedelta64(1, "s") if kind == "m" else value
    return value.tolist() if hasattr(value, "tolist") else value


def _as_list(keyword: str, value: Any) -> list[Any]:
    value = each_axis(value) if keyword == "periodic" else value
    value = _plain(keyword, value)
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        value = [value] * (3 if keyword in _FOR_EACH_AXIS else 1)
    values = [_plain(keyword, item) for item in value]
    for item in values:
        is_number = isinstance(item, float) or (isinstance(item, int) and abs(item) < 2**63)
        if not is_number and not (isinstance(item, str) and "\0" not in item):
            raise TypeError(f"{keyword} holds {item!r:.40}. Give numbers or names, in a flat list.")
    return values


def _names_an_array(keyword: str) -> bool:
    return keyword.startswith(("velocity", "contour")) or keyword.endswith(("array", "arrays"))


def _camel_case(keyword: str) -> str:
    return keyword.title().replace("_", "")


def _with_keywords(message: str, keywords: Any) -> str:
    """The engine speaks of properties. What it quotes are the user's own names."""
    known = {_camel_case(keyword): keyword for keyword in keywords}
    return re.sub(r"\B'.*?'\B|\w+", lambda word: known.get(word[0], word[0]), message)


@contextmanager
def speaking_of(keywords: Any) -> Iterator[None]:
    try:
        yield
    except Error as error:
        error.args = (_with_keywords(str(error), keywords),)
        raise


def _lists_of(keywords: dict[str, Any]) -> dict[str, list[Any]]:
    return {key: _as_list(key, value) for key, value in keywords.items() if value is not None}


def make_call(name: str, keywords: dict[str, Any]) -> lib.Call:
    return _call.make_call(
        name, {_camel_case(key): items for key, items in _lists_of(keywords).items()}
    )


def shared_engine() -> Engine:
    _engines[:] = engines = _engines[:1] or [Engine()]
    return engines[0]


def _is_vtk(data: Any) -> bool:
    return any(kind.__name__ == "vtkDataObject" for kind in type(data).__mro__)


def _is_xarray(data: Any) -> bool:
    return hasattr(data, "coords") and hasattr(data, "isel")


def _steps_of(name: str, data: Any, time: float | None, keywords: dict[str, Any]) -> Steps | None:
    """Only two filters take several."""
    takes_several = name == "EddylineFTLE" or keywords.get("over_time", False)
    if is_pair(data):
        data = [data]
    elif _is_xarray(data) and takes_several:
        from . import _xarray

        data = _xarray.steps_of(data)
    elif not takes_several or _is_vtk(data) or hasattr(data, "shape"):
        return None
    if not isinstance(data, Iterable) or isinstance(data, (str, dict)):
        return None
    steps = Steps(data, keeps=name == "EddylineFTLE")
    if name == "EddylineFTLE":
        steps.go_to(time, backward=_as_list("integration_time", keywords["integration_time"]) < [0])
    return steps


def run(name: str, data: Any, time: float | None = None, **keywords: Any) -> Any:
    """The first keyword chooses the array to work on, unless it is a formula."""
    given, time = _lists_of(keywords), _plain("time", time)
    chosen = [item for key, items in given.items() if _names_an_array(key) for item in items]
    if not all(isinstance(item, str) for item in chosen):
        raise TypeError("Choose arrays by their names in the data.")
    engine, _thread.report = shared_engine(), "{}"
    with speaking_of(keywords):
        steps = _steps_of(name, data, time, keywords)
        data = steps.present if steps else data
        if _is_xarray(data) and keywords["coordinates"] in ("Automatic", 4):
            from . import _degrees

            given["coordinates"] = [_degrees.coordinates_of(data, name not in _WITHOUT_LENGTHS)]
        call = make_call(name, given)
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

            key, call.time = (
                next(iter(keywords)),
                call.time if steps or time else _xarray.time_of(data),
            )
            named = (
                _xarray.names_in(keywords[key], data) if key == "expression" else given.get(key, [])
            )
            result, output = _xarray.run(
                engine, call, data, steps, next(iter(named), None), named + chosen
            )
        else:
            raise TypeError(
                f"The data is of type {type(data).__name__}. Put arrays into an eddyline.Grid, or "
                "give a dataset of VTK, PyVista or xarray. Only ftle, and average with "
                "over_time, take a series."
            )
    _thread.report = output.report
    for key, (default, switch, needed) in _SWITCHED.items():
        if set(given.get(key, ())) - {default} and keywords[switch] not in needed:
            output.warnings.append(f"{key} has no effect unless {switch} is {needed[0]!r}.")
    for warning in output.warnings:
        warnings.warn(_with_keywords(warning, keywords), RunWarning, stacklevel=3)
    return result
