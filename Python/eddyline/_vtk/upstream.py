"""Updates of the pipeline upstream that a filter makes itself, as in the compiled Upstream.h."""

from __future__ import annotations

import math
from typing import Any

from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from .. import _call
from .. import _library as lib
from .dataset import Dataset

_ASKED = Pipeline.UPDATE_TIME_STEP()


def _times(algorithm: Any) -> tuple[float, ...]:
    """The steps, or without any the ends of the range."""
    info = algorithm.GetInputInformation()
    return info.Get(Pipeline.TIME_STEPS()) or info.Get(Pipeline.TIME_RANGE()) or ()


def _update(algorithm: Any, when: str) -> Any:
    done = algorithm.GetInputExecutive(0, 0).Update(algorithm.GetInputConnection(0, 0).GetIndex())
    if not done or (data := vtkDataObject.GetData(algorithm.GetInputInformation())) is None:
        raise _call.Error(
            f"A filter or reader upstream failed{when}, and says why in its own message."
        )
    return data


def time_of(algorithm: Any, data: Any) -> float:
    if data.GetInformation().Has(data.DATA_TIME_STEP()):
        return float(data.GetInformation().Get(data.DATA_TIME_STEP()))
    info, times = algorithm.GetInputInformation(), _times(algorithm)
    return 0.0 if not times else float(info.Get(_ASKED)) if info.Has(_ASKED) else times[0]


def series_of(algorithm: Any) -> _call.Series | None:
    """Fetching a step replaces the data that the input holds."""
    info, times = algorithm.GetInputInformation(), _times(algorithm)
    asked = info.Get(_ASKED)

    def fetch(step: int) -> Dataset:
        info.Set(_ASKED, times[step])
        try:
            return Dataset(_update(algorithm, f" at step {step}, time {times[step]:g}"))
        finally:
            info.Set(_ASKED, asked)

    count = len(times) if info.Get(Pipeline.TIME_STEPS()) else -1
    if not times or (count < 0 and times[0] == times[-1]):
        return None
    now = max(times[0], min(asked, times[-1]))
    return _call.Series(now, count, lambda n: times[n] if n < len(times) else math.nan, fetch)


def ask_for_a_time(algorithm: Any, traits: lib.Traits) -> None:
    """Otherwise it would be the last one fetched."""
    info, times = algorithm.GetInputInformation(), _times(algorithm)
    if times and (traits.timing == lib.TIMELESS or not info.Has(_ASKED)):
        info.Set(_ASKED, next((time for time in times if time >= traits.first_time), times[-1]))


def update_early(algorithm: Any, traits: lib.Traits, rank: int, ranks: int) -> Any:
    """This rank's piece of the input, ahead of the pipeline's requests."""
    info = algorithm.GetInputInformation()
    algorithm.GetInputAlgorithm().UpdateInformation()
    ask_for_a_time(algorithm, traits)
    info.Set(Pipeline.UPDATE_PIECE_NUMBER(), rank)
    info.Set(Pipeline.UPDATE_NUMBER_OF_PIECES(), ranks)
    if info.Has(Pipeline.WHOLE_EXTENT()):
        info.Set(Pipeline.UPDATE_EXTENT(), info.Get(Pipeline.WHOLE_EXTENT()), 6)
    return _update(algorithm, "")
