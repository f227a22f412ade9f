"""eddyline.read against numpy.load, on .npy files as other programs and older NumPy write them."""

import warnings

import eddyline
import numpy as np
import pytest

HEADER = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }"


def written(path, header, values=None, version=1):
    values = np.arange(6, dtype="<f4") if values is None else values
    length = (len(header) + 1).to_bytes(2 if version == 1 else 4, "little")
    lead = b"\x93NUMPY" + bytes([version, 0]) + length
    path.write_bytes(lead + header.encode() + b"\n" + values.tobytes())
    return path


def assert_read_as_numpy_does(path, **keywords):
    (values,) = eddyline.read(path, **keywords).arrays.values()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # NumPy would have the files of Python 2 saved again.
        expected = np.load(path)
    kind = expected.dtype.newbyteorder("=")
    expected = expected.astype({"?": "u1", "e": "f4", "g": "f8"}.get(kind.char, kind))
    assert values.dtype == expected.dtype
    assert values.shape == (1,) * (3 - expected.ndim) + expected.shape
    np.testing.assert_array_equal(values, expected.reshape(values.shape))
    assert np.array_equal(np.signbit(values).ravel(), np.signbit(expected).ravel())


@pytest.mark.parametrize("order", ["", *"<>=|"])
def test_each_spelling_of_each_real_type(tmp_path, order):
    codes = "?" + np.typecodes["AllInteger"] + np.typecodes["Float"]
    names = "bool int float byte ubyte short ushort intc uintc intp uintp int_ uint long longlong"
    names += " ulonglong half single double longdouble"
    spellings = {*codes, *(np.dtype(code).str[1:] for code in codes)}
    if not order:
        spellings |= {*names.split(), *(np.dtype(code).name for code in codes)}
    for descr in (order + spelling for spelling in spellings):
        values = np.arange(-2, 4).astype(descr)
        assert_read_as_numpy_does(written(tmp_path / "f.npy", HEADER.replace("<f4", descr), values))


@pytest.mark.parametrize(
    "header",
    [
        HEADER.replace("(2, 3)", "(2L, 3L)"),
        HEADER.replace("(2, 3)", "( 2,\n\t3, )"),
        HEADER.replace("(2, 3)", "(6,)"),
        HEADER.replace("(2, 3)", "()"),
        HEADER.replace("(2, 3)", "(2, 2)"),
        HEADER.replace("'", '"'),
        HEADER.replace(" ", ""),
        HEADER.replace(":", " :"),
        HEADER.replace("False,", "False, # 'shape': (1,), 'descr': 'i4'\n"),
        "{'shape': (3, 2), 'fortran_order': True, 'descr': '<f4'}",
        "{u'descr': u'<f4', u'fortran_order': True, u'shape': (3, 2)}",
        "{'shape': (6,), " + HEADER[1:],
    ],
)
def test_each_way_to_write_the_header(tmp_path, header):
    assert_read_as_numpy_does(written(tmp_path / "f.npy", header))


@pytest.mark.parametrize("version", [2, 3])
def test_later_versions_of_the_format(tmp_path, version):
    assert_read_as_numpy_does(written(tmp_path / "f.npy", HEADER, version=version))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kind", ["<f2", ">f2"])
def test_every_float16(tmp_path, kind, order):
    values = np.arange(1 << 19).astype("u2").view(kind).reshape(64, 64, 64, 2)
    np.save(tmp_path / "f.npy", np.array(values, order=order))
    with np.errstate(invalid="ignore"):
        assert_read_as_numpy_does(tmp_path / "f.npy")


def test_the_first_of_several_arrays_in_a_file_of_another_name(tmp_path):
    with open(tmp_path / "f.dat", "wb") as file:
        np.save(file, np.eye(3))
        np.save(file, np.ones(5))
    assert_read_as_numpy_does(tmp_path / "f.dat")


@pytest.mark.parametrize(
    ("header", "version", "message"),
    [
        (HEADER, 4, "version 4"),
        (HEADER.replace("(2, 3)", "(2, 4)"), 1, "4 x 2 values of 4 take"),
        (HEADER.replace("(2, 3)", "(2.0, 3)"), 1, "'2.0' for a length"),
        (HEADER.replace("False", "0"), 1, "neither True nor False"),
        (HEADER.replace("shape", "size"), 1, "no 'shape'"),
        (HEADER.replace("<f4", "<f3"), 1, "type '<f3'"),
    ],
)
def test_what_numpy_refuses_is_named(tmp_path, header, version, message):
    path = written(tmp_path / "f.npy", header, version=version)
    with pytest.raises(ValueError):  # noqa: PT011
        np.load(path)
    with pytest.raises(eddyline.Error, match=message):
        eddyline.read(path)
