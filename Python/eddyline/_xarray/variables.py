"""The variables that a call is given, and those that it works on."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import xarray

from .._call import Error, Guess
from .._job import Job
from . import velocity
from .decoding import decoded
from .place import Coordinates, Place
from .roles import axis_by_name, roles_of, units_of

_MARKS = "vtkGhostType", "vtkValidPointMask"  # The engine reads these without being told.


class Placed(NamedTuple):
    """A variable with the coordinates that it came with."""

    name: str
    variable: Any
    coordinates: Coordinates
    place: Place

    def position(self, axis: str) -> Any:
        return self.coordinates.variables.get(self.place.positions.get(axis))


def _coordinates_in(data: Any) -> dict[Hashable, Any]:
    """With the positions that a file does not mark as coordinates: degrees, or both x and y."""
    others = {name: x for name, x in data.variables.items() if x.ndim and name not in data.coords}
    likely = {key: x for key, x in others.items() if axis_by_name(key) or "degree" in units_of(x)}
    found = {name: likely[name] for name, role in roles_of(likely).items() if role.is_geographic}
    lengths = {str(name).lower(): name for name in others if str(name).lower() in ("x", "y", "z")}
    if {"x", "y"} <= set(lengths):
        most = max(others[lengths[axis]].ndim for axis in "xy")
        found.update({name: others[name] for name in lengths.values() if others[name].ndim <= most})
    return {**found, **data.coords.variables}


def _broadcast(arrays: Sequence[Any]) -> list[Any]:
    """One entry of a batch stands for all that another array has. The first array gets them all."""
    result = list(arrays)
    for wide, n in itertools.product(arrays, range(len(arrays))):
        own = result[n]
        if single := [key for key, size in wide.sizes.items() if own.sizes.get(key) == 1 < size]:
            axes = Coordinates(wide.coords.variables, wide.dims, False).place_of(wide.dims).axes
            batch = {key: wide.sizes[key] for key in single if axes[key] in ("", "t")}
            result[n] = own.isel(dict.fromkeys(batch, 0), drop=True)
            if n == 0:
                labels = {key: wide[key].variable for key in batch if key in wide.coords}
                result[n] = result[n].expand_dims(batch).assign_coords(labels).transpose(*own.dims)
    return result


class Variables:
    """Of a Dataset, or of one DataArray for each component of a vector.

    `pool` has the coordinates of all. `job` names the velocity, if that had to be guessed.
    """

    def __init__(self, job: Job, data: Any) -> None:
        self.job, self.guess = job, Guess([], False)
        self._prefers_degrees = job.value_of("coordinates") == ["Longitude Latitude"]
        self._own_coordinates: dict[str, Coordinates] = {}
        if isinstance(data, xarray.Dataset):
            self.pool = Coordinates(_coordinates_in(data), data.dims, self._prefers_degrees)
            self._all = {str(name): x for name, x in data.variables.items()}
            fields = [str(name) for name in data.data_vars if name not in self.pool.variables]
        else:
            fields = self._take_side_by_side(_broadcast(data))
        self._numeric = [name for name in fields if self._all[name].dtype.kind in "biuf"]
        if job.described.guesses or job.described.cleans or job.main_type == "arrays":
            self.guess = self._guess_velocity()
            self.job = self.job.with_guess(self.guess)
        if (
            not self.job.main_names(())
            and not job.given.get("bin_by")
            and any(velocity.is_marked(self._all[x]) for x in self.guess.names)
        ):
            self.job = self.job.changed(**{job.main_key: self.guess.names})

    def _take_side_by_side(self, arrays: Sequence[Any]) -> list[str]:
        job, chosen = self.job, self.job.main_names(())
        names = [str(x.name) for x in arrays if x.name is not None]
        if len(set(names)) < len(arrays):
            names = list("uvw")[: len(arrays)] if len(arrays) > 1 else chosen[:1] or ["values"]
        if len(arrays) > 3 or (len(arrays) > 1 and job.main_type == "array" and chosen):
            raise Error("Give at most three components side by side, and then no names for them.")
        pool = {name: x for array in arrays[::-1] for name, x in array.coords.variables.items()}
        dimensions = {key for array in arrays for key in array.dims}
        self.pool = Coordinates(pool, dimensions, self._prefers_degrees)
        self._all = {str(name): x for name, x in pool.items()}
        for name, array in zip(names, arrays):
            self._all[name] = array.variable
            if len(arrays) > 1:
                own = Coordinates(array.coords.variables, array.dims, self._prefers_degrees)
                self._own_coordinates[name] = own
        if (
            len(arrays) > 1
            and job.main_type != "formula"
            and not chosen
            and "bin_by" not in job.given
        ):
            self.job = job.changed(**{job.main_key: names})
        return names

    def __getitem__(self, name: str) -> Placed:
        if name not in self._all:
            raise Error(f"There is no array named '{name}'. {self._listing()}")
        variable = decoded(name, self._all[name])
        coordinates = self._own_coordinates.get(name, self.pool)
        for dimension, size in variable.sizes.items():
            if size == 0:
                raise Error(
                    f"'{name}' has no entries along '{dimension}'. Check the selection's order."
                )
        listed = str({**variable.attrs, **self._all[name].encoding}.get("coordinates")).split()
        return Placed(name, variable, coordinates, coordinates.place_of(variable.dims, listed))

    def _listing(self) -> str:
        return f"Choose from {str(self._numeric)[1:-1]}."

    def _axes_in_space(self, name: str) -> int:
        place = self._own_coordinates.get(name, self.pool).place_of(self._all[name].dims)
        return sum(axis in ("x", "y", "z") for axis in place.axes.values())

    def _guess_velocity(self) -> Guess:
        fields = {name: self._all[name] for name in self._numeric if self._axes_in_space(name)}
        guess = velocity.guess_velocity(fields or {name: self._all[name] for name in self._numeric})
        if len(guess.names) < 3 or not fields:
            return guess
        u, w = self[guess.names[0]], self[guess.names[2]]
        batches = [{key for key, axis in x.place.axes.items() if axis in ("", "t")} for x in (u, w)]
        # A plane's w may be a change of pressure, or lie on levels of its own.
        fits = batches[0] == batches[1] and w.place.dimension_of("z") is None
        fits = fits and velocity.are_speeds_alike(u.variable, w.variable)
        is_plane = u.place.dimension_of("z") is None
        return guess._replace(names=guess.names[:2]) if is_plane and not fits else guess

    def main(self) -> list[Placed]:
        """The arrays to work on. The first has the grid's dimensions."""
        job = self.job
        built_in = {"x", "y", "z", "time"} - set(self._numeric)
        names = job.main_names([name for name in self._all if name not in built_in])
        parts = [self[name] for name in (*names, *job.binned_names(self._numeric))]
        if job.main_type != "array":
            parts.sort(key=lambda x: (-self._axes_in_space(x.name), -x.variable.ndim))
        if not parts and not self._numeric:
            raise Error("The Dataset has no numeric variables. Give it at least one.")
        if not parts and job.takes_velocity:
            raise Error(
                f"Velocity: no array is chosen, and none looks like a velocity. {self._listing()}"
            )
        return parts or [self[max(self._numeric, key=self._axes_in_space)]]

    def beside(self, lead: Placed) -> list[str]:
        """The arrays that keywords name, and those that the engine may look for, as a density."""
        own = set(lead.variable.dims)
        alike = [name for name in self._numeric if set(self._all[name].dims) <= own]
        chosen = {name: self._all[name] for name in self.job.main_names(())}
        is_momentum = self.job.takes_velocity and velocity.guess_by_names(chosen).is_momentum
        if not is_momentum and not any(name in alike for name in _MARKS):
            alike = []
        named = [name for name in self.job.all_names() if name != "None"]
        return [name for name in alike if self._axes_in_space(name)] + named
