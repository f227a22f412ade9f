"""Random formulas, each with its value in NumPy."""

import numpy as np

SHAPES = (), (3,), (3, 3)


def _lift(value, rank):
    return value.reshape(value.shape + (1,) * (3 + rank - value.ndim))


def _transposed(t):
    return np.swapaxes(t, -1, -2)


# The text, the ranks of the operands, and NumPy's way. Arguments are kept where results are tame.
BY_COMPONENT = [
    ("({} + {})", 2, np.add),
    ("({} - {})", 2, np.subtract),
    ("{} * {}", 2, np.multiply),
    ("({} / (2 + abs({})))", 2, lambda a, b: a / (2 + abs(b))),
    ("min({}, {})", 2, np.minimum),
    ("max({}, {}, 0.1)", 2, lambda a, b: np.maximum(np.maximum(a, b), 0.1)),
    ("atan2({}, 3 + sin({}))", 2, lambda a, b: np.arctan2(a, 3 + np.sin(b))),
    ("(2 + tanh({})) ** cos({})", 2, lambda a, b: (2 + np.tanh(a)) ** np.cos(b)),
    ("-({})**2", 1, lambda a: -(a**2)),
    ("sqrt(1 + abs({})**3)", 1, lambda a: np.sqrt(1 + abs(a) ** 3)),
    ("exp(atan({}))", 1, lambda a: np.exp(np.arctan(a))),
    ("log(1 + abs({}))", 1, lambda a: np.log(1 + abs(a))),
    ("log10(2 + tan(sin({})) / 4)", 1, lambda a: np.log10(2 + np.tan(np.sin(a)) / 4)),
    ("asin(sin({}) / 2)", 1, lambda a: np.arcsin(np.sin(a) / 2)),
    ("acos(cos({}) / 3)", 1, lambda a: np.arccos(np.cos(a) / 3)),
]
BY_RANK = [
    [
        ("dot({}, {})", (1, 1), lambda a, b: (a * b).sum(-1)),
        ("mag({})", (1,), lambda a: np.linalg.norm(a, axis=-1)),
        ("mag({})", (2,), lambda a: np.linalg.norm(a, axis=(-1, -2))),
        ("trace({})", (2,), lambda a: np.trace(a, axis1=-1, axis2=-2)),
        ("det({})", (2,), np.linalg.det),
        ("({})[-1]", (1,), lambda a: a[..., 2]),
        ("({})[0, 1]", (2,), lambda a: a[..., 0, 1]),
    ],
    [
        ("cross({}, {})", (1, 1), np.cross),
        ("vector({}, {}, {})", (0, 0, 0), lambda *parts: np.stack(parts, -1)),
        ("(({}) @ ({}))", (2, 1), lambda a, b: np.einsum("...ij,...j->...i", a, b)),
        ("(({}) @ ({}))", (1, 2), lambda a, b: np.einsum("...i,...ij->...j", a, b)),
        ("eigenvalues({})", (2,), lambda a: np.linalg.eigvalsh((a + _transposed(a)) / 2)),
        ("({})[1]", (2,), lambda a: a[..., 1, :]),
    ],
    [
        ("outer({}, {})", (1, 1), lambda a, b: a[..., :, None] * b[..., None, :]),
        ("transpose({})", (2,), _transposed),
        ("(({}) @ ({}))", (2, 2), np.matmul),
    ],
]


def random_formula(random, names, rank, depth):
    """`names` has for each rank a mapping to values, which are indexed [x, y, z, ...]."""
    if depth == 0:
        name = random.choice(list(names[rank]))
        return name, names[rank][name]
    if random.random() < 0.5:
        text, ranks, function = BY_RANK[rank][random.integers(len(BY_RANK[rank]))]
        parts = [random_formula(random, names, part, depth - 1) for part in ranks]
        values = [value for _, value in parts]
    else:
        text, count, function = BY_COMPONENT[random.integers(len(BY_COMPONENT))]
        ranks = random.permutation([rank, random.choice([0, rank])][:count])
        parts = [random_formula(random, names, part, depth - 1) for part in ranks]
        values = [_lift(value, rank) for _, value in parts]
    return "(" + text.format(*(words for words, _ in parts)) + ")", function(*values)
