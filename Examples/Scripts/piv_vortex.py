"""Cleans a PIV table of x, y, u, v, and measures its vortex: python3 piv_vortex.py TABLE OUT.npz"""

import re
import sys
from pathlib import Path

import eddyline
import numpy as np

# Headers are dropped. Rows may come in any order, and missing ones are gaps.
lines = re.sub("[,;]", " ", Path(sys.argv[1]).read_text("utf-8-sig", "replace")).splitlines()
rows = np.genfromtxt(lines, usecols=range(4), invalid_raise=False)
rows = rows[np.isfinite(rows[:, 0])]
(x, i), (y, j) = (np.unique(rows[:, axis], return_inverse=True) for axis in (0, 1))
measured = np.full((len(y), len(x), 2), np.nan)
measured[j, i] = rows[:, 2:]


def grid(u: object) -> eddyline.Grid:
    return eddyline.Grid({"u": u}, axes="yxc", coordinates=(x, y))


noise = 0.03 * np.nanmedian(np.linalg.norm(measured, axis=-1))
filled = eddyline.fill_gaps(grid(measured), detect_outliers=True, outlier_noise=noise)
clean = eddyline.smooth(grid(filled["Filled"]), preserve_slopes=True)["Smoothed"]
np.savez(sys.argv[2], x=x, y=y, u=clean, outlier=filled["Outlier"])

# Q is positive in the core, which reaches out to the highest swirl speed.
table = eddyline.vortex_table(grid(clean), isovalue_mode="Value", isovalue=0)
circulations = table["Vorticity Integral"][:, 2]
strongest = np.argmax(abs(circulations))
print(f"Outliers: {filled['Outlier'].sum()} of {len(rows)}")
print("Centre: {:.6g} {:.6g}".format(*table["Centroid"][strongest]))
print(f"Core area: {table['Volume'][strongest]:.6g}")
print(f"Core circulation: {circulations[strongest]:.6g}")
