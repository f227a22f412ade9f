"""The classes vtkEddyline*, with the compiled ones' methods, made from the plugin's XML."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

from vtkmodules.vtkCommonDataModel import vtkDataObject

from .._proxies import FILTERS
from .algorithm import Algorithm
from .reader import Reader
from .source import Source


def _text(value: Any) -> str | bytes:
    """ParaView gives an empty text as None."""
    if not isinstance(value, (str, bytes, type(None))):
        raise TypeError(f"a text is needed, not {type(value).__name__}")
    return value or ""


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "IntVectorProperty": int,
    "DoubleVectorProperty": float,
    "StringVectorProperty": _text,
}


def _array_members(name: str, index: int) -> dict[str, Any]:
    def choose(self: Source, array: str | None) -> None:
        either = vtkDataObject.FIELD_ASSOCIATION_POINTS_THEN_CELLS
        self.SetInputArrayToProcess(index, 0, 0, either, array or "")

    return {"Set" + name: choose}


def _constant_of(name: str, label: str) -> str:
    """What the class calls an entry of that property. AUTOMATIC alone is the device's."""
    is_taken = (name, label) == ("Coordinates", "Automatic")
    return (f"{label} {name}" if is_taken else label).upper().replace(" ", "_")


def _value_members(name: str, field: ElementTree.Element) -> dict[str, Any]:
    convert, is_single = _CONVERTERS[field.tag], field.get("number_of_elements") == "1"
    is_switch = field.find("BooleanDomain") is not None

    def set_value(self: Source, *values: Any) -> None:
        is_list = len(values) == 1 and not is_single
        self._set(name, tuple(map(convert, values[0] if is_list else values)))

    def get_value(self: Source) -> Any:
        values = self._values[name]
        return bool(values[0]) if is_switch else values[0] if is_single else values

    members: dict[str, Any] = {"Set" + name: set_value, "Get" + name: get_value}
    if is_switch:
        members[name + "On"] = lambda self: set_value(self, 1)
        members[name + "Off"] = lambda self: set_value(self, 0)
    if clear := field.get("clean_command"):
        members[clear] = lambda self: self._set(name, ())
        members[field.attrib["command"]] = lambda self, value: self._set(
            name, (*self._values[name], convert(value))
        )
    for entry in field.iter("Entry"):
        if not (label := entry.attrib["text"]).isdigit():
            members[_constant_of(name, label)] = int(entry.attrib["value"])
    return members


def _selection_members(name: str, field: ElementTree.Element) -> dict[str, Any]:
    """For a list of names to tick, such as Quantities, whose command is SetQuantityStatus."""
    item = field.attrib["command"].removeprefix("Set").removesuffix("Status")

    def set_status(self: Source, key: str, wanted: Any) -> None:
        ticked = dict.fromkeys((*self._values[name], _text(key)))
        self._set(name, tuple(other for other in ticked if other != key or int(wanted)))

    def get_item(self: Source, number: int) -> Any:
        return dict(enumerate(self._values[name])).get(number)

    return {
        f"Set{item}Status": set_status,
        "Add" + item: lambda self, key: set_status(self, key, 1),
        "Get" + item: get_item,
        "GetNumberOf" + name: lambda self: len(self._values[name]),
        field.attrib["clean_command"]: lambda self: self._set(name, ()),
    }


def _make_class(filter_name: str) -> type:
    defaults: dict[str, tuple[Any, ...]] = {}
    indices: dict[str, int] = {}
    members: dict[str, Any] = {
        "_name": filter_name,
        "_defaults": defaults,
        "_array_indices": indices,
    }
    proxy = next(ElementTree.parse(FILTERS[filter_name]).iter("SourceProxy"))
    for field in proxy:
        if field.tag not in _CONVERTERS or field.get("information_only") or field.get("si_class"):
            continue
        name, text = field.attrib["name"], field.get("default_values", "")
        is_text = field.tag == "StringVectorProperty"
        words = (
            text.split(";") if is_text and field.get("number_of_elements") != "0" else text.split()
        )
        if field.get("command") == "SetInputArrayToProcess":
            indices[name] = int(words[0] or 0)
            members.update(_array_members(name, indices[name]))
        elif field.find("ArraySelectionDomain") is not None:
            defaults[name] = tuple(key for key, on in zip(words[::2], words[1::2]) if on == "1")
            members.update(_selection_members(name, field))
        else:
            defaults[name] = tuple(map(_CONVERTERS[field.tag], words))
            members.update(_value_members(name, field))
    members.update(__doc__=proxy.findtext("Documentation"), __module__=__name__)
    base = Reader if proxy.find("InputProperty") is None else Algorithm
    return type("vtk" + filter_name, (base,), members)


globals().update({"vtk" + name: _make_class(name) for name in FILTERS})
