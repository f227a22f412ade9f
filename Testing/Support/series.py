"""A source of time steps."""

from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline


class Series(VTKPythonAlgorithmBase):
    """Gives `data_at(time)` for the last of `times` that is not after the one asked for."""

    has_steps = True  # Without, it announces only their range.

    def __init__(self, times, data_at):
        self.times, self.data_at, self.asked = [float(t) for t in times], data_at, []
        self.first = data_at(self.times[0])
        super().__init__(nInputPorts=0, outputType=self.first.GetClassName())

    def RequestInformation(self, _request, _inputs, outputs):
        info = outputs.GetInformationObject(0)
        if self.has_steps:
            info.Set(Pipeline.TIME_STEPS(), self.times, len(self.times))
        info.Set(Pipeline.TIME_RANGE(), [self.times[0], self.times[-1]], 2)
        info.Set(self.CAN_HANDLE_PIECE_REQUEST(), 1)
        if hasattr(self.first, "GetExtent"):
            info.Set(Pipeline.WHOLE_EXTENT(), self.first.GetExtent(), 6)
        return 1

    def RequestData(self, _request, _inputs, outputs):
        info, output = outputs.GetInformationObject(0), vtkDataObject.GetData(outputs)
        asked = info.Get(Pipeline.UPDATE_TIME_STEP())
        self.asked.append(max([self.times[0], *(t for t in self.times if t <= asked)]))
        output.ShallowCopy(self.data_at(self.asked[-1]))
        output.GetInformation().Set(output.DATA_TIME_STEP(), self.asked[-1])
        return 1
