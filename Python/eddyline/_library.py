"""eddyline_c.h, for ctypes. Its calls release the GIL."""

import array
import ctypes
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_int32, c_int64, c_uint64
from ctypes import c_void_p as address
from pathlib import Path
from typing import Any

VERSION = 2
OK, ERROR, ABORTED = range(3)
POINT_DATA, CELL_DATA, FIELD_DATA, POINTS = range(4)
TRIANGLES, TRIANGLE_OFFSETS, LINES, LINE_OFFSETS, X_COORDINATES = range(4, 9)
COLUMN, MESH_POINTS, OFFSETS = range(11, 14)  # The other lists of a mesh's cells follow.
NODES, TERNARY_NODES, TEXT_COLUMN = range(20, 23)
ARRAYS, SURFACE, TABLE, NEW_GRID = range(4)
ONE_STEP, SEVERAL_STEPS, TIMELESS = range(3)
ALSO_VECTORS = 256
GLOBE_ARRAY = "Longitude Latitude"  # A field array whose presence says that x and y are degrees.
NUMBERS, IDS, BITS, TEXTS = range(4)
# The eddyline_type of each of NumPy's kinds and sizes.
TYPES = {
    name: n
    for n, name in enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"], 1)
}
TYPE_NAMES = {n: name for name, n in TYPES.items()}


def _members(**types: Any) -> Any:
    return list(types.items())


class Property(Structure):
    _fields_ = _members(
        name=c_char_p,
        numbers=POINTER(c_double),
        texts=POINTER(c_char_p),
        number_count=c_int32,
        text_count=c_int32,
    )


class Array(Structure):
    _fields_ = _members(
        name=c_char_p,
        tuples=c_int64,
        components=c_int32,
        role=c_int32,
        attribute=c_int32,
        type=c_int32,
        data=address,
        strides=POINTER(c_int64),
        identity=c_uint64,
        version=c_uint64,
    )


class Grid(Structure):
    _fields_ = _members(
        extent=c_int32 * 6,
        origin=c_double * 3,
        spacing=c_double * 3,
        direction=c_double * 9,
        exact=c_int32,
        array_count=c_int32,
        arrays=POINTER(Array),
        coordinates=POINTER(c_double) * 3,
        coordinate_counts=c_int32 * 3,
        depth=c_int32,
        path=POINTER(c_int32),
        other_type=c_char_p,
    )

    def set_coordinates(self, axes: Any) -> None:
        for axis, x in enumerate(axes):
            self.coordinates[axis] = (c_double * len(x)).from_buffer(array.array("d", x))
            self.coordinate_counts[axis] = len(x)


Progress = CFUNCTYPE(c_int32, address, c_double)
Load = CFUNCTYPE(c_int32, address, c_int32, c_int32, POINTER(Array))
AllGather = CFUNCTYPE(None, address, address, address, POINTER(c_int64))
Swap = CFUNCTYPE(None, address, c_int32, address, c_int64, address, c_int64)


Time = CFUNCTYPE(c_double, address, c_int32)
Fetch = CFUNCTYPE(c_int32, address, c_int32, POINTER(POINTER(Grid)), POINTER(c_int32))


class Series(Structure):
    _fields_ = _members(now=c_double, count=c_int32, time=Time, fetch=Fetch)


class Ranks(Structure):
    _fields_ = _members(rank=c_int32, count=c_int32, all_gather=AllGather, swap=Swap)


class Call(Structure):
    _fields_ = _members(
        filter=c_char_p,
        properties=POINTER(Property),
        grids=POINTER(Grid),
        property_count=c_int32,
        grid_count=c_int32,
        is_amr=c_int32,
        on_gpu=c_int32,
        gpu=c_int32,
        stream=address,
        user=address,
        progress=Progress,
        load=Load,
        ranks=POINTER(Ranks),
        failure=c_char_p,
        result_version=c_uint64,
        cube_cases=c_char_p,
        time=c_double,
        series=POINTER(Series),
        shape_only=c_int32,
        stacked=c_int32,
    )


class Result(Structure):
    _fields_ = _members(
        name=c_char_p,
        component_names=POINTER(c_char_p),
        data=address,
        tuples=c_int64,
        strides=c_int64 * 4,
        components=c_int32,
        type=c_int32,
        role=c_int32,
        kind=c_int32,
        attributes=c_int32,
        grid=c_int32,
    )


class Key(Structure):
    _fields_ = _members(
        location=c_char_p,
        name=c_char_p,
        values=POINTER(c_char_p),
        value_count=c_int32,
        result=c_int32,
    )


class Output(Structure):
    _fields_ = _members(
        report=c_char_p,
        warnings=POINTER(c_char_p),
        results=POINTER(Result),
        warning_count=c_int32,
        result_count=c_int32,
        grid=Grid,
        grid_kind=c_int32,
        times=POINTER(c_double),
        time_count=c_int64,
        keys=POINTER(Key),
        key_count=c_int64,
        ranges=POINTER(POINTER(c_double)),
    )


class Traits(Structure):
    _fields_ = _members(product=c_int32, timing=c_int32, reach=c_int32 * 3, first_time=c_double)


class Request(Structure):
    _fields_ = _members(
        times=POINTER(c_double),
        time_count=c_int32,
        is_range=c_int32,
        time=c_double,
        **dict.fromkeys(["has_time", "in_pipeline", "pieces", "ranks", "ghost_levels"], c_int32),
        has_coordinate_lines=c_int32,
        **dict.fromkeys(["piece_extent", "output_extent", "input_extent"], c_int32 * 6),
        spacing=c_double * 3,
    )


class Plan(Structure):
    _fields_ = _members(
        time=c_double,
        asks_for_time=c_int32,
        step=c_int32,
        now=c_double,
        **dict.fromkeys(["step_count", "is_streamed", "is_cartesian", "is_local"], c_int32),
        **dict.fromkeys(["input_extent", "kept_extent"], c_int32 * 6),
    )


_library = ctypes.CDLL(str(Path(__file__).with_name("libeddyline.so")))


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return CFUNCTYPE(result, *arguments)(("eddyline_" + name, _library))


open_engine = _function("open", c_int32, c_int32, POINTER(address))
close_engine = _function("close", None, address)
find_ranges = _function("find_ranges", c_int32, address)
describe = _function("describe", c_int32, POINTER(Call), POINTER(Traits))
guess_velocity = _function(
    "guess_velocity", c_int32, POINTER(Grid), POINTER(c_int32), POINTER(c_int32)
)
plan_request = _function("plan_request", c_int32, POINTER(Call), POINTER(Request), POINTER(Plan))
run = _function("run", c_int32, address, POINTER(Call), POINTER(POINTER(Output)))
read = _function(
    "read", c_int32, address, POINTER(Call), c_double, address, POINTER(POINTER(Output))
)
free_output = _function("free_output", None, POINTER(Output))
keep = _function("keep", c_int32, POINTER(Output), c_int32)
release = _function("release", None, address)
forget = _function("forget", None, c_uint64)
error = _function("error", c_char_p)
