"""Updates of the pipeline upstream that a filter makes itself, as in the compiled Upstream.h."""

from __future__ import annotations

import math
from typing import Any

from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from .. import _call
from .. import _library as lib
from .dataset import Dataset
from .requests import TIME, plan_of


def _update(algorithm: Any, when: str) -> Any:
    done = algorithm.GetInputExecutive(0, 0).Update(algorithm.GetInputConnection(0, 0).GetIndex())
    if not done or (data := vtkDataObject.GetData(algorithm.GetInputInformation())) is None:
        raise _call.Error(
            f"A filter or reader upstream failed{when}, and says why in its own message."
        )
    return data


def time_of(algorithm: Any, call: lib.Call, data: Any) -> float:
    if data.GetInformation().Has(data.DATA_TIME_STEP()):
        return float(data.GetInformation().Get(data.DATA_TIME_STEP()))
    return float(plan_of(call, algorithm.GetInputInformation()).time)


def series_of(algorithm: Any, call: lib.Call) -> _call.Series:
    """The input's time steps. Fetching one replaces the data that the input holds."""
    info = algorithm.GetInputInformation()
    plan = plan_of(call, info)
    times: tuple[float, ...] = info.Get(Pipeline.TIME_STEPS()) or ()

    def fetch(step: int) -> Dataset:
        info.Set(TIME, times[step])
        try:
            return Dataset(_update(algorithm, f" at step {step}, time {times[step]:g}"))
        finally:
            info.Set(TIME, plan.time)

    return _call.Series(
        plan.now, plan.step_count, lambda n: times[n] if n < len(times) else math.nan, fetch
    )


def update_early(algorithm: Any, call: lib.Call, rank: int, ranks: int) -> Any:
    """This rank's piece of the input, ahead of the pipeline's requests."""
    info = algorithm.GetInputInformation()
    algorithm.GetInputAlgorithm().UpdateInformation()
    if (plan := plan_of(call, info)).asks_for_time:
        info.Set(TIME, plan.time)
    info.Set(Pipeline.UPDATE_PIECE_NUMBER(), rank)
    info.Set(Pipeline.UPDATE_NUMBER_OF_PIECES(), ranks)
    if info.Has(Pipeline.WHOLE_EXTENT()):
        info.Set(Pipeline.UPDATE_EXTENT(), info.Get(Pipeline.WHOLE_EXTENT()), 6)
    return _update(algorithm, "")
