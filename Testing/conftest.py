"""Runs each test that takes `device` on both back ends, and finds the outside data."""

import functools
import os
import zlib
from pathlib import Path

import pytest

SKIPPED = 77  # What CTest takes for "skipped".


@functools.lru_cache
def why_no_gpu():
    import eddyline

    eddyline.gradient(eddyline.Grid({"f": [0, 0]}, "x"))
    eddyline.release_memory()
    return eddyline.last_report().get("why_no_gpu")


@pytest.fixture
def gpu():
    if why_no_gpu():
        (pytest.fail if os.environ.get("EDDYLINE_REQUIRE_GPU") else pytest.skip)(why_no_gpu())
    return 1


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture(params=["CPU", pytest.param("GPU", marks=pytest.mark.gpu)])
def device(request):
    return request.getfixturevalue("gpu") if request.param == "GPU" else 2


@pytest.fixture
def shared_data():
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("EDDYLINE_DATA", default))
    if not folder.is_dir():
        pytest.skip("EDDYLINE_DATA names no folder with the public test files")
    return folder


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """EDDYLINE_CASES keeps so many cases of each test but the fuzzers, the same on all ranks."""
    most, cases = int(os.environ.get("EDDYLINE_CASES", len(items))), {}
    for item in sorted(items, key=lambda item: zlib.crc32(item.name.encode())):
        cases.setdefault(item.nodeid.split("[")[0], []).append(item)
    spared = {item for name, each in cases.items() if "fuzzed" not in name for item in each[most:]}
    config.hook.pytest_deselected(items=list(spared))
    items[:] = [item for item in items if item not in spared]


def pytest_sessionfinish(session, exitstatus):
    stats = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and not stats.get("passed"):
        session.exitstatus = SKIPPED
