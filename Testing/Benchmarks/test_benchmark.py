"""The benchmark's verdicts and exit status, with a script in place of the programs."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("program", "verdict"),
    [
        ("echo figure first_ms 400", "met"),
        ("echo figure first_ms 900", "missed"),
        ("echo figure first_ms nan", "missed"),
        ("echo figure first_ms 400; exit 1", "not measured"),
        (None, "not measured"),
    ],
)
def test_only_a_target_that_is_measured_and_met_passes(tmp_path, program, verdict):
    if program:
        (tmp_path / "bench-updates").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "bench-updates").chmod(0o755)
    script, folders = Path(__file__).with_name("benchmark.py"), ["--programs", "--output"]
    command = [sys.executable, script, *(f"{option}={tmp_path}" for option in folders), "first"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert f"<= 800 | {verdict} |" in done.stdout
    assert (done.returncode == 0) == (verdict == "met")
