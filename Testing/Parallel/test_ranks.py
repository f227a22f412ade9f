"""Every rank runs these tests at once, under `pvbatch --symmetric`."""

import numpy as np
import pytest
from Support.datasets import corner, group, image, leaves, tiles, values_of
from Support.filters import assert_same, gradient, vortex
from Support.splits import RandomSplit
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPartitionedDataSet
from vtkmodules.vtkParallelCore import vtkMultiProcessController

CONTROLLER = vtkMultiProcessController.GetGlobalController()
RANK, RANKS = CONTROLLER.GetLocalProcessId(), CONTROLLER.GetNumberOfProcesses()


def slab(values, **options):
    """This rank's piece of an image, sharing a plane with the next as ParaView's pieces do."""
    ends = np.linspace(0, values.shape[0] - 1, RANKS + 1).astype(int)
    box = slice(ends[RANK], ends[RANK + 1] + 1)
    return box, image(start=(box.start, 0, 0), u=values[box], **options)


@pytest.mark.parametrize("seed", range(100, 125))
def test_any_split_over_any_ranks_gives_the_same_bits(device, seed):
    split = RandomSplit(seed)
    owners = split.random.integers(seed % 2 if RANKS > 1 else 0, RANKS, len(split.patches))
    mine = [n for n, owner in enumerate(owners) if owner == RANK]
    tree = group(*(patch if n in mine else None for n, patch in enumerate(split.patches)))
    if seed % 3 == 0:
        tree = vtkPartitionedDataSet()
        for n in mine:
            tree.SetPartition(tree.GetNumberOfPartitions(), split.patches[n])
    properties = {"Device": device, "Velocity": "u", **split.properties, **split.rule}
    run, whole = vortex(tree, **properties), vortex(split.whole, Controller=None, **properties)
    assert len(leaves(run.output)) == len(mine)
    for n, values in zip(mine, run.per_leaf("Vorticity")):
        assert_same(values, whole["Vorticity"][split.boxes[n]])
    assert run.report["valid_samples"] == split.valid.sum()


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


def test_one_rank_with_all_the_data(device):
    data = image(u=np.ones((5, 5, 5, 3))) if RANK == RANKS - 1 else vtkImageData()
    assert vortex(data, Device=device).report["valid_samples"] == 125
