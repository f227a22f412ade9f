"""Every rank runs these tests at once, under `pvbatch --symmetric`."""

import numpy as np
import pytest
from Support import laplace
from Support.curved import CurvedSplit
from Support.datasets import amr, corner, group, image, leaves, tiles, values_of
from Support.faults import BAD_DATA, BAD_PROPERTIES, good, memory_cap
from Support.filters import assert_same, contour, fill_gaps, gradient, smooth, surface, vortex
from Support.levels import ball, random_levels
from Support.ranks import RANK, RANKS, gathered_cells, total
from Support.splits import RandomSplit
from Support.surfaces import array_of, assert_closed, cells_of, isovalue_of, points_of
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPartitionedDataSet


def slab(values, **options):
    """This rank's piece of an image, sharing a plane with the next as ParaView's pieces do."""
    ends = np.linspace(0, values.shape[0] - 1, RANKS + 1).astype(int)
    box = slice(ends[RANK], ends[RANK + 1] + 1)
    return box, image(start=(box.start, 0, 0), u=values[box], **options)


def deal(split, seed):
    """The numbers of this rank's patches, and its tree of them."""
    owners = split.random.integers(seed % 2 if RANKS > 1 else 0, RANKS, len(split.patches))
    mine = [n for n, owner in enumerate(owners) if owner == RANK]
    tree = group(*(patch if n in mine else None for n, patch in enumerate(split.patches)))
    if seed % 3 == 0:
        tree = vtkPartitionedDataSet()
        for n in mine:
            tree.SetPartition(tree.GetNumberOfPartitions(), split.patches[n])
    return mine, tree


@pytest.mark.parametrize("seed", range(100, 125))
def test_any_split_over_any_ranks_gives_the_same_bits(device, seed):
    split = RandomSplit(seed)
    mine, tree = deal(split, seed)
    properties = {"Device": device, "Velocity": "u", **split.properties, **split.rule}
    run, whole = vortex(tree, **properties), vortex(split.whole, Controller=None, **properties)
    assert len(leaves(run.output)) == len(mine)
    for n, values in zip(mine, run.per_leaf("Vorticity")):
        assert_same(values, whole["Vorticity"][split.boxes[n]])
    assert run.unmasked == split.valid.sum()
    assert run.report["degenerate_samples"] == whole.report["degenerate_samples"]


@pytest.mark.parametrize("seed", range(130, 139))
def test_smoothing_over_any_ranks_gives_the_same_bits(device, seed):
    split = RandomSplit(seed)
    mine, tree = deal(split, seed)
    properties = {
        "Device": device,
        "Array": "u",
        "Kernel": seed % 3,
        "Radius": (1, 2, 3),
        **split.properties,
    }
    whole = smooth(split.whole, Controller=None, **properties)["Smoothed"]
    for n, values in zip(mine, smooth(tree, **properties).per_leaf("Smoothed")):
        assert_same(values, whole[split.boxes[n]])


@pytest.mark.parametrize("seed", range(140, 152))
def test_the_ranks_surfaces_add_up_to_the_whole(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {"Device": device, **split.surface_properties, "PassArrays": ["u"]}
    part, whole = (
        surface(deal(split, seed)[1], **properties).output,
        surface(split.whole, Controller=None, **properties).output,
    )
    assert isovalue_of(part) == isovalue_of(whole)
    by_deviation = [
        isovalue_of(surface(data, IsovalueMode=2, **properties, **alone).output)
        for data, alone in ((deal(split, seed)[1], {}), (split.whole, {"Controller": None}))
    ]
    assert by_deviation[0] == pytest.approx(by_deviation[1], rel=1e-12)
    assert_same(array_of(part, "u"), array_of(part, "Velocity"))

    def moments(mesh):
        centres = points_of(mesh).astype(float)[cells_of(mesh)].mean(1)
        return np.r_[len(centres), centres.sum(0), (centres**2).sum(0)]

    np.testing.assert_allclose(total(moments(part)), moments(whole), rtol=1e-6, atol=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_a_sphere_across_levels_and_ranks_is_closed(device, seed):
    levels, owners = random_levels(seed, ball), np.random.default_rng(seed)
    settings = {"Device": device, "ContourBy": "f", "Isosurfaces": [0]}
    mine = [[patch for patch in level if owners.integers(RANKS) == RANK] for level in levels]
    cells = gathered_cells(contour(amr(*mine), **settings).output)
    assert_closed(cells)
    assert (
        len(cells) == contour(amr(*levels), Controller=None, **settings).output.GetNumberOfCells()
    )


@pytest.mark.parametrize("seed", range(160, 172))
def test_gaps_across_ranks_equal_a_direct_solve(device, seed):
    split = RandomSplit(seed, holes=True)
    mine, tree = deal(split, seed)
    properties = {
        **split.properties,
        "PeriodicEndsCoincide": False,
        "MaximumDistance": [0, 0, 0, 2][seed % 4],
    }
    expected, solved = split.filled(properties["MaximumDistance"])
    run = fill_gaps(tree, Device=device, Array="u", **properties)
    for n, values, marks in zip(mine, run.per_leaf("Filled"), run.per_leaf("Was Filled")):
        assert_same(marks, solved[split.boxes[n]].astype("u1"))
        np.testing.assert_allclose(values, expected[split.boxes[n]], rtol=0, atol=4e-5)


@pytest.mark.parametrize("seed", range(200, 212))
def test_curvilinear_blocks_join_over_ranks(device, seed):
    split = CurvedSplit(seed, turned=seed % 2 == 1, holes=True)
    mine = np.flatnonzero(split.random.integers(RANKS, size=len(split.blocks)) == RANK)
    tree = group(*(block if n in mine else None for n, block in enumerate(split.blocks)))
    settings = {"Device": device, "Velocity": "u", **split.properties, **split.rule}
    run, whole = vortex(tree, **settings), vortex(split.whole, Controller=None, **settings)
    for actual, expected in split.pairs(run, "Vorticity", whole["Vorticity"], mine):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9 * (seed % 2))
    assert run.report["samples"] == whole.report["samples"]
    assert run.report["valid_samples"] == whole.report["valid_samples"]

    part, mesh = (
        surface(tree, IsovalueMode=2, **settings).output,
        surface(split.whole, Controller=None, IsovalueMode=2, **settings).output,
    )
    assert total(part.GetNumberOfCells()) == mesh.GetNumberOfCells() > 0

    gaps = (split.arrays["mask"] > 0) & ~split.valid
    filled, _ = laplace.filled(split.arrays["u"], split.valid, gaps, split.at.astype(float))
    run = fill_gaps(tree, Device=device, Array="u", MaskArray="mask")
    for actual, expected in split.pairs(run, "Filled", filled, mine):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=4e-5)


def test_one_valid_plane_fills_all_ranks(device):
    u = np.full((90, 5, 5), np.nan)
    u[0] = 4
    assert (fill_gaps(slab(u)[1], Device=device)["Filled"] == 4).all()


@pytest.mark.parametrize("message", BAD_DATA)
def test_bad_data_on_one_rank_is_one_error_on_the_first(message):
    run = gradient(BAD_DATA[message]() if RANK == RANKS - 1 else group(), fails=RANK == 0)
    assert all(message in error for error in run.errors)
    assert run.report == {}


@pytest.mark.parametrize(("apply", "properties", "message"), BAD_PROPERTIES)
def test_bad_properties_are_one_error_on_the_first_rank(apply, properties, message):
    run = apply(good() if RANK == RANKS - 1 else vtkImageData(), fails=RANK == 0, **properties)
    assert all(message in error for error in run.errors)
    assert run.report == {}


@pytest.mark.parametrize("apply", [vortex, surface, smooth, fill_gaps])
def test_too_little_memory_on_one_rank_ends_the_run_on_all(apply):
    small, last = slab(np.ones((41, 6, 6, 3)))[1], RANK == RANKS - 1
    run = apply(small, Device=2)
    run.filter.SetInputDataObject(
        image(origin=(0, 99, 0), u=np.zeros((256, 256, 256, 3), "u1")) if last else small
    )
    run.filter.Modified()
    with memory_cap(32, applies=last):
        run.update(fails=RANK == 0)
    assert all("too little host memory" in error for error in run.errors)
    assert run.report == {}


@pytest.mark.gpu
def test_a_gpu_that_fails_on_one_rank_leaves_the_others_on_theirs(gpu):
    u = np.ones((40 * RANKS, 40, 40))
    u[1:-1, 1:-1, 1:-1] = np.nan
    run = fill_gaps(slab(u)[1], warns=RANK == 0, MemoryLimit=int(RANK == RANKS - 1))
    assert run.report["backend"] == ("mixed" if RANKS > 1 else "CPU")
    assert (run["Filled"] == 1).all()


def test_only_halos_travel(device):
    u = np.random.default_rng(0).normal(size=(81, 10, 10, 3))
    box, piece = slab(u)
    run = vortex(piece, Device=device)
    assert_same(
        run["Vorticity"], vortex(image(u=u), Device=device, Controller=None)["Vorticity"][box]
    )
    # To each side of each seam: the shared plane, and the two that an edge window can reach.
    assert run.report["halo_bytes"] == 2 * (RANKS - 1) * 3 * u[0].nbytes


def test_two_runs_on_different_ranks_stay_apart(device):
    fields = [np.random.default_rng(n).normal(size=(12, 12, 6)) for n in range(2)]
    boxes = tiles((12, 12, 6), 6)
    mine = [(n, k) for n in range(2) for k in range(4) if (n + k) % RANKS == RANK]
    runs = [
        group(
            *(
                image(start=corner(box), f=f[box]) if (n, k) in mine else None
                for k, box in enumerate(boxes)
            )
        )
        for n, f in enumerate(fields)
    ]
    output = gradient(group(*runs), Device=device).output
    for (n, k), leaf in zip(mine, leaves(output)):
        whole = gradient(image(f=fields[n]), Device=device, Controller=None)
        assert_same(values_of(leaf, "Gradient"), whole["Gradient"][boxes[k]])


def test_a_run_that_is_one_leaf_leaves_the_other_run_joined(device):
    f, boxes = np.random.default_rng(0).normal(size=(12, 6, 6)), tiles((12, 6, 6), 6)
    run = group(*(image(start=corner(box), f=f[box]) if RANK == 0 else None for box in boxes))
    other = image(f=-f) if min(1, RANKS - 1) == RANK else None
    results = gradient(group(other, run), Device=device).per_leaf("Gradient")
    whole = gradient(image(f=f), Device=device, Controller=None)["Gradient"]
    if RANK == 0:
        assert_same(np.concatenate(results[-2:]), whole)


@pytest.mark.parametrize("fault", ["spacing is 0", "tuples", "aborted"])
def test_a_fault_on_one_rank_ends_the_run_on_all(device, fault):
    u = np.ones((41, 6, 6, 3))
    run, piece = vortex(slab(u)[1], Device=device), slab(u)[1]
    if RANK == RANKS - 1 and fault == "aborted":
        run.filter.AddObserver("ProgressEvent", lambda caller, _: caller.SetAbortExecute(1))
    elif RANK == RANKS - 1:
        piece.SetSpacing(0, 1, 1) if fault == "spacing is 0" else piece.SetDimensions(2, 2, 2)
    run.filter.SetInputDataObject(piece)
    run.update(fails=RANK == 0 and fault != "aborted")
    assert all(fault in error for error in run.errors)
    assert run.output.GetNumberOfPoints() == 0
    assert not vortex(slab(u)[1], Device=device)["Vorticity"].any()


class Upstream(VTKPythonAlgorithmBase):
    """Passes its input on, but fails one kind of request on the last rank."""

    def __init__(self):
        super().__init__(inputType="vtkImageData", outputType="vtkImageData")
        self.failing, self.runs = None, 0

    def RequestInformation(self, request, inputs, outputs):
        return int(self.failing != "information" or RANK < RANKS - 1)

    def RequestData(self, request, inputs, outputs):
        self.runs += 1
        vtkImageData.GetData(outputs).ShallowCopy(vtkImageData.GetData(inputs[0]))
        return int(self.failing != "data" or RANK < RANKS - 1)


@pytest.mark.skipif(RANKS == 1, reason="alone, VTK skips the filter and nobody waits")
@pytest.mark.parametrize("failing", ["information", "data"])
@pytest.mark.parametrize("between", [False, True])
def test_a_failure_upstream_on_one_rank_ends_the_run_on_all(failing, between):
    first, second = Upstream(), Upstream()
    first.SetInputDataObject(slab(np.ones((41, 6, 6, 3)))[1])
    second.SetInputConnection(first.GetOutputPort())
    run = vortex(second if between else first)
    assert first.runs == 1
    first.failing = failing
    first.Modified()
    run.update(fails=RANK == 0)
    assert all(f"upstream failed on rank {RANKS - 1}" in error for error in run.errors)
    assert (run.report, run.output.GetNumberOfPoints()) == ({}, 0)
    first.failing = None
    first.Modified()
    assert run.update().report["valid_samples"] == 41 * 6 * 6


def test_without_a_controller_a_rank_keeps_all_of_its_piece():
    tree = group(*(image(start=(4 * n, 0, 0), f=np.ones((4, 4, 4))) for n in range(4)))
    first = gradient(tree, Controller=None)
    first.filter.Modified()
    first.filter.UpdatePiece(RANK, RANKS, 0)
    assert len(leaves(first.output)) == 4


def test_after_an_abort_on_one_rank_all_run_again(device):
    run = surface(slab(np.ones((41, 6, 6, 3)))[1], Device=device)
    observer = run.filter.AddObserver(
        "ProgressEvent", lambda caller, _: caller.SetAbortExecute(RANK == RANKS - 1)
    )
    assert run.update(Order=4).report == {}
    run.filter.RemoveObserver(observer)
    run.filter.SetAbortExecute(0)
    assert run.update().report["valid_samples"] == 41 * 6 * 6


def test_one_rank_with_all_the_data(device):
    data = image(u=np.ones((5, 5, 5, 3))) if RANK == RANKS - 1 else vtkImageData()
    assert vortex(data, Device=device).report["valid_samples"] == 125
