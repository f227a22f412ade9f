"""Eddyline's filters for plain VTK Python."""

from .vtkEddylineFilters import vtkEddylineGradient, vtkEddylineVortex

__all__ = ["vtkEddylineGradient", "vtkEddylineVortex"]
