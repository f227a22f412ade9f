"""A filter in VTK's pipeline, whatever its properties are."""

from __future__ import annotations

import contextlib
import ctypes
from typing import Any

from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkParallelCore import vtkMultiProcessController

from .. import _call
from .. import _library as lib
from . import requests, versions
from .dataset import Dataset
from .ranks import count_ranks, ranks_of
from .source import Source


class Algorithm(Source):
    def __init__(self) -> None:
        self._makes_surface = _call.describe(_call.make_call(self._name, {})).makes_surface
        output = "vtkPolyData" if self._makes_surface else "vtkDataObject"
        super().__init__(inputType="vtkDataObject", outputType=output)
        self._controller = vtkMultiProcessController.GetGlobalController()
        self._report = "{}"
        self._own_producer_time = 0  # Being made announces no change to the data.
        self._failed_at = 0  # The pipeline's time, when the other ranks heard of a failure.

    def GetReport(self) -> str:
        """JSON on the last run, over all ranks. It is an empty object if that run failed."""
        return self._report

    def SetController(self, controller: Any) -> None:
        """The ranks that hold the input; None for this rank alone."""
        if controller is not self._controller:
            self._controller = controller
            self.Modified()

    def GetController(self) -> Any:
        return self._controller

    def SetInputDataObject(self, *port_and_data: Any) -> None:
        before = self.GetMTime()
        super().SetInputDataObject(*port_and_data)
        if port_and_data[-1] is not None and self.GetMTime() != before:
            self._own_producer_time = versions.own_time(self.GetInputAlgorithm())

    SetInputData = SetInputDataObject

    def GetInput(self) -> Any:
        return self.GetInputDataObject(0, 0)

    def _make_call(self) -> lib.Call:
        properties = dict(self._values)
        for name, index in self._array_indices.items():
            info = self.GetInputArrayInformation(index)
            keys = vtkDataObject.FIELD_ASSOCIATION(), vtkDataObject.FIELD_ATTRIBUTE_TYPE()
            numbers = [info.Get(key) for key in keys if info.Has(key)]
            properties[name] = (info.Get(vtkDataObject.FIELD_NAME()) or "", *numbers)
        return _call.make_call(self._name, properties)

    def _execute(self, data: Any, request: Any, failure: str = "") -> None:
        """Collective, unless the pieces are streamed."""
        target, call = vtkDataObject.GetData(request), self._make_call()
        ranks = count_ranks(self._controller)
        streamed = requests.is_streamed(request, ranks)
        if ranks > 1 and not streamed:
            call.ranks = ctypes.pointer(ranks_of(self._controller))
        speaks = not call.ranks or call.ranks[0].rank == 0
        self._report = "{}"
        try:
            try:
                dataset = self._take(data, failure)
                dataset.prepare(call, self._makes_surface)
            except Exception as error:  # The other ranks are waiting for this one.
                call.failure = _call.encode(str(error) or repr(error))
                _call.run(self._engine, call)
                raise
            output = dataset.run(self._engine, call, target, self._aborts)
        except _call.Error as error:
            if target is not None:
                target.Initialize()
            if isinstance(error, _call.AbortedError):
                self.SetAbortOutput(True)  # On all ranks, or only some would run again.
            elif speaks:
                self._say("Error", str(error))
            return
        if streamed:
            requests.cut_to_piece(target, request)
        self._report = output.report
        for warning in output.warnings if speaks else ():
            self._say("Warning", warning)

    def _take(self, data: Any, failure: str) -> Dataset:
        if failure:
            raise _call.Error(failure)
        dataset, producer = Dataset(data), self.GetInputAlgorithm()
        if versions.own_time(producer) == self._own_producer_time:
            producer = None
        dataset.last_change = versions.last_change(data, producer, dataset.leaves)
        return dataset

    def _try_upstream(self, request: Any, step: str, *arguments: Any) -> None:
        """Where upstream fails, VTK skips this filter, and the other ranks would wait for it.

        So upstream is asked beforehand, and a rank on which it fails ends the run on all.
        """
        if count_ranks(self._controller) == 1 or self._has_failed():
            return
        if not getattr(self.GetInputExecutive(0, 0), step)(*arguments):
            self._failed_at = self.GetExecutive().GetPipelineMTime()
            failure = (
                f"A filter or reader upstream failed on rank {self._controller.GetLocalProcessId()}"
                ", and says why in its own message. Some filters fail on a rank that has no data, "
                "as all but the first are behind a serial reader."
            )
            self._execute(None, request, failure)

    def _has_failed(self) -> bool:
        return bool(self._failed_at == self.GetExecutive().GetPipelineMTime())

    def RequestDataObject(self, _request: Any, inputs: Any, outputs: Any) -> int:
        data, output = vtkDataObject.GetData(inputs[0]), vtkDataObject.GetData(outputs)
        if not self._makes_surface:
            if data is None:
                return 0
            if output is None or output.GetClassName() != data.GetClassName():
                outputs.GetInformationObject(0).Set(vtkDataObject.DATA_OBJECT(), data.NewInstance())
        self._try_upstream(outputs.GetInformationObject(0), "UpdateInformation")
        return 1

    def RequestUpdateExtent(self, _request: Any, inputs: Any, outputs: Any) -> int:
        reach = [0, 0, 0]
        with contextlib.suppress(_call.Error):  # RequestData() reports it, on all ranks.
            reach = list(_call.describe(self._make_call()).reach)
        request, ranks = outputs.GetInformationObject(0), count_ranks(self._controller)
        requests.ask_upstream(inputs[0].GetInformationObject(0), request, ranks, reach)
        self._try_upstream(request, "Update", self.GetInputConnection(0, 0).GetIndex())
        return 1

    def RequestData(self, _request: Any, inputs: Any, outputs: Any) -> int:
        if not self._has_failed():
            self._execute(vtkDataObject.GetData(inputs[0]), outputs.GetInformationObject(0))
        return 1  # With 0 the executive would add a second error, which names no cause.
