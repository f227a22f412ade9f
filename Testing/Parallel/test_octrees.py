"""Meshes and levels whose cells lie on several ranks, under `pvbatch --symmetric`."""

import numpy as np
import pytest
from Support.datasets import amr, leaves
from Support.filters import (
    assert_close,
    assert_same,
    average,
    calculator,
    columns_of,
    contour,
    fill_gaps,
    ftle,
    gradient,
    vortex_table,
)
from Support.levels import ball, random_levels
from Support.octrees import linear, random_tree, tuples_of, uniform, waves
from Support.ranks import RANK, RANKS, gathered_cells
from Support.surfaces import assert_closed, assert_watertight


def flow(x, y, z):
    x, y, z = np.round([x, y, z], 9) + 0.0  # So that all ranks have the same bits at shared points.
    u = np.stack([np.sin(4 * y + z), np.cos(5 * z - x), np.sin(3 * x) * np.cos(4 * y)], -1)
    return {**waves(x, y, z), "u": u, "at": np.stack([x, y, z], -1), "ball": ball(x, y, z)["f"]}


class Dealt:
    """A random tree whole, and this rank's part: a slab, scattered cells, or none."""

    def __init__(self, seed, arrays_at=flow):
        boxes, self.cells = random_tree(seed), seed % 4 < 2
        boxes = boxes.split(boxes.volumes > 0.9 * boxes.volumes.max())
        scattered = np.random.default_rng(seed).integers(
            seed % 3 == 0 and RANKS > 1, RANKS, len(boxes)
        )
        owners = scattered if seed % 2 else ((boxes.centres[:, 1] + 1) / 2 * RANKS).astype(int)
        self.whole = boxes.mesh(arrays_at, self.cells)
        self.part = (
            boxes[owners == RANK].mesh(arrays_at, self.cells)
            if RANK in owners
            else type(self.whole)()
        )

    def both(self, run, *arguments, **properties):
        return run(self.part, *arguments, **properties), run(
            self.whole, *arguments, Controller=None, **properties
        )

    def assert_equal(self, runs, name, tolerance=1e-12):
        if self.part.GetNumberOfCells() > 0:
            numbers = {tuple(at): n for n, at in enumerate(tuples_of(self.whole, "at"))}
            mine = [numbers[tuple(at)] for at in tuples_of(self.part, "at")]
            assert_close(
                tuples_of(runs[0].output, name), tuples_of(runs[1].output, name)[mine], tolerance
            )


@pytest.mark.parametrize("seed", range(8))
def test_stencils_on_a_tree_are_those_of_one_rank(device, seed):
    dealt = Dealt(seed)
    periodic = {"Periodic": (1, 0, 1)} if dealt.cells and seed > 3 else {}
    runs = dealt.both(calculator, "curl(smooth(u, 0.5))", Device=device, **periodic)
    dealt.assert_equal(runs, "Result")
    assert runs[0].report["samples"] == runs[1].report["samples"] == runs[0].report["valid_samples"]


@pytest.mark.parametrize("seed", range(8))
def test_a_sphere_across_the_levels_of_a_tree_is_closed(device, seed):
    dealt = Dealt(seed)
    parts, whole = dealt.both(contour, Device=device, ContourBy="ball", Isosurfaces=[0.0013])
    cells = gathered_cells(parts.output)
    (assert_closed if dealt.cells else assert_watertight)(cells)
    assert len(cells) == whole.output.GetNumberOfCells()


@pytest.mark.parametrize("seed", range(4))
def test_tables_profiles_and_particles_of_a_tree_are_those_of_one_rank(device, seed):
    dealt = Dealt(seed)
    tables = dealt.both(vortex_table, Device=device, Velocity="u", IsovalueMode=1, Isovalue=1)
    profiles = dealt.both(average, Device=device, Arrays=["f"], Axes=(1, 1, 0))
    maps = dealt.both(ftle, Device=device, Velocity="u", IntegrationTime=0.2)
    if RANK == 0:
        assert_close(*(columns_of(run)["Volume"] for run in tables), 1e-12)
        assert_close(*(run["f Mean"] for run in profiles), 1e-12)
        assert_close(*(run["Displacement"] for run in maps), 1e-12)


def test_gaps_in_a_tree_are_filled_as_on_one_rank(device):
    def with_gaps(*at):
        arrays = flow(*at)
        return {**arrays, "f": np.where(arrays["u"][:, 2] > 0.8, np.nan, arrays["f"])}

    dealt = Dealt(4, with_gaps)
    dealt.assert_equal(
        dealt.both(fill_gaps, Device=device, Array="f", Tolerance=1e-10), "Filled", 1e-8
    )


@pytest.mark.parametrize("seed", range(4))
def test_stencils_across_the_levels_of_amr_have_the_bits_of_one_rank(device, seed):
    random = np.random.default_rng(seed)
    levels = random_levels(seed, lambda x, y, z: waves(np.round((x + 1) % 2, 9), y, z))
    mine = [[patch for patch in level if random.integers(RANKS) == RANK] for level in levels]
    settings = {"Device": device, "ScalarArray": "f", "Order": 4, "Periodic": (seed % 2, 0, 0)}
    part, whole = (
        gradient(amr(*mine), **settings),
        gradient(amr(*levels), Controller=None, **settings),
    )
    results = dict(zip(map(id, sum(levels, [])), leaves(whole.output)))
    for patch, output in zip(sum(mine, []), leaves(part.output)):
        assert_same(tuples_of(output, "Gradient"), tuples_of(results[id(patch)], "Gradient"))


def test_a_halo_without_samples_does_no_harm(device):
    """Each rank has a shell, so that the box around it holds those of the ranks before."""
    boxes = uniform([16 * RANKS] * 3, flat=[2])
    shell = np.abs(boxes.centres).max(1) * 8 * RANKS - 8 * RANK
    run = gradient(boxes[(shell > 0) & (shell < 3)].mesh(linear), Device=device, ScalarArray="f")
    found = tuples_of(run.output, "Gradient")
    assert_close(found, np.tile([3.0, 2, 0], (len(found), 1)), 1e-12)


def test_a_cell_that_does_not_line_up_on_one_rank_is_named():
    boxes = uniform([4 * RANKS, 4, 4])
    boxes = boxes[(boxes.centres[:, 0] + 1) // (2 / RANKS) == RANK]
    boxes.low[21, 1] += 0.1 * (RANK == RANKS - 1)
    run = fill_gaps(boxes.mesh(waves), Array="f", fails=RANK == 0)
    assert RANK > 0 or "Cell 21, whose lowest corner" in run.errors[0]
