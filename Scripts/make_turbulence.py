"""Simulates decaying turbulence in a periodic box: python3 make_turbulence.py OUT.npy [SIZE]

The method is pseudo-spectral, with the two-thirds rule and hyperviscosity. The velocity is saved
with twice SIZE samples along each axis.
"""

import sys
from typing import Any

import numpy as np
from scipy import fft

DURATION = 3  # By then the first eddies have broken up into tubes.


def cross(a: Any, b: Any) -> Any:
    return np.stack([a[c - 2] * b[c - 1] - a[c - 1] * b[c - 2] for c in range(3)])


def simulate(size: int) -> Any:
    """Returns the velocity as [z, y, x, component]."""
    whole = fft.fftfreq(size, 1 / size).astype("f4")
    k = np.stack(np.meshgrid(whole, whole, abs(whole[: size // 2 + 1]), indexing="ij")[::-1])
    squares = np.maximum((k * k).sum(0), np.float32(1e-9))
    ik, kept = 1j * k, squares < (size / 3) ** 2

    def spectrum(values: Any) -> Any:
        """Of the part without divergence."""
        modes = fft.rfftn(values, axes=(1, 2, 3), norm="forward", workers=-1)
        return (modes - k * ((k * modes).sum(0) / squares)) * kept

    def field(modes: Any) -> Any:
        return fft.irfftn(modes, axes=(1, 2, 3), norm="forward", workers=-1)

    u = spectrum(np.random.default_rng(1).standard_normal((3, size, size, size), "f4"))
    u *= np.sqrt(squares) * np.exp(-squares / 4)
    u /= field(u).std()
    step = 0.5 / size
    damping = np.exp(-step * size / 5 * (squares / (size / 3) ** 2) ** 2)
    before = None
    for _ in range(round(DURATION / step)):  # Adams-Bashforth, with the damping taken exactly.
        change = spectrum(cross(field(u), field(cross(ik, u)))) * step
        u = damping * (u + (change if before is None else 1.5 * change - 0.5 * damping * before))
        before = change

    fine, at = np.zeros((3, 2 * size, 2 * size, size + 1), u.dtype), whole.astype(int)
    fine[:, at[:, None], at, : size // 2 + 1] = u
    return np.moveaxis(field(fine), 0, -1)


if __name__ == "__main__":
    np.save(sys.argv[1], simulate(int(sys.argv[2]) if len(sys.argv) > 2 else 64))
