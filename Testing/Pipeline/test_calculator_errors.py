"""Eddyline Calculator: what it says of a wrong formula, and that no text harms it."""

import re

import numpy as np
import pytest
from Support.datasets import image, to_vtk
from Support.filters import assert_same, calculator

F = np.arange(24.0).reshape(2, 3, 4)
DATA = image(
    velocity=np.stack([F] * 3, -1), rho=F, five=np.stack([F] * 5, -1), **{"gas pressure": F}
)
DATA.GetCellData().AddArray(to_vtk(F[1:, 1:, 1:], "level"))


@pytest.mark.parametrize(
    ("formula", "place", "cause"),
    [
        (
            "a = 1\n  é = velocty * 2",
            (2, 7),
            "'velocty' is unknown. The nearest name is 'velocity'",
        ),
        ("gas_pressure", (1, 1), "'gas pressure', to be written in double quotes"),
        ("gard(rho)", (1, 1), "The nearest is 'grad'"),
        ("\ufeffrho\u00a0& 2", (1, 6), "Write and, or, not"),
        ("five_X", (1, 1), "'five' has no component X. Choose from 0 to 4."),
        ("velocity_3", (1, 1), "Choose from 0 to 2, or 'X', 'Y', 'Z'"),
        ("rho_X", (1, 1), "'rho' is a scalar"),
        ("2rho", (1, 1), "'2rho' is no number"),
        ("1e999", (1, 1), "does not fit a double"),
        ("rho +", (1, 6), "expected a value, and found the end"),
        ("(rho\n+ 1", (1, 1), "never closed"),
        ("rho)", (1, 4), "closes nothing"),
        ('"gas pressure', (1, 1), "quote is never closed"),
        ("rho rho", (1, 5), "Is an operator missing?"),
        ("1 if rho else 2", (1, 3), "Write where("),
        ("rho; rho", (1, 6), "needs a name"),
        ("_a = rho", (1, 9), "there is no result"),
        ("(1, 2)", (1, 1), "write vector("),
        ("velocity + grad(velocity)", (1, 10), "a vector and a tensor do not go together"),
        ("rho @ velocity", (1, 5), "one side is a scalar"),
        ("five + 1", (1, 6), "an array of 5 components"),
        ("curl(rho)", (1, 1), "curl takes a vector, and is given a scalar"),
        ("velocity[3]", (1, 9), "from -3 to 2"),
        ("velocity[rho]", (1, 9), "has to be a constant"),
        ("rho[0]", (1, 4), "a scalar does not take 1 index"),
        ("shift(rho, 9, 0, 0)", (1, 1), "from -8 to 8"),
        ("smooth(rho, 9)", (1, 1), "Give 0 to 8.12 samples"),
        ("grad(div(grad(div(grad(rho)))))", (1, 1), "nested more than 4 deep"),
        ("(" * 101 + "rho" + ")" * 101, (1, 101), "more than 100 deep"),
        ("-" * 60000 + "rho", (1, 402), "more than 400 deep"),
        ("".join(f"_a{n} = smooth(rho, {n / 9})\n" for n in range(50)), (41, 8), "40 different"),
        ("__import__('os').system('exit 1')", (1, 17), "'.' is no part of a formula"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_error_gives_the_place_and_the_cause(formula, place, cause):
    error = calculator(DATA, formula, fails=True).errors[0]
    assert "line {}, column {}: ".format(*place) in error
    assert cause in error


def test_errors_of_the_whole():
    assert "'rho' is a point array" in calculator(DATA, "level + rho", fails=True).errors[0]
    assert "64 KiB" in calculator(DATA, "rho" + " " * 65534, fails=True).errors[0]


def test_the_limits_themselves_are_allowed(device):
    assert_same(calculator(DATA, "(" * 100 + "rho" + ")" * 100, Device=device)["Result"], F)
    longest = "rho" + "+rho" * 16383
    assert_same(calculator(DATA, longest, Device=device)["Result"], 16384 * F)
    assert calculator(DATA, " # Nothing yet.\n").output.GetPointData().GetNumberOfArrays() == 4


def test_a_name_is_never_run(tmp_path):
    name = f"open('{tmp_path}/made', 'w'); $(touch {tmp_path}/made) \\\" `x`"
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    assert_same(calculator(image(**{name: F}), f'2 * "{quoted}"')["Result"], 2 * F)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(4))
def test_fuzzed_text_gives_results_or_an_error_with_a_place(seed):
    random = np.random.default_rng(seed)
    whole = """a = where(not 0 < rho <= 3 or x, smooth(velocity, 1), curl(velocity)) ** -2.5e0
    _t = grad(shift(a, 1, -1, 0)); "b c" = eigenvalues(_t @ _t)[0] / five[4] # end
    min(laplacian("gas pressure"), det(outer(a, vector(pi, time))), _t[0, 1])"""
    words = re.findall(r'"[^"]*"|\w+|\s|.', whole)
    pool = [*words, "\\", "'", "é", "\x01", "1e308", "0", "**", "==", "\r\n", "."]
    run, outcomes = calculator(DATA, whole, Device=2), set()
    for _ in range(400):
        changed = list(words)
        for at in random.integers(len(words) - 3, size=random.integers(1, 4)):
            changed[at : at + random.integers(2)] = random.choice(pool, random.choice([0, 1, 1, 2]))
        run.errors.clear()
        run.filter.SetExpression("".join(changed))
        run.filter.Modified()
        run.filter.Update()
        assert len(run.errors) <= 1
        assert all(re.search(r"line \d+, column \d+: ", error) for error in run.errors), run.errors
        assert (run.output.GetNumberOfPoints() == 0) == bool(run.errors)
        outcomes.add(len(run.errors))
    assert outcomes == {0, 1}
