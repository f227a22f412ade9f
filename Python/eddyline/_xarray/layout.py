"""The one grid on which a call's variables lie, or whose cells' faces they lie on."""

from __future__ import annotations

import string
from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray

from .._call import Error
from .._job import Job
from . import faces, velocity
from .faces import BOTH, CENTRE, INNER
from .place import Coordinates, Place, signed_values, system_of
from .variables import Placed, Variables

_BATCH_LETTERS = [letter for letter in string.ascii_lowercase if letter not in "xyzct"]


def _lettered(lead: Placed) -> dict[str, Hashable]:
    """In the variable's own order. A dimension that is no axis gets a letter of the batch."""
    found: dict[str, Hashable] = {}
    letters = iter(_BATCH_LETTERS)
    for dimension, axis in lead.place.axes.items():
        if axis in found and axis != "t" and lead.variable.sizes[dimension] > 1:
            raise Error(
                f"'{lead.name}' has both '{found[axis]}' and '{dimension}' along {axis}. Choose "
                f"one entry with .isel({dimension}=0), or for a batch rename it."
            )
        found[axis if axis and axis not in found else next(letters)] = dimension
    if not set(found) & set("xyz"):
        raise Error(
            f"None of the dimensions {lead.variable.dims} of '{lead.name}' is known as an axis in "
            "space. For each that is one, rename it to x, y or z, or set its attribute axis."
        )
    return found


def _check_order(part: Placed, dimension: Hashable) -> None:
    own = part.coordinates.variables.get(dimension)
    labels = [] if own is None else [str(label).lower() for label in own.values]
    if set(labels) <= set("uvwxyz") and labels != sorted(labels):
        raise Error(
            f"The components of '{part.name}' are in the order {', '.join(labels)}. Put them in "
            f"that of x, y, z with .sortby('{dimension}')."
        )


def _are_equal(a: Any, b: Any) -> bool:
    """Of two coordinates, but for the rounding of floats."""
    if a.shape == b.shape and a.dtype.kind == b.dtype.kind == "f":
        return bool(np.allclose(a.values, b.values, 2e-7, 0, equal_nan=True))
    return bool(np.array_equal(a.values, b.values))


class Layout:
    """`dimensions` has the dimension for each letter of the grid's axes, and `positions` the
    coordinate for x, y and z, whose name is in `position_names`. `arrays` has each variable in that
    order of dimensions, with its letters. `job` has the keywords that the data implies.
    """

    def __init__(self, job: Job, data: Any) -> None:
        variables = Variables(job, data)
        self.job, self.guess, self.pool = variables.job, variables.guess, variables.pool
        parts = variables.main()
        self.lead = lead = parts[0]
        self.dimensions, self.sizes = _lettered(lead), dict(lead.variable.sizes)
        self._letters = {dimension: letter for letter, dimension in self.dimensions.items()}
        self._place_at(lead.coordinates, lead.place)
        self.faces: dict[str, list[float]] = {}
        self.arrays: dict[str, tuple[Any, str]] = {}
        if job.takes_velocity and len(parts) in (2, 3):
            self._take_if_staggered(parts)
        for part in [*parts, *map(variables.__getitem__, variables.beside(lead))]:
            if part.name not in self.arrays:
                self._take(part)
        self._settle_system()
        self._complete_section(parts)
        self._check_directions(parts)
        self._name_axes()

    def _place_at(self, coordinates: Coordinates, place: Place) -> None:
        self._coordinates, self._place = coordinates, place
        self.position_names = dict(place.positions)
        self.positions = {axis: coordinates.variables[x] for axis, x in place.positions.items()}

    @property
    def axes(self) -> str:
        """As a Grid has them."""
        return "".join(self.dimensions) + "c" * ("c" not in self.dimensions)

    @property
    def space(self) -> dict[str, Hashable]:
        return {axis: key for axis, key in self.dimensions.items() if axis in "xyz"}

    def _take_if_staggered(self, parts: list[Placed]) -> None:
        extended = [axis for axis, key in self.space.items() if self.sizes[key] > 1]
        flat = next((axis for axis in "zyx" if axis not in extended), "z")
        axes = "xyz" if len(parts) == 3 else "xyz".replace(flat, "")
        (given,) = self.job.value_of("staggering")
        sides: dict[str, str] = {}
        for n, axis in enumerate(axes):
            other = parts[1 if n == 0 else 0]
            told = faces.side_of(parts[n], other, axis)
            if told is None and given == CENTRE:
                raise faces.refuse(other.name, parts[n].name)
            sides[axis] = given if told is None or (told == CENTRE and axis in extended) else told
        if set(sides.values()) == {CENTRE}:
            return
        for n, axis in enumerate(axes):
            if sides[axis] == CENTRE and axis in extended:
                raise faces.refuse(parts[n].name, parts[n - 1].name)
        self._move_to_centres(parts[0], parts[1], axes[0], sides[axes[0]])

        # The engine takes one side for all components that do not have both.
        common = next((x for x in sides.values() if x not in (CENTRE, BOTH, INNER)), CENTRE)
        self.job = self.job.changed(staggering=[common])
        for part, (axis, side) in zip(parts, sides.items()):
            variable, line = part.variable, part.position(axis)
            centres = self.positions.get(axis)
            if (
                line is not None
                and centres is not None
                and line is not centres
                and centres.ndim == 1
            ):
                self.faces[axis] = signed_values(line, axis).astype(float).tolist()
            if side not in (common, CENTRE, BOTH):
                wraps = bool(self.job.value_of("periodic")["xyz".index(axis)])
                variable = faces.on_both_faces(variable, part.place.dimension_of(axis), side, wraps)
            self._take(part._replace(variable=variable), on_faces=axis)

    def _move_to_centres(self, lead: Placed, second: Placed, axis: str, side: str) -> None:
        """The lead lies on faces along that axis, where the second component has the centres."""
        own, centres = lead.place.dimension_of(axis), second.place.dimension_of(axis)
        self.dimensions[axis], self._letters[centres] = centres, axis
        self.sizes[centres] = second.variable.sizes[centres]
        position = lead.position(axis)
        if own != centres and (place := self._curved_centres(lead, second)):
            self._place_at(self.pool, place)
            for letter in "xy":
                self.dimensions[letter] = key = place.dimension_of(letter)
                self._letters[key] = letter
                self.sizes[key] = self.positions["x"].sizes[key]
        elif position is None or position.ndim == 1:
            self._place_at(self.pool, self.pool.place_of(list(self.dimensions.values())))
            if axis in second.place.positions:
                self.positions[axis] = second.position(axis)
        elif own != centres or not second.position(axis).equals(position):
            for key, x in faces.centres_of(lead, side).items():
                x.dims = [centres if name == own else name for name in x.dims]
                self.positions[key] = x
                if lead.place.positions[key] != second.place.positions.get(key):
                    self.position_names[key] = {"x": "x_centre", "y": "y_centre"}[key]

    def _curved_centres(self, lead: Placed, second: Placed) -> Place | None:
        """Where the data has the centres of a curved grid, perhaps on dimensions of their own."""
        own = [self.dimensions.get(axis) for axis in "xy"]
        of_parts = {*lead.variable.dims, *second.variable.dims}
        others = [key for key in self.dimensions.values() if key not in own]
        sheets = [
            x.dims for key, x in self.pool.variables.items() if self.pool.roles[key].axis == "x"
        ]
        for dimensions in [
            tuple(own[::-1]),
            *(x for x in sheets if len(x) == 2 and not of_parts & set(x)),
        ]:
            place = self.pool.place_of([*others, *dimensions])
            x, y = (self.pool.variables.get(place.positions.get(axis)) for axis in "xy")
            if x is None or y is None or min(x.ndim, y.ndim) < 2:
                continue
            sizes = [x.sizes.get(place.dimension_of(axis)) for axis in "xy"]
            if sizes == [self.sizes.get(key) for key in own]:
                return place
        return None

    def _take(self, part: Placed, on_faces: str = "") -> None:
        """Adds a variable to `arrays`. Along the axis `on_faces` it need not fit the grid."""
        letters, found = self._letters, {}
        for dimension, axis in part.place.axes.items():
            size = part.variable.sizes[dimension]
            is_free = axis != "" and axis in ("c", on_faces)
            letter = axis if is_free else letters.get(dimension) or self._twin_of(part, dimension)
            if letter is None and size == 1:
                continue
            if letter is None or not (is_free or self._fits(part, dimension, letter)):
                raise faces.refuse(part.name, self.lead.name)
            found[letter] = dimension
        if not on_faces and not self._has_same_points(part):
            raise faces.refuse(part.name, self.lead.name)
        if "c" in found:
            _check_order(part, found["c"])
        single = [key for key in part.variable.dims if key not in found.values()]
        variable = part.variable.isel(dict.fromkeys(single, 0))
        order = [x for x in self.axes if x in found or x in "xyz"]
        names = [found.get(letter, self.dimensions.get(letter)) for letter in order]
        if len(names) > variable.ndim:
            variable = variable.set_dims(
                {key: {**self.sizes, **variable.sizes}[key] for key in names}
            )
        if velocity.standard_name(variable).startswith("downward") and self.job.takes_velocity:
            variable = variable.copy(deep=False, data=-variable.data)
        self.arrays[part.name] = variable.transpose(*names), "".join(order)

    def _twin_of(self, part: Placed, dimension: Hashable) -> str | None:
        """The letter of a dimension that the grid has by another name, as depthu for depthv."""
        own, axis = part.coordinates.variables.get(dimension), part.coordinates.axis_of(dimension)
        for letter, other in self.dimensions.items():
            theirs = self.pool.variables.get(other)
            is_alike = own is not None and theirs is not None and self.pool.axis_of(other) == axis
            if (
                axis
                and is_alike
                and not self.pool.roles[other].is_index
                and _are_equal(own, theirs)
            ):
                return letter
        return None

    def _fits(self, part: Placed, dimension: Hashable, letter: str) -> bool:
        """DataArrays side by side may have other sizes and coordinates under the same names."""
        if part.variable.sizes[dimension] != self.sizes[self.dimensions[letter]]:
            return False
        own, theirs = part.coordinates.variables.get(dimension), self.positions.get(letter)
        if theirs is None or self.position_names[letter] != dimension:
            theirs = self.lead.coordinates.variables.get(dimension)
        return own is None or theirs is None or own is theirs or _are_equal(own, theirs)

    def _has_same_points(self, part: Placed) -> bool:
        """NEMO's files give the faces of u and of v under the same names."""
        pairs = ((part.position(axis), self.positions.get(axis)) for axis in "xy")
        return all(
            own is None
            or ours is None
            or own is ours
            or own.dims != ours.dims
            or _are_equal(own, ours)
            for own, ours in pairs
        )

    def _complete_section(self, parts: list[Placed]) -> None:
        """Gives u and v on a section a w, since two components would be those in its plane."""
        job, names = self.job, [part.name for part in parts]
        extended = {axis for axis, key in self.space.items() if self.sizes[key] > 1}
        is_velocity = job.takes_velocity or (job.described.cleans and names == self.guess.names)
        if not is_velocity or len(parts) != 2 or "z" not in extended or {"x", "y"} <= extended:
            return
        is_globe = job.value_of("coordinates") == ["Longitude Latitude"]
        if velocity.is_horizontal(parts[1].variable) or (is_globe and names == self.guess.names):
            variable, axes = self.arrays[names[0]]
            if job.takes_velocity and (self.faces or job.value_of("staggering") != [CENTRE]):
                raise Error("A staggered section needs all three components. Give its w too.")
            self.arrays["no upward motion"] = xarray.zeros_like(variable), axes
            names = [*names, "no upward motion"]
            self.guess = self.guess._replace(names=names)
            given = {key: x for key, x in job.given.items() if key != "velocity_y"}
            self.job = job._replace(given={**given, job.main_key: names})

    def _check_directions(self, parts: list[Placed]) -> None:
        """Only the filters that take a velocity know components along a grid's lines."""
        job = self.job
        is_globe = job.value_of("coordinates") == ["Longitude Latitude"]
        if not is_globe or not any(velocity.is_along_lines(part.variable) for part in parts):
            return
        if job.takes_velocity:
            self.job = job.with_defaults(along_grid_lines=[True])
            return
        is_vector = len(parts) > 1 or "c" in self.dimensions
        differentiates = (
            job.words() & {"grad", "div", "curl", "laplacian"}
            or "compute_gradient" in job.described.keywords
        )
        if is_vector and differentiates and any(x.ndim > 1 for x in self.positions.values()):
            raise Error(
                f"'{parts[0].name}' points along the grid's lines, and not east. Take its "
                "derivatives with vortex(), whose quantities include 'Gradient'."
            )

    def _name_axes(self) -> None:
        """Lets keywords such as `periodic` name dimensions."""
        for key, values in self.job.given.items():
            if self.job.described.keywords[key].type != "axes" or not any(
                isinstance(x, str) for x in values
            ):
                continue
            if not set(values) <= set(self.space.values()):
                raise Error(
                    f"{key} names {values[0]!r}, but those in space are {[*self.space.values()]}. "
                    "Choose from them. A mean over time needs over_time=True."
                )
            self.job = self.job.changed(**{key: [self.space.get(axis) in values for axis in "xyz"]})

    def _settle_system(self) -> None:
        job = self.job
        if job.value_of("coordinates") == ["Automatic"]:
            system = system_of(self._coordinates, self._place, job.described.needs == "lengths")
            self.job = job = job.changed(coordinates=[system])
        if job.value_of("coordinates") != ["Longitude Latitude"]:
            return
        level = self._place.positions.get("z") if "z" not in self.dimensions else None
        if level is not None and not self._coordinates.roles[level].is_length:
            del self.positions["z"]  # A selected pressure is no height above the globe.
