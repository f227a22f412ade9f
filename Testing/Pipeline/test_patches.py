"""Trees of patches, joined into lattices."""

import eddyline
import numpy as np
import pytest
from Support import reference
from Support.datasets import (
    corner,
    group,
    image,
    leaves,
    line,
    positions,
    rectilinear,
    tiles,
    values_of,
)
from Support.filters import assert_close, assert_same, gradient, vortex
from Support.splits import RandomSplit
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkFiltersSources import vtkSphereSource
from vtkmodules.vtkImagingCore import vtkExtractVOI, vtkRTAnalyticSource

RNG = np.random.default_rng


def slopes(run):
    return [list(values[:, 0, 0, 0]) for values in run.per_leaf("Gradient")]


def parabola(first, count, factor=1, **options):
    return image(
        origin=(first, 0, 0), f=factor * line(np.arange(first, first + count) ** 2), **options
    )


def test_points_across_a_shared_plane(device):
    run = gradient(group(parabola(0, 5), parabola(4, 5)), Device=device, EdgeOrder=1)
    assert slopes(run) == [[1, 2, 4, 6, 8], [8, 10, 12, 14, 15]]
    assert run.report["valid_samples"] == 9
    assert slopes(run.update(JoinPatches=False)) == [[1, 2, 4, 6, 7], [9, 10, 12, 14, 15]]


def test_cells_across_a_seam(device):
    halves = [image(origin=(x, 0, 0), cells=True, f=line([x + 0.5, x + 1.5]) ** 2) for x in (0, 2)]
    assert slopes(gradient(group(*halves), Device=device)) == [[1, 3], [5, 7]]


@pytest.mark.parametrize("seed", range(60))
def test_any_split_gives_the_same_bits(device, seed):
    split = RandomSplit(seed)
    properties = {"Device": device, **split.properties, **split.rule}
    properties.update(ComputeLaplacian=seed % 2 == 0, ComputeQCriterion=True)
    whole, parts = (
        gradient(split.whole, **properties),
        gradient(group(*split.patches), **properties),
    )
    for name in ["Gradient", "Q Criterion"] + ["Laplacian"] * (seed % 2 == 0):
        for box, values in zip(split.boxes, parts.per_leaf(name)):
            assert_same(values, whole[name][box])
    assert parts.unmasked == split.valid.sum()
    assert parts.report["degenerate_samples"] == whole.report["degenerate_samples"]
    assert np.isnan(whole["Q Criterion"][~split.valid]).all()
    assert np.isfinite(whole["Q Criterion"]).sum() >= whole.report["valid_samples"]


def test_the_first_unflagged_valid_copy_wins(device):
    first, second = parabola(0, 6), parabola(4, 6)
    second.GetPointData().GetArray("f").SetValue(0, 1000)
    first.GetPointData().GetArray("f").SetValue(5, np.nan)
    result = slopes(gradient(group(first, second), Device=device))
    np.testing.assert_array_equal(result, [[0, 2, 4, 6, 8, np.nan], [8, 10, 12, 14, 16, 18]])


@pytest.mark.parametrize("stretched", [False, True])
def test_two_grouped_runs_stay_apart(device, stretched):
    fields = [RNG(n).normal(size=(12, 12, 6)) for n in range(2)]
    fields[1][:6, :6] = fields[0][:6, :6]  # One patch that is alike in both must not bridge them.
    boxes = tiles(fields[0].shape, 6)

    def patch(f, box):
        if stretched:
            return rectilinear([np.arange(s.start, s.stop) for s in box], f=f[box])
        return image(start=corner(box), f=f[box])

    run = gradient(
        group(*(group(*(patch(f, box) for box in boxes)) for f in fields)), Device=device
    )
    expected = [reference.gradient(f, reference.indices(f))[box] for f in fields for box in boxes]
    assert_close(np.array(run.per_leaf("Gradient")), expected, 1e-14)


def test_other_spacings_and_offsets_make_other_lattices(device):
    fine = image((0.625, 1, 1), (4, 0, 0), f=line([0, 5, 10]))
    staggered = image(origin=(-2.5, 0, 0), f=line([9, 6, 3]))
    run = gradient(group(parabola(0, 5), fine, staggered), Device=device)
    assert slopes(run) == [[0, 2, 4, 6, 8], [8] * 3, [-3] * 3]


def test_rounded_spacings_do_not_drift_apart(device):
    count, h = 900, 1 / 3
    f = (h * np.arange(20 * count)) ** 2 / 2
    parts = [
        image((0.333333 + n % 2 * 2e-6, 1, 1), (round(n * count * h, 4), 0, 0), f=line(part))
        for n, part in enumerate(np.split(f, 20))
    ]
    whole = gradient(image((0.333333, 1, 1), f=line(f)), Device=device, Order=4, EdgeOrder=1)
    run = gradient(group(*parts), Device=device, Order=4, EdgeOrder=1)
    assert_same(np.concatenate(run.per_leaf("Gradient")), whole["Gradient"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"origin": (4.05, 0, 0)}, "origins"),
        ({"origin": (4, 0, 0), "spacing": (1.0001, 1, 1)}, "spacings"),
    ],
)
def test_patches_that_only_just_miss_give_a_warning(options, cause):
    run = gradient(group(parabola(0, 5), image(f=line(range(4)), **options)), warns=True)
    assert f"Save their {cause} with more digits" in run.warnings[0]


def test_rectilinear_patches_do_not_reach_across_a_hole(device):
    parts = [rectilinear([x, [0], [0]], f=line(x) + x[0] ** 2) for x in ([0, 1, 2], [6, 7, 8])]
    assert slopes(gradient(group(*parts), Device=device)) == [[1] * 3] * 2


@pytest.mark.parametrize(
    ("second", "unrelated", "expected"), [(14, [1000, 1010, 1020], 46), (5, [4.3, 4.5, 4.7], 49)]
)
def test_an_unrelated_rectilinear_patch_neither_makes_nor_breaks_a_join(
    second, unrelated, expected
):
    parts = [(np.arange(5), 0), (second + np.arange(5), 0), (np.array(unrelated), 100)]
    cubes = [rectilinear([x, [y, y + 1], [0]], f=np.repeat(line(x**3), 2, 1)) for x, y in parts]
    assert slopes(gradient(group(*cubes)))[0][4] == pytest.approx(expected)


def test_the_first_patch_is_the_first_at_any_depth():
    later = image(origin=(6, 0, 0), f=line(range(100, 108)))
    run = gradient(group(None, image(f=line(range(8))), group(later)))
    assert slopes(run)[0] == [1] * 7 + [48]


def test_a_request_for_a_part_makes_no_false_edges():
    part = vtkExtractVOI()
    algorithm, source = eddyline.vtkEddylineGradient(), vtkRTAnalyticSource()
    algorithm.SetInputConnection(source.GetOutputPort())
    part.SetInputConnection(algorithm.GetOutputPort())
    part.SetVOI(-10, 10, -10, 10, 3, 3)
    part.Update()
    whole = vtkRTAnalyticSource()
    whole.Update()
    expected = np.gradient(values_of(whole.GetOutput(), "RTData").astype(float), axis=2)
    assert_close(values_of(part.GetOutput(), "Gradient")[..., 2], expected[:, :, 13:14], 1e-6)


def test_periodic_faces_join_patches_that_do_not_touch(device):
    ends = [image(origin=(0, 0, 0), f=line([2, 3])), image(origin=(8, 0, 0), f=line([-4, 1]))]
    run = gradient(group(*ends), Device=device, Periodic=(1, 0, 0), EdgeOrder=1)
    assert slopes(run) == [[1, 1], [5, 3]]


def test_ghosts_outside_a_periodic_domain_get_their_owners_results(device):
    data = image(
        start=(-1, 0, 0),
        f=line([9, 0, 1, 0, -1, 9]),
        vtkGhostType=line([1, 0, 0, 0, 0, 1]).astype("u1"),
    )
    assert slopes(gradient(data, Device=device, Periodic=(1, 0, 0))) == [[0, 1, 0, -1, 0, 1]]


def test_time_and_memory_follow_the_blocks_not_the_bounds(device):
    f, far = RNG(0).normal(size=(8, 8, 8)), 2**24 - 8
    run = gradient(group(image(f=f), image(start=(far,) * 3, f=f)), Device=device)
    assert_close(
        np.array(run.per_leaf("Gradient")), [reference.gradient(f, reference.indices(f))] * 2, 1e-14
    )
    assert run.report["blocks"] == 2


def test_planes_of_every_orientation_beside_a_volume(device):
    shapes = [(9, 9, 9), (1, 20, 9), (20, 1, 9), (9, 20, 1), (18, 18, 1)]
    fields = [RNG(n).normal(size=shape) for n, shape in enumerate(shapes)]
    run = gradient(group(*(image([n + 1] * 3, f=f) for n, f in enumerate(fields))), Device=device)
    for n, (f, result) in enumerate(zip(fields, run.per_leaf("Gradient"))):
        assert_close(result, reference.gradient(f, reference.indices(f, [n + 1] * 3)), 1e-14)


def test_collections_keep_their_structure_and_names(device):
    tree = model.vtkPartitionedDataSetCollection()
    tree.SetPartition(0, 0, parabola(0, 3))
    tree.SetPartition(0, 2, parabola(3, 1))
    tree.SetPartition(2, 0, parabola(4, 2))
    tree.GetMetaData(2).Set(tree.NAME(), "Auslaß")
    run = gradient(tree, Device=device)
    assert slopes(run) == [[0, 2, 4], [6], [8, 10]]
    assert [run.output.GetNumberOfPartitions(n) for n in range(3)] == [3, 0, 1]
    assert run.output.GetMetaData(2).Get(tree.NAME()) == "Auslaß"
    assert not any(leaf.GetPointData().HasArray("Gradient") for leaf in leaves(tree))


def test_other_leaves_pass_through_with_one_warning(device):
    sphere = vtkSphereSource()
    sphere.Update()
    tree = group(sphere.GetOutput(), None, group(parabola(0, 3), image(g=line([1, 2]))))
    run = gradient(tree, Device=device, ScalarArray="f", warns=True)
    assert "2 of 3 blocks" in run.warnings[0]
    assert [leaf.GetPointData().HasArray("Gradient") for leaf in leaves(run.output)] == [0, 1, 0]


@pytest.mark.parametrize("kind", ["vtkOverlappingAMR", "vtkNonOverlappingAMR"])
def test_the_identity_flow_in_every_cell_of_an_amr_tree(device, kind):
    levels = [[((0, 0, 0), (8, 8, 8))], [((4, 4, 4), (2, 6, 6)), ((6, 4, 4), (1, 6, 6))], [None]]
    amr = getattr(model, kind)()
    amr.Initialize(3, [len(level) for level in levels])
    for level, boxes in enumerate(levels[:2]):  # The last level is not loaded.
        h = 0.5**level
        for number, (start, shape) in enumerate(boxes):
            centres = [(s + np.arange(n) + 0.5) * h for s, n in zip(start, shape)]
            flags = np.zeros(shape, "u1")
            flags[2:4, 2:5, 2:5] = 8 * (level == 0)
            patch = model.vtkUniformGrid()
            u = np.stack(positions(*centres), -1)
            patch.ShallowCopy(
                image([h] * 3, np.multiply(start, h), cells=True, u=u, vtkGhostType=flags)
            )
            if kind == "vtkOverlappingAMR":
                amr.SetOrigin([0, 0, 0])
                amr.SetSpacing(level, [h] * 3)
                amr.SetAMRBox(
                    level, number, model.vtkAMRBox(start, [s + n - 1 for s, n in zip(start, shape)])
                )
            amr.SetDataSet(level, number, patch)
    run = vortex(amr, Device=device, Quantities=["Gradient"])
    assert run.output.IsA(kind)
    assert len(run.per_leaf("Gradient")) == 3
    for result in run.per_leaf("Gradient"):
        assert_close(result, np.broadcast_to(np.eye(3).ravel(), result.shape), 1e-14)
