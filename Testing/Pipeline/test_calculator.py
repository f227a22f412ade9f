"""Eddyline Calculator: its values."""

from pathlib import Path
from xml.etree import ElementTree

import eddyline
import numpy as np
import pytest
from scipy import ndimage
from Support import reference
from Support.curved import CurvedSplit
from Support.datasets import group, image, positions, rectilinear
from Support.filters import assert_close, assert_same, calculator, gradient, smooth, vortex
from Support.formulas import SHAPES, random_formula
from Support.series import Series
from Support.splits import RandomSplit

RANDOM = np.random.default_rng(0)
U, F = RANDOM.normal(size=(11, 10, 9, 3)), RANDOM.normal(size=(11, 10, 9))
NESTED = """
a = grad(mag(curl(u * u[0])))
b = laplacian(smooth(div(u) + u[1], 0.6))
c = div(grad(smooth(u, vector(0.5, 0, 1))))
d = shift(smooth(shift(u[2], 1, 0, 0), 0.3), 0, -2, 0) + shift(u[0], -8, 0, 3)
"""


@pytest.mark.parametrize("seed", range(30))
def test_random_formulas_agree_with_numpy(device, seed):
    random, shape = np.random.default_rng(seed), (9, 10, 1 if seed % 3 == 0 else 4)
    dtype, tolerance = ("f4", 2e-4) if seed % 2 else ("f8", 1e-11)
    names = [
        {key: random.uniform(-1, 1, shape + each).astype(dtype) for key in keys}
        for keys, each in zip(("ab", "uv", "ST"), SHAPES)
    ]
    arrays = {key: a.reshape(*shape, -1) for some in names for key, a in some.items()}
    names = [{key: a.astype(float) for key, a in some.items()} for some in names]
    names[0].update(zip("xyz", positions(*(1 + np.arange(n) / 8 for n in shape))))
    lines, expected = ["_all = a"], {}
    for n in range(5):
        rank = n % 3
        text, expected[f"r{n}"] = random_formula(random, names, rank, 3)
        names[rank][f"r{n}"] = expected[f"r{n}"]
        lines.append(f"r{n} = {text}")
    run = calculator(image([1 / 8] * 3, [1] * 3, **arrays), "\n".join(lines), Device=device)
    for name, values in expected.items():
        assert run[name].dtype == dtype
        scale = max(1, np.abs(values).max())
        np.testing.assert_allclose(
            run[name].reshape(values.shape), values, rtol=0, atol=tolerance * scale
        )


@pytest.mark.parametrize(
    "formula",
    [
        "-f**2 + 2**-f - 2**3**0.5",
        "1 - f - 3 / f / 2 * 5",
        "1_000.5e-3 + .5 + 5. + +f",
        "(f < 0) + 2 * (f >= 0.5) + 4 * (f != f) + 8 * (f == f) + 16 * (f <= -1) + 32 * (f > 1)",
        "1.0 * (-1 < f < 0.5)",
        "1.0 * (not f > 0 and f > -1 or f > 1)",
    ],
)
def test_the_syntax_is_pythons(device, formula):
    expected = [eval(formula, {"f": f}) for f in F.ravel().tolist()]
    assert_close(calculator(image(f=F), formula, Device=device)["Result"].ravel(), expected, 1e-14)


def test_statements_names_and_comments(device):
    data = image(**{"gas pressure": F, "ρ": F + 5, "x": F * 0 + 7, "short": F.astype("i2")})
    run = calculator(
        data,
        """# A comment, with "quotes" and ; in it
        _p = "gas pressure"; ρ = ρ * 2  # Later lines see this one.
        "both of them" = where(_p > 0,
                               ρ, x) + \\
            pi
        again = 1; again = again + short""",
        Device=device,
    )
    assert_close(run["both of them"], np.where(F > 0, 2 * (F + 5), 7) + np.pi, 1e-15)
    assert_same(run["again"], F.astype("i2") + 1.0)
    assert not run.output.GetPointData().HasArray("_p")
    assert calculator(data, "short / 4", Device=device)["Result"].dtype == "f4"


@pytest.mark.parametrize("cells", [False, True])
def test_positions_and_time(device, cells):
    lines = [np.cumsum(RANDOM.uniform(1, 2, n + cells)) for n in F.shape]
    at = np.stack(positions(*((x[1:] + x[:-1]) / 2 if cells else x for x in lines)), -1)
    source = Series([0.5, 2], lambda _: rectilinear(lines, cells, f=F))
    run = calculator(source, "vector(x, y, z) * time + 0 * f", Device=device)
    run.filter.UpdateTimeStep(2)
    assert_close(run["Result"], 2 * at, 1e-15)
    alone = calculator(source.first, "x * y", Device=device)["Result"]
    assert_close(alone, np.prod(positions(*lines)[:2], 0), 1e-6)


def test_a_sample_is_valid_if_it_is_so_in_all_arrays_and_then_arithmetic_is_ieee(device):
    g = np.where(F > 1, np.nan, F)
    run = calculator(
        image(f=F, g=g),
        "a = f; b = log(g); c = 1 / (0 * abs(f))",
        Device=device,
        UseFillValue=True,
        FillValue=-9,
    )
    assert_same(run["a"], np.where(F > 1, -9, F))
    assert_close(run["b"], np.where(F > 1, -9, np.log(np.where(F < 0, np.nan, F))), 1e-15)
    assert_same(run["c"], np.where(F > 1, -9, np.inf))


def test_two_six_and_other_numbers_of_components(device):
    many = RANDOM.normal(size=(5, 1, 4, 6))
    run = calculator(
        image(u=many[..., :2], s=many, q=many[..., :5]), "v = u; t = s; last = q[4]", Device=device
    )
    assert_same(run["v"], np.insert(many[..., :2], 1, 0, -1))
    assert_same(run["t"], many[..., [0, 3, 5, 3, 1, 4, 5, 4, 2]].copy())
    assert_same(run["last"], many[..., 4].copy())


def test_close_eigenvalues_lose_no_digits(device):
    turn = np.linalg.qr(RANDOM.normal(size=(50, 1, 1, 3, 3)))[0]
    values = np.array([[-1, 2, 2 + 1e-11], [1, 1, 1], [0, 0, 0], [-3, -3, 1], [0, 1e-9, 1]] * 10)[
        :, None, None
    ]
    t = (turn * values[..., None, :]) @ np.swapaxes(turn, -1, -2)
    for scale in (1e-200, 1, 1e200):
        run = calculator(image(t=scale * t.reshape(50, 1, 1, 9)), "eigenvalues(t)", Device=device)
        assert_close(run["Result"] / scale, values, 1e-14)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_more_values_at_once_than_there_are_registers(device, dtype):
    names = [f"_a{n}" for n in range(90)]
    text = "".join(f"{name} = sin(f + {n})\n" for n, name in enumerate(names))
    pairs = map(" * ".join, zip(names, names[::-1]))
    text += f"s = ({' + '.join(names)}) + ({' + '.join(pairs)})\n"
    text += "".join(f"r{n} = {name} + grad(u)[{n % 3}, 1]\n" for n, name in enumerate(names))
    run = calculator(image(f=F.astype(dtype), u=U.astype(dtype)), text, Device=device)
    terms, j = np.sin(F[..., None] + np.arange(90)), np.gradient(U, axis=1, edge_order=2)
    assert_close(run["s"], (terms + terms * terms[..., ::-1]).sum(-1), 1e-5)
    for n in range(90):
        assert_close(run[f"r{n}"], terms[..., n] + j[..., n % 3], 1e-5)


def assert_as_the_other_filters(data, **properties):
    run = calculator(data, "w = curl(u); j = grad(u); d = div(u); k = grad(1 * u)", **properties)
    theirs = vortex(data, Velocity="u", Quantities=["Vorticity", "Divergence"], **properties)
    slopes = gradient(data, ScalarArray="u", ComputeLaplacian=True, **properties)
    assert_same(run["w"], theirs["Vorticity"])
    assert_same(run["d"], theirs["Divergence"])
    assert_same(run["j"], slopes["Gradient"])
    assert_same(run["k"], slopes["Gradient"])
    assert_same(calculator(data, "laplacian(u)", **properties)["Result"], slopes["Laplacian"])


@pytest.mark.parametrize("seed", range(12))
def test_derivatives_have_the_bits_of_the_other_filters(device, seed):
    split = RandomSplit(seed) if seed < 8 else CurvedSplit(seed, False)
    assert_as_the_other_filters(split.whole, Device=device, **split.properties, **split.rule)


@pytest.mark.parametrize("coordinates", range(4))
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_also_by_default_and_with_a_metric(device, coordinates, dtype):
    u = np.tile(U, (3, 3, 3, 1))[:, :, : 1 if coordinates > 1 else None].astype(dtype)
    assert_as_the_other_filters(image((2, 1.5, 3), u=u), Device=device, Coordinates=coordinates)


def test_nested_stencils_agree_with_numpy(device):
    x = reference.indices(U, (0.5, 1, 2))
    run = calculator(
        image((0.5, 1, 2), u=U, f=F),
        "a = grad(div(f * grad(f))); b = div(outer(u, u))",
        Device=device,
        Order=4,
    )

    def slopes(values):
        return reference.gradient(values, x, order=4).reshape(*values.shape, 3)

    assert_close(
        run["a"], slopes(np.trace(slopes(F[..., None] * slopes(F)), axis1=3, axis2=4)), 1e-13
    )
    assert_close(
        run["b"], np.trace(slopes(U[..., :, None] * U[..., None, :]), axis1=4, axis2=5), 1e-13
    )


def test_smooth_is_the_filters_and_skips_a_nan(device):
    f = np.tile(np.abs(F) + 1, (3, 3, 3))
    f[15, 14, 13] = -1
    run = calculator(image(f=f), "a = smooth(f, 1); b = smooth(log(f), 1)", Device=device)
    assert_same(run["a"], smooth(image(f=f), Array="f", Device=device)["Smoothed"])
    sums, weights = (
        ndimage.gaussian_filter(g * (f > 0), 1, mode="constant") for g in (np.log(np.abs(f)), 1.0)
    )
    assert_close(run["b"], np.where(f > 0, sums / weights, np.nan), 1e-13)


def test_shift_wraps_and_gives_nan_for_an_invalid_sample(device):
    f = np.where(F > 1.5, np.nan, F)
    run = calculator(image(f=f), "shift(2 * f, 8, -1, 2)", Device=device, Periodic=(1, 0, 0))
    expected = np.full(F.shape, np.nan)
    expected[:, 1:, :-2] = 2 * np.roll(f, -8, 0)[:, :-1, 2:]
    assert_close(run["Result"], expected + 0 * f, 0)


@pytest.mark.parametrize("seed", range(200, 216))
def test_nested_stencils_are_the_same_over_any_split(device, seed):
    split = RandomSplit(seed) if seed % 4 else CurvedSplit(seed // 4, False)
    properties = {"Device": device, **split.properties, **split.rule}
    whole = calculator(split.whole, NESTED, **properties)
    parts = calculator(group(*(split.patches if seed % 4 else split.blocks)), NESTED, **properties)
    for name in "abcd":
        for box, values in zip(split.boxes, parts.per_leaf(name), strict=True):
            np.testing.assert_array_equal(values, whole[name][box])


def test_passes_change_nothing(device):
    u = RANDOM.normal(size=(150, 120, 100, 3)).astype("f4")
    run = calculator(image(u=u), NESTED, Device=device, MemoryLimit=300)
    part = calculator(image(u=u[:, :, 25:75]), NESTED, Device=device)
    assert run.report["passes"] > 1
    for name in "abcd":
        np.testing.assert_array_equal(run[name][:, :, 40:60], part[name][:, :, 15:35])


@pytest.mark.gpu
def test_editing_the_formula_uploads_nothing_again(gpu):
    run = calculator(image(u=U, f=F), "f * u", Device=gpu, Periodic=(1, 0, 0))
    assert run.report["uploaded_bytes"] == U.nbytes + F.nbytes
    for formula, components in (
        ("div(grad(f))", 1),
        ("curl(u)", 3),
        ("_j = grad(u); trace(_j @ _j) + f", 1),
    ):
        run.update(Expression=formula)
        assert (run.report["uploaded_bytes"], run.report["downloaded_bytes"]) == (
            0,
            components * F.nbytes,
        )


def ready(name):
    proxy = ElementTree.parse(Path(eddyline.__file__).with_name("xml") / "Calculator.xml")
    return "_u = u\n" + proxy.findtext(f".//Formula[@name='{name}']")


def test_the_ready_formulas(device):
    x, y, z = positions(*[np.arange(1.0, 6)] * 3)
    u = np.stack([2 * y, 3 * x, 4 * z], -1)
    data, one = image(origin=(1, 1, 1), u=u, density=x / 2, pressure=3 * y), x * 0 + 1
    for name, result, expected in (
        ("Dissipation", "dissipation", 3e-5 * (2 * 2.5**2 + 16) * one),
        ("Enstrophy Production", "enstrophy production", 4 * one),
        ("Baroclinic Torque", "baroclinic torque", np.stack([0 * x, 0 * x, 6 / x**2], -1)),
        ("Numerical Schlieren", "schlieren", np.exp(-2.5) * one),
        ("Lamb Vector", "Lamb vector", np.cross([0, 0, 1], u)),
    ):
        assert_close(calculator(data, ready(name), Device=device)[result], expected, 1e-14)


def test_a_staggered_field_from_a_stream_function_has_no_divergence(device):
    u = np.stack([(np.roll(F, -1, 1) - F) / 2, (F - np.roll(F, -1, 0)) / 0.5, 0 * F], -1)
    run = calculator(
        image((0.5, 2, 1), u=u), ready("Staggered Divergence"), Device=device, Periodic=(1, 1, 1)
    )
    assert np.abs(run["divergence"]).max() < 1e-14
    assert np.abs(run.update(Expression="div(u)")["Result"]).max() > 0.1


def test_two_scalars_make_a_vector_in_the_plane(device):
    x, _, z = np.indices((5, 1, 6)) * 1.0
    run = calculator(image(u=x, w=z), "d = div(vector(u, 2 * w))", Device=device)
    assert_close(run["d"], np.full(x.shape, 3), 1e-15)


def test_positions_far_from_the_origin_keep_their_digits(device):
    data = image((0.1, 1, 1), (5e6, 0, 0), f=np.ones((9, 3, 3), "f4"))
    run = calculator(data, "a = f", Device=device)
    run.update(Expression="a = f * x - 5e6; b = grad(f * x)[0]")
    assert (run["a"].dtype, run.report["uploaded_bytes"]) == ("f4", 0)
    assert_close(run["a"], np.indices((9, 3, 3))[0] * 0.1, 1e-7)
    assert_close(run["b"], np.ones((9, 3, 3)), 1e-7)


def test_time_is_0_on_an_input_without_any():
    run = calculator(image(f=np.ones((3, 3, 3))), "f")
    run.filter.SetExpression("f * time")
    run.filter.UpdateTimeStep(5)
    assert not run["Result"].any()
