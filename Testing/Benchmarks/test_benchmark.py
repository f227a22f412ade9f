"""The benchmark's verdicts and exit status, with a script in place of the programs."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("program", "verdict", "passes"),
    [
        ("echo figure first_ms 400", "met", True),
        ("echo figure first_ms 900", "missed", True),
        ("echo figure first_ms nan", "missed", True),
        ("echo figure first_ms 400; exit 1", "not measured", False),
        (None, "not measured", False),
        ("printf 'figure %s\\n' 'first_ms 1' 'ftle_check 2' 'numba_check 2'", "met", True),
        ("printf 'figure %s\\n' 'first_ms 1' 'ftle_check 2' 'numba_check 3'", "met", False),
    ],
)
def test_only_a_wrong_or_missing_result_fails(tmp_path, program, verdict, passes):
    if program:
        (tmp_path / "bench-updates").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "bench-updates").chmod(0o755)
    script, folders = Path(__file__).with_name("benchmark.py"), ["--programs", "--output"]
    command = [sys.executable, script, *(f"{option}={tmp_path}" for option in folders), "first"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert f"<= 800 | {verdict} |" in done.stdout
    assert (done.returncode == 0) == passes
