"""A snappyHexMesh case, against the solver's own gradient."""

import numpy as np
import pytest
from paraview import simple
from Support import filters, surfaces
from Support.datasets import group, leaves
from Support.octrees import tuples_of
from Support.openfoam import sphere, thirds
from Support.programs import ROOT, XVFB, output_of


def distance_from_solver(mesh):
    solvers = tuples_of(mesh, "gradU").reshape(-1, 3, 3).transpose(0, 2, 1).reshape(-1, 9)
    return np.linalg.norm(tuples_of(mesh, "Gradient") - solvers) / np.linalg.norm(solvers)


@pytest.mark.parametrize(("patches", "bound"), [(True, 0.03), (False, 0.11)])
def test_the_gradient_is_near_the_solvers(device, shared_data, patches, bound):
    run = filters.vortex(sphere(shared_data, patches), Device=device, Quantities=["Gradient"])
    assert distance_from_solver(leaves(run.output)[0]) < bound
    assert (run.report["layout"], run.report["valid_samples"]) == ("mesh", 19616)


def test_the_wall_has_the_solvers_shear_and_drag(device, shared_data):
    case = sphere(shared_data)
    run = filters.wall(case, Viscosity=0.01, Pressure="p", Device=device)
    (body,) = (leaf for leaf in leaves(case) if leaf.GetNumberOfCells() == 744)
    solvers = -tuples_of(body, "wallShearStress")
    error = np.linalg.norm(tuples_of(run.output, "Wall Shear Stress") - solvers)
    assert error < 0.12 * np.linalg.norm(solvers)
    drags = [filters.force_of(run, f"{name} Force")[0] for name in ("Viscous", "Pressure")]
    assert drags == pytest.approx([0.2456, 0.2347], rel=0.05)


def test_polyhedra_that_the_reader_has_cut_up_give_no_gradient(device, shared_data):
    case = simple.OpenFOAMReader(FileName=str(shared_data / "openfoam_sphere" / "case.foam"))
    case.UpdatePipeline(150)
    data = case.GetClientSideObject().GetOutputDataObject(0)
    if leaves(data)[0].GetNumberOfCells() == 19616:
        pytest.skip("This reader keeps polyhedra whole.")
    guessed = simple.EddylineVortex(Input=case, Device=device)
    guessed.UpdatePipeline(150)
    assert guessed.PointData["Vorticity"] is not None
    assert "untick Decompose polyhedra" in guessed.GetClientSideObject().GetReport()
    chosen = filters.vortex(leaves(sphere(shared_data))[0], Quantities=[])
    chosen.filter.SetInputDataObject(data)
    chosen.filter.SetInputArrayToProcess(0, 0, 0, 1, "U")
    chosen.update(fails=True, Quantities=["Vorticity"], Device=device)
    assert "Differentiate before cutting" in chosen.errors[0]


def test_the_case_in_three_blocks_gives_the_results_of_the_whole(device, shared_data):
    whole = sphere(shared_data)
    parts, numbers = thirds(whole)
    tree = group(*(leaf for part in parts for leaf in part))
    expected = tuples_of(leaves(filters.vortex(whole, Device=device).output)[0], "Vorticity")
    found = leaves(filters.vortex(tree, Device=device).output)
    volumes = [leaf for leaf in found if leaf.GetCell(0).GetCellDimension() == 3]
    filters.assert_close(
        np.vstack([tuples_of(leaf, "Vorticity") for leaf in volumes]),
        expected[np.hstack(numbers)],
        1e-6,
    )
    wake = filters.calculator(tree, "s = mag(U) + where(mag(coords) < 0.6, 1, 0)", Device=device)
    surface = filters.contour(wake.output, Device=device, ContourBy="s", Isosurfaces=[0.5]).output
    surfaces.assert_watertight(surfaces.cells_of(surface))


def test_the_demo_opens_the_case(shared_data, tmp_path):
    case, picture = shared_data / "openfoam_sphere" / "case.foam", tmp_path / "out.png"
    said = output_of(*XVFB, "pvpython", ROOT / "Scripts" / "demo.py", case, picture)
    assert "U in case.foam: 19,616 samples" in said
