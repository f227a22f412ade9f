"""A channel's profiles in wall units: pvpython wall_units.py PICTURE [VISCOSITY FILE...]

Each file is one step, with the array `velocity`. The flow goes along x between walls across y, and
the viscosity is the kinematic one. Without files it writes some, of Reichardt's profile and noise.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import eddyline
import numpy as np
from matplotlib import pyplot
from vtkmodules.numpy_interface.dataset_adapter import WrapDataObject, numpyTovtkDataArray
from vtkmodules.vtkCommonDataModel import vtkRectilinearGrid
from vtkmodules.vtkIOXML import vtkXMLRectilinearGridWriter


def reichardt(plus: Any) -> Any:
    buffer = 1 - np.exp(-plus / 11) - plus / 11 * np.exp(-plus / 3)
    return np.log1p(0.41 * plus) / 0.41 + 7.8 * buffer


def write_step(path: Path, seed: int) -> str:
    """With a friction velocity of 0.05, at a viscosity of 1e-4."""
    lines = np.arange(24) / 4, -np.cos(np.linspace(0, np.pi, 129)), np.arange(24) / 8
    plus = 500 * (1 - abs(lines[1]))[:, None, None]
    spread = (plus / (plus + 6)) ** [1, 3, 1.5] * np.exp(-plus / 600) * [3.2, 1.4, 1.8]
    u = spread * np.random.default_rng(seed).normal(size=(24, 129, 24, 3))
    u[..., :1] += reichardt(plus)
    grid, writer = vtkRectilinearGrid(), vtkXMLRectilinearGridWriter()
    grid.SetDimensions(24, 129, 24)
    for axis, line in zip("XYZ", lines):
        getattr(grid, f"Set{axis}Coordinates")(numpyTovtkDataArray(line))
    WrapDataObject(grid).PointData.append(0.05 * u.reshape(-1, 3), "velocity")
    writer.SetInputData(grid)
    writer.SetFileName(str(path))
    writer.Write()
    return str(path)


with tempfile.TemporaryDirectory() as folder:
    nu = float(sys.argv[2]) if len(sys.argv) > 2 else 1e-4
    files = sys.argv[3:] or [write_step(Path(folder) / f"{n}.vtr", n) for n in range(8)]
    steps = ((n, eddyline.read(file)) for n, file in enumerate(files))
    profile = eddyline.average(steps, arrays="velocity", axes="xz", periodic="xz", over_time=True)

walls = eddyline.wall(profile, velocity="velocity Mean", wall_faces="y", viscosity=nu)
friction = np.sqrt(walls["Wall Shear Stress"][:, 0].mean())
y, (low, high) = profile.coordinates[1], np.sort(walls.points[:, 1])[[0, -1]]
print(f"Friction velocity: {friction:.4g}; Re_tau: {friction * (high - low) / 2 / nu:.0f}")

half = (low < y) & (y <= (low + high) / 2)
y_plus = (y[half] - low) * friction / nu
u_plus = profile["velocity Mean"].reshape(-1, 3)[half, 0] / friction
stresses = profile["velocity velocity Covariance"].reshape(-1, 9)[half] / friction**2

figure, (left, right) = pyplot.subplots(1, 2, figsize=(7, 3.2), layout="constrained")
left.semilogx(y_plus, u_plus, "o", markersize=3)
left.semilogx(y_plus, np.minimum(y_plus, np.log(np.maximum(y_plus, 1)) / 0.41 + 5.2), "k--")
left.set(xlabel="$y^+$", ylabel="$u^+$")
right.semilogx(y_plus, stresses[:, [0, 4, 8, 1]], label=["u'u'", "v'v'", "w'w'", "u'v'"])
right.set(xlabel="$y^+$")
right.legend()
figure.savefig(sys.argv[1])
