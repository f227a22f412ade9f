"""Vorticity across the cut of an O-grid around an aerofoil: python3 body_fitted.py PICTURE"""

import sys

import eddyline
import numpy as np
from matplotlib import pyplot

# Joukowski's map takes circles to the grid's rings. Their first and last points coincide.
radius, angle = np.meshgrid(1.14 * np.geomspace(1, 9, 240), np.linspace(0, 2 * np.pi, 721))
circles = -0.1 + 0.1j + radius * np.exp(1j * angle)
z = (circles + 1 / circles) * np.exp(-0.2j)

# A street of Lamb-Oseen vortices in a stream.
u, exact = np.ones_like(z), np.zeros(z.shape)
for n in range(7):
    sign, core = (-1) ** n, 0.16 + 0.04 * n
    way = z - (2.5 + 0.62 * n - 1j * (0.4 + 0.125 * n + sign * (0.08 + 0.03 * n)))
    u += sign * 1j * -np.expm1(-(abs(way / core) ** 2)) / (2 * np.pi * way.conj())
    exact += sign * np.exp(-(abs(way / core) ** 2)) / (np.pi * core**2)

grid = eddyline.Grid({"u": u.real, "v": u.imag}, axes="yx", points=(z.real, z.imag))
vorticity = eddyline.vortex(grid, velocity="u", velocity_y="v", order=4)["Vorticity"][..., 2]
print(f"Largest error: {abs(vorticity - exact).max() / abs(exact).max():.3%} of the peak")

figure, panel = pyplot.subplots(figsize=(7, 3.5), layout="constrained")
panel.pcolormesh(z.real, z.imag, vorticity, cmap="RdBu_r", vmin=-6, vmax=6, shading="gouraud")
for lines in (z[::12].T, z[:, ::12]):
    panel.plot(lines.real, lines.imag, color="0.5", linewidth=0.3)
panel.plot(z[0].real, z[0].imag, "k--", linewidth=0.8)
panel.fill(z[:, 0].real, z[:, 0].imag, "0.25")
panel.set(xlim=(-2.6, 7.2), ylim=(-2.9, 1.9), aspect=1, xticks=[], yticks=[])
figure.savefig(sys.argv[1])
