"""Filters in a process that was forked after a run."""

import multiprocessing
import os

import numpy as np
from Support.datasets import image, positions
from Support.filters import gradient


def slope_of_a_ramp(device):
    run = gradient(image(f=2 * positions(*[np.arange(40.0)] * 3)[0]), Device=device)
    return set(run["Gradient"][..., 0].ravel()), run.report["backend"]


def test_a_forked_child_computes(device):
    assert slope_of_a_ramp(device)[0] == {2}
    held = gradient(image(f=np.ones((9, 9, 9))), Device=device)  # It keeps the GPU open.
    reader, writer = multiprocessing.Pipe()
    if (child := os.fork()) == 0:
        try:
            writer.send((slope_of_a_ramp(0 if device == 1 else 2), held["Gradient"].any()))
        finally:
            os._exit(0)
    answered = reader.poll(60)
    os.kill(child, 9)
    os.waitpid(child, 0)
    assert answered
    assert reader.recv() == (({2}, "CPU"), False)
