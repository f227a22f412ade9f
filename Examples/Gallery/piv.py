"""A noisy PIV plane with outliers and a drop-out, before and after: python3 piv.py PICTURE"""

import sys

import eddyline
import numpy as np
from matplotlib import pyplot

# A Lamb-Oseen vortex, in pixels.
random = np.random.default_rng(0)
y, x = np.indices((40, 40))
way = x - 21.3 + 1j * (y - 18.6)
swirl = 30j * -np.expm1(-(abs(way / 6) ** 2)) / way.conj()
exact = np.stack([swirl.real, swirl.imag], -1)
measured = exact + random.normal(0, 0.08, exact.shape)
measured[random.random(x.shape) < 0.04] *= -1.5
measured[28:33, 6:12] = np.nan


def grid(u: object) -> eddyline.Grid:
    return eddyline.Grid({"u": u}, axes="yxc")


filled = eddyline.fill_gaps(grid(measured), detect_outliers=True)
clean = eddyline.smooth(grid(filled["Filled"]), preserve_slopes=True)["Smoothed"]
core = eddyline.vortex_table(
    grid(clean), criterion="Gamma2", isovalue_mode="Value", isovalue=2 / np.pi, compute_labels=True
)
print("Centre: {:.2f} {:.2f}".format(*core["Centroid"][0]))
print(f"Largest error: {abs(clean - exact).max() / abs(exact).max():.1%} of the peak")

figure, panels = pyplot.subplots(1, 2, figsize=(7, 3.5), layout="constrained")
for panel, u in zip(panels, (measured, clean)):
    vorticity = eddyline.vortex(grid(u))["Vorticity"][..., 2]
    panel.imshow(vorticity, "RdBu_r", vmin=-2, vmax=2, origin="lower")
    panel.quiver(x, y, u[..., 0], u[..., 1], scale=90, width=0.002)
    panel.set(xticks=[], yticks=[], facecolor="0.7")
panels[1].contour(core["Vortex Id"] == 0, [0.5], colors="k", linewidths=1)
figure.savefig(sys.argv[1])
