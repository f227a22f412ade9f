"""Runs pytest inside pvpython or pvbatch, on the arguments in PYTEST_ADDOPTS."""

import sys

import pytest

sys.exit(int(pytest.main([])))
