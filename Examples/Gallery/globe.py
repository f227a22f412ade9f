"""Vorticity of winds on a grid of longitudes and latitudes: python3 globe.py PICTURE"""

import sys

import eddyline
import numpy as np
from matplotlib import pyplot

RADIUS = 6371008.8
degrees = np.arange(0, 360, 0.5), np.arange(-89.75, 90, 0.5)
lon, lat = np.radians(np.meshgrid(*degrees))
up = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)
east = np.stack([-np.sin(lon), np.cos(lon), 0 * lon], -1)

# Storms of many sizes. Each turns about its own axis, and fades with the cosine from it.
random = np.random.default_rng(3)
axes, sharpness = random.normal(size=(160, 3)), np.geomspace(20, 1000, 160)
axes /= np.linalg.norm(axes, axis=1, keepdims=True)
peaks = random.choice([-40, 40], 160) * np.sqrt(sharpness)
wind, exact = np.zeros(up.shape), np.zeros(lon.shape)
for row, cosines in enumerate(ring @ axes.T for ring in up):
    rates = peaks * np.exp(np.maximum(sharpness * (cosines - 1), -99))
    wind[row] = np.cross(rates @ axes, up[row])
    exact[row] = (rates * (2 * cosines - sharpness * (1 - cosines**2))).sum(1) / RADIUS

u = np.stack([(wind * east).sum(-1), (wind * np.cross(up, east)).sum(-1)], -1)
grid = eddyline.Grid({"u": u}, axes="yxc", coordinates=degrees)
vorticity = eddyline.vortex(grid, order=4)["Vorticity"][..., 2]
print(f"Largest error: {abs(vorticity - exact).max() / abs(exact).max():.3%} of the peak")

# As seen from above 40 degrees north on the meridian where the longitudes close.
across, high = np.meshgrid(*[np.linspace(-1, 1, 700)] * 2)
near, tilt = np.sqrt(np.maximum(1 - across**2 - high**2, 0)), np.radians(40)
seen_lat = np.degrees(np.arcsin(np.clip(high * np.cos(tilt) + near * np.sin(tilt), -1, 1)))
seen_lon = np.degrees(np.arctan2(across, near * np.cos(tilt) - high * np.sin(tilt)))
seen = vorticity[(2 * seen_lat + 179.99).astype(int), np.rint(2 * seen_lon).astype(int)]
colours = pyplot.get_cmap("RdBu_r")(0.5 + seen / 4e-4)[..., :3] * (0.55 + 0.45 * near[..., None])
figure, panel = pyplot.subplots(figsize=(3.5, 3.5), layout="constrained")
panel.imshow(np.where(near[..., None] > 0, colours, 1), origin="lower")
for lines in (seen_lat, abs(seen_lon)):
    levels = np.arange(-60, 180, 30) + 0.3
    panel.contour(np.where(near > 0, lines, np.nan), levels, colors="0.4", linewidths=0.3)
panel.set_axis_off()
figure.savefig(sys.argv[1])
