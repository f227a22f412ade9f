"""What the functions return for a Grid."""

from __future__ import annotations

import copy
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from ._arrays import is_lazy, on_host
from ._call import Error
from ._grid import Grid, Measured, summary_of

_Self = TypeVar("_Self", bound="Results")


class Results(dict[str, Any]):
    """Arrays by name. `units` has those that are known, if the input had some.

    Results on a grid can be the input of the next call.
    """

    units: Mapping[str, str] = {}
    coordinates: Any = None  # As `Gridded` has them, if the results stem from such.
    _grid: Grid | None = None  # The grid of the arrays that lie on one, without any arrays.
    _component_names: Mapping[str, list[bytes]] = {}
    _velocity: Sequence[str] = ()  # The cleaned velocity, beside the columns that it replaces.
    _report = "{}"
    _warnings: Sequence[str] = ()

    def __repr__(self) -> str:
        arrays = (summary_of(name, array) for name, array in self._measured().items())
        return "\n".join([f"<eddyline.{type(self).__name__}{self._about()}>", *arrays])

    def compute(self: _Self, **keywords: Any) -> _Self:
        """A copy in which dask's arrays are computed, all at once. The keywords are dask's."""
        import dask

        members = {key: value for key, value in vars(self).items() if key[0] != "_"}
        arrays, members = dask.compute(dict(self), members, **keywords)
        other = copy.copy(self)
        other.update(arrays)
        vars(other).update(members)
        return other

    def _about(self) -> str:
        return ""

    def _measured(self) -> dict[str, Any]:
        units = self.units
        return {key: Measured(x, units[key]) if key in units else x for key, x in self.items()}

    def _as_grid(self) -> Grid:
        if self._grid is None or isinstance(self, Table):
            raise TypeError(f"A {type(self).__name__} lies on no grid. Give results that do.")
        return self._grid._with(arrays=self._measured())

    def _parsed_report(self) -> dict[str, Any]:
        return dict(json.loads(self._report))


class Gridded(Results):
    """Results with a grid of their own, and the input's axes. An averaged axis has one entry.

    `coordinates` has a NumPy array for each of x, y, z; or for a curvilinear or turned grid,
    `points` has the positions, with their components last. The other of the two is None. Along x,
    a spectrum has its wavenumbers, and along x and y bins have their centres.
    """

    points: Any = None
    _axis_names: Sequence[str] = "XYZ"  # What the coordinates are.


class Surface(Results):
    """An isosurface, as a mapping from names to the values at its points.

    `points` has a row of x, y, z for each. `cells` has a row of point numbers for each triangle,
    or on a plane for each line. `isovalue` is the one that was used, or NaN for several. A batch
    has one for each entry, and an array for each of its dimensions says a point's entry.

    A wall is `on_cells`: its values are those of its cells, which may be quadrilaterals. Its forces
    are in `fields`, with the batch's dimensions first.
    """

    points: Any
    cells: Any
    isovalue: Any
    on_cells = False
    fields: Mapping[str, Any] = {}

    def _about(self) -> str:
        kind = {2: "lines", 3: "triangles", 4: "quadrilaterals"}[self.cells.shape[1]]
        return f", {self.points.shape[0]} points, {self.cells.shape[0]} {kind}"

    def to_pyvista(self) -> Any:
        """A PolyData on the host, whose active array is the first scalar."""
        import pyvista

        if is_lazy(self.isovalue):
            return self.compute().to_pyvista()
        mesh, cells = pyvista.PolyData(), pyvista.CellArray.from_regular_cells(on_host(self.cells))
        mesh.points = on_host(self.points)
        (mesh.SetLines if self.cells.shape[1] == 2 else mesh.SetPolys)(cells)
        data = mesh.cell_data if self.on_cells else mesh.point_data
        for name, values in self.items():
            values = on_host(values)
            data.set_array(values if values.dtype.kind in "iuf" else values.astype(str), name)
        for name, values in self.fields.items():
            mesh.field_data[name] = np.reshape(values, (-1, 3))
        mesh.GetAttributes(int(self.on_cells)).SetActiveNormals("Normals")
        if self.on_cells:
            mesh.GetCellData().SetActiveScalars(next(iter(self), None))
            return mesh
        mesh.field_data["Isovalue"] = np.ravel(self.isovalue)
        scalars = [name for name, x in self.items() if x.ndim == 1 and "float" in str(x.dtype)]
        mesh.GetPointData().SetActiveScalars(next(iter(scalars), None))
        return mesh

    def plot(self, **keywords: Any) -> Any:
        """Shows the surface. The keywords are those of pyvista.plot()."""
        return self.to_pyvista().plot(**keywords)

    def save(self, path: str | os.PathLike[str], **keywords: Any) -> None:
        """Writes a file of any format that PyVista has for surfaces, such as .vtp, .ply or .stl."""
        mesh = self.to_pyvista()
        if mesh.n_lines and not os.fspath(path).lower().endswith((".vtp", ".vtk", ".vtkhdf")):
            raise Error("The surface of a plane is lines, which that format drops. Save a .vtp.")
        mesh.save(path, **keywords)


class Table(Results):
    """A mapping from the names of columns to their rows. `isovalue` is the one that was used.

    If labels are wanted, "Vortex Id" has one for each sample of the input. A batch has an isovalue
    for each entry, and a column for each of its dimensions says which entry a row is from.
    """

    isovalue: Any
    _on_grid: tuple[str, ...] = ()  # The arrays that are no columns.

    def _columns(self) -> dict[str, Any]:
        return {name: values for name, values in self.items() if name not in self._on_grid}

    def _about(self) -> str:
        return f", {next(iter(self._columns().values())).shape[0]} rows" if self else ""

    def to_pandas(self) -> Any:
        """A DataFrame with a column for each component, such as "Centroid X"."""
        import pandas

        if any(map(is_lazy, self.values())):
            return self.compute().to_pandas()
        columns = {}
        for name, values in self._columns().items():
            if values.ndim == 1:
                columns[name] = on_host(values)
            else:
                columns.update({f"{name} {axis}": x for axis, x in zip("XYZ", on_host(values).T)})
        return pandas.DataFrame(columns)


def names_on_grid(results: Results) -> tuple[str, ...]:
    """The arrays that have a value for each sample of a grid. The others have rows."""
    if isinstance(results, Table):
        return results._on_grid
    return () if isinstance(results, Surface) else tuple(results)
