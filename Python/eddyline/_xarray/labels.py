"""Results on a grid as xarray's objects, with their coordinates and attributes."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray

from .._results import Gridded, Results
from . import velocity
from .layout import Layout
from .roles import points_down


def _new_coordinates(layout: Layout, results: Gridded) -> dict[Hashable, Any]:
    """The coordinates of the results' own grid, named and labelled as the input's."""
    space = layout.space
    found = {}
    for n, axis in enumerate("xyz"):
        old = layout.positions.get(axis)
        if axis not in space and (old is None or old.ndim == 0):
            continue
        sign = -1 if axis == "z" and old is not None and points_down(old) else 1
        if results.coordinates:
            dimensions, values = [space[axis]], results.coordinates[n]
        else:
            dimensions, values = list(space.values()), results.points[..., n]
        name = layout.position_names.get(axis, space.get(axis))
        variable = xarray.Variable(dimensions, sign * values, None if old is None else old.attrs)
        if name in dimensions:  # A dimension's own coordinate has no others.
            variable = variable.isel({key: 0 for key in dimensions if key != name})
        found[name] = variable
    return found


def _coordinates_of(
    layout: Layout, results: Results, dimensions: set[Hashable]
) -> dict[Hashable, Any]:
    space = set(layout.space.values())
    kept = dimensions - space if isinstance(results, Gridded) else dimensions
    found = {name: x for name, x in layout.pool.variables.items() if set(x.dims) <= kept}
    if isinstance(results, Gridded):
        return {**found, **_new_coordinates(layout, results)}
    names = layout.position_names
    return {
        **found,
        **{names[axis]: x for axis, x in layout.positions.items() if set(x.dims) <= kept},
    }


def _component_dimension(sizes: Any, own: Hashable | None, size: int) -> Hashable:
    names = [own] * (own is not None) + ["component"] * (size == 3) + [f"component_{size}"]
    return next(name for name in names if sizes.get(name, size) == size)


def _off_the_grid(layout: Layout, results: Gridded) -> xarray.Dataset:
    """Bins or a spectrum. Their dimensions are named as their variables, or as the input's."""
    assert results._grid
    dimensions: dict[str, Hashable] = {**layout.dimensions, "c": "component"}
    coordinates = {}
    for axis, name, line in zip("xyz", results._axis_names, results.coordinates):
        own = name.lower() if name in ("X", "Y", "Z") and "PDF" not in results else ""
        old = layout.positions.get(own)
        dimensions[axis] = key = (
            layout.space.get(own, name) if len(line) > 1 or axis == "x" else axis * 2
        )
        if len(line) > 1 or axis == "x":
            sign = -1 if own == "z" and old is not None and points_down(old) else 1
            units = {"units": results.units[name]} if name in results.units else {}
            coordinates[key] = xarray.Variable(
                key, sign * line, units if old is None else old.attrs
            )
    variables = {
        name: xarray.Variable(
            [dimensions[axis] for axis in results._grid._axes_of(values)],
            values,
            {
                "long_name": name,
                **({"units": results.units[name]} if name in results.units else {}),
            },
        )
        for name, values in results.items()
        if name not in ("X", "Y", "Z", *coordinates)
    }
    for variable in variables.values():
        if "component" in variable.dims and variable.sizes["component"] != 3:
            variable.dims = [
                f"{key}_{n}" if key == "component" else key for key, n in variable.sizes.items()
            ]
    batch = set(layout.dimensions.values()) - set(layout.space.values())
    kept = {name: x for name, x in layout.pool.variables.items() if set(x.dims) <= batch}
    combined = xarray.Dataset(
        variables,
        {
            **{n: x for n, x in kept.items() if set(x.dims) <= set(dimensions.values())},
            **coordinates,
        },
    )
    return combined.squeeze([key for key in ("yy", "zz") if key in combined.dims], drop=True)


def labelled(layout: Layout, results: Results, data: Any) -> Any:
    """A Dataset gets the results added. DataArrays give the results alone."""
    if isinstance(results, Gridded) and results._axis_names[0] != "X":
        return _off_the_grid(layout, results)
    variables, labels, job = {}, {}, layout.job
    stand_ins = job.stand_ins(job.main_names(()) or [layout.lead.name] * bool(job.described.cleans))
    sources = {new: layout.arrays[old[0]][0] for new, old in stand_ins.items() if len(old) == 1}
    own = layout.dimensions.get("c")
    sizes = data.sizes if isinstance(data, xarray.Dataset) else layout.lead.variable.sizes
    for name, values in results.items():
        if isinstance(results, Gridded) and name in ("X", "Y", "Z"):  # The coordinates have them.
            continue
        assert results._grid
        axes, dimensions = results._grid._axes_of(values), dict(layout.dimensions)
        if "c" in axes:
            dimensions["c"] = key = _component_dimension(sizes, own, values.shape[axes.index("c")])
            if key != own and key not in sizes and name in results._component_names:
                labels[key] = np.array(
                    [text.decode().lower() for text in results._component_names[name]]
                )
        attributes = {"long_name": name}
        if name in results.units:
            attributes["units"] = results.units[name]
        if name in sources and "standard_name" in sources[name].attrs:
            attributes["standard_name"] = sources[name].attrs["standard_name"]
        variables[name] = xarray.Variable([dimensions[axis] for axis in axes], values, attributes)

    if names := job.new_velocity(layout.guess):
        velocity.mark(
            [variables[name] for name in names if name in variables], layout.lead.variable
        )
    if isinstance(data, xarray.Dataset) and not isinstance(results, Gridded):
        older = {key: x for key, x in data.variables.items() if names and velocity.is_marked(x)}
        data = data.assign({key: velocity.unmarked(x) for key, x in older.items()})
        return data.assign(variables).assign_coords(labels)
    used = {key for variable in variables.values() for key in variable.dims}
    combined = xarray.Dataset(variables, {**_coordinates_of(layout, results, used), **labels})
    if isinstance(results, Gridded):
        space = layout.space.values()
        combined = combined.squeeze(
            [key for key in space if combined.sizes[key] == 1 < layout.sizes[key]], drop=True
        )
    is_single = len(variables) == 1 and not isinstance(data, xarray.Dataset)
    return combined[next(iter(variables))] if is_single else combined
