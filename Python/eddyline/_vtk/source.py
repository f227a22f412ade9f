"""What the filters and the reader have in common."""

from __future__ import annotations

from typing import Any

from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkOutputWindow

from .. import _call


class Source(VTKPythonAlgorithmBase):  # type: ignore[misc]
    """filters.py derives a class for each of the plugin's proxies, which sets these three."""

    _name: str
    _defaults: dict[str, tuple[Any, ...]]
    _array_indices: dict[str, int]  # The properties that are VTK's input arrays.

    def __init__(self, **ports: Any) -> None:
        super().__init__(**ports)
        self._values = dict(self._defaults)
        self._engine = _call.Engine()

    def GetOutput(self, port: int = 0) -> Any:
        return self.GetOutputDataObject(port)

    def _set(self, name: str, values: tuple[Any, ...]) -> None:
        if self._values[name] != values:
            self._values[name] = values
            self.Modified()

    def _say(self, kind: str, text: str) -> None:
        """As vtkErrorMacro and vtkWarningMacro do."""
        message = f"{kind}: vtk{self._name}: {text}\n"
        if self.HasObserver(kind + "Event"):
            self.InvokeEvent(kind + "Event", message)
        elif self.GetGlobalWarningDisplay():
            getattr(vtkOutputWindow.GetInstance(), f"Display{kind}Text")(message)

    def _aborts(self, share: float) -> bool:
        self.UpdateProgress(share)
        return bool(self.CheckAbort())
