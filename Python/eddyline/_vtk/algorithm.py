"""A filter in VTK's pipeline, whatever its properties are."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkParallelCore import vtkMultiProcessController

from .. import _call
from .. import _library as lib
from . import requests, results, upstream, versions
from .dataset import Dataset
from .ranks import connect, count_ranks
from .source import Source
from .trees import copy_of


class Algorithm(Source):
    def __init__(self) -> None:
        product = _call.describe(_call.make_call(self._name, {})).product
        fixed = {lib.SURFACE: ["vtkPolyData"], lib.TABLE: ["vtkTable", "vtkDataObject"]}
        self._output_types = fixed.get(product, ["vtkDataObject"])
        super().__init__(inputType="vtkDataObject", nOutputPorts=len(self._output_types))
        self._shape: lib.Grid | None = None  # The output's own grid, if it has one.
        self._nodes: list[Any] = []  # Those of hyper tree grids, kept for the next run.
        self._controller = vtkMultiProcessController.GetGlobalController()
        self._report = "{}"
        self._is_cartesian = False  # Whether the last request's plan sets Cartesian coordinates.
        self._own_producer_time = 0  # When SetInputData() made its producer, which changes no data.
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
        if self._is_cartesian:
            properties["Coordinates"] = ("Cartesian",)
        for name, index in self._array_indices.items():
            info = self.GetInputArrayInformation(index)
            keys = vtkDataObject.FIELD_ASSOCIATION(), vtkDataObject.FIELD_ATTRIBUTE_TYPE()
            numbers = [info.Get(key) for key in keys if info.Has(key)]
            properties[name] = (info.Get(vtkDataObject.FIELD_NAME()) or "", *numbers)
        return _call.make_call(self._name, properties)

    def _traits(self) -> lib.Traits:
        """Where a property is wrong, RequestData() reports it, on all ranks."""
        with contextlib.suppress(_call.Error):
            return _call.describe(self._make_call())
        return lib.Traits()

    def _plan(self, call: lib.Call, request: Any) -> lib.Plan:
        ranks = count_ranks(self._controller)
        return requests.plan_of(call, self.GetInputInformation(), request, ranks)

    def _run(
        self, call: lib.Call, fetch: Callable[[], Any], alone: bool
    ) -> tuple[Dataset, _call.Output]:
        """Runs the call, collectively unless `alone`. `fetch` gives the input, or raises."""
        if count_ranks(self._controller) > 1 and not alone:
            connect(call, self._controller)
        traits = self._traits()
        try:
            data, producer = fetch(), self.GetInputAlgorithm()
            # Other steps will take the input's place.
            dataset = Dataset(copy_of(data) if traits.timing else data)
            if versions.own_time(producer) == self._own_producer_time:
                producer = None
            leaves = None if traits.timing else dataset.leaves
            dataset.last_change = versions.last_change(data, producer, leaves)
            dataset.last_change_by_hand = versions.last_change_by_hand(data, producer)
            dataset.prepare(call, traits.product)
            call.time = upstream.time_of(self, call, data)
            series = upstream.series_of(self, call) if traits.timing else None
        except Exception as error:  # The other ranks are waiting for this one.
            call.failure = _call.encode(str(error) or repr(error))
            _call.run(self._engine, call)
            raise
        output = _call.run(self._engine, call, dataset, self._aborts, series)
        self._nodes = dataset.nodes
        return dataset, output

    def _execute(self, fetch: Callable[[], Any], request: Any, outputs: Any) -> None:
        """Collective, unless the pieces are streamed."""
        ports = range(len(self._output_types))
        call, product = self._make_call(), self._traits().product
        plan = self._plan(call, request)
        streamed = bool(plan.is_streamed)
        speaks = streamed or not self._controller or self._controller.GetLocalProcessId() <= 0
        self._report = "{}"
        try:
            dataset, output = self._run(call, fetch, streamed)
        except _call.Error as error:
            for port in ports:
                if (target := vtkDataObject.GetData(outputs, port)) is not None:
                    results.make_empty(target)
            if isinstance(error, _call.AbortedError):
                self.SetAbortOutput(True)  # On all ranks, or only some would run again.
            elif speaks:
                self._say("Error", str(error))
            return
        last = outputs.GetInformationObject(ports[-1])
        if _makes_grid(product, dataset.data):
            if self._shape and list(self._shape.extent) != list(output.grid.extent):
                self.Modified()  # It was announced for another time; the next update does it again.
            grid = results.make_output(results.kind_of_grid(output), last)
            results.add_grid(output, grid, None if product == lib.NEW_GRID else dataset.data)
            # Without this, the ranks that have none of it would run again alone.
            grid.GetInformation().Set(grid.ALL_PIECES_EXTENT(), list(output.grid.extent), 6)
        elif product != lib.SURFACE:
            dataset.pass_on(call, output, vtkDataObject.GetData(last))
        if product in (lib.SURFACE, lib.TABLE):
            results.add_products(output, vtkDataObject.GetData(outputs))
        for port in ports if streamed else ():
            requests.cut_to_piece(vtkDataObject.GetData(outputs, port), request, plan)
        self._report = output.report
        for warning in output.warnings if speaks else ():
            self._say("Warning", warning)

    def _find_shape(self, info: Any) -> None:
        """The pipeline has to know a new grid's kind and extent, and only the data tells them."""
        call, kind, self._shape = self._make_call(), results.GRIDS[1], lib.Grid((0, -1) * 3)
        call.shape_only = 1
        rank = max(self._controller.GetLocalProcessId(), 0) if self._controller else 0
        with contextlib.suppress(_call.Error):  # RequestData() meets it again, and reports it.
            fetch = partial(upstream.update_early, self, call, rank, count_ranks(self._controller))
            _, output = self._run(call, fetch, False)
            kind = results.kind_of_grid(output)
            if output.grid.exact:
                self._shape = lib.Grid.from_buffer_copy(output.grid)
        results.make_output(kind, info)

    def _try_upstream(self, request: Any, outputs: Any, step: str, *arguments: Any) -> None:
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

            def refuse() -> None:
                raise _call.Error(failure)

            self._execute(refuse, request, outputs)

    def _has_failed(self) -> bool:
        return bool(self._failed_at == self.GetExecutive().GetPipelineMTime())

    def FillOutputPortInformation(self, port: int, info: Any) -> int:
        info.Set(vtkDataObject.DATA_TYPE_NAME(), self._output_types[port])
        return 1

    def RequestDataObject(self, _request: Any, inputs: Any, outputs: Any) -> int:
        data, self._shape = vtkDataObject.GetData(inputs[0]), None
        self._is_cartesian = False
        last = outputs.GetInformationObject(len(self._output_types) - 1)
        if self._output_types[-1] == "vtkDataObject":
            if data is None:
                return 0
            if _makes_grid(self._traits().product, data):
                self._find_shape(last)
            elif (
                old := vtkDataObject.GetData(last)
            ) is None or old.GetClassName() != data.GetClassName():
                last.Set(vtkDataObject.DATA_OBJECT(), data.NewInstance())
        self._try_upstream(outputs.GetInformationObject(0), outputs, "UpdateInformation")
        return 1

    def RequestInformation(self, _request: Any, _inputs: Any, outputs: Any) -> int:
        info = outputs.GetInformationObject(0)
        if self._shape:
            last = outputs.GetInformationObject(len(self._output_types) - 1)
            results.announce_place(self._shape, last)
        if self._traits().timing == lib.TIMELESS:
            info.Remove(Pipeline.TIME_STEPS())
            info.Remove(Pipeline.TIME_RANGE())
        return 1

    def RequestUpdateExtent(self, step: Any, inputs: Any, outputs: Any) -> int:
        source, request = inputs[0].GetInformationObject(0), _asked_output(step, outputs)
        self._is_cartesian = False
        plan = self._plan(self._make_call(), request)
        self._is_cartesian = bool(plan.is_cartesian)
        requests.ask_upstream(source, count_ranks(self._controller), plan)
        if len(self._output_types) > 1:
            requests.ask_for_ghosts_of_trees(source)
        self._try_upstream(request, outputs, "Update", self.GetInputConnection(0, 0).GetIndex())
        return 1

    def RequestData(self, step: Any, inputs: Any, outputs: Any) -> int:
        request = _asked_output(step, outputs)
        if not self._has_failed():
            self._execute(partial(vtkDataObject.GetData, inputs[0]), request, outputs)
        if len(self._output_types) > 1 and not self._plan(self._make_call(), request).is_streamed:
            for other in map(outputs.GetInformationObject, range(len(self._output_types))):
                if other is not request:
                    requests.mark_complete(other, inputs[0].GetInformationObject(0))
        return 1  # With 0 the executive would add a second error, which names no cause.


def _makes_grid(product: int, data: Any) -> bool:
    """Whether the last output is a grid that the input is not."""
    return product == lib.NEW_GRID or (product != lib.SURFACE and bool(data.IsA("vtkTable")))


def _asked_output(step: Any, outputs: Any) -> Any:
    return outputs.GetInformationObject(max(step.Get(Pipeline.FROM_OUTPUT_PORT()), 0))
