"""Runs pytest inside pvpython or pvbatch, on the arguments in PYTEST_ADDOPTS."""

import sys

import pytest

if __name__ == "__main__" and (status := pytest.main([])):  # Dask's workers import this file.
    sys.exit(int(status))  # Only then, because it skips MPI_Finalize.
