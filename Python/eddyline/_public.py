"""The package's names, but for the VTK classes."""

from ._call import Error, RunWarning
from ._dispatch import last_report, release_memory
from ._filters import (
    average,
    calculator,
    contour,
    fill_gaps,
    ftle,
    gradient,
    smooth,
    vortex,
    vortex_surface,
    vortex_table,
)
from ._grid import Grid
from ._reader import read, read_series
from ._results import Gridded, Surface, Table

__all__ = [
    "Error",
    "Grid",
    "Gridded",
    "RunWarning",
    "Surface",
    "Table",
    "average",
    "calculator",
    "contour",
    "fill_gaps",
    "ftle",
    "gradient",
    "last_report",
    "read",
    "read_series",
    "release_memory",
    "smooth",
    "vortex",
    "vortex_surface",
    "vortex_table",
]
