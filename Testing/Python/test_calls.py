"""Keywords, errors, warnings, threads and Ctrl-C."""

import doctest
import inspect
import multiprocessing
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import eddyline
import numpy as np
import pytest
from eddyline import Grid
from Support.arrays import random_flow

U = np.ones((4, 5, 6, 3))
GOOD = Grid({"u": U, "Order": U[..., 0]})
PROXIES = sorted(Path(eddyline.__file__).with_name("xml").glob("*.xml"))


def snake_case(name):
    return re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def default_of(field):
    words = field.get("default_values", "")
    if field.get("command") == "SetInputArrayToProcess":
        return [None]
    if field.find("ArraySelectionDomain") is not None:
        return re.findall("([^;]+);1", words)
    if field.tag == "StringVectorProperty":
        return [words] if words else []
    labels = {entry.get("value"): entry.get("text") for entry in field.iter("Entry")}
    values = [labels.get(word, word) for word in words.split()]
    return [value if value[0].isalpha() else float(value) for value in values]


def test_the_readers_keywords_are_the_properties_of_the_xml():
    fields = ElementTree.parse(next(path for path in PROXIES if path.stem == "Reader"))
    for field in fields.iterfind(".//SourceProxy/*[@default_values]"):
        function = eddyline.read_series if field.get("name") == "Prefetch" else eddyline.read
        default = inspect.signature(function).parameters[snake_case(field.get("name"))].default
        assert {default} - {""} == set(default_of(field))


@pytest.mark.parametrize(
    "path", [path for path in PROXIES if path.stem != "Reader"], ids=lambda path: path.stem
)
def test_the_keywords_are_the_properties_of_the_xml(path):
    fields = ElementTree.parse(path).iterfind(".//SourceProxy/*[@command]")
    expected = {snake_case(field.get("name")): default_of(field) for field in fields}
    function = getattr(eddyline, snake_case(path.stem))
    _, _, *keywords = inspect.signature(function).parameters.values()
    # A pipeline has its own time and ranks.
    keywords = [keyword for keyword in keywords if keyword.name not in ("time", "comm")]
    assert {keyword.name for keyword in keywords} == set(expected) - {"input", "report"}
    for keyword in keywords:
        default, count = keyword.default, len(expected[keyword.name])
        values = list(default) if isinstance(default, tuple) else [default] * count
        assert values == expected[keyword.name], keyword.name


@pytest.mark.parametrize("path", PROXIES, ids=lambda path: path.stem)
def test_a_docstring_explains_each_keyword_and_its_example_is_right(path):
    function = getattr(eddyline, snake_case(path.stem).replace("reader", "read"))
    explained = re.findall(r"^\*?(\w+) : .+\n    \w", inspect.getdoc(function), re.MULTILINE)
    assert explained == list(inspect.signature(function).parameters)
    example = doctest.DocTestParser().get_doctest(function.__doc__, {}, path.stem, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 3) == (0, path.stem != "Reader")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"invert_mask": True}, "invert_mask has no effect unless mask_array is set"),
        ({"radius": 2}, "radius has no effect unless kernel is 'Box'"),
        ({"kernel": 1, "sigma": (1, 2, 1)}, "sigma has no effect unless kernel is 'Gaussian'"),
    ],
)
def test_a_keyword_whose_switch_is_off_warns(keywords, message):
    with pytest.warns(eddyline.RunWarning, match=message):
        eddyline.smooth(GOOD, **keywords)


@pytest.mark.filterwarnings("error")
def test_a_keyword_that_is_on_or_equals_its_default_does_not_warn():
    eddyline.smooth(
        GOOD, kernel="Median", radius=2, sigma=np.ones(3), mask_range=[1, sys.float_info.max]
    )
    eddyline.smooth(GOOD, mask_array="Order", mask_range=(0, 2), device="CPU", memory_limit=9)


class Elsewhere:
    """An array on a device of DLPack's."""

    def __init__(self, device):
        self.__dlpack_device__ = lambda: device
        self.__dlpack__ = lambda **_: U.__dlpack__()


BAD_GRIDS = {
    "map names to arrays": lambda: Grid(U),
    "has no arrays": lambda: Grid({}),
    "axes is 'zyxx'": lambda: Grid({"u": U}, "zyxx"),
    "axes is '1yxc'": lambda: Grid({"u": U}, "1yxc"),
    "axes is 'c'": lambda: Grid({"u": U}, "c"),
    "shape (4, 5, 6, 3), but axes is 'yxc'": lambda: Grid({"u": U}, "yxc"),
    "but 'p' has (4, 5, 5)": lambda: Grid({"u": U, "p": np.ones((4, 5, 5))}),
    "'u' has the shape (0, 5, 6, 3)": lambda: Grid({"u": U[:0]}),
    "type complex128": lambda: Grid({"u": U * 1j}),
    "type object": lambda: Grid({"u": U.astype(object)}),
    "type <U3": lambda: Grid({"u": "one"}),
    "'u' is on the host, but 'v' is on GPU 1": lambda: Grid({"u": U, "v": Elsewhere((2, 1))}),
    "on GPU 0, but 'v' is on GPU 1": lambda: Grid({"u": Elsewhere((2, 0)), "v": Elsewhere((2, 1))}),
    "nor on an NVIDIA GPU": lambda: Grid({"u": Elsewhere((10, 0))}),
    "The arrays are on a GPU that cannot be used": lambda: Grid({"u": Elsewhere((2, 99))}),
    "spacing has 2 entries": lambda: Grid({"u": U}, spacing=(1, 2)),
    "spacing has to hold real numbers": lambda: Grid({"u": U}, spacing="wide"),
    "spacing is 0 along x": lambda: Grid({"u": U}, spacing=0),
    "only one of": lambda: Grid({"u": U}, spacing=1, coordinates=[]),
    "order x, y, z": lambda: Grid({"u": U}, coordinates=[range(4), range(5), range(6)]),
    "not strictly monotonic": lambda: Grid({"u": U}, coordinates=[[0] * 6, range(5), range(4)]),
    "Put arrays into an eddyline.Grid": lambda: U,
    "the limit is 16777216": lambda: Grid({"u": np.broadcast_to(1.0, (2**25, 3))}, "xc"),
}


@pytest.mark.parametrize("message", BAD_GRIDS)
def test_bad_data(message):
    with pytest.raises((eddyline.Error, TypeError), match=re.escape(message)):
        eddyline.vortex(BAD_GRIDS[message]())
    assert not eddyline.vortex(GOOD)["Vorticity"].any()


@pytest.mark.filterwarnings("ignore:Creating an ndarray from ragged")
def test_a_ragged_list():
    with pytest.raises(eddyline.Error, match="'f' .*(inhomogeneous|rows of equal length)"):
        Grid({"f": [[1, 2], [3]]}, "yx")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"oder": 4}, "unexpected keyword argument 'oder'"),
        ({"order": 3}, "order is 3"),
        ({"order": 2.5}, "order is 2.5. Give a whole number"),
        ({"order": "high"}, "order is 'high'. Give it as a number"),
        ({"order": 10**400}, "order holds 1000"),
        ({"velocity": U}, "velocity holds"),
        ({"velocity": 0}, "by their names"),
        ({"velocity": "v"}, "velocity: there is no point or cell array named 'v'"),
        ({"mask_array": "m"}, "the point arrays 'u', 'Order'"),
        ({"device": "TPU"}, "Choose from 'Automatic', 'GPU', 'CPU'"),
        ({"periodic": (True, False)}, "periodic has 2 values. Give it 3"),
        ({"quantities": ["Q"]}, "no quantity 'Q'"),
    ],
)
def test_bad_keywords(keywords, message):
    with pytest.raises((eddyline.Error, TypeError), match=re.escape(message)):
        eddyline.vortex(GOOD, **keywords)


def test_warnings_are_pythons_and_point_at_the_caller():
    with pytest.warns(eddyline.RunWarning, match="periodic_ends_coincide says") as caught:
        eddyline.fill_gaps(
            Grid({"f": [1, 2, np.nan]}, "x"), periodic="x", periodic_ends_coincide=True
        )
    assert caught[0].filename == __file__
    assert eddyline.last_report()["samples"] == 3
    with pytest.warns(eddyline.RunWarning, match="unless isovalue_mode is 'Value'"):
        empty = eddyline.vortex_surface(GOOD, isovalue=5)
    assert (empty.points.shape, empty.cells.shape) == ((0, 3), (0, 3))


def test_threads_get_their_own_results_and_reports(device):
    def work(n):
        grid = Grid({"f": n * np.indices((n, 9, 9))[2]})
        gradient = eddyline.gradient(grid, device=device)["Gradient"]
        if n % 7 == 0:
            eddyline.release_memory()
        return (gradient == [n, 0, 0]).all() and eddyline.last_report()["samples"] == 81 * n

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(1, 60)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_that_is_forked_during_another_threads_run_computes():
    grid, enough = Grid({"f": random_flow(0, (64, 64, 64), "f4")}), threading.Event()

    def keep_running():
        while not enough.is_set():
            eddyline.smooth(grid, kernel="Median", radius=4, device="CPU")

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(keep_running)
        time.sleep(0.05)
        child = multiprocessing.get_context("fork").Process(target=eddyline.vortex, args=(GOOD,))
        child.start()
        enough.set()
        child.join(20)
        child.kill()
    assert (child.exitcode, running.exception()) == (0, None)


def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_run():
    grid = Grid({"f": random_flow(0, (200, 200, 200), "f4")})  # It would take many seconds.
    main, handler = threading.get_ident(), signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.pthread_kill, (main, signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        eddyline.smooth(grid, kernel="Median", radius=5, device="CPU")
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    assert eddyline.last_report() == {}


def test_importing_loads_no_other_package_and_results_may_outlive_python():
    script = """import sys, numpy.ma
before = set(sys.modules)
import eddyline
kept = eddyline.gradient(eddyline.Grid({'f': [1, 2]}, 'x'))
files = [getattr(sys.modules[name], '__file__', '') for name in set(sys.modules) - before]
print([file for file in files if '-packages' in file and 'eddyline' not in file])"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "[]\n", "")


def test_the_plugin_replaces_only_itself(tmp_path):
    def write(folder):
        command = [sys.executable, "-m", "eddyline", "paraview", folder]
        return subprocess.run(command, capture_output=True, text=True)

    for _ in range(2):
        assert str(tmp_path / "é 1" / "Eddyline.py") in write(tmp_path / "é 1").stdout
    assert not (tmp_path / "é 1" / "eddyline" / "libeddyline.so").is_symlink()
    (tmp_path / "eddyline").mkdir()
    (tmp_path / "eddyline" / "notes").touch()
    assert "is in the way" in write(tmp_path).stderr
    assert (tmp_path / "eddyline" / "notes").exists()
