"""Runs pytest inside pvpython or pvbatch, on the arguments in PYTEST_ADDOPTS."""

import sys

import pytest

if status := pytest.main([]):
    sys.exit(int(status))  # Only then, because it skips MPI_Finalize.
