"""The reader in VTK's pipeline."""

from __future__ import annotations

import math
import weakref
from typing import Any

from vtkmodules.vtkCommonCore import vtkDataArraySelection
from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from .. import _call
from .. import _library as lib
from .results import GRIDS, add_products, announce_place, make_output
from .source import Source


class Reader(Source):
    def __init__(self) -> None:
        super().__init__(nInputPorts=0, outputType="vtkDataSet")
        self._selections = {"Point": vtkDataArraySelection(), "Cell": vtkDataArraySelection()}
        self._files: _call.Output | None = None  # As RequestDataObject() found them.
        self._failure = ""  # Why the files could not be described, if they could not.
        # VTK would never free a reader that an observer of its own member holds.
        reader = weakref.proxy(self)
        for selection in self._selections.values():
            selection.AddObserver("ModifiedEvent", lambda *_: reader.Modified())

    def GetPointDataArraySelection(self) -> Any:
        return self._selections["Point"]

    def GetCellDataArraySelection(self) -> Any:
        return self._selections["Cell"]

    def CanReadFile(self, path: str) -> int:
        """Whether File, Open offers this reader: a .vtk or .pvd file may hold other data."""
        try:
            if path.lower().endswith((".vtk", ".pvd")):
                _call.read(self._engine, _call.make_call(self._name, {"FileNames": [path]}))
        except _call.Error:
            return 0
        return 1

    def _choose_arrays(self) -> lib.Call:
        """A call that goes on with the series that RequestInformation() has opened."""
        properties = {}
        for kind, selection in self._selections.items():
            if numbers := range(selection.GetNumberOfArrays()):
                names, settings = selection.GetArrayName, selection.GetArraySetting
                properties[kind + "ArrayStatus"] = (*map(names, numbers), *map(settings, numbers))
        return _call.make_call(self._name, properties)

    def RequestDataObject(self, _request: Any, _inputs: Any, outputs: Any) -> int:
        self._files, self._failure = None, ""
        try:
            self._files = _call.read(self._engine, _call.make_call(self._name, self._values))
        except _call.Error as error:  # In the GUI, properties are still to be filled in.
            self._failure = str(error)
        make_output(
            GRIDS[self._files.grid_kind if self._files else 0], outputs.GetInformationObject(0)
        )
        return 1

    def RequestInformation(self, _request: Any, _inputs: Any, outputs: Any) -> int:
        info = outputs.GetInformationObject(0)
        info.Set(self.CAN_PRODUCE_SUB_EXTENT(), 1)
        info.Remove(Pipeline.TIME_STEPS())
        info.Remove(Pipeline.TIME_RANGE())
        if not (files := self._files):
            info.Set(Pipeline.WHOLE_EXTENT(), [0, -1] * 3, 6)
            return 1
        for warning in files.warnings:
            self._say("Warning", warning)
        for result in files.results:
            if result.role <= lib.CELL_DATA:
                self._selections[("Point", "Cell")[result.role]].AddArray(result.name)
        announce_place(files.grid, info)
        if times := files.times:
            info.Set(Pipeline.TIME_STEPS(), times, len(times))
            info.Set(Pipeline.TIME_RANGE(), [times[0], times[-1]], 2)
        return 1

    def RequestData(self, _request: Any, _inputs: Any, outputs: Any) -> int:
        info, asked = outputs.GetInformationObject(0), Pipeline.UPDATE_TIME_STEP()
        data, extent = vtkDataObject.GetData(info), info.Get(Pipeline.UPDATE_EXTENT())
        time = info.Get(asked) if info.Has(asked) else -math.inf
        try:
            if self._failure:
                raise _call.Error(self._failure)
            output = _call.read(self._engine, self._choose_arrays(), time, extent, self._aborts)
        except _call.AbortedError:
            return 1
        except _call.Error as error:
            self._say("Error", str(error))
            return 0  # An empty piece would pass for the edge of the domain.
        add_products(output, data, extent)
        for time in output.times:
            data.GetInformation().Set(vtkDataObject.DATA_TIME_STEP(), time)
        for warning in output.warnings:
            self._say("Warning", warning)
        return 1
