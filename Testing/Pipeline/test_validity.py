"""Blanking, inverted masks, and what the report says of the valid samples."""

import numpy as np
import pytest
from Support import reference
from Support.datasets import corner, group, image, line, tiles, to_vtk
from Support.filters import (
    assert_close,
    assert_same,
    average,
    fill_gaps,
    gradient,
    smooth,
    surface,
    vortex,
)
from Support.series import Series
from Support.splits import RandomSplit
from Support.surfaces import cells_as_rows, cells_of, points_of
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes as Flags
from vtkmodules.vtkCommonDataModel import vtkDirectedGraph
from vtkmodules.vtkFiltersCore import vtkProbeFilter


def hide_points(data, hidden):
    data.GetPointData().AddArray(to_vtk((hidden * Flags.HIDDENPOINT).astype("u1"), "vtkGhostType"))
    return data


def hide_cells(data, hidden):
    data.GetCellData().AddArray(to_vtk((hidden * Flags.HIDDENCELL).astype("u1"), "vtkGhostType"))
    return data


def test_cells_beside_a_hidden_point_are_invalid(device):
    f = line([10, 11, 12, 999, 999, 15, 16, 17, 18])
    data = hide_points(image(cells=True, flat=(1, 2), f=f), line(np.arange(10) == 4))
    slopes = gradient(data, Device=device)["Gradient"][:, 0, 0, 0]
    np.testing.assert_array_equal(slopes, [1, 1, 1, np.nan, np.nan, 1, 1, 1, 1])


@pytest.mark.parametrize("flat", [(), (0,), (2,)])
def test_the_invalid_cells_are_those_that_vtk_does_not_show(device, flat):
    random, shape = np.random.default_rng(0), [1 if a in flat else 11 for a in range(3)]
    f = random.normal(size=shape)
    data = hide_cells(image(cells=True, flat=flat, f=f), random.random(shape) < 0.05)
    hide_points(data, random.random(data.GetDimensions()) < 0.03)
    shown = np.reshape([data.IsCellVisible(n) for n in range(f.size)], shape[::-1]).T > 0
    expected = reference.gradient(f, reference.indices(f), valid=shown)
    assert_close(gradient(data, Device=device, ScalarArray="f")["Gradient"], expected, 1e-13)
    assert not fill_gaps(data, Device=device, Array="f")["Was Filled"].any()


@pytest.mark.parametrize("shape", [(19, 17, 13), (1, 33, 25)])
def test_no_surface_lies_in_a_hidden_cell(device, shape):
    random = np.random.default_rng(1)
    u, hidden = (
        random.normal(size=(*shape, 3)),
        random.random(np.maximum(np.array(shape) - 1, 1)) < 0.4,
    )
    settings = {"Device": device, "Velocity": "u", "IsovalueMode": 1, "Isovalue": 0.1}
    shown, rest, whole = (
        surface(hide_cells(image(u=u), marks), **settings).output
        for marks in (hidden, ~hidden, 0 * hidden)
    )
    assert sorted(cells_as_rows(shown) + cells_as_rows(rest)) == cells_as_rows(whole)
    centres = points_of(shown)[cells_of(shown)].mean(1)
    inner = centres[np.all((centres % 1 > 1e-9) | (np.array(shape) == 1), 1)]  # Not in a face.
    assert len(inner) > 100
    assert not hidden[tuple(inner.astype(int).T)].any()

    # In patches that share planes, a cell's lowest corner can belong to the patch before it.
    patches = []
    for box in tiles(hidden.shape, 6):
        points = tuple(slice(s.start, s.stop + 1) for s in box)
        patches.append(hide_cells(image(start=corner(box), u=u[points]), hidden[box]))
    assert cells_as_rows(surface(group(*patches), **settings).output) == cells_as_rows(shown)


def test_the_owner_of_a_cell_decides_whether_it_is_hidden(device):
    u, flags = np.random.default_rng(4).normal(size=(12, 7, 7, 3)), np.zeros((6, 6, 6), "u1")
    flags[5] = Flags.DUPLICATECELL | Flags.HIDDENCELL
    first = image(u=u[:7])
    first.GetCellData().AddArray(to_vtk(flags, "vtkGhostType"))
    settings = {"Device": device, "Velocity": "u", "IsovalueMode": 1}
    both = surface(group(first, image(start=(5, 0, 0), u=u[5:])), **settings).output
    assert cells_as_rows(both) == cells_as_rows(surface(image(u=u), **settings).output)
    assert points_of(surface(first, **settings).output)[:, 0].max() == 5


def test_an_inverted_mask_picks_the_invalid_samples(device):
    random = np.random.default_rng(2)
    f, m = random.normal(size=(2, 12, 11, 10))
    run = gradient(image(f=f, m=m), Device=device, ScalarArray="f", MaskArray="m", MaskRange=(0, 1))
    for invert in (True, False, True):
        valid = ((m >= 0) & (m <= 1)) != invert
        expected = reference.gradient(f, reference.indices(f), valid=valid)
        assert_close(run.update(InvertMask=invert)["Gradient"], expected, 1e-13)
    assert run.update(MaskArray="").report["valid_share"] == 1


@pytest.mark.parametrize("seed", range(500, 520))
def test_the_valid_share_counts_shared_samples_once(device, seed):
    split = RandomSplit(seed)
    report = smooth(group(*split.patches), Device=device, Array="u", **split.properties).report
    assert report["samples"] == split.valid.size
    assert report["valid_share"] == pytest.approx(split.valid.mean())


def test_points_that_a_probe_missed_are_invalid(device):
    source = image(f=np.tile(line(10 + np.arange(6)), (1, 3, 3)))
    probe = vtkProbeFilter()
    probe.SetSourceData(source)
    probe.SetInputData(image(own=np.ones((9, 3, 3))))
    probe.Update()
    expected = np.where(np.arange(9) < 6, 1, np.nan)
    data = probe.GetOutput()
    run = gradient(data, ScalarArray="f", Device=device)
    assert_close(run["Gradient"][:, 1, 1, 0], expected, 1e-14)
    expected[0] = np.nan  # Another mask adds to it.
    run.update(MaskArray="f", MaskRange=(10, 10), InvertMask=True)
    assert_close(run["Gradient"][:, 1, 1, 0], expected, 1e-14)


def test_values_found_since_a_probe_count_and_its_zeros_do_not(device):
    def probed(missed):
        found = np.arange(7) != missed
        return image(f=line(found * np.arange(1, 8)), vtkValidPointMask=line(found).astype("i1"))

    filled = fill_gaps(probed(3), Array="f", GapArray="vtkValidPointMask", GapRange=(0, 0))
    mean = average(Series([3, 4], probed), Arrays=["f"], OverTime=True)
    for run, name in ((filled, "Filled"), (mean, "f Mean")):
        slopes = gradient(run.output, ScalarArray=name, Device=device)
        assert_close(slopes["Gradient"][..., 0], line([1] * 7), 1e-4)
        slopes.update(ScalarArray="f")
        assert_close(slopes["Gradient"][..., 0], line([1, 1, 1, np.nan, 1, 1, 1]), 1e-14)


def test_a_leaf_that_is_no_dataset_is_a_warning():
    run = gradient(group(image(f=line([0, 2])), vtkDirectedGraph()), warns=True)
    assert "1 of 2 blocks get no results" in run.warnings[0]


def test_an_array_may_be_the_active_scalars_and_vectors_at_once():
    u = np.random.default_rng(3).normal(size=(5, 5, 5, 3))
    data = image(velocity=u, cleaned=2 * u)
    data.GetPointData().SetActiveScalars("cleaned")
    data.GetPointData().SetActiveVectors("cleaned")
    assert vortex(data).report["arrays"] == gradient(data).report["arrays"] == ["cleaned"]


@pytest.mark.parametrize("attribute", ["Scalars", "Vectors"])
def test_a_result_that_replaces_its_input_stays_active(attribute):
    data = image(u=np.random.default_rng(3).normal(size=(5, 5, 5, 3)))
    getattr(data.GetPointData(), "SetActive" + attribute)("u")
    run = smooth(data, ResultArrayName="u")
    assert getattr(run.output.GetPointData(), "Get" + attribute)().GetName() == "u"
    assert_same(run["u"], smooth(data)["Smoothed"])
    assert gradient(data, ResultArrayName="u").output.GetPointData().GetVectors() is None
