"""Arrays of any library, on the host or on a GPU, to the engine and back without a copy."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any, cast

import numpy as np

from . import _library as lib
from ._call import Error, Output

# DLPack's numbers. An array's library makes CUDA's default stream wait for the caller's own.
_ON_HOST, _CUDA, _MANAGED = (1, 3), 2, 13
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "uint"}
DEFAULT_STREAM = 1


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("kind", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (("version_owner_and_flags", c_uint64 * 4), ("tensor", _Tensor))


_name_of_capsule = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_open_capsule = ctypes.PYFUNCTYPE(POINTER(_Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Memory:
    """Lets NumPy describe memory that it does not own, and need not be able to read."""

    def __init__(self, data: int, dtype: Any, shape: Any, strides: Any, owner: Any) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (data, False),
            "typestr": np.dtype(dtype).str,
            "shape": tuple(shape),
            "strides": strides,
        }


def _export(array: Any, stream: int | None) -> tuple[Any, _Tensor]:
    """A capsule, and the tensor that it still owns. Only DLPack 1 exports read-only arrays."""
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = array.__dlpack__(stream=stream)
    name = _name_of_capsule(capsule)
    content = _open_capsule(capsule, name)
    if name == b"dltensor":
        return capsule, content[0]
    return capsule, ctypes.cast(content, POINTER(_VersionedTensor))[0].tensor


def _on_its_gpu(array: Any, gpu: int | None) -> AbstractContextManager[Any]:
    """PyTorch and CuPy export an array, and name its stream, only on the current GPU."""
    if gpu is not None and hasattr(array, "resolve_neg"):
        return cast("AbstractContextManager[Any]", sys.modules["torch"].cuda.device(gpu))
    device = getattr(array, "device", None) if gpu is not None else None
    return device if isinstance(device, AbstractContextManager) else nullcontext()


def is_lazy(array: Any) -> bool:
    """Whether it is one of dask's arrays."""
    return hasattr(array, "numblocks")


def library_of(array: Any) -> Any:
    """The module with the functions for such arrays."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return np
    if hasattr(array, "resolve_neg"):  # The array may be of a subclass of PyTorch's.
        return sys.modules["torch"]
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    return sys.modules.get(type(array).__module__.partition(".")[0])


def on_host(array: Any) -> Any:
    """As a NumPy array, downloaded as CuPy, PyTorch or JAX does it."""
    return np.asarray(getattr(array, "get", getattr(array, "cpu", lambda: array))())


def _with_masks(array: Any) -> Any:
    """Converts to a NumPy array, keeping the masks of arrays in a list, which NumPy would drop."""
    if isinstance(array, (list, tuple)) and not all(map(np.isscalar, array)):
        parts = [_with_masks(part) for part in array]
        if any(isinstance(part, np.ma.MaskedArray) for part in parts):
            return np.ma.stack(parts)
        array = parts
    return np.asanyarray(array)


class Source:
    """A caller's array. `values` is a NumPy view of it, which on a GPU must never be read."""

    def __init__(self, name: str, array: Any) -> None:
        self.name, self.array = name, array
        self.gpu: int | None = None
        try:
            self.values = self._view(array)
        except (BufferError, RuntimeError, TypeError, ValueError) as error:
            raise Error(f"'{name}' cannot be taken as an array: {error}") from error
        if self.values.dtype.kind not in "biuf":
            raise Error(
                f"'{name}' holds values of type {self.values.dtype}. Give real numbers, in rows of "
                "equal length."
            )

    def _view(self, array: Any) -> Any:
        if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
            return _with_masks(array)
        if hasattr(array, "resolve_neg"):  # PyTorch would export such a view without its sign.
            array = array.resolve_neg()
        device, number = array.__dlpack_device__()
        if device not in (*_ON_HOST, _CUDA, _MANAGED):
            raise TypeError("it is neither on the host nor on an NVIDIA GPU. Copy it to the host.")
        self.gpu = None if device in _ON_HOST else int(number)
        with _on_its_gpu(array, self.gpu):
            capsule, tensor = _export(array, None if self.gpu is None else DEFAULT_STREAM)
        shape = tensor.shape[: tensor.ndim]
        if not tensor.data and all(shape):
            raise BufferError("it has a shape, but no memory. Give it some, as clone() does.")
        kind = f"{_KINDS.get(tensor.kind, 'unusual float')}{tensor.bits}"
        if kind.startswith(("b", "unusual")) or (kind == "float16" and self.gpu is not None):
            raise TypeError(f"it holds values of type {kind}. Convert it to float32.")
        in_values = tensor.strides[: tensor.ndim] if tensor.strides else []
        # CuPy divides a negative stride as if it had no sign, which wrapping around undoes.
        strides = tuple(c_int64(stride * tensor.bits // 8).value for stride in in_values) or None
        data = (tensor.data or 1) + tensor.byte_offset  # An empty array may have no address.
        return np.asarray(_Memory(data, kind, shape, strides, capsule))

    def readable(self) -> Any:
        """The values in a form that the engine reads, which needs a copy only in a few cases."""
        values = self.values
        if hasattr(values, "filled"):  # A masked array.
            real = np.result_type(values.dtype, np.float32)
            values = values.astype(real).filled(np.nan) if values.mask.any() else values.data
        dtype = values.dtype
        if dtype.kind == "b":
            return values.view(np.uint8)
        if dtype.str[1:] not in lib.TYPES:
            return values.astype(np.float32 if dtype.itemsize < 4 else np.float64)
        if self.gpu is None and not (dtype.isnative and values.flags.aligned):
            return values.astype(dtype.newbyteorder("="))
        return values

    def same_kind(self, values: Any) -> Any:
        """Turns a NumPy view of a result into an array of the library that this source is from."""
        if (home := library_of(self.array)) is np:
            return values
        take = getattr(home, "from_dlpack", None)
        if take is None:
            return values if self.gpu is None else _Exported(values, self.gpu)
        if home.__name__ == "torch":  # Given a bare capsule, it does not look up its stream.
            return take(_Exported(values, self.gpu).__dlpack__())
        if "jax" not in type(self.array).__module__ or values.flags.c_contiguous:
            return take(_Exported(values, self.gpu))
        order = np.argsort(values.strides)[::-1]  # JAX takes no other order than C's.
        return take(_Exported(values.transpose(order), self.gpu)).transpose(np.argsort(order))


class _Exported:
    """A finished result for any library's from_dlpack(). NumPy writes the capsule and frees it."""

    def __init__(self, values: Any, gpu: int | None) -> None:
        self._values = values
        self._device = (_ON_HOST[0], 0) if gpu is None else (_CUDA, gpu)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(self, **_: Any) -> Any:
        capsule = self._values.__dlpack__()
        _open_capsule(capsule, b"dltensor")[0].device = self._device
        return capsule


class _Kept:
    def __init__(self, data: int) -> None:
        self._data, self._release = data, lib.release

    def __del__(self) -> None:
        self._release(self._data)


def view_of(
    output: Output, number: int, shape: Sequence[int], strides: tuple[int, ...] | None = None
) -> Any:
    """A NumPy view of a result. The result's memory lives for as long as the view does."""
    result = output.results[number]
    output.keep(number)
    owner = _Kept(result.data)
    return np.asarray(_Memory(result.data, lib.TYPE_NAMES[result.type], shape, strides, owner))
