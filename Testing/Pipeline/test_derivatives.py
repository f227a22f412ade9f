"""The derivative rule on one grid."""

import numpy as np
import pytest
from Support import reference
from Support.datasets import image, line, positions, rectilinear, to_vtk
from Support.filters import assert_close, assert_same, gradient, vortex
from vtkmodules import vtkCommonCore as core

RNG = np.random.default_rng


def along_x(run):
    return run["Gradient"][:, 0, 0, 0]


@pytest.mark.parametrize("edge_order", [1, 2])
@pytest.mark.parametrize("cells", [False, True])
def test_equals_numpy_gradient(device, edge_order, cells):
    f, spacing = RNG(0).normal(size=(19, 9, 12)), (0.5, -2, 3)
    data = image(spacing, (5, 6, 7), cells=cells, start=(-4, 3, 100), f=f)
    expected = np.stack(np.gradient(f, *spacing, edge_order=edge_order), -1)
    assert_close(gradient(data, Device=device, EdgeOrder=edge_order)["Gradient"], expected, 1e-14)


@pytest.mark.parametrize("cells", [False, True])
def test_equals_numpy_gradient_on_stretched_grids(device, cells):
    f = RNG(1).normal(size=(21, 10, 13))
    x = [np.cumsum(RNG(n).uniform(0.1, 2, n + cells)) * s for n, s in zip(f.shape, (1, -1, 1))]
    centres = [(c[1:] + c[:-1]) / 2 if cells else c for c in x]
    expected = np.stack(np.gradient(f, *centres, edge_order=2), -1)
    assert_close(gradient(rectilinear(x, cells, f=f), Device=device)["Gradient"], expected, 1e-13)


def test_switches_have_the_methods_of_vtk_s_own_filter():
    u = RNG(0).normal(size=(4, 5, 6, 3))
    run = gradient(image(u=u))
    run.filter.ComputeGradientOff()
    run.filter.ComputeDivergenceOn()
    arrays = run.update().output.GetPointData()
    assert not arrays.HasArray("Gradient")
    expected = sum(np.gradient(u[..., c], axis=c, edge_order=2) for c in range(3))
    assert_close(run["Divergence"], expected, 1e-12)


def test_a_parabola_on_a_stretched_line(device):
    x = np.array([0, 1, 3, 7])
    run = gradient(rectilinear([x, [0], [0]], f=line(x**2)), Device=device)
    assert_close(along_x(run), [0, 2, 6, 14], 1e-14)


@pytest.mark.parametrize("order", [2, 4, 6, 8])
@pytest.mark.parametrize("edge_order", [1, 2, 4, 6, 8])
@pytest.mark.parametrize("stretched", [False, True])
def test_the_window_rule_around_random_holes(device, order, edge_order, stretched):
    random = RNG(10 * order + edge_order)
    shape = (35, 1, 20) if edge_order == 4 else (18, 11, 17)
    f, valid = random.normal(size=(*shape, 3)), random.random(shape) > 0.1
    x = [np.cumsum(random.uniform(0.7, 1.3, n) if stretched else np.full(n, 0.5)) for n in shape]
    arrays = {"f": f, "mask": valid.astype("u1")}
    data = rectilinear(x, **arrays) if stretched else image((0.5,) * 3, **arrays)
    common = {"Device": device, "MaskArray": "mask", "Order": order, "EdgeOrder": edge_order}
    run = gradient(data, ComputeLaplacian=True, ComputeMagnitude=True, **common)

    rule = {"valid": valid, "order": order, "edge_order": edge_order}
    expected = reference.gradient(f, x, **rule)
    assert_close(run["Gradient"], expected, 1e-9)
    assert_close(run["Gradient Magnitude"], np.linalg.norm(expected, axis=-1), 1e-9)
    assert_close(run["Laplacian"], reference.laplacian(f, x, **rule), 1e-9)
    assert_close(vortex(data, Quantities=["Gradient"], **common)["Gradient"], expected, 1e-9)
    assert run.unmasked == valid.sum()
    assert run.report["valid_samples"] == np.isfinite(run["Laplacian"][..., 0]).sum()


@pytest.mark.parametrize("order", [2, 4, 6, 8])
def test_converges_at_its_order_up_to_the_edges(device, order):
    def error(n):
        x, y, z = positions(*[np.linspace(0.3, 3.3, n)] * 3)
        u = np.stack([np.sin(z) + np.cos(y), np.sin(x) + np.cos(z), np.sin(y) + np.cos(x)], -1)
        run = vortex(image([3 / (n - 1)] * 3, u=u), Device=device, Order=order, EdgeOrder=order)
        return np.abs(run["Vorticity"] - u).max()  # An ABC flow is its own curl.

    assert np.log2(error(21) / error(41)) == pytest.approx(order, abs=0.35)


@pytest.mark.parametrize("how", ["mask", "nan", "infinity", "hidden point", "hidden cell"])
def test_an_invalid_sample_influences_nothing(device, how):
    middle = line(np.arange(9) == 4) > 0
    arrays = {
        "f": np.where(
            middle, {"nan": np.nan, "infinity": np.inf}.get(how, 0), line(10 + np.arange(9))
        )
    }
    arrays["mask"] = 1.0 - middle * (how == "mask")
    arrays["vtkGhostType"] = (middle * {"hidden point": 2, "hidden cell": 32}.get(how, 0)).astype(
        "u1"
    )
    run = gradient(image(cells=how == "hidden cell", **arrays), Device=device, MaskArray="mask")
    assert_close(along_x(run), [1, 1, 1, 1, np.nan, 1, 1, 1, 1], 1e-14)
    assert list(along_x(run.update(UseFillValue=True, FillValue=-7))) == [1] * 4 + [-7] + [1] * 4


def test_refined_and_duplicate_cells_are_ordinary_data(device):
    flags = line([0, 8, 1, 2, 0]).astype("u1")  # 2 hides a point, but not a cell.
    run = gradient(image(cells=True, f=line(np.arange(5) ** 2), vtkGhostType=flags), Device=device)
    assert list(along_x(run)) == [0, 2, 4, 6, 8]


def test_mask_range_is_inclusive_and_vectors_count_by_magnitude(device):
    mask = np.array([[0, 1], [3, 4], [-6, 8], [10, 1], [np.nan, 5]]).reshape(5, 1, 1, 2)
    run = gradient(image(f=line(range(5)), m=mask), Device=device, MaskArray="m", MaskRange=(5, 10))
    assert_close(along_x(run), [np.nan, 1, 1, np.nan, np.nan], 0)


def test_empty_blocks_are_left_out_and_filled(device):
    f = np.full((40, 40, 40), np.nan, "f4")
    f[9:15, 17:23, 30:34] = RNG(2).normal(size=(6, 6, 4))
    run = gradient(image(f=f), Device=device)
    assert_close(
        run["Gradient"], reference.gradient(f, reference.indices(f), valid=np.isfinite(f)), 1e-6
    )
    assert run.report["blocks"] == 2


def test_no_valid_sample_is_no_error(device):
    run = gradient(image(f=np.full((9, 9, 9), np.nan)), Device=device)
    assert np.isnan(run["Gradient"]).all()
    assert run.report["valid_samples"] == 0


@pytest.mark.parametrize("coincide", [False, True])
def test_a_periodic_line(device, coincide):
    data = image(f=line([0, 1, 0, -1] + [0] * coincide))
    run = gradient(data, Device=device, Periodic=(1, 1, 0), PeriodicEndsCoincide=coincide)
    assert list(along_x(run)) == [1, 0, -1, 0] + [1] * coincide


@pytest.mark.parametrize("layout", ["points", "repeated points", "cells"])
@pytest.mark.parametrize("n", [3, 13])
def test_periodic_axes_equal_a_tiled_field(device, layout, n):
    random = RNG(n)
    f, gaps = random.normal(size=(n, 9, 6)), random.uniform(0.6, 1.4, n)
    f[random.random(f.shape) < 0.1] = np.nan
    if layout == "points":
        gaps[-1] = (gaps[0] + gaps[-2]) / 2
    faces = np.concatenate([[0], np.cumsum(np.tile(gaps, 9))])
    x = (faces[1:] + faces[:-1]) / 2 if layout == "cells" else faces[:-1]
    tiled = np.tile(f, (9, 1, 1))
    rule = {"valid": np.isfinite(tiled), "order": 8, "edge_order": 4}
    expected = reference.gradient(tiled, [x, np.arange(9), np.arange(6)], **rule)[4 * n :]

    count, cells = n + (layout == "repeated points"), layout == "cells"
    grid = [faces[: count + cells], np.arange(9 + cells), np.arange(6 + cells)]
    run = gradient(
        rectilinear(grid, cells, f=tiled[:count]),
        Device=device,
        Order=8,
        EdgeOrder=4,
        Periodic=(1, 0, 0),
        PeriodicEndsCoincide=layout != "points",
    )
    assert_close(run["Gradient"], expected[:count], 1e-10)


@pytest.mark.parametrize("shape", [(9, 10, 11), (9, 10, 1), (1, 10, 11), (9, 1, 11), (1, 1, 20)])
def test_derivatives_are_along_world_axes_within_the_grid(device, shape):
    direction, spacing = RNG(3).normal(size=(3, 3)), np.array([0.5, -1, 2])
    steps, slope = direction * spacing, np.array([1.0, -2, 3])
    f = np.stack(positions(*map(np.arange, shape)), -1) @ steps.T @ slope
    spanned = steps[:, np.array(shape) > 1]
    expected = spanned @ np.linalg.pinv(spanned) @ slope
    run = gradient(image(spacing, direction=direction, f=f), Device=device)
    assert_close(run["Gradient"], np.broadcast_to(expected, (*shape, 3)), 1e-12)


def test_the_laplacian_of_a_turned_grid(device):
    direction = np.linalg.qr(RNG(4).normal(size=(3, 3)))[0]
    world = np.stack(positions(*[np.arange(9) * h for h in (1, 2, 3)]), -1) @ direction.T
    data = image((1, 2, 3), direction=direction, f=world**2 @ [1, 2, 4])
    assert_close(
        gradient(data, Device=device, ComputeLaplacian=True)["Laplacian"],
        np.full((9,) * 3, 14),
        1e-10,
    )


def test_a_plane_needs_no_spacing_on_its_flat_axis(device):
    f = RNG(5).normal(size=(20, 18, 1))
    run = gradient(image((1, 1, 0), f=f), Device=device)
    assert_close(run["Gradient"], reference.gradient(f, reference.indices(f)), 1e-14)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
@pytest.mark.parametrize("components", [1, 3, 7])
def test_any_type_and_any_number_of_components(device, dtype, components):
    f = RNG(6).integers(-100 if dtype[0] != "u" else 0, 127, (11, 9, 10, components)).astype(dtype)
    result = gradient(image(f=f), Device=device)["Gradient"]
    assert result.dtype == ("f8" if dtype[1] == "8" else "f4")
    assert_close(result, reference.gradient(f, reference.indices(f)), 1e-6)


@pytest.mark.parametrize(("dtype", "offset"), [("f4", 101325), ("i4", 1e9), ("u4", 4e9)])
@pytest.mark.parametrize("order", [2, 8])
def test_a_large_offset_costs_no_accuracy(device, dtype, offset, order):
    f = (offset + 3 * RNG(7).normal(size=(12, 12, 12))).astype(dtype)
    run = gradient(image((0.3,) * 3, f=f), Device=device, Order=order, ComputeLaplacian=True)
    x = reference.indices(f, (0.3,) * 3)
    assert_close(run["Gradient"], reference.gradient(f, x, order=order), 1e-5)
    assert_close(run["Laplacian"], reference.laplacian(f, x, order=order), 1e-5)


def test_the_magnitude_of_a_tiny_gradient_does_not_vanish(device):
    run = gradient(
        image(f=line(np.arange(5) * 1e-30).astype("f4")), Device=device, ComputeMagnitude=True
    )
    assert_close(run["Gradient Magnitude"], np.full((5, 1, 1), 1e-30), 1e-6)


@pytest.mark.parametrize("interleaved", [False, True])
def test_arrays_of_separate_components_and_of_bits(device, interleaved):
    u, mask = RNG(8).normal(size=(9, 5, 4, 3)).astype("f4"), RNG(9).random((9, 5, 4)) > 0.2
    data = image(u=u, mask=mask.astype("u1"))
    for name, array in (
        ("u", core.vtkSOADataArrayTemplate["float32"]()),
        ("mask", core.vtkBitArray()),
    ):
        array.DeepCopy(data.GetPointData().GetArray(name))
        array.SetName(f"{name} é")
        data.GetPointData().AddArray(array)
    if interleaved:
        data.GetPointData().GetArray("u é").GetVoidPointer(0)
    run = gradient(data, Device=device, ScalarArray="u é", MaskArray="mask é")
    assert_same(
        run["Gradient"],
        gradient(data, Device=device, ScalarArray="u", MaskArray="mask")["Gradient"],
    )


def test_the_output_shares_the_input_and_leaves_it_alone(device):
    data = image(f=line(range(6)), other=line(range(6)))
    data.GetPointData().AddArray(to_vtk(line([7] * 6), "Gradient"))
    before = data.GetMTime()
    output = gradient(data, Device=device, ScalarArray="f").output.GetPointData()
    assert output.GetArray("other") is data.GetPointData().GetArray("other")
    assert (output.GetNumberOfArrays(), output.GetArray("Gradient").GetTuple(0)) == (3, (1, 0, 0))
    assert output.GetArray("Gradient").GetComponentName(2) == "Z"
    assert (data.GetMTime(), data.GetPointData().GetArray("Gradient").GetTuple(0)) == (before, (7,))
