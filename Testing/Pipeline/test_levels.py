"""Stencils and sinks across the borders of levels, in AMR and in octrees."""

import numpy as np
import pytest
from Support.datasets import amr, group, image, leaves, positions, rectilinear, values_of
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
from Support.levels import ball, random_levels
from Support.octrees import (
    LAPLACIAN_OVER_WAVES,
    SLOPES,
    gradient_of_waves,
    linear,
    nested_cubes,
    nested_patches,
    random_tree,
    tuples_of,
    uniform,
    waves,
)
from Support.surfaces import (
    array_of,
    assert_closed,
    assert_watertight,
    cells_of,
    enclosed_volume,
    points_of,
)
from vtkmodules.util.numpy_support import vtk_to_numpy

BALL = 4 / 3 * np.pi * 0.7**3


def all_tuples(data, name):
    return np.concatenate([tuples_of(leaf, name) for leaf in leaves(data)])


def with_places(arrays_at):
    return lambda x, y, z: {**arrays_at(x, y, z), "at": np.stack([x, y, z], -1)}


def cubes(kind, count, arrays_at, **shape):
    """Three levels around the origin, as cells or points of an octree or of AMR."""
    cells, arrays_at = "cells" in kind, with_places(arrays_at)
    if "octree" in kind:
        return nested_cubes(count, **shape).mesh(arrays_at, cells)
    return amr(*nested_patches(count, arrays_at, cells, **shape))


KINDS = ["octree cells", "octree points", "amr cells", "amr points"]


def plane(spacing, origin, counts):
    lines = [o + (np.arange(n) + 0.5) * spacing for o, n in zip(origin, counts)]
    x, y, _ = positions(*lines, [0])
    return image([spacing] * 3, (*origin, 0), cells=True, flat=[2], f=3 * x + 2 * y)


@pytest.mark.parametrize("tree", [group, lambda coarse, *fine: amr([coarse], fine)])
def test_a_coarse_strip_one_cell_wide_has_its_gradient(device, tree):
    data = tree(plane(1, (0, 0), (1, 6)), plane(0.5, (-2, 0), (4, 12)), plane(0.5, (1, 0), (4, 12)))
    found = all_tuples(gradient(data, Device=device, ScalarArray="f").output, "Gradient")
    assert_close(found, np.tile([3.0, 2, 0], (102, 1)), 1e-13)


def test_two_coarse_strips_and_a_fine_one_have_their_gradients(device):
    data = group(plane(1, (0, 0), (1, 4)), plane(0.25, (1, 0), (4, 16)), plane(1, (2, 0), (1, 4)))
    found = all_tuples(gradient(data, Device=device, ScalarArray="f").output, "Gradient")
    assert_close(found, np.tile([3.0, 2, 0], (72, 1)), 1e-13)


@pytest.mark.parametrize("seed", range(24))
def test_a_linear_field_has_its_gradient_in_any_tree(device, seed):
    flat, cells = [(), (), (0,), (2,)][seed % 4], seed % 3 != 0
    boxes = random_tree(seed, flat, depth=3 + len(flat), factor=3 if seed % 8 == 3 else 2)
    run = gradient(
        boxes.mesh(linear, cells, shared=seed % 2),
        Device=device,
        ScalarArray="u",
        Order=2 + seed % 3 * 2,
        ComputeLaplacian=True,
    )
    found = tuples_of(run.output, "Gradient")
    slopes = SLOPES * [axis not in flat for axis in range(3)]
    assert_close(found, np.tile(slopes.ravel(), (len(found), 1)), 1e-11)
    assert np.abs(tuples_of(run.output, "Laplacian")).max() < 1e-8


@pytest.mark.parametrize("seed", range(8))
def test_a_linear_field_has_its_gradient_in_any_amr(device, seed):
    run = gradient(amr(*random_levels(seed, linear)), Device=device, ScalarArray="f", Order=4)
    found = all_tuples(run.output, "Gradient")
    assert_close(found, np.tile(SLOPES[0], (len(found), 1)), 1e-11)


@pytest.mark.parametrize("seed", range(6))
def test_holes_in_a_tree_never_give_a_wrong_gradient(device, seed):
    boxes, random = random_tree(seed), np.random.default_rng(seed)
    boxes = boxes[random.random(len(boxes)) > 0.05]
    marks = random.choice([0, np.nan, 9.96921e36], len(boxes), p=[0.94, 0.03, 0.03])
    fluid = random.random(len(boxes)) > 0.05

    def arrays_at(*at):
        return {"f": np.where(marks == 0, linear(*at)["f"], marks), "fluid": fluid.astype("u1")}

    run = gradient(boxes.mesh(arrays_at), Device=device, ScalarArray="f", MaskArray="fluid")
    found, valid = tuples_of(run.output, "Gradient"), fluid & (marks == 0)
    assert np.isnan(found[~valid]).all()
    assert np.isfinite(found[valid]).mean() > 0.85
    assert np.nanmax(np.abs(found - SLOPES[0])) < 1e-11


@pytest.mark.parametrize("kind", KINDS)
def test_gradients_are_of_second_order_and_laplacians_of_first(device, kind):
    errors = []
    for count in (16, 32):
        output = gradient(
            cubes(kind, count, waves), Device=device, ScalarArray="f", ComputeLaplacian=True
        ).output
        at = all_tuples(output, "at")
        inner = (np.abs(at) < 0.8).all(1)  # The domain's faces have errors of their own.
        first = all_tuples(output, "Gradient") - gradient_of_waves(*at.T)
        second = all_tuples(output, "Laplacian") - LAPLACIAN_OVER_WAVES * waves(*at.T)["f"]
        errors.append([np.abs(first[inner]).max(), np.abs(second[inner]).max()])
    assert (np.log2(np.divide(*errors)) > [1.8, 0.9]).all()


@pytest.mark.parametrize("kind", KINDS)
def test_a_quadratic_is_shifted_smoothed_and_differentiated_as_in_one_lattice(device, kind):
    def quadratic(x, y, z):
        return {"f": x * x - 2 * x * y + 3 * y * z + 0.5 * z * z}

    data = cubes(kind, 32, quadratic)
    x, y, z = all_tuples(data, "at").T
    inner = np.abs([x, y, z]).max(0) < 0.6

    def result(formula):
        return all_tuples(calculator(data, formula, Device=device).output, "Result")[inner]

    slopes = np.stack([2 * x - 2 * y, 3 * z - 2 * x, 3 * y + z], -1)
    assert_close(result("grad(smooth(f, 1))"), slopes[inner], 1e-11)
    assert_close(result("laplacian(f)"), np.full(inner.sum(), 3.0), 1e-10)
    step = result("shift(at, 2, 0, 0)")[:, 0] - x[inner]
    assert set(np.round(step * 32, 9)) == {1, 2, 4}
    assert_close(
        result("shift(f, 2, 0, 0)"), quadratic(x[inner] + step, y[inner], z[inner])["f"], 1e-12
    )


def test_a_level_with_its_own_window_keeps_its_bits_and_a_covered_cell_its_value(device):
    random = np.random.default_rng(3)
    levels = nested_patches(12, lambda x, y, z: {"f": random.random(x.shape)}, halves=[0.5])
    together = gradient(amr(*levels), Device=device, ScalarArray="f").per_leaf("Gradient")
    coarse, fine = (gradient(p, Device=device, ScalarArray="f")["Gradient"] for [p] in levels)
    assert_same(together[0], coarse)
    assert_same(together[1][1:-1, 1:-1, 1:-1], fine[1:-1, 1:-1, 1:-1])
    assert (together[1][0, :, :, 0] != fine[0, :, :, 0]).all()


def test_a_ratio_of_256_is_read_across(device):
    data = group(plane(1, (0, 0), (4, 4)), plane(1 / 256, (4, 1), (1, 8)))
    found = all_tuples(gradient(data, Device=device, ScalarArray="f").output, "Gradient")
    assert_close(found, np.tile([3.0, 2, 0], (24, 1)), 1e-11)


def test_unrelated_grids_that_overlap_stay_apart(device):
    random = np.random.default_rng(4)
    levels = nested_patches(12, lambda x, y, z: {"f": random.random(x.shape)}, halves=[0.5])
    together = gradient(group(*(p for [p] in levels)), Device=device, ScalarArray="f")
    assert_same(
        together.per_leaf("Gradient")[1],
        gradient(levels[1][0], Device=device, ScalarArray="f")["Gradient"],
    )


@pytest.mark.parametrize("joins", [True, False])
def test_two_flows_on_one_octree_stay_apart(device, joins):
    boxes = random_tree(5)
    both = group(boxes.mesh(linear), boxes.mesh(lambda x, y, z: {"f": 5 * z}))
    first, second = leaves(gradient(both, Device=device, ScalarArray="f", JoinPatches=joins).output)
    assert_close(tuples_of(first, "Gradient"), np.tile(SLOPES[0], (len(boxes), 1)), 1e-12)
    assert_close(tuples_of(second, "Gradient"), np.tile([0, 0, 5.0], (len(boxes), 1)), 1e-12)


@pytest.mark.parametrize("cells", [True, False])
def test_levels_meet_across_periodic_faces(device, cells):
    """The fine cells touch the lower faces alone. Moved to the middle, they give the same."""

    def results(middle):
        boxes = uniform([8] * 3)
        for size in (0.5, 0.25):
            boxes = boxes.split(((boxes.low >= middle) & (boxes.centres < middle + size)).all(1))

        def arrays_at(x, y, z):
            a, b, c = (np.pi * (t - middle) for t in (x, y, z))
            place = np.round(np.stack([a, b, c], -1) / np.pi, 9) % 2
            return {"f": np.sin(a + 1) * np.cos(b - 2) * np.sin(c + 3), "place": place}

        output = calculator(
            boxes.mesh(arrays_at, cells),
            "grad(smooth(f, 1))",
            Device=device,
            Periodic=(1, 1, 1),
            PeriodicEndsCoincide=True,
        ).output
        place = tuples_of(output, "place")
        chosen = np.flatnonzero(((place > 0) & (place != 1)).all(1))
        return tuples_of(output, "Result")[chosen[np.lexsort(place[chosen].T)]]

    assert_close(results(-1), results(0), 1e-11)


@pytest.mark.parametrize("seed", range(6))
def test_floats_with_gaps_have_their_vorticity_and_q_in_any_tree(device, seed):
    def arrays_at(x, y, z):
        u = linear(x, y, z)["u"].astype("f4")
        u[::97], u[50::97] = np.nan, 9.96921e36
        return {"u": u}

    mesh = random_tree(seed).mesh(arrays_at, cells=seed % 3 != 0, dtype="f4")
    output = vortex(mesh, Device=device, Velocity="u").output
    found = np.column_stack([tuples_of(output, name) for name in ("Vorticity", "Q Criterion")])
    known = np.isfinite(found).all(1)
    assert not np.r_[known[::97], known[50::97]].any()
    assert known.mean() > 0.9
    expected = [-0.5, -2, -1.5, -np.trace(SLOPES @ SLOPES) / 2]
    assert_close(found[known], np.tile(expected, (known.sum(), 1)), 2e-3)


def test_a_momentum_is_divided_by_its_density_beyond_a_border_too(device):
    def arrays_at(x, y, z):
        density = 3 + x + 0.5 * y
        return {"Momentum": linear(x, y, z)["u"] * density[..., None], "Density": density}

    mesh = nested_cubes(8).mesh(arrays_at)
    found = tuples_of(vortex(mesh, Device=device, Velocity="Momentum").output, "Vorticity")
    assert_close(found, np.tile([-0.5, -2, -1.5], (len(found), 1)), 1e-11)


def test_passes_do_not_change_the_bits(gpu):
    mesh = nested_cubes(32).mesh(waves)
    whole, parts = (smooth(mesh, Device=gpu, Array="f", MemoryLimit=m) for m in (0, 8))
    assert parts.report["passes"] > whole.report["passes"]
    assert_same(tuples_of(parts.output, "Smoothed"), tuples_of(whole.output, "Smoothed"))


def stretched_levels(arrays_at, cells):
    """A rectilinear grid, and beside it one whose cells are its own halved."""
    coarse = np.sinh(np.linspace(-1.2, 1.2, 13)) / np.sinh(1.2)
    fine = np.interp(np.arange(25) / 2, np.arange(13), coarse)
    grids = []
    for planes in ([coarse[:6], coarse, coarse], [fine[10:], fine, fine]):
        at = [(x[1:] + x[:-1]) / 2 if cells else x for x in planes]
        grids.append(rectilinear(planes, cells, **arrays_at(*positions(*at))))
    return group(*grids)


@pytest.mark.parametrize("cells", [True, False])
def test_rectilinear_levels_are_read_across_and_closed(device, cells):
    data = stretched_levels(with_places(lambda x, y, z: {"f": 0.49 - x * x - y * y - z * z}), cells)
    output = gradient(data, Device=device, ScalarArray="f", Order=4).output
    assert_close(all_tuples(output, "Gradient"), -2 * all_tuples(output, "at"), 1e-11)
    mesh = contour(data, Device=device, ContourBy="f", Isosurfaces=[0]).output
    assert_closed(cells_of(mesh))
    assert enclosed_volume(mesh) == pytest.approx(BALL, rel=0.05)


@pytest.mark.parametrize("seed", range(16))
def test_a_contour_is_closed_across_the_levels_of_a_tree(device, seed):
    flat = (seed % 3,) if seed % 4 == 3 else ()
    boxes = random_tree(seed, flat)
    boxes = boxes.split(np.ones(len(boxes), bool))  # So that the ball stays within the centres.
    cells = seed % 8 < 4
    data = boxes.mesh(ball, cells, shared=seed % 2)
    mesh = contour(data, Device=device, ContourBy="f", Isosurfaces=[0.0013]).output
    (assert_closed if cells or flat else assert_watertight)(cells_of(mesh))
    assert np.abs(np.linalg.norm(points_of(mesh), axis=1) - 0.7).max() < 0.05
    if not flat:
        assert enclosed_volume(mesh) == pytest.approx(BALL, rel=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_the_normals_of_a_plane_are_its_own_in_any_tree(device, seed):
    mesh = contour(
        random_tree(seed).mesh(linear), Device=device, ContourBy="f", Isosurfaces=[7.01]
    ).output
    normals = array_of(mesh, "Normals")
    assert_close(normals, np.tile(-SLOPES[0] / np.linalg.norm(SLOPES[0]), (len(normals), 1)), 1e-6)


def blob(x, y, z):
    """Its Q is above 0.15 in one vortex, which lies across all three levels of `cubes`."""
    swirl = np.exp(-((x - 0.21) ** 2 + y * y + z * z) / 0.5)
    return {"u": np.stack([-y * swirl, (x - 0.21) * swirl, 0 * z], -1)}


@pytest.mark.parametrize("kind", KINDS)
def test_a_vortex_across_three_levels_is_one_closed_surface_and_one_row(device, kind):
    settings = {"Device": device, "Velocity": "u", "IsovalueMode": 1, "Isovalue": 0.15}
    line = (np.arange(128) + 0.5) / 64 - 1
    finest = image([1 / 64] * 3, [-1] * 3, cells=True, **blob(*positions(line, line, line)))
    expected = columns_of(vortex_table(finest, **settings))
    data = cubes(kind, 32, blob)
    table = columns_of(vortex_table(data, **settings))
    assert len(table["Volume"]) == len(expected["Volume"]) == 1
    assert table["Volume"] == pytest.approx(expected["Volume"], rel=0.02)
    assert table["Centroid"] == pytest.approx(expected["Centroid"], abs=0.02)
    mesh = surface(data, **settings).output
    assert_closed(cells_of(mesh))
    assert enclosed_volume(mesh) == pytest.approx(expected["Volume"][0], rel=0.02)


@pytest.mark.parametrize("seed", range(6))
def test_vortices_in_a_tree_are_those_of_its_finest_cells(device, seed):
    """Each cell is painted onto the finest lattice, where SciPy finds what is connected."""
    ndimage = pytest.importorskip("scipy.ndimage")
    boxes, random = random_tree(seed, (2,) * (seed % 2)), np.random.default_rng(seed)
    mesh = boxes.mesh(lambda x, y, z: {"u": random.normal(size=(len(x), 3))})
    inside = (
        tuples_of(vortex(mesh, Device=device, Quantities=["Q Criterion"]).output, "Q Criterion") > 5
    )
    unit = np.where(boxes.size[0] > 0, boxes.size.min(0), 1)
    low = np.rint((boxes.low - boxes.low.min(0)) / unit).astype(int)
    high = low + np.maximum(np.rint(boxes.size / unit).astype(int), 1)
    painted = np.zeros(high.max(0), bool)
    for first, end in zip(low[inside], high[inside]):
        painted[tuple(map(slice, first, end))] = True
    labels, count = ndimage.label(painted)
    run = vortex_table(
        mesh, Device=device, IsovalueMode=1, Isovalue=5, MinimumSamples=1, ComputeLabels=True
    )
    volumes = np.sort(np.bincount(labels.ravel())[1:])[::-1] * unit.prod()
    assert count > 5
    assert_close(columns_of(run)["Volume"], volumes, 1e-12)
    ids = tuples_of(run.filter.GetOutputDataObject(1), "Vortex Id")
    assert len(set(zip(ids, labels[tuple(low.T)]))) == count + 1


@pytest.mark.parametrize("seed", range(6))
def test_a_profile_of_a_tree_is_on_the_finest_intervals(device, seed):
    boxes, axis = random_tree(seed), seed % 3
    values = np.random.default_rng(seed).normal(size=len(boxes))
    mesh, axes = boxes.mesh(lambda *_: {"f": values}), [int(a != axis) for a in range(3)]
    unit = boxes.size[:, axis].min()
    middles = np.arange(-1 + unit / 2, 1, unit)
    lies = np.abs(middles[:, None] - boxes.centres[:, axis]) < boxes.size[:, axis] / 2
    weights = lies * boxes.volumes * unit / boxes.size[:, axis]
    means = weights @ values / weights.sum(1)
    settings = {"Device": device, "Arrays": ["f"], "Axes": axes, "ComputeCovariances": True}
    run = average(mesh, **settings)
    assert_close(
        vtk_to_numpy(getattr(run.output, f"Get{'XYZ'[axis]}Coordinates")()), middles, 1e-12
    )
    assert_close(run["f Mean"].ravel(), means, 1e-12)
    assert_close(run["Weight"].ravel(), np.full(len(means), 4 * unit), 1e-12)
    assert_close(
        run["f f Covariance"].ravel(), weights @ values**2 / weights.sum(1) - means**2, 1e-12
    )
    spread = tuples_of(average(mesh, KeepGrid=True, **settings).output, "f Mean")
    assert_close(spread, means @ lies / lies.sum(0), 1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_a_profile_across_levels_follows_a_linear_field(device, kind):
    data = cubes(kind, 8, lambda x, y, z: {"f": y})
    run = average(data, Device=device, Arrays=["f"], Axes=(1, 0, 1))
    y = vtk_to_numpy(run.output.GetYCoordinates())
    assert len(y) == (32 if "cells" in kind else 33)
    assert np.abs(run["f Mean"].ravel() - y).max() < 0.1
    assert run["Weight"].sum() == pytest.approx(8, rel=1e-12)
    kept = average(data, Device=device, Arrays=["f"], Axes=(1, 0, 1), KeepGrid=True).output
    wall = np.abs(all_tuples(kept, "f")) > 0.8
    assert_close(all_tuples(kept, "f Mean")[wall], all_tuples(kept, "f")[wall], 1e-12)


@pytest.mark.parametrize("flat", [(), (2,)])
@pytest.mark.parametrize("kind", KINDS)
def test_particles_start_on_the_coarsest_level_and_cross_all(device, kind, flat):
    def saddle(x, y, z):
        return {"u": np.stack([x, -y, 0 * z], -1)}

    run = ftle(
        cubes(kind, 8, saddle, flat=flat),
        Device=device,
        Velocity="u",
        IntegrationTime=0.5,
        Refinement=2,
    )
    count = 15 if "cells" in kind else 17
    assert run.output.GetDimensions() == (count, count, 1 if flat else count)
    x, y = np.meshgrid(*[(np.arange(count) - count // 2) / 8] * 2, indexing="ij")
    stays = np.abs(x) * np.exp(0.5) < 1
    assert (run["Stopped"][..., 0] == ~stays).all()
    moved = np.stack([x * np.expm1(0.5), y * np.expm1(-0.5), 0 * x], -1)
    assert np.abs(run["Displacement"] - moved[:, :, None])[stays].max() < 1e-7
    assert np.abs(run["FTLE"][stays] - 1).max() < 1e-6


def test_particles_move_with_the_finest_data(device):
    speeds = iter([1.0, 3.0])

    def flow(x, y, z):
        return {"u": np.stack([0 * x + next(speeds), 0 * y, 0 * z], -1)}

    data = amr(*nested_patches(8, flow, halves=[0.5]))
    moved = ftle(data, Device=device, Velocity="u", IntegrationTime=0.05)["Displacement"][..., 0]
    assert moved[3, 3, 3] == pytest.approx(0.15)
    assert moved[3, 0, 3] == pytest.approx(0.05)


@pytest.mark.parametrize("kind", ["octree cells", "amr cells"])
def test_a_gap_at_a_border_is_filled_from_beyond_it(device, kind):
    def with_gap(x, y, z):
        gap = (np.abs(x - 0.46875) < 0.01) & (np.abs(y) < 0.1) & (np.abs(z) < 0.1)
        return {"f": np.where(gap, np.nan, linear(x, y, z)["f"])}

    data = cubes(kind, 16, with_gap, halves=[0.5])
    output = fill_gaps(data, Device=device, Array="f", Tolerance=1e-10).output
    assert all_tuples(output, "Was Filled").sum() == 16
    assert_close(all_tuples(output, "Filled"), linear(*all_tuples(data, "at").T)["f"], 1e-8)


def test_an_outlier_in_a_strip_is_found_with_the_neighbours_beyond_its_borders(device):
    strip = plane(1, (0, 0), (1, 9))
    values_of(strip, "f")[0, 4] += 100
    data = group(strip, plane(0.5, (-3, 0), (6, 18)), plane(0.5, (1, 0), (6, 18)))
    run = fill_gaps(data, Device=device, Array="f", DetectOutliers=True)
    assert np.flatnonzero(run.per_leaf("Outlier")[0]).tolist() == [4]
