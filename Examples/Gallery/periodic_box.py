"""The spectrum and the Q-R plot of a periodic box: python3 periodic_box.py PICTURE [FILE]

Without a file it simulates some turbulence.
"""

import runpy
import sys
from pathlib import Path

import eddyline
import numpy as np
from matplotlib import colors, pyplot

if len(sys.argv) > 2:
    flow = eddyline.read(sys.argv[2])
else:
    simulate = runpy.run_path(str(Path(__file__).parents[2] / "Scripts" / "make_turbulence.py"))
    flow = eddyline.Grid({"u": simulate["simulate"](48)}, spacing=2 * np.pi / 96)

spectrum = eddyline.spectrum(flow, periodic=True)
k, energy = spectrum["Wavenumber"].ravel(), spectrum["Energy"].ravel()

names = ["Q Criterion", "Third Invariant", "Enstrophy"]
invariants = eddyline.vortex(flow, quantities=names, order=8, periodic=True)
scaled = eddyline.calculator(
    invariants,
    expression='_s = mean(Enstrophy) / 2; Q = "Q Criterion" / _s; R = "Third Invariant" / _s**1.5',
    periodic=True,
)
joint = eddyline.average(
    scaled, bin_by=["R", "Q"], bins=80, bin_range=[-6, 6, -8, 8], periodic=True
)
(r, q, _), pdf = joint.coordinates, joint["PDF"].squeeze()

figure, (left, right) = pyplot.subplots(1, 2, figsize=(7, 3.2), layout="constrained")
resolved = (k > 0) & (energy > 1e-8 * energy.max())
left.loglog(k[resolved], energy[resolved], label="E(k)")
left.loglog(k[2:12], 2 * energy[2] * (k[2:12] / k[2]) ** (-5 / 3), "k--", label="$k^{-5/3}$")
left.set(xlabel="k")
left.legend()
figure.colorbar(right.pcolormesh(r, q, pdf, norm=colors.LogNorm(), cmap="inferno_r"), label="PDF")
right.plot(r, -np.cbrt(27 / 4 * r**2), "k", linewidth=0.8)  # Above this line the flow swirls.
right.set(xlabel="R", ylabel="Q")
figure.savefig(sys.argv[1])
