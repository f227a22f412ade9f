"""Gradients, vortex criteria, formulas, statistics and FTLE on grids, on the GPU or the CPU.

    grid = eddyline.Grid({"u": u}, axes="zyxc", spacing=(dx, dy, dz))
    q = eddyline.vortex(grid, velocity="u", quantities=["Q Criterion"])["Q Criterion"]

The classes `vtkEddyline*` are the same filters for a VTK pipeline.
"""

from importlib import import_module, util
from typing import TYPE_CHECKING, Any

from ._proxies import FILTERS as _FILTERS

if TYPE_CHECKING:
    from ._public import *  # noqa: F403
    from ._public import __version__ as __version__

# Names are imported on first use. So the compiled classes need no NumPy, and their VTK gets to load
# its own C++ runtime before the engine asks for the system's.
_CLASSES = ["vtk" + name for name in _FILTERS]
_IS_COMPILED = util.find_spec(".vtkEddylineFilters", __name__) is not None


def __getattr__(name: str) -> Any:
    if name in _CLASSES:
        home = ".vtkEddylineFilters" if _IS_COMPILED else "._vtk.filters"
        return getattr(import_module(home, __name__), name)
    if name == "__all__":
        return import_module("._public", __name__).__all__ + _CLASSES * _IS_COMPILED
    if name == "__version__" or (
        not name.startswith(("_", "vtk")) and name in __getattr__("__all__")
    ):
        return globals().setdefault(name, getattr(import_module("._public", __name__), name))
    raise AttributeError(f"module 'eddyline' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted({*__getattr__("__all__"), *_CLASSES})
