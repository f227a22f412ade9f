"""Spectra by NumPy."""

import numpy as np


def shells(values, spacing, axes=(0, 1, 2), windowed=()):
    """Returns dk, and the energy by shell, x, y, z and component, with one entry along `axes`."""
    axes = tuple(axis for axis in axes if values.shape[axis] > 1)
    values = values.reshape(*values.shape[:3], -1).astype(float)
    values = values - values.mean(axes, keepdims=True)
    squares = 0
    for axis in axes:
        n, shape = values.shape[axis], [-1 if a == axis else 1 for a in range(4)]
        if axis in windowed:
            window = np.hanning(n + 1)[:-1]
            values = values * (window / np.sqrt(np.mean(window**2))).reshape(shape)
        squares = squares + (2 * np.pi * np.fft.fftfreq(n, abs(spacing[axis]))).reshape(shape) ** 2
    dk = max(2 * np.pi / (values.shape[axis] * abs(spacing[axis])) for axis in axes)
    numbers = np.floor(np.sqrt(squares) / dk + 0.5 + 1e-9)
    energy = np.abs(np.fft.fftn(values, axes=axes, norm="forward")) ** 2 / 2 / dk
    return dk, np.array(
        [(energy * (numbers == n)).sum(axes, keepdims=True) for n in range(int(numbers.max()) + 1)]
    )
