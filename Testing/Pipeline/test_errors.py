"""Bad input gives one error that names cause and cure, an empty output, and no lasting harm."""

import numpy as np
import pytest
from Support.datasets import group, image, line, rectilinear, to_vtk
from Support.filters import gradient, vortex
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkCommonCore import vtkPoints

F, U = np.ones((4, 4, 4)), np.ones((4, 4, 4, 3))


def good():
    data = image(f=F, g=F, u=U)
    data.GetCellData().AddArray(to_vtk(F[1:, 1:, 1:], "solid"))
    return data


def wrong_length():
    data = image(f=F)
    data.SetExtent(0, 4, 0, 3, 0, 3)
    return data


def with_one_point(dataset):
    dataset.SetPoints(vtkPoints())
    dataset.GetPoints().InsertNextPoint(0, 0, 0)
    if dataset.IsA("vtkStructuredGrid"):
        dataset.SetDimensions(1, 1, 1)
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
    "vtkUnstructuredGrid, but": lambda: with_one_point(model.vtkUnstructuredGrid()),
    "Apply Resample To Image": lambda: group(with_one_point(model.vtkStructuredGrid())),
    "vtkTable, but": model.vtkTable,
    "the limit is 16777216": lambda: group(image(f=F), image(start=(2**24, 0, 0), f=F)),
    "1 components in one patch and 3": lambda: group(image(f=F), image(origin=(9, 9, 9), f=U)),
}


def assert_refused(run, message):
    assert message in run.errors[0]
    assert run.output.GetNumberOfElements(model.vtkDataObject.POINT) == 0
    assert run.report == {}


@pytest.mark.parametrize("message", BAD_DATA)
def test_bad_data(device, message):
    run = gradient(BAD_DATA[message](), Device=device, fails=True)
    assert_refused(run, message)
    run.filter.SetInputDataObject(image(f=line([0, 2])))
    assert run.update()["Gradient"][0, 0, 0, 0] == 2


@pytest.mark.parametrize(
    ("apply", "properties", "message"),
    [
        (
            gradient,
            {"ScalarArray": "p"},
            "named 'p'. Choose from the point arrays 'f', 'g', 'u' and the cell arrays 'solid'",
        ),
        (gradient, {"MaskArray": "solid"}, "'solid' is a cell array, but 'f' is a point array"),
        (gradient, {"MaskArray": "m"}, "MaskArray: there is no"),
        (gradient, {"MaskRange": (2, 1)}, "lower end first"),
        (gradient, {"ComputeVorticity": True}, "Vorticity needs a vector of 2 or 3 components"),
        (gradient, {"ResultArrayName": ""}, "empty array name"),
        (gradient, {"ComputeLaplacian": True, "LaplacianArrayName": "Gradient"}, "both named"),
        (gradient, {"Order": 3}, "Choose 2, 4, 6 or 8"),
        (gradient, {"EdgeOrder": 10}, "Choose 1, 2, 4, 6 or 8"),
        (gradient, {"Device": 3}, "Choose 0 (Automatic)"),
        (gradient, {"MemoryLimit": -1}, "MemoryLimit is negative"),
        (vortex, {"Velocity": "f"}, "VelocityY and VelocityZ"),
        (vortex, {"Velocity": "f", "VelocityZ": "g"}, "VelocityY is not"),
        (vortex, {"Velocity": "u", "VelocityY": "g"}, "'u' has 3"),
        (vortex, {"Quantities": ["Q"]}, "no quantity 'Q'. Choose from 'Gradient'"),
    ],
)
def test_bad_properties(apply, properties, message):
    assert_refused(apply(good(), fails=True, **properties), message)


def test_a_sheared_grid_has_no_laplacian():
    sheared = image(direction=[[1, 0.1, 0], [0, 1, 0], [0, 0, 1]], f=F)
    assert_refused(gradient(sheared, ComputeLaplacian=True, fails=True), "is sheared")


def test_device_gpu_never_runs_on_the_cpu():
    automatic = gradient(good()).report
    run = gradient(good(), Device=1, fails=automatic["backend"] == "CPU")
    if automatic["backend"] == "CPU":
        assert_refused(run, automatic["why_no_gpu"])
    else:
        assert run.report["backend"] == "GPU"


@pytest.mark.parametrize("empty", [model.vtkImageData, model.vtkRectilinearGrid, group])
def test_no_samples_is_no_error(device, empty):
    assert vortex(empty(), Device=device, Velocity="u").report["blocks"] == 0


def test_progress_rises_and_abort_gives_an_empty_output(device):
    run = gradient(image(f=np.ones((64, 64, 64))), Device=device)
    shares = []
    run.filter.AddObserver("ProgressEvent", lambda caller, _: shares.append(caller.GetProgress()))
    run.update(Order=4)
    assert shares == sorted(shares)
    assert len(shares) > 2

    abort = run.filter.AddObserver("ProgressEvent", lambda caller, _: caller.SetAbortExecute(1))
    assert run.update(Order=2).output.GetNumberOfPoints() == 0
    run.filter.RemoveObserver(abort)
    run.filter.SetAbortExecute(0)
    assert not run.update()["Gradient"].any()
