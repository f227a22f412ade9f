"""Random damage gives a grid or an error, and under the sanitizers no report."""

import re

import eddyline
import numpy as np
import pytest
from Support.files import COMPRESSORS, MODES, with_everything, write, write_legacy, write_pieces

NUMBERS = [0, 1, -1, 7, 255, 2**31 - 1, -(2**31), 2**32, 2**62, 2**63 - 1, 2**64 - 1, 1e30]


def damaged(whole, random):
    at, kind = int(random.integers(len(whole))), random.integers(6)
    number = NUMBERS[random.integers(len(NUMBERS))]
    if kind == 0:
        return whole[:at]
    if kind == 1:
        return whole[:at] + whole[int(random.integers(len(whole))) :]
    if kind == 2:
        return whole[:at] + (int(number) % 2**64).to_bytes(8, "little") + whole[at + 8 :]
    if kind == 3:
        return whole[:at] + random.bytes(1) + whole[at + 1 :]
    places = list(
        re.finditer(rb'(?<=[" (])-?\d+(?=["\s,)])' if kind == 4 else rb'\w+="[^"]*"|</?\w+', whole)
    )
    place = places[random.integers(len(places))] if places else re.match(b"", whole)
    return (
        whole[: place.start()] + (str(number).encode() if kind == 4 else b"") + whole[place.end() :]
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(18))
def test_damaged_files(tmp_path, seed):
    random, kind = (
        np.random.default_rng(seed),
        "npy" if seed >= 16 else ["vti", "vtr"][seed // 2 % 2],
    )
    path = tmp_path / f"f.{kind}"
    if kind == "npy":
        np.save(path, np.ones((2, 3, 2, 3), order="CF"[seed % 2]))
    else:
        data = with_everything(kind, seed, (3, 2, 2), seed % 3 > 0)
        options = (
            MODES[seed % 4],
            COMPRESSORS[seed // 4],
            32 << seed % 2,
            "Little",
            1 + (seed % 3 == 0),
            64,
        )
        write(data, path, *options)
    assert_damage_is_survived(path, random)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(6))
def test_damaged_legacy_files_and_lists(tmp_path, seed):
    kind = ["vti", "vtr"][seed % 2]
    data = with_everything(kind, seed, (3, 2, 2), seed < 4)
    if seed < 4:
        path = write_legacy(data, tmp_path / "f.vtk", seed < 2)
    else:
        path = write_pieces(data, tmp_path / f"f.p{kind}", 2)
    assert_damage_is_survived(path, np.random.default_rng(seed))


def assert_damage_is_survived(path, random):
    whole, refused = path.read_bytes(), 0
    for _ in range(250):
        once = damaged(whole, random) + b" "
        path.write_bytes(damaged(once, random) if random.random() < 0.3 else once[:-1])
        try:
            arrays = eddyline.read(path).arrays
        except eddyline.Error:
            refused += 1
        else:
            assert all(len(values.tobytes()) < 10_000 for values in arrays.values())
    assert 25 < refused < 250
