"""Derivatives on meshes that are no lattices."""

import numpy as np
import pytest
from Support import meshes
from Support.datasets import group, leaves, rectilinear
from Support.filters import assert_close, calculator, gradient, vortex
from Support.meshes import SHEETS, TURN, VOLUMES, Mesh, faces_of, sheet, volume
from Support.octrees import (
    LAPLACIAN_OVER_WAVES,
    SLOPES,
    gradient_of_waves,
    linear,
    tuples_of,
    uniform,
    waves,
    with_arrays,
)
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkFiltersCore import vtkCutter, vtkStripper
from vtkmodules.vtkFiltersGeneral import vtkGradientFilter, vtkTableBasedClipDataSet

on_both = pytest.mark.parametrize("cells", [True, False])
IN_PLANE = np.eye(3) - np.outer(TURN[:, 2], TURN[:, 2])


def slopes_of(data, device, **properties):
    run = gradient(data, Device=device, ScalarArray="u", **properties)
    assert run.report["layout"] == "mesh"
    return [tuples_of(leaf, "Gradient").reshape(-1, 3, 3) for leaf in leaves(run.output)]


def assert_slopes(data, device, expected=SLOPES, tolerance=1e-12, **properties):
    for found in slopes_of(data, device, **properties):
        assert_close(found, np.broadcast_to(expected, found.shape), tolerance)


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@on_both
@pytest.mark.parametrize("kind", VOLUMES)
@pytest.mark.parametrize(("dtype", "tolerance"), [("f8", 1e-12), ("f4", 3e-5)])
def test_a_linear_field_is_exact(device, kind, cells, dtype, tolerance):
    assert_slopes(volume(kind).turned().vtk(linear, cells, dtype), device, tolerance=tolerance)


@on_both
@pytest.mark.parametrize(
    ("kind", "sides"), [(model.VTK_PENTAGONAL_PRISM, 5), (model.VTK_HEXAGONAL_PRISM, 6)]
)
def test_a_linear_field_is_exact_in_prisms_among_hexahedra(device, kind, sides, cells):
    angles = np.arange(sides) * 2 * np.pi / sides
    ring = np.stack([np.cos(angles), np.sin(angles), 0 * angles], -1)
    points = np.vstack([ring * r + [0, 0, z] for z in range(4) for r in (1, 2)])
    points += np.random.default_rng(sides).uniform(-0.1, 0.1, points.shape)
    around = [[n, n + sides, (n + 1) % sides + sides, (n + 1) % sides] for n in range(sides)]
    found = []
    for z in range(3):
        for own, base in [(kind, range(sides))] + [(model.VTK_HEXAHEDRON, a) for a in around]:
            found.append((own, [n + 2 * sides * (z + up) for up in (0, 1) for n in base]))
    assert_slopes(Mesh(points, found).vtk(linear, cells), device)


@on_both
def test_voxels_and_a_vertex_beside_another_cell(device, cells):
    mesh = uniform([3] * 3).mesh(linear, cells)
    mesh.GetCells().InsertNextCell(1, [0])
    mesh.SetCells([model.VTK_VOXEL] * 27 + [model.VTK_VERTEX], mesh.GetCells())
    if cells:
        mesh.GetCellData().GetArray("u").InsertNextTuple3(9, 9, 9)
        mesh.GetCellData().RemoveArray("f")
    expected = np.tile(SLOPES, (28 if cells else 64, 1, 1))
    expected[27] *= np.nan if cells else 1
    assert_close(slopes_of(mesh, device)[0], expected, 1e-12)


@on_both
@pytest.mark.parametrize("kind", ["hexahedra", "tetrahedra", "wedges", "polyhedra"])
def test_a_linear_field_is_exact_in_wall_layers(device, kind, cells):
    def to_layers(points):
        x, y, z = points.T
        height = 5e-5 * (3 ** (3 * (z + 1)) - 1) / 2  # The first layer is 10,000 times as wide.
        return np.stack([x + 0.1 * y * y, y, height + 0.02 * x * x], -1)

    mesh = volume(kind, (4, 4, 6), jitter=0).moved(to_layers).turned()
    assert_slopes(mesh.vtk(linear, cells), device, tolerance=1e-6)


@on_both
@pytest.mark.parametrize("kind", ["hexahedra", "tetrahedra", "polyhedra"])
def test_elements_need_not_share_points_or_round_them_alike(device, kind, cells):
    whole = volume(kind).turned()
    apart = whole.with_own_points(lambda cell: cell)
    noise = np.random.default_rng(2).uniform(-1e-13, 1e-13, apart.points.shape)
    found, expected = (
        tuples_of(gradient(mesh.vtk(waves, cells), Device=device).output, "Gradient")
        for mesh in (apart.moved(lambda points: points + noise), whole)
    )
    nearest = np.linalg.norm(apart.places(cells)[:, None] - whole.places(cells), axis=-1).argmin(1)
    assert_close(found, expected[nearest], 1e-10)


@on_both
@pytest.mark.parametrize("kind", SHEETS)
@pytest.mark.parametrize("polydata", [False, True])
def test_on_a_sheet_the_gradient_lies_within_it(device, kind, cells, polydata):
    assert_slopes(
        sheet(kind).turned().vtk(linear, cells, polydata=polydata), device, SLOPES @ IN_PLANE
    )


def test_polydata_may_have_strips_polygons_lines_and_vertices_at_once(device):
    strips = vtkStripper()
    strips.SetInputData(sheet("triangles").turned().vtk(linear, False, polydata=True))
    strips.SetMaximumLength(4)
    strips.Update()
    mesh = strips.GetOutput()
    assert_slopes(mesh, device, SLOPES @ IN_PLANE)
    for kind, corners in (("Verts", [3]), ("Lines", [0, 9]), ("Polys", [0, 1, 8, 2])):
        getattr(mesh, f"Set{kind}")(model.vtkCellArray())
        getattr(mesh, f"Get{kind}")().InsertNextCell(len(corners), corners)
    assert_slopes(mesh, device, SLOPES @ IN_PLANE)


@pytest.mark.parametrize("kind", ["hexahedra", "wedges"])
def test_in_a_mesh_one_cell_thick_the_gradient_lies_within_it(device, kind):
    flat = volume(kind, (5, 5, 1), 0).moved(
        lambda p: p + 0.1 * np.sin(3 * p[:, [1, 0, 0]]) * [1, 1, 0]
    )
    assert_slopes(flat.turned().vtk(linear, dtype="f4"), device, SLOPES @ IN_PLANE, 3e-5)


def test_on_a_sphere_the_gradient_is_tangential(device):
    def bend(points):
        x, y, _ = points.T
        return np.stack([np.sin(x) * np.cos(y), np.sin(y), np.cos(x) * np.cos(y)], -1)

    mesh = sheet("triangles", (30, 30), 0).moved(bend)
    along = SLOPES - (mesh.points @ SLOPES.T)[..., None] * mesh.points[:, None]
    assert relative_error(slopes_of(mesh.vtk(linear, False), device)[0], along) < 0.02


@pytest.mark.parametrize("kind", ["Lines", "Strips", "Polys"])
def test_one_cell_may_have_many_points(device, kind):
    """As a streamline or the side of a tube has. Quadratic time would take minutes."""
    count = 200_000 if kind != "Polys" else 1000
    i = np.arange(count)
    x, y = {
        "Lines": (1.0 * i + i % 3 / 4, 0 * i),
        "Strips": (i / 2, i % 2),
        "Polys": (i + 0.0, np.where(i < count - 1, i % 2, -count)),
    }[kind]
    points = np.outer(x, TURN[:, 0]) + np.outer(y, TURN[:, 1])
    order = np.random.default_rng(1).permutation(count)
    data = model.vtkPolyData()
    data.SetPoints(vtkPoints())
    data.GetPoints().SetData(numpy_to_vtk(points[np.argsort(order)], deep=True))
    getattr(data, f"Set{kind}")(model.vtkCellArray())
    getattr(data, f"Get{kind}")().InsertNextCell(count, order.tolist())
    with_arrays(data, False, linear(*points[np.argsort(order)].T))
    within = np.outer(TURN[:, 0], TURN[:, 0]) if kind == "Lines" else IN_PLANE
    assert_slopes(data, device, SLOPES @ within, 1e-7)


@on_both
def test_on_a_stretched_line_it_is_the_three_point_rule(device, cells):
    mesh = meshes.line(1.3 ** np.arange(9))
    x = mesh.places(cells) @ TURN[:, 0]
    data = with_arrays(mesh.vtk(lambda *_: {}, cells), cells, {"f": np.sin(x)})
    expected = np.outer(np.gradient(np.sin(x), x, edge_order=1 if cells else 2), TURN[:, 0])
    assert_close(tuples_of(gradient(data, Device=device).output, "Gradient"), expected, 1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_the_fit_is_the_least_squares_one_through_faces(device, seed):
    mesh = volume("polyhedra", (4, 4, 5), 0.1, seed)
    at, faces = mesh.centroids, [set(map(frozenset, faces_of(*cell))) for cell in mesh.cells]
    f = waves(*at.T)["f"]
    found = tuples_of(gradient(mesh.vtk(waves), Device=device).output, "Gradient")
    inner = [n for n, own in enumerate(faces) if np.abs(at[n]).max() < 0.6]
    assert inner
    for n in inner:
        near = [m for m, theirs in enumerate(faces) if m != n and theirs & faces[n]]
        root = np.linalg.norm(at[near] - at[n], axis=1) ** -1.5
        fit = np.linalg.lstsq(
            (at[near] - at[n]) * root[:, None], (f[near] - f[n]) * root, rcond=None
        )
        assert_close(found[n], fit[0], 1e-12)


@on_both
@pytest.mark.parametrize("kind", ["hexahedra", "tetrahedra"])
def test_a_smooth_field_converges_with_less_error_than_stock(device, kind, cells):
    errors = []
    for n in (6, 12):
        mesh = volume(kind, [n] * 3)
        data, exact = mesh.vtk(waves, cells), gradient_of_waves(*mesh.places(cells).T)
        stock = vtkGradientFilter()
        stock.SetInputData(data)
        stock.SetInputScalars(int(cells), "f")
        stock.SetResultArrayName("Gradient")
        stock.Update()
        ours = gradient(data, Device=device).output
        errors.append(
            [relative_error(tuples_of(o, "Gradient"), exact) for o in (ours, stock.GetOutput())]
        )
    assert errors[1][0] < 0.55 * errors[0][0]
    assert all(ours < stock for ours, stock in errors)


@on_both
@pytest.mark.parametrize("kind", VOLUMES + SHEETS)
def test_the_laplacian_of_a_quadratic_is_exact(device, kind, cells):
    mesh = (volume if kind in VOLUMES else sheet)(kind).turned()

    def quadratic(*position):
        x, y, z = (np.stack(position, -1) @ TURN).T
        return {"f": x * x - 3 * x * y + 2 * y * y + z * z / 2 + y * z + x}

    run = gradient(mesh.vtk(quadratic, cells), Device=device, ComputeLaplacian=1)
    found = tuples_of(run.output, "Laplacian")
    assert_close(found, np.full(len(found), 7.0 if kind in VOLUMES else 6.0), 1e-9)


@on_both
def test_the_laplacian_of_a_smooth_field_converges(device, cells):
    errors = []
    for n in (8, 16):
        data = volume("hexahedra", [n] * 3).vtk(waves, cells)
        found = tuples_of(calculator(data, "laplacian(f)", Device=device).output, "Result")
        errors.append(relative_error(found, LAPLACIAN_OVER_WAVES * tuples_of(data, "f")))
    assert errors[1] < min(0.6 * errors[0], 0.15)


@on_both
@pytest.mark.parametrize("seed", range(4))
def test_masked_and_missing_samples_are_not_read(device, seed, cells):
    mesh = volume(VOLUMES[seed], (5, 5, 5), seed=seed)
    data, random = mesh.vtk(linear, cells), np.random.default_rng(seed)
    kept, known = random.random((2, len(mesh.places(cells)))) > 0.1
    u = tuples_of(data, "u")
    u[~kept], u[~known] = 1e6, np.nan
    with_arrays(data, cells, {"kept": kept.astype("u1")})
    run = gradient(data, Device=device, ScalarArray="u", MaskArray="kept")
    found = tuples_of(run.output, "Gradient")
    has = np.isfinite(found).all(1)
    assert not has[~(kept & known)].any()
    assert run.report["valid_samples"] == has.sum() > 0.95 * np.sum(kept & known)
    assert run.report["degenerate_samples"] == np.sum(kept & known & ~has)
    assert_close(found[has], np.tile(SLOPES.ravel(), (has.sum(), 1)), 1e-11)


def test_a_layer_that_a_mask_leaves_has_no_gradient(device):
    mesh = volume("hexahedra", (5, 5, 5), 0).turned()
    is_kept = np.abs(mesh.centroids @ TURN[:, 2]) < 0.1
    data = with_arrays(mesh.vtk(linear, dtype="f4"), True, {"kept": is_kept.astype("u1")})
    run = vortex(data, Device=device, MaskArray="kept")
    assert np.isnan(tuples_of(run.output, "Vorticity")).all()
    assert run.report["degenerate_samples"] == 25


@on_both
def test_quantities_and_formulas_are_those_of_the_gradient(device, cells):
    data = volume("mixed").vtk(linear, cells)
    run = vortex(data, Device=device, Quantities=["Vorticity", "Q Criterion", "Helicity"])
    curl, u = (SLOPES - SLOPES.T)[[2, 0, 1], [1, 2, 0]], tuples_of(data, "u")
    assert_close(tuples_of(run.output, "Vorticity"), np.tile(curl, (len(u), 1)), 1e-11)
    q = np.full(len(u), -np.trace(SLOPES @ SLOPES) / 2)
    assert_close(tuples_of(run.output, "Q Criterion"), q, 1e-11)
    assert_close(tuples_of(run.output, "Helicity"), u @ curl, 1e-11)
    run = calculator(data, "grad(div(u) * f + y) + grad(u) @ u", Device=device)
    expected = np.trace(SLOPES) * SLOPES[0] + [0, 1, 0] + u @ SLOPES.T
    assert_close(tuples_of(run.output, "Result"), expected, 1e-10)


def test_two_components_lie_in_the_plane_of_a_sheet(device):
    upright = sheet("triangles").moved(lambda points: points[:, [0, 2, 1]])
    data = upright.vtk(lambda x, y, z: {"u": np.stack([3 * z, -x], -1)})
    run = vortex(data, Device=device, Quantities=["Normal Vorticity"])
    assert_close(tuples_of(run.output, "Normal Vorticity"), np.full(60, 4.0), 1e-12)


@on_both
@pytest.mark.parametrize("parts", [3, 40])
def test_a_mesh_in_several_blocks_gives_the_results_of_the_whole(device, cells, parts):
    mesh = volume("mixed", (6, 6, 6))
    owners = np.random.default_rng(parts).integers(0, parts, len(mesh.cells))
    blocks = group(*(mesh[owners == n].vtk(meshes.swirls, cells) for n in range(parts)))
    whole = vortex(mesh.vtk(meshes.swirls, cells), Device=device, Velocity="u")
    run = vortex(blocks, Device=device, Velocity="u")
    expected = dict(zip(*(map(tuple, tuples_of(whole.output, x)) for x in ("at", "Vorticity"))))
    found, at = (
        np.vstack([tuples_of(o, x) for o in leaves(run.output)]) for x in ("Vorticity", "at")
    )
    assert_close(found, np.array([expected[tuple(place)] for place in at]), 1e-12)
    assert run.report["samples"] == run.report["valid_samples"] == len(mesh.places(cells))


def test_blocks_with_different_data_at_one_place_stay_apart(device):
    mesh = volume("hexahedra")
    doubled = mesh.vtk(lambda *at: {"u": 2 * linear(*at)["u"]})
    for found, factor in zip(slopes_of(group(mesh.vtk(linear), doubled), device), (1, 2)):
        assert_close(found, np.tile(factor * SLOPES, (64, 1, 1)), 1e-12)


def test_a_mesh_and_a_grid_in_one_tree_both_get_results(device):
    x = np.linspace(2, 3, 4)
    grid = rectilinear([x] * 3, u=linear(*np.meshgrid(x, x, x, indexing="ij"))["u"])
    assert_slopes(group(volume("wedges").vtk(linear, False), grid), device)


def test_boundary_patches_join_the_fit_and_get_the_results_behind_them(device):
    mesh = volume("hexahedra", (6, 6, 6))
    faces, behind = mesh.boundary()
    exact = gradient_of_waves(*mesh.centroids.T)
    run = gradient(group(mesh.vtk(waves), faces.vtk(waves, polydata=True)), Device=device)
    inside, on_faces = (tuples_of(leaf, "Gradient") for leaf in leaves(run.output))
    alone = tuples_of(gradient(mesh.vtk(waves), Device=device).output, "Gradient")
    assert relative_error(inside, exact) < 0.5 * relative_error(alone, exact)
    np.testing.assert_array_equal(on_faces, inside[behind])
    assert run.report["valid_samples"] == 216
    assert_slopes(group(faces.vtk(linear), mesh.vtk(linear)), device)


def test_two_patches_face_to_face_part_the_cells_on_their_sides(device):
    mesh = volume("hexahedra", (4, 4, 4))
    is_left = np.arange(64) < 32
    sides = []
    for half, sign in ((is_left, 1), (~is_left, -1)):
        faces = mesh[half].boundary()[0]
        wall = faces[np.abs(faces.centroids[:, 0]) < 0.12]
        sides.append(wall.vtk(lambda *at, sign=sign: {"u": sign * linear(*at)["u"]}))
    signs = np.where(is_left, 1, -1)
    data = mesh.vtk(lambda *at: {"u": signs[:, None] * linear(*at)["u"]})
    inside, left, right = slopes_of(group(data, *sides), device)
    assert_close(inside, signs[:, None, None] * SLOPES, 1e-12)
    assert_close(np.stack([left, -right]), np.tile(SLOPES, (2, 16, 1, 1)), 1e-12)


def cut(kind, data, normal=TURN[:, 2], origin=(0.1, 0, 0)):
    plane = model.vtkPlane()
    plane.SetOrigin(origin)
    plane.SetNormal(normal)
    algorithm = vtkCutter() if kind == "slice" else vtkTableBasedClipDataSet()
    (algorithm.SetCutFunction if kind == "slice" else algorithm.SetClipFunction)(plane)
    algorithm.SetInputData(data)
    algorithm.Update()
    return algorithm.GetOutput()


@pytest.mark.parametrize("kind", ["hexahedra", "tetrahedra"])
@pytest.mark.parametrize(("how", "expected"), [("clip", SLOPES), ("slice", SLOPES @ IN_PLANE)])
@pytest.mark.parametrize("miss", [0.1, 1e-4, 1e-6])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_point_data_keeps_its_gradient_when_it_is_cut(device, kind, how, expected, miss, dtype):
    mesh = volume(kind, (8, 8, 8))
    data = cut(how, mesh.vtk(linear, False, dtype), origin=mesh.points[364] + miss * TURN[:, 2])
    is_rounded = dtype == "f4" or how == "slice"  # VTK slices in floats.
    assert_slopes(data, device, expected, 1e-2 if is_rounded else 1e-8)


@pytest.mark.parametrize("how", ["clip", "slice"])
def test_cell_data_that_was_cut_is_refused_and_the_guess_takes_the_points(device, how):
    mesh = volume("hexahedra", (8, 8, 8))
    data = cut(how, with_arrays(mesh.vtk(linear), False, linear(*mesh.points.T)))
    run = vortex(data, Device=device, Quantities=["Gradient"], warns=True)
    assert run.output.GetPointData().HasArray("Gradient")
    data.GetPointData().Initialize()
    assert "Differentiate before cutting" in vortex(data, Device=device, fails=True).errors[0]
    assert_close(
        tuples_of(calculator(data, "2 * f", Device=device).output, "Result"),
        2 * tuples_of(data, "f"),
        0,
    )


@pytest.mark.parametrize("kind", ["tetrahedra", "wedges", "pyramids", "triangles"])
@pytest.mark.parametrize(
    "field",
    [
        lambda x, y, z: x + 0.1,
        lambda x, y, z: np.sin(3 * y + 0.2),
        lambda x, y, z: np.cos(2 * x) * np.cos(2 * y),
        lambda x, y, z: x * x + y * y + z * z,
        lambda x, y, z: np.where(x + y > 0.2, 0.3, 0.7),
        lambda x, y, z: np.round(4 * x + 3 * y),
    ],
)
def test_equal_values_of_whole_cells_are_not_taken_for_copies(kind, field):
    mesh = sheet(kind, (12, 12), 0) if kind == "triangles" else volume(kind, (6, 6, 6), 0)
    data = mesh.vtk(lambda *at: {"f": field(*np.round(at, 12))})
    assert gradient(data, Device=2).report["degenerate_samples"] == 0


def test_the_guess_takes_the_cells_of_a_name_that_points_have_too(device):
    mesh = volume("hexahedra")
    data = with_arrays(mesh.vtk(linear), False, linear(*mesh.points.T))
    data.GetPointData().SetActiveVectors("u")
    for run, name in (
        (vortex(data, Device=device), "Vorticity"),
        (gradient(data, Device=device, ScalarArray="f"), "Gradient"),
        (calculator(data, "curl(u)", Device=device), "Result"),
    ):
        assert run.output.GetCellData().HasArray(name)
