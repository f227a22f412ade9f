"""What the filters and the reader have in common."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkOutputWindow
from vtkmodules.vtkCommonDataModel import vtkDataObject

from .. import _call
from .. import _library as lib


def text(value: Any) -> str | bytes:
    """Checks the value of a text property. ParaView gives an empty text as None."""
    if not isinstance(value, (str, bytes, type(None))):
        raise TypeError(f"a text is needed, not {type(value).__name__}")
    return value or ""


class Source(VTKPythonAlgorithmBase):  # type: ignore[misc]
    """The generated filters.py derives a class for each description, which sets these three."""

    _name: str
    _defaults: dict[str, tuple[Any, ...]]
    _array_indices: dict[str, int]  # The properties that are VTK's input arrays.

    def __init__(self, **ports: Any) -> None:
        super().__init__(**ports)
        self._values = dict(self._defaults)
        self._engine = _call.Engine()
        lib.find_ranges(self._engine.handle)

    def GetOutput(self, port: int = 0) -> Any:
        return self.GetOutputDataObject(port)

    def _set(self, name: str, values: Iterable[Any]) -> None:
        before, self._values[name] = self._values[name], tuple(values)
        if self._values[name] != before:
            self.Modified()

    def _set_status(self, name: str, item: str, wanted: Any) -> None:
        """Adds an item to a list of names, or takes it out."""
        items = dict.fromkeys((*self._values[name], text(item)))
        self._set(name, (other for other in items if other != item or int(wanted)))

    def _choose_array(self, index: int, name: str | None) -> None:
        either = vtkDataObject.FIELD_ASSOCIATION_POINTS_THEN_CELLS
        self.SetInputArrayToProcess(index, 0, 0, either, name or "")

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
