"""NumPy's arrays in any layout, on any geometry."""

import tracemalloc
import weakref

import eddyline
import numpy as np
import pytest
from eddyline._job import shared_engine
from Support import laplace, reference
from Support.arrays import SHAPE, SPACING, arranged, assert_near, random_flow, scattered


def expected_quantities(u, coordinates, **rule):
    j = reference.gradient(u, coordinates, **rule)
    valid = np.isfinite(j).all(-1)
    found = reference.quantities(u, np.nan_to_num(j).reshape(*u.shape, 3))
    found = {name: np.where(valid.T, values.T, np.nan).T for name, values in found.items()}
    return {**found, "Gradient": j, "Vorticity": j[..., [7, 2, 3]] - j[..., [5, 6, 1]]}


@pytest.mark.parametrize("seed", range(24))
def test_any_axes_and_strides_give_the_reference(device, seed):
    random, u = np.random.default_rng(seed), random_flow(seed, dtype=["f8", "f4"][seed % 2])
    axes, valid = "".join(random.permutation(list("xyzc"))), random.random(SHAPE) > 0.1
    arrays = {"u": u, "fluid": valid, **{f"u{c}": u[..., c] for c in range(3)}}
    arrays = {name: scattered(arranged(values, axes), random) for name, values in arrays.items()}
    lines = [np.cumsum(1 + random.random(n)) for n in SHAPE]
    geometry = {"coordinates": lines} if seed % 3 == 0 else {"spacing": SPACING}
    velocity = {"velocity": "u0", "velocity_y": "u1", "velocity_z": "u2"} if seed % 5 == 0 else {}
    order = int(random.choice([2, 2, 4, 8]))
    results = eddyline.vortex(
        eddyline.Grid(arrays, axes, **geometry),
        quantities=["Gradient", "Vorticity", "Q Criterion"],
        mask_array="fluid",
        order=order,
        device=device,
        **velocity,
    )
    lines = geometry.get("coordinates", reference.indices(u, SPACING))
    expected = expected_quantities(u, lines, valid=valid, order=order)
    for name, values in results.items():
        assert values.dtype == u.dtype
        assert_near(values, arranged(expected[name], axes), 1e-5 if seed % 2 else 1e-11)


@pytest.mark.parametrize("seed", range(8))
def test_the_other_filters_take_any_layout(device, seed):
    random, f = np.random.default_rng(seed), random_flow(seed)[..., 0]
    axes, gaps = "".join(random.permutation(list("xyz"))), f > 1.2
    arrays = {key: scattered(arranged(x, axes), random) for key, x in {"f": f, "gap": gaps}.items()}
    grid = eddyline.Grid(arrays, axes, spacing=SPACING)
    lines = reference.indices(f, SPACING)

    results = eddyline.gradient(grid, compute_laplacian=True, device=device)
    assert_near(results["Gradient"], arranged(reference.gradient(f, lines), axes + "c"))
    assert_near(results["Laplacian"], arranged(reference.laplacian(f, lines), axes))

    weights = random.normal(size=(3, 5))  # By y, and then x.
    expected = sum(w * np.roll(f, (2 - i, 1 - j), (0, 1)) for (j, i), w in np.ndenumerate(weights))
    custom = {"kernel": "Custom", "radius": (2, 1, 0), "weights": weights.ravel()}
    smoothed = eddyline.smooth(grid, periodic="xy", device=device, **custom)["Smoothed"]
    assert_near(smoothed, arranged(expected, axes))

    filled = eddyline.fill_gaps(grid, array="f", gap_array="gap", device=device)
    assert_near(
        filled["Filled"],
        arranged(laplace.filled(f[..., None], ~gaps, gaps, lines)[0][..., 0], axes),
        1e-4,
    )
    assert (filled["Was Filled"] == arranged(gaps, axes)).all()


@pytest.mark.parametrize("axes", ["zyxc", "xyzc", "cxzy", "yczx"])
def test_a_sphere_is_closed_faces_outward_and_lies_where_it_should(device, axes):
    spacing, origin, centre = (0.05, 0.06, 0.07), (-1, 2, 3), np.array([0.2, 3.2, 4.2])
    lines = [o + h * np.arange(n) for o, h, n in zip(origin, spacing, (49, 41, 36))]
    r = np.stack(np.meshgrid(*lines, indexing="ij"), -1) - centre
    u = -r * np.roll(r, 1, -1) ** 2  # Its divergence is minus the squared radius.
    arrays = {"u": u, "x": r[..., 0]}
    arrays = {name: np.ascontiguousarray(arranged(x, axes)) for name, x in arrays.items()}
    sphere = eddyline.vortex_surface(
        eddyline.Grid(arrays, axes, spacing=spacing, origin=origin),
        criterion="Divergence",
        isovalue_mode="Value",
        isovalue=-1,
        pass_arrays="x",
        device=device,
    )
    assert (sphere.isovalue, list(sphere)) == (
        -1,
        ["Normals", "Velocity", "Vorticity Magnitude", "x"],
    )
    points = sphere.points - centre
    assert_near(sphere["Normals"], points, 0.01)
    assert_near(sphere["x"], points[:, 0])
    assert np.linalg.det(points[sphere.cells]).sum() / 6 == pytest.approx(4 * np.pi / 3, rel=0.01)
    edges = np.stack([sphere.cells, np.roll(sphere.cells, 1, 1)], -1).reshape(-1, 2)
    assert sorted(edges.tolist()) == sorted(edges[:, ::-1].tolist())


@pytest.mark.parametrize(("axes", "normal"), [("yxc", 2), ("cxy", 2), ("xzc", 1), ("zyc", 0)])
def test_a_plane_leaves_out_an_axis(device, axes, normal):
    shape = tuple(1 if axis == normal else n for axis, n in enumerate(SHAPE))
    u, spacing = random_flow(0, shape), np.delete(SPACING, normal)

    def flat(values):
        return arranged(values, "xyz"[normal] + axes)[0]

    grid = eddyline.Grid({"u": flat(u)}, axes, spacing=spacing)
    expected = expected_quantities(u, reference.indices(u, SPACING))
    for name, values in eddyline.vortex(grid, device=device).items():
        assert_near(values, flat(expected[name]))
    lines = eddyline.vortex_surface(grid, device=device)
    assert lines.cells.shape[1:] == (2,)
    assert lines.cells.max() == len(lines.points) - 1
    assert not lines.points[:, normal].any()


def test_points_of_a_rectilinear_grid():
    x, y = np.meshgrid([0.0, 1, 3, 7], [5.0, 2, 1])
    for points in ((x, y), np.stack([x, y], -1), np.stack([x, y, 0 * x], -1)):
        gradient = eddyline.gradient(eddyline.Grid({"f": x * x + 3 * y}, "yx", points=points))
        assert_near(gradient["Gradient"], np.stack([2 * x, 3 + 0 * x, 0 * x], -1))


@pytest.mark.parametrize("axes", ["zyxc", "cxyz", "yczx"])
def test_points_of_a_curvilinear_grid(device, axes):
    random = np.random.default_rng(0)
    points = np.stack(np.indices(SHAPE), -1) + random.uniform(-0.1, 0.1, (*SHAPE, 3))
    arrays = {"u": arranged(points[..., [1, 2, 0]], axes), "f": arranged(points[..., 0], axes)}
    parts = [arranged(x, axes) for x in np.moveaxis(points, -1, 0)]
    for given in (scattered(arranged(points, axes), random), parts):
        grid = eddyline.Grid(arrays, axes, points=given)
        curl = eddyline.vortex(grid, velocity="u", device=device)["Vorticity"]
        assert_near(curl, np.full(arrays["u"].shape, -1.0))
        plane = eddyline.contour(grid, contour_by="f", isosurfaces=5.5, device=device)
        assert_near(plane.points[:, 0], np.full(SHAPE[1] * SHAPE[2], plane.isovalue))
    assert np.isnan(eddyline.contour(grid, contour_by="f", isosurfaces=[2, 3]).isovalue)


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1)


@pytest.mark.parametrize(
    "convert",
    [
        *(lambda f, t=t: f.astype(t) for t in ("i1", "u2", "i4", "u8", "f2", ">f4", ">i2", "g")),
        unaligned,
        memoryview,
        np.ndarray.tolist,
        lambda f: np.rec.fromarrays([f > 0, f])["f1"],
    ],
)
def test_arrays_as_users_have_them(device, convert):
    grid = eddyline.Grid({"f é": convert(np.arange(5.0) ** 2)}, "x")
    assert eddyline.gradient(grid, device=device)["Gradient"][:, 0].tolist() == [0, 2, 4, 6, 8]


def test_masked_values_are_invalid_and_repeated_ones_need_no_memory(device):
    f = np.ma.masked_equal([0, 3, -999, 5, 6], -999)
    slope = eddyline.gradient(eddyline.Grid({"f": f}, "x"), device=device)["Gradient"][:, 0]
    np.testing.assert_array_equal(slope, [3, 3, np.nan, 1, 1])
    in_a_list = eddyline.gradient(eddyline.Grid({"u": [[f], [f.data * 0]]}, "cyx"), device=device)
    np.testing.assert_array_equal(in_a_list["Gradient"][0, 0], slope)
    grid = eddyline.Grid({"f": np.broadcast_to(np.arange(9.0)[:, None], (20, 9, 30))})
    assert (eddyline.gradient(grid, device=device)["Gradient"] == [0, 1, 0]).all()


def test_a_change_in_place_is_seen_and_earlier_results_stay(device):
    u = random_flow()
    grid = eddyline.Grid({"u": u}, "xyzc")
    first = eddyline.vortex(grid, device=device)["Vorticity"][1:]
    before = first.copy()
    u *= 2
    second = eddyline.vortex(grid, device=device)["Vorticity"]
    eddyline.release_memory()
    second[0] = 0
    again = eddyline.gradient(eddyline.Grid({"w": second}, "xyzc"), device=device)["Gradient"]
    assert (first == before).all()
    assert (second[1:] == 2 * before).all()
    assert_near(again, reference.gradient(second, reference.indices(u)))


def test_memory_is_released_although_an_error_is_kept():
    with pytest.raises(eddyline.Error) as _kept:
        eddyline.vortex(eddyline.Grid({"u": random_flow()}), velocity="absent")
    engine = weakref.ref(shared_engine())
    eddyline.release_memory()
    assert engine() is None


def test_python_copies_neither_input_nor_results():
    u = random_flow(0, (64, 64, 64))[::-1, :, ::2]
    tracemalloc.start()
    eddyline.vortex(eddyline.Grid({"u": u, "unused": u.view(">f8")}, "yzxc"), device="CPU")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < u.nbytes / 20
