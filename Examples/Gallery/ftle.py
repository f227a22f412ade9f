"""The forward FTLE of the double gyre, from its time steps: python3 ftle.py PICTURE"""

import sys

import eddyline
import numpy as np
from matplotlib import pyplot

y, x = np.indices((101, 201)) * 0.01


def gyre(time: float) -> eddyline.Grid:
    sway = 0.25 * np.sin(0.2 * np.pi * time)
    f, slope = sway * x**2 + (1 - 2 * sway) * x, 2 * sway * (x - 1) + 1
    u = -np.sin(np.pi * f) * np.cos(np.pi * y), np.cos(np.pi * f) * np.sin(np.pi * y) * slope
    return eddyline.Grid({"u": 0.1 * np.pi * np.stack(u, -1)}, axes="yxc", spacing=(0.01, 0.01))


steps = [(time, gyre(time)) for time in np.linspace(0, 15, 61)]
result = eddyline.ftle(steps, integration_time=15, refinement=3, step_size=0.125)
ftle = result["FTLE"]
print(f"The ridge meets the floor at x = {result.coordinates[0][ftle[1].argmax()]:.3f}")

figure, panel = pyplot.subplots(figsize=(7, 3.5), layout="constrained")
panel.imshow(ftle, "magma", vmin=0, origin="lower")
panel.set_axis_off()
figure.savefig(sys.argv[1])
