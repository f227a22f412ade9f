"""Runs a filter on each kind of data: a Grid, VTK, PyVista, xarray or pandas, or a series."""

from __future__ import annotations

import json
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

from . import _on_grid
from ._call import Guess, RunWarning
from ._grid import Grid
from ._job import Job
from ._keywords import Description, is_duration, plain
from ._progress import Progress
from ._results import Results
from ._steps import Steps, is_pair

if TYPE_CHECKING:
    from typing_extensions import Concatenate, ParamSpec

    _P = ParamSpec("_P")
    _R = TypeVar("_R", covariant=True)

    class _Filter(Protocol[_P, _R]):
        @overload
        def __call__(self, data: Grid | Results, *args: _P.args, **keywords: _P.kwargs) -> _R: ...
        @overload
        def __call__(self, data: object, *args: _P.args, **keywords: _P.kwargs) -> Any: ...


_thread = threading.local()


def keeps_kind(function: Callable[Concatenate[Grid, _P], _R]) -> _Filter[_P, _R]:
    """Tells a type checker that data other than a Grid is welcome too."""
    return function  # type: ignore[return-value]


def last_report() -> dict[str, Any]:
    """What this thread's last call did: where it ran, what it moved, and how long it took."""
    return dict(json.loads(getattr(_thread, "report", "{}")))


def _is_vtk(data: Any) -> bool:
    return any(kind.__name__ == "vtkDataObject" for kind in type(data).__mro__)


def _is_xarray(data: Any) -> bool:
    return hasattr(data, "coords") and hasattr(data, "isel")


def _is_frame(data: Any) -> bool:
    return hasattr(data, "columns") and hasattr(data, "reset_index")


def _as_grid(data: Grid | Results) -> Grid:
    return data if isinstance(data, Grid) else data._as_grid()


def _steps_of(job: Job, data: Any) -> Steps | None:
    """None unless the data is one (time, data) pair, or pairs that the filter takes."""
    is_whole = isinstance(data, (str, dict)) or hasattr(data, "shape") or _is_xarray(data)
    if is_pair(data):
        data = [data]
    elif is_whole or not isinstance(data, Iterable) or _is_vtk(data) or not job.takes_series:
        return None
    steps = Steps(data)
    if job.described.time == "start":
        steps.go_to(job.call(), job.time)
    return steps


def _job_of(described: Description, data: Any, keywords: dict[str, Any]) -> Job:
    in_seconds = False
    if described.time:
        times = {key: keywords[key] for key, keyword in described.keywords.items() if keyword.time}
        times["time"] = keywords.get("time")
        in_seconds = any(map(is_duration, times.values()))
        if _is_xarray(data) and hasattr(data.coords, "variables"):
            from ._xarray.times import instants_in_seconds

            keywords.update(instants_in_seconds(described, data, times))
    time = keywords.pop("time", None)
    time = time if time is None else plain("time", time)
    if isinstance(time, str):
        raise TypeError("time is a text, but the data has no dates. Give it as a number.")
    job = Job(described, described.lists_of(keywords), time, in_seconds)
    if not all(isinstance(name, str) for name in job.all_names()):
        raise TypeError("Choose arrays by their names in the data.")
    return job


def _run_on(job: Job, data: Any, components: Sequence[Any]) -> tuple[Any, str, Sequence[str]]:
    """Returns the result, the report and the warnings."""
    steps = None if isinstance(data, Grid) else _steps_of(job, data)
    if steps:
        data, job = steps.present, job._replace(in_seconds=job.in_seconds or steps.in_seconds)
    if components and not all(_is_xarray(x) and hasattr(x, "shape") for x in (data, *components)):
        raise TypeError(
            "Only xarray's DataArrays can be given side by side. Put other arrays into an "
            "eddyline.Grid, and give all else by keyword."
        )
    if isinstance(data, Results):
        job = job.with_guess(Guess(list(data._velocity), False))
    if isinstance(data, (Grid, Results)):
        result = results = _on_grid.run(job, _as_grid(data), steps, _as_grid)
        if isinstance(data, Results) and type(results) is Results:
            results.coordinates = data.coordinates
    elif _is_frame(data):
        from . import _frames

        result = results = _frames.run(job._replace(time=steps.now) if steps else job, data, steps)
    elif _is_xarray(data):
        from . import _xarray

        result, results = _xarray.run(job, data, components, steps)
    elif _is_vtk(data):
        from ._vtk.functions import run_once

        result, output = run_once(job._replace(time=steps.now) if steps else job, data, steps)
        return result, output.report, output.warnings
    else:
        raise TypeError(
            f"The data is of type {type(data).__name__}. Put arrays into an eddyline.Grid, or "
            "give a dataset of VTK, PyVista or xarray, or a DataFrame of pandas. A series is taken "
            "only by a filter that goes through time steps."
        )
    return result, results._report, results._warnings


def _run_shown(
    described: Description, data: Any, components: Any, keywords: dict[str, Any], ranks: Any = None
) -> Any:
    _thread.report, progress = "{}", Progress(described.name)
    try:
        with described.speaking_of_keywords():
            job = _job_of(described, data, keywords)
            shown = progress if ranks is None or ranks.comm.rank == 0 else None
            result, _thread.report, said = _run_on(
                job._replace(ranks=ranks, progress=shown), data, components
            )
    finally:
        progress.close()
    for warning in (*said, *described.idle_keywords(job.given)):
        warnings.warn(described.with_keywords(warning), RunWarning, stacklevel=4)
    return result


def run(described: Description, data: Any, components: Any, comm: Any, **keywords: Any) -> Any:
    if comm is None:
        return _run_shown(described, data, components, keywords)
    from ._mpi import Ranks

    with Ranks(comm) as ranks:
        return _run_shown(described, data, components, keywords, ranks)
