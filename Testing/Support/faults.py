"""Bad input, by a part of the error that it has to give."""

import contextlib
import os
import resource
from pathlib import Path

import numpy as np
import pytest
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkCommonCore import vtkPoints

from Support.datasets import curved, group, image, rectilinear, to_vtk
from Support.filters import contour, fill_gaps, gradient, smooth, surface, vortex
from Support.tables import vtk_table

F, U = np.ones((4, 4, 4)), np.ones((4, 4, 4, 3))


def good():
    data = image(f=F, g=F.astype("f4"), u=U)
    data.GetCellData().AddArray(to_vtk(F[1:, 1:, 1:], "solid"))
    return data


def wrong_length():
    data = image(f=F)
    data.SetExtent(0, 4, 0, 3, 0, 3)
    return data


def with_extent(*extent):
    data = image(f=F)
    data.SetExtent(*extent)
    return data


def nested(data, depth):
    for _ in range(depth):
        data = group(data)
    return data


def with_one_point(dataset):
    dataset.SetPoints(vtkPoints())
    dataset.GetPoints().InsertNextPoint(0, 0, 0)
    return dataset


BAD_DATA = {
    "spacing is 0 along y": lambda: image((1, 0, 1), f=F),
    "spacing is nan along x": lambda: image((np.nan, 1, 1), f=F),
    "origin is inf in z": lambda: image(origin=(0, 0, np.inf), f=F),
    "direction matrix is singular": lambda: image(direction=np.ones((3, 3)), f=F),
    "not strictly monotonic: number 2": lambda: rectilinear(
        [[0, 2, 1, 3], range(4), range(4)], f=F
    ),
    "4 points along z but 3 coordinates": lambda: rectilinear([range(4), range(4), range(3)], f=F),
    "has 64 tuples, but its grid has 80 points": wrong_length,
    "'Points' has 1 tuples, but its grid has 64": lambda: with_one_point(curved(U, f=F)),
    "table within a tree": lambda: group(vtk_table({"x": [0.0]})),
    "vtkDirectedGraph, but": lambda: group(model.vtkDirectedGraph()),
    "0..4194303, which has too many points": lambda: with_extent(*[0, 2**22 - 1] * 3),
    "2147483647, 0..0, 0..0, which has too": lambda: with_extent(-(2**31), 2**31 - 1, 0, 0, 0, 0),
    "nested more than 100 deep": lambda: nested(image(f=F), 101),
    "the limit is 16777216": lambda: group(image(f=F), image(start=(2**24, 0, 0), f=F)),
    "1 components in one patch and 3": lambda: group(image(f=F), image(origin=(9, 9, 9), f=U)),
}


BAD_PROPERTIES = [
    (
        gradient,
        {"ScalarArray": "p"},
        "named 'p'. Choose from the point arrays 'f', 'g', 'u' and the cell arrays 'solid'",
    ),
    (gradient, {"MaskArray": "solid"}, "'solid' is a cell array, but 'f' is a point array"),
    (gradient, {"MaskArray": "m"}, "MaskArray: there is no"),
    (gradient, {"MaskArray": "g", "MaskRange": (2, 1)}, "lower end first"),
    (gradient, {"ComputeVorticity": True}, "Vorticity needs a vector of 2 or 3 components"),
    (gradient, {"ResultArrayName": ""}, "empty array name"),
    (gradient, {"ComputeLaplacian": True, "LaplacianArrayName": "Gradient"}, "both named"),
    (gradient, {"Order": 3}, "Choose 2, 4, 6 or 8"),
    (gradient, {"EdgeOrder": 10}, "Choose 1, 2, 4, 6 or 8"),
    (gradient, {"Device": 3}, "Choose 0 (Automatic)"),
    (gradient, {"MemoryLimit": -1}, "MemoryLimit is -1"),
    (gradient, {"Coordinates": 5}, "Choose 0 (Cartesian)"),
    (gradient, {"Coordinates": 1, "SphereRadius": 0}, "SphereRadius is 0"),
    (gradient, {"Coordinates": 2}, "plane z = 0, but the grid has 4 samples along z"),
    (vortex, {"Velocity": "f"}, "VelocityY and VelocityZ"),
    (vortex, {"Velocity": "f", "VelocityZ": "g"}, "VelocityY is not"),
    (vortex, {"Velocity": "u", "VelocityY": "g"}, "'u' has 3"),
    (vortex, {"Quantities": ["Q"]}, "no quantity 'Q'. Choose from 'Gradient'"),
    (surface, {"Velocity": "f"}, "Q Criterion needs a vector of 2 or 3 components"),
    (surface, {"Criterion": "Liutex"}, "which has 3 components. Choose a scalar"),
    (surface, {"Criterion": ""}, "no quantity ''"),
    (surface, {"VolumeFraction": 5}, "VolumeFraction is 5. Give a share from 0 to 1"),
    (surface, {"IsovalueMode": 1, "Isovalue": np.inf}, "Isovalue is inf"),
    (surface, {"IsovalueMode": 3}, "Choose 0 (Volume Fraction)"),
    (surface, {"IsovalueMode": 2, "StandardDeviations": np.nan}, "StandardDeviations is nan"),
    (surface, {"PassArrays": ["p"]}, "PassArrays: there is no point or cell array named 'p'"),
    (surface, {"PassArrays": ["solid"]}, "PassArrays 'solid' is a cell array"),
    (contour, {"ContourBy": "u"}, "ContourBy is 'u', which has 3 components"),
    (contour, {"Isosurfaces": [1, np.inf]}, "Isosurfaces holds inf"),
    (smooth, {"Sigma": (1, 8.2, 1)}, "Sigma is 8.2 along y. Give 0 to 8.12"),
    (smooth, {"Sigma": (-1, 1, 1)}, "Sigma is -1 along x"),
    (
        smooth,
        {"Kernel": 1, "Radius": (1, 1, 33)},
        "Radius is 33 along z. This kernel takes 0 to 32",
    ),
    (smooth, {"Kernel": 2, "Radius": (6, 1, 1)}, "takes 0 to 5"),
    (smooth, {"Kernel": 3, "Weights": [1, 2]}, "2 values, but the window has 3 x 3 x 3 = 27"),
    (smooth, {"Kernel": 3, "Weights": [np.nan] * 27}, "not finite"),
    (smooth, {"Array": "g", "Kernel": 3, "Weights": [1e39] * 27}, "does not fit the float"),
    (smooth, {"Kernel": 4}, "Choose 0 (Gaussian)"),
    (fill_gaps, {"GapArray": "solid"}, "GapArray 'solid' is a cell array"),
    (fill_gaps, {"GapArray": "g", "GapRange": (1, 0)}, "GapRange runs from 1 to 0"),
    (fill_gaps, {"Tolerance": 0}, "Tolerance is 0"),
    (fill_gaps, {"MaximumDistance": -1}, "MaximumDistance is -1"),
    (fill_gaps, {"ResultArrayName": "Was Filled"}, "both named"),
]


@contextlib.contextmanager
def memory_cap(spare_mib, applies=True, skips=True):
    """Lets the process map only that much more. All ranks call this, so that they skip alike."""
    if "asan" in os.environ.get("LD_PRELOAD", ""):
        if skips:
            pytest.skip("the sanitizer cannot work under a cap")
        applies = False
    before = resource.getrlimit(resource.RLIMIT_AS)
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    if applies:
        resource.setrlimit(resource.RLIMIT_AS, (mapped + (spare_mib << 20), before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
