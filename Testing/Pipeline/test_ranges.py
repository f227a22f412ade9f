"""Results arrive with the ranges and bounds that VTK finds for a plain copy of them."""

import numpy as np
import pytest
from Support import filters
from Support.datasets import group, image, leaves, to_vtk
from Support.files import reader, with_everything, write
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkPointData


def ranges_of(array):
    components = range(-1, array.GetNumberOfComponents())
    return [(array.GetRange(c), array.GetFiniteRange(c)) for c in components]


def plain(array):
    copy = numpy_to_vtk(vtk_to_numpy(array), deep=True)
    copy.SetName(array.GetName())
    return copy


def arrays_of(data):
    for leaf in leaves(data):
        for fields in (leaf.GetPointData(), leaf.GetCellData()):
            yield from (fields.GetArray(n) for n in range(fields.GetNumberOfArrays()))


def assert_ranges_are_right(data):
    arrays = [array for array in arrays_of(data) if array and not array.IsA("vtkBitArray")]
    assert arrays
    for array in arrays:
        np.testing.assert_allclose(
            ranges_of(array), ranges_of(plain(array)), 1e-15, err_msg=array.GetName()
        )


def flow(seed, shape=(21, 18, 11), dtype="f4"):
    return np.random.default_rng(seed).normal(size=(*shape, 3)).astype(dtype)


@pytest.mark.parametrize("seed", range(24))
def test_results_on_any_input(device, seed):
    random = np.random.default_rng(seed)
    shape = (70, 1, 45) if seed % 6 == 5 else random.integers(6, 40, 3)
    u = flow(seed, shape, ["f4", "f8"][seed % 2]) + 5 * seed
    fluid = np.ones(shape, "u1")
    if seed % 3 == 1:  # Whole blocks are left out, and only filled.
        fluid[: shape[0] // 2] = 0
    if seed % 4 == 2:
        u[2, 0, 2] = np.finfo(u.dtype).max / 3  # Its derivatives' products are infinite.
    cut, cells = shape[0] // 2, seed % 5 == 0
    data = image(u=u, fluid=fluid, cells=cells)
    if seed % 2 == 1:
        halves = [(0, slice(cut + 1)), (cut, slice(cut, None))]
        data = group(*(image(start=(x, 0, 0), u=u[part], fluid=fluid[part]) for x, part in halves))
    shared = {"Device": device, "MaskArray": "fluid", "DetectFillValues": 0}
    shared |= {"UseFillValue": seed % 4 == 1, "FillValue": -77, "MemoryLimit": 3 * (seed % 7 == 3)}
    quantities = ["Gradient", "Vorticity", "Q Criterion"]
    assert_ranges_are_right(filters.vortex(data, Quantities=quantities, **shared).output)


def test_the_other_filters(device):
    u = flow(0)
    u[3, 4, 5] = np.nan
    data = image(u=u)
    for run in (
        filters.smooth(data, Device=device, ComputeResidual=1),
        filters.fill_gaps(data, Device=device),
        filters.calculator(data, "w = curl(u)", Device=device),
        filters.average(data, Device=device, Axes=(1, 0, 1)),
        filters.surface(data, Device=device),
    ):
        assert_ranges_are_right(run.output)
    table = filters.vortex_table(data, Device=device, ComputeLabels=1)
    assert_ranges_are_right(table.filter.GetOutputDataObject(1))


def test_an_array_without_a_valid_value(device):
    data = image(u=flow(0), fluid=np.zeros((21, 18, 11), "u1"))
    run = filters.vortex(data, Device=device, MaskArray="fluid")
    assert_ranges_are_right(run.output)


def test_a_surface_has_its_bounds(device):
    surface = filters.surface(image((0.5, 2, 1), (-3, 7, 0), u=flow(1)), Device=device).output
    points = vtk_to_numpy(surface.GetPoints().GetData())
    expected = np.stack([points.min(0), points.max(0)], -1).ravel()
    np.testing.assert_array_equal(surface.GetBounds(), expected)
    points[0] = 1000
    surface.GetPoints().Modified()
    assert surface.GetPoints().GetBounds()[1::2] == (1000, 1000, 1000)


@pytest.mark.parametrize("pieces", [1, 3])
@pytest.mark.parametrize("order", ["Little", "Big"])
def test_the_readers_arrays(tmp_path, pieces, order):
    data = with_everything("vti", shape=(40, 30, 50), bits=False)
    vtk_to_numpy(data.GetPointData().GetArray("u"))[[5, 900, 7000], [0, 1, 2]] = (
        np.nan,
        np.inf,
        -np.inf,
    )
    run = reader(write(data, tmp_path / "f.vti", order=order, pieces=pieces))
    assert_ranges_are_right(run.output)
    run.filter.Modified()
    run.filter.UpdateExtent((0, 9, 3, 20, 11, 30))
    assert_ranges_are_right(run.output)


@pytest.mark.parametrize("source", ["filter", "surface", "reader"])
def test_ranges_are_known_until_the_array_is_modified(device, tmp_path, source):
    data = image(u=flow(2))
    output = {
        "filter": lambda: filters.vortex(data, Device=device),
        "surface": lambda: filters.surface(data, Device=device),
        "reader": lambda: reader(write(data, tmp_path / "f.vti")),
    }[source]().output
    names = {"filter": "Vorticity", "surface": "Velocity", "reader": "u"}
    array = output.GetPointData().GetArray(names[source])
    before = ranges_of(plain(array))
    vtk_to_numpy(array)[0] = 1e6  # A search would find this.
    np.testing.assert_allclose(ranges_of(array), before, 1e-15)
    array.Modified()
    assert array.GetRange(0)[1] == 1e6
    assert_ranges_are_right(output)


def test_ghosts_do_not_count_and_may_change(device):
    def without_ghosts(fields):
        found = []
        for c in range(-1, 3):
            for find in (fields.GetRange, fields.GetFiniteRange):
                find("Vorticity", ends := [0.0, 0.0], c)
                found.append(ends)
        return found

    u, ghosts = flow(3), np.zeros((21, 18, 11), "u1")
    u[:3] *= 100
    ghosts[:5] = 2  # Hidden points, which ParaView leaves out.
    fields = filters.vortex(image(u=u), Device=device).output.GetPointData()
    for hidden in (ghosts, ghosts[::-1], ghosts * 0):
        expected = vtkPointData()
        expected.AddArray(plain(fields.GetArray("Vorticity")))
        for each in (fields, expected):
            each.AddArray(to_vtk(hidden, "vtkGhostType"))
        np.testing.assert_allclose(without_ghosts(fields), without_ghosts(expected), 1e-15)
