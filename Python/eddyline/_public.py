"""The package's names, but for the VTK classes."""

from ._call import Error, RunWarning
from ._dispatch import last_report, release_memory
from ._filters import contour, fill_gaps, gradient, smooth, vortex, vortex_surface
from ._grid import Grid, Surface
from ._reader import read, read_series

__all__ = [
    "Error",
    "Grid",
    "RunWarning",
    "Surface",
    "contour",
    "fill_gaps",
    "gradient",
    "last_report",
    "read",
    "read_series",
    "release_memory",
    "smooth",
    "vortex",
    "vortex_surface",
]
