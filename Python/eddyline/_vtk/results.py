"""The engine's results as VTK's objects, which share the ownership of their memory."""

from __future__ import annotations

import ctypes
import functools
from typing import Any

from vtkmodules import vtkCommonCore as core
from vtkmodules.vtkCommonDataModel import vtkCellArray

from .. import _library as lib
from .._call import Output
from .versions import address_of

_CLASSES = {
    lib.TYPES["u1"]: core.vtkUnsignedCharArray,
    lib.TYPES["i8"]: core.vtkTypeInt64Array,  # Cell arrays would copy the other 64-bit type.
    lib.TYPES["f4"]: core.vtkFloatArray,
    lib.TYPES["f8"]: core.vtkDoubleArray,
}
_USER_DEFINED = 3


def pointer(address: int) -> str:
    """As VTK's Python takes one."""
    return f"_{address:016x}_p_void"


@functools.cache
def _free_function_setter(data_type: int) -> Any:
    """SetArrayFreeFunction(), which Python lacks; None if this VTK hides it.

    Only that frees the memory at the right time: shallow copies share it beyond the array's life.
    """
    letters = {core.VTK_UNSIGNED_CHAR: "h", core.VTK_LONG: "l", core.VTK_LONG_LONG: "x"}
    letter = {**letters, core.VTK_FLOAT: "f", core.VTK_DOUBLE: "d"}[data_type]
    name = f"_ZN23vtkAOSDataArrayTemplateI{letter}E20SetArrayFreeFunctionEPFvPvE"
    function = getattr(ctypes.PyDLL(getattr(core, "__file__", None)), name, None)
    if function:
        function.argtypes, function.restype = (ctypes.c_void_p, type(lib.release)), None
    return function


def wrap(output: Output, number: int) -> Any:
    result = output.results[number]
    array = _CLASSES[result.type]()
    array.SetNumberOfComponents(result.components)
    values = result.tuples * result.components
    if set_free_function := _free_function_setter(array.GetDataType()):
        output.keep(number)
        array.SetVoidArray(pointer(result.data), values, 0, _USER_DEFINED)
        set_free_function(address_of(array), lib.release)
    else:
        borrowed, array = array, array.NewInstance()
        borrowed.SetVoidArray(pointer(result.data), values, 1)
        array.DeepCopy(borrowed)
    array.SetName(result.name)
    if names := result.component_names:
        for component in range(result.components):
            array.SetComponentName(component, names[component])
    array.GetInformation()  # Made on first use, which would then count as a change.
    return array


def add_results(output: Output, leaves: list[Any]) -> None:
    for number, result in enumerate(output.results):
        data, array = leaves[result.grid].GetAttributes(result.role), wrap(output, number)
        # An array that is replaced in its slot stays the active attribute, which it has to fit.
        old = data.GetAbstractArray(result.name)
        differs = old is not None and old.GetNumberOfComponents() != result.components
        if differs and (old is not data.GetScalars() or result.components > 4):
            data.RemoveArray(result.name)
        data.AddArray(array)


def fill_surface(output: Output, surface: Any) -> None:
    by_role = {}
    for number, result in enumerate(output.results):
        array = by_role[result.role] = wrap(output, number)
        if result.role == lib.FIELD_DATA:
            surface.GetFieldData().AddArray(array)
        if result.role == lib.POINT_DATA:
            surface.GetPointData().AddArray(array)
        if result.attribute:
            surface.GetPointData().SetActiveAttribute(result.name, result.attribute - 1)
    if lib.POINTS in by_role:
        points, triangles, lines = core.vtkPoints(), vtkCellArray(), vtkCellArray()
        points.SetData(by_role[lib.POINTS])
        triangles.SetData(by_role[lib.TRIANGLE_OFFSETS], by_role[lib.TRIANGLES])
        lines.SetData(by_role[lib.LINE_OFFSETS], by_role[lib.LINES])
        surface.SetPoints(points)
        surface.SetPolys(triangles)
        surface.SetLines(lines)
