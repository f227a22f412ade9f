"""Times of all kinds, in seconds."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray

from .._call import Error
from .._keywords import Description, is_duration, plain
from .._units import factor, parse
from .roles import roles_of, units_of


def _seconds_in_unit(variable: Any) -> float | None:
    """For numbers, as in "days since 1950-01-01"."""
    unit = parse(units_of(variable).partition(" since")[0].strip(), "[time]")
    return None if unit is None else factor(unit, parse("s"))


def is_in_seconds(variable: Any) -> bool:
    """Whether seconds_of() knows the unit."""
    return variable.dtype.kind in "mMO" or _seconds_in_unit(variable) is not None


def _since(times: Any, start: Any) -> Any:
    if times.dtype.kind == "O":
        return np.array([(time - start).total_seconds() for time in times.flat])
    # Nanoseconds overflow within 300 years, so the whole seconds go first.
    whole, first = (x.astype(f"{times.dtype.kind}8[s]") for x in (times, start))
    second = np.timedelta64(1, "s")
    return (whole - first) / second + ((times - whole) - (start - first)) / second


def seconds_of(variable: Any) -> list[float]:
    """Dates and durations count from the first. Numbers without a unit stay as they are."""
    times = np.ravel(getattr(variable.data, "magnitude", variable.values))
    if times.dtype.kind in "iuf":
        return list((times.astype(float) * (_seconds_in_unit(variable) or 1)).tolist())
    try:
        return list(_since(times, times[0]).tolist())
    except (AttributeError, TypeError) as error:
        raise Error(f"The times are of type {times.dtype}. Give numbers or dates.") from error


def _time_coordinate(data: Any) -> Any:
    roles = roles_of(data.coords.variables)
    names: list[Hashable] = [name for name, role in roles.items() if role.axis == "t"]
    names.sort(key=lambda name: (name not in data.dims, data[name].ndim != 1))
    return data[names[0]].variable if names else xarray.Variable((), 0)


def instants_in_seconds(described: Description, data: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The keywords that name points in time, on the scale of seconds_of().

    They may be dates, durations since the first step, or numbers as the coordinate has them.
    """
    variable = _time_coordinate(data)
    first = np.ravel(variable.values)[:1]

    def convert(key: str, value: Any) -> Any:
        value = value.values[()] if isinstance(value, xarray.DataArray) else value
        if is_duration(value):
            return seconds_of(variable)[0] + plain(key, value)
        if isinstance(value, (int, float, np.number)):
            return float(value) * (_seconds_in_unit(variable) or 1)
        if first.dtype.kind == "M":
            return _since(np.array([np.datetime64(value)]), first[0])[0]
        if first.dtype.kind == "O" and isinstance(value, str):
            value = xarray.date_range(
                value, periods=1, calendar=first[0].calendar, use_cftime=True
            )[0]
        return _since(np.array([value]), first[0])[0] if first.dtype.kind == "O" else value

    converted = {}
    for key, value in given.items():
        keyword = described.keywords.get(key)
        if keyword is None and value is not None:
            converted[key] = convert(key, value)
        elif (
            keyword
            and keyword.time == "instant"
            and value is not keyword.default
            and np.ndim(value)
        ):
            converted[key] = [convert(key, end) for end in value]
    return converted
