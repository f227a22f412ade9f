"""The engine's results as VTK's objects, which share the ownership of their memory."""

from __future__ import annotations

import ctypes
import functools
from typing import Any

from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkDataSetAttributes
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from .. import _library as lib
from .._call import Output, decode
from .keys import set_key
from .ranges import points_over, set_ranges
from .versions import address_of

# VTK's array class for each eddyline_type. vtkCellArray would copy any other 64-bit integer class.
_CLASSES = dict(
    enumerate(
        [
            core.vtkSignedCharArray,
            core.vtkUnsignedCharArray,
            core.vtkShortArray,
            core.vtkUnsignedShortArray,
            core.vtkIntArray,
            core.vtkUnsignedIntArray,
            core.vtkTypeInt64Array,
            core.vtkTypeUInt64Array,
            core.vtkFloatArray,
            core.vtkDoubleArray,
        ],
        1,
    )
)
# How C++ mangles the name of each of VTK's types, by its number.
_LETTERS = dict(zip([15, *range(3, 13), 16, 17], "ahstijlmfdxxy"))
_USER_DEFINED = 3
GRIDS = model.vtkImageData, model.vtkRectilinearGrid, model.vtkStructuredGrid  # By grid_kind.


def pointer(address: int) -> str:
    """An address as the string that VTK's Python wrappers take for a void pointer."""
    return f"_{address:016x}_p_void"


@functools.cache
def _free_function_setter(data_type: int) -> Any:
    """SetArrayFreeFunction(), which Python lacks; None if this VTK hides it.

    Only a free function releases the memory at the right time: shallow copies outlive the array.
    """
    name = f"_ZN23vtkAOSDataArrayTemplateI{_LETTERS[data_type]}E20SetArrayFreeFunctionEPFvPvE"
    function = getattr(ctypes.PyDLL(getattr(core, "__file__", None)), name, None)
    if function:
        function.argtypes, function.restype = (ctypes.c_void_p, type(lib.release)), None
    return function


def _set_names(result: lib.Result, array: Any) -> None:
    array.SetName(result.name or None)
    array.SetNumberOfComponents(result.components)
    if names := result.component_names:
        for component in range(result.components):
            if name := names[component]:
                array.SetComponentName(component, name)


def _empty_array(result: lib.Result) -> Any:
    array = core.vtkIdTypeArray() if result.kind == lib.IDS else _CLASSES[result.type]()
    _set_names(result, array)
    array.GetInformation()  # VTK makes this on first use, which would later count as a change.
    return array


def _fill(array: Any, output: Output, number: int) -> None:
    result = output.results[number]
    values = result.tuples * result.components
    if set_free_function := _free_function_setter(array.GetDataType()):
        output.keep(number)
        array.SetVoidArray(pointer(result.data), values, 0, _USER_DEFINED)
        set_free_function(address_of(array), lib.release)
    else:
        borrowed = _empty_array(result)
        borrowed.SetVoidArray(pointer(result.data), values, 1)
        array.DeepCopy(borrowed)
    set_ranges(array, output.ranges[number])


def wrap(output: Output, number: int) -> Any:
    array = _empty_array(output.results[number])
    _fill(array, output, number)
    return array


def add_results(output: Output, leaves: list[Any]) -> None:
    @functools.cache
    def attributes_of(grid: int, role: int) -> Any:
        return leaves[grid].GetAttributes(role)

    for number, result in enumerate(output.results):
        if result.grid < 0:
            continue
        data, array = attributes_of(result.grid, result.role), wrap(output, number)
        # An array that is replaced in its slot stays the active attribute, which it has to fit.
        old = data.GetAbstractArray(result.name)
        differs = old is not None and old.GetNumberOfComponents() != result.components
        if differs and (old is not data.GetScalars() or result.components > 4):
            data.RemoveArray(result.name)
        data.AddArray(array)


def _wrap_product(output: Output, number: int) -> Any:
    result = output.results[number]
    if result.kind == lib.TEXTS:
        array = core.vtkStringArray()
        for text in ctypes.string_at(result.data, result.tuples * result.components).split(b"\0")[
            :-1
        ]:
            array.InsertNextValue(text)
    elif result.kind == lib.BITS:
        array = core.vtkBitArray()
        array.DeepCopy(wrap(output, number))
    else:
        return wrap(output, number)
    _set_names(result, array)
    return array


def make_output(kind: type, info: Any) -> Any:
    """Returns the data object of a pipeline's output, made anew unless it is of class `kind`."""
    # Newer VTK makes objects of Python subclasses, so their types tell nothing.
    old, new = model.vtkDataObject.GetData(info), kind()
    if old is None or old.GetDataObjectType() != new.GetDataObjectType():
        info.Set(model.vtkDataObject.DATA_OBJECT(), new)
    return model.vtkDataObject.GetData(info)


def kind_of_grid(output: Output) -> Any:
    """The class of the output's own grid. For a table without columns, the engine names none."""
    return GRIDS[output.grid_kind] if output.grid.exact else model.vtkRectilinearGrid


def make_empty(output: Any) -> None:
    """Empties an output. A rectilinear grid keeps coordinates, or ParaView's Fetch would crash."""
    output.Initialize()
    if output.IsA("vtkRectilinearGrid"):
        output.ShallowCopy(model.vtkRectilinearGrid())


def announce_place(grid: lib.Grid, info: Any) -> None:
    info.Set(Pipeline.WHOLE_EXTENT(), list(grid.extent), 6)
    if model.vtkImageData.GetData(info) is not None:
        info.Set(model.vtkDataObject.ORIGIN(), list(grid.origin), 3)
        info.Set(model.vtkDataObject.SPACING(), list(grid.spacing), 3)
        info.Set(model.vtkDataObject.DIRECTION(), list(grid.direction), 9)


def add_grid(output: Output, grid: Any, table: Any = None) -> None:
    """Fills a new grid, which gets the field data of the `table` whose rows it holds."""
    make_empty(grid)
    if table is not None:
        grid.GetFieldData().PassData(table.GetFieldData())
    has_values = any(result.role == lib.POINT_DATA for result in output.results)
    add_products(output, grid, output.grid.extent if has_values else None)


def add_products(output: Output, data: Any, extent: Any = None) -> None:
    """Adds the arrays of a surface or table to `data`; or with an extent, of a new grid or file."""
    if extent is not None:
        data.SetExtent(*extent)
    if isinstance(data, model.vtkImageData):
        data.SetOrigin(*output.grid.origin)
        data.SetSpacing(*output.grid.spacing)
        data.SetDirectionMatrix(*output.grid.direction)
    by_role, by_number = {}, {}
    for number, result in enumerate(output.results):
        fits = result.role == lib.FIELD_DATA or (result.role == lib.COLUMN) == data.IsA("vtkTable")
        if result.grid >= 0 or not fits:
            continue
        if result.role == lib.POINTS:
            array = _empty_array(result)
            fill = functools.partial(_fill, array, output, number)
            data.SetPoints(points_over(array, output.ranges[number], fill))
            continue
        array = by_role[result.role] = by_number[number] = _wrap_product(output, number)
        if result.role == lib.COLUMN:
            data.AddColumn(array)
        if result.role <= lib.FIELD_DATA:  # These roles have VTK's numbers.
            slot = data.GetAttributesAsFieldData(result.role).AddArray(array)
            for attribute in range(vtkDataSetAttributes.NUM_ATTRIBUTES):
                if result.attributes >> attribute & 1:
                    data.GetAttributes(result.role).SetActiveAttribute(slot, attribute)
    for key in output.keys:
        if not set_key(key, by_number[key.result].GetInformation()):
            output.warnings.append(
                f"The key {decode(key.location)}::{decode(key.name)} of the array "
                f"'{decode(output.results[key.result].name)}' is left out: "
                "VTK does not know it, or its value does not fit."
            )
    for role, axis in enumerate("XYZ", lib.X_COORDINATES):
        if role in by_role:
            getattr(data, f"Set{axis}Coordinates")(by_role[role])
    if lib.TRIANGLES in by_role:
        triangles, lines = vtkCellArray(), vtkCellArray()
        triangles.SetData(by_role[lib.TRIANGLE_OFFSETS], by_role[lib.TRIANGLES])
        lines.SetData(by_role[lib.LINE_OFFSETS], by_role[lib.LINES])
        data.SetPolys(triangles)
        data.SetLines(lines)
