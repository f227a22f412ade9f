"""Turns a file's information keys, such as an array's units, into VTK's keys."""

from __future__ import annotations

from typing import Any

from vtkmodules.vtkCommonCore import vtkInformationKeyLookup

from .. import _library as lib

# The classes of keys that files can hold: the type of their values, and whether there are several.
_CLASSES: dict[str, tuple[type, bool]] = {
    "vtkInformationStringKey": (bytes, False),
    "vtkInformationDoubleKey": (float, False),
    "vtkInformationIntegerKey": (int, False),
    "vtkInformationIdTypeKey": (int, False),
    "vtkInformationUnsignedLongKey": (int, False),
    "vtkInformationStringVectorKey": (bytes, True),
    "vtkInformationDoubleVectorKey": (float, True),
    "vtkInformationIntegerVectorKey": (int, True),
}


def set_key(given: lib.Key, information: Any) -> bool:
    """Sets a file's key. Returns False if VTK has no such key, or the values do not fit it."""
    key = vtkInformationKeyLookup.Find(given.name, given.location)
    classes = [name for name in _CLASSES if key is not None and key.IsA(name)]
    if not classes:
        return False
    kind, is_vector = _CLASSES[classes[0]]
    try:
        values = [kind(value) for value in given.values[: given.value_count]]
        if not is_vector:
            (value,) = values
            information.Set(key, value)
        elif kind is bytes:
            for value in values:
                information.Append(key, value)
        elif values:  # A key that has a fixed length cannot be appended to.
            information.Set(key, values, len(values))
    except (ValueError, OverflowError, TypeError):
        return False
    return True
