"""Lattices that arrive as unstructured grids, polygons, point clouds and hyper tree grids."""

import numpy as np
import pytest
from Support.datasets import attributes, group, image, leaves, positions, rectilinear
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
    smooth,
    surface,
    vortex,
    vortex_table,
)
from Support.octrees import (
    SLOPES,
    Boxes,
    hyper_tree_grid,
    linear,
    nested_cubes,
    random_tree,
    steps,
    tuples_of,
    uniform,
    waves,
    with_arrays,
)
from Support.surfaces import area, blobs, cells_of
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkIdList, vtkPoints
from vtkmodules.vtkCommonDataModel import VTK_POLYHEDRON, VTK_QUADRATIC_QUAD, VTK_TETRA, vtkPolyData
from vtkmodules.vtkFiltersCore import vtkThreshold
from vtkmodules.vtkFiltersSources import vtkPlaneSource

SHAPE = (21, 18, 13)


class Voxels:
    """Some cells of a grid in random order, and that grid with a mask for the others."""

    def __init__(self, seed):
        random, self.stretched = np.random.default_rng(seed), seed % 2
        widths = [random.uniform(1, 2, n) if self.stretched else np.full(n, 0.3) for n in SHAPE]
        planes = [np.r_[0, np.cumsum(w)] + 5 for w in widths]
        kept = random.random(SHAPE) > 0.1
        kept[4:9, 3:12] = False
        self.u = blobs(SHAPE, seed)
        self.u[tuple(random.integers(0, SHAPE, (9, 3)).T)] = np.nan
        arrays = {"u": self.u, "kept": kept.astype("u1")}
        self.grid = (
            rectilinear(planes, True, **arrays)
            if self.stretched
            else image([0.3] * 3, [5] * 3, cells=True, **arrays)
        )
        self.at = tuple(random.permutation(np.argwhere(kept)).T)
        low, size = ([x[i] for x, i in zip(lists, self.at)] for lists in (planes, widths))
        boxes = Boxes(np.stack(low, -1), np.stack(size, -1))
        self.mesh = boxes.mesh(lambda *_: {"u": self.u[self.at]}, shared=seed % 4 < 2)

    def both(self, run, *arguments, **properties):
        """The runs on the mesh and on the masked grid."""
        return (
            run(self.mesh, *arguments, **properties),
            run(self.grid, *arguments, MaskArray="kept", **properties),
        )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("run", "properties", "result"),
    [
        (gradient, {"ScalarArray": "u", "Order": 4}, "Gradient"),
        (vortex, {"Quantities": ["Omega"]}, "Omega"),
        (smooth, {"Array": "u"}, "Smoothed"),
        (fill_gaps, {"Array": "u", "Tolerance": 1e-11}, "Filled"),
        (lambda data, **more: calculator(data, "curl(u) * x", **more), {}, "Result"),
        (average, {"Arrays": ["u"], "Axes": (1, 0, 1), "KeepGrid": True}, "u Mean"),
        (vortex, {"Periodic": (1, 1, 0)}, "Vorticity"),
    ],
)
def test_shuffled_voxels_get_the_results_of_the_masked_grid(device, seed, run, properties, result):
    voxels = Voxels(seed)
    on_mesh, on_grid = voxels.both(run, Device=device, **properties)
    assert on_mesh.output.IsA("vtkUnstructuredGrid")
    assert_close(tuples_of(on_mesh.output, result), on_grid[result][voxels.at], 1e-9)
    assert on_mesh.report["layout"] == "lattice"
    assert on_mesh.report["samples"] == len(voxels.at[0])
    assert on_mesh.report["valid_samples"] == on_grid.report["valid_samples"]


@pytest.mark.parametrize("seed", range(2))
def test_shuffled_voxels_give_the_products_of_the_masked_grid(device, seed):
    voxels = Voxels(seed)
    on_mesh, on_grid = voxels.both(surface, Device=device)
    assert len(cells_of(on_mesh.output)) == len(cells_of(on_grid.output)) > 0
    assert area(on_mesh.output) == pytest.approx(area(on_grid.output), rel=1e-9)
    on_mesh, on_grid = map(columns_of, voxels.both(vortex_table, Device=device))
    assert_close(on_mesh["Centroid"], on_grid["Centroid"], 1e-9)
    on_mesh, on_grid = voxels.both(ftle, Device=device, IntegrationTime=0.3)
    assert_close(on_mesh["Displacement"], on_grid["Displacement"], 1e-9)


@pytest.mark.parametrize("cells", [True, False])
def test_a_threshold_of_an_image_keeps_its_results(device, cells):
    spacing, origin = np.array([0.1, 0.07, 0.13]), np.array([31.7, -12.3, 5.1])
    at = positions(*(np.arange(n) for n in SHAPE))
    f = np.sin(0.4 * at[0]) * np.cos(0.3 * at[1] + 0.2 * at[2])
    kept = (at[0] - 9) ** 2 + (at[1] - 8) ** 2 > 20
    number = np.arange(f.size).reshape(SHAPE)
    grid = image(spacing, origin, cells=cells, f=f, kept=kept.astype("u1"), number=number)
    threshold = vtkThreshold()
    threshold.SetInputData(grid)
    threshold.SetInputArrayToProcess(0, 0, 0, int(cells), "kept")
    threshold.SetLowerThreshold(1)
    output = gradient(threshold, Device=device, ScalarArray="f").output
    expected = gradient(grid, Device=device, ScalarArray="f", MaskArray="kept")["Gradient"]
    assert_close(
        tuples_of(output, "Gradient"), expected.reshape(-1, 3)[tuples_of(output, "number")], 1e-5
    )


def test_a_contour_leaves_out_a_missing_cell_whose_points_are_there(device):
    boxes = uniform([4] * 3)
    mesh = boxes[np.abs(boxes.centres - 0.25).max(1) > 0].mesh(
        lambda x, y, z: {"f": x}, cells=False
    )
    assert area(contour(mesh, Device=device, ContourBy="f", Isosurfaces=[0.3]).output) == 3.75


@pytest.mark.parametrize("stretch", [0, 0.3])
def test_the_points_of_a_mesh_have_the_volume_of_its_cells(device, stretch):
    boxes = uniform([12] * 3)
    boxes = boxes[np.abs(np.linalg.norm(boxes.centres, axis=1) - 0.7) < 0.15]
    low, high = (x + stretch * x**3 for x in (boxes.low, boxes.low + boxes.size))
    boxes = Boxes(low, high - low)
    run = average(boxes.mesh(linear, cells=False), Device=device, Arrays=["f"], Axes=(1, 1, 1))
    assert run["Weight"].item() == pytest.approx(boxes.volumes.sum(), rel=1e-12)
    assert run["f Mean"].item() == pytest.approx(7, rel=1e-12)


def test_smoothing_does_not_cross_a_wide_gap_in_a_stretched_mesh(device):
    planes = np.cumsum(1.02 ** np.arange(41))
    kept = np.r_[:10, 30:40]
    boxes = Boxes(
        np.outer(planes[kept], [1, 0, 0]),
        np.outer(np.diff(planes)[kept], [1, 0, 0]) + np.array([0, 1, 1]),
    )
    run = smooth(boxes.mesh(lambda *_: {"f": 1.0 * (kept > 20)}), Device=device, Array="f")
    assert_same(tuples_of(run.output, "Smoothed"), 1.0 * (kept > 20))


def test_a_probe_or_a_sheet_beside_an_image_does_not_count(device):
    volume = image(f=np.ones((3, 3, 3)))
    for other in (
        cloud(np.array([[0.5, 0.5, 7]]), f=[5.0]),
        uniform([2] * 3, [2]).mesh(linear, cells=False),
    ):
        run = average(group(volume, other), Device=device, Arrays=["f"], Axes=(1, 1, 1), warns=True)
        assert (run["Weight"].item(), run["f Mean"].item()) == (8, 1)


def test_points_in_the_middle_of_edges_are_refused():
    mesh = uniform([2] * 3, [2]).mesh(lambda *_: {}, cells=False)
    corners = vtk_to_numpy(mesh.GetCells().GetConnectivityArray()).reshape(-1, 4)[:, [0, 1, 3, 2]]
    points = vtk_to_numpy(mesh.GetPoints().GetData()).copy()
    mesh.Allocate(4)
    for quad in corners:
        middles = [
            mesh.GetPoints().InsertNextPoint(p)
            for p in (points[quad] + points[np.roll(quad, -1)]) / 2
        ]
        mesh.InsertNextCell(VTK_QUADRATIC_QUAD, 8, [*quad, *middles])
    with_arrays(mesh, False, {"f": np.arange(25.0)})
    assert "Cell 0 has VTK's cell type 23" in gradient(mesh, ScalarArray="f", fails=True).errors[0]


def test_far_apart_cells_take_no_memory_for_the_box_between(device):
    boxes = uniform([4] * 3)
    far = Boxes(np.vstack([boxes.low, boxes.low + 2**22]), np.vstack([boxes.size] * 2))
    run = gradient(far.mesh(linear), Device=device, ScalarArray="f")
    assert_close(tuples_of(run.output, "Gradient"), np.tile(SLOPES[0], (128, 1)), 1e-7)
    assert run.report["blocks"] == 2
    assert average(far.mesh(linear), Device=device, Arrays=["f"], Axes=(1, 1, 1))["Weight"] == 16


def test_polygons_on_a_plane_and_lines_on_an_axis_are_lattices(device):
    source = vtkPlaneSource()
    source.SetOrigin(0, 2, 0), source.SetPoint1(3, 2, 0), source.SetPoint2(0, 2, 5)
    source.SetResolution(6, 8)
    source.Update()
    sheet = source.GetOutput()
    with_arrays(sheet, False, linear(*vtk_to_numpy(sheet.GetPoints().GetData()).astype(float).T))
    output = gradient(sheet, Device=device, ScalarArray="f").output
    assert output.IsA("vtkPolyData")
    assert_close(tuples_of(output, "Gradient"), np.tile([3.0, 0, -1], (63, 1)), 1e-12)
    line = random_tree(1, flat=(0, 2))
    found = tuples_of(
        gradient(line.mesh(linear), Device=device, ScalarArray="f").output, "Gradient"
    )
    assert_close(found, np.tile([0, 2.0, 0], (len(line), 1)), 1e-12)


def test_a_polyhedron_with_hanging_points_is_a_box(device):
    boxes = uniform([3] * 3)
    boxes = boxes.split(boxes.centres[:, 0] > 0.5)
    mesh = boxes.mesh(linear)
    points = vtk_to_numpy(mesh.GetPoints().GetData())
    mesh.Allocate(len(boxes))
    for low, high in zip(boxes.low, boxes.low + boxes.size):
        within = ((points > low - 1e-9) & (points < high + 1e-9)).all(1)
        stream = vtkIdList()
        stream.InsertNextId(6)
        for axis, plane in [(a, end[a]) for a in range(3) for end in (low, high)]:
            face = np.flatnonzero(within & np.isclose(points[:, axis], plane))
            for entry in (len(face), *face):
                stream.InsertNextId(entry)
        mesh.InsertNextCell(VTK_POLYHEDRON, stream)
    found = tuples_of(gradient(mesh, Device=device, ScalarArray="f").output, "Gradient")
    assert_close(found, np.tile(SLOPES[0], (len(boxes), 1)), 1e-12)


def cloud(points, **arrays):
    data = vtkPolyData()
    data.SetPoints(vtkPoints())
    data.GetPoints().SetData(numpy_to_vtk(points, deep=True))
    return with_arrays(data, False, arrays)


def test_a_cloud_on_a_lattice_keeps_its_order(device):
    points = np.random.default_rng(2).permutation(steps([9, 7, 5]) * [0.5, 0.25, 2.0])
    points = np.vstack([points, points[:3]])
    output = gradient(cloud(points, f=np.sum(points**2, 1)), Device=device, ScalarArray="f").output
    assert_close(tuples_of(output, "Gradient"), 2 * points, 1e-13)
    run = gradient(cloud(points, f=np.arange(318.0)), ScalarArray="f", fails=True)
    assert "Points 0 and 315 lie at one place" in run.errors[0]


def test_a_point_of_no_cell_gets_the_fill_value_and_counts_for_the_range(device):
    mesh = uniform([3] * 3).mesh(lambda *_: {}, cells=False)
    mesh.GetPoints().InsertNextPoint(-1, -1, -1)
    f = linear(*vtk_to_numpy(mesh.GetPoints().GetData()).T)["f"]
    f[-1] = 1000
    run = gradient(
        with_arrays(mesh, False, {"f": f}),
        Device=device,
        ScalarArray="f",
        UseFillValue=True,
        FillValue=-7,
    )
    assert_close(
        tuples_of(run.output, "Gradient"), np.vstack([np.tile(SLOPES[0], (64, 1)), [-7] * 3]), 1e-13
    )
    assert run.output.GetPointData().GetArray("Gradient").GetRange(0) == pytest.approx((-7, 3))


@pytest.mark.parametrize("cells", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_a_tree_in_several_blocks_gives_the_results_of_one(device, seed, cells):
    boxes = random_tree(seed)
    owners = (
        np.random.default_rng(seed).integers(0, 3, len(boxes)) if seed % 2 else boxes.low[:, 0] > 0
    )

    def arrays_at(x, y, z):
        return {**waves(x, y, z), "at": np.stack([x, y, z], -1).round(9)}

    whole = smooth(boxes.mesh(arrays_at, cells), Device=device, Array="f").output
    expected = dict(zip(map(tuple, tuples_of(whole, "at")), tuples_of(whole, "Smoothed")))
    parts = group(*(boxes[owners == n].mesh(arrays_at, cells) for n in set(owners)))
    for part in leaves(smooth(parts, Device=device, Array="f").output):
        assert_close(
            tuples_of(part, "Smoothed"),
            np.array([expected[tuple(at)] for at in tuples_of(part, "at")]),
            1e-12,
        )


@pytest.mark.parametrize("cells", [True, False])
def test_the_results_of_a_large_mesh_come_with_their_ranges(device, cells):
    mesh = nested_cubes(16).mesh(waves, cells, shared=False)
    output = gradient(mesh, Device=device, ScalarArray="f").output
    array, values = attributes(output, cells).GetArray("Gradient"), tuples_of(output, "Gradient")
    for component, column in enumerate([np.linalg.norm(values, axis=1), *values.T], -1):
        assert array.GetRange(component) == pytest.approx((column.min(), column.max()), rel=1e-14)


def test_more_blocks_than_one_launch_takes_are_joined(device):
    boxes = nested_cubes(8)
    owners = np.random.default_rng(0).integers(0, 20, len(boxes))
    parts = group(*(boxes[owners == n].mesh(linear) for n in range(20)))
    for part in leaves(gradient(parts, Device=device, ScalarArray="f").output):
        found = tuples_of(part, "Gradient")
        assert_close(found, np.tile(SLOPES[0], (len(found), 1)), 1e-12)


def test_a_mesh_is_joined_to_an_image_beside_it(device):
    at = positions(*[(np.arange(8) + 0.5) / 4 - 1] * 3)
    beside = image([0.25] * 3, (1, -1, -1), cells=True, f=(at[0] + 2) ** 3)
    mesh = uniform([8] * 3).mesh(lambda x, y, z: {"f": x**3})
    run = gradient(group(mesh, beside), Device=device, ScalarArray="f")
    x = uniform([8] * 3).centres[:, 0]
    found = tuples_of(leaves(run.output)[0], "Gradient")[:, 0]
    assert_close(found[x > -0.8], 3 * x[x > -0.8] ** 2 + 0.25**2, 1e-13)


def test_a_mesh_that_changes_in_place_is_listed_anew(device):
    mesh = random_tree(2).mesh(linear)
    run = gradient(mesh, Device=device, ScalarArray="f")
    before = tuples_of(run.output, "Gradient").copy()
    vtk_to_numpy(mesh.GetPoints().GetData())[:] *= 2
    mesh.GetPoints().GetData().Modified()
    assert_same(tuples_of(run.update().output, "Gradient"), before / 2)


def test_a_new_step_uploads_only_its_values(gpu):
    boxes = random_tree(333)
    first = gradient(boxes.mesh(linear), Device=gpu, ScalarArray="f")
    report = gradient(boxes.mesh(waves), Device=gpu, ScalarArray="f").report
    assert first.report["uploaded_bytes"] > report["uploaded_bytes"] == 8 * len(boxes)
    assert report["downloaded_bytes"] == 24 * len(boxes)


def spoiled(how):
    boxes = uniform([4] * 3)
    if how == "moved":
        boxes.low[37] += 0.1
    elif how == "overlapping":
        boxes = Boxes(
            np.vstack([boxes.low, boxes.low[37]]), np.vstack([boxes.size, boxes.size[37] / 2])
        )
    elif how == "twice":
        boxes = boxes[np.r_[:64, 37]]
    mesh = boxes.mesh(lambda x, y, z: {"f": np.arange(len(x), dtype=float)}, shared=False)
    corners = vtk_to_numpy(mesh.GetCells().GetConnectivityArray())
    if how == "bent":
        mesh.GetPoints().SetPoint(37 * 8, 0.1, 0.2, 0.3)
    elif how == "nan":
        mesh.GetPoints().SetPoint(37 * 8, np.nan, 0, 0)
    elif how == "dangling":
        corners[37 * 8] = 9999
    elif how == "tetrahedron":
        mesh.InsertNextCell(VTK_TETRA, 4, [0, 3, 5, 6])
        mesh.GetCellData().GetArray("f").InsertNextTuple1(0)
    return mesh


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("bent", "Cell 37 is no box"),
        ("nan", "Cell 37 is no box"),
        ("tetrahedron", "Cell 64 is no box"),
        ("moved", "Cell 37, whose lowest corner is at (-0.4, -0.4, 0.1), does not line up"),
        ("overlapping", "Cell 37 overlaps smaller cells"),
        ("twice", "Cells 37 and 64 lie at one place"),
        ("dangling", "Cell 37 has the point 9999"),
    ],
)
def test_a_filter_that_needs_a_lattice_names_the_cell_that_spoils_it(how, message):
    assert message in smooth(spoiled(how), Array="f", fails=True).errors[0]


EVEN, UNEVEN = np.linspace(-1, 1, 4), [-1, -0.7, 0.1, 1]


@pytest.mark.parametrize("depth", [0, 3])
@pytest.mark.parametrize(
    ("planes", "factor"),
    [
        ([EVEN] * 3, 2),
        ([EVEN, [0], EVEN], 3),
        ([UNEVEN, EVEN, UNEVEN], 2),
        ([UNEVEN, UNEVEN, [2]], 3),
    ],
)
def test_a_hyper_tree_grid_has_the_gradient_of_a_linear_field_in_every_node(
    device, planes, factor, depth
):
    random = np.random.default_rng(depth)
    grid, boxes, _, _ = hyper_tree_grid(
        planes, lambda _, level: level < depth and random.random() < 0.35, linear, factor
    )
    output = gradient(grid, Device=device, ScalarArray="f").output
    assert output.IsA("vtkHyperTreeGrid")
    assert_close(
        tuples_of(output, "Gradient"),
        np.tile(SLOPES[0] * (boxes.size[0] > 0), (len(boxes), 1)),
        1e-11,
    )


@pytest.mark.parametrize("fill", [np.nan, 0])
def test_a_coarse_node_has_the_mean_of_its_valid_children(device, fill):
    random = np.random.default_rng(6)
    grid, boxes, parents, masked = hyper_tree_grid(
        [EVEN] * 3,
        lambda _, level: level < 2 and random.random() < 0.5,
        lambda x, y, z: {"f": random.choice([0, 1, 2, np.nan], len(x))},
        masks=lambda *_: random.random() < 0.1,
    )
    expected = 2 * tuples_of(grid, "f")
    for node in range(len(boxes)):  # Parents come before their children.
        masked[node] |= parents[node] >= 0 and masked[parents[node]]
    expected[masked] = np.nan
    for parent in sorted(set(parents) - {-1}, reverse=True):
        valid = expected[(parents == parent) & np.isfinite(expected)]
        expected[parent] = valid.mean() if len(valid) else np.nan
    run = calculator(grid, "2 * f", Device=device, UseFillValue=fill == 0, FillValue=0)
    assert_close(tuples_of(run.output, "Result"), np.nan_to_num(expected, nan=fill), 1e-14)
