"""Derivatives on one curvilinear block, against analysis and NumPy."""

import numpy as np
import pytest
from Support import curved as meshes
from Support import reference
from Support.curved import CurvedSplit, centres, cylinder, warped
from Support.datasets import curved, group, image, positions
from Support.filters import assert_close, assert_same, gradient, surface, vortex
from Support.surfaces import array_of, points_of
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes

SLOPE = np.array([1.0, 2, 3])
CIRCLE = np.linspace(0, 2 * np.pi, 25)


def assert_linear(device, points, expected=SLOPE, tolerance=1e-11, cells=False, **properties):
    f = (centres(points) if cells else points) @ SLOPE
    run = gradient(curved(points, cells, f=f), Device=device, **properties)
    assert_close(run["Gradient"], np.broadcast_to(expected, (*f.shape, 3)), tolerance)


def test_a_warped_image(device):
    points = np.stack(positions(np.arange(4.0), [0, 1, 3, 7], np.arange(3.0)), -1).astype("f4")
    run = vortex(curved(points, u=points[..., [1]] * np.float32([3, 0, 0])), Device=device)
    assert_close(run["Vorticity"], np.broadcast_to([0, 0, -3], points.shape), 1e-6)


@pytest.mark.parametrize("order", [2, 4, 6, 8])
@pytest.mark.parametrize("cells", [False, True])
def test_a_linear_field_is_exact(device, order, cells):
    assert_linear(device, warped(19, 12, 11), cells=cells, Order=order, EdgeOrder=order)


@pytest.mark.parametrize("flat", range(3))
@pytest.mark.parametrize("cells", [False, True])
def test_the_gradient_lies_within_a_sheet_or_a_line(device, flat, cells):
    a, b = (
        np.expand_dims(warped(20, 18, 1)[:, :, 0, 0], flat),
        np.expand_dims(warped(20, 18, 1)[:, :, 0, 1], flat),
    )
    assert_linear(device, np.stack([a, b, b], -1), [1, 2.5, 2.5], cells=cells)
    assert_linear(device, np.stack([a, 0 * a + 4, b], -1), [1, 0, 3], cells=cells)
    t = np.moveaxis(np.geomspace(1, 9, 21).reshape(-1, 1, 1), 0, flat)
    assert_linear(device, np.stack([t, t, 0 * t], -1), [1.5, 1.5, 0], cells=cells)


@pytest.mark.parametrize("order", [2, 6])
def test_axes_tips_and_straight_corners_are_exact(device, order):
    r, z = np.linspace(0, 1, 9), np.linspace(0, 2, 10)
    radius, polar, angle = positions(r, np.linspace(0, np.pi, 13), CIRCLE)
    ball = radius[..., None] * np.stack(
        [np.sin(polar) * np.cos(angle), np.sin(polar) * np.sin(angle), np.cos(polar)], -1
    )
    a, b, c = positions(*[np.linspace(-1, 1, 17)] * 2, z)
    disc = np.stack([a * np.sqrt(1 - b * b / 2), b * np.sqrt(1 - a * a / 2), c], -1)
    for points in (cylinder(r, CIRCLE, z), cylinder(r, [0, 0.1], z) + 5, ball, disc):
        assert_linear(device, points, tolerance=1e-8, Order=order)
        assert_linear(device, points.astype("f4"), tolerance=1e-8, Order=order)
    assert_linear(device, cylinder(r, CIRCLE, [0]), [1, 2, 0], Order=order)
    points = cylinder(r, CIRCLE, z).astype("f4")
    run = vortex(curved(points, u=points[..., [1, 2, 0]]), Device=device, Order=order)
    assert_close(run["Vorticity"], np.full(points.shape, -1), 1e-5)


@pytest.mark.parametrize("order", [2, 4, 6, 8])
def test_the_order_of_convergence(device, order):
    errors = []
    for n in (24, 48):
        points = warped(n + 1, n + 1, n + 1)
        phase = points @ [2 * np.pi, -2 * np.pi, 0]
        run = gradient(
            curved(points, f=np.sin(phase)),
            Device=device,
            Order=order,
            Periodic=[1, 1, 1],
            PeriodicEndsCoincide=True,
            ComputeLaplacian=True,
        )
        slope = np.cos(phase)[..., None] * [2 * np.pi, -2 * np.pi, 0]
        errors.append(
            [
                np.std(run["Gradient"] - slope),
                np.std(run["Laplacian"] + 8 * np.pi**2 * np.sin(phase)),
            ]
        )
    assert np.log2(np.divide(*errors)) == pytest.approx(order, abs=0.35)


@pytest.mark.parametrize("seed", range(1, 24, 3))
def test_masked_fields_equal_the_rule_in_numpy(device, seed):
    split = CurvedSplit(seed, turned=True)
    rule = {
        "valid": split.valid,
        "order": split.rule["Order"],
        "edge_order": split.rule["EdgeOrder"],
    }
    u, settings = split.arrays["u"], {"Device": device, "MaskArray": "mask", **split.rule}
    j = meshes.gradient(u, split.at, **rule)
    run = gradient(
        split.whole, ScalarArray="u", ComputeLaplacian=True, ComputeMagnitude=True, **settings
    )
    assert_close(run["Gradient"], j, 1e-10)
    assert_close(run["Gradient Magnitude"], np.linalg.norm(j, axis=-1), 1e-10)
    known = rule["valid"] = np.isfinite(j[..., 0])
    second = meshes.gradient(j, split.at, **rule).reshape(*u.shape, 3, 3)
    unknown = 0 * reference.laplacian(u, reference.indices(split.at)[:3], **rule)  # 0, or NaN.
    assert_close(run["Laplacian"], np.trace(second, axis1=-2, axis2=-1) + unknown, 1e-10)
    expected = reference.quantities(u[known], j[known].reshape(-1, 3, 3))
    for names in (["Vorticity", "Q Criterion"], ["Helicity", "Lambda2", "Divergence"]):
        run = vortex(split.whole, Velocity="u", Quantities=names, **settings)
        for name in names:
            assert_close(run[name][known], expected[name], 1e-9)
            assert np.isnan(run[name][~known]).all()


@pytest.mark.parametrize("cells", [False, True])
def test_floats_far_from_the_origin_lose_nothing_more(device, cells):
    points = (100 * warped(20, 19, 18) + [4e5, -3e5, 50]).astype("f4")
    f = (((centres(points) if cells else points) - [4e5, -3e5, 50]) @ SLOPE).astype("f4")
    result = gradient(curved(points, cells, f=f), Device=device)["Gradient"]
    assert result.dtype == np.float32
    assert_close(result, np.broadcast_to(SLOPE, result.shape), 2e-5)


def test_a_boundary_layer_with_cells_of_one_to_ten_million(device):
    points = cylinder(1 + np.r_[0, np.geomspace(2e-8, 0.5, 40)], CIRCLE, [0, 0.3, 0.6])
    assert_linear(device, points, tolerance=1e-6)
    assert gradient(curved(points, f=points[..., 0])).report["samples"] == 41 * 24 * 3


@pytest.mark.parametrize("how", ["IBlank", "vtkGhostType", "points"])
def test_a_blanked_region_may_hold_garbage(device, how):
    points, blanked = warped(20, 18, 16), np.zeros((20, 18, 16), bool)
    f = points @ SLOPE
    blanked[5:11, :7, 4:9] = True
    f[blanked], points[blanked] = 1e9, np.nan if how == "points" else 1e30
    arrays = {
        "IBlank": 1 - blanked.astype("i4"),
        "vtkGhostType": blanked.astype("u1") * vtkDataSetAttributes.HIDDENPOINT,
    }
    data = curved(points, f=f, **{name: values for name, values in arrays.items() if name == how})
    run = gradient(data, Device=device, ScalarArray="f", MaskArray=how if how == "IBlank" else "")
    assert_close(run["Gradient"], np.where(blanked[..., None], np.nan, SLOPE), 1e-11)
    assert run.report["valid_samples"] == np.sum(~blanked)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_folds_and_cells_without_volume_are_counted(device, dtype):
    points = np.stack(
        positions([0, 1, 2, 3, 2, 1.5, 1], np.arange(9.0), np.arange(10.0)), -1
    ).astype(dtype)
    data, settings = (
        curved(points, u=points**2),
        {"Device": device, "warns": True, "JoinPatches": False},
    )
    run = gradient(
        data,
        ComputeVorticity=True,
        ComputeLaplacian=True,
        UseFillValue=True,
        FillValue=-7,
        **settings,
    )
    assert "90 samples were left invalid" in run.warnings[0]
    assert (run.report["degenerate_samples"], run.report["valid_samples"]) == (90, 540)
    for name in ("Gradient", "Vorticity", "Laplacian"):
        assert (run[name][3] == -7).all()
        assert np.isfinite(run[name]).all()
    assert_close(run["Gradient"][:3, ..., 4], 2 * points[:3, ..., 1], 1e-6)
    assert run.update(warns=True, FillValue=-8).report["degenerate_samples"] == 90
    mesh = surface(data, Criterion="Divergence", VolumeFraction=0.5, **settings).output
    assert points_of(mesh)[:, 0].max() == 2
    assert np.isfinite(array_of(mesh, "Normals")).all()
    points[..., 2] = 0
    run = gradient(curved(points, f=points[..., 0]), **settings)
    assert np.isnan(run["Gradient"]).all()
    assert run.report["valid_samples"] == 0


@pytest.mark.parametrize("normal", range(3))
def test_two_components_are_those_of_a_sheets_plane(device, normal):
    a, b = np.moveaxis(warped(12, 11, 1)[..., :2], -1, 0)
    points, u = np.insert(np.stack([a, b], -1), normal, 3, -1), np.stack([2 * a, 5 * b], -1)
    run = vortex(curved(points, u=u), Device=device, Quantities=["Divergence", "Okubo-Weiss"])
    assert_close(run["Divergence"], np.full(a.shape, 7), 1e-12)
    assert_close(run["Okubo-Weiss"], np.full(a.shape, 9), 1e-12)
    assert "untick its Spherical" in vortex(curved(warped(12, 11, 1), u=u), fails=True).errors[0]


def test_images_and_curvilinear_blocks_in_one_tree(device):
    points, f = warped(9, 10, 11), np.random.default_rng(0).normal(size=(9, 10, 11))
    settings = {
        "Device": device,
        "ComputeLaplacian": True,
        "Periodic": [0, 0, 1],
        "PeriodicEndsCoincide": True,
    }
    leaves = [image(f=f), curved(points, f=f), image(start=(9, 0, 0), f=f)]
    together = gradient(group(*leaves), **settings).per_leaf("Laplacian")
    assert_same(together[1], gradient(leaves[1], **settings)["Laplacian"])
    assert_same(
        together[2], gradient(group(leaves[0], leaves[2]), **settings).per_leaf("Laplacian")[1]
    )


def test_points_that_move_in_place_are_noticed(device):
    points = warped(12, 11, 10)
    data = curved(points, f=points @ SLOPE)
    run = gradient(data, Device=device)
    np.asarray(data.GetPoints().GetData())[:] *= 2
    data.Modified()
    assert_close(run.update()["Gradient"], np.broadcast_to(SLOPE / 2, points.shape), 1e-11)


@pytest.mark.gpu
@pytest.mark.parametrize("cells", [False, True])
def test_a_new_time_step_uploads_no_points(gpu, cells):
    points = warped(40, 33, 20).astype("f4")
    at = (centres(points) if cells else points).astype("f4")
    run = vortex(curved(points, cells, u=at**2), Device=gpu)
    assert run.report["uploaded_bytes"] >= 2 * at.nbytes
    run.filter.SetInputDataObject(curved(points, cells, u=at[..., [1, 2, 0]]))
    assert run.update().report["uploaded_bytes"] == at.nbytes
    assert_close(run["Vorticity"], np.full(at.shape, -1), 1e-4)
    assert run.update(Order=4).report["uploaded_bytes"] == 0
    limited = vortex(
        curved(points, cells, u=at[..., [1, 2, 0]]), Device=gpu, Order=4, MemoryLimit=2
    )
    assert_same(limited["Vorticity"], run["Vorticity"])
