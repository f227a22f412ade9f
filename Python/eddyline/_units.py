"""Brings a grid's lengths, speeds and times to the same units, and finds those of the results.

Lengths are converted and not speeds, since a grid has few coordinates, and fill values stay known.
"""

from __future__ import annotations

import functools
import itertools
import math
import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arrays import is_lazy, library_of
from ._call import Error
from ._grid import Grid, bare, unit_of
from ._job import Job
from ._results import Gridded, Results, Surface, names_on_grid

SPEED = "[length] / [time]"


@functools.cache
def _registry() -> Any:
    """pint's units, as the CF conventions spell them."""
    import pint

    callers = pint.application_registry.get()  # The import below replaces it.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # cf_xarray warns if Matplotlib is missing.
        from cf_xarray.units import units
    pint.set_application_registry(callers)
    return units


@functools.cache
def parse(text: str, dimension: str = "") -> Any:
    """The unit; or None if it is unknown, or has not that dimension, such as "[length]"."""
    text = re.sub(r"^([kcm]?m)s(?=\^?-1$|\*\*-1$)", r"\1 s", text)  # No one means milliseconds.
    for spelling in (text, text.lower()) if text else ():
        try:
            unit = _registry().Unit(spelling)
        except Exception:  # pint's parser raises many kinds.
            continue
        if not dimension or _registry().Quantity(1, unit).check(dimension):
            return unit
    return None


def _parse_any(text: str) -> Any:
    """To pint, "M/S" is no speed unless it has to be."""
    return parse(text, SPEED) or parse(text)


def factor(unit: Any, to: Any) -> float:
    return float(_registry().Quantity(1.0, unit).m_as(to))


def _spelled(unit: Any) -> str:
    return f"{unit:~cf}" or "1"


def _length_in(speed: Any, in_seconds: bool) -> Any:
    """The length that a unit of speed covers in its own unit of time, or in a second."""
    parts = _registry().Quantity(1, speed).unit_items()
    own = next((time for name, _ in parts if (time := parse(name, "[time]"))), None)
    return speed * (parse("s") if in_seconds or own is None else own)


class Conversion:
    """`job` is the one to run on the grids that convert() returns."""

    def __init__(self, job: Job, grid: Grid) -> None:
        self._names = job.main_names(grid.arrays) or list(grid.arrays)[:1]
        self._texts = {name: unit_of(array) for name, array in grid.arrays.items()}
        self._grid, self.job = grid, job
        main = [self._texts.get(name, "") for name in self._names]
        speeds = [text for text in main if parse(text, SPEED)]
        # The arrays that are computed with together all get this unit, if theirs can be converted.
        self._common = {"array": main[0], "formula": next(iter(speeds), "")}.get(job.main_type, "")

        self._length: Any = None
        self._factors = [1.0, 1.0, 1.0]
        own = [parse(text, "[length]") for text in grid._length_units]
        (coordinates,) = job.value_of("coordinates")
        self._is_globe = coordinates == "Longitude Latitude"
        extended = [unit for axis, unit in zip("xyz", own) if grid._size[axis] > 1]
        may_be_globe = self._is_globe or (coordinates == "Automatic" and own[0] is None)
        self._has_lengths = not may_be_globe and bool(extended) and all(extended)
        if job.described.needs == "indices" or not (may_be_globe or self._has_lengths):
            return
        self._length = parse("m") if may_be_globe else extended[0]
        if speed := parse(self._common, SPEED):
            self._length = _length_in(speed, job.in_seconds and job.described.time == "start")
        if self._has_lengths:
            self._factors = [factor(unit, self._length) if unit else 1.0 for unit in own]
        else:
            vertical = factor(own[2] or parse("m"), self._length)
            self._factors[2] = vertical if self._is_globe else 1.0
            given = vertical if "sphere_radius" in job.given else factor(parse("m"), self._length)
            self.job = job.changed(sphere_radius=[job.value_of("sphere_radius")[0] * given])
        for axis, scale in zip("xyz", self._factors):
            if faces := job.given.get(f"{axis}_faces"):
                self.job = self.job.changed(**{f"{axis}_faces": [x * scale for x in faces]})

        binned, ends = job.given.get("bin_by", ()), job.given.get("bin_range", ())
        scales = [dict(zip("xyzXYZ", self._factors * 2)).get(name, 1) for name in binned]
        if len(ends) in (2, 2 * len(binned)) and set(scales) - {1}:
            ends = [ends[i % len(ends)] * scales[i // 2] for i in range(2 * len(binned))]
            self.job = self.job.changed(bin_range=ends)

    def convert(self, grid: Grid) -> Grid:
        """The grid with plain arrays. It may be of another time step."""
        arrays = {name: bare(array) for name, array in grid.arrays.items()}
        for name in self._names:
            text = unit_of(grid.arrays.get(name))
            wanted = self._common if self.job.main_type == "array" else self._wanted(name)
            if text and wanted and text != wanted:
                arrays[name] = arrays[name] * _factor_between(name, text, wanted)
        return _scaled(grid, self._factors)._with(arrays=arrays)

    def _wanted(self, name: str) -> str:
        own = self._texts.get(name, "")
        return self._common if self._common and parse(own, SPEED) else own

    def finish(self, results: Results) -> None:
        """Takes positions back to the units of the coordinates, and sets the results' units."""
        back = [1 / scale for scale in self._factors]
        if isinstance(results, Surface):
            results.points = _scaled_vectors(results.points, back, -1)
        if isinstance(results, Gridded) and results.coordinates:
            scales = dict(zip("XYZxyz", back * 2))
            back = [scales.get(name, 1.0) for name in results._axis_names]
            results.coordinates = [x * scale for x, scale in zip(results.coordinates, back)]
            for name, variable in zip("XYZ", results._axis_names):
                factor = scales.get(variable if "PDF" in results else name, 1)
                if name in results and factor != 1:
                    results[name] = results[name] * factor
            if "PDF" in results and back != [1, 1, 1]:
                results["PDF"] = results["PDF"] / math.prod(back[: 1 + ("Y" in results)])
        elif isinstance(results, Gridded):
            results.points = results.points * back
        if results._grid is not None:
            own = self._grid._with(arrays={}, axes=results._grid.axes, _named_axes={})
            results._grid = _scaled(results._grid, back) if isinstance(results, Gridded) else own
        results.units = {key: self._texts[key] for key in self.job.given.get("pass_arrays", ())}
        for name, unit in self._units_of(results):
            if unit == "position":
                at = (
                    results._grid.axes.index("c")
                    if name in names_on_grid(results) and results._grid
                    else -1
                )
                results[name] = _scaled_vectors(results[name], back, at)
                units = {
                    text
                    for axis, text in zip("xyz", self._grid._length_units)
                    if axis in self._grid._space
                }
                unit = units.pop() if len(units) == 1 else ""
            results.units = {**results.units, name: unit}
        results.units = {name: unit for name, unit in results.units.items() if unit}

    def _units_of(self, results: Results) -> Iterator[tuple[str, str]]:
        described = self.job.described
        keys = {keyword.name: key for key, keyword in described.keywords.items()}
        is_globe = results._parsed_report().get("coordinates") == "Longitude Latitude"
        length = self._length if self._has_lengths or is_globe else None
        is_about_axis = self.job.value_of("coordinates")[0].startswith("Axisymmetric")
        dimensions = sum(self._grid._size[axis] > 1 for axis in "xyz") + is_about_axis
        for pattern, powers in described.units.items():
            for a, b in itertools.product(self._names, self._names if "{b}" in pattern else [""]):
                name = pattern.format(a=a, b=b)
                if pattern in keys and described.keywords[keys[pattern]].type in ("name", "text"):
                    (name,) = self.job.value_of(keys[pattern])
                if name not in results or (a != self._names[0] and "{a}" not in pattern):
                    continue
                if powers == "position" or (powers == [1, 0] and not b):
                    yield name, "position" if powers == "position" else self._texts[a]
                    continue
                of_values, of_length = powers[0], powers[1] + dimensions * sum(powers[2:])
                parts = [(_parse_any(self._texts[a]), of_values), (length, of_length)]
                parts += [(_parse_any(self._texts[b]), 1)] if b else []
                if all(unit is not None for unit, power in parts if power):
                    powered = (unit**power for unit, power in parts if power)
                    yield name, _spelled(functools.reduce(lambda x, y: x * y, powered, parse("1")))


def _factor_between(name: str, text: str, wanted: str) -> float:
    unit, other = _parse_any(text), _parse_any(wanted)
    if unit is not None and other is not None and unit.dimensionality == other.dimensionality:
        return factor(unit, other)
    raise Error(
        f"'{name}' is in '{text}', which cannot be converted to '{wanted}'. Give all components "
        "and time steps such units, or leave this array out."
    )


def _scaled(grid: Grid, factors: list[float]) -> Grid:
    if factors == [1, 1, 1]:
        return grid
    lines = grid.coordinates and [
        [x * f for x in line] for line, f in zip(grid.coordinates, factors)
    ]
    return grid._with(
        spacing=tuple(np.multiply(grid.spacing, factors)),
        origin=tuple(np.multiply(grid.origin, factors)),
        coordinates=lines,
        points=None if grid.points is None else grid.points * np.array(factors),
    )


def _scaled_vectors(values: Any, factors: list[float], axis: int) -> Any:
    if factors == [1, 1, 1]:
        return values
    if is_lazy(values):
        shape = [3 if n == axis % values.ndim else 1 for n in range(values.ndim)]
        return values * np.reshape(factors, shape).astype(values.dtype)
    library = library_of(values)
    parts = library.moveaxis(values, axis, 0)
    return library.stack([parts[c] * scale for c, scale in enumerate(factors)], axis)
