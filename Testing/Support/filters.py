"""Runs the filters, and keeps what they say."""

import json

import eddyline
import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import VTK_STRING

from Support.datasets import leaves, values_of

IS_COMPILED = not eddyline.vtkEddylineGradient().IsA("vtkPythonAlgorithm")


class Run:
    def __init__(self, algorithm, data, fails=False, warns=False, **properties):
        self.filter = algorithm
        self.errors, self.warnings = [], []
        for event, messages in (("ErrorEvent", self.errors), ("WarningEvent", self.warnings)):

            def keep(_caller, _event, message, messages=messages):
                messages.append(message)

            keep.CallDataType = VTK_STRING
            algorithm.AddObserver(event, keep)
        if data is None:
            algorithm.GetExecutive().AddObserver("ErrorEvent", lambda *_: None)  # It adds no cause.
        elif data.IsA("vtkAlgorithm"):
            algorithm.SetInputConnection(data.GetOutputPort())
        else:
            algorithm.SetInputDataObject(data)
        self.update(fails, warns, **properties)

    def update(self, fails=False, warns=False, **properties):
        for name, value in properties.items():
            if name == "Quantities":
                self.filter.ClearQuantities()
                for quantity in value:
                    self.filter.AddQuantity(quantity)
            else:
                getattr(self.filter, "Set" + name)(value)
        self.errors.clear()
        self.warnings.clear()
        self.filter.Update()
        assert len(self.errors) == int(fails), self.errors
        assert len(self.warnings) == int(warns), self.warnings
        return self

    @property
    def output(self):
        return self.filter.GetOutputDataObject(0)

    @property
    def report(self):
        return json.loads(self.filter.GetReport())

    @property
    def unmasked(self):
        """How many samples came in valid, whether or not they have derivatives."""
        return self.report["valid_samples"] + self.report["degenerate_samples"]

    def __getitem__(self, name):
        return values_of(self.output, name)

    def per_leaf(self, name):
        return [values_of(leaf, name) for leaf in leaves(self.output)]


def gradient(data, **properties):
    return Run(eddyline.vtkEddylineGradient(), data, **properties)


def vortex(data, **properties):
    return Run(eddyline.vtkEddylineVortex(), data, **properties)


def surface(data, **properties):
    return Run(eddyline.vtkEddylineVortexSurface(), data, **properties)


def contour(data, **properties):
    return Run(eddyline.vtkEddylineContour(), data, **properties)


def smooth(data, **properties):
    return Run(eddyline.vtkEddylineSmooth(), data, **properties)


def fill_gaps(data, **properties):
    return Run(eddyline.vtkEddylineFillGaps(), data, **properties)


def calculator(data, expression, **properties):
    return Run(eddyline.vtkEddylineCalculator(), data, Expression=expression, **properties)


def average(data, **properties):
    return Run(eddyline.vtkEddylineAverage(), data, **properties)


def ftle(data, **properties):
    return Run(eddyline.vtkEddylineFTLE(), data, **properties)


def vortex_table(data, **properties):
    return Run(eddyline.vtkEddylineVortexTable(), data, **properties)


def wall(data, **properties):
    return Run(eddyline.vtkEddylineWall(), data, **properties)


def spectrum(data, **properties):
    return Run(eddyline.vtkEddylineSpectrum(), data, **properties)


def force_of(run, name="Viscous Force"):
    return vtk_to_numpy(run.output.GetFieldData().GetArray(name))[0]


def columns_of(run):
    table = run.output
    return {
        table.GetColumnName(n): vtk_to_numpy(table.GetColumn(n))
        for n in range(table.GetNumberOfColumns())
    }


def labels_of(run):
    """For each leaf."""
    return [values_of(leaf, "Vortex Id") for leaf in leaves(run.filter.GetOutputDataObject(1))]


def assert_close(actual, expected, tolerance):
    """Within `tolerance` of the largest expected magnitude, with NaN in the same places."""
    assert actual.shape == np.shape(expected)
    assert not np.isnan(expected).all(), "Nothing is compared."
    scale = np.max(np.abs(np.nan_to_num(expected)))
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes(), f"{np.sum(actual != expected)} values differ"
