"""The package's functions over mpi4py's ranks. Every rank runs these tests at once."""

import runpy

import eddyline
import numpy as np
import pytest
from mpi4py import MPI
from Support import reference
from Support.arrays import SPACING, assert_near, random_flow
from Support.programs import ROOT
from Support.staggered import from_stream_function, random_faces

COMM = MPI.COMM_WORLD
U = random_flow()
MINE = np.array_split(np.arange(len(U)), COMM.size)[COMM.rank]


def my_part(u=U, axes="xyzc"):
    return eddyline.Grid(
        {"u": u.take(MINE, axes.index("x"))},
        axes,
        spacing=SPACING,
        origin=(MINE[0] * SPACING[0], 0, 0),
    )


def test_stencils_read_across_ranks(device):
    batch = my_part(np.stack([U, 2 * U]), "bxyzc")
    ours = eddyline.gradient(batch, order=6, comm=COMM, device=device)["Gradient"]
    expected = reference.gradient(U, reference.indices(U, SPACING), order=6)[MINE]
    assert_near(ours, np.stack([expected, 2 * expected]))
    assert eddyline.last_report()["samples"] == 2 * U[..., 0].size


def test_sums_are_over_all_ranks(device):
    mean = eddyline.average(my_part(), axes="xz", periodic=True, comm=COMM, device=device)
    if COMM.rank == 0:
        assert_near(mean["u Mean"][0, :, 0], U.mean((0, 2)))
    whole = eddyline.vortex_surface(eddyline.Grid({"u": U}, "xyzc", spacing=SPACING))
    part = eddyline.vortex_surface(my_part(), comm=COMM, device=device)
    assert COMM.allreduce(len(part.cells)) == len(whole.cells)


@pytest.mark.parametrize("order", [2, 4])
def test_a_staggered_velocity_on_a_stretched_grid(device, order):
    random = np.random.default_rng(0)
    x, y = random_faces(random, len(U)), random_faces(random, 8)
    u, v = from_stream_function(random.normal(size=(9, len(x))), x, y)
    faces = slice(MINE[0], MINE[-1] + 2)
    part = eddyline.Grid({"u": u[:, faces], "v": v[:, MINE]}, "yx", coordinates=[x[faces], y])
    keywords = {"quantities": "Gradient", "order": order, "device": device}
    whole = eddyline.vortex(eddyline.Grid({"u": u, "v": v}, "yx", coordinates=[x, y]), **keywords)
    np.testing.assert_array_equal(
        eddyline.vortex(part, comm=COMM, **keywords)["Gradient"], whole["Gradient"][:, MINE]
    )


def test_a_rank_that_fails_leaves_none_waiting():
    with pytest.raises((TypeError, eddyline.Error), match="The data is of type str"):
        eddyline.vortex("nothing" if COMM.rank == COMM.size - 1 else my_part(), comm=COMM)
    assert eddyline.vortex(my_part(), comm=COMM)["Q Criterion"].shape == U[MINE].shape[:3]


def test_the_example(capsys):
    runpy.run_path(str(ROOT / "Examples" / "Python" / "mpi_slabs.py"))
    assert capsys.readouterr().out == ("Mean enstrophy: 0.375000\n" if COMM.rank == 0 else "")
