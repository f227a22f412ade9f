"""Tables, as dictionaries of columns, whose rows lie on a lattice."""

import numpy as np


def rows_of(lines, names="xyz", **arrays):
    """The arrays are indexed [x, y, z]. The positions get as many columns as there are `names`."""
    places = zip(names, np.meshgrid(*lines, indexing="ij"))
    return {name: values.ravel() for name, values in (*places, *arrays.items())}


def chosen(columns, rows):
    return {name: np.asarray(values)[rows] for name, values in columns.items()}


def rotation(names=("x", "y", "u", "v"), scale=1):
    """A plane whose vorticity is 4, if positions times `scale` are in the velocity's length."""
    rows = rows_of([np.arange(1.0, 8), np.arange(2.0, 8), [0]], "xy")
    x, y = rows.values()
    return dict(zip(names, (x, y, -3 * y * scale, x * scale)))


def vtk_table(columns):
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonCore import vtkStringArray
    from vtkmodules.vtkCommonDataModel import vtkTable

    table = vtkTable()
    for name, values in columns.items():
        if (values := np.ascontiguousarray(values)).dtype.kind == "U":
            column = vtkStringArray()
            for text in values.tolist():
                column.InsertNextValue(text)
        else:
            column = numpy_to_vtk(values, deep=True)
        column.SetName(name)
        table.GetRowData().AddArray(column)
    return table
