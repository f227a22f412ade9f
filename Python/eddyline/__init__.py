"""Gradients, vortex criteria, smoothing and gap filling on grids, on the GPU or the CPU.

    grid = eddyline.Grid({"u": u}, axes="zyxc", spacing=(dx, dy, dz))
    q = eddyline.vortex(grid, velocity="u", quantities=["Q Criterion"])["Q Criterion"]

The classes `vtkEddyline*` are the same filters for a VTK pipeline.
"""

from importlib import import_module, util
from typing import Any

from ._call import Error, RunWarning
from ._dispatch import last_report, release_memory
from ._filters import fill_gaps, gradient, smooth, vortex, vortex_surface
from ._grid import Grid, Surface
from ._proxies import FILTERS as _FILTERS

__all__ = [
    "Error",
    "Grid",
    "RunWarning",
    "Surface",
    "fill_gaps",
    "gradient",
    "last_report",
    "release_memory",
    "smooth",
    "vortex",
    "vortex_surface",
]

# A build against VTK has the classes compiled. Any other makes them in Python, on first use.
_CLASSES = ["vtk" + name for name in _FILTERS]
_HOME = ".vtkEddylineFilters"
if util.find_spec(_HOME, __name__):
    __all__ += _CLASSES
else:
    _HOME = "._vtk.filters"


def __getattr__(name: str) -> Any:
    if name not in _CLASSES:
        raise AttributeError(f"module 'eddyline' has no attribute '{name}'")
    return getattr(import_module(_HOME, __name__), name)


def __dir__() -> "list[str]":
    return [*globals(), *_CLASSES]
