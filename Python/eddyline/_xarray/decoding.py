"""The values that a variable stands for, by its attributes."""

from __future__ import annotations

from typing import Any

import numpy as np
import xarray
from xarray.core import indexing

from .._call import Error
from .roles import units_of

_ENCODED = {"_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned"}
_LIMITS = {"valid_range", "valid_min", "valid_max"}


def decoded(name: str, variable: Any) -> Any:
    """Without a unit of pint's, and with NaN for the values that the attributes call missing."""
    if units := units_of(variable):
        values = variable._data
        variable = variable.copy(
            deep=False, data=values.magnitude if hasattr(values, "m_as") else None
        )
        variable.attrs = {**variable.attrs, "units": units}
    if _ENCODED & set(variable.attrs):
        data = xarray.Dataset({"values": variable})
        variable = xarray.decode_cf(
            data, decode_times=False, decode_timedelta=False, decode_coords=False
        )["values"].variable
    if _LIMITS & set(variable.attrs) and variable.dtype.kind in "iuf":
        limited = _Limited(variable, *_valid_range_of(name, variable))
        is_in_file = isinstance(variable._data, indexing.ExplicitlyIndexed)
        values = indexing.LazilyIndexedArray(limited) if is_in_file else limited.part(...).data
        variable = variable.copy(deep=False, data=values)
    return variable


def _valid_range_of(name: str, variable: Any) -> tuple[float, float]:
    """The attributes limit the values in the file, which xarray may have unpacked since."""
    given, encoding = variable.attrs, variable.encoding
    ends = given.get("valid_range", [given.get("valid_min"), given.get("valid_max")])
    known = np.array([end for end in np.ravel(ends) if end is not None])
    if np.size(ends) != 2 or known.dtype.kind not in "iuf":
        raise Error(f"The valid range of '{name}' is {ends!r}. Give two numbers, or delete it.")
    in_integers = np.dtype(encoding.get("dtype", variable.dtype)).kind in "iu"
    if known.dtype.kind != "f" and known.itemsize < 8 and not (in_integers or encoding):
        return -np.inf, np.inf  # Arithmetic has kept packed limits, and dropped their scale.
    if known.dtype.kind == "i" and str(encoding.get("_Unsigned")).lower() == "true":
        known = known.astype(f"u{known.itemsize}")
    limits = np.array([-np.inf, np.inf])
    limits[[end is not None for end in np.ravel(ends)]] = known
    scale, offset = encoding.get("scale_factor", 1), encoding.get("add_offset", 0)
    is_packed = in_integers and ("scale_factor" in encoding or "add_offset" in encoding)
    if known.dtype.kind != "f" or not is_packed:  # Floats beside packed values are unpacked ones.
        limits = np.sort(limits * scale + offset)
    # Half a step beyond the last valid integer, the rounding of unpacked values does not matter.
    lowest, highest = limits + np.array([-0.5, 0.5]) * abs(scale) * is_packed
    return lowest, highest


class _Limited(xarray.backends.BackendArray):  # type: ignore[misc]
    """A variable with NaN beyond its limits, which reads only the parts that are asked for."""

    def __init__(self, variable: Any, lowest: float, highest: float) -> None:
        self._variable, self.shape = variable, variable.shape
        self.dtype = np.result_type(variable.dtype, np.float32)
        with np.errstate(over="ignore"):
            self._lowest, self._highest = self.dtype.type(lowest), self.dtype.type(highest)

    def part(self, index: Any) -> Any:
        values = self._variable[index].astype(self.dtype, copy=False)
        return values.where((values >= self._lowest) & (values <= self._highest))

    def __getitem__(self, key: Any) -> Any:
        return indexing.explicit_indexing_adapter(
            key, self.shape, indexing.IndexingSupport.BASIC, lambda index: self.part(index).data
        )
